"""A question for the time in some place, put so plainly that no model need read it."""

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.toolboxes.clock.zones import find_zone
from ovos_skill_agent.understanding.utterance import Utterance

_MAX_CHARS = 120


def place_asked_for(utterance: Utterance) -> str | None:
    if len(utterance.text) > _MAX_CHARS or not has_words_for(utterance.lang):
        return None
    words = word_classes(utterance.lang, "clock_requests.list")
    if not (opening := words["before_place"].match(utterance.plain)):
        return None
    place = words["after_place"].sub("", utterance.plain[opening.end() :]).strip()
    try:
        find_zone(place, utterance.lang)
    except ToolError:
        return None
    return place
