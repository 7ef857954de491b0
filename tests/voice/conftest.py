"""One OVOS for the tests that leave its settings as they are."""

import pytest

from support.household import Room, echo, status
from support.neighbour import NEIGHBOUR
from support.ovos import running_ovos
from support.real import eventually
from support.scripted import ScriptedBrain

TRUSTED = [f"trusted-{number}" for number in range(40)]


@pytest.fixture(scope="module")
def server():
    with ScriptedBrain(respond=echo) as server:
        yield server


@pytest.fixture
def brain(server):
    """Echoes the question, unless a test adds to `brain.script`."""
    for record in (server.script, server.requests, server.hangups):
        record.clear()
    server.respond = echo
    return server


@pytest.fixture(scope="module")
def home(tmp_path_factory, server):
    folder = tmp_path_factory.mktemp("ovos")
    (folder / "files").mkdir()
    settings = {
        "api_url": server.url,
        "toolboxes": ["ovos-math-tools", "ovos-filesystem-tools", "ovos-shell-tools"],
        "files_root": str(folder / "files"),
        "allow_shell": True,
        "allowed_commands": ["sleep"],
        "trusted_tools": ["run_command"],
        "trusted_sessions": TRUSTED,
    }
    with running_ovos(
        folder,
        settings,
        extra_skills=NEIGHBOUR,
        config={"ovos-skill-agent": {"allow_system_access": True}},
    ) as ovos:
        eventually(lambda: status(ovos)["state"] == "ready")
        yield ovos


@pytest.fixture
def room(home, brain):
    return Room(home)


@pytest.fixture(scope="module")
def trusted_sessions():
    return iter(TRUSTED)


@pytest.fixture
def trusted(home, brain, trusted_sessions):
    return Room(home, next(trusted_sessions))


@pytest.fixture(params=["default", "named"])
def any_room(request, home, trusted):
    """Core keeps the default session itself, so the two take different ways through OVOS."""
    if request.param == "named":
        return trusted
    room = Room(home, "default")
    room.ask("have the agent start over")
    return room
