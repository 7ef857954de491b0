"""Plans and their times, as the listener hears them."""

from collections.abc import Sequence
from datetime import date, datetime

from ovos_skill_agent.speech.dates import say_date, say_time, say_weekday
from ovos_skill_agent.speech.numbers import say_measure
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.later.clock import ClockReading
from ovos_skill_agent.toolboxes.later.schedule import Schedule
from ovos_skill_agent.toolboxes.later.store import PlanReport, StoredPlan

SPOKEN_PLANS = 5
_WEEK = tuple(range(7))
_AS_A_DELAY_SECONDS = 3 * 3600


def say_when(schedule: Schedule, clock: ClockReading, lang: str) -> str:
    forms, due = table(lang, "later_when.list"), schedule.due(clock)
    seconds = int(-schedule.late(clock))
    if (
        schedule.next.tzinfo
        and seconds > 0
        and (seconds <= _AS_A_DELAY_SECONDS or not clock.is_trusted)
    ):
        return forms["delay"][0].format(span=_say_span(seconds, lang))
    shown = schedule.next if schedule.weekdays else due.astimezone(clock.now.tzinfo)
    if not schedule.weekdays:
        day = _say_day(shown.date(), clock.now.date(), lang)
    elif named := {_WEEK: "daily", _WEEK[:5]: "workdays"}.get(schedule.weekdays):
        day = forms[named][0]
    else:
        names = [table(lang, "calendar.list")["weekdays"][one] for one in schedule.weekdays]
        day = forms["every"][0].format(day=_listed(names, lang))
    form = forms["at_one" if shown.hour == 1 else "at"][0]
    return form.format(day=day, time=say_time(shown, lang))


def say_plans(plans: Sequence[StoredPlan], clock: ClockReading, lang: str) -> str:
    said = [say_entry(plan.schedule, plan.call.what, clock, lang) for plan in plans[:SPOKEN_PLANS]]
    if more := len(plans) - len(said):
        said.append(phrase(lang, "later_more", count=more))
    return " ".join(said)


def say_entry(
    schedule: Schedule, what: str, clock: ClockReading, lang: str, form: str = "entry"
) -> str:
    said = phrase(lang, f"later_{form}", when=say_when(schedule, clock, lang), what=what)
    return said[:1].upper() + said[1:]


def say_report(report: PlanReport, clock: ClockReading, lang: str) -> str:
    if report.state == "result":
        return phrase(lang, "later_result", result=report.text)
    due = Schedule(datetime.fromtimestamp(report.due, clock.now.tzinfo).replace(tzinfo=None))
    plan = say_entry(due, report.call.what, clock, lang)
    return f"{phrase(lang, f'later_{report.state}', plan=plan)} {report.text}".strip()


def _say_day(day: date, today: date, lang: str) -> str:
    forms, ahead = table(lang, "later_when.list"), (day - today).days
    if str(ahead) in forms:
        return forms[str(ahead)][0]
    name = say_weekday(day, lang)
    return forms["on"][0].format(day=name if 0 < ahead < 7 else f"{name}, {say_date(day, lang)}")


def _say_span(seconds: int, lang: str) -> str:
    step = 60 if seconds >= 5 * 60 else 5 if seconds >= 20 else 1
    seconds = round(seconds / step) * step
    counts = {"hour": seconds // 3600, "minute": seconds // 60 % 60, "second": seconds % 60}
    parts = [say_measure(str(count), unit, lang) or "" for unit, count in counts.items() if count]
    changes = dict(one.split("=") for one in table(lang, "later_when.list").get("oblique", ()))
    return _listed([changes.get(part, part) for part in parts], lang)


def _listed(items: Sequence[str], lang: str) -> str:
    joint = table(lang, "later_when.list")["and"][0]
    return f" {joint} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
