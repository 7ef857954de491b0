"""A bus client that speaks the wire format itself.

It imports no OVOS, so it reads no configuration, keeps sessions apart from those of its process,
and sees the same frames on both channels.
"""

import contextlib
import json
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import websocket

PATIENCE = 60
"""Seconds after which a wait is taken to be a hang."""
SPEECH = ("speak", "ovos.utterance.speak")
PLAYBACK = "recognizer_loop:audio_output"


@dataclass(frozen=True)
class Frame:
    msg_type: str
    data: dict[str, Any] = field(default_factory=dict)
    context: dict[str, Any] = field(default_factory=dict)

    @property
    def session_id(self) -> str:
        session = self.context.get("session")
        return (isinstance(session, dict) and session.get("session_id")) or "default"

    @property
    def is_speech(self) -> bool:
        # The alpha channel sends each sentence again under the old topic, with this mark.
        return self.msg_type in SPEECH and not self.context.get("_namespace_compat_twin")


class Client:
    """Records every frame in `frames`. A `since` is an index into it, as `say` returns one."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.frames: list[Frame] = []
        self.sessions: dict[str, dict[str, Any]] = {}
        self._listeners: list[Callable[[Frame], object]] = []
        self._arrived = threading.Condition()
        self.connect()

    def connect(self) -> None:
        self._socket = websocket.create_connection(
            self.url, timeout=PATIENCE, http_no_proxy=["127.0.0.1"], skip_utf8_validation=True
        )
        self._socket.settimeout(None)
        threading.Thread(target=self._receive, args=(self._socket,), daemon=True).start()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.abort()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def listen(self, listener: Callable[[Frame], object]) -> None:
        """`listener` gets every later frame, in order, on the receiving thread."""
        self._listeners.append(listener)

    def emit(self, topic: str, data: dict | None = None, context: dict | None = None) -> int:
        since = len(self.frames)
        self._socket.send(json.dumps({"type": topic, "data": data or {}, "context": context or {}}))
        return since

    def context(self, session: str = "default", **fields: Any) -> dict[str, Any]:
        """A context with the session as last received, and `fields` on top."""
        # Core owns the default session; every other one lives in its client.
        known = {} if session == "default" else self.sessions.get(session, {})
        return {
            "source": "audio",
            "destination": "skills",
            "session": {**known, "session_id": session, **fields},
        }

    def say(
        self, utterance: str, session: str = "default", lang: str = "en-US", **fields: Any
    ) -> int:
        data = {"utterances": [utterance], "lang": lang}
        context = self.context(session, lang=lang, **fields)
        return self.emit("recognizer_loop:utterance", data, context)

    def ask(self, utterance: str, session: str | None = None, **fields: Any) -> str:
        """The first sentence in reply, by default in a new session."""
        session = session or uuid.uuid4().hex
        return self.wait_speech(session, since=self.say(utterance, session, **fields))[0]

    def request(
        self, topic: str, data: dict | None = None, reply: str = "", timeout: float = PATIENCE
    ) -> Frame:
        since = self.emit(topic, data)
        return self.wait_for(reply or f"{topic}.response", since=since, timeout=timeout)

    def messages(self, topic: str, session: str | None = None, since: int = 0) -> list[Frame]:
        return [
            frame
            for frame in self.frames[since:]
            if frame.msg_type == topic and session in (None, frame.session_id)
        ]

    def speech(self, session: str | None = None, since: int = 0) -> list[Frame]:
        return [
            frame
            for frame in self.frames[since:]
            if frame.is_speech and session in (None, frame.session_id)
        ]

    def spoken(self, session: str | None = None, since: int = 0) -> list[str]:
        return [frame.data["utterance"] for frame in self.speech(session, since)]

    def wait_for(
        self, topic: str, session: str | None = None, since: int = 0, timeout: float = PATIENCE
    ) -> Frame:
        self.wait_until(lambda: self.messages(topic, session, since), topic, timeout)
        return self.messages(topic, session, since)[0]

    def wait_speech(
        self, session: str = "default", count: int = 1, since: int = 0, timeout: float = PATIENCE
    ) -> list[str]:
        """All that was said, once that is at least `count` sentences."""
        awaited = f"{count} sentence(s) in session {session}"
        self.wait_until(lambda: len(self.speech(session, since)) >= count, awaited, timeout)
        return self.spoken(session, since)

    def wait_until(
        self, condition: Callable[[], object], awaited: str, timeout: float = PATIENCE
    ) -> None:
        with self._arrived:
            if not self._arrived.wait_for(condition, timeout):
                last = ", ".join(frame.msg_type for frame in self.frames[-12:])
                raise TimeoutError(f"no {awaited} within {timeout} s; last on the bus: {last}")

    def play_audio(self, seconds: float = 0) -> None:
        """Stands in for the audio service, as if each sentence took `seconds` to play."""

        def end(frame: Frame) -> None:
            with contextlib.suppress(OSError, websocket.WebSocketException):
                self.emit("recognizer_loop:audio_output_end", context=frame.context)

        def play(frame: Frame) -> None:
            if not frame.is_speech:
                return
            self.emit("recognizer_loop:audio_output_start", context=frame.context)
            if seconds:
                threading.Timer(seconds, end, [frame]).start()
            else:
                end(frame)

        self.listen(play)

    def _receive(self, socket: websocket.WebSocket) -> None:
        with contextlib.suppress(OSError, websocket.WebSocketException):
            while text := socket.recv():
                raw = json.loads(text)
                frame = Frame(raw["type"], raw.get("data") or {}, raw.get("context") or {})
                with self._arrived:
                    # A player's report only repeats the session that came with the sentence.
                    echo = frame.msg_type.startswith(PLAYBACK)
                    if isinstance(frame.context.get("session"), dict) and not echo:
                        self.sessions[frame.session_id] = frame.context["session"]
                    self.frames.append(frame)
                    self._arrived.notify_all()
                for listener in self._listeners:
                    listener(frame)
        socket.shutdown()
