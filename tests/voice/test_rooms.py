"""What is hard to bring about through a whole OVOS: a loading model, limits, exact timing."""

import threading
import time
from types import SimpleNamespace

import pytest

from ovos_skill_agent import Asker, tool
from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.history import Conversation, Step
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.preparing import prepare
from ovos_skill_agent.agent.results import Outcome
from ovos_skill_agent.agent.tools import Tool, ToolContext
from ovos_skill_agent.voice import explain, filler, speaker, turn
from ovos_skill_agent.voice.screen import Screen
from support.bench import Given
from support.house import House
from support.household import NO_TOOLS
from support.lamps import Lamps
from support.real import eventually
from support.scripted import ScriptedBrain, calls, last_message, says


@pytest.fixture
def house(monkeypatch):
    monkeypatch.setattr(filler, "FIRST_SECONDS", 60)
    monkeypatch.setattr(turn, "_HANDOVER_SECONDS", 20)
    house = House()
    yield house
    house.rooms.close()
    house.agents.close()


def test_a_loading_model_says_so_and_then_answers(house):
    house.brain.state = BrainState.LOADING
    house.say("who wrote Emma")
    assert house.outcomes(1) == ["answered"]
    assert house.dialogs == ["model_loading", None]


def test_a_downloading_model_says_so_and_ends_the_turn(house):
    house.brain.state = BrainState.DOWNLOADING
    house.say("who wrote Emma")
    assert house.outcomes(1) == ["failed"]
    assert house.dialogs == ["model_downloading"]


@pytest.fixture
def hasty(monkeypatch, house):
    monkeypatch.setattr(speaker, "_CHARS_PER_SECOND", 10_000)
    monkeypatch.setattr(filler, "FIRST_SECONDS", 0.01)
    monkeypatch.setattr(filler, "AGAIN_SECONDS", 0.01)
    house.brain.gate.clear()


def test_fillers_vary_and_give_up(house, hasty):
    house.say("ponder")
    eventually(lambda: len(house.speech) == 3)
    time.sleep(0.2)
    assert house.dialogs == ["one_moment", "still_working", "still_working"]
    assert len({text for _, text, _ in house.speech}) == 3


@pytest.mark.parametrize(
    ("waits", "patience"),
    [
        ([], 2),
        ([0.3, 0.4], 2),
        ([2.5, 3.5, 3], 4.5),
        ([2.5, 3.5, 40], 4.5),
        ([9, 3, 12], 2),
        ([20] * 50 + [3] * 5, 4),
    ],
)
def test_filler_is_due_when_the_answer_is_overdue_or_far_off(waits, patience):
    pace = filler.Pace()
    for wait in waits:
        pace.note(wait)
    assert pace.patience == patience


def test_a_wait_that_is_usual_on_this_device_gets_no_filler(house, hasty, monkeypatch):
    late = [0]
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + late[0])
    monkeypatch.setattr(filler, "time", clock)
    monkeypatch.setattr(filler, "AGAIN_SECONDS", 600)
    monkeypatch.setattr(filler, "_SHORT_WAIT_SECONDS", 600)
    house.say("ponder", "hall")
    eventually(lambda: house.dialogs)
    late[0] = 60
    house.brain.gate.set()
    house.outcomes(1)
    house.speech.clear()
    late[0] = 0
    house.brain.gate.clear()
    house.say("ponder", "shed")
    time.sleep(0.1)
    house.brain.gate.set()
    house.outcomes(2)
    assert house.dialogs == [None]


def test_no_filler_follows_another_skills_speech(house, hasty):
    with house.agents._lock:  # the turn waits for its agent
        house.say("ponder")
        house.rooms.turn("default").others_spoke()
    time.sleep(0.8)
    assert house.dialogs == []


def test_the_old_agent_closes_when_its_last_turn_ends(house):
    old = house.brain
    old.gate.clear()
    house.say("ponder")
    eventually(lambda: house.agents.current.users == 2)
    new = house.configure(system_prompt="Be brief.")
    assert old.closed == 0
    old.gate.set()
    assert house.outcomes(1) == ["answered"]
    assert (old.closed, new.closed) == (1, 0)


def test_past_the_limit_of_sessions_the_oldest_idle_one_is_forgotten(house, monkeypatch):
    monkeypatch.setattr(limits, "SESSIONS", 3)
    for number, session in enumerate("abcad", 1):
        house.say("who wrote Emma", session)
        house.outcomes(number)
    assert [session for session in "abcd" if house.rooms.turn(session)] == ["a", "c", "d"]


def test_an_overlong_question_is_refused(house):
    house.say("word " * limits.QUESTION_CHARS)
    assert house.outcomes(1) == ["failed"]
    assert house.dialogs == ["error_too_long"]


def test_a_flood_of_questions_and_stops_ends_every_turn_once(house):
    house.brain.gate.clear()

    def pester(session):
        for number in range(20):
            house.say("ponder", session)
            if number % 3 == 0:
                house.rooms.stop(session)

    threads = [threading.Thread(target=pester, args=(f"s{n % 3}",)) for n in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    house.rooms.close()
    assert len(house.outcomes(120)) == 120
    eventually(lambda: not [t for t in threading.enumerate() if t.name.startswith("agent turn")])
    assert house.agents.current.users == 1


def test_the_stop_that_ovos_sends_after_ours_spares_the_next_question(house):
    house.brain.gate.clear()
    house.say("ponder")
    house.rooms.stop_early("default", at := time.monotonic())
    house.say("who wrote Emma")
    assert house.rooms.stop("default", at)
    house.brain.gate.set()
    assert house.outcomes(2) == ["stopped", "answered"]


def test_a_sentence_that_starts_to_play_after_a_stop_is_hushed(house):
    house.rooms.local_player.runs = True
    house.say("who wrote Emma")
    house.outcomes(1)
    house.rooms.stop("default")
    house.rooms.turn("default").speaker.began(house.speech[0][2])
    assert house.topics.count(speaker.HUSH) == 2


def test_an_audio_service_that_has_gone_holds_up_only_one_sentence(house, monkeypatch):
    monkeypatch.setattr(speaker, "_SYNTHESIS_SECONDS", 0.01)
    house.rooms.local_player.runs = True
    house.brain.reply_text = "One. Two. Three."
    house.say("count")
    assert house.outcomes(1) == ["answered"]
    assert len(house.speech) == 3 and not house.rooms.local_player.runs


def test_a_yes_to_a_question_that_has_not_begun_to_play_is_ignored(house):
    house.brain.reply_text = "One. Two. Three. Four. Five. Six."
    house.say("count")
    eventually(lambda: "offer_more" in house.dialogs)
    house.rooms.local_player.runs = True
    house.say("yes")
    house.rooms.turn("default").speaker.began(house.speech[-1][2])
    house.say("no")
    house.outcomes(1)
    assert house.dialogs[-1] == "offer_more"


@pytest.mark.parametrize(
    ("reply", "done", "dialogs"),
    [
        ("yes, and tell me a joke", ["fed"], ["confirm"]),
        ("yes please and what is a quasar", ["fed"], ["confirm"]),
        ("yes, and do it at seven", [], ["confirm", "confirm"]),
        ("yes, and only a little", [], ["confirm", "confirm"]),
    ],
)
def test_a_yes_with_a_further_request_gets_both_in_their_order(house, reply, done, dialogs):
    acts = []

    def feed_fish() -> str:
        """Feed the fish."""
        acts.append("fed")
        return "fed"

    with ScriptedBrain(calls("feed_fish"), says("Fed."), says("Here.")) as brain:
        house.agents.apply({"api_url": brain.url, **NO_TOOLS}, False, Asker())
        house.agents.current.agent.toolboxes.append(Given(tool(feed_fish, acts=True)))
        house.say("feed the fish")
        eventually(lambda: house.rooms.expects(house.utterance("yes")) and house.dialogs)
        assert house.rooms.offer(house.utterance(reply))
        house.say(reply)
        eventually(lambda: house.speech[-1][1] == "Here." or house.dialogs.count("confirm") == 2)
        assert acts == done and list(filter(None, house.dialogs)) == dialogs
        if done:
            assert [text for _, text, _ in house.speech[1:]] == ["Fed.", "Here."]
            assert "yes" not in last_message(brain.requests[-1])


def test_start_over_reaches_the_context_plugin(house):
    forgotten = []

    class Context:
        forget = staticmethod(forgotten.append)

    house.agents.current.agent.context = Context()
    house.say("start over", "study")
    house.outcomes(1)
    assert forgotten == ["study"]


def test_the_screen_shows_no_markup():
    shown = []
    Screen(lambda *texts: shown.extend(texts), "<b>", "en-US").said("<img src=x> &lt; R&D")
    assert shown == ["‹img src=x› & lt; R&D", "‹b›"]


def test_many_unknown_tools_are_counted_and_not_all_named():
    tools = [Tool(f"water_bed_{n}", "", {}, print, toolbox="garden") for n in range(30)]
    said = explain.abilities(tools, "en-US")
    assert "water bed 5" in said and "water bed 6" not in said and "24 more" in said


def test_a_confirmation_says_nested_arguments_whole_and_without_json():
    arguments = {"rooms": ["hall", "den"], "state": {"is_on": True}}
    said = prepare(Tool("set_lights", "", {}, print), arguments, ToolContext()).description
    assert "rooms: hall, den, state: is on: true" in said


def test_an_account_names_an_argument_unless_the_name_of_the_tool_has():
    conversation = Conversation()
    made, _ = conversation.begin("water the beds")
    call = ToolCall("open_valve", {"valve": "north", "minutes": 5, "note": None})
    made.add_step(Step(call, Outcome(call, "")))
    assert explain.account(conversation, "en-US") == "I used open valve, with north, minutes 5."


def test_an_account_tells_failed_and_interrupted_calls_apart():
    conversation = Conversation()
    made, _ = conversation.begin("water the beds")
    call = ToolCall("open_valve", {"bed": 2})
    made.add_step(Step(call, Outcome(call, "", error="stuck")))
    made.add_step(Step(call))
    said = explain.account(conversation, "en-US")
    assert said.index("didn't go through") < said.index("was stopped")


@pytest.mark.parametrize(("between", "lit"), [([], False), (["start over"], True)])
def test_undo_outlasts_the_conversation_but_not_a_fresh_start(house, between, lit):
    with ScriptedBrain() as brain:
        settings = {"api_url": brain.url, "model_size": "small", "context_ttl": 0, **NO_TOOLS}
        house.agents.apply(settings, False, Asker())
        house.agents.current.agent.toolboxes.append(lamps := Lamps())
        for count, words in enumerate(["turn on the desk lamp", *between, "undo that"], 1):
            house.say(words)
            house.outcomes(count)
    assert lamps.switched[0] == ("desk", True) and lamps.lit["desk"] == lit
