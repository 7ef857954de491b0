"""The one way to write an owner's file: a failure leaves the old one, and no edit is lost."""

import ctypes
import errno
import os
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

_HERE, _EXCHANGE = -100, 2  # AT_FDCWD and RENAME_EXCHANGE
_DRAFT = ".saving-"
_NOT_BY_RENAMING = (errno.EBUSY, errno.EACCES, errno.EPERM, errno.EROFS)
"""A file that a container mounts, that lies in a closed folder, or that is another user's."""


def save(path: Path, data: bytes, may_replace: Callable[[Path], bool] | None = None) -> None:
    """An old file keeps its mode, its owner and the symlinks to it. A new one is private.

    `may_replace` judges the old file, and again once that is out of the way: an edit that came
    in between is put back.
    """
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        _by_renaming(target, data, may_replace)
    except OSError as error:
        if error.errno not in _NOT_BY_RENAMING or not target.exists():
            raise
        if not may_replace or may_replace(target):
            _in_place(target, data)


def drop_drafts(path: Path) -> None:
    """A process that is killed while it saves leaves one beside the file."""
    for draft in path.resolve().parent.glob(f"{_DRAFT}*"):
        draft.unlink(missing_ok=True)


def _by_renaming(target: Path, data: bytes, may_replace: Callable[[Path], bool] | None) -> None:
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=_DRAFT)
    draft = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            with suppress(FileNotFoundError):
                old = target.stat()
                os.fchown(handle, old.st_uid, old.st_gid)
                os.fchmod(handle, old.st_mode & 0o777)
            file.write(data)
            file.flush()
            os.fsync(handle)
        if may_replace and not may_replace(target):
            return
        if not (may_replace and _exchange(draft, target)):
            draft.replace(target)
        elif not may_replace(draft):
            _exchange(draft, target)
    finally:
        draft.unlink(missing_ok=True)
    # Or a power cut could keep a later save and undo this one: a placeholder without its secret.
    with suppress(OSError), ExitStack() as stack:
        stack.callback(os.close, folder := os.open(target.parent, os.O_RDONLY))
        os.fsync(folder)


def _in_place(target: Path, data: bytes) -> None:
    """Never cut short first, so that the old text keeps its room on the disk."""

    def write(content: bytes) -> None:
        with target.open("r+b") as file:
            file.write(content)
            file.truncate()
            os.fsync(file.fileno())

    old = target.read_bytes()
    try:
        write(data)
    except OSError:
        write(old)
        raise


def _exchange(one: Path, other: Path) -> bool:
    """False if either is missing, or if the system or the file system cannot do it."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    return rename is not None and rename(_HERE, bytes(one), _HERE, bytes(other), _EXCHANGE) == 0
