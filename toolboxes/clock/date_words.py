"""Sort the words of a spoken date by what they do, in any of our languages."""

import re
from collections import defaultdict
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER, lines, locale_folder
from ovos_skill_agent.speech.vocabulary import languages, table
from ovos_skill_agent.speech.words import fold
from ovos_skill_agent.toolboxes.number_words import in_digits

_SPANS = ("day", "week", "common_month", "common_year", "common_decade", "common_century")


class Word(NamedTuple):
    kind: str
    """number, month, weekday, named, span, unknown, or a key of date_words.list."""
    value: str = ""


def date_words(text: str, lang: str) -> list[Word]:
    known, pattern = _lexicon(locale_folder(lang))
    words: list[Word] = []
    # The split gives what lies between known words, and each known word, in turn.
    for index, piece in enumerate(pattern.split(_with_numbers(_plain(text), lang))):
        if index % 2:
            words.append(known[piece])
        else:
            words += [Word("number" if w.isdecimal() else "unknown", w) for w in piece.split()]
    # The "a" of "a week" counts, and that of "a hundred days" does not.
    words = [
        Word("number", "1") if (word.kind, following.kind) == ("a", "span") else word
        for word, following in pairwise([*words, Word("")])
    ]
    return [word for word in words if word.kind not in ("filler", "a")]


def _plain(text: str) -> str:
    return fold(re.sub(r"[,.ºª°]|(?<=\b[dl])['’]", " ", text))


def _with_numbers(text: str, lang: str) -> str:
    """Names that hold a number word, as "twenty first" does, are left whole."""
    known, pattern = _lexicon(locale_folder(lang))
    parts, start = [], 0
    for name in pattern.finditer(text):
        if known[name[0]].kind != "filler":
            parts += [in_digits(text[start : name.start()], lang), name[0]]
            start = name.end()
    return "".join(parts) + in_digits(text[start:], lang)


@cache
def _lexicon(folder: str) -> tuple[dict[str, Word], re.Pattern[str]]:
    """The asker's language wins, then English: models mix languages in their arguments."""
    known: dict[str, Word] = {}
    for each in languages():
        fillers = table(each, "date_words.list")["filler"]
        known |= dict.fromkeys(map(fold, fillers), Word("filler")) | _names(each)
    for each in dict.fromkeys([DEFAULT_FOLDER, folder]):
        known |= _ordinals(each) | _short_names(each) | _names(each) | _small_words(each)
    if folder == "fr-FR":
        del known["sept"]  # seven, not September
    names = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    return known, re.compile(rf"(?<![^\W\d])({names})(?![^\W\d])")


def _names(folder: str) -> dict[str, Word]:
    names = {}
    for index, name in enumerate(lines(folder, "months.list"), 1):
        names[fold(name)] = Word("month", str(index))
    for index, name in enumerate(lines(folder, "weekdays.list")):
        names[fold(name)] = names[fold(name).removesuffix(" feira")] = Word("weekday", str(index))
    for key, spellings in table(folder, "days.list").items():
        names |= dict.fromkeys(map(_plain, spellings), Word("named", key))
    return names


def _short_names(folder: str) -> dict[str, Word]:
    """The first three or four letters of a month or a weekday, where only one begins so."""
    meanings = defaultdict(set)
    for name, word in _names(folder).items():
        if word.kind == "month" or (word.kind == "weekday" and folder == DEFAULT_FOLDER):
            for length in (3, 4):
                meanings[name[:length]].add(word)
    return {name: word for name, (word, *more) in meanings.items() if not more and name != "ago"}


def _small_words(folder: str) -> dict[str, Word]:
    words: dict[str, Word] = {}
    for key in _SPANS:
        names = table(folder, "units.list")[key]
        words |= {fold(name): Word("span", key) for name in names if len(name) > 1}
    for key, names in table(folder, "date_words.list").items():
        kind = "number" if key.isdecimal() else "span" if key == "fortnight" else key
        words |= dict.fromkeys(map(fold, names), Word(kind, key))
    return words


def _ordinals(folder: str) -> dict[str, Word]:
    from ovos_number_parser import pronounce_ordinal

    endings = ("", "n", "r", "m") if folder == "de-DE" else ("",)
    return {
        fold(pronounce_ordinal(day, folder[:2])) + ending: Word("number", str(day))
        for day in range(1, 32)
        for ending in endings
    }
