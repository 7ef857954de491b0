"""A household is often bilingual: it says "Wohnzimmer", and Home Assistant has a "Living Room".

Only words that the home does not know are translated, so "office" never means the study in a home
that has both.
"""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER
from ovos_skill_agent.speech.vocabulary import languages, table
from ovos_skill_agent.toolboxes.home.words import NAME, SLIGHT, Tagged, home_words

_LONGEST = 4


class _Name(NamedTuple):
    words: tuple[Tagged, ...]
    folder: str
    is_said: bool
    """If not, a home may have it, but whoever says it may mean something else."""

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(one.key for one in self.words)


class Glossary:
    def __init__(
        self,
        lang: str,
        knows: Callable[[str], bool],
        pairs: Container[tuple[str, str]],
        devices: set[frozenset[str]],
        places: set[frozenset[str]],
    ) -> None:
        """`pairs` are the neighbours in the home's names."""
        whole = devices | places

        def is_used(name: _Name) -> bool:
            if name.folder not in (lang, DEFAULT_FOLDER) and _keys(name) not in whole:
                return False  # a "Man Cave" is no French cellar
            return all(map(knows, _keys(name))) and all(one in pairs for one in pairwise(name.keys))

        self._meanings: dict[tuple[str, ...], tuple[Tagged, ...]] = {}
        self.aliases: list[tuple[frozenset[str], frozenset[str]]] = []
        """A place, and a word for it that stays as it is, since some device's name has it."""
        for names in _rows(lang):
            used = {_keys(one): one.words for one in names if is_used(one)}
            used = {keys: words for keys, words in used.items() if keys in places} or used
            # "Kids" is a part of "kids bedroom". Two names that differ are two things.
            longest = max(used, key=len, default=frozenset())
            if used and all(one <= longest for one in used):
                said = [one for one in names if one.folder == lang and one.is_said]
                taken = (_keys(one) for one in said if is_used(one) and longest in places)
                self.aliases += [(longest, one) for one in taken]
                self._meanings |= {one.keys: used[longest] for one in said if not is_used(one)}

    def translated(self, words: Sequence[Tagged]) -> list[Tagged]:
        found: list[Tagged] = []
        at = 0
        while at < len(words):
            for end in range(min(at + _LONGEST, len(words)), at, -1):
                said = words[at:end]
                meant = self._meanings.get(tuple(one.key for one in said))
                if meant and any(not one.tags or one.has(NAME) for one in said):
                    span = said[0].span[0], said[-1].span[1]
                    plural = any(one.plural or one.text.endswith("s") for one in said)
                    said = [replace(one, span=span, source=said[0].source) for one in meant]
                    said = [replace(one, plural=plural or one.plural) for one in said]
                    break
            found, at = [*found, *said], end
        return found


@cache
def keys_for(lang: str, things: tuple[str, ...]) -> list[frozenset[str]]:
    """Of each name that these rows have, in the speaker's language or in English."""
    rows = dict(zip(table(DEFAULT_FOLDER, "home_names.list"), _rows(lang), strict=True))
    return [
        _keys(one) for row in things for one in rows[row] if one.folder in (lang, DEFAULT_FOLDER)
    ]


def _keys(name: _Name) -> frozenset[str]:
    telling = (one for one in name.words if one is name.words[-1] or not one.has(*SLIGHT))
    return frozenset(one.key for one in telling) - {"=room"}


@cache
def _rows(lang: str) -> list[list[_Name]]:
    """The names of each thing in every language, as a speaker of `lang` would have them read."""
    words = home_words(lang)
    return [
        [
            _Name(tuple(words.terms(phrase, phrases=False)), folder, phrase[0] != "(")
            for folder in languages()
            for phrase in table(folder, "home_names.list")[row]
        ]
        for row in table(DEFAULT_FOLDER, "home_names.list")
    ]
