"""Five tools over the store, few and plain enough for a small model."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import (
    Arguments,
    Asker,
    Assessment,
    Example,
    Host,
    Tool,
    Toolbox,
    ToolContext,
)
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.memory import claims, erasing, spoken
from ovos_skill_agent.toolboxes.memory.corrections import corrected
from ovos_skill_agent.toolboxes.memory.formats import Memory
from ovos_skill_agent.toolboxes.memory.meaning import MeaningIndex
from ovos_skill_agent.toolboxes.memory.menu import MemoryMenu
from ovos_skill_agent.toolboxes.memory.needs import FoodQuestion, allergies, to_food
from ovos_skill_agent.toolboxes.memory.relevance import is_anothers
from ovos_skill_agent.toolboxes.memory.search import Search
from ovos_skill_agent.toolboxes.memory.spoken import Changed, Recalled, changed, said
from ovos_skill_agent.toolboxes.memory.store import TEXT_CHARS, Change, MemoryStore, bounded
from ovos_skill_agent.toolboxes.memory.words import FILE, holds, telling, without
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import Utterance

log = logging.getLogger(__name__)

LATEST = 5
GLANCE_SECONDS = 0.2
"""How long a look that nobody asked for waits for the file."""
VECTOR_SECONDS = 1.0
_READ_AHEAD = 300
_FOOD = "ovos-memory-tools/food"
"""Under this the dialogue notes a question whether a food is safe, which the next may go on."""
_REMEMBERING = (
    Example("remember that Tom likes figs", {"fact": "Tom likes figs"}),
    Example("note that my bike is in bay 6", {"fact": "my bike is in bay 6"}),
)
_RECALLING = (
    Example("where is the shed padlock", {"query": "shed padlock"}),
    Example(
        "how long until Tom's party",
        {"query": "Tom party"},
        result="Tom's party is on June 3",
        next=Example("", {"date": "June 3"}, tool="days_until"),
    ),
)
_FORGETTING = Example("forget that", {}), Example("forget about my bike", {"query": "my bike"})
_WIPING, _UNDOING = (Example("wipe your whole memory", {}),), (Example("undo that", {}),)


class MemoryTools(Toolbox):
    id = erasing.TOOLBOX
    requests_file = Path(__file__).with_name("requests.txt")
    personal = True
    menu = MemoryMenu()

    def __init__(self, config: Mapping[str, Any], host: Host) -> None:
        super().__init__(config, host)
        self.store = MemoryStore(host.data_dir)
        self._glancing = MemoryStore(host.data_dir, GLANCE_SECONDS)
        self.meaning = MeaningIndex(self._glancing)
        self._search = Search(self.store, self.meaning, VECTOR_SECONDS)
        self._glance = Search(self._glancing, self.meaning)
        self._known: list[Memory] = []
        own = partial(tool, private=True, verbatim=True)
        look = partial(own, acts=False, say=spoken.say_recalled, brief=spoken.brief_recalled)
        act = partial(own, acts=True, say=spoken.say_change, brief=spoken.brief_change)
        self._tools = [
            act(self.remember, harmless=True, assess=_assess_remember, examples=_REMEMBERING),
            look(self.recall, examples=_RECALLING),
            act(
                self.forget,
                harmless=True,
                assess=partial(erasing.assess, self._search),
                examples=_FORGETTING,
            ),
            act(self.forget_everything, assess=erasing.assess_wipe, examples=_WIPING),
            act(self.undo, harmless=True, describe=spoken.describe_undo, examples=_UNDOING),
        ]

    def tools(self) -> Sequence[Tool]:
        return self._tools

    def remember(self, fact: str, context: ToolContext) -> Changed:
        """Store a fact, only when asked to remember it."""
        lang = context.asker.lang
        change = self.store.add(fact, lang)
        assert change.added is not None
        self._did(context, change)
        memory, *earlier = self.store.with_earlier([change.added.id]) or [change.added]
        old = [one.fact for one in earlier if one.outranked_by == memory.id and not change.erased]
        words = {"fact": said([memory.fact], lang), "old": said(old, lang)}
        say = phrase(lang, "memory_replaced" if old else "memory_stored", **words)
        return changed(say, [memory, *earlier], remembered=memory.fact, replaced=old or None)

    def recall(self, context: ToolContext, query: str = "") -> Recalled:
        """Look up what the user told you to remember."""
        lang, query = context.asker.lang, bounded(query)
        food, total, is_exact = (
            FoodQuestion(query, lang, to_food(allergies(self.store))),
            None,
            True,
        )
        if food.asks_if_safe:
            context.dialogue.mention(_FOOD, [query])
            facts = [one.fact for one in food.forbidding or food.theirs or food.allergies]
            return Recalled(memories=facts, food="unsafe" if food.forbidding else "unknown")
        if telling(without(query, lang, "everything"), lang):
            found, is_exact = self._search.recall(query, lang)
            if request := context.utterance:
                found = [one for one in found if not is_anothers(request.text, one, lang)]
            given = [one for one in found if not one.is_secret or self._is_asked(one, context)]
        else:
            found, total = self.store.latest(LATEST), self.store.count()
            given = [one for one in found if not one.is_secret]
        earlier = [] if total else _earlier(given)
        context.dialogue.mention(self.id, [one.id for one in given if one.fact not in earlier])
        return Recalled(
            memories=[one.fact for one in given],
            exact=is_exact,
            earlier=earlier or None,
            total=total,
            withheld=len(found) - len(given) or None,
            secret=any(one.is_secret for one in given) or None,
        )

    def forget(self, context: ToolContext, query: str = "") -> Changed:
        """Erase one memory; by default the last one mentioned."""
        lang, meant = context.asker.lang, erasing.meant_by(self._search, query, context)
        if isinstance(meant, str) or not (erased := self.store.erase(one.id for one in meant)):
            why = meant if isinstance(meant, str) else phrase(lang, "memory_not_forgotten")
            return Changed(done=False, say=why)
        self._did(context, Change(erased=erased))
        facts = [one.fact for one in erasing.newest(erased)]
        say = phrase(lang, "memory_forgotten", fact=said(facts, lang))
        return changed(say, erased, forgotten=facts[0])

    def forget_everything(self, context: ToolContext) -> Changed:
        """Erase all memories."""
        self._did(context, Change(erased=(erased := self.store.erase(None))))
        return Changed(say=phrase(context.asker.lang, "memory_cleared"), count=len(erased))

    def undo(self, context: ToolContext) -> Changed:
        """Take back the last change to the memories."""
        lang, deeds = context.asker.lang, context.dialogue.deeds(self.id)
        undone = [one.way_back for one in deeds if self.store.revert(one.way_back)]
        context.dialogue.drop(deeds)
        self.meaning.refresh()
        added = [one.added for one in undone if one.added and not one.erased]
        back = [memory for one in undone for memory in erasing.newest(one.erased)]
        context.dialogue.mention(self.id, [one.id for one in back])
        if not undone:
            return Changed(done=False, say=phrase(lang, "memory_nothing_to_undo"))
        if len(back) > spoken.NAMED:
            count = len(back)
            return Changed(say=phrase(lang, "memory_restored_many", count=count), count=count)
        restored, withdrawn = [one.fact for one in back], [one.fact for one in added]
        parts = [phrase(lang, "memory_withdrawn", fact=said(withdrawn, lang))] * bool(added)
        parts += [phrase(lang, "memory_restored", facts=said(restored, lang))] * bool(back)
        fields = {"withdrawn": next(iter(withdrawn), None), "restored": restored or None}
        return changed(" ".join(parts), [*added, *back], **fields)

    def read(self, utterance: Utterance, context: ToolContext) -> Claim | None:
        """What is to be remembered stays here even if the asker may not store it."""
        stored = claims.to_store(utterance)
        if (stored and stored.calls) or not self.open_to(context.asker):
            return stored
        if not self.store.database.path.exists():  # the commonest case, which must cost nothing
            return stored or claims.for_nobody_else(utterance)
        search = Search(self._glancing, None) if context.is_hurried else self._glance
        food = search.food_question(utterance.text, utterance.lang, self._allergies())
        try:
            claim = claims.about_food(utterance, food) or self._go_on(utterance, context)
            claim = claim or claims.to_erase(utterance, search)
            claim = claim or claims.to_recall(utterance, search) or stored
            claim = claim or claims.for_nobody_else(utterance)
        except ToolError as error:
            log.debug("The request goes on without memories: %s", error)
            claim = stored
        if food.allergies:
            food.follows_one = bool(context.dialogue.it(_FOOD))
            vet = partial(_vet, food, context)
            return replace(claim or Claim(Sure.HELPS, "an allergy is on record"), vet=vet)
        return claim

    def background(self, question: str, asker: Asker) -> list[str]:
        """Remembered facts that bear on a question unasked. Quick, and it never raises."""
        if not self.open_to(asker):
            return []
        try:
            found = self._glance.background(question[:TEXT_CHARS], asker.lang)
        except ToolError as error:
            log.debug("The question goes on without memories: %s", error)
            return []
        return spoken.for_a_model([one.fact for one in found], _earlier(found))

    def warm(self, timeout: float) -> None:
        for problem in self.problems():
            log.error("%s", problem)
        with suppress(ToolError):
            # Reading a fact, and the first look in a language, are too slow for a question.
            for lang in {one.statement.lang for one in self.store.latest(_READ_AHEAD)}:
                self._glance.background(" ".join(table(lang, FILE)["meal"]), lang)
        self.meaning.refresh()

    def close(self) -> None:
        self.meaning.close()

    def problems(self) -> list[str]:
        return self.store.database.problems()

    def _allergies(self) -> list[Memory]:
        """While the file is in use, those of the last look."""
        with suppress(ToolError):
            self._known = allergies(self._glancing)
        return self._known

    def _go_on(self, utterance: Utterance, context: ToolContext) -> Claim | None:
        """The answer to "which one?", or a correction of the memory just spoken of."""
        if choices := context.dialogue.question(self.id):
            query = erasing.answer(utterance, choices)
            calls = (ToolCall("forget", {"query": query}),)
            return Claim(Sure.MUST, "it says which to forget", calls, binds=True) if query else None
        ids = context.dialogue.it(self.id)
        if len(ids) != 1 or utterance.mood is Mood.question:
            return None
        for memory in self._glancing.get(ids):
            if fact := corrected(memory, utterance, context.dialogue.last.has_acted):
                calls = (ToolCall("remember", {"fact": fact}),)
                return Claim(Sure.MUST, "it corrects a memory", calls, binds=True)
        return None

    def _is_asked(self, secret: Memory, context: ToolContext) -> bool:
        """By the user. The query is a model's, which may have looked it up for any reason."""
        if not (request := context.utterance):
            return True
        parts = (request.part(clause.span) for clause in request.clauses)
        return any(
            secret.id in (one.id for one in self._search.answers(part.text, part.lang))
            for part in (request, *parts)
            if claims.is_asking(part)
        )

    def _did(self, context: ToolContext, change: Change) -> None:
        context.dialogue.mention(self.id, [change.added.id] if change.added else [])
        context.dialogue.did(self.id, ToolCall("undo", {}), change, is_lasting=not change.added)
        self.meaning.refresh()


def _vet(food: FoodQuestion, context: ToolContext, sentence: str) -> str:
    if food.wants_a_verdict:
        context.dialogue.mention(_FOOD, [food.text])
    return food.vet(sentence)


def _earlier(memories: Sequence[Memory]) -> list[str]:
    return [
        old.fact
        for old in memories
        if old.outranked_by or any(new.id > old.id and new.bond_to(old) for new in memories)
    ]


def _lacks(words: str, context: ToolContext) -> bool:
    request = context.utterance
    return request is not None and not holds(request.text, request.lang, words)


def _assess_remember(arguments: Arguments, context: ToolContext) -> Assessment:
    """ "It's in the shed now" may be about anything, but "it's been moved" can only correct."""
    lang, request = context.asker.lang, context.utterance
    is_remark = request and request.mood is Mood.remark and not holds(request.text, lang, "moved")
    is_doubted = context.is_guess or bool(is_remark and request and not request.correction)
    about = phrase(lang, "memory_about_to_store", fact=said([arguments["fact"]], lang))
    return Assessment(True, about, needs_yes=is_doubted and _lacks("store_word", context))
