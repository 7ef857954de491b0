"""Plans: approved when made, run once when due, and told of when they are not."""

import logging
import os
import resource
import sqlite3
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from ovos_bus_client.message import Message
from ovos_utils.fakebus import FakeBus

from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.places import SKILL_ID
from ovos_skill_agent.toolboxes.later import drafting
from ovos_skill_agent.toolboxes.later.schedule import Schedule
from ovos_skill_agent.toolboxes.later.store import PlanStore
from support.bench import results, said
from support.household import Room, status
from support.ovos import running_ovos
from support.planner import BERLIN, Flat, listening_bus, plan, speak_in
from support.real import eventually
from support.scripted import ScriptedBrain, calls, last_message, says

OFF, ON = ("lamp", False), ("lamp", True)
DOOR = {"door": "back door"}


@pytest.fixture
def brain():
    with ScriptedBrain(respond=lambda body: says("Okay.")) as brain:
        yield brain


@pytest.fixture
def flat(tmp_path, brain):
    return Flat(tmp_path, brain.url)


@pytest.fixture
def bus():
    return listening_bus()


def room(session, remote=False):
    context = {"session": {"session_id": session}, "source": "hive", "destination": ["satellite"]}
    return Asker(session=session, remote=remote, origin=Message("", context=context))


def listed(agent, asker=None):
    return agent.call("list_plans", {}, asker).spoken


def cancel(agent, words="", asker=None, approve=None):
    return agent.call("cancel_plan", {"words": words}, asker, approve).spoken


def heard(bus):
    eventually(lambda: bus.spoken)
    (message,) = bus.spoken
    return message.data["utterance"]


def test_an_act_that_a_model_makes_at_once_is_planned_instead(flat, brain):
    brain.script.append(calls("switch", device="lamp", on=False))
    with flat.agent() as agent:
        (result,) = results(agent.ask("in ten minutes turn off the lamp"))
        assert result.result["said"] == "Planned, in 10 minutes: Turn off the lamp."
        flat.wait(agent, minutes=9, seconds=59)
        assert flat.done == []
        flat.wait(agent, seconds=1)
        eventually(lambda: flat.done)
        flat.wait(agent, minutes=1)
        assert (flat.done, listed(agent)) == ([OFF], "I have nothing planned.")


def test_a_time_that_cannot_be_read_leaves_the_act_undone(flat, brain):
    brain.script.append(calls("switch", device="lamp", on=False))
    with flat.agent() as agent:
        (result,) = results(agent.ask("turn off the lamp at bedtime"))
        assert result.result["say"].startswith("I couldn't tell when")
        assert (flat.done, listed(agent)) == ([], "I have nothing planned.")


@pytest.mark.parametrize("size", ["small", "capable"])
@pytest.mark.parametrize(
    ("request_", "device", "answer", "planned"),
    [
        ("turn off the light tomorrow at six", "light", "the lamp", "Tomorrow at 6 AM"),
        ("turn off the lamp tomorrow", "lamp", "at six please", "Tomorrow at 6 AM"),
        ("turn off the lamp next Friday at 6", "lamp", "next week", "On Friday, March 19"),
        ("turn off the lamp later", "lamp", "in an hour", "In 1 hour"),
        ("turn off the lamp later", "lamp", "turn it off now", ""),
    ],
)
def test_an_answer_completes_a_request_for_later(
    flat, brain, size, request_, device, answer, planned
):
    talk = Conversation()
    with flat.agent(model_size=size, tool_calling="native") as agent:
        brain.script.append(calls("switch", device=device, on=False))
        assert not results(agent.ask(request_, talk))[0].result["done"]
        brain.script.append(calls("switch", device="lamp", on=False))
        list(agent.ask(answer, talk))
        assert listed(agent).startswith(planned or "I have nothing")
        assert flat.done == ([] if planned else [OFF])


def test_an_act_that_was_only_partly_done_is_a_failure(flat, bus):
    with flat.agent(bus) as agent:
        plan(agent, "in 1 minute", arguments={"device": "radio", "on": True})
        flat.wait(agent, minutes=1)
        assert heard(bus).startswith("A plan didn't work")


@pytest.mark.parametrize("device", ["blind", "pump"])
def test_an_act_with_no_known_end_is_not_called_a_failure(flat, bus, device):
    with flat.agent(bus) as agent:
        plan(agent, "in 1 minute", arguments={"device": device, "on": True}, asker=room("hall"))
        agent.timeout = 0.5
        flat.wait(agent, minutes=1)
        assert heard(bus).startswith("I can't tell whether a plan was carried out.")
        assert bus.spoken[0].context["destination"] == ["satellite"]
        flat.hold.set()


def test_a_full_disk_is_told_when_a_plan_is_due_and_costs_no_plan(flat, bus):
    with flat.agent(bus) as agent:
        plan(agent, "in 1 minute")
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        with suppressed_logs():
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, usual[1]))
            try:
                flat.wait(agent, minutes=1)
                flat.wait(agent, minutes=1)
                problems, done = agent.toolboxes[-1].problems(), [*flat.done]
                told, again = speak_in(bus), speak_in(bus)
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        at_once, _ = (message.data["utterance"] for message in bus.spoken)
        assert "my disk is full" in at_once and at_once.endswith("Turn off the lamp.")
        assert "disk may be full" in problems[0] and "disk may be full" in told[0]
        assert not done and not again
        flat.wait(agent)
        eventually(lambda: flat.done == [OFF] and not agent.toolboxes[-1].problems())


@contextmanager
def suppressed_logs():
    logging.disable()
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def test_a_small_model_sees_neither_the_time_nor_the_tool_and_code_cancels(flat, brain):
    brain.script.append(calls("switch", device="lamp", on=False))
    talk = Conversation()
    with flat.agent(model_size="small", tool_calling="native") as agent:
        (result,) = results(agent.ask("every weekday at seven turn off the lamp", talk))
        assert result.result["said"] == "Planned, every weekday at 7 AM: Turn off the lamp."
        first, asked = brain.requests[0], len(brain.requests)
        assert last_message(first).startswith("turn off the lamp")
        names = {one["function"]["name"] for one in first["tools"]}
        assert "cancel_plan" in names and "plan" not in names
        answer = " ".join(said(agent.ask("cancel that", talk)))
        assert answer == "Cancelled. Every weekday at 7 AM: Turn off the lamp."
        assert len(brain.requests) == asked


@pytest.mark.parametrize("trusted", [[], ["plan", "ovos-later-tools"]])
@pytest.mark.parametrize("agrees", [True, False])
def test_a_risky_call_needs_its_yes_when_it_is_planned(flat, agrees, trusted):
    asked = []
    with flat.agent(trusted_tools=trusted) as agent:
        plan(agent, "at 7", "unlock", DOOR, approve=lambda one: asked.append(one) or agrees)
        question = "Today at 7 PM: Unlock the back door. Shall I plan that?"
        assert [one.description for one in asked] == [question]
        assert ("back door" in listed(agent)) is agrees
        flat.wait(agent, hours=4)
        eventually(lambda: flat.done == ["back door"] * agrees)


def test_a_slow_yes_does_not_move_the_time(flat):
    with flat.agent() as agent:
        flat.wait(hours=3, minutes=59, seconds=55)
        plan(agent, "at 7", "unlock", DOOR, approve=lambda _: flat.wait(seconds=10) or True)
        eventually(lambda: flat.done == ["back door"])


def test_a_call_that_would_fail_is_not_planned(flat):
    with flat.agent() as agent:
        assert "missing argument on" in plan(agent, "at 7", arguments={"device": "lamp"}).error
        assert "no tool 'launch'" in plan(agent, "at 7", "launch").error
        assert "no tool 'cancel_plan'" in plan(agent, "at 7", "cancel_plan", {}).error
        assert listed(agent) == "I have nothing planned."


def test_the_target_is_fixed_when_planned_and_never_replaced(flat, bus):
    flat.names["it"] = "lamp"
    with flat.agent(bus) as agent:
        plan(agent, "in 1 minute", arguments={"device": "it", "on": False})
        plan(agent, "in 5 minutes")
        flat.names["it"] = "oven"
        flat.wait(agent, minutes=1)
        eventually(lambda: flat.done)
        flat.names["lamp"] = "oven"
        flat.wait(agent, minutes=7)
        assert "is gone or has changed" in heard(bus)
    assert flat.done == [OFF]


def test_a_kill_loses_no_plan_and_repeats_none(flat, bus):
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, "-m", "support.planner", str(flat.folder)]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout.readline() == "acting\n"
        child.kill()
    flat.wait(minutes=9)
    with flat.agent(bus) as agent:
        flat.wait(agent)
        eventually(lambda: flat.done and speak_in(bus))
        assert heard(bus) == (
            "I was interrupted during a plan, and can't tell whether it was done. "
            "Today at 3:01 PM: Turn off the lamp."
        )
    assert flat.done == [ON]


def test_of_many_agents_one_runs_a_plan(flat):
    with ExitStack() as stack:
        agents = [stack.enter_context(flat.agent(FakeBus())) for _ in range(6)]
        plan(agents[0], "every day at 4 pm", asker=room("hall"))
        flat.wait(hours=1)
        threads = [threading.Thread(target=flat.wait, args=(one,)) for one in agents]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert flat.done == [OFF]


def test_a_command_line_leaves_plans_to_the_skill(flat, bus):
    with flat.agent() as command:
        plan(command, "in 1 minute")
    ran_by_skill = []
    of_skill = Flat(flat.folder)
    of_skill.act = ran_by_skill.append
    with of_skill.agent(bus) as skill, flat.agent() as command:
        plan(skill, "in 1 minute", asker=room("hall"))
        of_skill.wait(skill)
        flat.wait(command, minutes=1, seconds=30)
        of_skill.wait(skill, minutes=1, seconds=30)
    assert (flat.done, ran_by_skill) == ([], [OFF, OFF])


def test_with_no_skill_the_next_agent_runs_a_plan(flat):
    with flat.agent() as agent:
        plan(agent, "in 1 minute")
    with flat.agent() as agent:
        flat.wait(agent, minutes=1, seconds=5)
    assert flat.done == [OFF]


@pytest.mark.parametrize(
    ("start", "times"),
    [
        (datetime(2027, 3, 27, 12), ["28 03:30 CEST", "29 02:30 CEST"]),
        (datetime(2027, 10, 30, 12), ["31 02:30 CEST", "01 02:30 CET"]),
    ],
)
def test_a_repeat_runs_once_on_the_night_that_the_clocks_change(flat, start, times):
    flat.boot(start.replace(tzinfo=BERLIN))
    flat.act = lambda what: flat.done.append(f"{flat.now:%d %H:%M %Z}")
    with flat.agent() as agent:
        plan(agent, "every day at 2:30 am")
        for _ in range(96):
            count = len(flat.done)
            flat.wait(agent, minutes=30)
            if f"{flat.now:%d %H:%M %Z}" in times:
                eventually(lambda count=count: len(flat.done) > count)
    assert flat.done == times


def test_a_time_of_day_follows_the_zone_and_a_delay_does_not(flat):
    with flat.agent() as agent:
        plan(agent, "at 7 pm")
        plan(agent, "in 4 hours", arguments={"device": "lamp", "on": True})
        flat.set_clock(flat.now.astimezone(ZoneInfo("Europe/London")))
        flat.wait(agent, hours=4)
        eventually(lambda: flat.done == [ON])
        flat.wait(agent, hours=1)
    assert flat.done == [ON, OFF]


def test_a_missed_plan_is_not_run_and_is_told_when_somebody_next_speaks(flat, bus):
    with flat.agent(bus) as agent:
        plan(agent, "at 4 pm", asker=room("kitchen"))
    flat.wait(hours=1, minutes=11)
    with flat.agent(bus) as agent:
        missed = "I missed a plan, and it's too late for it now. Today at 4 PM: Turn off the lamp."
        flat.wait(agent)
        assert not bus.spoken and not speak_in(bus, "guest")
        assert not speak_in(bus, peer="a stranger")
        assert not speak_in(bus, "kitchen", skill_id=SKILL_ID)
        assert speak_in(bus, "kitchen") == [missed]
        assert not speak_in(bus, "kitchen") and not speak_in(bus)
        context = bus.spoken[0].context
        assert context["session"]["session_id"] == "kitchen"
        assert context["destination"] == "kitchen"
        assert listed(agent, room("kitchen")) == f"{missed} I have nothing planned."
        assert listed(agent, room("kitchen")) == "I have nothing planned."
    assert flat.done == []


def test_after_days_without_power_a_repeat_is_missed_once_and_goes_on(flat, bus):
    with flat.agent(bus) as agent:
        plan(agent, "every day at 4 pm")
    flat.wait(days=3, hours=1, minutes=2)
    with flat.agent(bus) as agent:
        eventually(lambda: flat.wait(agent) or flat.done)
        speak_in(bus)
    assert heard(bus).startswith("I missed a plan")
    assert flat.done == [OFF]


def test_trust_that_was_taken_back_stops_a_plan_though_the_old_agent_lives(flat, bus):
    with flat.agent(bus, trusted_tools=["unlock"]) as old:
        assert plan(old, "in 1 minute", "unlock", DOOR, room("hall")).result["planned"]
        with flat.agent(bus) as new:
            flat.wait(old, new, minutes=1)
            assert "no longer allowed" in heard(bus)
    assert flat.done == []


def test_trust_that_is_taken_back_while_the_turn_is_claimed_stops_the_plan(flat, bus, monkeypatch):
    claim = PlanStore.claim
    with flat.agent(bus, trusted_tools=["unlock"]) as old, ExitStack() as stack:

        def claim_and_distrust(*arguments):
            if report := claim(*arguments):
                stack.enter_context(flat.agent(bus))
            return report

        monkeypatch.setattr(PlanStore, "claim", claim_and_distrust)
        plan(old, "in 1 minute", "unlock", DOOR)
        flat.wait(old, minutes=1)
        assert "no longer allowed" in heard(bus)
    assert flat.done == []


def test_a_session_that_is_no_longer_trusted_loses_its_personal_plans(flat, bus):
    with flat.agent(bus, trusted_sessions=["den"]) as agent:
        plan(agent, "in 1 minute", asker=room("den"))
    with flat.agent(bus) as agent:
        agent.toolboxes[0].personal = True
        flat.wait(agent, minutes=1)
        assert "no longer allowed" in heard(bus)
    assert flat.done == []


def test_a_missing_tool_is_waited_for_a_little(flat, bus):
    with flat.agent(bus) as agent:
        plan(agent, "in 1 minute", asker=room("hall"))
    with flat.agent(bus, tools=[]) as agent:
        flat.wait(agent, minutes=2)
        assert not bus.spoken
        flat.wait(agent, minutes=1)
        assert "is gone or has changed" in heard(bus)


def test_a_failure_and_a_reading_are_kept_where_nothing_can_speak(flat):
    with flat.agent() as agent:
        plan(agent, "in 1 minute", arguments={"device": "fan", "on": True})
        plan(agent, "in 1 minute", "read_meter", {})
        flat.wait(agent, minutes=1)
    with flat.agent() as agent:
        told = listed(agent)
    assert "A plan didn't work. Today at 3:01 PM: Turn on the fan." in told
    assert "As planned: It shows 42." in told


def test_sessions_keep_their_plans_apart_except_from_the_device(flat):
    guest, other = Asker(session="guest", remote=True), Asker(session="other", remote=True)
    with flat.agent() as agent:
        plan(agent, "at 7", asker=guest)
        assert listed(agent, other) == cancel(agent, "all", other) == "I have nothing planned."
        assert listed(agent, guest) == listed(agent) == "Today at 7 PM: Turn off the lamp."
        assert cancel(agent, "lamp").startswith("Cancelled.")


def test_cancelling_asks_which_and_never_guesses(flat):
    talk = Conversation()
    with flat.agent(model_size="small") as agent:
        for when, device in (("at 7", "hall lamp"), ("at 8", "desk lamp"), ("at 9", "radio")):
            plan(agent, when, arguments={"device": device, "on": False})
        assert cancel(agent, "kitchen lamp").startswith("I've cancelled nothing")
        which = " ".join(said(agent.ask("cancel the plan for the lamp", talk)))
        assert which == (
            "Today at 7 PM: Turn off the hall lamp. Today at 8 PM: Turn off the desk lamp. "
            "Which one shall I cancel?"
        )
        answer = " ".join(said(agent.ask("the second one", talk)))
        assert answer == "Cancelled. Today at 8 PM: Turn off the desk lamp."
        assert cancel(agent).endswith("Which one shall I cancel?")
        assert cancel(agent, "all") == ""
        assert cancel(agent, "all", approve=lambda one: one.description == "Cancel all 2 plans?")
        assert listed(agent) == "I have nothing planned."


@pytest.mark.parametrize(
    ("lang", "words", "left"),
    [
        ("en-US", "cancel the seven o'clock plan", ["radio", "pump"]),
        ("en-US", "cancel tomorrow's plan", ["lamp", "pump"]),
        ("en-US", "call off the one in ten minutes", ["lamp", "radio"]),
        ("en-US", "don't switch off the radio tomorrow morning", ["lamp", "pump"]),
        ("en-US", "don't switch off the radio tomorrow evening", ["lamp", "radio", "pump"]),
        ("en-US", "cancel the radio", ["lamp", "pump"]),
        ("en-US", "cancel the meeting", ["lamp", "radio", "pump"]),
        ("en-US", "cancel the alarm at seven", ["lamp", "radio", "pump"]),
        ("en-US", "don't cancel the lamp plan", ["lamp", "radio", "pump"]),
        ("de-DE", "schalte das Radio morgen nicht aus", ["lamp", "pump"]),
        ("es-ES", "no apagues la radio mañana", ["lamp", "pump"]),
        ("fr-FR", "n'éteins pas la radio demain", ["lamp", "pump"]),
        ("nl-NL", "zet de radio morgen niet uit", ["lamp", "pump"]),
        ("pt-PT", "não desligues o rádio amanhã", ["lamp", "pump"]),
    ],
)
def test_a_plan_is_named_by_its_thing_and_its_time(flat, lang, words, left):
    with flat.agent(model_size="small") as agent:
        agent.understanding = None
        for when, device in (("at 7", "lamp"), ("tomorrow at 8", "radio"), ("in 10 min", "pump")):
            plan(agent, when, arguments={"device": device, "on": False})
        list(agent.ask(words, asker=Asker(lang)))
    assert [one.call.arguments["device"] for one in PlanStore(flat.folder).plans()] == left


def test_what_was_put_up_for_a_yes_is_all_that_is_cancelled(flat):
    with flat.agent() as agent:
        plan(agent, "at 7")
        plan(agent, "at 8")
        cancel(agent, "all", approve=lambda _: bool(plan(agent, "at 9")))
        assert listed(agent) == "Today at 9 PM: Turn off the lamp."


def test_a_restored_plan_is_its_owners_again_and_needs_its_yes_again(flat):
    guest, talk, asked = Asker(session="guest", remote=True), Conversation(), []
    with flat.agent(model_size="small") as agent:
        plan(agent, "weekdays at 7", "unlock", DOOR, guest, lambda _: True)
        list(agent.ask("cancel the plan for the door", talk))
        assert listed(agent) == "I have nothing planned."
        list(agent.ask("undo that", talk, approve=lambda one: not asked.append(one)))
        assert listed(agent, guest) == "Every weekday at 7 AM: Unlock the back door." and asked


@pytest.mark.parametrize(("minutes", "is_kept"), [(1, False), (5, True)])
def test_never_mind_reaches_a_plan_that_another_process_has_just_made(flat, minutes, is_kept):
    with flat.agent() as agent:
        plan(agent, "at 7")
    flat.wait(minutes=minutes)
    with flat.agent() as agent:
        list(agent.ask("never mind"))
        assert ("lamp" in listed(agent)) is is_kept


def test_that_is_no_other_plan_once_it_has_run(flat, brain):
    with flat.agent() as agent:
        plan(agent, "every day at 7")
        talk = Conversation()
        brain.script.append(calls("switch", device="lamp", on=False))
        list(agent.ask("turn off the lamp in a minute", talk))
        flat.wait(agent, minutes=1)
        eventually(lambda: flat.done)
        assert said(agent.ask("cancel that", talk))[0] == "That is no longer planned."
        assert listed(agent) == "Every day at 7 AM: Turn off the lamp."


def test_a_plan_that_is_made_twice_is_kept_once_and_there_is_a_limit(flat, monkeypatch):
    monkeypatch.setattr(drafting, "PLANS_A_SESSION", 2)
    with flat.agent() as agent:
        made = [plan(agent, f"at {hour}").result["done"] for hour in (7, 7, 8, 9)]
        assert made == [True, True, True, False]


def test_the_file_is_private_and_a_newer_one_is_left_alone(flat):
    path = flat.folder / "plans.sqlite3"
    with flat.agent() as agent:
        assert listed(agent) and not path.exists()
        plan(agent, "at 7")
        assert path.stat().st_mode & 0o777 == 0o600
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA user_version = 3")
        before = path.read_bytes()
        assert "upgrade the skill" in plan(agent, "at 8").error
        flat.wait(agent)
        assert "format 3" in agent.toolboxes[-1].problems()[0]
    assert path.read_bytes() == before


@pytest.mark.slow
def test_through_ovos_a_plan_is_confirmed_runs_and_fails_aloud_in_its_room(tmp_path, brain):
    files = tmp_path / "files"
    files.mkdir()
    settings = {
        "api_url": brain.url,
        "toolboxes": ["ovos-later-tools", "ovos-filesystem-tools"],
        "files_root": str(files),
        "allow_write": True,
        "trusted_sessions": ["study"],
    }
    config = {"ovos-skill-agent": {"allow_system_access": True}}
    with running_ovos(tmp_path, settings, config=config) as ovos:
        eventually(lambda: status(ovos)["state"] == "ready")
        study = Room(ovos, "study")
        (files / "blocked").mkdir()
        for path in ("note.txt", "blocked"):
            brain.script.append(calls("write_file", path=path, content="rice"))
            question = study.say("in two seconds jot down rice").hears("confirm")["utterance"]
            assert question.startswith("In 2 seconds: ")
            assert question.endswith("Shall I plan that?")
            assert not (files / path).is_file()
            study.ask("yes")
        assert "A plan didn't work" in study.hears("later_failed")["utterance"]
        assert (files / "note.txt").read_text() == "rice"
        assert not ovos.client.spoken("default")

        store = PlanStore(next(ovos.home.rglob("plans.sqlite3")).parent)
        store.add(Schedule(datetime.now(UTC) - timedelta(hours=1)), store.reports()[0].call, 0)
        eventually(lambda: store.reports()[-1].state == "overdue")
        assert "I missed a plan" in study.say("agent hello").hears("later_overdue")["utterance"]
