"""A day in English that reads back to the same, or in ISO 8601."""

from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.understanding.times.days import LAST, Day


def name(row: str) -> str:
    return table("en", "times.list")[row][0]


def written_repeat(days: tuple[int, ...]) -> str:
    each = table("en", "times.list").get(f"each {''.join(map(str, days))}")
    weekdays = table("en", "calendar.list")["weekdays"]
    return f"every {each[0] if each else ' and '.join(weekdays[day] for day in days)}"


def written_day(when: Day) -> str:
    weekdays, months = (table("en", "calendar.list")[row] for row in ("weekdays", "months"))
    which = "" if when.which is None else name(f"which {when.which}{' sure' * when.is_sure}")
    words = [which * (not when.period)]
    if when.days is not None:
        words.append(name(f"days {when.days}"))
    if when.weekday is not None:
        nth = {None: "", LAST: "the last "}.get(when.nth, f"the {when.nth}th ")
        words.append(nth + weekdays[when.weekday] + " of" * bool(nth))
    if when.easter is not None:
        words.append(name(f"holiday easter{when.easter:+}"))
    if when.year and when.month and when.day and when.day != LAST:
        words.append(f"{when.year:04}-{when.month:02}-{when.day:02}")
    else:
        words.append({None: "", LAST: "the end of"}.get(when.day, f"the {when.day}th"))
        words.append("in" * (when.is_period and not which))
        words += [months[when.month - 1] if when.month else "", str(when.year or "")]
    day = " ".join(filter(None, [*words, when.period and f"{which} {when.period}"]))
    if not (shift := when.shift):
        return day
    if day:
        return f"{shift} {'before' if shift.is_negative else 'after'} {day}"
    return f"{shift} ago" if shift.is_negative else f"in {shift}"
