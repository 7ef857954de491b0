"""The formats of memories.sqlite3."""

import sqlite3
from datetime import datetime

from ovos_skill_agent.toolboxes.database import Format
from ovos_skill_agent.toolboxes.memory.dates import fix_dates
from ovos_skill_agent.toolboxes.memory.words import index_terms

_FORMAT_1 = (
    """CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    lang TEXT NOT NULL,
    created TEXT NOT NULL,
    terms TEXT NOT NULL
)""",
    "CREATE VIRTUAL TABLE search USING fts5(terms, content=memories, content_rowid=id,"
    " tokenize=ascii)",
)
_FORMAT_2 = (
    "ALTER TABLE memories ADD COLUMN dated TEXT NOT NULL DEFAULT ''",
    "CREATE TABLE vectors (id INTEGER PRIMARY KEY, vector BLOB NOT NULL)",
    "CREATE TRIGGER erase_vector AFTER DELETE ON memories"
    " BEGIN DELETE FROM vectors WHERE id = old.id; END",
)


def _date_old_memories(db: sqlite3.Connection) -> None:
    rows = db.execute("SELECT id, text, lang, created FROM memories").fetchall()
    for number, text, lang, created in rows:
        try:
            dated = fix_dates(text, lang, datetime.fromisoformat(created))
        except ValueError:
            continue
        if dated != text:
            db.execute(
                "UPDATE memories SET dated = ?, terms = ? WHERE id = ?",
                [dated, index_terms(dated, lang), number],
            )
    db.execute("INSERT INTO search (search) VALUES ('rebuild')")


FORMATS = (
    Format(("memories", "search"), _FORMAT_1),
    Format(("memories", "search", "vectors"), (*_FORMAT_2, _date_old_memories)),
)
