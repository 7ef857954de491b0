"""The keys of settings.json: ours in any spelling, and the two notes."""

from collections.abc import Mapping
from typing import Any

from ovos_skill_agent.settings import values
from ovos_skill_agent.settings.model import Settings

STATUS, HELP = NOTES = ("status", "help")
"""What the skill writes into settings.json for its owner to read. Neither is a setting."""


def known_key(name: str) -> str:
    """One of our keys, however it is spelled; any other key as it is."""
    return key if (key := values.plain_key(name)) in Settings.model_fields else name


def odd_ones_last(raw: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Its rows by known key. Of two spellings the odd one was typed, and the exact one seeded."""
    rows = sorted(without_notes(raw).items(), key=lambda row: row[0] not in Settings.model_fields)
    return [(known_key(str(name)), value) for name, value in rows]


def without_notes(raw: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in raw.items() if key not in NOTES}
