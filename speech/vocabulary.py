"""The one reader of the `.list` files in locale/.

A line is `name: phrase, phrase`. A name may have many lines, or a line with no phrase. A comma that
belongs to a phrase has a backslash before it, and so has a name that begins with "#".
"""

import re
from collections.abc import Mapping
from functools import cache

from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER, LOCALE, lines, locale_folder
from ovos_skill_agent.speech.words import fold

_ROW = re.compile(r"\\?(.+?):(?: (.*))?")
_COMMA = re.compile(r"(?<!\\), ")


def table(lang: str, filename: str) -> Mapping[str, tuple[str, ...]]:
    """The phrases as they are written, by name. `word_classes` has them as patterns."""
    return _table(locale_folder(lang), filename)


def keys_by_word(lang: str, filename: str) -> Mapping[str, str]:
    """The keys of a table by their folded words in every language: `lang` wins, then English.

    Models mix languages in their arguments, whichever one they were asked in.
    """
    return _keys_by_word(locale_folder(lang), filename)


def region(lang: str) -> str:
    """GB for en-GB. Empty if the tag names none."""
    return next((part.upper() for part in re.split("[-_]", lang)[1:] if len(part) == 2), "")


def languages() -> list[str]:
    return sorted(path.name for path in LOCALE.iterdir() if path.is_dir())


@cache
def _table(folder: str, filename: str) -> dict[str, tuple[str, ...]]:
    rows: dict[str, tuple[str, ...]] = {}
    for line in lines(folder, filename):
        if not (row := _ROW.fullmatch(line)):
            raise ValueError(f"locale/{folder}: {filename} has a line without a name: {line}")
        phrases = (one.replace("\\,", ",") for one in _COMMA.split(row[2] or "") if one)
        rows[row[1]] = (*rows.get(row[1], ()), *phrases)
    return rows


@cache
def _keys_by_word(folder: str, filename: str) -> dict[str, str]:
    return {
        fold(word): key
        for each in [*languages(), DEFAULT_FOLDER, folder]
        for key, words in _table(each, filename).items()
        for word in words
    }
