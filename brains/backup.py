"""Several brains as one: the first to answer wins, and one that failed is rested."""

import logging
import time
from collections.abc import Generator, Sequence

from ovos_skill_agent.agent.brain import (
    Beginnings,
    Brain,
    BrainState,
    ReplyPiece,
    Request,
    Restart,
    Text,
)
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Reason, TurnError
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.profile import Profile

log = logging.getLogger(__name__)

REST_SECONDS = 60


class BackupChain(Brain):
    has_backup = True

    def __init__(self, brains: Sequence[Brain]) -> None:
        self.brains = brains
        self.name = " or ".join(brain.name for brain in brains)
        self._rested_until: dict[Brain, float] = {}

    @property
    def state(self) -> BrainState:
        return self._in_order()[0].state

    @property
    def profile(self) -> Profile:
        return self._in_order()[0].profile

    def introduce(self, cancel: Cancellation) -> None:
        self._in_order()[0].introduce(cancel)

    def start(self, openings: Beginnings) -> None:
        for brain in self.brains:
            brain.start(openings)

    def read_ahead(self, coming: Beginnings) -> None:
        self._in_order()[0].read_ahead(coming)

    def reply(self, request: Request, cancel: Cancellation) -> Generator[ReplyPiece, None, None]:
        brains = self._in_order()[request.passed_on :]
        for brain in brains:
            try:
                answered = False
                for piece in brain.reply(request, cancel):
                    said = isinstance(piece, Text) and piece.text.strip()
                    answered = answered or bool(said) or isinstance(piece, ToolCall)
                    yield piece
                # After a tool's result, an empty reply only means that there is no more to say.
                if answered or brain is brains[-1] or request.messages[-1].role == "tool":
                    self._rested_until.pop(brain, None)
                    return
                raise TurnError(Reason.NO_ANSWER, f"{brain.name}: the reply was empty")
            except TurnError as error:
                if error.reason not in (Reason.TOO_LONG, Reason.NO_ANSWER):
                    self._rested_until[brain] = time.monotonic() + REST_SECONDS
                if brain is brains[-1]:
                    raise
                yield Restart(error)
                log.warning("Trying the next brain: %s", error)

    def close(self) -> None:
        for brain in self.brains:
            brain.close()

    def _in_order(self) -> list[Brain]:
        """Those that are resting or still loading come last, since one is better than none."""
        now = time.monotonic()

        def rank(brain: Brain) -> tuple[bool, bool, bool]:
            state = brain.state
            resting = self._rested_until.get(brain, 0) > now
            return state is BrainState.DOWN, resting, state is not BrainState.READY

        return sorted(self.brains, key=rank)
