"""Try a brain or a Home Assistant, with settings that need not be saved.

`raw` is all of settings.json as it would be saved. A secret in it is either newly typed, or the
placeholder of a kept one, which goes only to the origin that it was given for. Every function here
blocks, raises nothing for bad settings, and gives texts with no secret in them.
"""

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.brain import Brain
from ovos_skill_agent.agent.errors import Reason, SettingsError, TurnError
from ovos_skill_agent.agent.events import Failed, Sentence, ToolCalled, ToolResult
from ovos_skill_agent.assemble import build_brain, build_toolbox, load_toolbox
from ovos_skill_agent.brains.local.backend import LocalBackend
from ovos_skill_agent.brains.local.files import check_memory, find_model
from ovos_skill_agent.brains.local.machine import Lacking
from ovos_skill_agent.brains.local.processor import WAY_OUT, UnfitProcessor, check_processor
from ovos_skill_agent.brains.model import ModelBrain
from ovos_skill_agent.loops.native import native
from ovos_skill_agent.plugins.diagnosis import linked_home, of_brain, of_toolbox
from ovos_skill_agent.plugins.status import censor, fit_to_show
from ovos_skill_agent.settings import Settings, parse_settings
from ovos_skill_agent.settings.problems import BRAIN_KEYS, Problem, problem_of
from ovos_skill_agent.settings.toolboxes import HOME
from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER

QUESTION = "317 crates hold 29 bottles each. How many bottles is that?"
"""Not a plain sum, which a small model would never be asked."""
_HOME_SECONDS = 15


@dataclass(frozen=True)
class Probe:
    failure: TurnError | None = None
    seconds: float = 0
    """To the first sentence of the answer."""
    used_tool: bool = False


@dataclass(frozen=True)
class BrainTrial:
    problems: tuple[Problem, ...] = ()
    """Empty if it works."""
    models: tuple[str, ...] = ()
    """Those that a server lists."""
    verdict: str = ""
    """A sentence or two on what was found to work."""


@dataclass(frozen=True)
class Entity:
    id: str
    name: str
    area: str = ""
    """Known only for one that is exposed."""


@dataclass(frozen=True)
class HomeTrial:
    problems: tuple[Problem, ...] = ()
    version: str = ""
    """Empty if there is no link."""
    areas: tuple[str, ...] = ()
    """The values that `rooms` takes: areas, then floors."""
    exposed: tuple[Entity, ...] = ()
    unexposed: tuple[Entity, ...] = ()


def list_models(raw: Mapping[str, Any]) -> BrainTrial:
    """No model is asked anything, and it is no problem that none has been chosen."""
    return _try_brain({**raw, "model": ""}, ask=False)


def try_brain(raw: Mapping[str, Any]) -> BrainTrial:
    """A server or a plugin is asked one sum. The local model is neither downloaded nor loaded.

    To try a backup, pass its row as `raw`.
    """
    return _try_brain(raw, ask=True)


def try_home(raw: Mapping[str, Any]) -> HomeTrial:
    settings, errors = parse_settings(raw, system_access=False)
    if errors := [one for one in errors if one.key in ("home_url", "home_token")]:
        return HomeTrial(_shown(map(problem_of, errors), settings))
    try:
        if not settings.toolbox_config(HOME).get("home_url"):
            raise SettingsError("home_url", "is empty")
        toolbox = build_toolbox(HOME, settings)
    except SettingsError as error:
        return HomeTrial(_shown([problem_of(error)], settings))
    with closing(toolbox):
        toolbox.warm(_HOME_SECONDS)
        problems = _shown(of_toolbox(toolbox), settings)
        if not (linked := linked_home(toolbox)):
            silent = Problem("home_url", "Home Assistant does not answer", "Check the address")
            return HomeTrial(problems or (silent,))
        home, unexposed = linked.mirror.index(DEFAULT_FOLDER).home, []
        for entity_id, state in sorted(dict(home.states).items()):
            if entity_id not in home.devices:
                name = state.attributes.get("friendly_name") or entity_id
                unexposed.append(Entity(entity_id, str(name)))
        exposed = tuple(
            Entity(one.id, one.names[0], one.area.names[0] if one.area else "")
            for one in home.devices.values()
        )
        areas = tuple(place.names[0] for place in home.places)
        return HomeTrial(problems, linked.mirror.version, areas, exposed, tuple(unexposed))


def probe(
    brain: Brain, timeout: float, get_ready: Callable[[Agent], None] = Agent.warm_toolboxes
) -> Probe:
    """With the calculator alone, so that none of the owner's tools, files or prompts is touched."""
    with closing(load_toolbox("ovos-math-tools", {})) as calculator:
        agent = Agent(brain, native, [calculator], max_iterations=2, timeout=timeout)
        get_ready(agent)
        asked, seconds, used_tool = time.monotonic(), 0.0, False
        for event in agent.ask(QUESTION):
            match event:
                case Sentence():
                    seconds = seconds or time.monotonic() - asked
                case ToolCalled():
                    seconds = 0  # what was said so far only led up to it
                case ToolResult(error=error) if not error:
                    used_tool = True
                case Failed(reason, message):
                    return Probe(TurnError(reason, message), used_tool=used_tool)
        return Probe(None, seconds, used_tool)


def _try_brain(raw: Mapping[str, Any], *, ask: bool) -> BrainTrial:
    settings, errors = parse_settings(raw, system_access=False)
    try:
        if errors := [one for one in [*errors, *settings.withheld()] if one.key in BRAIN_KEYS]:
            raise errors[0]
        if not (brain := build_brain(settings.brains()[0][1], settings)):
            raise SettingsError("api_url", "is empty, so no model answers")
    except SettingsError as error:
        return BrainTrial(_shown([problem_of(error)], settings))
    with closing(brain):
        if isinstance(brain.backend, LocalBackend):
            return _try_local(settings)
        brain.watch.look()
        problem, verdict = of_brain(brain), ""
        if not ask:
            problem = None if problem and problem.kind == Reason.NO_MODEL else problem
        elif not problem or problem.kind == Reason.UNKNOWN_MODEL:  # it may have another name
            problem, verdict = _ask(brain, settings.timeout)
        return BrainTrial(_shown(filter(None, [problem]), settings), brain.watch.listed, verdict)


def _ask(brain: ModelBrain, timeout: float) -> tuple[Problem | None, str]:
    found = probe(brain, timeout)
    if found.failure:
        return of_brain(brain, found.failure), ""
    tools = "It calls tools" if found.used_tool else "It did not use the calculator for a sum"
    return None, f"It answers in {found.seconds:.1f} s. {tools}."


def _try_local(settings: Settings) -> BrainTrial:
    try:
        check_processor(by_trial=True)
        if find_model(settings.local_model):
            # Not the free memory, of which the skill's own copy of the model may have its share.
            return BrainTrial(verdict="The model is on this device, and the processor can run it.")
        check_memory(settings.local_model)
    except UnfitProcessor as error:
        return BrainTrial(_shown([Problem("local_model", str(error), WAY_OUT, "local")], settings))
    except Lacking as error:
        return BrainTrial((Problem("local_model", str(error), "", "local"),))
    return BrainTrial(verdict="This device can run it. Saving downloads a gigabyte or more.")


def _shown(problems: Iterable[Problem], settings: Settings) -> tuple[Problem, ...]:
    safe = censor(settings)
    return tuple(fit_to_show(one, safe) for one in problems)
