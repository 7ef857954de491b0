"""Of the devices that a phrase fits, those that it means: by its number, and by the room."""

from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.kinds.heat import OTHER_USE
from ovos_skill_agent.toolboxes.home.orders import LOOK, Phrase, Scene, Targets
from ovos_skill_agent.toolboxes.home.preferences import (
    of_one_name,
    the_main_thermostat,
    without_their_plugs,
)
from ovos_skill_agent.toolboxes.home.words import KIND, NAME, Tagged

_BROAD = frozenset({"*light", "*cover", "*player", "*media", "*thermostat", "*door", "*list"})
_LOOSE = ("*light", "*lamp", "*blind", "*curtain")
"""Their rows hold words for different things. Those of a TV or a fan hold mere synonyms."""
_RIVALS = {"*blind": "*curtain", "*curtain": "*blind"}
_CLASSES = {"curtain": "*curtain", **dict.fromkeys(("blind", "shade", "shutter"), "*blind")}
OF_A_ROOM = frozenset({"*light", "*blind", "*curtain", "*cover", "*window"})


class Narrowing:
    def __init__(self, index: Index, scene: Scene, action: str) -> None:
        self._index, self._scene, self._action = index, scene, action
        self._devices = index.home.devices

    def narrowed(self, able: set[str], phrase: Phrase, everywhere: bool) -> set[str] | Targets:
        index, keys, nouns = self._index, phrase.keys, phrase.nouns
        telling = keys - {one.key for one in nouns}
        things = nouns or [one for one in phrase.words if one.key not in index.place_keys]
        plural, mass = any(one.plural for one in things), any(one.mass for one in nouns)
        # "The light" is all that a room has, and "the desk light" is one.
        mass &= telling <= index.place_keys or (
            "*light" not in keys and len(self._index.areas(able)) < 2
        )
        inside = self._index.in_places(keys)
        if inside is not None and not everywhere:
            # With a bedroom and a guest bedroom, "bedroom" is the first.
            called = {one for one in able if any(telling <= f <= keys for f in index.names[one])}
            able = able & inside | called or able
        spelt = self._by_its_word(able, nouns[-1]) if nouns else set()
        able = spelt or able
        if keys - index.place_keys == {"*tv"}:
            able = without_their_plugs(able, index)
        here = able & index.by_place.get(self._scene.room, set())
        if self._scene.room and not everywhere and not telling:
            for key in keys & _RIVALS.keys():
                # "The curtains" may be loosely said of this room's blind, or be those next door.
                own, rivals = self._with_word(able, key), self._with_word(here, _RIVALS[key])
                if own and here and here <= rivals - own:
                    return Targets(trouble="which", choices=tuple(sorted(here | own)))
            if here and not (plural and not keys.isdisjoint(("*door", "*lock"))):
                able = here
            elif "*light" in keys and not (spelt or self._action == LOOK or self._scene.among):
                return Targets(trouble="none")
        for key in {one.key for one in nouns if one.key[0] == KIND} - _BROAD:
            if key in _RIVALS:
                rivals = self._with_word(able, _RIVALS[key]) | {
                    one for one in able if _CLASSES.get(self._devices[one].device_class, key) != key
                }
                able = able - (rivals - self._with_word(able, key)) or able
            if (key == "*lamp" and not phrase.has("a")) or not (plural or mass or everywhere):
                called = self._with_word(able, key)
                able = called if len(called) > plural else able
        if everywhere:
            return able
        named = {one for one in able if self._index.is_named(one, keys)}
        if not (nouns or named) and all(one.startswith("light.") for one in able):
            plural |= any(one.has(NAME) and one.text.endswith("s") for one in things)  # "TV Spots"
        if plural:
            # A name that is only "Lights" does not stand for the others of its place.
            named = {
                one for one in named if any(f <= keys and f & telling for f in index.names[one])
            }
            named = set() if phrase.has("in") else named & index.plurals
        elif mass and (phrase.has("in") or (not telling and (here or len(named) > 1))):
            named = set()
        if named:
            sizes = {one: max(len(f) for f in index.names[one] if f <= keys) for one in named}
            able = {one for one in named if sizes[one] == max(sizes.values())}
        elif plural or mass:
            is_vague = inside is None and (not nouns or not telling or telling & index.place_keys)
            spread = is_vague and len(self._index.areas(able)) > 1
            if not spread or self._action == LOOK or self._action == "lock":
                return able
        if len(able) > 1:
            able = self._likeliest(able, here, phrase)
        is_few = self._action == LOOK and len(able) <= 4 and not self._are_lists(able)
        if len(able) == 1 or is_few or self._are_twin_lights(able):
            return able
        return Targets(trouble="which", choices=tuple(sorted(able)), is_plural=plural or mass)

    def _by_its_word(self, able: set[str], noun: Tagged) -> set[str]:
        """ "Los focos" are "Foco 1" and "Foco 2", if there are such, and else any lights."""
        index, word = self._index, stem(noun.text, self._index.lang)
        spelt = able & index.by_noun.get(word, set())
        if noun.key == "*heating" and noun.mass:  # is no fan heater on a plug
            return spelt | (able & index.by_domain.get("climate", set()))
        if noun.key not in _LOOSE or word in index.words.general:
            return set()
        names = (index.names[one][0] - {noun.key} for one in spelt)
        return spelt if any(all(map(str.isdecimal, one)) for one in names) else set()

    def _likeliest(self, able: set[str], here: set[str], phrase: Phrase) -> set[str]:
        keys = phrase.keys
        if len(self._scene.last) == 1:
            able = able & set(self._scene.last) or able  # "the list" that was just spoken of
        able = able & here or able
        able = of_one_name(able, self._action, self._index)
        if any(
            one.key == "*thermostat" and (one.text or self._action == "increase")
            for one in phrase.nouns
        ):  # a unit that only cools is "the AC"
            able = able & self._index.by_key.get("*heating", set()) or able
        for use, other in OTHER_USE.items():
            able = self._unless(able, other) if f"*{use}ing" in keys else able
        able = self._unless(able, "closed") if self._action == "close" else able
        if keys <= {"*thermostat", "*heating", "@temperature"} and self._action != LOOK:
            able = the_main_thermostat(able, self._index)
        if self._action == LOOK and "@temperature" in keys:
            indoors = able - self._index.by_key.get("=outside", set())
            able = (indoors if "=outside" not in keys else able) or able
        are_players = all(one.startswith("media_player.") for one in able)
        if are_players and self._action not in ("turn_on", "turn_off"):
            wanted = "paused" if self._action == "start" else "playing"
            states = self._index.home.state
            able = {one for one in able if states(self._devices[one]).value == wanted} or able
        return able

    def _unless(self, ids: set[str], state: str) -> set[str]:
        states = self._index.home.state
        return {one for one in ids if states(self._devices[one]).value != state} or ids

    def _with_word(self, ids: set[str], key: str) -> set[str]:
        return {one for one in ids if any(key in form for form in self._index.names[one])}

    def _are_twin_lights(self, ids: set[str]) -> bool:
        """No question could tell them apart."""
        kinds = {
            (one.domain, one.names[0], one.area) for one in map(self._devices.__getitem__, ids)
        }
        return len(kinds) == 1 and kinds.pop()[0] == "light"

    def _are_lists(self, ids: set[str]) -> bool:
        return all(self._devices[one].domain == "todo" for one in ids)
