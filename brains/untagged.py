"""Keep reasoning unspoken where the chat template opened `<think>`, so the reply only closes it."""

from collections.abc import Iterable, Iterator

import regex

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.brain import Odds, Text, Thought
from ovos_skill_agent.agent.errors import Reason, TurnError
from ovos_skill_agent.brains.backend import BackendOutput, Truncated

# Ollama's plain tags of these three sizes stand for Qwen3's thinking models.
_THINKERS = regex.compile(r"thinking|qwq|deepseek-r1|^qwen3:(4b|30b|235b)$", regex.I)
_MUSING = regex.compile(
    r"\s*(?:(?:okay|ok|alright|hmm|so|first|well)[,.]*\s+){0,3}"
    r"(?:the user\b|we are (?:given|asked)|we need to|i need to"
    r"|let(?: me|'s) (?:think|see|tackle))",
    regex.I,
)
_OPEN, _CLOSE = "<think>", "</think>"


class UntaggedThoughts:
    """A reply that may be reasoning is held until it is known; any other streams as it comes."""

    def __init__(self, model: str = "") -> None:
        self.seen = False
        """The model has done this."""
        self._suspected = bool(_THINKERS.search(model))

    def sift(self, outputs: Iterable[BackendOutput]) -> Iterator[BackendOutput]:
        rest = iter(outputs)
        written = ""
        held: list[BackendOutput] = []
        expected = self.seen or self._suspected
        for output in rest:
            if isinstance(output, Thought) and not output.text:
                yield output
                continue
            held.append(output)
            if isinstance(output, Odds):
                continue
            if not isinstance(output, Text):
                # A reply that ends in the middle of its reasoning has no answer.
                if isinstance(output, Truncated) and (expected or "the user" in written):
                    held = [Thought(written), output]
                elif written.strip():
                    self._suspected = self.seen = False
                break
            written += output.text
            thought, closed, answer = written.partition(_CLOSE)
            if _OPEN in thought:
                break
            if closed:
                self.seen |= bool(thought.strip())
                held = [Thought(thought), Text(answer)]
                break
            if not (expected or _MUSING.match(written, partial=True)):
                break
            if len(written) > limits.REASONING_CHARS:
                raise TurnError(Reason.TOO_LONG, "the reply does not end")
            yield Thought()
        yield from held
        yield from self._watch(rest, written)

    def _watch(self, outputs: Iterator[BackendOutput], written: str) -> Iterator[BackendOutput]:
        """Too late for this reply, but the next is held."""
        for output in outputs:
            if isinstance(output, Text):
                written += output.text
            yield output
        thought, closed, _ = written.partition(_CLOSE)
        self.seen |= bool(closed and thought.strip()) and _OPEN not in thought
