"""The few devices that an utterance may be about, by its words and by its meaning."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from ovos_skill_agent.agent.menus import Chooser
from ovos_skill_agent.toolboxes.home.devices import Device
from ovos_skill_agent.toolboxes.home.index import ROOM, Index
from ovos_skill_agent.toolboxes.home.labels import label
from ovos_skill_agent.toolboxes.home.words import ASPECT, KIND, NAME, SLIGHT, Tagged

_MOST_EMBEDDED = 200
"""A name that the embedder has not met takes it some ten milliseconds."""
_NOUNS = {"todo": "to-do list", "vacuum": "robot vacuum", "climate": "thermostat"}
_NOUNS |= dict.fromkeys(("sensor", "binary_sensor", "switch", "input_boolean", "script"), "")


def as_meant(terms: Sequence[Tagged]) -> list[Tagged]:
    """The "switch" of "switch it on" is no plug, nor the "lock" of "lock him up" a lock."""
    return [
        replace(one, tags=tuple(tag for tag in one.tags if tag != NAME), key="")
        if one.has("turn", "lock") and one.key[:1] == KIND and not before.has("the", "a", NAME)
        else one
        for before, one in pairwise([Tagged(""), *terms])
    ]


def keys_said(terms: Sequence[Tagged], index: Index) -> set[str]:
    """Of the words that fit some device or place."""
    named = (one for one in as_meant(terms) if one.has(NAME) or one.key[:1] == ASPECT)
    keys = {one.key for one in named if one.tags[0] not in SLIGHT}
    return set(filter(index.knows, keys)) - {ROOM}


def by_words(keys: Collection[str], among: Collection[str], index: Index) -> Counter[str]:
    """In thousandths. A rare word counts for more than a common one."""
    scores: Counter[str] = Counter()
    for ids in (index.by_key.get(key, set()) for key in keys):
        weight = 1000 + round(1000 / math.sqrt(len(ids) or 1))
        scores.update(dict.fromkeys(ids.intersection(among), weight))
    return scores


def by_meaning(
    text: str, among: Collection[str], worded: Counter[str], index: Index, chooser: Chooser
) -> dict[str, float]:
    ids = sorted(among, key=lambda one: (-worded[one], one))[:_MOST_EMBEDDED]
    about = [_description(index.home.devices[one], index.lang) for one in ids]
    return dict(zip(ids, chooser.closeness(text, about), strict=True))


def _description(device: Device, lang: str) -> str:
    """A brand tells the embedder little: "Roborock S7"."""
    name = label(device.names[0], lang)
    kind = (device.device_class or _NOUNS.get(device.domain, device.domain)).replace("_", " ")
    return name if kind in name.lower() else f"{name} {kind}"
