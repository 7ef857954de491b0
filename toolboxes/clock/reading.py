"""Read dates and times of day as people and models write them, in any of our languages."""

import calendar
import re
from datetime import date, time, timedelta
from functools import cache

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.speech.phrases import lines
from ovos_skill_agent.speech.vocabulary import fold, keys_by_word, languages

_MAX_CHARS = 80
_CLOCK = re.compile(
    r"(\d{1,2})(?: ?[:.h] ?(\d\d)(?::(\d\d))?)? ?(?:([ap])\.? ?m\.?|h|uhr|uur|o'clock)?"
)
_TIME_AT_END = re.compile(
    r"(?:^|(?<=\d)t|,? (?:at )?)(\d\d?(?::\d\d){1,2} ?(?:[ap]m)?|\d\d? ?[ap]m)$"
)
_NAMED_TIMES = {"noon": time(12), "midday": time(12), "midnight": time(0)}


def read_time(text: str) -> time:
    text = text.strip().lower()
    if text in _NAMED_TIMES:
        return _NAMED_TIMES[text]
    if found := _CLOCK.fullmatch(text):
        hour, minute, second = (int(part or 0) for part in found.groups()[:3])
        if found[4] and hour <= 12:
            hour = hour % 12 + (12 if found[4] == "p" else 0)
        if hour < 24 and minute < 60 and second < 60:
            return time(hour, minute, second)
    raise ToolError(f"{text!r:.80} is not a time of day; write it like 15:30 or 3:30 pm")


def read_moment(text: str, today: date, lang: str) -> tuple[date, time | None]:
    """A date, a time of today, or both."""
    text = text.strip().lower()
    found = _TIME_AT_END.search(text) if len(text) <= _MAX_CHARS else None
    if not found:
        return read_date(text, today, lang), None
    rest = text[: found.start()]
    return read_date(rest, today, lang) if rest else today, read_time(found[1])


def read_date(text: str, today: date, lang: str, after: date | None = None) -> date:
    """A date without a year, or a weekday, is the next one from `after` or else from today."""
    try:
        if len(text) <= _MAX_CHARS and (
            day := _date(text.strip().lower(), today, after or today, lang)
        ):
            return day
    except (ValueError, OverflowError):
        raise ToolError(f"the calendar has no date {text!r}") from None
    raise ToolError(f"{text!r:.80} is not a date; write it like 2031-03-14 or March 14")


def _date(text: str, today: date, after: date, lang: str) -> date | None:
    if iso := re.fullmatch(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[t ][\d:.+z-]*)?", text):
        return date(*map(int, iso.groups()))
    if short := re.fullmatch(r"(\d\d?)([-/.])(\d\d?)(?:\2(\d{4})?)?", text):
        day, month = int(short[1]), int(short[3])
        month_first = (
            short[2] != "." if lang.lower() == "en-us" else short[2] == "-" and not short[4]
        )
        if month > 12 or (month_first and day <= 12):
            day, month = month, day
        return _on(month, day, short[4], after)
    year = next(iter(re.findall(r"\b\d{4}\b", text)), None)
    name = fold(re.sub(r"\b\d{4}\b|^(?:next|this|the) |,", " ", text))
    if named := keys_by_word(lang, "days.list").get(name):
        if named[0] in "+-":
            return today + timedelta(int(named))
        return _on(int(named[:2]), int(named[3:]), year, after)
    words = re.findall(r"[a-z]+", name)
    numbers = re.findall(r"\d+", name)
    months = [_names("months.list")[word] for word in words if word in _names("months.list")]
    if len(months) == len(numbers) == 1:
        return _on(months[0] + 1, int(numbers[0]), year, after)
    weekday = _names("weekdays.list").get(name.removeprefix("last ").removesuffix(" feira"))
    if weekday is None or year:
        return None
    if name.startswith("last "):
        return today - timedelta((today.weekday() - weekday) % 7 or 7)
    return after + timedelta((weekday - after.weekday()) % 7 or 7)


def _on(month: int, day: int, year: str | None, after: date) -> date:
    if year:
        return date(int(year), month, day)
    coming = after.year + ((month, day) < (after.month, after.day))
    while (month, day) == (2, 29) and not calendar.isleap(coming):
        coming += 1
    return date(coming, month, day)


@cache
def _names(filename: str) -> dict[str, int]:
    """Positions by name in every language, and by the first letters of the English name."""
    english = enumerate(lines("en", filename))
    names = {fold(name)[:length]: index for index, name in english for length in (3, 4)}
    for lang in languages():
        full = enumerate(lines(lang, filename))
        names |= {fold(name).removesuffix(" feira"): index for index, name in full}
    return names
