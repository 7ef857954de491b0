"""Which memories a request to forget means. In doubt, none."""

import zlib
from collections.abc import Sequence

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import Arguments, Assessment, ToolContext
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.toolboxes.memory.formats import Memory
from ovos_skill_agent.toolboxes.memory.relevance import lacking
from ovos_skill_agent.toolboxes.memory.search import Search
from ovos_skill_agent.toolboxes.memory.spoken import NAMED, naming
from ovos_skill_agent.toolboxes.memory.store import MemoryStore, bounded
from ovos_skill_agent.toolboxes.memory.words import holds, telling, without
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.moves import Move
from ovos_skill_agent.understanding.utterance import Utterance

TOOLBOX = "ovos-memory-tools"
_IDLE = ("erase_word", "erasing", "lead_in", "store_word", "memory_word")


def _pin(memories: Sequence[Memory]) -> str:
    """A query for exactly these. Its check digits keep a model from erasing by a guessed number."""
    return " ".join(f"#{one.id}-{zlib.crc32(one.text.encode()):x}" for one in memories)


def _pinned(query: str, store: MemoryStore) -> list[Memory] | None:
    """Those that are still there. None for a query in words."""
    pins = query.split()
    numbers = [word[1:].partition("-")[0] for word in pins if word[0] == "#" and "-" in word]
    if not pins or len(numbers) < len(pins) or not all(map(str.isdecimal, numbers)):
        return None
    return [one for one in store.get(map(int, numbers)) if _pin([one]) in pins]


def _choices(found: Sequence[Memory]) -> list[list[Memory]]:
    """The facts that were found, each with what was told of the same matter. Newest first."""
    groups: list[list[Memory]] = []
    for one in [one for one in found if not one.outranked_by] or found:
        if same := next((group for group in groups if group[0].bond_to(one)), None):
            same.append(one)
        else:
            groups.append([one])
    return groups


def _says_more(said: Utterance, meant: Sequence[Memory]) -> bool:
    """It may mean something else, as "delete milk from the shopping list" does."""
    rest = without(said.text, said.lang, *_IDLE)
    return is_denied(said, meant) or all(lacking(rest, one, said.lang) for one in meant)


def is_denied(said: Utterance, meant: Sequence[Memory]) -> bool:
    """A "not" that is no part of the memory may belong to the "forget", wherever it stands."""
    is_its_own = any(holds(one.text, one.lang, "not") for one in meant)
    return not is_its_own and holds((said.correction or said).text, said.lang, "not")


def _names_one(said: Utterance) -> bool:
    """Not so "forget that", whichever query a model makes of it."""
    return bool(telling(without(said.text, said.lang, *_IDLE), said.lang))


def answer(said: Utterance, choices: Sequence[Sequence[Memory]]) -> str:
    """The query for the one choice that holds all its words, as "the spare one" does."""
    fitting = [one for one in choices if not lacking(said.text, one[0], said.lang)]
    is_answer = said.mood is Mood.unclear and len(fitting) == 1
    return _pin(fitting[0]) if is_answer and telling(said.text, said.lang) else ""


def assess(search: Search, arguments: Arguments, context: ToolContext) -> Assessment:
    lang, request, query = context.asker.lang, context.utterance, arguments.get("query", "")
    if request and request.move is Move.never_mind:
        return Assessment(description=phrase(lang, "left_undone"), is_refusal=True)
    if isinstance(meant := meant_by(search, query, context), str):
        return Assessment(description=meant, is_refusal=True)
    # After a recall, "forget that" may as well mean "never mind".
    is_named = not request or (_names_one(request) and telling(query, lang))
    is_unclear = not (is_named or context.dialogue.last.has_acted)
    is_asked = _asks_to_erase(context) and not (request and _says_more(request, meant))
    is_unasked = not is_asked and not context.dialogue.question(TOOLBOX)
    about = naming("memory_about_to_forget", newest(meant), lang)
    return Assessment(True, about, {"query": _pin(meant)}, is_unclear or is_unasked)


def meant_by(search: Search, query: str, context: ToolContext) -> list[Memory] | str:
    """What is to be erased, with its earlier versions; or what is said instead."""
    lang, unsure = context.asker.lang, phrase(context.asker.lang, "memory_not_forgotten")
    if (pinned := _pinned(query, search.store)) is not None:
        return pinned or unsure
    if not telling(without(bounded(query), lang, "everything"), lang):
        if holds(query, lang, "everything"):
            raise ToolError("this erases one memory; to erase all, use forget_everything")
        ids = context.dialogue.it(TOOLBOX)
        return len(ids) == 1 and search.store.with_earlier(ids) or unsure
    groups = _choices(search.about(query, lang))
    wholes = [search.store.with_earlier(one.id for one in group) for group in groups]
    if len(groups) == 1:
        return wholes[0]
    if groups:
        context.dialogue.ask(TOOLBOX, wholes[:NAMED])
        return naming("memory_which", [group[0] for group in groups[:NAMED]], lang)
    close = search.recall(query, lang)[0][:1]
    return naming("memory_only_close", close, lang) if close else unsure


def assess_wipe(arguments: Arguments, context: ToolContext) -> Assessment:
    about = phrase(context.asker.lang, "memory_about_to_clear")
    return Assessment(description=about, needs_yes=not _asks_to_erase(context))


def _asks_to_erase(context: ToolContext) -> bool:
    """Not so "don't forget the ladder", nor "I keep forgetting where it is"."""
    if not (request := context.utterance):
        return True
    parts = (request.part(clause.span) for clause in request.clauses)
    return any(
        holds(without(part.text, part.lang, "keeping"), part.lang, "erase_word")
        for part in parts
        if part.mood not in (Mood.remark, Mood.negation)
    )


def newest(memories: Sequence[Memory]) -> list[Memory]:
    """Less those whose later version is among them."""
    ids = {one.id for one in memories}
    return [one for one in memories if one.outranked_by not in ids]
