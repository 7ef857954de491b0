"""How much of a conversation a small model is shown."""

from dataclasses import replace

import pytest

from ovos_skill_agent.agent.brain import Request
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.messages import Message, ToolCall, assistant, user
from ovos_skill_agent.agent.permission import DENIED
from ovos_skill_agent.agent.profile import SMALL
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.brains.recent import with_recent_history
from support.bench import bench
from support.scripted import says


def shown(history, now=None, lang="en-US"):
    now = now or [user("next")]
    request = Request("", messages=[*history, *now], earlier=len(history), asker=Asker(lang=lang))
    return list(with_recent_history(replace(request, profile=SMALL)).messages)


def called(result):
    call = ToolCall("look", {})
    return [Message("assistant", calls=(call,)), Message("tool", result, answers=call)]


@pytest.mark.parametrize(("small", "sizes", "cuts"), [(True, (2, 6), 8), (False, (2, 20), 3)])
def test_a_long_conversation_seldom_changes_how_its_prompt_begins(small, sizes, cuts):
    conversation = Conversation()
    size = "small" if small else "capable"
    with bench(respond=lambda _: says("Fine."), model_size=size) as (agent, brain):
        for number in range(45):
            list(agent.ask(f"question {number}", conversation))
    asked = [
        [message["content"] for message in request["messages"] if message["role"] == "user"]
        for request in brain.requests[2:]
    ]
    earlier = [len(questions) - 1 for questions in asked]
    assert (min(earlier), max(earlier)) == sizes
    assert len({questions[0] for questions in asked}) == 1 + cuts
    assert asked[-1][-3:] == ["question 42", "question 43", "question 44"]


@pytest.mark.parametrize(
    ("lang", "reply"),
    [
        ("en-US", [assistant("I’m sorry, but I can’t assist with that.")]),
        ("en-US", [*called("Error: no such unit"), assistant("Sorry, that failed.")]),
        ("de-DE", [assistant("Dabei kann ich nicht helfen.")]),
        ("de-DE", [assistant("I cannot help with that.")]),
    ],
)
def test_a_refused_turn_is_left_out(lang, reply):
    before = [user("hello"), assistant("Hello.")]
    assert shown([*before, user("do it"), *reply], lang=lang) == [*before, user("next")]


@pytest.mark.parametrize(
    "reply",
    [
        [assistant("I'm sorry to hear that.")],
        [assistant("I can't tell without the city. Which is it?")],
        [*called(f"Error: {DENIED}"), assistant("I left it.")],
        [*called("Added."), assistant("Added, but I can't order it.")],
    ],
)
def test_a_turn_that_a_follow_up_may_need_stays(reply):
    assert shown([user("do it"), *reply]) == [user("do it"), *reply, user("next")]


def test_the_steps_of_the_present_turn_all_stay():
    steps = [user("try"), assistant("I can't.")] * 9
    assert shown([], steps) == steps
