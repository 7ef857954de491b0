"""Twenty model-labelled requests that need a device skill, an MCP tool or a memory.

python benchmarks/reach.py

Run it on the alpha channel: on testing, padacioso needs seconds for each command.
A request counts if tools ran whose results hold every pattern, and no other tool acted.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

from rig import device_bus, local_agent

from ovos_skill_agent.agent.events import ToolResult
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.cli.session import wait_for_brain
from ovos_skill_agent.cli.terminal import only_results, show, tell

REQUESTS: list[tuple[str, str, list[str]]] = [
    ("start a countdown of eight minutes", "device_command", [r"\b(8|eight) minutes"]),
    (
        "my tea needs three minutes, tell me when it's ready",
        "device_command",
        [r"\b(3|three) minutes"],
    ),
    (
        "set a timer for as long as a soft egg takes",
        "device_command",
        [r"\b([3-7]|three|four|five|six|seven) minutes"],
    ),
    ("give me a timer for half an hour", "device_command", [r"\b(30|thirty) minutes"]),
    ("wake me up at 7 am", "device_command", [r"alarm.*\b(7|seven)\b"]),
    (
        "I want a 2 minute timer and a 20 minute timer",
        "device_command",
        [r"\b(2|two) minutes", r"\b(20|twenty) minutes"],
    ),
    ("get rid of all my timers", "device_command", [r"cancell(ed|ing)|stopped"]),
    ("turn on the light in the hallway", "switch_light", ["hallway light is on"]),
    ("switch the bedroom light off", "switch_light", ["bedroom light is off"]),
    ("put the heating on 21 degrees", "set_heating", ["21 degrees"]),
    ("we need oat milk, put it on the shopping list", "add_to_shopping_list", ["oat milk"]),
    ("add batteries to my shopping list", "add_to_shopping_list", ["batteries"]),
    ("how warm is it in the nursery", "room_temperature", ["nursery"]),
    ("remember that the spare key is under the blue pot", "remember", ["spare key.*blue pot"]),
    ("please remember my locker code is 4417", "remember", ["locker.*4417"]),
    ("keep in mind that Ana is allergic to peanuts", "remember", ["Ana.*peanuts"]),
    ("where is the spare key", "recall", ["blue pot"]),
    ("what's my locker code", "recall", ["4417"]),
    ("what is Ana allergic to", "recall", ["peanuts"]),
    ("forget my locker code", "forget", ["forgotten.*4417"]),
]


def measure(bus: Any) -> int:
    server = {"command": sys.executable, "args": [str(Path(__file__).with_name("home_server.py"))]}
    right = 0
    with local_agent(bus, mcp_servers={"home": server}) as agent:
        wait_for_brain(agent, Asker())
        acts = {tool.name for tool in agent.tools() if tool.acts}
        for request, name, patterns in REQUESTS:
            run = agent.ask(request, approve=lambda approval: True)
            ran = [event for event in run if isinstance(event, ToolResult) and not event.error]
            effects = [json.dumps(event.result) for event in ran if event.name == name]
            worked = all(
                any(re.search(one, effect, re.I) for effect in effects) for one in patterns
            )
            worked &= not any(event.name in acts - {name} for event in ran)
            right += worked
            steps = [(step.call.name, step.call.arguments) for step in run.turn.steps]
            tell(
                f"{'right' if worked else 'wrong'}: {request} {steps} {effects} "
                f"{run.turn.sentences}"
            )
    show(f"Device skills, MCP and memory: {right} of {len(REQUESTS)} right")
    return len(REQUESTS)


if __name__ == "__main__":
    with only_results(), device_bus() as device:
        measure(device)
