"""Days, moments and lengths of time as a person says them today, from later_when.list."""

from collections.abc import Sequence
from datetime import date, datetime

from ovos_skill_agent.speech.dates import say_date, say_time, say_weekday
from ovos_skill_agent.speech.numbers import say_measure
from ovos_skill_agent.speech.vocabulary import table

_FORMS = "later_when.list"
_DAY = 86_400


def say_day(day: date, today: date, lang: str) -> str:
    """ "Tomorrow", "on Friday", or with its date."""
    forms, ahead = table(lang, _FORMS), (day - today).days
    if str(ahead) in forms:
        return forms[str(ahead)][0]
    name = say_weekday(day, lang)
    return forms["on"][0].format(day=name if 0 < ahead < 7 else f"{name}, {say_date(day, lang)}")


def say_at(day: str, moment: datetime, lang: str) -> str:
    """`day` is said already, and may be empty."""
    form = table(lang, _FORMS)["at_one" if moment.hour == 1 else "at"][0]
    return form.format(day=day, time=say_time(moment, lang)).strip()


def say_moment(moment: datetime, now: datetime, lang: str) -> str:
    moment = moment.astimezone(now.tzinfo)
    return say_at(say_day(moment.date(), now.date(), lang), moment, lang)


def say_span(seconds: int, lang: str, is_oblique: bool = True) -> str:
    """`is_oblique`: in the case that follows "in" and "since"."""
    step = 3600 if seconds >= 2 * _DAY else 60 if seconds >= 5 * 60 else 5 if seconds >= 20 else 1
    seconds = round(seconds / step) * step
    days, seconds = divmod(seconds, _DAY) if seconds >= 2 * _DAY else (0, seconds)
    counts = {"day": days, "hour": seconds // 3600, "minute": seconds // 60 % 60}
    counts["second"] = seconds % 60
    parts = [say_measure(str(count), unit, lang) or "" for unit, count in counts.items() if count]
    changes = dict(one.split("=") for one in table(lang, _FORMS).get("oblique", ()) * is_oblique)
    for plain, oblique in changes.items():
        parts = [part.replace(plain, oblique) for part in parts]
    return say_listed(parts, lang)


def say_listed(items: Sequence[str], lang: str) -> str:
    joint = table(lang, _FORMS)["and"][0]
    return f" {joint} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
