"""The one account of how an agent is, which the page, settings.json, the voice and doctor give."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from typing import Literal

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.errors import Reason
from ovos_skill_agent.brains.local.backend import LocalBackend
from ovos_skill_agent.brains.model import ModelBrain
from ovos_skill_agent.brains.openai import OpenAIBackend
from ovos_skill_agent.brains.progress import Progress
from ovos_skill_agent.plugins.diagnosis import exposure, linked_home, of_brain
from ovos_skill_agent.plugins.health import Health
from ovos_skill_agent.settings import Settings
from ovos_skill_agent.settings.installed import without_secrets
from ovos_skill_agent.settings.problems import BACKUPS, Problem
from ovos_skill_agent.settings.toolboxes import HOME

Readiness = Literal["ready", "downloading", "loading", "idle", "down"]
LOOK_SECONDS = 8
_TEXT_CHARS, _KEY_CHARS = 500, 100
# What was pasted into the wrong row, where no name marks it as a secret.
_STRAY_SECRETS = re.compile(r"\b(?:(?:sk|gsk|hf|xai)[-_]|eyJ|AIza)[\w.*-]{8,}|[^\s'\"]{1,200}@")


class State(StrEnum):
    WELL = "well"
    CHECKING = "checking"
    """Nothing is known to be wrong, and the first look is not over."""
    STARTING = "starting"
    """No problem, but the model is being downloaded or loaded."""
    IDLE = "idle"
    """No problem, but the local model is untried: without the skill, a question loads it."""
    TROUBLED = "troubled"
    """There are problems, though a brain answers or is on its way."""
    DOWN = "down"
    """No brain answers."""


@dataclass(frozen=True)
class BrainStatus:
    kind: Literal["server", "local", "plugin"]
    model: str
    """Empty where the server or the plugin chooses."""
    place: str
    """The server's origin, or the plugin's id."""
    state: Readiness
    is_backup: bool

    @property
    def name(self) -> str:
        if self.kind == "server":
            return f"{f'the model {self.model}' if self.model else 'the server'} at {self.place}"
        return (
            f"the local model {self.model}" if self.kind == "local" else f"the plugin {self.place}"
        )


@dataclass(frozen=True)
class Status:
    """Its texts hold no secret. They may quote a server or a client, so they are outside text."""

    state: State
    brains: tuple[BrainStatus, ...]
    toolboxes: tuple[str, ...]
    """The ids of those that work."""
    home: str
    """Home Assistant's version and what it exposes, while the link works."""
    problems: tuple[Problem, ...]
    """Those of the brain come first. `row` is the setting to show one beside."""
    progress: Progress | None

    @property
    def stand_in(self) -> BrainStatus | None:
        """The backup that answers in the brain's place."""
        first = next((one for one in self.brains if one.state == "ready"), None)
        return first if first and first.is_backup else None


def status_of(settings: Settings, agent: Agent, health: Health) -> Status:
    """Known at once."""
    has_looked, safe = health.has_looked, censor(settings)
    problems = tuple(fit_to_show(one, safe) for one in health.problems())
    brains = tuple(_brain(one, safe) for one in health.brains)
    states = [one.state for one in brains]
    fetches_embedder = agent.understanding and agent.understanding.is_fetching
    if all(state == "down" for state in states):
        state = State.DOWN
    elif problems:
        state = State.TROUBLED
    elif states[0] in ("downloading", "loading") or fetches_embedder:
        state = State.STARTING
    else:
        state = (
            State.CHECKING if not has_looked else State.IDLE if states[0] == "idle" else State.WELL
        )
    faulty = {one.key.removeprefix("toolboxes.") for one in problems}
    homes = list(filter(None, map(linked_home, agent.toolboxes)))
    toolboxes = (one.id for one in agent.toolboxes if one.id != HOME or homes)
    home = "".join(map(exposure, homes))
    progress = next(filter(None, map(_progress, health.brains)), None)
    progress = progress or (Progress("downloading") if fetches_embedder else None)
    working = tuple(name for name in toolboxes if name not in faulty)
    return Status(state, brains, working, home, problems, progress)


def censor(settings: Settings) -> Callable[[str], str]:
    """Gives a text without the secrets of these settings."""
    secrets = cache(settings.secrets)  # it reads the vault
    return lambda text: text and _STRAY_SECRETS.sub("***", without_secrets(text, secrets()))


def fit_to_show(problem: Problem, safe: Callable[[str], str]) -> Problem:
    """On one line, with no secret, and with its cure as a sentence."""

    def tidy(text: str) -> str:
        return " ".join(text.split())[:_TEXT_CHARS].encode(errors="replace").decode()

    key, cure = _STRAY_SECRETS.sub("***", problem.key[:_KEY_CHARS]), tidy(problem.cure)
    cure = cure[:1].upper() + cure[1:]
    return replace(problem, key=tidy(key), text=tidy(safe(problem.text)), cure=cure)


def _brain(brain: ModelBrain, safe: Callable[[str], str]) -> BrainStatus:
    backend, model, problem = brain.backend, safe(brain.model), of_brain(brain)
    is_backup = brain.key == BACKUPS
    # A server that was slow or busy once may well answer the next question.
    is_down = problem and problem.kind not in (Reason.TIMEOUT, Reason.BUSY)
    state: Readiness = "down" if is_down else brain.state.value
    if isinstance(backend, LocalBackend):
        is_idle = brain.state is BrainState.LOADING and not _progress(brain)
        return BrainStatus("local", model, "", "idle" if is_idle else state, is_backup)
    if isinstance(backend, OpenAIBackend):
        return BrainStatus("server", model, brain.name, state, is_backup)
    return BrainStatus("plugin", "", brain.name, state, is_backup)


def _progress(brain: ModelBrain) -> Progress | None:
    return brain.backend.progress if isinstance(brain.backend, LocalBackend) else None
