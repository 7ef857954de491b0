"""Run one program so that nothing of it is left afterwards, whatever happens."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from ovos_skill_agent.agent.tools import ToolContext

KEPT_BYTES = 32_000
MAX_OUTPUT_BYTES = 10_000_000
_POLL_SECONDS = 0.05
_PASSED_ON = {
    *("HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "TZ", "TMPDIR", "DISPLAY", "WAYLAND_DISPLAY"),
    *("DBUS_SESSION_BUS_ADDRESS", "PULSE_SERVER"),
}


class CommandResult(BaseModel):
    stdout: str = ""
    stderr: str = ""
    returncode: int
    success: bool
    error: str | None = None
    """Set if the command was refused."""


class _Output:
    def __init__(self) -> None:
        self.kept = b""
        self.size = 0

    def add(self, data: bytes) -> None:
        self.kept += data[: KEPT_BYTES - len(self.kept)]
        self.size += len(data)

    def __str__(self) -> str:
        mark = f"\n[cut: {self.size - KEPT_BYTES} more bytes]" if self.size > KEPT_BYTES else ""
        return self.kept.decode("utf-8", "replace") + mark


def run(argv: Sequence[str], cwd: Path, timeout: float, context: ToolContext) -> CommandResult:
    """Raises OSError if the program cannot start, and Cancelled after a stop."""
    context.cancel.check()
    stdout, stderr = _Output(), _Output()
    with _process_group() as group:
        kill = partial(os.killpg, group, signal.SIGKILL)
        with (
            subprocess.Popen(
                argv,
                cwd=cwd,
                env=_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                process_group=group,
            ) as child,
            context.cancel.on_cancel(kill),
        ):
            try:
                problem = _collect(child, stdout, stderr, timeout, context)
            finally:
                kill()
                child.kill()  # it may have left the group
    context.cancel.check()
    code = -1 if problem else child.returncode
    errors = "\n".join(filter(None, [str(stderr), problem]))
    return CommandResult(stdout=str(stdout), stderr=errors, returncode=code, success=code == 0)


@contextmanager
def _process_group() -> Iterator[int]:
    """Its leader waits on a pipe from this process, and kills the group when the pipe closes.

    So the group ends even if this process is killed, and its id is not reused while we hold it.
    """
    guard = ["/bin/sh", "-c", "read -r line; kill -s KILL 0"]
    with subprocess.Popen(guard, stdin=subprocess.PIPE, env={}, process_group=0) as leader:
        yield leader.pid


def _collect(
    child: subprocess.Popen[bytes],
    stdout: _Output,
    stderr: _Output,
    timeout: float,
    context: ToolContext,
) -> str:
    """Why the program must be ended early, or nothing once it has ended."""
    assert child.stdout and child.stderr
    deadline = time.monotonic() + timeout
    with selectors.DefaultSelector() as pipes:
        pipes.register(child.stdout, selectors.EVENT_READ, stdout)
        pipes.register(child.stderr, selectors.EVENT_READ, stderr)
        while not context.cancel.cancelled:
            # The pipes cannot tell: a child left in the background holds them open.
            ended = child.poll() is not None
            ready = pipes.select(0 if ended else _POLL_SECONDS)
            for key, _ in ready:
                if data := os.read(key.fd, 65_536):
                    key.data.add(data)
                else:
                    pipes.unregister(key.fileobj)
            if ended and not ready:
                break
            if stdout.size + stderr.size > MAX_OUTPUT_BYTES:
                return f"stopped after printing {MAX_OUTPUT_BYTES} bytes"
            if time.monotonic() > deadline:
                return f"timed out after {timeout:g} seconds"
            context.progress()
    return ""


def _environment() -> dict[str, str]:
    """Only what is known to hold no secret. A relative PATH entry would let `cwd` pick programs."""
    passed = {
        name: value
        for name, value in os.environ.items()
        if name in _PASSED_ON or name.startswith(("LC_", "XDG_"))
    }
    folders = [folder for folder in os.get_exec_path() if folder.startswith("/")]
    return passed | {"PATH": os.pathsep.join(folders) or os.defpath}
