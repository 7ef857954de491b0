"""The SQLite file behind the memories: private, versioned, and never overwritten."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from ovos_skill_agent.agent.errors import ToolError

log = logging.getLogger(__name__)

VERSION = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    lang TEXT NOT NULL,
    created TEXT NOT NULL,
    terms TEXT NOT NULL
);
CREATE VIRTUAL TABLE IF NOT EXISTS search
    USING fts5(terms, content=memories, content_rowid=id, tokenize=ascii);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_OWNER_ONLY = 0o600
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_lock = threading.Lock()


class Damaged(ToolError):
    """The file has been set aside. The next use begins a new one."""


class _Unsound(Exception):
    """Damage that SQLite does not raise by itself."""


class Database:
    """Opened for each use, so that the skill and the command line can share the file."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "memories.sqlite3"

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """Whatever the block wrote is on disk when it ends; after an error, none of it is."""
        with _lock:
            try:
                with closing(self._connect(write)) as connection:
                    self._prepare(connection)
                    connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                    yield connection
                    connection.execute("COMMIT")
            except (sqlite3.Error, OSError, _Unsound) as error:
                raise self._explain(error) from error

    def check(self) -> None:
        """Read the whole file, to find damage before a question does."""
        with self.transaction() as connection:
            if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise _Unsound("it fails SQLite's check")

    def set_aside_files(self) -> list[Path]:
        return sorted(self.path.parent.glob("memories-damaged-*.sqlite3"))

    def _connect(self, write: bool) -> sqlite3.Connection:
        if not self.path.exists():
            if not write:
                return sqlite3.connect(":memory:", isolation_level=None)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # SQLite gives its journal the permissions of this file.
            self.path.touch(_OWNER_ONLY)
        return sqlite3.connect(self.path, timeout=10, isolation_level=None)

    def _prepare(self, connection: sqlite3.Connection) -> None:
        version, tables = connection.execute(
            "SELECT user_version, (SELECT count(*) FROM sqlite_master"
            " WHERE name IN ('memories', 'search') OR user_version = 0) FROM pragma_user_version"
        ).fetchone()
        if version > VERSION:
            raise ToolError(
                f"{self.path} has format {version}, and this version of the skill reads format "
                f"{VERSION}. The file was left as it is: upgrade the skill"
            )
        if (version, tables) not in ((0, 0), (VERSION, 2)):
            raise _Unsound("its tables are not those of a memory file")
        with suppress(FileNotFoundError):
            if self.path.stat().st_mode & 0o077:
                self.path.chmod(_OWNER_ONLY)
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA synchronous = EXTRA")
        connection.execute("PRAGMA temp_store = MEMORY")
        if version == 0:
            connection.executescript(_SCHEMA)

    def _explain(self, error: Exception) -> ToolError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _DAMAGE or isinstance(error, _Unsound):
            return self._set_aside(error)
        cause = error.strerror if isinstance(error, OSError) else error
        hint = " The disk may be full." if code == sqlite3.SQLITE_IOERR else ""
        return ToolError(
            f"{self.path} cannot be used: {cause}.{hint} Nothing was changed, and no memory is lost"
        )

    def _set_aside(self, cause: Exception) -> ToolError:
        kept = self.path.with_name(f"memories-damaged-{datetime.now(UTC):%Y%m%dT%H%M%S%f}.sqlite3")
        try:
            # The journal goes first: left behind, it would be played into the next database.
            for suffix in ("-journal", ""):
                with suppress(FileNotFoundError):
                    Path(f"{self.path}{suffix}").rename(f"{kept}{suffix}").chmod(_OWNER_ONLY)
        except OSError as error:
            return ToolError(f"{self.path} is damaged and cannot be set aside: {error.strerror}")
        log.error("The memory file is damaged (%s). It was set aside as %s", cause, kept)
        return Damaged(f"the memory file was damaged and is set aside as {kept}; a new one begins")
