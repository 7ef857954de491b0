"""Run the handler that matched, in the room that asked, and listen to what it says there."""

import time

from ovos_bus_client.message import Message
from pydantic import BaseModel

from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.toolboxes.device import exchange
from ovos_skill_agent.toolboxes.device.matching import SkillMatch
from ovos_skill_agent.toolboxes.device.room import Room

LONGEST_WAIT = 10.0
PAUSE = 1.0
"""Silence that ends a reply. Many handlers return only when their speech has been played."""
STRAGGLERS = 0.2
"""The bus client delivers on several threads, so a handler's end can overtake its speech."""


class SkillReply(BaseModel):
    skill: str
    said: str = ""
    asks_user: bool = False
    finished: bool = False
    done: bool | None = None
    """None if the skill has neither spoken nor come to an end."""


def hand_over(
    match: SkillMatch, room: Room, exchanges: exchange.Exchanges, cancel: Cancellation
) -> SkillReply:
    """Sends the match itself: as an utterance it might reach another skill than the approved."""
    reply = SkillReply(skill=match.skill_id)
    order = Message(match.topic, match.data, room.context(skill_id=match.skill_id))
    deadline = time.monotonic() + LONGEST_WAIT
    patience = LONGEST_WAIT
    question = None
    with exchanges.send(order, cancel) as receive:
        while message := receive(min(patience, deadline - time.monotonic())):
            if message.msg_type == exchange.HANDLER_FAILED:
                raise ToolError(f"the skill {match.skill_id} failed while it carried this out")
            if message.msg_type == exchange.SPEAK:
                reply.said = f"{reply.said} {message.data.get('utterance', '')}".strip()
            if message.msg_type == exchange.AWAITS_ANSWER or message.data.get("expect_response"):
                reply.asks_user, question = True, message
            reply.finished |= message.msg_type == exchange.HANDLER_DONE
            patience = STRAGGLERS if reply.finished or (reply.asks_user and reply.said) else PAUSE
    reply.done = reply.finished or bool(reply.said) or None
    if question:
        # Not sooner: core answers a question with a copy of the session, which would undo this.
        exchanges.bus.emit(room.give_floor(match.skill_id, question))
    return reply
