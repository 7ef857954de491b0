"""What OpenAI, Ollama, llama.cpp and vLLM send and refuse, played by the scripted server."""

import json
import logging
import time
from email.utils import formatdate

import pytest

from harness.ovos import free_port
from ovos_skill_agent import Conversation, tool
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Reason
from ovos_skill_agent.brains.refusals import error_text, reason_for
from support import scripted
from support.bench import agent_at, bench, failure, said
from support.scripted import Finish, ScriptedBrain, Status, call_delta, calls, says, text


def listing(owner, *names):
    return {"/v1/models": {"data": [{"id": name, "owned_by": owner} for name in names]}}


def battery() -> int:
    """Read the charge."""
    return 12


def event(data, name="message"):
    return f"event: {name}\ndata: {data}\n\n".encode()


TOOLS = [tool(battery, acts=False)]
OPENAI = listing("system", "dall-e-3", "gpt-5")
OLLAMA = listing("library", "phi4-reasoning:latest")
PUBLISHED = listing("someone", "hf.co/someone/tiny:Q4_0") | {"/api/version": {"version": "0.20"}}
NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}
NO_EFFORT = {"reasoning_effort": "none"}


def switches(body):
    return {key: body[key] for key in NO_THINKING | NO_EFFORT if key in body}


@pytest.mark.parametrize(
    ("pages", "switch"),
    [
        (OPENAI, NO_EFFORT),
        (OLLAMA, NO_EFFORT),
        (PUBLISHED, NO_EFFORT),
        (listing("vllm", "qwen"), NO_THINKING),
        (listing("llamacpp", "qwen"), NO_THINKING),
        (listing("someone", "tiny:1"), {}),
    ],
    ids=["openai", "ollama", "ollama from the hub", "vllm", "llama.cpp", "unknown"],
)
@pytest.mark.parametrize("reasoning", [False, True])
def test_reasoning_is_off_from_the_first_question_unless_wanted(pages, switch, reasoning):
    with bench(says("Hi."), pages=pages, reasoning=reasoning, model="chosen") as (agent, brain):
        list(agent.ask("hello"))
    assert switches(brain.requests[0]) == ({} if reasoning else switch)


@pytest.mark.parametrize(
    ("complaint", "effort"),
    [
        ("'reasoning_effort' does not support 'none'. Supported: 'minimal', 'low'.", "minimal"),
        ("`reasoning_effort` must be one of `low`, `medium`, or `high`", "low"),
        ("Unrecognized request argument supplied: reasoning_effort", None),
    ],
)
def test_a_model_that_must_reason_is_asked_for_the_least(complaint, effort):
    script = [Status(400, complaint)], says("Hi."), says("Hi.")
    with bench(*script, pages=OPENAI, model="gpt-5") as (agent, brain):
        assert said(agent.ask("hello")) == said(agent.ask("again")) == ["Hi."]
    assert [body.get("reasoning_effort") for body in brain.requests] == ["none", effort, effort]


def test_a_complaint_that_never_changes_ends_the_turn():
    complaint = "reasoning_content, reasoning_effort: none, minimal, low"
    with bench(respond=lambda _: [Status(400, complaint)], pages=OLLAMA) as (agent, _):
        assert failure(list(agent.ask("hello"))).reason is Reason.SERVER


def test_a_model_with_reasoning_in_its_name_and_no_tools_is_constrained_and_does_not_reason():
    def respond(body):
        refusal = Status(400, f"registry.ollama.ai/library/{body['model']} does not support tools")
        return [refusal] if "tools" in body else says('{"answer": "Hi."}')

    with bench(respond=respond, pages=OLLAMA, tools=TOOLS) as (agent, brain):
        assert said(agent.ask("hello")) == ["Hi."]
    assert "response_format" in brain.requests[-1] and switches(brain.requests[-1]) == NO_EFFORT


@pytest.mark.parametrize(
    "refusal",
    [
        Status(400, '"auto" tool choice requires --enable-auto-tool-choice'),
        Status(500, "tools param requires --jinja flag"),
    ],
)
def test_a_server_that_refuses_the_tools_gets_another_protocol(refusal):
    call = says('{"tool": "battery", "arguments": {}, "final": false}')
    with bench([refusal], call, says('{"answer": "Twelve."}'), tools=TOOLS) as (agent, brain):
        assert said(agent.ask("charge?")) == ["Twelve."]
    assert ["response_format" in body for body in brain.requests] == [False, True, True]
    assert brain.connections == 1


def test_openai_gets_a_schema_whose_root_is_one_object():
    script = says('{"tool": "battery", "arguments": {}}'), says('{"answer": "Twelve."}')
    with bench(*script, tools=TOOLS, pages=OPENAI, model="gpt-5", tool_calling="constrained") as (
        agent,
        brain,
    ):
        assert said(agent.ask("charge?")) == ["Twelve."]
    schema = brain.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["type"] == "object" and "anyOf" not in schema
    assert {"tool", "arguments", "answer"} <= schema["properties"].keys()


def test_reasoning_goes_back_with_its_call_only_to_a_server_that_asks():
    asks = Status(400, "The reasoning_content in the thinking mode must be passed back to the API.")
    script = [{"reasoning_content": "Look."}, *calls("battery")], [asks], says("Twelve.")
    with bench(*script, tools=TOOLS) as (agent, brain):
        assert said(agent.ask("charge?")) == ["Twelve."]
    assert "Look." not in json.dumps(brain.requests[1])
    assert brain.requests[2]["messages"][2]["reasoning_content"] == "Look."


def test_whatever_a_model_calls_can_be_sent_back():
    reply = [call_delta("read the.charge", '{"n": 1e999}', id="\ud800", odd=1e999), Finish()]
    conversation = Conversation()
    with bench(reply, says("Sorry."), says("Yes."), tools=TOOLS) as (agent, brain):
        list(agent.ask("charge?", conversation))
        assert said(agent.ask("still there?", conversation)) == ["Yes."]
    (call,) = brain.requests[2]["messages"][2]["tool_calls"]
    assert call["function"] == {"name": "read_the_charge", "arguments": "{}"}


@pytest.mark.parametrize(
    ("status", "message", "reason"),
    [
        (400, "The prompt is longer than the maximum model length of 4096.", Reason.TOO_LONG),
        (500, "Context size has been exceeded.", Reason.TOO_LONG),
        (504, "The upstream took too long", Reason.SERVER),
        (503, "server busy, please try again.", Reason.BUSY),
        (400, "model name is missing from the request", Reason.UNKNOWN_MODEL),
        (400, "you must provide a model parameter", Reason.UNKNOWN_MODEL),
        (400, "API key not valid.", Reason.UNAUTHORIZED),
    ],
)
def test_a_servers_own_words_give_the_reason(status, message, reason):
    assert reason_for(status, message) is reason


def test_the_field_at_fault_is_named_even_if_the_message_does_not():
    error = {"message": "'none' is not supported.", "param": "reasoning_effort"}
    assert "reasoning_effort" in error_text({"error": error})


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        (Finish("abort"), Reason.CUT_OFF),
        (Finish("content_filter"), Reason.NO_ANSWER),
        (event('{"error": {"message": "slow down", "code": 429}}'), Reason.BUSY),
    ],
)
def test_a_reply_that_the_server_gives_up_is_not_taken_as_whole(ending, reason):
    with bench([*text("One is done. Two is ha"), ending]) as (agent, _):
        events = list(agent.ask("count"))
    assert (said(events), failure(events).reason) == (["One is done."], reason)


def test_pings_and_chunks_without_choices_are_passed_over():
    usage = {"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": None}
    counted = event(json.dumps({"choices": [], "usage": usage}))
    with bench(says(event("12:00", "ping"), {"content": None}, "Hi.", counted)) as (agent, _):
        events = list(agent.ask("hello"))
    assert said(events) == ["Hi."]
    assert events[-1].usage.tokens_written == 2


@pytest.mark.parametrize(
    ("headers", "pause"), [({"Retry-After": "3"}, 3), ({"retry-after-ms": "1500"}, 1.5), ({}, 0.25)]
)
def test_a_retry_waits_as_long_as_the_server_says(headers, pause, monkeypatch):
    pauses, sleep = [], Cancellation.sleep
    monkeypatch.setattr(Cancellation, "sleep", lambda it, s: pauses.append(s) or sleep(it, 0.01))
    with bench([Status(429, headers=headers)], says("Fine.")) as (agent, _):
        assert said(agent.ask("hello")) == ["Fine."]
    assert pause in pauses


def test_a_date_too_far_off_is_not_waited_for():
    later = {"Retry-After": formatdate(time.time() + 3600, usegmt=True)}
    with bench([Status(503, headers=later)], says("Too soon.")) as (agent, _):
        assert failure(list(agent.ask("hello"))).reason is Reason.BUSY


def test_no_model_of_openais_is_picked_for_the_owner():
    with bench(pages=OPENAI) as (agent, brain):
        assert "gpt-5" in failure(list(agent.ask("hello"))).message
    assert not brain.requests


@pytest.mark.parametrize("at_first", [[], ["old"]])
def test_a_model_that_is_installed_later_is_found(at_first):
    def respond(body):
        return says("Hi.") if body.get("model") == "new" else [Status(404, "model not found")]

    with bench(respond=respond, pages=listing("library", *at_first)) as (agent, brain):
        assert failure(list(agent.ask("hello"))).reason is Reason.UNKNOWN_MODEL
        brain.pages |= listing("library", "new")
        assert said(agent.ask("hello")) == ["Hi."]


def test_a_server_that_comes_back_is_looked_at_anew():
    pages = listing("llamacpp", "small")
    brain = ScriptedBrain(says("Hi."), pages=pages, port=free_port())
    with agent_at(brain.url, TOOLS) as agent:
        with brain:
            list(agent.ask("hello"))
        assert failure(list(agent.ask("hello"))).reason is Reason.UNREACHABLE
        pages["/props"] = {"chat_template_caps": {"supports_tools": True}}
        with ScriptedBrain(says("Hi."), pages=pages, port=brain._server.server_port) as again:
            list(agent.ask("hello"))
    assert "grammar" in brain.requests[0] and "tools" in again.requests[0]


def test_a_server_behind_a_proxy_that_was_up_first_is_still_recognised(monkeypatch):
    script = [Status(502, headers={"Retry-After": "60"})], says("Hi.")
    with bench(*script, pages=listing("llamacpp", "small"), tools=TOOLS) as (agent, brain):
        with monkeypatch.context() as down:
            down.setattr(scripted._Handler, "do_GET", lambda handler: handler._json(502, {}))
            assert failure(list(agent.ask("hello"))).reason is Reason.SERVER
        list(agent.ask("hello"))
    assert "grammar" in brain.requests[-1]


def test_llama_cpps_router_is_asked_about_the_model_that_is_loaded():
    pages = listing("llamacpp", "idle", "org/ready") | {
        "/props": {"role": "router"},
        "/props?model=org%2Fready": {"chat_template_caps": {"supports_tools": True}},
    }
    pages["/v1/models"]["data"][1]["status"] = {"value": "loaded"}
    with bench(says("Hi."), pages=pages, tools=TOOLS) as (agent, brain):
        list(agent.ask("hello"))
    assert brain.requests[0]["model"] == "org/ready" and "tools" in brain.requests[0]


def test_a_login_or_key_in_the_address_is_sent_but_not_logged(caplog):
    caplog.set_level(logging.DEBUG)
    with (
        ScriptedBrain(says("Hi.")) as brain,
        agent_at(brain.url.replace("//", "//me:made-up@") + "?key=made-up") as agent,
    ):
        assert said(agent.ask("hello")) == ["Hi."]
    assert brain.headers[0]["Authorization"].startswith("Basic ") and "made-up" in brain.paths[0]
    assert "HTTP Request" in caplog.text and "made-up" not in caplog.text


def test_a_look_at_a_server_tells_its_models_a_refused_key_and_a_broken_line(monkeypatch):
    with bench(pages=OLLAMA) as (agent, brain):
        watch = agent.brain.watch
        watch.look()
        assert (watch.listed, watch.trouble) == (("phi4-reasoning:latest",), None)
        brain.key = "another"
        watch.look()
        assert watch.trouble.reason is Reason.UNAUTHORIZED
        monkeypatch.setattr(scripted._Handler, "do_GET", scripted._Handler._reset)
        watch.look()
        assert watch.trouble.reason is Reason.UNREACHABLE
