"""Read and write one text file safely."""

import os
import stat
from pathlib import Path

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.documents.saving import save
from ovos_skill_agent.documents.text import to_text

MAX_FILE_BYTES = 1_000_000


def read_text(path: Path) -> str:
    """Raises OSError, or ToolError for what is not a text file of a fit size."""
    _require_file(path)
    # The flags matter if a link or a pipe has taken the file's place since the check.
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        data = file.read(MAX_FILE_BYTES + 1) or b""
    if len(data) > MAX_FILE_BYTES:
        raise ToolError(f"{path.name} is too large: the limit is {MAX_FILE_BYTES} bytes")
    text = to_text(data)
    if "\0" in text:
        raise ToolError(f"{path.name} is a binary file, not text")
    return text.replace("\r\n", "\n")


def write_text(path: Path, content: str) -> None:
    """A reader, or a power cut, finds the whole old file or the whole new one."""
    data = content.encode("utf-8", "replace")
    if len(data) > MAX_FILE_BYTES:
        raise ToolError(f"the content is too large: the limit is {MAX_FILE_BYTES} bytes")
    if path.exists():
        _require_file(path)
        if not os.access(path, os.W_OK):
            raise ToolError(f"{path.name} is read-only")
    save(path, data)


def _require_file(path: Path) -> None:
    if not stat.S_ISREG(path.stat().st_mode):
        raise ToolError(f"{path.name} is {'a folder' if path.is_dir() else 'not a regular file'}")
