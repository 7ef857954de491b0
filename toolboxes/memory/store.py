"""Keep, find and erase memories."""

import heapq
import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from pathlib import Path

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.results import encodable
from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.toolboxes.database import WAIT_SECONDS, Damaged, Database
from ovos_skill_agent.toolboxes.memory.days import with_dates
from ovos_skill_agent.toolboxes.memory.formats import (
    FORMATS,
    Memory,
    indexed,
    rank,
    reindex,
    select,
)
from ovos_skill_agent.toolboxes.memory.statements import topic
from ovos_skill_agent.toolboxes.memory.words import spelled, telling

TEXT_CHARS = 1_000
MEMORIES = 100_000
_CANDIDATES = 50
_PER_WORD = 1_000
_CURRENT = "WHERE outranked_by IS NULL"
_LISTED = "(SELECT value FROM json_each(?))"
_MATCHING = "SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC LIMIT ?"


@dataclass(frozen=True)
class Change:
    added: Memory | None = None
    erased: Sequence[Memory] = ()


class MemoryStore:
    """Every method raises ToolError where the file cannot be used. Lists are newest first."""

    def __init__(self, folder: Path, wait: float = WAIT_SECONDS) -> None:
        self.database = Database(folder / "memories.sqlite3", "memory", FORMATS, True, wait)

    def add(self, text: str, lang: str, now: datetime | None = None) -> Change:
        """It erases nothing but the very same words, told before."""
        if not spelled(text := bounded(text)):
            raise ToolError("there is nothing to remember: give the fact in words")
        now = (now or datetime.now(UTC)).astimezone(UTC)
        dated = with_dates(text, lang, now)
        row = text, lang, now.isoformat(timespec="seconds"), dated, *indexed(text, dated, lang)
        try:
            return self._insert(row)
        except Damaged:
            return self._insert(row)

    def revert(self, change: Change) -> bool:
        """`added` goes and `erased` come back. Not if `added` has been changed or erased since."""
        with self.database.transaction(write=True) as db:
            current = "DELETE FROM memories WHERE id = ? AND outranked_by IS NULL"
            if change.added and not db.execute(current, [change.added.id]).rowcount:
                return False
            for one in change.erased:
                if not _repeats(db, one.fact, one.topic) or one.outranked_by:
                    db.execute(
                        "INSERT OR IGNORE INTO memories VALUES (?, ?, ?, ?, ?6, ?5, ?7, NULL)",
                        astuple(one)[:-1],
                    )
            _check_room(db)
            rank(db, min((one.id for one in change.erased), default=MEMORIES**3))
            reindex(db)
        return True

    def get(self, ids: Iterable[int]) -> list[Memory]:
        with self.database.transaction() as db:
            return _rows(db, ids)

    def with_earlier(self, ids: Iterable[int]) -> list[Memory]:
        """These memories and all their earlier versions."""
        with self.database.transaction() as db:
            return select(
                db,
                f"WHERE id IN (WITH RECURSIVE line(id) AS ({_LISTED[1:-1]} UNION SELECT m.id FROM"
                " memories m, line WHERE m.outranked_by = line.id) SELECT id FROM line)"
                " ORDER BY id DESC",
                json.dumps(list(ids)),
            )

    def latest(self, count: int = MEMORIES, earlier: bool = False) -> list[Memory]:
        with self.database.transaction() as db:
            return select(db, f"{'' if earlier else _CURRENT} ORDER BY id DESC LIMIT ?", count)

    def count(self) -> int:
        with self.database.transaction() as db:
            return int(db.execute(f"SELECT count(*) FROM memories {_CURRENT}").fetchone()[0])

    def candidates(self, query: str, lang: str) -> list[Memory]:
        """Those of its topic, then those with all, or the most and the rarest, of its words."""
        if not (words := list(dict.fromkeys(telling(query, lang)))):
            return []
        # A word is letters and digits only, so in quotes it cannot be read as search syntax.
        terms = [f'("{word}" OR "{stem(word, lang)}")' for word in words]
        newest = f"ORDER BY id DESC LIMIT {_CANDIDATES}"
        with self.database.transaction() as db:
            found = select(db, f"WHERE topic = ? {newest}", topic(query, lang))
            # SQLite's own ranking scores every match: too slow for a word that most memories hold.
            scores: dict[int, float] = defaultdict(float)
            for term in dict.fromkeys([" AND ".join(terms), *terms]):
                for (number,) in (rows := db.execute(_MATCHING, [term, _PER_WORD]).fetchall()):
                    scores[number] += 1 + 1 / len(rows)
            found += _rows(db, heapq.nlargest(_CANDIDATES, scores, key=scores.__getitem__))
            if lang[:2] in ("de", "nl"):  # they join their nouns
                longest = stem(max(words, key=len), lang)
                found += select(db, f"WHERE instr(topic, ?) {newest}", longest)
        return list(dict.fromkeys(found))

    def holding_any(self, words: Collection[str], limit: int = _PER_WORD) -> list[Memory]:
        """Current ones that hold the last word of one of these, in plain text or as `prefix*`."""
        last = {word.split()[-1] for word in words} or {"0"}
        match = " OR ".join(f'"{word.rstrip("*")}"{"*" * word.endswith("*")}' for word in last)
        with self.database.transaction() as db:
            where = f"WHERE id IN ({_MATCHING}) AND +outranked_by IS NULL ORDER BY id DESC"
            return select(db, where, match, limit)

    def erase(self, ids: Iterable[int] | None) -> list[Memory]:
        """Those of `ids` that were there. None stands for every memory."""
        with self.database.transaction(write=True) as db:
            erased = select(db, "ORDER BY id DESC") if ids is None else _rows(db, ids)
            db.executemany("DELETE FROM memories WHERE id = ?", [[one.id] for one in erased])
            reindex(db)
        return erased

    def _insert(self, row: tuple[str, ...]) -> Change:
        text, _, _, dated, terms, about = row
        with self.database.transaction(write=True) as db:
            repeated = _repeats(db, dated or text, about)
            number = db.execute(
                "INSERT INTO memories (text, lang, created, dated, terms, topic)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                row,
            ).lastrowid
            assert number is not None
            db.execute("INSERT INTO search (rowid, terms) VALUES (?, ?)", [number, terms])
            for old in repeated:
                # Its earlier versions thus pass to the new one.
                db.execute("UPDATE memories SET outranked_by = ? WHERE id = ?", [number, old.id])
                db.execute("DELETE FROM memories WHERE id = ?", [old.id])
                reindex(db)
            _check_room(db)
            rank(db, number)
            return Change(_rows(db, [number])[0], repeated)


def bounded(text: str) -> str:
    if len(text) > TEXT_CHARS:
        raise ToolError(f"a fact or a query may have {TEXT_CHARS} characters, not {len(text)}")
    return " ".join(encodable(text).replace("\0", " ").split())


def _repeats(db: sqlite3.Connection, fact: str, about: str) -> list[Memory]:
    """Only the first letter may differ in case, since any other may be part of a password."""
    same = select(db, "WHERE topic = ? AND +outranked_by IS NULL", about)
    gists = [text[0].lower() + text[1:].rstrip(".") for text in (fact, *(m.fact for m in same))]
    return [one for one, gist in zip(same, gists[1:], strict=True) if gist == gists[0]]


def _check_room(db: sqlite3.Connection) -> None:
    if db.execute("SELECT count(*) FROM memories").fetchone()[0] > MEMORIES:
        raise ToolError(f"the memory is full at {MEMORIES} facts: forget some first")


def _rows(db: sqlite3.Connection, ids: Iterable[int]) -> list[Memory]:
    return select(db, f"WHERE id IN {_LISTED} ORDER BY id DESC", json.dumps(list(ids)))
