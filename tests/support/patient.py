"""For tests whose result depends on Home Assistant's reading, however busy the machine is."""

import pytest

from ovos_skill_agent.toolboxes.home.assist import second_reader


def set_patience(monkeypatch, seconds):
    monkeypatch.setattr(second_reader, "PATIENCE", dict.fromkeys(second_reader.PATIENCE, seconds))


@pytest.fixture
def patient(monkeypatch):
    set_patience(monkeypatch, 60)
    monkeypatch.setattr("ovos_skill_agent.toolboxes.home.assist.dry_run._KEPT_SECONDS", 600)
    monkeypatch.setattr("ovos_skill_agent.toolboxes.home.assist.speech._SECONDS", 60)
    for name in ("_CHECK_SECONDS", "_RUN_SECONDS"):
        monkeypatch.setattr(f"ovos_skill_agent.toolboxes.home.assist.sentences.{name}", 60)
