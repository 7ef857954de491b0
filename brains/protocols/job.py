"""A job's own prompt: its instructions, its lessons, and then the request. It shows no tool."""

from ovos_skill_agent.agent.brain import Request
from ovos_skill_agent.agent.jobs import Job
from ovos_skill_agent.agent.messages import assistant, user
from ovos_skill_agent.brains.backend import Prompt, Protocol
from ovos_skill_agent.brains.protocols.gbnf import grammar
from ovos_skill_agent.brains.protocols.wording import alternating, instructions


def render(job: Job, request: Request, protocol: Protocol) -> Prompt:
    lessons = [one for asked, reply in job.lessons for one in (user(asked), assistant(reply))]
    return Prompt(
        [instructions(job.instructions), *lessons, *alternating(request.messages)],
        grammar=grammar(request) if protocol == "grammar" else "",
        job=job.name,
        steady=1 + len(lessons),
    )
