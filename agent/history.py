"""What a conversation remembers: what was heard, and what tools did."""

import math
import threading
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.dialogue import Dialogue
from ovos_skill_agent.agent.messages import Message, ToolCall, assistant, user
from ovos_skill_agent.agent.results import Outcome
from ovos_skill_agent.agent.route import Route

CUT_OFF = "[cut off]"
UNKNOWN_OUTCOME = "Interrupted before it returned: the outcome is unknown."
_T = TypeVar("_T")


@dataclass
class Step:
    call: ToolCall
    outcome: Outcome | None = None
    """None while the tool runs, and for good if the turn was stopped meanwhile."""
    acts: bool = False
    deed: str = ""
    """For an act that has begun: what it is, in the listener's words."""

    @property
    def result(self) -> Message:
        return (self.outcome or Outcome(self.call, UNKNOWN_OUTCOME)).message


@dataclass(eq=False)
class Turn:
    """Written as things happen, so that it is whole at whatever moment the turn is stopped."""

    question: str
    entries: list[str | Step] = field(default_factory=list)
    heard: int | None = None
    """Set by whoever plays the sentences, if only so many were heard. None means all."""
    steps: list[Step] = field(default_factory=list, init=False)
    """The steps among the entries, so that no sentence has to search all before it for them."""
    route: Route | None = field(default=None, init=False)
    is_secret: bool = field(default=False, init=False)
    """It holds a code, so no later request shows it to a model."""

    def add_step(self, step: Step) -> None:
        self.entries.append(step)
        self.steps.append(step)

    @property
    def sentences(self) -> list[str]:
        return [entry for entry in self.entries if isinstance(entry, str)][: self.heard]

    @property
    def last_success(self) -> Outcome | None:
        """That of the last call, if it did not fail."""
        outcome = self.steps[-1].outcome if self.steps else None
        return outcome if outcome and not outcome.error else None

    @property
    def answered_by_tools(self) -> bool:
        """Every tool that ran has spoken for itself, so more words would be a second answer."""
        return bool(self.steps) and all(step.outcome and step.outcome.heard for step in self.steps)

    def messages(self) -> list[Message]:
        messages = [user(self.question)]
        said: list[str] = []
        left = len(self.sentences)
        for entry in list(self.entries):
            if isinstance(entry, Step):
                messages += [Message("assistant", " ".join(said), (entry.call,)), entry.result]
                said = []
            elif left:
                said.append(entry)
                left -= 1
        if not said and self.answered_by_tools:
            said = [step.outcome.spoken for step in self.steps if step.outcome]
        if self.heard is not None or not said:
            said.append(CUT_OFF)
        return [*messages, assistant(" ".join(said))]


class Conversation:
    def __init__(
        self, earlier: list[Message] | None = None, dialogue: Dialogue | None = None
    ) -> None:
        self.dialogue = dialogue or Dialogue()
        self.earlier = earlier or []
        """History that a caller keeps itself, such as a persona."""
        self.turns: list[Turn] = []
        self.holds_outside_text = False
        self.holds_private_text = False
        self.last_help = ""
        """The prepared reply that was given last, if it was the last. Its cause is not kept."""
        self._lock = threading.Lock()

    def begin(self, question: str) -> tuple[Turn, list[Message]]:
        """The new turn, and the history before it, trimmed by whole turns."""
        most = limits.HISTORY_TURNS
        with self._lock:
            history = self.history()
            self.turns = [*latest(self.turns, most, most // 2), Turn(question)]
            return self.turns[-1], history

    def history(self) -> list[Message]:
        """What the next turn will be shown."""
        own = (turn.messages() for turn in self.turns if not turn.is_secret)
        past = [*by_turn(self.earlier), *own]
        kept: list[Message] = []
        size = 0
        for messages in reversed(latest(past, limits.HISTORY_TURNS, limits.HISTORY_TURNS // 2)):
            size += sum(_size(message) for message in messages)
            if size > limits.HISTORY_CHARS and kept:
                break
            kept[:0] = messages
        return kept


def by_turn(messages: Sequence[Message]) -> list[list[Message]]:
    turns: list[list[Message]] = []
    for message in messages:
        if message.role == "user" or not turns:
            turns.append([])
        turns[-1].append(message)
    return turns


def in_short(history: Sequence[Message], most: int, tools: Container[str]) -> list[Message]:
    """The last turns. One that used other tools than these keeps only its question and answer."""
    kept: list[Message] = []
    for turn in by_turn(history)[-most:] if most else ():
        is_foreign = any(call.name not in tools for one in turn for call in one.calls)
        kept += [turn[0], turn[-1]] if is_foreign else turn
    return kept


def latest(turns: list[_T], most: int, step: int) -> list[_T]:
    """Past `most`, the oldest go `step` at once: each cut voids the server's prompt cache."""
    steps = math.ceil(max(0, len(turns) - most) / step)
    return turns[steps * step :]


def _size(message: Message) -> int:
    return len(message.content) + sum(len(str(call.arguments)) for call in message.calls)
