"""Give back the signs that OVOS strips from both ends of an utterance, as in "-40" and "15%"."""

import json
import re
import string
import threading

from ovos_skill_agent.agent import limits

_TOPICS = ("recognizer_loop:utterance", "ovos.utterance.handle")
_TOPIC_WITHIN = 80
_KEPT = 256


class Transcripts:
    """The latest utterance of each session, as its client sent it."""

    def __init__(self) -> None:
        self._latest: dict[str, str] = {}
        self._lock = threading.Lock()

    def note(self, frame: str) -> None:
        """Takes every bus message as text, since core rewrites the one that handlers share."""
        if not any(topic in str(frame[:_TOPIC_WITHIN]) for topic in _TOPICS):
            return
        try:
            message = json.loads(frame)
            text = message["data"]["utterances"][0].strip()
            session = (message["context"].get("session") or {}).get("session_id") or "default"
        except (ValueError, LookupError, TypeError, AttributeError):
            return
        if message.get("type") in _TOPICS and len(text) <= limits.QUESTION_CHARS:
            with self._lock:
                self._latest.pop(str(session), None)
                self._latest[str(session)] = text
                if len(self._latest) > _KEPT:
                    del self._latest[next(iter(self._latest))]

    def restore(self, session: str, forms: list[str]) -> str | None:
        """The utterance with its signs, if it lost any and one of `forms` is what was left."""
        text = self._latest.get(session, "")
        bare = text.strip(string.punctuation).strip()
        if not bare or bare not in forms:
            return None
        before, _, after = text.partition(bare)
        # Without the marks that only punctuate, such as a closing "?" or an opening "...".
        opening = before if re.fullmatch(r"[-+$(]*\.?", before) else ""
        whole = opening + bare + re.sub(r"[\s.,:;?!]+$", "", after)
        return whole if whole != bare else None
