"""Bring the JSON Schemas of other people's tools down to one plain form."""

from collections.abc import Mapping
from typing import Any

Schema = dict[str, Any]

_TYPES = {"string", "integer", "number", "boolean", "array", "object"}
_DEPTH = 8
_NODES = 2_000
_DROPPED = {"title", "$defs", "definitions", "$schema", "$id", "$ref", "allOf", "oneOf", "anyOf"}


def simplify(schema: Mapping[str, Any]) -> Schema:
    """No references, titles or null branches. A choice of types becomes `anyOf`."""
    plain = _Simplifier(schema).visit(schema, 0)
    plain.pop("anyOf", None)
    return plain | {"type": "object", "properties": plain.get("properties", {})}


class _Simplifier:
    def __init__(self, root: Mapping[str, Any]) -> None:
        self.root = root
        self.budget = _NODES  # references that fan out would otherwise grow without end

    def visit(self, node: Any, depth: int) -> Schema:
        self.budget -= 1
        if not isinstance(node, Mapping) or depth > _DEPTH or self.budget < 0:
            return {}
        plain: Schema = {}
        for base in [self._target(node.get("$ref")), *_listed(node.get("allOf"))]:
            if base:
                plain |= self.visit(base, depth + 1)
        plain |= {key: value for key, value in node.items() if key not in _DROPPED}
        if "const" in plain:
            plain["enum"] = [plain.pop("const")]
        if plain.get("default", "") is None:
            del plain["default"]
        if "items" in node:
            plain["items"] = self.visit(node["items"], depth + 1)
        if isinstance(node.get("additionalProperties"), Mapping):
            plain["additionalProperties"] = self.visit(node["additionalProperties"], depth + 1)
        if "properties" in node:
            given = node["properties"] if isinstance(node["properties"], Mapping) else {}
            plain["properties"] = {key: self.visit(sub, depth + 1) for key, sub in given.items()}
        if "required" in plain:
            plain["required"] = [key for key in _listed(plain["required"]) if isinstance(key, str)]

        kinds = plain.pop("type", None)
        kinds = [kind for kind in _listed(kinds) or [kinds] if str(kind) in _TYPES]
        options = [
            self.visit(option, depth + 1)
            for option in _listed(node.get("anyOf") or node.get("oneOf"))
            if not (isinstance(option, Mapping) and option.get("type") == "null")
        ] or [{"type": kind} for kind in kinds]
        if len(options) == 1:
            return options[0] | plain
        return plain | {"anyOf": options} if options else plain

    def _target(self, reference: Any) -> Any:
        if not isinstance(reference, str) or not reference.startswith("#"):
            return None
        node: Any = self.root
        for part in reference.split("/")[1:]:
            node = node.get(part) if isinstance(node, Mapping) else None
        return node


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def type_name(schema: Mapping[str, Any]) -> str:
    """A type in as few tokens as a model can still read."""
    if schema.get("enum"):
        return "|".join(
            f'"{item}"' if isinstance(item, str) else str(item) for item in schema["enum"]
        )
    if "anyOf" in schema:
        return "|".join(dict.fromkeys(type_name(option) for option in schema["anyOf"]))
    kind = schema.get("type")
    if kind == "array":
        return f"[{type_name(schema.get('items', {}))}]"
    if kind == "object" and schema.get("properties"):
        return "{" + parameter_list(schema) + "}"
    return {"string": "str", "integer": "int", "boolean": "bool"}.get(str(kind), kind or "any")


def parameter_list(schema: Mapping[str, Any]) -> str:
    required = schema.get("required", ())
    return ", ".join(
        f"{key}{'' if key in required else '?'}: {type_name(sub)}"
        for key, sub in schema.get("properties", {}).items()
    )
