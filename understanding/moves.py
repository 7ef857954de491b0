"""What an utterance does in a dialogue: it agrees, declines, takes back or corrects."""

from enum import StrEnum

from ovos_skill_agent.speech.words import Plain, Span, plain
from ovos_skill_agent.understanding.clauses import grammar


class Move(StrEnum):
    undo = "undo"
    never_mind = "never_mind"
    no = "no"
    yes = "yes"
    doubt = "doubt"
    """It sounds like an answer, and is neither a clear yes nor a no: "yes, but not that one"."""


def find_move(text: str, lang: str, question: str = "") -> Move | None:
    return next((move for move in Move if grammar(lang)[move].fullmatch(plain(text))), None)


def find_correction(text: str, lang: str) -> Span | None:
    said = Plain(text)
    found = grammar(lang)["correcting"].match(said.text)
    return said.span(found.end(), len(said.text)) if found else None
