"""A typed conversation for each browser. Its turns run on threads that no browser can hold up."""

import logging
import secrets
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from functools import partial

from ovos_bus_client.message import Message

from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.events import Failed, Sentence
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.permission import Approval
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.plugins.host import AgentHost, Setup
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.understanding.controls import Control
from ovos_skill_agent.voice.delivery import Delivery
from ovos_skill_agent.voice.journal import Journal, Record, Spent
from ovos_skill_agent.voice.replies import own_reply
from ovos_skill_agent.voice.states import Cue

log = logging.getLogger(__name__)

SPEAKER = "this page"
REPLY_SECONDS = 120
PRIVATE_SECONDS = 120
IDLE_SECONDS = 1800
_SHOWN_TURNS = 20
_HANDOVER_SECONDS = 2


@dataclass
class OpenQuestion:
    text: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    """A yes names it, so that one from a stale tab cannot answer another."""
    was_shown: bool = False
    agreed: bool = False
    settled: threading.Event = field(default_factory=threading.Event)


class TypedTalk:
    def __init__(self, agents: AgentHost, journal: Journal) -> None:
        self.records: deque[Record] = deque(maxlen=_SHOWN_TURNS)
        self.question: OpenQuestion | None = None
        self.used_at = time.monotonic()
        self._agents, self._journal = agents, journal
        self._conversation = Conversation()
        self._stop = Cancellation()
        self._thread: threading.Thread | None = None
        self._lock = threading.RLock()

    @property
    def busy(self) -> bool:
        return any(not record.outcome for record in list(self.records))

    def hear(self, text: str, asker: Asker) -> None:
        """A request, or a reply to the open question."""
        said = Delivery.of(Message("", {"utterances": [text], "lang": asker.lang}))
        with self._lock:
            question = self.question
            cue = said.cue(question.text if question else "")
            if cue is Cue.STOP:
                self.stop()
            elif question and cue in (Cue.YES, Cue.NO, Cue.DOUBT):
                if cue is Cue.NO or (cue is Cue.YES and question.was_shown):
                    self.reply(question.id, cue is Cue.YES)
            elif said.text:
                self._begin(said, asker)

    def reply(self, question_id: str, agreed: bool) -> None:
        with self._lock:
            if (question := self.question) and question.id == question_id:
                self.question, question.agreed = None, agreed
                question.settled.set()

    def stop(self) -> None:
        with self._lock:
            self.question = None
            self._stop.cancel()

    def drop_private(self) -> None:
        """A code stays just long enough to be read."""
        with self._lock:
            if not self.busy and any(one.is_private for one in self.records):
                self.records = deque((r for r in self.records if not r.is_private), _SHOWN_TURNS)
                self._conversation = Conversation()

    def _begin(self, said: Delivery, asker: Asker) -> None:
        self.stop()
        before, self._stop = self._thread, Cancellation()
        if said.control is Control.start_over:
            self.records.clear()
            self._conversation = Conversation()
        self.records.append(record := self._journal.begin(said.text, asker.lang, SPEAKER))
        self.used_at, stop = time.monotonic(), self._stop

        def live() -> None:
            outcome = "failed"
            try:
                if before:
                    before.join(_HANDOVER_SECONDS)
                with self._agents.lease() as setup:
                    if not stop.cancelled and self._respond(setup, said, asker, record, stop):
                        outcome = "answered"
            except Exception:
                log.exception("A turn ended on an unexpected error")
                record.say(phrase(asker.lang, "error_internal"))
            finally:
                self.used_at = time.monotonic()
                self._journal.end(record, "stopped" if stop.cancelled else outcome)

        self._thread = threading.Thread(target=live, name="agent typed turn", daemon=True)
        self._thread.start()

    def _respond(
        self, setup: Setup, said: Delivery, asker: Asker, record: Record, stop: Cancellation
    ) -> bool:
        """False if it failed."""
        agent, conversation = setup.agent, self._conversation
        if said.control is Control.start_over:
            agent.forget(asker.session)
        if reply := own_reply(said.control, setup, conversation, asker, record):
            record.say(reply[0])
            return True
        if said.control is Control.open_page:
            record.say(phrase(asker.lang, "page_not_here"))
            return True
        if agent.state is BrainState.DOWNLOADING and not agent.needs_care(
            said.text, asker.lang, conversation
        ):
            record.say(phrase(asker.lang, "model_downloading"))
            return False
        run = agent.ask(said.text, conversation, asker, partial(self._approve, record, stop))
        with stop.on_cancel(run.cancel):
            for event in record.follow(run):
                if isinstance(event, Sentence | Failed):
                    record.say(event.text if isinstance(event, Sentence) else event.apology)
        # Another skill may have answered aloud, in a room where the reader is not.
        for step in run.turn.steps:
            if step.outcome and step.outcome.heard and step.outcome.spoken and not record.said:
                record.say(step.outcome.spoken)
        if run.cancellation.cancelled and (report := run.speech.unreported()):
            record.say(report)
        return not record.cause

    def _approve(self, record: Record, stop: Cancellation, approval: Approval) -> bool:
        question = OpenQuestion(approval.question(record.lang))
        with self._lock:
            if stop.cancelled:
                return False
            record.say(question.text)
            self.question = question
        with stop.on_cancel(question.settled.set), record.spending(Spent.waiting):
            if question.settled.wait(REPLY_SECONDS) and not stop.cancelled:
                record.replied(question.agreed)
        self.reply(question.id, False)
        return question.agreed and not stop.cancelled


class Talks:
    def __init__(self, agents: AgentHost, journal: Journal) -> None:
        self._agents, self._journal = agents, journal
        self._talks: dict[str, TypedTalk] = {}

    def of(self, browser_id: str) -> TypedTalk:
        return self._talks.setdefault(browser_id, TypedTalk(self._agents, self._journal))

    def end(self, browser_id: str) -> None:
        if talk := self._talks.pop(browser_id, None):
            talk.stop()

    def tidy(self, idle_seconds: float = IDLE_SECONDS) -> None:
        for browser_id, talk in list(self._talks.items()):
            idle = time.monotonic() - talk.used_at
            if idle >= idle_seconds and talk.records and not talk.busy:
                self.end(browser_id)
            elif idle >= PRIVATE_SECONDS:
                talk.drop_private()

    def close(self) -> None:
        for browser_id in list(self._talks):
            self.end(browser_id)
