"""Each key's meaning and choices, for the docs and for the web page, which shows only the file."""

from collections.abc import Iterator
from functools import cache
from typing import Any, get_args

from pydantic.fields import FieldInfo

from ovos_skill_agent.loops import LOOPS
from ovos_skill_agent.settings.brain_names import BRAIN_CHOICES
from ovos_skill_agent.settings.model import Settings

_SECTION_STARTS = {
    "brain": "Brain",
    "loop": "Agent",
    "context_ttl": "Conversation",
    "confirm_actions": "Permissions",
    "home_url": "Home",
    "searxng_url": "Extensions",
    "page_port": "Page",
}
_ON_THE_PAGE = {
    "backup_brains": "To add one, press its plus sign and enter an address or a name as a String.",
    "rooms": "To add one, press its plus sign: the name is default, and the value Kitchen.",
    "mcp_servers": "To add one, press its plus sign, give it a name, leave the type String, and "
    "paste its address or its whole block from another client as the value, such as "
    '{"mcpServers": {"garden": {"url": "http://nas.local:8000/mcp", '
    '"headers": {"Authorization": "Bearer TOKEN"}}}}',
}
_SYSTEM_ACCESS = (
    "SYSTEM ACCESS\nThis page cannot give it. Put "
    '"ovos-skill-agent": {"allow_system_access": true} into mycroft.conf.'
)


def sections() -> dict[str, dict[str, FieldInfo]]:
    found: dict[str, dict[str, FieldInfo]] = {}
    title = "General"
    for key, field in Settings.model_fields.items():
        title = _SECTION_STARTS.get(key, title)
        found.setdefault(title, {})[key] = field
    return found


def choices(key: str) -> tuple[str, ...]:
    """Empty for a key that takes any text, a number or a list."""
    if key not in Settings.model_fields:
        return ()
    field = Settings.model_fields[key]
    if isinstance(field.default, bool):
        return "true", "false"
    listed = {"brain": BRAIN_CHOICES, "loop": ("auto", *LOOPS)}.get(key, get_args(field.annotation))
    return listed if isinstance(field.default, str) else ()


def meaning(key: str) -> str:
    """In Markdown."""
    schema, text = _schemas()[key], Settings.model_fields[key].description or ""
    if "maximum" not in schema:
        return text
    least = f"From {schema['minimum']} to" if "minimum" in schema else "At most"
    return f"{text} {least} {schema['maximum']}."


def explained(key: str) -> str:
    """In plain text, with every choice, and with how to enter what the page makes hard."""
    text = meaning(key)
    if any(f"`{one}`" not in text for one in choices(key)):
        text += f" Choices: {', '.join(choices(key))}."
    return f"{text} {_ON_THE_PAGE.get(key, '')}".replace("`", "").strip()


@cache
def help_text() -> str:
    def paragraphs() -> Iterator[str]:
        for title, fields in sections().items():
            yield "\n".join([title.upper(), *(f"• {key}: {explained(key)}" for key in fields)])
        yield _SYSTEM_ACCESS

    return "\n\n".join(paragraphs())


@cache
def _schemas() -> dict[str, Any]:
    return dict(Settings.model_json_schema()["properties"])
