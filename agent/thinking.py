"""A turn's requests to the brain, and the reading of its replies."""

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.brain import Odds, Request, Restart, Text, Thought
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Reason, TurnError
from ovos_skill_agent.agent.events import Event, Usage
from ovos_skill_agent.agent.instructions import remembered
from ovos_skill_agent.agent.messages import Message, ToolCall, user
from ovos_skill_agent.agent.profile import Profile
from ovos_skill_agent.agent.scope import Scope
from ovos_skill_agent.agent.showing import Showing
from ovos_skill_agent.agent.speech import Speech
from ovos_skill_agent.speech.sentences import SentenceStream


@dataclass(frozen=True)
class Reply:
    text: str
    thought: str = ""
    calls: tuple[ToolCall, ...] = ()
    odds: tuple[Odds, ...] = ()

    @property
    def message(self) -> Message:
        return Message("assistant", self.text, self.calls)


class Thinking:
    def __init__(self, scope: Scope, speech: Speech, showing: Showing) -> None:
        self._scope, self._speech, self._showing = scope, speech, showing
        self.usage = Usage()

    def reply(
        self,
        messages: Sequence[Message],
        speak: bool,
        aids: Mapping[str, Any] | None,
        how: Mapping[str, Any],
    ) -> Generator[Event, None, Reply]:
        """It asks again without a history that is too long, and once more after an empty reply."""
        scope = self._scope

        @cache
        def made_for(profile: Profile) -> Request:
            base = replace(self._showing.request(messages), refit=request, **how)
            return replace(base, **aids) if aids and profile.is_guided else base

        def request(profile: Profile) -> Request:
            scope.profile = profile
            return made_for(profile)

        def ask() -> Generator[Event, None, Reply]:
            return self._read(request(scope.profile), speak, aided=aids is not None)

        try:
            reply = yield from ask()
        except TurnError as error:
            if error.reason is not Reason.TOO_LONG or not scope.history:
                raise
            scope.history = []
            made_for.cache_clear()
            reply = yield from ask()
        if not reply.text and not reply.calls and scope.turn.last_success is None:
            reply = yield from ask()
        return reply

    def _read(self, request: Request, speak: bool, aided: bool) -> Generator[Event, None, Reply]:
        entries = len(self._scope.turn.entries)
        stream = SentenceStream(self._scope.asker.lang)
        text: list[str] = []
        thought: list[str] = []
        calls: list[ToolCall] = []
        odds: list[Odds] = []
        with closing(self.pieces(request, self._scope.cancellation)) as pieces:
            for piece in pieces:
                speak |= aided and not self._scope.profile.is_guided
                if isinstance(piece, Text):
                    text.append(piece.text)
                    if speak:
                        yield from self._speech.speak_vetted(stream.feed(piece.text))
                    elif request.one_sentence and list(stream.feed(piece.text)):
                        break
                    if speak and self._speech.is_silenced:
                        break
                elif isinstance(piece, Odds):
                    odds.append(piece)
                elif isinstance(piece, Thought):
                    thought.append(piece.text)
                elif isinstance(piece, ToolCall):
                    calls.append(piece)
                elif len(self._scope.turn.entries) > entries:
                    raise piece.cause
                else:
                    stream = SentenceStream(self._scope.asker.lang)
                    text, thought, calls, odds = [], [], [], []
        if speak:
            yield from self._speech.speak_vetted(stream.flush())
        allowed = calls[: limits.CALLS_PER_REPLY] if request.may_call else []
        return Reply("".join(text).strip(), "".join(thought).strip(), tuple(allowed), tuple(odds))

    def aside(
        self, system_prompt: str, text: str, cancel: Cancellation, hear: Callable[[Text], None]
    ) -> str:
        """A tool's own question to the brain, outside the conversation."""
        text = "\n".join(
            [text, remembered(self._scope.background)] if self._scope.background else [text]
        )
        request = Request(
            system_prompt,
            messages=[user(text)],
            timeout=self._scope.agent.timeout,
            asker=self._scope.asker,
        )
        parts: list[str] = []
        for piece in self.pieces(request, cancel):
            hear(piece if isinstance(piece, Text) else Text(""))
            if isinstance(piece, Text):
                parts.append(piece.text)
            elif isinstance(piece, Restart) and parts:
                raise piece.cause
        return "".join(parts).strip()

    def pieces(
        self, request: Request, cancel: Cancellation
    ) -> Generator[Text | Thought | ToolCall | Restart | Odds, None, None]:
        cancel.check()
        if self._scope.agent.brain is None:
            raise TurnError(Reason.NO_BRAIN, self._scope.agent.why_no_brain)
        if self.usage.requests >= limits.BRAIN_REQUESTS_PER_TURN:
            raise TurnError(Reason.NO_ANSWER, f"no answer after {self.usage.requests} requests")
        self.usage += Usage(requests=1)
        with closing(self._scope.agent.brain.reply(request, cancel)) as pieces:
            for piece in pieces:
                if isinstance(piece, Usage):
                    self.usage += piece
                else:
                    yield piece
