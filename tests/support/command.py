"""The installed `ovos-agent`, as a real process."""

import json
import subprocess
import sys
from pathlib import Path

from ovos_skill_agent.places import conf_file, settings_file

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
    _write(conf_file(), config)


def use_mycroft_conf(monkeypatch, config):
    """For this process, in which OVOS chose its files when it was imported."""
    from ovos_config import Configuration, LocalConf

    write_mycroft_conf(config)
    monkeypatch.setattr(Configuration, "xdg_configs", [LocalConf(str(conf_file()))])


def _write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
