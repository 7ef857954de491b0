"""What a check reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "warn", "FAULT"]
    text: str
    fix: str = ""


def fine(text: str) -> Finding:
    return Finding("ok", text)


def note(text: str, fix: str) -> Finding:
    """A choice of the owner's that they should know about."""
    return Finding("note", text, fix)


def warning(text: str, fix: str) -> Finding:
    """It works, but not as well as it could."""
    return Finding("warn", text, fix)


def fault(text: str, fix: str) -> Finding:
    """Something that the settings ask for does not work."""
    return Finding("FAULT", text, fix)
