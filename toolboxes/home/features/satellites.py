"""OVOS's own speakers, which `rooms` names by their session or their site."""

from copy import deepcopy
from typing import Any

from ovos_skill_agent.agent.sessions import LOCAL_SESSION, UTTERANCES, session_id
from ovos_skill_agent.places import SKILL_ID


class Satellites:
    """HiveMind delivers by a peer's address, which only that peer's own messages tell."""

    def __init__(self, rooms: dict[str, str], bus: Any) -> None:
        self.rooms = {LOCAL_SESSION: "", **rooms} if bus is not None else {}
        self._bus = bus
        self._routes: dict[str, dict[str, Any]] = {LOCAL_SESSION: {}}
        self._topics = UTTERANCES if self.rooms.keys() - {LOCAL_SESSION} else ()
        for topic in self._topics:
            bus.on(topic, self._hear)

    def speak(self, names: list[str], text: str, lang: str) -> list[str]:
        """Gives those whose address is not known, and which may so have missed it."""
        from ovos_bus_client.message import Message

        routes: list[dict[str, Any]] = []
        for name in names:
            route = self._routes.get(name, {"session": {"session_id": name, "site_id": name}})
            routes += [route] * (route not in routes)  # its session and its site may both be named
        for route in routes:
            meta = {"skill": SKILL_ID}
            data = {"utterance": text, "expect_response": False, "lang": lang, "meta": meta}
            self._bus.emit(Message("speak", data, deepcopy(route) | {"skill_id": SKILL_ID}))
        return [one for one in names if one not in self._routes]

    def close(self) -> None:
        for topic in self._topics:
            self._bus.remove(topic, self._hear)

    def _hear(self, utterance: Any) -> None:
        own, session = session_id(utterance), utterance.context.get("session")
        site = session.get("site_id") if isinstance(session, dict) else None
        names = [one for one in self.rooms if one in (own, site) and one != LOCAL_SESSION]
        if not names or utterance.context.get("skill_id") == SKILL_ID:
            return
        route = {} if own == LOCAL_SESSION else deepcopy(utterance.reply("speak", {}).context)
        route.pop("utterance_id", None)  # core has closed that round by then
        self._routes |= dict.fromkeys(names, route)
