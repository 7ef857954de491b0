"""Find and read files of one name, in any letter case, in folders and installed distributions."""

import csv
import os
from collections.abc import Callable, Iterable, Iterator
from importlib import metadata
from pathlib import Path
from typing import TypeVar

from ovos_skill_agent.documents.text import DocumentError, read_text

FOLDERS = 2_000

T = TypeVar("T")
Tell = Callable[[str], None]
"""Is told of each file or folder that is skipped, and why."""


def read_each(paths: Iterable[Path], parse: Callable[[str], T], tell: Tell) -> dict[Path, T]:
    """By real path, in order, and without copies. A bad file costs only itself."""
    found: dict[Path, T] = {}
    for real, path in {Path(os.path.realpath(path)): path for path in paths}.items():
        try:
            if (document := parse(read_text(path))) not in found.values():
                found[real] = document
        except DocumentError as error:
            tell(f"{path} was skipped: {error}")
    return found


def in_distributions(filename: str) -> list[Path]:
    """Dot-folders are skipped: what lies there is meant for coding assistants."""
    found = []
    for distribution in metadata.distributions():
        # `Distribution.files` builds a path for every installed file, which takes seconds on a Pi.
        try:
            listing = (
                distribution.read_text("RECORD") or distribution.read_text("SOURCES.txt") or ""
            )
        except (OSError, UnicodeDecodeError):
            continue
        if filename not in listing:
            continue
        for row in csv.reader(line for line in listing.splitlines() if filename in line):
            *folders, name = row[0].split("/")
            if name == filename and not any(
                part.startswith(".") and part != ".." for part in folders
            ):
                found.append(Path(str(distribution.locate_file(row[0]))))
    return sorted(path for path in found if os.path.lexists(path))


def at_path(source: str, filename: str, tell: Tell, in_dot_folders: str = "") -> Iterator[Path]:
    """A file itself, or the files of that name in a folder and below it.

    Of a dot-folder below it, only the subfolder `in_dot_folders` is searched.
    """
    root = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises for an unknown user)
    if not os.path.isdir(root):  # noqa: PTH112 (Path's raises without permission)
        yield root
        return
    errors: list[OSError] = []
    seen: set[str] = set()
    count = 0
    for folder, subfolders, names in os.walk(root, onerror=errors.append, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        if len(seen) > FOLDERS:
            tell(f"{source} is searched only in its first {FOLDERS} folders; name a smaller one")
            return
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(".")) + [
            f"{name}/{in_dot_folders}"
            for name in sorted(subfolders)
            if in_dot_folders and name.startswith(".")
            if os.path.isdir(Path(folder, name, in_dot_folders))  # noqa: PTH112
        ]
        for name in sorted(names):
            if name.lower() == filename.lower():
                count += 1
                yield Path(folder, name)
    if errors:
        tell(f"{errors[0].filename} was skipped: {errors[0].strerror}")
    elif not count:
        tell(f"{source} was skipped: it holds no {filename}")
