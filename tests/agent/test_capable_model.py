"""A capable model gets none of the aids for small ones."""

import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from ovos_skill_agent import Conversation, Tool, tool
from ovos_skill_agent.agent.profile import CAPABLE, SMALL
from ovos_skill_agent.brains.dialect import detect
from ovos_skill_agent.places import data_dir
from support.bench import bench, results, said, tool_messages
from support.scripted import Finish, ScriptedBrain, Status, call_delta, calls, says


def many(count):
    about = "Set one of the devices in the house to what the person wants it to be. " * 3
    schema = {"type": "object", "properties": {"target": {"type": "string"}}}
    return [Tool(f"device_{n}", about, schema, lambda *_: "ok", acts=False) for n in range(count)]


def offered(body):
    return [one["function"]["name"] for one in body.get("tools", [])]


def together(*pairs):
    return [*(call_delta(*pair, index) for index, pair in enumerate(pairs)), Finish("tool_calls")]


@pytest.fixture
def done():
    return []


@pytest.fixture
def acts(done):
    def lamp(on: bool) -> None:
        """Switch the lamp."""
        done.append(on)

    def add(item: str) -> None:
        """Add to the list."""
        done.append(item)

    return [tool(lamp, acts=True, harmless=True), tool(add, acts=True, harmless=True)]


ON, OFF = ("lamp", '{"on": true}'), ("lamp", '{"on": false}')
RICE, BEANS = ("add", '{"item": "rice"}'), ("add", '{"item": "beans"}')


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([[ON, OFF, ON]], [True, False, True]),
        ([[ON], [OFF], [ON]], [True, False, True]),
        ([[ON, OFF, ON], [ON, OFF, ON]], [True, False, True]),
        ([[ON, ON]], [True]),
        ([[RICE, BEANS], [RICE, BEANS]], ["rice", "beans"]),
        ([[RICE], [BEANS], [RICE]], ["rice", "beans"]),
    ],
)
def test_an_act_runs_again_only_where_that_is_meant(acts, done, replies, expected):
    script = [together(*reply) for reply in replies]
    with bench(*script, says("Done."), tools=acts) as (agent, _):
        assert said(agent.ask("do it")) == ["Done."]
    assert done == expected


@pytest.mark.parametrize(("count", "shown"), [(30, 30), (128, 128), (129, 1)])
def test_all_tools_are_offered_up_to_the_limit(count, shown):
    with bench(says("So."), tools=many(count)) as (agent, brain):
        list(agent.ask("it is too dark in here"))
    assert len(offered(brain.requests[0])) == shown


def test_the_question_stays_as_it_was_asked():
    question = "what is twelve times 12 and is that a lot of eggs"
    script = calls("evaluate_expression", expression="12*12"), says("Yes, 144 is a lot.")
    with bench(*script, toolboxes=["ovos-math-tools"]) as (agent, brain):
        assert said(agent.ask(question)) == ["Yes, 144 is a lot."]
    for body in brain.requests:
        assert [one["content"] for one in body["messages"] if one["role"] == "user"] == [question]


@pytest.mark.parametrize("label", ["Observation", "User"])
@pytest.mark.parametrize(("size", "sentences"), [("capable", 2), ("small", 1)])
def test_only_a_small_model_is_cut_at_a_label(label, size, sentences):
    with bench(says(f"There are two steps.\n{label}: look closely."), model_size=size) as (
        agent,
        _,
    ):
        assert len(said(agent.ask("explain"))) == sentences


@pytest.mark.parametrize(
    "complaint",
    [
        "Invalid schema for function 'device_1': array schema missing items",
        "tools.1.custom.input_schema: JSON schema is invalid",
        "GenerateContentRequest.tools[0].function_declarations[1].parameters: missing field",
    ],
)
def test_a_tool_whose_schema_is_refused_is_left_out(complaint):
    with bench([Status(400, complaint)], says("So."), says("So."), tools=many(3)) as (agent, brain):
        assert [said(agent.ask("hello")) for _ in range(2)] == [["So."]] * 2
    assert list(map(offered, brain.requests[1:])) == [["device_0", "device_2"]] * 2


def test_native_calls_stay_on_after_a_refused_schema_that_names_no_tool():
    script = [Status(400, "Invalid schema: no items")], says('{"answer": "So."}'), says("So.")
    with bench(*script, tools=many(2)) as (agent, brain):
        assert [said(agent.ask("hello")) for _ in range(2)] == [["So."]] * 2
    assert ["tools" in body for body in brain.requests] == [True, False, True]


@pytest.mark.parametrize("hook", ["say", "brief", "brings_outside_text_if"])
def test_an_act_whose_wording_raises_is_reported_as_done(acts, done, hook):
    group = "risk" if hook == "brings_outside_text_if" else "wording"
    broken = replace(getattr(acts[0], group), **{hook: lambda *_: 1 / 0})
    broken = replace(acts[0], **{group: broken})
    with bench(calls("lamp", on=True), says(""), tools=[broken]) as (agent, brain):
        events = list(agent.ask("switch the lamp on"))
    assert done == [True] and not results(events)[0].error and len(said(events)) == 1
    assert "Error" not in tool_messages(brain.requests[1])[0]["content"]


@pytest.mark.parametrize("size", ["capable", "small"])
def test_a_question_is_answered_while_the_memory_file_is_locked(size):
    with bench(says("Austen."), toolboxes=["ovos-memory-tools"], model_size=size) as (agent, _):
        agent.call("remember", {"fact": "the ladder is in the loft"})
        with closing(sqlite3.connect(data_dir() / "memories.sqlite3")) as other:
            other.execute("BEGIN EXCLUSIVE")
            answer = []
            asking = threading.Thread(
                target=lambda: answer.extend(said(agent.ask("who wrote Emma")))
            )
            asking.start()
            asking.join(8)  # a wait for the lock would take 10 seconds
            assert answer == ["Austen."]


def test_a_capable_backup_sees_what_its_small_brain_did_not():
    conversation = Conversation()
    with ScriptedBrain(says("Backed up.")) as backup:
        script = [*[says("Fine.")] * 9, [Status(401)]]
        settings = {"model_size": "small", "backup_brains": [backup.url], "tools": many(30)}
        with bench(*script, **settings) as (agent, brain):
            answers = [said(agent.ask(f"question {n}", conversation)) for n in range(10)]
    assert answers[-1] == ["Backed up."]
    assert offered(brain.requests[-1]) == ["find_tools"] and len(offered(backup.requests[0])) == 30
    assert len(brain.requests[-1]["messages"]) < len(backup.requests[0]["messages"]) == 20


@pytest.mark.parametrize(
    ("entry", "small"),
    [
        ({"id": "x.gguf", "owned_by": "llamacpp", "meta": {"n_params": 3_075_098_624}}, True),
        ({"id": "x.gguf", "owned_by": "llamacpp", "meta": {"n_params": 14_000_000_000}}, False),
        ({"id": "llama3.2:latest", "owned_by": "library"}, True),
        ({"id": "Qwen/Qwen3-1.7B", "owned_by": "vllm"}, True),
        ({"id": "SmolLM2-360M-Instruct"}, True),
        *(
            ({"id": name}, False)
            for name in ("Qwen3-30B-A3B", "mixtral-8x7b", "qwen2.5-7b-1m", "gpt-4o", "minimax-m2")
        ),
    ],
)
def test_a_model_is_capable_unless_its_server_shows_otherwise(entry, small):
    tags = {"models": [{"name": "llama3.2:latest", "details": {"parameter_size": "3.2B"}}]}
    assert detect({"/models": {"data": [entry]}, "/../api/tags": tags}.get).small is small


@pytest.mark.parametrize(("size", "profile"), [("auto", SMALL), ("capable", CAPABLE)])
def test_model_size_overrules_the_server(size, profile):
    pages = {"/v1/models": {"data": [{"id": "tiny-1b"}]}}
    with bench(says("So."), pages=pages, model_size=size) as (agent, _):
        list(agent.ask("hello"))
        assert agent.profile == profile
