"""Of several devices that fit the words, those that a person would mean."""

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.devices import SILENT
from ovos_skill_agent.toolboxes.home.index import ROOM, Index, Keys
from ovos_skill_agent.toolboxes.home.kinds import as_kind
from ovos_skill_agent.toolboxes.home.steps import Cannot

AIR = frozenset({"@temperature", "@humidity"})
_OF_THE_AIR = AIR | {"*sensor", "*thermostat", "=outside", ROOM}
_APPLIANCES = (
    "fridge", "freezer", "oven", "kettle", "coffee machine", "washing machine", "dryer",
    "dishwasher", "pool", "other warmth", "water", "aquarium",
)  # fmt: skip
_LIVABLE = {"celsius": (8, 45), "fahrenheit": (46, 113)}
_RUN = ("scene", "script", "automation")


def of_the_air(ids: set[str], keys: Keys, index: Index) -> set[str]:
    """What tells how warm or damp a place is. A freezer's sensor stands in the kitchen too."""
    devices = index.home.devices
    if "=outside" not in keys and keys <= AIR:
        ids = ids - index.by_key.get("=outside", set()) or ids
    areas = {area for one in ids if (area := devices[one].area)}
    chosen = ids & {one for area in areas for one in area.sensors}
    if chosen and len(areas) == 1:
        return chosen
    ids = {one for one in ids if one in chosen or _measures_air(one, keys, index)}
    thermostats = {one for one in ids if devices[one].domain == "climate"}
    plain = {one for one in ids if _is_plainly_named(one, index)} - thermostats
    if len({devices[one].area for one in ids}) > 1:
        return ids if keys - AIR else thermostats or ids
    return plain or thermostats or ids


def is_an_appliance(entity_id: str, index: Index) -> bool:
    return index.is_called(entity_id, _APPLIANCES)


def the_main_thermostat(ids: set[str], index: Index) -> set[str]:
    """The one that is left beside those named as a radiator's valve or an air conditioner."""
    main = {one for one in ids if index.names[one][0].isdisjoint(("*heating", "*cooling"))}
    if len(main) != 1 or not all(one.startswith("climate.") for one in ids):
        return ids
    (one,) = main
    name = index.names[one][0]
    is_of_a_room = name & index.place_keys or "*cooling" in index.kinds[one] - name
    return ids if is_of_a_room and name != {"*thermostat"} else main


def without_their_plugs(ids: set[str], index: Index) -> set[str]:
    """The TV is turned off by its own command, and not by the "TV Plug" beside it."""
    home, devices = index.home, [index.home.devices[one] for one in ids]
    players = (one for one in devices if one.domain == "media_player")
    areas = {one.area for one in players if home.state(one).value not in SILENT}
    return {one.id for one in devices if one.domain != "switch" or one.area not in areas}


def of_one_name(ids: set[str], action: str, index: Index) -> set[str]:
    """Where one thing is there twice, or two things share a name and only one suits the act."""
    devices, names = index.home.devices, index.names
    if len({names[one][0] - {"*lock", "*sensor", "*scene"} for one in ids}) > 1:
        return ids

    def of(*domains: str) -> set[str]:
        return {one for one in ids if devices[one].domain in domains}

    ids = (of(*_RUN) if action == "start" else ids - of(*_RUN)) or ids
    # One door may be a cover, a lock and a sensor, and one TV a player and a plug.
    ids = of("cover", "media_player") or of("sensor") or of("binary_sensor") or ids
    if len({devices[one].area for one in ids} - {None}) > 1:
        return ids
    ids = {one for one in ids if index.home.state(devices[one]).value not in SILENT} or ids
    if ids != of("media_player"):
        return ids
    # Two integrations have found one speaker. The one that plays knows most about it.
    return {min(ids, key=lambda one: (_idleness(one, action, index), one))}


def _idleness(entity_id: str, action: str, index: Index) -> tuple[bool, bool, bool]:
    device = index.home.devices[entity_id]
    state = index.home.state(device)
    wanted = "paused" if action == "start" else "playing"
    is_unable = False
    try:
        as_kind(device, state).steps(action, Amount())
    except Cannot as reason:
        is_unable = reason.reply == "lacks"
    return is_unable, state.value != wanted, state.value not in ("playing", "paused")


def _is_plainly_named(entity_id: str, index: Index) -> bool:
    return any(form <= _OF_THE_AIR | index.place_keys for form in index.names[entity_id])


def _measures_air(entity_id: str, keys: Keys, index: Index) -> bool:
    device = index.home.devices[entity_id]
    if _is_plainly_named(entity_id, index):
        return True
    if device.domain not in ("sensor", "climate", "weather", "humidifier") or device.is_auxiliary:
        return False
    if is_an_appliance(entity_id, index) or "*boiler" in index.names[entity_id][0]:
        return False
    state, (least, most) = index.home.state(device), _LIVABLE[index.home.scale]
    is_indoors = "@temperature" in keys and entity_id not in index.by_key.get("=outside", ())
    try:
        return not (is_indoors and device.domain == "sensor") or least <= float(state.value) <= most
    except ValueError:
        return True
