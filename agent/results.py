"""Turn whatever a tool returns into JSON data, and into text of bounded size for a model."""

import dataclasses
import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time
from typing import Any

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.messages import Message, ToolCall

_DEPTH = 20
_BREAKS = ("\n\n", "\n- ", "\\n- ", "}, {", "\n", "\\n", ", ")
"""Between records, and else lines or items. Inside a JSON string, line breaks are escaped."""
_NARROW = "To see the rest, ask for less, such as one name, place or kind"

FAILED = "Error: "
"""How the text of a failed call begins."""


@dataclass(frozen=True)
class Outcome:
    call: ToolCall
    text: str
    """What the model is told."""
    result: Any = None
    error: str = ""
    spoken: str = ""
    """The result as an answer, where the tool can say it."""
    heard: bool = False
    """The listener has had it already."""
    ran: bool = True
    """False if the call was refused before the tool began."""
    done: bool | None = True
    """Whether it worked. None if nobody can tell."""

    @property
    def message(self) -> Message:
        return Message("tool", self.text, answers=self.call)

    def for_history(self) -> "Outcome":
        """A conversation lasts for many turns, and must not hold every large result whole."""
        text = cut_listing(self.text, limits.TOOL_RESULT_CHARS)
        large = len(to_text(self.result)) > limits.TOOL_RESULT_CHARS
        return dataclasses.replace(self, text=text, result=text if large else self.result)


def failure(call: ToolCall, error: str, result: Any = None) -> Outcome:
    return Outcome(call, f"{FAILED}{error}", result, error, done=False)


def did_nothing(result: Message) -> bool:
    return result.content.startswith((FAILED, '{"done": false'))


def settled(outcomes: Sequence[Outcome], speak: bool, are_final: bool = False) -> str | None:
    """The whole answer, if the results are that, which saves asking the model to word it."""
    if not all((are_final or one.call.final) and (one.spoken or one.heard) for one in outcomes):
        return None
    # A result that the next call went on with is no answer.
    used = [one.call.chained for one in outcomes[1:]] + [False]
    said = (
        one.spoken
        for one, is_used in zip(outcomes, used, strict=True)
        if not is_used and not (speak and one.heard)
    )
    return " ".join(dict.fromkeys(said))


def to_json(value: Any, depth: int = 0) -> Any:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return value if value.bit_length() < 10_000 else "a number too large to write"
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, bytes | bytearray):
        return value.decode("utf-8", "replace")
    if isinstance(value, date | time):
        return value.isoformat()
    if depth >= _DEPTH:
        return "…"
    if hasattr(value, "model_dump"):
        return to_json(value.model_dump(exclude_none=True), depth + 1)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(key): to_json(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [to_json(item, depth + 1) for item in value]
    return encodable(str(value))


def encodable(text: str) -> str:
    """Without lone surrogates, which would break every later request that repeats the text."""
    return text.encode("utf-8", "replace").decode()


def to_text(result: Any) -> str:
    return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)


def to_words(value: Any) -> str:
    """JSON data without its brackets and quotes, for a listener. Nothing else is left out."""
    if isinstance(value, Mapping):
        pairs = ((key.replace("_", " "), to_words(item)) for key, item in value.items())
        return ", ".join(f"{key}: {text}" if text else key for key, text in pairs)
    if isinstance(value, list):
        return ", ".join(map(to_words, value))
    return to_text(value)


def cut(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{text[:limit]}… [cut: {len(text) - limit} more characters]"


def cut_listing(text: str, limit: int) -> str:
    """Half a record reads like a whole one with other values. The note is within the limit."""
    if len(text) <= limit:
        return text
    room = limit - len(_NARROW) - 50
    ends = (text.rfind(mark, room * 3 // 4, room) + mark.count("}") for mark in _BREAKS)
    end = next((end for end in ends if end > 0), room)
    earlier = re.search(rf"\n\[cut: (\d+) more characters\. {_NARROW}\]$", text[-200:])
    more = len(text) - end + (int(earlier[1]) - len(earlier[0]) if earlier else 0)
    return f"{text[:end]}\n[cut: {more} more characters. {_NARROW}]"
