"""Which other skills are loaded, and what they can be asked, in their own example phrases."""

import logging
import threading
from importlib.metadata import entry_points
from importlib.util import find_spec
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ovos_bus_client.message import Message

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.places import SKILL_ID
from ovos_skill_agent.settings.file import read_settings_file

log = logging.getLogger(__name__)

SUMMARY_CHARS = 400
PHRASE_CHARS = 60
PHRASES_PER_SKILL = 4
# Core lists only the skills in its own process. The others tell their examples when the home
# screen asks, and those that have none are still known to the intent engines.
_ROLL_CALLS = (
    "homescreen.metadata.get",
    "intent.service.adapt.manifest.get",
    "intent.service.padatious.manifest.get",
    "skillmanager.list",
)


class SkillList:
    def __init__(self, bus: Any, lang: str) -> None:
        self._bus = bus
        self._lang = lang
        self._phrases: dict[str, list[str]] = {}
        self._lock = threading.Lock()
        self.listed = threading.Event()
        """Set once OVOS has named the skills that loaded before this one."""
        self._handlers = {
            "mycroft.skills.list": self._on_list,
            "mycroft.skills.loaded": self._on_loaded,
            "homescreen.register.examples": self._on_examples,
            "intent.service.adapt.manifest": self._on_intents,
            "intent.service.padatious.manifest": self._on_intents,
            "detach_skill": self._on_unloaded,
        }
        for topic, handler in self._handlers.items():
            bus.on(topic, handler)
        for topic in _ROLL_CALLS:
            bus.emit(Message(topic))

    def __bool__(self) -> bool:
        return bool(self._phrases)

    def summary(self) -> str:
        """Skills take turns, so that a wordy one cannot crowd out the rest."""
        with self._lock:
            by_skill = [self._phrases[skill_id] for skill_id in sorted(self._phrases)]
        chosen: list[str] = []
        for round_of_phrases in zip_longest(*by_skill):
            for phrase in filter(None, round_of_phrases):
                if len("; ".join([*chosen, phrase])) <= SUMMARY_CHARS:
                    chosen.append(phrase)
        return "; ".join(chosen)

    def close(self) -> None:
        for topic, handler in self._handlers.items():
            self._bus.remove(topic, handler)

    def _on_list(self, message: Message) -> None:
        active = [skill_id for skill_id, state in message.data.items() if state.get("active")]
        self._add([skill_id for skill_id in active if not self._phrases.get(skill_id)])
        self.listed.set()

    def _on_loaded(self, message: Message) -> None:
        self._add([message.data["id"]])

    def _on_examples(self, message: Message) -> None:
        skill_id, lang = message.data.get("skill_id"), str(message.data.get("lang"))
        if (
            isinstance(skill_id, str)
            and skill_id != SKILL_ID
            and lang.lower() == self._lang.lower()
        ):
            with self._lock:
                self._phrases[skill_id] = _short_phrases(message.data.get("utterances"))

    def _on_intents(self, message: Message) -> None:
        intents = message.data.get("intents") or ()
        names = (one.get("name") if isinstance(one, dict) else one for one in intents)
        owners = {str(name).partition(":")[0] for name in names if ":" in str(name)}
        with self._lock:
            self._phrases = {one: [] for one in owners - {SKILL_ID}} | self._phrases

    def _on_unloaded(self, message: Message) -> None:
        with self._lock:
            self._phrases.pop(message.data["skill_id"], None)

    def _add(self, skill_ids: list[str]) -> None:
        """Files are read outside the lock, for which every question waits."""
        installed = entry_points()
        found = {
            skill_id: example_phrases(_folder_of(skill_id, installed), self._lang)
            for skill_id in skill_ids
            if skill_id != SKILL_ID
        }
        with self._lock:
            for skill_id, phrases in found.items():
                self._phrases[skill_id] = self._phrases.get(skill_id) or phrases


def example_phrases(folder: Path | None, lang: str) -> list[str]:
    """From the skill's files, which also serve where it has none in that very language."""
    files = sorted(folder.glob("locale/*/skill.json")) if folder else []
    for wanted in (lang.lower(), lang.lower().split("-")[0], "en"):
        for file in files:
            name = file.parent.name.lower()
            if wanted in (name, name.split("-")[0]) and (phrases := _read_phrases(file)):
                return phrases
    return []


def _read_phrases(file: Path) -> list[str]:
    try:
        examples = read_settings_file(file).get("examples")
    except SettingsError as error:
        log.warning("The examples in %s are left out: %s", file, error)
        return []
    return _short_phrases(examples)


def _short_phrases(examples: Any) -> list[str]:
    texts = [e for e in examples if isinstance(e, str)] if isinstance(examples, list) else []
    phrases = (" ".join(text.split()).rstrip(".?!") for text in texts)
    return [phrase for phrase in phrases if 0 < len(phrase) <= PHRASE_CHARS][:PHRASES_PER_SKILL]


def _folder_of(skill_id: str, installed: Any) -> Path | None:
    for group in ("opm.skill", "ovos.plugin.skill"):
        for entry in installed.select(group=group, name=skill_id):
            try:
                spec = find_spec(entry.module)
            except (ImportError, ValueError):
                continue
            if spec and spec.origin:
                return Path(spec.origin).parent
    return None
