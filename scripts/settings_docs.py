"""Write settings_meta.yaml, settingsmeta.yaml and docs/settings.md from the settings model.

Run it, where the package is installed, after changing `Settings`.
"""

import json
from pathlib import Path
from typing import Any

import yaml
from pydantic.fields import FieldInfo

from ovos_skill_agent.places import SKILL_ID
from ovos_skill_agent.settings.help import choices, meaning, sections

ROOT = Path(__file__).resolve().parents[1]
GENERATED = "Generated from settings/model.py by `python scripts/settings_docs.py`."
_INTRODUCTION = f"""\
<!-- {GENERATED} -->
# Settings

Say "Agent, open your page", and use the forms of [that page](page.md). Or edit
`~/.config/mycroft/skills/{SKILL_ID}/settings.json`. A change applies within seconds.

OVOS's general settings page, ovos-skill-config-tool, works too, and shows the file's keys as rows.
The first, `status`, says what runs, and [each problem](conversation.md#the-status) with its key and
its cure. "Agent, check your settings" says the same aloud, after a fresh look at the server. The
last, `help`, explains every key and how to paste an MCP block.

![The status in ovos-skill-config-tool](settings-page.png)

- A bad permission, brain or toolbox value turns that feature off, and a bad backup only itself. Any
  other bad value gives way to its default. A deleted row never allows more than before.
- An address needs no `http://`, and a list may be text with commas.
- Emptying `api_url` downloads no model; for that, set `brain` to `local`. A download that a change
  starts is announced aloud.
- A block under a plugin's id configures that [loop](personas.md#loops), [toolbox](toolboxes.md)
  or plugin, and wins over a flat key.
- A key or token turns into a placeholder such as `(hidden-3fa9c2d1)` within a second, and is
  [sent only to its own server](security.md#secrets). After changing an address, enter it again.
- Either page can be reached from the network. So the shell, an MCP `command` and
  another `files_root` also need **system access**, which only mycroft.conf can give:
  `{{"ovos-skill-agent": {{"allow_system_access": true}}}}`.
"""


def generated_files() -> dict[Path, str]:
    """Front ends look for the name settingsmeta.yaml; the other is the one that was released."""
    forms = {ROOT / name: _metadata() for name in ("settings_meta.yaml", "settingsmeta.yaml")}
    return forms | {ROOT / "docs" / "settings.md": _page()}


def _metadata() -> str:
    parts = [
        {"name": title, "fields": [_form_field(key, field) for key, field in fields.items()]}
        for title, fields in sections().items()
    ]
    form = {"skillMetadata": {"sections": parts}}
    return f"# {GENERATED}\n" + yaml.safe_dump(form, sort_keys=False, allow_unicode=True, width=100)


def _form_field(key: str, field: FieldInfo) -> dict[str, Any]:
    """In Mycroft's format, where every value is text."""
    default = field.default
    entry = {"name": key, "type": "text", "label": (field.description or "").replace("`", "")}
    if isinstance(default, bool):
        entry["type"] = "checkbox"
    elif isinstance(default, int | float):
        entry["type"] = "number"
    elif key in ("api_key", "home_token"):
        entry["type"] = "password"
    elif choices(key) and key != "brain":  # which may also be a plugin's id
        entry |= {"type": "select", "options": ";".join(f"{one}|{one}" for one in choices(key))}
    if isinstance(default, list):
        default = ", ".join(default)
    return entry | {"value": default if isinstance(default, str) else json.dumps(default)}


def _page() -> str:
    lines = [_INTRODUCTION]
    for title, fields in sections().items():
        lines += [f"## {title}", "", "| Key | Default | Meaning |", "|---|---|---|"]
        for key, field in fields.items():
            text = meaning(key).replace("|", "\\|")
            lines.append(f"| `{key}` | {_shown(field.default)} | {text} |")
        lines.append("")
    return "\n".join(lines)


def _shown(default: Any) -> str:
    if default in ("", [], {}):
        return "empty"
    if isinstance(default, list | dict):
        return ", ".join(f"`{item}`" for item in default)
    return f"`{default if isinstance(default, str) else json.dumps(default)}`"


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
        print(f"and its copy, {path}" if path.name == "settingsmeta.yaml" else path)
