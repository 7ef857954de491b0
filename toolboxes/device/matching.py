"""Ask OVOS which skill would take a command, without running it."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ovos_bus_client.message import Message

from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.places import SKILL_ID
from ovos_skill_agent.toolboxes.device.exchange import INTENT_REPLY, Exchanges
from ovos_skill_agent.toolboxes.device.room import Room

MATCH_SECONDS = 20
PROBE_SESSION = f"{SKILL_ID}.probe"

# These take any utterance, lead back to a language model, or would stop the turn itself.
_NEVER = re.compile("converse|fallback|persona|stop|ovos-agent-")
_FALLBACK = re.compile(r"ovos\.skills\.fallback\.(.+)\.request")
_SHRUGS = ("ovos-skill-fallback-unknown.openvoiceos", "skill-ovos-fallback-unknown.openvoiceos")
"""These take everything, and say only that they did not understand."""
_QUESTIONS = re.compile("common[-_]q")


@dataclass(frozen=True)
class SkillMatch:
    skill_id: str
    topic: str
    data: dict[str, Any]


def command_stages(room: Room) -> list[str]:
    return [stage for stage in _stages(room) if not _QUESTIONS.search(stage)]


def question_stages(room: Room) -> list[str]:
    """These match by searching the web, so they may be asked only once the call is allowed."""
    return [stage for stage in _stages(room) if _QUESTIONS.search(stage)]


def find_fallback(
    utterance: str, room: Room, exchanges: Exchanges, cancel: Cancellation
) -> SkillMatch | None:
    """The fallback skill that would have had the utterance, were it not for this one."""
    stages = [stage for stage in room.session.pipeline if "fallback" in stage]
    return find_match(utterance, stages, room, exchanges, cancel, _SHRUGS)


def find_match(
    command: str,
    stages: Sequence[str],
    room: Room,
    exchanges: Exchanges,
    cancel: Cancellation,
    barred: Sequence[str] = (),
) -> SkillMatch | None:
    if not stages:  # OVOS would take an empty pipeline for the whole one
        return None
    # Core may ignore changes to the default session, and a client would keep those to its own.
    session = room.session.serialize()
    session |= {
        "session_id": PROBE_SESSION,
        "lang": room.lang,
        "pipeline": list(stages),
        "blacklisted_skills": [*(session.get("blacklisted_skills") or ()), SKILL_ID, *barred],
    }
    asked = {"utterance": command, "lang": room.lang}
    probe = Message("intent.service.intent.get", dict(asked), {"session": session})
    deadline = time.monotonic() + MATCH_SECONDS
    with exchanges.send(probe, cancel) as receive:
        while (reply := receive(deadline - time.monotonic())) and reply.msg_type != INTENT_REPLY:
            pass
    if reply is None:
        raise ToolError(f"OVOS did not say within {MATCH_SECONDS} s which skill would take this")
    intent = reply.data.get("intent") or {}
    skill_id, topic = intent.get("skill_id"), intent.get("intent_name", "")
    if fallback := _FALLBACK.fullmatch(topic):
        skill_id = intent["skill_id"] = fallback[1]  # which the testing channel leaves out
    if not skill_id or skill_id == SKILL_ID or room.forbids(skill_id, topic):
        return None
    return SkillMatch(skill_id, topic, {"utterances": [command], **intent, **asked})


def _stages(room: Room) -> list[str]:
    return [stage for stage in room.session.pipeline if not _NEVER.search(stage)]
