"""A llama.cpp grammar that admits only well-formed compact calls, or a spoken answer."""

import json
from collections.abc import Mapping
from typing import Any

from ovos_skill_agent.agent.brain import Request
from ovos_skill_agent.agent.tools import Tool
from ovos_skill_agent.brains.call_text import MORE, call_names, parameter_order

_CALLS_AT_ONCE = 3
_THOUGHT_CHARS = 400
_MORE = f'" {MORE}"?'
_BASICS = r"""
string ::= "\"" ([^"\\\n] | "\\" ["\\n])* "\""
formula ::= "\"" ([-(.0-9] | [a-z] [a-z0-9]{0,9} "(" | "pi" | "e" [*^]) [^"\\\n]* "\""
integer ::= "-"? [0-9]{1,18}
number ::= integer ("." [0-9]{1,12})? ("e" "-"? [0-9]{1,2})?
operator ::= " "? [-+*/] " "?
sum ::= term (operator term){0,12}
term ::= number "%"? | "(" sum ")"
boolean ::= "true" | "false"
comma ::= "," " "?
any ::= string | number | boolean | "[" (any (comma any)*)? "]" | object
object ::= "{" (string ":" " "? any (comma string ":" " "? any)*)? "}"
answer ::= [^a-z({<\[`\n ] ([^(: \x00] | ":" [0-9])* (" " [^\x00]*)?
"""


def grammar(request: Request) -> str:
    """A call starts in lower case and an answer does not, so the first token decides.

    No bracket or colon may follow an answer's first word, or a model writes its call with a
    capital, or its working behind a label.
    """
    answer = " | ".join(map(_literal, request.choices)) or "answer"
    known = call_names([*request.tools, *request.chosen_tools])
    sums = any(tool.teaching.calculator for tool in known.values())
    admitted = {tool.name for tool in request.callable_tools}
    names = {name: tool for name, tool in known.items() if tool.name in admitted}
    rules = [f"call{index} ::= {_call(*entry, sums)}" for index, entry in enumerate(names.items())]
    if rules:
        rules.append("call ::= " + " | ".join(f"call{index}" for index in range(len(names))))
    if request.stepwise:
        step = f'"FINAL_ANSWER: " ({answer})' + (f' | "Action: " call {_MORE}' if rules else "")
        root = rf'"Thought: " [^\n]{{1,300}} "\n" ({step})'
    else:
        calls = f'call ("; " call){{0,{_CALLS_AT_ONCE - 1}}} {_MORE}'
        if request.works_out:
            calls = rf'"Thought: " [^\n]{{1,{_THOUGHT_CHARS}}} "\nAction: " call'
        root = answer if not rules else calls if request.must_call else f"{answer} | {calls}"
    return "\n".join([f"root ::= {root}", *rules]) + _BASICS


def is_positional(tool: Tool) -> bool:
    """Names cost tokens, but without an example a small model needs them to keep its place."""
    return bool(tool.teaching.examples)


def _call(name: str, tool: Tool, sums: bool) -> str:
    """With `sums`, arithmetic may stand for a tool's first number, and may follow its call."""
    schema = tool.parameters
    if not is_positional(tool):
        return f'{_literal(name + "(")} {_members(schema, "{}=")} ")"'
    # An example such as `until("June 9")*3` shows that the tool's result is a number.
    counts = any(one.written and not one.written.endswith(")") for one in tool.teaching.examples)
    inside, after = "", "(operator sum)?" * (sums and counts)
    for index, key in reversed(list(enumerate(parameter_order(schema)))):
        value = _value(schema["properties"][key])
        if tool.teaching.calculator:
            value = "formula"  # or a model that is at a loss writes the question again
        elif sums and index == 0 and value == "number":
            value, after = "sum", "(operator sum)?"
        inside = f"{'comma ' if index else ''}{value} {inside}"
        always_shown = all(
            key in example.arguments for example in tool.teaching.examples if not example.written
        )
        inside = inside if key in schema.get("required", ()) or always_shown else f"({inside})?"
    return f'{_literal(name + "(")} {inside} ")" {after}'


def _members(schema: Mapping[str, Any], key_format: str) -> str:
    """Named values in order; optional ones may be left out."""
    keys = parameter_order(schema)
    required = sum(key in schema.get("required", ()) for key in keys)
    members = [
        f"{_literal(key_format.format(key))} {_value(schema['properties'][key])}" for key in keys
    ]
    if required:
        optional = " ".join(f"(comma {member})?" for member in members[required:])
        return f"{' comma '.join(members[:required])} {optional}"
    anyone = " | ".join(members)
    return f"(({anyone}) (comma ({anyone})){{0,{min(len(members), 8) - 1}}})?" if members else ""


def _value(schema: Mapping[str, Any]) -> str:
    if schema.get("enum"):
        choices = [_literal(json.dumps(item, ensure_ascii=False)) for item in schema["enum"]]
        return f"({' | '.join(choices)})"
    if "anyOf" in schema:
        return f"({' | '.join(map(_value, schema['anyOf']))})"
    kind = schema.get("type", "any")
    if kind == "array":
        item = _value(schema.get("items", {}))
        return f'"[" ({item} (comma {item})*)? "]"'
    if kind == "object" and schema.get("properties"):
        return '"{" ' + _members(schema, '"{}":') + ' "}"'
    return str(kind)


def _literal(text: str) -> str:
    escaped = (
        char if char.isprintable() and char not in '"\\' else f"\\U{ord(char):08x}" for char in text
    )
    return f'"{"".join(escaped)}"'
