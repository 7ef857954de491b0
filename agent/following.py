"""How many earlier turns a small model is shown. Each that it has not just read costs seconds."""

import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path

from ovos_skill_agent.agent.history import Turn
from ovos_skill_agent.agent.profile import SMALL
from ovos_skill_agent.understanding import kinds
from ovos_skill_agent.understanding.embedder import Embedder

_EXAMPLES = Path(kinds.__file__).with_name("follow_ups.txt")
_STAND_ALONE = ("fact", "explain", "evaluate_expression", "unit_convert", "days_until")
_FOLLOWS = "follows"
_POSSIBLE = 0.02
"""Low, since to miss a follow-up gives a wrong answer, and to see one too many only a slow one."""
_IN_SHORT = 2


class FollowUps:
    def __init__(self, embedder: Embedder, examples: Mapping[str, Sequence[str]]) -> None:
        alone = [
            one for label in examples if label.startswith(_STAND_ALONE) for one in examples[label]
        ]
        self._classifier = kinds.Classifier(embedder, {**kinds.read_requests(_EXAMPLES), "": alone})
        self._in_mind: weakref.WeakKeyDictionary[Turn, tuple[Sequence[str], int]]
        self._in_mind = weakref.WeakKeyDictionary()
        """The turn that the model has read last, with its job's tools and how many turns in all."""

    def turns_for(self, text: str, leans_back: bool, job: Sequence[str], last: Turn | None) -> int:
        """What the model still has in its cache is free, so it is shown whatever is asked."""
        tools, turns = self._in_mind.get(last, (None, 0)) if last else (None, 0)
        if tools == job:
            return turns
        follows = leans_back or self._classifier.weigh(text)[_FOLLOWS] >= _POSSIBLE
        return _IN_SHORT * follows

    def has_read(self, turn: Turn, job: Sequence[str], earlier: int) -> int:
        """How many turns its follow-up gets. They are cut in steps, since a cut voids the cache."""
        turns = _IN_SHORT if earlier == SMALL.history_turns else earlier + 1
        self._in_mind = weakref.WeakKeyDictionary({turn: (job, turns)})
        return turns
