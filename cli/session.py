"""An agent for the length of one command, with the terminal as its asker."""

import math
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import date, datetime
from typing import Any

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.assemble import build_agent
from ovos_skill_agent.brains.backup import BackupChain
from ovos_skill_agent.brains.local.backend import LocalBackend
from ovos_skill_agent.brains.local.files import ensure_model_with_progress
from ovos_skill_agent.brains.model import ModelBrain
from ovos_skill_agent.cli.options import BadInput, given, load_settings, refuse
from ovos_skill_agent.cli.terminal import only_results, tell
from ovos_skill_agent.settings import Settings
from ovos_skill_agent.toolboxes.clock.zones import device_zone
from ovos_skill_agent.understanding import embedder

_POLL_SECONDS = 0.05


@contextmanager
def open_agent(*, with_brain: bool, question: str = "") -> Iterator[tuple[Agent, Asker]]:
    """An agent that is ready to be asked. Whatever it starts is ended on the way out."""
    with only_results():
        settings, asker = load_settings(), device_asker()
        with closing(build_agent(settings)) as agent:
            refuse(agent.problems)
            if agent.needs_care(question, asker.lang):
                pass  # its reply is prepared, and must not wait for anything
            elif with_brain:
                _download(agent, settings)
                wait_for_brain(agent, asker)
            else:
                agent.warm_toolboxes()
            yield agent, asker


def wait_for_brain(agent: Agent, asker: Asker) -> None:
    """Return once a question would be read at once, or the brain is known to be down."""
    agent.start(asker)
    agent.warm_toolboxes()
    told = None
    while (state := agent.state) in (BrainState.DOWNLOADING, BrainState.LOADING):
        if state is not told:
            tell(f"{state.title()} the model…")
            told = state
        time.sleep(_POLL_SECONDS)
    if agent.understanding and agent.profile.is_guided and state is BrainState.READY:
        if not embedder.is_fetched():
            tell("Downloading the sentence embedder (0.5 GB)…")
        agent.understanding.wait(Cancellation(), math.inf)


def ovos_config() -> Mapping[str, Any]:
    from ovos_config import Configuration

    return dict(Configuration())


def device_asker() -> Asker:
    config = ovos_config()
    lang = next(reversed(given("--lang")), None)
    if lang is not None and not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*", lang):
        raise BadInput(f"--lang: {lang!r:.40} is not a language tag, such as en-US or de")
    lang = lang or config.get("lang") or Asker.lang
    return Asker(lang.replace("_", "-"), config.get("system_unit") or Asker.units)


def device_date() -> date:
    """Today, as the clock tools see it."""
    return datetime.now(device_zone()).date()


def _download(agent: Agent, settings: Settings) -> None:
    """With progress bars, if the local model is asked first. A backup is fetched quietly."""
    first = agent.brain.brains[0] if isinstance(agent.brain, BackupChain) else agent.brain
    if isinstance(first, ModelBrain) and isinstance(first.backend, LocalBackend):
        spec = next(spec for _, spec in settings.brains() if spec.brain != "none")
        try:
            ensure_model_with_progress(spec.model or settings.local_model)
        except SettingsError as error:
            tell(f"Error: {error}")  # a backup may still answer
