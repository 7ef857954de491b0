"""The formats of memories.sqlite3, and what is worked out from a memory's words to find it."""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from ovos_skill_agent.toolboxes.database import Format
from ovos_skill_agent.toolboxes.memory.days import with_dates
from ovos_skill_agent.toolboxes.memory.statements import (
    Bond,
    Statement,
    bond,
    people,
    statement,
    topic,
)
from ovos_skill_agent.toolboxes.memory.words import index_terms
from ovos_skill_agent.understanding.utterance import read

COLUMNS = "id, text, lang, created, dated, terms, topic, outranked_by"


@dataclass(frozen=True)
class Memory:
    id: int
    text: str
    """As it was told."""
    lang: str
    created: str
    dated: str
    """Its text with the dates that "tomorrow" and the like meant, if it has such words."""
    terms: str
    topic: str
    outranked_by: int | None
    """The memory of which this is an earlier version."""

    @property
    def fact(self) -> str:
        return self.dated or self.text

    @property
    def timeless(self) -> str:
        """With the dates in the place of "tomorrow" and its like, to be stored on another day."""
        told = datetime.fromisoformat(self.created)
        return (self.dated and with_dates(self.text, self.lang, told, beside=False)) or self.text

    @property
    def statement(self) -> Statement:
        return statement(self.text, self.lang)

    @property
    def is_secret(self) -> bool:
        return self.statement.is_secret

    @property
    def people(self) -> frozenset[str]:
        return people(self.text, self.lang)

    def bond_to(self, older: "Memory") -> Bond | None:
        if self.topic != older.topic or self.lang[:2] != older.lang[:2]:
            return None
        is_redated = bool(self.dated or older.dated) and self.created[:10] != older.created[:10]
        return bond(self.statement, older.statement, is_redated)


def select(db: sqlite3.Connection, where: str, *values: object) -> list[Memory]:
    return [Memory(*row) for row in db.execute(f"SELECT {COLUMNS} FROM memories {where}", values)]


def indexed(text: str, dated: str, lang: str) -> tuple[str, str]:
    """Its terms and its topic."""
    terms = index_terms(f"{text} {read(dated or text, lang).text}", lang)
    return terms, topic(statement(text, lang).subject, lang)


def rank(db: sqlite3.Connection, since: int = 0) -> None:
    """Let each memory from that number on outrank what it changes."""
    rivals = "WHERE topic = ? AND id < ? AND +outranked_by IS NULL"
    for new in select(db, "WHERE id >= ? ORDER BY id", since):
        for old in select(db, rivals, new.topic, new.id):
            if new.bond_to(old) is Bond.OUTRANKS:
                db.execute("UPDATE memories SET outranked_by = ? WHERE id = ?", [new.id, old.id])


def reindex(db: sqlite3.Connection) -> None:
    # A plain delete only marks the words as gone, and leaves them readable in the index.
    db.execute("INSERT INTO search (search) VALUES ('rebuild')")


def _add_dates(db: sqlite3.Connection) -> None:
    for number, *told, created in db.execute(
        "SELECT id, text, lang, created FROM memories"
    ).fetchall():
        with suppress(ValueError):
            dated = with_dates(told[0], told[1], datetime.fromisoformat(created))
            db.execute("UPDATE memories SET dated = ? WHERE id = ?", [dated, number])


def _add_topics(db: sqlite3.Connection) -> None:
    for one in select(db, ""):
        found = indexed(one.text, one.dated, one.lang)
        db.execute("UPDATE memories SET terms = ?, topic = ? WHERE id = ?", [*found, one.id])


_FIRST = (
    "CREATE TABLE memories (id INTEGER PRIMARY KEY AUTOINCREMENT,"
    " text TEXT NOT NULL, lang TEXT NOT NULL, created TEXT NOT NULL, terms TEXT NOT NULL)",
    "CREATE VIRTUAL TABLE search USING fts5(terms, content=memories, content_rowid=id,"
    " tokenize=ascii)",
)
_SECOND = (
    "ALTER TABLE memories ADD COLUMN dated TEXT NOT NULL DEFAULT ''",
    "CREATE TABLE vectors (id INTEGER PRIMARY KEY, vector BLOB NOT NULL)",
    "CREATE TRIGGER erase_vector AFTER DELETE ON memories"
    " BEGIN DELETE FROM vectors WHERE id = old.id; END",
)
_THIRD = (
    "ALTER TABLE memories ADD COLUMN topic TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE memories ADD COLUMN outranked_by INTEGER",
    "CREATE INDEX topics ON memories (topic)",
    "CREATE INDEX versions ON memories (outranked_by)",
    "CREATE TRIGGER close_ranks AFTER DELETE ON memories BEGIN"
    " UPDATE memories SET outranked_by = old.outranked_by WHERE outranked_by = old.id; END",
)
FORMATS = (
    Format(("memories", "search"), _FIRST),
    Format(("memories", "search", "vectors"), (*_SECOND, _add_dates)),
    Format(("memories", "search", "vectors"), (*_THIRD, _add_topics, rank, reindex)),
)
