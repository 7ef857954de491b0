"""Spell a word aloud. A model sees tokens, not letters, and a small one gets them wrong."""

import unicodedata
from itertools import product

from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import plain, tokenize

_MAX_CHARS = 160
_MAX_PARTS = 4
"""Of a word such as "mother-in-law", or of two words together."""
_PUNCTUATION = """.,:!?¿¡"“”„«»'"""


def spelling_answer(question: str, lang: str) -> str | None:
    """None unless the question plainly asks for the spelling of one or two words."""
    if len(question) > _MAX_CHARS:
        return None
    words = _to_spell(unicodedata.normalize("NFC", question).replace("’", "'"), lang)
    pointer = word_classes(lang, "spelling_words.list")["pointer"]
    if not words or any(pointer.fullmatch(plain(word)) for word in words):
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


def _to_spell(text: str, lang: str) -> list[str]:
    """The fewest words without which the rest is a request to spell."""
    request = word_classes(lang, "spelling_words.list")["whole"]
    words = [word for word in tokenize(text) if word.text not in _PUNCTUATION]
    if not all(word.key.isalpha() for word in words):
        return []
    keys = [word.key for word in words]
    for size, first in product(range(1, _MAX_PARTS + 1), range(len(words))):
        start, end = words[first].span[0], words[first : first + size][-1].span[1]
        asked = [word.strip(_PUNCTUATION) for word in text[start:end].split()]
        rest = " ".join([*keys[:first], f"word{len(asked)}", *keys[first + size :]])
        cuts_a_word = text[:start].endswith("-") or text[end:].startswith("-")
        if not cuts_a_word and request.fullmatch(rest):
            return asked
    return []
