"""Change some keys of settings.json, and leave the rest of its text to its other editors."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.documents.saving import save
from ovos_skill_agent.settings.file import (
    MAX_BYTES,
    parse_settings_text,
    read_settings_bytes,
)
from ovos_skill_agent.settings.hiding import hide_secrets, with_placeholders
from ovos_skill_agent.settings.keys import odd_ones_last
from ovos_skill_agent.settings.splicing import with_values
from ovos_skill_agent.settings.vault import open_vault

_TRIES = 20
_ADDRESS_OF = {"api_key": "api_url", "home_token": "home_url"}


def current_settings(path: Path) -> dict[str, Any]:
    """With placeholders for secrets, and each of our keys in its own spelling."""
    return _values(_read(path)[1])


def change_settings(path: Path, changes: Mapping[str, Any], seen: Mapping[str, Any]) -> None:
    """Raises SettingsError, and changes nothing, if those keys are no longer as they were `seen`.

    A new secret never stands in the file: it goes to the vault, bound to the address beside it.
    """
    watched = {*changes, *(_ADDRESS_OF[key] for key in changes if key in _ADDRESS_OF)}
    for _ in range(_TRIES):
        on_disk, hidden = _read(path)
        now = _values(hidden)
        if stale := sorted(key for key in watched if now.get(key) != seen.get(key)):
            raise SettingsError(stale[0], "was changed elsewhere a moment ago. Save again")
        if _replace(path, (on_disk, hidden), with_values(hidden, changes)):
            return
    raise SettingsError(path.name, "is being changed by another program. Save again")


def _read(path: Path) -> tuple[bytes, bytes]:
    """Its text, and that with placeholders: no change of an address must take a secret along."""
    if not path.exists():
        return b"", b"{}"
    parse_settings_text(data := read_settings_bytes(path))
    return data, hide_secrets(path, data)


def _values(data: bytes) -> dict[str, Any]:
    return dict(odd_ones_last(parse_settings_text(data)))


def _replace(path: Path, old: tuple[bytes, bytes], new: bytes) -> bool:
    verdicts = []

    def is_unchanged(found: Path) -> bool:
        verdicts.append(not found.exists() or found.read_bytes() in old)
        return verdicts[-1]

    if len(new) > MAX_BYTES:
        raise SettingsError(path.name, f"would be larger than {MAX_BYTES} bytes")
    hidden = with_placeholders(new)
    with open_vault() as vault:
        if vault.trouble:  # a placeholder would stand for nothing after a restart
            raise SettingsError(path.name, f"is not changed, since {vault.trouble}")
    try:
        save(path, hidden, is_unchanged)
    except OSError as error:
        raise SettingsError(path.name, f"cannot be saved: {error.strerror}") from None
    finally:
        hide_secrets(path)  # which notes that the new ones do not stand in the file
    return all(verdicts)
