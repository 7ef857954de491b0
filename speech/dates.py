"""Dates and times of day, in each language's own order and words."""

from datetime import date, datetime, time

from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.vocabulary import table


def say_weekday(day: date, lang: str) -> str:
    return table(lang, "calendar.list")["weekdays"][day.weekday()]


def say_date(day: date, lang: str) -> str:
    month = table(lang, "calendar.list")["months"][day.month - 1]
    named = table(lang, "speech_words.list")["days_of_month"]
    number = named[day.day - 1] if day.day <= len(named) else day.day
    return phrase(lang, "date_long", day=number, month=month, year=day.year)


def say_time(moment: datetime | time, lang: str) -> str:
    formats = table(lang, "time_formats.list")
    form, named = formats["minutes" if moment.minute else "full_hour"][0], formats["hours"]
    marks = {
        "%H": named[moment.hour] if moment.hour < len(named) else str(moment.hour),
        "%I": str(moment.hour % 12 or 12),
        "%M": f"{moment.minute:02}",
        "%N": str(moment.minute),
        "%p": "AM" if moment.hour < 12 else "PM",
    }
    # strftime pads the hour, and its %p follows the process's locale.
    for mark, text in marks.items():
        form = form.replace(mark, text)
    return form


def say_dial(moment: time, lang: str) -> str:
    """A time that may be in either half of the day."""
    said = say_time(moment.replace(hour=moment.hour % 12 or 12), lang)
    bare = said.removesuffix(" AM").removesuffix(" PM")
    return f"{bare}:00" if bare.isdecimal() else bare
