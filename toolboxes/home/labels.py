"""Names as they may be shown. Any device on the network may have chosen its own.

What is spoken goes into the history, so a model and the listener get the same label: the name, cut
to too few words to hold an order. The whole name is still understood.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from hashlib import sha256

from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER
from ovos_skill_agent.toolboxes.home.words import NOUNS, home_words
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import read

_WORD = re.compile(r"[A-Z]?[^\W_A-Z]+(?:['’]\w+)?|[A-Z]+(?![^\W_A-Z])")
_MOST_WORDS, _MOST_BESIDE_A_VERB = 6, 3
"""Not counting numbers, and the nouns of a home."""
_MOST_BYTES = 48
"""Of those words together, since not every script parts its words."""
_LONGEST = 80


@lru_cache(maxsize=4096)
def label(name: str, lang: str) -> str:
    name = " ".join("".join(one if one.isprintable() else " " for one in name[:_LONGEST]).split())
    own = [one for one in _WORD.finditer(name) if not _is_of_homes(one[0], lang)]
    kept = own[:_MOST_WORDS]
    while len("".join(one[0] for one in kept).encode()) > _MOST_BYTES:
        kept.pop()
    if len(own) > _MOST_BESIDE_A_VERB and (
        kept != own or any(_is_a_verb(one[0], lang) for one in own)
    ):
        kept = kept[:_MOST_BESIDE_A_VERB]
    if kept == own:
        return name or "?"
    start = name[: own[len(kept)].start()]
    return re.split(r"[.:;!?]\s", start)[0].strip(" ,.:;-_") or name[:_MOST_WORDS]


def handle(entity_id: str) -> str:
    """An entity's id, unless that was made from a name that has to be cut."""
    domain, _, name = entity_id.partition(".")
    if label(name, DEFAULT_FOLDER) == name and is_a_value(domain):
        return entity_id
    digest = sha256(entity_id.encode()).hexdigest()[:10]
    return f"{domain if is_a_value(domain) else 'entity'}.{digest}"


def handles(entity_ids: Iterable[str]) -> str:
    return ", ".join(map(handle, entity_ids))


def is_a_value(text: str) -> bool:
    """As "rinsing", "kWh" and a date are, and a message is not."""
    words = [one for one in _WORD.findall(text) if sum(map(str.isalpha, one)) > 1]
    is_short = len(words) <= _MOST_BESIDE_A_VERB and len("".join(words).encode()) <= _MOST_BYTES / 2
    return is_short and len(text) <= _LONGEST / 2 and text.isprintable()


def _is_of_homes(word: str, lang: str) -> bool:
    keys = (one.key for one in home_words(lang).terms(word))
    return all(key[0] in NOUNS or key.isdecimal() for key in keys)


def _is_a_verb(word: str, lang: str) -> bool:
    return any(read(word, one).mood is Mood.request for one in {lang, DEFAULT_FOLDER})
