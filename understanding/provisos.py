"""The parts of a condition: its conjunction, its hours, and the words that a toolbox must read."""

import re
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import Span, plain, tokenize
from ovos_skill_agent.understanding.conditions import condition_words
from ovos_skill_agent.understanding.times import When, read_when
from ovos_skill_agent.understanding.utterance import read
from ovos_skill_agent.understanding.windows import Window, hours

CUES = ("standing", "once", "until", "either", "unless", "check")
"""The one that governs comes first. `either` is German "wenn", which is both "if" and "when"."""
_TIME_WORDS = 7
_LONGEST = 300


@dataclass(frozen=True)
class Proviso:
    cue: str
    claim: str
    """What is to be so, or to happen: "the back door opens". Empty if it names only a time."""
    guard: str = ""
    """What must hold as well, from an "if" beside a "when"."""
    window: Window = Window()
    at: When | None = None
    """A time inside it: "if it is open at ten", "when the sun sets"."""
    lasting: int = 0
    """The seconds for which it must hold."""


def read_proviso(words: str, lang: str, today: date) -> Proviso | None:
    """None if any word of its frame is not understood."""
    cues = condition_words(lang)
    text = read(words[:_LONGEST], lang).text
    if words[_LONGEST:] or cues["unreadable"].search(plain(text)):
        return None
    if not (timed := _Times(text, lang).taken_out(today)):
        return None
    text, proviso = timed
    found = cues.spans(text, *CUES)
    names = {span: name for name in reversed(CUES) for span in cues.spans(text, name)}
    said = [names.get(span, "check") for span in found]
    edges = pairwise([(0, 0), *found, (len(text), 0)])
    claims = [_trimmed(text[end:start], lang) for (_, end), (start, _) in edges]
    pieces = [one for one in zip(["check", *said], claims, strict=True) if one[1]]
    pieces.sort(key=lambda one: CUES.index(one[0]))
    if pieces[2:] or (pieces[1:] and (claims[0] or pieces[1][0] not in ("check", "either"))):
        return None
    if "unless" in said and said[1:]:
        return None
    claim, guard, *_ = [*(one[1] for one in pieces), "", ""]
    return replace(
        proviso, cue=min(said, key=CUES.index, default="check"), claim=claim, guard=guard
    )


def alternatives(claim: str, lang: str) -> tuple[list[str], bool]:
    """The claims that "and" or "or" join, and whether one is enough. None where both do."""
    cues = condition_words(lang)
    both, either = cues.spans(claim, "and"), cues.spans(claim, "or")
    edges = pairwise([(0, 0), *(both or either), (len(claim), 0)])
    parts = [_trimmed(claim[end:start], lang) for (_, end), (start, _) in edges]
    return [] if both and either else parts, bool(either)


class _Times:
    def __init__(self, text: str, lang: str) -> None:
        self._text, self._lang, self._cues = text, lang, condition_words(lang)

    def taken_out(self, today: date) -> tuple[str, Proviso] | None:
        self._cut("if_so")
        has_choice = bool(self._cues["or"].search(plain(self._text)))
        at = next(
            (When(sun=name) for name in ("dusk", "dawn", "sunset", "sunrise") if self._cut(name)),
            None,
        )
        window: Window | None = self._hours()
        lasting = 0
        for time in reversed(read(self._text, self._lang).times):
            if time.doubtful and not self._is_an_hour(time.span):
                continue
            if not (when := time.when) or time.lead == "until" or window is None:
                return None
            if when.length and not (lasting or when.length.months):
                lasting = when.length.days * 86_400 + when.length.seconds
                for span in self._cues.spans(self._text, "at_least", "length_tail"):
                    if span[1] + 1 == time.span[0] or span[0] - 1 == time.span[1]:
                        self._blank(span)
            elif (when.clock or when.sun or when.kind == "delay") and not at:
                at = when
            else:
                window = window.within(when, today)
            self._blank(time.span)
        if window is None or (has_choice and window.follows_the_sun):
            return None
        return self._text, Proviso("", "", "", window, at, lasting)

    def _hours(self) -> Window:
        if self._cut("dark"):
            return Window("dusk", "dawn")
        if self._cut("light"):
            return Window("dawn", "dusk")
        for start, end in self._cues.spans(self._text, "between"):
            for joint in self._cues.spans(self._text, "between_and"):
                after = joint[0] > end and self._clock(self._text[end : joint[0]])
                if after and (last := self._clock_from(joint[1])):
                    self._blank((start, last[1]))
                    return hours(after, last[0])
        after, before = self._edge("after"), self._edge("before")
        return hours(after, before) if after or before else Window()

    def _edge(self, name: str) -> When | None:
        for start, end in self._cues.spans(self._text, name):
            if found := self._clock_from(end):
                self._blank((start, found[1]))
                return found[0]
        return None

    def _clock_from(self, start: int) -> tuple[When, int] | None:
        """The longest time of day that begins there, and its end."""
        ends = [one.span[1] for one in tokenize(self._text) if one.span[0] >= start]
        if re.match(r"\s*\d", self._text[start:]) and self._cues["counted"].match(
            plain(self._text[start:]).partition(" ")[2]
        ):
            return None
        for end in reversed(ends[:_TIME_WORDS]):
            if when := self._clock(self._text[start:end]):
                return when, end
        return None

    def _clock(self, words: str) -> When | None:
        # With its preposition, since Dutch "10 uur" alone is a length.
        lead = table(self._lang, "times.list")["implied_clock"][0]
        tried = (f"{lead} {words.strip()}", words.strip()) if words.strip() else ()
        when = next(filter(None, (read_when(one, self._lang) for one in tried)), None)
        is_bare = when and when == When(
            clock=when.clock, exact=when.exact, part=when.part, sun=when.sun
        )
        return when if when and is_bare and (when.clock or when.sun) else None

    def _is_an_hour(self, span: Span) -> bool:
        """ "If it is open at 10" has one, and "if it is at 10" none."""
        before = _trimmed(self._text[: span[0]], self._lang)
        is_last = not plain(self._text[span[1] :])
        return is_last and not self._cues["copula_last"].search(plain(before))

    def _cut(self, name: str) -> bool:
        spans = self._cues.spans(self._text, name)
        for span in spans:
            self._blank(span)
        return bool(spans)

    def _blank(self, span: Span) -> None:
        start, end = span
        self._text = self._text[:start] + " " * (end - start) + self._text[end:]


def _trimmed(words: str, lang: str) -> str:
    """Without what a time or a joint has left at its edges."""
    cues = condition_words(lang)
    while True:
        words = " ".join(words.split()).strip(" ,.;:!?¿¡")
        if cues["nothing"].fullmatch(plain(words)):
            return ""
        spans = cues.spans(words, "and", "leftover")
        if not (edge := next((one for one in spans if not one[0] or one[1] == len(words)), None)):
            return words
        words = words[: edge[0]] + words[edge[1] :]
