"""Change some keys of settings.json, and leave the rest of its text to its other editors."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.documents.saving import save
from ovos_skill_agent.settings.file import (
    MAX_BYTES,
    decode_json,
    parse_settings_text,
    read_settings_bytes,
    without_comments,
)
from ovos_skill_agent.settings.hiding import hide_secrets, with_placeholders
from ovos_skill_agent.settings.model import NOTES, Settings
from ovos_skill_agent.settings.values import plain_key
from ovos_skill_agent.settings.vault import open_vault

_TRIES = 20
_ADDRESS_OF = {"api_key": "api_url", "home_token": "home_url"}
_BETWEEN = re.compile(r"[\s{:,]*")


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
        if _replace(path, (on_disk, hidden), _spliced(hidden, changes)):
            return
    raise SettingsError(path.name, "is being changed by another program. Save again")


def _read(path: Path) -> tuple[bytes, bytes]:
    """Its text, and that with placeholders: no change of an address must take a secret along."""
    if not path.exists():
        return b"", b"{}"
    parse_settings_text(data := read_settings_bytes(path))
    return data, hide_secrets(path, data)


def _values(data: bytes) -> dict[str, Any]:
    fields, found = Settings.model_fields, {}
    # Of two spellings the odd one counts, as it does for the agent.
    for key, value in sorted(parse_settings_text(data).items(), key=lambda it: it[0] not in fields):
        found[plain_key(key) if plain_key(key) in fields else key] = value
    return {key: value for key, value in found.items() if key not in NOTES}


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


def _spliced(data: bytes, changes: Mapping[str, Any]) -> bytes:
    text = decode_json(data).rstrip("\x00\x1a")
    entries = list(_entries(bare := without_comments(text)))
    missing = [key for key in changes if key not in (name for name, *_ in entries)]
    at = entries[-1][2] if entries else bare.index("{") + 1
    added = "".join(f',\n    "{key}": {_written(changes[key])}' for key in missing)
    text = text[:at] + (added if entries else added[1:]) + text[at:]
    for key, start, end in reversed(entries):
        if key in changes:
            text = text[:start] + _written(changes[key]) + text[end:]
    return text.encode(errors="backslashreplace")


def _entries(text: str) -> Iterator[tuple[str, int, int]]:
    """Each top-level key of a valid text, with where its value starts and ends."""
    decoder, at = json.JSONDecoder(strict=False), 0
    while (gap := _BETWEEN.match(text, at)) and text[gap.end()] != "}":
        key, at = decoder.raw_decode(text, gap.end())
        start = at + len(text[at:]) - len(text[at:].lstrip(": \t\n"))
        _, at = decoder.raw_decode(text, start)
        yield plain_key(key), start, at


def _written(value: Any) -> str:
    return json.dumps(value, indent=4, ensure_ascii=False).replace("\n", "\n    ")
