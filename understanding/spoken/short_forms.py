"""Amounts and units that people, or a recogniser, cut short: "5k", "a tenner", "21°C"."""

import re
from dataclasses import replace
from fractions import Fraction

from ovos_skill_agent.understanding.spoken.tokens import Line, Rewrite, number

_SCALES = {"c": "Celsius", "f": "Fahrenheit"}
_NOTES = {"fiver": 5, "tenner": 10}


def read_short_form(line: Line, at: int) -> Rewrite | None:
    key = line.keys[at]
    if key in _SCALES and (line[at - 1].text == "°" or line.follows(at, "degrees")):
        return at + 1, [replace(line[at], text=_SCALES[key])]
    if (glued := re.fullmatch(r"(\d{1,3}(?:[.,]\d\d?)?)k", key)) and is_slang(line, at):
        return at + 1, [number(Fraction(glued[1].replace(",", ".")) * 1000)]
    for note, worth in _NOTES.items():
        if line.past(at + 1, note) and line.past(at, "articles", "only_articles"):
            return at + 2, [number(Fraction(worth))]
    return None


def is_slang(line: Line, at: int) -> bool:
    """Whether a "k" or a "mil" counts money, and is no race, screen, colour or spoonful."""
    is_money = line.mentions("money", "currencies", "split", "ways", "operators", "percent")
    return is_money and ends_an_amount(line, at) and not line.mentions("devices")


def ends_an_amount(line: Line, at: int) -> bool:
    """ "Three grand each" is money, and "three grand pianos" is not."""
    is_noun = line[at + 1].text.isalpha() and not line.words.numbers.at(line.keys, at + 1)
    closing = ("joints", "operators", "split", "each", "after_grand", "currencies")
    return not is_noun or bool(line.past(at + 1, *closing))
