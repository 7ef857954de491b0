"""Say how a plan ended: at once where it was asked for, or when somebody next speaks."""

import logging
import threading
from contextlib import suppress
from copy import deepcopy
from typing import Any

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.sessions import LOCAL_SESSION, session_id
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.places import SKILL_ID
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.sentences import SentenceStream
from ovos_skill_agent.toolboxes.later.clock import DeviceClock
from ovos_skill_agent.toolboxes.later.store import REPORTS, RUNNING, PlanReport, PlanStore
from ovos_skill_agent.toolboxes.later.wording import say_report

log = logging.getLogger(__name__)

_AT_A_TIME = 3


class Teller:
    def __init__(self, store: PlanStore, bus: Any, clock: DeviceClock) -> None:
        self.troubles: dict[str, str] = {}
        """What keeps plans from running, for the status, by the dialog that tells of it."""
        self._store, self._bus, self._clock = store, bus, clock
        self._lock = threading.Lock()
        self._told: set[object] = set()
        """Kept here as well, since the disk may be full."""

    def note(self, trouble: str, text: str) -> None:
        """Without a text, it has passed."""
        if not text:
            self.troubles.pop(trouble, None)
            self._told.discard(trouble)
        elif text != self.troubles.get(trouble):
            self.troubles[trouble] = text
            log.error("Plans: %s", text)

    def tell(self, report: PlanReport, route: dict[str, Any] | None = None) -> None:
        call, route = report.call, report.call.route if route is None else route
        is_heard = self._bus is not None and (route is not None or call.session == LOCAL_SESSION)
        if is_heard and self._is_new((report.id, report.state)):
            said = say_report(report, self._clock.read(), call.lang)
            self._speak(report.state, said, call.lang, route or {})
            with self._lock:  # a standing plan may tell of things for years
                old = (one for one in self._told if isinstance(one, tuple))
                self._told -= {one for one in old if 0 < one[0] < report.id - 10 * REPORTS}
            with suppress(ToolError):
                self._store.settle(report, report.state, report.text, is_told=True)

    def catch_up(self, utterance: Any) -> None:
        """Somebody is awake, unless the words are the skill's own."""
        if utterance.context.get("skill_id") == SKILL_ID:
            return
        session, route = session_id(utterance), utterance.reply("speak", {}).context
        with suppress(ToolError):
            untold = [one for one in self._store.reports() if not one.is_told]
            ended = [one for one in untold if one.state not in (RUNNING, "result")]
            theirs = [one for one in ended if session in (LOCAL_SESSION, one.call.session)]
            for report in theirs[:_AT_A_TIME]:
                self.tell(report, route)
        lang = str(utterance.data.get("lang") or Asker.lang)
        for name in filter(self._is_new, list(self.troubles)):
            self._speak(name, phrase(lang, f"later_{name}"), lang, route)

    def _is_new(self, key: object) -> bool:
        with self._lock:
            is_new = key not in self._told
            self._told.add(key)
        return is_new

    def _speak(self, dialog: str, text: str, lang: str, route: dict[str, Any]) -> None:
        stream = SentenceStream(lang)
        said = " ".join([*stream.feed(text), *stream.flush()])
        meta = {"skill": SKILL_ID, "dialog": f"later_{dialog}"}
        data = {"utterance": said, "expect_response": False, "lang": lang, "meta": meta}
        self._bus.emit(bus_message("speak", data, route))


def bus_message(topic: str, data: dict[str, Any], route: dict[str, Any]) -> Any:
    from ovos_bus_client.message import Message

    return Message(topic, data, deepcopy(route) | {"skill_id": SKILL_ID})
