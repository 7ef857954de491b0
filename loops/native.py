"""Structured tool calls until the model answers: the default loop, and a part of the others."""

import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace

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
        if _settle_it(outcomes, run):
            answer = " ".join(
                outcome.spoken for outcome in outcomes if not (speak and outcome.heard)
            )
            if speak:
                yield from run.say(answer)
            return answer
        step = reply.message
        if stepwise and reply.thought:
            step = replace(step, content=f"Thought: {reply.thought}")
        messages += [step, *(outcome.message for outcome in outcomes)]


def _settle_it(outcomes: Sequence[Outcome], run: Run) -> bool:
    """Whether the results are the whole answer, which saves asking the model to word it."""
    if not all(one.call.final and (one.spoken or one.heard) for one in outcomes):
        return False
    # A small model often calls its first step final. A number that no call has used betrays that.
    used = " ".join(str(step.call.arguments) for step in run.turn.steps)
    numbers = re.findall(r"\d+", run.question)
    return any(one.heard for one in outcomes) or all(
        number.strip("0") in used for number in numbers
    )
