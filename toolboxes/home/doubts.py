"""Where code could not read a request: what a small model is shown, and how it is checked."""

from collections import Counter
from collections.abc import Sequence

from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.labels import label
from ovos_skill_agent.toolboxes.home.orders import Order
from ovos_skill_agent.toolboxes.home.targets import Found, Scene
from ovos_skill_agent.toolboxes.home.words import ASPECT, KIND, NAME, Word

_SHOWN = 5
_WAYS = (
    {"turn_on", "on", "start", "play"},
    {"turn_off", "off", "stop", "pause"},
    {"open", "unlock"},
    {"close", "lock"},
    {"increase", "up", "raise", "brighten", "brighter", "warmer", "louder", "faster"},
    {"decrease", "down", "lower", "dim", "dimmer", "cooler", "quieter", "slower"},
)
"""In pairs of opposites."""


def likely_devices(words: Sequence[Word], index: Index, scene: Scene) -> list[str]:
    """By name. A rare word counts for more than a common one."""
    scores: Counter[str] = Counter()
    for key in {word.key for word in words if word.has(NAME)}:
        ids = index.by_key.get(key, ())
        for one in ids:
            scores[one] += 1000 + 1000 // len(ids)
    for one in scores.keys() & index.by_place.get(scene.room, set()):
        scores[one] += 500
    best = sorted(scores.most_common(_SHOWN), key=lambda pair: (-pair[1], pair[0]))
    names = (index.home.devices[one].names[0] for one, score in best if 2 * score > best[0][1])
    return [label(name, index.lang) for name in names]


def is_doubtful(
    order: Order, found: Found, words: Sequence[Word], index: Index, scene: Scene
) -> bool:
    """Whether the model's call may not be what was said."""
    tags = {tag for word in words for tag in word.tags[:1]}
    passed = {tag for word in index.hear(order.target) for tag in word.tags}
    if tags & {"not", "later"} or ("except" in tags and "except" not in passed):
        return True
    if "all" in passed and tags.isdisjoint(("all", "thing", "house")):
        return True
    for at, way in enumerate(_WAYS):
        if order.action in way and tags & _WAYS[at ^ 1] and not tags & way:
            return True
    number = order.amount.number
    if number is not None and not any(word.text == f"{number:g}" for word in words):
        return True
    said = {word.key for word in words if word.has(NAME)}
    if set(found.ids) <= set(scene.last) and not said:
        return False
    telling = {key for key in said if key[0] not in (KIND, ASPECT)}
    is_added = any(key[0] not in (KIND, ASPECT) and key not in said for key in found.keys)
    is_qualified = any(
        not word.tags and after.key[:1] == KIND
        for word, after in zip(words, words[1:], strict=False)
    )
    return (
        is_added
        or is_qualified
        or not all(
            any(one in index.by_key.get(key, ()) for key in telling or said) for one in found.ids
        )
    )
