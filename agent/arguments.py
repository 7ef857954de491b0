"""Check a call's arguments against a simplified schema, forgiving what models get nearly right."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.schema import parameter_list, type_name

_PYTHON_TYPES: dict[Any, type | tuple[type, ...]] = {
    "string": str,
    "integer": int,
    "number": (int, float),
    "boolean": bool,
    "array": list,
    "object": dict,
}
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def check_arguments(schema: Mapping[str, Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return _object(schema, arguments, "")
    except ToolError as error:
        raise ToolError(f"{error}. Valid arguments: {parameter_list(schema) or 'none'}") from None


def _object(schema: Mapping[str, Any], given: Mapping[str, Any], path: str) -> dict[str, Any]:
    known = schema.get("properties", {})
    required = schema.get("required", ())
    open_ended = schema.get("additionalProperties", not known) is not False
    checked = {}
    for key, value in given.items():
        blank = value is None or (isinstance(value, str) and not value.strip())
        if blank and key not in required:
            continue
        if key not in known and not open_ended:
            raise ToolError(f"unknown argument {path}{key}")
        checked[key] = _value(known.get(key, {}), value, f"{path}{key}")
    if missing := [f"{path}{key}" for key in required if key not in checked]:
        raise ToolError(f"missing argument {', '.join(missing)}")
    return checked


def _value(schema: Mapping[str, Any], value: Any, path: str) -> Any:
    if "anyOf" in schema:
        for option in sorted(
            schema["anyOf"], key=lambda option: not _is(option.get("type"), value)
        ):
            try:
                return _value(option, value, path)
            except ToolError:
                continue
        raise _wrong(schema, value, path)
    kind = schema.get("type")
    if kind and not _is(kind, value):
        converted = _convert(kind, value)
        if not _is(kind, converted):
            raise _wrong(schema, value, path)
        value = converted
    if schema.get("enum") and value not in schema["enum"]:
        spelled = {str(item).casefold(): item for item in schema["enum"]}
        if str(value).strip().casefold() not in spelled:
            raise _wrong(schema, value, path)
        return spelled[str(value).strip().casefold()]
    if kind == "array":
        return [_value(schema.get("items", {}), item, f"{path}[]") for item in value]
    if kind == "object":
        return _object(schema, value, f"{path}.")
    return value


def _is(kind: Any, value: Any) -> bool:
    if isinstance(value, float) and not math.isfinite(value):
        return False
    if isinstance(value, bool):
        return bool(kind == "boolean")
    return isinstance(value, _PYTHON_TYPES.get(kind, object))


def _convert(kind: str, value: Any) -> Any:
    if kind == "string":
        return json.dumps(value) if isinstance(value, int | float) else value
    if isinstance(value, str):
        text = value.strip()
        if kind in ("integer", "number") and _GROUPED.fullmatch(text):
            text = text.replace(",", "")
        try:
            value = json.loads(text.lower() if kind == "boolean" else text)
        except (ValueError, RecursionError):
            value = [part.strip() for part in text.split(",")] if kind == "array" else value
    if kind == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    if kind == "array" and value is not None and not isinstance(value, list):
        return list(value) if isinstance(value, tuple) else [value]
    return value


def _wrong(schema: Mapping[str, Any], value: Any, path: str) -> ToolError:
    return ToolError(f"{path} must be {type_name(schema)}, not {value!r:.80}")
