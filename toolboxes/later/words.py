"""The rows of a word list in locale/ as patterns, for text whose positions must be kept."""

import re
from collections.abc import Iterable
from functools import cache

from ovos_skill_agent.speech.phrases import locale_folder
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import fold

START, END = r"(?<![^\W_])(?<!\d[.:/])", r"(?:(?<=')|(?![^\W_]|'s\b))"
"""The edges of a word. "Tomorrow's" is not "tomorrow", and "3:16" holds no 16."""
_TOLD_BY_ACCENT = 2


def lowered(text: str) -> str:
    """As long as the text, so that a match in it is a place in the text."""
    lower = "".join(char.lower()[0] for char in text).replace("’", "'")
    return re.sub(r"(?<=[^\W\d])-(?=\w)|(?<=\d)-(?=[^\W\d])|\s", " ", lower)


def any_of(words: Iterable[str]) -> str:
    """Accents may be missing, except in words as short as Portuguese "às"."""

    def spelled(word: str) -> str:
        exact = len(word) <= _TOLD_BY_ACCENT
        return "".join(
            re.escape(char) if exact or char.isascii() else f"(?:{char}|{fold(char) or char})"
            for char in lowered(word)
        )

    return f"(?:{'|'.join(map(spelled, sorted(words, key=len, reverse=True))) or '(?!)'})"


class Words:
    def __init__(self, folder: str, filename: str) -> None:
        self.rows = table(folder, filename)
        self._compiled: dict[tuple[str, ...], re.Pattern[str]] = {}

    def __call__(self, *keys: str) -> str:
        """Any word of these rows. A row that the language does not have matches nothing."""
        return any_of(word for key in keys for word in self.rows.get(key, ()))

    def pattern(self, *keys: str, then: str = "") -> re.Pattern[str]:
        if (*keys, then) not in self._compiled:
            self._compiled[*keys, then] = re.compile(f"{START}{self(*keys)}{END}{then}")
        return self._compiled[*keys, then]

    def find(self, text: str, *keys: str) -> re.Match[str] | None:
        return self.pattern(*keys).search(text)

    def before(self, text: str, place: int, *keys: str) -> bool:
        return bool(self.pattern(*keys, then=" ?$").search(text, max(place - 30, 0), place))

    def key_of(self, word: str, *keys: str) -> str:
        return next((key for key in keys if self.pattern(key).fullmatch(word)), "")


def time_words(lang: str) -> Words:
    return _load(locale_folder(lang), "later_times.list")


def cue_words(lang: str) -> Words:
    return _load(locale_folder(lang), "later_cues.list")


_load = cache(Words)
