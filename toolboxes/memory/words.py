"""The words by which a memory is found and judged, whatever their case, accents and endings."""

import re
from functools import cache, lru_cache

from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.word_classes import WordClasses, word_classes
from ovos_skill_agent.speech.words import plain

FILE = "memory_words.list"
_JOINED = re.compile(r"\w+(?:-\w+)+")


@lru_cache(maxsize=512)
def spelled(text: str) -> str:
    """Plain text, in which "Tom's" still names Tom."""
    apart = re.sub(r"['’][sS]\b", " s", re.sub(r"\b[iI]['’]m\b", "I am", text))
    return re.sub(r"\b(?:wi fi|wlan)", "wifi", plain(apart))


def classes(lang: str) -> WordClasses:
    return word_classes(lang, FILE)


@lru_cache(maxsize=2048)
def holds(text: str, lang: str, *names: str) -> bool:
    return bool(classes(lang)[names].search(spelled(text)))


def opens(text: str, lang: str, *names: str) -> bool:
    return bool(classes(lang)[names].match(spelled(text)))


@lru_cache(maxsize=512)
def without(text: str, lang: str, *names: str) -> str:
    return " ".join(classes(lang)[names].sub("", spelled(text)).split())


def telling(text: str, lang: str) -> list[str]:
    """The words that tell what a text is about, in their order."""
    return [word for word in parted(text, lang).split() if word not in _common(lang)]


def stems(text: str, lang: str) -> list[str]:
    return [stem(word, lang) for word in telling(text, lang)]


@lru_cache(maxsize=512)
def parted(text: str, lang: str) -> str:
    """With "Torcode" and "Erdnussallergie" as two words each, as they may also be said."""
    heads = "|".join(map(plain, table(lang, FILE).get("head", ())))
    return re.sub(rf"(?<=\w{{3}})(?={heads})", " ", spelled(text)) if heads else spelled(text)


def index_terms(text: str, lang: str) -> str:
    """Words are kept beside their stems, so that they are found from another language too."""
    joined = [spelled(compound).replace(" ", "") for compound in _JOINED.findall(text)]
    words = [*spelled(text).split(), *parted(text, lang).split(), *joined]
    return " ".join(dict.fromkeys([*words, *(stem(word, lang) for word in words)]))


@cache
def _common(lang: str) -> frozenset[str]:
    return frozenset(map(plain, table(lang, "memory_stop_words.list")["common"]))
