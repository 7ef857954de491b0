"""Home Assistant's intents as our calls. It tells what was said, and we find the devices."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.assist.dry_run import Recognition
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.labels import handles
from ovos_skill_agent.toolboxes.home.lists import are_items
from ovos_skill_agent.toolboxes.home.services import domains_for
from ovos_skill_agent.toolboxes.home.targets import ACT, LOOK, STATES, Order
from ovos_skill_agent.toolboxes.home.words import KIND, NAME, has

_SWITCHING = {
    "HassTurnOn": {"lock": "lock", "cover": "open", "valve": "open", "": "turn_on"},
    "HassTurnOff": {"lock": "unlock", "cover": "close", "valve": "close", "": "turn_off"},
}
_ACTS = {
    "HassLightSet": ("set", "*light+"),
    "HassFanSetSpeed": ("set", "*fan+"),
    "HassSetPosition": ("set", "*cover+"),
    "HassClimateSetTemperature": ("set", ""),
    "HassSetVolume": ("set", ""),
    "HassSetVolumeRelative": ("increase", ""),
    "HassMediaPause": ("pause", "*media"),
    "HassMediaUnpause": ("start", "*media"),
    "HassMediaNext": ("next", "*media"),
    "HassMediaPrevious": ("previous", "*media"),
    "HassMediaPlayerMute": ("mute", "*media"),
    "HassMediaPlayerUnmute": ("unmute", "*media"),
    "HassVacuumStart": ("start", "*vacuum"),
    "HassVacuumReturnToBase": ("dock", "*vacuum"),
    "HassLawnMowerStartMowing": ("start", "*mower"),
    "HassLawnMowerDock": ("dock", "*mower"),
    "HassHumidifierSetpoint": ("set", "*humidifier"),
}
"""The action, and the row of home_words.list that is meant where no device is named."""
_LISTS = {
    **dict.fromkeys(("HassListAddItem", "HassShoppingListAddItem"), "add"),
    **dict.fromkeys(("HassListCompleteItem", "HassShoppingListCompleteItem"), "complete"),
    "HassListRemoveItem": "remove",
}
_FEATURES = {
    "HassMediaSearchAndPlay": (
        "home_music",
        {"search_query": "query", "area": "target", "name": "target"},
    ),
    "HassBroadcast": ("home_announce", {"message": "message"}),
    "HassVacuumCleanArea": ("home_vacuum", {"area": "rooms", "name": "target"}),
}
_PERCENTS = {
    "brightness": "brightness", "percentage": "speed", "position": "position",
    "volume_level": "volume", "humidity": "humidity",
}  # fmt: skip
_NOUNS = {
    **{name: f"*{name}+" for name in ("light", "fan", "cover", "switch")},
    **{name: f"*{name}+" for name in ("blind", "curtain", "awning", "window")},
    **dict.fromkeys(("shade", "shutter"), "*blind+"),
    **{name: f"*{name}" for name in ("door", "gate", "lock", "valve")},  # of two, we ask which
    "garage": "=garage",
}
_KNOWN = {"name", "area", "floor", "domain", "device_class", "color", "temperature", "volume_step"}
_OPENINGS = ("door", "garage_door", "window", "opening")


def order_for(match: Recognition, index: Index, scale: str = "") -> Order | None:
    """None if it asks for no act on a device, or for more than an order can hold."""
    slots = match.slots
    if not slots.keys() <= _KNOWN | _PERCENTS.keys():
        return None
    if ways := _SWITCHING.get(match.intent):
        domains = _domains(match, index)
        if len(domains) > 1 and not domains.isdisjoint(("scene", "script")):
            return None
        actions = {ways.get(one, ways[""]) for one in domains}
        action, noun = actions.pop() if len(actions) == 1 else "", "*light+"
    else:
        action, noun = _ACTS.get(match.intent, ("", ""))
    step = str(slots.get("volume_step", ""))
    action = "decrease" if step == "down" or step.startswith("-") else action
    amount = replace(_amount(match), scale=scale) if scale else _amount(match)
    if (
        not action
        or (target := _target(match, noun, domains_for(action, amount, True), index)) is None
    ):
        return None
    return Order(action, target, amount)


def look_for(match: Recognition, index: Index) -> ToolCall | None:
    slots, state = match.slots, str(match.slots.get("state", ""))
    if match.intent == "HassClimateGetTemperature":
        target = _target(match, "@temperature", frozenset(index.by_domain), index)
    elif match.intent != "HassGetState" or match.lacks_a_room:
        return None
    elif "name" not in slots and str(slots.get("domain")) not in _NOUNS:
        target = handles(one for one in match.targets if one in index.home.devices)
    else:
        target = _target(match, "", frozenset(index.by_domain), index)
        target = target and " ".join([*_everywhere(match, index), target])
    devices = [index.home.devices[one] for one in match.targets if one in index.home.devices]
    if devices and all(one.device_class in _OPENINGS for one in devices):
        state = {"on": "open", "off": "closed"}.get(state, state)
    wanted = {"state": state} if state in STATES else {}
    return ToolCall(LOOK, {"target": target, **wanted}) if target else None


def loose_call_for(match: Recognition, index: Index) -> ToolCall | None:
    """Of a sentence with a gap for any words, which so fits much that was not meant."""
    slots = {name: str(value).strip() for name, value in match.slots.items()}
    if action := _LISTS.get(match.intent):
        shopping = f"{_word('=shopping', index)} {_word('*list', index)}"
        target = _target(match, "", frozenset({"todo"}), index) if "name" in slots else shopping
        is_whole = target and are_items(index.hear(slots.get("item", "")))
        order = Order(action, target or "", items=slots.get("item", ""))
        return ToolCall(ACT, order.arguments()) if is_whole else None
    tool, names = _FEATURES.get(match.intent, ("", {}))
    arguments = {ours: slots[theirs] for theirs, ours in names.items() if theirs in slots}
    # "Mets la lumière dans la cuisine" fits its sentence for music.
    is_a_device = has(index.hear(arguments.get("query", "")), NAME)
    return ToolCall(tool, arguments) if tool and not (match.lacks_a_room or is_a_device) else None


def is_vague(match: Recognition, index: Index) -> bool:
    """Home Assistant lets a speaker named "Kitchen", or a lamp named "Lights", take the words."""
    keys = index.keys_of(str(match.slots.get("name", "")))
    return bool(keys) and (keys <= index.place_keys or all(key[0] == KIND for key in keys))


def _amount(match: Recognition) -> Amount:
    slots = match.slots
    for slot, aspect in _PERCENTS.items():
        if slot in slots:
            return Amount(aspect, _number(slots[slot]), "percent", color=slots.get("color", ""))
    if "temperature" in slots and match.intent == "HassLightSet":
        return Amount(number=_number(slots["temperature"]), unit="kelvin")
    if "temperature" in slots:
        return Amount("temperature", _number(slots["temperature"]), "degrees")
    if "volume_step" in slots:
        step = _number(slots["volume_step"])
        return Amount("volume", abs(step), "percent") if step else Amount("volume")
    return Amount(color=str(slots.get("color", "")))


def _number(value: Any) -> float | None:
    try:
        return float(value)
    except (TypeError, ValueError):
        return None


def _domains(match: Recognition, index: Index) -> set[str]:
    """One intent both locks and opens, and the dry run does not tell which its verb was."""
    if "name" not in match.slots:
        domains = match.slots.get("domain", "light")
        return set(map(str, domains)) if isinstance(domains, list) else {str(domains)}
    name, states = plain(str(match.slots["name"])), index.home.states
    found = {index.home.devices[one].domain for one in _named(match, index)}
    for one in [one for one in list(states) if one.startswith(("lock.", "cover."))]:
        if one not in index.home.devices and (state := states.get(one)):
            is_twin = plain(str(state.attributes.get("friendly_name"))) == name
            found |= {one.partition(".")[0]} if is_twin and found else set()
    return found - {"binary_sensor", "sensor"}


def _named(match: Recognition, index: Index) -> list[str]:
    """It has no targets if the name is that of two devices, or of none that is exposed."""
    devices = index.home.devices
    if targets := [one for one in match.targets if one in devices]:
        return targets
    name = str(match.slots["name"]).strip()
    return [one.id for one in devices.values() if name in one.names]


def _target(match: Recognition, noun: str, domains: frozenset[str], index: Index) -> str | None:
    slots: Mapping[str, Any] = match.slots
    place = str(slots.get("area") or slots.get("floor") or "")
    where = [_word("in", index), place] if place else []
    if "name" in slots:
        named = [one for one in _named(match, index) if one.partition(".")[0] in domains]
        if named and not is_vague(match, index) and set(named) <= set(match.targets):
            return handles(named)
        return " ".join([str(slots["name"]), *where]) if named else None
    if kind := slots.get("device_class") or slots.get("domain"):
        rows = {_NOUNS.get(str(one)) for one in (kind if isinstance(kind, list) else [kind])}
        if None in rows:
            return None
        said = f" {_word('and', index)} ".join(sorted(_word(str(row), index) for row in rows))
    else:
        said = noun and _word(noun, index)
    everywhere = _everywhere(match, index) if _is_for_all(match) else []
    return " ".join(filter(None, [*everywhere, said, *where]))


def _is_for_all(match: Recognition) -> bool:
    """Of lights and fans, a sentence for one room would have lacked that room."""
    is_general = match.intent in _SWITCHING and match.slots.get("domain") in ("light", "fan")
    return is_general and not match.lacks_a_room


def _everywhere(match: Recognition, index: Index) -> list[str]:
    return [_word("all", index)] * match.slots.keys().isdisjoint(("name", "area", "floor"))


def _word(row: str, index: Index) -> str:
    """In the speaker's language, since a refusal repeats it. English nouns are understood too."""
    own, english = (table(one, "home_words.list") for one in (index.lang, DEFAULT_FOLDER))
    return (own.get(row) or own.get(row.replace("+", "~")) or english[row])[0]
