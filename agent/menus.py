"""How a toolbox has a small model choose among what could be meant, in place of writing a call."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from ovos_skill_agent.agent.jobs import Job
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.understanding.utterance import Utterance

T = TypeVar("T")


class Pick(NamedTuple):
    text: str
    """Empty if the reply was none of the options."""
    certainty: float = 1.0
    """How likely the model held it. A server that tells no odds seems sure."""
    of_the_first: float = 1.0
    """The same for its first token, such as a number."""


class Chooser(Protocol):
    """What a run lends to a menu. The model sees the job and the text, and no earlier turn."""

    def pick(self, job: Job, text: str, options: Sequence[str]) -> Pick: ...

    def weigh(self, text: str) -> Mapping[str, float]:
        """How likely each kind of request is. Empty without the embedder."""

    def closeness(self, text: str, descriptions: Sequence[str]) -> list[float]:
        """In meaning, up to 1. Zero without the embedder."""

    def wait_for(self, work: Callable[[], T]) -> T:
        """For whatever may block, so that a stop need not wait for it."""


@dataclass(frozen=True)
class Chosen:
    calls: tuple[ToolCall, ...]
    is_in_doubt: bool = False
    """Its acts are offered, and need a yes."""
    rest: Utterance | None = None
    """Further requests that the menu has nothing for."""
    answer: str = ""
    """The toolbox's own words, said in place of what the calls look up."""
    is_a_last_resort: bool = False
    """It only tells why the toolbox cannot help, so any other tool that fits is tried first."""
    has_outside_text: bool = False
    """In `answer`."""
