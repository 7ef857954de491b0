"""Send one turn's speech to its session, and follow how far it has been played."""

import math
import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ovos_bus_client.message import Message

from ovos_skill_agent.places import SKILL_ID
from ovos_skill_agent.speech.phrases import phrase

HUSH = "mycroft.audio.speech.stop"
_PART = f"{SKILL_ID}.part"
_CHARS_PER_SECOND = 14
_SYNTHESIS_SECONDS = 10.0


@dataclass(frozen=True)
class Outlet:
    """The skill's ways out."""

    emit: Callable[[Message], None]
    speak: Callable[[Message, str, bool, dict[str, Any]], None]
    """Takes the message that names the session, the text, `expect_response` and `meta`."""
    show: Callable[[str, str], None]
    """Takes a text and a title."""


@dataclass
class Player:
    runs: bool = False
    """An audio service is known to report each sentence that it starts to play."""
    remote: bool = False
    reports: bool = False
    """A satellite that reported the playback of its last turn."""


@dataclass(frozen=True)
class _Sent:
    seconds: float
    of_answer: bool


class Speaker:
    """Where a player runs, at most one sentence waits behind the one that is playing.

    ovos-audio takes `speak` messages on a pool of threads, so a burst can be played out of
    order, and a stop does not reach the sentences that it has yet to synthesise.
    """

    def __init__(self, outlet: Outlet, origin: Message, lang: str, player: Player) -> None:
        self.lang = lang
        self.stopped = False
        self.heard: int | None = None
        """After a stop that cut playback short: how many sentences of the answer had begun."""
        self.played_at = 0.0
        self._outlet = outlet
        self._origin = origin
        self._player = player
        self._id = uuid.uuid4().hex
        self._changed = threading.Condition()
        self._parts: list[_Sent] = []
        self._started = self._finished = 0
        self._listen_after = 0
        self._sent_at = self._begun_at = 0.0
        self._due = time.monotonic()

    @property
    def quiet_at(self) -> float:
        """When playback ended, or at the latest will have. Without reports, an estimate."""
        if self._finished >= len(self._parts):
            return self.played_at or self._due
        return self._due + (_SYNTHESIS_SECONDS if self._followed else 0)

    @property
    def playing(self) -> bool:
        return not self.stopped and time.monotonic() < self.quiet_at

    @property
    def caught_up(self) -> bool:
        """Nothing that was sent is known to be waiting for its turn."""
        return not self._player.runs or self._started >= len(self._parts)

    @property
    def reported(self) -> bool:
        return self._started > 0 if self._parts else self._player.reports

    @property
    def heard_from(self) -> float:
        """From when an utterance can be a reply to the last thing that was sent."""
        if self._player.remote and (self._started or self._player.reports):
            unplayed = self._finished < len(self._parts)
            return self._due + _SYNTHESIS_SECONDS if unplayed else self.played_at
        return max(self._sent_at, self._begun_at) if self.caught_up else math.inf

    @property
    def _followed(self) -> bool:
        return self._player.runs or self._started > 0

    def wait_for_player(self) -> None:
        with self._changed:
            patience = self.quiet_at - time.monotonic()
            if not self._changed.wait_for(lambda: self.stopped or self.caught_up, patience):
                self._player.runs = False

    def say(self, text: str, dialog: str = "", *, listen: bool = False) -> bool:
        """False after a stop. Text without a `dialog` name is a sentence of the answer."""
        self.wait_for_player()
        with self._changed:
            if self.stopped:
                return False
            part = _Sent(len(text) / _CHARS_PER_SECOND, of_answer=not dialog)
            self._parts.append(part)
            self._sent_at = time.monotonic()
            self._due = max(self._due, self._sent_at) + part.seconds
            # ovos-audio honours `expect_response` even when a stop is what ended the playback.
            self._listen_after = len(self._parts) if listen and self._player.runs else 0
            context = {**self._origin.context, _PART: [self._id, len(self._parts)]}
            self._outlet.speak(
                Message(self._origin.msg_type, {"lang": self.lang}, context),
                self._without_markup(text),
                listen and not self._listen_after,
                {"dialog": dialog} if dialog else {},
            )
            return True

    def say_after_all(self, text: str, dialog: str) -> None:
        """Even after a stop. Its playback is not followed."""
        origin = Message(self._origin.msg_type, {"lang": self.lang}, dict(self._origin.context))
        self._outlet.speak(origin, self._without_markup(text), False, {"dialog": dialog})

    def emit(self, topic: str, data: dict[str, Any] | None = None) -> None:
        # From a copy: the alpha channel's `forward` would undo a tool's changes to the session.
        origin = Message(self._origin.msg_type, {}, dict(self._origin.context))
        self._outlet.emit(origin.forward(topic, data or {}))

    def stay_active(self) -> None:
        """OVOS offers a reply to active skills only, and a slow turn can outlast its activation."""
        self.emit("intent.service.skills.activate", {"skill_id": SKILL_ID})

    def stop(self) -> None:
        with self._changed:
            playing, self.stopped = self.playing, True
            self._changed.notify_all()
            if playing:
                if self._followed:
                    self.heard = sum(part.of_answer for part in self._parts[: self._started])
                self._hush()

    def began(self, report: Message) -> None:
        now = time.monotonic()
        with self._changed:
            if not (number := self._number(report, self._started + 1)):
                return
            if self.stopped:
                if number > self._started:  # otherwise a satellite plays what came after us
                    self._hush()
                return
            if number > self._started:
                self._started, self._begun_at = number, now
            left = sum(part.seconds for part in self._parts[self._started - 1 :])
            self._due = now + left
            self._changed.notify_all()

    def ended(self, report: Message) -> None:
        now = time.monotonic()
        with self._changed:
            if self.stopped or not (number := self._number(report, self._started)):
                return
            self._finished = max(self._finished, number)
            self._started = max(self._started, number)
            self.played_at = now
            if self._finished == len(self._parts):
                self._due = self.played_at
            self._changed.notify_all()
            if number == self._listen_after:
                self._listen_after = 0
                self.emit("mycroft.mic.listen")

    def _number(self, report: Message, guess: int) -> int:
        """Which of our parts a report is about, from 1; 0 if it is about other speech."""
        match report.context.get(_PART):
            case [self._id, int(number)] if number > 0:
                return min(number, len(self._parts))
            case None if "skill_id" not in report.context:
                # A satellite's report names only the session.
                return min(guess, len(self._parts))
        return 0

    def _hush(self) -> None:
        self.emit(HUSH, {"skill_id": SKILL_ID})

    def _without_markup(self, text: str) -> str:
        """A voice would obey whatever stands in angle brackets as SSML, or leave it out."""
        for sign, name in (("<", "sign_below"), (">", "sign_above")):
            if sign in text:
                text = " ".join(text.replace(sign, f" {phrase(self.lang, name)} ").split())
        return text
