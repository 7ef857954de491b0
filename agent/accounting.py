"""The gate's check that an act leaves none of the user's words unexplained."""

from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.results import to_words
from ovos_skill_agent.agent.route import By
from ovos_skill_agent.agent.scope import Scope
from ovos_skill_agent.agent.tools import Tool
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.support import unsupported
from ovos_skill_agent.understanding.unaccounted import Known, unaccounted, unaccounted_reason
from ovos_skill_agent.understanding.utterance import Utterance

_VALUE_CHARS = 2_000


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
    left = ""
    if route.by is By.code:
        left = unaccounted_reason(route.utterance)
    elif route.by is not By.dialogue and route.mood in (Mood.request, Mood.unclear):
        left = _left(scope, route.utterance, tool, call)
    if not left and (request := _still_open(scope)):
        left = _left(scope, request, tool, call)
    dialog = "unaccounted" if is_for_later else "unaccounted_now"
    return phrase(scope.asker.lang, dialog, words=left) if left else ""


def _still_open(scope: Scope) -> Utterance | None:
    """The request to which this utterance only adds an answer: "the one in the hall"."""
    talk = scope.conversation
    before = talk.turns[-2] if len(talk.turns) > 1 else None
    if not before or not before.route or before.route.mood not in (Mood.request, Mood.unclear):
        return None
    was_asked = any(one.endswith("?") for one in before.sentences[-1:])
    is_answer = was_asked and not talk.dialogue.last.has_acted and scope.route.mood is Mood.unclear
    return before.route.utterance if is_answer and before.route.by is not By.code else None


def _left(scope: Scope, said: Utterance, tool: Tool, call: ToolCall) -> str:
    senses = next((one.senses for one in scope.agent.toolboxes if one.id == tool.toolbox), None)
    values = to_words(call.arguments)[:_VALUE_CHARS]
    if senses:
        known = senses.known(said.text, call, scope.context())
    else:
        texts = [one for one in call.arguments.values() if isinstance(one, str)]
        is_literal = texts and not unsupported(texts, [said.text], said.lang)
        known, values = Known() if is_literal else None, f"{tool.name} {values}"
    return unaccounted(said, values, known)
