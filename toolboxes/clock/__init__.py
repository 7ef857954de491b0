"""The time, other zones and date arithmetic: how the tools are presented to a model."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.errors import SettingsError, ToolError
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import Example, Host, Tool, Toolbox, ToolContext
from ovos_skill_agent.toolboxes.clock import wording, zones
from ovos_skill_agent.toolboxes.clock.operations import Clock
from ovos_skill_agent.toolboxes.clock.plain_requests import place_asked_for
from ovos_skill_agent.toolboxes.clock.sums import read_clock_sum
from ovos_skill_agent.understanding.utterance import Utterance


def clock_tools(clock: Clock) -> tuple[Tool, ...]:
    return (
        tool(
            clock.get_current_datetime,
            acts=False,
            description="The current time and date, here or in a city.",
            short_name="clock",
            examples=(
                Example("got the time", {}),
                Example("how late is it in nairobi", {"timezone": "Nairobi"}),
            ),
            say=wording.say_now,
            brief=wording.brief_moment,
        ),
        tool(
            clock.add_to_date,
            acts=False,
            description="The date or time some minutes, hours, days, weeks, months or years away.",
            short_name="date",
            examples=(
                Example(
                    "the leak began 11 days back, when was that", {"amount": -11, "unit": "days"}
                ),
                Example("I am dating a cheque, what do I write", {"amount": 0, "unit": "days"}),
                Example(
                    "90 pills at 3 a day, on what date do they run out", {}, written='(90/3,"days")'
                ),
                Example("the cast comes off in five weeks, when", {"amount": 5, "unit": "weeks"}),
                Example("go back a month on the calendar", {"amount": -1, "unit": "months"}),
                Example("10 days after friday", {"amount": 10, "unit": "days", "start": "Friday"}),
                Example("one more sleep and it is which day", {"amount": 1, "unit": "days"}),
            ),
            say=wording.say_shifted,
            brief=wording.brief_moment,
        ),
        tool(
            clock.days_until,
            acts=False,
            description="A date's weekday and the days until it.",
            short_name="until",
            examples=(
                Example("how far off is august 9", {"date": "August 9"}),
                Example("how long until new year's eve", {"date": "New Year's Eve"}),
                Example("how many days are left until the 23rd of october", {"date": "October 23"}),
                Example(
                    "3 walks a day from june 1 to june 9, how many walks",
                    {},
                    written='("June 9","June 1")*3',
                ),
                Example("days from may 2 to june 20", {"date": "June 20", "start": "May 2"}),
                Example("how old is a house built in 1962", {"date": "1962"}),
                Example("how long since february 3rd", {"date": "since February 3"}),
                Example(
                    "which weekday is 8 july 2029",
                    {"date": "July 8 2029", "start": "today", "unit": "weekday"},
                ),
            ),
            say=wording.say_span,
            brief=wording.brief_span,
        ),
        tool(
            clock.convert_time,
            acts=False,
            description="Convert a time of day between places.",
            short_name="zone",
            examples=(
                Example(
                    "4 pm here is what in lima",
                    {"time": "4 pm", "from_zone": "here", "to_zone": "Lima"},
                ),
            ),
            say=wording.say_converted,
            brief=wording.brief_moment,
        ),
    )


class ClockTools(Toolbox):
    id = "ovos-clock-tools"
    requests_file = Path(__file__).with_name("requests.txt")

    def __init__(self, config: Mapping[str, Any], host: Host) -> None:
        super().__init__(config, host)
        place = str(config.get("timezone") or "")
        try:
            zone = None if zones.is_here(place) else zones.find_zone(place, "en")
        except ToolError as error:
            raise SettingsError(f"{self.id}.timezone", str(error)) from None
        self._tools = clock_tools(Clock(zone))

    def tools(self) -> Sequence[Tool]:
        return self._tools

    def read(self, utterance: Utterance, context: ToolContext) -> Claim | None:
        if context.is_hurried:
            return None  # any skill may tell the time
        if place := place_asked_for(utterance):
            call = ToolCall("get_current_datetime", {"timezone": place})
            return Claim(Sure.CAN, "the time in a place", (call,))
        if clock_sum := read_clock_sum(utterance):
            whole = 0, len(utterance.text)  # its times are no plan's
            return Claim(Sure.CAN, "a sum with a time of day", (clock_sum,), covers=whole)
        if any(one.when and one.when.month and one.when.day for one in utterance.times):
            return Claim(Sure.HELPS, "it names a date", tools=("days_until",))
        return None

    def warm(self, timeout: float) -> None:
        zones.device_zone()
