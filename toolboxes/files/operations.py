"""The file tools' functions and outputs."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import regex
from pydantic import BaseModel

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import ToolContext
from ovos_skill_agent.toolboxes.files.root import Root
from ovos_skill_agent.toolboxes.files.text import read_text, write_text

MAX_NAMES = 500
MAX_MATCHES = 100
MAX_LINE_CHARS = 300
MAX_PATTERN_CHARS = 200
SEARCH_SECONDS = 10
LINE_SECONDS = 0.5
_MAX_REPEATS = 10_000


class Content(BaseModel):
    content: str
    path: str


class Written(BaseModel):
    success: bool
    path: str
    message: str
    error: str | None = None


class Listing(BaseModel):
    entries: list[str]
    path: str
    total: int


class MatchingLine(BaseModel):
    file: str
    line_number: int
    line: str


class Matches(BaseModel):
    matches: list[MatchingLine]
    total: int


class FoundFiles(BaseModel):
    files: list[str]
    total: int


@dataclass(frozen=True)
class Files:
    root: Root
    allow_write: bool

    def read_file(self, path: str) -> Content:
        """Read a text file."""
        with _explained(path):
            return Content(content=read_text(self.root.resolve(path)), path=path)

    def write_file(self, path: str, content: str) -> Written:
        """Create or replace a text file."""
        try:
            if not self.allow_write:
                raise ToolError("writing is switched off (allow_write)")
            with _explained(path):
                target = self.root.resolve(path)
                if target == self.root.folder:  # were it missing, the draft would lie beside it
                    raise ToolError("the path must name a file")
                write_text(target, content)
        except ToolError as error:
            return Written(success=False, path=path, message=str(error), error=str(error))
        return Written(success=True, path=path, message=f"wrote {len(content)} characters")

    def list_directory(self, context: ToolContext, path: str = ".", pattern: str = "*") -> Listing:
        """List a folder."""
        with _explained(path):
            folder = self.root.resolve(path)
            found = self.root.glob(path, pattern, context.cancel.check)
            names = sorted(str(entry.relative_to(folder)) for entry in found)
        return Listing(entries=names[:MAX_NAMES], path=path, total=len(names))

    def find_files(self, glob: str, context: ToolContext, path: str = ".") -> FoundFiles:
        """Find files by a glob such as **/*.txt."""
        names = [self.root.name(file) for file in self._files(path, glob, context)]
        return FoundFiles(files=names[:MAX_NAMES], total=len(names))

    def search_in_files(
        self, pattern: str, context: ToolContext, path: str = ".", glob: str = "**/*"
    ) -> Matches:
        """Find lines in files by words or a regular expression."""
        wanted, deadline = _compile(pattern), time.monotonic() + SEARCH_SECONDS
        with _explained(path):
            start = self.root.resolve(path)
            files = [start] if start.is_file() else self._files(path, glob, context)
        matches: list[MatchingLine] = []
        total = 0
        for file in files:
            name = self.root.name(file)
            try:
                text = read_text(self.root.resolve(name))
            except (OSError, ToolError) as error:
                if file == start:
                    raise ToolError(getattr(error, "strerror", None) or str(error)) from None
                continue
            for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
                context.cancel.check()
                if time.monotonic() > deadline:
                    raise ToolError("the search takes too long; name a smaller folder or a glob")
                if (excerpt := _excerpt(wanted, line)) is not None:
                    total += 1
                    if total <= MAX_MATCHES:
                        matches.append(MatchingLine(file=name, line_number=number, line=excerpt))
        return Matches(matches=matches, total=total)

    def _files(self, path: str, glob: str, context: ToolContext) -> list[Path]:
        with _explained(path):
            return sorted(filter(Path.is_file, self.root.glob(path, glob, context.cancel.check)))


@contextmanager
def _explained(path: str) -> Iterator[None]:
    """The system's own message would give away where the root lies."""
    try:
        yield
    except OSError as error:
        raise ToolError(f"{path!r:.100}: {error.strerror}") from None


def _compile(pattern: str) -> "regex.Pattern[str]":
    """Text that is no valid expression is looked for as it stands."""
    if len(pattern) > MAX_PATTERN_CHARS:
        raise ToolError(f"a pattern may have {MAX_PATTERN_CHARS} characters")
    # The compiler unrolls counted repeats, and no timeout covers that.
    counts = (regex.sub(r"\D", "", text) for text in regex.findall(r"\{([^{}]*)", pattern))
    if math.prod(max(int(count or 1), 1) for count in counts) > _MAX_REPEATS:
        raise ToolError("the pattern's repeat counts are too large; use + or *")
    try:
        return regex.compile(pattern, regex.IGNORECASE)
    except (regex.error, ValueError, RecursionError):
        return regex.compile(regex.escape(pattern), regex.IGNORECASE)


def _excerpt(wanted: "regex.Pattern[str]", line: str) -> str | None:
    try:
        found = wanted.search(line, timeout=LINE_SECONDS, concurrent=True)
    except (TimeoutError, MemoryError):
        raise ToolError("the pattern takes too long to match; use plain words") from None
    if found is None:
        return None
    start = max(0, found.start() - MAX_LINE_CHARS // 2) if len(line) > MAX_LINE_CHARS else 0
    return line[start : start + MAX_LINE_CHARS]
