"""Find tool calls in text that is known to be whole: JSON, `name(…)` or `Action:` lines."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ovos_skill_agent.agent.messages import PREVIOUS, ToolCall
from ovos_skill_agent.agent.tools import Tool
from ovos_skill_agent.brains.literals import Scanner, Unreadable

MORE = "->"
"""Written after a compact call whose result is not yet the answer."""

_FILLER = re.compile(r"(?:```\w*|[;,\s])+")
_CALL = re.compile(r"([\w.-]+)\(")
_MORE = re.compile(MORE)
_SIGN = r"(?!->)[-+*/%\d. ]"
_SUM = rf"(?:{_SIGN}|\((?:{_SIGN}|\((?:{_SIGN})*+\))*+\))++"
_SUM_FIRST = re.compile(rf"(?!-?[\d.]++ *[,)])({_SUM})(?:,|(?=\)))")
_SUM_AFTER = re.compile(rf"[-+*/]{_SUM}")
_ACTION = re.compile(r"^[ \t>#*_-]{0,8}action(?: ?\d+)?[*_ ]{0,3}:[*_]{0,3}", re.I | re.M)
_INPUT = re.compile(r"[*_]{0,3}action[ _-]?input(?: ?\d+)?[*_ ]{0,3}:[*_]{0,3}", re.I)
_NAME_KEYS = ("name", "tool", "action", "tool_name", "function")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "action_input", "input")
_NO_TOOL = re.compile(r"none|n/a|no action|final[ _-]?answer|", re.I)


def call_names(tools: Sequence[Tool]) -> dict[str, Tool]:
    """Each tool by the name that compact calls use. It starts in lower case, unlike an answer."""
    taken = {tool.name for tool in tools}
    names: dict[str, Tool] = {}
    for tool in tools:
        name = tool.teaching.short_name if tool.teaching.short_name not in taken else ""
        name = name or tool.name[:1].lower() + tool.name[1:]
        while name in names or (name != tool.name and name in taken) or not name[:1].islower():
            name = f"t_{name}"
        names[name] = tool
    return names


def read_arguments(text: str) -> tuple[dict[str, Any], str]:
    """The arguments in a JSON object, or why there are none."""
    scanner = Scanner(text)
    scanner.take(_FILLER)
    if scanner.at_end:
        return {}, ""
    try:
        value = scanner.value()
        if isinstance(value, str) and value.lstrip().startswith("{"):
            value = Scanner(value).value()
    except Unreadable as error:
        return {}, f"the arguments are not whole JSON ({error}), so nothing was run"
    if not isinstance(value, dict | None):
        return {}, "the arguments must be a JSON object"
    scanner.take(_FILLER)
    if scanner.skip("{"):
        return {}, "the arguments must be one JSON object, not several"
    return value or {}, ""


class CallParser:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self._calculator = next((tool for tool in tools if tool.teaching.calculator), None)
        self.tools = {tool.name: tool for tool in tools} | call_names(tools)

    def bare(self, text: str) -> list[ToolCall | str]:
        """The calls, or the wrapped answer, that make up all of `text`. Raises Unreadable."""
        scanner = Scanner(text)
        found: list[ToolCall | str] = []
        more = False
        while (scanner.take(_FILLER) or True) and not scanner.at_end:
            if scanner.take(_MORE):
                more = True
            elif match := scanner.take(_CALL):
                found += self._with_arithmetic(match[1], scanner)
            else:
                value = scanner.value()
                if isinstance(value, dict):
                    value = value.get("tool_calls", value)
                found += map(self._from_json, value if isinstance(value, list) else [value])
        return list(map(_unfinal, found)) if more else found

    def actions(self, text: str) -> list[ToolCall | str]:
        """From text that follows an `Action:` label, and may hold more of them."""
        return [item for part in _ACTION.split(text) for item in self._action(part)]

    def _action(self, text: str) -> list[ToolCall | str]:
        head, *rest = _INPUT.split(text, maxsplit=1)
        try:
            if not rest:
                return self.bare(head)
        except Unreadable:
            pass
        name = head.strip().partition("\n")[0].strip(" \t\r`*'\"[]().")
        given = rest[0].strip() if rest else ""
        if _NO_TOOL.fullmatch(name):
            return [given.strip('"')] if name.lower().startswith("final") else []
        if not rest and name not in self.tools:
            return [] if re.search(r"[({]", head) else [text]  # prose, such as "Action: Die Hard"
        arguments, problem = read_arguments(given)
        tool = self.tools.get(name)
        if problem and tool and not given.startswith(("{", "[", "`")):
            return [_unfinal(self._single(tool, given.partition("\n")[0].strip()))]
        return [ToolCall(tool.name if tool else name, arguments, problem=problem)]

    def _single(self, tool: Tool, given: str) -> ToolCall:
        """An input that is no object: `key=value` pairs, or the value of the first parameter."""
        if not tool.parameters.get("properties"):
            return ToolCall(tool.name, {})
        try:
            return self._compact(tool.name, *Scanner(given + ")").members(")"))
        except Unreadable:
            return self._compact(tool.name, [given], {})

    def _with_arithmetic(self, name: str, scanner: Scanner) -> list[ToolCall]:
        """`convert(4*9,"mi","km")/2` is three calls in a row, with no request between them."""
        calculator = self._calculator
        before = scanner.take(_SUM_FIRST) if calculator else None
        loose, named = scanner.members(")")
        after = scanner.take(_SUM_AFTER) if calculator else None
        if before and self.tools.get(name) is calculator:
            loose = [before[1]]
            before = None
        call = self._compact(name, [PREVIOUS, *loose] if before else loose, named)
        calls = [replace(call, chained=bool(before))]
        if calculator and before:
            calls.insert(0, self._compact(calculator.name, [before[1]], {}))
        if calculator and after:
            last = self._compact(calculator.name, [PREVIOUS + after[0].rstrip()], {})
            calls.append(replace(last, chained=True))
        return calls

    def _compact(self, name: str, loose: list[Any], named: dict[str, Any]) -> ToolCall:
        tool = self.tools.get(name)
        if tool is None:
            return ToolCall(name, named)
        keys = parameter_order(tool.parameters)
        if len(loose) == 1 and isinstance(loose[0], dict) and loose[0].keys() <= set(keys):
            loose, named = [], loose[0] | named
        problem = f"{name} takes at most {len(keys)} arguments" if len(loose) > len(keys) else ""
        arguments = dict(zip(keys, loose, strict=False)) | named
        return ToolCall(tool.name, arguments, problem=problem, final=True)

    def _from_json(self, value: Any) -> ToolCall | str:
        if isinstance(value, dict) and isinstance(value.get("function"), dict):
            value = value["function"]
        if not isinstance(value, dict):
            raise Unreadable("not a call")
        name = next((value[key] for key in _NAME_KEYS if isinstance(value.get(key), str)), None)
        given = next((value[key] for key in _ARGUMENT_KEYS if key in value), None)
        answer = value.get("answer", value.get("final_answer"))
        if name is None and isinstance(answer, str | int | float):
            return str(answer)
        if name is None or (given is None and (name not in self.tools or len(value) > 1)):
            raise Unreadable("not a call")
        if isinstance(given, str) and name.lower().startswith("final"):
            return given
        name = self.tools[name].name if name in self.tools else name
        if isinstance(given, dict | None):
            return ToolCall(name, given or {}, final=value.get("final") is True)
        arguments, problem = read_arguments(str(given))
        return ToolCall(name, arguments, problem=problem)


def parameter_order(schema: Mapping[str, Any]) -> list[str]:
    """Required parameters first, so that a call can stop after them."""
    required = schema.get("required", ())
    return sorted(schema.get("properties", {}), key=lambda key: key not in required)


def _unfinal(item: ToolCall | str) -> ToolCall | str:
    return replace(item, final=False) if isinstance(item, ToolCall) else item
