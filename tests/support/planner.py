"""An agent that plans, with a clock that the test sets. As a program, it hangs in its first act."""

import sys
import threading
import time
import uuid
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from ovos_bus_client.message import Message
from ovos_utils.fakebus import FakeBus

from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import Assessment, Host
from ovos_skill_agent.toolboxes.later import LaterTools
from ovos_skill_agent.toolboxes.later.clock import DeviceClock
from support.bench import agent_at

BERLIN = ZoneInfo("Europe/Berlin")
START = datetime(2027, 3, 10, 15, 0, tzinfo=BERLIN)


class Clock(DeviceClock):
    def __init__(self, flat):
        self.flat = flat
        super().__init__(flat.folder, flat.root)

    def sample(self):
        return self.flat.time

    def kernel_is_synced(self):
        return self.flat.is_synced


class Flat:
    def __init__(self, folder, url="http://127.0.0.1:9/v1"):
        self.folder, self.url, self.root = folder, url, folder / "root"
        self.boot(START)
        self.done, self.hold = [], threading.Event()
        self.names = {"lamp": "lamp"}
        self.act = self.done.append

    @property
    def now(self):
        return self.time[0]

    def boot(self, now, *files):
        """`files` are those that the machine has, each a path or a path and its text."""
        for file in [("proc/sys/kernel/random/boot_id", uuid.uuid4().hex), *files]:
            self.write(*([file] if isinstance(file, str) else file))
        self.time, self.is_synced = (now, 30.0), False
        self.clock = Clock(self)

    def write(self, path, text=""):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def set_clock(self, now, *agents):
        self.time = now, self.time[1]
        self.wait(*agents)

    def tools(self):
        def switch(device: str, on: bool) -> dict:
            """Switch a lamp or a fan."""
            if device == "fan":
                raise ToolError("the fan does not answer")
            self.act((device, on))
            if device == "pump":
                self.hold.wait(30)
            return {"done": {"radio": False, "blind": None}.get(device, True)}

        def assess(arguments, context):
            device = self.names.get(arguments["device"], arguments["device"])
            if device == "light":
                return Assessment(True, "Which light?", is_refusal=True)
            question = f"Turn {'on' if arguments['on'] else 'off'} the {device}?"
            return Assessment(True, question, {**arguments, "device": device})

        def unlock(door: str) -> str:
            """Unlock a door."""
            self.act(door)
            return "unlocked"

        def read_meter() -> int:
            """Read the meter."""
            return 42

        return [
            tool(switch, acts=True, assess=assess),
            tool(unlock, acts=True, describe=lambda given, lang: f"Unlock the {given['door']}."),
            tool(read_meter, acts=False, say=lambda given, result, lang: f"It shows {result}."),
        ]

    @contextmanager
    def agent(self, bus=None, tools=None, **settings):
        with agent_at(self.url, self.tools() if tools is None else tools, **settings) as agent:
            later = LaterTools({}, Host(self.folder, bus), self.clock)
            agent.toolboxes.append(later)
            later.attach(agent)
            yield agent

    def wait(self, *agents, **span):
        """Let that much time pass, and the agents look at the clock."""
        (now, uptime), seconds = self.time, timedelta(**span).total_seconds()
        self.time = datetime.fromtimestamp(now.timestamp() + seconds, now.tzinfo), uptime + seconds
        for agent in agents:
            agent.toolboxes[-1].runner.tick()


def listening_bus():
    bus = FakeBus()
    bus.spoken = []
    bus.on("speak", bus.spoken.append)
    return bus


def speak_in(bus, session="default", **context):
    """Somebody says something there. Gives what the plans have to say to that."""
    before = len(bus.spoken)
    context |= {"session": {"session_id": session}, "source": session, "destination": "skills"}
    bus.emit(Message("recognizer_loop:utterance", {"utterances": ["hello"]}, context))
    return [message.data["utterance"] for message in bus.spoken[before:]]


def plan(agent, when, name="switch", arguments=None, asker=None, approve=None):
    arguments = {"device": "lamp", "on": False} if arguments is None else arguments
    return agent.call("plan", {"when": when, "tool": name, "arguments": arguments}, asker, approve)


if __name__ == "__main__":
    flat = Flat(Path(sys.argv[1]))
    flat.act = lambda what: (print("acting", flush=True), time.sleep(60))
    with flat.agent() as planning:
        plan(planning, "in 1 minute")
        plan(planning, "in 8 minutes", arguments={"device": "lamp", "on": True})
        flat.wait(planning, minutes=1)
        time.sleep(60)
