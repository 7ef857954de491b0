"""As a new owner would: a real browser, OVOS and Home Assistant, from no brain to a lit lamp."""

import json
import os
import re
import shutil
import threading
from contextlib import closing
from importlib.util import find_spec

import pytest

from ovos_skill_agent.page.addresses import any_free_port
from support.home_assistant import HomeAssistant
from support.homes import thing
from support.household import Room
from support.ovos import running_ovos
from support.real import eventually, require
from support.scripted import HANG, calls, says, text

pytestmark = [pytest.mark.slow, pytest.mark.alpha]

FLAT = [
    thing("light.sofa", "Sofa Lamp", "Living Room"),
    thing("light.cellar", "Cellar Light", "Cellar", exposed=False),
    thing("lock.back", "Back Door", "Kitchen"),
]
KEY = "sk-for-this-test-only"


@pytest.fixture
def home():
    python = os.environ.get("HOME_ASSISTANT_PYTHON")
    require(python, "no Home Assistant: scripts/test installs it with micromamba or python3.14")
    with closing(HomeAssistant(python)) as server:
        server.do("furnish", FLAT)
        server.do("reset", {})
        yield server


@pytest.fixture
def phone():
    require(find_spec("playwright") and shutil.which("chromium"), "Playwright needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        page = browser.new_page(viewport={"width": 360, "height": 740})
        page.set_default_timeout(90_000)
        page.errors = []
        page.on("pageerror", page.errors.append)
        page.on("console", lambda line: "Policy" in line.text and page.errors.append(line.text))
        yield page
        browser.close()


def test_from_no_brain_to_a_light_that_switches(tmp_path, phone, home, brain):
    def press(name):
        phone.get_by_role("button", name=name, exact=True).click()

    def follow(name):
        with phone.expect_navigation():
            phone.get_by_role("link", name=name, exact=True).click()

    def see(words):
        phone.get_by_text(words).first.wait_for()
        assert phone.evaluate("() => document.documentElement.scrollWidth") <= 360

    def ask(words):
        phone.get_by_label("Your request").fill(words)
        phone.keyboard.press("Enter")

    def wait_for_the_end():
        phone.locator(".exchange:last-child .theirs").first.wait_for()
        phone.locator("#reply").wait_for(state="detached")

    def changed():
        return home.do("report")["changed"]

    port, brain.key = any_free_port(), KEY
    settings = {"brain": "none", "page_host": "127.0.0.1", "page_port": port}
    with running_ovos(tmp_path, settings) as ovos:
        device = Room(ovos, "default")
        _, said, _ = device.ask("agent open your page")
        code = "".join(re.findall(r"\d", said))
        assert "pairing-" in "".join(path.name for path in tmp_path.rglob("*.png"))
        Room(ovos, "attic").ask("ask the agent why cats purr")
        phone.goto(f"http://127.0.0.1:{port}")
        phone.get_by_label("Code").fill(code)
        press("Pair")
        device.hears("page_paired")
        follow("Choose a brain")

        phone.get_by_label("Server address").fill("ftp://nas")
        see("starts with http://")
        phone.get_by_label("Server address").fill(brain.url)
        phone.get_by_label("API key").fill(KEY)
        press("List models")
        phone.get_by_role("combobox", name="Model", exact=True).select_option("other")
        press("Test")
        see("It works")
        press("Save")
        see("In use: the model other")

        follow("Home Assistant")
        phone.get_by_label("Home Assistant address").fill(home.url)
        phone.get_by_label("Access token").fill(home.token)
        press("Save")
        see("Connected:")
        phone.reload()  # a slow link may have come too late for the lists
        see("Sofa Lamp")
        unexposed = phone.locator("details", has_text="Not exposed")
        assert "Cellar Light" in unexposed.text_content()
        phone.get_by_label("Room of this device").select_option("Living Room")
        phone.get_by_label("Room of attic").select_option("Kitchen")
        press("Save rooms")
        eventually(lambda: "Living Room" in ovos.settings_file.read_text(), 60)
        follow("Home")
        see("All is well")

        follow("Talk")
        brain.script[:] = [calls("home", action="turn_on", target="the lights")]
        ask("turn on the lights")
        eventually(lambda: "light.sofa" in changed(), 60)
        wait_for_the_end()
        brain.script[:] = [calls("home", action="unlock", target="the back door")]
        ask("unlock the back door")
        phone.get_by_role("button", name="Yes").wait_for()
        assert "lock.back" not in changed()
        press("Yes")
        eventually(lambda: "lock.back" in changed(), 60)
        wait_for_the_end()
        more = threading.Event()
        brain.script[:] = [[*text("Once upon a time. There", more, " was a cat. It"), HANG]]
        ask("tell me a story")
        see("Once upon a time.")
        more.set()
        see("There was a cat.")
        press("Stop")
        see("Stopped")

        follow("History")
        see("why cats purr")
        brain.script[:] = [says("Jane Austen did.")]
        device.ask("ask the agent who wrote Emma")
        see("Jane Austen did.")

        saved = ovos.settings_file.read_text()
        assert json.loads(saved)["rooms"] == {"default": "Living Room", "attic": "Kitchen"}
        for secret in (KEY, home.token, ", ".join(code)):
            assert secret not in saved + ovos.log() + phone.content()
    assert phone.errors == []
