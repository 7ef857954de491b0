"""Keep, find and erase memories."""

import heapq
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from pathlib import Path

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.results import encodable
from ovos_skill_agent.toolboxes.database import WAIT_SECONDS, Damaged, Database
from ovos_skill_agent.toolboxes.memory.database import FORMATS
from ovos_skill_agent.toolboxes.memory.dates import fix_dates
from ovos_skill_agent.toolboxes.memory.statements import replaces, shared_words
from ovos_skill_agent.toolboxes.memory.words import Term, index_terms, query_terms, words

TEXT_CHARS = 1_000
MEMORIES = 100_000
_CANDIDATES = 50
_PER_WORD = 1_000
_PART_CHARS = 5
_COLUMNS = "id, text, lang, created, dated, terms"


@dataclass(frozen=True)
class Memory:
    id: int
    text: str
    lang: str
    created: str
    dated: str = ""
    """For one stored in format 1: its text, with the dates that "tomorrow" and the like meant."""

    @property
    def fact(self) -> str:
        return self.dated or self.text


@dataclass(frozen=True)
class Change:
    added: Memory | None = None
    erased: Sequence[Memory] = ()


@dataclass(frozen=True)
class Found:
    memories: list[Memory]
    """Those that match equally well, newest first."""
    exact: bool
    """Whether they hold every word of the query."""


class MemoryStore:
    """Every method raises ToolError where the file cannot be used."""

    def __init__(self, folder: Path, wait: float = WAIT_SECONDS) -> None:
        self.database = Database(folder / "memories.sqlite3", "memory", FORMATS, True, wait)

    def add(self, text: str, lang: str) -> Memory:
        added = self.learn(text, lang).added
        assert added is not None
        return added

    def learn(self, text: str, lang: str, now: datetime | None = None) -> Change:
        """Store a fact with its dates fixed, and erase those that it repeats or replaces."""
        text = _bounded(text)
        if not words(text):
            raise ToolError("there is nothing to remember: give the fact in words")
        now = (now or datetime.now(UTC)).astimezone(UTC)
        text, created = fix_dates(text, lang, now), now.isoformat(timespec="seconds")
        try:
            return self._insert(text, lang, created)
        except Damaged:
            return self._insert(text, lang, created)

    def revert(self, change: Change) -> Change:
        """What reverting did: `added` is gone and `erased` are back, under their old numbers."""
        terms = [index_terms(memory.fact, memory.lang) for memory in change.erased]
        with self.database.transaction(write=True) as db:
            if change.added and not _delete(db, [change.added.id]):
                return Change()  # it was changed again since, and that later word stands
            told_since = {_gist(text) for (text,) in db.execute("SELECT text FROM memories")}
            for memory, indexed in zip(change.erased, terms, strict=True):
                if _gist(memory.text) not in told_since:
                    db.execute(
                        f"INSERT OR IGNORE INTO memories ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)",
                        [*astuple(memory), indexed],
                    )
            if _count(db) > MEMORIES:
                raise ToolError(f"the memory is full at {MEMORIES} facts: forget some first")
            _reindex(db)
        return change

    def get(self, ids: Iterable[int]) -> list[Memory]:
        with self.database.transaction() as db:
            return [Memory(*row[:-1]) for row in _rows(db, ids)]

    def latest(self, count: int = MEMORIES) -> list[Memory]:
        with self.database.transaction() as db:
            rows = db.execute(f"SELECT {_COLUMNS} FROM memories ORDER BY id DESC LIMIT ?", [count])
            return [Memory(*row[:-1]) for row in rows]

    def count(self) -> int:
        with self.database.transaction() as db:
            return _count(db)

    def find(self, query: str, lang: str) -> Found | None:
        """None if the query names no subject."""
        terms = query_terms(_bounded(query), lang)
        if not terms:
            return None
        dated = query_terms(fix_dates(query, lang, datetime.now(UTC)), lang)
        with self.database.transaction() as db:
            ids = _matching(db, terms, _CANDIDATES)
            if dated != terms:
                ids = _matching(db, dated, _CANDIDATES) or ids
            if rows := _rows(db, ids):
                memories = [Memory(*row[:-1]) for row in rows]
                verbatim = [memory for memory in memories if words(memory.fact) == words(query)]
                return Found(verbatim or memories, exact=True)
            rows = _rows(db, _overlapping(db, terms)) or _containing(db, terms)
        scored = [(_shared(terms, row[-1]), Memory(*row[:-1])) for row in rows]
        best = max((score for score, _ in scored), default=0)
        closest = [memory for score, memory in scored if score == best]
        return Found(sorted(closest, key=lambda memory: -memory.id), exact=False)

    def holding_any(self, entries: Collection[str], limit: int = _PER_WORD) -> list[Memory]:
        """The newest that may hold one of these: `word`, `two words`, `prefix*` or `*part*`."""
        parts = [entry.strip("*") for entry in entries if entry.startswith("*")]
        last = [entry.split()[-1] for entry in entries if not entry.startswith("*")]
        match = " OR ".join(f'"{word.rstrip("*")}"{"*" * word.endswith("*")}' for word in last)
        with self.database.transaction() as db:
            rows = db.execute(
                f"SELECT {_COLUMNS} FROM memories"
                " WHERE id IN (SELECT rowid FROM search WHERE search MATCH ?)"
                f"{' OR instr(terms, ?)' * len(parts)} ORDER BY id DESC LIMIT ?",
                [match, *parts, limit],
            )
            return [Memory(*row[:-1]) for row in rows]

    def sharing_words(self, question: str, lang: str) -> list[Memory]:
        """Those with the most and the rarest of its words first."""
        terms = query_terms(_bounded(question), lang)
        with self.database.transaction() as db:
            return [Memory(*row[:-1]) for row in _rows(db, _overlapping(db, terms))]

    def erase(self, ids: Collection[int]) -> list[Memory]:
        """Those of `ids` that were there."""
        with self.database.transaction(write=True) as db:
            erased = _delete(db, ids)
            _reindex(db)
        return erased

    def erase_all(self) -> int:
        return len(self.take_all())

    def take_all(self) -> list[Memory]:
        """Erase every memory, and give them."""
        with self.database.transaction(write=True) as db:
            erased = [Memory(*row[:-1]) for row in db.execute(f"SELECT {_COLUMNS} FROM memories")]
            db.execute("DELETE FROM memories")
            _reindex(db)
        return erased

    def _insert(self, text: str, lang: str, created: str) -> Change:
        terms = index_terms(text, lang)
        searches = [query_terms(shared, lang) for shared in (text, *shared_words(text, lang))]
        with self.database.transaction(write=True) as db:
            same_words = db.execute("SELECT id FROM memories WHERE terms = ?", [terms])
            ids = {number for (number,) in same_words}
            ids.update(*(_matching(db, search, _CANDIDATES) for search in searches if search))
            outdated = [
                old.id
                for old in (Memory(*row[:-1]) for row in _rows(db, sorted(ids, reverse=True)))
                if repeats(text, old.fact) or replaces(text, old.fact, lang)
            ]
            erased = _delete(db, outdated)
            if _count(db) >= MEMORIES:
                raise ToolError(f"the memory is full at {MEMORIES} facts: forget some first")
            added = db.execute(
                "INSERT INTO memories (text, lang, created, terms) VALUES (?, ?, ?, ?)",
                [text, lang, created, terms],
            ).lastrowid
            assert added is not None
            db.execute("INSERT INTO search (rowid, terms) VALUES (?, ?)", [added, terms])
            if erased:
                _reindex(db)
        return Change(Memory(added, text, lang, created), erased)


def repeats(new: str, old: str) -> bool:
    return _gist(new) == _gist(old)


def _gist(text: str) -> str:
    return text.casefold().rstrip(".")


def _delete(db: sqlite3.Connection, ids: Iterable[int]) -> list[Memory]:
    erased = [Memory(*row[:-1]) for row in _rows(db, dict.fromkeys(ids))]
    db.executemany("DELETE FROM memories WHERE id = ?", [[memory.id] for memory in erased])
    return erased


def _bounded(text: str) -> str:
    if len(text) > TEXT_CHARS:
        raise ToolError(f"a fact or a query may have {TEXT_CHARS} characters, not {len(text)}")
    return " ".join(encodable(text).replace("\0", " ").split())


def _count(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM memories").fetchone()[0])


def _reindex(db: sqlite3.Connection) -> None:
    # A plain delete only marks the words as gone, and leaves them readable in the index.
    db.execute("INSERT INTO search (search) VALUES ('rebuild')")


def _matching(db: sqlite3.Connection, terms: Sequence[Term], limit: int) -> list[int]:
    """The newest memories that hold all of `terms`."""
    # A spelling is letters and digits only, so in quotes it cannot be read as search syntax.
    groups = (" OR ".join(f'"{spelling}"' for spelling in term) for term in terms)
    rows = db.execute(
        "SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC LIMIT ?",
        [" AND ".join(f"({group})" for group in groups), limit],
    )
    return [number for (number,) in rows]


def _overlapping(db: sqlite3.Connection, terms: Sequence[Term]) -> list[int]:
    """Those with the most and the rarest of `terms`. SQLite's own ranking scores every match,
    which is too slow for a word that most memories hold.
    """
    scores: dict[int, float] = defaultdict(float)
    for term in terms:
        ids = _matching(db, [term], _PER_WORD)
        for number in ids:
            scores[number] += 1 + 1 / len(ids)
    return heapq.nlargest(_CANDIDATES, scores, key=scores.__getitem__)


def _rows(db: sqlite3.Connection, ids: Iterable[int]) -> list[tuple]:
    select = f"SELECT {_COLUMNS} FROM memories WHERE id = ?"
    return [row for number in ids for row in db.execute(select, [number])]


def _containing(db: sqlite3.Connection, terms: Sequence[Term]) -> list[tuple]:
    """German and Dutch join their nouns: "Schlüssel" should find "Ersatzschlüssel"."""
    longest = max((min(term, key=len) for term in terms), key=len)
    if len(longest) < _PART_CHARS:
        return []
    return db.execute(
        f"SELECT {_COLUMNS} FROM memories WHERE instr(terms, ?)"
        f" ORDER BY id DESC LIMIT {_CANDIDATES}",
        [longest],
    ).fetchall()


def _shared(terms: Sequence[Term], indexed: str) -> int:
    held = set(indexed.split())
    return sum(not term.isdisjoint(held) for term in terms)
