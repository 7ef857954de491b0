"""Read a question about the home in code. Every word must have its part in it."""

from collections.abc import Sequence
from itertools import pairwise

from ovos_skill_agent.toolboxes.home import targets
from ovos_skill_agent.toolboxes.home.grammar import readings
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.preferences import AIR
from ovos_skill_agent.toolboxes.home.targets import TARGET_TAGS, Scene, Targets, as_said, look
from ovos_skill_agent.toolboxes.home.words import ASPECT, NAME, SLIGHT, Tagged, has

_STATE_OF = {"on": "on", "off": "off", "out": "off", "apart": "open", "shut": "closed"}
_STATE_AFTER = {
    "turn_on": "on", "turn_off": "off", "open": "open", "close": "closed", "lock": "locked",
    "unlock": "unlocked", "turn": "", "put": "", "go": "",
}  # fmt: skip
"""For "did I lock the door"."""
_ASKING = ("ask", "is", "did", "count", "any", "status")
_USABLE = frozenset(
    {*_ASKING, *_STATE_OF, *_STATE_AFTER, *TARGET_TAGS, *SLIGHT}
    | {"state", "or", "still", "degrees", "low", "high"}
)


def read_question(
    words: Sequence[Tagged], is_asked: bool, index: Index, scene: Scene
) -> dict[str, str]:
    """The arguments of `home_state`, or none. `is_asked` if its mark or its place tells so."""
    fallback: dict[str, str] = {}
    is_about_people = has(words, "who")
    for reading in readings(words, _USABLE):
        state = _state(reading)
        if state is None or not _is_a_question(reading, is_asked, state, index):
            continue
        if is_about_people and not state:
            continue
        if state in ("on", "off") and any(one.key in (*AIR, "@battery") for one in reading):
            continue  # the Dutch "in" of "hoe warm is het in de gang" is also "on"
        named = (one for one in reading if one.has(*TARGET_TAGS, *SLIGHT) or one.key[:1] == ASPECT)
        target = as_said(list(named))
        found = look(target, state, index, scene)
        # "Are the doors locked" is no yes while one of them is not.
        is_a_check = state in ("locked", "closed") and not has(reading, "any", "count", "ask")
        wanted = f"all {state}" if has(reading, "all") or (is_a_check and found.ids[1:]) else state
        arguments = {"target": target} | ({"state": wanted} if state else {})
        fits = found.trouble in ("", "which")
        if fits and _is_for_the_home(reading, state, found, index, scene):
            return arguments
        is_unmeasured = found.trouble == "none_there" and "=outside" not in found.keys
        is_missing = state and targets.is_about_a_home(found.keys) and has(reading, "the")
        if is_unmeasured or (is_missing and not fits):
            fallback = fallback or arguments
    return (words and _of_a_sensor(words, index, scene)) or fallback


def _of_a_sensor(words: Sequence[Tagged], index: Index, scene: Scene) -> dict[str, str]:
    """A sensor tells one thing, whatever that is called: "what is the voltage of the UPS input"."""
    is_what_is = words[0].has("ask") and has(words[1:3], "is") and has(words[2:4], "the")
    said = words[:-1] if words[-1].has("on", "still") and not words[-1].has(NAME) else words
    for at, lead in enumerate(said[:-1], 1):
        is_read = lead.has("reads") and words[0].has("ask", "reads")
        if (is_read or (is_what_is and lead.has("of", "by"))) and all(
            one.has(NAME, *SLIGHT) for one in said[at:]
        ):
            found = look(target := as_said(said[at:]), "", index, scene)
            is_named = len(found.ids) == 1 and index.is_named(found.ids[0], found.keys)
            if is_named and found.keys - index.place_keys and found.ids[0].startswith("sensor."):
                return {"target": target}
    return {}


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
    if has(telling[:1], "to") and any(one.has("ask") or " " in one.text for one in telling[1:2]):
        del telling[0]  # "auf wie viel Grad steht die Heizung"
    # "Is the garage shut and are the doors locked" is two.
    first = next((at for at, word in enumerate(words) if word.has(*_ASKING)), len(words))
    is_two = any(one.has("and") and after.has(*_ASKING) for one, after in pairwise(words[first:]))
    if not telling or is_two or (has(words, "count") and not state):
        return False
    if telling[0].has(*_ASKING) or has(words, "ask", "count", "status"):
        return True
    if telling[0].has("state on") and "verb last" in index.words.style:
        return has(words, "the", "still")  # "läuft die Waschmaschine"
    # "How warm is it" opens with what it asks for.
    if telling[0].tags[0][0] == ASPECT or telling[-1].tags[0][0] == ASPECT:
        return not has(words, "is") or " " in telling[0].text
    if has(words, "is"):
        return is_asked or "asks by tone" in index.words.style
    return is_asked and bool(state)  # "oven on?"


def _is_for_the_home(
    words: Sequence[Tagged], state: str, found: Targets, index: Index, scene: Scene
) -> bool:
    """ "What is a thermostat" and "how far is it" are not."""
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
        is_plain = not any(" " in one.text and one.key in keys for one in words)
        is_here = has(words, "here", "house") or set(ids) <= set(scene.last)
        return is_here or keys <= AIR or (is_plain and has(words, "the"))
    # A person's whole name needs no article: "where is Anna".
    is_a_person = all(one.startswith("person.") for one in ids)
    is_a_person = is_a_person and any(keys in index.names[one] for one in ids)
    return has(words, "the", "status", "any") or len(keys) > 1 or is_a_person
