"""Plans and their times, as the listener hears them."""

from collections.abc import Sequence
from datetime import datetime

from ovos_skill_agent.speech.moments import say_at, say_day, say_listed, say_span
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
        return forms["delay"][0].format(span=say_span(seconds, lang))
    shown = schedule.next if schedule.weekdays else due.astimezone(clock.now.tzinfo)
    if not schedule.weekdays:
        day = say_day(shown.date(), clock.now.date(), lang)
    elif named := {_WEEK: "daily", _WEEK[:5]: "workdays"}.get(schedule.weekdays):
        day = forms[named][0]
    else:
        names = [table(lang, "calendar.list")["weekdays"][one] for one in schedule.weekdays]
        day = forms["every"][0].format(day=say_listed(names, lang))
    return say_at(day, shown, lang)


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
