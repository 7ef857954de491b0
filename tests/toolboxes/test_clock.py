import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from ovos_skill_agent.agent.errors import SettingsError, ToolError
from ovos_skill_agent.agent.results import to_json
from ovos_skill_agent.agent.tools import Asker, Host, ToolContext
from ovos_skill_agent.speech.sentences import SentenceStream
from ovos_skill_agent.speech.vocabulary import languages, table
from ovos_skill_agent.toolboxes.clock import ClockTools, clock_tools
from ovos_skill_agent.toolboxes.clock.operations import Clock

# A Saturday, on the eve of summer time.
NOW = datetime(2026, 3, 28, 21, 5, tzinfo=UTC)
TOOLS = {tool.name: tool for tool in clock_tools(Clock(ZoneInfo("Europe/Berlin"), NOW.astimezone))}


def call(name, lang="en-US", **arguments):
    return to_json(TOOLS[name].run(arguments, ToolContext(Asker(lang))))


def said(name, lang="en-US", **arguments):
    return TOOLS[name].wording.say(arguments, call(name, lang, **arguments), lang)


def test_the_toolbox_tells_the_real_time_in_its_configured_zone(tmp_path):
    toolbox = ClockTools({"timezone": "asia/tokyo"}, Host(tmp_path))
    tool = next(tool for tool in toolbox.tools() if tool.name == "get_current_datetime")
    before = datetime.now(UTC).replace(microsecond=0)
    moment = datetime.fromisoformat(tool.run({}, ToolContext()).iso)
    assert before <= moment <= datetime.now(UTC)
    assert moment.utcoffset() == timedelta(hours=9)


def test_an_unknown_configured_zone_names_its_key(tmp_path):
    with pytest.raises(SettingsError, match="ovos-clock-tools.timezone"):
        ClockTools({"timezone": "Middle/Earth"}, Host(tmp_path))


@pytest.mark.parametrize(
    ("chosen", "used"),
    [(None, "Asia/Tokyo"), ("Europe/Oslo", "Europe/Oslo"), ("America/Chicago", "America/Chicago")],
)
def test_the_zone_of_ovos_counts_only_if_the_owner_set_it(tmp_path, chosen, used):
    (tmp_path / "mycroft").mkdir()
    config = {"location": {"timezone": {"code": chosen}}} if chosen else {}
    (tmp_path / "mycroft/mycroft.conf").write_text(json.dumps(config))
    folders = {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "DATA", "CACHE", "STATE")}
    code = "from ovos_skill_agent.toolboxes.clock.zones import device_zone; print(device_zone())"
    env = os.environ | folders | {"TZ": "Asia/Tokyo"}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True) == f"{used}\n"


@pytest.mark.parametrize(
    ("place", "zone"),
    {
        "new york": "America/New_York",
        "São Paulo": "America/Sao_Paulo",
        "Asia/Mumbai": "Asia/Kolkata",
        "Nice, France": "Europe/Paris",
        "Boston, USA": "America/New_York",
        "the Netherlands": "Europe/Amsterdam",
        "Spain": "Europe/Madrid",
        "Tóquio": "Asia/Tokyo",
        "Pacific Standard Time": "America/Los_Angeles",
        "Kopenhagen": "Europe/Copenhagen",
        "UTC+5:30": "UTC+05:30",
        "utc": "UTC",
        "local": "Europe/Berlin",
    }.items(),
)
def test_zones_are_found_by_everyday_names(place, zone):
    assert call("get_current_datetime", timezone=place)["timezone"] == zone


@pytest.mark.parametrize("lang", languages())
def test_every_listed_place_has_a_real_zone(lang):
    for zone, names in table(lang, "places.list").items():
        assert call("get_current_datetime", lang, timezone=names[0])["timezone"] == zone


@pytest.mark.parametrize(
    ("amount", "unit", "start", "date", "time"),
    [
        (10, "days", None, "2026-04-07", None),
        (-2, "Wochen", None, "2026-03-14", None),
        (6, "hours", None, "2026-03-29", "05:05"),
        (90, "min", "9:45 am", "2026-03-28", "11:15"),
        (1, "day", "2026-03-28T12:00", "2026-03-29", "12:00"),
        (1, "month", "January 31, 2024", "2024-02-29", None),
        (1.5, "years", "tomorrow", "2027-09-29", None),
    ],
)
def test_date_arithmetic_knows_month_ends_and_summer_time(amount, unit, start, date, time):
    result = call("add_to_date", amount=amount, unit=unit, start=start)
    assert (result["date"], result.get("time")) == (date, time)


@pytest.mark.parametrize(
    ("lang", "text", "date"),
    [
        ("en-US", "July 4th", "2026-07-04"),
        ("en-US", "1 Jan", "2027-01-01"),
        ("en-US", "Feb 29", "2028-02-29"),
        ("en-US", "4/7/2027", "2027-04-07"),
        ("en-GB", "4/7/2027", "2027-07-04"),
        ("en-US", "Christmas 2030", "2030-12-25"),
        ("en-US", "next Saturday", "2026-04-04"),
        ("en-US", "last Friday", "2026-03-27"),
        ("de-DE", "3. Oktober 1990", "1990-10-03"),
        ("de-DE", "3.10.", "2026-10-03"),
        ("pt-PT", "5 de março de 2020", "2020-03-05"),
    ],
)
def test_dates_are_read_as_people_write_them(lang, text, date):
    assert call("days_until", lang, date=text)["date"] == date


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("get_current_datetime", {"timezone": "Australia"}, "several time zones"),
        ("get_current_datetime", {"timezone": "../nowhere"}, "not a place"),
        ("add_to_date", {"amount": 1e30, "unit": "years"}, "years 1 to 9999"),
        ("add_to_date", {"amount": 1, "unit": "miles"}, "unit must be"),
        ("days_until", {"date": "February 30"}, "no date"),
        ("days_until", {"date": "soon"}, "write it like"),
        ("convert_time", {"time": "25:00", "from_zone": "here", "to_zone": "Oslo"}, "time of day"),
    ],
)
def test_bad_arguments_say_what_is_valid(name, arguments, cause):
    with pytest.raises(ToolError, match=cause):
        call(name, **arguments)


def test_results_are_said_in_natural_sentences():
    assert said("get_current_datetime") == "It's 10:05 PM on Saturday, March 28, 2026."
    assert said("add_to_date", amount=-1, unit="day") == "That was Friday, March 27, 2026."
    assert said("days_until", date="April 1") == "That's in 4 days, on Wednesday, April 1, 2026."
    assert said("days_until", date="March 1", start="2024-02-01") == (
        "It's 29 days from February 1, 2024 to March 1, 2024."
    )
    assert said("convert_time", time="6pm", from_zone="here", to_zone="Asia/Tokyo") == (
        "In Tokyo that's 2 AM the next day."
    )


@pytest.mark.parametrize("lang", languages())
def test_every_example_is_said_as_one_sentence_in_every_language(lang):
    for tool in TOOLS.values():
        for example in (one for one in tool.teaching.examples if not one.written):
            name = example.tool or tool.name
            text, stream = said(name, lang, **example.arguments), SentenceStream(lang)
            assert stream.feed(text) + stream.flush() == [text]
            assert "202" in TOOLS[name].wording.brief(call(name, **example.arguments))
