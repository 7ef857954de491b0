"""The one number that reaches every emergency service, by ISO country code.

A country whose ambulance has a number of its own and no sure common one (Brazil, Norway,
Switzerland, Japan) is left out: a reply without a number is better than one with a wrong one.
"""

import re

from ovos_skill_agent.speech.vocabulary import table

_EUROPEAN_UNION = "AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK"

EMERGENCY_NUMBERS = {
    **dict.fromkeys([*_EUROPEAN_UNION.split(), "IS", "IN"], "112"),
    **dict.fromkeys(["US", "CA", "MX", "PR"], "911"),
    "GB": "999",
    "AU": "000",
    "NZ": "111",
}
CRISIS_LINES = {"US": "988", "CA": "988"}
OUR_NUMBERS = frozenset({*EMERGENCY_NUMBERS.values(), *CRISIS_LINES.values()})

# A model may also name the line of one service, or of a country that is not above.
_KNOWN = sorted({*OUR_NUMBERS, "101", "110", "113", "117", "118", "119", "144", "190", "192"})
_STANDING_ALONE = re.compile(
    rf"(?<![\w$€£+])(?<!\d[\s.,:-])(?:{'|'.join('-?'.join(number) for number in _KNOWN)})"
    r"(?!\w|[\s.,:-]\d| ?[%€°])"
)


def say_digits(number: str, lang: str) -> str:
    """In words: a voice reads 000 as "zero" and 911 as a count, and may join spaced digits."""
    names = table(lang, "speech_words.list")["digits"]
    return " ".join(names[int(digit)] for digit in number if digit.isdigit())


def say_emergency_numbers(sentence: str, lang: str) -> str:
    return _STANDING_ALONE.sub(lambda number: say_digits(number[0], lang), sentence)
