"""The stage of OVOS's intent pipeline that asks the skill whether an utterance is for it alone.

It runs inside ovos-core and knows nothing itself, so the skill may be in any process.
"""

import copy
import sys
import threading
import uuid
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any

from ovos_bus_client.message import Message
from ovos_bus_client.session import Session, SessionManager
from ovos_plugin_manager.templates.pipeline import ConfidenceMatcherPipeline, IntentHandlerMatch

from ovos_skill_agent.places import SKILL_ID
from ovos_skill_agent.plugins.stage_order import stage_id, with_own_stage

CLAIM_ASKED = f"{SKILL_ID}.claim"
CLAIM_TOLD = f"{SKILL_ID}.claim.response"
PATIENCE = {"high": 1.0, "medium": 2.0}
"""Seconds. Every skill waits behind the first; the second guards words from leaving the device."""
NEARBY: dict[Any, Callable[[Message], Message]] = {}
"""By bus connection, how to ask a skill in this process. A bus server may hold a message 40 ms."""
_HANDLER = f"ovos.skills.fallback.{SKILL_ID}.request"
_PLUGIN = stage_id("agent")
_placing = threading.Lock()


def place_stage(wanted: bool) -> None:
    """Put the stage into every pipeline that an ovos-core in this process runs, or take it out.

    Core has no hook for this. A change of its configuration or of a session would not do: a reload
    or a reset drops it, and a satellite sends its own list with each utterance.
    """
    if not (core := sys.modules.get("ovos_core.intent_services.service")):
        return
    with _placing:
        current = core.IntentService.get_pipeline
        if wanted != hasattr(current, "without_agent"):
            core.IntentService.get_pipeline = _staged(current) if wanted else current.without_agent


def _staged(get_pipeline: Callable[..., Any]) -> Any:
    def with_stage(service: Any, session: Session | None = None) -> Any:
        session = copy.copy(session or SessionManager.get())
        barred = _PLUGIN in (service.config.get("blacklisted_pipelines") or ())
        if not barred and SKILL_ID not in (session.blacklisted_skills or ()):
            session.pipeline = with_own_stage(session.pipeline or ())
            # Core finds a newly installed skill as it runs, but plugins only when it starts.
            if _PLUGIN not in service.pipeline_plugins:
                service.pipeline_plugins[_PLUGIN] = AgentStage(service.bus)
        return get_pipeline(service, session)

    vars(with_stage)["without_agent"] = get_pipeline
    return with_stage


class AgentStage(ConfidenceMatcherPipeline):
    """A level that once waited in vain still asks, but waits no more until the skill is heard."""

    def __init__(self, bus: Any = None, config: dict[str, Any] | None = None) -> None:
        super().__init__(bus, config)
        self._awaited = set(PATIENCE if NEARBY else ())
        self._inboxes: dict[str, SimpleQueue[bool]] = {}
        self.bus.on(CLAIM_TOLD, self._on_reply)
        self.bus.on("detach_skill", self._on_unloaded)
        self.bus.emit(Message(CLAIM_ASKED))

    def match_high(self, utterances: list[str], lang: str, message: Message) -> Any:
        return self._match("high", utterances, lang, message)

    def match_medium(self, utterances: list[str], lang: str, message: Message) -> Any:
        return self._match("medium", utterances, lang, message)

    def match_low(self, utterances: list[str], lang: str, message: Message) -> None:
        """What is left by then comes to the skill as a fallback."""

    def shutdown(self) -> None:
        self.bus.remove(CLAIM_TOLD, self._on_reply)
        self.bus.remove("detach_skill", self._on_unloaded)

    def _match(
        self, level: str, utterances: list[str], lang: str, message: Message
    ) -> IntentHandlerMatch | None:
        mark = uuid.uuid4().hex
        inbox = self._inboxes[mark] = SimpleQueue()
        asked = {"id": mark, "level": level, "utterances": utterances, "lang": lang}
        patience = PATIENCE[level] if level in self._awaited else 0
        try:
            self._ask(message.forward(CLAIM_ASKED, asked), level)
            claimed = inbox.get(timeout=patience)
        except Empty:
            claimed = False
            if patience:
                self._awaited.discard(level)
        finally:
            del self._inboxes[mark]
        # With usage metrics on, core uploads a match's words. The skill reads the message's own.
        return IntentHandlerMatch(_HANDLER, {}, SKILL_ID, utterance="") if claimed else None

    def _ask(self, question: Message, level: str) -> None:
        # A follow-up is judged by the bus's earlier messages, so that question stays in line.
        if level == "high" and (answer := NEARBY.get(self.bus)):
            ask = threading.Thread(target=lambda: self._on_reply(answer(question)), name="claim")
            ask.daemon = True
            ask.start()
        else:
            self.bus.emit(question)

    def _on_reply(self, message: Message) -> None:
        self._awaited.update(PATIENCE)
        place_stage(True)
        if inbox := self._inboxes.get(str(message.data.get("id"))):
            inbox.put(message.data.get("claimed") is True)

    def _on_unloaded(self, message: Message) -> None:
        if message.data.get("skill_id") == SKILL_ID:
            self._awaited.clear()
            place_stage(False)
