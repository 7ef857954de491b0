"""A problem as its owner is told of it: on the page with its key and its cure, and aloud."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.settings.help import choices
from ovos_skill_agent.settings.model import Settings
from ovos_skill_agent.settings.secrets import Withheld
from ovos_skill_agent.settings.system_access import NEEDS_ACCESS
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.vocabulary import table

BACKUPS = "backup_brains"
BRAIN_KEYS = ("brain", "api_url", "api_key", "model", "local_model")
NEEDS_ADDRESS = "'openai' needs api_url, such as http://127.0.0.1:11434/v1"
NOT_FETCHED = "is empty, and the local model is not on this device"
_ADDRESSES = {
    "api_url": "http://192.168.1.5:11434/v1",
    "home_url": "http://homeassistant.local:8123",
    "searxng_url": "http://192.168.1.5:8888",
}
_SPELLED = re.compile(r"\b(api|url|mcp|md|ttl)\b")


@dataclass(frozen=True)
class Problem:
    key: str
    text: str
    """It may quote what was typed or what a server said, so it is never spoken."""
    cure: str
    """Empty if the text holds it."""
    kind: str = "value"
    """Its row in check.list."""

    @property
    def row(self) -> str:
        return self.key.partition(".")[0]

    def spoken(self, lang: str) -> str:
        *others, last = [speakable(one) for one in choices(self.row) or choices("brain")]
        listed = phrase(lang, "list_or", first=", ".join(others), last=last)
        name = speakable(self.key.partition(".")[2].partition(".")[0])
        said = wording(lang, self.kind, key=speakable(self.row), name=name, choices=listed)
        return f"{wording(lang, 'backup')} {said}" if self.row == BACKUPS else said


def wording(lang: str, kind: str, **slots: object) -> str:
    return table(lang, "check.list")[kind][0].format(**slots)


def speakable(name: str) -> str:
    words = " ".join(re.findall(r"[^\W_]+(?:\.\d+\w*)?", name[:60]))
    return _SPELLED.sub(lambda short: short[0].upper(), words)


def problem_of(error: SettingsError) -> Problem:
    key, text = error.key, error.problem
    row, leaf = key.partition(".")[0], key.rpartition(".")[2]
    if isinstance(error, Withheld):
        return Problem(key, text, "", "withheld")
    if NEEDS_ACCESS in text:
        return Problem(key, text, "Add that to mycroft.conf, or take this out", "access")
    if NOT_FETCHED in text:
        return Problem(key, text, "", "not_fetched")
    if text == NEEDS_ADDRESS and row != BACKUPS:
        return Problem("api_url", "is empty", f"Enter the server's address: {text}", "no_address")
    if "extra is not installed" in text:
        return Problem(key, text, "", "extra")
    if key == "home_token":
        return Problem(key, text, "Make a long-lived token in Home Assistant's profile", key)
    if row == BACKUPS and "JSON" in text:
        cure = "Check its brackets, quotes and commas; until then it is left out"
        return Problem(key.removesuffix(".brain"), text, cure, "json")
    if row == BACKUPS:
        return Problem(key, text, "Correct or delete that backup; until then it is left out")
    if leaf in _ADDRESSES:
        return Problem(key, text, f"Enter one such as {_ADDRESSES[leaf]}", "address")
    if valid := choices(key):
        listed = ", ".join(valid)
        cure = f"Set it to one of {'those' if listed in text else listed}"
        return Problem(key, text, cure, "choice")
    if row == "toolboxes" and leaf != row:
        return Problem(key, text, "Mend that, or set this toolbox to false", "toolbox")
    if row in Settings.model_fields:
        return Problem(key, text, f"Correct it; help says what {row} takes")
    return Problem(key, text, "Correct it")


@lru_cache  # the status asks at every poll
def nearest_key(key: str) -> str | None:
    return next(iter(get_close_matches(key.lower(), Settings.model_fields, 1, 0.75)), None)
