"""What only tells: sensors, people, the weather and calendars."""

import math
from typing import ClassVar

from ovos_skill_agent.toolboxes.home.kinds.base import DeviceKind
from ovos_skill_agent.toolboxes.home.labels import is_a_value
from ovos_skill_agent.toolboxes.home.wording import Voice
from ovos_skill_agent.toolboxes.home.words import home_words

_SENSED = {
    **dict.fromkeys(("door", "garage_door", "window", "opening"), ("open", "closed")),
    **dict.fromkeys(
        ("motion", "occupancy", "smoke", "gas", "carbon_monoxide", "sound", "vibration", "tamper"),
        ("detected", "clear"),
    ),
    **dict.fromkeys(("problem", "safety"), ("faulty", "fine")),
    "presence": ("detected", "clear"),
    "lock": ("unlocked", "locked"),
    "moisture": ("wet", "dry"),
    "battery": ("running_low", "fine"),
    "battery_charging": ("charging", "not_charging"),
    "connectivity": ("connected", "disconnected"),
    "plug": ("connected", "disconnected"),
    "running": ("active", "idle"),
    "cold": ("too_cold", "fine"),
    "heat": ("too_hot", "fine"),
}
"""By device class, what on and off mean."""


class Sensor(DeviceKind):
    domains: ClassVar[tuple[str, ...]] = ("sensor", "text", "input_text")
    words = "*sensor"
    is_yes_or_no = False

    @property
    def unit(self) -> str:
        unit = str(self.state.attributes.get("unit_of_measurement") or "")
        return unit if is_a_value(unit) else ""

    def is_in(self, wanted: str) -> bool:
        return self.word.lower() == wanted

    def reading(self, aspect: str) -> float | None:
        try:
            number = float(self.state.value)
        except ValueError:
            return None
        return number if math.isfinite(number) else None

    def measure(self, voice: Voice) -> str:
        if (number := self.reading("")) is None:
            return voice.state(self.state.value)
        return voice.measure(round(number, 1 if abs(number) >= 10 else 2), self.unit)

    def tell(self, aspect: str, voice: Voice, name: str) -> str:
        # A sensor's "01:30" may as well be the time that is left.
        is_a_time = "-" in self.state.value or self.device.domain != "sensor"
        if is_a_time and self.reading("") is None and (when := voice.when(self.state.value)):
            return voice.word("is_when", name=name, when=when)
        return voice.word("reads", name=name, value=self.measure(voice))


class Timestamp(Sensor):
    domains = ("input_datetime", "datetime", "date", "time", "event")
    words = ""
    needs_its_name = True


class Detector(DeviceKind):
    domains = ("binary_sensor",)
    words = "*sensor"

    @property
    def word(self) -> str:
        if self.state.value not in ("on", "off"):
            return self.state.value
        return _SENSED.get(self.device.device_class, ("on", "off"))[self.is_at_rest]


class Person(DeviceKind):
    domains = ("person", "device_tracker")
    resting = ("not_home",)

    def is_in(self, wanted: str) -> bool:
        if wanted in ("away", "not_home"):
            return super().is_in("off") or (super().is_in("on") and self.word != "home")
        return super().is_in(wanted)

    def tell(self, aspect: str, voice: Voice, name: str) -> str:
        name = voice.label(self.device) if self.device.domain == "person" else name
        if self.word in ("home", "not_home"):
            return super().tell(aspect, voice, name)
        return voice.word("is_in_zone", name=name, zone=voice.option(self.word))


class Weather(DeviceKind):
    domains = ("weather",)
    words = "*weather @temperature @humidity =outside"
    is_yes_or_no = False

    def reading(self, aspect: str) -> float | None:
        return self.state.number(aspect or "temperature")

    def tell(self, aspect: str, voice: Voice, name: str) -> str:
        if aspect == "humidity" and (humidity := self.reading(aspect)) is not None:
            return voice.word("humid_outside", value=voice.word("percent", number=humidity))
        sky, degrees = voice.state(self.word), self.reading("temperature")
        if degrees is None:
            return voice.word("sky", state=sky)
        return voice.word("weather", state=sky, value=voice.word("degrees", number=round(degrees)))


class Calendar(DeviceKind):
    """Its state tells of the entry that is on, or else of the next."""

    domains = ("calendar",)
    words = "*calendar"
    is_yes_or_no = False

    def tell(self, aspect: str, voice: Voice, name: str) -> str:
        entry = self.state.attributes
        if not any(one.key == "*calendar" for one in home_words(voice.lang).terms(name)):
            name = voice.word("calendar_named", name=name)
        if not entry.get("message"):
            return voice.word("calendar_empty", name=name)
        title, start = voice.quote(str(entry["message"])), str(entry.get("start_time") or "")
        if when := voice.when(start[:10] if entry.get("all_day") else start):
            title = f"{title}, {when}"
        row = "title_calendar" if self.is_at_rest else "calendar_now"
        return voice.word(row, name=name, title=title)
