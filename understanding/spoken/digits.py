"""Numbers that speech-to-text wrote in digits, in the local format."""

import re
import unicodedata
from dataclasses import replace
from fractions import Fraction

from ovos_skill_agent.understanding.spoken.tokens import Form, Line, Rewrite, Token, number

_MAX_CHARS = 30
_SPACED = re.compile(r"[1-9]\d{0,2}(?:['’\u00a0\u202f]\d{3})+(?:[.,]\d+)?")
_GROUPED = {
    ",": re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"),
    ".": re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?"),
}
_VULGAR = "¼½¾⅓⅔⅕⅛⅜⅝⅞"


def read_digits(line: Line, at: int, group_mark: str) -> Rewrite | None:
    text = line[at].text
    if text in _VULGAR:
        text = unicodedata.normalize("NFKC", text).replace("⁄", "/")
    if not text[0].isdigit() or len(text) > _MAX_CHARS:
        return None
    if text[-1] in _VULGAR and text[:-1].isdecimal():
        part = Fraction(unicodedata.numeric(text[-1])).limit_denominator(8)
        return at + 1, [number(int(text[:-1]) + part)]
    if group_mark == "." and (spaced := _thousands_apart(line, at)):
        return spaced
    token = _token(text, group_mark)
    return (at + 1, [token]) if token else None


def _thousands_apart(line: Line, at: int) -> Rewrite | None:
    """As in "12 500", which could also be two numbers."""
    if not re.fullmatch(r"[1-9]\d{0,2}", line[at].text) or line.mentions("codes", "lists"):
        return None
    end = at + 1
    while end < at + 5 and re.fullmatch(r"\d{3}(,\d{1,9})?", line[end].text):
        end += 1
    token = _token("".join(line.keys[at:end]), ".") if end > at + 1 else None
    return (end, [replace(token, guess=line[end - 1].text[0] != "0")]) if token else None


def _token(text: str, group_mark: str) -> Token | None:
    if found := re.fullmatch(r"(\d+)/([1-9]\d*)", text):
        return Token("", text, Form.FRACTION, (Fraction(int(found[1]), int(found[2])),))
    if found := re.fullmatch(r"(\d\d?)[:h](\d\d)", text):
        return Token("", text, Form.TIME, (Fraction(found[1]), Fraction(found[2])))
    if found := re.fullmatch(r"(\d+)(?:st|nd|rd|th|er|e|º)", text):
        return Token("", text, Form.ORDINAL, (Fraction(found[1]),))
    if _SPACED.fullmatch(text):
        text = re.sub(r"[^\d.,]", "", text)
    elif _GROUPED[group_mark].fullmatch(text):
        text = text.replace(group_mark, "")
    if text.isdecimal():
        return Token("", text, Form.WHOLE, (Fraction(text),))
    if found := re.fullmatch(r"(\d+)[.,](\d+)" if group_mark == "." else r"(\d+)\.(\d+)", text):
        decimals = found[2]
        if len(decimals) == 3:
            # With three places it would still look like a thousands group to a model.
            decimals = decimals.removesuffix("0")
        text = f"{found[1]}.{decimals}"
        return Token("", text, Form.DECIMAL, (Fraction(text),))
    return None
