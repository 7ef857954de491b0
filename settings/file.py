"""Read settings.json as people and their editors save it."""

import json
import re
from pathlib import Path
from typing import Any

from pygments.lexers.data import JsonLexer

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.documents.text import to_text

MAX_BYTES = 1_000_000


class Unfinished(SettingsError):
    """The text may be the first part of a valid one."""


def read_settings_file(path: Path) -> dict[str, Any]:
    return parse_settings_text(read_settings_bytes(path), str(path))


def read_settings_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SettingsError(str(path), f"cannot be read: {error.strerror}") from None


def parse_settings_text(data: bytes, name: str = "settings.json") -> dict[str, Any]:
    """Comments are allowed, as in mycroft.conf."""
    if len(data) > MAX_BYTES:
        raise SettingsError(name, f"is larger than {MAX_BYTES} bytes")
    text = without_comments(decode_json(data))
    try:
        settings = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        # No more text can mend an error that has a comma or a bracket after it.
        may_go_on = "Unterminated" in error.msg or not re.search(r"[,\]}]", text[error.pos :])
        kind = Unfinished if may_go_on and error.msg != "Extra data" else SettingsError
        has_spare_comma = text[: error.pos].rstrip()[-1:] + text[error.pos :][:1] in (",}", ",]")
        cause = "the comma before this bracket is one too many" if has_spare_comma else error.msg
        raise kind(name, f"is not valid JSON at {where}: {cause}") from None
    except (ValueError, RecursionError):
        raise SettingsError(name, "is nested too deeply, or holds too long a number") from None
    if not isinstance(settings, dict):
        raise SettingsError(name, "must hold one JSON object, in braces")
    return settings


def without_comments(text: str) -> str:
    """They become blanks, so that every line and column stays true."""
    tokens = JsonLexer().get_tokens_unprocessed(text)
    return "".join(
        re.sub(".", " ", part) if part.startswith(("//", "/*")) else part for *_, part in tokens
    )


def decode_json(data: bytes) -> str:
    """In any encoding that an editor may have chosen, and with one kind of line end."""
    return re.sub(r"\r\n?", "\n", to_text(data)).rstrip("\x00\x1a")
