"""Send a message, and hear only what follows from it."""

import queue
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ovos_bus_client.message import Message

from ovos_skill_agent.agent.cancel import Cancellation

INTENT_REPLY = "intent.service.intent.reply"
SPEAK = "speak"
AWAITS_ANSWER = "skill.converse.get_response.enable"
HANDLER_DONE = "mycroft.skill.handler.complete"
HANDLER_FAILED = "mycroft.skill.handler.error"
_TOPICS = (INTENT_REPLY, SPEAK, AWAITS_ANSWER, HANDLER_DONE, HANDLER_FAILED)
_MARK = "agent_exchange"

Receive = Callable[[float], Message | None]
"""Waits that many seconds for the next message. Raises Cancelled on a stop."""


class Exchanges:
    """OVOS copies a message's context into all that it causes, so a mark there sorts them."""

    def __init__(self, bus: Any) -> None:
        self.bus = bus
        self._inboxes: dict[str, queue.SimpleQueue[Message | None]] = {}
        # The alpha channel cannot remove a handler that "speak" shares with another topic.
        self._handlers = {topic: partial(self._sort) for topic in _TOPICS}
        for topic, handler in self._handlers.items():
            bus.on(topic, handler)

    @contextmanager
    def send(self, message: Message, cancel: Cancellation) -> Iterator[Receive]:
        mark = message.context[_MARK] = uuid.uuid4().hex
        inbox = self._inboxes[mark] = queue.SimpleQueue()

        def receive(seconds: float) -> Message | None:
            try:
                received = inbox.get(timeout=max(seconds, 0))
            except queue.Empty:
                received = None
            cancel.check()
            return received

        try:
            with cancel.on_cancel(lambda: inbox.put(None)):
                cancel.check()
                self.bus.emit(message)
                yield receive
        finally:
            del self._inboxes[mark]

    def close(self) -> None:
        for topic, handler in self._handlers.items():
            self.bus.remove(topic, handler)

    def _sort(self, message: Message) -> None:
        if inbox := self._inboxes.get(str(message.context.get(_MARK))):
            inbox.put(message)
