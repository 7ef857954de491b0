"""The commas that a recogniser leaves out of "milk eggs and bread"."""

from itertools import pairwise

from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.understanding.clauses import grammar

_FEWEST = 3
"""Two things are joined by an "and", so two neighbours alone are one thing: "cheese rolls"."""


def with_commas(text: str, lang: str) -> str:
    """Only between neighbours that are both common shopping. A part that is unknown stays whole."""
    items = word_classes(lang, "hearing_goods.list").spans(text, "item")
    joints = grammar(lang).spans(text, "also")
    # One thing follows the last "and": "salt and vinegar crisps".
    items = [one for one in items if not joints or one[1] < joints[-1][0]]
    gaps = [one[1] for one, other in pairwise(items) if text[one[1] : other[0]].isspace()]
    if 1 + len(gaps) + text.count(",") + len(joints) < _FEWEST:
        return text
    return ",".join(text[start:end] for start, end in pairwise([0, *gaps, len(text)]))
