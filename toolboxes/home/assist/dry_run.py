"""Ask Home Assistant what it would make of a sentence, without waiting long or often.

The command is meant for its own front end, so it may be missing, or answer in another shape.
"""

import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ovos_skill_agent.toolboxes.home.assist.templates import Template
from ovos_skill_agent.toolboxes.home.devices import Json
from ovos_skill_agent.toolboxes.home.link import HomeError, Link
from ovos_skill_agent.understanding.utterance import Utterance

_DEBUG = "conversation/agent/homeassistant/debug"
_KEPT_SECONDS = 5
"""The stage and the run read one utterance several times."""
_QUICK_SECONDS = 0.5
_LOST_SECONDS = 60
_MOST_MISSED = 2
_PLACED = ("name", "area", "floor")
_ODD_SHAPE = (LookupError, TypeError, AttributeError, ValueError)


@dataclass(frozen=True)
class Recognition:
    intent: str
    """Empty for a sentence trigger."""
    slots: Mapping[str, Any]
    targets: tuple[str, ...]
    template: Template
    is_the_owners: bool
    lacks_a_room: bool
    """Every word fits, and Home Assistant would only need to know where the speaker is."""


@dataclass(frozen=True, eq=False)
class _Asking:
    reply: Future[Any]
    sent: float = field(default_factory=time.monotonic)

    @property
    def age(self) -> float:
        return time.monotonic() - self.sent


class DryRun:
    def __init__(self) -> None:
        self.triggers: tuple[Template, ...] = ()
        self.has_intent_scripts = False
        """They are what most custom sentences run. Those sentences cannot be listed."""
        self._link: Link | None = None
        self._lock = threading.Lock()
        self._requests: dict[tuple[str, str], _Asking] = {}
        self._missed: set[_Asking] = set()
        """Those that were waited for in vain, since the last answer that came in time."""
        self._loaded: set[str] = set()
        self._refreshed = 0.0

    def refresh(self, link: Link) -> None:
        """Whenever the home is read anew. It waits for nothing."""
        with self._lock:
            is_new, self._link = link is not self._link, link
            self._refreshed = time.monotonic()
            if is_new:
                self._requests, self._missed, self._loaded = {}, set(), set()
        if is_new:
            link.send("conversation/prepare")
        link.send("conversation/sentences/list", self._take_triggers)
        link.send("get_config", self._take_config)

    def is_loaded(self, lang: str) -> bool:
        """Home Assistant loads a language's grammar with its first sentence."""
        return lang in self._loaded

    def match(self, text: str, lang: str, patience: float) -> Recognition | None:
        """`patience` counts from the first asking, however often a turn asks."""
        if not (request := self._request(text, lang)):
            return None
        others = self._missed - {request}
        is_slow = len(others) >= _MOST_MISSED or not all(one.reply.done() for one in others)
        try:
            result = request.reply.result(0 if is_slow else max(0, patience - request.age))
        except HomeError:
            return None
        except TimeoutError:
            self._missed = {request, *list(others)[:_MOST_MISSED]}
            return None
        if not is_slow:
            self._missed = set()
        return _match(result)

    def known(self, said: Utterance, lang: str) -> Recognition | None:
        """What it has answered already. Nothing is sent."""
        asked = (self._requests.get((text, lang)) for text in (said.said, said.text))
        replies = (one.reply for one in asked if one and one.reply.done())
        matches = (_match(one.result()) for one in replies if one.exception() is None)
        return next(filter(None, matches), None)

    def _request(self, text: str, lang: str) -> _Asking | None:
        with self._lock:
            kept = {key: one for key, one in self._requests.items() if one.age < _KEPT_SECONDS}
            self._requests = kept
            request = kept.get((text, lang))
            if request and (request.sent > self._refreshed or not request.reply.done()):
                return request
            self._missed = {one for one in self._missed if one.reply.done() or _is_due(one)}
            if not self._link or not all(one.reply.done() for one in self._missed):
                return None
            request = kept[text, lang] = _Asking(_send(self._link, text, lang))
        request.reply.add_done_callback(lambda _: self._answered(request, lang))
        return request

    def _answered(self, request: _Asking, lang: str) -> None:
        if request.reply.exception() is None and request.age < _QUICK_SECONDS:
            self._missed = set()
        with suppress(HomeError):
            if (found := _match(request.reply.result())) is None or found.intent:
                self._loaded.add(lang)

    def _take_triggers(self, result: Json) -> None:
        with suppress(*_ODD_SHAPE):
            self.triggers = tuple(map(Template, result["trigger_sentences"]))

    def _take_config(self, result: Json) -> None:
        with suppress(*_ODD_SHAPE):
            self.has_intent_scripts = "intent_script" in result["components"]


def match_now(link: Link, text: str, lang: str, seconds: float) -> Recognition | None:
    """For the moment of an act, when no earlier answer will do."""
    with suppress(HomeError, TimeoutError):
        return _match(_send(link, text, lang).result(seconds))
    return None


def _is_due(request: _Asking) -> bool:
    return request.age < _LOST_SECONDS


def _send(link: Link, text: str, lang: str) -> Future[Any]:
    return link.send(_DEBUG, sentences=[text], language=lang)


def _match(result: Json) -> Recognition | None:
    """Only where every word has its place. A fuzzy match takes "don't" for noise."""
    with suppress(*_ODD_SHAPE):
        (found,) = result["results"]
        if not found or found.get("unmatched_slots") or found.get("fuzzy_match"):
            return None
        slots = {name: one["value"] for name, one in found.get("details", {}).items()}
        if not found["sentence_template"] or not (
            found["match"] or slots.keys().isdisjoint(_PLACED)
        ):
            return None
        intent = "" if found.get("source") == "trigger" else str(found["intent"]["name"])
        is_the_owners = found.get("source") == "custom" or not intent.startswith("Hass")
        targets, template = tuple(found.get("targets", ())), Template(found["sentence_template"])
        return Recognition(intent, slots, targets, template, is_the_owners, not found["match"])
    return None
