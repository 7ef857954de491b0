"""What a run needs of its agent. `Agent` says what each is."""

from collections.abc import Callable, Iterator
from typing import Protocol

from ovos_skill_agent.agent.brain import Brain, Request
from ovos_skill_agent.agent.errors import Reason
from ovos_skill_agent.agent.events import Event
from ovos_skill_agent.agent.history import Turn
from ovos_skill_agent.agent.messages import Message
from ovos_skill_agent.agent.offer import Catalog, Offer
from ovos_skill_agent.agent.permission import Policy
from ovos_skill_agent.agent.profile import Profile
from ovos_skill_agent.agent.tools import Asker, Toolbox
from ovos_skill_agent.agent.understand import Understanding


class ContextSource(Protocol):
    """Memory that is kept by someone else."""

    is_shared: bool
    """What one session tells it may come back in another."""

    def guidance(self) -> str:
        """Instructions that are the same for every question and asker, and no part of `recall`."""

    def recall(self, session: str, question: str, history: list[Message]) -> list[Message]:
        """The history to use in place of `history`, with any system messages to add."""

    def record(self, session: str, turn: Turn) -> None: ...

    def forget(self, session: str) -> None: ...


class Parts(Protocol):
    brain: Brain | None
    toolboxes: list[Toolbox]
    policy: Policy
    system_prompt: str
    max_iterations: int
    timeout: float
    context: ContextSource | None
    summarize: Callable[[str, str], str] | None
    when_unsure: str
    understanding: Understanding | None
    excuse: Callable[[Reason, str], str] | None

    @property
    def loop(self) -> Callable[..., Iterator[Event]]: ...

    @property
    def country(self) -> Callable[[], str]: ...

    @property
    def profile(self) -> Profile: ...

    @property
    def why_no_brain(self) -> str: ...

    @property
    def newest(self) -> "Parts": ...

    def catalog(self, asker: Asker) -> Catalog: ...

    def request(self, asker: Asker, offer: Offer) -> Request: ...
