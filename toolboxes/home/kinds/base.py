"""What every kind of device has in common. A kind is mostly a subclass that fills in the tables."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.devices import SILENT, Device, EntityState
from ovos_skill_agent.toolboxes.home.steps import ADJUSTMENTS, Cannot, Consequence, Service, lacks
from ovos_skill_agent.toolboxes.home.wording import Voice

STEPS = {"increase": 1, "decrease": -1}
SIZES = {"bit": 0.5, "": 1, "lot": 2}
WAYS_IN = frozenset({"*door", "*gate", "*lock", "*opener"})
_OPPOSITES = {
    "next": "previous", "previous": "next", "increase": "decrease", "decrease": "increase",
}  # fmt: skip


class Does(NamedTuple):
    service: str
    deed: str
    shows_as: tuple[str, ...] = ()
    feature: int = 0
    """The bits of `supported_features` of which it needs one."""
    data: Mapping[str, Any] = {}


class Dial(NamedTuple):
    """A level that is spoken of in percent."""

    service: str
    field: str
    attribute: str
    feature: int = 0
    top: float = 100
    """Of the attribute."""
    step: float = 20
    is_apart: bool = False
    """As a volume is: it stays when the device is off, and does not turn it on."""


class Presets(NamedTuple):
    """Settings that have names, such as presets or sources."""

    service: str
    field: str
    listed_in: str
    shown_in: str = ""
    """The attribute that tells the present one. Without it, the state does."""


def on_and_off(on: int = 0, off: int = 0) -> dict[str, Sequence[Does]]:
    return {
        **dict.fromkeys(("turn_on", "start"), [Does("turn_on", "turn_on", ("on",), on)]),
        **dict.fromkeys(("turn_off", "stop"), [Does("turn_off", "turn_off", ("off",), off)]),
    }


@dataclass(frozen=True)
class DeviceKind:
    """One device in one state, seen as its kind. This class is that of any unknown domain."""

    device: Device
    state: EntityState
    called: Collection[str] = ()
    """The kinds that its domain, class and name give it, such as `*gate`."""

    domains: ClassVar[tuple[str, ...]] = ()
    words: ClassVar[str] = ""
    """The rows of home_words.list that mean any device of this kind."""
    needs_its_name: ClassVar[bool] = False
    """Its room alone never means it."""
    actions: ClassVar[Mapping[str, Sequence[Does]]] = {}
    """Of an action's services, the first that the device has is called."""
    if_named: ClassVar[Mapping[str, str]] = {}
    """Actions that stand for another, once it is clear that this very device is meant."""
    aspects: ClassVar[tuple[str, ...]] = ()
    """What can be adjusted. The first is meant if none is said."""
    dial: ClassVar[Dial | None] = None
    presets: ClassVar[tuple[Presets, ...]] = ()
    leads_to: ClassVar[Mapping[str, str]] = {"on": "turn_on", "off": "turn_off"}
    """The action that brings a state about."""
    toggles: ClassVar[tuple[str, ...]] = ()
    """The action for one at rest, and that for any other."""
    resting: ClassVar[tuple[str, ...]] = ("off",)
    counts_as: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """The states that are a yes to a question about another."""
    is_yes_or_no: ClassVar[bool] = True
    under_way: ClassVar[tuple[str, ...]] = ()
    faults: ClassVar[tuple[str, ...]] = ()
    """States that end an act as failed. Each is a row of home_replies.list."""
    seconds: ClassVar[float] = 6
    """How long a listener is kept waiting for the new state."""
    weight: ClassVar[Consequence] = Consequence.SLIGHT
    harmless_deeds: ClassVar[tuple[str, ...]] = ("turn_off", "stop", "pause", "close", "dock")

    @classmethod
    def takes(cls, action: str, amount: Amount, is_named: bool = False) -> bool:
        """Whether any device of this kind could."""
        action = cls.if_named.get(action, action) if is_named else action
        if action == "toggle":
            return bool(cls.toggles)
        if amount.option:
            return bool(cls.presets) and action in ("set", "turn_on", "start")
        if action in ADJUSTMENTS:
            is_listed = is_named and action == "set" and amount.is_setting and cls.presets
            return cls.adjusts(amount, is_named) or bool(is_listed and not amount.unit)
        return action in cls.actions and (not amount.is_level or cls.adjusts(amount, is_named))

    @classmethod
    def adjusts(cls, amount: Amount, is_named: bool) -> bool:
        is_plain = not (amount.color or amount.mode)
        return is_plain and bool(cls.aspects) and amount.aspect in ("", *cls.aspects)

    @classmethod
    def refusal(cls) -> Cannot:
        return lacks() if cls.actions or cls.aspects or cls.presets else Cannot("only_tells")

    def steps(self, action: str, amount: Amount) -> list[Service]:
        """Raises Cannot."""
        if not self.takes(action, amount, is_named=True):
            raise self.refusal()
        action = self.if_named.get(action, action)
        if action == "toggle":
            action = self.toggles[not self.is_at_rest]
        if amount.option:
            return [self.choose(amount.option)]
        if action in ADJUSTMENTS or (amount.is_level and action in ("turn_on", "start", "open")):
            if not self.adjusts(amount, is_named=True):
                raise self.no_option()
            return self.adjust(action, amount)
        if amount.is_level or amount.color:
            raise lacks()
        return [self.do(action)]

    def do(self, action: str) -> Service:
        for does in self.actions.get(action, ()):
            if self.has(does.feature):
                return Service(
                    self.device, does.service, does.deed, does.data, shows_as=does.shows_as
                )
        raise lacks()

    def adjust(self, action: str, amount: Amount) -> list[Service]:
        return [self.turn_to(self.percent_for(action, amount))]

    def percent_for(self, action: str, amount: Amount, least: float = 0, notch: float = 0) -> float:
        """`least` is where a step down ends, and `notch` is the smallest step."""
        percent, now = amount.percent, self.level
        if not self.dial or not self.has(self.dial.feature):
            raise lacks("level")
        if percent is not None and not 0 <= percent <= 100:
            raise Cannot("range", least=0, most=100)
        if action in STEPS:
            if now is None:
                raise Cannot("no_level")
            step = max(percent or self.dial.step * SIZES[amount.size], notch)
            return min(100, max(least, now + STEPS[action] * step))
        if percent is None:
            raise Cannot("how_much")
        return percent

    def turn_to(self, percent: float, shows_as: tuple[str, ...] = ()) -> Service:
        assert self.dial
        told = Amount(number=(percent := round(percent)), unit="percent")
        data = {self.dial.field: percent / 100 if self.dial.top == 1 else percent}
        return Service(self.device, self.dial.service, "set", data, told, shows_as)

    def still_off(self, step: Service, stays_so: bool = True) -> Service:
        """For a setting that does nothing until the device is turned on."""
        return replace(step, remark="still_off") if stays_so and self.is_at_rest else step

    @property
    def options(self) -> list[str]:
        return [one for preset in self.presets for one in self.state.listed(preset.listed_in)]

    def choose(self, option: str) -> Service:
        for preset in self.presets:
            if option in self.state.listed(preset.listed_in):
                data, shows_as = {preset.field: option}, () if preset.shown_in else (option,)
                told = Amount(option=option)
                return Service(self.device, preset.service, "set", data, told, shows_as)
        raise self.no_option()

    def no_option(self) -> Cannot:
        options = tuple(self.options)
        return Cannot("no_option", options=options) if options else Cannot("bad_value")

    def has(self, feature: int) -> bool:
        return not feature or self.state.supports(feature)

    def consequence(self, step: Service | None) -> Consequence:
        """Without a step, the worst that a scene or a group could do with it."""
        return Consequence.SLIGHT if step and step.deed in self.harmless_deeds else self.weight

    def shows(self, step: Service, before: EntityState) -> bool:
        """A device that is only sent to, as by infrared, has not failed by telling nothing."""
        never_tells = self.state.value == before.value == "unknown"
        never_tells |= bool(self.state.attributes.get("assumed_state"))
        return not step.shows_as or self.state.value in step.shows_as or never_tells

    @property
    def why_rejected(self) -> str:
        return "rejected"

    def remember(self, step: Service) -> EntityState | None:
        """As much of the present as `restore` needs to take that step back.

        A step with no name is a scene's, which may change anything.
        """
        value, dial = self.state.value, self.dial
        preset = next((one for one in self.presets if one.field in step.data), None)
        if value == "unavailable" or step.deed in _OPPOSITES:
            return None
        if preset and preset.shown_in and not self.is_at_rest:
            return self.kept(preset.shown_in)
        if dial and dial.is_apart and step.name == dial.service:
            return self.kept(dial.attribute)
        if dial and not dial.is_apart and self.has(dial.feature) and self.level:
            return self.kept(dial.attribute)
        return EntityState(value, {}) if value in (*self.leads_to, *self.options) else None

    def kept(self, *attributes: str) -> EntityState | None:
        shown = self.state.attributes
        found = {one: shown[one] for one in attributes if shown.get(one) is not None}
        return EntityState("", found) if found else None

    def restore(self, was: EntityState) -> list[Service]:
        """Raises Cannot. `was` may have been stored, or written by a model."""
        chosen = (was.attributes.get(one.shown_in) for one in self.presets)
        steps = [self.choose(str(one)) for one in chosen if one]
        if self.dial and (level := was.number(self.dial.attribute)) is not None:
            percent = round(100 * level / self.dial.top)
            steps += self.adjust("set", Amount(number=percent, unit="percent"))
        if was.value in self.leads_to:
            return [*steps, self.do(self.leads_to[was.value])]
        return [*steps, self.choose(was.value)] if was.value else steps

    def opposite(self, step: Service) -> list[Service]:
        """What takes back a step that leaves no state to go back to."""
        with suppress(Cannot):
            return self.steps(_OPPOSITES[step.deed], Amount()) if step.deed in _OPPOSITES else []
        return []

    @property
    def word(self) -> str:
        """Its state, as a `state_` row of home_replies.list names it."""
        return self.state.value

    @property
    def is_at_rest(self) -> bool:
        return self.state.value in self.resting

    def is_in(self, wanted: str) -> bool:
        if wanted in self.counts_as:
            return self.word in self.counts_as[wanted]
        if wanted in ("on", "off"):
            return self.state.value not in SILENT and self.is_at_rest == (wanted == "off")
        return self.word == wanted

    @property
    def level(self) -> int | None:
        """In percent."""
        if not self.dial:
            return None
        if self.is_at_rest and not self.dial.is_apart:
            return 0
        level = self.state.number(self.dial.attribute)
        return None if level is None else round(100 * level / self.dial.top)

    def reading(self, aspect: str) -> float | None:
        """What it measures, or else how far it is turned up."""
        if aspect == "battery":
            return self.state.number("battery_level")
        return self.level if aspect in ("", *self.aspects[:1]) else None

    def tell_whether(self, voice: Voice, name: str) -> str:
        """After a yes or a no."""
        return self.tell("", voice, name)

    def tell(self, aspect: str, voice: Voice, name: str) -> str:
        """A sentence about it, whose first letter may be small."""
        word, level = voice.state(self.word), self.reading(aspect)
        if level and (aspect or level < 100):
            percent = voice.word("percent", number=level)
            return voice.word("is_at", name=name, state=word, value=percent)
        return voice.word("is", name=name, state=word)
