"""The installed `ovos-agent`, as a real process."""

import json
import os
import subprocess
import sys
from pathlib import Path

from ovos_skill_agent.places import settings_file

COMMAND = str(Path(sys.executable).with_name("ovos-agent"))


def ovos_agent(*arguments, stdin=b""):
    done = subprocess.run(
        [COMMAND, *map(str, arguments)], input=stdin, capture_output=True, timeout=120
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def write_skill_settings(settings):
    _write(settings_file(), settings)


def write_mycroft_conf(config):
    _write(Path(os.environ["XDG_CONFIG_HOME"]) / "mycroft" / "mycroft.conf", config)


def _write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
