"""Whose a bus message is, what belongs to a session, and the one rule by which it is dropped."""

import math
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from ovos_skill_agent.agent import limits
from ovos_skill_agent.places import SKILL_ID

T = TypeVar("T")
LOCAL_SESSION = "default"
UTTERANCES = ("recognizer_loop:utterance", "ovos.utterance.handle")
NAMELESS = f"{SKILL_ID}.nameless"
"""The session of messages that name none, and their mark once core has called them "default"."""


def session_id(message: Any) -> str:
    """OVOS also calls a session "default" that has no name, or that HiveMind has let in as such."""
    session = message.context.get("session")
    name = session.get("session_id") if isinstance(session, dict) else None
    if isinstance(name, str) and name not in ("", LOCAL_SESSION):
        return name
    if peer := message.context.get("peer"):
        return f"peer {peer}"
    is_own = (session is None or name == LOCAL_SESSION) and NAMELESS not in message.context
    return LOCAL_SESSION if is_own else NAMELESS


class Sessions(Generic[T]):
    """One value for each session, for any thread.

    A value goes once it has been idle for `ttl` seconds, or when it is the oldest of more than
    `limits.SESSIONS`. It is idle from its last `put` or from `used_until(value)`, whichever is
    later, on the clock of `time.monotonic`. While that is infinite, it never goes.
    """

    def __init__(
        self, ttl: float = math.inf, used_until: Callable[[T], float] = lambda value: 0.0
    ) -> None:
        self.ttl = ttl
        self._used_until = used_until
        self._lock = threading.Lock()
        self._entries: dict[Hashable, tuple[T, float]] = {}

    def get(self, session: Hashable) -> T | None:
        entry = self._entries.get(session)
        return entry[0] if entry and self._idle_seconds(*entry) <= self.ttl else None

    def put(self, session: Hashable, value: T) -> T:
        with self._lock:
            self._entries.pop(session, None)
            self._evict(limits.SESSIONS - 1)
            self._entries[session] = value, time.monotonic()
        return value

    def pop(self, session: Hashable) -> T | None:
        with self._lock:
            value = self.get(session)
            self._entries.pop(session, None)
        return value

    def values(self) -> list[T]:
        with self._lock:
            self._evict(limits.SESSIONS)
            return [value for value in map(self.get, self._entries) if value is not None]

    def _idle_seconds(self, value: T, put_at: float) -> float:
        since = max(put_at, self._used_until(value))
        return time.monotonic() - since

    def _evict(self, most: int) -> None:
        gone: list[Hashable] = []
        for session, entry in self._entries.items():
            if (idle := self._idle_seconds(*entry)) == -math.inf:
                continue
            if idle <= self.ttl and len(self._entries) - len(gone) <= most:
                break  # the rest are younger, so that a question need not visit them all
            gone.append(session)
        for session in gone:
            del self._entries[session]
