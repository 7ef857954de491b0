"""Sums and conversions that are so plainly put that no model need read them."""

import re
from fractions import Fraction

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import Arguments, ToolContext
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import fold, plain
from ovos_skill_agent.toolboxes.math import units
from ovos_skill_agent.toolboxes.math.measures import restate
from ovos_skill_agent.toolboxes.math.quantities import SHARE_OF_A_MEASURE
from ovos_skill_agent.understanding.arithmetic import arithmetic

_MAX_CHARS = 120
_UNIT_WORDS = 4
_NUMBER = re.compile(r"-?\d{1,12}(?:\.\d{1,9}|/[1-9]\d{0,2})?")
_WORD = re.compile(rf"{_NUMBER.pattern}|[^\W\d]+|[^\s'’,.?!¿-]")


def read_sum(text: str, context: ToolContext) -> list[Arguments] | None:
    lang = context.asker.lang
    expression = arithmetic(text, lang) or _dozens(text, context)
    rest, _, unit = text.rstrip(" .?!").rpartition(" ")
    if not expression and _is_unit(unit, lang):
        with_unit = f"{arithmetic(rest, lang)} {unit}"
        expression = with_unit if SHARE_OF_A_MEASURE.fullmatch(with_unit) else None
    return [{"expression": expression}] if expression else None


def read_conversion(text: str, context: ToolContext) -> list[Arguments] | None:
    """One amount and two units that fit, with no word that could change what is meant."""
    lang = context.asker.lang
    if len(text) > _MAX_CHARS:
        return None
    parts = _with_second_unit(_parts(text, lang))
    shape = "".join(role for role, _ in parts)
    # "5 miles in km", "how many km are 5 miles", "how many feet in a mile". Before an article may
    # come a fraction, as in "3/4 of a cup".
    if not re.fullmatch(r"\??(?:na?|a)u\??u|\?u(?:na?|a)u", shape):
        return None
    first, second = (word for role, word in parts if role == "u")
    source, target = (second, first) if shape.startswith("?u") else (first, second)
    value = float(Fraction(next((word for role, word in parts if role == "n"), "1")))
    if units.known(source, lang) == units.known(target, lang):
        return None
    # A month has no one length, and a year none in days.
    if any(re.search("month|year", units.known(one, lang) or "") for one in (source, target)):
        return None
    try:
        restate(value, source, target, lang)
    except ToolError:
        return None
    return [{"value": value, "from_unit": source, "to_unit": target}]


def _dozens(text: str, context: ToolContext) -> str | None:
    """Hearing has multiplied dozens out. Asked for the product alone, a model would divide it."""
    lang = context.asker.lang
    if len(text) > _MAX_CHARS or counts_in_dozens(text, lang):
        return None
    parts = _parts(text, lang)
    shape = "".join(role for role, _ in parts)
    things = {word for role, word in parts if role == "x"}
    if len(things) > 1 or not re.fullmatch(r"n|\?x?nx?|nx?\?x?", shape):
        return None
    if not counts_in_dozens(context.as_said, lang):
        return None
    dozens = Fraction(parts[shape.index("n")][1]) / 12
    return f"{float(dozens):.12g}*12" if dozens.denominator in (1, 2, 4) else None


def counts_in_dozens(text: str, lang: str) -> bool:
    return bool(word_classes(lang, "hearing_cues.list")["dozen"].search(plain(text)))


def _with_second_unit(parts: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The tool takes "5 feet 10 inches" as 5 of the unit "feet 10 inches"."""
    at = "".join(role for role, _ in parts).find("nunu")
    if at < 0:
        return parts
    unit = " ".join(word for _, word in parts[at + 1 : at + 4])
    return [*parts[: at + 1], ("u", unit), *parts[at + 4 :]]


def _is_unit(phrase: str, lang: str) -> bool:
    """A single letter is more often the end of "what's" or a part of something else."""
    return len(phrase) > 1 and phrase.replace(" ", "").isalpha() and bool(units.known(phrase, lang))


def _parts(text: str, lang: str) -> list[tuple[str, str]]:
    """Each with its role: a number, a unit, an article, `?` for "how many", `x` for unknown."""
    roles = {
        fold(word): role
        for role, some in table(lang, "conversion_words.list").items()
        for word in some
        if role != "to"
    }
    words = [fold(one) if one.isalpha() else one for one in _WORD.findall(text)]
    parts = []
    while words:
        for length in range(min(_UNIT_WORDS, len(words)), 0, -1):
            phrase = " ".join(words[:length])
            role = "n" if _NUMBER.fullmatch(phrase) else roles.get(phrase, "")
            if role := role or ("u" if _is_unit(phrase, lang) else ""):
                break
        if role != "frame":
            parts.append(({"article": "a", "how_many": "?"}.get(role, role or "x"), phrase))
        words = words[length:]
    return parts
