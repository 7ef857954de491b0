"""Run a test in a process of its own, with a cap on its memory and its CPU time."""

import functools
import inspect
import json
import os
import resource
import runpy
import subprocess
import sys
import threading
import time
from pathlib import Path

MEGABYTES = 250
CPU_SECONDS = 20
"""Where a million steps of `_slowness` take `_YARDSTICK_SECONDS`; on a slower machine, more."""
_YARDSTICK_SECONDS = 0.06
_ROOT = Path(__file__).parents[2]


def capped(test):
    """The test's arguments must be JSON, so it can have parameters but no fixtures."""

    @functools.wraps(test)
    def in_a_child(**arguments):
        where = [inspect.getfile(test), test.__name__, json.dumps(arguments)]
        path = os.pathsep.join(str(_ROOT / folder) for folder in ("tests", "scripts"))
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__, *where],
            # glibc would keep large freed blocks for each thread, and the cap would count them.
            env={**os.environ, "PYTHONPATH": path, "MALLOC_MMAP_THRESHOLD_": str(2**20)},
            capture_output=True,
            text=True,
        )
        assert child.returncode == 0, child.stderr[-4000:]
        # The agent would turn this into an apology or a tool error.
        assert "MemoryError" not in child.stderr, child.stderr[-4000:]

    return in_a_child


def _slowness():
    began, seen = time.process_time(), {}
    for step in range(10**6):
        seen[step % 1000] = step
    return max(1, (time.process_time() - began) / _YARDSTICK_SECONDS)


if __name__ == "__main__":
    file, name, given = sys.argv[1:]
    threading.stack_size(256 * 1024)  # the cap counts a thread's whole stack, used or not
    resource.setrlimit(resource.RLIMIT_DATA, (MEGABYTES * 10**6,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (round(CPU_SECONDS * _slowness()),) * 2)
    runpy.run_path(file)[name].__wrapped__(**json.loads(given))
