"""Chain of thought (Kojima et al., 2022): reason in steps, say only the conclusion. No tools."""

from collections.abc import Iterator

from ovos_skill_agent.agent.events import Event
from ovos_skill_agent.agent.messages import assistant, user
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.loops.moves import conclude

REASON = "{question}\nThink step by step, briefly."


def chain_of_thought(run: Run) -> Iterator[Event]:
    prompt = user(REASON.format(question=run.question))
    reply = yield from run.think([prompt], stepwise=True, speak=True)
    if reply.thought and not reply.text:
        yield from conclude(run, [prompt, assistant(reply.thought)])
