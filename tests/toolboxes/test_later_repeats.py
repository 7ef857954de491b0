"""Repeats by a step or by the sun, skipped turns, and second thoughts about a plan."""

from datetime import datetime, timedelta

import pytest

from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.toolboxes.later.clock import ClockReading
from ovos_skill_agent.toolboxes.later.presence import is_watched
from ovos_skill_agent.toolboxes.later.schedule import NoTime, read_schedule
from ovos_skill_agent.toolboxes.later.wording import say_when
from support.bench import said
from support.planner import BERLIN, START, Flat, listening_bus, plan
from support.real import eventually

CLOCK, HERE = ClockReading(START), (52.52, 13.4)
TURNS = """
en | every two hours | 03-10 17:00, 03-10 19:00
en | every 90 minutes on weekends | 03-13 00:00, 03-13 01:30
en | every six hours from 8 pm | 03-10 20:00, 03-11 02:00
en | every other day at 7 pm | 03-10 19:00, 03-12 19:00
en | every third day at 7 starting tomorrow | 03-11 07:00, 03-14 07:00
en | every other week on monday at 9 | 03-15 09:00, 03-29 09:00, 04-12 09:00
en | on the first of the month at 9 | 04-01 09:00, 05-01 09:00
en | every month on the 31st at 9 | 03-31 09:00, 04-30 09:00, 05-31 09:00
en | the last friday of every month at 6 pm | 03-26 18:00, 04-30 18:00
en | every three months on the 15th at 9 | 03-15 09:00, 06-15 09:00
en | at sunrise | 03-11 06:31
en | on saturday ten minutes after dusk | 03-13 18:50
en | every sunday at sunset | 03-14 18:07, 03-21 18:20, 03-28 19:32
de | alle zwei Stunden | 03-10 17:00, 03-10 19:00
de | am Ersten des Monats um 9 | 04-01 09:00, 05-01 09:00
de | werktags eine halbe Stunde vor Sonnenaufgang | 03-11 06:01, 03-12 05:59, 03-15 05:52
es | cada media hora | 03-10 15:30, 03-10 16:00
es | un día sí y otro no a las 7 | 03-11 07:00, 03-13 07:00
es | el día uno de cada mes al amanecer | 04-01 06:42, 05-01 05:35
fr | toutes les deux heures | 03-10 17:00, 03-10 19:00
fr | le 1er de chaque mois à 9h | 04-01 09:00, 05-01 09:00
fr | un jour sur deux au coucher du soleil | 03-10 18:00, 03-12 18:04
nl | om de twee uur | 03-10 17:00, 03-10 19:00
nl | om de dag om 7 uur | 03-11 07:00, 03-13 07:00
nl | een half uur voor zonsopgang | 03-11 06:01
pt | de duas em duas horas | 03-10 17:00, 03-10 19:00
pt | no primeiro dia do mês às 9 | 04-01 09:00, 05-01 09:00
pt | dia sim dia não ao pôr do sol | 03-10 18:00, 03-12 18:04
"""


@pytest.mark.parametrize("case", TURNS.strip().splitlines())
def test_a_time_has_its_turns_and_is_pinned_to_them(case):
    lang, words, expected = case.split(" | ")
    turn = schedule = read_schedule(words, lang, CLOCK, lambda: HERE)
    assert read_schedule(schedule.pinned(CLOCK), lang, CLOCK, lambda: HERE) == schedule
    assert "{" not in say_when(schedule, CLOCK, lang)
    for wanted in expected.split(", "):
        due = turn.due(CLOCK).astimezone(BERLIN)
        apart = due - datetime.fromisoformat(f"2027-{wanted}").replace(tzinfo=BERLIN)
        assert abs(apart) <= timedelta(minutes=2 * bool(schedule.rule.sun))
        turn = turn.first_after(due)


@pytest.mark.parametrize(
    ("words", "place", "why"),
    [
        ("every ten seconds", HERE, "too_often"),
        ("every other day", HERE, "no_hour"),
        ("today at sunrise", HERE, "passed"),
        ("every day at sunset", None, "no_place"),
        ("on june 21 at sunset", (78.2, 15.6), "no_sun"),
        ("every 900 days at 7", HERE, "too_far"),
    ],
)
def test_what_cannot_be_timed_says_why(words, place, why):
    with pytest.raises(NoTime, match=why):
        read_schedule(words, "en", CLOCK, lambda: place)


@pytest.fixture
def flat(tmp_path):
    return Flat(tmp_path)


def talk_to(agent, lang="en-US"):
    agent.understanding, talk = None, Conversation()
    return lambda words: " ".join(said(agent.ask(words, talk, Asker(lang))))


def listed(agent):
    return agent.call("list_plans", {}).spoken


def test_a_step_keeps_its_beat_over_a_restart(flat):
    flat.act = lambda what: flat.done.append(f"{flat.now:%H:%M}")
    with flat.agent() as agent:
        plan(agent, "every two hours")
    flat.wait(hours=5)
    with flat.agent(listening_bus()) as agent:
        eventually(lambda: flat.wait(agent) or "at 9 PM" in listed(agent))
        flat.wait(agent, hours=1, seconds=5)
        eventually(lambda: flat.done == ["21:00"])


@pytest.mark.parametrize(
    ("lang", "words"),
    [
        ("en-US", "skip tomorrow"),
        ("en-US", "cancel tomorrow's plan"),
        ("de-DE", "lass morgen aus"),
        ("es-ES", "salta mañana"),
        ("fr-FR", "saute demain"),
        ("nl-NL", "sla morgen over"),
        ("pt-PT", "salta amanhã"),
    ],
)
def test_a_skipped_turn_does_not_run_and_the_next_does(flat, lang, words):
    flat.act = lambda what: flat.done.append(flat.now.day)
    with flat.agent(model_size="small") as agent:
        plan(agent, "every day at 7 am")
        talk_to(agent, lang)(words)
        assert listed(agent) == "Every day at 7 AM, but not tomorrow: Turn off the lamp."
        flat.wait(agent, hours=16)
        flat.wait(agent, days=1)
        eventually(lambda: flat.done == [12])
        assert listed(agent) == "Every day at 7 AM: Turn off the lamp."


def test_skipping_asks_which_and_can_be_undone(flat):
    with flat.agent(model_size="small") as agent:
        for when, device in (
            ("daily at 7", "lamp"),
            ("weekdays at 8", "radio"),
            ("sundays at 9", "pump"),
        ):
            plan(agent, when, arguments={"device": device, "on": True})
        before, say = listed(agent), talk_to(agent)
        asked = say("skip friday")
        assert asked.endswith("Which one shall I skip?") and "pump" not in asked
        assert say("the radio").startswith("Skipped, on Friday.")
        assert "Every weekday at 8 AM, but not on Friday" in listed(agent)
        say("undo that")
        assert listed(agent) == before


def test_a_model_may_skip_by_argument(flat):
    with flat.agent() as agent:
        plan(agent, "every day at 7 am")
        for skip in ("next", "next", "this weekend"):
            assert agent.call("cancel_plan", {"words": "lamp", "skip": skip}).done
        assert "but not on 4 days, the first tomorrow" in listed(agent)
        assert "skip takes" in agent.call("cancel_plan", {"skip": "2027-02-30"}).error


def test_the_lock_of_presence_is_taken_at_the_start(flat):
    with flat.agent(listening_bus()):
        assert is_watched(flat.folder)
    assert not is_watched(flat.folder)
