"""Say "one moment" into a long silence, unless the answer is about to come."""

import random
import statistics
import threading
import time
from collections import deque

from ovos_skill_agent.speech.phrases import lines, phrase
from ovos_skill_agent.voice.speaker import Speaker

FIRST_SECONDS = 2.0
AGAIN_SECONDS = 15.0
_MOST = 3
_SHORT_WAIT_SECONDS = 5.0
"""An answer that comes within this time would run into the filler, or wait behind it."""
_LEEWAY_SECONDS = 1.0
_WAITS_KEPT = 9


class Pace:
    """How long this device's latest turns took to their first words."""

    def __init__(self) -> None:
        self._waits: deque[float] = deque(maxlen=_WAITS_KEPT)

    def note(self, seconds: float) -> None:
        self._waits.append(seconds)

    @property
    def patience(self) -> float:
        """The silence after which the first filler is due."""
        waits = list(self._waits)
        if not waits or statistics.median(waits) > _SHORT_WAIT_SECONDS:
            return FIRST_SECONDS
        usual = max(wait for wait in waits if wait <= _SHORT_WAIT_SECONDS)
        return max(FIRST_SECONDS, usual + min(usual, _LEEWAY_SECONDS))


class Filler:
    """Speaks only between `allow` and `forbid`, so never inside an answer or a question."""

    def __init__(self, speaker: Speaker, pace: Pace) -> None:
        self._speaker = speaker
        self._pace = pace
        self._tells_the_pace = True
        self._changed = threading.Condition()
        self._since: float | None = None
        self._closed = False
        self._said = 0
        self._thread = threading.Thread(target=self._watch, name="agent filler", daemon=True)

    def __enter__(self) -> "Filler":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()

    def allow(self) -> None:
        with self._changed:
            self._since = self._since or time.monotonic()
            self._changed.notify()

    def forbid(self) -> None:
        with self._changed:
            if self._since and self._tells_the_pace and not self._speaker.stopped:
                self._pace.note(time.monotonic() - self._since)
            self._since, self._tells_the_pace = None, False

    def retire(self) -> None:
        self._said, self._tells_the_pace = _MOST, False

    def announce(self, dialog: str) -> None:
        """Give the reason for a wait, in place of the first filler."""
        with self._changed:
            self._tells_the_pace = False
            self._say(phrase(self._speaker.lang, dialog), dialog)

    def _watch(self) -> None:
        later = list(lines(self._speaker.lang, "still_working.dialog"))
        random.shuffle(later)
        with self._changed:
            while not self._closed:
                if self._since is None or self._said >= _MOST:
                    self._changed.wait()
                    continue
                silence = time.monotonic() - max(self._since, self._speaker.quiet_at)
                wanted = AGAIN_SECONDS * self._said or self._pace.patience
                if silence < wanted:
                    # Playback may end sooner than estimated.
                    self._changed.wait(min(wanted - silence, FIRST_SECONDS))
                elif self._said:
                    self._say(later[self._said % len(later)], "still_working")
                else:
                    self._say(phrase(self._speaker.lang, "one_moment"), "one_moment")

    def _say(self, text: str, dialog: str) -> None:
        self._said += 1
        self._speaker.say(text, dialog)
