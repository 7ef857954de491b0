"""The gate's check that an act leaves none of the user's words unexplained."""

from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.results import to_words
from ovos_skill_agent.agent.route import By, Route
from ovos_skill_agent.agent.scope import Scope
from ovos_skill_agent.agent.tools import Tool
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.unaccounted import unaccounted, unaccounted_reason

_VALUE_CHARS = 2_000
_EDGE_CHARS = 300
"""The order in a long text stands at its start or at its end."""


def warning_for(scope: Scope, tool: Tool, call: ToolCall) -> str:
    """What to say before asking for a yes, once the call is prepared. Empty if all is explained."""
    route, given = scope.route, call.arguments
    if not tool.acts or tool.risk.verbatim or not route.text:
        return ""
    is_for_later = tool.risk.plans and bool(given.get("when") or given.get("condition"))
    if tool.risk.plans:
        # Terms that code did not find are the model's reading of those words, and are read back.
        if any(
            given.get(key) and not getattr(route, key) for key in ("when", "condition", "until")
        ):
            return ""
        call = ToolCall(given.get("tool", ""), given.get("arguments") or {})
        if not (inner := scope.agent.catalog(scope.asker).tools.get(call.name)):
            return ""
        tool = inner
    routes = filter(None, [route, _still_open(scope)])
    left = next(filter(None, (_left(scope, one, tool, call) for one in routes)), "")
    dialog = "unaccounted" if is_for_later else "unaccounted_now"
    return phrase(scope.asker.lang, dialog, words=left) if left else ""


def _still_open(scope: Scope) -> Route | None:
    """That of the request to which this utterance only adds an answer: "the one in the hall"."""
    turns, last = scope.conversation.turns, scope.conversation.dialogue.last
    if len(turns) < 2 or last.has_acted or scope.route.mood is not Mood.unclear:
        return None
    was_asked = last.questions or any(one.endswith("?") for one in turns[-2].sentences[-1:])
    return turns[-2].route if was_asked else None


def _left(scope: Scope, route: Route, tool: Tool, call: ToolCall) -> str:
    said = route.utterance
    if len(said.text) > 2 * _EDGE_CHARS:
        said = said.without([(_EDGE_CHARS, len(said.text) - _EDGE_CHARS)])
    if route.by is By.code:
        return unaccounted_reason(said)
    if route.by is By.dialogue or route.mood not in (Mood.request, Mood.unclear):
        return ""
    senses = next((one.senses for one in scope.agent.toolboxes if one.id == tool.toolbox), None)
    # Of a tool that does not know its own words, most requests would seem to leave some over.
    known = senses and senses.known(said.text, call, scope.context())
    return unaccounted(said, to_words(call.arguments)[:_VALUE_CHARS], known) if known else ""
