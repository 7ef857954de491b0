"""A conversation with the skill in the terminal: its sentences on stdout, all else on stderr."""

import sys
import time

from harness.client import Client, Frame
from harness.console import tell
from harness.ovos import SKILL_ID

TURN_DONE = f"{SKILL_ID}.turn.done"
TAKEN = "ovos.utterance.handled", "stop:skill"
UNMATCHED = "complete_intent_failure"
FILLERS = {"one_moment", "still_working", "model_loading"}
PROMPT = "> "


class Terminal:
    def __init__(self, client: Client) -> None:
        self.failed = False
        self._client = client
        self._since = 0
        self._prompting = False
        client.play_audio()
        client.listen(self._show)

    def ask(self, text: str) -> None:
        """One request. A question about it is put to the terminal; without one, it gets a no."""
        self._say(text)
        while self._wait_for_floor():
            if sys.stdin.isatty():
                self._prompt()
                self._say(sys.stdin.readline().strip() or "no")
            else:
                tell("There is no terminal to ask, so the answer is no.")
                self._say("no")

    def converse(self) -> None:
        self._prompting = typed = sys.stdin.isatty()
        if typed:
            tell('Ask anything. "stop" interrupts an answer, and Ctrl-D ends.')
            self._prompt()
        for text in map(str.strip, sys.stdin):
            # A person may interrupt. Lines from a pipe wait their turn, all but "stop".
            if not typed and text.lower() != "stop":
                self._wait_for_floor()
            if text:
                self._say(text)
            elif typed:
                self._prompt()
        while not typed and self._wait_for_floor():
            self._say("no")

    def status(self) -> dict:
        return self._client.request(f"{SKILL_ID}.status").data

    def _say(self, text: str) -> None:
        self._since = self._client.say(text)
        # Core matches utterances side by side, so a "stop" could overtake what it is to stop.
        self._client.wait_until(self._was_taken, "reaction to the utterance")

    def _was_taken(self) -> bool:
        return any(frame.msg_type in TAKEN for frame in self._client.frames[self._since :])

    def _wait_for_floor(self) -> bool:
        """Waits until it is the user's turn to speak. True if the skill waits for a reply."""
        while self.status()["turns"]:
            if any(map(_awaits_reply, self._client.speech(since=self._since))):
                return True
            time.sleep(0.1)
        # The turn's last message may follow the count by a moment.
        time.sleep(0.1)
        return False

    def _show(self, frame: Frame) -> None:
        if frame.is_speech:
            if _dialog(frame) in FILLERS:
                tell(f"({frame.data['utterance']})")
            else:
                print(frame.data["utterance"], flush=True)
        elif frame.msg_type == TURN_DONE:
            self.failed |= frame.data["outcome"] == "failed"
            if frame.data["tools"]:
                tell(f"(tools: {', '.join(frame.data['tools'])})")
        elif frame.msg_type == UNMATCHED:
            self.failed = True
            tell("No skill took that.")
        floor = frame.msg_type in (TURN_DONE, UNMATCHED) or _awaits_reply(frame)
        if self._prompting and floor:
            self._prompt()

    def _prompt(self) -> None:
        print(PROMPT, end="", file=sys.stderr, flush=True)


def _dialog(frame: Frame) -> str | None:
    return frame.data.get("meta", {}).get("dialog")


def _awaits_reply(frame: Frame) -> bool:
    return frame.is_speech and _dialog(frame) in ("confirm", "offer_more")
