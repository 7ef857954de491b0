"""The JSON of the OpenAI chat API, with the liberties that servers take."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.brain import Text, Thought
from ovos_skill_agent.agent.errors import Reason, TurnError
from ovos_skill_agent.agent.events import Usage
from ovos_skill_agent.agent.messages import Message, ToolCall, new_call_id
from ovos_skill_agent.brains.backend import Output, Prompt, Truncated
from ovos_skill_agent.brains.call_text import read_arguments

_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|maximum context|too (long|many tokens)", re.I
)
_NO_MODEL = re.compile(
    r"model.{0,120}(not found|not exist|not_found|required)|(unknown|invalid|no such) model", re.I
)


def request_body(prompt: Prompt) -> dict[str, Any]:
    body: dict[str, Any] = {"messages": [_message(one) for one in prompt.messages], "stream": True}
    if prompt.tools:
        body["tools"] = [
            {
                "type": "function",
                "function": {
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.parameters,
                },
            }
            for tool in prompt.tools
        ]
    if prompt.grammar:
        body["grammar"] = prompt.grammar
    if prompt.response_schema:
        schema = {"name": "reply", "schema": prompt.response_schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


def _message(message: Message) -> dict[str, Any]:
    wire: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.answers:
        wire["tool_call_id"] = message.answers.id
    if message.calls:
        wire["tool_calls"] = [
            {
                **call.extra,
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
            }
            for call in message.calls
        ]
    return wire


def error_text(body: Any) -> str:
    if isinstance(body, list) and body:
        return error_text(body[0])
    if isinstance(body, Mapping):
        return error_text(
            body.get("error") or body.get("message") or body.get("detail") or str(body)
        )
    return " ".join(str(body).split())


def reason_for(status: int, text: str) -> Reason:
    if status in (401, 403):
        return Reason.UNAUTHORIZED
    if status == 429:
        return Reason.BUSY
    if status == 413 or _TOO_LONG.search(text):
        return Reason.TOO_LONG
    return Reason.UNKNOWN_MODEL if _NO_MODEL.search(text) else Reason.SERVER


@dataclass
class _Draft:
    index: Any
    id: str
    name: str = ""
    arguments: str = ""
    extra: dict[str, Any] = field(default_factory=dict)


class ReplyDecoder:
    """Takes a stream's chunks, or a whole completion as one chunk."""

    def __init__(self, used_ids: set[str]) -> None:
        self.finish_reason: str | None = None
        self._drafts: list[_Draft] = []
        self._usage = Usage()
        self._used_ids = used_ids
        self._size = 0
        self._last_text = ""

    def feed(self, chunk: Mapping[str, Any]) -> Iterator[Output]:
        if chunk.get("error") or chunk.get("object") == "error":
            text = error_text(chunk)
            raise TurnError(reason_for(200, text), f"an error in the reply: {text}")
        if usage := chunk.get("usage"):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
            read = (usage.get("prompt_tokens") or 0) - cached
            self._usage = Usage(0, read, cached, usage.get("completion_tokens") or 0)
        if chunk.get("prompt_progress"):
            yield Thought()
        for choice in (chunk.get("choices") or [])[:1]:
            delta = choice.get("delta") or choice.get("message") or {}
            if reasoning := delta.get("reasoning_content") or delta.get("reasoning"):
                yield Thought(str(reasoning))
            content = delta.get("content") or delta.get("refusal") or []
            for part in [{"text": content}] if isinstance(content, str) else content:
                text = str(part.get("text", ""))
                self._last_text = text.strip() or self._last_text
                yield Text(text)
            for fragment in delta.get("tool_calls") or []:
                self._add(fragment)
                yield Thought()
            self.finish_reason = choice.get("finish_reason") or self.finish_reason

    def done(self) -> None:
        """Some servers give no finish reason. What ends whole is then taken as finished."""
        if self._drafts or not self._last_text.rstrip()[-1:].isalnum():
            self.finish_reason = self.finish_reason or "stop"

    def close(self) -> Iterator[Output]:
        if self.finish_reason == "error":
            raise TurnError(Reason.SERVER, "the reply ended with an error")
        truncated = self.finish_reason == "length"
        for draft in self._drafts:
            arguments, problem = read_arguments(draft.arguments)
            if truncated and (problem or not draft.arguments.strip()):
                problem = "the arguments were cut off by the token limit, so nothing was run"
            call_id = draft.id if draft.id and draft.id not in self._used_ids else new_call_id()
            self._used_ids.add(call_id)
            yield ToolCall(draft.name or "unnamed", arguments, call_id, problem, extra=draft.extra)
        if truncated:
            yield Truncated()
        yield self._usage

    def _add(self, fragment: Mapping[str, Any]) -> None:
        function = fragment.get("function") or {}
        name, arguments = str(function.get("name") or ""), function.get("arguments") or ""
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
        self._size += len(arguments) + len(name) + 1
        if self._size > limits.REPLY_CHARS:
            raise TurnError(Reason.TOO_LONG, "the reply's tool calls do not end")
        draft = self._draft(fragment.get("index"), str(fragment.get("id") or ""), name, arguments)
        draft.name += name if name != draft.name else ""
        draft.arguments += arguments
        known = ("index", "id", "type", "function")
        draft.extra |= {k: v for k, v in fragment.items() if k not in known and v is not None}

    def _draft(self, index: Any, call_id: str, name: str, arguments: str) -> _Draft:
        """The call that a fragment continues, or a new one: indexes and ids may each repeat."""
        for draft in reversed(self._drafts):
            if (index is not None and draft.index != index) or (call_id and draft.id != call_id):
                continue
            whole = (
                draft.arguments.rstrip().endswith("}") and not read_arguments(draft.arguments)[1]
            )
            another = name and whole and (name != draft.name or arguments or not call_id)
            if not another:
                return draft
            break
        self._drafts.append(_Draft(index, call_id))
        return self._drafts[-1]
