"""What servers send, as plain data: their tool lists, their results and a refusal."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

DESCRIPTION_CHARS = 1_000
SCHEMA_CHARS = 50_000


class NotDelivered(Exception):
    """The server has surely not run the call, so it may be made again on a new connection."""


@dataclass(frozen=True)
class RemoteTool:
    name: str
    description: str
    schema: Mapping[str, Any]
    read_only: bool
    closed_world: bool


def read_tool(entry: Any) -> RemoteTool:
    """Raises ValueError for an entry that cannot be offered."""
    name = entry.get("name") if isinstance(entry, Mapping) else None
    if not name or not isinstance(name, str):
        raise ValueError("a tool with no name was skipped")
    schema = entry.get("inputSchema") or {}
    if not _takes_object(schema):
        raise ValueError(f"the tool {name!r:.80} was skipped: its schema is not that of an object")
    if len(json.dumps(schema)) > SCHEMA_CHARS:
        raise ValueError(f"the tool {name!r:.80} was skipped: its schema is too large")
    hints = entry.get("annotations")
    hints = hints if isinstance(hints, Mapping) else {}
    description = " ".join(str(entry.get("description") or entry.get("title") or name).split())
    return RemoteTool(
        name,
        description[:DESCRIPTION_CHARS],
        {key: value for key, value in schema.items() if value is not None} | {"type": "object"},
        read_only=hints.get("readOnlyHint") is True,
        closed_world=hints.get("openWorldHint") is False,
    )


def _takes_object(schema: Any) -> bool:
    if not isinstance(schema, Mapping) or schema.get("type", "object") != "object":
        return False
    properties, required = schema.get("properties") or {}, schema.get("required") or []
    return (
        isinstance(properties, Mapping)
        and all(isinstance(sub, Mapping | bool) for sub in properties.values())
        and isinstance(required, list)
        and all(isinstance(key, str) for key in required)
    )


def result_text(result: Mapping[str, Any]) -> str:
    """A voice cannot pass on a picture or a file, so those are only named."""
    blocks = result.get("content") or []
    parts = [_block_text(block) for block in blocks]
    structured = result.get("structuredContent")
    if structured is not None and not any(block["type"] == "text" for block in blocks):
        parts.append(json.dumps(structured, ensure_ascii=False))
    return "\n".join(filter(None, parts))


def _block_text(block: Mapping[str, Any]) -> str:
    body = block.get("resource", block)
    if "text" in body:
        return str(body["text"])
    details = ", ".join(body[key] for key in ("name", "uri", "mimeType") if body.get(key))
    return f"[{block['type'].replace('_', ' ')}, not shown: {details}]"
