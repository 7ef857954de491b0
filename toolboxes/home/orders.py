"""An order, the phrases of its target, and the devices that they come to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.index import Keys, without_room
from ovos_skill_agent.toolboxes.home.words import (
    ASPECT,
    KIND,
    NAME,
    Tagged,
    has,
)

ACT, LOOK = "home", "home_state"
TARGET_TAGS = frozenset({NAME, "all", "any", "except", "and", "here", "house", "it", "thing"})


@dataclass(frozen=True)
class Order:
    action: str
    target: str = ""
    amount: Amount = Amount()
    items: str = ""

    def arguments(self) -> dict[str, str]:
        value = self.items or str(self.amount)
        return {"action": self.action, "target": self.target} | ({"value": value} if value else {})


@dataclass(frozen=True)
class Scene:
    """What the words leave unsaid."""

    room: str = ""
    last: tuple[str, ...] = ()
    """What "it" means."""
    among: tuple[str, ...] = ()
    """The choices, if this answers "which one?"."""


@dataclass(frozen=True)
class Targets:
    ids: tuple[str, ...] = ()
    trouble: str = ""
    """A row of home_replies.list. With one, nothing may be touched."""
    choices: tuple[str, ...] = ()
    """The devices that the trouble is about."""
    keys: Keys = frozenset()
    is_plural: bool = False
    left_out: tuple[str, ...] = ()
    """Switches that "everything" does not reach."""


@dataclass
class Phrase:
    words: list[Tagged] = field(default_factory=list)

    @property
    def keys(self) -> Keys:
        return without_room(word.key for word in self.words if word.has(NAME))

    @property
    def nouns(self) -> list[Tagged]:
        return [word for word in self.words if word.has(NAME) and word.key[0] in (KIND, ASPECT)]

    def has(self, *tags: str) -> bool:
        return has(self.words, *tags)


def phrases_of(words: Sequence[Tagged]) -> list[Phrase]:
    phrases = [Phrase()]
    for word in words:
        if word.has("and"):
            phrases.append(Phrase())
        else:
            phrases[-1].words.append(word)
    named = [one for one in phrases if one.has(*TARGET_TAGS - {"all"})]
    return named or [one for one in phrases if one.has("all")]  # "each and all the fans" is no more


def with_all_shared(phrases: list[Phrase]) -> list[Phrase]:
    """ "All the lights and fans in the den" are all its lights and all its fans."""
    if len(phrases) != 2 or has(phrases[1].words[:1], "the", "all") or not phrases[0].has("all"):
        return phrases
    first, second = (one.words for one in phrases)
    if not phrases[0].nouns or not any(one.plural for one in phrases[1].nouns):
        return phrases
    start = next((at for at, word in enumerate(second) if word.has("in", "of")), len(second))
    place = [] if has(first, "in", "of") else second[start:]
    return [Phrase(first + place), Phrase([*(one for one in first if one.has("all")), *second])]
