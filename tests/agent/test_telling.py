"""What was done is said, and nothing else is said to be done."""

import threading

import pytest

from ovos_skill_agent import Conversation, ToolError, tool
from ovos_skill_agent.agent.errors import Reason
from ovos_skill_agent.agent.events import Failed
from ovos_skill_agent.agent.vetting import pretends
from ovos_skill_agent.speech.phrases import lines
from support.bench import bench, failure, said
from support.lamps import Lamps
from support.scripted import HANG, RESET, Status, calls, says
from support.timeouts import time_out_only_while

SIZES = pytest.mark.parametrize("size", ["small", "capable"])
DEATHS = pytest.mark.parametrize("death", [[Status(401)], [RESET], [HANG]])


def door(work=lambda: None):
    def unlock(door: str) -> None:
        """Unlock a door."""
        work()

    return tool(unlock, acts=True)


def yes(approval):
    return True


@SIZES
@DEATHS
def test_an_act_is_told_though_the_brain_then_fails(size, death, monkeypatch):
    script = calls("unlock", door="front"), *[death] * 3
    with bench(*script, tools=[door()], timeout=1, model_size=size) as (agent, brain):
        time_out_only_while(monkeypatch, lambda: brain.hanging)
        events = list(agent.ask("unlock the front door", approve=yes))
    assert said(events) == ["This is done: unlock, door: front."]
    assert isinstance(events[-2], Failed)


@pytest.mark.parametrize("loop", ["native-toolcall", "reflexion"])
def test_a_tool_that_words_its_result_is_heard_in_those_words(loop):
    script = calls("lamp", name="desk", on=True), [Status(401)]
    with bench(*script, loop=f"ovos-{loop}-loop") as (agent, _):
        agent.toolboxes.append(Lamps())
        assert said(agent.ask("some light on my desk, please")) == ["The desk lamp is on."]


@pytest.mark.parametrize("then", [[Status(401)], says("Done, it's unlocked.")])
def test_an_act_that_never_returns_is_said_to_be_unknown(then, monkeypatch):
    frozen, thaw = threading.Event(), threading.Event()
    script = calls("unlock", door="front"), then
    with bench(*script, tools=[door(lambda: frozen.set() or thaw.wait())], timeout=1) as (
        agent,
        brain,
    ):
        time_out_only_while(monkeypatch, lambda: frozen.is_set() and len(brain.requests) == 1)
        events = list(agent.ask("unlock the front door", approve=yes))
    thaw.set()
    assert said(events) == ["I can't tell whether this worked: unlock, door: front."]


def jam():
    raise ToolError("it is jammed")


@SIZES
@pytest.mark.parametrize(
    ("work", "approve", "answer"),
    [(jam, yes, "This didn't work: unlock, door: front."), (print, None, "Okay, I won't.")],
)
def test_an_act_that_failed_or_had_a_no_is_never_said_as_done(size, work, approve, answer):
    script = calls("unlock", door="front"), says("I've unlocked the front door.")
    with bench(*script, tools=[door(work)], model_size=size) as (agent, _):
        assert said(agent.ask("unlock the front door", approve=approve)) == [answer]


def test_a_failure_with_nothing_done_is_only_an_apology():
    with bench([Status(401)], tools=[door()]) as (agent, _):
        events = list(agent.ask("unlock the front door", approve=yes))
    assert said(events) == [] and failure(events).reason is Reason.UNAUTHORIZED


def test_a_small_model_that_talks_nonsense_after_an_act_does_not_deny_it():
    script = calls("unlock", door="front"), says("I used the unlock tool.")
    with bench(*script, tools=[door()], model_size="small") as (agent, _):
        answer = said(agent.ask("unlock the front door", approve=yes))
    assert answer == ["This is done: unlock, door: front."]


def test_a_small_model_does_not_echo_the_report_of_an_earlier_act():
    conversation = Conversation()
    with bench(says("Turned on the porch lamp."), model_size="small") as (agent, _):
        agent.toolboxes.append(Lamps())
        list(agent.ask("turn on the desk lamp", conversation))
        answer = said(agent.ask("the porch as well", conversation))
    assert answer == [*lines("en", "could_not.dialog")]


@pytest.mark.parametrize(
    "reply", ["Think: he likes fruit. An apple.", "Unlock: the door; then the gate."]
)
def test_a_small_models_working_is_never_spoken(reply):
    with bench(says(reply), tools=[door()], model_size="small") as (agent, _):
        assert said(agent.ask("any ideas")) == [*lines("en", "could_not.dialog")]


@pytest.mark.parametrize(
    ("lang", "report", "denial"),
    [
        ("en", "Okay, added flour.", "I couldn't add flour."),
        ("de", "Mehl wurde hinzugefügt.", "Mehl wurde nicht hinzugefügt."),
        ("es", "Hecho.", "No he añadido la harina."),
        ("fr", "C'est fait.", "Je n'ai pas ajouté la farine."),
        ("nl", "Bloem is toegevoegd.", "Bloem is niet toegevoegd."),
        ("pt", "Feito.", "Não adicionei a farinha."),
    ],
)
def test_a_bare_report_is_a_claim_only_where_one_is_due(lang, report, denial):
    assert pretends(report, lang, may_report=True)
    assert not pretends(report, lang, may_report=False)
    assert not pretends(denial, lang, may_report=True)


def test_a_capable_model_does_not_claim_a_command_for_which_it_made_no_call():
    with bench(says("I've turned on the desk lamp.")) as (agent, _):
        agent.toolboxes.append(Lamps())
        assert said(agent.ask("turn on the desk lamp")) == [*lines("en", "could_not.dialog")]
