import atexit
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from harness.homes import private_environment
from support.ovos import CHANNEL

# OVOS reads its folders when it is imported, which happens while tests are collected.
_home = Path(tempfile.mkdtemp(prefix="ovos-agent-tests-"))
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ.update(private_environment(_home))
os.environ.pop("OVOS_AGENT_API_KEY", None)

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def pytest_report_header():
    return f"OVOS channel: {CHANNEL}"


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not _belongs_here(item)])
    items[:] = filter(_belongs_here, items)


def _belongs_here(item):
    marked = {name for name in ("testing", "alpha", "ecosystem") if item.get_closest_marker(name)}
    return CHANNEL in (marked or {"testing", "alpha"})


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test sees the settings, memories or files of another."""
    for name, value in private_environment(tmp_path_factory.mktemp("home")).items():
        monkeypatch.setenv(name, value)
