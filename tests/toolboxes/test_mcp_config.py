from pathlib import Path

import pytest

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.toolboxes.mcp.config import parse_server

URL = "http://127.0.0.1:8000/mcp"


@pytest.mark.parametrize(
    ("block", "transport"),
    [
        ({"url": URL}, "http"),
        ({"serverUrl": URL}, "http"),
        ({"httpUrl": URL, "timeout": 5000}, "http"),
        ({"type": "streamable-http", "url": URL}, "http"),
        ({"type": "streamableHttp", "url": URL, "headers": None}, "http"),
        ({"transport": "SSE", "url": URL}, "sse"),
        ({"url": "http://127.0.0.1:8000/sse"}, "sse"),
        ({"type": "local", "command": ["server"]}, "stdio"),
    ],
)
def test_the_transport_is_read_in_other_clients_spellings(block, transport):
    assert parse_server("s", block).transport == transport


@pytest.mark.parametrize(
    "block",
    [
        {"command": "server", "args": ["--port", 80, "a b"]},
        {"command": "server --port 80 'a b'"},
        {"command": "server", "args": '--port 80 "a b"'},
        {"command": ["server", "--port", "80", "a b"]},
    ],
)
def test_a_command_may_be_split_in_any_usual_way(block):
    assert parse_server("s", block).command == ["server", "--port", "80", "a b"]


def test_a_home_folder_is_expanded_and_shell_syntax_stays_text():
    config = parse_server("s", {"command": "~/server", "args": ["$(id); *"], "env": {"ON": True}})
    assert config.command == [str(Path.home() / "server"), "$(id); *"]
    assert config.env == {"ON": "true"}


@pytest.mark.parametrize("switch", [{"disabled": True}, {"disabled": "true"}, {"enabled": False}])
def test_a_server_can_be_switched_off(switch):
    assert parse_server("s", {"url": URL} | switch) is None


@pytest.mark.parametrize(
    ("choice", "offered"),
    [({"tools": ["*"]}, "ab"), ({"tools": []}, ""), ({"disabledTools": ["a"]}, "b")],
)
def test_tools_can_be_chosen_or_left_out(choice, offered):
    assert "".join(filter(parse_server("s", {"url": URL} | choice).offers, "ab")) == offered


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ("hush", "must be an object"),
        ({"url": URL, "command": "hush"}, "either"),
        ({"url": "ftp://hush"}, "http"),
        ({"url": URL, "type": "stdio"}, "type"),
        ({"url": URL, "headers": {"A": "hush\r\nB: c"}}, "one line"),
        ({"url": URL, "headers": {"A": "hush ${OVOS_AGENT_API_KEY}"}}, "placeholder"),
        ({"command": "x", "env": ["hush"]}, "names and values"),
        ({"command": "x 'hush"}, "quote"),
        ({"command": "x", "args": [{"hush": 1}]}, "only text"),
    ],
)
def test_a_bad_block_is_refused_by_name_without_quoting_it(block, cause):
    with pytest.raises(SettingsError, match=f"^mcp_servers.s.*{cause}") as refusal:
        parse_server("s", block)
    assert "hush" not in str(refusal.value)
