import json
import logging
import threading

import pytest

from harness.ovos import free_port
from ovos_skill_agent import Conversation, tool
from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.errors import Reason
from ovos_skill_agent.agent.events import Routed
from support.bench import agent_at, bench, failure, said, tool_messages
from support.real import eventually
from support.scripted import (
    HANG,
    RESET,
    Finish,
    ScriptedBrain,
    Status,
    call_delta,
    calls,
    says,
    text,
)
from support.timeouts import time_out_only_while

LLAMA_CPP = {
    "/v1/models": {"data": [{"id": "small.gguf", "owned_by": "llamacpp"}]},
    "/props": {"chat_template_caps": {"supports_tools": False}},
}


@pytest.fixture
def timers():
    return []


@pytest.fixture
def tools(timers):
    def timer(minutes: int) -> str:
        """Set a timer."""
        timers.append(minutes)
        return "set"

    return [tool(timer, acts=True, harmless=True)]


def fragment(arguments, **fields):
    return {"tool_calls": [{"function": {"arguments": arguments}} | fields]}


@pytest.mark.parametrize(
    "fields",
    [
        [{"id": "a", "index": 0}, {"id": "b", "index": 0}],
        [{"id": "a", "index": None}, {"id": "b", "index": None}],
        [{"id": "", "index": 0}, {"id": "", "index": 1}],
        [{"id": "", "index": 0}, {"id": "", "index": 0}],
        [{"id": "same", "index": 0}, {"id": "same", "index": 1}],
    ],
)
def test_two_calls_stay_two_with_an_id_each(fields, tools, timers):
    reply = [call_delta("timer", f'{{"minutes": {n}}}', **one) for n, one in enumerate(fields, 1)]
    with bench([*reply, Finish("tool_calls")], says("Both set."), tools=tools) as (agent, brain):
        assert said(agent.ask("two timers")) == ["Both set."]
    ids = [call["id"] for call in brain.requests[1]["messages"][2]["tool_calls"]]
    assert timers == [1, 2]
    assert len(set(ids)) == 2 and all(ids)
    assert [message["tool_call_id"] for message in tool_messages(brain.requests[1])] == ids


def test_interleaved_fragments_join_by_index(tools, timers):
    reply = [
        call_delta("timer", '{"minu', 0),
        call_delta("timer", "", 1),
        fragment('{"minutes": 2}', index=1),
        fragment('tes": 1}', index=0),
        Finish("tool_calls"),
    ]
    with bench(reply, says("Set."), tools=tools) as (agent, _):
        list(agent.ask("two timers"))
    assert timers == [1, 2]


@pytest.mark.parametrize(
    "cut",
    [
        call_delta("timer", '{"minutes": 1'),
        {"content": '{"name": "timer", "arguments": {"minutes": 1'},
        {"content": "Action: timer\nAction Input: 1"},
    ],
)
def test_arguments_cut_by_the_token_limit_are_not_run(cut, tools, timers):
    with bench([cut, Finish("length")], says("How long?"), tools=tools) as (agent, brain):
        assert said(agent.ask("timer")) == ["How long?"]
    assert timers == []
    assert "nothing was run" in tool_messages(brain.requests[1])[0]["content"]


def test_a_field_of_the_providers_own_goes_back_in_later_turns_too(tools):
    extra = {"google": {"thought_signature": "abc"}}
    reply = [call_delta("timer", '{"minutes": 1}', extra_content=extra), Finish("tool_calls")]
    conversation = Conversation()
    with bench(reply, says("Set."), says("Yes."), tools=tools) as (agent, brain):
        list(agent.ask("timer", conversation))
        list(agent.ask("did you", conversation))
    for body in brain.requests[1:]:
        assert body["messages"][2]["tool_calls"][0]["extra_content"] == extra


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        ([b'data: {"error": {"message": "out of memory"}}\n\n'], Reason.SERVER),
        ([], Reason.CUT_OFF),
        ([b"data: [DONE]\n\n"], Reason.CUT_OFF),
        ([0.05, RESET], Reason.CUT_OFF),
        ([b"data: <html>\n\n"], Reason.SERVER),
        ([b"data: [1]\n\n"], Reason.SERVER),
    ],
)
def test_a_broken_stream_ends_in_an_apology_without_the_half_sentence(ending, reason):
    with bench([*text("One is done. Two is ha"), *ending]) as (agent, brain):
        events = list(agent.ask("count"))
    assert said(events) == ["One is done."]
    assert failure(events).reason is reason
    assert len(brain.requests) == 1


def test_a_server_that_lingers_or_gives_no_finish_reason_still_answers():
    with bench([*text("Whole."), b"data: [DONE]\n\n", HANG]) as (agent, _):
        assert said(agent.ask("hello")) == ["Whole."]


def test_a_hang_after_a_tool_ran_is_a_timeout_and_the_tool_ran_once(tools, timers, monkeypatch):
    with bench(calls("timer", minutes=3), [HANG], tools=tools, timeout=1) as (agent, brain):
        time_out_only_while(monkeypatch, lambda: brain.hanging)
        assert failure(list(agent.ask("timer"))).reason is Reason.TIMEOUT
        eventually(lambda: brain.hangups)
    assert timers == [3]


def test_keep_alive_comments_are_not_progress():
    with bench([b": ping\n\n", 0.1] * 300, timeout=0.5) as (agent, _):
        assert failure(list(agent.ask("hello"))).reason is Reason.TIMEOUT


@pytest.mark.parametrize("fault", [Status(429, headers={"Retry-After": "0.1"}), Status(500), RESET])
def test_a_passing_fault_is_retried(fault):
    with bench([fault], says("Fine.")) as (agent, _):
        assert said(agent.ask("hello")) == ["Fine."]


@pytest.mark.parametrize(
    ("status", "reason", "tries", "hint"),
    [
        (Status(401, "bad key hunter2"), Reason.UNAUTHORIZED, 1, "api_key"),
        (Status(404, 'model "x" not found'), Reason.UNKNOWN_MODEL, 1, "scripted"),
        (Status(404, "page not found"), Reason.SERVER, 1, "api_url"),
        (Status(400, "exceeds the available context size"), Reason.TOO_LONG, 1, "context"),
        (Status(429, headers={"Retry-After": "600"}), Reason.BUSY, 1, "429"),
        (Status(500), Reason.SERVER, 3, "500"),
    ],
)
def test_a_refusal_names_its_cause_in_one_log_line(status, reason, tries, hint, caplog):
    with bench(respond=lambda _: [status], api_key="hunter2") as (agent, brain):
        failed = failure(list(agent.ask("hello")))
    assert (failed.reason, len(brain.requests)) == (reason, tries)
    assert hint in failed.message
    assert len([record for record in caplog.records if record.levelno >= logging.WARNING]) == 1
    assert "hunter2" not in failed.message + failed.apology + caplog.text


def test_a_prompt_past_the_context_is_retried_without_the_history():
    conversation = Conversation()
    script = says("One."), [Status(400, "maximum context length is 10")], says("Two.")
    with bench(*script) as (agent, brain):
        list(agent.ask("first", conversation))
        assert said(agent.ask("second", conversation)) == ["Two."]
    assert [len(body["messages"]) for body in brain.requests] == [2, 4, 2]


@pytest.mark.parametrize("tail", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_every_usual_spelling_of_the_address_works(tail):
    with ScriptedBrain(says("Hi.")) as brain, agent_at(brain.url[:-3] + tail) as agent:
        assert said(agent.ask("hello")) == ["Hi."]
    assert brain.paths == ["/v1/chat/completions"]


def test_questions_share_one_connection():
    with bench(respond=lambda _: says("Hi.")) as (agent, brain):
        for _ in range(3):
            assert said(agent.ask("hello")) == ["Hi."]
    assert brain.connections == 1


@pytest.mark.parametrize("before", [[], text("So")])
def test_a_stop_closes_the_connection_of_a_silent_server(before):
    with bench(says("Hi."), [*before, HANG]) as (agent, brain):
        list(agent.ask("open the connection"))
        run = agent.ask("hello")
        stopper = threading.Thread(
            target=lambda: eventually(lambda: brain.requests[1:]) and run.cancel()
        )
        stopper.start()
        routed, done = run
        stopper.join()
        assert isinstance(routed, Routed) and done.stopped
        eventually(lambda: brain.hangups)


def test_a_server_that_was_down_is_found_again(monkeypatch):
    monkeypatch.setattr("ovos_skill_agent.brains.server.RECHECK_SECONDS", 0.05)
    port = free_port()
    with agent_at(f"http://127.0.0.1:{port}") as agent:
        assert failure(list(agent.ask("hello"))).reason is Reason.UNREACHABLE
        assert agent.state is BrainState.DOWN
        with ScriptedBrain(port=port):
            eventually(lambda: agent.state is BrainState.READY)


def test_auto_steps_down_to_a_protocol_that_the_server_takes_and_keeps_it(tools):
    def respond(body):
        if "tools" in body:
            return [Status(400, "registry/tiny does not support tools")]
        if "response_format" in body:
            return [Status(400, "response_format is not available")]
        return says("Hi.")

    with bench(respond=respond, tools=tools) as (agent, brain):
        assert said(agent.ask("hello")) == said(agent.ask("again")) == ["Hi."]
        assert agent.brain.protocol == "text"
    assert len(brain.requests) == 4


def test_llama_cpp_without_a_tool_template_gets_a_grammar(tools, timers):
    with bench(says("timer(minutes=5)"), says("Set."), tools=tools, pages=LLAMA_CPP) as (
        agent,
        brain,
    ):
        assert said(agent.ask("a timer for five minutes")) == ["Set."]
    assert timers == [5]
    assert '"timer("' in brain.requests[0]["grammar"]
    assert brain.requests[0]["chat_template_kwargs"] == {"enable_thinking": False}


def test_response_format_carries_a_call_and_streams_the_answer(tools, timers):
    more = threading.Event()
    call = json.dumps({"tool": "timer", "arguments": {"minutes": 5}, "final": True})
    answer = says('{"ans', 'wer": "Caf\\u00', "e9 timer set. Now", more, ' wait."}')
    heard = []
    with bench(says(call), answer, tools=tools, tool_calling="constrained") as (agent, brain):
        for event in agent.ask("timer"):
            heard += said([event])
            if heard:
                more.set()
    assert (timers, heard) == ([5], ["Café timer set.", "Now wait."])
    assert brain.requests[0]["response_format"]["type"] == "json_schema"


def test_reasoning_is_switched_off_once_seen_unless_the_server_objects():
    def respond(body):
        if "reasoning_effort" in body:
            return [Status(400, "Unsupported value for reasoning_effort")]
        return says({"reasoning_content": "Hm."}, "Hi.")

    with bench(respond=respond) as (agent, brain):
        assert [said(agent.ask("hello")) for _ in range(3)] == [["Hi."]] * 3
    assert [body.get("reasoning_effort") for body in brain.requests] == [None, "none", None, None]


def test_an_endless_reply_is_ended():
    with bench([*text("<think>", *["and so on " * 500] * 60), HANG]) as (agent, _):
        assert failure(list(agent.ask("hello"))).reason is Reason.TOO_LONG
    with bench([*text(*["And so on. " * 100] * 60), HANG]) as (agent, _):
        assert failure(list(agent.ask("hello"))).reason is Reason.TOO_LONG
