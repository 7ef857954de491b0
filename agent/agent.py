"""A brain, some toolboxes and a loop, ready for questions from any number of threads."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.brain import Brain, BrainState, Request
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.dialogues import Dialogues
from ovos_skill_agent.agent.errors import Reason, SettingsError, ways_to_a_brain
from ovos_skill_agent.agent.events import Event, ToolResult
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.instructions import ANSWERING, VOICE, asker_note
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.offer import Catalog, Offer
from ovos_skill_agent.agent.parts import ContextSource
from ovos_skill_agent.agent.permission import Approver, Policy
from ovos_skill_agent.agent.profile import CAPABLE, Profile
from ovos_skill_agent.agent.results import Outcome
from ovos_skill_agent.agent.route import By, Route
from ovos_skill_agent.agent.router import Router
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.agent.tools import Arguments, Asker, Tool, Toolbox, ToolContext
from ovos_skill_agent.agent.understand import Understanding
from ovos_skill_agent.agent.workers import wait_for
from ovos_skill_agent.understanding.kinds import read_requests
from ovos_skill_agent.understanding.utterance import read

log = logging.getLogger(__name__)

Loop = Callable[[Run], Iterator[Event]]
_WARM_SECONDS = 30


@dataclass
class Agent:
    brain: Brain | None
    loop: Callable[..., Iterator[Event]]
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
    when_unsure: str = "say_so"
    country: Callable[[], str] = str
    """The device's, as an ISO code, if that is known for sure."""
    understanding: Understanding | None = None
    excuse: Callable[[Reason, str], str] | None = None
    """From a reason and a language: an apology that knows the cause better, or nothing."""
    _successors: list["Agent"] = field(default_factory=list, repr=False, compare=False)
    """At most one. A list, so that a copy of the agent learns of it too."""
    _catalogs: dict[tuple[str, ...], Catalog] = field(default_factory=dict, repr=False)
    _dialogues: Dialogues = field(default_factory=Dialogues, repr=False)

    def ask(
        self,
        question: str,
        conversation: Conversation | None = None,
        asker: Asker | None = None,
        approve: Approver | None = None,
        *,
        agreed: ToolCall | None = None,
    ) -> Run:
        """Without `approve`, whatever needs a yes is refused.

        `agreed` is the call of an earlier `Approval` for this question, whose yes came late.
        """
        self._attach()
        return Run(
            self, question, conversation or Conversation(), asker or Asker(), approve, agreed
        )

    def call(
        self,
        name: str,
        arguments: Arguments,
        asker: Asker | None = None,
        approve: Approver | None = None,
    ) -> Outcome:
        """Run one tool, under the same rules as a model's call."""
        with self._dialogues.serving((asker or Asker()).session) as dialogue:
            run = self.ask("", Conversation(dialogue=dialogue), asker, approve)
            *_, last = run.call([ToolCall(name, arguments)])
        outcome = run.turn.steps[0].outcome
        assert outcome is not None and isinstance(last, ToolResult)
        return replace(outcome, result=last.result)

    def route(
        self,
        question: str,
        conversation: Conversation | None = None,
        asker: Asker | None = None,
        hurried: bool = False,
    ) -> Route:
        """What `ask` would make of it, as far as that is known at once. It changes nothing.

        `hurried` is for when other skills are waiting: only `Sure.MUST` is then looked for.
        """
        talk, who = conversation or Conversation(), asker or Asker()
        context = ToolContext(who, dialogue=talk.dialogue, is_hurried=hurried)
        before = talk.turns[-1].route if talk.turns else None
        router = Router(self, context, talk, talk.history(), before, may_wait=False)
        return router.route(read(question[: limits.QUESTION_CHARS], who.lang))

    def forget(self, session: str) -> None:
        """Have the context plugin drop what it keeps of a conversation that starts over."""
        if context := self.context:
            wait_for("context plugin", lambda: context.forget(session), Cancellation(), 5)

    def needs_care(self, question: str, lang: str, talk: Conversation | None = None) -> bool:
        """Whether it is a call for help, or says whether it was one. Neither needs a brain."""
        bare = replace(self, toolboxes=[], _catalogs={})
        return bare.route(question, talk, Asker(lang)).by is By.care

    def tools(self, asker: Asker | None = None) -> list[Tool]:
        return list(self.catalog(asker or Asker(session="")).tools.values())

    def catalog(self, asker: Asker) -> Catalog:
        """The tools of this moment for an asker."""
        opened = [toolbox for toolbox in self.toolboxes if toolbox.open_to(asker)]
        listed: list[tuple[str, Tool]] = []
        for toolbox in sorted(opened, key=lambda toolbox: toolbox.yields_names):
            try:
                listed += [(toolbox.id, tool) for tool in toolbox.tools()]
            except Exception as error:
                log.error("The toolbox %s could not list its tools: %s", toolbox.id, error)
        key = tuple(toolbox.id for toolbox in opened)
        if key not in self._catalogs or self._catalogs[key].listed != listed:
            labels = {
                (one.id, label.partition("/")[0])
                for one in opened
                for label in read_requests(one.requests_file)
            }
            self._catalogs[key] = Catalog(listed, labels)
        return self._catalogs[key]

    def request(self, asker: Asker, offer: Offer) -> Request:
        """How every request for this asker begins."""
        opened = (toolbox for toolbox in self.toolboxes if toolbox.open_to(asker))
        told = [] if offer.profile.is_guided else [one.instructions() for one in opened]
        guidance = self.context.guidance() if self.context else ""
        owner_prompt = "\n".join(filter(None, [self.system_prompt.strip(), guidance]))
        is_answering = offer.admitted is not None and not offer.names()
        system = "\n".join(
            filter(None, [ANSWERING if is_answering else VOICE, *told, owner_prompt])
        )
        return Request(
            system,
            offer.standing,
            asker_note(asker),
            chosen_tools=offer.chosen,
            likely_tools=offer.likely,
            timeout=self.timeout,
            asker=asker,
            profile=offer.profile,
            admitted=offer.admitted,
            owner_prompt=owner_prompt,
        )

    @property
    def state(self) -> BrainState:
        """Known at once. DOWN also stands for no brain at all."""
        return self.brain.state if self.brain else BrainState.DOWN

    @property
    def why_no_brain(self) -> str:
        causes = [str(one) for one in self.problems if "brain" in one.key or one.key == "api_url"]
        return "; ".join(causes) or f"no brain is set up: {ways_to_a_brain()}"

    @property
    def profile(self) -> Profile:
        return self.brain.profile if self.brain else CAPABLE

    @property
    def newest(self) -> "Agent":
        """The agent of today's settings. This one may live on for a turn or a plan."""
        agent = self
        while agent._successors:
            agent = agent._successors[0]
        return agent

    def give_way_to(self, successor: "Agent") -> None:
        """From now on, no act runs here that the successor would not allow."""
        if successor.newest is not self:
            self._successors[:] = [successor]

    def start(self, asker: Asker | None = None) -> None:
        """Load the brain and the toolboxes in the background, for askers like this one."""
        who = asker or Asker()
        warming = threading.Thread(target=self.warm_toolboxes, name="toolbox warm-up", daemon=True)

        def openings(profile: Profile) -> list[Request]:
            warming.join()
            if self.understanding and profile.is_guided:
                self.understanding.begin(self.toolboxes)
            return self._openings(who, profile)

        self._attach()
        warming.start()
        if self.understanding:
            self.understanding.on_demand = True
            if self.profile.is_guided:
                self.understanding.begin(self.toolboxes)
        if self.brain:
            self.brain.start(openings)

    def _openings(self, asker: Asker, profile: Profile) -> list[Request]:
        """Answering comes first, then the toolboxes' own jobs, then each group of tools."""
        catalog = self.catalog(asker)

        def opening(admitted: Sequence[str] | None) -> Request:
            return self.request(asker, Offer(catalog, "", asker.lang, (), profile, admitted))

        if not (self.understanding and profile.is_guided) or self.understanding.has_failed:
            return [opening(None)]
        jobs = [job for one in self.toolboxes if one.open_to(asker) for job in one.jobs()]
        untaught = [name for name, one in catalog.described.items() if not one.teaching.examples]
        firsts = [*(job[0].name for job in catalog.jobs), *untaught[:1]]
        return [
            opening(()),
            *(Request("", job=job, asker=asker, profile=profile) for job in jobs),
            *(opening([name]) for name in firsts),
        ]

    def _attach(self) -> None:
        for toolbox in self.toolboxes:
            toolbox.attach(self)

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
