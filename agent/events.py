"""What a run reports. `Done` always comes last, also after a failure or a stop."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ovos_skill_agent.agent.errors import Reason


@dataclass(frozen=True)
class Routed:
    """Who takes the request, and why. An utterance with requests for several times has several."""

    by: str
    reason: str


@dataclass(frozen=True)
class Sentence:
    text: str


@dataclass(frozen=True)
class ToolCalled:
    name: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class ToolResult:
    name: str
    result: Any = None
    error: str = ""


@dataclass(frozen=True)
class Failed:
    reason: Reason
    message: str
    """The cause, for a log or a terminal."""
    apology: str
    """The cause, for the listener, in their language."""


@dataclass(frozen=True)
class Usage:
    """Tokens are counted where the server reports them."""

    requests: int = 0
    tokens_read: int = 0
    tokens_cached: int = 0
    tokens_written: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.requests + other.requests,
            self.tokens_read + other.tokens_read,
            self.tokens_cached + other.tokens_cached,
            self.tokens_written + other.tokens_written,
        )


@dataclass(frozen=True)
class Done:
    stopped: bool = False
    usage: Usage = Usage()


Event = Routed | Sentence | ToolCalled | ToolResult | Failed | Done
