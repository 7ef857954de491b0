"""From the words of a target to the devices that they mean. Every word must fit."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.index import Index, Keys, without_room
from ovos_skill_agent.toolboxes.home.kinds import kind_of
from ovos_skill_agent.toolboxes.home.preferences import (
    AIR,
    is_an_appliance,
    of_one_name,
    of_the_air,
)
from ovos_skill_agent.toolboxes.home.services import ADJUSTMENTS, LIST_ACTIONS, domains_for
from ovos_skill_agent.toolboxes.home.words import (
    ASPECT,
    KIND,
    NAME,
    SLIGHT,
    Tagged,
    as_written,
    has,
)
from ovos_skill_agent.understanding.utterance import read

ACT, LOOK = "home", "home_state"
LONGEST_TARGET = 400
EITHER = " or "
"""Between ids in a target: the user is to choose."""
TARGET_TAGS = frozenset({NAME, "all", "any", "except", "and", "here", "house", "it", "thing"})

_BY_ASPECT = {
    "brightness": "*light", "color": "*light", "temperature": "*thermostat", "volume": "*player",
    "speed": "*fan", "position": "*cover", "tilt": "*cover", "humidity": "*humidifier",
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
_BROAD = frozenset({"*light", "*cover", "*player", "*media", "*thermostat", "*door", "*list"})
_RIVALS = {"*blind": "*curtain", "*curtain": "*blind"}
_CLASSES = {"curtain": "*curtain", **dict.fromkeys(("blind", "shade", "shutter"), "*blind")}
_OF_A_ROOM = frozenset({"*light", "*blind", "*curtain", "*cover", "*window"})
_ONLY_IN_HOMES = frozenset(
    {"*light", "*lamp", "*fan", "*blind", "*curtain", "*door", "*gate", "*valve", "*thermostat"}
    | {"*heating", "*cooling", "*vacuum", "*scene", "*awning", "*mower", "*humidifier", "*boiler"}
)
_SWITCHED = ("light", "switch", "input_boolean", "fan", "media_player", "climate", "humidifier")
STATES: Mapping[str, tuple[tuple[str, ...], ...]] = {
    **dict.fromkeys(("on", "off"), (_SWITCHED, ("valve", "vacuum", "binary_sensor"))),
    **dict.fromkeys(("open", "closed"), (("cover", "valve", "binary_sensor"), ("lock",))),
    **dict.fromkeys(("locked", "unlocked"), (("lock",),)),
    **dict.fromkeys(("playing", "paused"), (("media_player",),)),
    "home": (("person", "device_tracker"), ("vacuum",)),
}
"""The domains that a question about a state is about, in order of preference."""


@dataclass(frozen=True)
class Order:
    action: str
    target: str = ""
    amount: Amount = Amount()
    items: str = ""

    def arguments(self) -> dict[str, str]:
        value = self.items or str(self.amount)
        return {"action": self.action, "target": self.target} | ({"value": value} if value else {})


@dataclass(frozen=True)
class Scene:
    """What the words leave unsaid."""

    room: str = ""
    last: tuple[str, ...] = ()
    """What "it" means."""
    among: tuple[str, ...] = ()
    """The choices, if this answers "which one?"."""


@dataclass(frozen=True)
class Targets:
    ids: tuple[str, ...] = ()
    trouble: str = ""
    """A row of home_replies.list. With one, nothing may be touched."""
    choices: tuple[str, ...] = ()
    """The devices that the trouble is about."""
    keys: Keys = frozenset()
    is_plural: bool = False
    left_out: tuple[str, ...] = ()
    """Switches that "everything" does not reach."""


@dataclass
class _Phrase:
    words: list[Tagged] = field(default_factory=list)

    @property
    def keys(self) -> Keys:
        return without_room(word.key for word in self.words if word.has(NAME))

    @property
    def nouns(self) -> list[Tagged]:
        return [word for word in self.words if word.has(NAME) and word.key[0] in (KIND, ASPECT)]

    def has(self, *tags: str) -> bool:
        return has(self.words, *tags)


def find(order: Order, index: Index, scene: Scene) -> Targets:
    """The one way from a target to devices, for code and model alike."""
    resolver = Resolver(index, scene, order.action, order.amount, index.by_domain)
    return by_ids(order.target, index) or resolver.resolve(_terms(order.target, index))


def look(target: str, state: str, index: Index, scene: Scene) -> Targets:
    if listed := by_ids(target, index):
        return listed
    terms = _terms(target, index)
    for said in (terms, [*terms, Tagged("", ("thing",))]) if state else (terms,):
        for domains in (*STATES.get(state, ()), *([index.by_domain] * (said is terms))):
            found = Resolver(index, scene, LOOK, Amount(), domains).resolve(said)
            if found.trouble in ("", "which"):
                return found
    return found


def is_about_a_home(keys: Collection[str]) -> bool:
    """If not, a target that fits nothing may be some skill's: an alarm, a song, a window."""
    return not _ONLY_IN_HOMES.isdisjoint(keys)


def as_said(chosen: Sequence[Tagged]) -> str:
    """A target in the speaker's words, less the slight ones that lead nowhere."""
    terms = [one for one in chosen if not one.has("filler")]
    while terms and terms[-1].has(*SLIGHT, "and"):
        terms.pop()
    while terms and terms[0].has("and", "to", "of", "by", "at"):
        terms.pop(0)
    return as_written(terms)


def as_target(words: Sequence[Tagged]) -> list[Tagged]:
    """Each word in the one class that it has in a target. An unknown one is a name of nothing."""

    def tag(word: Tagged) -> str:
        fitting = (one for one in word.tags if one in TARGET_TAGS or one in SLIGHT)
        return next(fitting, "filler" if word.has("on") else NAME)

    return [word.taken_as(tag(word)) for word in words]


class Resolver:
    def __init__(
        self, index: Index, scene: Scene, action: str, amount: Amount, domains: Collection[str]
    ) -> None:
        self._index, self._scene, self._action, self._amount = index, scene, action, amount
        self._devices = index.home.devices
        self._domains = domains if action == LOOK else domains_for(action, amount)

    def resolve(self, words: Sequence[Tagged]) -> Targets:
        """`words` have one class each."""
        cut = next((at for at, word in enumerate(words) if word.has("except")), len(words))
        phrases, left_out = _phrases(words[:cut]) or [_Phrase()], _phrases(words[cut + 1 :])
        if cut < len(words) and not left_out:
            return Targets(trouble="none")
        found = [self._shared(one, phrases, bool(left_out)) for one in phrases]
        ids = tuple(dict.fromkeys(each for one in found for each in one.ids))
        keys = frozenset().union(*(one.keys for one in phrases))
        spared = [self._spared(phrase) for phrase in left_out]
        if not all(spared):
            return Targets(trouble="none", keys=keys)
        ids = self._ungrouped(ids, set().union(*spared)) if spared or ids[1:] else ids
        troubled = [one for one in found if one.trouble]
        if not troubled:
            passed = tuple(each for one in found for each in one.left_out if each not in ids)
            return Targets(ids, "" if ids else "none", keys=keys, left_out=passed)
        first = min(troubled, key=lambda one: one.trouble == "which")
        # Only one question can be asked, and its answer must not drop the rest of the request.
        trouble = "none" if first.trouble == "which" and (left_out or troubled[1:]) else ""
        return Targets(ids, trouble or first.trouble, first.choices, keys, first.is_plural)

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

    def _shared(self, phrase: _Phrase, phrases: list[_Phrase], has_exception: bool) -> Targets:
        """ "The kitchen and hall lights" share a noun; "the lamp and fan in the den" a place."""
        index, words = self._index, list(phrase.words)
        if not phrase.nouns and phrase.keys and len(phrases) > 1:
            at = phrases.index(phrase)
            others = [*phrases[at + 1 :], *reversed(phrases[:at])]
            for nouns in (other.nouns for other in others if other.nouns):
                if not (found := self._one(_Phrase([*words, nouns[-1]]), has_exception)).trouble:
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
            if place and not (found := self._one(_Phrase(words + place), has_exception)).trouble:
                return found
        return self._one(phrase, has_exception)

    def _spared(self, phrase: _Phrase) -> set[str]:
        """Whatever an exception may mean is left alone."""
        if phrase.has("here"):
            return self._index.by_place.get(self._scene.room, set())
        if not phrase.keys:
            return set(self._scene.last) if phrase.has("it") else set()
        fitting = self._fitting(phrase.keys)
        if not phrase.nouns:
            return fitting or self._in_places(phrase.keys) or set()
        found = self._one(phrase, False)
        return set(found.choices if found.trouble == "which" else found.ids) or fitting

    def _one(self, phrase: _Phrase, has_exception: bool) -> Targets:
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
        if is_place and not phrase.nouns and not scene.among:
            whole = phrase.has("thing") or (phrase.has("all") and not self._amount.aspect)
            named = [one for one in self._able(self._fitting(keys)) if self._is_named(one, keys)]
            if self._kind() == "*light":  # a speaker or a scene often has its room's name
                lit = self._able(self._fitting(keys | {"*light"})) if keys else set()
                named = [one for one in named if one in lit or not lit]
            if whole:
                return self._everything(phrase, keys)
            if not named or phrase.has("in"):
                if not (kind := self._kind()):
                    return Targets(trouble="none" if keys else "what")
                is_every = self._action == "lock" and not phrase.has("it")  # "lock up"
                noun = Tagged("", (NAME,), kind, is_every, kind in _OF_A_ROOM)
                within = [Tagged("", ("in",))] * bool(keys)
                found = self._one(_Phrase([*within, *phrase.words, noun]), has_exception)
                is_empty = keys and found.trouble in ("none", "cannot")
                return Targets(trouble="none_there") if is_empty else found
        fitting = self._fitting(keys)
        if scene.among:
            fitting &= set(scene.among)
        if phrase.has("here") and scene.room:
            fitting &= index.by_place.get(scene.room, set())
        if self._action == LOOK and keys & AIR and keys <= AIR | index.place_keys | {"=outside"}:
            here = fitting & index.by_place.get(scene.room, set()) if keys <= AIR else set()
            air = not everywhere and of_the_air(here, keys, index)
            fitting = air or (of_the_air(fitting, keys, index) if not everywhere else fitting)
        elif "*thermostat" in keys and keys - {"*thermostat"} <= index.place_keys:
            fitting = {one for one in fitting if not is_an_appliance(one, index)}
        if not (able := self._able(fitting) or self._able(fitting, if_named=True)):
            nouns = {one.key for one in phrase.nouns}
            is_unmeasured = any(key[0] == ASPECT for key in nouns) and self._in_places(keys - nouns)
            trouble = "cannot" if fitting else "none_there" if is_unmeasured else "none"
            return Targets(trouble=trouble, choices=tuple(sorted(fitting)))
        is_any_door = keys == {"*door"} and not (everywhere or scene.among)
        if is_any_door and self._action == "close" and fitting & index.by_domain.get("lock", set()):
            return Targets(trouble="what")  # that only the garage's can be closed does not mean it
        if phrase.has("here") and not scene.room and len(self._areas(able)) > 1:
            return Targets(trouble="which", choices=tuple(sorted(able)), is_plural=True)
        chosen = self._narrowed(able, phrase, everywhere)
        return chosen if isinstance(chosen, Targets) else Targets(tuple(sorted(chosen)))

    def _narrowed(self, able: set[str], phrase: _Phrase, everywhere: bool) -> set[str] | Targets:
        index, keys, nouns = self._index, phrase.keys, phrase.nouns
        telling = keys - {one.key for one in nouns}
        things = nouns or [one for one in phrase.words if one.key not in index.place_keys]
        plural, mass = any(one.plural for one in things), any(one.mass for one in nouns)
        # "The light" is all that a room has, and "the desk light" is one.
        mass &= telling <= index.place_keys or ("*light" not in keys and len(self._areas(able)) < 2)
        inside = self._in_places(keys)
        if inside is not None and not everywhere:
            # With a bedroom and a guest bedroom, "bedroom" is the first.
            called = {one for one in able if any(telling <= f <= keys for f in index.names[one])}
            able = able & inside | called or able
        here = able & index.by_place.get(self._scene.room, set())
        is_of_a_room = not keys.isdisjoint(_OF_A_ROOM)
        if self._scene.room and not everywhere and not telling:
            if here and not (plural and not keys.isdisjoint(("*door", "*lock"))):
                able = here
            elif is_of_a_room and self._action != LOOK and not self._scene.among:
                return Targets(trouble="none")
        for key in {one.key for one in nouns if one.key[0] == KIND} - _BROAD:
            if key in _RIVALS:
                rivals = self._with_word(able, _RIVALS[key]) | {
                    one for one in able if _CLASSES.get(self._devices[one].device_class, key) != key
                }
                able = able - (rivals - self._with_word(able, key)) or able
            if key == "*lamp" or not (plural or mass or everywhere):
                called = self._with_word(able, key)
                able = called if len(called) > plural else able
        if everywhere:
            return able
        named = {one for one in able if self._is_named(one, keys)}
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
            spread = is_vague and len(self._areas(able)) > 1
            if not spread or self._action == LOOK or self._action == "lock":
                return able
        if len(able) > 1:
            able = self._likeliest(able, here, keys)
        is_few = self._action == LOOK and len(able) <= 4 and not self._are_lists(able)
        if len(able) == 1 or is_few or self._are_twin_lights(able):
            return able
        return Targets(trouble="which", choices=tuple(sorted(able)), is_plural=plural or mass)

    def _likeliest(self, able: set[str], here: set[str], keys: Keys) -> set[str]:
        if len(self._scene.last) == 1:
            able = able & set(self._scene.last) or able  # "the list" that was just spoken of
        able = able & here or able
        able = of_one_name(able, self._action, self._index)
        if self._action == LOOK and "@temperature" in keys:
            indoors = able - self._index.by_key.get("=outside", set())
            able = (indoors if "=outside" not in keys else able) or able
        are_players = all(one.startswith("media_player.") for one in able)
        if are_players and self._action not in ("turn_on", "turn_off"):
            wanted = "paused" if self._action == "start" else "playing"
            states = self._index.home.state
            able = {one for one in able if states(self._devices[one]).value == wanted} or able
        return able

    def _everything(self, phrase: _Phrase, keys: Keys) -> Targets:
        index, kind = self._index, self._kind()
        inside = self._in_places(keys) if keys else None
        if phrase.has("here"):
            inside = index.by_place.get(self._scene.room, set())
        kinds = [kind]
        if self._action in ("turn_on", "turn_off"):
            kinds = ["*light", "*fan", "*player"]  # a plug may feed a freezer or an oven
        elif self._action in ("open", "close"):
            kinds = ["*blind", "*window"] if self._action == "open" else ["*cover"]
        ids = set().union(*(index.by_key.get(one, ()) for one in kinds))
        ids = {one for one in ids if not index.kinds[one].isdisjoint(kinds)}
        ids = set(self._devices) if self._action == LOOK else ids
        ids = self._able(ids if inside is None and not keys else ids & (inside or set()))
        plugs = self._able(index.by_domain.get("switch", set()) & (inside or set())) - ids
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
            is_named = self._is_named(one, keys)
            if kind_of(one).needs_its_name and not is_named:
                return not keys.isdisjoint(index.kinds[one]) or not (kinds or self._is_place(keys))
            is_a_reading = self._action == LOOK and any(key[0] == ASPECT for key in keys)
            return not kinds or is_named or is_a_reading or not kinds.isdisjoint(index.kinds[one])

        return set(filter(fits, sets[0].intersection(*sets[1:]))) if sets else set()

    def _able(self, ids: Collection[str], if_named: bool = False) -> set[str]:
        devices, domains = self._devices, self._domains
        if if_named and self._action != LOOK:
            domains = domains_for(self._action, self._amount, if_named=True)
        return {one for one in ids if one in devices and devices[one].domain in domains}

    def _is_named(self, entity_id: str, keys: Keys) -> bool:
        return any(form <= keys for form in self._index.names[entity_id])

    def _with_word(self, ids: set[str], key: str) -> set[str]:
        return {one for one in ids if any(key in form for form in self._index.names[one])}

    def _is_place(self, keys: Keys) -> bool:
        return keys <= self._index.place_keys

    def _in_places(self, keys: Keys) -> set[str] | None:
        """The devices of the place whose name is said most fully. None if none is said whole."""
        if keys.isdisjoint(self._index.place_keys):
            return None
        places = self._index.places.items()
        said = [(len(form), place) for place, forms in places for form in forms if form <= keys]
        longest = [place for size, place in said if size == max(said)[0]]
        return (
            set().union(*(self._index.by_place.get(one, ()) for one in longest)) if said else None
        )

    def _areas(self, ids: set[str]) -> set[object]:
        return {self._devices[one].area or one for one in ids}

    def _are_twin_lights(self, ids: set[str]) -> bool:
        """No question could tell them apart."""
        kinds = {
            (one.domain, one.names[0], one.area) for one in map(self._devices.__getitem__, ids)
        }
        return len(kinds) == 1 and kinds.pop()[0] == "light"

    def _are_lists(self, ids: set[str]) -> bool:
        return all(self._devices[one].domain == "todo" for one in ids)


def _terms(target: str, index: Index) -> list[Tagged]:
    if len(target) > LONGEST_TARGET:
        raise ToolError(f"the target is longer than {LONGEST_TARGET} characters")
    return as_target(index.hear(read(target, index.lang).text))


def by_ids(target: str, index: Index) -> Targets | None:
    ids, devices = (
        [one.strip() for one in target.replace(EITHER, ",").split(",")],
        index.home.devices,
    )
    if not all(one.partition(".")[2] and " " not in one and one.islower() for one in ids):
        return None
    known = tuple(
        dict.fromkeys(one if one in devices else index.by_handle.get(one, "") for one in ids)
    )
    if "" in known:
        return Targets(trouble="none")  # read as words, an id that is gone might fit another device
    return Targets(trouble="which", choices=known) if EITHER in target else Targets(known)


def _phrases(words: Sequence[Tagged]) -> list[_Phrase]:
    phrases = [_Phrase()]
    for word in words:
        if word.has("and"):
            phrases.append(_Phrase())
        else:
            phrases[-1].words.append(word)
    return [one for one in phrases if one.has(*TARGET_TAGS)]
