"""Run benchmarks one after another on one model process, and give its peak memory after each.

echo "loops.py --limit 2" | python benchmarks/one_model.py
"""

import runpy
import shlex
import sys
from pathlib import Path

from rig import peak_megabytes

from ovos_skill_agent.brains.local.files import ensure_model_with_progress
from ovos_skill_agent.brains.local.process import ModelProcess


def main() -> None:
    ensure_model_with_progress("")
    server = ModelProcess.acquire("")
    try:
        for line in filter(str.strip, sys.stdin):
            sys.argv = shlex.split(line)
            runpy.run_path(str(Path(__file__).with_name(sys.argv[0])), run_name="__main__")
            print(f"Process {server.pid} has peaked at {peak_megabytes(server.pid)} MB", flush=True)
    finally:
        server.release()


if __name__ == "__main__":
    main()
