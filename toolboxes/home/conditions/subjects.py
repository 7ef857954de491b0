"""The devices that can tell whether something is so, by the words that are left of a condition."""

from collections.abc import Sequence
from dataclasses import dataclass

from ovos_skill_agent.agent.senses import Unclear
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.home import answers, targets
from ovos_skill_agent.toolboxes.home.conditions.checks import SENSED, says_done
from ovos_skill_agent.toolboxes.home.conditions.wording import say_row
from ovos_skill_agent.toolboxes.home.devices import SILENT, Device
from ovos_skill_agent.toolboxes.home.follow_ups import WhichOne, read_choice
from ovos_skill_agent.toolboxes.home.index import Index, without_room
from ovos_skill_agent.toolboxes.home.kinds import kind_of
from ovos_skill_agent.toolboxes.home.targets import LOOK, Scene, Targets
from ovos_skill_agent.toolboxes.home.wording import Voice
from ovos_skill_agent.toolboxes.home.words import ASPECT, NAME, has

_FIXED = ("sensor", "binary_sensor", "person", "device_tracker", "weather")
"""Nothing can be done to these."""
_MOST_WORDS = 3
_RUNNERS = ("binary_sensor", "vacuum", "lawn_mower", "timer", "media_player")


@dataclass(frozen=True)
class Subjects:
    """Each method gives at least one device, or raises Unclear."""

    index: Index
    scene: Scene
    answer: str

    def in_state(self, words: str, state: str) -> list[Device]:
        found = self._looked_up(words, state)
        is_named = "." in words or self._keys(words) or has(self.index.hear(words), "all", "thing")
        if not is_named and not {one.id for one in found} <= set(self.scene.last):
            raise Unclear(self._voice.say("what"))
        if state in ("locked", "unlocked"):
            if not (locks := [one for one in found if "lock" in (one.domain, one.device_class)]):
                raise Unclear(self._voice.say("no_lock", names=self._voice.names(found)))
            return locks
        able = [one for one in found if kind_of(one.id).is_yes_or_no]
        if state not in ("on", "off"):
            able = [
                one for one in able if any(one.domain in some for some in targets.STATES[state])
            ]
        texts = [one for one in found if self._has_a_programme(one) and state in ("on", "off")]
        found, terms = able or texts or self._cannot(found), self.index.hear(words)
        is_one = not has(terms, "all", "and", "thing") and not any(
            one.plural or one.mass for one in terms
        )
        is_vague = (
            is_one and self._keys(words) and "." not in words and "*light" not in self._keys(words)
        )
        return self._one_of(found) if is_vague else found

    def measuring(self, words: str, aspect: str, is_for_all: bool) -> tuple[list[Device], str]:
        """With what is measured. A room, or no name at all, stands for its temperature."""
        keys = self._keys(words)
        aspect = next((key[1:] for key in sorted(keys) if key[0] == ASPECT), aspect)
        last = [self.index.home.devices.get(one) for one in self.scene.last]
        if not keys and last and all(one and one.domain in ("climate", "sensor") for one in last):
            return list(filter(None, last)), aspect
        if keys <= {*self.index.place_keys, "=outside"} and "." not in words:
            aspect = aspect or "temperature"
            words = f"{table(self.index.lang, 'home_words.list')[ASPECT + aspect][0]} {words}"
        elif aspect == "humidity" and ASPECT + aspect not in keys:
            aspect = ""  # only of a room is a bare percentage its humidity
        found = self._looked_up(f"{self.every} {words}" if is_for_all else words, "")
        able = [one for one in found if self._measures(one, aspect)] or self._cannot(found)
        return able if is_for_all else self._one_of(able), aspect

    def people(self, words: str, is_me: bool) -> list[Device]:
        people = self._among(words, self._of("person")) or (
            self._among(words, self._of("device_tracker")) if self._keys(words) else []
        )
        if not people:
            self._missing(words, "no_people")
        return self._one_of(people, "who") if is_me else people

    def sensing(self, words: str, name: str) -> list[Device]:
        sensors = [one for one in self._of("binary_sensor") if one.device_class in SENSED[name]]
        here = self.index.by_place.get(self.scene.room, set())
        is_here = has(self.index.hear(words), "here")
        found = [one for one in self._among(words, sensors) if not is_here or one.id in here]
        return found or self._missing("", "no_sensor")

    def under_the_sky(self, words: str) -> list[Device]:
        if self._keys(words) - {"=outside"} or not (found := self._of("weather")):
            raise Unclear
        return found[:1]

    def running(self, words: str) -> list[Device]:
        """Of an appliance's many entities, the one that best tells when it is done."""
        keys, devices = self._keys(words), self.index.home.devices
        last = [devices[one] for one in self.scene.last if one in devices]
        fitting = self._among(words, list(devices.values())) if keys else last
        if not fitting:
            self._missing(words, "no_sensor")
        for able in (
            [one for one in fitting if self._has_a_programme(one, for_certain=True)],
            [one for one in fitting if one.device_class == "running"],
            [one for one in fitting if self._has_a_programme(one)],
            [one for one in fitting if one.domain in _RUNNERS and not one.is_auxiliary],
            [one for one in fitting if one.domain == "sensor" and one.device_class == "power"],
            [one for one in fitting if one.domain in ("switch", "input_boolean")],
        ):
            able = [
                one
                for one in able
                if one.domain != "binary_sensor"
                or one.device_class in ("", "running", "power", "vibration")
            ]
            if able:
                named = [one for one in able if keys in self.index.names[one.id]]
                return self._one_of(named or able)
        return self._cannot(fitting)

    def namesakes(self, words: str, found: Sequence[Device]) -> tuple[str, ...]:
        """ "It" may be the lock of the door whose sensor is asked."""
        if not self._keys(words):
            return ()
        own = [one for one in found if one.domain not in _FIXED]
        is_an_opening = all(one.domain == "binary_sensor" for one in found)
        others = self._among(words, self._of("lock", "cover")) if is_an_opening else []
        return tuple(one.id for one in own or others)

    @property
    def every(self) -> str:
        """The word that keeps a name from being asked about."""
        return table(self.index.lang, "home_words.list")["all"][0]

    @property
    def _voice(self) -> Voice:
        return Voice(self.index.lang)

    def _looked_up(self, words: str, state: str) -> list[Device]:
        found, devices = targets.look(words, state, self.index, self.scene), self.index.home.devices
        choices = [devices[one] for one in found.choices if one in devices]
        if found.trouble == "which":
            return [*(devices[one] for one in found.ids), *self._one_of(choices)]
        if found.trouble == "none":
            self._missing(words, "no_sensor")
        if found.trouble or not found.ids:
            raise Unclear(self._voice.refusal(found.trouble or "none", words, choices))
        return [devices[one] for one in found.ids]

    def _one_of(self, choices: Sequence[Device], row: str = "") -> list[Device]:
        if len(choices) == 1:
            return list(choices)
        asked = WhichOne(LOOK, {}, Targets(choices=tuple(one.id for one in choices)))
        if self.answer and (call := read_choice(self.index.hear(self.answer), asked, self.index)):
            return self._looked_up(call.arguments["target"], "")
        if row:
            names = self._voice.joined([self._voice.label(one) for one in choices[:6]], "or")
            raise Unclear(say_row(self.index.lang, row, names=names), asks=True)
        raise Unclear(self._voice.which(choices), asks=True)

    def _among(self, words: str, devices: Sequence[Device]) -> list[Device]:
        """Those that every word of a name fits. "And" begins another name."""
        if words in self.index.by_handle:
            return [one for one in devices if one.id == self.index.by_handle[words]]
        names: list[set[str]] = [set()]
        for term in targets.as_target(self.index.hear(words)):
            if term.has("except"):
                return []
            if term.has("and"):
                names.append(set())
            elif term.has(NAME):
                names[-1].add(term.key)
        by_key = self.index.by_key
        each = [
            [
                one
                for one in devices
                if all(one.id in by_key.get(key, ()) for key in without_room(keys))
            ]
            for keys in names
        ]
        return list(dict.fromkeys(one for some in each for one in some)) if all(each) else []

    def _keys(self, words: str) -> frozenset[str]:
        terms = targets.as_target(self.index.hear(words))
        return without_room(one.key for one in terms if one.has(NAME))

    def _of(self, *domains: str) -> list[Device]:
        ids = (one for domain in domains for one in self.index.by_domain.get(domain, ()))
        return [self.index.home.devices[one] for one in sorted(ids)]

    def _measures(self, device: Device, aspect: str) -> bool:
        state = self.index.home.state(device)
        return state.value in SILENT or answers.reading(device, state, aspect) is not None

    def _has_a_programme(self, device: Device, for_certain: bool = False) -> bool:
        state = self.index.home.state(device)
        if device.domain != "sensor" or device.device_class not in ("", "enum"):
            return False
        if "unit_of_measurement" in state.attributes or answers.reading(device, state) is not None:
            return False
        options = state.listed("options")
        return any(map(says_done, [*options, state.value])) or not (for_certain or options)

    def _missing(self, words: str, row: str) -> list[Device]:
        keys = self._keys(words)
        if not keys:
            raise Unclear(say_row(self.index.lang, row))
        if len(keys) > _MOST_WORDS and not all(map(self.index.knows, keys)):
            raise Unclear  # so many words are no name, but more than was understood
        said = self._voice.refusal("none", targets.as_said(self.index.hear(words)), [])
        raise Unclear(said, is_ours=targets.is_about_a_home(keys))

    def _cannot(self, found: Sequence[Device]) -> list[Device]:
        raise Unclear(say_row(self.index.lang, "cannot", names=self._voice.names(found)))
