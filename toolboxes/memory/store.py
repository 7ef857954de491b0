"""Keep, find and erase memories."""

import heapq
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.results import encodable
from ovos_skill_agent.toolboxes.memory.database import Damaged, Database
from ovos_skill_agent.toolboxes.memory.words import Term, index_terms, query_terms, words

TEXT_CHARS = 1_000
MEMORIES = 100_000
_CANDIDATES = 50
_PER_WORD = 1_000
_PART_CHARS = 5
_COLUMNS = "id, text, lang, created, terms"


@dataclass(frozen=True)
class Memory:
    id: int
    text: str
    lang: str
    created: str


@dataclass(frozen=True)
class Found:
    memories: list[Memory]
    """Those that match equally well, newest first."""
    exact: bool
    """Whether they hold every word of the query."""


class MemoryStore:
    """Every method raises ToolError where the file cannot be used."""

    def __init__(self, folder: Path) -> None:
        self.database = Database(folder)

    def add(self, text: str, lang: str) -> Memory:
        """A fact that is there already becomes the newest, and is not kept twice."""
        text = _bounded(text)
        if not words(text):
            raise ToolError("there is nothing to remember: give the fact in words")
        try:
            return self._insert(text, lang)
        except Damaged:
            return self._insert(text, lang)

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
        with self.database.transaction() as db:
            if rows := _rows(db, _matching(db, terms, _CANDIDATES)):
                memories = [Memory(*row[:-1]) for row in rows]
                verbatim = [memory for memory in memories if words(memory.text) == words(query)]
                return Found(verbatim or memories, exact=True)
            rows = _rows(db, _overlapping(db, terms)) or _containing(db, terms)
        scored = [(_shared(terms, row[-1]), Memory(*row[:-1])) for row in rows]
        best = max((score for score, _ in scored), default=0)
        closest = [memory for score, memory in scored if score == best]
        return Found(sorted(closest, key=lambda memory: -memory.id), exact=False)

    def erase(self, ids: Collection[int]) -> list[Memory]:
        """Those of `ids` that were there."""
        with self.database.transaction(write=True) as db:
            erased = [Memory(*row[:-1]) for row in _rows(db, dict.fromkeys(ids))]
            db.executemany("DELETE FROM memories WHERE id = ?", [[memory.id] for memory in erased])
            _reindex(db)
        return erased

    def erase_all(self) -> int:
        with self.database.transaction(write=True) as db:
            count = _count(db)
            db.execute("DELETE FROM memories")
            _reindex(db)
        return count

    def _insert(self, text: str, lang: str) -> Memory:
        terms = index_terms(text, lang)
        created = datetime.now(UTC).isoformat(timespec="seconds")
        with self.database.transaction(write=True) as db:
            same_words = db.execute("SELECT id, text FROM memories WHERE terms = ?", [terms])
            for number, earlier in same_words.fetchall():
                if earlier.casefold().rstrip(".") == text.casefold().rstrip("."):
                    db.execute("DELETE FROM memories WHERE id = ?", [number])
                    db.execute(
                        "INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)",
                        [number, terms],
                    )
            if _count(db) >= MEMORIES:
                raise ToolError(f"the memory is full at {MEMORIES} facts: forget some first")
            added = db.execute(
                "INSERT INTO memories (text, lang, created, terms) VALUES (?, ?, ?, ?)",
                [text, lang, created, terms],
            ).lastrowid
            assert added is not None
            db.execute("INSERT INTO search (rowid, terms) VALUES (?, ?)", [added, terms])
        return Memory(added, text, lang, created)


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
