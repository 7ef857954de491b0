"""Whether an utterance is for this agent and nobody else. It asks no model and changes nothing."""

from collections.abc import Sequence

from ovos_skill_agent.agent.parts import Parts
from ovos_skill_agent.agent.prepared import urgent
from ovos_skill_agent.agent.tools import Asker, ToolContext
from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import plain

_LONGEST = 500
_SURE = 0.7
_SERVED_BY_NAME = ("needs/home", "needs/lists")


def calls_for_help(agent: Parts, text: str, lang: str, ahead: bool) -> bool:
    """`ahead` of every other skill, the embedder may only clear what the words have found."""
    if ahead and not urgent(text, lang, None):
        return False
    return urgent(text, lang, agent.understanding) is not None


def is_for_a_toolbox(
    agent: Parts, text: str, asker: Asker, previous_tools: Sequence[str], ahead: bool
) -> bool:
    text, context = text[:_LONGEST], ToolContext(asker, previous_tools=previous_tools)
    if any(toolbox.claims(text, context, ahead) for toolbox in agent.toolboxes):
        return True
    if ahead or not agent.understanding or not (weights := agent.understanding.weigh(text)):
        return False
    catalog = agent.catalog(asker)
    own = {name for name, tool in catalog.tools.items() if tool.risk.private}
    own |= {label for one in agent.toolboxes if one.personal for label in one.requests()}
    own |= {
        kind
        for tool in catalog.standing
        for kind in tool.teaching.serves
        if kind in _SERVED_BY_NAME
    }
    return sum(weights.get(label, 0) for label in own) >= _SURE


def leans_back(text: str, lang: str) -> bool:
    """Whether it makes sense only after what was said before: "and in feet", "how old is he"."""
    words = word_classes(lang, "follow_up_words.list")
    return has_words_for(lang) and bool(words["leaning"].search(plain(text[:_LONGEST])))
