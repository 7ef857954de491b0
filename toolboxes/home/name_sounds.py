"""A home's names by their sound, and which words a recogniser may have written for which."""

from difflib import SequenceMatcher
from typing import NamedTuple
from weakref import WeakKeyDictionary, proxy

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import plain, tokenize
from ovos_skill_agent.toolboxes.home.devices import Device, Location
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.words import NAME, NUMBER, SLIGHT, Tagged, has
from ovos_skill_agent.understanding.emergency_numbers import say_digits
from ovos_skill_agent.understanding.sounds import distance, outline, sound

MARGIN = 0.4
"""A rival that is no further off than this is as likely."""
_LONGEST_PART = 4
_SHORTLIST = 6
_FAINT = 0.8
"""A word that costs no more, such as "to", may be lost or made up."""
_A_SOUND, _A_TELLING_SOUND = 0.47, 0.25
"""How far off a word may be for each of its sounds; and one that tells whose, or on from off."""
_FOR_A_PLACE, _FOR_A_WORD, _FOR_WORDS = 0.14, 0.21, 0.25
_SHORT_OWNER = 4
"""Names of so few sounds differ by one: Tom's and Tim's."""
_OWNS = "'s", "’s"
_WEAK = ("all", "still")
"""Classes of words that are also written for others: "whole" for "hall", "turned" for "turn"."""


class KnownName(NamedTuple):
    """A name of a device or a place, or some words in a row of one."""

    text: str
    keys: tuple[str, ...]
    is_whole: bool


class Slip(NamedTuple):
    cost: float
    far: float
    """The cost for each sound, of the words that are furthest off."""


class NameSounds:
    def __init__(self, index: Index) -> None:
        self.index, self.lang = proxy(index), index.lang
        things = table(self.lang, "home_names.list").values()
        self._common = {plain(one) for row in things for one in row if " " not in one}
        named: tuple[Device | Location, ...] = (*index.home.devices.values(), *index.home.places)
        rows = table(self.lang, "home_words.list").items()
        known = (words for row, words in rows if index.knows(row.rstrip("+~")))  # "the telly"
        parts = {one: False for words in known for one in words}
        parts |= dict.fromkeys(dict(rows).get("off", ())[:1], False)  # often written "of"
        for name in sorted({name for one in named for name in one.names}):
            words = [one.text for one in tokenize(name) if not one.is_sign]
            for size in range(1, _LONGEST_PART + 1):
                for at in range(len(words) - size + 1):
                    parts.setdefault(" ".join(words[at : at + size]), False)
            parts[" ".join(words)] = True
        self._parts = [one for one in parts.items() if any(map(str.isalpha, one[0]))]
        self._outlines = [outline(self.sound(text)) for text, _ in self._parts]

    def sound(self, text: str) -> str:
        """ "Desk to" sounds like "Desk 2"."""
        words = (
            say_digits(one, self.lang) if len(one) == 1 and one.isdecimal() else one
            for one in text.split()
        )
        return sound(" ".join(words), self.lang)

    def keys(self, text: str) -> tuple[str, ...]:
        return tuple(one.key for one in self._terms(text))

    def reach(self, name: KnownName) -> float:
        """How far off a whole name may be for each sound. One word could be many others, and a
        place fits into nearly any request."""
        if " " in name.text:
            return _FOR_WORDS
        return _FOR_A_PLACE if name.keys[0] in self.index.place_keys else _FOR_A_WORD

    def devices(self, name: KnownName) -> set[str]:
        known = [self.index.by_key[key] for key in name.keys if key in self.index.by_key]
        return set.intersection(*known) if known else set()

    def are_rivals(self, one: KnownName, other: KnownName) -> bool:
        """ "Sofa" is none of "Sofa Lamp"."""
        return not ({*one.keys} <= {*other.keys} or {*other.keys} <= {*one.keys})

    def near(self, said: str) -> list[tuple[float, KnownName]]:
        """Each with how far off it is for each sound. One pass over all names, in C."""
        heard = self.sound(said)
        found = process.extract(
            outline(heard),
            self._outlines,
            scorer=Levenshtein.normalized_distance,
            score_cutoff=0.5,
            limit=_SHORTLIST,
        )
        parts = ((far, *self._parts[at]) for _, far, at in found)
        return [(far, KnownName(text, self.keys(text), whole)) for far, text, whole in parts]

    def slip(self, said: str, meant: str) -> Slip | None:
        """None if some of the words could not have been written for those in their place."""
        words = [[one for one in tokenize(text) if not one.is_sign] for text in (said, meant)]
        keys = [[one.key for one in some] for some in words]
        cost = far = 0.0
        for change, *ends in SequenceMatcher(None, keys[0], keys[1]).get_opcodes():
            if change == "equal":
                continue
            old, new = (
                " ".join(one.text for one in some[start:end]).lower()
                for some, start, end in zip(words, ends[::2], ends[1::2], strict=True)
            )
            sounds = self.sound(old), self.sound(new)
            more, size = distance(*sounds), max(min(map(len, sounds)), 1)
            if more > self._leeway(old, new, size) or self._loses_meaning(old, new, more):
                return None
            cost, far = cost + more, max(far, more / size)
        return Slip(round(cost, 2), far)

    def _leeway(self, old: str, new: str, size: int) -> float:
        terms = self._terms(old or new)
        if not (old and new):
            return _FAINT * all(map(_is_slight, terms))
        name = " ".join(new[slice(*one.span)] for one in self._terms(new) if not _is_slight(one))
        if self._is_an_owner(name):
            return _A_TELLING_SOUND * size * (len(self.sound(name)) > _SHORT_OWNER)
        if old.endswith(_OWNS):
            return 0  # Peter's is not upstairs
        return size * (_A_TELLING_SOUND if has(self._terms(new), "on", "off", "out") else _A_SOUND)

    def _is_an_owner(self, meant: str) -> bool:
        """As in "Toms Lampe" and "la lampe de Tom"."""
        terms = self._terms(meant)
        if len(terms) != 1 or terms[0].tags:
            return False
        if meant.endswith(_OWNS) or terms[0].key in self.index.lone:
            return meant.endswith(_OWNS)
        of = table(self.lang, "home_words.list")["of"]
        follows_of = any((*self.keys(one), terms[0].key) in self.index.pairs for one in of)
        return meant.endswith("s") or follows_of

    def _loses_meaning(self, old: str, new: str, cost: float) -> bool:
        """Who says "bathroom" in a home without one does not mean the ballroom, nor lamp B by D."""
        was, now = self._terms(old), self._terms(new)
        keys, tags = {one.key for one in now}, {tag for one in now for tag in one.tags} - {NAME}
        lost = [one for one in was if one.key not in keys and not _is_slight(one)]
        if any(one.has(NUMBER) or self.index.knows(one.key) for one in lost):
            return True
        if not cost or all(map(_is_slight, now)) and all(map(_is_slight, was)):
            return False
        meaningful = (one for one in lost if one.tags and one.tags[0] not in _WEAK)
        return (
            any(tags.isdisjoint(one.tags) for one in meaningful)
            or any(one.text in self._common for one in lost)
            or any(one.has(NUMBER) or len(one.text) == 1 and not one.tags for one in now)
            or not any(not one.tags or one.has(*_WEAK) for one in was)  # it makes sense as it is
            or (was[0].has("the") and not _is_slight(now[0]))  # "the news" is no Sonos
        )

    def _terms(self, text: str) -> list[Tagged]:
        return self.index.words.terms(text, phrases=False)


_by_index: WeakKeyDictionary[Index, NameSounds] = WeakKeyDictionary()


def _is_slight(term: Tagged) -> bool:
    """By its first class: "on" is more than a preposition."""
    return bool(term.tags) and term.tags[0] in SLIGHT


def name_sounds(index: Index) -> NameSounds:
    if index not in _by_index:
        _by_index[index] = NameSounds(index)
    return _by_index[index]
