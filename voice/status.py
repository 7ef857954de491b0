"""What is running and what is wrong: written for the settings page, and said when asked."""

import re

from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.brains.local.backend import LocalBackend
from ovos_skill_agent.brains.model import ModelBrain
from ovos_skill_agent.brains.openai import OpenAIBackend
from ovos_skill_agent.plugins.host import Setup
from ovos_skill_agent.settings.installed import without_secrets
from ovos_skill_agent.settings.problems import Problem, speakable, wording

_WRITTEN_PROBLEMS = 20
_SPOKEN_PROBLEMS = 4
_TEXT_CHARS = 500
_LOOK_SECONDS = 6
# What was pasted into the wrong row, where no name marks it as a secret.
_STRAY_SECRETS = re.compile(r"\b(?:(?:sk|gsk|hf|xai)[-_]|eyJ|AIza)[\w.*-]{8,}|[^\s'\"]{1,200}@")
_STATES = {
    BrainState.DOWNLOADING: " (downloading a gigabyte or more; to stop that, change the brain)",
    BrainState.LOADING: " (loading)",
    BrainState.DOWN: " (down)",
}
_HELP = (
    'Help: the last row, "help", explains every setting and its choices. Reload this page a few '
    'seconds after a change, or say "Agent, check your settings".'
)


def written(setup: Setup) -> str:
    """It holds no time and no count of tries, so it changes only when the facts do."""
    health = setup.health
    brains = ", then ".join(_brain(one, setup) for one in health.brains)
    lines = [f"Running: {brains or 'no language model'}."]
    if toolboxes := [re.sub("^ovos-|-tool(s|box)$", "", one.id) for one in setup.agent.toolboxes]:
        lines.append(f"Tools: {', '.join(toolboxes)}.")
    problems = health.problems()
    lines += [_line(problem, setup) for problem in problems[:_WRITTEN_PROBLEMS]]
    if len(problems) > _WRITTEN_PROBLEMS:
        lines.append(f"And {len(problems) - _WRITTEN_PROBLEMS} more.")
    if not problems:
        lines.append("All is well." if health.has_looked else "Still checking.")
    return "\n".join([*lines, _HELP]).encode(errors="replace").decode()


def spoken(setup: Setup, lang: str) -> str:
    """After a fresh look, which may take seconds."""
    health = setup.health
    health.look().join(_LOOK_SECONDS)
    said = [_spoken_brain(one, setup, lang) for one in health.brains[:1]]
    problems = list(dict.fromkeys(problem.spoken(lang) for problem in health.problems()))
    said += problems[:_SPOKEN_PROBLEMS]
    if len(problems) > _SPOKEN_PROBLEMS:
        said.append(wording(lang, "more"))
    ending = "details" if problems else "fine" if health.has_looked else "checking"
    return " ".join([*said, wording(lang, ending)])


def _brain(brain: ModelBrain, setup: Setup) -> str:
    model = _safe(brain.model, setup)
    if isinstance(brain.backend, OpenAIBackend):
        name = f"{f'the model {model}' if model else 'the server'} at {brain.name}"
    elif isinstance(brain.backend, LocalBackend):
        name = f"the local model {model}"
    else:
        name = f"the plugin {brain.name}"
    return name + _STATES.get(brain.state, "")


def _spoken_brain(brain: ModelBrain, setup: Setup, lang: str) -> str:
    if isinstance(brain.backend, LocalBackend):
        is_coming = brain.state in (BrainState.DOWNLOADING, BrainState.LOADING)
        return wording(lang, brain.state if is_coming else "on_device")
    if not isinstance(brain.backend, OpenAIBackend):
        return wording(lang, "on_plugin")
    model = speakable(_safe(brain.model, setup))
    return wording(lang, "on_model" if model else "on_server", name=model)


def _line(problem: Problem, setup: Setup) -> str:
    text = " ".join(_safe(problem.text, setup).split())[:_TEXT_CHARS]
    cure = problem.cure[:1].upper() + problem.cure[1:]
    sentences = [f"{part.rstrip('.')}." for part in (text, cure) if part]
    return f"PROBLEM with {_STRAY_SECRETS.sub('***', problem.key[:100])}: {' '.join(sentences)}"


def _safe(text: str, setup: Setup) -> str:
    return text and _STRAY_SECRETS.sub("***", without_secrets(text, setup.settings.secrets()))
