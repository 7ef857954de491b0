"""Settings that change under a running OVOS, by hand and from the web page."""

import itertools
import json
import os
import re
import shutil
import socket
import sys
import threading
import time
from importlib.util import find_spec

import pytest

from harness.ovos import free_port
from harness.process import Tethered
from ovos_skill_agent.settings.keys import without_notes
from support import mcp_plain
from support.household import Room, configure, echo, history, settle, status
from support.neighbour import NEIGHBOUR, SHRUG
from support.ovos import SKILL_ID, running_ovos
from support.real import eventually, require
from support.scripted import ScriptedBrain, Status, calls, last_message, says, text

pytestmark = pytest.mark.slow

CARD = f'[data-skill-id="{SKILL_ID}"]'
NUMBERS = itertools.count(1)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ovos")
    with ScriptedBrain() as hub:  # which has no model
        env = {"OVOS_AGENT_MODELS": str(folder / "models"), "HF_ENDPOINT": hub.url}
        with running_ovos(folder, {"brain": "none"}, extra_skills=NEIGHBOUR, env=env) as ovos:
            yield ovos


@pytest.fixture
def ovos(running, brain):
    fresh = {"api_url": brain.url, "model": f"model-{next(NUMBERS)}"}
    settle(running, lambda: running.write_settings(fresh))
    return running


def on_disk(ovos):
    return without_notes(json.loads(ovos.settings_file.read_text()))


def noted(ovos, words):
    def text():
        return json.loads(ovos.settings_file.read_text()).get("status", "")

    return eventually(lambda: words in (found := text()) and found, 40)


def test_with_no_brain_the_fallback_passes_and_the_intent_says_how_to_set_one_up(ovos):
    configure(ovos, brain="none")
    assert status(ovos)["state"] == "down"
    assert ovos.client.ask("why do cats purr") == SHRUG
    for request in ("ask the agent why cats purr", "ask the agent"):
        room = Room(ovos)
        room.ask(request)
        assert room.dialogs == ["error_no_brain"]


def test_a_brain_known_to_be_down_leaves_the_fallback_to_others(ovos):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        configure(ovos, api_url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        room = Room(ovos)
        room.ask("ask the agent why cats purr")
        assert room.dialogs[-1] == "error_unreachable"
        assert ovos.client.ask("why do cats purr") == SHRUG


def test_with_the_fallback_off_follow_ups_arrive_until_the_conversation_expires(ovos, brain):
    configure(ovos, fallback_enabled=False, context_ttl=600)
    room = Room(ovos)
    assert ovos.client.ask("how long is the Nile", room.session) == SHRUG
    room.ask("ask the agent how long the Nile is")
    assert room.ask("and in miles") == ["You said and in miles."]
    configure(ovos, context_ttl=1)
    time.sleep(1.1)
    assert ovos.client.ask("and in feet", room.session) == SHRUG
    room.ask("ask the agent who wrote Emma")
    assert history(brain.requests[-1]) == [("user", "who wrote Emma")]


def test_the_fallback_priority_applies_without_a_restart(ovos):
    configure(ovos, fallback_priority=90)
    eventually(lambda: ovos.client.ask("why do cats purr") == SHRUG)
    configure(ovos, fallback_priority=85)
    eventually(lambda: ovos.client.ask("why do cats purr") != SHRUG)


@pytest.mark.parametrize("way", ["in place", "by renaming"])
def test_a_change_applies_and_a_turn_under_way_finishes_on_the_old_settings(ovos, brain, way):
    go = threading.Event()
    brain.script += [
        [*text("Wait. Then", go), *calls("evaluate_expression", expression="2+3")],
        says("Five."),
    ]
    room = Room(ovos)
    room.say("add them up").hears()
    with ScriptedBrain(says("From the new one.")) as other:
        change = {"api_url": other.url, "toolboxes": [], "loop": "ovos-native-toolcall-loop"}
        changed = on_disk(ovos) | change
        ways = {
            "in place": lambda: ovos.settings_file.write_text(json.dumps(changed)),
            "by renaming": lambda: ovos.write_settings(changed),
        }
        settle(ovos, ways[way])
        go.set()
        room.done()
        assert room.answer[-1] == "Five." and "5" in last_message(brain.requests[-1])
        assert room.ask("and now") == ["From the new one."]
        assert ("user", "add them up") in history(other.requests[-1])


def test_the_bus_changes_no_address_and_gives_no_permission(ovos, brain, tmp_path):
    servers = {"x": {"command": "touch", "args": [str(tmp_path / "started")]}}
    configure(ovos, mcp_servers=servers, timeout=44)
    before = on_disk(ovos)
    access = {"ovos-skill-agent": {"allow_system_access": True}}
    ovos.client.emit("configuration.patch", {"config": access})
    with ScriptedBrain() as other:
        change = {"api_url": other.url, "bus_toolboxes": ["ovos-memory-tools"], "timeout": 33}
        topic = "mycroft.skills.settings.changed"
        settle(ovos, lambda: ovos.client.emit(topic, {SKILL_ID: change}))
        assert Room(ovos).ask("who wrote Emma") == ["You said who wrote Emma."]
        noted(ovos, "allow_system_access")
    assert not other.connections and not (tmp_path / "started").exists()
    eventually(lambda: on_disk(ovos) == before | {"timeout": 33})


def test_bus_toolboxes_are_served_anew(ovos):
    configure(ovos, bus_toolboxes=["ovos-clock-tools"])
    since = len(ovos.client.frames)
    ovos.client.request("ovos.persona.tools.discover")
    status(ovos)
    replies = ovos.client.messages("ovos.persona.tools.discover.response", since=since)
    assert [reply.data["toolbox_id"] for reply in replies] == ["ovos-clock-tools"]


def test_a_bad_value_is_logged_once_and_the_skill_goes_on(ovos):
    configure(ovos, max_iterations="plenty", system_prompt="Be kind.")
    configure(ovos, system_prompt="Be brief.")
    assert Room(ovos).ask("who wrote Emma") == ["You said who wrote Emma."]
    assert ovos.log().count("Settings: max_iterations") == 1


def test_the_file_alone_cannot_switch_on_the_shell(ovos, brain):
    shell = {"allow_shell": True, "allowed_commands": ["touch"], "confirm_actions": False}
    configure(ovos, toolboxes=["ovos-shell-tools"], trusted_sessions=["study"], **shell)
    brain.script += [calls("run_command", command=f"touch {ovos.home}/proof"), says("I cannot.")]
    room = Room(ovos, "study")
    assert room.ask("leave a mark") == ["I cannot."]
    assert not (ovos.home / "proof").exists()
    assert "commands" not in room.ask("what can you do")[0]
    assert "allow_system_access" in ovos.log()


def test_silence_is_a_no_and_the_wait_is_outside_the_timeout(ovos, brain):
    configure(ovos, toolboxes=["ovos-filesystem-tools"], trusted_sessions=["hall"], timeout=8)
    brain.script += [calls("write_file", path="a.txt", content="x"), says("Left alone.")]
    room = Room(ovos, "hall")
    room.say("note it").hears("confirm")
    ovos.client.emit("recognizer_loop:audio_output_end", context=room.speech("confirm")[0].context)
    assert room.done()["outcome"] == "answered"
    assert "did not confirm" in last_message(brain.requests[-1])
    assert room.dialogs[room.dialogs.index("confirm") + 1 :] in ([None], ["one_moment", None])
    assert not list(ovos.home.rglob("a.txt"))


@pytest.mark.parametrize("when", ["running", "starting"])
def test_a_typo_costs_no_setting(ovos, when):
    good = on_disk(ovos)
    typo = json.dumps(good | {"model": when}, indent=1)[:-1] + ",,}"
    rejected = ovos.settings_file.with_name("settings.json.rejected")
    if when == "starting":
        ovos.kill("core")
    ovos.settings_file.write_text(typo)
    if when == "starting":
        ovos.restart_core()
    eventually(lambda: rejected.exists() and rejected.read_text() == typo)
    assert Room(ovos).ask("who wrote Emma") == ["You said who wrote Emma."]
    eventually(lambda: ovos.settings_file.read_text() != typo)
    assert on_disk(ovos) == good
    assert ovos.settings_file.stat().st_mode & 0o777 == 0o600
    assert "is not valid JSON at line" in ovos.log()


def test_a_refused_key_is_named_in_the_status_and_aloud(ovos):
    with ScriptedBrain(respond=echo, key="right-key") as locked:
        configure(ovos, api_url=locked.url, api_key="wrong-key", model="")
        assert "wrong-key" not in noted(ovos, "PROBLEM with api_key")
        room = Room(ovos)
        assert "refused my key" in room.ask("ask the agent who wrote Emma")[0]
        assert "Correct the setting API key" in room.ask("Agent, check your settings")[0]
        configure(ovos, api_key="right-key")
        rebuilds = ovos.log().count("The changed settings are in use")
        assert "right-key" not in noted(ovos, "All is well")
        assert room.ask("who wrote Emma") == ["You said who wrote Emma."]
        assert ovos.log().count("The changed settings are in use") == rebuilds
    assert not re.search("(right|wrong)-key", ovos.log())


def test_an_unknown_model_is_named_with_those_that_the_server_has(ovos, brain):
    brain.respond = lambda body: [Status(404, f"model '{body['model']}' not found")]
    configure(ovos, model="qwen9")
    assert "PROBLEM with model" in noted(ovos, "Enter one that it has: scripted")
    room = Room(ovos)
    room.ask("ask the agent who wrote Emma")
    assert room.dialogs[-1] == "error_unknown_model"
    assert "does not list that model" in room.ask("check your settings")[0]


def test_an_mcp_server_gets_its_auth_header_and_a_wrong_one_is_named(ovos, brain, tmp_path):
    require(find_spec("mcp"), "the 'mcp' extra is not installed")
    pages = tmp_path / "pages.json"
    pages.write_text(json.dumps([[{"name": "water", "inputSchema": {"type": "object"}}]]))
    port = free_port()

    def garden(token):
        block = {"url": f"http://127.0.0.1:{port}/mcp", "headers": {"Authorization": token}}
        trust = {"trusted_tools": ["mcp:garden"], "mcp_for_remote": True}
        configure(ovos, mcp_servers={"garden": block}, model="", **trust)

    with Tethered([sys.executable, mcp_plain.__file__, str(pages), str(port)]):
        garden("Bearer not-sesame")
        assert "sesame" not in noted(ovos, "HTTP 401")
        room = Room(ovos)
        assert "MCP server garden refuses me" in room.ask("agent check your settings")[0]
        garden(mcp_plain.TOKEN)
        noted(ovos, "All is well")
        brain.script += [calls("water"), says("Watered.")]
        assert room.ask("have the agent water the garden") == ["Watered."]
        assert '"water"' in last_message(brain.requests[-1]).replace("\\", "")
    assert "sesame" not in ovos.log()


def test_an_emptied_address_downloads_nothing_and_a_chosen_download_is_announced(ovos):
    require(find_spec("xllamacpp"), "the 'local' extra is not installed")
    room = Room(ovos, "default")
    configure(ovos, api_url="", backup_brains=["", {}])
    noted(ovos, "set brain to local")
    assert "downloads a gigabyte" in room.ask("ask the agent who wrote Emma")[0]
    assert not (ovos.home / "models").exists() and not room.speech("download_begins")
    configure(ovos, brain="local")
    assert "downloading a gigabyte" in room.hears("download_begins")["utterance"]
    noted(ovos, "PROBLEM with local_model")
    assert "could not be downloaded" in room.ask("ask the agent who wrote Emma")[0]


@pytest.fixture
def page(ovos, browser):
    noted(ovos, "Running")
    reopen(browser)
    return browser


@pytest.fixture(scope="module")
def browser(running):
    ovos = running
    require(find_spec("ovos_skill_config"), "ovos-skill-config-tool is not installed")
    require(find_spec("playwright") and shutil.which("chromium"), "Playwright needs Chromium")
    from playwright.sync_api import sync_playwright

    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        fd = listener.fileno()
        command = [sys.executable, "-m", "uvicorn", "ovos_skill_config.main:app", "--fd", str(fd)]
        login = {"OVOS_CONFIG_USERNAME": "owner", "OVOS_CONFIG_PASSWORD": "for-this-test"}
        with (
            Tethered(command, env=ovos.env | login, cwd=ovos.home, pass_fds=[fd]),
            sync_playwright() as playwright,
        ):
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"),
                args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
            )
            page = browser.new_page(viewport={"width": 900, "height": 1000})
            page.set_default_timeout(60_000)
            page.goto(f"http://127.0.0.1:{listener.getsockname()[1]}/login")
            page.fill("#username", "owner")
            page.fill("#password", "for-this-test")
            page.click("button[type=submit]")
            page.on("dialog", lambda question: question.accept())
            page.wait_for_selector(CARD)
            yield page
            browser.close()


def reopen(page):
    page.reload()
    page.click(f"{CARD} summary")


def row(page, key):
    return page.locator(f"{CARD} .settings-entry").filter(
        has=page.locator(f"form.inline-form > input[value='{json.dumps([key])}']")
    )


def shown(page, words):
    """The status, once a reload shows these words in it."""

    def look():
        reopen(page)
        text = page.locator(f"{CARD} .setting-value").first.inner_text()
        return words in text and text

    return eventually(look, 60)


def add(page, key, value, name=None):
    row(page, key).locator(".add-btn").first.click()
    form = row(page, key).locator("form.add-form:visible")
    if name:
        form.locator("input[name=key]").fill(name)
    form.locator("input[name=value]").fill(value)
    form.get_by_title("Save").click()
    form.wait_for(state="hidden")


def edit(page, path, value):
    form = page.locator(f"form.edit-form:has(input[value='{json.dumps(path)}'])")
    form.locator("xpath=..").get_by_title("Edit").click()
    if isinstance(value, bool):
        form.locator("select").select_option(json.dumps(value))
    else:
        form.locator("input[name=value]").fill(value)
    form.get_by_title("Save").click()
    form.wait_for(state="hidden")


@pytest.mark.alpha
def test_the_web_page_shows_every_key_and_its_changes_are_heard(ovos, page):
    card = page.locator(CARD)
    assert set(on_disk(ovos)) <= set(card.locator(".setting-key").all_inner_texts())

    def tell_tools(body):
        names = [tool["function"]["name"] for tool in body["tools"]]
        return says("I have a calculator." if "evaluate_expression" in names else "I have none.")

    with ScriptedBrain(respond=tell_tools) as other:
        assert Room(ovos).ask("who is there") == ["You said who is there."]
        settle(ovos, lambda: edit(page, ["api_url"], other.url))
        assert Room(ovos).ask("who is there") == ["I have a calculator."]
        settle(ovos, lambda: edit(page, ["toolboxes", "ovos-math-tools"], False))
        settle(ovos, lambda: edit(page, ["api_key"], "typed-on-the-page"))
        assert Room(ovos).ask("who is there") == ["I have none."]
    assert other.headers[-1]["Authorization"] == "Bearer typed-on-the-page"
    reopen(page)
    assert "(hidden-" in page.content() and "typed-on-the-page" not in page.content()


@pytest.mark.alpha
def test_on_the_page_a_wrong_brain_is_named_with_what_is_valid(ovos, page):
    edit(page, ["brain"], "opnai")
    assert "auto, openai, ollama, local, none" in shown(page, "PROBLEM with brain")
    if picture := os.environ.get("SETTINGS_PAGE_PICTURE"):  # renews docs/settings-page.png
        page.screenshot(path=picture, clip={"x": 0, "y": 130, "width": 900, "height": 520})
    room = Room(ovos)
    for request in ("ask the agent who wrote Emma", "agent check your settings"):
        assert "The setting brain is not valid. Set it to auto, openai" in room.ask(request)[0]
    settle(ovos, lambda: edit(page, ["brain"], "ollama"))  # at api_url, which is set
    assert room.ask("who wrote Emma") == ["You said who wrote Emma."]
    shown(page, "All is well")


@pytest.mark.alpha
def test_on_the_page_an_address_needs_no_scheme_and_a_wrong_one_is_named(ovos, page, brain):
    edit(page, ["api_url"], "my server")
    assert "http://" in shown(page, "PROBLEM with api_url")
    assert "API URL is not an address" in Room(ovos).ask("ask the agent who wrote Emma")[0]
    settle(ovos, lambda: edit(page, ["api_url"], brain.url.removeprefix("http://")))
    assert Room(ovos).ask("who wrote Emma") == ["You said who wrote Emma."]


@pytest.mark.alpha
def test_the_page_tells_how_to_paste_an_mcp_block_and_that_its_server_is_down(ovos, page):
    assert '"help"' in shown(page, "Help:")
    explained = row(page, "help").locator(".setting-value").inner_text()
    assert all(f"• {key}: " in explained for key in on_disk(ovos))
    assert "say_so; look_up" in explained
    example = re.search(r'\{"mcpServers.*\}', explained)[0]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        block = example.replace("nas.local:8000", f"127.0.0.1:{deaf.getsockname()[1]}")
        assert block != example
        add(page, "mcp_servers", block, name="pasted")
        assert "PROBLEM with mcp_servers.garden" in shown(page, "connection")


@pytest.mark.alpha
def test_on_the_page_a_bad_or_empty_backup_leaves_the_good_one_working(ovos, page, brain):
    brain.respond = lambda _: [Status(400)]
    with ScriptedBrain(says("From the backup.")) as good:
        for value in ("htp://nas", "", good.url):
            add(page, "backup_brains", value)
        text = shown(page, f"then the server at {good.url.removesuffix('/v1')}")
        assert "PROBLEM with backup_brains.0" in text and "local model" not in text
        assert Room(ovos).ask("who wrote Emma") == ["From the backup."]


@pytest.mark.alpha
def test_on_the_page_deleting_the_trusted_tools_trusts_none(ovos, page):
    configure(ovos, trusted_tools=["ovos-skill-alerts.openvoiceos"])
    reopen(page)
    settle(ovos, row(page, "trusted_tools").get_by_title("Delete").first.click)
    assert on_disk(ovos)["trusted_tools"] == []
    reopen(page)
    assert row(page, "trusted_tools").inner_text().split() == ["trusted_tools"]
