"""Places, dates and times as people say them."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.results import to_json
from ovos_skill_agent.agent.tools import Asker, Host, ToolContext
from ovos_skill_agent.speech.vocabulary import languages, table
from ovos_skill_agent.toolboxes.clock import ClockTools, wording
from ovos_skill_agent.toolboxes.clock.operations import Clock
from ovos_skill_agent.toolboxes.clock.places import zone_names, zone_of
from ovos_skill_agent.toolboxes.clock.reading import find_date
from ovos_skill_agent.understanding.utterance import read

SATURDAY = date(2026, 3, 28)
CLOCK = Clock(ZoneInfo("Europe/Berlin"), datetime(2026, 3, 28, 12, tzinfo=UTC).astimezone)


@pytest.mark.parametrize(
    ("place", "zone"),
    {
        "Atlanta, Georgia": "America/New_York",
        "athens georgia": "America/New_York",
        "Tbilisi, Georgia": "Asia/Tbilisi",
        "Portland, Maine": "America/New_York",
        "portland in maine": "America/New_York",
        "Paris, Texas": "America/Chicago",
        "El Paso, TX": "America/Denver",
        "London Ontario": "America/Toronto",
        "Springfield, Illinois, USA": "America/Chicago",
        "Perth, Scotland": "Europe/London",
        "Perth WA": "Australia/Perth",
        "Tenerife, Spain": "Atlantic/Canary",
        "new mexico": "America/Denver",
        "Munich, Bavaria": "Europe/Berlin",
    }.items(),
)
def test_a_state_or_country_decides_which_town_is_meant(place, zone):
    assert zone_of(place, "en-US") == zone


@pytest.mark.parametrize(
    "place", ["Smallville, Tennessee", "Paris, USA", "Springfield", "New London"]
)
def test_a_place_whose_time_is_in_doubt_is_refused(place):
    with pytest.raises(ToolError, match="state or country"):
        zone_of(place, "en-US")


@pytest.mark.parametrize(
    ("lang", "opening"),
    [("en-US", "In Birmingham, Alabama it's 7 AM"), ("en-GB", "In Birmingham, England it's 12 PM")],
)
def test_the_answer_shows_which_namesake_was_taken(lang, opening):
    result = to_json(CLOCK.get_current_datetime(ToolContext(Asker(lang)), "birmingham"))
    assert wording.say_now({"timezone": "birmingham"}, result, lang).startswith(opening)


@pytest.mark.parametrize("lang", languages())
def test_the_tables_of_places_name_real_zones(lang):
    zones = {zone for key in table(lang, "regions.list") for zone in key.split() if "/" in zone}
    assert zones <= zone_names()
    for name, (usual, *local) in table(lang, "namesakes.list").items():
        regions = ["ZZ", *(choice[:2] for choice in local)]
        assert len({zone_of(name, f"{lang[:2]}-{each}") for each in regions}) == len(regions), usual


@pytest.mark.parametrize(
    ("lang", "text", "day"),
    [
        ("en-US", "last March 3", "2026-03-03"),
        ("en-US", "last April 3", "2025-04-03"),
        ("en-US", "three weeks from Tuesday", "2026-04-21"),
        ("en-GB", "a week on Tuesday", "2026-04-07"),
        ("en-US", "a hundred days from now", "2026-07-06"),
        ("en-US", "7.10", "2026-07-10"),
        ("en-GB", "7.10", "2026-10-07"),
        ("en-US", "7/4/76", "1976-07-04"),
        ("en-US", "july fourth nineteen seventy six", "1976-07-04"),
        ("en-US", "two days before Easter", "2026-04-03"),
        ("en-US", "days until Christmas", "2026-12-25"),
        ("en-US", "the first Monday in May", "2026-05-04"),
        ("en-US", "the last Monday of May", "2026-05-25"),
        ("en-US", "Friday the 3rd of April", "2026-04-03"),
        ("en-US", "since March 3", "2026-03-03"),
        ("en-US", "15", "2026-04-15"),
        ("en-US", "a fortnight", "2026-04-11"),
        ("en-US", "the 15th", "2026-04-15"),
        ("en-US", "the end of the month", "2026-03-31"),
        ("en-US", "Thanksgiving", "2026-11-26"),
        ("en-CA", "Thanksgiving", "2026-10-12"),
        ("de-DE", "letzten dritten März", "2026-03-03"),
        ("de-DE", "Dienstag in drei Wochen", "2026-04-21"),
        ("de-DE", "last March 3", "2026-03-03"),
        ("es-ES", "el 3 de marzo pasado", "2026-03-03"),
        ("es-ES", "pasado mañana", "2026-03-30"),
        ("es-ES", "treinta y uno de agosto", "2026-08-31"),
        ("fr-FR", "le sept juillet de l'année dernière", "2025-07-07"),
        ("fr-FR", "le jour de l'an", "2027-01-01"),
        ("nl-NL", "vorige week dinsdag", "2026-03-17"),
        ("pt-PT", "daqui a duas semanas", "2026-04-11"),
        ("pt-PT", "segunda-feira passada", "2026-03-23"),
    ],
)
def test_a_date_is_read_as_it_is_said(lang, text, day):
    assert find_date(text, SATURDAY, lang).isoformat() == day


@pytest.mark.parametrize("text", ["March", "around March 3", "last next Friday", "days", "the"])
def test_what_is_no_date_as_a_whole_is_not_guessed(text):
    assert find_date(text, SATURDAY, "en-US") is None


@pytest.mark.parametrize(
    ("arguments", "days", "sentence"),
    [
        ({"date": "days since March 3"}, 25, "That was 25 days ago, on Tuesday, March 3, 2026."),
        ({"date": "today", "start": "March 3"}, 25, "It's 25 days from March 3, 2026 to March 28"),
        ({"date": "July 1", "start": "June 5"}, 26, "It's 26 days from June 5, 2026 to July 1"),
        ({"date": "July 4 1976", "unit": "weekday"}, -18164, "July 4, 1976 was a Sunday."),
        ({"date": "April 14", "unit": "weeks"}, 17, "That's in 2 weeks and 3 days, on Tuesday"),
    ],
)
def test_days_are_counted_in_the_direction_that_was_asked(arguments, days, sentence):
    result = to_json(CLOCK.days_until(context=ToolContext(), **arguments))
    assert result["days"] == days
    assert wording.say_span(arguments, result, "en-US").startswith(sentence)


@pytest.mark.parametrize(
    ("lang", "text", "clock"),
    [
        ("en-US", "half past three in the afternoon", "15:30"),
        ("en-US", "quarter to 5 pm", "16:45"),
        ("en-US", "12 noon", "12:00"),
        ("en-US", "12 at night", "00:00"),
        ("en-GB", "half three", "03:30"),
        ("de-DE", "halb drei nachmittags", "14:30"),
        ("fr-FR", "midi et quart", "12:15"),
        ("es-ES", "las cuatro y media de la tarde", "16:30"),
    ],
)
def test_a_time_is_read_as_it_is_said(lang, text, clock):
    assert CLOCK.convert_time(text, "here", "here", ToolContext(Asker(lang))).time == f"{clock}:00"


@pytest.mark.parametrize(
    ("lang", "text", "place"),
    [
        ("en-US", "What time is it in Osaka right now?", "osaka"),
        ("en-US", "what's the time over in buenos aires", "buenos aires"),
        ("de-DE", "wie spät ist es gerade in Athen", "athen"),
        ("es-ES", "¿qué hora es en Lima?", "lima"),
        ("fr-FR", "quelle heure est-il à Oslo", "oslo"),
        ("nl-NL", "hoe laat is het nu in Sydney", "sydney"),
        ("pt-PT", "que horas são em Luanda", "luanda"),
        ("en-US", "what time is it in an hour", None),
        ("en-US", "what time is it in Osaka when it's noon here", None),
        ("en-US", "what time is it in", None),
        ("en-US", "what time is sunset in Oslo", None),
    ],
)
def test_a_plain_question_for_the_time_somewhere_needs_no_model(tmp_path, lang, text, place):
    claim = ClockTools({}, Host(tmp_path)).read(read(text, lang), ToolContext(Asker(lang)))
    assert (claim and [call.arguments for call in claim.calls]) == (place and [{"timezone": place}])


@pytest.mark.parametrize(
    ("arguments", "reply"),
    [
        ({"date": "1971"}, "It's 55 years from 1971 to 2026."),
        ({"date": "since 1971"}, "It's 55 years from 1971 to 2026."),
        ({"date": "today", "start": "1971", "unit": "years"}, "It's 55 years from 1971 to 2026."),
        ({"date": "2027", "start": "2026"}, "It's 1 year from 2026 to 2027."),
    ],
)
def test_from_a_year_alone_only_years_are_counted(arguments, reply):
    result = to_json(CLOCK.days_until(context=ToolContext(), **arguments))
    assert wording.say_span(arguments, result, "en-US") == reply
