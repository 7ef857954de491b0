"""Rooms and floors that are meant for themselves, and not for the devices in them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.toolboxes.home.features.feature import HomeView
from ovos_skill_agent.toolboxes.home.features.unread import cue
from ovos_skill_agent.toolboxes.home.index import Keys, without_room
from ovos_skill_agent.toolboxes.home.targets import LONGEST_TARGET
from ovos_skill_agent.toolboxes.home.words import NAME, SLIGHT, Tagged, as_written
from ovos_skill_agent.understanding.utterance import read

EVERYWHERE = "*"
_FLOOR = "floor "


@dataclass(frozen=True)
class Reach:
    places: tuple[str, ...] = (EVERYWHERE,)
    spared: tuple[str, ...] = ()

    def __str__(self) -> str:
        """Pinned: `find_rooms` reads it back in any language."""
        return ", ".join([*self.places, *(f"-{one}" for one in self.spared)])

    def in_areas(self, view: HomeView) -> "Reach":
        """With each floor as its rooms. The copy of the home knows only those with a device."""
        if not any(one.startswith(_FLOOR) for one in (*self.places, *self.spared)):
            return self
        areas = view.link.ask("config/area_registry/list")

        def opened(place: str) -> list[str]:
            return [one["area_id"] for one in areas if f"{_FLOOR}{one['floor_id']}" == place]

        places, spared = (
            tuple(area for one in some for area in opened(one) or [one])
            for some in (self.places, self.spared)
        )
        return Reach(places, spared)

    def holds(self, area: str) -> bool:
        return area not in self.spared and not {area, EVERYWHERE}.isdisjoint(self.places)


def find_rooms(text: str, view: HomeView, others: Iterable[str] = ()) -> Reach | None:
    """None unless every word is of a place. `others` are rooms that Home Assistant lacks."""
    if len(text) > LONGEST_TARGET:
        return None
    index, parts = view.index, text.split(", ")
    known = {one: [_keys(index.hear(one))] for one in others} | index.places
    if all(one.removeprefix("-") in (*known, EVERYWHERE) for one in parts):
        spared = tuple(one[1:] for one in parts if one[0] == "-")
        return Reach(tuple(one for one in parts if one[0] != "-"), spared)
    terms = index.hear(read(text, view.lang).text)
    if not terms or terms[-1].has("and", "except", *SLIGHT) and not terms[-1].has(NAME, "house"):
        return None

    def place(words: Sequence[Tagged]) -> str:
        keys, said = _keys(words), plain(as_written(words))
        if named := next((one for one, forms in known.items() if keys and keys in forms), ""):
            return named
        if any(cue(one, "whole_home").fullmatch(said) for one in (view.lang, DEFAULT_FOLDER)):
            return EVERYWHERE
        for cut in range(1, len(words)):  # "everyone upstairs" are only those
            if cue(view.lang, "whole_home").fullmatch(plain(as_written(words[:cut]))):
                return place(words[cut:])
        telling = [one for one in words if one.has("house", "here") or not one.has(*SLIGHT, "all")]
        if len(telling) == 1 and telling[0].has("house", "here"):
            return EVERYWHERE if telling[0].has("house") else view.scene.room
        return ""

    def places(words: Sequence[Tagged]) -> tuple[str, ...]:
        groups = groupby(words, lambda one: one.has("and") and not one.has("filler"))
        return tuple(dict.fromkeys(place([*some]) for is_joint, some in groups if not is_joint))

    cut = next((at for at, one in enumerate(terms) if one.has("except")), len(terms))
    reach = Reach(places(terms[:cut]) or (EVERYWHERE,), places(terms[cut + 1 :]))
    return reach if all(reach.places + reach.spared) and EVERYWHERE not in reach.spared else None


def say_rooms(places: Iterable[str], view: HomeView) -> str:
    voice, named = view.voice, {one.id: one for one in view.home.places}
    labels = [voice.label(named[one]) if one in named else one for one in dict.fromkeys(places)]
    return voice.joined([voice._the(one) for one in labels])


def _keys(words: Sequence[Tagged]) -> Keys:
    telling = (one for one in words if one.tags[:1] == (NAME,) or not one.has(*SLIGHT, "and"))
    keys = without_room(one.key for one in telling)
    return keys - {"*speaker"}  # the kitchen speaker stands for its room
