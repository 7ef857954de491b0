"""Join pieces that stand together into times, and see whether a neighbour changes their meaning."""

from dataclasses import dataclass, replace
from datetime import time

from ovos_skill_agent.speech.phrases import has_words_for, locale_folder
from ovos_skill_agent.speech.vocabulary import region, table
from ovos_skill_agent.speech.words import Span, fold
from ovos_skill_agent.understanding.hearing import hear
from ovos_skill_agent.understanding.times.grammar import Fitter
from ovos_skill_agent.understanding.times.marks import Marked
from ovos_skill_agent.understanding.times.pieces import read_piece
from ovos_skill_agent.understanding.times.place import Doubt, TimePiece
from ovos_skill_agent.understanding.times.strays import stray_after, stray_before
from ovos_skill_agent.understanding.times.when import When

_PHRASE_CHARS = 200
_LINKS = ("or", "and", "through", "before", "after", "except")
_COUNTED_FROM = ("the", "bare_part", "period", "number")
_STRAYS = ("shifts_next", "nth", "suffix", "every", "other", "half", "quarter", "past", "early")


@dataclass(frozen=True)
class Time:
    span: Span
    """All of its words, with the preposition."""
    when: When | None
    """None if one of them is not understood: "at bedtime", "at 7 or 8"."""
    lead: str = ""
    """The sense of its preposition: at, for, until, since or by. Empty without one.

    It is `now` where the words only tell the time: "it's eight o'clock, lock up"."""
    doubtful: bool = False
    """It may be no time at all: "set it at 20", "erhöhe die Heizung um 2"."""
    day_span: Span | None = None
    """The words that name the day or the delay, without their preposition."""
    is_loose_length: bool = False
    """It tells for how long, and not exactly: "for a few minutes"."""


def find_times(text: str, lang: str) -> tuple[Time, ...]:
    """`text` has its numbers in digits. A language without word lists has no times."""
    return _TimeFinder(text, lang).times() if has_words_for(lang) else ()


def read_when(phrase: str, lang: str, as_date: bool = False) -> When | None:
    """A tool's argument or an answer that is one time as a whole, in `lang` or in English.

    A bare "7.10" is a time of day, or with `as_date` a day.
    """
    if len(phrase) > _PHRASE_CHARS:
        return None
    english = lang if locale_folder(lang) == "en-US" and has_words_for(lang) else ""
    for each in dict.fromkeys([lang, english or f"en-{region(lang) or 'ZZ'}"]):
        rows = table(each, "times.list")
        if fold(phrase) in map(fold, rows["now"]):
            return When()
        leads = ("", *rows["implied_date" if as_date else "implied_clock"])
        found = (_whole(hear(f"{lead} {phrase}".strip(), each).text, each) for lead in leads)
        if when := next(filter(None, found), None):
            return when
        phrase = hear(phrase, each).text
    return None


def _whole(text: str, lang: str) -> When | None:
    when: When | None = When()
    for one in reversed(times := find_times(text, lang)):
        when = when and one.when and when.joined(one.when)
        text = text[: one.span[0]] + text[one.span[1] :]
    return when if times and not any(map(str.isalnum, text)) else None


class _TimeFinder:
    def __init__(self, text: str, lang: str) -> None:
        self._line = Marked(text, lang)
        self._fitter = Fitter(self._line)

    def times(self) -> tuple[Time, ...]:
        line, found, at, floor = self._line, [], 0, 0
        while at < len(line.words):
            if not (run := self._run(at)):
                at += 1
                continue
            start, at = at, run[-1].fit[-1].end
            if run[0].form == "idiom":
                continue
            when, others = _meaning(run), list[TimePiece]()
            while True:
                stop, other = self._linked(run, at) or (self._trailing(run[-1], at), [])
                if not stop:
                    break
                when, at, others = None, stop, others + other
            doubtful = len(run) == 1 and all(piece.doubt for piece in run + others)
            if stop := self._stray_after(run, at):
                when, at, doubtful = None, stop, False
            while (earlier := self._earlier(run, start)) is not None and earlier >= floor:
                when, start, doubtful = None, earlier, doubtful and run[0].form != "holiday"
            if not _is_apart(run[0]) and (earlier := stray_before(line, start, floor)) is not None:
                when, start, doubtful = None, earlier, False
            day_span = self._day_span(run) if when else None
            span, is_loose = line.span(start, at), not when and run[0].form.endswith("length")
            found.append(Time(span, when, self._lead(run[0]), doubtful, day_span, is_loose))
            floor = at
        return tuple(found)

    def _run(self, at: int) -> list[TimePiece]:
        line, run = self._line, list[TimePiece]()
        while len(run) < 8:
            earlier = (_joined(run) or When()) if run else None
            after_comma = line.past(at, "comma")
            places = dict.fromkeys([after_comma, line.past(after_comma, "of")]) if run else [at]
            pieces = filter(None, (read_piece(self._fitter, line, one, earlier) for one in places))
            piece = max(pieces, key=lambda one: one.fit[-1].end, default=None)
            if not piece or (run and _stands_apart(run, piece)):
                break
            run.append(piece)
            at = piece.fit[-1].end
        return run

    def _linked(self, run: list[TimePiece], end: int) -> tuple[int, list[TimePiece]] | None:
        """The end of "or 8" or "before Easter" after the run, and the pieces that it has."""
        line, last = self._line, run[-1]
        if end > last.fit[-1].end and last.form != "length" and (other := self._run(end)):
            return other[-1].fit[-1].end, other
        if not (link := line.at(line.past(end, "comma"), *_LINKS)):
            return None
        if (other := self._run(link.end)) and other[0].form != "idiom":
            stop = other[-1].fit[-1].end
            # In "the kettle at 7 and at 8 the lamp", each time has its own clause.
            opens_clause = other[0].lead or other[0].form == "delay" or link.start > end
            is_own = link.name == "and" and opens_clause and not line.is_edge(stop)
            if not is_own and (last.form == "length") == (other[0].form == "length"):
                return stop, other
        number = line.at(line.past(link.end, "the", "on", "near"), "number", "nth")
        if not number or last.form == "length" or line.at(number.end, "counted", "unit"):
            return None
        # "At 7 pm to 20" names a level, and "tomorrow and 2 fans" more to act on.
        is_range = last.doubt or last.form == "date" or run[0].lead == "since"
        is_minutes = last.form == "clock" or line.is_edge(number.end)
        is_other = link.name == "through" or (link.name == "and" and not is_minutes)
        return (line.past(number.end, "suffix"), []) if is_range or not is_other else None

    def _trailing(self, last: TimePiece, end: int) -> int | None:
        """The end of words after the run that change it: "UTC", the "week" of "Tuesday week"."""
        line = self._line
        if line.is_glued(end):
            return end + 1
        if last.form == "length":
            mark = line.at(end, "fraction", "quarter", "minute")  # "eine Stunde zwanzig laufen"
            is_count = mark and (len(mark.value) == 1 or line.at(mark.end, "counted", "unit"))
            return mark.end if mark and not is_count else None
        if mark := line.at(end, "shifts_last", "meridiem") or line.at(end + 1, "zone"):
            return mark.end
        if last.form == "offset" and end == last.fit[-1].end and not line.is_edge(end):
            return min(line.past(end, "the") + 1, len(line.words))
        if last.form == "day_of_month" and (mark := line.at(line.past(end, "of"), "number", "nth")):
            return None if line.at(mark.end, "counted", "unit") else mark.end
        return None

    def _stray_after(self, run: list[TimePiece], end: int) -> int | None:
        stop = None if _is_apart(run[-1]) else stray_after(self._line, end)
        return None if not stop or any(map(self._run, range(end, stop))) else stop

    def _earlier(self, run: list[TimePiece], start: int) -> int | None:
        """The start of a word before the run that changes it, or of the rest of that phrase."""
        line, first = self._line, run[0]
        if mark := line.before(start, "except"):
            return mark.start
        if first.fit[0].name in ("at", "at_hour", "in", "during") and start == first.fit[0].start:
            return None
        link = line.before(start, *_LINKS)
        number = link and (line.before(link.start, "number") or line.before(link.start, "nth"))
        is_sum = link and link.name == "and" and first.form in ("length", "delay")
        if number and not is_sum and line.at(line.past(start, "the"), "number"):
            return number.start
        if first.form == "length":
            return None
        if line.at(start, "number") and (mark := line.before(start, "hour")):
            return mark.start  # "seis dos de la tarde"
        if start < first.fit[0].start and (mark := line.before(start, *_COUNTED_FROM)):
            return mark.start
        for name in ("the", "of"):
            start = mark.start if (mark := line.before(start, name)) else start
            if name == "of" and mark and first.form == "period":
                return start  # some day "of next year"
        if mark := line.before(start, "shifts_next"):
            return mark.start
        mark = None if first.lead else line.before(start, *_STRAYS, "which")
        return mark.start if mark and (mark.name, mark.value) != ("which", "0") else None

    def _lead(self, first: TimePiece) -> str:
        verb = first.form == "clock" and self._line.before(first.fit[0].start, "it_is")
        is_told = (
            verb
            and self._line.is_edge(verb.start - 1)
            and not self._line.at(verb.end, "at_hour", "at")
        )
        return "now" if is_told else first.lead

    def _day_span(self, run: list[TimePiece]) -> Span | None:
        if any(one.form == "sun" for one in run):
            run = [one for one in run if one.form != "offset"]
        days = [
            at for at, one in enumerate(run) if one.form not in ("clock", "part", "length", "sun")
        ]
        if not days or days[-1] - days[0] >= len(days):
            return None
        return self._line.span(run[days[0]].body[0].start, run[days[-1]].fit[-1].end)


def _is_apart(piece: TimePiece) -> bool:
    """Its neighbours do not bear on it."""
    return piece.form in ("idiom", "length", "loose_length")


def _stands_apart(run: list[TimePiece], piece: TimePiece) -> bool:
    if _is_apart(run[-1]) or _is_apart(piece) or piece.lead == "for":
        return True
    if Doubt.APART in (run[-1].doubt, piece.doubt) and piece.form != "sequel":
        return True
    may_be_amount = any(one.form == "clock" and one.doubt for one in (piece, run[-1]))
    return may_be_amount and run[-1].form == piece.form


def _joined(pieces: list[TimePiece]) -> When | None:
    when: When | None = When()
    for piece in pieces:
        when = when and piece.when and when.joined(piece.when)
    return when


def _meaning(run: list[TimePiece]) -> When | None:
    offsets = [piece for piece in run if piece.form == "offset"]
    when = _joined([piece for piece in run if piece.form != "offset"])
    is_cut = run[-1].form == "offset" or run[-1].fit[-1].name == "of"  # "the morning of the race"
    if not when or is_cut or any(piece.lead == "until" for piece in run[1:]):
        return None
    if when.part == "noon" and not when.clock:
        when = replace(when, clock=time(12), exact=True, part="")
    if any(mark.name == "weekly" for piece in run for mark in piece.fit):
        if when.weekday is None:
            return when if when.repeat else None
        when = replace(when, weekday=None).joined(When(repeat=(when.weekday,)))
    elif when.weekday is not None and when.which is None and any(p.form == "delay" for p in run):
        # "Friday in two weeks" names a week and a day of it.
        is_weeks = not (when.shift.days % 7 or when.shift.months)
        when = when.joined(When(which=0, period="week")) if is_weeks else None
    if offsets and when and when.day and run[-1].form == "weekday":
        return None  # in "a week after Christmas, on Friday", the Friday is not Christmas
    for piece in offsets:
        when = when and piece.when and when.moved(piece.when.shift)
    return when
