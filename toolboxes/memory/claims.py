"""Which utterances are for the memories, before other skills have had their turn and after."""

from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.toolboxes.memory import relevance
from ovos_skill_agent.toolboxes.memory.orders import asks_to_store
from ovos_skill_agent.toolboxes.memory.store import Memory, MemoryStore
from ovos_skill_agent.toolboxes.memory.words import GRAMMAR, gives_an_order, stems
from ovos_skill_agent.understanding.mood import Mood, mood

_MEMORIES_WEIGHED = 12


def opens_as(purpose: str, text: str, lang: str) -> bool:
    """To `store`, `erase` or `undo`. Not so "remind me to", nor "play Remember the Time"."""
    return bool(word_classes(lang, "memory_openings.list")[purpose].match(plain(text)))


def speaks_of_memory(text: str, lang: str) -> bool:
    if gives_an_order(text, lang):
        return True
    return asks_to_store(text, lang) and mood(text, lang) is Mood.request


def plainly_meant(store: MemoryStore, text: str, lang: str) -> list[Memory]:
    """By words alone. "What's the weather" does not mean "the weather station is in the shed"."""
    erases = opens_as("erase", text, lang)
    if not erases and mood(text, lang) not in (Mood.question, Mood.unclear):
        return []
    found = store.find(text, lang)
    memories = found.memories[:_MEMORIES_WEIGHED] if found else []
    is_narrow = len(stems(text, lang)) > 1 or GRAMMAR.holds(text, lang, "my", "secret", "where")
    fits = relevance.is_subject if erases and found and found.exact else relevance.answers
    return [one for one in memories if is_narrow and fits(text, one, lang)]
