"""Make usable settings of whatever was typed. A mistake never grants more than was meant."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.loops import DEFAULT_LOOP
from ovos_skill_agent.settings import values
from ovos_skill_agent.settings.keys import odd_ones_last
from ovos_skill_agent.settings.model import BrainSettings, Settings, backup_rows
from ovos_skill_agent.settings.system_access import withhold_system_access
from ovos_skill_agent.settings.toolboxes import FILES, HOME, WEB

_CLOSED: dict[str, Any] = {
    "toolboxes": [],
    "trusted_tools": [],
    "bus_toolboxes": [],
    "allow_write": False,
    "page_port": 0,
}
"""The keys whose default allows something, and what a bad value gives instead."""
_BRAIN = "brain"
_TURNS_OFF = {
    **dict.fromkeys(("brain", "api_url", "api_key", "model", "local_model"), _BRAIN),
    **dict.fromkeys(("home_url", "home_token"), HOME),
    "files_root": FILES,
    "searxng_url": WEB,
}
_PLAINER = {
    "extra_forbidden": f"is not one of {', '.join(BrainSettings.model_fields)}",
    "model_type": "must be a brain's name, an address, or an object with api_url",
}
_KEYS_OF_A_LOOP = ("max_iterations", "system_prompt")


def parse_settings(
    raw: Mapping[str, Any], system_access: bool = True
) -> tuple[Settings, list[SettingsError]]:
    """Never raises. A bad permission, brain or toolbox value turns that feature off.

    Any other bad value gives way to its default. The errors say what was wrong.
    """
    given = _with_loop_block(_normalized(raw))
    problems: list[SettingsError] = []
    off: set[str] = set()
    if not system_access:
        given = withhold_system_access(given, problems, off)
    _close_bad_switches(given, problems)
    if rows := values.or_none(backup_rows, given.get("backup_brains")):
        given["backup_brains"] = rows
    try:
        settings = Settings.model_validate(given)
    except ValidationError as error:
        for finding in error.errors():
            text = _PLAINER.get(finding["type"]) or finding["msg"].removeprefix("Value error, ")
            problems.append(SettingsError(".".join(map(str, finding["loc"])), text))
            _drop(finding["loc"], given, off)
        settings = Settings.model_validate(given)
    _turn_off(settings, off)
    return settings, problems


def _normalized(raw: Mapping[str, Any]) -> dict[str, Any]:
    """Our keys in any spelling, less those left unset."""
    given: dict[str, Any] = {}
    for key, value in odd_ones_last(raw):
        field = Settings.model_fields.get(key)
        # The web page turns null into text.
        is_unset = field and (
            value in (None, "null", "None")
            or (value == "" and field.annotation in (bool, int, float))
        )
        if not is_unset:
            given[key] = value
    return given


def _with_loop_block(given: dict[str, Any]) -> dict[str, Any]:
    loop = str(given.get("loop", "")).strip().lower()
    loop = DEFAULT_LOOP if loop in ("", "auto") else loop
    block = values.or_none(values.from_json_text, given.get(loop))
    if not isinstance(block, Mapping):
        return given
    return given | {key: block[key] for key in _KEYS_OF_A_LOOP if block.get(key) is not None}


def _close_bad_switches(given: dict[str, Any], problems: list[SettingsError]) -> None:
    """One mistyped switch costs only its own toolbox."""
    if not isinstance(given.get("toolboxes"), Mapping):
        return
    given["toolboxes"] = switches = dict(given["toolboxes"])
    for name, value in switches.items():
        try:
            values.as_bool(f"toolboxes.{name}", value)
        except SettingsError as error:
            problems.append(error)
            switches[name] = False


def _drop(place: Sequence[str | int], given: dict[str, Any], off: set[str]) -> None:
    """One mistyped backup costs only itself, and a mistyped `model_size` not even that."""
    match place:
        case "backup_brains", int(number), "model_size":
            given["backup_brains"][number].pop("model_size", None)
        case "backup_brains", int(number), *_:
            given["backup_brains"][number] = {}
        case str(key), *_ if key in _CLOSED:
            given[key] = _CLOSED[key]
        case str(key), *_:
            given.pop(key, None)
            if key in _TURNS_OFF:
                off.add(_TURNS_OFF[key])


def _turn_off(settings: Settings, off: Collection[str]) -> None:
    if _BRAIN in off:
        settings.brain = "none"
    if any(name != _BRAIN for name in off):
        settings.toolboxes = [name for name in settings.toolbox_ids() if name not in off]
        settings.bus_toolboxes = [name for name in settings.bus_toolboxes if name not in off]
