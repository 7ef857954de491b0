"""What each word of a text may be in a time, by locale/*/hearing/times.list and by its digits."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from ovos_skill_agent.speech.phrases import locale_folder
from ovos_skill_agent.speech.vocabulary import region, table
from ovos_skill_agent.speech.words import Span, Word, tokenize
from ovos_skill_agent.understanding.spoken.lexicon import lexicon

_ISO = r"\d{4}[-/]\d\d?[-/]\d\d?(?:[t ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d(?::?\d\d)?)?)?"
# The tokenizer parts these at their hyphens. "2027-03-12 07:00 pm" is no ISO time.
_DASHED = re.compile(
    rf"(?<![\w-])(?:{_ISO}(?! ?[ap]\.?m\b)|\d\d?-\d\d?-\d\d(?:\d\d)?|\d\d-\d\d)(?![\w:-])", re.I
)
_DIGITS_OR_NOT = re.compile(r"\d+(?:[.,:/]\d+)*|\D+")
_NUMBERS = {
    "number": r"\d.*",
    "count": r"\d{1,12}(?:\.\d{1,6}|/[1-9]\d?)?",
    "fraction": r"\d/[1-9]",
    "hour": r"[01]?\d|2[0-4]",
    "minute": r"[0-5]?\d",
    "hhmm": r"(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d)?",
    "dotted": r"(?:[01]?\d|2[0-4])\.[0-5]\d",
    "packed": r"(?:[01]?\d|2[0-4])[0-5]\d",
    "odd_clock": r"\d\d?:\d+",
    "twelve": "12",
    "cardinal": r"0?[1-9]|[12]\d|3[01]",
    "year": r"[12]\d{3}",
    "iso": _ISO,
    "digits": r"\d\d?([-./])\d\d?\1\d\d(?:\d\d)?",
    "few_digits": r"\d\d?[-./]\d\d?",
}
_TOLD_BY_ACCENT = 2
"""Accents may be missing, except in words as short as Portuguese "às"."""


class Mark(NamedTuple):
    name: str
    value: str
    start: int
    end: int


class Marked:
    """A text's words, with every meaning that a phrase beginning at each of them can have."""

    def __init__(self, text: str, lang: str) -> None:
        self.lang = lang
        self.words = _words(text, locale_folder(lang))
        phrases, keys = _phrases(locale_folder(lang), region(lang)), [w.key for w in self.words]
        endings = table(lang, "times.list").get("day_ending", ())
        self.marks: list[list[Mark]] = []
        for at, key in enumerate(keys):
            names = (name for name, form in _NUMBERS.items() if re.fullmatch(form, key, re.ASCII))
            marks = [Mark(name, key, at, at + 1) for name in names] if key[:1].isdigit() else []
            for phrase, name, value in phrases.get(key, ()):
                if keys[at : at + len(phrase)] == phrase:
                    marks.append(Mark(name, value, at, at + len(phrase)))
            if not marks and key.isalpha():
                marks = [Mark("some_day" if key.endswith(endings) else "unknown", "", at, at + 1)]
            self.marks.append(marks)

    def at(self, place: int, *names: str) -> Mark | None:
        """The longest phrase of these classes that begins here."""
        marks = self.marks[place] if 0 <= place < len(self.marks) else []
        return max((one for one in marks if one.name in names), key=lambda m: m.end, default=None)

    def before(self, place: int, *names: str) -> Mark | None:
        """The longest that ends here."""
        marks = (one for row in self.marks[max(place - 5, 0) : place] for one in row)
        return next((one for one in marks if one.end == place and one.name in names), None)

    def past(self, place: int, *names: str) -> int:
        return mark.end if (mark := self.at(place, *names)) else place

    def is_edge(self, place: int) -> bool:
        return not 0 <= place < len(self.words) or self.words[place].text in ",.;:!?¿¡"

    def is_glued(self, place: int) -> bool:
        """As the "h" of "7h"."""
        return (
            0 < place < len(self.words)
            and self.words[place - 1].span[1] == self.words[place].span[0]
            and self.words[place - 1].text[-1].isalnum()
            and not self.words[place].is_sign
        )

    def span(self, start: int, end: int) -> Span:
        return self.words[start].span[0], self.words[end - 1].span[1]


def _words(text: str, folder: str = "") -> list[Word]:
    """Finer than the tokenizer's: "7pm" and "Montagabend" are two words each."""
    dashed = {found.start(): found for found in _DASHED.finditer(text)}
    words: list[Word] = []
    for word in tokenize(text):
        start = word.span[0]
        if word.text in "'’" or (words and start < words[-1].span[1]):
            continue
        pieces = [dashed[start][0]] if start in dashed else _DIGITS_OR_NOT.findall(word.text)
        if folder and (seam := _seams(folder).get(word.key)):
            pieces = [word.text[:-seam], word.text[-seam:]]
        for piece in pieces:
            key = word.key if piece == word.text else piece.casefold()
            if len(key) <= _TOLD_BY_ACCENT:
                key = unicodedata.normalize("NFC", piece.casefold()).strip("'’")
            words.append(Word(piece, key, (start, start + len(piece))))
            start += len(piece)
    return words


def _rows(folder: str) -> Iterator[tuple[str, str, str]]:
    """Each phrase with its class and its value."""
    for row, phrases in table(folder, "times.list").items():
        name, _, value = row.partition(" ")
        yield from ((phrase, name, value) for phrase in phrases)
    calendar = table(folder, "calendar.list")
    yield from ((name, "weekday", str(day)) for day, name in enumerate(calendar["weekdays"]))
    yield from ((name, "month", str(month)) for month, name in enumerate(calendar["months"], 1))
    for words, day in lexicon(folder).ordinals.meanings.items():
        yield " ".join(words), "nth", day
    signs = {",": "comma", ".": "dot", ":": "colon", "-": "through", "–": "through"}
    yield from ((sign, name, "") for sign, name in signs.items())


@cache
def _phrases(folder: str, country: str) -> dict[str, list[tuple[list[str], str, str]]]:
    """By first word. A row for one country, as `holiday 10-0-2 @CA`, replaces that for all."""
    meanings: dict[tuple[str, str], str] = {}
    for phrase, name, row_value in _rows(folder):
        value, _, only = row_value.partition(" @")
        if only in ("", country):
            meanings[phrase, name] = value
    found = defaultdict(list)
    for (phrase, name), value in meanings.items():
        keys = [word.key for word in _words(phrase, folder)]
        found[keys[0]].append((keys, name, value))
    return dict(found)


@cache
def _seams(folder: str) -> dict[str, int]:
    """Words made of a day and its part, with the length of the part."""
    days = [phrase for phrase, name, _ in _rows(folder) if name in ("weekday", "weekdays", "days")]
    pairs = product(days, table(folder, "times.list").get("glued", ()))
    return {tokenize(day + part)[0].key: len(part) for day, part in pairs if day.isalpha()}
