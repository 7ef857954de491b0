"""The time at which each clause's act is wanted, as against a time that is only spoken of."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import Span, plain
from ovos_skill_agent.understanding.clauses import Clause, Mood, Timing, find_clauses, grammar
from ovos_skill_agent.understanding.conditions import condition_words
from ovos_skill_agent.understanding.times import Time, When

_ORDERS = (Mood.request, Mood.unclear)

_REACH = 80
"""How many characters before a time can bear on it."""


@dataclass
class _Stretch:
    """A clause as it reads without its times, which may hold an "and" or a comma of their own."""

    start: int
    clause: Clause
    words: str
    times: list[Time]

    @property
    def span(self) -> Span:
        starts, ends = zip(self.clause.span, *(one.span for one in self.times), strict=True)
        return min(starts), max(ends)


def with_timings(
    clauses: Sequence[Clause], text: str, times: Sequence[Time], lang: str, earlier: When | None
) -> tuple[Clause, ...]:
    """`earlier` is the time of the request before, if the text is the rest of an utterance."""
    if not times or not any(
        timings := (reader := _TimingReader(text, times, lang)).timings(earlier)
    ):
        return tuple(clauses)
    pairs = zip(reader.stretches, timings, strict=True)
    return tuple(replace(one.clause, span=one.span, when=timing) for one, timing in pairs)


class _TimingReader:
    def __init__(self, text: str, times: Sequence[Time], lang: str) -> None:
        self._text, self._lang = text, lang
        self._cues = word_classes(lang, "deferring_words.list")
        self._bare = _blanked(text, [one.span for one in times])
        self.stretches: list[_Stretch] = []
        end = 0
        for clause in find_clauses(self._bare, lang):
            # A time between two clauses is the second's, unless it stands before their joint.
            joint = re.search(r"(\w+|[.!?;])\W*$|,\s*$", self._bare[end : clause.span[0]])
            start = end + joint.start() if end and joint else end
            words = plain(self._bare[slice(*clause.span)])
            self.stretches.append(_Stretch(start, clause, words, []))
            end = clause.span[1]
        if not self.stretches:
            self.stretches.append(_Stretch(0, Clause(times[0].span, Mood.unclear), "", []))
        starts = [one.start for one in self.stretches]
        self._quote = min(self._cues.spans(self._bare, "quotes"), default=(len(text),))[0]
        for time in times:
            self.stretches[bisect_right(starts, time.span[0]) - 1].times.append(time)

    def timings(self, earlier: When | None) -> list[Timing | None]:
        """A time holds for the clauses after it, and if it ends one, for those before it too."""
        found: list[Timing | None] = []
        first_open = 0
        for at, stretch in enumerate(self.stretches):
            before = found[-1] if found else None
            times, says_now = self._of_the_act(stretch), self._says_now(stretch)
            if self._is_entangled(at, times, before):
                return [Timing(None)] * len(self.stretches)
            if not times:
                found.append(None if says_now else before)
                first_open = at + 1 if says_now or before else first_open
                continue
            timing = self._timing(stretch, times, before.when if before else earlier)
            waiting = self.stretches[first_open:at]
            if not any(map(self._orders, waiting)) or not self._stands_apart(at, times):
                found[first_open:] = [timing] * len(waiting)
            found.append(timing)
            first_open = at + 1
        return found

    def _of_the_act(self, stretch: _Stretch) -> list[Time]:
        times = [one for one in stretch.times if self._may_defer(one, stretch)]
        if not any(map(_is_precise, times)):
            if stretch.clause.mood in (Mood.remark, Mood.question):
                return []
            times = [one for one in times if not one.when or one.when != When(days=0)]
            times = [one for one in times if not one.doubtful or not self._after(one, stretch)]
        return [] if not times or self._is_the_subject(stretch, times) else times

    def _may_defer(self, time: Time, stretch: _Stretch) -> bool:
        """Not so "until 7", "milk for tomorrow", "the 6 o'clock news", "play Friday on my mind"."""
        when, before = time.when, plain(self._text[stretch.start : time.span[0]][-_REACH:])
        if time.lead in ("until", "now") or (when and (when.length or _is_past(when))):
            return False
        if time.span[0] > self._quote:
            return False
        if time.doubtful and (stretch.clause.mood is Mood.remark or self._is_an_amount(stretch)):
            return False
        if time.doubtful and time.lead == "by" and not self._cues["states"].search(stretch.words):
            return False  # "on by 7" is a time, and "divide that by 7" none
        if _is_precise(time) and time.lead:
            return True
        if time.lead == "for" or (self._ends(before, "plays") and self._after(time, stretch)):
            return False
        if time.lead == "since":
            words, joint = self._text[slice(*time.span)], condition_words(self._lang)["between_and"]
            return bool(
                when.repeat if when else re.search(r"\d", words) or joint.search(plain(words))
            )
        return not self._ends(before, "article" if _is_precise(time) else "describes")

    def _is_an_amount(self, stretch: _Stretch) -> bool:
        """ "Keep it at 19" and "erhöhe die Heizung um 2" have no other number, and no "on"."""
        words, cues = stretch.words, self._cues
        is_alone = sum(one.doubtful for one in stretch.times) == 1 and not re.search(r"\d", words)
        is_led = not self._text[stretch.start : stretch.times[0].span[0]].strip(" ,")
        if is_led and stretch.times[0].doubtful:
            return False
        return is_alone and bool(cues["amounts"].search(words)) and not cues["states"].search(words)

    def _is_the_subject(self, stretch: _Stretch, times: list[Time]) -> bool:
        """As in "wake me at 6", "the weather tomorrow at 5" and "book a table at 7"."""
        cues, words = self._cues, stretch.words
        before = plain(self._bare[stretch.start : times[0].span[0]])
        switches = cues["switches"].search(words)
        is_delay = any(one.when and one.when.kind == "delay" for one in times)
        is_repeat = any(one.when and one.when.repeat for one in times)
        is_led = any(map(_is_precise, times)) and (is_repeat or not before)
        if verb := cues["alert_verbs"].search(words):
            return not switches or switches.start() > verb.start()
        so_far = words if switches else plain(self._bare[: stretch.span[1]])
        if cues["alert_nouns"].search(so_far) and not cues["security"].search(so_far):
            return True
        if cues["calls_off"].search(words):
            return not is_delay
        if verb := cues["messages"].search(before):
            is_inside = self._after(times[-1], stretch) and not switches
            if is_inside or cues["statements"].search(before, verb.end()):
                return True
        if stretch.clause.mood is Mood.question:
            return not (switches or is_led and cues["topics"].search(words))
        if switches:
            return False
        if cues["topics"].search(words):
            return not is_led
        return bool(cues["entries"].search(words)) and not is_delay

    def _timing(self, stretch: _Stretch, times: list[Time], earlier: When | None) -> Timing:
        when = times[0].when
        for other in times[1:]:
            is_second = when and other.when and when.clock and other.when.clock
            when = when.joined(other.when) if when and other.when and not is_second else None
        if when and earlier and when.clock and when == _clock_of(when) and not earlier.is_instant:
            # "Tomorrow at 7 on, and at 9 off."
            when = when.joined(replace(earlier, clock=None, exact=False, part=""))
        is_talk = stretch.clause.mood in (Mood.remark, Mood.question)
        is_talk |= not _without_verbs(plain(self._bare), self._lang) and not self._orders(stretch)
        return Timing(when, () if is_talk else tuple(self._cut(one, stretch) for one in times))

    def _cut(self, time: Time, stretch: _Stretch) -> Span:
        """ "Turn it on Friday" keeps its "on"."""
        (start, end), cues = time.span, self._cues
        particle = cues["states"].match(self._text[start:end].lower())
        is_needed = cues["needs_on"].search(stretch.words)
        if particle and is_needed and not cues["states"].search(stretch.words):
            start += particle.end()
        return start, max(end, stretch.clause.span[0])

    def _is_entangled(self, at: int, times: list[Time], before: Timing | None) -> bool:
        """A clause's time hangs on another's: "for an hour and then", "but not on Sundays"."""
        clause, previous = self.stretches[at].clause, self.stretches[max(at - 1, 0)]
        if at and clause.joint == "then" and not times and previous.clause.mood in _ORDERS:
            return any(one.when and one.when.length for one in previous.times)
        if clause.joint == "except" and clause.ruled_out and not before:
            return False  # "all but the lamp at ten"
        if at and clause.mood is Mood.negation:
            return bool(times or before and self.stretches[at].times)
        is_delay = any(one.when and one.when.kind == "delay" for one in times)
        said = plain(" ".join(self._text[slice(*one.span)] for one in times))
        follows = clause.joint == "then" or self._cues["afterwards"].search(said)
        return bool(before and is_delay and follows)

    def _stands_apart(self, at: int, times: list[Time]) -> bool:
        """Whether the clauses before are for now, as "turn it on" is in "and off in an hour"."""
        stretch, cues, first = self.stretches[at], self._cues, self.stretches[at - 1].words
        lead_up = plain(self._bare[stretch.clause.span[0] : times[0].span[0]])
        lead_up = _without_verbs(lead_up, self._lang)
        is_reversal = reverses(first, stretch.words, self._lang)
        is_sequel = stretch.clause.joint == "then" or cues["again"].search(stretch.words)
        return self._orders(stretch) and bool(is_reversal or is_sequel or not lead_up)

    def _orders(self, stretch: _Stretch) -> bool:
        said = grammar(self._lang)["lead_in"].sub("", stretch.words).strip()
        return stretch.clause.mood in _ORDERS and bool(said)

    def _says_now(self, stretch: _Stretch) -> bool:
        return self._orders(stretch) and bool(self._cues["now"].search(stretch.words, 1))

    def _after(self, time: Time, stretch: _Stretch) -> str:
        return plain(self._bare[time.span[1] : stretch.clause.span[1]])

    def _ends(self, words: str, name: str) -> bool:
        return any(found.end() == len(words) for found in self._cues[name].finditer(words))


def reverses(first: str, second: str, lang: str) -> bool:
    """As "off" and "turn it off" do after "turn on the fan". Both are plain words."""
    cues = word_classes(lang, "deferring_words.list")
    others = cues["starts", "ends", "them"].sub("", _without_verbs(second, lang))
    return all(len(word) <= 3 or word in first for word in others.split()) and any(
        cues[one].search(first) and cues[other].search(second)
        for one, other in (("starts", "ends"), ("ends", "starts"))
    )


def _blanked(text: str, spans: Sequence[Span]) -> str:
    letters = list(text)
    for start, end in spans:
        letters[start:end] = " " * (end - start)
    return "".join(letters)


def _without_verbs(words: str, lang: str) -> str:
    return grammar(lang)["lead_in", "verb"].sub("", words).strip()


def _is_precise(time: Time) -> bool:
    return bool(
        time.when
        and (time.when.clock or time.when.sun or time.when.every or time.when.kind == "delay")
    )


def _is_past(when: When) -> bool:
    shift = when.shift
    return min(when.which or 0, when.days or 0, shift.days, shift.months, shift.seconds) < 0


def _clock_of(when: When) -> When:
    return When(clock=when.clock, exact=when.exact, part=when.part)
