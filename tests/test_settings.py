import json

import pytest

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.settings import DEFAULT_TOOLBOXES, Settings, parse_settings
from ovos_skill_agent.settings.file import parse_settings_text
from ovos_skill_agent.settings.toolboxes import FILES, MCP, SHELL


def test_values_may_be_typed_as_text_in_any_case():
    settings, problems = parse_settings(
        {
            "Confirm_Actions": "False",
            "timeout": " 7,5",
            "max_iterations": "3",
            "trusted_sessions": "kitchen, hall",
            "brain": "Local",
            "tool_calling": "TEXT",
            "fallback_priority": "",
            "model": None,
        }
    )
    assert problems == []
    assert settings == Settings(
        confirm_actions=False,
        timeout=7.5,
        max_iterations=3,
        trusted_sessions=["kitchen", "hall"],
        brain="local",
        tool_calling="text",
    )


def test_switches_go_on_top_of_the_defaults_and_a_list_replaces_them():
    switched = Settings(toolboxes={"ovos-math-tools": "false", SHELL: True})
    assert switched.toolbox_ids() == [*DEFAULT_TOOLBOXES[1:], SHELL]
    assert Settings(toolboxes="ovos-math-tools").toolbox_ids() == ["ovos-math-tools"]


@pytest.mark.parametrize(
    ("raw", "accepted", "outcome"),
    [
        ({"confirm_actions": "nope"}, "true or false", {"confirm_actions": True}),
        ({"allow_write": "nope"}, "true or false", {"allow_write": False}),
        ({"trusted_tools": 5}, "list", {"trusted_tools": []}),
        ({"bus_toolboxes": {"a": 1}}, "list", {"bus_toolboxes": []}),
        ({"toolboxes": 5}, "list", {"toolboxes": []}),
        ({"api_url": "htp://localhost:80"}, "http://", {"brain": "none"}),
        ({"api_key": "a\nb"}, "one line", {"brain": "none"}),
        ({"loop": "fast"}, "ovos-react-loop", {"loop": "auto"}),
        ({"tool_calling": "json"}, "constrained", {"tool_calling": "auto"}),
        ({"timeout": -1}, "greater than 0", {"timeout": 60}),
    ],
)
def test_a_wrong_value_names_its_key_and_fails_closed(raw, accepted, outcome):
    settings, (problem,) = parse_settings(raw)
    assert problem.key in raw and accepted in str(problem)
    assert settings.model_dump(include=set(outcome)) == outcome


def test_a_bad_search_address_does_not_fall_back_to_the_open_web():
    settings, _ = parse_settings({"searxng_url": "my nas", "toolboxes": "ovos-web-search-tools"})
    assert settings.toolbox_ids() == []


def test_one_bad_switch_costs_only_its_toolbox():
    settings, (problem,) = parse_settings({"toolboxes": {"ovos-math-tools": "maybe"}})
    assert problem.key == "toolboxes.ovos-math-tools"
    assert settings.toolbox_ids() == list(DEFAULT_TOOLBOXES[1:])


def test_a_block_wins_over_a_flat_key():
    settings = Settings(allow_write=True, files_root="/a", **{FILES: {"allow_write": False}})
    assert settings.toolbox_config(FILES) == {"root_path": "/a", "allow_write": False}


@pytest.mark.parametrize("loop", [{}, {"loop": "auto"}, {"loop": "OVOS-native-toolcall-loop"}])
@pytest.mark.parametrize("block", [{"max_iterations": "2"}, '{"max_iterations": 2}'])
def test_the_block_of_the_loop_in_use_wins_too(loop, block):
    blocks = {"ovos-native-toolcall-loop": block, "ovos-react-loop": {"max_iterations": 3}}
    assert parse_settings({"max_iterations": 9} | loop | blocks)[0].max_iterations == 2


def test_with_no_command_listed_the_shell_runs_none():
    assert Settings(allow_shell=True).toolbox_config(SHELL)["allow_shell"] is False
    assert Settings(allow_shell=True, allowed_commands="*").toolbox_config(SHELL)["allow_shell"]


COMMAND = {"time": {"command": "mcp-server-time"}}


@pytest.mark.parametrize(
    "raw",
    [
        {"ALLOW_SHELL": "yes"},
        {SHELL: {"allow_shell": True}},
        {SHELL: '{"allow_shell": true}'},
        {"files_root": "/"},
        {FILES: {"root_path": "/"}},
        {"mcp_servers": COMMAND},
        {"mcp_servers": json.dumps({"mcpServers": COMMAND})},
        {MCP: {"mcp_servers": COMMAND}},
        {"mcp_servers": {"mcpServers": {"servers": {"mcp": {"servers": COMMAND}}}}},
        {"mcp_servers": {"pasted": json.dumps({"mcpServers": COMMAND})}},
    ],
)
def test_settings_alone_cannot_open_the_system(raw):
    def opened(settings):
        files = FILES in settings.toolbox_ids() and "root_path" in settings.toolbox_config(FILES)
        servers = settings.toolbox_config(MCP)["mcp_servers"]
        return bool(files or servers or settings.toolbox_config(SHELL)["allow_shell"])

    raw = raw | {"toolboxes": [SHELL, FILES, MCP], "allowed_commands": "*"}
    settings, (problem,) = parse_settings(raw, system_access=False)
    assert "allow_system_access" in str(problem)
    assert not opened(settings)
    assert opened(parse_settings(raw, system_access=True)[0])


def test_settings_alone_can_name_only_markdown_as_guidance(tmp_path):
    allowed = ["auto", str(tmp_path), str(tmp_path / "House.MD")]
    sources = [*allowed, str(tmp_path / "id_rsa")]
    raw = {"agents_md_paths": sources, "a-context": {"agents_md_sources": ", ".join(sources)}}
    settings, problems = parse_settings(raw, system_access=False)
    assert settings.agents_md_paths == settings.block("a-context")["agents_md_sources"] == allowed
    assert ["allow_system_access" in str(problem) for problem in problems] == [True, True]
    assert parse_settings(raw, system_access=True)[0].agents_md_paths == sources


def test_a_loop_used_as_the_brain_is_no_way_around_that():
    raw = {"brain": "ovos-react-loop", "ovos-react-loop": {SHELL: {"allow_shell": True}}}
    settings, _ = parse_settings(raw, system_access=False)
    assert settings.block("ovos-react-loop")[SHELL] == {"allow_shell": False}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    text = '{\r\n // mine\r\n "api_url": "http://nas//v1", "system_prompt": "Café"\r\n}'
    expected = {"api_url": "http://nas//v1", "system_prompt": "Café"}
    assert parse_settings_text(text.encode(encoding)) == expected


def test_comments_go_and_what_only_looks_like_one_stays():
    text = b'/* a "b\n*/{"a": "x /* y */ \\" // z",// c\n"b": "two\nlines"} /* never closed'
    assert parse_settings_text(text) == {"a": 'x /* y */ " // z', "b": "two\nlines"}


def test_comments_do_not_shift_the_place_of_a_typo():
    with pytest.raises(SettingsError, match="line 4, column 6"):
        parse_settings_text(b"{ // a\n/* b\n\nc */ oops}")


def test_a_typo_is_placed_by_line_and_never_quoted():
    with pytest.raises(SettingsError, match="line 3") as caught:
        parse_settings_text(b'{\n"api_key": "hunter2"\n"model": "x"}')
    assert "hunter2" not in str(caught.value)


def test_each_brain_has_a_model_size_of_its_own():
    backups = [{"brain": "local", "model_size": "capable"}, "http://127.0.0.1:2/v1"]
    settings, problems = parse_settings({"Model-Size": " Small", "backup_brains": backups})
    assert not problems
    assert [spec.model_size for _, spec in settings.brains()] == ["small", "capable", "auto"]


def test_a_bad_model_size_gives_way_to_the_default_and_costs_no_brain():
    backups = '[{"brain": "local", "model_size": "big"}, {"brain": "openai", "model_size": 7}]'
    raw = {"brain": "local", "model_size": "huge", "backup_brains": backups}
    settings, problems = parse_settings(raw)
    assert len(problems) == 3
    assert [(spec.brain, spec.model_size) for _, spec in settings.brains()] == [
        ("local", "auto"),
        ("local", "auto"),
        ("openai", "auto"),
    ]


@pytest.mark.parametrize(
    ("typed", "meant", "faults"),
    [
        ("backup", "backup", 0),
        (" Look up", "look_up", 0),
        ("", "say_so", 0),
        ("guess", "say_so", 1),
        (True, "say_so", 1),
    ],
)
def test_when_unsure_is_read_as_typed_and_a_bad_value_sends_nothing_on(typed, meant, faults):
    settings, problems = parse_settings({"when_unsure": typed})
    assert (settings.when_unsure, len(problems)) == (meant, faults)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("localhost:11434", "http://localhost:11434"),
        (" 192.168.1.5:8080/v1 ", "http://192.168.1.5:8080/v1"),
        ("[::1]:8080", "http://[::1]:8080"),
        ("nas:88", "http://nas:88"),
        ("nas:443", "https://nas:443"),
        ("homeassistant.local:8123", "http://homeassistant.local:8123"),
        ("api.example.org/v1", "https://api.example.org/v1"),
        ("example.org:8080", "https://example.org:8080"),
    ],
)
def test_an_address_gets_its_scheme_and_only_a_near_one_goes_unencrypted(typed, meant):
    settings, problems = parse_settings({"api_url": typed, "backup_brains": [typed]})
    assert not problems
    assert [spec.api_url for _, spec in settings.brains()] == [meant, meant]


@pytest.mark.parametrize("typed", ["sk-sesame", "http//nas", "ftp://nas", "nas:99999", "me:x@nas"])
def test_what_is_no_address_is_not_made_into_one(typed):
    settings, (problem,) = parse_settings({"api_url": typed})
    assert (problem.key, settings.brain) == ("api_url", "none") and typed not in str(problem)


@pytest.mark.parametrize(
    ("raw", "meant"),
    [
        ({"brain": "Ollama"}, ("openai", "http://127.0.0.1:11434/v1")),
        ({"brain": "ollama", "api_url": "nas:1"}, ("openai", "http://nas:1")),
        ({"brain": "llama.cpp", "api_url": ""}, ("openai", "http://127.0.0.1:8080/v1")),
        ({"brain": "Open AI", "api_url": "nas:1"}, ("openai", "http://nas:1")),
        ({"brain": "groq"}, ("openai", "")),
        ({"brain": "http://nas:1"}, ("auto", "http://nas:1")),
        ({"brain": "off"}, ("none", "")),
        ({"brain": "My-Plugin"}, ("My-Plugin", "")),
    ],
)
def test_a_brain_is_what_its_name_plainly_means(raw, meant):
    settings, problems = parse_settings(raw | {"backup_brains": [raw]})
    assert not problems
    assert [(spec.brain, spec.api_url) for _, spec in settings.brains()] == [meant, meant]


def test_a_loop_may_go_by_its_short_name():
    settings, _ = parse_settings({"loop": "Plan Execute"})
    assert settings.loop == "ovos-plan-execute-loop"


@pytest.mark.parametrize("bad", ["htp://nas", {"api_url": "my nas"}, {"url": "nas:2"}, 7, True])
def test_one_bad_backup_costs_only_itself(bad):
    settings, (problem,) = parse_settings({"backup_brains": ["", bad, "nas:1"]})
    assert problem.key.startswith("backup_brains.1")
    assert [spec.api_url for spec in settings.backup_brains] == ["http://nas:1"]


@pytest.mark.parametrize("empty", ["", " ", {}, "{}", [], None, {"api_url": "", "model": None}])
def test_an_empty_backup_row_is_no_brain(empty):
    assert parse_settings({"backup_brains": [empty]}) == (Settings(backup_brains=[]), [])


GARDEN = {"url": "http://nas:8000/mcp"}


@pytest.mark.parametrize(
    "added",
    [
        {"garden": "nas:8000/mcp"},
        {"garden": json.dumps(GARDEN)},
        {"any": json.dumps({"garden": GARDEN})},
        {"any": f'"garden": {json.dumps(GARDEN)},'},
        {"any": json.dumps({"mcpServers": {"garden": GARDEN}, "theme": "dark"})},
        {"mcp": {"servers": {"garden": GARDEN}, "inputs": []}},
    ],
)
@pytest.mark.parametrize("system_access", [False, True])
def test_an_mcp_server_may_be_pasted_as_the_page_allows(added, system_access):
    settings, problems = parse_settings({"mcp_servers": added}, system_access)
    assert (settings.mcp_servers, problems) == ({"garden": GARDEN}, [])


def test_the_notes_of_the_skill_are_no_settings():
    assert parse_settings({"status": "All is well.", "help": {"allow_shell": True}}, False) == (
        Settings(),
        [],
    )
