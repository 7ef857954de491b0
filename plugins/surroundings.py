"""What the settings name outside themselves: files, programs, plugins and speakers."""

import shlex
import shutil
from collections.abc import Iterator
from difflib import get_close_matches

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.plugins import speakers
from ovos_skill_agent.settings import HARMLESS_SKILLS, Settings
from ovos_skill_agent.settings.installed import Plugin
from ovos_skill_agent.settings.problems import Problem
from ovos_skill_agent.settings.toolboxes import SHELL, TOOLBOXES
from ovos_skill_agent.settings.values import as_list

_PLUGIN_SECONDS = 5
_NAMED_SPEAKERS = 8


def unheard_speakers(settings: Settings) -> Iterator[Problem]:
    """Quick. A misspelt id gives its speaker no room and no trust, and nothing else would tell."""
    if not (settings.rooms or settings.trusted_sessions):
        return
    heard = speakers.sightings()
    sessions = {one.session for one in heard}
    keys = {
        "rooms": settings.rooms.keys() - sessions - {one.site for one in heard},
        "trusted_sessions": set(settings.trusted_sessions) - sessions,
    }
    for key, names in keys.items():
        known = dict.fromkeys(one.id if key == "rooms" else one.session for one in heard)
        listed = ", ".join(list(known)[:_NAMED_SPEAKERS])
        cure = f"Say something to it, or correct its id. Heard so far: {listed}"
        for name in sorted(names):
            yield Problem(f"{key}.{name}", "that speaker has never been heard", cure, "unheard")


def read_guidance(settings: Settings) -> tuple[str, list[Problem]]:
    """The text of the AGENTS.md files as they are now, and why any is left out."""
    if not settings.agents_md_paths:
        return "", []
    from ovos_skill_agent.documents import agents_md

    skipped: list[str] = []
    paths, sections = settings.agents_md_paths, settings.include_sections
    text = agents_md.read_guidance(paths, sections, skipped.append)
    cure = "Mend that, or take it out of agents_md_paths"
    return text, [Problem("agents_md_paths", why, cure, "missing") for why in skipped]


def missing_parts(settings: Settings, agent: Agent) -> Iterator[Problem]:
    """May block."""
    if any(one.id == SHELL for one in agent.toolboxes):
        for entry in as_list(SHELL, settings.toolbox_config(SHELL)["allowed_commands"]):
            program = "".join(shlex.split(entry)[:1])
            # A relative path depends on the folder that each call names.
            if program != "*" and program.find("/") <= 0 and not shutil.which(program):
                text, cure = f"{program!r:.60} is not installed", "Install it, or correct its name"
                yield Problem("allowed_commands", text, cure, "missing")
    for key, part in {"context_plugin": agent.context, "summarizer": agent.summarize}.items():
        if isinstance(plugin := getattr(part, "plugin", None), Plugin):
            plugin.within(_PLUGIN_SECONDS)
            if plugin.trouble:
                yield Problem(key, plugin.trouble, "Check the plugin's own settings", "missing")
    yield from _misspelt_trust(settings, agent)


def _misspelt_trust(settings: Settings, agent: Agent) -> Iterator[Problem]:
    """Only a near miss, since a name may be that of a skill or of a tool that is not here now."""
    if names := set(settings.trusted_tools) - {*HARMLESS_SKILLS, *TOOLBOXES}:
        known = {one for tool in agent.tools(Asker()) for one in (tool.name, tool.toolbox)}
        for name in sorted(names - known):
            if near := get_close_matches(name, known, 1, 0.9):
                text = f"there is no tool {name!r:.60}"
                yield Problem("trusted_tools", text, f"Write {near[0]}", "missing")
