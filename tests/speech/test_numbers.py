from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ovos_skill_agent.speech.dates import say_date, say_time, say_weekday
from ovos_skill_agent.speech.numbers import say_about, say_measure, say_number
from ovos_skill_agent.speech.vocabulary import languages, table


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (40.800000000000004, "40.8"),
        (1234.75, "1234.75"),
        (7.142857142857143, "7.14"),
        (0.375, "0.375"),
        (0.00042, "0.00042"),
        (5.68e-14, "0"),
        (-0.0, "0"),
        (-3.0, "-3"),
        (1_000_000.0, "1000000"),
        (2**100, "1267650600228229401496703205376"),
        (2**1000, "1.07 times 10 to the power of 301"),
        (1.5e-9, "1.5 times 10 to the power of -9"),
    ],
)
def test_a_number_is_rounded_as_a_person_would(value, text):
    assert say_number(value, "en-US") == text


def test_only_a_rounded_number_gets_an_about():
    assert [say_about(value, "de-DE") for value in (0.1 + 0.2, 2 / 3)] == ["0,3", "etwa 0,667"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(1e-300, 1e300))
def test_rounding_costs_less_than_half_a_percent(value):
    text = say_number(value, "en-US", noise=0).replace(" times 10 to the power of ", "e")
    assert abs(float(text) - value) < value * 0.005


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en-US", "Sunday, March 1, 2026, 3:05 PM"),
        ("de-DE", "Sonntag, erster März 2026, 15 Uhr 5"),
        ("es-ES", "domingo, 1 de marzo de 2026, 15 y 5"),
        ("fr-FR", "dimanche, 1er mars 2026, 15 heures 5"),
        ("nl-NL", "zondag, 1 maart 2026, 15 uur 5"),
        ("pt-PT", "domingo, 1 de março de 2026, 15 e 5"),
    ],
)
def test_dates_and_times_follow_the_language(lang, text):
    moment = datetime(2026, 3, 1, 15, 5)
    assert ", ".join(say(moment, lang) for say in (say_weekday, say_date, say_time)) == text


def test_a_digit_that_a_voice_would_misread_is_a_word():
    assert say_time(datetime(2026, 3, 31, 1), "de-DE") == "ein Uhr"
    assert say_date(datetime(2026, 3, 31), "de-DE") == "einunddreißigster März 2026"
    measures = [("1", "mile"), ("1", "liter"), ("1,5", "mile"), ("1", "furlong")]
    said = [say_measure(*measure, "de-DE") for measure in measures]
    assert said == ["eine Meile", "ein Liter", "1,5 Meilen", None]


@pytest.mark.parametrize("lang", languages())
def test_the_words_for_one_name_only_known_units(lang):
    named = {key for keys in table(lang, "one.list").values() for key in keys}
    assert named - set(table(lang, "units.list")) == {"*"}
