"""A brain, some toolboxes and a loop, ready for questions from any number of threads."""

import logging
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Protocol

from ovos_skill_agent.agent.brain import Brain, BrainState, Request
from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.agent.events import Event, ToolResult
from ovos_skill_agent.agent.history import Conversation, Turn
from ovos_skill_agent.agent.instructions import VOICE, asker_note
from ovos_skill_agent.agent.messages import Message, ToolCall
from ovos_skill_agent.agent.offer import Catalog, Offer
from ovos_skill_agent.agent.permission import Approver, Policy
from ovos_skill_agent.agent.results import Outcome
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.agent.tools import Arguments, Asker, Tool, Toolbox

log = logging.getLogger(__name__)

Loop = Callable[[Run], Iterator[Event]]
_WARM_SECONDS = 30


class ContextSource(Protocol):
    """Memory that is kept by someone else."""

    def recall(self, session: str, question: str, history: list[Message]) -> list[Message]:
        """The history to use in place of `history`, with any system messages to add."""

    def record(self, session: str, turn: Turn) -> None: ...

    def forget(self, session: str) -> None: ...


@dataclass
class Agent:
    brain: Brain | None
    loop: Loop
    toolboxes: list[Toolbox] = field(default_factory=list)
    policy: Policy = Policy()
    system_prompt: str = ""
    max_iterations: int = 10
    timeout: float = 60
    context: ContextSource | None = None
    summarize: Callable[[str, str], str] | None = None
    """From a text and a language: a shorter text."""
    problems: list[SettingsError] = field(default_factory=list)
    """Why parts that the settings ask for are missing."""
    _catalogs: dict[bool, Catalog] = field(default_factory=dict, repr=False)

    def ask(
        self,
        question: str,
        conversation: Conversation | None = None,
        asker: Asker | None = None,
        approve: Approver | None = None,
    ) -> Run:
        """Without `approve`, whatever needs a yes is refused."""
        return Run(self, question, conversation or Conversation(), asker or Asker(), approve)

    def call(
        self,
        name: str,
        arguments: Arguments,
        asker: Asker | None = None,
        approve: Approver | None = None,
    ) -> Outcome:
        """Run one tool, under the same rules as a model's call."""
        run = self.ask("", None, asker, approve)
        *_, last = run.call([ToolCall(name, arguments)])
        outcome = run.turn.steps[0].outcome
        assert outcome is not None and isinstance(last, ToolResult)
        return replace(outcome, result=last.result)

    def tools(self, remote: bool = False) -> list[Tool]:
        return list(self.catalog(remote).tools.values())

    def catalog(self, remote: bool = False) -> Catalog:
        listed: list[tuple[str, Tool]] = []
        for toolbox in self.toolboxes:
            try:
                if not (remote and toolbox.personal):
                    listed += [(toolbox.id, tool) for tool in toolbox.tools()]
            except Exception as error:
                log.error("The toolbox %s could not list its tools: %s", toolbox.id, error)
        if remote not in self._catalogs or self._catalogs[remote].listed != listed:
            self._catalogs[remote] = Catalog(listed)
        return self._catalogs[remote]

    def request(self, asker: Asker, offer: Offer) -> Request:
        """How every request for this asker begins."""
        system = "\n".join(filter(None, [VOICE, self.system_prompt.strip()]))
        return Request(
            system,
            offer.standing,
            asker_note(asker),
            chosen_tools=offer.chosen,
            likely_tools=offer.likely,
            timeout=self.timeout,
            asker=asker,
        )

    @property
    def state(self) -> BrainState:
        """Known at once. DOWN also stands for no brain at all."""
        return self.brain.state if self.brain else BrainState.DOWN

    @property
    def why_no_brain(self) -> str:
        causes = [str(problem) for problem in self.problems if "brain" in problem.key]
        return "; ".join(causes) or "no brain is set up: set api_url, or install the 'local' extra"

    def start(self, asker: Asker | None = None) -> None:
        """Load the brain and the toolboxes in the background, for askers like this one."""

        who = asker or Asker()

        warming = threading.Thread(target=self.warm_toolboxes, name="toolbox warm-up", daemon=True)

        def opening() -> Request:
            warming.join()
            return self.request(who, Offer(self.catalog(who.remote), "", who.lang))

        warming.start()
        if self.brain:
            self.brain.start(opening)

    def warm_toolboxes(self) -> None:
        """Block until every toolbox has its tools, or has had its time."""
        for toolbox in self.toolboxes:
            try:
                toolbox.warm(min(self.timeout, _WARM_SECONDS))
            except Exception as error:
                log.error("The toolbox %s could not get ready: %s", toolbox.id, error)

    def close(self) -> None:
        parts: list[Toolbox | Brain] = [*self.toolboxes, *([self.brain] if self.brain else [])]
        for part in parts:
            try:
                part.close()
            except Exception:
                log.exception("%s did not close cleanly", type(part).__name__)
