"""A conversation and at most one turn for each session, and which utterance belongs where."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from ovos_skill_agent.agent.claims import Sure
from ovos_skill_agent.agent.dialogues import Dialogues
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.route import By
from ovos_skill_agent.agent.sessions import LOCAL_SESSION, Sessions
from ovos_skill_agent.plugins import speakers
from ovos_skill_agent.plugins.host import AgentHost
from ovos_skill_agent.understanding.controls import Control
from ovos_skill_agent.voice.asking import Unanswered
from ovos_skill_agent.voice.delivery import Delivery
from ovos_skill_agent.voice.filler import Pace
from ovos_skill_agent.voice.handing_on import HandingOn
from ovos_skill_agent.voice.journal import Journal
from ovos_skill_agent.voice.screen import Screen
from ovos_skill_agent.voice.speaker import Outlet, Player, Speaker
from ovos_skill_agent.voice.states import REACTIONS, Cue, Phase, Reaction
from ovos_skill_agent.voice.turn import PageOpener, SpokenTurn

_ECHO_SECONDS = 2.0
_POLL_SECONDS = 0.05
_ALWAYS_OURS = (Control.check_settings, Control.open_page)


@dataclass
class _RoomState:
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
        self,
        agents: AgentHost,
        outlet: Outlet,
        handing_on: Callable[[Callable[[], bool]], HandingOn] | None = None,
    ) -> None:
        self._handing_on = handing_on
        self.local_player = Player()
        self.journal = Journal()
        self.open_page: PageOpener | None = None
        self._agents = agents
        self._outlet = outlet
        self._lock = threading.RLock()
        self._rooms: Sessions[_RoomState] = Sessions(used_until=_RoomState.used_until)
        self._dialogues = Dialogues()
        self._stopped_at: Sessions[float] = Sessions()
        self._pace = Pace()
        self._closed = False

    def wants(self, said: Delivery) -> bool:
        """Whether to take an utterance that no other skill has matched.

        Also with no brain: the turn hands it on if another skill can answer, and else says why not.
        """
        if said.control is Control.stop:
            return said.addressed or self.can_stop(said.session)
        setup = self._agents.current
        listens = setup.settings.fallback_enabled or self._is_live(self._room(said.session))
        return bool(said.text and listens) or self.expects(said) or self.claims(said, ahead=False)

    def claims(self, said: Delivery, *, ahead: bool) -> bool:
        """Whether no other skill may have it: `ahead` of them all, or of those that go online.

        A brain that is down changes nothing, since the words must stay here all the same.
        """
        return self._claims(said, self._followed(said), ahead)

    def expects(self, said: Delivery) -> bool:
        """Whether this is the reply to a question of ours."""
        phase, cue = self._judge(said)
        reaction = REACTIONS[phase, cue]
        if phase is Phase.WAITING_FOR_YES and reaction is Reaction.BEGIN:
            return said.control is Control.start_over or said.reply.correction is not None
        repeated = cue is Cue.YES and reaction is Reaction.IGNORE
        replies = reaction in (Reaction.AGREE, Reaction.DECLINE, Reaction.REASK, Reaction.REOFFER)
        return replies or repeated or phase is Phase.OPEN

    def offer(self, said: Delivery) -> bool:
        """As `expects`. Other words end the question, so that no later yes can be taken for it."""
        with self._lock:
            if self.expects(said):
                return True
            turn = self.turn(said.session)
            if (
                turn
                and turn.asking.phase(said.at)
                and REACTIONS[self._judge(said)] is Reaction.BEGIN
            ):
                turn.give_way(said.at)
            return False

    def hear(self, said: Delivery) -> None:
        with self._lock:
            turn, (phase, cue) = self.turn(said.session), self._judge(said)
            match REACTIONS[phase, cue]:
                case Reaction.BEGIN:
                    self._begin(said)
                case Reaction.END:
                    self.stop(said.session, said.at)
                case Reaction.DROP:
                    self._new_turn(said).drop()
                case Reaction.RETRACT if turn:
                    turn.cut_short()
                case Reaction.REASK if self._agents.current.agent.needs_care(said.text, said.lang):
                    self._begin(said)
                case Reaction.AGREE | Reaction.DECLINE | Reaction.REASK as reaction if turn:
                    turn.reply(reaction)
                    if reaction is Reaction.AGREE and cue is Cue.YES_AND:
                        self._begin_when_quiet(
                            said.after_yes(turn.asking.last_question) or said, turn
                        )
                case Reaction.REOFFER if turn and (late := turn.asking.unanswered):
                    if not late.wanted:
                        late.wanted = True
                        self._begin_when_quiet(said, turn, late)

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

    def _claims(self, said: Delivery, before: Conversation | None, ahead: bool) -> bool:
        setup = self._agents.current
        speakers.note(asker := said.asker(setup.settings), setup.settings)
        if said.addressed or not ahead and said.control in _ALWAYS_OURS:
            return True
        route = setup.agent.route(said.text, before, asker, hurried=ahead)
        if not (before or setup.settings.fallback_enabled):
            return route.by is By.care
        if before and not ahead and said.control is Control.start_over:
            return True
        return route.sure >= (Sure.MUST if ahead else Sure.SHOULD)

    def _followed(self, said: Delivery) -> Conversation | None:
        """The conversation, unless the session has turned to another skill since."""
        room = self._room(said.session)
        is_last = room and self._is_live(room) and room.turn.asked_at > said.elsewhere_at
        return room.conversation if room and is_last else None

    def _room(self, session: str) -> _RoomState | None:
        self._rooms.ttl = self._agents.current.settings.context_ttl
        return self._rooms.get(session)

    def _is_live(self, room: _RoomState | None) -> bool:
        return bool(room and time.monotonic() - room.turn.active_at <= self._rooms.ttl)

    def _judge(self, said: Delivery) -> tuple[Phase, Cue]:
        turn = self.turn(said.session)
        cue, late = (
            said.cue(turn.asking.last_question if turn else ""),
            turn and turn.asking.unanswered,
        )
        if cue is Cue.YES and late and late.since <= said.at < late.until:
            cue = Cue.LATE_YES
        if said.at < (self._stopped_at.get(said.session) or 0):
            return Phase.PAST, cue
        return turn.phase(said.at) if turn else Phase.OVER, cue

    def _new_turn(self, said: Delivery, last: SpokenTurn | None = None) -> SpokenTurn:
        local = said.session == LOCAL_SESSION
        reports = bool(last and last.speaker.reported)
        player = self.local_player if local else Player(reports=reports, remote=True)
        # OVOS has one screen for all sessions, and it stands in the device's own room.
        screen = Screen(self._outlet.show if local else None, said.text, said.lang)
        speaker = Speaker(self._outlet, said.message, said.lang, player)
        return SpokenTurn(said, speaker, screen, self._lock, self._pace)

    def _begin(self, said: Delivery, unanswered: Unanswered | None = None) -> None:
        if self._closed:
            return
        old, setup = self._room(said.session), self._agents.current
        last = old.turn if old else None
        room = _RoomState(turn := self._new_turn(said, last))
        turn.open_page = self.open_page
        is_a_reply = self.expects(said)
        if self._handing_on and not unanswered and not is_a_reply:
            turn.hand_on = self._handing_on(
                partial(self._claims, said, self._followed(said), False)
            )
        speakers.note(asker := said.asker(setup.settings), setup.settings)
        if not asker.remote:
            room.personal = {toolbox.id for toolbox in setup.agent.toolboxes if toolbox.personal}
        afresh = said.control is Control.start_over or bool(old and old.personal - room.personal)
        if old:
            old.turn.give_way(said.at)
            room.stop_echo_until = old.stop_echo_until
            if self._is_live(old) and not afresh:
                room.conversation, turn.asking.unanswered = (
                    old.conversation,
                    old.turn.asking.unanswered,
                )
            elif is_a_reply:  # however short `context_ttl` is
                room.conversation.last_help = old.conversation.last_help
        if afresh:
            self._dialogues.pop(said.session)
        if (dialogue := self._dialogues.of(said.session)) is not room.conversation.dialogue:
            dialogue.move_on()  # only its deeds are left
            room.conversation.dialogue = dialogue
        self._rooms.put(said.session, room)
        turn.start(self._agents, self.journal, room.conversation, last, afresh, unanswered)

    def _begin_when_quiet(
        self, said: Delivery, after: SpokenTurn, again: Unanswered | None = None
    ) -> None:
        """A stop ends the wait. So does a newer request, unless an action is offered `again`."""

        def wait() -> None:
            while True:
                with self._lock:
                    turn = self.turn(said.session)
                    goes_on = turn is after and not after.was_stopped
                    if turn is None or not (turn.asking.unanswered is again if again else goes_on):
                        return
                    if turn.ended_at is not None and not turn.speaker.playing:
                        turn.asking.unanswered = None
                        self._begin(replace(said, at=max(said.at, turn.asked_at)), again)
                        return
                time.sleep(_POLL_SECONDS)

        threading.Thread(target=wait, name="agent next turn", daemon=True).start()
