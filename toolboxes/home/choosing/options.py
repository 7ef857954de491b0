"""What a small model may pick for a request to the home, and the prompt in which it reads that.

The options are the same for every home, language and room, so the prompt is read only once. Those
for which a home has no device are admitted too, or the model would pick another in their place.
"""

from collections.abc import Mapping
from typing import NamedTuple

from ovos_skill_agent.agent.jobs import Job


class Way(NamedTuple):
    """One way to bring an option about."""

    action: str
    noun: str
    """A row of home_words.list."""
    aspect: str = ""


VACUUM_ROOMS = "home_vacuum"
NOTHING, QUESTION = "nothing", "check status"
OF_A_DEVICE = {
    **dict.fromkeys(("turn on", "start"), ("turn_on", "start", "open")),
    **dict.fromkeys(("turn off", "stop"), ("turn_off", "stop", "close")),
    "open": ("open",),
    "close": ("close",),
}
"""Each stands before a name that is shown beside the request. Its first fitting action counts."""

_SWITCHED = {
    "lights": "*light", "heating": "*heating", "AC": "*cooling", "fan": "*fan", "TV": "*tv",
    "plug": "*switch", "vacuum": "*vacuum", "everything": "thing",
}  # fmt: skip
_OPENED = {"blinds": "*blind", "window": "*window", "garage": "*gate"}
_OTHERS = {
    "dim lights": (Way("decrease", "*light", "brightness"),),
    "brighten lights": (Way("increase", "*light", "brightness"),),
    "recolor lights": (Way("set", "*light", "color"),),
    "heat room": (Way("increase", "*heating", "temperature"), Way("turn_on", "*heating")),
    "cool room": (
        Way("decrease", "*thermostat", "temperature"),
        Way("turn_on", "*cooling"),
        Way("turn_on", "*fan"),
    ),
    "set temperature": (Way("set", "*thermostat", "temperature"),),
    "speed up fan": (Way("increase", "*fan", "speed"),),
    "slow down fan": (Way("decrease", "*fan", "speed"),),
    "lock door": (Way("lock", "*door"),),
    "unlock door": (Way("unlock", "*door"),),
    "start vacuum": (Way("start", "*vacuum"),),
    "stop vacuum": (Way("stop", "*vacuum"),),
    "dock vacuum": (Way("dock", "*vacuum"),),
    "pause music": (Way("pause", "*media"),),
    "resume music": (Way("start", "*media"),),
    "next song": (Way("next", "*media"),),
    "previous song": (Way("previous", "*media"),),
    "volume up": (Way("increase", "*media", "volume"),),
    "volume down": (Way("decrease", "*media", "volume"),),
    "mute": (Way("mute", "*media"),),
}
_COMPLAINTS = {
    "too dark": "brighten lights",
    "too bright": "dim lights",
    "too cold": "heat room",
    "too hot": "cool room",
    "too loud": "volume down",
}
"""Told that it is dark, a small model says "dim lights". So it names the trouble, not the cure."""
OPTIONS: Mapping[str, tuple[Way, ...]] = {
    **{
        f"{action.replace('_', ' ')} {name}": (Way(action, noun),)
        for actions, things in ((("turn_on", "turn_off"), _SWITCHED), (("open", "close"), _OPENED))
        for action in actions
        for name, noun in things.items()
    },
    **_OTHERS,
    **{trouble: _OTHERS[cure] for trouble, cure in _COMPLAINTS.items()},
}
"""The first way for which the home has a device is taken."""

GUARDED = ("open garage", "unlock door")
"""Not even offered unless the door was spoken of."""
_UNLISTED = ("turn on vacuum", "turn off vacuum")
"""Other words for listed ones, which a model may fall into."""

CHOOSE = Job(
    "home",
    "\n".join(
        [
            "A smart home hears someone speak, in any language. Reply with what they want or mind:",
            *(one for one in OPTIONS if one not in _UNLISTED),
            QUESTION,
            NOTHING,
            'A device behind a "+" can be turned on or off too. For talk between people, a story, '
            f'a figure of speech or any other request, reply "{NOTHING}".',
        ]
    ),
    (
        ("that glare is hurting my eyes", "too bright"),
        ("I could murder a cup of tea\n(+ kettle, tumble dryer)", "turn on kettle"),
        ("turn around and look at me", NOTHING),
        ("es zieht, mir ist kalt", "too cold"),
        ("our hotel room was freezing last year", NOTHING),
        ("have the robot deal with these crumbs\n(+ towel warmer)", "start vacuum"),
        ("book me a table for dinner", NOTHING),
        ("qué oscuro está esto", "too dark"),
        ("no fan in the study", "turn off fan"),
        ("his future looks bright", NOTHING),
        ("that's enough light for today", "turn off lights"),
        ("o tapete está cheio de pó", "start vacuum"),
        ("ik kan mijn krant niet lezen zo", "too dark"),
    ),
)
