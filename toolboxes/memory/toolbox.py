"""Five tools over the store, few and plain enough for a small model."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.sessions import Sessions
from ovos_skill_agent.agent.tools import Arguments, Asker, Example, Host, Tool, Toolbox, ToolContext
from ovos_skill_agent.toolboxes.memory import claims, needs, relevance, spoken
from ovos_skill_agent.toolboxes.memory.corrections import corrected
from ovos_skill_agent.toolboxes.memory.meaning import MeaningIndex
from ovos_skill_agent.toolboxes.memory.orders import asks_to_erase, asks_to_store
from ovos_skill_agent.toolboxes.memory.search import Search
from ovos_skill_agent.toolboxes.memory.spoken import (
    Cleared,
    Forgotten,
    Recalled,
    Remembered,
    Undone,
)
from ovos_skill_agent.toolboxes.memory.store import Change, Memory, MemoryStore, repeats
from ovos_skill_agent.toolboxes.memory.undo import RecentChanges
from ovos_skill_agent.toolboxes.memory.words import means_everything

log = logging.getLogger(__name__)

MATCHES = 3
LATEST = 5
GLANCE_SECONDS = 0.2
"""How long a look that nobody asked for waits for the file."""
VECTOR_SECONDS = 1.0
THAT_SECONDS = 300
"""How long "forget that" can mean a memory. Later it is more likely to mean "never mind"."""
_DEFAULT_CONTEXT = ToolContext()


class MemoryTools(Toolbox):
    id = "ovos-memory-tools"
    requests_file = Path(__file__).with_name("requests.txt")
    personal = True

    def __init__(self, config: Mapping[str, Any], host: Host) -> None:
        super().__init__(config, host)
        self.store = MemoryStore(host.data_dir)
        self._glancing = glancing = MemoryStore(host.data_dir, GLANCE_SECONDS)
        self.meaning = MeaningIndex(glancing)
        self._search = Search(self.store, self.meaning, VECTOR_SECONDS)
        self._glance = Search(glancing, self.meaning, wait=0)
        self._changes = RecentChanges()
        self._mentioned: Sessions[int] = Sessions(THAT_SECONDS)
        self._tools = [
            tool(
                self.remember,
                acts=True,
                harmless=True,
                private=True,
                asked_by=asks_to_store,
                read_call=self._read_correction,
                say=spoken.say_remembered,
                describe=spoken.describe_remember,
                brief=spoken.brief_remembered,
                examples=(
                    Example("remember that Tom likes figs", {"fact": "Tom likes figs"}),
                    Example("note that my bike is in bay 6", {"fact": "my bike is in bay 6"}),
                ),
            ),
            tool(
                self.recall,
                acts=False,
                private=True,
                say=spoken.say_recalled,
                brief=spoken.brief_recalled,
                has_answer=self._has_answer,
                examples=(
                    Example("where is the shed padlock", {"query": "shed padlock"}),
                    Example(
                        "how long until Tom's party",
                        {"query": "Tom party"},
                        result="Tom's party is on June 3",
                        next=Example("", {"date": "June 3"}, tool="days_until"),
                    ),
                ),
            ),
            tool(
                self.forget,
                acts=True,
                harmless=True,
                private=True,
                asked_by=asks_to_erase,
                say=spoken.say_forgotten,
                describe=spoken.describe_forget,
                brief=spoken.brief_forgotten,
                examples=(
                    Example("forget that", {}),
                    Example("forget about my bike", {"query": "my bike"}),
                ),
            ),
            tool(
                self.forget_everything,
                acts=True,
                asked_by=asks_to_erase,
                say=spoken.say_cleared,
                describe=spoken.describe_clear,
                examples=(Example("wipe your whole memory", {}),),
                brief=lambda result: f"Forgot all {result['count']} memories.",
            ),
            tool(
                self.undo,
                acts=True,
                harmless=True,
                private=True,
                read_call=self._read_undo,
                say=spoken.say_undone,
                describe=spoken.describe_undo,
                brief=spoken.brief_undone,
                examples=(Example("undo that", {}),),
            ),
        ]

    def tools(self) -> Sequence[Tool]:
        return self._tools

    def remember(self, fact: str, context: ToolContext) -> Remembered:
        """Store a fact, only when asked to remember it."""
        change = self.store.learn(fact, context.asker.lang)
        memory = change.added
        assert memory is not None
        self._changed(context, change, [memory])
        replaced = [old.fact for old in change.erased if not repeats(memory.fact, old.fact)]
        return Remembered(remembered=memory.fact, replaced=replaced or None)

    def recall(self, context: ToolContext, query: str = "") -> Recalled:
        """Look up what the user told you to remember."""
        found = self._search.recall(query, context.asker.lang)
        memories = found.memories[:MATCHES] if found else self.store.latest(LATEST)
        self._mention(context, memories)
        texts = [memory.fact for memory in memories]
        if found:
            return Recalled(memories=texts, exact=found.exact)
        return Recalled(memories=texts, total=self.store.count())

    def forget(self, context: ToolContext, query: str = "") -> Forgotten:
        """Erase one memory; by default the last one mentioned."""
        lang = context.asker.lang
        found = self.store.find(query, lang)
        if found is None and means_everything(query, lang):
            raise ToolError("this erases one memory; to erase all, use forget_everything")
        number = self._mentioned.pop(context.asker.session)
        if found is None:
            return self._erase(context, [number] if number else [])
        if found.exact and len(found.memories) > 1:
            return Forgotten(candidates=[memory.fact for memory in found.memories[:MATCHES]])
        if found.exact and relevance.is_subject(query, found.memories[0], lang):
            return self._erase(context, [found.memories[0].id])
        close = self._search.recall(query, lang)
        return Forgotten(closest=[close.memories[0].fact] if close and close.memories else None)

    def forget_everything(self, context: ToolContext = _DEFAULT_CONTEXT) -> Cleared:
        """Erase all memories."""
        erased = self.store.take_all()
        self._changed(context, Change(erased=erased), [])
        return Cleared(count=len(erased))

    def undo(self, context: ToolContext) -> Undone:
        """Take back the last change to the memories."""
        if not (change := self._changes.last(context.asker.session)):
            return Undone()
        done = self.store.revert(change)
        self._changes.drop(context.asker.session, change)
        self._mention(context, done.erased)
        self.meaning.refresh()
        if len(done.erased) > spoken.NAMED:
            return Undone(count=len(done.erased))
        return Undone(
            withdrawn=done.added.fact if done.added else None,
            restored=[memory.fact for memory in done.erased] or None,
        )

    def background(self, question: str, asker: Asker) -> list[str]:
        """Remembered facts that bear on a question unasked. Quick, and it never raises."""
        if asker.remote:
            return []
        memories = _or_none(self._glance.background, question, asker.lang)
        return [memory.fact for memory in memories[:MATCHES]]

    def claims(self, text: str, context: ToolContext, ahead: bool) -> bool:
        """What is to be remembered stays here even if the asker may not store it."""
        lang = context.asker.lang
        if (
            claims.opens_as("store", text, lang)
            or not ahead
            and claims.speaks_of_memory(text, lang)
        ):
            return True
        look = partial(claims.plainly_meant, self._glancing) if ahead else self._glance.answers
        return self.open_to(context.asker) and bool(_or_none(look, text, lang))

    def warm(self, timeout: float) -> None:
        for problem in self.problems():
            log.error("%s", problem)
        with suppress(ToolError):
            # The first look loads a stemmer and compiles patterns: too slow for a question.
            for lang in {memory.lang for memory in self.store.latest(LATEST)}:
                self._glance.background(" ".join(needs.NEEDS.entries(lang, "meal")), lang)
        self.meaning.refresh()

    def close(self) -> None:
        self._changes.close()
        self.meaning.close()

    def problems(self) -> list[str]:
        return self.store.database.problems()

    def _read_correction(self, text: str, context: ToolContext) -> list[Arguments] | None:
        number = self._mentioned.get(context.asker.session)
        if not number or {"remember", "recall"}.isdisjoint(context.previous_tools):
            return None
        facts = (corrected(one.fact, text, context.asker.lang) for one in self.store.get([number]))
        return [{"fact": fact} for fact in facts if fact]

    def _read_undo(self, text: str, context: ToolContext) -> list[Arguments] | None:
        is_undo = claims.opens_as("undo", text, context.asker.lang)
        was_ours = any(one.acts and one.name in context.previous_tools for one in self._tools)
        return [{}] if is_undo and was_ours else None

    def _has_answer(self, question: str, lang: str) -> bool:
        return bool(_or_none(self._glance.answers, question, lang))

    def _erase(self, context: ToolContext, ids: Sequence[int]) -> Forgotten:
        erased = self.store.erase(ids) if ids else []
        self._changed(context, Change(erased=erased), [])
        return Forgotten(forgotten=erased[0].fact if erased else None)

    def _changed(self, context: ToolContext, change: Change, mentioned: Sequence[Memory]) -> None:
        self._mention(context, mentioned)
        if change.added or change.erased:
            self._changes.add(context.asker.session, change)
            self.meaning.refresh()

    def _mention(self, context: ToolContext, memories: Sequence[Memory]) -> None:
        """Note what "that" means in this session: nothing, unless exactly one memory came up."""
        if len(memories) == 1:
            self._mentioned.put(context.asker.session, memories[0].id)
        else:
            self._mentioned.pop(context.asker.session)


def _or_none(look: Callable[[str, str], list[Memory]], question: str, lang: str) -> list[Memory]:
    try:
        return look(question, lang)
    except ToolError as error:
        log.debug("The question goes on without memories: %s", error)
    except Exception as error:
        log.warning("The memories could not be searched: %s", type(error).__name__)
    return []
