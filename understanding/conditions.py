"""Clauses that an act waits for or depends on: "if it rains", "while I'm away"."""

from collections.abc import Sequence

from ovos_skill_agent.speech.words import Span
from ovos_skill_agent.understanding.clauses import Clause, Mood, grammar


def find_conditions(text: str, clauses: Sequence[Clause], lang: str) -> tuple[Span, ...]:
    return tuple(
        (start + found[0][0], end)
        for start, end in (clause.span for clause in clauses if clause.mood is not Mood.question)
        if (found := grammar(lang).spans(text[start:end], "condition"))
    )
