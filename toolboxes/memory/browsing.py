"""The memories as their owner goes through them on a screen. It needs the file, and no agent."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.toolboxes.memory.formats import Memory, select
from ovos_skill_agent.toolboxes.memory.store import Change, MemoryStore, bounded
from ovos_skill_agent.toolboxes.memory.words import parted

UNDO_SECONDS = 120
_MOST_WORDS = 10
_GONE = "that memory has been changed or deleted meanwhile"


@dataclass(frozen=True)
class Versions:
    current: Memory
    earlier: list[Memory]
    """Newest first."""


def exported(memories: Iterable[Memory]) -> list[dict[str, object]]:
    def record(one: Memory) -> dict[str, object]:
        extras = {"dated": one.dated, "outranked_by": one.outranked_by}
        always = {"id": one.id, "text": one.text, "lang": one.lang, "created": one.created}
        return always | {key: value for key, value in extras.items() if value}

    return list(map(record, memories))


class MemoryBrowser:
    """Each method raises ToolError, with the cause, where it cannot do its work."""

    def __init__(self, data_dir: Path) -> None:
        self.store = MemoryStore(data_dir)
        self._erased: dict[int, tuple[Change, float]] = {}

    def find(self, query: str, lang: str, skip: int, most: int) -> tuple[int, list[Versions]]:
        """How many current facts hold every word, also as a part of one; and some of those.

        A number must be whole, or "shelf 7" would find shelf 170.
        """
        words = parted(bounded(query), lang).split()[:_MOST_WORDS]
        tests = ["(instr(' ' || terms || ' ', ?) OR instr(terms, ?))"] * len(words)
        forms = ((f" {one} ",) * 2 if one.isdigit() else (one, stem(one, lang)) for one in words)
        values = [form for pair in forms for form in pair]
        if query.strip() and not words:  # nothing but signs
            tests, values = ["instr(text, ?)"], [bounded(query)]
        where = " AND ".join(["WHERE +outranked_by IS NULL", *tests])
        with self.store.database.transaction() as db:
            (count,) = db.execute(f"SELECT count(*) FROM memories {where}", values).fetchone()
            found = select(db, f"{where} ORDER BY id DESC LIMIT ? OFFSET ?", *values, most, skip)
        lines = {one.id: Versions(one, []) for one in found}
        heads = {one.id: one.id for one in found}
        for one in self.store.with_earlier(lines):
            if head := heads.get(one.outranked_by or 0):
                lines[head].earlier.append(one)
                heads[one.id] = head
        return count, list(lines.values())

    def export(self) -> bytes:
        """As `ovos-agent memory export` gives them, one a line. A few at a time, to stay small."""
        lines: list[bytes] = []
        last = 0
        with self.store.database.transaction() as db:
            while some := select(db, "WHERE id > ? ORDER BY id LIMIT 200", last):
                records = (json.dumps(one, ensure_ascii=False) for one in exported(some))
                lines.append(",\n".join(records).encode())
                last = some[-1].id
        return b"[\n%s\n]\n" % b",\n".join(lines)

    def correct(self, number: int, text: str) -> None:
        """The old words become an earlier version."""
        old = next((one for one in self.store.get([number]) if not one.outranked_by), None)
        if old is None:
            raise ToolError(_GONE)
        if bounded(text) != old.timeless and (new := self.store.add(text, old.lang).added):
            with self.store.database.transaction(write=True) as db:
                db.execute("UPDATE memories SET outranked_by = ? WHERE id = ?", [new.id, old.id])

    def erase(self, number: int) -> None:
        """With its earlier versions."""
        if not (erased := self.store.erase(one.id for one in self.store.with_earlier([number]))):
            raise ToolError(_GONE)
        self._erased[number] = Change(erased=erased), time.monotonic()

    def restore(self, number: int) -> None:
        self.tidy()
        if not (kept := self._erased.pop(number, None)):
            raise ToolError("it is too late to bring that memory back")
        self.store.revert(kept[0])
        # The store finds out anew what changes what, which misses a correction in other words.
        links = {one.id: one.outranked_by for one in kept[0].erased if one.outranked_by}
        with self.store.database.transaction(write=True) as db:
            db.executemany(
                "UPDATE memories SET outranked_by = ?2 WHERE id = ?1"
                " AND EXISTS (SELECT 1 FROM memories WHERE id = ?2)",
                links.items(),
            )

    def tidy(self) -> None:
        for number, (_, at) in list(self._erased.items()):
            if time.monotonic() - at > UNDO_SECONDS:
                self._erased.pop(number, None)
