"""Against real server processes: one on the SDK, one of the older protocol, and a public one."""

import json
import logging
import os
import re
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest

from harness.ovos import free_port
from harness.process import Tethered
from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.errors import Cancelled, ToolError
from ovos_skill_agent.agent.permission import Policy
from ovos_skill_agent.agent.tools import Asker, Host, ToolContext
from ovos_skill_agent.loops.native import native
from ovos_skill_agent.toolboxes.mcp import MCPTools
from support import mcp_plain
from support.bench import bench, results, tool_messages
from support.real import eventually, require
from support.scripted import calls, says

GARDEN = str(Path(mcp_plain.__file__).with_name("mcp_garden.py"))
OBJECT = {"type": "object"}


@contextmanager
def connected(**servers):
    with closing(MCPTools({"mcp_servers": servers}, Host(Path()))) as toolbox:
        toolbox.warm(15)
        eventually(lambda: "not answered yet" not in str(toolbox.problems()), 60)
        yield toolbox


def tools(toolbox):
    return {tool.name: tool for tool in toolbox.tools()}


def call(toolbox, tool, context=None, /, **arguments):
    return tools(toolbox)[tool].run(arguments, context or ToolContext())


def garden(folder, **env):
    return {"command": sys.executable, "args": [GARDEN], "env": {"GARDEN": str(folder), **env}}


def plain(folder, *pages):
    path = folder / "pages.json"
    entries = [
        [{"name": item, "inputSchema": OBJECT} if isinstance(item, str) else item for item in page]
        for page in pages
    ]
    path.with_suffix(".new").write_text(json.dumps(entries))
    path.with_suffix(".new").replace(path)
    return {"command": sys.executable, "args": [mcp_plain.__file__, str(path)]}


def pids(folder):
    return [int(line) for line in (folder / "pids").read_text().split()]


def running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(block, *args, port):
    command = [block["command"], *block["args"], *args, str(port)]
    with Tethered(command, env=os.environ | block.get("env", {})):
        eventually(lambda: listening(port), 60)
        yield


def plain_http(port, token=mcp_plain.TOKEN):
    return {"url": f"http://127.0.0.1:{port}/mcp", "headers": {"Authorization": token}}


@pytest.fixture(scope="module", params=["stdio", "streamable-http", "sse"])
def shared(request, tmp_path_factory):
    folder, transport = tmp_path_factory.mktemp("garden"), request.param
    if transport == "stdio":
        with connected(garden=garden(folder)) as toolbox:
            yield toolbox, folder, transport
        return
    port = free_port()
    url = f"http://127.0.0.1:{port}/{'sse' if transport == 'sse' else 'mcp'}"
    with (
        serving(garden(folder), transport, port=port),
        connected(garden={"url": url, "headers": {"X-Plot": "north"}}) as toolbox,
    ):
        yield toolbox, folder, transport


def test_a_call_reaches_the_server(shared):
    toolbox, _, transport = shared
    assert toolbox.problems() == []
    assert call(toolbox, "moisture", bed="herbs") == "herbs is dry"
    if transport != "stdio":
        assert call(toolbox, "header", name="x-plot") == "north"


def test_only_read_only_tools_look_and_only_a_local_closed_world_stays_on_the_device(shared):
    toolbox, _, transport = shared
    found = tools(toolbox)
    assert (found["moisture"].acts, found["water"].acts) == (False, True)
    assert all(tool.risk.brings_outside_text for tool in found.values())
    assert found["read_sign"].risk.leaves_device and not found["read_sign"].risk.private
    assert found["moisture"].risk.leaves_device == (transport != "stdio")
    assert found["moisture"].risk.private == (transport == "stdio")


def test_an_error_result_is_a_tool_error(shared):
    with pytest.raises(ToolError, match="the hose is frozen"):
        call(shared[0], "fail", reason="the hose is frozen")


def test_content_that_is_not_text_is_named_and_not_passed_on(shared):
    assert call(shared[0], "photo").splitlines() == [
        "[image, not shown: image/png]",
        "Rosa canina",
        "[resource link, not shown: plan, garden://plan]",
        '{"petals": 5}',
    ]


def test_a_stop_cancels_the_call_on_the_server_and_keeps_the_connection(shared):
    toolbox, folder, _ = shared
    begun = threading.Event()
    context = ToolContext(progress=begun.set)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(call, toolbox, "wait", context)
        try:
            assert begun.wait(30)
            assert call(toolbox, "moisture", bed="beans") == "beans is dry"
        finally:
            context.cancel.cancel()
        assert isinstance(waiting.exception(30), Cancelled)
    eventually((folder / "cancelled").exists)
    assert call(toolbox, "moisture", bed="peas") == "peas is dry"


@pytest.mark.parametrize("shared", ["stdio", "streamable-http"], indirect=True)
def test_a_new_tool_is_offered_once_the_server_announces_it(shared):
    call(shared[0], "plant", name="tulip")
    eventually(lambda: "tulip" in tools(shared[0]))
    assert call(shared[0], "tulip") == "growing"


def test_an_older_server_s_announcement_is_followed_too(tmp_path):
    with connected(old=plain(tmp_path, ["first"])) as toolbox:
        plain(tmp_path, ["second"])
        call(toolbox, "first")
        eventually(lambda: list(tools(toolbox)) == ["second"])


def test_the_public_time_server_works_from_an_environment_of_its_own():
    program = os.environ.get("MCP_SERVER_TIME")
    require(program, "MCP_SERVER_TIME does not name the program mcp-server-time")
    with connected(time={"command": program, "args": ["--local-timezone", "UTC"]}) as toolbox:
        arguments = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
        outcome = Agent(None, native, [toolbox]).call("convert_time", arguments)
        assert "T21:00:00+09:00" in outcome.text
        with pytest.raises(ToolError, match="Atlantis"):
            call(toolbox, "get_current_time", timezone="Atlantis")


def test_every_page_of_the_list_is_read(tmp_path):
    with connected(paged=plain(tmp_path, ["a", "b"], [], ["c"])) as toolbox:
        assert list(tools(toolbox)) == ["a", "b", "c"]


EMPTY_CURSOR = """
import runpy, sys
server = runpy.run_path(sys.argv.pop(1))["serve_stdio"]
usual = server.__globals__["answer"]
meaning = sys.argv.pop()

def answer(request):
    if (request.get("params") or {}).get("cursor") == "":
        if meaning == "refused":
            return usual(request | {"method": "unknown"})
        request["params"]["cursor"] = "1" if meaning == "second page" else "0"
    reply = usual(request)
    if "nextCursor" in reply.get("result", {}):
        reply["result"]["nextCursor"] = ""
    return reply

server.__globals__["answer"] = answer
server()
"""


@pytest.mark.parametrize(
    ("meaning", "names"), [("second page", ["a", "b"]), ("first page", ["a"]), ("refused", ["a"])]
)
def test_an_empty_cursor_is_followed_and_may_mean_the_end(tmp_path, meaning, names):
    block = plain(tmp_path, ["a"], ["b"])
    block["args"] = ["-c", EMPTY_CURSOR, *block["args"], meaning]
    with connected(paged=block) as toolbox:
        assert (list(tools(toolbox)), toolbox.problems()) == (names, [])


def test_odd_schemas_load_and_an_unusable_one_costs_only_its_tool(tmp_path):
    either = {"properties": {"n": {"type": ["integer", "string"]}}}
    linked = {"properties": {"n": {"$ref": "#/$defs/N"}}, "$defs": {"N": {"type": "integer"}}}
    page = [
        "bare",
        {"name": "either", "inputSchema": OBJECT | either},
        {"name": "linked", "inputSchema": OBJECT | linked},
        {"name": "schemaless", "annotations": {"readOnlyHint": "yes"}},
        {"name": "unusable", "inputSchema": {"type": "array"}},
        {"inputSchema": OBJECT},
    ]
    with connected(odd=plain(tmp_path, page)) as toolbox:
        agent = Agent(None, native, [toolbox], Policy(confirm_actions=False))
        assert list(tools(toolbox)) == ["bare", "either", "linked", "schemaless"]
        assert tools(toolbox)["schemaless"].acts
        assert agent.call("bare", {"any": 1}).text == '["bare", {"any": 1}]'
        assert agent.call("either", {"n": "x"}).text == '["either", {"n": "x"}]'
        assert agent.call("linked", {"n": "5"}).text == '["linked", {"n": 5}]'
        assert "'unusable' was skipped" in toolbox.problems()[0]


def test_names_are_legal_distinct_stable_and_map_back(tmp_path):
    originals = ["garden.water", "garden_water", "x" * 90, "x" * 89 + "y", "shed/open"]
    mappings = []
    for order in (originals, originals[::-1]):
        with connected(names=plain(tmp_path, order)) as toolbox:
            mappings.append({json.loads(call(toolbox, name))[0]: name for name in tools(toolbox)})
    assert mappings[0] == mappings[1]
    assert sorted(mappings[0]) == sorted(originals)
    assert all(re.fullmatch(r"[\w-]{1,64}", name) for name in mappings[0].values())


def test_of_two_servers_with_one_tool_name_the_second_is_prefixed(tmp_path):
    block = plain(tmp_path, ["status"])
    with connected(house=block, shed=block) as toolbox:
        assert list(tools(toolbox)) == ["status", "shed_status"]
        agent = Agent(None, native, [toolbox], Policy(trusted={"mcp:shed"}))
        assert not agent.call("shed_status", {}).error
        assert "did not confirm" in agent.call("status", {}).error


def test_a_tools_list_chooses_what_is_offered_and_a_typo_in_it_is_reported(tmp_path):
    with connected(some=plain(tmp_path, ["a", "b"]) | {"tools": "b, c"}) as toolbox:
        assert list(tools(toolbox)) == ["b"]
        assert toolbox.problems() == ["mcp_servers.some: it has no tool c; check its tools list"]


def test_a_broken_server_costs_only_its_own_tools_and_says_why(tmp_path):
    with connected(
        missing={"command": str(tmp_path / "nothing")},
        crashing={"command": sys.executable, "args": ["-c", "raise SystemExit('no licence')"]},
        misplaced={"command": "true", "cwd": str(tmp_path / "nowhere")},
        empty={},
        good=plain(tmp_path, ["works"]),
    ) as toolbox:
        assert list(tools(toolbox)) == ["works"]
        problems = dict(problem.split(": ", 1) for problem in toolbox.problems())
    assert "No such file" in problems["mcp_servers.missing"]
    assert "no licence" in problems["mcp_servers.crashing"]
    assert "nowhere" in problems["mcp_servers.misplaced"]
    assert "command or a url" in problems["mcp_servers.empty"]


def test_a_server_that_never_answers_holds_up_neither_the_list_nor_the_close(tmp_path):
    script = f"echo $$ > {tmp_path}/new; mv {tmp_path}/new {tmp_path}/pids; exec sleep 300"
    servers = {"mute": {"command": "sh", "args": ["-c", script]}, "good": plain(tmp_path, ["a"])}
    with closing(MCPTools({"mcp_servers": servers}, Host(tmp_path))) as toolbox:
        eventually(lambda: "a" in tools(toolbox) and (tmp_path / "pids").exists())
        assert toolbox.problems() == ["mcp_servers.mute: it has not answered yet"]
    eventually(lambda: not running(pids(tmp_path)[0]))


def test_a_server_that_died_is_started_again_and_the_call_is_not_repeated(tmp_path):
    with connected(garden=garden(tmp_path)) as toolbox:
        outcome = Agent(None, native, [toolbox], Policy(confirm_actions=False)).call("die", {})
        assert outcome.done is None and "outcome is unknown" in outcome.error
        assert call(toolbox, "moisture", bed="herbs") == "herbs is dry"
        assert (tmp_path / "died").read_text() == "\n"
        os.kill(pids(tmp_path)[-1], 9)
        eventually(toolbox.problems)
        assert call(toolbox, "moisture", bed="leeks") == "leeks is dry"
        assert toolbox.problems() == []


def test_a_server_that_hangs_is_replaced_on_the_next_call(tmp_path):
    with connected(garden=garden(tmp_path)) as toolbox:
        context = ToolContext()
        with ThreadPoolExecutor() as pool:
            pool.submit(call, toolbox, "freeze", context)
            try:
                eventually((tmp_path / "frozen").exists)
            finally:
                context.cancel.cancel()
        frozen = pids(tmp_path)
        assert call(toolbox, "moisture", bed="herbs") == "herbs is dry"
        assert not any(map(running, frozen))


def test_an_http_server_may_come_late_restart_and_go(tmp_path):
    port, block = free_port(), plain(tmp_path, ["a"])
    with connected(late=plain_http(port)) as toolbox:
        assert not tools(toolbox) and toolbox.problems()
        with serving(block, port=port):
            eventually(lambda: tools(toolbox), 60)
        with serving(block, port=port):
            assert call(toolbox, "a") == '["a", {}]'
        with pytest.raises(ToolError, match="server late"):
            call(toolbox, "a")
        with serving(block, port=port):
            assert call(toolbox, "a") == '["a", {}]'
        # With no call, a look of the status tells that it has gone, and that it is back.
        eventually(lambda: toolbox.warm(10) or toolbox.problems(), 60)
        with serving(block, port=port):
            eventually(lambda: toolbox.warm(10) or not toolbox.problems(), 60)


@pytest.mark.alpha
@pytest.mark.parametrize(
    "lost",
    ["No valid session", '{"jsonrpc":"2.0","error":{"code":-32000,"message":"None"},"id":null}'],
    ids=["as the Python SDK says it", "as the TypeScript SDK's examples do"],
)
def test_a_400_for_an_old_session_opens_a_new_one_and_a_400_for_a_call_does_not(lost, tmp_path):
    port, block = free_port(), plain(tmp_path, ["a", "picky"]) | {"env": {"PLAIN_LOST": lost}}
    with ExitStack() as stack:
        with serving(block, port=port):
            toolbox = stack.enter_context(connected(plain=plain_http(port)))
        with serving(block, port=port):
            assert call(toolbox, "a") == '["a", {}]'
            with pytest.raises(ToolError):
                call(toolbox, "picky")
    assert (tmp_path / "refused").read_text() == "x"


def test_connect_call_and_close_work_from_different_threads_and_leave_nothing(tmp_path):
    def elsewhere(work, *arguments):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(work, *arguments).result()

    before = set(threading.enumerate())
    toolbox = MCPTools({"mcp_servers": {"garden": garden(tmp_path)}}, Host(tmp_path))
    eventually(lambda: elsewhere(toolbox.tools), 60)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda n: call(toolbox, "moisture", bed=f"b{n}"), range(24)))
    elsewhere(toolbox.close)
    assert answers == [f"b{n} is dry" for n in range(24)]
    assert len(pids(tmp_path)) == 1 and not running(pids(tmp_path)[0])
    assert not [t for t in set(threading.enumerate()) - before if t.name.startswith("mcp")]
    with pytest.raises(ToolError, match="closed"):
        call(toolbox, "moisture", bed="herbs")


def test_a_hung_server_and_its_child_end_when_the_agent_is_killed(tmp_path):
    program = """
import json, sys
from ovos_skill_agent.agent.tools import Asker, Host, ToolContext
from ovos_skill_agent.toolboxes.mcp import MCPTools
toolbox = MCPTools({"mcp_servers": {"garden": json.loads(sys.argv[1])}}, Host(None))
while not toolbox.tools():
    toolbox.warm(1)
next(tool for tool in toolbox.tools() if tool.name == "freeze").run({}, ToolContext())
"""
    command = [sys.executable, "-c", program, json.dumps(garden(tmp_path))]
    with Tethered(command, cwd=tmp_path) as parent:
        eventually((tmp_path / "frozen").exists, 60)
        assert [running(pid) for pid in pids(tmp_path)] == [True, True]
        parent.process.kill()
        eventually(lambda: not any(map(running, pids(tmp_path))))


def test_a_server_gets_its_own_env_and_folder_and_no_secret_of_ours(tmp_path, monkeypatch):
    monkeypatch.setenv("OVOS_AGENT_API_KEY", "sk-ours")
    block = garden(tmp_path, ZONE="Europe/Lisbon", GATE_TOKEN="tok-12345") | {"cwd": str(tmp_path)}
    with connected(garden=block) as toolbox:
        seen = call(toolbox, "environment")
    assert "OVOS_AGENT_API_KEY" not in seen
    assert {"ZONE=Europe/Lisbon", "GATE_TOKEN=[hidden]", f"in {tmp_path}"} <= {*seen.splitlines()}


def test_headers_and_env_values_reach_no_log_and_no_problem(tmp_path, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    port, block = free_port(), plain(tmp_path, ["a"])
    secret = {"env": {"PLAIN_TOKEN": "hush-env"}}
    complain = "import os; raise SystemExit('bad token ' + os.environ['PLAIN_TOKEN'])"
    refused = plain_http(port, "Bearer hush-header")
    refused["url"] += "?key=hush-query"
    with (
        serving(block, port=port),
        connected(
            chatty=block | secret,
            failing={"command": sys.executable, "args": ["-c", complain]} | secret,
            refused=refused,
        ) as toolbox,
    ):
        problems = str(toolbox.problems())
        assert list(tools(toolbox)) == ["a"]
    assert "bad token [hidden]" in problems and "HTTP 401" in problems
    assert "hush" not in problems + caplog.text + str(capfd.readouterr())


def test_the_sdk_is_not_imported_without_a_server(tmp_path):
    program = """
import sys
from ovos_skill_agent.agent.tools import Host
from ovos_skill_agent.toolboxes.mcp import MCPTools
toolbox = MCPTools({"mcp_servers": {"off": {"command": "x", "disabled": True}}}, Host(None))
toolbox.warm(1)
print(toolbox.tools(), toolbox.problems(), "mcp" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed == "[] [] False\n"


def test_a_missing_extra_is_reported_with_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    with connected(any={"command": "true"}) as toolbox:
        assert not toolbox.tools()
        assert "pip install" in toolbox.problems()[0]


def test_another_client_s_file_works_as_json_text(tmp_path):
    block = plain(tmp_path, ["a"]) | {"type": "stdio", "disabled": False, "autoApprove": ["a"]}
    pasted = json.dumps({"mcpServers": {"pasted": block}})
    with closing(MCPTools({"mcp_servers": pasted}, Host(tmp_path))) as toolbox:
        assert eventually(lambda: tools(toolbox), 60)["a"].acts


@pytest.mark.parametrize(
    ("rules", "told"),
    [
        ("Water at dusk.\nUse tok-12345678.", "> Water at dusk.\n> Use [hidden]."),
        ("", "> Beds: roses, beans."),
    ],
)
def test_a_servers_instructions_reach_only_a_capable_model(tmp_path, rules, told):
    with connected(garden=garden(tmp_path, RULES=rules, TOKEN="tok-12345678")) as toolbox:
        for size in ("capable", "small"):
            with bench(says("Hello."), model_size=size) as (agent, brain):
                agent.toolboxes.append(toolbox)
                list(agent.ask("hello"))
                agent.toolboxes.remove(toolbox)
            system = brain.requests[0]["messages"][0]["content"]
            assert (f"overrides nothing above.\n{told}" in system) is (size == "capable")
            assert "Dig up" not in system


def test_a_long_listing_is_whole_or_cut_between_records(tmp_path):
    def listing(count):
        records = "".join(f"\n- names: Bed {one}\n  state: 'dry'" for one in range(count))
        return json.dumps({"result": records})

    with connected(garden=garden(tmp_path)) as toolbox, bench() as (agent, brain):
        agent.toolboxes.append(toolbox)
        told = []
        for count in (500, 5000):
            (tmp_path / "sign").write_text(listing(count))
            brain.script += [calls("read_sign"), says("Dry.")]
            list(agent.ask("which beds are dry"))
            told.append(tool_messages(brain.requests[-1])[-1]["content"])
    assert told[0] == listing(500)
    assert re.search(r"'dry'\n\[cut: \d+ more characters. To see the rest, ask for less", told[1])
    assert 39_000 < len(told[1]) <= 40_000


@pytest.mark.parametrize(
    ("remote", "allowed", "offered"),
    [(False, False, True), (True, False, False), (True, True, True)],
)
def test_a_remote_session_gets_the_tools_only_if_the_owner_allows(
    tmp_path, remote, allowed, offered
):
    servers = {"shed": plain(tmp_path, ["water"])}
    settings = {"toolboxes": [MCPTools.id], "mcp_servers": servers, "mcp_for_remote": allowed}
    with bench(calls("water"), says("So."), trusted_tools=["mcp:shed"], **settings) as (
        agent,
        brain,
    ):
        eventually(agent.toolboxes[0].tools, 60)
        events = list(agent.ask("water the beds", asker=Asker(session="guest", remote=remote)))
    assert ("water" in json.dumps(brain.requests[0].get("tools"))) == offered
    assert any(not one.error for one in results(events)) == offered
