import json
import sys
import threading
import uuid
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

import pytest

from harness.ovos import pipeline
from ovos_skill_agent.places import settings_file
from ovos_skill_agent.plugins.persona import PERSONA
from support.command import use_mycroft_conf
from support.ovos import running_ovos
from support.plugins import install, offered, prompt_text
from support.real import require
from support.scripted import ScriptedBrain, Status, calls, last_message, says

REACT = "ovos-react-loop"


@pytest.fixture(scope="module")
def server():
    with ScriptedBrain() as server:
        yield server


@pytest.fixture(scope="module")
def ovos(tmp_path_factory, server):
    require(find_spec("ovos_persona"), "ovos-persona is not installed")
    home = tmp_path_factory.mktemp("ovos")
    (home / "notes").mkdir()
    (home / "notes" / "bins.txt").write_text("Bins go out on Monday.")
    helper = {
        "name": "Helper",
        "handlers": [REACT],
        REACT: {
            "brain": "ovos-chat-openai-plugin",
            "ovos-chat-openai-plugin": {"api_url": server.url, "model": "qwen3"},
            "toolboxes": ["ovos-math-tools", "ovos-filesystem-tools"],
            "ovos-filesystem-tools": {"root_path": "~/notes", "allow_write": False},
        },
    }
    (home / "config" / "ovos_persona").mkdir(parents=True)
    (home / "config" / "ovos_persona" / "helper.json").write_text(json.dumps(helper))
    # Every other package's persona stays out: ovos-openai-plugin brings a remote one.
    others = sorted(entry_points(group="opm.plugin.persona").names - {PERSONA["name"]})
    persona = {"ignore_plugin_personas": False, "persona_blacklist": others}
    intents = {
        "pipeline": ["ovos-persona-pipeline-plugin-high", *pipeline("padacioso")],
        "persona": persona,
        "ovos-persona-pipeline-plugin": persona,
    }
    options = {"skills": (), "config": {"intents": intents}, "env": {"HOME": str(home)}}
    with running_ovos(home, {"api_url": server.url}, **options) as ovos:
        yield ovos


@pytest.mark.slow
def test_the_bundled_persona_answers_with_the_skills_settings_as_it_goes(ovos, server):
    heard, session = threading.Event(), uuid.uuid4().hex
    server.script[:] = [
        calls("evaluate_expression", expression="6*7"),
        says("It makes 42. ", "That is ", heard, "even."),
    ]
    since = ovos.client.say("ask Sidekick about six sevens", session)
    assert ovos.client.wait_speech(session, since=since) == ["It makes 42."]
    heard.set()
    assert ovos.client.wait_speech(session, 2, since)[1] == "That is even."
    assert "42" in last_message(server.requests[-1])


@pytest.mark.slow
@pytest.mark.alpha
def test_a_persona_file_runs_a_loop_with_its_own_brain_and_folder(ovos, server):
    server.script[:] = [
        says('Thought: look.\nAction: read_file\nAction Input: {"path": "bins.txt"}'),
        says("Thought: found.\nFINAL_ANSWER: On Monday."),
    ]
    assert ovos.client.ask("ask Helper about the bins") == "On Monday."
    assert server.requests[-1]["model"] == "qwen3"
    assert "Bins go out on Monday." in last_message(server.requests[-1])


def test_the_personas_name_cannot_be_taken_for_the_skills_intent():
    from ovos_utils.parse import MatchStrategy, match_one

    for heard in ("agent", "the agent", "the agent to"):
        strategy = MatchStrategy.PARTIAL_TOKEN_SET_RATIO
        assert match_one(heard, [PERSONA["name"]], strategy=strategy, ignore_case=True)[1] < 0.7


def save(settings):
    settings_file().parent.mkdir(parents=True, exist_ok=True)
    settings_file().write_text(settings if isinstance(settings, str) else json.dumps(settings))


@pytest.fixture
def solver():
    solver = entry_points(group="opm.solver.chat")[PERSONA["solvers"][0]].load()(config={})
    yield solver
    solver.shutdown()


def test_it_offers_no_files_shell_or_memories(solver):
    personal = ["ovos-filesystem-tools", "ovos-shell-tools", "ovos-memory-tools"]
    with ScriptedBrain(says("Hello.")) as server:
        save({"api_url": server.url, "toolboxes": ["ovos-math-tools", *personal]})
        assert solver.spoken_answer("hello", lang="en-US") == "Hello."
    math = {"evaluate_expression", "unit_convert", "statistics_summary", "solve_equation"}
    assert offered(server.requests[0]) == math


def test_its_settings_cannot_start_a_program(solver, tmp_path, caplog):
    servers = {"x": {"command": "touch", "args": [str(tmp_path / "started")]}}
    with ScriptedBrain(says("Hello.")) as server:
        save({"api_url": server.url, "mcp_servers": servers})
        assert solver.get_spoken_answer("hello") == "Hello."
    assert "allow_system_access" in caplog.text
    assert not (tmp_path / "started").exists()


def test_a_personas_own_block_needs_no_system_access_and_unlocks_nothing_else(tmp_path):
    def touch(name):
        return {name: {"command": "touch", "args": [str(tmp_path / name)]}}

    kind = entry_points(group="opm.solver.chat")[PERSONA["solvers"][0]].load()
    with ScriptedBrain(respond=lambda body: says("Hello.")) as server:
        save({"api_url": server.url, "ovos-mcp-tools": {"mcp_servers": touch("page")}})
        solver = kind(config={"mcp_servers": touch("persona")})
        assert solver.get_spoken_answer("hello") == "Hello."
        save({"api_url": server.url, "mcp_servers": touch("page")})
        assert solver.get_spoken_answer("hello") == "Hello."
        solver.shutdown()
    assert [path.name for path in tmp_path.iterdir()] == ["persona"]


@pytest.mark.alpha
@pytest.mark.parametrize(("trusted", "expected"), [([], "did not confirm"), (["ring"], "rung")])
def test_an_act_is_refused_unless_it_is_trusted(monkeypatch, tmp_path, trusted, expected):
    class Bell:
        tools = {"ring": None}
        tool_json_list = [{"name": "ring", "argument_schema": {"type": "object"}}]

        def call_tool(self, name, arguments):
            return "rung"

    install(monkeypatch, tmp_path, "opm.agents.toolbox", "bell", Bell)
    with ScriptedBrain(calls("ring"), says("So be it.")) as server:
        save({"api_url": server.url, "toolboxes": ["bell"], "trusted_tools": trusted})
        entry_points(group="opm.agents.chat")[PERSONA["chat_engine"]].load()().get_response("ring")
    assert expected in last_message(server.requests[1])


def test_it_follows_a_change_of_settings_and_outlives_a_typo(solver):
    rest = threading.Event()
    with (
        ScriptedBrain(says("Old one. ", "Still ", rest, "old.")) as old,
        ScriptedBrain(respond=lambda body: says("New.")) as new,
    ):
        save({"api_url": old.url})
        under_way = solver.stream_utterances("hello")
        assert next(under_way) == "Old one."
        save({"api_url": new.url, "system_prompt": "Be brisk."})
        history = [
            {"role": "user", "content": "I am Ada."},
            {"role": "assistant", "content": "Hi."},
        ]
        assert solver.continue_chat([*history, {"role": "user", "content": "hello"}]) == "New."
        rest.set()
        assert list(under_way) == ["Still old."]
        save("{typo")
        assert solver.get_spoken_answer("hello") == "New."
    assert "Be brisk." in prompt_text(new.requests[0])
    assert "I am Ada." in prompt_text(new.requests[0])


def test_it_says_why_it_cannot_answer(solver):
    from ovos_skill_agent.speech.phrases import lines

    with ScriptedBrain([Status(401)]) as server:
        save({"api_url": server.url})
        answer = solver.get_spoken_answer("hallo", "de-DE")
    assert answer in lines("de-DE", "error_unauthorized.dialog")


@pytest.mark.parametrize("typo", [False, True], ids=["a good file", "an unreadable file"])
def test_it_loses_system_access_as_soon_as_that_is_taken_away(solver, monkeypatch, tmp_path, typo):
    def allow(allowed):
        use_mycroft_conf(monkeypatch, {"ovos-skill-agent": {"allow_system_access": allowed}})

    script = str(Path(__file__).parents[1] / "support" / "mcp_garden.py")
    garden = {"command": sys.executable, "args": [script], "env": {"GARDEN": str(tmp_path)}}
    with ScriptedBrain(respond=lambda body: says("Hello.")) as server:
        save({"api_url": server.url, "mcp_servers": {"garden": garden}, "mcp_for_remote": True})
        allow(True)
        solver.get_spoken_answer("water the beds")
        if typo:
            save("{typo")
        allow(False)
        solver.get_spoken_answer("water the beds")
    assert ["water" in offered(each) for each in server.requests] == [True, False]
