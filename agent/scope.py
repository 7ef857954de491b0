"""What the run, its gate, its calls and its speech all see of one turn."""

from collections.abc import Callable
from typing import TypeVar

from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.instructions import as_heard
from ovos_skill_agent.agent.offer import Offer
from ovos_skill_agent.agent.parts import Parts
from ovos_skill_agent.agent.profile import Profile
from ovos_skill_agent.agent.results import FAILED
from ovos_skill_agent.agent.route import Route
from ovos_skill_agent.agent.tools import Asker, ToolContext
from ovos_skill_agent.agent.workers import wait_for
from ovos_skill_agent.understanding.moves import is_courtesy
from ovos_skill_agent.understanding.utterance import read

T = TypeVar("T")


class Scope:
    def __init__(
        self, agent: Parts, question: str, conversation: Conversation, asker: Asker
    ) -> None:
        self.agent, self.conversation, self.asker = agent, conversation, asker
        self.cancellation = Cancellation()
        self.turn, self.history = conversation.begin(question)
        self.profile = agent.profile
        """That of the brain that was asked last."""
        self.background: list[str] = []
        """Memories that bear on the question."""
        self.follow(Route(read("", asker.lang)))

    def follow(self, route: Route) -> None:
        self.route = route
        self._offers: dict[Profile, Offer] = {}
        self.conversation.dialogue.now.is_courtesy = is_courtesy(route.text, self.asker.lang)

    @property
    def offer(self) -> Offer:
        if (profile := self.profile) not in self._offers:
            catalog, route = self.agent.catalog(self.asker), self.route
            used = [one.call.name for turn in self.conversation.turns[-2:-1] for one in turn.steps]
            tools = route.tools if profile.is_guided else None
            self._offers[profile] = Offer(
                catalog,
                self.turn.question,
                self.asker.lang,
                used,
                profile,
                tools,
                catalog.knowing(route),
            )
        return self._offers[profile]

    @property
    def said(self) -> list[str]:
        """What the conversation holds for an act to rest on, ending with the utterance."""
        earlier = [as_heard(one, self.asker.lang).content for one in self.history if not one.calls]
        results = [step.outcome.text for step in self.turn.steps if step.outcome]
        found = [one for one in results if not one.startswith(FAILED)]
        return [*self.background, *found, *earlier, self.route.text]

    def context(self) -> ToolContext:
        route = self.route
        return ToolContext(
            self.asker,
            self.cancellation,
            kind=route.kind,
            dialogue=self.conversation.dialogue,
            utterance=route.utterance if route.text else None,
        )

    def wait_for_tool(self, name: str, work: Callable[[], T]) -> T:
        return wait_for(f"tool {name}", work, self.cancellation, self.agent.timeout)
