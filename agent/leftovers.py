"""What a first round of calls has left of a question. A small model may take it for the last."""

import re
from collections.abc import Sequence
from functools import cache

from ovos_skill_agent.agent.results import Outcome
from ovos_skill_agent.speech.phrases import lines, locale_folder

_NUMBER = r"\d{1,18}"
_TERM = re.compile(rf"[^\W\d]{{4,}}|{_NUMBER}")


def leaves_a_number(question: str, outcomes: Sequence[Outcome]) -> bool:
    used = _arguments(outcomes)
    if not re.search(r"\d", used) or any(outcome.heard for outcome in outcomes):
        return False
    return not all(_is_used(digits, used) for digits in re.findall(_NUMBER, question))


def two_requests(question: str, lang: str, outcomes: Sequence[Outcome]) -> tuple[str, str] | None:
    """The halves of "convert 3 miles and halve that", if one exact result met the first alone."""
    if len(outcomes) != 1 or outcomes[0].heard or not outcomes[0].spoken:
        return None
    joint, cue = _patterns(locale_folder(lang))
    used = _arguments(outcomes).casefold()
    served = [
        term.start()
        for term in _TERM.finditer(question)
        if not cue.fullmatch(term[0]) and _is_served(term[0], used)
    ]
    last_served = max(served, default=-1)
    found = next((one for one in joint.finditer(question, 1) if one.end() > last_served), None)
    if found is None or not cue.search(question, found.start()):
        return None
    return question[: found.start()].rstrip(", "), question[found.end() :].strip()


def _is_served(term: str, used: str) -> bool:
    return _is_used(term, used) if term.isdecimal() else term.casefold().removesuffix("s") in used


def _arguments(outcomes: Sequence[Outcome]) -> str:
    return " ".join(str(list(outcome.call.arguments.values())) for outcome in outcomes)


def _is_used(digits: str, used: str) -> bool:
    """30 may have become 0.3, or the 0.7 that is left after 30 percent."""
    forms = [digits.strip("0"), f".{100 - int(digits):02d}".rstrip("0")]
    return any(form in used for form in forms)


@cache
def _patterns(folder: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    joints, cues = (
        "|".join(" ".join(lines(folder, name)).split())
        for name in ("request_joints.list", "request_cues.list")
    )
    return re.compile(rf"(?:\b(?:{joints})\b,? )+", re.I), re.compile(rf"\b(?:{cues})\b", re.I)
