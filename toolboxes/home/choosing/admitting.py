"""Which options a request admits. Code rules out what its words contradict."""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

from ovos_skill_agent.agent.menus import Chooser
from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.choosing.options import (
    NOTHING,
    OF_A_DEVICE,
    OPTIONS,
    QUESTION,
    Way,
)
from ovos_skill_agent.toolboxes.home.choosing.shortlist import (
    as_meant,
    by_meaning,
    by_words,
    keys_said,
)
from ovos_skill_agent.toolboxes.home.labels import label
from ovos_skill_agent.toolboxes.home.reader import RequestReader
from ovos_skill_agent.toolboxes.home.services import domains_for
from ovos_skill_agent.toolboxes.home.words import ASPECT, KIND, NAME, has
from ovos_skill_agent.understanding.clauses import Mood

_WITH_AN_OPTION = {"light", "fan", "climate", "vacuum", "media_player", "lock", "todo"}
_WAYS_IN = ("*door", "*gate", "*window")
_SHOWN, _NEAR, _VERY_NEAR, _AS_NEAR = 3, 0.3, 0.55, 0.05
_SIDES = (
    ("turn_on", ("turn_on", "on")),
    ("turn_off", ("turn_off", "off", "out")),
    ("increase", ("brighten", "brighter", "raise", "warmer", "louder", "faster", "up")),
    ("decrease", ("dim", "dimmer", "lower", "cooler", "quieter", "slower", "down")),
    ("start", ("turn_on", "on", "start")),
    ("stop", ("turn_off", "off", "stop")),
    ("open", ("open", "unlock")),
    ("close", ("close", "lock")),
    ("unlock", ("open", "unlock")),
    ("lock", ("close", "lock")),
)
"""In pairs of opposites: an action, and the classes of the words that ask for it."""
_ADJUSTING = ("dim", "brighten", "lower", "raise", "dimmer", "brighter")
_NOUNS = {way.noun for ways in OPTIONS.values() for way in ways}


class OfADevice(NamedTuple):
    action: str
    entity_id: str
    name: str
    is_near: bool
    """In meaning, as "lawn irrigation" is to "water the grass"."""


class AdmittedOptions:
    def __init__(self, reader: RequestReader, chooser: Chooser) -> None:
        self._reader, self._index, self._chooser = reader, reader.index, chooser
        said = reader.utterance
        orders = [one.span for one in said.clauses if one.mood is not Mood.remark]
        self._ordering = [
            t for t in as_meant(reader.terms) if any(a <= t.span[0] < b for a, b in orders)
        ]
        """Only in an order do the words tell the way: "it's getting darker" asks for more light."""
        self.devices = self._devices()
        self.kinds = self._kinds()

    @property
    def options(self) -> list[str]:
        return [*self.kinds, *self.devices, QUESTION, NOTHING]

    @property
    def text(self) -> str:
        """All that the model reads anew."""
        names = ", ".join(dict.fromkeys(one.name for one in self.devices.values()))
        return self._reader.utterance.text + f"\n(+ {names})" * bool(names)

    def is_worded(self, option: str) -> bool:
        """Whether the order has a word for the device, so that only the action was left to pick."""
        keys, index = {one.key for one in self._ordering if one.has(NAME)}, self._index
        if device := self.devices.get(option):
            return any(form & keys - index.place_keys for form in index.names[device.entity_id])
        return any(self._shares_devices(way, keys) for way in self.kinds.get(option, ()))

    def has_its_verb(self, action: str) -> bool:
        return any(action == own and has(self._ordering, *words) for own, words in _SIDES)

    def _kinds(self) -> Mapping[str, tuple[Way, ...]]:
        nouns = {one.key for one in self._ordering if one.has(NAME) and one.key[0] == KIND}
        nouns &= {*_NOUNS, "*lamp", "*curtain", "*speaker"}
        keys = {one.key for one in self._ordering}
        names = (form for one in self.devices.values() for form in self._index.names[one.entity_id])
        is_named = any(form <= keys and form - self._index.place_keys for form in names)
        is_open = not (nouns or is_named) or has(self._ordering, "thing", "except")
        return {
            option: ways
            for option, ways in OPTIONS.items()
            if not self._is_opposed(ways[0].action)
            and (is_open or any(self._shares_devices(one, nouns) for one in ways))
        }

    def _shares_devices(self, way: Way, keys: set[str]) -> bool:
        own, kinds = self._index.by_key.get(way.noun, set()), self._index.kinds
        nouns = {one for one in keys if one[0] == KIND}
        return way.noun in nouns or any({way.noun} <= kinds[d] and kinds[d] & nouns for d in own)

    def _is_opposed(self, action: str) -> bool:
        terms = self._ordering
        if action in ("turn_on", "turn_off") and has(terms, *_ADJUSTING):
            return not self.has_its_verb(action)
        if action == "mute" and has(terms, "bit") and not has(terms, "mute"):
            return True
        # Within an order, "on" may well be that of "the lamp on the desk".
        sure = [one for one in terms if not one.has("on") or one in (terms[0], terms[-1])]
        return any(
            action == own and has(sure, *_SIDES[at ^ 1][1]) and not has(terms, *words)
            for at, (own, words) in enumerate(_SIDES)
        )

    def _devices(self) -> dict[str, OfADevice]:
        """Those that only their name tells apart, as plugs and scenes."""
        index, reader = self._index, self._reader
        able = {one: domains_for(one, Amount()) for ways in OF_A_DEVICE.values() for one in ways}
        domains = set().union(*able.values())
        acting = {one for domain in domains for one in index.by_domain.get(domain, ())}
        among = {one for one in acting if index.home.devices[one].domain not in _WITH_AN_OPTION}
        among -= index.by_key.get("*blind", set())
        keys = keys_said(reader.terms, index)
        telling = {one for one in keys - index.place_keys if one[0] not in (KIND, ASPECT)}
        worded = by_words(keys, by_words(telling, among, index).keys(), index)
        # A name that is shown in vain makes the model think that the home has nothing better.
        first = by_words(keys, acting, index) + worded + worded
        first.update(among)
        near = by_meaning(reader.utterance.text, acting, first, index, self._chooser)
        least = max([*near.values(), _NEAR + _AS_NEAR]) - _AS_NEAR
        # The embedder finds a door near to any room, and none is to be opened on that.
        guessed = among.difference(*(index.by_key.get(one, ()) for one in _WAYS_IN))
        fitting = [one for one in near if worded[one] or one in guessed and near[one] >= least]
        room = index.by_place.get(reader.scene.room, set())
        fitting.sort(key=lambda one: (-worded[one], -round(near[one], 2), one not in room))
        named: dict[str, OfADevice] = {}
        for device in (index.home.devices[one] for one in fitting[:_SHOWN]):
            name = label(device.names[0], index.lang).lower()
            # The model may as well repeat the speaker's word for it: "the tree".
            said = [one.text for one in reader.terms if one.key in telling]
            said = [one for one in said if one in name.split()]
            for (verb, actions), word in product(OF_A_DEVICE.items(), (name, *said)):
                action = next((one for one in actions if device.domain in able[one]), "")
                if action and not self._is_opposed(actions[0]):
                    option = OfADevice(action, device.id, name, near[device.id] >= _VERY_NEAR)
                    named.setdefault(f"{verb} {word}", option)
        return {option: one for option, one in named.items() if option not in OPTIONS}
