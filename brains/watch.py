"""What is wrong with a brain, kept so that its owner can be told."""

from collections.abc import Collection, Generator

from ovos_skill_agent.agent.brain import ReplyPiece, Thought
from ovos_skill_agent.agent.errors import Reason, TurnError
from ovos_skill_agent.brains.backend import Backend
from ovos_skill_agent.brains.dialect import Dialect
from ovos_skill_agent.brains.openai import OpenAIBackend

_OF_ONE_QUESTION = (Reason.TOO_LONG, Reason.NO_ANSWER, Reason.CUT_OFF)
_OF_THE_LINE = (Reason.UNREACHABLE, Reason.CERTIFICATE)


class Watch:
    def __init__(self, backend: Backend, model: str) -> None:
        self.listed: tuple[str, ...] = ()
        """The server's models, at the last look."""
        self._backend, self._model = backend, model
        self._failure: TurnError | None = None
        self._sight: TurnError | None = None
        self._has_answered = False

    @property
    def trouble(self) -> TurnError | None:
        return self._failure or self._sight

    def over(self, pieces: Generator[ReplyPiece, None, None]) -> Generator[ReplyPiece, None, None]:
        try:
            for piece in pieces:
                if not isinstance(piece, Thought):
                    self._failure, self._sight, self._has_answered = None, None, True
                yield piece
        except TurnError as error:
            if error.reason not in _OF_ONE_QUESTION:
                # A copy, since the error's traceback holds the whole conversation.
                self._failure = TurnError(error.reason, str(error))
            raise
        finally:
            pieces.close()

    def look(self) -> None:
        """Ask a server for its models. That costs nothing, and tells it nothing. May block."""
        if not isinstance(self._backend, OpenAIBackend):
            return
        try:
            sight = self._judge(self._backend.look())
        except TurnError as error:
            sight = TurnError(error.reason, str(error))
        # A key may be barred from the list alone, and a model may go by a name that is not in it.
        outranked = sight and self._has_answered and sight.reason not in _OF_THE_LINE
        self._sight = None if outranked else sight

    def _judge(self, shown: Dialect) -> TurnError | None:
        was_listed, self.listed = is_among(self._model, self.listed), tuple(shown.models)
        is_listed = is_among(self._model, self.listed)
        mended = [*_OF_THE_LINE, *([Reason.UNKNOWN_MODEL] * (is_listed > was_listed))]
        if (failure := self._failure) and failure.reason in mended:
            self._failure = None
        if not self._model:
            return TurnError(Reason.NO_MODEL, self._backend.name) if shown.needs_a_choice else None
        # llama.cpp answers to any name.
        if self.listed and not is_listed and shown.kind != "llamacpp":
            return TurnError(Reason.UNKNOWN_MODEL, self._backend.name)
        return None


def is_among(model: str, listed: Collection[str]) -> bool:
    """Also as Ollama and Gemini spell it."""
    return any(name in listed for name in (model, f"{model}:latest", f"models/{model}"))
