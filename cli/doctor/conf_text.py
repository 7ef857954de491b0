"""Add stages to the text of a mycroft.conf, and leave every other character as it is."""

import json
import re
from collections.abc import Sequence
from typing import Any

from ovos_skill_agent.settings.splicing import Placed, items_at, members_at

_COMMENT = re.compile(r"^\ufeff?[ \t]*(?://|#)[^\r\n]*|^\ufeff", re.MULTILINE)
"""OVOS knows only comments that fill a line."""
_PATH = ("intents", "pipeline")


def read_conf(text: str) -> dict[str, Any]:
    """Raises ValueError, with the line and the column."""
    config = json.loads(_without_comments(text).rstrip() or "{}")
    if not isinstance(config, dict):
        raise ValueError("it must hold one object, in braces")
    intents = config.get("intents", {})
    if not isinstance(intents, dict) or not isinstance(intents.get("pipeline", []), list):
        raise ValueError('"intents" must be an object, and its "pipeline" a list')
    return config


def with_pipeline(text: str, stages: Sequence[str]) -> str:
    """`stages` holds those that the text lists, in their order."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _without_comments(text).strip():
        text += newline * bool(text.strip("\ufeff")) + "{}" + newline
    bare = _without_comments(text)
    at = bare.index("{")
    for depth, key in enumerate(_PATH):
        starts = {name: start for name, start, _ in members_at(bare, at)}
        if key not in starts:
            value: Any = list(stages)
            for name in reversed(_PATH[depth:]):
                value = {name: value}
            lines = json.dumps(value, indent=2).splitlines()[1:-1]
            added = "".join(newline + "  " * depth + line for line in lines)
            added += "," if starts else newline + "  " * depth
            return text[: at + 1] + added + text[at + 1 :]
        at = starts[key]
    return _with_items(text, at, list(items_at(bare, at)), stages, newline)


def _with_items(
    text: str, at: int, items: list[Placed], stages: Sequence[str], newline: str
) -> str:
    indent = items and re.search(r"\n([ \t]*)\Z", text[: items[-1][1]])
    gap = newline + indent[1] if indent else " "
    done = items[0][1] if items else at + 1
    pieces, has_begun = [text[:done]], False
    for stage in stages:
        if items and items[0][0] == stage:
            end = items.pop(0)[2]
            pieces.append(text[done:end])
            done, has_begun = end, True
        elif has_begun:
            pieces.append(f",{gap}{json.dumps(stage)}")
        else:
            pieces.append(json.dumps(stage) + (f",{gap}" if items else ""))
            has_begun = not items
    return "".join([*pieces, text[done:]])


def _without_comments(text: str) -> str:
    return _COMMENT.sub(lambda found: " " * len(found[0]), text)
