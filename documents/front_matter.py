"""Split YAML front matter from Markdown, forgiving the slips of a hand-written header."""

import re
import textwrap

import yaml

from ovos_skill_agent.documents.text import DocumentError

HEADER_CHARS = 16_000
_NESTING = 20
_OPENING = re.compile(r"\s*-{3,}[^\S\n]*\n")
_CLOSING = re.compile(r"^(?:-{3,}|\.{3})[^\S\n]*$", re.MULTILINE)
_FIELD = re.compile(r"^([\w-]+)[ \t]*:", re.MULTILINE)

Fields = dict[str, str]
"""Text values by key in lower case. Those under `metadata` have keys like `metadata.example`."""


def split_front_matter(text: str) -> tuple[Fields, str]:
    opening = _OPENING.match(text)
    if not opening:
        raise DocumentError("it must begin with a line of ---, then name: and description:")
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise DocumentError("its front matter has no closing line of ---")
    header = text[opening.end() : closing.start()]
    if len(header) > HEADER_CHARS:
        raise DocumentError(f"its front matter is longer than {HEADER_CHARS} characters")
    header = textwrap.dedent(header)
    return _strict(header) or _field_by_field(header, nested=False), text[closing.end() :].strip()


def _strict(header: str) -> Fields | None:
    """None if this is no YAML mapping. The base loader builds only text, lists and mappings.

    So a tag runs nothing, an alias is never expanded, and `name: no` stays text.
    """
    try:
        root = None if _too_deep(header) else yaml.load(header, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return None
    if not isinstance(root, dict):
        return None
    fields = {key.lower(): value for key, value in root.items()}
    if isinstance(metadata := fields.get("metadata"), dict):
        fields |= {f"metadata.{key.lower()}": value for key, value in metadata.items()}
    return {key: value for key, value in fields.items() if isinstance(value, str)}


def _too_deep(header: str) -> bool:
    # The time that PyYAML takes grows with the square of the depth of brackets.
    depth = 0
    for bracket in re.findall(r"[][{}]", header):
        depth = depth + 1 if bracket in "[{" else max(depth - 1, 0)
        if depth > _NESTING:
            return True
    return False


def _field_by_field(header: str, nested: bool) -> Fields:
    """A field that is not YAML, as in `description: Tea: how long`, is taken as it is written."""
    fields: Fields = {}
    _, *parts = _FIELD.split(header)
    for key, value in zip(parts[::2], parts[1::2], strict=True):
        if (parsed := _strict(f"{key}: {value}")) is not None:
            fields |= parsed
        elif key.lower() == "metadata" and not nested:
            inner = _field_by_field(textwrap.dedent(value), nested=True)
            fields |= {f"metadata.{name}": text for name, text in inner.items()}
        else:
            fields[key.lower()] = " ".join(re.sub(r"\A\s*[|>][+-]?\s*\n", "", value).split())
    return fields
