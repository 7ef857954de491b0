"""The moves that the longer loops share.

Each takes the dialogue so far and adds to its end, so a server reads only the new words.
"""

from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import Any

from ovos_skill_agent.agent.events import Event
from ovos_skill_agent.agent.history import Step
from ovos_skill_agent.agent.messages import Message, assistant, user
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.loops.native import use_tools
from ovos_skill_agent.speech.words import plain

CONCLUDE = "Now give only the final answer to: {question}"
_CHOICE_TOKENS = 12


def think_silently(
    run: Run, dialogue: list[Message], prompt: str, **how: Any
) -> Generator[Event, None, str]:
    """One unspoken reply, without tools."""
    reply = yield from run.think([*dialogue, user(prompt)], **how)
    dialogue += [user(prompt), assistant(reply.text or "...")]
    return reply.text


def choose(
    run: Run, dialogue: list[Message], prompt: str, choices: Sequence[str]
) -> Generator[Event, None, str]:
    """The choice that the reply names first. The first of `choices` if it names none."""
    # In English, since the system prompt asks for the listener's language.
    prompt = f"{prompt} One English word: {' or '.join(choices)}."
    text = yield from think_silently(
        run, dialogue, prompt, choices=choices, max_tokens=_CHOICE_TOKENS, temperature=0
    )
    named = (word for word in plain(text).split() if word in choices)
    return next(named, choices[0])


def agrees(run: Run, dialogue: list[Message], prompt: str) -> Generator[Event, None, bool]:
    """Word `prompt` so that yes ends the work: an unreadable verdict counts as one."""
    return (yield from choose(run, dialogue, prompt, ("yes", "no"))) == "yes"


def work(
    run: Run, dialogue: list[Message], prompt: str, rounds: int, done: Iterable[Step] = ()
) -> Generator[Event, None, str]:
    """One unspoken answer, with up to `rounds` of tools. `done` is shown as already called."""
    dialogue += [user(prompt), *replay(done)]
    before = len(run.turn.steps)
    run.allow_rounds(rounds)
    answer = yield from use_tools(run, dialogue, speak=False)
    dialogue += [*replay(run.turn.steps[before:]), assistant(answer or "...")]
    return answer


def conclude(run: Run, dialogue: Sequence[Message], otherwise: str = "") -> Iterator[Event]:
    """Speak the final answer as it is written, or `otherwise` if the model has none."""
    prompt = user(CONCLUDE.format(question=run.question))
    reply = yield from run.think([*dialogue, prompt], speak=True)
    if not reply.text:
        yield from run.speech.say_vetted(otherwise)


def deliver(run: Run, dialogue: Sequence[Message], answer: str) -> Iterator[Event]:
    """Conclude, unless `answer` is a tool's own wording, which a model could only spoil."""
    if answer and any(step.outcome and step.outcome.spoken == answer for step in run.turn.steps):
        yield from run.say(answer)
    else:
        yield from conclude(run, dialogue, otherwise=answer)


def replay(steps: Iterable[Step]) -> Iterator[Message]:
    for step in steps:
        yield Message("assistant", calls=(step.call,))
        yield step.result
