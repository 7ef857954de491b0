"""The JSON of the OpenAI chat API, with the liberties that servers take."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.brain import Odds, Text, Thought
from ovos_skill_agent.agent.errors import Reason, TurnError
from ovos_skill_agent.agent.events import Usage
from ovos_skill_agent.agent.messages import Message, ToolCall, new_call_id
from ovos_skill_agent.agent.results import encodable, to_json
from ovos_skill_agent.agent.tools import legal_name
from ovos_skill_agent.brains.backend import BackendOutput, Prompt, Truncated
from ovos_skill_agent.brains.call_text import read_arguments
from ovos_skill_agent.brains.literals import read_json
from ovos_skill_agent.brains.progress import Progress
from ovos_skill_agent.brains.refusals import BOTCHED_CALL, Again, error_text, reason_for

_FAILED_ENDINGS = {
    "error": Reason.SERVER,
    "abort": Reason.CUT_OFF,
    "content_filter": Reason.NO_ANSWER,
}
REASONING = "reasoning_content"
"""Kept with a reply's first call, since some servers want it back on that call's message."""
_DETAILS = "reasoning_details"
"""OpenRouter's signed reasoning. Kept likewise, with its author: another model would refuse it."""
_PIECEMEAL = {"reasoning.text": "text", "reasoning.summary": "summary"}
_AFTER_RESULTS = {"role": "assistant", "content": "I have read that."}
_KEPT_REASONING_CHARS = 4_000
_DETAILS_CHARS = 5 * limits.REASONING_CHARS
_MOST_CALLS = 500


def request_body(prompt: Prompt, with_reasoning: bool = False, author: str = "") -> dict[str, Any]:
    messages: list[dict[str, Any]] = []
    for one in prompt.messages:
        if one.role == "user" and messages and messages[-1]["role"] == "tool":
            messages.append(_AFTER_RESULTS)  # Mistral takes no user message after a result
        messages.append(_message(one, with_reasoning, author))
    body: dict[str, Any] = {"messages": messages, "stream": True}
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


def _message(message: Message, with_reasoning: bool, author: str) -> dict[str, Any]:
    wire: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.answers:
        wire["tool_call_id"] = message.answers.id
    if with_reasoning and message.role == "assistant":
        wire[REASONING] = "".join(call.extra.get(REASONING, "") for call in message.calls)
    if message.calls:
        if details := message.calls[0].extra.get(_DETAILS, {}).get(author):
            wire[_DETAILS] = details
        # For a name that a model made up, OpenAI would refuse the rest of the conversation.
        wire["tool_calls"] = [
            {
                **{k: v for k, v in call.extra.items() if k not in (REASONING, _DETAILS)},
                "id": call.id,
                "type": "function",
                "function": {
                    "name": legal_name(call.name),
                    "arguments": json.dumps(call.arguments),
                },
            }
            for call in message.calls
        ]
    return wire


@dataclass
class _CallDraft:
    index: Any
    id: str
    name: str = ""
    arguments: str = ""
    extra: dict[str, Any] = field(default_factory=dict)


class ReplyDecoder:
    """Takes a stream's chunks, or a whole completion as one chunk."""

    def __init__(self, used_ids: set[str], author: str = "") -> None:
        self.finish_reason: str | None = None
        self.progress: Progress | None = None
        self._drafts: list[_CallDraft] = []
        self._usage = Usage()
        self._used_ids = used_ids
        self._size = 0
        self._last_text = ""
        self._reasoning = ""
        self._author = author
        self._details: list[dict[str, Any]] = []
        self._details_size = 0

    def feed(self, data: str | bytes) -> Iterator[BackendOutput]:
        try:
            yield from self._read(json.loads(data))
        except (ValueError, AttributeError, TypeError, KeyError, RecursionError) as error:
            problem = f"the reply is not in the OpenAI format ({type(error).__name__})"
            raise TurnError(Reason.SERVER, problem) from None

    def _read(self, chunk: Mapping[str, Any]) -> Iterator[BackendOutput]:
        if chunk.get("error") or chunk.get("object") == "error":
            text, status = error_text(chunk), _count(chunk.get("error") or chunk, "code")
            kind = Again if BOTCHED_CALL in text and not self._last_text else TurnError
            raise kind(reason_for(status, text), f"an error in the reply: {text}")
        if usage := chunk.get("usage"):
            cached = _count(usage.get("prompt_tokens_details"), "cached_tokens")
            read = _count(usage, "prompt_tokens") - cached
            self._usage = Usage(0, read, cached, _count(usage, "completion_tokens"))
        if read_so_far := chunk.get("prompt_progress"):
            done, total = _count(read_so_far, "processed"), _count(read_so_far, "total")
            self.progress = Progress("reading", done, total)
            yield Thought()
        for choice in (chunk.get("choices") or [])[:1]:
            delta = choice.get("delta") or choice.get("message") or {}
            if reasoning := delta.get(REASONING) or delta.get("reasoning"):
                self._reasoning = (self._reasoning + str(reasoning))[-_KEPT_REASONING_CHARS:]
                yield Thought(encodable(str(reasoning)))
            for detail in delta.get(_DETAILS) or []:
                self._add_detail(detail)
                yield Thought()
            for one in (choice.get("logprobs") or {}).get("content") or []:
                yield Odds(str(one["token"]), math.exp(min(one["logprob"] or 0, 0)))
            content = delta.get("content") or delta.get("refusal") or []
            for part in [{"text": content}] if isinstance(content, str) else content:
                text = str(part.get("text") or "")
                self._last_text = text.strip() or self._last_text
                yield Text(text)
            for fragment in delta.get("tool_calls") or []:
                self._add(fragment)
                yield Thought()
            self.finish_reason = str(choice.get("finish_reason") or "") or self.finish_reason

    def done(self) -> None:
        """Some servers give no finish reason. What ends whole is then taken as finished."""
        if self._drafts or not self._last_text.rstrip()[-1:].isalnum():
            self.finish_reason = self.finish_reason or "stop"

    def close(self) -> Iterator[BackendOutput]:
        if self.finish_reason is None:
            raise TurnError(Reason.CUT_OFF, "the reply ended without a finish reason")
        if reason := _FAILED_ENDINGS.get(self.finish_reason):
            raise TurnError(reason, f"the server ended the reply: {self.finish_reason}")
        truncated = self.finish_reason in ("length", "model_length")
        if self._drafts and self._reasoning:
            self._drafts[0].extra[REASONING] = encodable(self._reasoning)
        if self._drafts and self._details:
            self._drafts[0].extra[_DETAILS] = {self._author: self._details}
        for draft in self._drafts:
            arguments, problem = read_arguments(encodable(draft.arguments))
            if truncated and (problem or not draft.arguments.strip()):
                problem = "the arguments were cut off by the token limit, so nothing was run"
            call_id = draft.id if draft.id and draft.id not in self._used_ids else new_call_id()
            self._used_ids.add(call_id)
            name = encodable(draft.name) or "unnamed"
            yield ToolCall(name, arguments, call_id, problem, extra=draft.extra)
        if truncated:
            yield Truncated()
        yield self._usage

    def _add_detail(self, piece: Mapping[str, Any]) -> None:
        """A block's text comes in pieces, and then its signature, which is of the whole."""
        piece, last = to_json(piece), self._details[-1] if self._details else {}
        key = _PIECEMEAL.get(piece.get("type", ""))
        same = all(last.get(name) == piece.get(name) for name in ("type", "index"))
        if key and same and not (last.get("signature") and piece.get(key)):
            text = (last.get(key) or "") + (piece.get(key) or "")
            last |= {name: value for name, value in piece.items() if value} | {key: text}
            self._details_size += len(piece.get(key) or "")
        else:
            self._details.append(dict(piece))
            self._details_size += len(str(piece))
        if self._details_size > _DETAILS_CHARS:
            raise TurnError(Reason.TOO_LONG, "the reply's reasoning does not end")

    def _add(self, fragment: Mapping[str, Any]) -> None:
        function = fragment.get("function") or {}
        name, arguments = str(function.get("name") or ""), function.get("arguments") or ""
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
        known = ("index", "id", "type", "function", REASONING, _DETAILS)
        extra = {encodable(k): v for k, v in fragment.items() if k not in known and v is not None}
        call_id = encodable(str(fragment.get("id") or ""))
        self._size += len(arguments) + len(name) + 1
        if self._size > limits.REPLY_CHARS:
            raise TurnError(Reason.TOO_LONG, "the reply's tool calls do not end")
        draft = self._draft(fragment.get("index"), call_id, name, arguments)
        draft.name += name if name != draft.name else ""
        draft.arguments += arguments
        draft.extra |= to_json(extra)

    def _draft(self, index: Any, call_id: str, name: str, arguments: str) -> _CallDraft:
        """The call that a fragment continues, or a new one: indexes and ids may each repeat."""
        for draft in reversed(self._drafts):
            if (index is not None and draft.index != index) or (call_id and draft.id != call_id):
                continue
            may_be_another = name and (name != draft.name or arguments or not call_id)
            if not (may_be_another and _is_whole(draft.arguments)):
                return draft
            break
        if len(self._drafts) >= _MOST_CALLS:
            raise TurnError(Reason.TOO_LONG, "the reply's tool calls do not end")
        self._drafts.append(_CallDraft(index, call_id))
        return self._drafts[-1]


def _is_whole(arguments: str) -> bool:
    return arguments.rstrip().endswith("}") and isinstance(read_json(arguments), dict)


def _count(fields: Any, key: str) -> int:
    value = fields.get(key) if isinstance(fields, Mapping) else None
    return value if isinstance(value, int) else 0
