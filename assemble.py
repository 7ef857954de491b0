"""Settings in, agent out: the only place that knows every part."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any, TypeVar

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.brain import Brain
from ovos_skill_agent.agent.errors import SettingsError, missing_extra
from ovos_skill_agent.agent.parts import ContextSource
from ovos_skill_agent.agent.permission import Policy
from ovos_skill_agent.agent.tools import Host, Toolbox
from ovos_skill_agent.agent.understand import Understanding
from ovos_skill_agent.brains.backend import Backend
from ovos_skill_agent.brains.backup import BackupChain
from ovos_skill_agent.brains.local.backend import LocalBackend
from ovos_skill_agent.brains.local.files import find_model, model_name
from ovos_skill_agent.brains.model import ModelBrain
from ovos_skill_agent.brains.openai import OpenAIBackend
from ovos_skill_agent.loops import DEFAULT_LOOP, LOOPS, build_loop
from ovos_skill_agent.places import data_dir, other_brain_mark
from ovos_skill_agent.settings import BrainSettings, Settings
from ovos_skill_agent.settings.brain_names import BRAIN_CHOICES
from ovos_skill_agent.settings.country import device_country
from ovos_skill_agent.settings.problems import NEEDS_ADDRESS, NOT_FETCHED
from ovos_skill_agent.settings.secrets import sendable
from ovos_skill_agent.settings.toolboxes import HOME, TOOLBOXES
from ovos_skill_agent.understanding import embedder

log = logging.getLogger(__name__)
T = TypeVar("T")

BUILT_IN_TOOLBOXES = {name: row.location for name, row in TOOLBOXES.items()}
"""Imported on use, so that a toolbox that is off costs no memory."""


def build_agent(settings: Settings, bus: Any = None) -> Agent:
    """A part that cannot be built is left out, and `Agent.problems` says why.

    Nothing slow happens before `Agent.start` or the first question.
    """
    problems: list[SettingsError] = []

    def attempt(key: str, build: Callable[[], T]) -> T | None:
        try:
            return build()
        except SettingsError as error:
            problems.append(error)
        except Exception as error:
            problems.append(SettingsError(key, f"{type(error).__name__}: {error}"))
        return None

    brains = [
        attempt(key, partial(build_brain, spec, settings, key)) for key, spec in settings.brains()
    ]
    toolboxes = [
        attempt(f"toolboxes.{name}", partial(build_toolbox, name, settings, bus))
        for name in settings.toolbox_ids()
    ]
    loop_id = DEFAULT_LOOP if settings.loop == "auto" else settings.loop
    loop = attempt("loop", lambda: build_loop(loop_id, settings.block(loop_id)))
    guidance = attempt("agents_md_paths", partial(_guidance, settings))
    system_prompt = "\n\n".join(filter(None, [settings.system_prompt, guidance]))
    return Agent(
        brain=_chain([brain for brain in brains if brain]),
        loop=loop or LOOPS[loop_id],
        toolboxes=[toolbox for toolbox in toolboxes if toolbox],
        policy=Policy(settings.confirm_actions, settings.trusted_tools, settings.trusted_sessions),
        system_prompt=system_prompt,
        max_iterations=settings.max_iterations,
        timeout=settings.timeout,
        context=attempt("context_plugin", partial(_context, settings)),
        summarize=attempt("summarizer", partial(_summarizer, settings)),
        problems=problems,
        when_unsure=settings.when_unsure,
        country=device_country,
        understanding=_understanding([brain for brain in brains if brain], system_prompt),
    )


def build_brain(spec: BrainSettings, settings: Settings, key: str = "brain") -> ModelBrain | None:
    """None where `auto` finds nothing to use."""
    kind = spec.brain
    if kind == "auto":
        kind = "openai" if spec.api_url else "local" if find_spec("xllamacpp") else "none"
        if kind == "local":
            _refuse_a_slip(spec.model or settings.local_model, key)
    backend: Backend
    model = spec.model
    if kind == "none":
        return None
    if kind == "openai":
        if not spec.api_url:
            raise SettingsError(key, NEEDS_ADDRESS)
        backend = OpenAIBackend(spec.api_url, spec.api_key, spec.model, settings.reasoning)
    elif kind == "local":
        if not find_spec("xllamacpp"):
            raise SettingsError(key, missing_extra("local"))
        backend = LocalBackend(spec.model or settings.local_model)
        model = model_name(spec.model or settings.local_model)
    else:
        from ovos_skill_agent.brains.opm import load_backend

        try:
            backend = load_backend(kind, settings.block(kind), key)
        except SettingsError as error:
            raise _with_choices(error, kind) from None
    return ModelBrain(backend, settings.tool_calling, spec.model_size, key, model)


def build_toolbox(toolbox_id: str, settings: Settings, bus: Any = None) -> Toolbox:
    return load_toolbox(toolbox_id, settings.toolbox_config(toolbox_id), bus)


def load_toolbox(toolbox_id: str, config: Mapping[str, Any], bus: Any = None) -> Toolbox:
    """One of ours, whoever else claims its id; otherwise another package's."""
    host = Host(data_dir(), bus)
    if toolbox_id not in BUILT_IN_TOOLBOXES:
        from ovos_skill_agent.toolboxes.opm import load_plugin_toolbox

        return load_plugin_toolbox(toolbox_id, config, host)
    module, name = BUILT_IN_TOOLBOXES[toolbox_id].split(":")
    kind: type[Toolbox] = getattr(import_module(f"{__package__}.toolboxes.{module}"), name)
    config, withheld = sendable(toolbox_id, config)
    if withheld and toolbox_id == HOME:
        raise withheld[0]
    return kind(config, host)


def _refuse_a_slip(model: str, key: str) -> None:
    """`auto` downloads a model on a new device, but not because an address has gone missing."""
    if key == "backup_brains":
        with suppress(SettingsError):
            if find_model(model):
                return
        raise SettingsError(key, "one has no api_url. Enter it, or set its brain to 'local'")
    if other_brain_mark().exists() and not find_model(model):
        raise SettingsError(
            "api_url",
            f"{NOT_FETCHED}. Enter a server's address, or set brain to local, "
            "which downloads a gigabyte or more",
        )


def _with_choices(error: SettingsError, name: str) -> SettingsError:
    if "is not installed" not in error.problem:
        return error
    near = get_close_matches(name.lower(), BRAIN_CHOICES, 1)
    guess = f" (did you mean {near[0]}?)" if near else ""
    choices = ", ".join(BRAIN_CHOICES)
    return SettingsError(
        error.key, f"{name!r:.60} is none of {choices}{guess}, and {error.problem}"
    )


def _chain(brains: list[ModelBrain]) -> Brain | None:
    return BackupChain(brains) if len(brains) > 1 else next(iter(brains), None)


def _understanding(brains: list[ModelBrain], notes: str) -> Understanding | None:
    if not (find_spec("xllamacpp") and find_spec("sentencepiece")):
        return None
    local = any(isinstance(brain.backend, LocalBackend) for brain in brains)
    return Understanding(load_embedder, on_demand=local, notes=notes)


def load_embedder() -> embedder.Embedder:
    from ovos_skill_agent.brains.local.download import download

    return embedder.load(download)


def _guidance(settings: Settings) -> str:
    if not settings.agents_md_paths:
        return ""
    from ovos_skill_agent.documents.agents_md import read_guidance

    return read_guidance(settings.agents_md_paths, settings.include_sections)


def _context(settings: Settings) -> ContextSource | None:
    if not settings.context_plugin:
        return None
    from ovos_skill_agent.brains.opm_context import load_context

    return load_context(settings.context_plugin, settings.block(settings.context_plugin))


def _summarizer(settings: Settings) -> Callable[[str, str], str] | None:
    if not settings.summarizer:
        return None
    from ovos_skill_agent.brains.opm_summarizer import load_summarizer

    return load_summarizer(settings.summarizer, settings.block(settings.summarizer))
