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
from ovos_skill_agent.toolboxes.number_words import in_digits

PLAIN = "="
"""Leads an expression whose points are decimal points, whoever asks."""

_POINT_REGIONS = {"MX", "US", "PR", "DO", "GT", "HN", "NI", "PA", "SV", "PE", "CH"}
_DOTTED = re.compile(r"(?<![\w.,])[1-9]\d{0,2}(?:\.\d{3})+(?![\d.])")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_AMOUNT = r"(?<![\d.])\d++(?:\.\d+)?+"
_OPERAND = r"(?= ?(?:[-\d(.√$€£¥]|(?:sqrt|cbrt|pi|x)\b))"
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
        return any_of(folder, "math_words.list", key)

    text = re.sub(words("%"), "%", text)  # first, since "pour cent" holds a number word
    text = _with_fractions(in_digits(text, folder), folder)
    for sign in ("**2", "**3"):
        text = re.sub(rf"(?<=[\d)x]) {words(sign)}", sign, text)
    for sign in ("√", "cbrt", "off", "**", "/", "-", "+", "*", "of"):
        text = re.sub(words(sign) + _OPERAND, f" {sign} ", text)
    return " ".join(text.split())


def _with_fractions(text: str, folder: str) -> str:
    article, joiner = (
        any_of(folder, "math_words.list", "a"),
        any_of(folder, "number_names.list", "and"),
    )
    if folder == DEFAULT_FOLDER:
        text = re.sub(rf"{article} (?=\d)", "", text)
    for fraction in ("3/4", "1+1/2", "1/2"):
        name = any_of(folder, "math_words.list", fraction)
        text = re.sub(rf"(?:(?<![\d.])1 |{article} )?{name}", f"({fraction})", text)
    for each in (folder, DEFAULT_FOLDER):
        for below, (one, *others) in table(each, "fractions.list").items():
            names = "|".join([one.partition(" ")[2], *others])
            text = re.sub(rf"(?i)(?<![\d.])(\d++)[ -](?:{names})\b", rf"(\1/{below})", text)
            text = re.sub(rf"(?i)\b{one}\b", f"(1/{below})", text)
    text = re.sub(rf"(?<![\d.])(\d++) {joiner} \((\d+/\d+)\)", r"(\1+\2)", text)
    return re.sub(r"(?<=\d\)) (?=\d)", " of ", text)  # half a dozen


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
    joiner = any_of(folder, "number_names.list", "and")
    text = re.sub(
        rf"(?<![\d.])(\d++) ?{named[0]} (?:{joiner} )?(?:(\d\d?) ?{cent}|(\d\d)(?![\d.]| ?[%\w]))",
        lambda found: f"{found[1]}.{found[2] or found[3]:0>2}",
        text,
    )
    text = re.sub(rf"({_AMOUNT}) ?{cent}", lambda found: f"{Decimal(found[1]) / 100:f}", text)
    return " ".join(re.sub(named[0], " ", text).split()), True
