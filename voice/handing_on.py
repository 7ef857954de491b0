"""Give a later fallback skill the utterance that the agent was about to refuse."""

import logging
from contextlib import closing
from typing import Any

from ovos_bus_client.message import Message

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.gate import NOT_ASKED, STOPPED
from ovos_skill_agent.agent.route import NEEDS
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.agent.vetting import declines
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.toolboxes.device.exchange import Exchanges
from ovos_skill_agent.toolboxes.device.matching import find_fallback
from ovos_skill_agent.toolboxes.device.room import Room

log = logging.getLogger(__name__)


def hand_on(bus: Any, run: Run) -> bool:
    """False if nobody else wants the utterance."""
    room = Room(run.asker)
    try:
        with closing(Exchanges(bus)) as exchanges:
            match = find_fallback(run.question, room, exchanges, run.cancellation)
    except ToolError as error:
        log.warning("No other fallback skill was asked: %s", error)
        return False
    if match:
        bus.emit(Message(match.topic, match.data, room.context(skill_id=match.skill_id)))
    return match is not None


def is_refusal(run: Run, sentence: str) -> bool:
    """Not once a tool has run or the gate has stopped it, since the other skill might run it."""
    stopped = STOPPED.keys() - {NOT_ASKED}
    outcomes = (step.outcome for step in run.turn.steps)
    if any(not one or one.ran or one.error in stopped for one in outcomes):
        return False
    lang, kind = run.asker.lang, run.route.kind
    if kind.startswith(NEEDS) and phrase(lang, kind.replace("/", "_")).startswith(sentence):
        return True
    return declines(sentence, lang)
