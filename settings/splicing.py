"""Change values inside a valid JSON text, and leave its comments and its layout as they are."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ovos_skill_agent.settings.file import decode_json, without_comments
from ovos_skill_agent.settings.keys import STATUS, known_key

_GAP = re.compile(r"[\s,:]*")

Placed = tuple[Any, int, int]
"""A value, with where its text starts and ends."""


def items_at(bare: str, at: int) -> Iterator[Placed]:
    """What the bracket at `at` holds, in a text whose comments are blanks."""
    decoder, end = json.JSONDecoder(strict=False), at + 1
    while (gap := _GAP.match(bare, end)) and bare[gap.end()] not in "]}":
        value, end = decoder.raw_decode(bare, gap.end())
        yield value, gap.end(), end


def members_at(bare: str, at: int) -> list[Placed]:
    """Each key of that object, with the place of its value."""
    items = items_at(bare, at)
    return [(key, start, end) for (key, *_), (_, start, end) in zip(items, items, strict=True)]


def with_values(data: bytes, changes: Mapping[str, Any]) -> bytes:
    """Of settings.json. A key that it lacks is added last; only the status goes first."""
    text = decode_json(data)
    bare = without_comments(text)
    top = bare.index("{") + 1
    members = [(known_key(key), start, end) for key, start, end in members_at(bare, top - 1)]
    edits = [(start, end, _written(changes[key])) for key, start, end in members if key in changes]
    last, comma = (members[-1][2], ",") if members else (top, "")
    for key, value in changes.items():
        row = f'\n    "{key}": {_written(value)}'
        if all(key != name for name, *_ in members):
            is_first = key == STATUS and members
            edits.append((top, top, f"{row},") if is_first else (last, last, comma + row))
            comma = ","
    for start, end, new in sorted(edits, key=lambda edit: edit[0])[::-1]:
        text = text[:start] + new + text[end:]
    return text.replace("\n", "\r\n" if b"\r\n" in data else "\n").encode(errors="backslashreplace")


def _written(value: Any) -> str:
    return json.dumps(value, indent=4, ensure_ascii=False).replace("\n", "\n    ")
