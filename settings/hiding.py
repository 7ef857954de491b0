"""Move the secrets that were typed into settings.json to the vault, and leave placeholders."""

import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.documents.saving import save
from ovos_skill_agent.documents.text import to_text
from ovos_skill_agent.places import settings_file
from ovos_skill_agent.settings.fail_closed import parse_settings
from ovos_skill_agent.settings.file import parse_settings_text, read_settings_bytes
from ovos_skill_agent.settings.keys import NOTES
from ovos_skill_agent.settings.model import Settings
from ovos_skill_agent.settings.secret_text import PLACEHOLDER, with_secrets_changed
from ovos_skill_agent.settings.vault import KeptSecret, open_vault

LAST_GOOD, REJECTED, ORIGINAL = ".last-good", ".rejected", ".original"
_WITH_SECRETS = {
    *("brain", "api_url", "api_key", "backup_brains"),
    *("home_url", "home_token", "searxng_url", "mcp_servers"),
}
_PLAIN = {*Settings.model_fields, *NOTES} - _WITH_SECRETS


def read_settings(path: Path) -> dict[str, Any]:
    """With placeholders, so that no later change of an address can take a secret along.

    Only the skill's own file is rewritten.
    """
    data = read_settings_bytes(path)
    parse_settings_text(data, str(path))
    if path.resolve() == settings_file().resolve():
        return parse_settings_text(hide_secrets(settings_file(), data))
    return parse_settings_text(with_placeholders(data, passing=True))


def hide_secrets(path: Path, data: bytes = b"") -> bytes:
    """`data`, the file's text, with placeholders. The file and its copies get them if they can."""
    # First, since on an upgrade it tells which address a key had before.
    _hide_in_copy(Path(f"{path}{LAST_GOOD}"))
    hidden = _hide_in(path, data)
    for suffix in (REJECTED, ORIGINAL):
        _hide_in_copy(Path(f"{path}{suffix}"))
    with suppress(OSError), open_vault() as vault:
        left = clear_secrets(path.read_bytes())
        for secret in vault.secrets.values():
            secret.in_clear = secret.in_clear and secret.value in left
    return hidden


def _hide_in_copy(path: Path) -> None:
    with suppress(OSError):
        _hide_in(path, path.read_bytes())


def _hide_in(path: Path, data: bytes) -> bytes:
    hidden = with_placeholders(data)
    if hidden != data:
        with open_vault() as vault:
            is_safe = not vault.trouble
        with suppress(OSError):  # the caller finds the file unchanged
            if is_safe:
                save(path, hidden, lambda found: found.read_bytes() == data)
    return hidden


def with_placeholders(data: bytes, *, passing: bool = False) -> bytes:
    if not clear_secrets(data):
        return data
    with open_vault() as vault:
        waiting = {name: one.value for name, one in vault.secrets.items() if one.in_clear}

        def hide(value: str) -> str:
            if PLACEHOLDER.search(value):
                return value
            name = next((name for name in waiting if waiting[name] == value and not passing), "")
            waiting.pop(name, None)
            name = name or f"(hidden-{secrets.token_hex(4)})"
            new = KeptSecret(value=value, in_clear=not passing, passing=passing)
            vault.secrets.setdefault(name, new)
            return name

        text = with_secrets_changed(to_text(data), hide, _PLAIN)
    hidden = text.encode(errors="backslashreplace")
    with suppress(SettingsError):  # binds each to the address that stands beside it
        parse_settings(parse_settings_text(hidden))[0].withheld(environment=False)
    return hidden


def clear_secrets(data: bytes) -> set[str]:
    found = set()

    def note(value: str) -> str:
        found.add(value)
        return value

    with_secrets_changed(to_text(data), note, _PLAIN)
    return {value for value in found if not PLACEHOLDER.search(value)}
