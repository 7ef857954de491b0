"""Decide whether a spoken answer is right. Nothing here matches part of a number or word.

Hearing does not read the numbers here: it guesses, and its own faults would be scored as right.
"""

import re
import unicodedata
from datetime import date, timedelta

from ovos_skill_agent.cli.question_file import TrialQuestion
from ovos_skill_agent.speech.vocabulary import table

_PROTOCOL = re.compile(
    r"[{}]|```|</?[a-z_|][^<>]*>|\b[a-z]\w*\(\S|\[/?(?:tool_calls|inst)\]"
    r"|\b(?:thought|action(?: input)?|observation|final[ _]answer)\**:|\bfinal_answer\b",
    re.IGNORECASE,
)
_SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_NUMBER = re.compile(
    r"(?P<sign>(?<!\w)[-−–]|\b(?:minus|negative|menos|moins) )?[$€£]?"
    r"(?<![\w.])(?P<digits>(?:\d+(?:[.,/:]\d+)*|\.\d+)(?:e[-+]?\d+)?)"
    rf"(?: (?P<scale>{'|'.join(_SCALES)})\b)?(?P<below>(?: degrees)?(?: \w+)? below zero)?"
)


def is_right(question: TrialQuestion, answer: str, today: date, lang: str = "en-US") -> bool:
    if holds_protocol(answer):
        return False
    if question.number is not None:
        stated = numbers_in(answer, lang)
        fresh = list(stated)
        # "10 percent of 100 is 20" must not pass for 10 because it repeats the question.
        for number in numbers_in(question.say, lang):
            if number in fresh:
                fresh.remove(number)
        return any(is_close(number, question.number) for number in fresh or stated)
    if question.days_from_today is not None:
        return _names_day(caseless(answer), today + timedelta(question.days_from_today))
    return any(
        re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(caseless(word))}(?!\w|[.,]\d)", caseless(answer))
        for word in question.any_of or ()
    )


def holds_protocol(text: str) -> bool:
    return _PROTOCOL.search(text) is not None


def numbers_in(text: str, lang: str = "en-US") -> list[float]:
    """The numbers written in digits, with their signs. Fractions and clock times are none."""
    text = text.lower()
    group = "," if lang.lower().startswith("en") else "."
    numbers = []
    for found in _NUMBER.finditer(text):
        digits = found["digits"]
        if re.fullmatch(rf"[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+(?:[^{group}]\d+)?", digits):
            digits = digits.replace(group, "")
        try:
            number = float(digits.replace(",", ".")) * _SCALES.get(found["scale"], 1)
        except ValueError:
            continue
        subtracted = text[: found.start()].rstrip()[-1:].isdigit()
        negative = (found["sign"] and not subtracted) or found["below"]
        numbers.append(-number if negative else number)
    return numbers


def caseless(text: str) -> str:
    """Accents and punctuation stay: "no sé" admits something, and "no se" does not."""
    return unicodedata.normalize("NFKC", text).replace("’", "'").casefold()


def is_close(stated: float, expected: float) -> bool:
    if expected == int(expected):
        return stated == expected
    return abs(stated - expected) <= abs(expected) / 100


def _names_day(answer: str, due: date) -> bool:
    name = table("en", "calendar.list")["months"][due.month - 1].lower()
    month = rf"(?:{name}|{name[:4]}\.?|{name[:3]}\.?)"
    spelt = table("en", "hearing_ordinals.list")[str(due.day)][0]
    ordinal = rf"(?<!twenty.)(?<!thirty.){spelt.replace(' ', '.')}"
    day = rf"(?:0?{due.day}(?:st|nd|rd|th)?|{ordinal})"
    forms = rf"{month} (?:the )?{day}|{day} (?:of )?{month}|\d{{4}}-{due:%m-%d}"
    return re.search(rf"(?<!\w)(?:{forms})(?!\w)", answer) is not None
