"""How much of what: the `value` of a call."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER
from ovos_skill_agent.toolboxes.home.words import ASPECT, NUMBER, SLIGHT, Tagged, home_words
from ovos_skill_agent.understanding.utterance import read

LEVELS = {"half": 50, "max": 100, "min": 1}
COMPARATIVES = {
    "brighter": ("increase", "brightness"),
    "dimmer": ("decrease", "brightness"),
    "warmer": ("increase", "temperature"),
    "cooler": ("decrease", "temperature"),
    "louder": ("increase", "volume"),
    "quieter": ("decrease", "volume"),
    "faster": ("increase", "speed"),
    "slower": ("decrease", "speed"),
}
_GRADES = ("low", "medium", "high")
_SIZES = ("bit", "lot")
_UNITS = ("percent", "degrees", "kelvin")


@dataclass(frozen=True)
class Amount:
    aspect: str = ""
    number: float | None = None
    unit: str = ""
    level: str = ""
    """A word in place of a number."""
    size: str = ""
    """Of a step."""
    color: str = ""
    mode: str = ""
    scale: str = ""
    """Celsius or Fahrenheit, where one was said."""
    option: str = ""
    """Words for a setting that only the device knows, such as a preset or a source."""

    @property
    def is_level(self) -> bool:
        return self.number is not None or bool(self.level)

    @property
    def is_setting(self) -> bool:
        return self.is_level or bool(self.color or self.mode or self.option)

    @property
    def percent(self) -> float | None:
        grades = dict(zip(_GRADES, (33, 66, 100), strict=True))
        return self.number if self.number is not None else (LEVELS | grades).get(self.level)

    def in_scale(self, scale: str, is_step: bool) -> "Amount":
        """To the nearest half degree, which is what a thermostat takes."""
        if self.number is None or self.scale in ("", scale):
            return replace(self, scale="")
        zero = 0 if is_step else 32
        number = (self.number - zero) / 1.8 if scale == "celsius" else self.number * 1.8 + zero
        return replace(self, number=round(2 * number) / 2, scale="")

    def __str__(self) -> str:
        """In English, which `read_value` reads whatever the asker's language."""
        number = "" if self.number is None else f"{self.number:g}"
        mode = self.mode and f"{self.mode.replace('_', ' ')} mode"
        parts = (self.aspect, number, self.unit, self.scale, self.level, self.size, self.color)
        return " ".join(filter(None, (*parts, mode, self.option)))


def tells_amount(tag: str) -> bool:
    return tag in (NUMBER, *LEVELS, *_GRADES, *_SIZES, *_UNITS) or tag.startswith(
        (ASPECT, "color ", "mode ", "scale ")
    )


def amount_of(words: Sequence[Tagged]) -> Amount | None:
    """From words with one class each. None if two of them disagree."""
    found: dict[str, str] = {}
    for word in words:
        (tag,) = word.tags
        if tag in COMPARATIVES:
            field, value = "aspect", COMPARATIVES[tag][1]
        elif not tells_amount(tag):
            continue
        elif tag[0] == ASPECT:
            field, value = "aspect", tag[1:]
        elif tag == NUMBER:
            field, value = "number", word.text
        elif " " in tag:
            field, value = tag.split(" ", 1)
        else:
            field = "unit" if tag in _UNITS else "size" if tag in _SIZES else "level"
            value = tag
        if found.setdefault(field, value) != value:
            return None
    number = found.pop("number", None)
    if "scale" in found and found.setdefault("unit", "degrees") != "degrees":
        return None
    if (number and "level" in found) or ("unit" in found and not number):
        return None
    if (
        found.get("unit") == "degrees"
        and found.setdefault("aspect", "temperature") != "temperature"
    ):
        return None
    return Amount(number=float(number) if number else None, **found)


def read_value(text: str, lang: str) -> tuple[Amount | None, str]:
    """None unless every word is understood; and the action, if it tells a way to go."""
    ways = {"up": "increase", "down": "decrease"} | {k: v[0] for k, v in COMPARATIVES.items()}
    for each in (DEFAULT_FOLDER, lang):
        terms = []
        for term in home_words(each).terms(read(text, each).text):
            if tag := next((one for one in term.tags if tells_amount(one) or one in ways), None):
                terms.append(term.taken_as(tag))
            elif not term.has(*SLIGHT, "and", "on"):
                break
        else:
            return amount_of(terms), next((ways[t.tags[0]] for t in terms if t.has(*ways)), "")
    return None, ""
