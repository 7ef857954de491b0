"""The status names each problem with its key and its cure, and the voice says the same."""

import re
import socket
from contextlib import closing
from importlib.util import find_spec

import pytest
from ovos_utils.fakebus import FakeBus

from harness.ovos import free_port
from ovos_skill_agent.agent.events import Failed
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.places import settings_file
from ovos_skill_agent.plugins.skill_settings import SkillSettingsChat
from ovos_skill_agent.settings import Settings
from ovos_skill_agent.settings.help import choices, explained, help_text
from ovos_skill_agent.speech.phrases import LOCALE, phrase
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.voice import status
from ovos_skill_agent.voice.agents import Agents
from support.household import NO_TOOLS, echo
from support.real import eventually, require
from support.scripted import ScriptedBrain, Status

LANGS = sorted(path.name for path in LOCALE.iterdir())


class Owner:
    def __init__(self):
        self.agents = Agents(FakeBus())

    def saves(self, **settings):
        self.agents.apply(NO_TOOLS | settings, False, Asker())
        return self

    def reads(self, words):
        return eventually(lambda: words in (text := self.agents.status()) and text)

    def checks(self, lang="en-US"):
        return status.spoken(self.agents.current, lang)

    def asks(self):
        """The apology, if there is one."""
        events = self.agents.current.agent.ask("who wrote Emma")
        return "".join(event.apology for event in events if isinstance(event, Failed))

    def close(self):
        self.agents.close()


@pytest.fixture
def owner(tmp_path, monkeypatch):
    with ScriptedBrain() as hub, closing(Owner()) as owner:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("OVOS_AGENT_MODELS", str(tmp_path))
        yield owner


@pytest.fixture
def deaf():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{bound.getsockname()[1]}"


def test_with_nothing_wrong_it_says_what_runs_and_asks_no_model(owner, brain):
    owner.saves(api_url=brain.url, model="scripted", toolboxes={})
    text = owner.reads("All is well.")
    assert f"the model scripted at {brain.url.removesuffix('/v1')}" in text
    assert "math, clock" in text and '"help"' in text
    assert owner.checks() == "I am set to use the model scripted on a server. I found no problem."
    assert not brain.requests


@pytest.mark.parametrize(
    ("mistake", "key", "cure", "aloud"),
    [
        ({"brain": "opnai"}, "brain", "did you mean openai", "auto, openai, ollama, local or none"),
        ({"api_url": "my nas"}, "api_url", "such as http://", "API URL is not an address"),
        ({"brain": "openai", "api_url": ""}, "api_url", "Enter the server", "API URL is empty"),
        ({"api_key": "two\nlines"}, "api_key", "on one line", "API key"),
    ],
)
def test_a_mistake_that_costs_the_brain_is_the_apology(owner, brain, mistake, key, cure, aloud):
    text = owner.saves(**{"api_url": brain.url} | mistake).reads(f"PROBLEM with {key}:")
    assert cure in text and text.count("PROBLEM") == 1
    assert aloud in owner.checks() and aloud in owner.asks()


@pytest.mark.parametrize(
    ("mistake", "key", "cure", "aloud"),
    [
        ({"tool_calling": "json"}, "tool_calling", "auto, native, constrained, text", "or text"),
        ({"timeout": "soon"}, "timeout", "help says", "The setting timeout"),
        ({"allow_shell": True}, "allow_shell", "mycroft.conf", "system access"),
        ({"modell": "x"}, "modell", "Write model", "no effect"),
        ({"backup_brains": ["htp://x"]}, "backup_brains.0.api_url", "delete", "A backup model"),
        ({"backup_brains": ["opnai"]}, "backup_brains", "openai", "A backup model"),
        ({"backup_brains": [{"model": "m"}]}, "backup_brains", "delete", "A backup model"),
        ({"toolboxes": ["nope"]}, "toolboxes.nope", "false", "The toolbox nope"),
        ({"bus_toolboxes": ["nope"]}, "bus_toolboxes", "not installed", "bus toolboxes"),
    ],
)
def test_another_mistake_is_told_and_costs_no_answer(owner, brain, mistake, key, cure, aloud):
    if mistake == {"backup_brains": [{"model": "m"}]}:
        require(find_spec("xllamacpp"), "the 'local' extra is not installed")
    assert cure in owner.saves(api_url=brain.url, **mistake).reads(f"PROBLEM with {key}")
    assert aloud in owner.checks() and owner.asks() == ""
    assert "PROBLEM" not in owner.saves(api_url=brain.url).reads("All is well.")


def test_a_server_that_is_down_is_told_until_it_is_back(owner):
    port = free_port()
    owner.saves(api_url=f"http://127.0.0.1:{port}/v1").reads("cannot be reached")
    assert owner.asks() == phrase("en", "error_unreachable")
    with ScriptedBrain(port=port):
        assert "no problem" in owner.checks()
        owner.reads("All is well.")


def test_a_backup_that_is_down_is_named_and_does_not_hide_a_refused_key(owner, deaf):
    with ScriptedBrain(key="right") as locked:
        owner.saves(api_url=locked.url, api_key="wrong", backup_brains=[deaf])
        owner.reads(f"PROBLEM with backup_brains: http://{deaf} cannot be reached")
        owner.reads("PROBLEM with api_key")
        assert "refuses my key" in owner.asks()


def test_a_model_that_answers_though_it_is_not_listed_is_no_problem(owner, brain):
    owner.saves(api_url=brain.url, model="alias").reads("Enter one that it has: scripted.")
    assert owner.asks() == "" and "no problem" in owner.checks()


def test_a_model_that_has_been_pulled_is_no_problem(owner):
    with ScriptedBrain([Status(404, "model 'qwen3' not found")]) as server:
        owner.saves(api_url=server.url, model="qwen3").reads("PROBLEM with model")
        assert owner.asks() == phrase("en", "error_unknown_model")
        server.pages["/v1/models"] = {"data": [{"id": "qwen3:latest"}]}
        owner.reads("All is well.")


def test_what_only_a_question_shows_is_told_until_the_next_answer(owner):
    with ScriptedBrain([Status(402)], respond=echo) as server:
        owner.saves(api_url=server.url).asks()
        assert "no credit" in owner.checks() and "api_key" in owner.reads("no credit")
        assert owner.asks() == "" and owner.reads("All is well.")


def test_the_home_link_is_told(owner, brain, deaf):
    home = {"api_url": brain.url, "home_url": deaf, "toolboxes": ["ovos-home-tools"]}
    assert owner.saves(**home).reads("PROBLEM with home_token").count("PROBLEM") == 1
    owner.saves(**home, home_token="sesame").reads("PROBLEM with home_url: Home Assistant does not")
    assert "no link to Home Assistant" in owner.checks()


def test_no_secret_is_written_or_said(owner, deaf, monkeypatch):
    monkeypatch.setenv("OVOS_AGENT_API_KEY", "hush-variable")
    quoting = Status(400, "what are hush-variable and hush-query")
    with ScriptedBrain(respond=lambda _: [quoting]) as server:
        owner.saves(
            api_url=server.url.replace("//", "//me:hush-password@") + "?key=hush-query",
            model="sk-hush-in-the-wrong-row",
            timeout="hush-token",
            home_token="hush-token",
            backup_brains=[{"api_url": deaf, "api_key": "hush-backup"}, "me:hush-bare@nas"],
            toolboxes=["ovos-mcp-tools"],
            mcp_servers={"m": {"url": f"{deaf}/mcp?t=hush-mcp", "headers": {"X": "hush-header"}}},
        )
        told = owner.asks() + owner.checks() + owner.reads("HTTP 400")
    assert told.count("PROBLEM") >= 5 and "hush" not in told


@pytest.mark.parametrize("slip", [{}, {"api_url": ""}, {"brain": "", "backup_brains": ["", {}]}])
def test_an_address_that_has_gone_downloads_nothing_even_after_a_restart(owner, brain, slip):
    require(find_spec("xllamacpp"), "the 'local' extra is not installed")
    owner.saves(api_url=brain.url)
    with closing(Owner()) as restarted:
        for one in (owner, restarted):
            assert "set brain to local" in one.saves(**slip).reads("PROBLEM with api_url")
            assert one.agents.current.agent.brain is None
            assert "downloads a gigabyte" in one.asks()


@pytest.mark.parametrize("lang", LANGS)
def test_every_language_words_every_problem(owner, lang):
    def slots(folder):
        rows = table(folder, "check.list").items()
        return {kind: set(re.findall(r"\{\w*\}", text)) for kind, (text,) in rows}

    assert slots(lang) == slots("en-US")
    said = owner.saves(brain="opnai").checks(lang)
    assert "ollama" in said and (said == owner.checks()) == (lang == "en-US")


def test_a_persona_names_the_real_cause_too():
    settings_file().parent.mkdir(parents=True)
    settings_file().write_text('{"brain": "opnai", "status": "All is well."}')
    with closing(SkillSettingsChat({})) as chat:
        said = " ".join(chat.answer([{"role": "user", "content": "who wrote Emma"}], Asker()))
    assert "The setting brain is not valid" in said


def test_the_help_has_every_key_with_its_choices():
    for key in Settings.model_fields:
        assert f"• {key}: {explained(key)}" in help_text()
        assert all(choice in explained(key) for choice in choices(key))


def test_what_is_mended_outside_the_settings_is_taken_up(owner, brain, tmp_path):
    path = tmp_path / "AGENTS.md"
    owner.saves(api_url=brain.url, agents_md_paths=[str(path)]).reads("PROBLEM with agents_md")
    path.write_text("Speak like a pirate.")
    owner.reads("All is well.")
    eventually(lambda: owner.reads("All is") and owner.agents.current.agent.system_prompt)
    assert owner.asks() == "" and "pirate" in str(brain.requests[-1])
