"""The latest turns, for the page's History. They are held in memory only."""

import json
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import count, pairwise
from typing import Any

from ovos_skill_agent.agent.events import Event, Failed, Routed, ToolCalled, ToolResult
from ovos_skill_agent.agent.results import encodable
from ovos_skill_agent.agent.route import By
from ovos_skill_agent.agent.run import Run

KEPT_TURNS = 50
_VALUE_CHARS = 1_000
_SAID_CHARS = 8_000
_MOST_CALLS = 30
_numbers = count(1)


class Spent(StrEnum):
    """Where a turn's time goes."""

    reading = "Reading"
    model = "Model"
    tools = "Tools"
    waiting = "Waiting for a reply"
    speaking = "Speaking"


@dataclass
class NotedCall:
    name: str
    arguments: str
    result: str | None = None
    """None until it has returned."""
    failed: bool = False


@dataclass(eq=False)
class Record:
    """One thread writes it, while any may read it."""

    heard: str
    lang: str
    speaker: str
    number: int = field(default_factory=lambda: next(_numbers))
    at: float = field(default_factory=time.time)
    routes: list[Routed] = field(default_factory=list)
    calls: list[NotedCall] = field(default_factory=list)
    said: list[str] = field(default_factory=list)
    replies: dict[int, bool] = field(default_factory=dict)
    """Whether a question got its yes, by how much had been said by then."""
    cause: str = ""
    """Of a failure."""
    outcome: str = ""
    """Empty while the turn goes on."""
    is_private: bool = False
    """It holds a code, or is a call for help."""
    marks: list[tuple[Spent, float]] = field(
        default_factory=lambda: [(Spent.reading, time.monotonic())]
    )

    def follow(self, run: Run) -> Iterator[Event]:
        """The run's events, noted as they pass."""
        work = Spent.reading
        for event in run:
            self.is_private |= run.turn.is_secret or run.route.by is By.care
            self._note(event)
            if isinstance(event, Routed | ToolCalled | ToolResult):
                is_calling = any(call.result is None for call in self.calls)
                work = Spent.model if run.route.by is By.model and not is_calling else Spent.tools
            self._enter(work)
            with self.spending(Spent.speaking):
                yield event

    @contextmanager
    def spending(self, on: Spent) -> Iterator[None]:
        before = self.marks[-1][0]
        self._enter(on)
        try:
            yield
        finally:
            self._enter(before)

    def say(self, text: str) -> None:
        if sum(map(len, self.said)) < _SAID_CHARS:
            self.said.append(_cut(text, _SAID_CHARS))

    def replied(self, agreed: bool) -> None:
        self.replies[len(self.said)] = agreed

    def stretches(self) -> list[tuple[list[str], bool | None]]:
        """What was said, cut at each reply, with that reply."""
        replies = dict(self.replies)
        cuts = pairwise(sorted({0, *replies, len(self.said)}))
        return [(self.said[start:end], replies.get(end)) for start, end in cuts]

    def seconds(self) -> dict[Spent, float]:
        marks = [*self.marks, *([] if self.outcome else [(Spent.reading, time.monotonic())])]
        spent = dict.fromkeys(Spent, 0.0)
        for (on, since), (_, until) in pairwise(marks):
            spent[on] += until - since
        return spent

    def without_words(self) -> "Record":
        calls = [replace(one, arguments="", result=one.result and "") for one in self.calls]
        return replace(self, heard="", said=[], replies={}, cause="", calls=calls)

    def _enter(self, on: Spent) -> None:
        if on is not self.marks[-1][0]:
            self.marks.append((on, time.monotonic()))

    def _note(self, event: Event) -> None:
        match event:
            case Routed():
                self.routes.append(event)
            case ToolCalled(name, arguments) if len(self.calls) < _MOST_CALLS:
                self.calls.append(NotedCall(_cut(name), _text(dict(arguments))))
            case ToolResult(name, result, error):
                waiting = (one for one in self.calls if one.name == name and one.result is None)
                if call := next(waiting, None):
                    call.result, call.failed = _text(error or result), bool(error)
            case Failed(message=message):
                self.cause = _cut(message)


class Journal:
    def __init__(self) -> None:
        self._records: deque[Record] = deque(maxlen=KEPT_TURNS)
        self._lock = threading.Lock()

    def begin(self, heard: str, lang: str, speaker: str) -> Record:
        record = Record(_cut(heard), _cut(lang, 20), _cut(speaker, 100))
        with self._lock:
            self._records.append(record)
        return record

    def end(self, record: Record, outcome: str) -> None:
        record.marks.append((Spent.reading, time.monotonic()))
        # The router marks only a code that is to be remembered or recalled.
        if not record.routes or any(map(str.isdigit, record.heard)):
            from ovos_skill_agent.toolboxes.memory.statements import statement

            record.is_private |= statement(record.heard, record.lang).is_secret
        with self._lock:
            record.outcome = outcome
            if record.is_private and record in self._records:
                self._records[self._records.index(record)] = record.without_words()

    def latest(self) -> list[Record]:
        """Newest first."""
        with self._lock:
            records = list(reversed(self._records))
        return [one.without_words() if one.is_private else one for one in records]

    def clear(self) -> None:
        with self._lock:
            self._records.clear()


def _text(value: Any) -> str:
    is_text = isinstance(value, str)
    return _cut(value if is_text else json.dumps(value, ensure_ascii=False, default=str))


def _cut(text: str, most: int = _VALUE_CHARS) -> str:
    return encodable(text if len(text) <= most else f"{text[:most]}…")
