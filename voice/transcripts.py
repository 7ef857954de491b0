"""Utterances and stops as they reached the bus. Core passes them on late, reordered and changed."""

import json
import re
import string
import threading
import time
from dataclasses import dataclass

from ovos_bus_client.message import Message

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.sessions import (
    LOCAL_SESSION,
    NAMELESS,
    UTTERANCES,
    Sessions,
    session_id,
)
from ovos_skill_agent.places import SKILL_ID

PASSED_ON = f"{SKILL_ID}.passed_on"
"""Marks an utterance that this skill has given back to core."""
_CORE_STOP = ("stop.openvoiceos", "ovos-stop-pipeline-plugin")
_STOPS = (
    *("mycroft.stop", "ovos.stop", "stop:global", "ovos-stop-pipeline-plugin:global_stop"),
    *("stop:skill", f"{SKILL_ID}.stop", f"{SKILL_ID}:stop"),
)
_TOPIC = re.compile("|".join(re.escape(f'"{topic}"') for topic in (*UTTERANCES, *_STOPS)))
_TOPIC_WITHIN = 80
_KEPT = 8
_KEPT_SECONDS = 120


def forms_of(message: Message) -> list[str]:
    forms = message.data.get("utterances")
    return [form for form in forms if isinstance(form, str)] if isinstance(forms, list) else []


@dataclass(frozen=True)
class Arrival:
    text: str
    at: float

    @property
    def bare(self) -> str:
        return self.text.strip(string.punctuation).strip()

    @property
    def with_signs(self) -> str | None:
        """The utterance, if OVOS strips signs from its ends, as in "-40" and "15%"."""
        if not (bare := self.bare):
            return None
        before, _, after = self.text.partition(bare)
        # Without the marks that only punctuate, such as a closing "?" or an opening "...".
        opening = before if re.fullmatch(r"[-+$(]*\.?", before) else ""
        whole = opening + bare + re.sub(r"[\s.,:;?!]+$", "", after)
        return whole if whole != bare else None


class Transcripts:
    """Each session's latest utterances that core has not given to this skill."""

    def __init__(self) -> None:
        self.legible = False
        """Stays false on a bus whose messages are encrypted."""
        self._arrivals: Sessions[list[Arrival]] = Sessions(_KEPT_SECONDS)
        self._lock = threading.Lock()

    def note(self, frame: str) -> tuple[Message, float] | None:
        """Takes every bus message as text, since core rewrites the one that handlers share.

        Gives an utterance, or a stop for this skill, with the moment of its cause.
        """
        now = time.monotonic()
        if not _TOPIC.search(str(frame[:_TOPIC_WITHIN])):
            return None
        try:
            raw = json.loads(frame)
            message = Message(raw["type"], dict(raw["data"] or {}), dict(raw["context"] or {}))
        except (ValueError, LookupError, TypeError):
            return None
        if message.msg_type in _STOPS:
            return self._stop(message, now)
        text = "".join(forms_of(message)[:1]).strip()
        said = message.msg_type in UTTERANCES and PASSED_ON not in message.context
        if not said or len(text) > limits.QUESTION_CHARS:
            return None
        with self._lock:
            earlier = self._arrivals.get(session_id(message)) or []
            self._arrivals.put(session_id(message), [*earlier, Arrival(text, now)][-_KEPT:])
        self.legible = True
        return message, now

    def mark_if_nameless(self, message: Message) -> None:
        """The alpha channel passes such an utterance on as the device's own."""
        forms = forms_of(message)
        if session_id(message) == LOCAL_SESSION and (nameless := self.find(NAMELESS, forms)):
            own = self.find(LOCAL_SESSION, forms)
            if not own or own.at < nameless.at:
                message.context[NAMELESS] = True

    def find(self, session: str, forms: list[str], *, take: bool = False) -> Arrival | None:
        """The latest of which one of `forms` is what core left. Older ones may have gone astray."""
        with self._lock:
            arrivals = self._arrivals.get(session) or []
            for arrival in reversed(arrivals):
                if arrival.bare in forms or arrival.text in forms:
                    if take:
                        arrivals.remove(arrival)
                    return arrival
        return None

    def last_before(self, session: str, at: float) -> float:
        """When the session last said something that went to another skill."""
        with self._lock:
            arrivals = self._arrivals.get(session) or []
            return max((one.at for one in arrivals if one.at < at), default=0.0)

    def _stop(self, message: Message, now: float) -> tuple[Message, float] | None:
        if message.msg_type == "stop:skill" and message.data.get("skill_id") != SKILL_ID:
            return None
        if not any(message.context.get(key) in _CORE_STOP for key in ("skill_id", "pipeline_id")):
            return message, now
        # Of core's messages for one spoken stop, only the first tells the words.
        if not (forms := forms_of(message)):
            return None
        arrival = self.find(session_id(message), forms, take=True)
        return message, arrival.at if arrival else now
