"""The table of a turn's states, and the turns that follow it under any order of utterances."""

import random
import time
from collections import Counter
from itertools import product

import pytest

from ovos_skill_agent.agent.brain import Text
from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import Assessment, Toolbox
from ovos_skill_agent.voice import asking, filler, speaker, turn
from ovos_skill_agent.voice.states import REACTIONS, Cue, Phase, Reaction
from support.house import GatedBrain, House
from support.real import eventually


def test_the_table_is_whole_and_only_a_yes_to_a_heard_question_approves():
    assert set(REACTIONS) == set(product(Phase, Cue))
    agreeing = {key for key, reaction in REACTIONS.items() if reaction is Reaction.AGREE}
    assert {key for key in agreeing if key[0] is not Phase.WAITING_TO_GO_ON} == {
        (Phase.WAITING_FOR_YES, Cue.YES),
        (Phase.WAITING_FOR_YES, Cue.YES_AND),
        (Phase.WAITING_FOR_YES, Cue.LATE_YES),
    }


class Chores(Toolbox, GatedBrain):
    """A brain that wants a chore done for each question, and the tool that does it."""

    id = "chores"

    def __init__(self):
        GatedBrain.__init__(self)
        self.done = Counter()
        self._tools = [tool(self.chore, acts=True)]

    def tools(self):
        return self._tools

    def chore(self, name: str) -> str:
        """Do a chore."""
        self.done[name] += 1
        time.sleep(0.002)
        self.gate.wait()
        return "done"

    def stream(self, request, cancel):
        last = request.messages[-1]
        wanted = last.role == "user" and last.content.startswith("job")
        yield ToolCall("chore", {"name": last.content}) if wanted else Text("Fine.")


@pytest.fixture
def house(monkeypatch):
    monkeypatch.setattr(speaker, "_CHARS_PER_SECOND", 1e6)
    monkeypatch.setattr(filler, "FIRST_SECONDS", 60)
    for patience in ("_ACTION_SECONDS", "_HANDOVER_SECONDS"):
        monkeypatch.setattr(turn, patience, 20)
    house = House()
    agent = house.agents.current.agent
    house.brain = agent.brain = Chores()
    agent.toolboxes.append(house.brain)
    yield house
    house.rooms.close()
    house.agents.close()


def ends(house):
    done = [each for each in house.messages if each.msg_type == turn.TURN_DONE]
    return Counter(each.context["said"] for each in done)


def awaited(house):
    """The job whose confirmation is waiting for its yes."""
    with house.rooms._lock:
        now = house.rooms.turn("default")
        if now and now.phase(time.monotonic()) is Phase.WAITING_FOR_YES:
            text = [text for dialog, text, _ in house.speech if dialog == "confirm"][-1]
            return next(word.strip(".") for word in text.split() if word.startswith("job"))
    return None


@pytest.mark.parametrize("seed", range(25))
def test_any_order_gives_one_outcome_a_turn_and_each_approved_action_once(house, seed):
    dice = random.Random(seed)
    questions, held, may_run, approved = [], [], set(), set()
    for step in range(40):
        kind = dice.choices(["question", "yes", "no", "stop", "release"], [4, 6, 1, 1, 2])[0]
        words = f"agent job{step}" if kind == "question" else kind
        questions += [words] * (kind == "question")
        # With the lock held, no turn moves on between the look and the utterance.
        with house.rooms._lock:
            job = awaited(house)
            if kind in ("no", "stop"):
                approved &= set(house.brain.done)  # either takes a yes back
            if kind == "release":
                if held:
                    house.rooms.hear(held.pop(dice.randrange(len(held))))
            elif kind == "stop":
                house.rooms.stop("default")
            else:
                may_run |= {job} if kind == "yes" else set()
                if kind != "no" and dice.random() < 0.25:
                    held.append(house.utterance(words))
                else:
                    house.say(words)
                    approved |= {job} if kind == "yes" and job else set()
        time.sleep(dice.choice([0, 0.001, 0.01]))
    eventually(lambda: approved <= set(house.brain.done))
    house.rooms.stop("default")
    for said in held:
        house.rooms.hear(said)
    eventually(lambda: set(questions) <= set(ends(house)) and not house.rooms.count()["turns"])
    assert [ends(house)[question] for question in questions] == [1] * len(questions)
    assert set(house.brain.done) <= may_run and set(house.brain.done.values()) <= {1}


def test_a_question_straight_after_a_yes_lets_the_action_finish(house):
    house.say("job1")
    eventually(lambda: awaited(house))
    first = house.rooms.turn("default")
    with house.rooms._lock:
        house.say("yes")
        house.say("who wrote Emma")
    assert house.outcomes(2) == ["stopped", "answered"]
    assert house.brain.done == {"job1": 1} and not first._run.turn.steps[0].outcome.error
    assert house.dialogs == ["confirm", "report", None]
    assert house.speech[1][1] == "This is done: chore, name: job1."


def test_a_no_straight_after_a_yes_takes_it_back(house):
    house.say("job1")
    eventually(lambda: awaited(house))
    with house.rooms._lock:
        house.say("yes")
        house.say("no")
    assert house.outcomes(1) == ["stopped"] and not house.brain.done


def test_a_yes_after_the_wait_asks_again_and_a_stop_takes_that_back(house, monkeypatch):
    monkeypatch.setattr(asking, "REPLY_SECONDS", 0)
    house.say("job1")
    house.outcomes(1)
    house.say("yes")
    house.outcomes(2)
    assert house.dialogs == ["confirm", None, "confirm"] and not house.brain.done
    house.rooms.stop("default")
    house.say("yes")
    house.outcomes(3)
    assert house.dialogs[3:] == [None] and not house.brain.done


def asked(house, job="job1"):
    house.say(job)
    eventually(lambda: awaited(house))


@pytest.mark.parametrize(
    "reply", ["Yes, I'd like that very much", "yes, that's what I said", "okay, do it please"]
)
def test_a_yes_is_known_by_its_meaning(house, reply):
    asked(house)
    house.say(reply)
    assert house.outcomes(1) == ["answered"] and house.brain.done == {"job1": 1}


@pytest.mark.parametrize("doubt", ["yes, but not that one", "maybe", "keep going"])
@pytest.mark.parametrize(("then", "runs"), [("yes", 1), ("no", 0), ("I guess so", 0)])
def test_in_doubt_it_asks_once_more(house, doubt, then, runs):
    asked(house)
    assert house.rooms.offer(house.utterance(doubt))
    house.say(doubt)
    eventually(lambda: house.dialogs == ["confirm", "confirm"] and awaited(house))
    assert house.speech[1][1] == f"Please say yes or no. {house.speech[0][1]}"
    house.say(then)
    assert house.outcomes(1) == ["answered"] and house.brain.done["job1"] == runs
    assert house.dialogs.count("confirm") == 2


@pytest.mark.parametrize(
    ("words", "is_ours", "answer"),
    [
        ("who wrote Emma", False, None),
        ("start over", True, "started_over"),
        ("no, the other one", True, None),
    ],
)
def test_a_new_request_ends_the_question_unsaid_and_is_served(house, words, is_ours, answer):
    asked(house)
    assert house.rooms.offer(house.utterance(words)) is is_ours
    house.say(words)
    assert house.outcomes(2) == ["stopped", "answered"]
    assert house.dialogs == ["confirm", answer] and not house.brain.done


def test_after_a_request_for_another_skill_no_yes_is_taken_for_ours(house):
    asked(house)
    assert not house.rooms.offer(house.utterance("cancel my alarm for tomorrow"))
    assert not house.rooms.offer(house.utterance("yes"))
    assert house.outcomes(1) == ["stopped"]
    assert house.dialogs == ["confirm"] and not house.brain.done


def test_an_act_is_reported_though_the_question_about_the_next_one_lapses(house):
    both = [ToolCall("chore", {"name": name}) for name in ("job1", "job2")]
    house.brain.stream = lambda request, cancel: iter(both)
    asked(house)
    house.say("yes")
    eventually(lambda: awaited(house) == "job2")
    house.rooms.offer(house.utterance("what time is it"))
    house.outcomes(1)
    assert house.speech[-1][:2] == ("report", "This is done: chore, name: job1.")


@pytest.mark.parametrize(
    ("words", "said"),
    [("no", ["I can't tell whether this worked: chore, name: job1."]), ("stop", [])],
)
def test_an_act_that_is_cut_short_is_not_passed_over_unless_quiet_is_wanted(house, words, said):
    house.brain.gate.clear()
    asked(house)
    house.say("yes")
    eventually(lambda: house.brain.done)
    house.say(words)
    assert house.outcomes(1) == ["stopped"]
    house.brain.gate.set()
    assert [text for _, text, _ in house.speech[1:]] == said


def test_a_late_yes_runs_the_call_as_it_was_prepared(house, monkeypatch):
    nearest = ["job7"]

    def assess(arguments, context):
        name = arguments["name"].replace("job-nearest", nearest[0])
        return Assessment(description=f"Do {name}.", arguments={"name": name})

    house.brain._tools = [tool(house.brain.chore, acts=True, assess=assess)]
    with monkeypatch.context() as hasty:
        hasty.setattr(asking, "REPLY_SECONDS", 0)
        house.say("job-nearest")
        house.outcomes(1)
    nearest[0] = "job8"
    house.say("yes")
    eventually(lambda: awaited(house) == "job7")
    house.say("yes")
    house.outcomes(2)
    assert house.brain.done == {"job7": 1}


def test_a_new_time_in_place_of_a_yes_moves_the_action_to_that_time(house):
    house.configure(toolboxes=["ovos-later-tools"])
    agent = house.agents.current.agent
    agent.brain = house.brain
    agent.toolboxes.append(house.brain)
    asked(house)
    house.say("no, tomorrow at eight in the evening")
    eventually(lambda: house.dialogs == ["confirm", "confirm"] and awaited(house))
    assert "tomorrow at 8" in house.speech[1][1].lower()
    house.say("yes")
    assert house.outcomes(2) == ["stopped", "answered"] and not house.brain.done
    assert "job1" in agent.call("list_plans", {}).spoken
