"""A question inside a turn, and the wait for its reply.

OVOS's `ask_yesno` will not do: a stop in one session aborts its questions in all of them.
"""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.tools import Arguments
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.voice.speaker import Speaker
from ovos_skill_agent.voice.states import Phase, Reaction

REPLY_SECONDS = 15.0
LATE_YES_SECONDS = 120.0


@dataclass
class Unanswered:
    """An action whose confirmation ended with no yes and no no."""

    request: str
    call: tuple[str, Arguments]
    """The tool and its arguments, as they were prepared."""
    description: str
    since: float = math.inf
    until: float = math.inf
    """A yes that reached the bus between these two moments was meant for it."""
    wanted: bool = False


@dataclass
class _Question:
    action: Unanswered | None
    """None for "Shall I go on?"."""
    sent: bool = False
    reply: Reaction | None = None
    settled: threading.Event = field(default_factory=threading.Event)


class Questioner:
    """Whoever changes its state holds `lock`, so that each question is settled once."""

    def __init__(self, speaker: Speaker, lock: "threading.RLock", stop: Cancellation) -> None:
        self.last_question = ""
        self.unanswered: Unanswered | None = None
        self._speaker, self._lock, self._stop = speaker, lock, stop
        self._question: _Question | None = None

    @property
    def deadline(self) -> float:
        return self._speaker.quiet_at + REPLY_SECONDS

    def phase(self, at: float) -> Phase | None:
        """None unless a question is open."""
        if not (question := self._question):
            return None
        if not question.sent or at < self._speaker.heard_from:
            return Phase.ASKING
        return Phase.WAITING_FOR_YES if question.action else Phase.WAITING_TO_GO_ON

    def ask(
        self, dialog: str, text: str, action: Unanswered | None, was_said: Callable[[str], None]
    ) -> Reaction | None:
        """Blocks. After an unclear reply it asks once more."""
        self.last_question = action.description if action else text
        for words in (text, phrase(self._speaker.lang, "confirm_again", question=text)):
            question = self._put(dialog, words, action)
            if question.sent:
                was_said(words)
            with self._stop.on_cancel(question.settled.set):
                while time.monotonic() < self.deadline and not question.settled.wait(0.25):
                    pass
            with self._lock:
                self.settle(until=time.monotonic() + LATE_YES_SECONDS)
            if question.reply is not Reaction.REASK:
                break
        return question.reply

    def reply(self, reaction: Reaction) -> Unanswered | None:
        """Gives the action that it agrees to."""
        if not (question := self._question):
            return None
        question.reply = reaction
        agreed = question.action if reaction is Reaction.AGREE else None
        if agreed and self.unanswered and self.unanswered.call == agreed.call:
            self.unanswered = None
        self.settle()
        return agreed

    def settle(self, until: float | None = None) -> None:
        """End the wait. A yes that reached the bus before `until` brings the action up again."""
        question, self._question = self._question, None
        if question is None:
            return
        if question.action and question.sent and until and not self._stop.cancelled:
            since = min(self._speaker.heard_from, time.monotonic())
            self.unanswered = replace(question.action, since=since, until=until, wanted=False)
        question.settled.set()

    def _put(self, dialog: str, text: str, action: Unanswered | None) -> _Question:
        self._speaker.stay_active()
        self._speaker.wait_for_player()
        with self._lock:
            self._question = question = _Question(action)
            if self.unanswered:
                self.unanswered.until = min(self.unanswered.until, time.monotonic())
            question.sent = self._speaker.say(text, dialog, listen=True)
        return question
