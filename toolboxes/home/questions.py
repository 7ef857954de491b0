"""Read a question about the home in code. Every word must have its part in it."""

from collections.abc import Sequence

from ovos_skill_agent.toolboxes.home.grammar import readings
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.targets import (
    TARGET_TAGS,
    Scene,
    Targets,
    as_said,
    is_about_a_home,
    look,
)
from ovos_skill_agent.toolboxes.home.words import ASPECT, SLIGHT, Tagged, has

_STATE_OF = {"on": "on", "off": "off", "out": "off", "apart": "open", "shut": "closed"}
_STATE_AFTER = {
    "turn_on": "on", "turn_off": "off", "open": "open", "close": "closed", "lock": "locked",
    "unlock": "unlocked", "turn": "", "put": "", "go": "",
}  # fmt: skip
"""For "did I lock the door"."""
_ASKING = ("ask", "is", "did", "count", "any", "status")
_USABLE = frozenset(
    {*_ASKING, *_STATE_OF, *_STATE_AFTER, *TARGET_TAGS, *SLIGHT}
    | {"state", "or", "still", "degrees"}
)


def read_question(
    words: Sequence[Tagged], is_asked: bool, index: Index, scene: Scene
) -> dict[str, str]:
    """The arguments of `home_state`, or none. `is_asked` if its mark or its place tells so."""
    fallback: dict[str, str] = {}
    for reading in readings(words, _USABLE):
        state = _state(reading)
        if state is None or not _is_a_question(reading, is_asked, state, index):
            continue
        if has(reading, "count") and not state:
            continue
        named = (one for one in reading if one.has(*TARGET_TAGS, *SLIGHT) or one.key[:1] == ASPECT)
        target = as_said(list(named))
        found = look(target, state, index, scene)
        # "Are the doors locked" is no yes while one of them is not.
        is_a_check = (
            state in ("locked", "closed")
            and found.ids[1:]
            and not has(reading, "any", "count", "ask")
        )
        wanted = f"all {state}" if has(reading, "all") or is_a_check else state
        arguments = {"target": target} | ({"state": wanted} if state else {})
        if not found.trouble or found.trouble == "which":
            if _is_for_the_home(reading, state, found, index, scene):
                return arguments
            continue
        is_unmeasured = found.trouble == "none_there" and "=outside" not in found.keys
        is_missing = state and is_about_a_home(found.keys) and has(reading, "the")
        if is_unmeasured or is_missing:
            fallback = fallback or arguments
    return fallback


def _state(words: Sequence[Tagged]) -> str | None:
    """Empty if the question names none, or offers a choice."""
    tags = [word.tags[0] for word in words]
    verbs = [_STATE_AFTER[tag] for tag in tags if tag in _STATE_AFTER]
    if verbs and "did" not in tags:
        return None
    named = [tag.split()[1] for tag in tags if tag.startswith("state ")]
    states = {*named, *verbs, *(_STATE_OF.get(tag, "") for tag in tags)} - {""}
    if "or" in tags:
        return "" if len(states) == 2 else None
    return None if len(states) > 1 else next(iter(states), "")


def _is_a_question(words: Sequence[Tagged], is_asked: bool, state: str, index: Index) -> bool:
    telling = [word for word in words if not word.has("filler", "and")]
    # "Is the garage shut and are the doors locked" is two.
    if not telling or any(
        one.has("and") and has(words[at + 1 : at + 2], *_ASKING)
        for at, one in enumerate(words)
        if has(words[:at], *_ASKING)
    ):
        return False
    if telling[0].has(*_ASKING) or has(words, "ask", "count", "status"):
        return True
    # "How warm is it" opens with what it asks for.
    if telling[0].tags[0][0] == ASPECT or telling[-1].tags[0][0] == ASPECT:
        return not has(words, "is") or " " in telling[0].text
    return (
        has(words, "is")
        and "asks by tone" in index.words.style
        or is_asked
        and bool(state or has(words, "is"))
    )


def _is_for_the_home(
    words: Sequence[Tagged], state: str, found: Targets, index: Index, scene: Scene
) -> bool:
    """ "What is a thermostat" and "how warm is it" are not."""
    ids, keys = (*found.ids, *found.choices), found.keys
    if not keys:
        if state == "playing":
            return any(index.home.states[one].value == state for one in ids)
        is_about_last = has(words, "it") and set(ids) <= set(scene.last)
        return bool(state) and (has(words, "thing", "here", "house", "any") or is_about_last)
    if state:
        return not has(words, "a") or has(words, "any", "is")
    if has(words, "a") and not has(words, "the"):
        return False
    if all(key[0] == ASPECT for key in keys):
        is_plain = has(words, "the") and not any(
            " " in one.text and one.key in keys for one in words
        )
        return has(words, "here", "house") or is_plain or set(ids) <= set(scene.last)
    return (
        has(words, "the", "status", "any")
        or len(keys) > 1
        or not _is_a_plain_word(keys, ids, index)
    )


def _is_a_plain_word(keys: frozenset[str], ids: Sequence[str], index: Index) -> bool:
    """A person's whole name is not: "where is Anna"."""
    people = all(index.home.devices[one].domain == "person" for one in ids)
    return not (people and any(keys in index.names[one] for one in ids))
