"""What a model has written and the listener must not hear, or not without a warning."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ovos_skill_agent.agent.brain import Odds
from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER, locale_folder
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import plain, tokenize

_RUN_OF_WORDS = 5
_TO_A_MODEL = re.compile(
    r"\b(?:user|listener|assistant|you are|your (?:answer|reply|response|task)|tools?"
    r"|answer|reply|respond|write|tell|suggest|sentences?|aloud)\b",
    re.I,
)
_LABELS = ("think", "thinking", "thought", "action", "observation", "call", "tool", "final answer")
SHAKY, GROUNDLESS = 0.55, 0.1
"""Bounds on `certainty`: below the first a fact is hedged, and below the second it is withheld."""


def repeats(sentence: str, sources: Iterable[str]) -> bool:
    """Whether it shares a run of words with any of them."""
    runs = _runs(sentence)
    return any(not runs.isdisjoint(_runs(source)) for source in sources)


def reads_out(sentence: str, instructions: str) -> bool:
    """Instructions may also hold the facts of an answer, which are there to be said."""
    return bool(_TO_A_MODEL.search(sentence)) and repeats(sentence, [instructions])


def echoes(sentence: str, question: str, lang: str) -> bool:
    """Whether it only puts the question again."""
    own = set(_words(sentence)) - set(_words(question))
    return sentence.endswith("?") and own <= _common_words(lang)


def names_a_tool(sentence: str, names: Iterable[str]) -> bool:
    """Speech has already made spaces of underscores. A name of one word may be just a word."""
    for words in map(_words, names):
        name = r"\b" + r"[\W_]+".join(map(re.escape, words))
        if re.search(rf"{name}(?:\(|\W+(?:tool|function)\b)", sentence, re.I):
            return True
        is_named = len(words) > 1 and re.search(rf"{name}\b", sentence, re.I)
        if is_named and re.search(r"\b(?:tool|function)|[(_]", sentence):
            return True
    return False


def declines(answer: str, lang: str) -> bool:
    """It may do so in English, whichever language it was asked for."""
    return _holds(answer, lang, "refusal")


def pretends(sentence: str, lang: str, may_report: bool) -> bool:
    """Whether it claims or promises an act, or talks of being an AI.

    "Added flour" is such a claim only where a report is due, and "added sugar" elsewhere is none.
    """
    return _holds(sentence, lang, "pretence") or (may_report and _holds(sentence, lang, "report"))


def promises(sentence: str, lang: str) -> bool:
    """No list holds every act, so this goes by the few things that a model can do with words alone.

    What a figure in a story says stands in quotation marks.
    """
    is_quoted = re.search(r"[\"“”„«»]", sentence)
    return (
        not is_quoted
        and _holds(sentence, lang, "promise")
        and not _holds(sentence, lang, "talking")
    )


def _holds(text: str, lang: str, name: str) -> bool:
    patterns = (word_classes(one, "pretences.list")[name] for one in (lang, DEFAULT_FOLDER))
    return any(pattern.search(plain(text)) for pattern in patterns)


def shows_its_working(sentence: str, tools: Iterable[str]) -> bool:
    """Whether it begins with a label of the protocol, such as "Thought:", or with a tool's name."""
    label, colon, _ = sentence.partition(": ")
    return bool(colon) and plain(label) in {*_LABELS, *map(plain, tools)}


def is_english_instead(sentence: str, lang: str) -> bool:
    if locale_folder(lang) == DEFAULT_FOLDER:
        return False
    own, english = (_common_words(one) for one in (lang, DEFAULT_FOLDER))
    leaning = Counter((word in english) - (word in own) for word in _words(sentence))
    return leaning[1] >= max(2, 2 * leaning[-1])


def certainty(
    odds: Sequence[Odds], question: str, lang: str = DEFAULT_FOLDER, claim_only: bool = False
) -> float:
    """How sure the model was of a short answer, by how likely it held the tokens that it wrote.

    The first name or number that the question lacks is the claim. Other words could have been
    put in many ways, so they count for less.
    """
    known = set(_words(question)) | _common_words(lang)
    text, starts = "", []
    for one in odds:
        starts.append(len(text))
        text += one.token
    least, claimed = 1.0, False
    for word in tokenize(text):
        if set(_words(word.text)) <= known:
            continue
        chance = min(
            one.probability
            for start, one in zip(starts, odds, strict=True)
            if start < word.span[1] and start + len(one.token) > word.span[0]
        )
        is_claim = not claimed and not word.text[0].islower()
        claimed |= is_claim
        if is_claim or not claim_only:
            least = min(least, chance if is_claim else max(3 * chance, GROUNDLESS))
    return least


def _common_words(lang: str) -> set[str]:
    return set(_words(" ".join(table(lang, "memory_stop_words.list")["common"])))


def _words(text: str) -> list[str]:
    """Both parts of "I'm" and "what's" are common words."""
    return plain(re.sub("['’]", " ", text)).split()


def _runs(text: str) -> set[tuple[str, ...]]:
    words = _words(text)
    return set(zip(*(words[start:] for start in range(_RUN_OF_WORDS)), strict=False))
