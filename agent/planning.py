"""The gate's part in times and conditions: an act is checked first, made a plan, or stopped."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.preparing import Prepared
from ovos_skill_agent.agent.results import to_words
from ovos_skill_agent.agent.scope import Scope
from ovos_skill_agent.agent.senses import Unclear
from ovos_skill_agent.agent.terms import ActTerms, Surroundings
from ovos_skill_agent.agent.tools import Tool, ToolContext
from ovos_skill_agent.agent.workers import Stalled
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.understanding.provisos import read_proviso
from ovos_skill_agent.understanding.requests import Wanted, is_a_while, names_an_entry
from ovos_skill_agent.understanding.times import read_when
from ovos_skill_agent.understanding.utterance import read

CONDITIONAL = (
    "The user set a condition that was not understood, so this was not done. Look whether it holds "
    "now, or plan it with the condition in plain words, or tell them that you cannot."
)
NOT_NOW = "The user wants this at another time, so it was not done. Plan it, if a tool can."

Made = tuple[Tool, ToolCall]


class Planning:
    def __init__(
        self, scope: Scope, prepare: Callable[[Tool, ToolCall, ToolContext], Prepared]
    ) -> None:
        self._scope, self._prepare = scope, prepare
        self._model_plans = False
        """So it may be ending for itself what it begins."""
        self._checked: dict[tuple[str, str], tuple[ActTerms, str]] = {}
        """A condition is looked at once, since the first act may change what it is about."""
        self._watched: dict[str, tuple[str, ...]] = {}
        """What the last condition of this turn was about."""
        self._pinned: dict[str, str] = {}
        """Conditions whose words can be read only beside that one."""
        self._stopped: dict[str, str | Unclear] = {}
        """By call, why its condition stops it."""

    def under(self, wanted: Wanted, tool: Tool, call: ToolCall, is_read: bool) -> tuple[Made, bool]:
        """The call or a plan of it, and whether that needs a yes. Raises ToolError to stop it."""
        now, given = self._scope.conversation.dialogue.now, call.arguments
        if tool.risk.plans:
            made, is_in_doubt = self._as_planned(wanted, tool, call, is_read)
            given = made[1].arguments
            now.condition, now.until = given.get("condition", ""), given.get("until", "")
            return made, is_in_doubt
        until = wanted.until if self._needs_an_end(wanted, tool, call) else ""
        now.condition, now.until = wanted.condition, until
        when, condition, is_in_doubt = wanted.when, wanted.condition, False
        if condition:
            try:
                terms, why = self._settled(wanted, tool, call)
            except Unclear as trouble:
                if not (is_in_doubt := self._has_looked(condition)):
                    return self._stop(tool, call, trouble), False
                terms, why = ActTerms(when, None), ""
            if why:
                return self._stop(tool, call, why), False
            condition = self._pinned.get(condition, condition)
            now.condition = condition = "" if terms.is_for_now or is_in_doubt else condition
        if not (when or condition or until):
            return (tool, call), is_in_doubt
        if (planner := self._scope.agent.catalog(self._scope.asker).planner) is None:
            raise ToolError(NOT_NOW)
        terms_said = {"when": when, "condition": condition, "until": until}
        arguments = {key: one for key, one in terms_said.items() if one}
        plan = arguments | {"tool": tool.name, "arguments": dict(given)}
        return (planner, replace(call, name=planner.name, arguments=plan)), is_in_doubt

    def when_it_is_so(self, wanted: Wanted, tool: Tool, call: ToolCall) -> Made:
        """A look waits only for what can be waited for: "if it costs 20" may be part of a sum."""
        around = Surroundings(self._scope.agent.toolboxes, self._scope.context())
        try:
            is_for_now = around.read(wanted.condition, wanted.when).is_for_now
        except Unclear:
            is_for_now = True
        return (tool, call) if is_for_now else self.under(wanted, tool, call, is_read=True)[0]

    def unless_stopped(self, call: ToolCall, prepared: Prepared) -> Prepared:
        """What is wrong with the act itself is told first, since an answer may mend that."""
        why = self._stopped.pop(call.id, "")
        if prepared.is_refusal or not why:
            return prepared
        if isinstance(why, Unclear):
            around = Surroundings(self._scope.agent.toolboxes, self._scope.context())
            return replace(
                prepared,
                description=around.refusal(why),
                is_refusal=True,
                found={"advice": CONDITIONAL},
            )
        return replace(prepared, description=why, is_refusal=True, found=None)

    def _as_planned(
        self, wanted: Wanted, tool: Tool, call: ToolCall, is_read: bool
    ) -> tuple[Made, bool]:
        """A plan that a model wrote gets the user's own condition, if that can be read."""
        scope, given, is_in_doubt = self._scope, dict(call.arguments), False
        inner = scope.agent.catalog(scope.asker).tools.get(given.get("tool", ""))
        if wanted.until and wanted.when and inner and not self._model_plans:
            given["until"] = given.get("until") or wanted.until * bool(inner.risk.way_back)
        if wanted.until and wanted.condition and inner and inner.risk.way_back:
            given["until"] = given.get("until") or wanted.until
        self._model_plans |= not is_read and not given.get("until")
        if wanted.condition:
            try:
                act = ToolCall(inner.name, given.get("arguments") or {}) if inner else call
                self._settled(wanted, inner, act)
                given |= {"condition": wanted.condition, "when": wanted.when}
            except Unclear:
                when = given.get("when", "")
                has_its_own = given.get("condition") or (
                    when and not read_when(when, scope.asker.lang)
                )
                if not has_its_own and not self._has_looked(wanted.condition):
                    raise ToolError(CONDITIONAL) from None
                is_in_doubt = True
        arguments = {key: one for key, one in given.items() if one != ""}
        return (tool, replace(call, arguments=arguments)), is_in_doubt

    def _settled(self, wanted: Wanted, tool: Tool | None, call: ToolCall) -> tuple[ActTerms, str]:
        """With why a condition for now is not met. "It" in each part may be the other's thing."""
        scope, key = self._scope, (wanted.condition, wanted.when)
        talk, toolboxes = scope.conversation.dialogue, scope.agent.toolboxes

        def settle(context: ToolContext) -> tuple[ActTerms, str]:
            around = Surroundings(toolboxes, context)
            try:
                terms = around.settle(*key, may_act_now=tool is not None)
            except Unclear:  # "off when the window opens, and on when it closes"
                if not self._watched or wanted.when:
                    raise
                earlier = replace(context, dialogue=talk.supposing(self._watched))
                terms = Surroundings(toolboxes, earlier).settle(*key, may_act_now=False)
                self._pinned[key[0]] = terms.condition.pinned() if terms.condition else key[0]
            if found := terms.condition:
                seen = zip(found.facts, found.look(around.senses), strict=False)
                self._watched = {fact.toolbox: tuple(sight) for fact, sight in seen}
            return terms, around.why_not(terms) if terms.is_for_now else ""

        if key in self._checked:
            return self._checked[key]
        try:
            scope.wait_for_tool("condition", Surroundings(toolboxes, scope.context()).catch_up)
            for toolbox, things in Surroundings(toolboxes, scope.context()).about(key[0]).items():
                talk.mention(toolbox, things)
            context = replace(scope.context(), dialogue=talk.supposing({}))
            if tool and tool.risk.assess:
                self._prepare(tool, call, context)
            self._checked[key] = scope.wait_for_tool("condition", partial(settle, context))
        except Stalled:
            raise Unclear from None
        return self._checked[key]

    def _stop(self, tool: Tool, call: ToolCall, why: str | Unclear) -> Made:
        if isinstance(why, Unclear) and not why.said:
            raise ToolError(CONDITIONAL)
        self._stopped[call.id] = why
        return tool, call

    def _has_looked(self, condition: str) -> bool:
        """A capable model may have found out with another tool, unless there is to be waiting."""
        scope = self._scope
        proviso = read_proviso(condition, scope.asker.lang, date.today())
        looks = (
            one for one in scope.turn.steps if not one.acts and one.outcome and one.outcome.done
        )
        waits = proviso and proviso.cue in ("once", "standing")
        return not scope.profile.is_checked and not waits and any(looks)

    def _needs_an_end(self, wanted: Wanted, tool: Tool, call: ToolCall) -> bool:
        """Not if the length is the call's own, as a timer's is, or a part of an item or a name."""
        if not (until := wanted.until) or self._model_plans:
            return False
        lang, tools = self._scope.asker.lang, self._scope.agent.catalog(self._scope.asker).tools
        if is_a_while(until, lang):
            return bool(tool.risk.way_back)
        values = read(to_words(call.arguments)[:2000], lang).plain
        is_a_time = read_when(until, lang) is not None or any(
            one.is_loose_length and wanted.part.at(one.span) == until for one in wanted.part.times
        )
        last = plain(until).split()[-2:]
        is_an_amount = (
            last[-1].isdecimal()
            and len(wanted.part.numbers) == 1
            and any(one.doubtful for one in wanted.part.times)
        )
        if is_a_time and f" {last[-1] if is_an_amount else ' '.join(last)} " in f" {values} ":
            return False
        can_end = any(one.toolbox == tool.toolbox and one.risk.way_back for one in tools.values())
        return not is_a_time or bool(
            tool.risk.way_back or can_end and not names_an_entry(wanted.part)
        )
