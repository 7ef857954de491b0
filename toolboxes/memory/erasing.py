"""Which memories a request to forget means. In doubt, none."""

import zlib
from collections.abc import Sequence

from ovos_skill_agent.toolboxes.memory.formats import Memory
from ovos_skill_agent.toolboxes.memory.relevance import lacking
from ovos_skill_agent.toolboxes.memory.store import MemoryStore
from ovos_skill_agent.toolboxes.memory.words import telling, without
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import Utterance


def pin(memories: Sequence[Memory]) -> str:
    """A query for exactly these. Its check digits keep a model from erasing by a guessed number."""
    return " ".join(f"#{one.id}-{zlib.crc32(one.text.encode()):x}" for one in memories)


def pinned(query: str, store: MemoryStore) -> list[Memory] | None:
    """Those that are still there. None for a query in words."""
    pins = query.split()
    numbers = [word[1:].partition("-")[0] for word in pins if word[0] == "#" and "-" in word]
    if not pins or len(numbers) < len(pins) or not all(map(str.isdecimal, numbers)):
        return None
    return [one for one in store.get(map(int, numbers)) if pin([one]) in pins]


def choices(found: Sequence[Memory]) -> list[list[Memory]]:
    """The facts that were found, each with what was told of the same matter. Newest first."""
    groups: list[list[Memory]] = []
    for one in [one for one in found if not one.outranked_by] or found:
        if same := next((group for group in groups if group[0].bond_to(one)), None):
            same.append(one)
        else:
            groups.append([one])
    return groups


def says_more(said: Utterance, meant: Sequence[Memory]) -> bool:
    """It may mean something else, as "delete milk from the shopping list" does."""
    idle = ("erase_word", "erasing", "lead_in", "store_word", "memory_word")
    rest = without(said.text, said.lang, *idle)
    return all(lacking(rest, one, said.lang) for one in meant)


def answer(said: Utterance, choices: Sequence[Sequence[Memory]]) -> str:
    """The query for the one choice that holds all its words, as "the spare one" does."""
    fitting = [one for one in choices if not lacking(said.text, one[0], said.lang)]
    is_answer = said.mood is Mood.unclear and len(fitting) == 1
    return pin(fitting[0]) if is_answer and telling(said.text, said.lang) else ""
