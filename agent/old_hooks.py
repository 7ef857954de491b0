"""OLD: for the toolboxes that have no `read` yet."""

from typing import Any

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.messages import ToolCall


def adapt(box: Any, said: Any, context: Any) -> Claim | None:
    from dataclasses import replace

    text, lang, context = said.text, said.lang, replace(context, as_said=said.said)
    sure = Sure.MUST if box.claims(said.said, context, True) else Sure.HELPS
    if not context.is_hurried and not sure and box.claims(said.said, context, False):
        sure = Sure.SHOULD
    calls: list[ToolCall] = []
    tools: list[str] = []
    briefing = ""
    for tool in box.tools() if not context.is_hurried and box.open_to(context.asker) else ():
        how = tool.teaching
        if how.read_call and not calls:
            calls = [ToolCall(tool.name, one) for one in how.read_call(text, context) or ()]
        if how.has_answer and how.has_answer(text, lang):
            tools, sure = [*tools, tool.name], max(sure, Sure.CAN)
        if any(one and one(text, lang) for one in (how.also_fits, tool.risk.asked_by)):
            tools.append(tool.name)
        briefing = how.briefing(text, context) if how.briefing else briefing
    found = calls or tools or briefing or sure
    return Claim(sure, "old", tuple(calls), tuple(tools), briefing) if found else None
