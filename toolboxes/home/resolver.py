"""From the words of a target to the devices that they fit. Every word must fit."""

from collections.abc import Collection, Sequence

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.index import Index, Keys
from ovos_skill_agent.toolboxes.home.kinds import kind_of
from ovos_skill_agent.toolboxes.home.narrowing import OF_A_ROOM, Narrowing
from ovos_skill_agent.toolboxes.home.orders import (
    LOOK,
    Phrase,
    Scene,
    Targets,
    phrases_of,
    with_all_shared,
)
from ovos_skill_agent.toolboxes.home.preferences import (
    AIR,
    is_an_appliance,
    of_the_air,
)
from ovos_skill_agent.toolboxes.home.services import domains_for
from ovos_skill_agent.toolboxes.home.steps import ADJUSTMENTS, LIST_ACTIONS
from ovos_skill_agent.toolboxes.home.words import (
    ASPECT,
    KIND,
    NAME,
    Tagged,
)

_BY_ASPECT = {
    "brightness": "*light", "color": "*light", "temperature": "*thermostat", "volume": "*player",
    "speed": "*fan", "position": "*cover", "tilt": "*cover", "humidity": "@humidity",
}  # fmt: skip
_BY_ACTION = {
    **dict.fromkeys(("turn_on", "turn_off", "toggle"), "*light"),
    **dict.fromkeys(("open", "close"), "*cover"),
    **dict.fromkeys(("lock", "unlock"), "*lock"),
    **dict.fromkeys(("pause", "next", "previous", "mute", "unmute"), "*player"),
    **dict.fromkeys(LIST_ACTIONS, "*list"),
    **dict.fromkeys(("arm", "disarm"), "*alarm"),
    "dock": "*vacuum",
}


class Resolver:
    def __init__(
        self, index: Index, scene: Scene, action: str, amount: Amount, domains: Collection[str]
    ) -> None:
        self._index, self._scene, self._action, self._amount = index, scene, action, amount
        self._devices, self._narrowing = index.home.devices, Narrowing(index, scene, action)
        self._domains = domains if action == LOOK else domains_for(action, amount)

    def resolve(self, words: Sequence[Tagged]) -> Targets:
        """`words` have one class each."""
        cut = next((at for at, word in enumerate(words) if word.has("except")), len(words))
        phrases, left_out = (
            with_all_shared(phrases_of(words[:cut])) or [Phrase()],
            phrases_of(words[cut + 1 :]),
        )
        if cut < len(words) and not left_out:
            return Targets(trouble="none")
        keys = frozenset().union(*(one.keys for one in phrases))
        spared = [self._spared(phrase) for phrase in left_out]
        if not all(spared):
            return Targets(trouble="none", keys=keys)
        found = [self._around(one, phrases, set().union(*spared)) for one in phrases]
        ids = tuple(dict.fromkeys(each for one in found for each in one.ids))
        if spared or ids[1:] or phrases[0].has("any"):
            ids = self._ungrouped(ids, set().union(*spared))
        troubled = [one for one in found if one.trouble]
        if not troubled:
            passed = tuple(each for one in found for each in one.left_out if each not in ids)
            return Targets(ids, "" if ids else "none", keys=keys, left_out=passed)
        first = min(troubled, key=lambda one: one.trouble == "which")
        # Only one question can be asked, and its answer must not drop the rest of the request.
        trouble = "none" if first.trouble == "which" and (left_out or troubled[1:]) else ""
        return Targets(ids, trouble or first.trouble, first.choices, keys, first.is_plural)

    def _around(self, phrase: Phrase, phrases: list[Phrase], spared: set[str]) -> Targets:
        """ "The lights except the lamp" are the room's, and "except the hall" the whole home's."""
        near = self._shared(phrase, phrases, False)
        is_one = phrase.nouns and not any(one.plural or one.mass for one in phrase.nouns)
        if not spared or (is_one and not near.trouble):
            return near
        for found in (near, self._shared(phrase, phrases, True)):
            if (rest := self._ungrouped(found.ids, spared)) and rest != self._ungrouped(
                found.ids, set()
            ):
                return found
        return found if near.trouble else near

    def _ungrouped(self, ids: Sequence[str], spared: set[str]) -> tuple[str, ...]:
        """A group would reach what was spared, and count its members twice."""
        members = self._index.home.members
        groups = {one: members(one) for one in {*ids, *spared} if not one.startswith("scene.")}
        is_spared = spared.union(*(groups.get(one, ()) for one in spared))
        found = []
        for one in ids:
            inner = groups.get(one, set())
            opens = inner and (inner & spared or inner <= self._devices.keys())
            found += sorted(m for m in self._able(inner) if not members(m)) if opens else [one]
        return tuple(dict.fromkeys(one for one in found if one not in is_spared))

    def _shared(self, phrase: Phrase, phrases: list[Phrase], has_exception: bool) -> Targets:
        """ "The kitchen and hall lights" share a noun; "the lamp and fan in the den" a place."""
        index, words = self._index, list(phrase.words)
        if not phrase.nouns and phrase.keys and len(phrases) > 1:
            at = phrases.index(phrase)
            others = [*phrases[at + 1 :], *reversed(phrases[:at])]
            for nouns in (other.nouns for other in others if other.nouns):
                if not (found := self._one(Phrase([*words, nouns[-1]]), has_exception)).trouble:
                    return found
                if found.trouble == "which" or phrase.keys <= index.place_keys:
                    return found
                break
        elif len(phrases) > 1 and not phrase.keys & index.place_keys and not phrase.has("all"):
            last = phrases[-1].words
            start = next((at for at, word in enumerate(last) if word.has("in", "of")), None)
            # In "the kitchen lights and fan", the second has no article of its own.
            tail = last[start:] if start is not None else []
            tail = tail or ([] if phrase.has("the") else phrases[0].words)
            place = [one for one in tail if one.has(NAME) and one.key in index.place_keys]
            if place and not (found := self._one(Phrase(words + place), has_exception)).trouble:
                return found
        return self._one(phrase, has_exception)

    def _spared(self, phrase: Phrase) -> set[str]:
        """Whatever an exception may mean is left alone."""
        if phrase.has("here"):
            return self._index.by_place.get(self._scene.room, set())
        if not phrase.keys:
            return set(self._scene.last) if phrase.has("it") else set()
        fitting = self._fitting(phrase.keys)
        if not phrase.nouns:
            return fitting or self._index.in_places(phrase.keys) or set()
        found = self._one(phrase, False)
        return set(found.choices if found.trouble == "which" else found.ids) or fitting

    def _one(self, phrase: Phrase, has_exception: bool) -> Targets:
        index, scene, keys = self._index, self._scene, phrase.keys
        everywhere = phrase.has("all", "any", "house") or has_exception
        if scene.among and not keys and everywhere:
            return Targets(scene.among)
        if phrase.has("here") and not scene.room:
            everywhere = False
        if not keys and not phrase.has("here", "house", "thing"):
            if last := self._able(scene.last):
                return Targets(tuple(sorted(last)))
            if phrase.has("it") and not (self._amount.aspect or self._kind() == "*player"):
                return Targets(trouble="cannot" if scene.last else "what", choices=scene.last)
        is_place = not keys or self._is_place(keys)
        lit: set[str] = set()
        if is_place and not phrase.nouns and not scene.among:
            whole = phrase.has("thing") or (phrase.has("all") and not self._amount.aspect)
            named = [
                one for one in self._able(self._fitting(keys)) if self._index.is_named(one, keys)
            ]
            if (
                keys == {"=garage"}
                and self._action == "lock"
                and not self._fitting(keys | {"*lock"})
            ):
                named = [one for one in self._fitting(keys) if "*gate" in index.kinds[one]]
            if self._kind() == "*light":  # a speaker or a scene often has its room's name
                lit = self._able(self._fitting(keys | {"*light"})) if keys else set()
                named = [one for one in named if one in lit or not lit]
            if whole:
                return self._everything(phrase, keys)
            if not named or phrase.has("in"):
                if not (kind := self._kind()):
                    return Targets(trouble="none" if keys else "what")
                is_every = self._action == "lock" and not phrase.has("it")  # "lock up"
                noun = Tagged("", (NAME,), kind, is_every, kind in OF_A_ROOM)
                within = [Tagged("", ("in",))] * bool(keys)
                found = self._one(Phrase([*within, *phrase.words, noun]), has_exception)
                is_empty = keys and found.trouble in ("none", "cannot")
                return Targets(trouble="none_there") if is_empty else found
        fitting = lit or self._fitting(keys)
        if scene.among:
            fitting &= set(scene.among)
        if phrase.has("here") and scene.room:
            fitting &= index.by_place.get(scene.room, set())
        if self._action == LOOK and keys & AIR and keys <= AIR | index.place_keys | {"=outside"}:
            everywhere &= phrase.has("all", "house") or keys <= AIR
            here = fitting & index.by_place.get(scene.room, set()) if keys <= AIR else set()
            air = not everywhere and of_the_air(here, keys, index)
            fitting = air or (of_the_air(fitting, keys, index) if not everywhere else fitting)
        elif keys - index.place_keys in ({"*thermostat"}, {"*heating"}):
            fitting = {one for one in fitting if not is_an_appliance(one, index)}
        if not (able := self._able(fitting) or self._able(fitting, if_named=True)):
            nouns = {one.key for one in phrase.nouns}
            is_unmeasured = any(key[0] == ASPECT for key in nouns) and self._index.in_places(
                keys - nouns
            )
            trouble = "cannot" if fitting else "none_there" if is_unmeasured else "none"
            return Targets(trouble=trouble, choices=tuple(sorted(fitting)))
        is_any_door = keys == {"*door"} and not (everywhere or scene.among)
        if is_any_door and self._action == "close" and fitting & index.by_domain.get("lock", set()):
            return Targets(trouble="what")  # that only the garage's can be closed does not mean it
        if phrase.has("here") and not scene.room and len(self._index.areas(able)) > 1:
            return Targets(trouble="which", choices=tuple(sorted(able)), is_plural=True)
        chosen = self._narrowing.narrowed(able, phrase, everywhere)
        return chosen if isinstance(chosen, Targets) else Targets(tuple(sorted(chosen)))

    def _everything(self, phrase: Phrase, keys: Keys) -> Targets:
        index, kind = self._index, self._kind()
        inside = index.in_places(keys)
        if inside is None and keys:  # "the kitchen", of a "Kitchen Diner"
            places = [one for one, forms in index.places.items() if any(keys < f for f in forms)]
            inside = index.by_place.get(places[0]) if len(places) == 1 else None
        if phrase.has("here"):
            inside = index.by_place.get(self._scene.room, set())
        kinds = [kind]
        if self._action in ("turn_on", "turn_off"):
            kinds = ["*light", "*fan", "*player"]  # a plug may feed a freezer or an oven
        elif self._action in ("open", "close"):
            kinds = ["*blind", "*window"] if self._action == "open" else ["*cover"]
        ids = set().union(*(index.by_key.get(one, ()) for one in kinds))
        ids = {one for one in ids if not index.kinds[one].isdisjoint(kinds)} - index.asides
        ids = set(self._devices) if self._action == LOOK else ids
        ids = self._able(ids if inside is None and not keys else ids & (inside or set()))
        plugs = self._able(index.by_domain.get("switch", set())) - ids - index.asides
        plugs = plugs if inside is None and not keys else plugs & (inside or set())
        if plugs and not ids:
            return Targets(trouble="left_out", choices=tuple(sorted(plugs)))
        return Targets(tuple(sorted(ids)), "" if ids else "none", left_out=tuple(sorted(plugs)))

    def _kind(self) -> str:
        """What is meant where no device is named."""
        amount = self._amount
        if self._action in ADJUSTMENTS or (amount.is_level and amount.aspect):
            aspect = "color" if amount.color else "temperature" if amount.mode else amount.aspect
            is_light = amount.unit == "kelvin" or (amount.unit == "percent" and not aspect)
            return "*light" if is_light else _BY_ASPECT.get(aspect, "")
        return _BY_ACTION.get(self._action, "")

    def _fitting(self, keys: Keys) -> set[str]:
        index = self._index
        sets = sorted((index.by_key.get(key, set()) for key in keys), key=len)
        kinds = {key for key in keys if key[0] == KIND}
        numbers = {key for key in keys if key[0].isdigit()}
        places = (form for forms in index.places.values() for form in forms) if numbers else ()
        numbers -= {key for form in places if form <= keys for key in form}

        def fits(one: str) -> bool:
            if numbers and not any(numbers <= form for form in index.names[one]):
                return False  # the lamp on "Floor 2" is not lamp 2
            is_named = self._index.is_named(one, keys)
            if kind_of(one).needs_its_name and not is_named:
                return not keys.isdisjoint(index.kinds[one]) or not (kinds or self._is_place(keys))
            is_a_reading = self._action == LOOK and any(key[0] == ASPECT for key in keys)
            return not kinds or is_named or is_a_reading or not kinds.isdisjoint(index.kinds[one])

        found = set(filter(fits, sets[0].intersection(*sets[1:]))) if sets else set()
        asides = {one for one in found & index.asides if not index.is_named(one, keys)}
        return found - asides or (found if keys - kinds - index.place_keys else set())

    def _able(self, ids: Collection[str], if_named: bool = False) -> set[str]:
        devices, domains = self._devices, self._domains
        if if_named and self._action != LOOK:
            domains = domains_for(self._action, self._amount, if_named=True)
        return {one for one in ids if one in devices and devices[one].domain in domains}

    def _is_place(self, keys: Keys) -> bool:
        return keys <= self._index.place_keys
