import threading
from functools import partial

import pytest

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.assemble import load_toolbox
from ovos_skill_agent.toolboxes import opm
from support import plugins
from support.plugins import agent_of


@pytest.fixture
def install(monkeypatch, tmp_path):
    return partial(plugins.install, monkeypatch, tmp_path)


@pytest.fixture
def lamp():
    from ovos_plugin_manager.templates import agent_tools

    class Level(agent_tools.ToolArguments):
        level: int

    class State(agent_tools.ToolOutput):
        level: int

    class Lamp(agent_tools.ToolBox):
        built = []

        def __init__(self, config=None, bus=None):
            super().__init__("lamp-tools", config, bus)
            self.built.append(self)

        def discover_tools(self):
            if self.config.get("broken"):
                raise OSError("no bridge was found")
            return [agent_tools.AgentTool("dim", "Dims the lamp.", Level, State, self.dim)]

        def dim(self, arguments):
            if arguments.level > 100:
                raise OSError(f"too bright for {self.config['token']} at http://u:pw@hub/?k=v")
            return {"level": arguments.level}

    return Lamp


def test_a_toolbox_that_is_not_installed_is_named():
    with pytest.raises(SettingsError, match="'ovos-absent-tools' is not installed"):
        load_toolbox("ovos-absent-tools", {})


def test_a_plugin_that_fails_to_import_costs_only_itself(install):
    install("opm.agents.toolbox", "broken-tools", "no_such_module:Tools")
    agent = agent_of(brain="none", toolboxes=["broken-tools", "ovos-math-tools"])
    assert {tool.toolbox for tool in agent.tools()} == {"ovos-math-tools"}
    assert "no_such_module" in agent.toolboxes[0].problems()[0]


def test_questions_go_on_without_a_plugin_that_is_still_loading(install, monkeypatch):
    built = threading.Event()

    class Slow:
        def __init__(self, config):
            built.wait()

    monkeypatch.setattr(opm, "_FIRST_WAIT_SECONDS", 0.05)
    install("opm.agents.retrieval", "slow", Slow)
    agent = agent_of(brain="none", toolboxes=["slow"])
    assert agent.tools() == []
    built.set()
    agent.warm_toolboxes()
    assert [tool.name for tool in agent.tools()] == ["search_slow"]


@pytest.mark.alpha
def test_an_unlisted_toolbox_acts_and_its_results_are_outside_text(install, lamp):
    install("opm.agents.toolbox", "lamp-tools", lamp)
    agent = agent_of(brain="none", toolboxes=["lamp-tools"])
    (tool,) = agent.tools()
    assert tool.acts and tool.risk.brings_outside_text and tool.risk.leaves_device
    assert "did not confirm" in agent.call("dim", {"level": 5}).error
    assert agent.call("dim", {"level": "5"}, approve=lambda _: True).result == {"level": 5}


@pytest.mark.alpha
def test_a_toolbox_is_never_given_the_bus(install, lamp):
    install("opm.agents.toolbox", "lamp-tools", lamp)
    assert load_toolbox("lamp-tools", {}, bus=object()).tools()
    assert lamp.built[0].bus is None


@pytest.mark.alpha
def test_a_failure_gives_the_real_reason_and_no_secret(install, lamp):
    install("opm.agents.toolbox", "lamp-tools", lamp)
    agent = agent_of(brain="none", toolboxes=["lamp-tools"], **{"lamp-tools": {"token": "hush42"}})
    error = agent.call("dim", {"level": 500}, approve=lambda _: True).error
    assert error == "OSError: too bright for *** at http://hub/"


@pytest.mark.alpha
def test_a_failed_discovery_is_reported(install, lamp):
    install("opm.agents.toolbox", "lamp-tools", lamp)
    toolbox = load_toolbox("lamp-tools", {"broken": True})
    assert toolbox.tools() == []
    assert "no bridge was found" in toolbox.problems()[0]


@pytest.mark.parametrize("group", ["opm.solver.question", "neon.plugin.solver"])
def test_a_question_solver_is_a_search_tool(install, group):
    from ovos_plugin_manager.templates.solvers import QuestionSolver

    class Almanac(QuestionSolver):
        def get_spoken_answer(self, query, lang=None, units=None):
            return f"{lang}: high tide at six" if "tide" in query else None

    install(group, "ovos-solver-almanac-plugin", Almanac)
    agent = agent_of(brain="none", toolboxes=["ovos-solver-almanac-plugin"])
    (tool,) = agent.tools()
    assert not tool.acts and tool.risk.brings_outside_text and tool.risk.leaves_device
    (found,) = agent.call("search_almanac", {"query": "tide"}, Asker("nl-NL")).result["results"]
    assert found.startswith("nl") and found.endswith("high tide at six")
    assert agent.call("search_almanac", {"query": "moon"}).result == {"results": []}


def test_an_indexer_searches_the_corpus_in_its_block(install):
    class Index:
        def __init__(self, config=None):
            self.corpus = []

        def ingest_corpus(self, corpus):
            self.corpus = corpus

        def query(self, query, lang=None, k=3):
            return [(text, 1.0) for text in self.corpus if query in text]

    install("opm.agents.retrieval.documents", "index", Index)
    block = {"corpus": ["Bins go out on Monday.", "Water the fern."], "description": "House rules."}
    agent = agent_of(brain="none", toolboxes=["index"], index=block)
    assert agent.tools()[0].description == "House rules."
    assert agent.call("search_index", {"query": "fern"}).result == {"results": ["Water the fern."]}
