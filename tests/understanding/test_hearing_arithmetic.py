"""Utterances that are nothing but a sum, through hearing and the real calculator."""

import pytest

from ovos_skill_agent.toolboxes.math.expression import calculate
from ovos_skill_agent.understanding.arithmetic import arithmetic


@pytest.mark.parametrize(
    ("lang", "said", "result"),
    [
        ("en", "What is seventeen times twenty three?", 391),
        ("en", "half of three quarters", 0.375),
        ("en", "fifteen percent of eighty", 12),
        ("en", "10% of 1,000", 100),
        ("en", "eighty plus fifteen percent", 92),
        ("en", "twenty percent off fifty", 40),
        ("en", "ten minus twenty percent of fifty", 0),
        ("en", "square root of sixteen", 4),
        ("en", "subtract three from ten please", 7),
        ("en", "nine squared plus one", 82),
        ("en", "two plus three times four", 14),
        ("en", "six divided by two thirds", 9),
        ("en", "ten divided by half of four", 5),
        ("en", "two and a third times three", 7),
        ("en", "five minus minus three", 8),
        ("en", "two to the power of negative two", 0.25),
        ("en", "can you tell me what five factorial is", 120),
        ("en", "the difference between three and ten", 7),
        ("en", "two to the fifth power", 32),
        ("en", "5*3+1", 16),
        ("en", "three grand split four ways", 750),
        ("en", "split a grand eight ways", 125),
        ("de", "siebzehn mal dreiundzwanzig", 391),
        ("de", "was ist 1.250 mal 1,250", 1562.5),
        ("de", "ziehe drei von zehn ab", 7),
        ("fr", "combien font douze fois quatre", 48),
        ("fr", "c'est combien la moitié d'un million", 500_000),
        ("es", "¿cuánto es el quince por ciento de ochenta?", 12),
        ("es", "ciento veinte entre cuatro", 30),
        ("nl", "hoeveel is drie in het kwadraat min één", 8),
        ("pt", "quanto é dois vírgula cinco vezes quatro", 10),
    ],
)
def test_a_plain_sum_is_worked_out(lang, said, result):
    assert calculate(arithmetic(said, lang)) == pytest.approx(result)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "what is",
        "what is 42",
        "what is 9/11",
        "what is 7-11",
        "15 percent",
        "minus 5",
        "5 times",
        "half 8",
        "what is 2 and 2",
        "what is 12 times 12 and is that a lot of eggs",
        "don't calculate 2 plus 2",
        "is 2 plus 2 5",
        "what is that times 3",
        "3 miles plus 2",
        "half of 10 plus 2",
        "square root of 9 plus 7",
        "2 plus 3, times 4",
        "-3 squared",
        "2 to the power of 3 squared",
        "2^1/2",
        "2 plus 5!",
        ".5 plus 1",
        "2 times 3 plus 10 percent",
        "1,5 plus 2",
        "7:30 plus 2",
        "007 plus 1",
        "1 plus " * 100 + "1",
    ],
)
def test_anything_else_is_left_to_the_model(text):
    assert arithmetic(text, "en-US") is None


def test_another_language_has_no_sums():
    assert arithmetic("2 plus 2", "sv-SE") is None
