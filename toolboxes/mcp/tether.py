"""Run a server so that it cannot outlive us: `python tether.py PARENT_PID COMMAND...`.

A server that is hung, or ignores the end of its input, would otherwise stay after a SIGKILL of
its parent. Linux's own parent-death signal misses the grandchildren that npx and uvx start.
"""

import os
import signal
import subprocess
import sys
import threading
import time


def main(parent: int, command: list[str]) -> None:
    if os.getpgrp() != os.getpid():
        os.setsid()
    # A SIGTERM to the group is meant for the server. This process must stay to clear up.
    signal.signal(signal.SIGTERM, lambda *_: None)
    try:
        server = subprocess.Popen(command)
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    threading.Thread(target=_watch, args=(parent,), daemon=True).start()
    try:
        if status := server.wait():
            print(f"(exit status {status})", file=sys.stderr, flush=True)
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


def _watch(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.25)
    os.killpg(os.getpid(), signal.SIGTERM)
    time.sleep(1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
