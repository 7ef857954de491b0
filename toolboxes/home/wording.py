"""What the listener hears of the home, from home_replies.list."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from ovos_skill_agent.speech.numbers import say_given
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import fold
from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.devices import Device, Location
from ovos_skill_agent.toolboxes.home.labels import is_a_value, label
from ovos_skill_agent.toolboxes.home.services import Service

MOST_NAMED = 4
_LONGEST_QUOTE = 255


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
            are_lights = all(one.domain == "light" for one in devices)
            return self.word("many_lights" if are_lights else "many", count=len(devices))
        plain = [self.label(one) for one in devices]
        named = [self.name(one, plain.count(self.label(one)) > 1) for one in devices]
        return self.joined(named, joint)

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
            setting = step.amount if step.deed == "set" else () if tense else (*step.data.items(),)
            groups[step.deed, setting, step.item and step.device].append(step)
        most = MOST_NAMED * (2 if tense == "ask_" else 1)
        return " ".join(
            self.say(
                tense + some[0].deed,
                names=self.names(list(dict.fromkeys(one.device for one in some)), most),
                items=self.joined([one.item for one in some]),
                value=self.amount(some[0].amount),
                **({} if tense else some[0].data),
            )
            for some in groups.values()
        )

    def amount(self, amount: Amount) -> str:
        if amount.number is not None:
            return self.word(amount.unit or "percent", number=amount.number)
        if amount.color:
            return table(self.lang, "home_words.list")[f"color {amount.color}"][0]
        return amount.mode and self.state(amount.mode)

    def state(self, value: str) -> str:
        if f"state_{value}" in self._rows:
            return self.word(f"state_{value}")
        return value.replace("_", " ") if is_a_value(value) else self.quote(value)

    def _the(self, name: str) -> str:
        """Only a language whose article needs no gender has one here."""
        spoken = self.word("the", name=name)
        if spoken == name or re.match(r"\S+['’]s?\s|(?i:the|my|our)\s", name):
            return name
        return " ".join(one.lower() if one.istitle() and one[1:] else one for one in spoken.split())
