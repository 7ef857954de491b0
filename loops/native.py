"""Structured tool calls until the model answers: the default loop, and a part of the others."""

from collections.abc import Generator, Iterator, Sequence

from ovos_skill_agent.agent.events import Event
from ovos_skill_agent.agent.messages import Message, user
from ovos_skill_agent.agent.results import settled
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.loops.guided import guided


def native(run: Run) -> Iterator[Event]:
    if run.profile.is_guided:
        yield from guided(run)
    else:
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
        if (answer := settled(outcomes, speak)) is not None:
            if speak:
                yield from run.say(answer)
            return answer
        thought = f"Thought: {reply.thought}" if stepwise and reply.thought else reply.text
        calls = tuple(outcome.call for outcome in outcomes)
        messages += [Message("assistant", thought, calls), *(one.message for one in outcomes)]
