"""Spell a word aloud. A model sees tokens, not letters, and a small one gets them wrong."""

import re
import unicodedata
from functools import cache

from ovos_skill_agent.speech.phrases import lines, locale_folder, phrase
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import fold

_MAX_CHARS = 160
_WORD = r"[^\W\d_]++(?:['-][^\W\d_]++)*+"
_SLOTS = {"WORD": rf"(?P<words>{_WORD})", "WORDS": rf"(?P<words>{_WORD}(?: {_WORD})??)"}


def spelling_answer(question: str, lang: str) -> str | None:
    """None unless the question plainly asks for the spelling of one or two words."""
    if len(question) > _MAX_CHARS:
        return None
    text = unicodedata.normalize("NFC", question).replace("’", "'")
    text = " ".join(re.sub(r"""[.,:!?¿¡"“”„«»]|(?<!\w)'|'(?!\w)""", " ", text).split())
    matches = (request.fullmatch(text) for request in _requests(locale_folder(lang)))
    if not (found := next(filter(None, matches), None)):
        return None
    words = found["words"].split()
    pointers = fold(" ".join(lines(lang, "spelling_pointers.list"))).split()
    if any(fold(word) in pointers for word in words):
        return None  # "spell that" needs the conversation
    sentences = (
        phrase(lang, "spelling", word=word[0].upper() + word[1:], letters=say_letters(word, lang))
        for word in words
    )
    return " ".join(sentences)


def say_letters(word: str, lang: str) -> str:
    """Capitals with a pause after each, which a voice reads by their names."""
    return ", ".join(_letter(char, lang) for char in word)


def _letter(char: str, lang: str) -> str:
    names = table(lang, "letter_names.list")
    if char.lower() in names:
        return names[char.lower()][0]
    base, *marks = list(unicodedata.normalize("NFD", char))
    accents = [names.get(unicodedata.name(mark, "").removeprefix("COMBINING ")) for mark in marks]
    if not all(accents):
        return char.upper()
    return " ".join([base.upper(), *(accent[0] for accent in accents if accent)])


@cache
def _requests(folder: str) -> list[re.Pattern[str]]:
    before, after, *requests = lines(folder, "spelling_requests.list")
    filled = (re.sub("WORDS?", lambda slot: _SLOTS[slot[0]], request) for request in requests)
    return [re.compile(rf"(?:(?:{before}) )*{one}(?: (?:{after}))*", re.I) for one in filled]
