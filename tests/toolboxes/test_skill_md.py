from contextlib import closing

import pytest

from ovos_skill_agent.agent.tools import Asker, Example
from ovos_skill_agent.assemble import build_agent
from ovos_skill_agent.documents import bundled
from ovos_skill_agent.settings import parse_settings
from support.scripted import ScriptedBrain, last_message, says

TEA = """---
name: Tea Help
description: Brewing help: times and heat
metadata:
  example: How do I brew oolong?
---
You know tea.
"""


@pytest.fixture
def brain():
    with ScriptedBrain() as scripted:
        yield scripted


@pytest.fixture
def agent(tmp_path, brain):
    (tmp_path / "SKILL.md").write_text(TEA)
    settings, _ = parse_settings(
        {
            "api_url": brain.url,
            "toolboxes": ["ovos-skill-md-toolbox"],
            "skill_md_paths": f"{tmp_path}, {tmp_path / 'missing'}",
        }
    )
    with closing(build_agent(settings)) as built:
        yield built


def test_a_call_asks_the_brain_with_the_body_as_system_prompt(agent, brain):
    brain.script.append(says("Three minutes."))
    outcome = agent.call("tea_help", {"task": "Green tea?", "context": "a big pot"})
    assert outcome.result == {"result": "Three minutes.", "skill_used": "Tea Help"}
    assert outcome.spoken == "Three minutes."
    (request,) = brain.requests
    assert request["messages"][0] == {"role": "system", "content": "You know tea."}
    assert last_message(request) == "Green tea?\n\nContext: a big pot"
    assert not request.get("tools")


def test_the_brain_is_told_the_asker_s_language(agent, brain):
    brain.script.append(says("Drei Minuten."))
    agent.call("tea_help", {"task": "Sencha"}, Asker("de-DE"))
    assert "German" in last_message(brain.requests[0])


def test_an_empty_reply_is_a_tool_error(agent, brain):
    brain.respond = lambda body: says("")
    assert "no answer" in agent.call("tea_help", {"task": "Tea?"}).error


def test_a_file_becomes_a_look_with_its_description_and_example(agent):
    tea = next(tool for tool in agent.tools() if tool.name == "tea_help")
    assert (tea.description, tea.acts, tea.risk.brings_outside_text) == (
        "Brewing help: times and heat",
        False,
        True,
    )
    assert tea.teaching.examples == (
        Example("How do I brew oolong?", {"task": "How do I brew oolong?"}),
    )


def test_every_bundled_skill_is_found_and_is_not_outside_text(agent):
    folders = {path.parent.name.replace("-", "_") for path in bundled.FOLDER.glob("*/SKILL.md")}
    assert (
        folders
        and {tool.name for tool in agent.tools() if not tool.risk.brings_outside_text} == folders
    )


def test_a_skipped_file_is_logged_and_listed_as_a_problem(agent, tmp_path, caplog):
    assert any(str(tmp_path / "missing") in text for text in agent.toolboxes[0].problems())
    logged = [*caplog.get_records("setup"), *caplog.records]
    assert any(f"{tmp_path / 'missing'} was skipped" in one.getMessage() for one in logged)
