"""The constrained protocol through `response_format`, for servers that take no grammar."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import regex

from ovos_skill_agent.agent.brain import Request, Text, Thought
from ovos_skill_agent.agent.messages import Message, assistant, user
from ovos_skill_agent.brains.backend import BackendOutput, Prompt
from ovos_skill_agent.brains.literals import unescape
from ovos_skill_agent.brains.protocols.text import signature
from ovos_skill_agent.brains.protocols.wording import instructions, without_tool_roles

HOW_TO_CALL = (
    'To use a tool, reply {"tool": its name, "arguments": {...}, "final": true}, with "final": '
    "false if the result is not yet the whole answer."
)
HOW_TO_ANSWER = 'To answer, reply {"answer": your words}.'
THINK_FIRST = 'Begin every reply with the key "thought": your reasoning, in brief.'

_THOUGHT_CHARS = 600
_OPENING = regex.compile(
    r'\s*\{\s*(?:"thought"\s*:\s*"(?P<thought>(?:[^"\\]|\\.)*+)"\s*,\s*)?"answer"\s*:\s*"'
)
# Only whole escapes, and a surrogate only with its other half.
_BODY = regex.compile(
    r'(?:[^"\\]|\\[^u]|\\u(?:[dD][89abAB]\w\w\\u\w{4}|(?![dD][89abAB])\w{4}))*+', regex.S
)


def render(request: Request) -> Prompt:
    tools = request.callable_tools
    head = instructions(
        request.system,
        "\n".join(["Tools:", *map(signature, tools), HOW_TO_CALL]) if tools else "",
        HOW_TO_ANSWER,
        THINK_FIRST if request.stepwise else "",
        request.note,
    )
    shown = [
        message
        for tool in tools
        for example in tool.teaching.examples[:1]
        for message in (user(example.request), assistant(_call(tool.name, example.arguments, True)))
    ]
    messages = [
        assistant(_dump({"answer": one.content}))
        if one.role == "assistant" and not one.calls
        else one
        for one in request.messages
    ]
    opening = (
        {"thought": {"type": "string", "maxLength": _THOUGHT_CHARS}} if request.stepwise else {}
    )
    answer = {"enum": list(request.choices)} if request.choices else {"type": "string"}
    options: list[dict[str, Any]] = [
        {"tool": {"enum": [tool.name]}, "arguments": tool.parameters, "final": {"type": "boolean"}}
        for tool in tools
    ]
    schemas = [_closed(opening | option) for option in [*options, {"answer": answer}]]
    return Prompt(
        [head, *shown, *without_tool_roles(messages, _write_calls, "Result")],
        response_schema={"anyOf": schemas} if tools else schemas[0],
    )


def unwrap(outputs: Iterable[BackendOutput]) -> Iterator[BackendOutput]:
    """Stream the words inside {"answer": "…"}. Any other reply passes as it is."""
    pending, state = "", "opening"
    for output in outputs:
        if not isinstance(output, Text) or state == "other":
            yield output
            continue
        pending += output.text
        if state == "opening":
            match = _OPENING.match(pending, partial=True)
            if match and not match.partial:
                yield Thought(unescape(match["thought"] or ""))
                yield Text("FINAL_ANSWER: ")
                pending, state = pending[match.end() :], "answer"
            elif match and len(pending) < 10 * _THOUGHT_CHARS:
                yield Thought()
            else:
                yield Text(pending)
                pending, state = "", "other"
        if state == "answer" and (body := _BODY.match(pending)):
            yield Text(unescape(body[0]))
            pending = pending[body.end() :]
            state = "closed" if pending.startswith('"') else state
        elif state == "closed":
            yield Text(" " * len(output.text))  # so that an endless tail still meets the limit
    if state == "opening":
        yield Text(pending)


def _closed(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _write_calls(message: Message) -> str:
    return "\n".join(_call(call.name, call.arguments, call.final) for call in message.calls)


def _call(name: str, arguments: Mapping[str, Any], final: bool) -> str:
    return _dump({"tool": name, "arguments": arguments, "final": final})


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
