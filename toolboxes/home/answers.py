"""States as sentences, and as data for a model."""

from collections.abc import Mapping, Sequence
from typing import Any

from ovos_skill_agent.toolboxes.home.devices import SILENT, Device, EntityState, Home
from ovos_skill_agent.toolboxes.home.kinds import as_kind, kind_of
from ovos_skill_agent.toolboxes.home.kinds.routines import Momentary
from ovos_skill_agent.toolboxes.home.labels import handle, is_a_value
from ovos_skill_agent.toolboxes.home.wording import Voice

_MOST_LISTED = 8
_MOST_DESCRIBED = 5
_MOST_ITEMS = 15


def state_word(device: Device, state: EntityState) -> str:
    return as_kind(device, state).word


def is_in(device: Device, state: EntityState, wanted: str) -> bool:
    return as_kind(device, state).is_in(wanted)


def reading(device: Device, state: EntityState, aspect: str = "") -> float | None:
    """What it measures, or else how far it is turned up, in percent."""
    return as_kind(device, state).reading(aspect)


def answer(
    devices: Sequence[Device], home: Home, wanted: str, of_all: bool, aspect: str, voice: Voice
) -> str:
    """`wanted` is the state that was asked about, and `of_all` whether all are in it."""
    is_a_level = aspect and wanted == "on" and len(devices) == 1  # "how fast is it running"
    if not wanted or is_a_level or not any(kind_of(one.id).is_yes_or_no for one in devices):
        if len(devices) <= _MOST_DESCRIBED:
            return " ".join(
                describe(one, home.state(one), aspect, voice, devices) for one in devices
            )
        return _summary(devices, home, aspect, voice)
    silent = [one for one in devices if home.state(one).value in SILENT]
    fitting = [one for one in devices if is_in(one, home.state(one), wanted)]
    if wanted == "playing" and len(devices) > 1 and 0 < len(fitting) <= _MOST_DESCRIBED:
        return " ".join(describe(one, home.state(one), "", voice, fitting) for one in fitting)
    if len(devices) == 1:
        if silent:
            return describe(silent[0], home.state(silent[0]), "", voice)
        kind = as_kind(devices[0], home.state(devices[0]))
        told = kind.tell_whether(voice, voice.name(devices[0]))
        return voice.say("yes" if fitting else "no", sentence=told)
    state, others = (
        voice.state(wanted),
        sorted({*devices} - {*fitting, *silent}, key=lambda one: one.id),
    )
    if len(fitting) == len(devices) and (of_all or len(devices) > _MOST_LISTED):
        return voice.say("all_are", count=len(devices), state=state)
    if of_all and 0 < len(others) <= _MOST_DESCRIBED:
        first, *rest = (
            as_kind(one, home.state(one)).tell_whether(voice, _name_among(one, devices, voice))
            for one in others
        )
        said = " ".join([voice.say("no", sentence=first), *map(_capital, rest)])
    elif not fitting:
        said = voice.say("none_is", state=state) if others else ""
    elif of_all and others:
        count = voice.word("count_are", count=len(fitting), total=len(devices), state=state)
        said = voice.say("no", sentence=count)
    elif len(fitting) == 1:
        said = voice.say("one_is", name=voice.name(fitting[0], True), state=state)
    elif len(fitting) <= _MOST_LISTED:
        names = voice.names(fitting, _MOST_LISTED)
        said = voice.say("some_are", count=len(fitting), names=names, state=state)
    else:
        said = voice.say("count_are", count=len(fitting), total=len(devices), state=state)
    return f"{said} {voice.say('unavailable', names=voice.names(silent)) if silent else ''}".strip()


def beside_the_point(
    devices: Sequence[Device], home: Home, wanted: str, other_use: str | None, voice: Voice
) -> dict[Device, str]:
    """What to say of those whose state is neither a yes nor a no to the question."""
    said = {}
    for one in devices:
        name, value = voice.name(one), home.state(one).value
        if wanted in ("locked", "unlocked") and "lock" not in (one.domain, one.device_class):
            is_open = is_in(one, home.state(one), "open")
            ajar = [voice.say("is", name=name, state=voice.state("open"))] * is_open
            said[one] = " ".join([*ajar, voice.say("no_lock", names=name)])
        elif wanted in ("on", "off") and value == other_use and len(devices) == 1:
            told = voice.word("is", name=name, state=voice.state(value))
            said[one] = voice.say("no" if wanted == "on" else "yes", sentence=told)
        elif (wanted and value == other_use) or (
            wanted in ("open", "closed") and value == "unlocked"
        ):
            said[one] = voice.say("is", name=name, state=voice.state(value))
    return said


def of_lists(lists: Mapping[Device, list[str]], voice: Voice) -> dict[str, Any]:
    said = []
    for device, items in lists.items():
        more = [voice.word("more", count=len(items) - _MOST_ITEMS)] if items[_MOST_ITEMS:] else []
        row, spoken = "list_holds" if items else "list_empty", items[:_MOST_ITEMS] + more
        said.append(voice.say(row, names=voice.name(device), items=items and voice.joined(spoken)))
    found = {voice.label(device): items for device, items in lists.items()}
    return {"say": " ".join(said), "outside_text": any(lists.values()), "items": found}


def describe(
    device: Device, state: EntityState, aspect: str, voice: Voice, among: Sequence[Device] = ()
) -> str:
    return _capital(_told(device, state, aspect, voice, _name_among(device, among, voice)))


def facts(device: Device, state: EntityState, voice: Voice) -> dict[str, Any]:
    """Without titles and other free text, which a stranger may have written."""
    value, kept = (
        state_word(device, state),
        ("current_temperature", "temperature", "current_humidity"),
    )
    unit = str(state.attributes.get("unit_of_measurement") or "")
    found = {
        "id": handle(device.id),
        "name": voice.label(device),
        "area": device.area and voice.label(device.area),
        "state": value if is_a_value(value) else "a text; ask for this one alone",
        "unit_of_measurement": unit if is_a_value(unit) and unit else None,
        "percent": as_kind(device, state).level or None,
        **{key: state.number(key) for key in kept},
    }
    return {key: value for key, value in found.items() if value is not None}


def _name_among(device: Device, among: Sequence[Device], voice: Voice) -> str:
    has_twin = any(one.names[0] == device.names[0] and one.area != device.area for one in among)
    return voice.name(device, has_twin)


def _told(device: Device, state: EntityState, aspect: str, voice: Voice, name: str) -> str:
    kind = as_kind(device, state)
    if state.value in SILENT and not (state.value == "unknown" and isinstance(kind, Momentary)):
        return voice.word("is", name=name, state=voice.state(state.value))
    return kind.tell(aspect, voice, name)


def _summary(devices: Sequence[Device], home: Home, aspect: str, voice: Voice) -> str:
    """Too many to describe: those that are on or open tell the most."""
    for wanted, domains in (
        ("on", ("light", "switch", "fan", "media_player")),
        ("open", ("cover", "valve")),
        ("unlocked", ("lock",)),
    ):
        if not aspect and all(one.domain in domains for one in devices):
            return answer(devices, home, wanted, False, "", voice)
    return voice.which(devices)


def _capital(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]
