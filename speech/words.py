"""The one way to split a text into words, and to compare words whatever their accents."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from functools import lru_cache
from typing import NamedTuple

import regex

Span = tuple[int, int]
"""The start and the end of some characters in a text."""

# "We'll" is cut like an elision, since it would be another word without its apostrophe.
_WORD = regex.compile(
    r"""(?:[cdjlmnst]|\p{L}{0,6}qu)['’](?=[\daeiouyhàâäéèêëîïôöùûüœ]) | we['’](?=ll|re)
      | [\p{L}\p{N}](?:[\p{L}\p{N}\p{M}]|['’](?=[\p{L}\p{N}])|(?<=\d)[.,:/\u00a0\u202f](?=\d))*+
      | (?!(?<=[\p{L}\p{M}])[-_][\p{L}\p{N}]|(?<=\d)[-_]\p{L})\S""",
    regex.VERBOSE | regex.IGNORECASE,
)
_ACCENT = regex.compile(r"\P{Canonical_Combining_Class=0}")
_LETTERS = re.compile(r"[^\W_]+")


class Word(NamedTuple):
    """A word, a number such as 21.5 or 6:30, or one sign. A hyphen inside a word only parts it."""

    text: str
    key: str
    """Without case, accents or apostrophes."""
    span: Span

    @property
    def is_sign(self) -> bool:
        return not self.text[0].isalnum()


def unaccented(text: str) -> str:
    """In lower case, too."""
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()).replace("œ", "oe")


def fold(text: str) -> str:
    """A name as a key: without case, accents, apostrophes, dots or differences in its joints."""
    return " ".join(re.sub(r"[_-]", " ", re.sub(r"['’.]", "", unaccented(text))).split())


@lru_cache(maxsize=16)  # one utterance is split for many readers in a row
def tokenize(text: str) -> tuple[Word, ...]:
    return tuple(Word(found[0], _key(found[0]), found.span()) for found in _WORD.finditer(text))


def plain(text: str) -> str:
    """The words as word classes spell them: "can't" is "cant", "j'ai" "j ai", and 6:30 "6 30"."""
    return Plain(text).text


class Plain:
    """A plain text that knows where in the original each of its words stood."""

    def __init__(self, original: str) -> None:
        self._words: list[Word] = []
        self._starts: list[int] = []
        pieces: list[str] = []
        at = 0
        for word in tokenize(original):
            for piece in [word.key] if word.key.isalnum() else _LETTERS.findall(word.key):
                self._words.append(word)
                self._starts.append(at)
                pieces.append(piece)
                at += len(piece) + 1
        self.text = " ".join(pieces)

    def span(self, start: int, end: int) -> Span:
        """Of the whole words that `text[start:end]` touches, such as a match of a word class."""
        first = bisect_right(self._starts, start + (self.text[start : start + 1] == " ")) - 1
        last = bisect_left(self._starts, end) - 1
        if start >= end or first > last:
            edge = self._words[last].span[1] if last >= 0 else 0
            return edge, edge
        return self._words[first].span[0], self._words[last].span[1]


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def within(inner: Span, outer: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _key(word: str) -> str:
    return unaccented(word).replace("'", "").replace("’", "") or word
