"""Devices by the words that may mean them, in one language."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain, pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.home.called import called
from ovos_skill_agent.toolboxes.home.devices import GONE, Device, Home
from ovos_skill_agent.toolboxes.home.glossary import Glossary, keys_for
from ovos_skill_agent.toolboxes.home.labels import handle, label
from ovos_skill_agent.toolboxes.home.words import (
    ASPECT,
    KIND,
    NAME,
    NUMBER,
    SLIGHT,
    Tagged,
    has,
    home_words,
)
from ovos_skill_agent.understanding.sounds import sound
from ovos_skill_agent.understanding.utterance import read

Keys = frozenset[str]
ROOM = "=room"

_SHORTEST_MISHEARD = 5
_PLURAL_ENDINGS = ("s", "es", "en", "n", "e")
_OWNER = re.compile(r"(?<=\w\w)['’]?s(?= )")
_NUMBERED = re.compile(r"(\D{2,})(\d+)")
_SHOWN = 5
_OUTDOORS = ("garden", "terrace", "balcony", "porch", "driveway")


class Index:
    def __init__(self, home: Home, lang: str) -> None:
        self.home, self.lang, self.words = home, lang, home_words(lang)
        self.pairs: set[tuple[str, str]] = set()
        """The keys of neighbours in a name."""
        self.lone: set[str] = set()
        """Keys that are a whole name."""
        self._spelt: dict[str, Tagged] = {}
        self.places = {place.id: self._forms(place.names) for place in home.places}
        self.place_keys = {key for forms in self.places.values() for form in forms for key in form}
        self.names: dict[str, list[Keys]] = {}
        self.kinds: dict[str, Keys] = {}
        self.plurals: set[str] = set()
        """Devices whose own name is a plural, as a group's is."""
        self.by_key: dict[str, set[str]] = defaultdict(set)
        self.by_noun: dict[str, set[str]] = defaultdict(set)
        """By the stem of the very word for a kind that a name has."""
        self.by_place: dict[str, set[str]] = defaultdict(set)
        self.by_domain: dict[str, set[str]] = defaultdict(set)
        self.asides: set[str] = set()
        """Status lights and child locks, which "the lights" and "the doors" do not mean."""
        self._outdoors = {one for one, forms in self.places.items() if self._has(forms, _OUTDOORS)}
        for device in home.devices.values():
            self._add(device)
        names, places = ({*chain(*one.values())} for one in (self.names, self.places))
        self._glossary = Glossary(lang, self.knows, self.pairs, names, places)
        for name, alias in self._glossary.aliases:
            self._also_call(name, alias)
        self._long = [one for one in self._spelt if len(one) >= _SHORTEST_MISHEARD - 1]

    @cached_property
    def by_handle(self) -> dict[str, str]:
        return {handle(one): one for one in self.home.devices}

    def knows(self, key: str) -> bool:
        return key in self.by_key or key in self.place_keys

    def hear(self, text: str) -> list[Tagged]:
        """Words of the home's names get the class `name`, first where their neighbour agrees."""
        words = self._mended(self._glossary.translated(self.words.terms(text)))
        keys = [word.key for word in words]
        heard = []
        for at, word in enumerate(words):
            # "The light under the shelf" is the shelf's, and an "Under Bed" is no "Over Bed".
            tags = tuple("of" if one == "over" else one for one in word.tags)
            near = pairwise(words[max(at - 1, 0) : at + 2])
            if (word.has(*SLIGHT) and not self.knows(word.key)) or self._only_counts(word, keys):
                pass
            elif word.has("and"):
                around = keys[max(at - 1, 0) : at + 2]
                is_inner = len(around) == 3 and all(one in self.pairs for one in pairwise(around))
                tags = ("filler", *tags) if is_inner else tags
            elif any(
                (one.key, other.key) in self.pairs
                and not any(each.has(*SLIGHT) and not self.knows(each.key) for each in (one, other))
                for one, other in near
            ):
                tags = (NAME, *tags)
            elif word.key in self.lone or (self.knows(word.key) and not word.has(NUMBER, *SLIGHT)):
                tags = (*tags, NAME)
            heard.append(replace(word, tags=tuple(dict.fromkeys(tags))))
        return heard

    def _only_counts(self, word: Tagged, keys: Sequence[str]) -> bool:
        """ "All lights in the hall" does not name a group "All Lights" that is not there."""
        named = self.by_key.get(word.key, set()) if word.has("all") else None
        places = (self.by_key.get(key, ()) for key in keys if key in self.place_keys)
        return named is not None and any(map(named.isdisjoint, places))

    def kinds_of(self, entity_id: str) -> Keys:
        """Also of a member of a scene that is not exposed itself."""
        if entity_id in self.kinds:
            return self.kinds[entity_id]
        shown = self.home.states.get(entity_id, GONE).attributes
        name = str(shown.get("friendly_name") or entity_id.partition(".")[2])
        device = Device(entity_id, (name,), str(shown.get("device_class")))
        return called(device, self.home, self.keys_of(name))

    def likely_names(self, terms: Sequence[Tagged], room: str) -> list[str]:
        """For a small model. A rare word counts for more than a common one."""
        scores: Counter[str] = Counter()
        for ids in (self.by_key.get(key, ()) for key in {t.key for t in terms if t.has(NAME)}):
            scores.update(dict.fromkeys(ids, 1000 + 1000 // max(len(ids), 1)))
        scores.update(dict.fromkeys(scores.keys() & self.by_place.get(room, set()), 500))
        best = sorted(scores.most_common(_SHOWN), key=lambda pair: (-pair[1], pair[0]))
        devices = (self.home.devices[one] for one, score in best if 2 * score > best[0][1])
        return [label(one.names[0], self.lang) for one in devices]

    def is_named(self, entity_id: str, keys: Keys) -> bool:
        return any(form <= keys for form in self.names[entity_id])

    def in_places(self, keys: Keys) -> set[str] | None:
        """The devices of the place whose name is said most fully. None if none is said whole."""
        if keys.isdisjoint(self.place_keys):
            return None
        places = self.places.items()
        said = [(len(form), place) for place, forms in places for form in forms if form <= keys]
        longest = [place for size, place in said if size == max(said)[0]]
        return set().union(*(self.by_place.get(one, ()) for one in longest)) if said else None

    def areas(self, ids: set[str]) -> set[object]:
        return {self.home.devices[one].area or one for one in ids}

    def is_called(self, entity_id: str, things: tuple[str, ...]) -> bool:
        """Whether its name holds one of these rows of home_names.list."""
        return self._has(self.names[entity_id], things)

    def _has(self, forms: Sequence[Keys], things: tuple[str, ...]) -> bool:
        return any(keys <= form for keys in keys_for(self.lang, things) for form in forms)

    def keys_of(self, name: str) -> Keys:
        return self._keys(self.words.terms(name, phrases=False))

    def place_named(self, name: str) -> str:
        keys = self.keys_of(name)
        found = (place for place, forms in self.places.items() if keys in forms or place == name)
        return next(found, "")

    def _mended(self, words: Sequence[Tagged]) -> list[Tagged]:
        """Speech-to-text splits, joins and misspells names."""
        mended: list[Tagged] = []
        for word, after in pairwise([*words, Tagged("")]):
            joined = self._spelt.get(mended[-1].text + word.text) if mended else None
            is_a_verb = len(mended) == 1 and word.has("on", "off")  # "shut off" the "Shutoff"
            if joined and not is_a_verb and (mended[-1].key, word.key) not in self.pairs:
                mended[-1] = replace(
                    joined, span=(mended[-1].span[0], word.span[1]), source=word.source
                )
            elif word.has("one") and mended and (mended[-1].key, "1") in self.pairs:
                mended.append(self.words.term("1", word.span, word.source))
            elif twin := word.has("all") and self._homophone(word, after):
                mended.append(replace(twin, span=word.span, source=word.source))
            elif (glued := _NUMBERED.fullmatch(word.text)) and not self.knows(word.key):
                parts = [self.words.term(one, word.span, word.source) for one in glued.groups()]
                mended += parts if (parts[0].key, parts[1].key) in self.pairs else [word]
            elif singular := self._singular(word, after):
                mended.append(replace(singular, plural=True, span=word.span, source=word.source))
            elif word.tags or self.knows(word.key):
                is_part = " " in word.text and not word.has(NAME) and not self.knows(word.key)
                parts = [self.words.term(one, word.span, word.source) for one in word.text.split()]
                named = is_part and all(self.knows(one.key) for one in parts)
                named = named and (parts[0].key, parts[1].key) in self.pairs
                # "The house" is no place in "the house alarm".
                opens_a_name = is_part and word.has("house", "here")
                opens_a_name = opens_a_name and (parts[-1].key, after.key) in self.pairs
                mended += parts if named or opens_a_name else [word]
            else:
                mended += [
                    replace(one, span=word.span, source=word.source) for one in self._meant(word)
                ]
        return mended

    def _singular(self, word: Tagged, after: Tagged) -> Tagged | None:
        """Of "the spots" for "Spot 1" and "Spot 2", or of an owner. "The news" is no "New Lamp"."""
        if word.tags or word.text in self._spelt:
            return None
        stems = (word.text.removesuffix(one) for one in _PLURAL_ENDINGS)
        for one in filter(None, (self._spelt.get(one) for one in stems if len(one) > 2)):
            are_many = len(self.by_key.get(one.key, ())) > 1 and one.key not in self.place_keys
            if not one.tags and (one.key == word.key or are_many or after.key[:1] == KIND):
                return one
        return None

    def _homophone(self, word: Tagged, after: Tagged) -> Tagged | None:
        """ "The whole light" is the hall's, and not every light. "The whole kitchen" is as said."""
        if self.knows(word.key) or after.key in self.place_keys or after.key == ROOM:
            return None
        twin = self._by_sound.get(sound(word.text, self.lang))
        return twin if twin and self.knows(twin.key) and not twin.has("all") else None

    @cached_property
    def _by_sound(self) -> dict[str, Tagged]:
        return {sound(text, self.lang): word for text, word in self._spelt.items()}

    def _meant(self, word: Tagged) -> list[Tagged]:
        text = word.text
        for cut in range(2, min(len(text) - 1, 20)):
            halves = [self._spelt.get(text[:cut]), self._spelt.get(text[cut:])]
            if halves[0] and halves[1] and (halves[0].key, halves[1].key) in self.pairs:
                return [halves[0], halves[1]]
        if "compounds" in self.words.style and len(text) >= _SHORTEST_MISHEARD - 1:
            wider = {one.key: one for long, one in self._spelt.items() if long[3:].endswith(text)}
            if len(wider) == 1 and not has(wider.values(), NAME):  # "das Radio": the "Küchenradio"
                return list(wider.values())
        if len(text) < _SHORTEST_MISHEARD:
            return [word]
        near = process.extract(text, self._long, scorer=OSA.distance, score_cutoff=1)
        found = {self._spelt[one].key: self._spelt[one] for one, *_ in near if one[0] == text[0]}
        return list(found.values()) if len(found) == 1 else [word]

    def _add(self, device: Device) -> None:
        forms = self._forms(device.names)
        for word in self.words.terms(device.names[0], phrases=False):
            self.plurals.update([device.id] * word.plural)
            if word.key[0] == KIND:
                self.by_noun[stem(word.text, self.lang)].add(device.id)
        kinds = self.kinds[device.id] = called(device, self.home, frozenset().union(*forms))
        if device.device_class in ("garage", "garage_door"):
            forms += self._forms(table(self.lang, "home_words.list")["=garage"][:1])
        self.names[device.id] = forms
        keys = set(kinds).union(*forms)
        for place in filter(None, (device.area, device.floor)):
            self.by_place[place.id].add(device.id)
            keys.update(*self.places[place.id])
        if "*light" in kinds and device.area and device.area.id in self._outdoors:
            keys.add("=outside")
        for key in keys:
            self.by_key[key].add(device.id)
        self.by_domain[device.domain].add(device.id)
        is_swept = device.domain in ("light", "switch", "lock")
        if is_swept and (device.is_auxiliary or self._has(forms, ("settings",))):
            self.asides.add(device.id)

    def _also_call(self, name: Keys, alias: Keys) -> None:
        """A group "Downstairs Lights" must not keep "downstairs" from meaning the ground floor."""
        self.place_keys |= alias
        for place, forms in self.places.items():
            if name in forms:
                forms.append(alias)
                for key in alias:
                    self.by_key[key] |= self.by_place.get(place, set())

    def _forms(self, names: Sequence[str]) -> list[Keys]:
        forms = []
        # What is heard has its numbers in digits: "Bedroom Two" must fit "bedroom 2".
        heard = [" ".join(_in_digits(one, self.lang) for one in name.split()) for name in names]
        # "Utes Lampe" is also "die Lampe von Ute".
        for name in dict.fromkeys([*names, *heard, *(_OWNER.sub("", one, 1) for one in names)]):
            words = self.words.terms(name, phrases=False)
            self._spelt.update({word.text: word for word in words if not word.has(NUMBER)})
            self.pairs.update(pairwise(word.key for word in words))
            if (keys := self._keys(words)) and keys not in forms:
                forms.append(keys)
                self.lone.update(keys if len(keys) == 1 else ())
        return forms

    @staticmethod
    def _keys(words: Sequence[Tagged]) -> Keys:
        """The last word always counts, as in "Lamp A"."""
        return without_room(
            word.key
            for word in words
            if word is words[-1] or word.key[0] == KIND or not word.has(*SLIGHT, "and")
        )


@lru_cache(maxsize=4096)
def _in_digits(word: str, lang: str) -> str:
    return read(word, lang).text if not any(map(str.isdigit, word)) else word  # "2F" is no 2


def without_room(keys: Iterable[str]) -> Keys:
    """The living room is also "the living", and "the lounge"."""
    found = frozenset(keys)
    is_needed = all(key == ROOM or key[0] in (KIND, ASPECT) for key in found)
    return found if is_needed else found - {ROOM}
