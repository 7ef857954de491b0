"""The forms, over a settings.json that others edit too."""

import json
import zipfile

import pytest

from ovos_skill_agent.page import installing
from ovos_skill_agent.page.addresses import Spot
from ovos_skill_agent.places import secrets_file
from ovos_skill_agent.settings import Settings
from ovos_skill_agent.settings.secret_text import PLACEHOLDER
from ovos_skill_agent.settings.toolboxes import FILES, TOOLBOXES
from support.real import eventually
from support.scripted import ScriptedBrain, says

pytestmark = pytest.mark.alpha  # nothing here depends on the channel

KEY = "sk-for-this-test-only"
LOCAL = "The local model, on this device"


def test_a_server_is_listed_tested_and_saved(site, owner, brain):
    owner.go("/setup").press("List models", {"Server address": brain.url})
    assert owner.options("Model") == ["", "other", "scripted"] and not brain.requests
    assert "It works" in owner.press("Test", {"Model": "other"}).text
    assert brain.requests[-1]["model"] == "other" and site.saved["api_url"] == ""
    assert "Saved" in owner.press("Save").text
    assert (site.desk.settings.api_url, site.desk.settings.model) == (brain.url, "other")
    owner.go("/").wait_for("All is well")


def test_a_failed_test_names_the_field(owner):
    with ScriptedBrain(key=KEY) as locked:
        owner.go("/setup").press(
            "Test", {"Server address": locked.url, "API key": "sk-mistyped-key"}
        )
    assert "The test failed" in owner.text and "refuses the key" in owner.beside("API key")
    assert "mistyped" not in owner.answer.text


def test_a_secret_is_never_in_the_file_or_the_page_and_can_be_replaced_or_removed(
    site, owner, brain
):
    owner.go("/setup").press("Save", {"Server address": brain.url, "API key": KEY})
    assert PLACEHOLDER.fullmatch(site.saved["api_key"])
    assert not [path for path in site.file.parent.iterdir() if KEY in path.read_text()]
    assert not [path for path in ("/", "/setup/all", "/setup") if KEY in owner.go(path).answer.text]
    owner.press("Save", {"Model": "other"})
    assert site.desk.settings.brains()[0][1].api_key == KEY
    owner.press("Save", {"API key": "sk-the-second-one"})
    assert site.desk.settings.brains()[0][1].api_key == "sk-the-second-one"
    owner.press("Save", {"Remove the saved one": True})
    assert site.saved["api_key"] == ""


@pytest.mark.parametrize("button", ["List models", "Test", "Save"])
@pytest.mark.parametrize("source", ["the vault", "the file", "the environment"])
def test_an_old_key_does_not_go_to_a_changed_address(open_site, brain, monkeypatch, button, source):
    if source == "the environment":
        monkeypatch.setenv("OVOS_AGENT_API_KEY", KEY)
    site = open_site(brain="auto", api_url=brain.url, api_key=KEY * (source == "the vault"))
    owner = site.owner().go("/setup")
    if source == "the file":  # an editor has just put it there
        site.file.write_text(json.dumps(site.saved | {"api_key": KEY}))
    with ScriptedBrain(respond=lambda _: says("Hello."), key="another") as other:
        sent = []
        monkeypatch.setattr(
            "support.scripted._Handler.log_message", lambda self, *_: sent.append(str(self.headers))
        )
        owner.press(button, {"Server address": other.url})
        site.agents.current_status(fresh=True)
        there = [one for one in sent if other.url.split("/")[2] in one]
    assert KEY not in "".join(there) and bool(there) == (button == "Save")
    assert "is not sent" in owner.beside("API key")


def test_an_old_token_does_not_go_to_a_changed_home(open_site, brain):
    owner = open_site(home_url=brain.url, home_token=KEY).owner().go("/setup/home-assistant")
    with ScriptedBrain() as other:
        owner.press("Test", {"Home Assistant address": other.url})
        assert "is not sent" in owner.beside("Access token") and not other.connections


@pytest.mark.parametrize(
    ("path", "label", "typed", "words"),
    [
        ("/setup", "Server address", "ftp://nas", "http://"),
        ("/setup/home-assistant", "Access token", "tökén", "ASCII"),
        ("/setup/all", "Timeout", "soon", "not a number"),
        ("/setup/all", "Max iterations", "1000", "100"),
        ("/setup/all", "Allow shell", True, "mycroft.conf"),
        ("/setup/all", "Files root", "/srv", "mycroft.conf"),
        ("/setup/all", "SKILL.md paths", "/no/such/folder", "no file or folder"),
        ("/setup/all", "Page port", "70000", "65535"),
    ],
)
def test_a_mistake_stands_beside_its_field_and_nothing_is_saved(
    site, owner, path, label, typed, words
):
    before = site.file.read_bytes()
    for do in ("check", "save"):
        assert words in owner.go(path).press("Save", {label: typed}, do=do).beside(label)
    assert owner.status == 422 and site.file.read_bytes() == before


def test_a_port_that_is_taken_would_lock_the_owner_out_and_is_refused(owner):
    with Spot("127.0.0.1", 0).listen() as taken:
        owner.go("/setup/all").press("Save", {"Page port": str(taken.getsockname()[1])})
    assert "in use" in owner.beside("Page port")


def test_every_key_has_a_field(owner):
    names = set()
    for path in ("", "/home-assistant", "/toolboxes", "/backups", "/all"):
        names |= {
            one["name"].partition(".")[0] for one in owner.go(f"/setup{path}").page.select("[name]")
        }
    assert Settings.model_fields.keys() - names == {"rooms", "mcp_servers"}


def test_a_save_changes_just_its_own_values_in_the_text(site, owner):
    site.edit(system_prompt="Be brief.\nBe kind.", later_plugin={"x": 1})
    text = "// mine\n" + json.dumps(site.saved, indent=1).replace(
        '"timeout"', '/* slow */ "timeout"'
    )
    site.file.write_text(text)
    owner.go("/setup/all").press("Save")
    assert site.file.read_text() == text
    owner.press("Save", {"Timeout": "7,5", "Reasoning": True})
    changed = text.replace('"timeout": 60', '"timeout": 7.5').replace("7.5.0", "7.5")
    assert site.file.read_text() == changed.replace('"reasoning": false', '"reasoning": true')
    owner.press("Save", {"Trusted sessions": "hall\r\n attic \r\n", "Reasoning": False})
    assert (site.saved["trusted_sessions"], site.saved["reasoning"]) == (["hall", "attic"], False)


def test_what_an_editor_changed_while_the_form_was_open_is_kept(site, owner):
    owner.go("/setup/all")
    site.edit(timeout=9, reasoning=True)
    owner.press("Save", {"Max iterations": "3"})
    assert [site.saved[key] for key in ("timeout", "reasoning", "max_iterations")] == [9, True, 3]


def test_a_value_that_both_changed_is_replaced_only_when_saved_again(site, owner):
    owner.go("/setup/all")
    site.edit(timeout=9, context_ttl=5)
    owner.press("Save", {"Timeout": "30"})
    assert "changed elsewhere" in owner.beside("Timeout") and site.saved["timeout"] == 9
    owner.press("Save")
    assert (site.saved["timeout"], site.saved["context_ttl"]) == (30, 5)


def test_a_key_is_not_given_to_an_address_that_the_owner_has_not_seen(open_site, brain):
    site = open_site(brain="openai", api_url=brain.url)
    owner = site.owner().go("/setup")
    with ScriptedBrain() as other:
        site.edit(api_url=other.url)
        owner.press("Save", {"API key": KEY})
    assert "changed elsewhere" in owner.beside("Server address") and not site.saved["api_key"]


def test_a_file_that_is_being_mended_is_left_alone(site, owner):
    owner.go("/setup/all")
    site.file.write_text('{"timeout": ')
    assert "not valid JSON" in owner.press("Save", {"Timeout": "5"}).text
    assert site.file.read_text() == '{"timeout": '


def test_a_key_that_cannot_be_kept_is_not_saved(site, owner, brain):
    secrets_file().write_text("damaged")
    owner.go("/setup").press("Save", {"Server address": brain.url, "API key": KEY})
    assert "cannot be saved" in owner.text and KEY not in site.file.read_text()


def test_one_switch_changes_one_toolbox_also_where_they_were_a_list(open_site):
    site = open_site(toolboxes=["ovos-math-tools"])
    owner = site.owner().go("/setup/toolboxes")
    assert len(owner.page.select(".switch .help:not(:empty)")) >= len(TOOLBOXES)
    assert not set(TOOLBOXES) & {label.text for label in owner.page("label")}
    owner.press("Save", {"Files": True})
    assert site.desk.settings.toolbox_ids() == ["ovos-math-tools", FILES]


def test_backups_are_added_tested_and_removed(site, owner, brain):
    owner.go("/setup/backups")
    assert "Enter the server" in owner.press("Add backup").beside("Server address")
    assert "It works" in owner.press("Test", {"Server address": brain.url, "Model": "other"}).text
    owner.press("Add backup", {"API key": KEY})
    owner.press("Add backup", {"Server address": brain.url, "Model": "scripted"})
    backups = [(one.model, one.api_key) for _, one in site.desk.settings.brains()[1:]]
    assert backups == [("other", KEY), ("scripted", "")] and KEY not in site.file.read_text()
    stale = site.owner().go("/setup/backups")
    owner.press("Remove")
    assert stale.press("Remove").status == 409
    assert [one["model"] for one in site.saved["backup_brains"]] == ["scripted"]


def test_mcp_servers_are_added_changed_and_removed(site, owner, brain):
    owner.go("/setup/mcp").press(
        "Add server", {"Name": "a.b c", "Address": brain.url, "Token": KEY}
    )
    block = {"mcpServers": {"shed": {"serverUrl": brain.url, "headers": {"X-Key": KEY}}}}
    owner.press("Import", {"JSON of another client": json.dumps(block)})
    assert list(site.saved["mcp_servers"]) == ["a.b c", "shed"]
    assert KEY not in site.file.read_text() + owner.answer.text
    assert f"Bearer {KEY}" in secrets_file().read_text()
    assert "already" in owner.press("Add server", {"Name": "shed", "Address": brain.url}).beside(
        "Name"
    )
    owner.press("Save", {"Address": f"{brain.url}/mcp"}, at=1).press("Remove")
    assert [one["serverUrl"] for one in site.saved["mcp_servers"].values()] == [f"{brain.url}/mcp"]


def test_an_mcp_command_needs_system_access(site, owner):
    owner.go("/setup/mcp").press("Add server", {"Name": "time", "Command": "uvx mcp-server-time"})
    assert "mycroft.conf" in owner.beside("Command")
    owner.press("Import", {"JSON of another client": '{"time": {"command": "uvx"}}'})
    assert "mycroft.conf" in owner.beside("JSON of another client")
    assert site.saved["mcp_servers"] == {}


@pytest.fixture
def no_local_extra(monkeypatch, tmp_path):
    """The extra is one small package, in a folder that stands for the index."""
    with zipfile.ZipFile(tmp_path / "tiny_runner-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny_runner.py", "")
        info = "tiny_runner-1.dist-info"
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: tiny-runner\nVersion: 1\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")
    pip = {"NO_INDEX": "1", "FIND_LINKS": tmp_path, "TARGET": tmp_path / "site"}
    for name, value in pip.items():
        monkeypatch.setenv(f"PIP_{name}", str(value))
    for folder, fields in {"~alf-1": "", "odd-1": "Name: odd\nVersion: 1.0-ubuntu1\n"}.items():
        (left := tmp_path / "site" / f"{folder}.dist-info").mkdir(parents=True)
        (left / "METADATA").write_text(fields)
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setitem(installing.EXTRAS, "local", "tiny_runner")
    monkeypatch.setattr("ovos_skill_agent.assemble.find_spec", lambda name: None)
    return lambda *wanted: monkeypatch.setattr(installing, "requirements", lambda _: list(wanted))


@pytest.mark.slow
def test_choosing_the_local_model_installs_its_extra_first(site, owner, no_local_extra):
    no_local_extra("tiny-runner")
    assert "installs the packages" in owner.go("/setup").text
    assert owner.press("Save", {LOCAL: True}).path == "/"
    eventually(lambda: not site.desk.installer.running, 120)
    assert installing.is_installed("local") and site.desk.settings.brain == "local"


@pytest.mark.slow
def test_an_install_that_would_change_a_package_fails_and_saves_nothing(
    site, owner, no_local_extra
):
    no_local_extra("tiny-runner", "click<2")
    owner.go("/setup").press("Save", {LOCAL: True})
    eventually(lambda: not site.desk.installer.running, 120)
    assert "could not be installed" in owner.go("/").text and "click" in owner.text
    assert not installing.is_installed("local") and site.saved["brain"] == "none"


def test_each_extra_has_its_requirements():
    for extra, module in installing.EXTRAS.items():
        assert any(one.startswith(module) for one in installing.requirements(extra))
