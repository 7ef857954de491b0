"""The words of an utterance that nothing has accounted for yet. A reader takes them bit by bit."""

import re
from collections.abc import Callable, Iterator

from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import Plain, Span, overlap, tokenize
from ovos_skill_agent.understanding.times import Time
from ovos_skill_agent.understanding.utterance import Utterance

_LISTS = ("home_feature_words.list", "home_words.list", "mood_words.list")
_EDGES = ' ,;:.-–—"“”„«»¿¡'
_LONGEST_NAME = 9


def cue(lang: str, name: str) -> re.Pattern[str]:
    """A class of the first word list that has it."""
    found = next((one for one in _LISTS if name in table(lang, one)), _LISTS[0])
    return word_classes(lang, found)[name]


class Unread:
    """Each `take` gives the words that it took, or none."""

    def __init__(self, said: Utterance) -> None:
        self.said, self.whole = said, (0, len(said.text))
        self.taken: list[Span] = []
        self._text = said.text

    def __bool__(self) -> bool:
        return any(map(str.isalnum, self._text))

    @property
    def rest(self) -> Utterance:
        return self.said.without(self.taken)

    @property
    def text(self) -> str:
        """As it was said: numbers in words stay words."""
        return self.rest.said.strip(_EDGES)

    @property
    def start(self) -> int:
        return min((one[0] for one in self._words()), default=len(self._text))

    def has(self, *names: str) -> bool:
        """Anywhere in the whole utterance. It is quick, so a reader asks this first."""
        return any(cue(self.said.lang, one).search(self.said.plain) for one in names)

    def find(self, *names: str) -> list[Span]:
        said = Plain(self._text)
        found = (one for name in names for one in cue(self.said.lang, name).finditer(said.text))
        return sorted(said.span(*one.span()) for one in found)

    def take_span(self, span: Span) -> str:
        start, end = span
        taken = " ".join(self._text[start:end].split())
        self._text = self._text[:start] + " " * (end - start) + self._text[end:]
        self.taken.append(span)
        return taken

    def take_all(self, *names: str) -> str:
        return " ".join(self.take_span(one) for name in names for one in self.find(name))

    def take_first(self, *names: str) -> str:
        said = Plain(self._text)
        found = (cue(self.said.lang, name).match(said.text) for name in names)
        end = max((one.end() for one in found if one), default=0)
        return self.take_span(said.span(0, end)) if end else ""

    def take_last(self, *names: str) -> str:
        ends = [one for one in self.find(*names) if one[1] == self._words()[-1][1]]
        return self.take_span(ends[0]) if ends else ""

    def trim(self, *names: str) -> None:
        while self.take_first(*names) or self.take_last(*names):
            pass

    def take_courtesy(self) -> None:
        while self.take_first("lead_in", "filler", "wanting") or self.take_last("please"):
            pass

    def times(self) -> list[Time]:
        left = self._words()
        return [one for one in self.said.times if any(overlap(one.span, each) for each in left)]

    def take_edge(self, fits: Callable[[str], object], at_end: bool = False) -> str:
        """The most words at one end that fit."""
        found = (one for one in self._edges(at_end) if fits(self._text[slice(*one)]))
        return self.take_span(span) if (span := next(found, None)) else ""

    def opens(self, text: str, *names: str) -> bool:
        return any(cue(self.said.lang, one).match(Plain(text).text) for one in names)

    def _edges(self, at_end: bool) -> Iterator[Span]:
        words = self._words()
        for size in range(min(len(words), _LONGEST_NAME), 0, -1):
            yield (words[-size][0], words[-1][1]) if at_end else (words[0][0], words[size - 1][1])

    def _words(self) -> list[Span]:
        return [one.span for one in tokenize(self._text) if not one.is_sign]
