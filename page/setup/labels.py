"""What the page calls each key, toolbox and speaker, and where it has each key."""

import re

from flask import url_for

from ovos_skill_agent.agent.sessions import LOCAL_SESSION
from ovos_skill_agent.page.talking import SPEAKER
from ovos_skill_agent.settings import Settings
from ovos_skill_agent.settings.toolboxes import FILES, HOME, LATER, MCP, SHELL, SKILL_MD, WEB

OWN_FORMS = {
    **dict.fromkeys(("brain", "api_url", "api_key", "model", "local_model"), "brain"),
    **dict.fromkeys(("home_url", "home_token", "rooms"), "house"),
    "toolboxes": "toolboxes",
    "mcp_servers": "servers",
    "backup_brains": "backups",
}
"""Every other key is in the form that is made from the settings model."""
_LABELS = {
    "api_url": "Server address",
    "api_key": "API key",
    "home_url": "Home Assistant address",
    "home_token": "Access token",
    "backup_brains": "Backups",
    "mcp_servers": "MCP servers",
    "mcp_for_remote": "MCP for remote sessions",
    "context_ttl": "Conversation timeout",
    "searxng_url": "SearXNG address",
    "skill_md_paths": "SKILL.md paths",
    "agents_md_paths": "AGENTS.md paths",
}
_TOOLBOXES = {
    "ovos-math-tools": ("Maths", "Works out sums, converts units and solves equations."),
    "ovos-clock-tools": ("Clock", "Tells times and dates, here and elsewhere, and counts days."),
    SKILL_MD: ("SKILL.md skills", "Follows written recipes, such as the one for a bedtime story."),
    "ovos-memory-tools": ("Memory", "Remembers what you ask it to, on this device."),
    "ovos-device-tools": ("Other skills", "Calls on OVOS's skills: timers, weather and music."),
    LATER: ("Plans", "Does things later, or again and again."),
    MCP: ("MCP", "Uses the tools of the MCP servers that you add."),
    HOME: ("Home", "Controls and reads what Home Assistant exposes, once that is connected."),
    FILES: ("Files", "Reads and writes files in one folder."),
    SHELL: ("Shell", "Runs the commands that you allow. It also needs system access."),
    WEB: ("Web search", "Searches the web. Its queries leave this device."),
}


def label_of(key: str) -> str:
    row, _, inner = key.partition(".")
    if row == "toolboxes" and inner:
        return toolbox_label(inner)[0]
    if row not in Settings.model_fields:
        return key.capitalize() if key.startswith("the ") else key
    label = _LABELS.get(row) or row.replace("_", " ").capitalize()
    return f"{label}: {inner}" if inner and row != "backup_brains" else label


def in_the_pages_words(text: str) -> str:
    """A problem names keys and toolboxes as settings.json does, and the forms do not show those."""
    names = {key: f"“{_LABELS[key]}”" for key in OWN_FORMS.keys() & _LABELS.keys()}
    names |= {key: f"the toolbox “{label}”" for key, (label, _) in _TOOLBOXES.items()}
    return re.sub(r"(?<![^\s(])[\w-]+(?![\w\"=-]|\.\w)", lambda it: names.get(it[0], it[0]), text)


def link_to(key: str) -> str:
    """Empty for what no form has."""
    if key not in Settings.model_fields:
        return ""
    return (
        url_for(f"{OWN_FORMS[key]}.show")
        if key in OWN_FORMS
        else url_for("others.show") + f"#{key}"
    )


def toolbox_label(toolbox_id: str) -> tuple[str, str]:
    """Its name, and a line on what it does."""
    return _TOOLBOXES.get(toolbox_id, (toolbox_id, "A toolbox of another package."))


def speaker_label(speaker_id: str) -> str:
    return {LOCAL_SESSION: "This device", SPEAKER: "Typed here"}.get(speaker_id, speaker_id)
