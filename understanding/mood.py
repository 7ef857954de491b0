"""The mood of a text, for those who do not hold its Utterance."""

from ovos_skill_agent.understanding.clauses import Mood as Mood
from ovos_skill_agent.understanding.utterance import read


def mood(text: str, lang: str) -> Mood:
    return read(text, lang).mood


def refused_part(text: str, lang: str) -> str:
    return read(text, lang).ruled_out


def has_exception(text: str, lang: str) -> bool:
    return read(text, lang).has_exception
