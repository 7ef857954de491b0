"""A conversation and at most one turn for each session, and which utterance belongs where."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from ovos_bus_client.session import SessionManager

from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.claims import Sure
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.route import By
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.agent.sessions import Sessions
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.agent.workers import wait_for
from ovos_skill_agent.plugins.host import AgentHost, Setup
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.voice import explain, status
from ovos_skill_agent.voice.filler import Pace
from ovos_skill_agent.voice.handing_on import is_refusal
from ovos_skill_agent.voice.screen import Screen
from ovos_skill_agent.voice.speaker import Outlet, Player, Speaker
from ovos_skill_agent.voice.states import REACTIONS, Heard, Reaction, State
from ovos_skill_agent.voice.turn import SpokenTurn, Undone
from ovos_skill_agent.voice.utterances import LOCAL_SESSION, Utterance

_ECHO_SECONDS = 2.0
_FORGET_SECONDS = 5.0
_POLL_SECONDS = 0.05


@dataclass
class _Room:
    turn: SpokenTurn
    conversation: Conversation = field(default_factory=Conversation)
    personal: set[str] = field(default_factory=set)
    """The personal toolboxes, such as memory, whose results the conversation may hold."""
    stop_echo_until: float = 0.0
    """We acted on a stop ahead of OVOS, which is still to ask whether it was ours."""

    def used_until(self) -> float:
        """However short `context_ttl` is, speech can be stopped and a question replied to."""
        return max(self.turn.active_at, time.monotonic() + 1 if self.turn.busy else 0)


class Rooms:
    """Every method returns at once, since bus handlers call them."""

    def __init__(
        self, agents: AgentHost, outlet: Outlet, hand_on: Callable[[Run], bool] | None = None
    ) -> None:
        self._hand_on = hand_on
        self.local_player = Player()
        self._agents = agents
        self._outlet = outlet
        self._lock = threading.RLock()
        self._rooms: Sessions[_Room] = Sessions(used_until=_Room.used_until)
        self._stopped_at: Sessions[float] = Sessions()
        self._pace = Pace()
        self._closed = False

    def wants(self, said: Utterance) -> bool:
        """Whether to take an utterance that no other skill has matched."""
        if said.means("stop"):
            return said.addressed or self.can_stop(said.session)
        if said.addressed or self.expects(said) or said.means("check_settings"):
            return True
        setup = self._agents.current
        listens = setup.settings.fallback_enabled or self._is_live(self._room(said.session))
        can_answer = listens and setup.agent.state is not BrainState.DOWN
        return bool(said.text) and (can_answer or self._needs_care(said))

    def claims(self, said: Utterance, *, ahead: bool) -> bool:
        """Whether no other skill may have it: `ahead` of them all, or of those that go online.

        A brain that is down changes nothing, since the words must stay here all the same.
        """
        return self._claims(said, self._followed(said), ahead)

    def expects(self, said: Utterance) -> bool:
        """Whether this is the reply to a question of ours."""
        state, heard = self._judge(said)
        reaction = REACTIONS[state, heard]
        repeated = heard is Heard.YES and reaction is Reaction.IGNORE
        replies = reaction in (Reaction.AGREE, Reaction.DECLINE, Reaction.REOFFER)
        return replies or repeated or state is State.OPEN

    def hear(self, said: Utterance) -> None:
        with self._lock:
            turn = self.turn(said.session)
            match REACTIONS[self._judge(said)]:
                case Reaction.END:
                    self.stop(said.session, said.at)
                case Reaction.BEGIN:
                    self._begin(said)
                case Reaction.DROP:
                    self._new_turn(said).drop()
                case Reaction.AGREE if turn:
                    turn.agree()
                case Reaction.DECLINE if self._needs_care(said):
                    self._begin(said)
                case Reaction.DECLINE if turn:
                    turn.decline(said)
                case Reaction.REOFFER if turn and turn.undone and not turn.undone.wanted:
                    turn.undone.wanted = True
                    offer = partial(self._reoffer, said, turn.undone)
                    threading.Thread(target=offer, name="agent offer", daemon=True).start()

    def can_stop(self, session: str) -> bool:
        room = self._room(session)
        return bool(room and (room.turn.busy or time.monotonic() < room.stop_echo_until))

    def stop(self, session: str, at: float | None = None) -> bool:
        self.stop_early(session, at)
        return self.acknowledge_stop(session)

    def stop_early(self, session: str, at: float | None = None) -> None:
        """End all that reached the bus before `at`, also a question that core still holds."""
        at = at or time.monotonic()
        with self._lock:
            self._stopped_at.put(session, max(at, self._stopped_at.get(session) or 0))
            if room := self._room(session):
                if room.turn.busy and room.turn.asked_at <= at:
                    room.stop_echo_until = time.monotonic() + _ECHO_SECONDS
                room.turn.stop(at)

    def acknowledge_stop(self, session: str) -> bool:
        """Whether OVOS's stop was ours. It ends nothing, since it may be late."""
        ours = self.can_stop(session)
        if room := self._room(session):
            room.stop_echo_until = 0.0
        return ours

    def turn(self, session: str) -> SpokenTurn | None:
        room = self._room(session)
        return room.turn if room else None

    def count(self) -> dict[str, int]:
        self._rooms.ttl = self._agents.current.settings.context_ttl
        rooms = self._rooms.values()
        return {"turns": sum(room.turn.ended_at is None for room in rooms), "sessions": len(rooms)}

    def close(self) -> None:
        with self._lock:
            self._closed = True
            turns = [room.turn for room in self._rooms.values()]
            for turn in turns:
                turn.stop()
        for turn in turns:
            turn.wait()

    def _claims(self, said: Utterance, before: Conversation | None, ahead: bool) -> bool:
        setup = self._agents.current
        if said.addressed or not ahead and said.means("check_settings"):
            return True
        route = setup.agent.route(said.text, before, _asker(said, setup), hurried=ahead)
        if route.by is By.care:
            return True
        if not setup.agent.brain or not (before or setup.settings.fallback_enabled):
            return False
        if before and not ahead and said.means("start_over"):
            return True
        return route.sure >= (Sure.MUST if ahead else Sure.SHOULD)

    def _followed(self, said: Utterance) -> Conversation | None:
        """The conversation, unless the session has turned to another skill since."""
        room = self._room(said.session)
        is_last = room and self._is_live(room) and room.turn.asked_at > said.elsewhere_at
        return room.conversation if room and is_last else None

    def _hand_on_unless_ours(
        self, said: Utterance, before: Conversation | None, run: Run, sentence: str
    ) -> bool:
        if not self._hand_on or not is_refusal(run, sentence):
            return False
        return not self._claims(said, before, ahead=False) and self._hand_on(run)

    def _needs_care(self, said: Utterance) -> bool:
        return self._agents.current.agent.needs_care(said.text, said.lang)

    def _room(self, session: str) -> _Room | None:
        self._rooms.ttl = self._agents.current.settings.context_ttl
        return self._rooms.get(session)

    def _is_live(self, room: _Room | None) -> bool:
        return bool(room and time.monotonic() - room.turn.active_at <= self._rooms.ttl)

    def _judge(self, said: Utterance) -> tuple[State, Heard]:
        turn, heard = self.turn(said.session), said.kind
        undone = turn.undone if turn else None
        if heard is Heard.YES and undone and undone.since <= said.at < undone.until:
            heard = Heard.LATE_YES
        if said.at < (self._stopped_at.get(said.session) or 0):
            return State.PAST, heard
        return turn.state(said.at) if turn else State.OVER, heard

    def _new_turn(self, said: Utterance, last: SpokenTurn | None = None) -> SpokenTurn:
        local = said.session == LOCAL_SESSION
        reports = bool(last and last.speaker.reported)
        player = self.local_player if local else Player(reports=reports, remote=True)
        # OVOS has one screen for all sessions, and it stands in the device's own room.
        screen = Screen(self._outlet.show if local else None, said.text, said.lang)
        speaker = Speaker(self._outlet, said.message, said.lang, player)
        return SpokenTurn(speaker, screen, said.at, self._lock, self._pace)

    def _begin(self, said: Utterance, undone: Undone | None = None) -> None:
        if self._closed:
            return
        old, setup = self._room(said.session), self._agents.current
        last = old.turn if old else None
        room = _Room(turn := self._new_turn(said, last))
        if not undone and not self.expects(said):
            turn.hand_on = partial(self._hand_on_unless_ours, said, self._followed(said))
        if not _is_remote(said, setup):
            room.personal = {toolbox.id for toolbox in setup.agent.toolboxes if toolbox.personal}
        afresh = said.means("start_over") or bool(old and old.personal - room.personal)
        if old:
            old.turn.give_way(said.at)
            room.stop_echo_until = old.stop_echo_until
            if self._is_live(old) and not afresh:
                room.conversation, turn.undone = old.conversation, old.turn.undone
        self._rooms.put(said.session, room)
        turn.start(partial(self._respond, said, room.conversation, afresh, undone), last)

    def _reoffer(self, said: Utterance, undone: Undone) -> None:
        while True:
            with self._lock:
                turn = self.turn(said.session)
                if turn is None or turn.undone is not undone:
                    return
                if turn.ended_at is not None and not turn.speaker.playing:
                    turn.undone = None
                    self._begin(replace(said, at=max(said.at, turn.asked_at)), undone)
                    return
            time.sleep(_POLL_SECONDS)

    def _respond(
        self,
        said: Utterance,
        conversation: Conversation,
        afresh: bool,
        undone: Undone | None,
        turn: SpokenTurn,
    ) -> None:
        with self._agents.lease() as setup:
            agent, lang, asker = setup.agent, said.lang, _asker(said, setup)
            if afresh and (context := agent.context):
                forget = partial(context.forget, said.session)
                wait_for("context plugin", forget, Cancellation(), _FORGET_SECONDS)
            if undone and not afresh:
                turn.offer_again(agent, undone, conversation, asker)
            elif said.means("start_over"):
                turn.tell(phrase(lang, "started_over"), "started_over")
            elif said.means("how_so"):
                turn.tell(explain.account(conversation, lang), "account")
            elif said.means("check_settings"):
                turn.tell(status.spoken(setup, lang), "status")
            elif agent.brain and said.means("what_can_you_do"):
                turn.tell(explain.abilities(agent.tools(asker), lang), "abilities")
            elif agent.brain and not said.text:
                turn.tell(phrase(lang, "what_for"), "what_for", listen=True)
            else:
                turn.answer(agent, said.text, conversation, asker)


def _asker(said: Utterance, setup: Setup) -> Asker:
    session = SessionManager.get(said.message)
    units, site = str(session.system_unit or "metric"), str(session.site_id or "")
    return Asker(said.lang, units, said.session, _is_remote(said, setup), said.message, site)


def _is_remote(said: Utterance, setup: Setup) -> bool:
    return said.session not in (LOCAL_SESSION, *setup.settings.trusted_sessions)
