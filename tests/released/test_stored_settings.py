"""settings.json is as the first release wrote it, and settings-with-a-home.json as the second."""

import json
import shutil
from pathlib import Path

import pytest

from ovos_skill_agent.places import settings_file
from ovos_skill_agent.settings import parse_settings
from ovos_skill_agent.settings.secrets import sendable
from ovos_skill_agent.settings.toolboxes import HOME, MCP
from ovos_skill_agent.voice.settings_keeper import SettingsKeeper

HERE = Path(__file__).parent
WITH_SECRETS = {"api_key", "backup_brains", "home_token", "mcp_servers"}


def upgraded(name):
    """What was written, and the settings after a first start and a second."""
    path, applied = settings_file(), []
    path.parent.mkdir(parents=True)
    for suffix in ("", ".last-good", ".original", ".rejected"):
        shutil.copy(HERE / name, f"{path}{suffix}")
    for _ in range(2):
        SettingsKeeper(path, lambda raw, _: applied.append(raw)).check(at_once=True)
    settings, problems = parse_settings(applied[-1], system_access=False)
    assert problems == settings.withheld() == []
    return json.loads((HERE / name).read_bytes()), settings


@pytest.mark.parametrize("name", ["settings.json", "settings-with-a-home.json"])
def test_every_value_stays_and_no_copy_shows_a_secret(name):
    written, settings = upgraded(name)
    kept = json.loads(settings_file().read_bytes())
    assert written["toolboxes"].items() <= kept["toolboxes"].items()
    assert all(kept[key] == written[key] for key in written.keys() - WITH_SECRETS - {"toolboxes"})
    assert (settings.system_prompt, settings.timeout) == ("Sé breve.", 45)
    for toolbox, on in written["toolboxes"].items():
        assert (toolbox in settings.toolbox_ids()) == on
    copies = list(settings_file().parent.iterdir())
    assert len(copies) == 4 and not any(b"sesame" in one.read_bytes() for one in copies)


def test_the_first_format_means_the_same():
    written, settings = upgraded("settings.json")
    assert [(spec.brain, spec.model, spec.api_key) for _, spec in settings.brains()] == [
        ("auto", "qwen3", "sesame"),
        ("local", "", ""),
        ("auto", "spare", ""),
    ]
    assert settings.block(settings.loop) == {"max_critique_rounds": 1}
    assert settings.mcp_servers == written["mcp_servers"]


def test_the_second_format_means_the_same():
    _, settings = upgraded("settings-with-a-home.json")
    assert [spec.api_key for _, spec in settings.brains()] == ["sesame", "", "spare-sesame"]
    home, mcp = (sendable(name, settings.toolbox_config(name))[0] for name in (HOME, MCP))
    assert (home["home_url"], home["home_token"]) == ("http://127.0.0.1:8123", "home-sesame")
    headers = {"Authorization": "Bearer garden-sesame"}
    assert mcp["mcp_servers"] == {
        "garden": {"url": "http://127.0.0.1:8000/mcp", "headers": headers}
    }
