"""A conversation and at most one turn for each session, and which utterance belongs where."""

import threading
import time
from dataclasses import dataclass, field
from functools import partial

from ovos_bus_client.message import Message
from ovos_bus_client.session import SessionManager

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.agent.workers import wait_for
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.voice import explain
from ovos_skill_agent.voice.agents import Agents
from ovos_skill_agent.voice.screen import Screen
from ovos_skill_agent.voice.speaker import Outlet, Player, Speaker
from ovos_skill_agent.voice.turn import SpokenTurn
from ovos_skill_agent.voice.utterances import LOCAL_SESSION, Utterance

_ECHO_SECONDS = 2.0
_FORGET_SECONDS = 5.0


@dataclass
class _Room:
    turn: SpokenTurn
    conversation: Conversation = field(default_factory=Conversation)
    stop_echo_until: float = 0.0
    """We acted on the word "stop" ahead of OVOS, whose own stop for it is still to come."""

    def idle_seconds(self) -> float:
        if self.turn.ended_at is None:
            return 0.0
        return time.monotonic() - max(self.turn.ended_at, self.turn.speaker.played_at)


class Rooms:
    """Every method returns at once, since bus handlers call them."""

    def __init__(self, agents: Agents, outlet: Outlet) -> None:
        self.local_player = Player()
        self._agents = agents
        self._outlet = outlet
        self._lock = threading.Lock()
        self._rooms: dict[str, _Room] = {}
        self._closed = False

    def wants(self, said: Utterance) -> bool:
        """Whether to take an utterance that no other skill has matched."""
        if said.addressed or self.expects(said):
            return True
        if said.means("stop"):
            return self.can_stop(said.session)
        setup = self._agents.current
        if not said.text or setup.agent.state is BrainState.DOWN:
            return False
        room = self._rooms.get(said.session)
        return setup.settings.fallback_enabled or bool(room and self._is_live(room))

    def expects(self, said: Utterance) -> bool:
        """Whether this is the reply to a question of ours."""
        room = self._rooms.get(said.session)
        return bool(room and (room.turn.is_waiting_for(said) or room.turn.awaits_reply))

    def hear(self, said: Utterance) -> None:
        room = self._rooms.get(said.session)
        if said.means("stop"):
            self.stop(said.session)
        elif room and room.turn.is_waiting_for(said):
            room.turn.take(said)
        else:
            self._begin(said)

    def can_stop(self, session: str) -> bool:
        room = self._rooms.get(session)
        return bool(room and (room.turn.busy or time.monotonic() < room.stop_echo_until))

    def stop(self, session: str) -> bool:
        room = self._rooms.get(session)
        if room is None:
            return False
        with self._lock:
            echo, room.stop_echo_until = time.monotonic() < room.stop_echo_until, 0.0
            turn = room.turn
        if echo or not turn.busy:
            return echo
        turn.stop()
        return True

    def stop_early(self, session: str) -> None:
        if (room := self._rooms.get(session)) and (turn := room.turn).busy:
            room.stop_echo_until = time.monotonic() + _ECHO_SECONDS
            turn.stop()

    def turn(self, session: str) -> SpokenTurn | None:
        room = self._rooms.get(session)
        return room.turn if room else None

    def count(self) -> dict[str, int]:
        with self._lock:
            self._forget_idle()
            turns = sum(room.turn.ended_at is None for room in self._rooms.values())
            return {"turns": turns, "sessions": len(self._rooms)}

    def close(self) -> None:
        with self._lock:
            self._closed = True
            turns = [room.turn for room in self._rooms.values()]
            self._rooms.clear()
        for turn in turns:
            turn.stop()
        for turn in turns:
            turn.wait()

    def _begin(self, said: Utterance) -> None:
        local = said.session == LOCAL_SESSION
        speaker = Speaker(
            self._outlet, said.message, said.lang, self.local_player if local else Player()
        )
        # OVOS has one screen for all sessions, and it stands in the device's own room.
        turn = SpokenTurn(
            speaker, Screen(self._outlet.show if local else None, said.text, said.lang)
        )
        with self._lock:
            if self._closed:
                return
            old = self._rooms.pop(said.session, None)
            self._forget_idle(room_for=1)
            self._rooms[said.session] = room = _Room(turn)
            if old:
                room.stop_echo_until = old.stop_echo_until
                if self._is_live(old) and not said.means("start_over"):
                    room.conversation = old.conversation
        if old:
            old.turn.stop()
        turn.start(partial(self._respond, said, room.conversation), old.turn if old else None)

    def _respond(self, said: Utterance, conversation: Conversation, turn: SpokenTurn) -> None:
        with self._agents.lease() as setup:
            agent, lang = setup.agent, said.lang
            remote = said.session not in (LOCAL_SESSION, *setup.settings.trusted_sessions)
            if said.means("start_over"):
                if context := agent.context:
                    forget = partial(context.forget, said.session)
                    wait_for("context plugin", forget, Cancellation(), _FORGET_SECONDS)
                turn.tell(phrase(lang, "started_over"), "started_over")
            elif said.means("how_so"):
                turn.tell(explain.account(conversation, lang), "account")
            elif agent.brain and said.means("what_can_you_do"):
                turn.tell(explain.abilities(agent.tools(remote), lang), "abilities")
            elif agent.brain and not said.text:
                turn.tell(phrase(lang, "what_for"), "what_for", listen=True)
            else:
                asker = Asker(lang, _units(said.message), said.session, remote, said.message)
                turn.answer(agent, said.text, conversation, asker)

    def _is_live(self, room: _Room) -> bool:
        return room.idle_seconds() <= self._agents.current.settings.context_ttl

    def _forget_idle(self, room_for: int = 0) -> None:
        """Rooms are in the order of their last question, so at the limit the oldest goes."""
        gone: list[str] = []
        for session, room in self._rooms.items():
            crowded = len(self._rooms) - len(gone) + room_for > limits.SESSIONS
            expired = not self._is_live(room) and not room.turn.busy
            if expired or (crowded and room.turn.ended_at is not None):
                gone.append(session)
            elif room.turn.ended_at is not None:
                break  # the rest wait until it has expired, so that a question need not visit all
        for session in gone:
            del self._rooms[session]


def _units(message: Message) -> str:
    return str(SessionManager.get(message).system_unit or "metric")
