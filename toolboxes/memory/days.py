"""The dates that "tomorrow" and its like meant when they were said."""

import re
from collections.abc import Iterator
from datetime import datetime

from ovos_skill_agent.speech.dates import say_date, say_time, say_weekday
from ovos_skill_agent.speech.phrases import has_words_for, phrase
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.clock.zones import device_zone
from ovos_skill_agent.toolboxes.memory.words import holds, opens
from ovos_skill_agent.understanding.times import Time, When
from ovos_skill_agent.understanding.utterance import Utterance, read


def with_dates(text: str, lang: str, told: datetime, beside: bool = True) -> str:
    """Each date stands beside its words, or else in their place. Empty if there is none."""
    reading = read(text, lang)
    written, found = reading.text, list(_dates(reading, told.astimezone(device_zone())))
    for time, date in reversed(found):
        start, end = time.span if beside else time.day_span or time.span
        both = phrase(lang, "memory_meant", words=written[start:end], date=date)
        written = written[:start] + (both if beside else date) + written[end:]
    return written if found else ""


def _dates(reading: Utterance, now: datetime) -> Iterator[tuple[Time, str]]:
    lang = reading.lang
    rest = reading.without(time.span for time in reading.times).text
    signs = {sign for sign in ("once", "past", "habit") if holds(rest, lang, sign)}
    for time in reading.times if has_words_for(lang) else ():
        when, span = time.when, time.day_span or time.span
        if not when or not when.is_relative or time.doubtful:
            continue
        before, words = reading.text[: span[0]], reading.at(span)
        is_title = bool(before) and words[0].isupper() and when.weekday is None
        is_any = opens("".join(before.split()[-1:]), lang, "indefinite")
        is_part = re.match(r"[.@/_]\w", reading.text[span[1] :])  # of today.txt
        if is_title or is_any or is_part or holds(before, lang, "literal"):
            continue
        # "The bins go out on Friday" and "paint dries in two hours" name no date.
        is_bare = when.weekday is not None and when.which is None and not when.shift
        may_recur = is_bare or when.shift.seconds > 0 or (when.shift.days < -1 and not before)
        if may_recur and (not signs or "habit" in signs):
            continue
        if date := _written(when.likelier, now, is_bare and "past" in signs, lang):
            yield time, date


def _written(when: When, now: datetime, past: bool, lang: str) -> str:
    moment = when.resolve(now) if when.kind == "delay" else None
    if not (day := moment.date() if moment else when.date(now.date(), past)):
        return ""
    if when.kind == "period" and when.period in ("month", "year"):
        month = table(lang, "calendar.list")["months"][day.month - 1]
        return f"{month} {day.year}" if when.period == "month" else str(day.year)
    if when.kind == "period" and when.period == "week":
        return phrase(lang, "memory_week", date=say_date(day, lang))
    clock = f", {say_time(moment, lang)}" if moment and when.shift.seconds else ""
    return f"{say_weekday(day, lang)}, {say_date(day, lang)}{clock}"
