"""What is said to a brain and what it says back, free of any wire format."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

PREVIOUS = "$previous"


def new_call_id() -> str:
    # Nine letters and digits: the only form that Mistral's API accepts.
    return secrets.token_hex(5)[:9]


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Mapping[str, Any]
    id: str = field(default_factory=new_call_id)
    problem: str = ""
    """Why the arguments could not be read. Such a call is answered, never run."""
    final: bool = False
    """The model holds that the result is the whole answer."""
    chained: bool = False
    """PREVIOUS in its arguments stands for the number that the call before it gives."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """Fields of the provider's own, which go back to it unchanged."""


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str = ""
    calls: tuple[ToolCall, ...] = ()
    answers: ToolCall | None = None
    """For a tool message, the call whose result it holds."""


def system(text: str) -> Message:
    return Message("system", text)


def user(text: str) -> Message:
    return Message("user", text)


def assistant(text: str) -> Message:
    return Message("assistant", text)
