"""A live copy of the home, so that reading a request never waits for the network."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

from ovos_skill_agent.speech.phrases import locale_folder
from ovos_skill_agent.toolboxes.home.devices import GONE, EntityState, Home, Json, furnish
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.link import REPLY_SECONDS, HomeError, Link

log = logging.getLogger(__name__)

_REGISTRIES = ("device", "area", "floor")
_CHECK_SECONDS = 60
"""Finds a dead line, and the exposure of an unregistered entity, of which no event tells."""
_RETRY_SECONDS = 10
_PING_SECONDS = 3
_BURST_SECONDS = 1
_NAMING = ("friendly_name", "device_class", "hvac_modes")
Watcher = Callable[[str, EntityState, EntityState], None]
"""Gets an exposed entity's id, its old state and its new one."""


class Mirror:
    def __init__(self, url: str, token: str) -> None:
        self._url, self._token = url, token
        self._link: Link | None = None
        self._states: dict[str, EntityState] = {}
        self._view: tuple[Home, dict[str, Index]] = Home(), {}
        self._changed = threading.Condition()
        self._wanted, self._served = 1, 0
        self._urgent = self._closed = self._begun = False
        self.trouble = ""
        """Why the last attempt failed."""
        self.on_refresh: Callable[[Link], None] = lambda link: None
        """Called before the registries are read. It may send, and must not wait."""
        self._watchers: tuple[Watcher, ...] = ()

    @property
    def version(self) -> str:
        """Home Assistant's, while the link works."""
        return self._link.version if self._link and self._link.is_open else ""

    def begin(self) -> None:
        with self._changed:
            if not self._begun:
                self._begun = True
                threading.Thread(target=self._keep_up, name="home mirror", daemon=True).start()

    def index(self, lang: str) -> Index:
        """Of the home as it was last seen."""
        (home, indexes), folder = self._view, locale_folder(lang)
        if folder not in indexes:
            indexes[folder] = Index(home, folder)
        return indexes[folder]

    def link(self, timeout: float = REPLY_SECONDS) -> Link:
        """One that has just answered, with the copy up to date. A lost one is made anew."""
        self.begin()
        if (link := self._link) and link.is_open:
            # A frozen home keeps its links open, and acts on what they hold at the thaw. The answer
            # follows every earlier event, so the states are then of this moment.
            try:
                link.ask("ping", seconds=_PING_SECONDS)
            except HomeError:
                raise HomeError("down") from None
        with self._changed:
            if self._served == self._wanted and not (self._link and self._link.is_open):
                self._wanted += 1
            wanted = self._wanted
            self._urgent = self._served < wanted
            self._changed.notify_all()
            current = self._changed.wait_for(
                lambda: self._served >= wanted or self._closed, timeout
            )
            if not (current and self._link and self._link.is_open):
                raise HomeError(self.trouble or "down")
            return self._link

    def watch(self, watcher: Watcher) -> Callable[[], None]:
        """Gives what ends it. It is called on the link's thread, so it must not wait for the home.

        What changed while the link was down is told once it is back.
        """

        def end() -> None:
            with self._changed:
                self._watchers = tuple(one for one in self._watchers if one is not watcher)

        with self._changed:
            self._watchers += (watcher,)
        return end

    def wait_until(self, condition: Callable[[], bool], timeout: float) -> None:
        with self._changed:
            self._changed.wait_for(condition, timeout)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        if self._link:
            self._link.close()

    def _keep_up(self) -> None:
        while not self._closed:
            with self._changed:
                wanted, self._urgent = self._wanted, False
            trouble = self._attempt()
            if trouble and trouble != self.trouble and not self._closed:
                log.warning("Home Assistant cannot be used (%s); run ovos-agent doctor", trouble)
            with self._changed:
                self.trouble, self._served = trouble, wanted
                self._changed.notify_all()
                self._rest()
        self.close()

    def _rest(self) -> None:
        def is_needed() -> bool:
            return self._urgent or self._closed

        if self.trouble:
            # Home Assistant may ban an address that keeps failing to log in.
            hopeless = self.trouble in ("refused", "not_admin")
            self._served = self._served if self._urgent else self._wanted
            self._changed.wait_for(is_needed, None if hopeless else _RETRY_SECONDS)
            return
        self._changed.wait_for(lambda: self._wanted > self._served or self._closed, _CHECK_SECONDS)
        self._changed.wait_for(is_needed, _BURST_SECONDS)

    def _attempt(self) -> str:
        try:
            if not (self._link and self._link.is_open):
                self._link = Link(self._url, self._token, self._on_event, self._want)
                for event in (f"{name}_registry_updated" for name in ("entity", *_REGISTRIES)):
                    self._link.ask("subscribe_events", event_type=event)
                for event in ("core_config_updated", "state_changed"):
                    self._link.ask("subscribe_events", event_type=event)
                self._link.ask("get_states", self._take_states)
            self._read_registries(self._link)
            return ""
        except HomeError as error:
            cause = {"lost": "down", "rejected": "starting"}.get(error.cause, error.cause)
        except (LookupError, TypeError, AttributeError):
            cause = "not_a_home"
        if self._link:
            self._link.close()
        return cause

    def _read_registries(self, link: Link) -> None:
        self.on_refresh(link)
        exposure = link.ask("homeassistant/expose_entity/list")["exposed_entities"]
        exposed = [name for name, to in exposure.items() if to.get("conversation")]
        entries = link.ask("config/entity_registry/get_entries", entity_ids=exposed)
        registries = [link.ask(f"config/{name}_registry/list") for name in _REGISTRIES]
        home = furnish(entries, self._states, *registries)
        config = link.ask("get_config")
        home = replace(
            home,
            scale="fahrenheit" if config["unit_system"]["temperature"] == "°F" else "celsius",
            position=(config["latitude"], config["longitude"]),
        )
        known, indexes = self._view
        if home != known:
            self._view = home, {lang: Index(home, lang) for lang in list(indexes)}

    def _take_states(self, states: Sequence[Json]) -> None:
        fresh = {one["entity_id"]: _state(one) for one in states}
        known = dict(self._states)
        self._states.update(fresh)
        for entity_id in self._states.keys() - fresh.keys():
            del self._states[entity_id]
        for entity_id in self._view[0].devices:
            self._tell(entity_id, known.get(entity_id, GONE))

    def _tell(self, entity_id: str, old: EntityState) -> None:
        new = self._states.get(entity_id, GONE)
        for watcher in self._watchers if new != old else ():
            try:
                watcher(entity_id, old, new)
            except Exception:
                log.exception("A watcher of the home failed")

    def _on_event(self, event: Json) -> None:
        if event["event_type"] != "state_changed":
            self._want()
            return
        entity_id, new = event["data"]["entity_id"], event["data"]["new_state"]
        old = self._states.get(entity_id)
        if new:
            self._states[entity_id] = _state(new)
        else:
            self._states.pop(entity_id, None)
        if entity_id in self._view[0].devices:
            self._tell(entity_id, old or GONE)
        if not old or not new:
            self._want()
        elif entity_id in self._view[0].devices:
            with self._changed:
                self._wanted += any(
                    old.attributes.get(key) != new["attributes"].get(key) for key in _NAMING
                )
                self._changed.notify_all()

    def _want(self) -> None:
        with self._changed:
            self._wanted += 1
            self._changed.notify_all()


def _state(given: Json) -> EntityState:
    return EntityState(given["state"], given["attributes"], given.get("last_changed", ""))
