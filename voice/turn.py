"""One spoken turn on a thread of its own: events become speech, and questions await a reply."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.events import Failed, Sentence, ToolCalled, ToolResult
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.permission import Approval
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.places import SKILL_ID
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.voice.filler import Filler
from ovos_skill_agent.voice.screen import Screen
from ovos_skill_agent.voice.speaker import Speaker
from ovos_skill_agent.voice.utterances import Utterance

log = logging.getLogger(__name__)

TURN_DONE = f"{SKILL_ID}.turn.done"
REPLY_SECONDS = 15.0
SENTENCES_AT_A_STRETCH = 5
_HANDOVER_SECONDS = 2.0


@dataclass
class _Question:
    kind: Literal["confirm", "offer_more"]
    agreed: bool = False
    settled: threading.Event = field(default_factory=threading.Event)


class SpokenTurn:
    def __init__(self, speaker: Speaker, screen: Screen) -> None:
        self.speaker = speaker
        self.ended_at: float | None = None
        self._screen = screen
        self._filler = Filler(speaker)
        self._stop = Cancellation()
        self._over = threading.Event()
        self._run: Run | None = None
        self._question: _Question | None = None
        self._outcome = "answered"
        self._tools: list[str] = []
        self._held = ""
        self._sent = self._stretch = 0
        self._left_open = False

    def start(self, work: Callable[["SpokenTurn"], None], after: "SpokenTurn | None") -> None:
        threading.Thread(
            target=self._live, args=(work, after), name="agent turn", daemon=True
        ).start()

    def wait(self) -> None:
        self._over.wait(_HANDOVER_SECONDS)

    def stop(self) -> None:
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
        return self.ended_at is None or self.speaker.playing or self.awaits_reply

    @property
    def awaits_reply(self) -> bool:
        """The turn ended on a question, a moment ago."""
        recent = time.monotonic() < self.speaker.quiet_at + REPLY_SECONDS
        return self._left_open and recent and not self._stop.cancelled

    def is_waiting_for(self, reply: Utterance) -> bool:
        question = self._question
        if question is None or question.settled.is_set():
            return False
        if question.kind == "confirm":
            return not reply.addressed or reply.means("yes") or reply.means("no")
        return any(map(reply.means, ("yes", "go_on", "no")))

    def take(self, reply: Utterance) -> None:
        question = self._question
        # A yes counts only for a question that has begun to be heard.
        if question and self.speaker.caught_up:
            more = question.kind == "offer_more" and reply.means("go_on")
            question.agreed = more or reply.means("yes")
            question.settled.set()

    def tell(self, text: str, dialog: str, *, listen: bool = False) -> None:
        """Say something of the skill's own."""
        if listen:
            self._left_open = True
            self._stay_active()
        if self.speaker.say(text, dialog, listen=listen):
            self._screen.said(text)

    def answer(self, agent: Agent, question: str, conversation: Conversation, asker: Asker) -> None:
        state = agent.state
        if state is BrainState.DOWNLOADING:
            # An answer that came minutes later would startle.
            self._outcome = "failed"
            self.tell(phrase(asker.lang, "model_downloading"), "model_downloading")
            return
        self._run = run = agent.ask(question, conversation, asker, self._approve)
        with self._stop.on_cancel(run.cancel), self._filler:
            if state is BrainState.LOADING:
                self._filler.announce("model_loading")
            self._filler.allow()
            self._screen.waiting()
            for event in run:
                match event:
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
                        self._filler.allow()
                    case ToolResult():
                        self._filler.allow()
                    case Failed(reason, _, apology):
                        self._filler.forbid()
                        self._release()
                        self._outcome = "failed"
                        self.tell(apology, f"error_{reason}")
            self._release(listen=True)

    def _live(self, work: Callable[["SpokenTurn"], None], after: "SpokenTurn | None") -> None:
        try:
            if after:
                after.wait()
            if not self._stop.cancelled:
                work(self)
        except Exception:
            log.exception("A turn ended on an unexpected error")
            self._outcome = "failed"
            self.speaker.say(phrase(self.speaker.lang, "error_internal"), "error_internal")
        finally:
            outcome = "stopped" if self._stop.cancelled else self._outcome
            self._note_what_was_heard()
            self.ended_at = time.monotonic()
            try:
                self.speaker.emit(TURN_DONE, {"outcome": outcome, "tools": self._tools})
            finally:
                self._over.set()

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
            self._left_open = True
            self._stay_active()
        if self.speaker.say(sentence, listen=listen):
            self._sent += 1
            self._stretch += 1
            self._screen.said(sentence)

    def _approve(self, approval: Approval) -> bool:
        question = f"{approval.description} {phrase(self.speaker.lang, 'confirm')}"
        agreed = self._ask("confirm", question)
        self._filler.allow()
        return agreed

    def _ask(self, kind: Literal["confirm", "offer_more"], text: str) -> bool:
        """`ask_yesno` will not do: a stop in one session aborts its questions in all of them."""
        self._filler.forbid()
        self._stretch = 0
        self._stay_active()
        self.speaker.wait_for_player()
        self._question = question = _Question(kind)
        try:
            if self.speaker.say(text, kind, listen=True):
                self._screen.said(text)
            with self._stop.on_cancel(question.settled.set):
                while time.monotonic() < self.speaker.quiet_at + REPLY_SECONDS:
                    if question.settled.wait(0.25):
                        return question.agreed and not self._stop.cancelled
            return False
        finally:
            self._question = None

    def _stay_active(self) -> None:
        """OVOS offers a reply to active skills only, and a slow turn can outlast its activation."""
        self.speaker.emit("intent.service.skills.activate", {"skill_id": SKILL_ID})

    def _note_what_was_heard(self) -> None:
        if run := self._run:
            if self.speaker.heard is not None:
                run.turn.heard = self.speaker.heard
            elif run.cancellation.cancelled:
                run.turn.heard = self._sent
