"""A toolbox's SQLite file: private, versioned, migrated, and never overwritten."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from ovos_skill_agent.agent.errors import ToolError

log = logging.getLogger(__name__)

WAIT_SECONDS = 10.0
_OWNER_ONLY = 0o600
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_locks: dict[Path, threading.Lock] = {}
"""One thread at a time, so that none sets aside the file that another has just begun."""


@dataclass(frozen=True)
class Format:
    tables: Sequence[str]
    """A file of this format that lacks one of them is damaged."""
    steps: Sequence[str | Callable[[sqlite3.Connection], None]]
    """They make it from the format before."""


class Damaged(ToolError):
    """The file has been set aside. The next use begins a new one."""


class _Unsound(Exception):
    """Damage that SQLite does not raise by itself."""


@dataclass(frozen=True)
class Database:
    """Opened for each use, so that the skill, personas and the command line can share the file."""

    path: Path
    holds: str
    """What one row is called in a message: "memory"."""
    formats: Sequence[Format]
    """From format 1 on. The number is SQLite's `user_version`."""
    sets_aside: bool = False
    """Whether a damaged file is renamed so that a new one can begin, or left where it is."""
    wait: float = WAIT_SECONDS
    """For a file that is in use."""

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """Whatever the block wrote is on disk when it ends; after an error, none of it is.

        Any trouble with the file is a ToolError. Reading makes no file. They cannot be nested.
        """
        lock = _locks.setdefault(self.path, threading.Lock())
        if not lock.acquire(timeout=self.wait):
            raise self._unchanged("is in use.")
        try:
            with closing(self._connect(write)) as db:
                self._prepare(db)
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
                db.execute("COMMIT")
        except (sqlite3.Error, OSError, _Unsound) as error:
            raise self._explain(error) from error
        finally:
            lock.release()

    def problems(self) -> list[str]:
        """Reads the whole file, to find damage before a request does."""
        found = []
        try:
            with suppress(Damaged), self.transaction() as db:
                if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise _Unsound("it fails SQLite's check")
        except ToolError as error:
            found.append(str(error))
        return found + [
            f"a damaged {self.holds} file was set aside as {path}. Rescue what you can with "
            "sqlite3's .recover command, then delete it"
            for path in sorted(self.path.parent.glob(f"{self.path.stem}-damaged-*.sqlite3"))
        ]

    def _connect(self, write: bool) -> sqlite3.Connection:
        if not self.path.exists():
            if not write:
                return sqlite3.connect(":memory:", isolation_level=None)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # SQLite gives its journal the permissions of this file.
            self.path.touch(_OWNER_ONLY)
        return sqlite3.connect(self.path, timeout=self.wait, isolation_level=None)

    def _prepare(self, db: sqlite3.Connection) -> None:
        db.execute("PRAGMA secure_delete = ON")
        # What was acknowledged must outlast a power cut: a plan would else run twice.
        db.execute("PRAGMA synchronous = EXTRA")
        db.execute("PRAGMA temp_store = MEMORY")
        version = self._version(db)
        with suppress(FileNotFoundError):
            if self.path.stat().st_mode & 0o077:
                self.path.chmod(_OWNER_ONLY)
        if version < len(self.formats):
            # One transaction, so that a failure or a kill leaves the older format whole.
            db.execute("BEGIN IMMEDIATE")
            for newer in self.formats[self._version(db) :]:  # another process may have been first
                for step in newer.steps:
                    db.execute(step) if isinstance(step, str) else step(db)
            db.execute(f"PRAGMA user_version = {len(self.formats)}")
            db.execute("COMMIT")

    def _version(self, db: sqlite3.Connection) -> int:
        version, names = db.execute(
            "SELECT user_version, (SELECT group_concat(name, ' ') FROM sqlite_master)"
            " FROM pragma_user_version"
        ).fetchone()
        if version > len(self.formats):
            raise ToolError(
                f"{self.path} has format {version}, and this version of the skill reads format "
                f"{len(self.formats)}. The file was left as it is: upgrade the skill"
            )
        held = set((names or "").split())
        if not (held.issuperset(self.formats[version - 1].tables) if version > 0 else not held):
            raise _Unsound(f"its tables are not those of a {self.holds} file")
        return max(int(version), 0)

    def _explain(self, error: Exception) -> ToolError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _DAMAGE or isinstance(error, _Unsound):
            if self.sets_aside:
                return self._set_aside(error)
            return ToolError(f"{self.path} cannot be used: {error}. It was left as it is")
        cause = error.strerror if isinstance(error, OSError) else error
        hint = " The disk may be full." if code == sqlite3.SQLITE_IOERR else ""
        return self._unchanged(f"cannot be used: {cause}.{hint}")

    def _unchanged(self, why: str) -> ToolError:
        return ToolError(f"{self.path} {why} Nothing was changed, and no {self.holds} is lost")

    def _set_aside(self, cause: Exception) -> ToolError:
        kept = self.path.with_stem(f"{self.path.stem}-damaged-{datetime.now(UTC):%Y%m%dT%H%M%S%f}")
        try:
            # The journal goes first: left behind, it would be played into the next database.
            for suffix in ("-journal", ""):
                with suppress(FileNotFoundError):
                    Path(f"{self.path}{suffix}").rename(f"{kept}{suffix}").chmod(_OWNER_ONLY)
        except OSError as error:
            return ToolError(f"{self.path} is damaged and cannot be set aside: {error.strerror}")
        log.error("The %s file is damaged (%s). It was set aside as %s", self.holds, cause, kept)
        return Damaged(
            f"the {self.holds} file was damaged and is set aside as {kept}; a new one begins"
        )
