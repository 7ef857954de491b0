"""Read a Markdown file as people save it."""

import codecs
import re
import stat
from pathlib import Path

FILE_BYTES = 256 * 1024


class DocumentError(Exception):
    """A file cannot be used. The text says why; the caller knows the path."""


def read_text(path: Path) -> str:
    try:
        # Opening a pipe would wait for a writer that may never come.
        if not stat.S_ISREG(path.stat().st_mode):
            raise DocumentError("it is not a regular file")
        with path.open("rb") as file:
            data = file.read(FILE_BYTES + 1)
    except OSError as error:
        raise DocumentError(error.strerror) from None
    if len(data) > FILE_BYTES:
        raise DocumentError(f"it is larger than {FILE_BYTES // 1024} KB")
    return decode(data)


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252, with any kind of line end and of space."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ["utf-16"] if wide else ["utf-8", "cp1252"]:
        try:
            text = data.removeprefix(codecs.BOM_UTF8).decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            lines = re.split(r"\r{0,2}\n|\r", text.lstrip("\ufeff").replace("\xa0", " "))
            return "\n".join(line.rstrip() for line in lines)
    raise DocumentError("it is not text in a known encoding; save it as UTF-8")
