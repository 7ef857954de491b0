"""The compact protocol, on a scripted server that passes for llama.cpp."""

from contextlib import contextmanager

import pytest

from ovos_skill_agent import Asker, Conversation, tool
from support.bench import bench, results, said
from support.scripted import says

LLAMA_CPP = {"/v1/models": {"data": [{"id": "small", "owned_by": "llamacpp"}]}}
TOOLBOXES = ["ovos-math-tools", "ovos-clock-tools", "ovos-memory-tools"]


@contextmanager
def small_model(*replies, tools=(), **settings):
    settings = {"toolboxes": TOOLBOXES} | settings
    with bench(*map(says, replies), tools=tools, pages=LLAMA_CPP, **settings) as (agent, brain):
        yield agent, brain
        assert agent.brain.protocol == "grammar"


@pytest.mark.parametrize(
    ("reply", "steps", "answer"),
    [
        ('convert(4*9,"feet","yards")', [36, 12], "36 feet is 12 yards."),
        ('convert(6,"feet","inches")/4', [72, 18], "72 divided by 4 is 18."),
        ('convert((1+2)*2,"feet","inches") - 2', [6, 72, 70], "72 minus 2 is 70."),
        ('convert(-40,"celsius","fahrenheit")*-1', [-40, 40], "-40 times -1 is 40."),
    ],
)
def test_arithmetic_in_or_after_a_call_needs_no_further_request(reply, steps, answer):
    with small_model(reply) as (agent, brain):
        events = list(agent.ask("work it out"))
    assert [event.result["result"] for event in results(events)] == steps
    assert said(events) == [answer]
    assert len(brain.requests) == 1


def test_every_example_with_arithmetic_in_it_runs():
    with bench(toolboxes=TOOLBOXES) as (agent, _):
        replies = [
            tool.teaching.short_name + example.written
            for tool in agent.tools()
            for example in tool.teaching.examples
            if example.written
        ]
    assert replies
    with small_model(*replies) as (agent, _):
        for _ in replies:
            assert [event.error for event in results(agent.ask("work it out"))] == ["", ""]


def test_a_call_that_waits_on_a_failed_sum_does_not_run():
    with small_model('convert(1/0,"feet","yards")', "I can't.") as (agent, brain):
        events = list(agent.ask("work it out"))
    assert brain.requests[1]["messages"][-1]["content"].endswith("explain the problem.")
    assert "no number to go on with" in results(events)[1].error
    assert said(events) == ["I can't."]


def test_the_prompt_differs_only_in_its_end_between_questions_and_languages():
    with small_model("One.", "Zwei.") as (agent, brain):
        list(agent.ask("first"))
        list(agent.ask("zweite", asker=Asker(lang="de-DE")))
    first, second = (request["messages"] for request in brain.requests)
    assert len(first) > 40 and first[:-3] == second[:-3]
    assert "German" in second[-3]["content"]


def test_a_follow_up_extends_the_prompt_that_the_server_holds():
    with small_model('calc("6*7")', "Yes.") as (agent, brain):
        conversation = Conversation()
        list(agent.ask("6 boxes of 7", conversation))
        list(agent.ask("really", conversation))
    first, second = (request["messages"] for request in brain.requests)
    assert second[: len(first)] == first
    assert second[len(first)]["content"] == 'calc("6*7")'


def test_no_example_shows_a_tool_that_is_not_loaded():
    with small_model("Hello.", toolboxes=["ovos-clock-tools"]) as (agent, brain):
        list(agent.ask("hello"))
    (request,) = brain.requests
    shown = [one["content"] for one in request["messages"] if one["role"] == "assistant"]
    assert any(text.startswith("date(") for text in shown)
    assert not any("calc" in text or "/" in text for text in shown)


def test_a_tool_without_examples_is_called_by_named_arguments():
    def water_bed(bed: str, minutes: int = 5) -> str:
        """Water a flower bed."""
        return f"{bed}: {minutes}"

    script = 'water_bed(bed="roses",minutes=9)', "It is done."
    with small_model(*script, tools=[tool(water_bed, acts=False)]) as (agent, brain):
        events = list(agent.ask("water the roses"))
    assert results(events)[0].result == "roses: 9"
    assert '"water_bed(" "bed=" string' in brain.requests[0]["grammar"]


@pytest.mark.parametrize(
    ("question", "hint"),
    [
        ("water the flower bed by the shed", "Use water_bed."),
        ("who first sailed round the world", "No tool fits. Answer in plain words."),
    ],
)
def test_a_hint_names_the_tool_whose_words_fit_and_rules_nothing_out(question, hint):
    def water_bed(bed: str) -> str:
        """Water a flower bed."""
        return bed

    tools = [tool(water_bed, acts=False)]
    with small_model("No.", tools=tools, toolboxes=[]) as (agent, brain):
        assert said(agent.ask(question)) == ["No."]
    (request,) = brain.requests
    assert request["messages"][-1]["content"].endswith(f"{question}\n{hint}")
    assert request["grammar"].startswith("root ::= answer | call")


def test_a_follow_up_to_a_call_is_not_told_that_no_tool_fits():
    def water_bed(bed: str) -> str:
        """Water a flower bed."""
        return bed

    script, tools = ('water_bed(bed="roses")', "Done.", "No."), [tool(water_bed, acts=False)]
    with small_model(*script, tools=tools, toolboxes=[]) as (agent, brain):
        conversation = Conversation()
        list(agent.ask("water the roses", conversation))
        list(agent.ask("and the tulips", conversation))
    assert brain.requests[-1]["messages"][-1]["content"] == "and the tulips"


@pytest.mark.parametrize("mark", ["", " ->"])
@pytest.mark.parametrize(
    ("lang", "first", "joint", "rest"),
    [
        ("en-US", "take 6 times 7", ", and then ", "halve it"),
        ("de-DE", "rechne 6 mal 7", " und ", "halbiere das"),
    ],
)
def test_a_second_request_that_the_call_left_is_put_as_a_follow_up(lang, first, joint, rest, mark):
    with small_model(f'calc("6*7"){mark}', 'calc("42/2")') as (agent, brain):
        answer = said(agent.ask(first + joint + rest, asker=Asker(lang=lang)))
    assert len(answer) == 2 and "42" in answer[0] and "21" in answer[1]
    last = [message["content"] for message in brain.requests[1]["messages"][-5:]]
    assert last == [first, 'calc("6*7")', "Result: 42", answer[0], rest]


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("add seven and twelve and fifteen", 'calc("7+12+15")'),
        ("take 6 times 7 and divide that by 2", 'calc("6*7/2")'),
        ("take 3 feet and give me that in inches", 'convert(3,"feet","inches")'),
        ("and what is six times seven", 'calc("6*7")'),
    ],
)
def test_an_and_alone_costs_no_second_request(question, reply):
    with small_model(reply) as (agent, brain):
        assert len(said(agent.ask(question))) == 1
    assert len(brain.requests) == 1


def test_a_result_is_said_once_if_the_follow_up_only_repeats_the_call():
    with small_model('calc("6*7")', 'calc("6*7")') as (agent, _):
        assert said(agent.ask("take 6 times 7 and tell me the result")) == ["6 times 7 is 42."]


@pytest.mark.parametrize(
    ("question", "hint"),
    [
        (
            "what about the ladder",
            "Bear in mind what the user once said: the ladder is in the loft.\n{}\nUse recall.",
        ),
        ("where is the saw", "{}"),
        ("what time is it", "{}"),
    ],
)
def test_a_question_that_a_memory_answers_gets_a_hint(question, hint):
    with small_model("So.") as (agent, brain):
        for fact in ("the ladder is in the loft", "the time of the match is noon"):
            assert not agent.call("remember", {"fact": fact}).error
        list(agent.ask(question))
    assert brain.requests[0]["messages"][-1]["content"] == hint.format(question)


def test_beside_tools_with_examples_another_stands_by_the_question_only_if_it_fits():
    def water_bed(bed: str) -> str:
        """Water a flower bed."""
        return bed

    with small_model("So.", "So.", tools=[tool(water_bed, acts=False)]) as (agent, brain):
        list(agent.ask("who wrote Emma"))
        list(agent.ask("water the rose bed"))
    other, fitting = (request["messages"] for request in brain.requests)
    assert other[:-1] == fitting[:-1] and "water_bed(bed: str)" in other[-5]["content"]
    assert other[-1]["content"] == "who wrote Emma"
    assert fitting[-1]["content"].startswith("Tools:\nwater_bed(bed: str)")


@pytest.mark.parametrize(
    ("loop", "shows_actions"), [("ovos-react-loop", True), ("ovos-chain-of-thought-loop", False)]
)
def test_thoughts_are_taught_after_the_usual_lessons(loop, shows_actions):
    with small_model("So.") as (agent, brain):
        list(agent.ask("hello"))
    usual = brain.requests[0]["messages"][:-1]
    with small_model("Thought: easy.\nFINAL_ANSWER: So.", loop=loop) as (agent, brain):
        assert said(agent.ask("hello")) == ["So."]
    messages = brain.requests[0]["messages"]
    assert messages[: len(usual)] == usual
    replies = [one["content"] for one in messages[len(usual) : -1] if one["role"] == "assistant"]
    assert replies and all(reply.startswith("Thought: ") for reply in replies)
    assert any("\nAction: calc(" in reply for reply in replies) == shows_actions


@pytest.mark.parametrize(("mark", "answer"), [("", "6 times 7 is 42."), (" ->", "Twice 21.")])
def test_react_says_an_exact_result_unless_another_step_is_marked(mark, answer):
    script = [f'Thought: a sum.\nAction: calc("6*7"){mark}']
    script += [f"Thought: done.\nFINAL_ANSWER: {answer}"] if mark else []
    with small_model(*script, loop="ovos-react-loop") as (agent, brain):
        assert said(agent.ask("what do 6 bags of 7 come to")) == [answer]
    assert len(brain.requests) == len(script)


def test_critic_asks_afresh_when_its_check_only_repeats_the_draft():
    script = "It is 41.", "It is 41.", 'calc("6*7")', "yes"
    with small_model(*script, loop="ovos-critic-loop") as (agent, brain):
        assert said(agent.ask("what do 6 bags of 7 come to")) == ["6 times 7 is 42."]
    assert "It is 41." not in str(brain.requests[2]["messages"])
