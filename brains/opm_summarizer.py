"""A summarizer plugin, or an older summarization solver, to shorten long tool results."""

from collections.abc import Callable, Mapping
from typing import Any

from ovos_skill_agent.settings.installed import Plugin, call, find_plugin

_GROUPS = ("opm.agents.summarizer", "opm.solver.summarization")


def load_summarizer(plugin_id: str, config: Mapping[str, Any]) -> Callable[[str, str], str]:
    plugin = Plugin.load(find_plugin(plugin_id, _GROUPS, "summarizer"), config)

    def summarize(text: str, lang: str) -> str:
        with plugin.in_use() as engine:
            method = getattr(engine, "summarize", None) or engine.tldr
            return str(call(method, text, lang=lang) or "")

    return summarize
