"""Find memories by what they mean, where a sentence embedder is loaded."""

import logging
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.toolboxes.memory.formats import Memory, select
from ovos_skill_agent.toolboxes.memory.store import MemoryStore
from ovos_skill_agent.understanding import embedder

log = logging.getLogger(__name__)

NEWEST = 20_000
"""So many memories have a vector, which takes 30 MB of RAM."""
_BATCH = 8
"""Few, since a question may have to wait for the embedder."""
_PER_WRITE = 64
_STORED_AS = "<f2"
_CURRENT = f"SELECT id FROM memories WHERE outranked_by IS NULL ORDER BY id DESC LIMIT {NEWEST}"


class MeaningIndex:
    """A thread of its own embeds the memories and reads their vectors; a question only compares."""

    def __init__(self, store: MemoryStore) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._worker: threading.Thread | None = None
        self._again = self._closed = False
        self._seen: object = None
        self._vectors: tuple[list[int], Any] = ([], None)
        # One question is looked up for the claim, the background and the tool in turn.
        self._embedded = lru_cache(maxsize=4)(_embed)

    @property
    def ready(self) -> bool:
        return embedder.loaded() is not None

    def nearest(self, text: str, wait: float, least: float = -1, lead: float = 0) -> Memory | None:
        """If it is so near, and so far ahead of the next. `wait` is for vectors yet to be made."""
        if not self.ready:
            return None
        if self._stamp() != self._seen:
            self.refresh()
        if worker := self._worker:
            worker.join(wait)
        ids, matrix = self._vectors
        if not ids:
            return None
        scores = matrix @ self._embedded((text,))[0]
        best, *others = scores.argsort()[::-1][:2]
        is_clear = scores[best] >= max([least, *(scores[others] + lead)])
        found = self._store.get([ids[best]]) if is_clear else []
        return next((one for one in found if not one.outranked_by), None)

    def similarity(self, question: str, examples: tuple[str, ...]) -> float:
        """To the nearest of the examples."""
        return float((self._embedded(examples) @ self._embedded((question,))[0]).max())

    def word_similarities(self, words: Sequence[str], others: Sequence[str]) -> list[float]:
        """For each of `words`, how near the nearest of `others` is."""
        vectors = _embed([*words, *others])
        return list((vectors[: len(words)] @ vectors[len(words) :].T).max(axis=1, initial=0))

    def refresh(self) -> None:
        """Returns at once."""
        with self._lock:
            self._again = True
            if self.ready and not self._worker and not self._closed:
                worker = threading.Thread(target=self._work, name="memory vectors", daemon=True)
                worker.start()
                self._worker = worker

    def close(self) -> None:
        self._closed, self._vectors = True, ([], None)

    def _stamp(self) -> object:
        """Changes when another process writes the file."""
        try:
            status = self._store.database.path.stat()
        except OSError:
            return ()
        return status.st_ino, status.st_mtime_ns, status.st_size

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._again or self._closed:
                    self._worker = None
                    return
                self._again = False
            try:
                while self._embed_some() and not self._closed:
                    if not self._vectors[0]:
                        self._read()
                self._read()
            except ToolError as error:
                log.debug("The memories' vectors will be made later: %s", error)
            except Exception as error:
                log.warning("The memories could not be embedded: %s", type(error).__name__)

    def _embed_some(self) -> bool:
        with self._store.database.transaction() as db:
            bare = f"WHERE id IN ({_CURRENT}) AND id NOT IN (SELECT id FROM vectors)"
            rows = select(db, f"{bare} ORDER BY id DESC LIMIT {_PER_WRITE}")
        if not rows:
            return False
        texts = [one.fact for one in rows]
        batches = (_embed(texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH))
        blobs = [row.astype(_STORED_AS).tobytes() for batch in batches for row in batch]
        with self._store.database.transaction(write=True) as db:
            # A memory that was erased meanwhile selects no row, and so gets no vector.
            insert = "INSERT OR REPLACE INTO vectors SELECT id, ? FROM memories WHERE id = ?"
            db.executemany(insert, zip(blobs, (one.id for one in rows), strict=True))
        return True

    def _read(self) -> None:
        import numpy as np

        stamp = self._stamp()
        with self._store.database.transaction() as db:
            rows = db.execute(f"SELECT id, vector FROM vectors WHERE id IN ({_CURRENT})").fetchall()
        flat = np.frombuffer(b"".join(blob for _, blob in rows), _STORED_AS).astype(np.float32)
        self._vectors = [row[0] for row in rows], flat.reshape(len(rows), -1) if rows else None
        self._seen = stamp


def _embed(texts: Sequence[str]) -> Any:
    model = embedder.loaded()
    assert model is not None
    return model.embed(list(texts))
