"""One spoken turn on a thread of its own: events become speech, and questions await a reply."""

import logging
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.events import Failed, Sentence, ToolCalled, ToolResult
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.permission import Approval
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.places import SKILL_ID
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.voice.filler import Filler, Pace
from ovos_skill_agent.voice.screen import Screen
from ovos_skill_agent.voice.speaker import Speaker
from ovos_skill_agent.voice.states import Heard, State
from ovos_skill_agent.voice.utterances import Utterance

log = logging.getLogger(__name__)

TURN_DONE = f"{SKILL_ID}.turn.done"
REPLY_SECONDS = 15.0
SENTENCES_AT_A_STRETCH = 5
LATE_YES_SECONDS = 120.0
_ACTION_SECONDS = 2.0
_HANDOVER_SECONDS = 2.0


@dataclass
class Undone:
    """An action whose confirmation ended with no yes and no no."""

    question: str
    approval: Approval
    since: float = math.inf
    until: float = math.inf
    """A yes that reached the bus between these two moments was meant for it."""
    wanted: bool = False


@dataclass
class _Question:
    action: Undone | None
    """None for "Shall I go on?"."""
    sent: bool = False
    agreed: bool = False
    settled: threading.Event = field(default_factory=threading.Event)


class SpokenTurn:
    """Whoever changes its state holds `lock`, so that each question is settled once."""

    def __init__(
        self,
        speaker: Speaker,
        screen: Screen,
        asked_at: float = 0.0,
        lock: "threading.RLock | None" = None,
        pace: Pace | None = None,
    ) -> None:
        self.speaker = speaker
        self.asked_at = asked_at
        self.ended_at: float | None = None
        self.undone: Undone | None = None
        self._lock = lock or threading.RLock()
        self._screen = screen
        self._filler = Filler(speaker, pace)
        self._stop = Cancellation()
        self._over = threading.Event()
        self._run: Run | None = None
        self._question: _Question | None = None
        self._outcome = "answered"
        self._tools: list[str] = []
        self._held = ""
        self._sent = self._stretch = 0
        self._doing = State.THINKING
        self._open_from = math.inf
        self._was_agreed_to = False
        self._approved_action_runs = False
        self._before: SpokenTurn | None = None
        self.hand_on: Callable[[Run, str], bool] | None = None
        """From the run and its first sentence: whether another skill answers instead."""

    def start(self, work: Callable[["SpokenTurn"], None], after: "SpokenTurn | None") -> None:
        self._before = after
        threading.Thread(target=self._live, args=(work,), name="agent turn", daemon=True).start()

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
            if self.undone and self.undone.since <= at:
                self.undone = None
            if self.asked_at <= at and self.busy:
                self._cancel()

    def give_way(self, at: float) -> None:
        """To a new question. An action that has its yes gets a moment to finish, in silence."""
        self._settle(until=at)
        if self._approved_action_runs:
            self.speaker.stop()
        else:
            self._cancel()

    def others_spoke(self) -> None:
        """A skill that a tool has called on may be the one that answers."""
        self._filler.retire()

    @property
    def busy(self) -> bool:
        """There is something that "stop" would end."""
        if self._stop.cancelled:
            return False
        return self.ended_at is None or self.speaker.playing or self.awaits_reply

    @property
    def awaits_reply(self) -> bool:
        """The turn ended on a question, a moment ago."""
        return not self._stop.cancelled and self._is_open(time.monotonic())

    @property
    def active_at(self) -> float:
        return math.inf if self.ended_at is None else max(self.ended_at, self.speaker.played_at)

    def state(self, at: float) -> State:
        """As it was for an utterance that reached the bus at that moment."""
        question = self._question
        if at < self.asked_at:
            return State.PAST
        if self._stop.cancelled:
            return State.OVER
        if question:
            if not question.sent or at < self.speaker.heard_from:
                return State.ASKING
            return State.WAITING_FOR_YES if question.action else State.WAITING_TO_GO_ON
        if self._is_open(at):
            return State.OPEN
        if self.ended_at is None:
            return self._doing
        # Playback is often only estimated, so it counts only where a yes may be a repeated one.
        end = max(self.ended_at, self.speaker.quiet_at if self._was_agreed_to else 0)
        return State.SPEAKING if at < end else State.OVER

    def agree(self) -> None:
        if question := self._question:
            question.agreed = self._was_agreed_to = True
            if question.action:
                self._doing, self._approved_action_runs = State.ACTING, True
                if self.undone and _is_same(self.undone.approval, question.action.approval):
                    self.undone = None
            self._settle()

    def decline(self, reply: Utterance) -> None:
        # Other words may have passed a yes inside core.
        self._settle(until=None if reply.kind is Heard.NO else reply.at)

    def tell(self, text: str, dialog: str, *, listen: bool = False) -> None:
        """Say something of the skill's own."""
        if listen:
            self._open_from = time.monotonic()
            self._stay_active()
        if self.speaker.say(text, dialog, listen=listen):
            self._screen.said(text)

    def offer_again(
        self, agent: Agent, undone: Undone, conversation: Conversation, asker: Asker
    ) -> None:
        """The call is made as it was described."""
        approval = undone.approval
        text = phrase(asker.lang, "confirm_late", action=approval.description.replace("?", "."))
        if self._ask("confirm", text, Undone(undone.question, approval)):
            call = ToolCall(approval.tool.name, approval.arguments)
            run = agent.ask(undone.question, conversation, asker, self._approve, agreed=call)
            self._follow(run, agent.state)

    def answer(self, agent: Agent, question: str, conversation: Conversation, asker: Asker) -> None:
        state = agent.state
        if state is not BrainState.READY and agent.needs_care(question, asker.lang):
            state = BrainState.READY  # the reply is prepared
        if state is BrainState.DOWNLOADING:
            # An answer that came minutes later would startle.
            self._outcome = "failed"
            self.tell(phrase(asker.lang, "model_downloading"), "model_downloading")
            return
        self._follow(agent.ask(question, conversation, asker, self._approve), state)

    def _follow(self, run: Run, state: BrainState) -> None:
        self._run = run
        with self._stop.on_cancel(run.cancel), self._filler:
            if state is BrainState.LOADING:
                self._filler.announce("model_loading")
            self._filler.allow()
            self._screen.waiting()
            for event in run:
                match event:
                    case Sentence(text) if self._is_handed_on(run, text):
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
                        self._doing = State.ACTING
                        self._filler.allow()
                    case ToolResult():
                        self._action_returned()
                        self._filler.allow()
                    case Failed(reason, _, apology):
                        self._filler.forbid()
                        self._release()
                        self._outcome = "failed"
                        self.tell(apology, f"error_{reason}")
            self._release(listen=True)

    def _is_handed_on(self, run: Run, sentence: str) -> bool:
        hand_on, self.hand_on = self.hand_on, None
        if hand_on and hand_on(run, sentence):
            self._filler.forbid()
            self._outcome = "handed_on"
            run.conversation.turns.remove(run.turn)
        return self._outcome == "handed_on"

    def _live(self, work: Callable[["SpokenTurn"], None]) -> None:
        try:
            if before := self._before:
                before._over.wait(_ACTION_SECONDS if before._approved_action_runs else 0)
                before._cancel()
                before.wait()
                self._before = None
            if not self._stop.cancelled:
                work(self)
        except Exception:
            log.exception("A turn ended on an unexpected error")
            self._outcome = "failed"
            self.speaker.say(phrase(self.speaker.lang, "error_internal"), "error_internal")
        finally:
            self._end()

    def _end(self) -> None:
        outcome = "stopped" if self._stop.cancelled else self._outcome
        self._note_what_was_heard()
        self._approved_action_runs = False
        self.ended_at = time.monotonic()
        try:
            self.speaker.emit(TURN_DONE, {"outcome": outcome, "tools": self._tools})
        finally:
            self._over.set()

    def _cancel(self) -> None:
        self._stop.cancel()
        self.speaker.stop()
        self._note_what_was_heard()

    def _action_returned(self) -> None:
        with self._lock:
            self._doing, self._approved_action_runs = State.THINKING, False
            if self.speaker.stopped:
                self._cancel()

    def _is_open(self, at: float) -> bool:
        return self._open_from <= at < self.speaker.quiet_at + REPLY_SECONDS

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
        if listen:
            self._open_from = time.monotonic()
            self._stay_active()
        if self.speaker.say(sentence, listen=listen):
            self._doing = State.SPEAKING
            self._sent += 1
            self._stretch += 1
            self._screen.said(sentence)

    def _approve(self, approval: Approval) -> bool:
        question = approval.question(self.speaker.lang)
        asked = self._run.question if self._run else ""
        agreed = self._ask("confirm", question, Undone(asked, approval))
        self._filler.allow()
        return agreed

    def _ask(self, dialog: str, text: str, action: Undone | None = None) -> bool:
        """`ask_yesno` will not do: a stop in one session aborts its questions in all of them."""
        self._filler.forbid()
        self._stretch = 0
        self._stay_active()
        self.speaker.wait_for_player()
        with self._lock:
            self._question = question = _Question(action)
            if self.undone:
                self.undone.until = min(self.undone.until, time.monotonic())
            question.sent = self.speaker.say(text, dialog, listen=True)
        if question.sent:
            self._screen.said(text)
        with self._stop.on_cancel(question.settled.set):
            while time.monotonic() < self.speaker.quiet_at + REPLY_SECONDS:
                if question.settled.wait(0.25):
                    break
        with self._lock:
            self._settle(until=time.monotonic() + LATE_YES_SECONDS)
        return question.agreed and not self._stop.cancelled

    def _settle(self, until: float | None = None) -> None:
        """End the wait. A yes that reached the bus before `until` brings the action up again."""
        question, self._question = self._question, None
        if question is None:
            return
        if question.action and question.sent and until and not self._stop.cancelled:
            since = min(self.speaker.heard_from, time.monotonic())
            self.undone = replace(question.action, since=since, until=until)
        question.settled.set()

    def _stay_active(self) -> None:
        """OVOS offers a reply to active skills only, and a slow turn can outlast its activation."""
        self.speaker.emit("intent.service.skills.activate", {"skill_id": SKILL_ID})

    def _note_what_was_heard(self) -> None:
        if run := self._run:
            if self.speaker.heard is not None:
                run.turn.heard = self.speaker.heard
            elif run.cancellation.cancelled:
                run.turn.heard = self._sent


def _is_same(one: Approval, other: Approval) -> bool:
    return (one.tool.name, one.arguments) == (other.tool.name, other.arguments)
