"""Whether a request may be for the home at all. Asking the model costs about a second."""

from collections.abc import Collection, Mapping

from ovos_skill_agent.agent.menus import Chooser
from ovos_skill_agent.agent.route import CHAT, EXPLAIN, FACT, HOME, NEEDS, OVERHEARD
from ovos_skill_agent.toolboxes.home.choosing.items import LISTS
from ovos_skill_agent.toolboxes.home.choosing.shortlist import by_meaning, by_words, keys_said
from ovos_skill_agent.toolboxes.home.reader import RequestReader
from ovos_skill_agent.toolboxes.home.targets import ACT
from ovos_skill_agent.toolboxes.home.words import ASPECT, KIND, has
from ovos_skill_agent.understanding.clauses import Mood

_SOUND = (f"{NEEDS}volume", f"{NEEDS}media")
_POSSIBLE, _PLAIN = 0.12, 0.8
UNASKED = 0.2
"""The least weight for an offer that nobody has asked for."""
_NEAR = 0.45
_A_FRAGMENT = 5
_RECALL, _CANCEL = "recall", "cancel_plan"


def may_be_ours(reader: RequestReader, kind: str, chooser: Chooser) -> bool:
    """The example requests know nothing of this home, so its names count beside their weights."""
    index, said = reader.index, reader.utterance
    weights = chooser.weigh(said.text)
    if not index.home.devices or kind.startswith(f"{ACT}_"):  # another of the home's tools
        return False
    if weights.get(_CANCEL, 0) > max(_POSSIBLE, share_of(reader, weights)):
        return False  # the model would pick the very act that is to be called off
    is_idle = all(one.mood is Mood.remark for one in said.clauses)
    if is_idle and weights:
        return share_of(reader, weights) >= UNASKED
    if kind == HOME or share_of(reader, weights) >= _POSSIBLE:
        return True
    keys = keys_said(reader.terms, index)
    goes_on = bool(reader.scene.last) and has(reader.terms, "it") and not said.words[_A_FRAGMENT:]
    if not weights:
        return goes_on or bool(keys - index.place_keys)
    is_talk = kind in (CHAT, OVERHEARD)
    # No memory has answered it, or the menu would not be asked.
    is_open = kind == _RECALL
    if not (is_talk or is_open) and max(weights.values()) >= _PLAIN:
        # Only an owner's own name for a device outweighs that: "how far can the Leaf go".
        may_be_asked = said.mood is Mood.question and kind not in (FACT, EXPLAIN)
        return (may_be_asked or kind.startswith(NEEDS)) and _has_a_name(keys, reader)
    if goes_on or keys - index.place_keys:
        return True
    near = by_meaning(said.text, index.home.devices, by_words((), (), index), index, chooser)
    return max(near.values()) >= _NEAR


def share_of(reader: RequestReader, weights: Mapping[str, float], with_sound: bool = True) -> float:
    """Of the kinds of request that this home could serve now."""
    index, kinds = reader.index, [HOME]
    kinds += [LISTS] * bool(index.by_domain.get("todo"))
    kinds += _SOUND * (with_sound and is_heard(index.by_domain.get("media_player", ()), reader))
    return sum(weights.get(one, 0) for one in kinds)


def is_heard(players: Collection[str], reader: RequestReader, or_paused: bool = True) -> bool:
    home, states = reader.index.home, ("playing", "paused")[: 1 + or_paused]
    return any(home.state(home.devices[one]).value in states for one in players)


def _has_a_name(keys: set[str], reader: RequestReader) -> bool:
    index = reader.index
    own = {key for key in keys - index.place_keys if key[0] not in (KIND, ASPECT)}
    forms = (form for key in own for one in index.by_key[key] for form in index.names[one])
    return any(form <= keys and form & own for form in forms)
