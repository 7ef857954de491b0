"""An utterance, read once: its words, numbers, times, clauses and mood, each with its place.

What is read here does not depend on the clock, the home or the dialogue.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.speech.words import Span, Word, overlap, plain, tokenize, within
from ovos_skill_agent.understanding.clauses import Clause, Mood, find_clauses, grammar, mood_of
from ovos_skill_agent.understanding.conditions import find_conditions
from ovos_skill_agent.understanding.deferring import with_timings
from ovos_skill_agent.understanding.hearing import Number, hear
from ovos_skill_agent.understanding.moves import Move, find_correction, find_move
from ovos_skill_agent.understanding.times import Time, When, find_times, read_when


@lru_cache(maxsize=128)
def read(said: str, lang: str) -> "Utterance":
    text, numbers, sources = hear(said, lang)
    return Utterance(said, text, lang, numbers, find_times(text, lang), sources)


class Rehearing(NamedTuple):
    """What may have been said, where the recogniser wrote something else."""

    text: str
    is_in_doubt: bool = False
    """An act that comes of it needs a yes."""
    cost: float = 0
    """How many sounds it differs by. Of those in doubt, the nearest is tried first."""


@dataclass(frozen=True)
class Utterance:
    """Every span is a place in `text`. The properties are worked out when first asked for."""

    said: str
    text: str
    """With numbers in digits, without fillers, and with what the speaker corrected replaced."""
    lang: str
    numbers: tuple[Number, ...]
    times: tuple[Time, ...]
    _sources: tuple[tuple[Span, Span], ...] = field(repr=False)
    _earlier: When | None = None
    """The time of the request before, if this is the rest of an utterance."""

    @cached_property
    def words(self) -> tuple[Word, ...]:
        return tokenize(self.text)

    @cached_property
    def terms(self) -> tuple[Word | Number, ...]:
        """The words, with each number as one item: "-5" and "(1+1/3)" are several words."""
        owner = {at: one for one in self.numbers for at in range(*one.span)}
        return tuple(dict.fromkeys(owner.get(word.span[0], word) for word in self.words))

    @cached_property
    def plain(self) -> str:
        """The text as word classes match it."""
        return plain(self.text)

    @cached_property
    def clauses(self) -> tuple[Clause, ...]:
        return with_timings(self._untimed_clauses, self.text, self.times, self.lang, self._earlier)

    @cached_property
    def mood(self) -> Mood:
        return mood_of(self._untimed_clauses, self.text, self.lang)

    @cached_property
    def conditions(self) -> tuple[Span, ...]:
        """What an act is to wait for or depend on: "if it rains", "when I get home"."""
        if self.mood is Mood.question:
            return ()
        times = [time.span for time in self.times]
        return find_conditions(self.text, self._untimed_clauses, times, self.lang)

    @cached_property
    def move(self) -> Move | None:
        """What it does in the dialogue, if that is all that it does."""
        return find_move(self.said, self.lang)

    @cached_property
    def correction(self) -> "Utterance | None":
        """The new words, if it corrects an earlier turn: "flour" of "no, I meant flour"."""
        span = None if self.move else find_correction(self.text, self.lang)
        return self.part(span) if span else None

    @cached_property
    def as_time(self) -> When | None:
        """If a time is all that it says, as the answer "at six, please" does."""
        polite = self.without(grammar(self.lang).spans(self.text, "lead_in"))
        return read_when(self.text, self.lang) or read_when(polite.text, self.lang)

    @property
    def guesses(self) -> tuple[str, ...]:
        """Numbers, as the text writes them, for which another reading was likely too."""
        return tuple(self.at(number.span) for number in self.numbers if number.guess)

    @property
    def ruled_out(self) -> str:
        """All that the speaker ruled out, as plain text."""
        spans = (clause.ruled_out for clause in self._untimed_clauses if clause.ruled_out)
        return plain(" ".join(map(self.at, spans)))

    @property
    def has_exception(self) -> bool:
        return has_words_for(self.lang) and bool(grammar(self.lang)["except"].search(self.plain))

    def answer_to(self, question: str) -> Move | None:
        """As `move`, but a yes may repeat words of the question: "yes, unlock it"."""
        return find_move(self.said, self.lang, question)

    def first_request(self) -> tuple["Utterance", str, "Utterance | None"]:
        """The clauses for the first time, less that time and any condition; the time; the rest.

        The time is in words for `read_when`, and empty for now.
        """
        first = list(takewhile(lambda one: one.when == self.clauses[0].when, self.clauses))
        timing, others = first[0].when if first else None, self.clauses[len(first) :]
        cuts, rest = [*self.conditions, *(timing.spans if timing else ())], None
        if others and not self.conditions:
            cuts.append((first[-1].span[1], len(self.text)))
            rest = self.part((others[0].span[0], len(self.text)))
            rest = replace(rest, _earlier=timing.when if timing else None)
        # A time that could not be read is passed on as the whole request, which reads as none.
        return self.without(cuts), str(timing.when or self.text) if timing else "", rest

    def at(self, span: Span) -> str:
        return self.text[span[0] : span[1]]

    def part(self, span: Span) -> "Utterance":
        """Its numbers and times are those that were read in the whole."""
        return self._keeping([span])

    def without(self, spans: Iterable[Span]) -> "Utterance":
        kept, at = [], 0
        for start, end in sorted(spans):
            kept.append((at, max(at, start)))
            at = max(at, end)
        return self._keeping([*kept, (at, len(self.text))]) if kept else self

    @cached_property
    def _untimed_clauses(self) -> tuple[Clause, ...]:
        return find_clauses(self.text, self.lang)

    def _keeping(self, spans: list[Span]) -> "Utterance":
        said = text = ""
        numbers: list[Number] = []
        times: list[Time] = []
        sources: list[tuple[Span, Span]] = []
        for span in spans:
            if not (piece := self.at(span).strip()):
                continue
            start = self.text.index(piece, span[0])
            kept = start, start + len(piece)
            own = [_clipped(*pair, kept) for pair in self._sources if overlap(pair[0], kept)]
            first = min((source[0] for _, source in own), default=0)
            last = max((source[1] for _, source in own), default=0)
            gap = " " if text and piece[0] not in ",;.!?" else ""
            by, said_by = len(text + gap) - start, len(said + gap) - first
            numbers += [
                one._replace(span=_moved(one.span, by))
                for one in self.numbers
                if within(one.span, kept)
            ]
            times += [
                replace(
                    one,
                    span=_moved(one.span, by),
                    day_span=one.day_span and _moved(one.day_span, by),
                )
                for one in self.times
                if within(one.span, kept)
            ]
            sources += [(_moved(place, by), _moved(source, said_by)) for place, source in own]
            said, text = said + gap + self.said[first:last], text + gap + piece
        return Utterance(said, text, self.lang, tuple(numbers), tuple(times), tuple(sources))


def _moved(span: Span, by: int) -> Span:
    return span[0] + by, span[1] + by


def _clipped(place: Span, source: Span, kept: Span) -> tuple[Span, Span]:
    """Words that are written as they were said can be cut in both."""
    cut = max(place[0], kept[0]), min(place[1], kept[1])
    is_same = place[1] - place[0] == source[1] - source[0]
    return cut, _moved(cut, source[0] - place[0]) if is_same else source
