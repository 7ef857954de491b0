"""Words that fit a form of a time, and the piece of a time that they may be."""

from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction

from ovos_skill_agent.understanding.times.grammar import Fit
from ovos_skill_agent.understanding.times.length import Length
from ovos_skill_agent.understanding.times.marks import Marked
from ovos_skill_agent.understanding.times.when import When

ROLES = ("for", "until", "since", "by")
AT = ("at", "at_hour", "near", "at_last")
PREPOSITIONS = (*ROLES, *AT, "during", "on", "in_period", "at_event")
_TIMELY = (*ROLES, *AT, "on", "in", "part", "bare_part", "days", "weekday", "which", "number")
_UNITS = {"months": Length(months=1), "days": Length(days=1), "seconds": Length(seconds=1)}


class Doubt(IntEnum):
    NONE = 0
    ALONE = 1
    """It may be something else, unless another piece stands beside it."""
    APART = 2
    """No neighbour settles it, so it is a time of its own: "set it at 20 tomorrow"."""


@dataclass(frozen=True)
class TimePiece:
    when: When | None
    doubt: Doubt = Doubt.NONE
    form: str = ""
    fit: Fit = ()

    @property
    def lead(self) -> str:
        name = self.fit[0].name
        is_at = name in (*PREPOSITIONS, "in", "part")
        return "for" if name == "during" else name if name in ROLES else "at" * is_at

    @property
    def body(self) -> Fit:
        """Without the preposition."""
        return tuple(mark for mark in self.fit if mark.name not in PREPOSITIONS)


class Place:
    """Words that fit a form, with what stands around them."""

    def __init__(self, line: Marked, fit: Fit, earlier: When | None) -> None:
        self.line, self.fit, self.earlier = line, fit, earlier
        self.start, self.end = fit[0].start, fit[-1].end

    def has(self, *names: str) -> bool:
        return any(mark.name in names for mark in self.fit)

    def values(self, *names: str) -> list[str]:
        return [mark.value for mark in self.fit if mark.name in names]

    def value(self, *names: str) -> str:
        return next(iter(self.values(*names)), "")

    def number(self, *names: str) -> int | None:
        return int(value) if (value := self.value(*names)) else None

    def precedes(self, *names: str) -> bool:
        return bool(self.line.at(self.end, *names))

    @property
    def stands_free(self) -> bool:
        """No noun follows, as one does in "the third floor" and "the Christmas lights"."""
        after = self.line.past(self.end, "of")
        is_timed = self.line.at(self.line.past(after, "the"), *_TIMELY, "period")
        return self.line.is_edge(self.end) or self.precedes("opens") or bool(is_timed)


def amounts(place: Place) -> Length | None:
    total, count, unit = Length(), Fraction(1), Length()
    for mark in place.fit:
        if mark.name in ("count", "fraction"):
            count = Fraction(mark.value)
        elif mark.name in ("unit", "whole_unit", "one_day", "weeks_on", "interval"):
            size, _, name = (mark.value or "1 days").partition(" ")
            unit = _UNITS[name] * int(size)
            if unit.seconds == 1 and count % 1:
                return None
            total, count = total + unit * count, Fraction(1)
        elif mark.name == "half":
            total += unit * 0.5
        elif mark.name == "minute":  # "dans 2 heures 10"
            if unit.seconds not in (60, 3600) or not place.stands_free:
                return None
            total += Length(seconds=int(mark.value) * unit.seconds // 60)
    return total or None
