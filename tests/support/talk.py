"""Run scripts/run's conversation on a chosen Python, and find the processes that it starts."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

from harness.environments import ROOT
from harness.ovos import SKILL_ID


def start_talk(home, settings, *words, python=sys.executable, stdin=subprocess.PIPE):
    file = home / "config" / "mycroft" / "skills" / SKILL_ID / "settings.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(settings))
    return subprocess.Popen(
        [python, "-P", "-m", "harness.talk", home, *words],
        cwd=home,
        env={**os.environ, "PYTHONPATH": str(ROOT / "scripts")},
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def processes_of(home):
    """The command lines of the live processes whose private folders lie in `home`."""
    mark = f"XDG_CONFIG_HOME={home / 'config'}\0".encode()
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if mark in (process / "environ").read_bytes():
                found.append((process / "cmdline").read_text().replace("\0", " "))
    return found
