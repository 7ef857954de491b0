"""A time in ISO 8601, or else in English that reads back to the same."""

from typing import TYPE_CHECKING

from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.understanding.times.days import LAST

if TYPE_CHECKING:
    from ovos_skill_agent.understanding.times.when import When


def written(when: "When") -> str:
    if when.length:
        return f"for {when.length}"
    day, clock = _day(when), when.clock
    if clock and when.exact and day[:4].isdecimal() and not (when.part or when.shift):
        return f"{day}T{clock.isoformat('seconds' if clock.second else 'minutes')}"
    if shift := when.shift:
        back = shift.is_negative
        alone = f"{shift} ago" if back else f"in {shift}"
        day = f"{shift} {'before' if back else 'after'} {day}" if day else alone
    words = [day, when.part and _name(f"part {when.part}")]
    if clock:
        words.append(f"at {clock.hour % 12 or 12}:{clock:%M{':%S' * bool(clock.second)}}")
        words.append(("am", "pm")[clock.hour // 12] * when.exact)
    return " ".join(filter(None, words)) or "now"


def _day(when: "When") -> str:
    weekdays, months = (table("en", "calendar.list")[name] for name in ("weekdays", "months"))
    if when.repeat:
        each = table("en", "times.list").get(f"each {''.join(map(str, when.repeat))}")
        return f"every {each[0] if each else ' and '.join(weekdays[day] for day in when.repeat)}"
    which = "" if when.which is None else _name(f"which {when.which}")
    words = [which * (not when.period)]
    if when.days is not None:
        words.append(_name(f"days {when.days}"))
    if when.weekday is not None:
        nth = {None: "", LAST: "the last "}.get(when.nth, f"the {when.nth}th ")
        words.append(nth + weekdays[when.weekday] + " of" * bool(nth))
    if when.easter is not None:
        words.append(_name(f"holiday easter{when.easter:+}"))
    if when.year and when.month and when.day and when.day != LAST:
        words.append(f"{when.year:04}-{when.month:02}-{when.day:02}")
    else:
        words.append({None: "", LAST: "the end of"}.get(when.day, f"the {when.day}th"))
        words.append("in" * (when.is_period and not which))
        words += [months[when.month - 1] if when.month else "", str(when.year or "")]
    return " ".join(filter(None, [*words, when.period and f"{which} {when.period}"]))


def _name(row: str) -> str:
    return table("en", "times.list")[row][0]
