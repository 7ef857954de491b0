"""After each mishap the next question is answered, nothing stored is lost and nothing is left."""

import json
import resource
import sys
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from support import real
from support.household import Room, configure, echo, history
from support.neighbour import NEIGHBOUR
from support.ovos import QUICK_ENGINE, SKILL_ID, TURN_DONE, running_ovos
from support.real import eventually
from support.scripted import HANG, ScriptedBrain, calls, last_message, says, text
from support.vitals import descendants, is_running, vitals

pytestmark = pytest.mark.slow

FACT = "the spare key is under the blue pot"
GARDEN = str(Path(real.__file__).with_name("mcp_garden.py"))


class Device:
    def __init__(self, ovos, brain):
        self.ovos, self.brain = ovos, brain

    def use(self, name, **arguments):
        """What the model is told of the call."""
        self.brain.script[:] = [calls(name, **arguments), says("So.")]
        assert Room(self.ovos, "default").ask("have the agent see to it")[-1] == "So."
        return last_message(self.brain.requests[-1])

    def start_a_command(self):
        before = set(descendants(self.ovos.pid()))
        self.brain.script[:] = [calls("run_command", command="sleep 100", timeout=100)]
        room = Room(self.ovos, "default")
        room.ask("have the agent start over")  # or what a file said would call for a yes
        room.say("have the agent take a nap")
        eventually(lambda: len(set(descendants(self.ovos.pid())) - before) == 2)
        return room

    def is_whole(self):
        assert Room(self.ovos).ask("who wrote Emma") == ["You said who wrote Emma."]
        assert FACT in self.use("recall", query="spare key").lower()
        assert "rice" in self.use("read_file", path="list.txt")
        assert self.settings()["note to self"] == "keep me"
        Room(self.ovos, "default").ask("have the agent start over")
        return True

    def settings(self):
        return json.loads(self.ovos.settings_file.read_text())

    def start_garden(self):
        notes = self.ovos.home / "pids"
        notes.unlink(missing_ok=True)
        garden = {"command": sys.executable, "args": [GARDEN], "env": {"GARDEN": str(notes.parent)}}
        configure(self.ovos, mcp_servers={"garden": garden})
        eventually(notes.exists, 60)


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    kinds = ("memory", "filesystem", "shell", "device", "mcp")
    with ScriptedBrain(respond=echo) as brain:
        settings = {
            "api_url": brain.url,
            "toolboxes": [f"ovos-{kind}-tools" for kind in kinds],
            "allow_shell": True,
            "allowed_commands": ["sleep"],
            "confirm_actions": False,
            "note to self": "keep me",
        }
        with running_ovos(
            tmp_path_factory.mktemp("ovos"),
            settings,
            extra_skills=NEIGHBOUR,
            engine=QUICK_ENGINE,
            config={"ovos-skill-agent": {"allow_system_access": True}},
        ) as ovos:
            device = Device(ovos, brain)
            device.use("remember", fact=FACT)
            device.use("write_file", path="list.txt", content="rice")
            yield device


def test_a_killed_core_takes_its_children_and_its_request_with_it(device):
    ovos = device.ovos
    device.start_garden()
    device.start_a_command()
    device.brain.script.append([*text("Once upon a time. There"), HANG])
    Room(ovos).say("have the agent tell a tale").hears()
    children, hangups = descendants(ovos.pid()), len(device.brain.hangups)
    assert len(children) == 4
    ovos.kill("core")
    eventually(lambda: not any(map(is_running, children)))
    eventually(lambda: len(device.brain.hangups) > hangups)
    ovos.restart_core()
    assert device.is_whole()
    configure(ovos, mcp_servers={})


def test_a_restarted_bus_costs_no_conversation_and_a_stop_still_works(device):
    ovos, hall = device.ovos, Room(device.ovos)
    hall.ask("how long is the Nile")
    eventually(lambda: not descendants(ovos.pid()))
    before = vitals(ovos)
    napping = device.start_a_command()
    ovos.restart_bus()
    assert napping.say("stop").done()["outcome"] == "stopped"
    assert hall.ask("and in miles") == ["You said and in miles."]
    assert history(device.brain.requests[-1])[0] == ("user", "how long is the Nile")
    assert device.is_whole()
    assert_nothing_is_left(before, ovos)


def test_twenty_reloads_leave_no_handler_thread_child_or_skill(device):
    ovos, client = device.ovos, device.ovos.client
    eventually(lambda: not descendants(ovos.pid()))
    before = vitals(ovos)
    for number in range(20):
        room = device.start_a_command() if number % 5 == 0 else None
        if number == 18:
            device.start_garden()
        client.request("skillmanager.deactivate", {"skill": SKILL_ID})
        eventually(lambda: not descendants(ovos.pid()))
        client.request("skillmanager.activate", {"skill": SKILL_ID})
        if room:
            room.done()
            assert [frame.data["outcome"] for frame in room.messages(TURN_DONE)] == ["stopped"]
    configure(ovos, mcp_servers={})
    assert device.is_whole()
    assert_nothing_is_left(before, ovos)
    assert vitals(ovos).skills == 1


def assert_nothing_is_left(before, ovos):
    with suppress(AssertionError):
        eventually(lambda: not more_than(before, ovos))
    assert more_than(before, ovos) == {}


def more_than(before, ovos):
    now = vitals(ovos)
    # On the alpha channel core adds this one of its own, at the first stop, for good.
    allowed = Counter(before.handlers) | Counter([f"{SKILL_ID}.stop.response"])
    return {
        **Counter(now.handlers) - allowed,
        **Counter(map(kind_of, now.unpooled_threads))
        - Counter(map(kind_of, before.unpooled_threads)),
        **dict.fromkeys(now.children, "child"),
    }


def kind_of(thread):
    return "".join(char for char in thread if not char.isdigit())


@contextmanager
def full_disk(ovos):
    """The kernel refuses every byte that core writes to a file, its log included."""
    _, most = usual = resource.prlimit(ovos.pid(), resource.RLIMIT_FSIZE)
    resource.prlimit(ovos.pid(), resource.RLIMIT_FSIZE, (0, most))
    try:
        yield
    finally:
        resource.prlimit(ovos.pid(), resource.RLIMIT_FSIZE, usual)


def test_on_a_full_disk_writes_fail_with_the_reason_and_cost_nothing(device):
    ovos = device.ovos
    with full_disk(ovos):
        assert "no memory is lost" in device.use("remember", fact="tea is at four")
        assert "Error" in device.use("write_file", path="list.txt", content="beans")
        assert device.is_whole()
    assert not list(ovos.home.rglob(".saving-*"))
    assert "Error" not in device.use("remember", fact="tea is at four")


@pytest.mark.parametrize("way", ["in the file", "over the bus"])
def test_on_a_full_disk_a_change_of_settings_applies_and_is_saved_later(device, way):
    ovos = device.ovos
    last_good = ovos.settings_file.with_name("settings.json.last-good")

    def applies():
        Room(ovos).ask("have the agent hum")
        return device.brain.requests[-1]["model"] == way

    with full_disk(ovos):
        if way == "in the file":
            ovos.write_settings(device.settings() | {"model": way})
        else:
            ovos.client.emit("mycroft.skills.settings.changed", {SKILL_ID: {"model": way}})
        eventually(applies)
        assert json.loads(last_good.read_text())["model"] != way
    eventually(lambda: json.loads(last_good.read_text())["model"] == way)
    assert device.settings()["model"] == way and device.is_whole()
    assert not list(ovos.home.rglob(".saving-*"))
