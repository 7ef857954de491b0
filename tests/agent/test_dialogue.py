"""The router and the dialogue, with a toolbox of the test's own and any model."""

from contextlib import contextmanager

import pytest

from ovos_skill_agent import Conversation, tool
from ovos_skill_agent.agent import dialogue
from ovos_skill_agent.agent.claims import Sure
from ovos_skill_agent.agent.events import Routed
from ovos_skill_agent.speech.phrases import lines
from support.bench import bench, said
from support.lamps import Lamps
from support.scripted import calls, says

SIZES = pytest.mark.parametrize("size", ["small", "capable"])


class Talk:
    def __init__(self, agent, brain, lamps):
        self.agent, self.brain, self.lamps = agent, brain, lamps
        self.conversation, self.questions = Conversation(), []

    def __call__(self, text, yes=False):
        def approve(approval):
            self.questions.append(approval.question("en"))
            return yes

        self.events = list(self.agent.ask(text, self.conversation, approve=approve))
        return " ".join(said(self.events))


@contextmanager
def talking(size, *script, **settings):
    with bench(*script, model_size=size, **settings) as (agent, brain):
        agent.toolboxes.append(lamps := Lamps())
        yield Talk(agent, brain, lamps)


def turns_on(name, size):
    """What a capable model writes for a command that code reads for a small one."""
    return [calls("lamp", name=name, on=True), says("So.")] if size == "capable" else []


def dialog(name):
    return " ".join(lines("en", f"{name}.dialog"))


def test_the_choice_and_its_reason_come_first_and_are_the_same_for_the_stage():
    with talking("small", says("Paris.")) as talk:
        route = talk.agent.route("turn on the desk lamp", hurried=True)
        assert route.sure is Sure.MUST and talk.lamps.switched == []
        talk("turn on the desk lamp")
        assert (
            talk.events[0] == Routed("code", "lamps: a command") == Routed(route.by, route.reason)
        )
        talk("what is the capital of France")
        assert talk.events[0].by == "model"


@SIZES
@pytest.mark.parametrize("words", ["undo that", "never mind", "forget it"])
def test_the_last_change_is_taken_back_without_a_model(size, words):
    with talking(size, *turns_on("desk", size)) as talk:
        talk("turn on the desk lamp")
        asked = len(talk.brain.requests)
        assert talk(words) == "The desk lamp is off."
        assert len(talk.brain.requests) == asked and talk.events[0].by == "dialogue"


def test_an_undo_is_not_undone_by_the_next():
    with talking("small") as talk:
        talk("turn on the desk lamp")
        talk("undo that")
        assert talk("undo that") == dialog("nothing_to_undo")
        assert talk.lamps.switched == [("desk", True), ("desk", False)]


@SIZES
def test_never_mind_reaches_back_one_request_and_undo_further(size):
    with talking(size, *turns_on("desk", size), says("Paris.")) as talk:
        talk("turn on the desk lamp")
        talk("what is the capital of France")
        assert talk("never mind") == dialog("left_undone") and talk.lamps.lit["desk"]
        talk("undo")
        assert not talk.lamps.lit["desk"]


def test_what_was_done_long_ago_is_neither_it_nor_undone(monkeypatch):
    with talking("small") as talk:
        talk("turn on the desk lamp")
        assert talk.agent.route("turn it off", talk.conversation).calls
        monkeypatch.setattr(dialogue, "LASTS_SECONDS", 0)
        assert not talk.agent.route("turn it off", talk.conversation).calls
        assert talk("undo that") == dialog("nothing_to_undo")


def test_another_conversation_undoes_nothing_of_this_one():
    with talking("small") as talk:
        talk("turn on the desk lamp")
        assert said(talk.agent.ask("undo that")) == [dialog("nothing_to_undo")]


def test_an_act_with_no_way_back_is_not_said_to_be_left_undone():
    def ring() -> None:
        """Ring the bell."""

    tools = [tool(ring, acts=True, harmless=True)]
    with talking("small", calls("ring"), says("So."), tools=tools) as talk:
        talk("ring the bell please")
        assert talk("never mind") == dialog("cannot_undo")


@SIZES
def test_the_answer_to_a_question_finishes_the_request(size):
    script = [calls("lamp", name="", on=True), says("Which one?")] * (size == "capable")
    with talking(size, *script) as talk:
        assert talk("turn on the lamp").startswith("Which") and talk.lamps.switched == []
        assert talk("the floor one") == "The floor lamp is on."


@SIZES
def test_a_correction_undoes_the_wrong_act_and_does_the_right_one(size):
    with talking(size, *turns_on("desk", size)) as talk:
        talk("turn on the desk lamp")
        answer = talk("no, I meant the floor lamp")
        assert answer == "The desk lamp is off. The floor lamp is on."
        talk("undo that")
        assert talk.lamps.lit == {"desk": False, "floor": False}


@SIZES
def test_a_correction_that_changes_nothing_is_not_said_to_be_done(size):
    with talking(size, *turns_on("desk", size), says("Turned on the porch lamp.")) as talk:
        talk("turn on the desk lamp")
        assert talk("no, I meant the porch") in (dialog("not_corrected"), dialog("could_not"))


@SIZES
@pytest.mark.parametrize("condition", ["if it rains", "while I'm away", "unless Ann is asleep"])
def test_an_act_under_a_condition_is_never_done_at_once(size, condition):
    with talking(size, calls("lamp", name="desk", on=True), says("Done.")) as talk:
        assert talk(f"turn on the desk lamp {condition}", yes=True) == dialog("cannot_wait")
        assert talk.lamps.switched == [] and talk.questions == []


def test_a_capable_model_that_has_looked_may_offer_a_conditional_act():
    def weather() -> str:
        """The weather."""
        return "rain"

    script = calls("weather"), calls("lamp", name="desk", on=True), says("So.")
    with talking("capable", *script, tools=[tool(weather, acts=False)]) as talk:
        talk("turn on the desk lamp if it rains", yes=True)
        assert talk.questions == ["Switch the desk lamp on?"] and talk.lamps.lit["desk"]


@SIZES
@pytest.mark.parametrize("when", ["at seven", "at five to midnight", "a week from Friday"])
def test_what_is_for_later_is_not_done_now_where_nothing_can_plan(size, when):
    with talking(size, calls("lamp", name="desk", on=True), says("Done.")) as talk:
        assert talk(f"turn on the desk lamp {when}") == dialog("cannot_plan")
        assert talk.lamps.switched == []


@SIZES
def test_a_command_that_code_reads_owes_nothing_to_outside_text(size):
    with talking(size, *turns_on("desk lamp", size)) as talk:
        talk.conversation.holds_outside_text = True
        talk("turn on the desk lamp")
        assert talk.questions == [] and talk.lamps.lit["desk"]


def test_any_other_call_in_that_turn_still_needs_a_yes():
    with talking("capable", *turns_on("floor", "capable")) as talk:
        talk.conversation.holds_outside_text = True
        talk("turn on the desk lamp")
        assert talk.questions == ["Switch the floor lamp on?"] and talk.lamps.switched == []
