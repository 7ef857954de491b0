"""An utterance or a name as words, each with the classes that home_words.list gives it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER, locale_folder
from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import fold

KIND, ASPECT, SYNONYM = "*", "@", "="
NAME, NUMBER = "name", "number"
SLIGHT = frozenset({"filler", "the", "a", "in", "to", "at", "by", "of"})
"""Classes whose words tell nothing about which device is meant."""
_LONGEST_PHRASE = 5
_WORD = re.compile(r"(?<!\w)-?\d+(?:[.,]\d+)?|\d+|[^\W\d_]+(?:['’][^\W\d_]+)*|[%°,&;]")
_ELISION = re.compile(r"\b([ldjmnstc]|qu)['’](?=[^\W\d_])", re.IGNORECASE)


@dataclass(frozen=True)
class Word:
    text: str
    """Folded. A phrase of the word list is one word."""
    tags: tuple[str, ...] = ()
    key: str = ""
    """What it stands for in a name: a kind, an aspect, a synonym's row, or its stem."""
    plural: bool = False
    mass: bool = False
    """As in "das Licht": one light or all of them."""
    span: tuple[int, int] = (0, 0)

    def has(self, *tags: str) -> bool:
        return any(tag in self.tags for tag in tags)


class Lexicon:
    def __init__(self, folder: str) -> None:
        self.lang = folder
        rows = table(folder, "home_words.list")
        grammar = table(folder, "home_style.list")["grammar"]
        self._elides, self.asks_by_tone = "elides" in grammar, "asks by tone" in grammar
        self._rows = self._by_phrase(rows.items())
        # Devices often have English names, and a model may write English in any conversation.
        english = table(DEFAULT_FOLDER, "home_words.list").items()
        nouns = ((row, words) for row, words in english if row[0] in (KIND, ASPECT, SYNONYM))
        self._rows = self._by_phrase(nouns) | self._rows
        heads = [
            text
            for text, found in self._rows.items()
            if len(text) > 2 and " " not in text and any(row[0] in (KIND, ASPECT) for row in found)
        ]
        self._heads = sorted(heads, key=len, reverse=True) if "compounds" in grammar else []

    def words(self, text: str, phrases: bool = True) -> list[Word]:
        """Without `phrases`, only nouns of several words are joined, as a name needs."""
        pieces = self._pieces(text)
        words: list[Word] = []
        at = 0
        while at < len(pieces):
            for size in range(min(_LONGEST_PHRASE, len(pieces) - at), 0, -1):
                said = " ".join(piece for piece, _ in pieces[at : at + size])
                rows = self._rows.get(said, ())
                if rows and (phrases or rows[0][0] in (KIND, ASPECT, SYNONYM)):
                    break
            span = pieces[at][1][0], pieces[at + size - 1][1][1]
            words += [self.word(said, span)] if rows else self._parts(said, span)
            at += size
        return words

    def word(self, text: str, span: tuple[int, int] = (0, 0)) -> Word:
        if text.lstrip("-")[:1].isdecimal():
            return Word(text, (NUMBER,), text, span=span)
        rows = self._rows.get(text, ())
        noun = next((row for row in rows if row[0] in (KIND, ASPECT, SYNONYM)), "")
        tags = tuple(dict.fromkeys(NAME if row[0] in (KIND, SYNONYM) else row for row in rows))
        key = noun.rstrip("+~") or stem(text, self.lang)
        return Word(text, tags, key, noun.endswith("+"), noun.endswith("~"), span)

    def _parts(self, text: str, span: tuple[int, int]) -> list[Word]:
        """A compound such as "Küchenlicht" is its two words."""
        for head in self._heads:
            if text.endswith(head) and len(text) - len(head) >= 3:
                first = self.word(text.removesuffix(head), span)
                return [Word(first.text, (), first.key, span=span), self.word(head, span)]
        return [self.word(text, span)]

    def _pieces(self, text: str) -> list[tuple[str, tuple[int, int]]]:
        spaced = _ELISION.sub(r"\1 ", text) if self._elides else text
        return [
            (one[0].replace(",", ".") if one[0][-1].isdecimal() else fold(one[0]), one.span())
            for one in _WORD.finditer(spaced)
        ]

    def _by_phrase(self, rows: Iterable[tuple[str, tuple[str, ...]]]) -> dict[str, tuple[str, ...]]:
        found: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for row, phrases in rows:
            for phrase in phrases:
                found[" ".join(piece for piece, _ in self._pieces(phrase))] += (row,)
        return {**found, ",": ("and",), ";": ("and",), "&": ("and",), **_SIGNS}


_SIGNS: Mapping[str, tuple[str, ...]] = {"%": ("percent",), "°": ("degrees",)}


def lexicon(lang: str) -> Lexicon:
    return _lexicon(locale_folder(lang))


_lexicon = cache(Lexicon)
