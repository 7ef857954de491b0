"""A question for the time in some place, put so plainly that no model need read it."""

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import Arguments, ToolContext
from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.toolboxes.clock.zones import find_zone

_MAX_CHARS = 120


def read_time_in_place(text: str, context: ToolContext) -> list[Arguments] | None:
    lang = context.asker.lang
    if len(text) > _MAX_CHARS or not has_words_for(lang):
        return None
    words, said = word_classes(lang, "clock_requests.list"), plain(text)
    if not (opening := words["before_place"].match(said)):
        return None
    place = words["after_place"].sub("", said[opening.end() :]).strip()
    try:
        find_zone(place, lang)
    except ToolError:
        return None
    return [{"timezone": place}]
