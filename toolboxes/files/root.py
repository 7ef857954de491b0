"""The one folder that the file tools may see. Every path and glob goes through here."""

import os
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from ovos_skill_agent.agent.errors import ToolError

MAX_PATH_CHARS = 1_000
MAX_VISITED = 50_000


class Root:
    def __init__(self, folder: Path) -> None:
        self.folder = Path(os.path.realpath(folder))

    def resolve(self, path: str) -> Path:
        """The real place of a path, with every link followed. It need not exist."""
        if len(path) > MAX_PATH_CHARS or not path.isprintable():
            raise ToolError(f"a path may have {MAX_PATH_CHARS} printable characters")
        real = self._inside(self.folder / path)
        if real is None:
            raise ToolError(f"{path!r:.100} is outside the allowed folder; use a relative path")
        return real

    def name(self, path: Path) -> str:
        return str(path.relative_to(self.folder))

    def glob(self, path: str, glob: str, check: Callable[[], None]) -> Iterator[Path]:
        """Matches in any letter case. `check` is called for each entry, and may raise."""
        start, pattern = self.resolve(path), PurePosixPath(glob)
        if pattern.is_absolute() or ".." in pattern.parts:
            raise ToolError(f"{glob!r:.100} leads outside the allowed folder; use one like *.txt")
        self.resolve(str(PurePosixPath(self.name(start), pattern)))
        if not start.is_dir():
            raise ToolError(f"there is no folder {path!r:.100}")
        parts = [part.lower() for part in pattern.parts] or ["*"]
        # Each folder comes with the positions in the glob that its entries may match.
        pending = [(start, _skipping(parts, {0}))]
        visited = 0
        while pending:
            folder, positions = pending.pop()
            for entry in _entries(folder):
                check()
                visited += 1
                if visited > MAX_VISITED:
                    raise ToolError(f"there are over {MAX_VISITED} files; name a smaller folder")
                reached = _advance(parts, positions, entry.name.lower())
                found = Path(entry.path)
                if len(parts) in reached and not (entry.is_symlink() and not self._inside(found)):
                    yield found
                # Links to folders are not entered, since they can form a ring.
                if reached - {len(parts)} and entry.is_dir(follow_symlinks=False):
                    pending.append((found, reached - {len(parts)}))

    def _inside(self, path: Path) -> Path | None:
        real = Path(os.path.realpath(path))
        # realpath gives up at a ring of links and tidies the rest as text, links and all.
        settled = real == Path(os.path.realpath(real))
        return real if settled and real.is_relative_to(self.folder) else None


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            yield from entries
    except OSError:
        return  # one unreadable folder must not hide the others


def _advance(parts: list[str], positions: set[int], name: str) -> set[int]:
    matched = (at for at in positions if at < len(parts) and fnmatchcase(name, parts[at]))
    return _skipping(parts, {at if parts[at] == "**" else at + 1 for at in matched})


def _skipping(parts: list[str], positions: set[int]) -> set[int]:
    """`**` may also stand for no folder at all."""
    for at, part in enumerate(parts):
        if part == "**" and at in positions:
            positions.add(at + 1)
    return positions
