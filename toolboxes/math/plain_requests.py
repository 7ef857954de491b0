"""Sums and conversions that are so plainly put that no model need read them."""

import re
from collections.abc import Iterator
from fractions import Fraction

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import Arguments
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import Word, plain
from ovos_skill_agent.toolboxes.math import units
from ovos_skill_agent.toolboxes.math.measures import restate
from ovos_skill_agent.toolboxes.math.quantities import SHARE_OF_A_MEASURE
from ovos_skill_agent.understanding.arithmetic import sum_in
from ovos_skill_agent.understanding.spoken.tokens import Form
from ovos_skill_agent.understanding.utterance import Utterance

_MAX_CHARS = 120
_UNIT_WORDS = 4
_AMOUNTS = (Form.WHOLE, Form.DECIMAL, Form.FRACTION)
_ROLES = {"frame": "", "article": "a", "how_many": "?"}


def read_sum(said: Utterance) -> Arguments | None:
    if not any(map(str.isdigit, said.text)):
        return None
    expression = sum_in(said) or _dozens(said)
    unit = next(word for word in reversed(said.words) if not word.is_sign)
    if not expression and _is_unit(unit.text, said.lang):
        with_unit = f"{sum_in(said.part((0, unit.span[0])))} {unit.text}"
        expression = with_unit if SHARE_OF_A_MEASURE.fullmatch(with_unit) else None
    return {"expression": expression} if expression else None


def read_conversion(said: Utterance) -> Arguments | None:
    """One amount and two units that fit, with no word that could change what is meant."""
    lang, parts = said.lang, _with_second_unit(_parts(said))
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
    return {"value": value, "from_unit": source, "to_unit": target}


def _dozens(said: Utterance) -> str | None:
    """Hearing has multiplied dozens out. Asked for the product alone, a model would divide it."""
    dozen = word_classes(said.lang, "hearing_cues.list")["dozen"]
    if dozen.search(said.plain) or not dozen.search(plain(said.said)):
        return None
    parts = _parts(said)
    shape = "".join(role for role, _ in parts)
    things = {word for role, word in parts if role == "x"}
    if len(things) > 1 or not re.fullmatch(r"n|\?x?nx?|nx?\?x?", shape):
        return None
    dozens = Fraction(parts[shape.index("n")][1]) / 12
    return f"{float(dozens):.12g}*12" if dozens.denominator in (1, 2, 4) else None


def _with_second_unit(parts: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The tool takes "5 feet 10 inches" as 5 of the unit "feet 10 inches"."""
    at = "".join(role for role, _ in parts).find("nunu")
    if at < 0:
        return parts
    unit = " ".join(word for _, word in parts[at + 1 : at + 4])
    return [*parts[: at + 1], ("u", unit), *parts[at + 4 :]]


def _is_unit(phrase: str, lang: str) -> bool:
    """A single letter is more often a part of something else."""
    return len(phrase) > 1 and phrase.replace(" ", "").isalpha() and bool(units.known(phrase, lang))


def _parts(said: Utterance) -> list[tuple[str, str]]:
    """Each with its role: a number, a unit, an article, `?` for "how many", `x` for unknown."""
    classes = word_classes(said.lang, "conversion_words.list")
    words = list(_words(said)) if len(said.text) <= _MAX_CHARS else []
    parts = []
    while words:
        for length in range(min(_UNIT_WORDS, len(words)), 0, -1):
            phrase = " ".join(word for _, word in words[:length])
            roles = (role for name, role in _ROLES.items() if classes[name].fullmatch(phrase))
            role = next(roles, "u" if _is_unit(phrase, said.lang) else "x")
            if role != "x":
                break
        parts += [(words[0][0] or role, phrase)] if role else []
        words = words[length:]
    return parts


def _words(said: Utterance) -> Iterator[tuple[str, str]]:
    """With `n` before an amount."""
    for term in said.terms:
        if not isinstance(term, Word):
            written = said.at(term.span)
            yield "n" if term.form in _AMOUNTS and "(" not in written else "", written
        elif glued := re.fullmatch(r"([0-9]{1,12})([a-z]+)", term.key):
            yield from (("n", glued[1]), ("", glued[2]))
        elif term.text == "°" and said.text[term.span[1] :].lstrip().startswith(("Cel", "Fah")):
            continue
        elif term.text not in ",.?!¿":
            yield "", term.key
