"""The seam between a call protocol and whatever runs the model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from ovos_skill_agent.agent.brain import BrainState, Odds, Text, Thought
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Reason, TurnError
from ovos_skill_agent.agent.events import Usage
from ovos_skill_agent.agent.messages import Message, ToolCall, user
from ovos_skill_agent.agent.tools import Asker, Tool

Protocol = Literal["native", "grammar", "json", "text"]
"""`grammar` and `json` are the two forms of the setting `constrained`."""


@dataclass(frozen=True)
class Prompt:
    """A request as one protocol words it. It starts with its only system message."""

    messages: Sequence[Message]
    tools: Sequence[Tool] = ()
    """Only in the native protocol."""
    grammar: str = ""
    response_schema: Mapping[str, Any] | None = None
    max_tokens: int | None = None
    temperature: float | None = None
    asker: Asker = Asker()
    wants_odds: bool = False
    job: str = ""
    steady: int = 0
    """How many messages are the same for every request of the job, and hold nothing private."""


def as_opening(prompt: Prompt, messages: int) -> Prompt:
    """So many of its messages, as a prompt that is only there to be read."""
    opening = [*prompt.messages[:messages], user("Hello")]
    return replace(prompt, messages=opening, max_tokens=1, grammar="", wants_odds=False)


@dataclass(frozen=True)
class Truncated:
    """The reply hit the token limit."""


BackendOutput = Text | Thought | ToolCall | Usage | Truncated | Odds
Openings = Callable[[Sequence[Protocol]], Sequence[Prompt]]
"""From the protocols that a backend offers: how prompts will begin, the likeliest first."""


class Unsupported(TurnError):
    """The server refused the protocol, not the question."""

    def __init__(self, message: str, tools: Sequence[str] = (), lasting: bool = True) -> None:
        super().__init__(Reason.SERVER, message)
        self.tools = tools
        """The tools at fault, if it was only they that it refused."""
        self.lasting = lasting
        """False if it refused some tool and did not say which."""


class Backend:
    name = "backend"
    small = False
    """Its model is known to be a small one. A server's is known once `protocols` has returned."""

    @property
    def state(self) -> BrainState:
        return BrainState.READY

    def protocols(self, cancel: Cancellation) -> Sequence[Protocol]:
        """Those worth trying, best first. May block."""
        return ["text"]

    def introduce(self, cancel: Cancellation) -> None:
        """Set `small`, if that was never tried."""

    def start(self, openings: Openings) -> None:
        """Get ready in the background."""

    def read_ahead(self, coming: Openings) -> None:
        """If the model is ours and idle, have it read how the next prompt will begin."""

    def complete(self, prompt: Prompt, cancel: Cancellation) -> Iterator[BackendOutput]:
        """The model's raw output: its text may hold any markers. Raises TurnError."""
        raise NotImplementedError

    def close(self) -> None:
        """Release connections and processes."""
