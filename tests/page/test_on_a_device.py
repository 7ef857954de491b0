"""The page of a real OVOS on the testing channel, where there is no browser to drive."""

import re

import httpx2
import pytest
from bs4 import BeautifulSoup

from ovos_skill_agent.page.addresses import any_free_port
from support.household import Room
from support.ovos import QUICK_ENGINE, running_ovos
from support.real import eventually

pytestmark = [pytest.mark.slow, pytest.mark.testing]


def test_a_browser_that_was_paired_by_voice_gets_in_after_a_restart(tmp_path):
    def home():
        try:
            return browser.get("/").text
        except httpx2.TransportError:
            return ""

    port = any_free_port()
    settings = {"brain": "none", "page_host": "127.0.0.1", "page_port": port}
    options = {"follow_redirects": True, "trust_env": False, "timeout": 60}
    with (
        running_ovos(tmp_path, settings, engine=QUICK_ENGINE) as ovos,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", **options) as browser,
    ):
        porch, device = Room(ovos, "porch"), Room(ovos, "default")
        porch.ask("agent open your page")
        assert porch.dialogs == ["page_not_here"] and not home()

        _, said, _ = device.ask("agent open your page")
        code = "".join(re.findall(r"\d", said))
        shown = ovos.client.messages("gui.value.set")[-1].data
        assert shown["image"].endswith(".png") and code in shown["caption"].replace(" ", "")
        token = BeautifulSoup(home(), "html.parser").input["value"]
        assert "At a glance" in browser.post("/pair", data={"csrf_token": token, "code": code}).text
        device.hears("page_paired")

        ovos.restart_core()
        eventually(lambda: "At a glance" in home(), 60)
