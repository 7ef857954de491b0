"""Sums and measures as people say them, and as they are read back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ovos_skill_agent.agent.results import to_json
from ovos_skill_agent.agent.tools import Asker, ToolContext
from ovos_skill_agent.speech.vocabulary import languages
from ovos_skill_agent.toolboxes.math import operations, wording
from ovos_skill_agent.toolboxes.math.readback import say_count
from ovos_skill_agent.understanding.hearing import in_digits


def calculated(expression, lang="en-US"):
    return to_json(operations.evaluate_expression(expression, ToolContext(Asker(lang))))


def converted(value, source, target, lang):
    return to_json(operations.unit_convert(value, source, target, ToolContext(Asker(lang))))


@pytest.mark.parametrize(
    ("lang", "expression", "value"),
    [
        ("en-US", "3 dozen*2", 72),
        ("en-US", "a dozen and a half / 2", 9),
        ("en-US", "half a million / 4", 125000),
        ("en-US", "(1+2) million", 3000000),
        ("en-US", "two thousand and five minus twenty-one", 1984),
        ("en-US", "three point one four * 2", 6.28),
        ("en-US", "5 dollars+50 cents", 5.5),
        ("en-US", "5 dollars and 5 cents * 2", 10.1),
        ("en-GB", "5 pounds + 50p", 5.5),
        ("en-US", "12 euros an hour * 6 hours", 72),
        ("en-US", "½ of 8", 4),
        ("en-US", "3 grand / 4", 750),
        ("en-US", "five minus minus three", 8),
        ("en-US", "one times sin(0) plus a third of nine", 3),
        ("de-DE", "=1.125 Millionen", 1125000),
        ("de-DE", "8 mal die Hälfte", 4),
        ("fr-FR", "8 sur un tiers", 24),
        ("en-US", "2¹⁰", 1024),
        ("en-US", "10⁻³", 0.001),
        ("en-US", "2²³", 2**23),
        ("en-US", "3/4 ÷ 1/2", 1.5),
        ("en-US", "1⅓ * 3", 4),
        ("en-US", "1.250 * 2", 2.5),
        ("de-DE", "2 Millionen/4", 500000),
        ("de-DE", "1 Billion/1 Milliarde", 1000),
        ("de-DE", "siebzehn mal dreiundzwanzig", 391),
        ("de-DE", "zweitausendfünfhundert durch 4", 625),
        ("de-DE", "1.250*2", 2500),
        ("de-DE", "1,250*2", 2.5),
        ("de-DE", "1.250,50 € + 50 Cent", 1251),
        ("de-DE", "84.50 + 0.375 + 12.5", 97.375),
        ("de-DE", "0.375*8", 3),
        ("de-DE", "=1.125*2", 2.25),
        ("de-DE", "1.125*2.5", 2.8125),
        ("de-DE", "max(1,5, 2,5)", 2.5),
        ("es-ES", "dos millones y medio entre 2", 1250000),
        ("es-ES", "2 elevado a 3", 8),
        ("es-MX", "1,250*2", 2500),
        ("fr-FR", "quinze pour cent de deux cents", 30),
        ("nl-NL", "anderhalf keer 2 dozijn", 36),
        ("pt-PT", "dois mil e quinhentos a dividir por 5", 500),
    ],
)
def test_words_and_number_marks_are_read_in_the_askers_language(lang, expression, value):
    assert calculated(expression, lang) == {"result": value, "expression": expression}


@pytest.mark.parametrize("lang", languages())
def test_every_count_is_read_as_it_is_said(lang):
    numbers = [*range(130), *range(130, 100_000, 997)]
    assert [in_digits(say_count(n, lang).replace(",", ""), lang) for n in numbers] == list(
        map(str, numbers)
    )


@pytest.mark.parametrize(
    ("expression", "cause"),
    {
        "3 florps*2": "florps",
        "3 pairs * 2": "pairs",
        "2 myriad + 1": "myriad",
        "2 score * 3 feet to meters": "score",
        "2 kg / 500 grams * 3 boxes": "convert each",
        "5 euros a day * 2 weeks": "convert each",
        "5 dollars + 3 euros": "exchange rate",
        "three fifty * 2": "cannot read",
    }.items(),
)
def test_a_word_that_may_change_the_number_is_never_dropped(expression, cause):
    assert cause in calculated(expression)["error"]


@pytest.mark.parametrize(
    ("lang", "expression", "sentence"),
    [
        ("en-US", "17*23", "17 times 23 is 391."),
        ("en-US", "15% of 80", "15 percent of 80 is 12."),
        ("en-US", "35% off 60", "35 percent off 60 is 39."),
        ("en-US", "48+9%", "48 plus 9 percent is 52.32."),
        ("en-US", "84.50/4", "84.50 divided by 4 is about 21.13."),
        ("en-US", "$19.99*10", "19.99 times 10 is 199.90."),
        ("en-US", "1/2*3/4", "Half of three quarters is three eighths, or 0.375."),
        ("en-US", "1 1/2*3", "1 and a half times 3 is 4 and a half, or 4.5."),
        ("en-US", "3/4", "3 divided by 4 is 0.75."),
        ("en-US", "3+4*2", "3 plus 4 times 2 is 11."),
        ("en-US", "2*(3+4)", "3 plus 4, times 2 is 14."),
        ("en-US", "100/(2+3)*4", "100 divided by the sum of 2 and 3, times 4 is 80."),
        ("en-US", "sqrt(9)+7", "The square root of 9, plus 7 is 10."),
        ("en-US", "sqrt(9+7)", "The square root of the sum of 9 and 7 is 4."),
        ("en-US", "1e20*3", "That's 3 times 10 to the power of 20."),
        ("en-US", "100-(3-1)", "That's 98."),
        ("en-US", "1+2+3+4+5+6+7", "That's 28."),
        ("en-US", "5'10\" in cm", "5 feet 10 inches is 177.8 centimeters."),
        ("en-US", "2 hours + 30 minutes", "2 hours plus 30 minutes is 150 minutes."),
        ("de-DE", "1.250*2", "1250 mal 2 ist 2500."),
        ("es-ES", "la mitad de tres cuartos", "La mitad de tres cuartos es tres octavos, o 0,375."),
        ("fr-FR", "8-29", "8 moins 29, ça fait -21."),
        ("nl-NL", "1/3+1/3", "Een derde plus een derde is twee derde, of ongeveer 0,667."),
        ("pt-PT", "5²", "5 ao quadrado dá 25."),
    ],
)
def test_a_sum_is_read_back_with_its_result_last(lang, expression, sentence):
    assert wording.say_value({}, calculated(expression, lang), lang) == sentence


PIECES = [*"0123456789.,+-*/^%()²€= ", "sqrt", "1/2", " of ", " half ", " dozen", " feet ", " to "]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=9), st.sampled_from(["en-US", "de-DE"]))
def test_whatever_is_worked_out_can_be_said(pieces, lang):
    result = calculated("".join(pieces), lang)
    assert result.get("error") or wording.say_value({}, result, lang).endswith(".")


@pytest.mark.parametrize(
    ("lang", "value", "source", "target", "expected"),
    [
        ("en-GB", 1, "pint", "milliliters", 568.261),
        ("en-US", 1, "pint", "milliliters", 473.176),
        ("en-GB", 1, "US pint", "ml", 473.176),
        ("en-US", 1, "british gallon", "liters", 4.54609),
        ("en-GB", 20, "ounces", "pints", 1),
        ("en-GB", 50, "mpg", "l/100km", 5.64962),
        ("en-AU", 1, "tablespoon", "ml", 20),
        ("de-DE", 3, "EL", "ml", 45),
        ("de-DE", 2, "Pfund", "Gramm", 1000),
        ("de-DE", 180, "Pfund", "Kilo", 81.6466),
        ("nl-NL", 2, "ons", "gram", 200),
        ("fr-FR", 100, "kilomètres à l'heure", "mph", 62.1371),
        ("en-US", 5, "foot 10", "cm", 177.8),
        ("en-US", 7, "pounds and 6 ounces", "grams", 3345.24),
        ("en-US", 2, "watt hours", "joules", 7200),
    ],
)
def test_a_unit_is_what_it_is_where_the_asker_lives(lang, value, source, target, expected):
    assert converted(value, source, target, lang)["result"] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("lang", "value", "source", "target", "sentence"),
    [
        ("en-GB", 1, "pint", "ml", "1 imperial pint is about 568 milliliters."),
        ("en-US", 180, "cm", "feet and inches", "180 centimeters is about 5 feet 10.9 inches."),
        ("en-US", 182.8, "cm", "feet and inches", "182.8 centimeters is about 6 feet."),
        ("en-US", 135, "min", "hours and minutes", "135 minutes is 2 hours 15 minutes."),
        ("en-GB", 11, "stone 4", "kg", "11 stone 4 pounds is about 71.7 kilograms."),
        ("es-ES", 70, "pulgadas", "pies y pulgadas", "70 pulgadas son 5 pies y 10 pulgadas."),
    ],
)
def test_a_conversion_says_the_amount_that_was_taken(lang, value, source, target, sentence):
    result = converted(value, source, target, lang)
    assert wording.say_conversion({"value": value}, result, lang) == sentence


def test_one_number_for_two_units_is_refused():
    assert "both numbers" in converted(5.1, "feet and inches", "cm", "en-US")["error"]


@pytest.mark.parametrize("text", ["² of 8", "① apple", "m² per acre"])
def test_a_sign_that_only_looks_like_a_digit_is_left_as_it_is(text):
    assert in_digits(text, "en-US") == text
