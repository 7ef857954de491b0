"""A call as it will run. The same value is put up for a yes, stored in a plan, and carried out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ovos_skill_agent.agent.arguments import check_arguments
from ovos_skill_agent.agent.results import to_words
from ovos_skill_agent.agent.tools import Arguments, Assessment, Tool, ToolContext
from ovos_skill_agent.speech.phrases import phrase


@dataclass(frozen=True)
class Prepared:
    """The fields are those of `Assessment`, with nothing left open."""

    tool: Tool
    arguments: Arguments
    description: str
    harmless: bool
    needs_yes: bool
    is_refusal: bool
    trust_ids: Sequence[str]
    found: Any


def prepare(tool: Tool, arguments: Arguments, context: ToolContext) -> Prepared:
    """It changes nothing, but may block. Raises ToolError for a call that the tool cannot take."""
    arguments, assess = check_arguments(tool.parameters, arguments), tool.risk.assess
    made = assess(arguments, context) if assess else Assessment(tool.risk.harmless)
    arguments = arguments if made.arguments is None else made.arguments
    description = made.description or _describe(tool, arguments, context.asker.lang)
    return Prepared(tool, **vars(replace(made, arguments=arguments, description=description)))


def _describe(tool: Tool, arguments: Arguments, lang: str) -> str:
    if tool.wording.describe:
        return tool.wording.describe(arguments, lang)
    name = tool.name.replace("_", " ")
    if not arguments:
        return phrase(lang, "action", tool=name)
    return phrase(lang, "action_with", tool=name, details=to_words(arguments))
