"""One spoken turn on a thread of its own: events become speech, and questions await a reply."""

import logging
import math
import threading
import time
from collections.abc import Callable

from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Reason
from ovos_skill_agent.agent.events import Event, Failed, Sentence, ToolCalled, ToolResult
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.permission import Approval
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.places import SKILL_ID
from ovos_skill_agent.plugins.host import AgentHost, Setup
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.understanding.controls import Control
from ovos_skill_agent.voice.asking import Questioner, Unanswered
from ovos_skill_agent.voice.delivery import Delivery
from ovos_skill_agent.voice.filler import Filler, Pace
from ovos_skill_agent.voice.handing_on import HandingOn
from ovos_skill_agent.voice.journal import Journal, Record, Spent
from ovos_skill_agent.voice.replies import own_reply
from ovos_skill_agent.voice.screen import Screen
from ovos_skill_agent.voice.speaker import Speaker
from ovos_skill_agent.voice.states import Phase, Reaction

log = logging.getLogger(__name__)

TURN_DONE = f"{SKILL_ID}.turn.done"
SENTENCES_AT_A_STRETCH = 5
_ACTION_SECONDS = 2.0
_HANDOVER_SECONDS = 2.0

PageOpener = Callable[[Asker], tuple[str, list[str]]]
"""Gives the name of a dialog, and the sentences that tell how to get in."""


class SpokenTurn:
    """Whoever changes its state holds `lock`, so that each question is settled once."""

    def __init__(
        self, said: Delivery, speaker: Speaker, screen: Screen, lock: "threading.RLock", pace: Pace
    ) -> None:
        self.speaker = speaker
        self.asked_at = said.at
        self.ended_at: float | None = None
        self._said = said
        self._record = Record("", said.lang, "")
        self._lock = lock
        self._screen = screen
        self._filler = Filler(speaker, pace)
        self._stop = Cancellation()
        self.asking = Questioner(speaker, lock, self._stop)
        self._over = threading.Event()
        self._run: Run | None = None
        self._outcome = "answered"
        self._tools: list[str] = []
        self._held = ""
        self._sent = self._stretch = 0
        self._doing = Phase.THINKING
        self._open_from = math.inf
        self._was_agreed_to = self._was_hushed = self._offers_page = False
        self._approved_action_runs = False
        self._before: SpokenTurn | None = None
        self.hand_on: HandingOn | None = None
        self.open_page: PageOpener | None = None

    def start(
        self,
        agents: AgentHost,
        journal: Journal,
        conversation: Conversation,
        after: "SpokenTurn | None",
        afresh: bool,
        again: Unanswered | None,
    ) -> None:
        def live() -> None:
            try:
                self._take_over()
                with agents.lease() as setup:
                    if afresh:
                        setup.agent.forget(self._said.session)
                    if not self._stop.cancelled:
                        self._respond(setup, conversation, None if afresh else again)
            except Exception:
                log.exception("A turn ended on an unexpected error")
                self._outcome = "failed"
                self._tell(phrase(self.speaker.lang, "error_internal"), "error_internal")
            finally:
                self._end()
                journal.end(self._record, self._final_outcome)

        self._before = after
        self._record = journal.begin(self._said.text, self._said.lang, self._said.session)
        threading.Thread(target=live, name="agent turn", daemon=True).start()

    def drop(self) -> None:
        self._stop.cancel()
        self._end()

    def wait(self) -> None:
        self._over.wait(_HANDOVER_SECONDS)

    def stop(self, at: float = math.inf) -> None:
        """A stop that reached the bus before this turn's question ends only what is older."""
        with self._lock:
            if before := self._before:
                before.stop(at)
            if self.asking.unanswered and self.asking.unanswered.since <= at:
                self.asking.unanswered = None
            self._was_hushed |= self.asked_at <= at
            if self.asked_at <= at and self.busy:
                self.cut_short()

    def give_way(self, at: float) -> None:
        """To a new question. An action that has its yes gets a moment to finish."""
        self.asking.settle(until=at)
        if self._approved_action_runs:
            self.speaker.stop()
        else:
            self.cut_short()

    def cut_short(self) -> None:
        self._stop.cancel()
        self.speaker.stop()
        self._note_what_was_heard()

    def others_spoke(self) -> None:
        """A skill that a tool has called on may be the one that answers."""
        self._filler.retire()

    @property
    def busy(self) -> bool:
        """There is something that "stop" would end."""
        if self._stop.cancelled:
            return False
        return self.ended_at is None or self.speaker.playing or self._is_open(time.monotonic())

    @property
    def was_stopped(self) -> bool:
        return self._stop.cancelled

    @property
    def active_at(self) -> float:
        return math.inf if self.ended_at is None else max(self.ended_at, self.speaker.played_at)

    def phase(self, at: float) -> Phase:
        """As it was for an utterance that reached the bus at that moment."""
        if at < self.asked_at:
            return Phase.PAST
        if self._stop.cancelled:
            return Phase.OVER
        if phase := self.asking.phase(at):
            return phase
        if self._is_open(at):
            return Phase.OPEN
        if self.ended_at is None:
            return self._doing
        # Playback is often only estimated, so it counts only where a yes may be a repeated one.
        end = max(self.ended_at, self.speaker.quiet_at if self._was_agreed_to else 0)
        return Phase.SPEAKING if at < end else Phase.OVER

    def reply(self, reaction: Reaction) -> None:
        """The turn goes on only once the caller has released the lock."""
        self._was_agreed_to |= reaction is Reaction.AGREE
        if self.asking.reply(reaction):
            self._doing, self._approved_action_runs = Phase.ACTING, True

    def _take_over(self) -> None:
        if before := self._before:
            before._over.wait(_ACTION_SECONDS if before._approved_action_runs else 0)
            before.cut_short()
            before.wait()
            self._before = None

    def _respond(self, setup: Setup, conversation: Conversation, again: Unanswered | None) -> None:
        said, agent, lang = self._said, setup.agent, self._said.lang
        asker, state = said.asker(setup.settings), agent.state
        if state is not BrainState.READY and agent.needs_care(said.text, lang, conversation):
            state = BrainState.READY  # the reply is prepared
        self._offers_page = bool(self.open_page and setup.settings.page_port and not asker.remote)
        if again:
            self._record.is_private |= any(turn.is_secret for turn in conversation.turns)
            action = again.description.replace("?", ".").replace("¿", "")
            if self._ask("confirm", phrase(lang, "confirm_late", action=action), again):
                call = ToolCall(*again.call)
                run = agent.ask(again.request, conversation, asker, self._approve, agreed=call)
                self._follow(run, state)
        elif reply := own_reply(said.control, setup, conversation, asker, self._record):
            self._tell(*reply)
        elif said.control is Control.open_page and self.open_page:
            self._record.is_private = True
            dialog, sentences = self.open_page(asker)
            for sentence in sentences:
                self.speaker.say(sentence, dialog)  # not on the screen, which has the QR code
        elif agent.brain and not said.text:
            self._tell(phrase(lang, "what_for"), "what_for", listen=True)
        elif state is BrainState.DOWNLOADING:
            # An answer that came minutes later would startle.
            self._outcome = "failed"
            self._tell(phrase(lang, "model_downloading"), "model_downloading")
        else:
            self._follow(agent.ask(said.text, conversation, asker, self._approve), state)

    def _follow(self, run: Run, state: BrainState) -> None:
        self._run = run
        with self._stop.on_cancel(run.cancel), self._filler:
            if state is BrainState.LOADING:
                self._filler.announce("model_loading")
            self._filler.allow()
            self._screen.waiting()
            for event in self._record.follow(run):
                match event:
                    case _ if self._is_handed_on(run, event):
                        run.cancel()
                    case Sentence(text):
                        self._release()
                        self._filler.forbid()
                        self._held = text
                        # Only the next event tells whether a question is the last sentence.
                        if not text.rstrip("\"'”’») ").endswith(("?", "？", "؟")):
                            self._release()
                    case ToolCalled(name):
                        self._release()
                        self._screen.tool(name)
                        self._tools.append(name)
                        self._doing = Phase.ACTING
                        self._filler.allow()
                    case ToolResult():
                        self._action_returned()
                        self._filler.allow()
                    case Failed(reason, _, apology):
                        self._filler.forbid()
                        self._release()
                        self._outcome = "failed"
                        if reason is Reason.NO_BRAIN and self._offers_page:
                            apology += f" {phrase(self.speaker.lang, 'page_offer')}"
                        self._tell(apology, f"error_{reason}")
            self._release(listen=True)

    def _is_handed_on(self, run: Run, event: Event) -> bool:
        if self.hand_on and self._outcome != "handed_on" and self.hand_on(run, event):
            self._filler.forbid()
            self._outcome = "handed_on"
            if run.turn in run.conversation.turns:
                run.conversation.turns.remove(run.turn)
        return self._outcome == "handed_on"

    @property
    def _final_outcome(self) -> str:
        return "stopped" if self._stop.cancelled else self._outcome

    def _end(self) -> None:
        outcome = self._final_outcome
        self._note_what_was_heard()
        self._approved_action_runs = False
        self.ended_at = time.monotonic()
        try:
            # What was done is said even if the turn was cut short, unless that was by "stop".
            if self._run and not self._was_hushed and (report := self._run.speech.unreported()):
                self.speaker.say_after_all(report, "report")
                self._record.say(report)
            self.speaker.emit(TURN_DONE, {"outcome": outcome, "tools": self._tools})
        finally:
            self._over.set()

    def _action_returned(self) -> None:
        with self._lock:
            self._doing, self._approved_action_runs = Phase.THINKING, False
            self._stretch = 0  # "Shall I go on?" must not come between an act and its report
            if self.speaker.stopped:
                self.cut_short()

    def _is_open(self, at: float) -> bool:
        return self._open_from <= at < self.asking.deadline

    def _release(self, *, listen: bool = False) -> None:
        sentence, self._held = self._held, ""
        run = self._run
        if not sentence or run is None:
            return
        pause = self._stretch >= SENTENCES_AT_A_STRETCH and not listen
        if pause and not self._ask("offer_more", phrase(self.speaker.lang, "offer_more")):
            run.cancel()
        if run.cancellation.cancelled:
            return
        if self._tell(sentence, "", listen=listen):
            self._doing = Phase.SPEAKING
            self._sent += 1
            self._stretch += 1

    def _tell(self, text: str, dialog: str, *, listen: bool = False) -> bool:
        if listen:
            self._open_from = time.monotonic()
            self.speaker.stay_active()
        if sent := self.speaker.say(text, dialog, listen=listen):
            self._was_said(text)
        return sent

    def _approve(self, approval: Approval) -> bool:
        request = self._run.question if self._run else ""
        action = Unanswered(request, (approval.tool.name, approval.arguments), approval.description)
        agreed = self._ask("confirm", approval.question(self.speaker.lang), action)
        self._filler.allow()
        return agreed

    def _ask(self, dialog: str, text: str, action: Unanswered | None = None) -> bool:
        self._filler.forbid()
        self._stretch = 0
        with self._record.spending(Spent.waiting):
            reply = self.asking.ask(dialog, text, action, self._was_said)
        if reply in (Reaction.AGREE, Reaction.DECLINE):
            self._record.replied(reply is Reaction.AGREE)
        return reply is Reaction.AGREE and not self._stop.cancelled

    def _was_said(self, text: str) -> None:
        self._screen.said(text)
        self._record.say(text)

    def _note_what_was_heard(self) -> None:
        if run := self._run:
            if self.speaker.heard is not None:
                run.turn.heard = self.speaker.heard
            elif run.cancellation.cancelled:
                run.turn.heard = self._sent
