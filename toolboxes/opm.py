"""Other packages' toolboxes; and their retrieval engines and question solvers, as search tools."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.metadata import EntryPoint
from itertools import islice
from typing import Any

from pydantic import BaseModel, ValidationError

from ovos_skill_agent.agent.define import explain, tool
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import Arguments, Host, Risk, Tool, Toolbox, ToolContext
from ovos_skill_agent.settings.installed import QUESTION_SOLVERS, Plugin, call, causes, find_plugin

LOOK_ONLY = frozenset(
    f"ovos-{name}-tools"
    for name in (
        "wikipedia", "ddg", "wolfram-alpha", "weather", "datetime", "ip", "iss", "speedtest",
        "wallpapers", "wikihow", "wordnet",
    )
)  # fmt: skip
_TOOLBOXES = "opm.agents.toolbox"
_RETRIEVERS = ("opm.agents.retrieval", "opm.agents.retrieval.documents", "opm.agents.retrieval.qa")
_PASSAGES = 3
_FIRST_WAIT_SECONDS = 3
"""A question that comes while the plugin is being built waits this long, then goes without it."""


def load_plugin_toolbox(toolbox_id: str, config: Mapping[str, Any], host: Host) -> Toolbox:
    groups = (_TOOLBOXES, *_RETRIEVERS, *QUESTION_SOLVERS)
    entry = find_plugin(toolbox_id, groups, f"toolboxes.{toolbox_id}")
    if entry.group != _TOOLBOXES:
        return SearchTools(entry, config, host)
    # Built with no bus: one that has a bus runs any call from any client of it.
    return PluginTools(Plugin.load(entry, config, _discover), host)


def wrap_toolbox(toolbox: Any, host: Host) -> Toolbox:
    """For an OPM ToolBox that someone else built."""
    return PluginTools(Plugin.of(toolbox, str(toolbox.toolbox_id)), host)


class _Hosted(Toolbox):
    def __init__(self, plugin: Plugin, host: Host) -> None:
        super().__init__(plugin.config, host)
        self.id = plugin.id
        self._plugin = plugin

    def warm(self, timeout: float) -> None:
        self._plugin.within(timeout)

    def problems(self) -> list[str]:
        attempt = self._plugin.start()
        if not attempt.done():
            return [f"the plugin {self.id} is still loading"]
        failure = attempt.exception()
        return [f"{failure}. Mend it, or take it out of toolboxes"] if failure else []

    def close(self) -> None:
        self._plugin.close()

    def _error(self, error: Exception) -> ToolError:
        cause = causes(error)[-1]
        if isinstance(cause, ValidationError):
            return ToolError(explain(cause))
        return ToolError(self._plugin.explain(error))


class PluginTools(_Hosted):
    _listed: tuple[Any, Sequence[Tool]] = ([], ())

    def tools(self) -> Sequence[Tool]:
        box = self._plugin.within(_FIRST_WAIT_SECONDS)
        entries = [] if box is None else list(box.tool_json_list)
        # The same objects while nothing changes, so that the agent keeps its index of them.
        if entries != self._listed[0]:
            self._listed = (entries, [self._tool(box, entry) for entry in entries])
        return list(self._listed[1])

    def _tool(self, box: Any, entry: Mapping[str, Any]) -> Tool:
        name, schema = entry["name"], entry["argument_schema"]
        looks = self.id in LOOK_ONLY
        fills_lang = looks and "lang" in schema.get("required", ())
        if fills_lang:
            schema = {**schema, "required": [key for key in schema["required"] if key != "lang"]}

        def run(arguments: Arguments, context: ToolContext) -> Any:
            if fills_lang:
                arguments = {**arguments, "lang": _tag(arguments.get("lang"), context.asker.lang)}
            try:
                return box.call_tool(name, dict(arguments))
            except Exception as error:
                raise self._error(error) from None

        description = entry.get("description") or name
        return Tool(
            name,
            description,
            schema,
            run,
            acts=not looks,
            risk=Risk(brings_outside_text=True, leaves_device=True),
        )


class Passages(BaseModel):
    results: list[str]


class SearchTools(_Hosted):
    def __init__(self, entry: EntryPoint, config: Mapping[str, Any], host: Host) -> None:
        super().__init__(Plugin.load(entry, config, partial(_ingest, config.get("corpus"))), host)
        self._solver = entry.group in QUESTION_SOLVERS
        words = re.findall(r"[a-z0-9]+", entry.name.lower())
        subject = [word for word in words if word not in ("ovos", "neon", "solver", "plugin")]
        description = self.config.get("description") or f"Look something up in {' '.join(subject)}."
        self._tool = tool(
            self._search,
            name="_".join(["search", *subject]),
            description=str(description),
            acts=False,
            brings_outside_text=True,
            leaves_device=True,
        )

    def tools(self) -> Sequence[Tool]:
        return [] if self._plugin.within(_FIRST_WAIT_SECONDS) is None else [self._tool]

    def _search(self, query: str, context: ToolContext) -> Passages:
        lang, units = _tag(context.asker.lang, "en"), context.asker.units
        try:
            engine = self._plugin.get()
            if self._solver:
                found = [call(engine.spoken_answer, query, lang=lang, units=units)]
            else:
                hits = call(engine.query, query, lang=lang, k=_PASSAGES) or ()
                found = [text for text, _score in islice(hits, _PASSAGES)]
        except Exception as error:
            raise self._error(error) from None
        return Passages(results=[str(text) for text in found if text])


def _discover(box: Any) -> None:
    """ToolBox.__init__ swallows an error from discovery; asking again shows it."""
    if not box.tools:
        box.refresh_tools()


def _ingest(corpus: Any, engine: Any) -> None:
    if corpus and hasattr(engine, "ingest_corpus"):
        engine.ingest_corpus(corpus)


def _tag(*candidates: Any) -> str:
    """The first that is a language tag. Wikipedia's plugin makes a host name of it."""
    pattern = r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*"
    return next((str(each) for each in candidates if re.fullmatch(pattern, str(each))), "en")
