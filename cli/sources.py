"""Settings for one command: a file, with the --set values on top."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.places import settings_file
from ovos_skill_agent.settings import DEFAULT_TOOLBOXES, Settings, parse_settings
from ovos_skill_agent.settings.hiding import read_settings
from ovos_skill_agent.settings.keys import known_key
from ovos_skill_agent.settings.mycroft_conf import system_access_allowed
from ovos_skill_agent.settings.problems import nearest_key
from ovos_skill_agent.settings.values import as_list, from_json_text


@dataclass(frozen=True)
class Loaded:
    path: Path
    settings: Settings
    problems: list[SettingsError]
    denied: list[SettingsError] = field(default_factory=list)
    """What the skill's own file asks for without system access."""


def load(file: str | None, assignments: Sequence[str]) -> Loaded:
    path = settings_file() if file is None else Path(file).expanduser()
    try:
        changes = [_assignment(text) for text in assignments]
        raw = read_settings(path) if file is not None or path.exists() else {}
        replaced = {keys[0] for keys, _ in changes if len(keys) == 1}
        raw = {key: value for key, value in raw.items() if known_key(key) not in replaced}
        settings, problems = parse_settings(_changed(raw, changes))
        if file is not None or system_access_allowed():
            return Loaded(path, settings, problems)
        # The file is judged alone, before --set is added, so that neither unlocks the other.
        allowed, findings = parse_settings(raw, system_access=False)
        mistakes = {str(problem) for problem in parse_settings(raw)[1]}
        denied = [finding for finding in findings if str(finding) not in mistakes]
        settings, _ = parse_settings(_changed(allowed.model_dump(exclude_unset=True), changes))
        return Loaded(path, settings, problems, denied)
    except SettingsError as error:
        return Loaded(path, Settings(brain="none", toolboxes=[]), [error])


def _assignment(text: str) -> tuple[list[str], Any]:
    name, equals, written = text.partition("=")
    first, *inner = name.strip().split(".")
    if not equals or not all([first, *inner]):
        raise SettingsError("--set", "takes KEY=VALUE, such as timeout=30")
    key = known_key(first)
    try:
        value = json.loads(written)
    except (ValueError, RecursionError):
        value = written
    if inner:
        return [key, *inner], value
    if key in Settings.model_fields:
        # Our keys read text themselves, and a model named 3.10 must not become 3.1.
        wants_text = Settings.model_fields[key].annotation is str
        return [key], value if isinstance(value, str) or not wants_text else written
    if not isinstance(value, dict):
        accepted = nearest_key(key) or ", ".join(Settings.model_fields)
        raise SettingsError(key, f"is neither a setting nor a plugin's block. Try: {accepted}")
    return [key], value


def _changed(raw: dict[str, Any], changes: Sequence[tuple[list[str], Any]]) -> dict[str, Any]:
    return reduce(lambda block, change: _with(block, *change), changes, raw)


def _with(block: dict[str, Any], keys: list[str], value: Any) -> dict[str, Any]:
    key, *inner = keys
    if not inner:
        return block | {key: value}
    child = from_json_text(key, block.get(key))
    if key == "toolboxes" and isinstance(child, list | str):
        child = dict.fromkeys(DEFAULT_TOOLBOXES, False) | dict.fromkeys(as_list(key, child), True)
    if child and not isinstance(child, dict):
        raise SettingsError(key, f"is not a block, so {'.'.join(keys)} cannot be set")
    return block | {key: _with(child or {}, inner, value)}
