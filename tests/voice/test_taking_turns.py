"""Yeses, stops and questions that come early, late or out of order, over a real bus and core."""

import os
import threading

import pytest

from ovos_skill_agent.voice.asking import REPLY_SECONDS
from support.dawdler import DAWDLER
from support.household import Room, configure, status
from support.ovos import SKILL_ID, TURN_DONE, running_ovos
from support.real import eventually
from support.scripted import HANG, calls, last_message, says

pytestmark = pytest.mark.slow

TRUSTED = [f"trusted-{number}" for number in range(40)]


@pytest.fixture(scope="module")
def home(tmp_path_factory, server):
    folder = tmp_path_factory.mktemp("ovos")
    settings = {
        "api_url": server.url,
        "toolboxes": ["ovos-shell-tools", "ovos-memory-tools"],
        "allow_shell": True,
        "allowed_commands": ["mktemp", "cat"],
        "trusted_sessions": TRUSTED,
    }
    access = {"ovos-skill-agent": {"allow_system_access": True}}
    with running_ovos(folder, settings, extra_skills=DAWDLER, config=access) as ovos:
        eventually(lambda: status(ovos)["state"] == "ready")
        yield ovos


def act(folder):
    return calls("run_command", command=f"mktemp {folder}/ran.XXXXXX")


def runs(folder):
    return len(list(folder.glob("ran.*")))


def outcomes(room, count, since=0):
    def ends():
        return [f.data["outcome"] for f in room.client.messages(TURN_DONE, room.session, since)]

    eventually(lambda: len(ends()) >= count, 60)
    return ends()


def handled(room, text):
    room.say(text).wait_for("ovos.utterance.handled")


def play(room, speech):
    for edge in ("start", "end"):
        room.client.emit(f"recognizer_loop:audio_output_{edge}", context=speech.context)
    status(room)  # or the next utterance could pass the report among core's threads


class Held:
    """Core holds an utterance with these words before it matches it, until `release`."""

    def __init__(self, room, text):
        self._room, self._text = room, text
        room.client.request("dawdler.hold", {"text": text})
        room.say(text).wait_for("dawdler.holding")

    def release(self):
        self._room.client.request("dawdler.release", {"text": self._text})


def test_a_second_yes_leaves_the_action_to_finish_and_be_reported(trusted, brain, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    brain.script += [calls("run_command", command=f"cat {pipe}"), says("Finished.")]
    trusted.say("do the chore").hears("confirm")
    handled(trusted, "Uh, yes")
    with pipe.open("w") as slow:
        handled(trusted, "O.K.")
        slow.write("all of it")
    assert outcomes(trusted, 1) == ["answered"]
    assert trusted.answer == ["Finished."]
    assert len(brain.requests) == 2 and "all of it" in last_message(brain.requests[-1])


def test_a_second_yes_does_not_agree_to_the_next_action(trusted, brain, tmp_path):
    (other := tmp_path / "other").mkdir()
    brain.script += [act(tmp_path), act(other), says("One of two.")]
    trusted.say("do both chores").hears("confirm")
    second = Held(trusted, "sure thing")
    trusted.say("yes").hears("confirm")
    second.release()
    eventually(lambda: len(trusted.messages("ovos.utterance.handled")) >= 2)
    assert trusted.ask("no") == ["One of two."]
    assert (runs(tmp_path), runs(other)) == (1, 0)


def test_a_late_yes_stops_no_turn_and_the_action_is_offered_again(trusted, brain, tmp_path):
    go = threading.Event()
    brain.script += [act(tmp_path), says("Left."), says(go, "Austen."), says("It is made.")]
    trusted.say("do the chore").hears("confirm")
    trusted.client.wait_for(TURN_DONE, trusted.session, timeout=REPLY_SECONDS + 60)
    trusted.say("who wrote Emma")
    eventually(lambda: len(brain.requests) == 3)
    handled(trusted, "absolutely")
    go.set()
    offer = trusted.hears("confirm")["utterance"]
    assert offer.startswith("That wasn't done.") and offer.endswith("Shall I do it now?")
    assert "mktemp" in offer and trusted.answer[0] == "Austen." and not runs(tmp_path)
    assert trusted.ask("yes") == ["It is made."]
    assert outcomes(trusted, 3) == ["answered"] * 3 and runs(tmp_path) == 1


def test_a_yes_that_a_question_passed_inside_core_is_not_lost(trusted, brain, tmp_path):
    brain.script += [act(tmp_path), says("Austen."), says("It is made.")]
    trusted.say("do the chore").hears("confirm")
    yes = Held(trusted, "go ahead")
    trusted.say("ask the agent who wrote Emma").hears()
    yes.release()
    trusted.hears("confirm")
    assert trusted.ask("yes") == ["It is made."] and runs(tmp_path) == 1


def test_a_satellites_yes_counts_once_the_question_has_played_there(trusted, brain, tmp_path):
    trusted.ask("good morning")
    play(trusted, trusted.speech()[0])
    brain.script += [act(tmp_path), says("It is made.")]
    trusted.say("do the chore").hears("confirm")
    speech = trusted.client.speech(trusted.session, trusted.since)
    handled(trusted, "yes")
    assert status(trusted)["turns"] == 1 and not runs(tmp_path)
    for sentence in speech:
        play(trusted, sentence)
    assert trusted.ask("yes") == ["It is made."] and runs(tmp_path) == 1


@pytest.mark.parametrize("stops", [["stop"], ["stop", "stop"], ["stop everything"], []])
def test_a_stop_ends_a_question_that_core_still_holds_and_the_next_lives(room, brain, stops):
    question = Held(room, "tell me a tale")
    for words in stops:
        room.say(words)
        # The testing channel gives a second stop to its own stop service.
        eventually(
            lambda: room.messages(f"{SKILL_ID}.stop.response") or room.messages("stop:skill")
        )
    if not stops:
        room.client.emit("mycroft.stop", context=room.client.context(room.session))
        room.wait_for(f"{SKILL_ID}.stop.response")
    question.release()
    assert outcomes(room, 1) == ["stopped"] and not brain.requests
    assert room.ask("who wrote Emma") == ["You said who wrote Emma."]


@pytest.mark.parametrize("words", ["stop", "stop working on that", "stop everything"])
def test_cores_own_stop_arrives_late_and_the_next_question_lives(any_room, brain, words):
    go = threading.Event()
    brain.script += [[HANG], says(go, "Austen.")]
    since = any_room.say("tell me a tale").since
    eventually(lambda: brain.requests)
    stop = Held(any_room, words)
    any_room.say("who wrote Emma")
    eventually(lambda: len(brain.requests) == 2)
    stop.release()
    any_room.wait_for(f"{SKILL_ID}.stop.response")
    go.set()
    assert outcomes(any_room, 2, since) == ["stopped", "answered"]


def test_of_two_questions_that_pass_each_other_the_newer_is_answered(room, brain):
    go = threading.Event()
    brain.script.append(says(go, "Austen."))
    older = Held(room, "tell me a tale")
    room.say("who wrote Emma")
    eventually(lambda: brain.requests)
    older.release()
    assert outcomes(room, 1) == ["stopped"]
    go.set()
    assert outcomes(room, 2) == ["stopped", "answered"]
    assert room.answer == ["Austen."] and len(brain.requests) == 1


def test_a_session_that_may_no_longer_use_memories_hears_none(home, trusted, brain):
    brain.script += [calls("remember", fact="the gate code is 4417"), says("Noted.")]
    trusted.ask("remember that the gate code is 4417")
    assert "4417" in trusted.ask("how did you get that")[0]
    brain.script.clear()
    configure(home, trusted_sessions=[name for name in TRUSTED if name != trusted.session])
    for room in (trusted, Room(home)):
        assert "4417" not in room.ask("how did you get that")[0]
        room.ask("say that again")
        assert "4417" not in str(brain.requests[-1])
