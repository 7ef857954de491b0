"""Which tools a question is offered. A small model reads about thirty tokens a second."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby, takewhile

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.profile import SMALL, Profile
from ovos_skill_agent.agent.ranking import Match, ToolIndex
from ovos_skill_agent.agent.route import Route
from ovos_skill_agent.agent.schema import simplify
from ovos_skill_agent.agent.tools import (
    NAME_CHARS,
    Arguments,
    Example,
    Teaching,
    Tool,
    ToolContext,
    legal_name,
)

STANDING_CHARS = 5_000
"""Room for toolboxes that bring no examples, before their tools are chosen per question."""
_CHARS_A_RANKED_TOOL = 500
_OF_THE_BEST = 0.45
_AS_LIKELY = 0.7
_FIND = Tool(
    "find_tools",
    "Find more tools, by English keywords, when none here fits.",
    {"type": "object", "properties": {"keywords": {"type": "string"}}, "required": ["keywords"]},
    run=lambda arguments, context: None,
    acts=False,
    teaching=Teaching(
        examples=(Example("Is the garage door shut?", {"keywords": "garage door state"}),),
        varies=True,
    ),
)


class Catalog:
    """All the tools of one moment, under distinct, legal names."""

    def __init__(
        self, listed: Sequence[tuple[str, Tool]], exemplified: Collection[tuple[str, str]] = ()
    ) -> None:
        """`exemplified` has the toolbox and name of each tool that has example requests."""
        self._exemplified = exemplified
        self.listed = listed
        self.tools: dict[str, Tool] = {}
        self._names: dict[tuple[str, str], str] = {}
        for toolbox, tool in listed:
            name = self._names[toolbox, tool.name] = self._free_name(tool.name, toolbox)
            parameters = simplify(tool.parameters)
            self.tools[name] = replace(tool, name=name, toolbox=toolbox, parameters=parameters)
        self.standing: list[Tool] = []
        """Offered for every question, where nothing has sorted it."""
        self.left_out: set[str] = set()
        room = STANDING_CHARS
        for _, group in groupby(self.tools.values(), lambda tool: tool.toolbox):
            tools = [tool for tool in group if not tool.risk.plans]
            size = sum(_size(tool) for tool in tools if not tool.teaching.examples)
            fits = size <= room
            room -= size if fits else 0
            self.standing += [tool for tool in tools if fits or tool.teaching.examples]
            self.left_out |= {tool.name for tool in tools if not (fits or tool.teaching.examples)}

    @cached_property
    def planner(self) -> Tool | None:
        return next((tool for tool in self.tools.values() if tool.risk.plans), None)

    @cached_property
    def jobs(self) -> list[list[Tool]]:
        """The tools with examples that a small model is shown together: a calculator alone, and
        the others by toolbox. A tool that their examples need joins them, with one example."""
        taught = [tool for tool in self.standing if tool.teaching.examples]
        groups = groupby(taught, lambda tool: (tool.toolbox, tool.teaching.calculator))
        jobs = [list(group) for _, group in groups]
        return [
            [*job, *(_in_brief(one) for one in taught if one not in job and _serves(one, job))]
            for job in jobs
        ]

    def job_for(self, names: Sequence[str]) -> list[Tool]:
        """That of the first of these tools. Empty if it brings no example."""
        first = self.tools[names[0]] if names else None
        return next((job for job in self.jobs if any(one is first for one in job)), [])

    def name_of(self, toolbox: str, name: str) -> str:
        return self._names.get((toolbox, name), f"{toolbox}:{name}")

    def renamed(self, toolbox: str, claim: Claim) -> Claim:
        """A toolbox knows its tools by its own names, and another may have had one first."""
        calls = (replace(one, name=self.name_of(toolbox, one.name)) for one in claim.calls)
        tools = (self.name_of(toolbox, one) for one in claim.tools)
        return replace(
            claim, calls=tuple(calls), tools=tuple(one for one in tools if one in self.tools)
        )

    def knowing(self, route: Route) -> list[str]:
        """The looks that have the answer, by their toolboxes' word."""
        named = (self.tools.get(name) for name in route.pointed_at(Sure.CAN))
        return [tool.name for tool in named if tool and not tool.acts]

    def serving(self, kind: str) -> list[Tool]:
        return [tool for tool in self.tools.values() if kind.startswith(tool.teaching.serves)]

    @cached_property
    def described(self) -> dict[str, Tool]:
        """The tools that can be found only by what they say of themselves."""
        return {
            name: tool
            for name, tool in self.tools.items()
            if (tool.toolbox, name) not in self._exemplified
            and not (tool.teaching.serves or tool.risk.plans)
        }

    @cached_property
    def index(self) -> ToolIndex:
        return ToolIndex(list(self.tools.values()))

    def _free_name(self, name: str, toolbox: str) -> str:
        """Of two tools with one name the first keeps it, and the other gets a prefix."""
        candidate = legal_name(name)
        if candidate in self.tools:
            candidate = legal_name(f"{toolbox.replace('-', '_')}_{name}")
        base, number = candidate, 1
        while candidate in self.tools:
            number += 1
            candidate = f"{base[: NAME_CHARS - 5]}_{number}"
        return candidate


class Offer:
    def __init__(
        self,
        catalog: Catalog,
        query: str,
        lang: str,
        used: Sequence[str] = (),
        profile: Profile = SMALL,
        admitted: Sequence[str] | None = None,
        knowing: Sequence[str] = (),
    ) -> None:
        """`used` names the tools of the turn before, which a follow-up is likely to need."""
        self._catalog = catalog
        self._lang = lang
        self.profile = profile
        self.admitted = admitted
        self.standing = list(catalog.tools.values())
        self.chosen: list[Tool] = []
        self.likely: list[str] = []
        """Tools without examples whose words fit best; or else those that have the answer."""
        if admitted is not None:
            self.standing = catalog.job_for(admitted)
            self._add([catalog.tools[name] for name in admitted])
            self.likely = [name for name in admitted if not catalog.tools[name].teaching.examples]
            return
        if len(self.standing) <= profile.all_tools_up_to:
            return
        planners = [one for one in self.standing if one.risk.plans and not profile.is_guided]
        self.standing = [*catalog.standing, *planners]
        if catalog.left_out and _FIND.name not in catalog.tools:
            self.standing.append(replace(_FIND, run=self._find_more))
        matches = catalog.index.rank(query, lang)
        if catalog.left_out:
            self._add([catalog.tools[name] for name in used if name in catalog.left_out])
            self._add(self._best(matches))
        if profile.is_guided:
            self._hint(matches, knowing)

    def _hint(self, matches: Sequence[Match], knowing: Sequence[str]) -> None:
        offered = set(self.names())
        close = [match for match in matches if match.close and match.tool.name in offered]
        best = [match.tool for match in close[:2] if match.score >= close[0].score * _AS_LIKELY]
        self.likely = [
            tool.name for tool in takewhile(lambda tool: not tool.teaching.examples, best)
        ]
        # A memory may hold the words of a request that is meant for another tool.
        if not best or best[0].risk.private:
            self.likely = self.likely or [name for name in knowing if name in offered]

    @property
    def job(self) -> list[str]:
        """The tools that are taught in the prompt, by which one job is told from another."""
        return [tool.name for tool in self.standing]

    def names(self) -> list[str]:
        return [tool.name for tool in (*self.standing, *self.chosen)]

    def written_names(self) -> list[str]:
        """With the short ones that a small model knows them by."""
        tools = [*self.standing, *self.chosen, *self._catalog.standing]
        return [name for one in tools for name in (one.name, one.teaching.short_name) if name]

    def find(self, name: str) -> Tool | None:
        """Also one that was left out, if the model knows its name."""
        standing = (tool for tool in self.standing if tool.name == name)
        return self._catalog.tools.get(name) or next(standing, None)

    def _best(self, matches: Sequence[Match]) -> list[Tool]:
        ranked = [match for match in matches if match.tool.name in self._catalog.left_out]
        best: list[Tool] = []
        room = _CHARS_A_RANKED_TOOL * self.profile.ranked_tools
        for tool, score, _ in ranked[: self.profile.ranked_tools]:
            room -= _size(tool)
            if best and (room < 0 or score < ranked[0].score * _OF_THE_BEST):
                break
            best.append(tool)
        return best

    def _add(self, tools: Sequence[Tool]) -> None:
        offered = set(self.names())
        self.chosen = [*self.chosen, *(tool for tool in tools if tool.name not in offered)]

    def _find_more(self, arguments: Arguments, context: ToolContext) -> str:
        if not (found := self._best(self._catalog.index.rank(arguments["keywords"], self._lang))):
            raise ToolError("no tool has those words; try others, or answer without one")
        self._add(found)
        return f"You can now use: {', '.join(tool.name for tool in found)}"


def _serves(tool: Tool, job: Sequence[Tool]) -> bool:
    examples = [one for each in job for one in each.teaching.examples]
    steps = [*examples, *(one.next for one in examples if one.next)]
    return any(one.tool == tool.name or one.written and tool.teaching.calculator for one in steps)


def _in_brief(tool: Tool) -> Tool:
    return replace(tool, teaching=replace(tool.teaching, examples=tool.teaching.examples[:1]))


def _size(tool: Tool) -> int:
    return len(tool.name) + len(tool.description) + len(json.dumps(tool.parameters, default=str))
