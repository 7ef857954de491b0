"""What the listener hears of the home, from home_replies.list."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime

from ovos_skill_agent.speech.moments import say_at, say_day, say_moment, say_span
from ovos_skill_agent.speech.numbers import say_given, say_measure
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import fold
from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.devices import Device, Location
from ovos_skill_agent.toolboxes.home.labels import is_a_value, label
from ovos_skill_agent.toolboxes.home.steps import Service
from ovos_skill_agent.toolboxes.home.words import KIND, home_words

MOST_NAMED = 4
_WITH_VALUES = ("set", "tilt", "arm_as")
_LONGEST_QUOTE = 255
_ROWS_OF_UNITS = {
    "%": "percent", "percent": "percent", "°C": "degrees", "°F": "degrees", "degrees": "degrees",
}  # fmt: skip
_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86_400}
_UNITS = {
    "W": "watt", "kW": "kilowatt", "kWh": "kilowatt_hour", "K": "kelvin", "kelvin": "kelvin",
    "mm": "millimeter", "cm": "centimeter", "m": "meter", "km": "kilometer", "mi": "mile",
    "in": "inch", "ft": "foot", "g": "gram", "kg": "kilogram", "lb": "pound", "L": "liter",
    "gal": "gallon", "m³": "meter**3", "km/h": "kilometer/hour", "mph": "mile/hour",
    "m/s": "meter/second", "Mbit/s": "megabit/second", "GB": "gigabyte",
}  # fmt: skip
"""Home Assistant's symbols, with their rows in units.list."""


class Voice:
    def __init__(self, lang: str) -> None:
        self.lang = lang
        self._rows = table(lang, "home_replies.list")
        self.has_quoted = False

    def quote(self, text: str) -> str:
        """For what a stranger may have written, and the listener is to hear whole."""
        self.has_quoted = True
        return text[:_LONGEST_QUOTE]

    def word(self, row: str, /, **values: object) -> str:
        def filled(slot: re.Match[str]) -> str:
            value = values[slot[1]]
            return say_given(value, self.lang) if isinstance(value, int | float) else str(value)

        if f"{row}_plural" in self._rows and self._is_plural(str(values["name"])):
            row = f"{row}_plural"
        return re.sub(r"\{(\w+)\}", filled, ", ".join(self._rows[row]))

    def say(self, row: str, /, **values: object) -> str:
        sentence = self.word(row, **values)
        return sentence[0].upper() + sentence[1:]

    def joined(self, parts: Sequence[str], joint: str = "and") -> str:
        *first, last = parts
        return self.word(joint, first=", ".join(first), last=last) if first else last

    def label(self, named: Device | Location) -> str:
        return label(named.names[0], self.lang)

    def name(self, device: Device, with_area: bool = False) -> str:
        name = self.label(device)
        if with_area and device.area and fold(area := self.label(device.area)) not in fold(name):
            return self.word("located", name=self._the(name), area=self._the(area))
        return self._the(name)

    def names(self, devices: Sequence[Device], most: int = MOST_NAMED, joint: str = "and") -> str:
        if len(devices) > most:
            first, *others = (f"many_{one}" for one in {one.domain for one in devices})
            return self.word(
                "many" if others or first not in self._rows else first, count=len(devices)
            )
        places = Counter(name for name, _ in {(self.label(one), one.area) for one in devices})
        named = [self.name(one, places[self.label(one)] > 1) for one in devices]
        if joint == "or":
            named = self._told_apart(devices, named)
        return self.joined(list(dict.fromkeys(named)), joint)

    def _told_apart(self, devices: Sequence[Device], named: list[str]) -> list[str]:
        """Those of one name and room: by their kind, else by their integration, else by number."""
        words, said = table(self.lang, "home_words.list"), []
        for at, (device, name) in enumerate(zip(devices, named, strict=True)):
            twins = [one for one, other in zip(devices, named, strict=True) if other == name]
            if len(twins) == 1:
                said.append(name)
            elif len({one.domain for one in twins}) == len(twins):
                kind = device.domain.rpartition("_")[2]
                said.append(self.word("of_kind", name=name, kind=words.get(f"*{kind}", (kind,))[0]))
            elif len({one.platform for one in twins}) == len(twins) and is_a_value(device.platform):
                maker = device.platform.replace("_", " ").title()
                said.append(self.word("of_maker", name=name, maker=maker))
            else:
                said.append(self.word("of_number", name=name, number=at + 1))
        return said

    def refusal(self, trouble: str, target: str, choices: Sequence[Device]) -> str:
        if trouble == "which":
            return self.which(choices)
        row = "none_at_all" if trouble == "none" and (not target or "." in target) else trouble
        return self.say(row, target=target, names=choices and self.names(choices))

    def which(self, choices: Sequence[Device]) -> str:
        if len(choices) <= MOST_NAMED:
            return self.say("which", names=self.names(choices, joint="or"))
        in_rooms = len({one.area for one in choices}) > 1
        return self.say("which_room" if in_rooms else "which_of_many", count=len(choices))

    def deeds(self, steps: Iterable[Service], tense: str = "") -> str:
        """`tense` is `did_` or `ask_`, or none for troubles. A yes is asked for in full."""
        groups: dict[Hashable, list[Service]] = defaultdict(list)
        steps = list(steps)
        is_varied = tense == "did_" and len({one.amount for one in steps if one.deed == "set"}) > 2
        for step in steps:
            step = replace(step, deed="adjust") if is_varied and step.deed == "set" else step
            setting = (
                step.amount if step.deed in _WITH_VALUES else () if tense else (*step.data.items(),)
            )
            groups[step.deed, setting, step.item and step.device].append(step)
        most = MOST_NAMED * (2 if tense == "ask_" else 1)
        return " ".join(
            self.say(
                tense + some[0].deed if tense else self._trouble(some[0]),
                names=self._named_in(some, most),
                items=self.joined([one.item for one in some]),
                value=self.amount(some[0].amount),
                **({} if tense else self._filled(some[0])),
            )
            for some in groups.values()
        )

    def changes(self, steps: Sequence[Service], needless: Container[str]) -> str:
        """Where devices would be counted, those that were so already are not."""
        told = [one for one in steps if one.device.id not in needless or one.deed == "set"]
        if len(steps) <= MOST_NAMED:
            return self.deeds(steps, "did_")
        state = self.state("on" if steps[0].deed == "turn_on" else "off")
        return self.deeds(told, "did_") or self.say("all_are", count=len(steps), state=state)

    def _named_in(self, steps: Sequence[Service], most: int) -> str:
        names = self.names(list(dict.fromkeys(one.device for one in steps)), most)
        members = list(dict.fromkeys(one for step in steps for one in step.members))
        return (
            self.word("including", names=names, members=self.names(members)) if members else names
        )

    def _trouble(self, step: Service) -> str:
        """A device has chosen its options' names, so together they must pass for one name."""
        options = ", ".join(step.data.get("options", ()))
        return "no_such_option" if options and label(options, self.lang) != options else step.deed

    def _filled(self, step: Service) -> dict[str, object]:
        values = dict(step.data)
        if "what" in values:
            values["what"] = self.word(f"lacks_{values['what']}")
        if "options" in values and self._trouble(step) == step.deed:
            values["options"] = self.joined(
                [*dict.fromkeys(map(self.option, values["options"]))], "or"
            )
        return values

    def amount(self, amount: Amount) -> str:
        if amount.number is not None:
            return self.measure(amount.number, amount.unit)
        if amount.option:
            return self._known_option(amount.option) or label(amount.option, self.lang)
        if amount.color:
            return table(self.lang, "home_words.list")[f"color {amount.color}"][0]
        return amount.mode and self.option(amount.mode)

    def measure(self, number: float, unit: str) -> str:
        if row := _ROWS_OF_UNITS.get(unit):
            return self.word(row, number=number)
        if unit in _SECONDS and (seconds := round(number * _SECONDS[unit])) > 0:
            return say_span(seconds, self.lang, is_oblique=False)
        said = say_measure(say_given(number, self.lang), _UNITS.get(unit, ""), self.lang)
        return said or self.word("measure", number=number, unit=unit).strip()

    def when(self, text: str) -> str:
        """A day, a time or both in ISO 8601, as a person says it. Empty for any other text."""
        now = datetime.now().astimezone()
        try:
            if re.fullmatch(r"\d\d:\d\d(:\d\d)?", text):
                return say_at("", datetime.fromisoformat(f"{now.date()} {text}"), self.lang)
            if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
                return say_day(date.fromisoformat(text), now.date(), self.lang)
            # The zone's offset on that day may not be today's.
            moment = datetime.fromisoformat(text).astimezone()
            return say_moment(moment, now.astimezone(moment.tzinfo), self.lang)
        except (ValueError, OverflowError, OSError):
            return ""

    def option(self, value: str) -> str:
        return self._known_option(value) or self.state(value)

    def _known_option(self, value: str) -> str:
        return self._rows.get(f"option_{value.lower()}", ("",))[0]

    def state(self, value: str) -> str:
        if f"state_{value}" in self._rows:
            return self.word(f"state_{value}")
        return value.replace("_", " ") if is_a_value(value) else self.quote(value)

    def _is_plural(self, name: str) -> bool:
        """As "the hall lights" is, and "the lights switch" is not."""
        nouns = [one for one in home_words(self.lang).terms(name) if one.key[:1] == KIND]
        return bool(nouns) and nouns[-1].plural

    def _the(self, name: str) -> str:
        """Only a language whose article needs no gender has one here."""
        spoken = self.word("the", name=name)
        if spoken == name or re.match(r"\S+['’]s?\s|(?i:the|my|our)\s", name):
            return name
        return " ".join(one.lower() if one.istitle() and one[1:] else one for one in spoken.split())
