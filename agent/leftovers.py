"""What a first round of calls has left of a question. A small model may take it for the last."""

import re
from collections.abc import Sequence

from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.results import Outcome
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import tokenize, unaccented

_NUMBER = r"\d{1,18}"


def leaves_a_number(question: str, outcomes: Sequence[Outcome]) -> bool:
    used = _arguments(outcomes)
    if not re.search(r"\d", used) or any(outcome.heard for outcome in outcomes):
        return False
    return not all(_is_used(digits, used) for digits in re.findall(_NUMBER, question))


def is_groundless(question: str, sums: Sequence[ToolCall]) -> bool:
    """With none of the numbers that were said, the model has reckoned by itself, if at all."""
    used = " ".join(str(list(one.arguments.values())) for one in sums)
    numbers = re.findall(_NUMBER, question)
    return len(numbers) > 1 and not any(_is_used(digits, used) for digits in numbers)


def two_requests(question: str, lang: str, outcomes: Sequence[Outcome]) -> tuple[str, str] | None:
    """The halves of "convert 3 miles and halve that", if one exact result met the first alone."""
    if len(outcomes) != 1 or outcomes[0].heard or not outcomes[0].spoken:
        return None
    classes, used = word_classes(lang, "request_words.list"), unaccented(_arguments(outcomes))
    words = [word for word in tokenize(question) if not word.is_sign]
    cues = [bool(classes["cue"].fullmatch(word.key)) for word in words]
    joints = [bool(classes["joint"].fullmatch(word.key)) for word in words]
    served = (at for at, word in enumerate(words) if not cues[at] and _is_served(word.key, used))
    after = max(served, default=0) + 1
    first = next((at for at in range(after, len(words)) if joints[at]), len(words))
    second = next((at for at in range(first, len(words)) if not joints[at]), None)
    if second is None or not any(cues[first:]):
        return None
    return question[: words[first].span[0]].rstrip(", "), question[words[second].span[0] :].strip()


def _is_served(word: str, used: str) -> bool:
    if numbers := re.findall(_NUMBER, word):
        return any(_is_used(digits, used) for digits in numbers)
    return len(word) > 3 and word.removesuffix("s") in used


def _arguments(outcomes: Sequence[Outcome]) -> str:
    return " ".join(str(list(outcome.call.arguments.values())) for outcome in outcomes)


def _is_used(digits: str, used: str) -> bool:
    """30 may have become 0.3, or the 0.7 that is left after 30 percent."""
    forms = [digits.strip("0"), f".{100 - int(digits):02d}".rstrip("0")]
    return any(form in used for form in forms)
