"""Questions from a caller that keeps the history itself, as a persona does."""

import threading
import time
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakSet

from ovos_config import Configuration

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.dialogue import Dialogue
from ovos_skill_agent.agent.errors import TurnError
from ovos_skill_agent.agent.events import Failed, Sentence
from ovos_skill_agent.agent.history import Conversation, Turn
from ovos_skill_agent.agent.messages import Message
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.agent.sessions import Sessions
from ovos_skill_agent.agent.tools import Asker, Toolbox
from ovos_skill_agent.brains.opm_messages import from_opm
from ovos_skill_agent.plugins.direct import ready_tools

_QUESTIONS_KEPT = 200


def device_asker(
    session: str = "default", lang: str | None = None, units: str | None = None
) -> Asker:
    """What the caller does not say is as the device has it."""
    device = Configuration()
    lang = lang or device.get("lang") or Asker.lang
    return Asker(str(lang), units or device.get("system_unit") or Asker.units, session)


def sentences(run: Run, apologize: bool = False) -> Generator[str, None, None]:
    """A failure before the first sentence raises TurnError, so that the caller can ask elsewhere.

    Closing the generator stops the run.
    """
    try:
        for event in run:
            if isinstance(event, Sentence):
                apologize = True
                yield event.text
            elif isinstance(event, Failed):
                if not apologize:
                    raise TurnError(event.reason, event.message)
                yield event.apology
    except GeneratorExit:
        run.cancel()
        raise


@dataclass
class _Exposure:
    """What the caller's history does not tell: whether a stranger's or a private text is in it."""

    used: float = 0.0
    holds_outside_text: bool = False
    holds_private_text: bool = False
    last_help: str = ""
    dialogue: Dialogue = field(default_factory=Dialogue)
    suspect: deque[int] = field(default_factory=lambda: deque(maxlen=_QUESTIONS_KEPT))
    withheld: deque[int] = field(default_factory=lambda: deque(maxlen=_QUESTIONS_KEPT))
    """Questions, hashed, whose answers the model is no longer shown."""

    def start_afresh(self) -> None:
        """A persona's history never expires, so it is made harmless by leaving turns out."""
        self.withheld.extend(self.suspect)
        self.suspect.clear()
        self.dialogue, self.last_help = Dialogue(), ""
        self.holds_outside_text = self.holds_private_text = False

    def shown(self, messages: Iterable[Message]) -> list[Message]:
        kept, keeping = [], True
        for message in messages:
            if message.role == "user":
                keeping = hash(message.content.strip()) not in self.withheld
            if keeping and message.role != "system":
                kept.append(message)
        return kept


@dataclass
class _CallersNotes:
    """The caller's system messages may differ each time, so they follow the cached prompt."""

    notes: Sequence[Message]
    is_shared = False

    def guidance(self) -> str:
        return ""

    def recall(self, session: str, question: str, history: list[Message]) -> list[Message]:
        return [*self.notes, *history]

    def record(self, session: str, turn: Turn) -> None:
        """The caller does that."""

    def forget(self, session: str) -> None:
        """Nothing is kept."""


class Chats:
    def __init__(self, ttl: float = 120) -> None:
        self.ttl = ttl
        self._lock = threading.Lock()
        self._sessions: Sessions[_Exposure] = Sessions()
        self._runs: set[Run] = set()
        self._ready: WeakSet[Toolbox] = WeakSet()

    def answer(
        self, agent: Agent, messages: Iterable[Any], asker: Asker, apologize: bool = False
    ) -> Generator[str, None, None]:
        """The answer to the last user message, a sentence at a time."""
        given = from_opm(messages)
        last = max((at for at, each in enumerate(given) if each.role == "user"), default=None)
        if last is None:
            raise ValueError("there is no user message to answer")
        session = self._session(asker.session)
        conversation = Conversation(session.shown(given[:last]), session.dialogue)
        conversation.last_help = session.last_help
        if not agent.needs_care(given[last].content, asker.lang, conversation):
            self._await_tools([each for each in agent.toolboxes if each.open_to(asker)])
        conversation.holds_outside_text = session.holds_outside_text
        conversation.holds_private_text = session.holds_private_text
        notes = _CallersNotes([each for each in given if each.role == "system"])
        run = replace(agent, context=notes).ask(given[last].content, conversation, asker)
        self._runs.add(run)
        try:
            yield from sentences(run, apologize)
        finally:
            self._runs.discard(run)
            session.used, session.last_help = time.monotonic(), conversation.last_help
            session.holds_outside_text |= conversation.holds_outside_text
            session.holds_private_text |= conversation.holds_private_text
            if conversation.last_help or run.turn.is_secret:
                session.withheld.append(hash(given[last].content.strip()))
            if session.holds_outside_text or session.holds_private_text:
                session.suspect.append(hash(given[last].content.strip()))

    def stop(self, session_id: str | None = None) -> None:
        for run in list(self._runs):
            if session_id in (None, run.asker.session):
                run.cancel()

    def _await_tools(self, toolboxes: list[Toolbox]) -> None:
        """A persona is built long before it is summoned, if ever, so nothing was started."""
        for toolbox in [each for each in toolboxes if each not in self._ready]:
            with suppress(Exception):  # the run reports a toolbox that cannot list its tools
                ready_tools(toolbox)
            self._ready.add(toolbox)

    def _session(self, session_id: str) -> _Exposure:
        with self._lock:
            session = self._sessions.put(session_id, self._sessions.get(session_id) or _Exposure())
            if time.monotonic() - session.used > self.ttl:
                session.start_afresh()
            session.used = time.monotonic()
            return session
