import datetime
import json
import threading
import time
from itertools import islice

import pytest

from ovos_skill_agent import Asker, Conversation, ToolError, tool
from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.errors import Reason
from ovos_skill_agent.agent.events import Done, Routed, Sentence
from ovos_skill_agent.agent.tools import ToolContext
from support.bench import bench, failure, results, said, tool_messages
from support.real import eventually
from support.scripted import HANG, Finish, call_delta, calls, says, text
from support.timeouts import time_out_only_while


def look(function, **traits):
    return tool(function, acts=False, description="Look.", **traits)


@pytest.fixture
def items():
    return []


@pytest.fixture
def add_item(items):
    def add_item(name: str, count: int = 1, aisle: str | None = None) -> str:
        """Add to the shopping list."""
        items.append((name, count, aisle))
        return "added"

    return tool(add_item, acts=True)


def together(*names):
    return [
        *(call_delta(name, "{}", index) for index, name in enumerate(names)),
        Finish("tool_calls"),
    ]


def test_the_prompt_carries_language_units_and_the_owners_words():
    with bench(says("Hallo."), system_prompt="Be dry.") as (agent, brain):
        list(agent.ask("hallo", asker=Asker(lang="de-DE", units="imperial")))
    prompt = brain.requests[0]["messages"][0]["content"]
    assert "German" in prompt and "imperial" in prompt and "Be dry." in prompt


def test_a_lead_in_is_said_before_the_tool_returns():
    heard = threading.Event()

    def weather() -> bool:
        return heard.wait(10)

    script = [*text("Checking."), *calls("weather")], says("It is dry.")
    with bench(*script, tools=[look(weather)]) as (agent, _):
        events = [
            heard.set() or event if isinstance(event, Sentence) else event
            for event in agent.ask("rain?")
        ]
    assert said(events) == ["Checking.", "It is dry."]
    assert results(events)[0].result is True


def test_looks_run_side_by_side_and_an_act_runs_alone():
    meeting, order = threading.Barrier(2, timeout=10), []

    def meet() -> None:
        meeting.wait()
        time.sleep(0.05)
        order.append("look")

    def act() -> None:
        order.append("act")

    tools = [look(meet, name="a"), look(meet, name="b"), tool(act, acts=True, description="Act.")]
    with bench(together("a", "b", "act"), says("Done."), tools=tools) as (agent, _):
        events = list(agent.ask("go", approve=lambda _: True))
    assert order == ["look", "look", "act"]
    assert [(event.name, event.error) for event in results(events)] == [
        ("a", ""),
        ("b", ""),
        ("act", ""),
    ]


def test_with_nobody_to_ask_an_act_is_denied_and_the_model_is_told(add_item, items):
    with bench(calls("add_item", name="rice"), says("No."), tools=[add_item]) as (agent, brain):
        list(agent.ask("add rice"))
    assert items == []
    assert "did not confirm" in tool_messages(brain.requests[1])[0]["content"]


def test_approval_sees_the_real_arguments_and_may_outlast_the_timeout(add_item, items, monkeypatch):
    asked, answered = [], threading.Event()
    time_out_only_while(monkeypatch, lambda: asked and not answered.is_set())

    def slow_yes(approval):
        asked.append(approval.description)
        time.sleep(1.2)
        answered.set()
        return True

    script = calls("add_item", name="rice", count="5", aisle=" "), says("Added.")
    with bench(*script, tools=[add_item], timeout=1) as (agent, _):
        assert said(agent.ask("add rice", approve=slow_yes)) == ["Added."]
    assert items == [("rice", 5, None)]
    assert asked == ["I'll use add item, with name: rice, count: 5."]


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (calls("add_thing"), "Valid tools: add_item, broken"),
        (calls("add_item"), "missing argument name. Valid arguments: name: str, count?: int"),
        (calls("add_item", name="a", count="many"), "count must be int, not 'many'"),
        (calls("add_item", name="a", colour="red"), "unknown argument colour"),
        (calls("broken"), "KeyError: 'fuse'"),
    ],
)
def test_the_model_is_told_the_real_reason(reply, told, add_item):
    def broken() -> None:
        raise KeyError("fuse")

    with bench(reply, says("Sorry."), tools=[add_item, look(broken)]) as (agent, brain):
        assert said(agent.ask("go")) == ["Sorry."]
    assert told in tool_messages(brain.requests[1])[0]["content"]


def test_a_repeated_act_runs_once_and_ends_in_a_request_without_tools(add_item, items):
    def respond(body):
        return calls("add_item", name="rice") if "tools" in body else says("Added.")

    with bench(respond=respond, tools=[add_item], confirm_actions=False) as (agent, brain):
        assert said(agent.ask("add rice")) == ["Added."]
    assert (len(items), len(brain.requests)) == (1, 4)


def test_the_step_limit_ends_in_a_request_without_tools(add_item, items):
    def respond(body):
        return calls("add_item", name=str(len(items))) if "tools" in body else says("Enough.")

    with bench(respond=respond, tools=[add_item], confirm_actions=False, max_iterations=3) as (
        agent,
        _,
    ):
        assert said(agent.ask("add")) == ["Enough."]
    assert len(items) == 3


def test_a_look_is_made_afresh_after_an_act(add_item, items):
    def count() -> int:
        return len(items)

    script = calls("count"), calls("add_item", name="rice"), calls("count"), says("One.")
    with bench(*script, tools=[add_item, look(count)], confirm_actions=False) as (agent, _):
        assert [event.result for event in results(agent.ask("go"))] == [0, "added", 1]


def test_a_made_up_observation_gives_way_to_the_real_one():
    def battery() -> int:
        return 12

    guess = "Action: battery\nAction Input: {}\nObservation: 90\nFinal Answer: Ninety."
    script = says(guess), says("Final Answer: Twelve.")
    with bench(*script, tools=[look(battery)], loop="ovos-react-loop") as (agent, brain):
        assert said(agent.ask("charge?")) == ["Twelve."]
    assert brain.requests[1]["messages"][-1]["content"] == "Observation: 12"
    assert "90" not in json.dumps(brain.requests[1])


def test_reasoning_alone_gets_one_retry_and_then_an_apology():
    with bench(respond=lambda _: says({"reasoning_content": "Hm."})) as (agent, brain):
        events = list(agent.ask("hello"))
    assert (failure(events).reason, len(brain.requests)) == (Reason.NO_ANSWER, 2)
    assert said(events) == []


def test_an_empty_reply_after_a_tool_is_an_acknowledgement(add_item):
    script = calls("add_item", name="rice"), says("")
    with bench(*script, tools=[add_item], confirm_actions=False) as (agent, _):
        assert said(agent.ask("add rice")) == ["Done."]


@pytest.mark.parametrize(
    ("value", "told"),
    [
        (datetime.time(8, 3), "08:03:00"),
        (b"caf\xe9", "caf\ufffd"),
        ({"x": float("nan")}, '{"x": "nan"}'),
        ("\ud800", "?"),
        ("x" * 5_000_000, "[cut: 4996112 more characters."),
    ],
    ids=["time", "bytes", "nan", "surrogate", "huge"],
)
def test_any_result_becomes_bounded_text_and_later_turns_work(value, told):
    def odd():
        return value

    conversation = Conversation()
    with bench(calls("odd"), says("Odd."), says("Yes."), tools=[look(odd)]) as (agent, brain):
        list(agent.ask("go", conversation))
        assert said(agent.ask("still there?", conversation)) == ["Yes."]
    content = tool_messages(brain.requests[2])[0]["content"]
    assert told in content[-120:] and len(content) < limits.TOOL_RESULT_CHARS + 50


def test_history_is_trimmed_by_whole_turns():
    def long() -> str:
        return "x" * 3000

    def respond(body):
        return says("Read.") if body["messages"][-1]["role"] == "tool" else calls("long")

    conversation = Conversation()
    with bench(respond=respond, tools=[look(long)]) as (agent, brain):
        for number in range(9):
            list(agent.ask(f"question {number}", conversation))
    roles = [message["role"] for message in brain.requests[-2]["messages"]]
    assert roles == ["system", *["user", "assistant", "tool", "assistant"] * 5, "user"]


@pytest.mark.parametrize("protocol", ["native", "constrained", "text"])
def test_the_time_is_read_afresh_and_never_enters_the_prefix(protocol):
    times = ["08:00", "08:03"]

    def clock() -> str:
        return times.pop(0)

    call = says("Action: clock\nAction Input: {}")
    script = call, says("Eight."), call, says("Three past.")
    with bench(*script, tools=[look(clock)], tool_calling=protocol) as (agent, brain):
        assert [results(agent.ask("time?"))[0].result for _ in range(2)] == ["08:00", "08:03"]
    assert brain.requests[0] == brain.requests[2]


def test_history_keeps_a_call_that_finished_before_the_stop(add_item, items):
    conversation = Conversation()
    script = calls("add_item", name="rice"), says("And beans.")
    with bench(*script, tools=[add_item], confirm_actions=False) as (agent, brain):
        run = agent.ask("add rice", conversation)
        events = [run.cancel() or event if results([event]) else event for event in run]
        list(agent.ask("and beans", conversation))
    assert events[-1].stopped and len(items) == 1
    assert tool_messages(brain.requests[1])[0]["content"] == "added"


def test_a_call_under_way_at_the_stop_has_an_unknown_outcome():
    conversation, stopped = Conversation(), threading.Event()

    def slow(context: ToolContext) -> None:
        with context.cancel.on_cancel(stopped.set):
            run.cancel()
            stopped.wait(10)

    with bench(calls("slow"), says("Sure."), tools=[look(slow)]) as (agent, brain):
        run = agent.ask("go", conversation)
        assert list(run)[-1].stopped
        assert stopped.wait(10)
        list(agent.ask("something else", conversation))
    assert "outcome is unknown" in tool_messages(brain.requests[1])[0]["content"]


def test_history_holds_only_what_was_heard():
    conversation = Conversation()
    with bench(says("One. Two. Three."), says("Fine.")) as (agent, brain):
        run = agent.ask("count", conversation)
        list(run)
        run.turn.heard = 1
        list(agent.ask("what?", conversation))
    assert brain.requests[1]["messages"][2]["content"] == "One. [cut off]"


def test_a_tool_that_never_returns_is_soon_refused_and_others_still_run(monkeypatch):
    release, begun, errors = threading.Event(), [], []
    time_out_only_while(monkeypatch, lambda: len(begun) > len(errors))

    def stuck() -> None:
        begun.append(1)
        release.wait(60)

    def fine() -> str:
        return "fine"

    with bench(tools=[look(stuck), look(fine)], timeout=0.05) as (agent, _):
        for _ in range(limits.ABANDONED_THREADS + 1):
            errors.append(agent.call("stuck", {}).error)
        agent.timeout = 10
        assert agent.call("fine", {}).result == "fine"
        release.set()
        eventually(lambda: not agent.call("stuck", {}).error)
    assert "outcome is unknown" in errors[0] and "not returned" in errors[-1]


def test_an_overlong_question_is_refused_without_a_request():
    conversation = Conversation()
    with bench() as (agent, brain):
        events = list(agent.ask("x" * (limits.QUESTION_CHARS + 1), conversation))
    assert failure(events).reason is Reason.TOO_LONG
    assert brain.requests == conversation.turns == []


def test_a_turn_past_the_limit_is_refused_and_its_place_comes_back():
    with bench(respond=lambda _: [*text("One. Two"), HANG]) as (agent, _):
        runs = [agent.ask("go") for _ in range(limits.TURNS_AT_ONCE)]
        streams = [islice(run, 1, None) for run in runs]
        assert all(next(stream) == Sentence("One.") for stream in streams)
        assert failure(list(agent.ask("one more"))).reason is Reason.BUSY
        for run, stream in zip(runs, streams, strict=True):
            run.cancel()
            assert [type(event) for event in stream] == [Done]
        last = iter(agent.ask("again"))
        assert isinstance(next(last), Routed)
        assert next(last) == Sentence("One.")
        last.close()


class TestExactResults:
    @staticmethod
    def ask(question, *replies):
        def double(number: int) -> int:
            if number > 99:
                raise ToolError("too large")
            return 2 * number

        tools = [look(double, say=lambda arguments, result, lang: f"That's {result}.")]
        with bench(
            *map(says, replies), tools=tools, tool_calling="constrained", model_size="small"
        ) as (agent, _):
            return said(agent.ask(question))

    def test_a_final_result_is_said_without_a_second_request(self):
        assert self.ask("double 4", "double(4)") == ["That's 8."]

    def test_a_step_that_is_marked_as_one_goes_on(self):
        assert self.ask("double 4 twice", "double(4) ->", "double(8)") == ["That's 16."]

    def test_a_number_that_no_call_used_sends_the_result_back_to_the_model(self):
        assert self.ask("double 4 and add 3", "double(4)", "Eleven.") == ["Eleven."]

    def test_an_error_goes_back_to_the_model(self):
        assert self.ask("double 400", "double(400)", "I can't.") == ["I can't."]


def test_a_relayed_reply_is_spoken_as_it_is_written():
    more = threading.Event()

    def story(context: ToolContext) -> str:
        return context.ask_brain("Tell a story.", "An owl.")

    script = says("story()"), says("Once there was an owl. It", more, " slept.")
    with bench(*script, tools=[look(story, relays=True)], tool_calling="constrained") as (agent, _):
        events = [
            more.set() or event if isinstance(event, Sentence) else event
            for event in agent.ask("a story")
        ]
    assert said(events) == ["Once there was an owl.", "It slept."]
