"""What the run asks of a brain, and the pieces that a reply comes in."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Reason, TurnError
from ovos_skill_agent.agent.events import Usage
from ovos_skill_agent.agent.jobs import Job
from ovos_skill_agent.agent.messages import Message, ToolCall
from ovos_skill_agent.agent.profile import CAPABLE, Profile
from ovos_skill_agent.agent.tools import Asker, Tool
from ovos_skill_agent.agent.workers import Stalled, Worker


@dataclass(frozen=True)
class Request:
    """Ordered from what never changes to what always does, for the server's prompt cache."""

    system: str
    tools: Sequence[Tool] = ()
    note: str = ""
    """What differs between askers, such as their language."""
    messages: Sequence[Message] = ()
    chosen_tools: Sequence[Tool] = ()
    """Tools offered for this question only."""
    likely_tools: Sequence[str] = ()
    """A hint for a small model, which it is free to ignore."""
    may_call: bool = True
    stepwise: bool = False
    """ReAct: a thought comes first, and only what follows FINAL_ANSWER is the answer."""
    choices: Sequence[str] = ()
    """The reply should be one of these. A brain that can enforce that does."""
    max_tokens: int | None = None
    temperature: float | None = None
    timeout: float = 60
    asker: Asker = Asker()
    earlier: int = 0
    """How many of the messages belong to earlier turns."""
    profile: Profile = CAPABLE
    refit: "Callable[[Profile], Request] | None" = None
    """The same request, made for a model of another profile, such as a backup."""

    admitted: Sequence[str] | None = None
    """The only tools that may be called. The job's others are shown, for the prompt cache."""
    must_call: bool = False
    works_out: bool = False
    """A thought comes before the call."""
    wants_odds: bool = False
    one_sentence: bool = False
    passed_on: bool = False
    """For a backup, since the first brain was unsure."""
    owner_prompt: str = ""
    """The end of `system`, which changes more often than the rest."""
    job: Job | None = None
    """For a small model: its prompt stands in the place of the usual one."""

    def fitted(self, profile: Profile) -> "Request":
        return self.refit(profile) if self.refit else self

    @property
    def callable_tools(self) -> list[Tool]:
        tools = [*self.tools, *self.chosen_tools] if self.may_call else []
        return [one for one in tools if self.admitted is None or one.name in self.admitted]


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Thought:
    """Reasoning, never spoken. An empty one only shows that the brain is at work."""

    text: str = ""


@dataclass(frozen=True)
class Restart:
    """The reply so far is void, and another brain will begin anew if the reader reads on."""

    cause: TurnError


@dataclass(frozen=True)
class Odds:
    """How likely the model held a token that it wrote."""

    token: str
    probability: float


Beginnings = Callable[[Profile], Sequence[Request]]
"""How requests will begin for a model of that profile, the likeliest first."""
ReplyPiece = Text | Thought | ToolCall | Usage | Restart | Odds


class BrainState(StrEnum):
    READY = "ready"
    DOWNLOADING = "downloading"
    LOADING = "loading"
    DOWN = "down"


class Brain:
    name = "brain"
    has_backup = False

    @property
    def state(self) -> BrainState:
        """Known at once, without asking anyone."""
        return BrainState.READY

    @property
    def profile(self) -> Profile:
        """Known at once. A server's is a guess until `introduce` or the first reply."""
        return CAPABLE

    def introduce(self, cancel: Cancellation) -> None:
        """Find out which model this is, if that was never tried. May block; raises Cancelled."""

    def start(self, openings: Beginnings) -> None:
        """Get ready in the background. `openings` has one for each job, and may block."""

    def read_ahead(self, coming: Beginnings) -> None:
        """Use the time until a follow-up. `coming` tells how its request will begin."""

    def stream(self, request: Request, cancel: Cancellation) -> Iterator[ReplyPiece]:
        """The reply. May block; raises TurnError."""
        raise NotImplementedError

    def reply(self, request: Request, cancel: Cancellation) -> Generator[ReplyPiece, None, None]:
        """The reply, held to the request's timeout and ended at once by a stop."""
        try:
            worker = Worker(f"brain {self.name}", lambda stop, _: self.stream(request, stop))
            yield from worker.items(cancel, request.timeout)
        except Stalled as stall:
            raise TurnError(Reason.TIMEOUT, f"{self.name}: {stall}") from None

    def close(self) -> None:
        """Release connections and processes."""
