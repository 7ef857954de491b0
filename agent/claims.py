"""What a toolbox makes of an utterance. The router picks among these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum

from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.speech.words import Span


class Sure(IntEnum):
    """How sure it is that an utterance is for this toolbox, or for the agent at all."""

    HELPS = 0
    """Its tools may be needed beside others, as a conversion inside a sum."""
    CAN = 1
    """It can serve this, and so might another skill."""
    SHOULD = 2
    """Unless a skill's own intent matches. The words must not reach those that go online."""
    MUST = 3
    """No other skill may have it."""


@dataclass(frozen=True)
class Claim:
    sure: Sure
    reason: str
    """A few words in English, such as "a plain command". Never the user's own, nor a memory."""
    calls: tuple[ToolCall, ...] = ()
    """All that the utterance asks for, if every word is accounted for, in its order."""
    tools: tuple[str, ...] = ()
    """Otherwise: a look that has the answer, or an act that the words ask for."""
    briefing: str = ""
    """What a small model needs to know to write a call of this toolbox."""
    binds: bool = False
    """The calls are made for a capable model too, and also after a "don't". They are no aid, but
    the answer to our own question, a correction, a taking back, or a matter of safety."""
    replaces: bool = False
    """The calls correct the last request, whose deeds are undone."""
    is_in_doubt: bool = False
    """The words may mean something else, so the calls need a yes, trusted or not."""
    finds_nothing: bool = False
    """The calls name what the toolbox does not have. Another skill might."""
    covers: Span | None = None
    """The words that the calls stand for, where they hold a message or a title. Only the words
    around them can be a time or a condition."""
    vet: Callable[[str], str] | None = None
    """For each sentence that any model writes: the same, or what is said in its place."""
    is_secret: bool = False
    """The utterance or its answer holds a code, so the turn is shown to no model afterwards."""


def surest(claims: Mapping[str, Claim]) -> Sure:
    return max((one.sure for one in claims.values()), default=Sure.HELPS)
