"""What a session's next words may lean on: "it", an open question, and what can be taken back."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ovos_skill_agent.agent.messages import ToolCall

LASTS_SECONDS = 600
_MOST_DEEDS = 100


@dataclass
class Exchange:
    """One request, and what came of it."""

    calls: list[ToolCall] = field(default_factory=list)
    """As prepared, and without the plan around them."""
    when: str = ""
    """The time that they were wanted for, as `read_when` reads it. Empty for now."""
    condition: str = ""
    until: str = ""
    """With `when`, the terms of the request, which also hold for a correction of it."""
    has_acted: bool = False
    replaces: bool = False
    """Its calls take the place of the last request's deeds."""
    is_courtesy: bool = False
    about: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    questions: dict[str, Any] = field(default_factory=dict)
    at: float = field(default_factory=time.monotonic)


@dataclass(frozen=True, eq=False)
class Deed:
    toolbox: str
    undo: ToolCall
    way_back: Any
    """Whatever the tool of `undo` needs beyond its arguments."""
    is_lasting: bool
    exchange: Exchange
    restores: bool = False
    """It brings back what its request has replaced, which only "undo" asks for."""


class Dialogue:
    """A toolbox notes things under its id while it serves a request, and finds them at the next."""

    def __init__(self, last: Exchange | None = None) -> None:
        self.now = Exchange()
        self._last = last or Exchange()
        self._deeds: list[Deed] = []
        self._is_aside = False

    @property
    def last(self) -> Exchange:
        return self._last if _is_recent(self._last) else Exchange()

    def move_on(self) -> None:
        """The request has been served.

        Only a lasting deed, such as an erasure, can still be undone once others have followed.
        So one "undo" too many brings back what was lost, and takes nothing away.
        """
        served, self.now = self.now, Exchange()
        served.at = time.monotonic()
        if served.calls or not served.is_courtesy:
            self._last = served
        if any(one.exchange is served for one in self._deeds):
            self._deeds = [one for one in self._deeds if one.is_lasting or one.exchange is served]
        self._deeds = [one for one in self._deeds[-_MOST_DEEDS:] if _is_recent(one.exchange)]

    def mention(self, toolbox: str, things: Iterable[Any]) -> None:
        self.now.about[toolbox] = tuple(things)

    def it(self, toolbox: str) -> tuple[Any, ...]:
        """What the toolbox mentioned last, unless the talk has turned to something else."""
        return self.now.about.get(toolbox, self.last.about.get(toolbox, ()))

    def ask(self, toolbox: str, question: Any) -> None:
        """`question` is whatever the toolbox needs to read the answer, such as the choices."""
        self.now.questions[toolbox] = question

    def question(self, toolbox: str) -> Any:
        return self.last.questions.get(toolbox)

    def did(
        self, toolbox: str, undo: ToolCall, way_back: Any = None, is_lasting: bool = False
    ) -> None:
        if not self._is_aside:
            self._deeds.append(Deed(toolbox, undo, way_back, is_lasting, self.now))
        elif is_lasting and any(one.exchange is self.now for one in self._deeds):
            self._deeds.append(Deed(toolbox, undo, way_back, False, self.now, restores=True))

    def deeds(self, toolbox: str = "") -> list[Deed]:
        """Those of the latest request that has any, the newest first."""
        own = [one for one in reversed(self._deeds) if toolbox in ("", one.toolbox)]
        latest = [one for one in own if one.exchange is own[0].exchange]
        return [one for one in latest if one.exchange is self.now or _is_recent(one.exchange)]

    def supposing(self, about: Mapping[str, tuple[Any, ...]]) -> "Dialogue":
        """A copy in which these have been mentioned, and whose changes are not kept."""
        copy = Dialogue(self._last)
        copy.now.about, copy._deeds = {**self.now.about, **about}, list(self._deeds)
        return copy

    @contextmanager
    def aside(self) -> Iterator[None]:
        """The calls and deeds that are noted meanwhile are not kept."""
        now, self._is_aside = self.now, True
        kept = list(now.calls), now.when, now.has_acted
        try:
            yield
        finally:
            (now.calls, now.when, now.has_acted), self._is_aside = kept, False

    def drop(self, deeds: Collection[Deed]) -> None:
        """They have been undone."""
        self._deeds = [one for one in self._deeds if one not in deeds]


def _is_recent(exchange: Exchange) -> bool:
    return time.monotonic() - exchange.at < LASTS_SECONDS
