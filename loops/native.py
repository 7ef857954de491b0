"""Structured tool calls until the model answers: the default loop, and a part of the others."""

import re
from collections.abc import Generator, Iterator, Sequence

from ovos_skill_agent.agent.events import Event
from ovos_skill_agent.agent.messages import Message, user
from ovos_skill_agent.agent.results import Outcome
from ovos_skill_agent.agent.run import Run


def native(run: Run) -> Iterator[Event]:
    yield from use_tools(run, [user(run.question)], speak=True)


def use_tools(
    run: Run, opening: Sequence[Message], *, speak: bool, stepwise: bool = False
) -> Generator[Event, None, str]:
    """Think and call until there is an answer, and return it."""
    messages = list(opening)
    while True:
        reply = yield from run.think(messages, tools=True, speak=speak, stepwise=stepwise)
        if not reply.calls:
            return reply.text
        outcomes = yield from run.call(reply.calls, speak)
        if _settle_it(outcomes) and not (
            len(messages) == 1 and _leaves_a_number(run.question, outcomes)
        ):
            # A result that the next call went on with is no answer.
            chained = [call.chained for call in reply.calls[1:]] + [False]
            answer = " ".join(
                outcome.spoken
                for outcome, used in zip(outcomes, chained, strict=True)
                if not used and not (speak and outcome.heard)
            )
            if speak:
                yield from run.say(answer)
            return answer
        thought = f"Thought: {reply.thought}" if stepwise and reply.thought else reply.text
        calls = tuple(outcome.call for outcome in outcomes)
        messages += [Message("assistant", thought, calls), *(one.message for one in outcomes)]


def _settle_it(outcomes: Sequence[Outcome]) -> bool:
    """Whether the results are the whole answer, which saves asking the model to word it."""
    return all(one.call.final and (one.spoken or one.heard) for one in outcomes)


def _leaves_a_number(question: str, outcomes: Sequence[Outcome]) -> bool:
    """A small model may take its first step for the last. A number left unused betrays that."""
    used = " ".join(str(list(outcome.call.arguments.values())) for outcome in outcomes)
    if not re.search(r"\d", used) or any(outcome.heard for outcome in outcomes):
        return False
    for digits in re.findall(r"\d{1,18}", question):
        # 30 may have become 0.3, or the 0.7 that is left after 30 percent.
        forms = [digits.strip("0"), f".{100 - int(digits):02d}".rstrip("0")]
        if not any(form in used for form in forms):
            return True
    return False
