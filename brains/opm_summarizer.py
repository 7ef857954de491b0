"""A summarizer plugin, or an older summarization solver, to shorten long tool results."""

from collections.abc import Callable, Mapping
from typing import Any

from ovos_skill_agent.settings.installed import Plugin, call, find_plugin

_GROUPS = ("opm.agents.summarizer", "opm.solver.summarization")


class PluginSummarizer:
    def __init__(self, plugin: Plugin) -> None:
        self.plugin = plugin

    def __call__(self, text: str, lang: str) -> str:
        with self.plugin.in_use() as engine:
            method = getattr(engine, "summarize", None) or engine.tldr
            return str(call(method, text, lang=lang) or "")


def load_summarizer(plugin_id: str, config: Mapping[str, Any]) -> Callable[[str, str], str]:
    return PluginSummarizer(Plugin.load(find_plugin(plugin_id, _GROUPS, "summarizer"), config))
