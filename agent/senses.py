"""What a toolbox offers so that an act can depend on what it sees, or wait for it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.understanding.unaccounted import Known

Sight = Mapping[str, bool | None]
"""For each thing that a fact is about, whether it is so. None if nobody can tell."""


@dataclass(frozen=True)
class Fact:
    """Something that is so or not: "a window is open"."""

    pinned: str
    """Its toolbox's own notation, which means the same in any agent, language and room."""
    needs_all: bool = True
    """Of its things. Otherwise one is enough."""
    is_event: bool = False
    """It was said as a change, such as "opens", so being so already does not count."""
    is_awaited: bool = False
    """People wait for it even if they say "if", as for rain."""
    settles: int = 0
    """The seconds for which it must hold before a change is believed."""
    about: tuple[str, ...] = ()
    """What "it" may mean after it, as the toolbox notes that in the dialogue."""
    toolbox: str = ""


class Unclear(Exception):
    """Why a condition cannot be used, for the listener. Empty if it was just not understood."""

    def __init__(self, said: str = "", *, asks: bool = False, is_ours: bool = True) -> None:
        """`asks`: it is a question. `is_ours`: the words can mean nothing but what we see."""
        super().__init__(said)
        self.said, self.asks, self.is_ours = said, asks, is_ours


class Senses(Protocol):
    def read(self, words: str, context: Any, waits: bool, answer: str) -> Fact | None:
        """At once, changing nothing. Every word must have its part. May raise Unclear.

        `context` is a ToolContext. `waits` unless it follows a plain "if". `answer` is the reply to
        a question of its own.
        """

    def known(self, text: str, call: ToolCall, context: Any) -> Known | None:
        """Its own words in the request for a call just prepared. None if that takes free text."""

    def catch_up(self, lang: str) -> None:
        """Block until `look` is of this moment. Raises Unclear if it cannot be."""

    def look(self, fact: Fact) -> Sight:
        """At once, from any thread."""

    def name(self, fact: Fact, lang: str, waits: bool) -> str:
        """As it stands after "if", or with `waits` after "when". Raises Unclear for no fact."""

    def tell(self, fact: Fact, things: Collection[str], lang: str) -> str:
        """How those of its things are now, in sentences that hold no outside text."""

    def watch(self, on_change: Callable[[str], None]) -> Callable[[], None]:
        """Pass each thing as it changes, while `look` shows that change. Gives what ends this."""

    def as_left(self, act: Mapping[str, Any], back: Mapping[str, Any]) -> dict[str, Any]:
        """Just after an act, given with its way back: how it has left things, as JSON data."""

    def untouched(self, back: Mapping[str, Any], left: Mapping[str, Any]) -> Mapping[str, Any]:
        """The way back for only those things that nobody has changed since. Empty for none."""
