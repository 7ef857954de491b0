"""What is wrong with a brain, kept so that its owner can be told."""

import math
import time
from collections.abc import Collection, Generator

from ovos_skill_agent.agent.brain import ReplyPiece, Text
from ovos_skill_agent.agent.errors import Reason, TurnError
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.brains.backend import Backend
from ovos_skill_agent.brains.dialect import Dialect
from ovos_skill_agent.brains.openai import OpenAIBackend
from ovos_skill_agent.brains.refusals import NoModelServer

_OF_ONE_QUESTION = (Reason.TOO_LONG, Reason.NO_ANSWER, Reason.CUT_OFF)
_OF_THE_LINE = (Reason.UNREACHABLE, Reason.CERTIFICATE)
_LONG_LIST = 50
_REST_OF_A_BAD_KEY, _REST_OF_A_LONG_LIST = 600, 3600


class Watch:
    def __init__(self, backend: Backend, model: str) -> None:
        self.listed: tuple[str, ...] = ()
        """The server's models, at the last look."""
        self.has_no_model = False
        """It has a list, and nothing in it to talk to."""
        self._backend, self._model = backend, model
        self._failure: TurnError | None = None
        self._sight: TurnError | None = None
        self._has_answered = self._was_sound = False
        self._looked_at = -math.inf

    @property
    def trouble(self) -> TurnError | None:
        sight = self._sight
        is_the_cause = sight and (isinstance(sight, NoModelServer) or sight.reason in _OF_THE_LINE)
        return sight if is_the_cause else self._failure or sight

    def over(self, pieces: Generator[ReplyPiece, None, None]) -> Generator[ReplyPiece, None, None]:
        try:
            for piece in pieces:
                if isinstance(piece, ToolCall) or (isinstance(piece, Text) and piece.text):
                    self._failure, self._sight, self._has_answered = None, None, True
                yield piece
        except TurnError as error:
            if error.reason not in _OF_ONE_QUESTION:
                # A copy, since the error's traceback holds the whole conversation.
                self._failure = TurnError(error.reason, str(error))
            raise
        finally:
            pieces.close()

    def look(self, *, asked: bool = True) -> None:
        """Ask a server for its models. That costs nothing, and tells it nothing. May block."""
        if not isinstance(self._backend, OpenAIBackend) or (not asked and self._rests()):
            return
        self._looked_at, failure = time.monotonic(), self._failure
        try:
            shown = self._backend.look()
            # A provider shows its list to anyone, whatever the key.
            is_in_doubt = not shown.has_a_list or len(shown.models) > _LONG_LIST
            was_refused = failure and failure.reason is Reason.UNAUTHORIZED
            if was_refused or (is_in_doubt and (self._was_sound or not self._has_answered)):
                self._backend.knock()
            sight = self._judge(shown, failure)
        except TurnError as error:
            kind = NoModelServer if isinstance(error, NoModelServer) else TurnError
            sight = kind(error.reason, str(error))
        if sight and self._was_sound:
            self._has_answered = False  # the server is no longer the one that answered
        self._was_sound = not sight
        # A key may be barred from the list alone, and a model may go by a name that is not in it.
        outranked = sight and self._has_answered and sight.reason not in _OF_THE_LINE
        self._sight = None if outranked else sight

    def _rests(self) -> bool:
        """A server may ban whoever keeps trying a bad key, and a long list is a megabyte."""
        idle = time.monotonic() - self._looked_at
        if self._sight and self._sight.reason is Reason.UNAUTHORIZED:
            return idle < _REST_OF_A_BAD_KEY
        return not self.trouble and len(self.listed) > _LONG_LIST and idle < _REST_OF_A_LONG_LIST

    def _judge(self, shown: Dialect, failure: TurnError | None) -> TurnError | None:
        was_listed, self.listed = self._is_served(), tuple(shown.models)
        mended = [*_OF_THE_LINE]
        mended += [Reason.UNKNOWN_MODEL, Reason.NO_MODEL] * (self._is_served() > was_listed)
        if failure and failure is self._failure and failure.reason in mended:
            self._failure = None
        # What a look found wrong is why a question failed, also while this look was under way.
        latest, seen = self._failure, self._sight
        if latest and seen and latest.reason in (seen.reason, Reason.SERVER):
            self._failure = None
        self.has_no_model = shown.has_a_list and not shown.chat_models
        if self.has_no_model:
            return TurnError(Reason.UNKNOWN_MODEL, self._backend.name)
        if not self._model:
            return TurnError(Reason.NO_MODEL, self._backend.name) if shown.needs_a_choice else None
        # llama.cpp answers to any name.
        if self.listed and not self._is_served() and shown.kind != "llamacpp":
            return TurnError(Reason.UNKNOWN_MODEL, self._backend.name)
        return None

    def _is_served(self) -> bool:
        return is_among(self._model, self.listed) if self._model else bool(self.listed)


def is_among(model: str, listed: Collection[str]) -> bool:
    """Also as Ollama and Gemini spell it."""
    return any(name in listed for name in (model, f"{model}:latest", f"models/{model}"))
