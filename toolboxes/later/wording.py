"""Plans and their times, as the listener hears them."""

from collections.abc import Sequence
from datetime import datetime

from ovos_skill_agent.speech.dates import say_time
from ovos_skill_agent.speech.moments import (
    say_at,
    say_day,
    say_listed,
    say_moment,
    say_span,
)
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.repeats import say_weekdays, when_word
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.later.call import PlannedCall
from ovos_skill_agent.toolboxes.later.clock import ClockReading
from ovos_skill_agent.toolboxes.later.schedule import Rule, Schedule
from ovos_skill_agent.toolboxes.later.store import PlanReport, StoredPlan
from ovos_skill_agent.understanding.times import WEEK, When
from ovos_skill_agent.understanding.times.days import LAST

SPOKEN_PLANS = 5
_AS_A_DELAY_SECONDS = 3 * 3600
_MOST_SKIPS = 3


def say_when(schedule: Schedule, clock: ClockReading, lang: str) -> str:
    seconds, rule = int(-schedule.late(clock)), schedule.rule
    due = schedule.due(clock).astimezone(clock.now.tzinfo)
    if not schedule.weekdays:
        is_soon = seconds <= _AS_A_DELAY_SECONDS or not clock.is_trusted
        if schedule.next.tzinfo and seconds > 0 and is_soon:
            return when_word(lang, "delay", span=say_span(seconds, lang))
        said = say_moment(due, clock.now, lang)
        return f"{said}, {_say_sun(rule, lang)}" if rule.sun else said
    said = _say_days(schedule, lang)
    if rule.every.seconds:
        return when_word(lang, "starting", repeat=said, first=say_moment(due, clock.now, lang))
    said = f"{said} {_say_sun(rule, lang)}" if rule.sun else say_at(said, schedule.next, lang)
    if rule.every.days or rule.every.months > 1:
        return when_word(
            lang, "starting", repeat=said, first=say_day(due.date(), clock.now.date(), lang)
        )
    return said


def say_occasion(
    schedule: Schedule | None,
    call: PlannedCall,
    clock: ClockReading,
    lang: str,
    skips: Sequence[str] = (),
) -> str:
    """Its time and its condition."""
    parts = [schedule and say_when(schedule, clock, lang), call.condition_said]
    if coming := [one for one in skips if one[:10] >= clock.now.date().isoformat()]:
        parts.append(when_word(lang, "but_not", days=say_skips(coming, clock, lang)))
    return ", ".join(str(part) for part in parts if part)


def say_skips(skips: Sequence[str], clock: ClockReading, lang: str) -> str:
    def say(skip: str) -> str:
        moment = datetime.fromisoformat(skip)
        day = say_day(moment.date(), clock.now.date(), lang)
        return say_at(day, moment, lang) if "T" in skip else day

    if len(skips) > _MOST_SKIPS:
        return when_word(lang, "days_from", count=str(len(skips)), first=say(min(skips)))
    return say_listed([say(one) for one in sorted(skips)], lang)


def say_for(call: PlannedCall) -> str:
    """What is done, and until when."""
    return f"{call.what}, {call.until_said}" if call.until else call.what


def say_end(said: When, end: Schedule, begin: datetime, lang: str) -> str:
    seconds = round(-end.late(ClockReading(begin)))
    if end.rule.sun and not end.rule.from_sun and not said.names_day:
        return when_word(
            lang, "until_sun", sun=when_word(lang, end.rule.sun), at=_say_sun(end.rule, lang)
        )
    if said.length or said.kind == "delay":
        length = said.length or said.shift
        seconds = seconds if length.months else length.days * 86_400 + length.seconds
        return when_word(lang, "for", span=say_span(seconds, lang, False))
    moment = end.due(ClockReading(begin)).astimezone(begin.tzinfo)
    if said.names_day:
        return when_word(lang, "until_day", time=say_moment(moment, begin, lang))
    return when_word(lang, "until_hour", time=say_time(moment, lang))


def say_plans(plans: Sequence[StoredPlan], clock: ClockReading, lang: str) -> str:
    said = [say_plan(plan, clock, lang) for plan in plans[:SPOKEN_PLANS]]
    if more := len(plans) - len(said):
        said.append(phrase(lang, "later_more", count=more))
    return " ".join(said)


def say_plan(plan: StoredPlan, clock: ClockReading, lang: str) -> str:
    return say_entry(plan.schedule, plan.call, clock, lang, skips=plan.skips)


def say_entry(
    schedule: Schedule | None,
    call: PlannedCall,
    clock: ClockReading,
    lang: str,
    form: str = "entry",
    skips: Sequence[str] = (),
) -> str:
    when = say_occasion(schedule, call, clock, lang, skips)
    said = phrase(lang, f"later_{form}", when=when, what=say_for(call))
    return said[:1].upper() + said[1:]


def say_report(report: PlanReport, clock: ClockReading, lang: str) -> str:
    if report.is_news:
        return phrase(lang, f"later_{report.state}", result=report.text)
    due = Schedule(datetime.fromtimestamp(report.due, clock.now.tzinfo).replace(tzinfo=None))
    plan = say_entry(None if report.call.waits else due, report.call, clock, lang)
    return f"{phrase(lang, f'later_{report.state}', plan=plan)} {report.text}".strip()


def _say_days(schedule: Schedule, lang: str) -> str:
    rule, every = schedule.rule, schedule.rule.every
    days = say_weekdays(schedule.weekdays, lang)
    if not every:
        return days
    count, unit = every.months or every.days, "months" if every.months else "days"
    if every.days and not every.days % 7:
        count, unit = every.days // 7, "weeks"
    elif every.seconds:
        size = next(one for one in (3600, 60, 1) if not every.seconds % one)
        count, unit = every.seconds // size, {3600: "hours", 60: "minutes", 1: "seconds"}[size]
    forms = table(lang, "later_when.list")
    step = when_word(
        lang, f"{count} {unit}" if f"{count} {unit}" in forms else unit, count=str(count)
    )
    names = table(lang, "calendar.list")["weekdays"]
    if rule.nth:
        nth = forms["nth"][-1 if rule.nth == LAST else min(rule.nth, 5) - 1]
        return when_word(lang, "nth_weekday", step=step, nth=nth, day=names[schedule.weekdays[0]])
    if rule.day:
        row = {1: "first_day", LAST: "last_day"}.get(rule.day, "month_day")
        step = when_word(lang, row, step=step, day=str(rule.day))
    if schedule.weekdays == WEEK:
        return step
    if len(schedule.weekdays) > 2:
        return f"{step}, {days}"
    listed = say_listed([names[one] for one in schedule.weekdays], lang)
    return f"{step} {when_word(lang, 'on', day=listed)}"


def _say_sun(rule: Rule, lang: str) -> str:
    if not rule.from_sun:
        return when_word(lang, f"at {rule.sun}")
    row, span = "before_sun" if rule.from_sun < 0 else "after_sun", abs(rule.from_sun)
    return when_word(lang, row, span=say_span(span, lang, False), sun=when_word(lang, rule.sun))
