"""Say how a plan ended: at once where it was asked for, or when somebody next speaks."""

import threading
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.places import SKILL_ID
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.sentences import SentenceStream
from ovos_skill_agent.toolboxes.later.clock import DeviceClock
from ovos_skill_agent.toolboxes.later.store import OWN_SESSION, RUNNING, PlanReport, PlanStore
from ovos_skill_agent.toolboxes.later.wording import say_report

UTTERANCES = ("recognizer_loop:utterance", "ovos.utterance.handle")
_AT_A_TIME = 3


class Teller:
    def __init__(self, store: PlanStore, bus: Any, clock: DeviceClock) -> None:
        self._store, self._bus, self._clock = store, bus, clock
        self._lock = threading.Lock()
        self._told: set[object] = set()
        """Kept here as well, since the disk may be full."""

    def tell(self, report: PlanReport) -> None:
        call = report.call
        if self._bus is not None and (call.route is not None or call.session == OWN_SESSION):
            self._report(report, call.route or {})

    def catch_up(self, asker: Asker, route: dict[str, Any], troubles: list[str]) -> None:
        """Somebody is awake. Each trouble of the runner is said once, until it has passed."""
        with suppress(ToolError):
            untold = [one for one in self._store.reports() if not one.is_told]
            ended = [one for one in untold if one.state not in (RUNNING, "result")]
            theirs = [one for one in ended if asker.session in (OWN_SESSION, one.call.session)]
            for report in theirs[:_AT_A_TIME]:
                self._report(report, route)
        for name in troubles:
            if not asker.remote and self._is_new(name):
                self._speak(name, phrase(asker.lang, f"later_{name}"), asker.lang, route)

    def forget(self, trouble: str) -> None:
        self._told.discard(trouble)

    def _report(self, report: PlanReport, route: dict[str, Any]) -> None:
        if self._is_new((report.id, report.state)):
            lang = report.call.lang
            self._speak(report.state, say_report(report, self._clock.read(), lang), lang, route)
            with suppress(ToolError):
                if report.state == "result":
                    self._store.drop([report])
                else:
                    self._store.settle(replace(report, is_told=True))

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
