"""Whether a call may run: was it asked for, is it for now, and does it need a yes."""

from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

from ovos_skill_agent.agent.accounting import warning_for
from ovos_skill_agent.agent.dialogue import Dialogue
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.parts import Parts
from ovos_skill_agent.agent.permission import DENIED, Approval, Approver
from ovos_skill_agent.agent.planning import CONDITIONAL, NOT_NOW, Planning
from ovos_skill_agent.agent.preparing import Prepared, prepare
from ovos_skill_agent.agent.route import NEEDS, By
from ovos_skill_agent.agent.scope import Scope
from ovos_skill_agent.agent.sessions import LOCAL_SESSION
from ovos_skill_agent.agent.terms import having_heard
from ovos_skill_agent.agent.tools import Tool, ToolContext
from ovos_skill_agent.agent.workers import Stalled
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.requests import Wanted, first_request
from ovos_skill_agent.understanding.support import unsupported
from ovos_skill_agent.understanding.utterance import read

NOT_ASKED = "The user did not ask for this, so it was not done. Answer without it, or offer it."
WITHDRAWN = "The owner has taken back the permission for this, so it was not done."
STOPPED = {
    DENIED: "left_undone",
    NOT_ASKED: "could_not",
    CONDITIONAL: "cannot_wait",
    NOT_NOW: "cannot_plan",
    WITHDRAWN: "not_allowed",
}
"""Why the gate stops a call, for the model, with the dialog for the listener."""
_OF_THE_SAME_KIND = 0.2


class Asked(Enum):
    IN_SO_MANY_WORDS = auto()
    """Code has read the call from the user's own words, so it owes nothing to outside text."""
    YES = auto()
    PERHAPS = auto()
    """The call needs a yes, trusted or not."""


class Admitted(NamedTuple):
    tool: Tool
    call: ToolCall
    asked: Asked = Asked.YES


class Gate:
    def __init__(self, scope: Scope, approve: Approver | None, agreed: ToolCall | None) -> None:
        """`agreed` has had its yes, which holds once."""
        self._scope, self._approve, self._agreed = scope, approve, agreed
        self._planning = Planning(scope, self._prepare)
        self._warning = ""
        """About words that the call last prepared leaves unexplained."""

    def admit(self, tool: Tool, call: ToolCall) -> Admitted:
        """The call, or a plan of it. Raises ToolError if the request does not cover it."""
        scope, route = self._scope, self._scope.route
        scope.conversation.dialogue.now.replaces = bool(route.undoes and route.calls)
        if any(call.id == one.undo.id for one in route.undoes):
            asked = Asked.PERHAPS if route.is_in_doubt else Asked.IN_SO_MANY_WORDS
            return Admitted(tool, call, asked)
        is_read = any(call.id == one.id for one in route.calls)
        wanted = Wanted(route.utterance, route.when, route.condition, route.until)
        if not tool.acts and is_read and route.condition:
            tool, call = self._planning.when_it_is_so(wanted, tool, call)
            return Admitted(tool, call, Asked.IN_SO_MANY_WORDS)
        if not tool.acts or not route.text:  # without words, the call is a program's
            return Admitted(tool, call, Asked.IN_SO_MANY_WORDS if is_read else Asked.YES)
        asked = self._asked_of_code() if is_read else self._asked_of_a_model(tool, call)
        is_alert = route.kind == f"{NEEDS}alerts" and tool.teaching.serves
        if tool.risk.verbatim or is_alert:
            return Admitted(tool, call, asked)
        is_one_of_several = route.rest and not scope.profile.is_guided and not is_read
        if is_one_of_several and not tool.risk.plans:
            wanted = self._request_of(tool, call)
        elif is_one_of_several:  # the model has sorted out for itself what belongs to which
            asked = (
                Asked.PERHAPS if read(scope.turn.question, scope.asker.lang).conditions else asked
            )
            wanted = Wanted(route.utterance)
        made, is_in_doubt = self._planning.under(wanted, tool, call, is_read)
        return Admitted(*made, Asked.PERHAPS if is_in_doubt else asked)

    def prepare(self, admitted: Admitted) -> Prepared:
        (tool, call, asked), scope = admitted, self._scope
        is_guess = scope.profile.is_checked and asked is not Asked.IN_SO_MANY_WORDS
        is_guess &= scope.route.by is By.model and bool(scope.route.text)
        prepared = self._prepare(tool, call, replace(scope.context(), is_guess=is_guess))
        self._warning = "" if prepared.is_refusal else warning_for(scope, tool, call)
        return self._planning.unless_stopped(call, prepared)

    def approve(self, prepared: Prepared, asked: Asked) -> bool:
        """Whether it has had a yes. Raises ToolError if it may not run."""
        scope, tool, talk = self._scope, prepared.tool, self._scope.conversation
        # The call may be a stranger's idea, and then nothing agreed beforehand covers it.
        is_suspect = talk.holds_outside_text and asked is not Asked.IN_SO_MANY_WORDS
        is_suspect &= tool.acts or tool.risk.leaves_device and talk.holds_private_text
        is_in_doubt = asked is Asked.PERHAPS or bool(self._warning)
        asks = is_suspect or is_in_doubt or scope.agent.policy.needs_yes(prepared)
        agreed, self._agreed = self._agreed, None
        if agreed and (agreed.name, agreed.arguments) == (tool.name, prepared.arguments):
            asks = True
        elif asks := asks or agreed is not None:
            question = f"{self._warning} {prepared.description}".lstrip()
            approval = Approval(tool, prepared.arguments, question, scope.cancellation)
            has_yes = self._approve is not None and self._approve(approval) is True
            scope.cancellation.check()
            if not has_yes:
                raise ToolError(DENIED)
        if tool.acts or tool.risk.private or tool.risk.leaves_device:
            self._check_again(prepared, has_yes=asks)
        return asks

    def _check_again(self, prepared: Prepared, has_yes: bool) -> None:
        """The settings of this very moment decide, not those with which the turn began."""
        scope, tool, checked = self._scope, prepared.tool, self._scope.agent.policy
        while (newest := scope.agent.newest).policy is not checked:
            checked = newest.policy
            if checked.needs_yes(prepared) and not has_yes or not self._is_kept(tool, newest):
                raise ToolError(WITHDRAWN)

    def _is_kept(self, tool: Tool, newest: Parts) -> bool:
        scope, asker = self._scope, self._scope.asker
        if asker.session in scope.agent.policy.trusted_sessions:
            is_trusted = asker.session in (LOCAL_SESSION, *newest.policy.trusted_sessions)
            asker = replace(asker, remote=asker.remote or not is_trusted)
        old, new = (
            next((one for one in agent.toolboxes if one.id == tool.toolbox), None)
            for agent in (scope.agent, newest)
        )
        if old is None or new is None or not new.open_to(asker):
            return old is None
        if new.config != old.config:  # otherwise it need not have reached its server yet
            scope.wait_for_tool(tool.name, partial(new.warm, newest.timeout))
        return new.config == old.config or tool.name in newest.catalog(asker).tools

    def _prepare(self, tool: Tool, call: ToolCall, context: ToolContext) -> Prepared:
        work = partial(prepare, tool, call.arguments, context)
        return self._scope.wait_for_tool(tool.name, work) if tool.risk.assess else work()

    def _asked_of_code(self) -> Asked:
        route = self._scope.route
        if route.by is By.choice or route.is_in_doubt:
            return Asked.PERHAPS if route.is_in_doubt else Asked.YES
        is_remark = route.mood is Mood.remark and route.by is By.code
        binds = any(one.binds and one.calls == route.calls for one in route.claims.values())
        return Asked.PERHAPS if is_remark and not binds else Asked.IN_SO_MANY_WORDS

    def _asked_of_a_model(self, tool: Tool, call: ToolCall) -> Asked:
        scope, route, lang = self._scope, self._scope.route, self._scope.asker.lang
        words = " ".join(map(str, call.arguments.values()))
        is_offered = scope.offer.admitted is None or tool.name in scope.offer.admitted
        is_question = route.mood is Mood.question
        if not is_offered or route.mood is Mood.negation or is_question and tool.risk.harmless:
            raise ToolError(NOT_ASKED)
        if is_question:
            # Many a tool only looks and does not say so, and a skill may be asked a question.
            looks = tool.teaching.serves and read(words, lang).mood is Mood.question
            # A command or a server's tool may be the only way to a question's answer.
            informs = tool.risk.brings_outside_text and not tool.is_named_as_a_change
            if not (looks or tool.is_named_as_a_look or informs and not scope.profile.is_checked):
                return Asked.PERHAPS
        if route.mood is Mood.remark or self._is_ruled_out(call):
            return Asked.PERHAPS
        if scope.conversation.holds_outside_text and self._is_as_read(tool, call):
            return Asked.IN_SO_MANY_WORDS
        if not scope.profile.is_checked:
            return Asked.YES
        values = _free_values(tool, call)
        if tool.teaching.serves:
            # It takes a request in other words: "who won the game" must not become "set a timer".
            understanding = scope.agent.understanding
            is_worded = route.kind and route.kind not in tool.teaching.serves  # a title is not
            weights = understanding.weigh(words) if understanding and is_worded else {}
            if route.kind.startswith(NEEDS) and weights.get(route.kind, 1) < _OF_THE_SAME_KIND:
                raise ToolError(NOT_ASKED)
            values = [word for word in words.split() if word[0].isdigit()]
        # A small model makes up targets and amounts.
        return Asked.PERHAPS if unsupported(values, scope.said, lang) else Asked.YES

    def _request_of(self, tool: Tool, call: ToolCall) -> Wanted:
        """A capable model is given the requests for several times at once. Which is this for?"""
        route, lang, values = self._scope.route, self._scope.asker.lang, _free_values(tool, call)
        wanted = first_request(route.utterance)
        if wanted.rest and first_request(wanted.rest).part.plain == wanted.part.plain:
            raise ToolError(NOT_NOW)  # one call cannot stand for "at seven and at nine"
        said = [wanted.part.text, wanted.condition]
        is_read = any(one.calls for one in route.claims.values())
        if self._is_as_read(tool, call) if is_read else not unsupported(values, said, lang):
            return replace(wanted, when=route.when)
        while wanted.rest:
            wanted = first_request(wanted.rest)
            said += [wanted.part.text, wanted.condition]
            if not unsupported(values, said, lang):
                return wanted
        raise ToolError(NOT_NOW)

    def _is_ruled_out(self, call: ToolCall) -> bool:
        """ "All lights except the hall" carries its exception along."""
        ruled_out, lang = self._scope.route.utterance.ruled_out, self._scope.asker.lang
        texts = {one for one in call.arguments.values() if isinstance(one, str) and len(one) > 3}
        if not ruled_out or any(read(one, lang).has_exception for one in texts):
            return False
        return len(unsupported(texts, [ruled_out], lang)) < len(texts)

    def _is_as_read(self, tool: Tool, call: ToolCall) -> bool:
        """Whether a model's call comes to the same as one that code has read."""
        scope = self._scope
        claim = scope.route.claims.get(tool.toolbox)
        calls = claim.calls if claim and not claim.is_in_doubt else ()
        alike = [one for one in calls if one.name == tool.name]
        context = replace(scope.context(), dialogue=Dialogue(scope.conversation.dialogue.last))
        context = having_heard(scope.route.condition, scope.agent.toolboxes, context)
        with suppress(ToolError, Stalled):
            made = [self._prepare(tool, one, context) for one in alike and [call, *alike]]
            return any(one.arguments == made[0].arguments for one in made[1:])
        return False


def _free_values(tool: Tool, call: ToolCall) -> list[Any]:
    schemas = tool.parameters.get("properties", {})
    return [one for key, one in call.arguments.items() if "enum" not in schemas.get(key, {})]
