"""From the option that a model has picked to an order: code reads the target and the amount."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from ovos_skill_agent.agent.menus import Chooser
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.home.amounts import LEVELS, Amount, amount_of, tells_amount
from ovos_skill_agent.toolboxes.home.answers import is_in
from ovos_skill_agent.toolboxes.home.choosing.options import VACUUM_ROOMS, Way
from ovos_skill_agent.toolboxes.home.choosing.shortlist import as_meant
from ovos_skill_agent.toolboxes.home.devices import Device, EntityState
from ovos_skill_agent.toolboxes.home.index import ROOM
from ovos_skill_agent.toolboxes.home.labels import handle, handles, label
from ovos_skill_agent.toolboxes.home.reader import RequestReader
from ovos_skill_agent.toolboxes.home.targets import ACT, EITHER, Order, Targets, find
from ovos_skill_agent.toolboxes.home.words import (
    ASPECT,
    KIND,
    NAME,
    NUMBER,
    SLIGHT,
    Tagged,
    as_written,
    has,
)
from ovos_skill_agent.understanding.moves import Move
from ovos_skill_agent.understanding.utterance import read

_STEPS = ("increase", "decrease")
_MORE_OF = {"*light": "brightness", "*heating": "temperature"}
_FOR_THE_HOUSE = ("*heating", "*cooling", "*thermostat")
"""A home's only one serves every room, whichever it stands in."""
_ALL_OF_A_ROOM = ("*light", "*blind")
_ANY_PLACE = ("room", "attic", "cellar", "dining room", "garden", "balcony", "corridor", "toilet")
"""An unknown word that is as near to one of these as `_A_PLACE` is taken for a place."""
_IN_A_PLACE, _A_PLACE, _THE_SAME, _AS_NEAR = 0.5, 0.6, 0.75, 0.1


class OrderMaker:
    def __init__(self, reader: RequestReader, chooser: Chooser) -> None:
        self._reader, self._chooser = reader, chooser
        self._index, self._scene = reader.index, reader.scene
        self._terms = list(takewhile(lambda one: not one.has("except"), as_meant(reader.terms)))
        self.is_in_doubt = False
        """Some word that may matter was guessed at, or left out."""
        self._is_one_meant = False

    def of_a_kind(self, ways: Sequence[Way]) -> tuple[Order, Targets]:
        """By the first way that finds a device, or else by the first."""
        tried = []
        for way in ways:
            self.is_in_doubt = False
            tried.append(made := self._by(way))
            if made[1].trouble in ("", "which"):
                return made
        for way in (one for one in ways if one.noun in _FOR_THE_HOUSE):
            made = self._by(way, is_anywhere=True)
            if not made[1].trouble and len(made[1].ids) == 1:
                self.is_in_doubt = True
                return made
        return tried[0]

    def of_a_device(self, action: str, entity_id: str) -> Order:
        """Its name was chosen, so a room that it is not in makes it a guess."""
        keys = {one.key for one in self._terms if one.has(NAME)} & self._index.place_keys - {ROOM}
        is_elsewhere = any(entity_id not in self._index.by_key.get(one, ()) for one in keys)
        self.is_in_doubt = is_elsewhere or has(self._reader.terms, NUMBER, "except")
        return Order(action, handles([entity_id]))

    def call(self, order: Order) -> ToolCall:
        """A room is where a vacuum is to clean, and not where it stands."""
        index, terms = self._index, self._index.hear(order.target)
        if order.action in ("start", "turn_on") and any(one.key == "*vacuum" for one in terms):
            rooms = [one for one in terms if one.key in index.place_keys or one.has("and", "here")]
            if rooms:
                return ToolCall(VACUUM_ROOMS, {"rooms": as_written(rooms)})
        return ToolCall(ACT, order.arguments())

    def _by(self, way: Way, is_anywhere: bool = False) -> tuple[Order, Targets]:
        index, named = self._index, self._named(way.noun)
        action, amount = self._amount(way, named)
        target = _word_for(way.noun, index.lang) if is_anywhere else self._target(way.noun, named)
        found = find(order := Order(action, target, amount), index, self._scene)
        if self._is_one_meant and found.ids[1:] and not found.trouble:
            either = EITHER.join(map(handle, found.ids))
            return replace(order, target=either), Targets(trouble="which", choices=found.ids)
        states = [(d, index.home.state(d)) for d in map(index.home.devices.__getitem__, found.ids)]
        if action in ("turn_on", "increase") and self._wants_none(states):
            self.is_in_doubt = True
            return Order("turn_off", order.target), found
        if not states or amount.is_setting or way.noun not in _MORE_OF:
            return order, found
        # More light or warmth is wanted, whichever of the two the model has called it.
        if action == "increase" and all(is_in(*one, "off") for one in states):
            order = Order("turn_on", order.target)
        elif (
            action == "turn_on"
            and way.noun == "*heating"
            and all(is_in(*one, "on") for one in states)
        ):
            more = Order("increase", order.target, Amount(_MORE_OF[way.noun]))
            order = order if has(self._terms, "on", "turn_on") else more
        return order, found

    def _wants_none(self, states: Sequence[tuple[Device, EntityState]]) -> bool:
        """ "No lights in here" is a complaint in the dark, and otherwise a wish."""
        terms = self._terms
        is_bare = has(terms[1:2], NAME) and not has(terms[-1:], "on", "up")
        says_no = is_bare and read(terms[0].text, self._index.lang).move is Move.no
        return says_no and any(is_in(*one, "on") for one in states)

    def _named(self, noun: str) -> list[Tagged]:
        """The words that tell which devices of that kind are meant."""
        index, terms = self._index, self._terms
        able = index.by_key.get(noun, set()) if noun[0] == KIND else set(index.home.devices)
        keys = {one.key for one in terms}

        def tells(at: int, term: Tagged) -> bool:
            if term.has("all", "house", "here") or noun == "thing" and term.has("thing"):
                return True
            if not term.has(NAME) or term.tags[0] in SLIGHT or term.key[:1] == ASPECT:
                return False
            if term.key in index.place_keys and term.key != ROOM:
                forms = (form for one in index.places.values() for form in one if term.key in form)
                if any(form <= keys for form in forms):
                    return True
            fitting = able & index.by_key.get(term.key, set())
            if term.key in index.place_keys:  # "the floor" is not the ground floor
                fitting = {one for one in fitting if any(term.key in f for f in index.names[one])}
            if term.key[:1] == KIND:
                return any(term.key in index.kinds[one] for one in fitting)
            # "For the night" is not the night light.
            near = [one for one in terms[max(at - 1, 0) : at + 2] if one is not term]
            is_beside_a_name = any(one.key[:1] == KIND and one.has(NAME) for one in near)
            is_whole = any(form <= keys for one in fitting for form in index.names[one])
            return bool(fitting) and term.key != ROOM and (is_beside_a_name or is_whole)

        named = [one for at, one in enumerate(terms) if tells(at, one)]
        is_any_light = [one.key for one in named if one.has(NAME)] == ["*light"]
        # "More light" is that of the whole room, even if one lamp is called "Light".
        return [one for one in named if not (is_any_light and one.has(NAME) and not one.plural)]

    def _target(self, noun: str, named: list[Tagged]) -> str:
        """In the speaker's words, so that "which one?" and "I can't find" follow as ever."""
        index, terms, last = self._index, self._terms, self._scene.last
        spared = as_written(self._reader.terms[len(terms) :])
        stranger = self._stranger(noun, named)
        if stranger and not index.place_named(stranger):
            return stranger
        if not (named or spared or stranger) and last and {*last} <= index.by_key.get(noun, set()):
            return handles(last)
        words: list[Tagged] = []
        seen: set[str] = set()
        for at, term in enumerate(terms):
            if term in named and (term.key not in seen or term.has(NAME) and has(words, "and")):
                is_led = words and not term.has("here") and term.key[:1] != KIND
                between = reversed(terms[:at]) if is_led else ()
                words += reversed([*takewhile(lambda one: one.has("in", "of", "the"), between)])
                words.append(term)
                seen.add(term.key)
            elif term.has("and") and words and self._joins_names(at, named):
                words.append(term)
        has_a_noun = any(one.key[:1] == KIND or one.has("thing") for one in named)
        kind = "" if has_a_noun else _word_for(noun, index.lang)
        parts = kind, as_written(words), stranger, spared
        return " ".join(filter(None, parts))

    def _joins_names(self, at: int, named: Sequence[Tagged]) -> bool:
        after = next((one for one in self._terms[at + 1 :] if not one.has(*SLIGHT)), None)
        return self._terms[at - 1] in named and after in named

    def _stranger(self, noun: str, named: Sequence[Tagged]) -> str:
        """For a word that is not the home's, where a place may stand: that of the home, or itself.

        Left out, "the attic" would come to mean the speaker's own room.
        """
        index, terms = self._index, self._terms
        places = [label(one.names[0], index.lang) for one in index.home.places]
        for at, term in enumerate(terms):
            if term in named or term.key == ROOM or any(one != NAME for one in term.tags):
                continue
            before, after = terms[max(at - 2, 0) : at], terms[at + 1 : at + 2]
            is_a_room = any(one.key == ROOM for one in after) and has(before, "the", "in")
            is_before_a_name = any(one.key[:1] == KIND or one in named for one in after)
            if term.key[:1] == KIND or not (has(before, "the", "in", "of") or is_before_a_name):
                continue
            said = as_written([term, *after * is_a_room])
            near = self._chooser.closeness(said, [*places, *_ANY_PLACE])
            own = max(zip(near, places, strict=False), default=(0, ""))
            if own[0] >= max(_THE_SAME, max(near) - _AS_NEAR):
                self.is_in_doubt = True
                return own[1]
            is_a_place = is_a_room or max(near) >= (_IN_A_PLACE if has(before, "in") else _A_PLACE)
            # A home's only vacuum would otherwise clean all of it.
            if (
                is_a_place
                and len(index.by_key.get(noun, ())) > 1
                or is_a_room
                and noun == "*vacuum"
            ):
                return said
            self.is_in_doubt |= is_a_place or not any(near) or is_before_a_name
            # "The left light" is one of them, and "some soft light" all.
            is_one = any(one.key[:1] == KIND and not one.plural for one in after)
            self._is_one_meant |= is_one and has(terms, "the", "off", "turn_off")
        return ""

    def _amount(self, way: Way, named: Sequence[Tagged]) -> tuple[str, Amount]:
        words, lead = [], ""
        for at, term in enumerate(self._terms):
            tag = next((one for one in term.tags if tells_amount(one)), "")
            if term in named or not tag or tag[0] == ASPECT or tag.startswith("mode "):
                continue
            # An unknown word may stand between, as in "to roughly 30".
            before = [one for one in self._terms[:at] if one.tags and not one.has("the", "filler")]
            before = before[-1:]
            if has(before, "from") and has(self._terms[at + 1 :], "to"):
                continue  # "from white to yellow"
            is_led = has(before, "to", "at", "by")
            if tag == NUMBER:
                if not is_led and not has(self._terms[at + 1 : at + 2], "percent", "degrees"):
                    self.is_in_doubt = True
                    self._is_one_meant |= has(self._terms[at + 1 : at + 2], "of")  # "1 of them"
                    continue
                lead = "to" if has(before, "to", "at") else "by"
            elif tag in ("low", "medium", "high") and not is_led:
                continue  # "low lighting" is less of it
            elif tag.startswith("color ") and way.noun != "*light":
                continue
            words.append(term.taken_as(tag))
        amount = amount_of(words)
        self.is_in_doubt |= amount is None
        amount = amount or Amount()
        if way.action not in (*_STEPS, "set", "turn_on", "open"):
            self.is_in_doubt |= amount.is_setting and amount.level != "max"
            return way.action, Amount()
        if way.action == "decrease" and amount.level == "max":
            amount = replace(amount, level="min")  # "all the way down"
        if way.action in ("turn_on", "open"):
            return "set" if amount.color else way.action, replace(amount, size="")
        if amount.color:
            return "set", replace(amount, size="")
        aspect = "" if way.aspect == "color" else way.aspect
        is_a_goal = lead == "to" or amount.level in (*LEVELS, "low", "medium", "high")
        if is_a_goal or way.action == "set":
            return "set", replace(amount, aspect=aspect, size="")
        return way.action, replace(amount, aspect=aspect)


def _word_for(noun: str, lang: str) -> str:
    rows = table(lang, "home_words.list")
    forms = ("+", "~", "") if noun in _ALL_OF_A_ROOM else ("~", "", "+")
    return next(rows[noun + one][0] for one in forms if noun + one in rows)
