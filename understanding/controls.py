"""What is said to a front door and not to the agent, such as "stop" and "start over"."""

from enum import StrEnum, auto

from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import plain

_LONGEST = 100


class Control(StrEnum):
    stop = auto()
    go_on = auto()
    start_over = auto()
    how_so = auto()
    check_settings = auto()
    what_can_you_do = auto()
    open_page = auto()


def find_control(text: str, lang: str) -> Control | None:
    """The one whose phrases the text holds, with nothing else but courtesies."""
    if len(text) > _LONGEST:
        return None
    said = plain(text)
    courtesies = word_classes(lang, "move_words.list")["courtesy"]
    for control in Control:
        rest, found = word_classes(lang, "controls.list")[control].subn("", said)
        if found and not courtesies.sub("", rest).strip():
            return control
    return None
