import threading
from types import SimpleNamespace

import pytest
from ovos_bus_client import MessageBusClient

from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.tools import Host, Toolbox, ToolContext
from ovos_skill_agent.assemble import load_toolbox
from ovos_skill_agent.plugins import bus as served
from ovos_skill_agent.plugins.bus import TOPIC, ToolServer
from support.ovos import running_ovos
from support.real import eventually

pytestmark = pytest.mark.slow

MATH = f"{TOPIC}.ovos-math-tools.call"
ODD = f"{TOPIC}.odd-tools.call"
SUM = {"name": "evaluate_expression", "kwargs": {"expression": "6*7"}}


class OddTools(Toolbox):
    id = "odd-tools"

    def __init__(self):
        super().__init__({}, Host(None))
        self.release = threading.Event()
        self.waiting = []
        self.closed = False

    def tools(self):
        def wait(context: ToolContext) -> str:
            """Waits."""
            self.waiting.append(context.cancel)
            with context.cancel.on_cancel(self.release.set):
                self.release.wait()
            return "released"

        def fail() -> str:
            """Raises."""
            raise OSError("the valve is stuck")

        def flood() -> str:
            """Returns too much."""
            return "x" * 5_000_000

        def who(context: ToolContext) -> dict:
            """Names the asker."""
            return {"session": context.asker.session, "lang": context.asker.lang}

        return [tool(each, acts=False) for each in (wait, fail, flood, who)]

    def close(self):
        self.closed = True


@pytest.fixture(scope="module")
def wire(tmp_path_factory):
    with running_ovos(tmp_path_factory.mktemp("ovos"), skills=()) as ovos:
        bus = MessageBusClient("127.0.0.1", ovos.port, "/core", ssl=False)
        bus.run_in_thread()
        assert bus.connected_event.wait(30)
        yield SimpleNamespace(bus=bus, client=ovos.client)
        bus.close()


@pytest.fixture
def odd():
    return OddTools()


@pytest.fixture
def server(wire, odd, monkeypatch):
    monkeypatch.setattr(served, "CALLS_WAITING", 10)
    server = ToolServer(wire.bus, [load_toolbox("ovos-math-tools", {}), odd])
    yield server
    server.close()


@pytest.fixture
def client(wire, server):
    return wire.client


def responses(client, topic, since):
    return [frame.data for frame in client.messages(f"{topic}.response", since=since)]


def test_each_served_toolbox_describes_its_tools(client):
    since = client.emit(f"{TOPIC}.discover")
    eventually(lambda: len(responses(client, f"{TOPIC}.discover", since)) == 2)
    found = {each["toolbox_id"]: each for each in responses(client, f"{TOPIC}.discover", since)}
    assert set(found) == {"ovos-math-tools", "odd-tools"}
    tools = {each["name"]: each for each in found["ovos-math-tools"]["tools"]}
    assert tools["evaluate_expression"]["description"]
    assert tools["evaluate_expression"]["argument_schema"]["required"] == ["expression"]
    assert "result" in tools["evaluate_expression"]["output_schema"]["properties"]


@pytest.mark.parametrize(
    ("topic", "more"), [(MATH, {}), (f"{TOPIC}.call", {"toolbox_id": "ovos-math-tools"})]
)
def test_a_call_is_answered_on_either_topic(client, topic, more):
    answer = client.request(topic, SUM | more).data
    assert answer["toolbox_id"] == "ovos-math-tools"
    assert answer["result"]["result"] == 42


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"name": "nope"}, "ValueError: there is no tool 'nope'. Valid tools: wait"),
        ({"name": ["wait"]}, "ValueError: there is no tool"),
        ({"name": "fail", "kwargs": "text"}, "ValueError: the arguments of fail must be an object"),
        ({"name": "fail"}, "OSError: the valve is stuck"),
        ({"name": "flood"}, "RuntimeError: the result is longer"),
    ],
)
def test_a_failure_gives_its_type_and_real_reason(client, data, expected):
    answer = client.request(ODD, data).data
    assert answer["error"].startswith(expected)
    assert "result" not in answer


def test_a_missing_argument_is_named(client):
    error = client.request(MATH, {"name": "evaluate_expression"}).data["error"]
    assert "missing argument expression" in error


def test_a_tool_knows_the_callers_session(client):
    since = client.emit(ODD, {"name": "who"}, client.context("hall", lang="de-DE"))
    answer = client.wait_for(f"{ODD}.response", "hall", since)
    assert answer.data["result"] == {"session": "hall", "lang": "de-DE"}


def test_a_toolbox_that_is_not_listed_is_not_served(client):
    clock = {"toolbox_id": "ovos-clock-tools", "name": "get_current_datetime"}
    since = client.emit(f"{TOPIC}.call", clock)
    client.emit(f"{TOPIC}.ovos-clock-tools.call", clock)
    client.request(MATH, SUM)
    answered = {frame.msg_type for frame in client.frames[since:] if "response" in frame.msg_type}
    assert {topic for topic in answered if topic.startswith(TOPIC)} == {f"{MATH}.response"}


def test_slow_calls_hold_up_neither_the_bus_nor_another_toolbox(client, odd):
    since = len(client.frames)
    for _ in range(served.CALLS_WAITING + 3):
        client.emit(ODD, {"name": "wait"})
    eventually(lambda: len(responses(client, ODD, since)) == 3)
    assert all("calls are waiting" in each["error"] for each in responses(client, ODD, since))
    assert client.request(MATH, SUM).data["result"]["result"] == 42
    eventually(lambda: len(odd.waiting) == served.CALLS_AT_ONCE)
    odd.release.set()
    eventually(lambda: len(responses(client, ODD, since)) == served.CALLS_WAITING + 3)


def test_a_tool_that_never_returns_times_out(wire, odd):
    server = ToolServer(wire.bus, [odd], timeout=0.2)
    assert "no progress" in wire.client.request(ODD, {"name": "wait"}).data["error"]
    server.close()


def test_closing_stops_calls_and_leaves_no_handler(wire, client, server, odd):
    since = client.emit(ODD, {"name": "wait"})
    (cancel,) = eventually(lambda: odd.waiting)
    server.close()
    assert "no longer served" in client.wait_for(f"{ODD}.response", since=since).data["error"]
    assert cancel.cancelled
    assert not odd.closed
    for topic in (ODD, MATH, f"{TOPIC}.call", f"{TOPIC}.discover"):
        assert not wire.bus.emitter.listeners(topic)
