"""Child processes that cannot outlive their parent."""

import contextlib
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self


class Tethered:
    """A child in a process group that ends with this process, even if it is killed outright.

    The group's leader is a shell that waits on a pipe from this process. The kernel closes the
    pipe however this process ends, and the shell then kills the group.
    """

    def __init__(self, command: Sequence[str | Path], **options: Any) -> None:
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", "read -r _; kill -s KILL 0"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        try:
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, process_group=self._guard.pid, **options
            )
        except BaseException:
            self._guard.communicate()
            raise

    def end(self, patience: float = 5) -> None:
        """Asks the child to end, then kills whatever is left of its group."""
        try:
            self.process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(patience)
        finally:
            if self._guard.returncode is None:
                self._guard.communicate()
            self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()
