import json

import pytest

from ovos_skill_agent.cli.sources import load
from ovos_skill_agent.settings.toolboxes import FILES, SHELL
from support.command import write_skill_settings

GREEDY = {
    "toolboxes": [SHELL, FILES],
    "Allow_Shell": True,
    "allowed_commands": ["*"],
    "files_root": "/srv",
    "mcp_servers": {"local": {"command": "server"}},
}


def granted(loaded):
    assert not loaded.problems
    settings = loaded.settings
    root = FILES in settings.toolbox_ids() and settings.toolbox_config(FILES).get("root_path")
    command = settings.mcp_servers.get("local", {}).get("command")
    return settings.toolbox_config(SHELL)["allow_shell"], root or None, command


@pytest.mark.parametrize(
    ("assignment", "expected"),
    [
        ("timeout=5", (False, None, None)),
        ("allowed_commands=echo", (False, None, None)),
        (f"toolboxes.{FILES}=true", (False, None, None)),
        ("mcp_servers.local.args=[]", (False, None, None)),
        ("allow_shell=true", (True, None, None)),
        ("files_root=/mine", (False, "/mine", None)),
        ("mcp_servers.local.command=mine", (False, None, "mine")),
    ],
)
def test_a_set_value_unlocks_itself_and_nothing_of_the_skills_file(assignment, expected):
    write_skill_settings(GREEDY)
    loaded = load(None, [assignment])
    assert granted(loaded) == expected
    assert loaded.denied


def test_a_file_named_on_the_command_line_needs_no_system_access(tmp_path):
    (tmp_path / "mine.json").write_text(json.dumps(GREEDY))
    assert granted(load(str(tmp_path / "mine.json"), [])) == (True, "/srv", "server")


def test_values_are_json_or_text_and_keys_reach_into_blocks():
    write_skill_settings({"Timeout": "soon", "a-plugin": {"kept": 1}})
    assignments = ["timeout=5", "model=3.10", "system_prompt=a=b, c", 'trusted_tools=["x", "y"]']
    loaded = load(None, [*assignments, "a-plugin.depth=2", "a-plugin.name=Ada"])
    settings = loaded.settings
    assert not loaded.problems
    assert (settings.timeout, settings.model, settings.system_prompt) == (5, "3.10", "a=b, c")
    assert settings.trusted_tools == ["x", "y"]
    assert settings.block("a-plugin") == {"kept": 1, "depth": 2, "name": "Ada"}


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [("timeout", "KEY=VALUE"), ("timout=3", "Try: timeout"), ("model.size=3", "not a block")],
)
def test_a_mistyped_assignment_is_refused(assignment, cause):
    write_skill_settings({"model": "small"})
    (problem,) = load(None, [assignment]).problems
    assert cause in str(problem)
