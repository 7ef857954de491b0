"""Whether an agent with a bus watches the plans, told by a lock that ends with its process."""

import fcntl
import os
from pathlib import Path


def announce(folder: Path) -> int | None:
    """A descriptor to keep open for as long as that holds. None if it is to be tried again."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return _locked(folder, fcntl.LOCK_SH)
    except OSError:
        return None


def is_watched(folder: Path) -> bool:
    if (descriptor := _locked(folder, fcntl.LOCK_EX)) is not None:
        os.close(descriptor)
    return descriptor is None


def _locked(folder: Path, kind: int) -> int | None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        return None
    return descriptor
