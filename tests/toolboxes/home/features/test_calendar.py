from datetime import datetime, time, timedelta

import pytest

from ovos_skill_agent.toolboxes.clock.zones import device_zone
from support.scripted import calls, says


@pytest.fixture
def day():
    """Far enough ahead that the date is said the same before and after midnight."""
    return (datetime.now(device_zone()) + timedelta(30)).date()


def at(day, hour, minute=0):
    return datetime.combine(day, time(hour, minute), device_zone())


def held(server, name="family"):
    def read(text):
        return datetime.fromisoformat(text) if "T" in text else text

    return [(title, read(start), read(end)) for title, start, end in server.part("entries", name)]


def test_a_day_is_read_in_order_from_the_exposed_calendars_as_outside_text(settle, server, day):
    me, named = settle(), f"{day:%B} {day.day}"
    for calendar, title, start, end in [
        ("family", "Dentist", at(day, 15).isoformat(), at(day, 16).isoformat()),
        ("family", "Swimming", at(day, 9, 30).isoformat(), at(day, 10).isoformat()),
        ("family", "Bins", str(day), str(day + timedelta(1))),
        ("family", "Next day", str(day + timedelta(1)), str(day + timedelta(2))),
        ("work", "Secret", at(day, 11).isoformat(), at(day, 12).isoformat()),
    ]:
        server.part("enter", calendar, title, start, end)
    assert me.say("what's on my calendar today").said == "There is nothing in the calendar today."
    assert not me.conversation.holds_outside_text
    said = me.say(f"what's on my calendar on {named}").said
    assert said.endswith(": Bins, Swimming at 9:30 AM and Dentist at 3 PM.")
    assert me.conversation.holds_outside_text
    assert me.say(f"am I free on {named} in the afternoon").said.endswith(
        "Bins and Dentist at 3 PM."
    )
    assert me.say("what's my next appointment").said.endswith(": Bins.")
    assert me.agent.call("home_agenda", {"about": "the dentist"}).spoken.endswith(
        "Dentist at 3 PM."
    )


def test_an_entry_is_added_read_back_and_undone(settle, server, day):
    me, named = settle(), f"{day:%B} {day.day}"
    for said, entry in {
        f"add dentist to my calendar on {named} at 5": ("dentist", at(day, 17), at(day, 18)),
        f"put turn off the oven on the family calendar on {named} from 7 to 9 pm": (
            "turn off the oven", at(day, 19), at(day, 21),
        ),
        f"schedule a meeting with Bob on {named} at 10 for half an hour": (
            "meeting with Bob", at(day, 10), at(day, 10, 30),
        ),
        f"add Nora's party to the calendar on {named}": (
            "Nora's party", str(day), str(day + timedelta(1)),
        ),
    }.items():  # fmt: skip
        turn = me.say(said)
        assert (held(server), turn.questions, turn.changed) == ([entry], [], {}), said
        assert turn.said.startswith(f"Added {entry[0]} to Family, ") and named in turn.said
        assert me.say("undo that").said.startswith(f"Removed {entry[0]}")
        assert held(server) == []


def test_what_is_missing_is_asked_for_and_a_time_can_be_corrected(settle, server, day):
    me = settle(calendars=("family", "work"))
    assert me.say("add yoga to my calendar").said == "For which day and time?"
    assert me.say(f"on {day:%B} {day.day} at 3 pm").said.startswith("Which one")
    me.say("work")
    assert held(server, "work") == [("yoga", at(day, 15), at(day, 16))]
    me.say("no, at four")
    assert (held(server, "work"), held(server)) == ([("yoga", at(day, 16), at(day, 17))], [])


def test_what_it_cannot_enter_gets_a_reason(settle, server):
    me = settle()
    for said, why in {
        "add yoga to my calendar every Tuesday at 7": "not one that repeats",
        "add yoga to the work calendar tomorrow at 7": "can't find that calendar",
        "don't add yoga to my calendar tomorrow at 7": "",
        "if it snows, add yoga to my calendar tomorrow at 7": "",
    }.items():
        assert why in me.say(said).said, said
        assert held(server) + held(server, "work") == [], said


def test_a_model_adds_now_for_later_and_removes_nothing_older(settle, server, day):
    script = (
        calls("home_calendar", action="remove", title="Dentist"),
        calls("home_calendar", action="add", title="Vet", when=f"{day}T16:00"),
        says("Done."),
    )
    me = settle(*script, model_size="capable", toolboxes=["ovos-home-tools", "ovos-later-tools"])
    server.part("enter", "family", "Dentist", at(day, 9).isoformat(), at(day, 10).isoformat())
    me.say(f"drop the dentist and pencil in the vet on {day:%B} {day.day} at 4 pm")
    assert [one[0] for one in held(server)] == ["Dentist", "Vet"]
