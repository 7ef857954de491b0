"""The status in words: written into settings.json, and said when asked."""

import re

from ovos_skill_agent.plugins.host import Setup
from ovos_skill_agent.plugins.status import LOOK_SECONDS, BrainStatus, State, status_of
from ovos_skill_agent.settings.problems import Problem, speakable, wording

_WRITTEN_PROBLEMS = 20
_SPOKEN_PROBLEMS = 4
_BRAIN_STATES = {
    "downloading": " (downloading a gigabyte or more; to stop that, change the brain)",
    "loading": " (loading)",
    "idle": " (not loaded)",
    "down": " (down)",
}
_ENDINGS = {
    State.WELL: "All is well.",
    State.CHECKING: "Still checking.",
    State.STARTING: "The model is not ready yet.",
    State.IDLE: "The model is not ready yet.",
}
_HELP = (
    'Help: the last row, "help", explains every setting and its choices. Reload this page a few '
    'seconds after a change, or say "Agent, check your settings".'
)


def written(setup: Setup) -> str:
    """It holds no time and no count of tries, so it changes only when the facts do."""
    status = status_of(setup.settings, setup.agent, setup.health)
    brains = ", then ".join(one.name + _BRAIN_STATES.get(one.state, "") for one in status.brains)
    lines = [f"Running: {brains or 'no language model'}."]
    if status.stand_in:
        lines.append(f"A backup answers for now: {status.stand_in.name}.")
    if toolboxes := [re.sub("^ovos-|-tool(s|box)$", "", name) for name in status.toolboxes]:
        lines.append(f"Tools: {', '.join(toolboxes)}.")
    lines += map(_line, status.problems[:_WRITTEN_PROBLEMS])
    if len(status.problems) > _WRITTEN_PROBLEMS:
        lines.append(f"And {len(status.problems) - _WRITTEN_PROBLEMS} more.")
    if status.state in _ENDINGS:
        lines.append(_ENDINGS[status.state])
    return "\n".join([*lines, _HELP]).encode(errors="replace").decode()


def spoken(setup: Setup, lang: str) -> str:
    """After a fresh look, which may take seconds."""
    (look := setup.health.look()).join(LOOK_SECONDS)
    if setup.health.is_outdated:
        return wording(lang, "checking")
    is_sure = not look.is_alive()
    status = status_of(setup.settings, setup.agent, setup.health)
    said = [_spoken_brain(one, lang) for one in status.brains[:1] if not one.is_backup]
    problems = list(dict.fromkeys(problem.spoken(lang) for problem in status.problems))
    said += problems[:_SPOKEN_PROBLEMS]
    if len(problems) > _SPOKEN_PROBLEMS:
        said.append(wording(lang, "more"))
    if status.stand_in:
        said.append(wording(lang, "stand_in"))
    ending = "details" if problems else "fine" if is_sure else "checking"
    return " ".join([*said, wording(lang, ending)])


def _spoken_brain(brain: BrainStatus, lang: str) -> str:
    if brain.kind == "local":
        is_coming = brain.state in ("downloading", "loading")
        return wording(lang, brain.state if is_coming else "on_device")
    if brain.kind == "plugin":
        return wording(lang, "on_plugin")
    model = speakable(brain.model)
    return wording(lang, "on_model" if model else "on_server", name=model)


def _line(problem: Problem) -> str:
    sentences = [f"{part.rstrip('.')}." for part in (problem.text, problem.cure) if part]
    return f"PROBLEM with {problem.key}: {' '.join(sentences)}"
