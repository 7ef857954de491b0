"""Rewrite a sum in the asker's words and number marks into the calculator's plain notation."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.speech.numbers import decimal_mark
from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER, locale_folder
from ovos_skill_agent.speech.vocabulary import region, table
from ovos_skill_agent.toolboxes.math.expression import MAX_CHARS
from ovos_skill_agent.toolboxes.math.notation import without_number_commas
from ovos_skill_agent.understanding.hearing import in_digits

PLAIN = "="
"""Leads an expression whose points are decimal points, whoever asks."""

_POINT_REGIONS = {"MX", "US", "PR", "DO", "GT", "HN", "NI", "PA", "SV", "PE", "CH"}
_DOTTED = re.compile(r"(?<![\w.,])[1-9]\d{0,2}(?:\.\d{3})+(?![\d.])")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_AMOUNT = r"(?<![\d.])\d++(?:\.\d+)?+"
_OPERAND = r"[-\d(.√π$€£¥]|\w+\(|(?:sqrt|cbrt|pi|tau|[a-z])\b"
_WORDS = re.compile(r"(?:[^\W_]|(?<=\d)\.(?=\d)|(?<=[^\W\d])[-'’](?=[^\W\d])|(?<=\w) (?=\w))++")
_SIGNS = {
    "before sqrt({})": "√",
    "before cbrt({})": "cbrt",
    "off": "off",
    "^": "**",
    **{sign: sign for sign in ("/", "-", "+", "*", "of")},
}
"""By their rows in hearing_sums.list, which is also the grammar of a plain sum."""
_PRICE = re.compile(r"(?<![\d.])(?:[1-9]\d++\.\d\d|[1-9]\.(?:\d0|[49]9|95))(?![\d%])")


@dataclass(frozen=True)
class Sum:
    text: str
    money: bool
    """It names a currency, or holds a number that is written like a price."""


def read_sum(text: str, lang: str) -> Sum:
    if len(text) > MAX_CHARS:
        raise ToolError(f"an expression may have {MAX_CHARS} characters")
    text = " ".join(text.split())
    comma = _writes_decimal_comma(lang) and not text.startswith(PLAIN)
    text = text.removeprefix(PLAIN).strip()
    # Beside 2.5, the point of 1.125 is a decimal point too.
    if comma and not re.search(r"\d\.\d", _DOTTED.sub("", text)):
        text = _DOTTED.sub(lambda number: number[0].replace(".", ""), text)
    text = without_number_commas(text, decimal_comma=comma)
    text = re.sub(r"(?:(?<=[a-z])[²³](?![⁰¹²³⁴-⁹]))|([⁻⁺]?[⁰¹²³⁴-⁹]+)", _power, text)
    text = _in_signs(text, locale_folder(lang))
    amounts, named = _without_money(text, locale_folder(lang))
    return Sum(amounts, named or bool(_PRICE.search(amounts)))


@cache
def any_of(folder: str, filename: str, key: str) -> str:
    """A pattern for the words of a key, in a language or in English."""
    words = {
        word for each in (DEFAULT_FOLDER, folder) for word in table(each, filename).get(key, ())
    }
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return rf"(?<![^\W\d])(?i:{choices})(?![^\W\d])"


def _writes_decimal_comma(lang: str) -> bool:
    return decimal_mark(lang) == "," and region(lang) not in _POINT_REGIONS


def _power(found: re.Match[str]) -> str:
    """The ² of m² stays: it is part of the unit's name."""
    return f"^({found[1].translate(_SUPERSCRIPTS)})" if found[1] else found[0]


def _in_signs(text: str, folder: str) -> str:
    def words(key: str) -> str:
        return any_of(folder, "hearing_sums.list", key)

    def numbers(run: re.Match[str]) -> str:
        if not re.search(r"[^\W\d]{2}", run[0]):
            return run[0]
        return in_digits(in_digits(run[0], folder), DEFAULT_FOLDER)

    text = re.sub(words("percent"), "%", text)  # first, since "pour cent" holds a number word
    for power in "23":
        text = re.sub(rf"(?<=\S) {words('after {}^' + power)}", f"**{power}", text)
    text = re.sub(words("half"), "(1/2)", _WORDS.sub(numbers, text))
    text = re.sub(r"(?<=\d\)) (?=\d)", " of ", text)
    for row, sign in _SIGNS.items():
        text = re.sub(rf"{words(row)}(?= *(?:{_OPERAND}|{words('-')}))", f" {sign} ", text)
    return " ".join(text.split())


def and_words(lang: str) -> str:
    return any_of(locale_folder(lang), "hearing_cues.list", "and")


def _without_money(text: str, folder: str) -> tuple[str, bool]:
    """Amounts as bare numbers of the larger coin, and whether there were any."""
    cent = any_of(folder, "money.list", "cent")
    if re.search(r"£|\bpence\b|\dp\b", text):
        text = re.sub(r"(?<=\d)p\b", " pence", re.sub(r"\bpounds?\b", "£", text))
    currencies = {
        sign: f"(?:{any_of(folder, 'money.list', sign)}|{re.escape(sign)})"
        for sign in table(DEFAULT_FOLDER, "money.list")
        if sign != "cent"
    }
    named = [pattern for pattern in currencies.values() if re.search(pattern, text)]
    if len(named) > 1:
        raise ToolError("money cannot be converted, or mixed, without today's exchange rate")
    if not named:
        return re.sub(rf"(?<=\d) ?{cent}", "", text), False
    joiner = and_words(folder)
    text = re.sub(
        rf"(?<![\d.])(\d++) ?{named[0]} (?:{joiner} )?(?:(\d\d?) ?{cent}|(\d\d)(?![\d.]| ?[%\w]))",
        lambda found: f"{found[1]}.{found[2] or found[3]:0>2}",
        text,
    )
    text = re.sub(rf"({_AMOUNT}) ?{cent}", lambda found: f"{Decimal(found[1]) / 100:f}", text)
    return " ".join(re.sub(named[0], " ", text).split()), True
