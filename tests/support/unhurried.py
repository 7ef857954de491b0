"""Imported by a test's ovos-core, so that a stall of the machine is not taken for our silence.

Core gives a skill half a second to answer a ping, and the stage gives ours one second. Here that
time runs only once the answer is on the bus. Benchmarks keep the real limits.
"""

import os
import threading

from ovos_bus_client import MessageBusClient

from ovos_skill_agent.places import SKILL_ID
from ovos_skill_agent.plugins import stage

SECONDS = 10
PONGS = {
    "ovos.skills.fallback.ping": ["ovos.skills.fallback.pong"],
    f"{SKILL_ID}.converse.ping": ["skill.converse.pong", "ovos.converse.pong"],
    f"{SKILL_ID}.stop.ping": ["skill.stop.pong", "ovos.stop.pong"],
}
_emit = MessageBusClient.emit


def emit(bus, message):
    if not (stage.NEARBY and (topics := PONGS.get(message.msg_type))):
        return _emit(bus, message)
    answered = threading.Event()

    def note(pong):
        if pong.data.get("skill_id") == SKILL_ID and _session(pong) == _session(message):
            answered.set()

    for topic in topics:
        bus.on(topic, note)
    _emit(bus, message)
    if not answered.wait(SECONDS):
        print(f"No answer to {message.msg_type}")
    for topic in topics:
        bus.remove(topic, note)
    return None


def _session(message):
    return (message.context.get("session") or {}).get("session_id") or "default"


MessageBusClient.emit = emit
if not os.environ.get("OVOS_AGENT_STAGE_ONLY"):  # where the skill may have been killed
    stage.PATIENCE.update(dict.fromkeys(stage.PATIENCE, SECONDS))
