"""One question, from start to `Done`. A loop only asks the run to think, call and say."""

import logging
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.brain import Request, Restart, Text, Thought
from ovos_skill_agent.agent.calls import Caller
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Cancelled, Reason, TurnError
from ovos_skill_agent.agent.events import Done, Event, Failed, Sentence, Usage
from ovos_skill_agent.agent.history import Conversation, Step
from ovos_skill_agent.agent.messages import Message, ToolCall, user
from ovos_skill_agent.agent.offer import Offer
from ovos_skill_agent.agent.permission import Approver
from ovos_skill_agent.agent.results import Outcome, encodable
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.agent.workers import wait_for
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.sentences import SentenceStream

if TYPE_CHECKING:
    from ovos_skill_agent.agent.agent import Agent

log = logging.getLogger(__name__)

ANSWER_NOW = "No more tools can be used. Say what you found, or that it did not work."

_places = threading.BoundedSemaphore(limits.TURNS_AT_ONCE)


@dataclass(frozen=True)
class Reply:
    text: str
    thought: str = ""
    calls: tuple[ToolCall, ...] = ()

    @property
    def message(self) -> Message:
        return Message("assistant", self.text, self.calls)


class Run:
    """Iterate it once for its events. `cancel` may be called from any thread."""

    def __init__(
        self,
        agent: "Agent",
        question: str,
        conversation: Conversation,
        asker: Asker,
        approve: Approver | None,
    ) -> None:
        self.agent = agent
        self.question = encodable(question)
        self.conversation = conversation
        self.asker = asker
        self.approve = approve
        self.cancellation = Cancellation()
        self.turn, self._history = conversation.begin(self.question[: limits.QUESTION_CHARS])
        self._caller = Caller(self)
        self._usage = Usage()
        self._recalled = ""
        self.allow_rounds(agent.max_iterations)

    def cancel(self) -> None:
        self.cancellation.cancel()

    def __iter__(self) -> Iterator[Event]:
        try:
            yield from self._answer()
        except Cancelled:
            if self.turn.heard is None:
                self.turn.heard = len(self.turn.sentences)
        except TurnError as error:
            log.error("No answer (%s): %s", error.reason, error)
            if not self.turn.answered_by_tools:
                yield self._failed(error)
        except Exception as error:
            log.exception("No answer: an unexpected error")
            yield self._failed(TurnError(Reason.INTERNAL, f"{type(error).__name__}: {error}"))
        yield Done(self.cancellation.cancelled, self._usage)

    @cached_property
    def offer(self) -> Offer:
        before = self.conversation.turns[-2:-1]
        used = [step.call.name for turn in before for step in turn.steps]
        return Offer(self.agent.catalog(self.asker.remote), self.question, self.asker.lang, used)

    def allow_rounds(self, rounds: int) -> None:
        """Begin a fresh budget of tool rounds, for a new attempt or step."""
        self._rounds_left = rounds
        self._repeats_left = limits.REPEATED_ROUNDS

    def think(
        self, messages: Sequence[Message], *, tools: bool = False, speak: bool = False, **how: Any
    ) -> Generator[Event, None, Reply]:
        """Ask the brain, after the system prompt and the history. `how` sets fields of Request.

        Once the budget is spent no tool is offered, so a reply without calls is sure to come.
        """
        if tools and (self._rounds_left <= 0 or self._repeats_left <= 0):
            tools, messages = False, [*messages, user(ANSWER_NOW)]
        base = self.agent.request(self.asker, self.offer)
        note = "\n".join(filter(None, [base.note, self._recalled]))
        request = replace(base, note=note, may_call=tools, **how)
        try:
            reply = yield from self._read(request, messages, speak)
        except TurnError as error:
            if error.reason is not Reason.TOO_LONG or not self._history:
                raise
            self._history = []
            reply = yield from self._read(request, messages, speak)
        if not reply.text and not reply.calls and self._last_success() is None:
            reply = yield from self._read(request, messages, speak)
        return reply

    def call(
        self, calls: Sequence[ToolCall], speak: bool = False
    ) -> Generator[Event, None, list[Outcome]]:
        """Run one round of calls. A failure is an outcome too, worded for the model.

        With `speak`, a result that is the answer and comes bit by bit is said as it comes.
        """
        self._rounds_left -= 1
        outcomes = yield from self._caller.call(calls, speak)
        self._repeats_left -= self._caller.all_repeated
        return outcomes

    def say(self, text: str) -> Iterator[Event]:
        """Speak text that is already whole."""
        stream = SentenceStream(self.asker.lang)
        yield from self.speak([*stream.feed(text), *stream.flush()])

    def speak(self, sentences: Iterable[str]) -> Iterator[Event]:
        for sentence in sentences:
            self.cancellation.check()
            if not self.turn.answered_by_tools:
                self.turn.entries.append(sentence)
                yield Sentence(sentence)

    def ask_aside(
        self, system_prompt: str, text: str, cancel: Cancellation, hear: Callable[[Text], None]
    ) -> str:
        """A tool's own question to the brain, outside the conversation."""
        request = Request(
            system_prompt, messages=[user(text)], timeout=self.agent.timeout, asker=self.asker
        )
        parts: list[str] = []
        for piece in self._pieces(request, cancel):
            hear(piece if isinstance(piece, Text) else Text(""))
            if isinstance(piece, Text):
                parts.append(piece.text)
            elif isinstance(piece, Restart) and parts:
                raise piece.cause
        return "".join(parts).strip()

    def _answer(self) -> Iterator[Event]:
        if len(self.question) > limits.QUESTION_CHARS:
            self.conversation.turns.remove(self.turn)
            raise TurnError(
                Reason.TOO_LONG, f"a question may have {limits.QUESTION_CHARS} characters"
            )
        if not _places.acquire(blocking=False):
            raise TurnError(Reason.BUSY, f"{limits.TURNS_AT_ONCE} turns are under way already")
        try:
            self._recall()
            yield from self.agent.loop(self)
            if not self.turn.entries or isinstance(self.turn.entries[-1], Step):
                outcome = self._last_success()
                if outcome is None:
                    raise TurnError(Reason.NO_ANSWER, "the brain's reply held nothing to say")
                if outcome.spoken not in self.turn.sentences:
                    yield from self.say(outcome.spoken or phrase(self.asker.lang, "done"))
        finally:
            _places.release()
        if context := self.agent.context:
            self._consult(lambda: context.record(self.asker.session, self.turn))

    def _recall(self) -> None:
        if not (context := self.agent.context):
            return
        found = self._consult(
            lambda: context.recall(self.asker.session, self.question, self._history)
        )
        if found is not None:
            self._recalled = "\n".join(item.content for item in found if item.role == "system")
            self._history = [item for item in found if item.role != "system"]

    def _consult(self, work: Callable[[], list[Message] | None]) -> list[Message] | None:
        try:
            return wait_for("context plugin", work, self.cancellation, self.agent.timeout)
        except Cancelled:
            raise
        except Exception as error:
            log.warning("The context plugin failed, and the turn goes on without it: %s", error)
            return None

    def _read(
        self, request: Request, messages: Sequence[Message], speak: bool
    ) -> Generator[Event, None, Reply]:
        request = replace(request, messages=[*self._history, *messages], earlier=len(self._history))
        entries = len(self.turn.entries)
        stream = SentenceStream(self.asker.lang)
        text: list[str] = []
        thought: list[str] = []
        calls: list[ToolCall] = []
        with closing(self._pieces(request, self.cancellation)) as pieces:
            for piece in pieces:
                if isinstance(piece, Text):
                    text.append(piece.text)
                    if speak:
                        yield from self.speak(stream.feed(piece.text))
                elif isinstance(piece, Thought):
                    thought.append(piece.text)
                elif isinstance(piece, ToolCall):
                    calls.append(piece)
                elif len(self.turn.entries) > entries:
                    raise piece.cause
                else:
                    stream, text, thought, calls = SentenceStream(self.asker.lang), [], [], []
        if speak:
            yield from self.speak(stream.flush())
        allowed = calls[: limits.CALLS_PER_REPLY] if request.may_call else []
        return Reply("".join(text).strip(), "".join(thought).strip(), tuple(allowed))

    def _pieces(
        self, request: Request, cancel: Cancellation
    ) -> Generator[Text | Thought | ToolCall | Restart, None, None]:
        cancel.check()
        if self.agent.brain is None:
            raise TurnError(Reason.NO_BRAIN, self.agent.why_no_brain)
        if self._usage.requests >= limits.BRAIN_REQUESTS_PER_TURN:
            raise TurnError(Reason.NO_ANSWER, f"no answer after {self._usage.requests} requests")
        self._usage += Usage(requests=1)
        with closing(self.agent.brain.reply(request, cancel)) as pieces:
            for piece in pieces:
                if isinstance(piece, Usage):
                    self._usage += piece
                else:
                    yield piece

    def _last_success(self) -> Outcome | None:
        outcome = self.turn.steps[-1].outcome if self.turn.steps else None
        return outcome if outcome and not outcome.error else None

    def _failed(self, error: TurnError) -> Failed:
        return Failed(error.reason, str(error), phrase(self.asker.lang, f"error_{error.reason}"))
