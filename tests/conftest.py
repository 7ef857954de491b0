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
os.environ.pop("OVOS_AGENT_HOME_TOKEN", None)

_WITHOUT_OVOS = (
    "agent/", "brains/", "documents/", "fuzz/", "loops/", "speech/", "toolboxes/", "understanding/",
    "endurance/test_overload", "test_examples_apart", "test_layout", "test_docs",
)  # fmt: skip
_WITH_OVOS = (
    "agent/test_outside_text", "agent/test_permission", "brains/test_opm", "toolboxes/test_device",
    "toolboxes/test_opm", "toolboxes/test_math_spoken", "toolboxes/test_later.py",
)  # fmt: skip

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    # An option of its own leaves `-m` free for whoever calls scripts/test.
    parser.addoption(
        "--tier",
        choices=["all", "quick", "scripted", "model"],
        default="all",
        help="quick: nothing slow; scripted: all but the real model; model: only that",
    )
    parser.addoption(
        "--share",
        action="store_true",
        help="leave to the other channel its half of the tests that touch no part of OVOS",
    )


def pytest_report_header():
    return f"OVOS channel: {CHANNEL}"


def pytest_make_collect_report(collector):
    """The channels cannot import the ecosystem's test modules, nor it theirs, even when named."""
    if isinstance(collector, pytest.Module):
        of_ecosystem = collector.path.parent.name == "ecosystem"
        if of_ecosystem != (CHANNEL == "ecosystem"):
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
    return None


def _channels_of(path):
    if not path.startswith(_WITHOUT_OVOS) or path.startswith(_WITH_OVOS):
        return {"testing", "alpha"}
    return {"alpha" if path.startswith("toolboxes/home/") else "testing"}


def pytest_collection_modifyitems(config, items):
    def wanted(item):
        marks = {mark.name for mark in item.iter_markers()}
        channels = marks & {"testing", "alpha", "ecosystem"} or {"testing", "alpha"}
        tiers = {
            "all": True,
            "quick": not marks & {"slow", "model"},
            "scripted": "model" not in marks,
            "model": "model" in marks,
        }
        if config.getoption("share") and len(channels) > 1:
            channels = _channels_of(item.path.relative_to(Path(__file__).parent).as_posix())
        return CHANNEL in channels and tiers[config.getoption("tier")]

    config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
    items[:] = filter(wanted, items)


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test sees the settings, memories or files of another."""
    for name, value in private_environment(tmp_path_factory.mktemp("home")).items():
        monkeypatch.setenv(name, value)


@pytest.fixture(autouse=True)
def embedder_only_with_the_model(request, monkeypatch):
    """Otherwise a test would depend on what an earlier one has downloaded or loaded."""

    def refuse():
        raise RuntimeError("only tests marked `model` use the embedder")

    if not request.node.get_closest_marker("model"):
        monkeypatch.setattr("ovos_skill_agent.assemble.load_embedder", refuse)
