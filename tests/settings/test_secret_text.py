"""Secrets are found in a settings file however it is written, and nothing else is touched."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovos_skill_agent.settings import Settings
from ovos_skill_agent.settings.help import help_text
from ovos_skill_agent.settings.hiding import clear_secrets
from ovos_skill_agent.settings.secret_text import with_secrets_changed

HUSH = "hush-0123456789-abcdefgh"


@pytest.mark.parametrize(
    "text",
    [
        '{"API Key":"HUSH"}',
        '{\n"api_key": "HUSH"\n"model": "m"}',
        '{"api_key" "HUSH", "model": "m"}',
        '{"api_key": "HUSH,\n"model": "m"}',
        '{"api_key": HUSH}',
        '{"home_token_old": "HUSH", "api_key2": "HUSH"}',
        '{"mcp_servers": {"a": {"env": {"TOKEN_GH": "HUSH"}, "args": ["--header", "HUSH"]}}}',
        '{"mcp_servers": {"a": {"headers": "HUSH"}}}',
        "{'home_token': 'HUSH'}",
        "{“home_token”: “HUSH”}",
        '{home_token: "HUSH"}',
        '{"model": "m,\n"api_key": "HUSH"}',
        '{"system_prompt": "two\nlines", "api_key": "HUSH"}',
        '{"api_key": "HUSH',
        '{// "api_key": "HUSH",\n"model": "m"}',
        '{/* a { and a " */ "api_key": "HUSH"}',
        '{"mcp_servers": {"a": {"headers": {\n"X-Own": "HUSH"\n"B": ""}}}}',
    ],
)
def test_in_a_text_with_typos_or_comments(text):
    text = text.replace("HUSH", HUSH)
    assert with_secrets_changed(text, lambda _: "gone") == text.replace(HUSH, "gone")


@pytest.mark.parametrize(
    "raw",
    [
        Settings().model_dump(mode="json") | {"help": help_text(), "status": "key: abcdef1"},
        {"api_key": "None", "home_token": None, "home_url": "http://nas:8123/lovelace/0"},
        {"rooms": {"monkey": "Hall"}, "system_prompt": '"key": "value"'},
        {"api_url": "https://a-very-long-name-of-host-1.example/v1?api-version=2024-10-21"},
        {"mcp_servers": {"turnkey": "nas:8000", "t": {"command": "t", "env": {"TZ": "UTC"}}}},
        {"a-plugin": {"max_tokens": "500", "use_key": True, "words": ["key", "a word"]}},
    ],
)
def test_what_is_no_secret_stays(raw):
    assert clear_secrets(json.dumps(raw).encode()) == set()


@given(st.text('{}[]",:\\/* \nkey1-', max_size=60) | st.text(max_size=30))
def test_any_text_is_left_as_it_is_where_nothing_changes(text):
    for whole in (text, json.dumps({"api_key": text, "a": json.dumps({"token": text})})):
        assert with_secrets_changed(whole, lambda secret: secret) == whole


@pytest.mark.parametrize("piece", ["// ", '\\"', '"a', "/*", "{", "?a", "://"])
def test_a_long_odd_text_is_read_to_its_end(piece):
    text = piece * 50_000 + f'*/\n,\n"api_key": "{HUSH}"'
    assert HUSH in clear_secrets(text.encode())
