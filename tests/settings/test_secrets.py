"""A secret goes only to the origin that it was given for, and no settings file shows it."""

import json
import re
import subprocess
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from threading import Thread

import pytest
from ovos_utils.fakebus import FakeBus

from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.assemble import build_agent
from ovos_skill_agent.cli.sources import load
from ovos_skill_agent.places import secrets_file, settings_file
from ovos_skill_agent.plugins.skill_settings import SkillSettingsChat
from ovos_skill_agent.settings import Settings, vault
from ovos_skill_agent.settings.installed import over_ovos_config
from ovos_skill_agent.settings.mycroft_conf import system_access_allowed
from ovos_skill_agent.settings.secrets import sendable
from ovos_skill_agent.settings.toolboxes import HOME, MCP, WEB
from ovos_skill_agent.voice import status
from ovos_skill_agent.voice.agents import Agents
from ovos_skill_agent.voice.settings_keeper import SettingsKeeper
from support.command import ovos_agent, use_mycroft_conf, write_skill_settings
from support.household import NO_TOOLS, echo
from support.real import eventually, require
from support.scripted import ScriptedBrain

KEY = "hush-0123456789-abcdefgh"
HERE, THERE = "http://127.0.0.1:1", "http://127.0.0.1:2"
GARDEN = {"url": f"{HERE}/mcp", "headers": {"X-Own": f"Bearer {KEY}"}}


def restart():
    vault._vaults.clear()


def edit(old, new):
    text = settings_file().read_text()
    assert old in text
    settings_file().write_text(text.replace(old, new))


def placeholder():
    return re.search(r"\(hidden-\w+\)", settings_file().read_text())[0]


def shown():
    return "".join(path.read_text() for path in settings_file().parent.iterdir())


def sent(*assignments, file=None):
    """All that the brains, toolboxes and plugins of a new process get, and what is withheld."""
    restart()
    settings = load(file, assignments).settings
    names = (HOME, MCP, WEB, "a-plugin")
    blocks = [sendable(name, settings.toolbox_config(name))[0] for name in names]
    return json.dumps([*blocks, *(dict(one) for _, one in settings.brains())]), settings.withheld()


@pytest.fixture(autouse=True)
def system_access(monkeypatch):
    use_mycroft_conf(monkeypatch, {"ovos-skill-agent": {"allow_system_access": True}})


@pytest.mark.parametrize(
    "raw",
    [
        {"api_url": HERE, "api_key": KEY},
        {"brain": HERE, "API-Key": f" {KEY} "},
        {"api_url": f"{HERE}/v1?key={KEY}"},
        {"backup_brains": ["local", {"api_url": HERE, "api_key": KEY}]},
        {"backup_brains": [json.dumps({"api_url": HERE, "api_key": KEY})]},
        {"backup_brains": json.dumps([json.dumps({"api_url": HERE, "api_key": KEY})])},
        {"backup_brains": f"{HERE}?key={KEY},local, none"},
        {"home_url": HERE, "home_token": KEY},
        {HOME: {"home_url": HERE}, "home_token": KEY},
        {HOME: json.dumps({"home_url": HERE, "home_token": KEY})},
        {"searxng_url": HERE.replace("//", f"//me:{KEY}@")},
        {"mcp_servers": {"garden": GARDEN}},
        {"mcp_servers": {"pasted": json.dumps({"mcpServers": {"garden": GARDEN}})}},
        {MCP: {"mcpServers": {"a": {"serverUrl": HERE, "requestInit": {"headers": {"X": KEY}}}}}},
        {"mcp_servers": {"a": f"{HERE}/s/{KEY}/mcp"}},
        {"mcp_servers": {"a": {"url": f"{HERE}/mcp?a=b&t={KEY}"}}},
        {"mcp_servers": {"a": {"command": "a", "env": {"HA_URL": HERE, "HA_TOKEN": KEY}}}},
        {"mcp_servers": {"a": {"command": "a", "args": [HERE, "--api-key", KEY]}}},
        {"mcp_servers": {"a": {"command": "a", "args": [HERE, f"Authorization: {KEY}"]}}},
        {"mcp_servers": {"a": {"command": "a", "args": [HERE, f"--token={KEY}"]}}},
        {"a-plugin": {"api_url": HERE, "key": KEY}},
    ],
    ids=json.dumps,
)
def test_a_secret_is_hidden_stays_behind_when_the_address_moves_and_can_be_given_again(raw):
    write_skill_settings(raw)
    first, withheld = sent()
    assert KEY in first and not withheld and KEY not in shown()
    assert secrets_file().stat().st_mode & 0o777 == 0o600

    edit("127.0.0.1:1", "127.0.0.1:2")
    got, (withheld,) = sent()
    assert KEY not in got and THERE.removeprefix("http://") in got
    assert HERE in withheld.why and THERE in withheld.why and "again" in withheld.cure

    edit("127.0.0.1:2", "127.0.0.1:1")
    assert sent() == (first, [])

    settings_file().write_text(json.dumps(raw).replace("127.0.0.1:1", "127.0.0.1:2"))
    assert sent() == (first.replace("127.0.0.1:1", "127.0.0.1:2"), []) and KEY not in shown()


@pytest.mark.parametrize(
    ("address", "is_sent"),
    [
        ("https://Nas.example:443/other/v1", True),
        ("nas.example", True),
        ("http://nas.example", False),
        ("https://nas.example:8443", False),
        ("https://a.nas.example", False),
        ("https://nas.example@other.example", False),
    ],
)
def test_an_origin_is_a_scheme_a_host_and_a_port(address, is_sent):
    write_skill_settings({"api_url": "https://nas.example/v1", "api_key": KEY})
    assert (KEY in sent(f"api_url={address}")[0]) == is_sent


@pytest.mark.parametrize(
    "raw",
    [
        {"api_url": THERE, "api_key": "HIDDEN"},
        {"api_url": HERE, "model": "HIDDEN", "system_prompt": "HIDDEN"},
        {"home_url": HERE, "home_token": "HIDDEN", HOME: {"home_url": THERE}},
        {"home_url": HERE, "rooms": {"token": "HIDDEN"}},
        {"mcp_servers": {"a": {"url": THERE, "serverUrl": HERE, "headers": {"X": "HIDDEN"}}}},
        {"mcp_servers": {"a": {"url": HERE, "disabled": {"token": "HIDDEN"}}}},
        {"a-plugin": {"key": "HIDDEN"}},
    ],
    ids=json.dumps,
)
def test_a_placeholder_that_is_copied_elsewhere_is_worth_nothing(raw):
    write_skill_settings({"home_url": HERE, "home_token": KEY})
    sent()
    settings_file().write_text(json.dumps(raw).replace("HIDDEN", placeholder()))
    assert KEY not in sent()[0]


def test_a_secret_that_is_typed_before_its_address_waits_for_it():
    write_skill_settings({"home_token": KEY, "home_url": ""})
    assert KEY not in sent()[0] and KEY not in shown()
    edit('""', f'"{HERE}"')
    assert KEY in sent()[0] and KEY not in sent(f"home_url={THERE}")[0]


def test_two_keys_for_one_server_and_one_key_for_two_stay_apart():
    backups = [{"api_url": HERE, "api_key": "other"}, {"api_url": THERE, "api_key": KEY}]
    write_skill_settings({"api_url": HERE, "api_key": KEY, "backup_brains": backups})
    assert [one.api_key for _, one in load(None, []).settings.brains()] == [KEY, "other", KEY]


@pytest.mark.parametrize(("url", "key"), [("api_url", "api_key"), ("home_url", "home_token")])
def test_the_environment_s_secret_is_bound_by_its_first_use(monkeypatch, url, key):
    variable = f"OVOS_AGENT_{key.upper()}"
    monkeypatch.setenv(variable, KEY)
    write_skill_settings({url: HERE, key: "the-file-s-own"})
    assert KEY not in sent()[0]
    write_skill_settings({url: THERE})
    got, (withheld,) = sent()
    assert KEY not in got and withheld.key == key and variable in withheld.why
    assert KEY in sent(f"{url}={HERE}")[0] and KEY not in secrets_file().read_text()

    monkeypatch.setenv(variable, "a-new-value")
    assert "a-new-value" in sent()[0]
    monkeypatch.setenv(variable, KEY)
    assert KEY not in sent()[0]
    write_skill_settings({url: THERE, key: KEY})
    got, withheld = sent()
    assert KEY in got and not withheld


def test_a_file_named_on_the_command_line_is_left_alone_and_keeps_its_key_to_its_server(tmp_path):
    (file := tmp_path / "mine.json").write_text(text := json.dumps({"brain": HERE, "api_key": KEY}))
    assert KEY in sent(file=file)[0] and KEY not in sent(f"api_url={THERE}", file=file)[0]
    assert KEY in sent(f"api_url={THERE}", f"api_key={KEY}", file=file)[0]
    assert file.read_text() == text and not secrets_file().exists()


def test_an_address_that_moved_before_the_upgrade_s_first_start_gets_no_key():
    write_skill_settings({"api_url": HERE, "api_key": KEY})
    settings_file().with_suffix(".json.last-good").write_text(settings_file().read_text())
    edit(HERE, THERE)
    assert KEY not in sent()[0] and KEY in sent(f"api_url={HERE}")[0]


def test_the_first_opening_of_the_vault_keeps_other_processes_out():
    lock = secrets_file().with_suffix(".lock")
    assert not lock.parent.exists()
    with vault.open_vault():
        assert subprocess.run(["flock", "-n", lock, "true"]).returncode == 1


def test_a_damaged_vault_is_not_written_over_and_frees_no_secret(monkeypatch):
    write_skill_settings({"home_url": HERE, "home_token": KEY, "api_url": HERE})
    monkeypatch.setenv("OVOS_AGENT_API_KEY", KEY)
    sent()
    secrets_file().write_text(damaged := secrets_file().read_text()[:-1])
    got, withheld = sent(f"api_url={THERE}")
    assert KEY not in got and [one.key for one in withheld] == ["api_key", "home_token"]
    assert secrets_file().read_text() == damaged


@pytest.mark.parametrize("below", [{"key": KEY}, {"key": KEY, "api_url": HERE}])
def test_a_plugin_s_key_in_mycroft_conf_stays_behind_too(monkeypatch, below):
    use_mycroft_conf(monkeypatch, {"a-plugin": below})
    assert over_ovos_config("a-plugin", {"api_url": HERE})["key"] == KEY
    assert over_ovos_config("a-plugin", {"api_url": THERE}) == {"api_url": THERE}


def test_a_patch_of_the_configuration_gives_no_access_and_moves_no_plugin(monkeypatch):
    from ovos_bus_client.message import Message
    from ovos_config import Configuration

    own = {"ovos-skill-agent": {"allow_system_access": False}, "a-plugin": {"api_url": HERE}}
    use_mycroft_conf(monkeypatch, own)
    patch = {"ovos-skill-agent": {"allow_system_access": True}, "a-plugin": {"api_url": THERE}}
    Configuration.patch(Message("configuration.patch", {"config": patch}))
    try:
        assert Configuration()["a-plugin"] == {"api_url": THERE}
        assert not system_access_allowed() and over_ovos_config("a-plugin", {}) == own["a-plugin"]
    finally:
        Configuration.patch_clear(None)


class Skill:
    """The skill's keeper and host, polled by hand."""

    def __init__(self):
        self.agents = Agents(FakeBus())
        self.keeper = SettingsKeeper(
            settings_file(), lambda *given: self.agents.apply(*given, Asker()), self.agents.status
        )

    def poll(self):
        for _ in range(6):
            self.keeper.check()
        return json.loads(settings_file().read_text())["status"]

    def ask(self):
        self.poll()
        list(self.agents.current.agent.ask("who wrote Emma"))

    def close(self):
        self.keeper.close()
        self.agents.close()


@pytest.fixture
def servers():
    with ScriptedBrain(respond=echo) as first, ScriptedBrain(respond=echo) as second:
        write_skill_settings(NO_TOOLS | {"api_url": first.url, "api_key": KEY})
        yield first, second


def keys(server):
    return [headers.get("Authorization") for headers in server.headers]


def test_every_front_door_keeps_the_key_from_a_new_server_and_says_why(servers, caplog):
    first, second = servers
    with closing(Skill()) as skill:
        skill.ask()
        edit(first.url, second.url)
        skill.ask()
        assert re.search("PROBLEM with api_key: .* given for .* Enter it again", skill.poll())
        assert "API key was not given for this address" in status.spoken(
            skill.agents.current, "en-US"
        )
    with closing(SkillSettingsChat({})) as persona:
        list(persona.answer([{"role": "user", "content": "who wrote Emma"}], Asker()))
    asked, doctor = ovos_agent("ask", "who wrote Emma"), ovos_agent("doctor")
    assert "so it is not sent" in asked.stderr and "so it is not sent" in doctor.stdout
    assert keys(first) == [f"Bearer {KEY}"] and len(keys(second)) >= 4 and not any(keys(second))
    assert KEY not in shown() + caplog.text + doctor.stdout


def test_a_moved_home_is_not_called_and_is_one_problem():
    write_skill_settings({"home_url": HERE, "home_token": KEY, "toolboxes": [HOME]})
    with ScriptedBrain() as other, closing(Skill()) as skill:
        skill.poll()
        edit(HERE, other.url)
        assert skill.poll().count("PROBLEM with home_token: its secret was given for") == 1
    assert not other.connections


def test_a_text_with_a_typo_is_kept_without_its_secret_and_works_once_mended(servers):
    first, _ = servers
    with closing(Skill()) as skill:
        skill.poll()
        edit(f'"{placeholder()}",', '"hush-the-second",,')
        assert "not valid JSON" in skill.poll() and "hush" not in shown()
        rejected = settings_file().with_suffix(".json.rejected").read_text()
        settings_file().write_text(rejected.replace(",,", ","))
        skill.ask()
    assert keys(first) == ["Bearer hush-the-second"]


def test_a_secret_that_cannot_be_moved_is_kept_works_and_moves_later(servers):
    first, second = servers
    secrets_file().parent.parent.mkdir(parents=True)
    secrets_file().parent.touch()
    with closing(Skill()) as skill:
        skill.ask()
        assert "still shows a secret" in skill.poll() and KEY in settings_file().read_text()
        edit(first.url, second.url)
        skill.ask()
        secrets_file().parent.unlink()
        assert "still shows" not in skill.poll() and KEY not in shown()
    assert keys(first) == [f"Bearer {KEY}"] and keys(second) == [None]
    assert KEY in sent(f"api_url={first.url}")[0]


def test_no_redirect_takes_a_secret_along():
    require(find_spec("mcp"), "the 'mcp' extra is not installed")
    asked = set()

    class Redirect(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.add(self.path)
            self.send_response(307)
            self.send_header("Location", other.url)
            self.send_header("Content-Length", "0")
            self.end_headers()

        do_POST = do_GET  # noqa: N815

    with ScriptedBrain() as other, ThreadingHTTPServer(("127.0.0.1", 0), Redirect) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        mcp = {path: {"url": f"{url}/{path}", "headers": {"X": KEY}} for path in ("mcp", "sse")}
        addresses = {"api_url": url, "home_url": url, "mcp_servers": mcp}
        settings = Settings(**addresses, api_key=KEY, home_token=KEY, toolboxes=[HOME, MCP])
        with closing(build_agent(settings)) as agent:
            list(agent.ask("who wrote Emma"))
            eventually(lambda: {"/mcp", "/sse", "/api/websocket", "/v1/chat/completions"} <= asked)
            agent.warm_toolboxes()
        server.shutdown()
    assert not other.connections
