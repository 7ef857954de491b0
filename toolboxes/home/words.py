"""The words of an utterance or a name, each with the classes that home_words.list gives it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER, locale_folder
from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import Span, fold, tokenize

KIND, ASPECT, SYNONYM = "*", "@", "="
NOUNS = KIND + ASPECT + SYNONYM
NAME, NUMBER = "name", "number"
SLIGHT = frozenset({"filler", "the", "a", "in", "to", "at", "by", "of"})
"""Classes whose words tell nothing about which device is meant."""
_SIGNS = {",": ("and",), ";": ("and",), "&": ("and",), "%": ("percent",), "°": ("degrees",)}
_LONGEST_PHRASE = 5


@dataclass(frozen=True)
class Tagged:
    """A word, or a phrase of the word list."""

    text: str
    """Folded."""
    tags: tuple[str, ...] = ()
    key: str = ""
    """What it stands for in a name: a kind, an aspect, a synonym's row, or its stem."""
    plural: bool = False
    mass: bool = False
    """As in "das Licht": one light or all of them."""
    span: Span = (0, 0)
    source: str = field(default="", repr=False)
    """The text that `span` is a place in."""

    def has(self, *tags: str) -> bool:
        return any(tag in self.tags for tag in tags)

    def taken_as(self, tag: str) -> "Tagged":
        return Tagged(self.text, (tag,), self.key, self.plural, self.mass, self.span, self.source)


class HomeWords:
    def __init__(self, folder: str) -> None:
        style, own = table(folder, "home_style.list"), table(folder, "home_words.list")
        self.lang, self.style = folder, style["grammar"]
        self._no_heads = style.get("no_compound", ())
        self._plural = re.compile("|".join(style.get("plural", ("$^",))), re.IGNORECASE)
        self.general = {stem(fold(one[0]), folder) for row, one in own.items() if row[0] == KIND}
        """Stems of the usual word for each kind. The others may mean less: a "spot" is a light."""
        # Devices often have English names, and a model may write English in any conversation.
        english = table(DEFAULT_FOLDER, "home_words.list").items()
        self._rows = _by_phrase(one for one in english if one[0][0] in NOUNS)
        self._rows |= _by_phrase(own.items()) | _SIGNS
        heads = [
            text
            for text, found in self._rows.items()
            if len(text) > 2 and " " not in text and any(row[0] in (KIND, ASPECT) for row in found)
        ]
        self._heads = sorted(heads, key=len, reverse=True) if "compounds" in self.style else []

    def terms(self, text: str, phrases: bool = True) -> list[Tagged]:
        """Without `phrases`, only nouns of several words are joined, as a name needs."""
        words = [one for one in tokenize(text) if not one.is_sign or one.key in _SIGNS]
        terms: list[Tagged] = []
        at = 0
        while at < len(words):
            for size in range(min(_LONGEST_PHRASE, len(words) - at), 0, -1):
                said = " ".join(one.key for one in words[at : at + size])
                if (rows := self._rows.get(said)) and (phrases or rows[0][0] in NOUNS):
                    break
            start, end = words[at].span[0], words[at + size - 1].span[1]
            if said[0].isdecimal() and f" {text[:start]}".endswith(" -"):
                said, start = f"-{said}", start - 1
            heads = () if rows or said.endswith(self._no_heads) else self._heads
            head = next((one for one in heads if said[3:].endswith(one)), "")
            if head:  # a compound such as "Küchenlicht" is its two words
                first = self.term(said.removesuffix(head), (start, end - len(head)), text)
                terms.append(replace(first, tags=(), plural=False, mass=False))
                said, start = head, end - len(head)
            terms.append(self.term(said, (start, end), text))
            at += size
        return self._counted(terms, text)

    def _counted(self, terms: list[Tagged], text: str) -> list[Tagged]:
        """The number that only an article tells: "a degree", "vitesse un", "die Strahler"."""
        plurals = {one.end() for one in self._plural.finditer(text)}
        for at, term in enumerate(terms):
            is_a_step = at + 1 == len(terms) and has(terms[at - 1 : at], "@speed")
            if term.has("a") and (is_a_step or has(terms[at + 1 : at + 2], "degrees")):
                terms[at] = self.term("1", term.span, text)
            elif term.span[1] in plurals:
                terms[at] = replace(term, plural=True)
        return terms

    def term(self, text: str, span: Span, source: str) -> Tagged:
        text = "0.5" if text == "1/2" else text
        if text.removeprefix("-").replace(".", "", 1).isdecimal():
            return Tagged(text, (NUMBER,), text, span=span, source=source)
        rows = self._rows.get(text, ())
        noun = next((row for row in rows if row[0] in NOUNS), "")
        tags = tuple(dict.fromkeys(NAME if row[0] in (KIND, SYNONYM) else row for row in rows))
        key = noun.rstrip("+~") or stem(text, self.lang)
        return Tagged(text, tags, key, noun.endswith("+"), noun.endswith("~"), span, source)


def home_words(lang: str) -> HomeWords:
    return _home_words(locale_folder(lang))


def has(terms: Iterable[Tagged], *tags: str) -> bool:
    return any(term.has(*tags) for term in terms)


def as_written(terms: Sequence[Tagged]) -> str:
    """Of terms in their order, which need not be neighbours."""
    said, end = "", terms[0].span[0] if terms else 0
    for term in terms:
        start = max(term.span[0], end)  # a misheard word may stand for two
        gap = term.source[end:start]
        said += (" " if any(map(str.isalnum, gap)) else gap) + term.source[start : term.span[1]]
        end = term.span[1]
    return said


def _by_phrase(rows: Iterable[tuple[str, tuple[str, ...]]]) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for row, phrases in rows:
        for phrase in phrases:
            found[" ".join(word.key for word in tokenize(phrase))] += (row,)
    return dict(found)


_home_words = cache(HomeWords)
