"""What an action means for one device: Home Assistant's service, its risk and its reverse."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.devices import Device, EntityState

Action = Literal[
    "turn_on", "turn_off", "set", "increase", "decrease", "open", "close", "lock", "unlock",
    "start", "stop", "pause", "next", "previous", "mute", "unmute", "dock", "toggle", "arm",
    "disarm", "add", "remove", "complete", "undo",
]  # fmt: skip
LIST_ACTIONS = ("add", "remove", "complete")
ADJUSTMENTS = ("set", "increase", "decrease")

_ON_OFF = {"turn_on": "turn_on", "turn_off": "turn_off", "start": "turn_on", "stop": "turn_off"}
_RUN = {"turn_on": "turn_on", "start": "turn_on"}
_SERVICES: Mapping[str, Mapping[str, str]] = {
    **dict.fromkeys(
        ("light", "switch", "input_boolean", "fan", "humidifier", "climate", "water_heater"),
        _ON_OFF,
    ),
    "cover": {"open": "open_cover", "close": "close_cover", "stop": "stop_cover"},
    "valve": {
        **dict.fromkeys(("open", "turn_on", "start"), "open_valve"),
        **dict.fromkeys(("close", "turn_off", "stop"), "close_valve"),
    },
    "lock": {"lock": "lock", "unlock": "unlock", "open": "unlock"},
    "media_player": {
        **_ON_OFF,
        "start": "media_play",
        "stop": "media_stop",
        "pause": "media_pause",
        "next": "media_next_track",
        "previous": "media_previous_track",
        **dict.fromkeys(("mute", "unmute"), "volume_mute"),
    },
    "vacuum": {
        **dict.fromkeys(("start", "turn_on"), "start"),
        **dict.fromkeys(("dock", "turn_off"), "return_to_base"),
        "stop": "stop",
        "pause": "pause",
    },
    "scene": _RUN,
    "script": _ON_OFF,
    **dict.fromkeys(("button", "input_button"), dict.fromkeys(_RUN, "press")),
    "alarm_control_panel": {"arm": "alarm_arm_away", "disarm": "alarm_disarm"},
    "todo": {"add": "add_item", "remove": "remove_item", "complete": "update_item"},
}
_ASPECTS = {
    "light": "brightness",
    "fan": "speed",
    "cover": "position",
    "valve": "position",
    "media_player": "volume",
    "climate": "temperature",
    "water_heater": "temperature",
    "humidifier": "humidity",
}
_LEVELS = {
    "light": ("turn_on", "brightness_pct", "brightness", 255),
    "fan": ("set_percentage", "percentage", "percentage", 100),
    "cover": ("set_cover_position", "position", "current_position", 100),
    "valve": ("set_valve_position", "position", "current_position", 100),
    "media_player": ("volume_set", "volume_level", "volume_level", 1),
    "humidifier": ("set_humidity", "humidity", "humidity", 100),
}
"""The service, its field, the attribute that tells the level, and that attribute's top."""
_FEATURES = {
    "cover.stop_cover": 8, "cover.set_cover_position": 4, "valve.set_valve_position": 4,
    "fan.set_percentage": 1, "vacuum.pause": 4, "vacuum.stop": 8, "vacuum.return_to_base": 16,
    "media_player.media_pause": 1, "media_player.volume_set": 4, "media_player.volume_mute": 8,
    "media_player.media_previous_track": 16, "media_player.media_next_track": 32,
    "media_player.turn_on": 128, "media_player.turn_off": 256, "media_player.media_stop": 4096,
    "media_player.media_play": 16384, "media_player.volume_up": 1024,
    "media_player.volume_down": 1024, "climate.turn_on": 256, "climate.turn_off": 128,
    "climate.set_temperature": 1,
}  # fmt: skip
_INSTEAD = {"media_stop": "media_pause", "stop": "return_to_base", "return_to_base": "stop"}
_SHOWS_AS = {
    "turn_on": ("on",),
    "turn_off": ("off", "standby"),
    **dict.fromkeys(("open_cover", "open_valve"), ("open", "opening")),
    **dict.fromkeys(("close_cover", "close_valve"), ("closed", "closing")),
    "lock": ("locked",),
    "unlock": ("unlocked", "open"),
    "media_play": ("playing", "buffering"),
    "media_pause": ("paused", "idle", "off"),
    "start": ("cleaning",),
    "return_to_base": ("returning", "docked"),
    "alarm_arm_away": ("armed_away", "arming"),
    "alarm_disarm": ("disarmed",),
}
_DEEDS = {
    "open_cover": "open", "close_cover": "close", "stop_cover": "stop", "open_valve": "open",
    "close_valve": "close", "media_play": "play", "media_pause": "pause", "media_stop": "stop",
    "media_next_track": "next", "media_previous_track": "previous", "return_to_base": "dock",
    "press": "run", "alarm_arm_away": "arm", "alarm_disarm": "disarm", "volume_up": "increase",
    "volume_down": "decrease",
}  # fmt: skip
_KELVIN = {"warm white": 2700, "cool white": 5500}
_COLOR_MODES = {"hs", "xy", "rgb", "rgbw", "rgbww"}
_STEP_SIZES = {"bit": 0.5, "": 1, "lot": 2}
_RESTING = ("off", "closed", "standby")
_MOST_SPEEDS = 10
OTHER_USE = {"heat": "cool", "cool": "heat"}


class Cannot(Exception):
    """`reply` is a row of home_replies.list."""

    def __init__(self, reply: str = "cannot", **values: float) -> None:
        super().__init__(reply)
        self.reply, self.values = reply, values


@dataclass(frozen=True)
class Service:
    """One call of Home Assistant's, for one device."""

    device: Device
    name: str
    deed: str
    """The row of home_replies.list that tells of it."""
    data: Mapping[str, Any] = field(default_factory=dict)
    amount: Amount = Amount()
    shows_as: tuple[str, ...] = ()
    """The states that prove it done."""
    item: str = ""
    """Of a list, in the speaker's words."""
    listed: str = ""
    """The same in the list's."""


def domains_for(action: str, amount: Amount) -> set[str]:
    if action == "toggle":
        return {"light", "switch", "input_boolean", "fan", "media_player", "cover"}
    adjustable = {
        domain
        for domain, aspect in _ASPECTS.items()
        if amount.aspect in ("", aspect) and (amount.unit, aspect) != ("percent", "temperature")
    }
    if action not in ADJUSTMENTS:
        able = {domain for domain, services in _SERVICES.items() if action in services}
        return able & adjustable if amount.is_level else able
    if amount.color or amount.mode:
        return {"light" if amount.color else "climate"}
    return adjustable


def service_for(device: Device, state: EntityState, action: str, amount: Amount) -> Service:
    domain = device.domain
    if domain not in domains_for(action, amount):
        raise Cannot
    if action == "toggle":
        on, off = ("open", "close") if domain == "cover" else ("turn_on", "turn_off")
        action = on if state.value in _RESTING else off
    if (other := OTHER_USE.get(amount.mode)) and action not in ("turn_on", "start", "set"):
        # Here the mode tells which of a thermostat's two uses is meant.
        if state.value == other:
            raise Cannot(f"busy_{other}")
        does_both = state.value == "heat_cool" or (
            state.value == "auto" and other in state.attributes.get("hvac_modes", ())
        )
        if does_both and action not in ADJUSTMENTS:
            if (step := _mode(device, state, other)).amount.mode != other:
                raise Cannot
            return step
        amount = replace(amount, mode="")
    if domain == "climate" and (amount.mode or action in ("turn_on", "start")):
        if amount.is_level:
            return _temperature(device, state, action, amount)
        return _mode(device, state, amount.mode)
    if action in ADJUSTMENTS or (amount.is_level and action in ("turn_on", "start", "open")):
        if _ASPECTS[domain] == "temperature":
            return _temperature(device, state, action, amount)
        return (
            _color(device, state, amount) if amount.color else _level(device, state, action, amount)
        )
    if amount.is_level or amount.color:
        raise Cannot
    service = _SERVICES[domain][action]
    if not _has(device, state, service):
        if domain == "climate":
            return _mode(device, state, "off")
        if (service := _INSTEAD.get(service, "")) == "" or not _has(device, state, service):
            raise Cannot
    if service == "volume_mute":
        return Service(device, service, action, {"is_volume_muted": action == "mute"})
    return _plain(device, service)


def item_service(device: Device, deed: str, item: str) -> Service:
    name, data = _SERVICES["todo"][deed], {"status": "completed"} if deed == "complete" else {}
    return Service(device, name, deed, {"item": item, **data}, item=item)


def reverse(step: Service, before: EntityState) -> list[Service]:
    """What puts a device back. Empty where nothing can."""
    device, was, domain = step.device, before.value, step.device.domain
    if step.deed == "complete":
        return [replace(step, deed="restore", data={**step.data, "status": "needs_action"})]
    if step.deed in ("add", "remove"):
        deed = "remove" if step.deed == "add" else "add"
        return [replace(item_service(device, deed, step.listed or step.item), item=step.item)]
    if step.deed in ("run", "activate") or was in ("unknown", "unavailable"):
        return []
    if step.name == "volume_mute":
        muted = bool(before.attributes.get("is_volume_muted"))
        return [service_for(device, before, "mute" if muted else "unmute", Amount())]
    if step.name == "set_temperature":
        old = {key: before.attributes.get(key) for key in step.data if key != "hvac_mode"}
        back = [] if None in old.values() else [Service(device, step.name, "restore", old)]
        return back + ([_mode(device, before, was)] if "hvac_mode" in step.data else [])
    if domain == "climate":
        return [_mode(device, before, was)]
    if domain == "light" and was == "on":
        mode = before.attributes.get("color_mode")
        color = "color_temp_kelvin" if mode == "color_temp" else "hs_color"
        old = {key: value for key in ("brightness", color) if (value := before.attributes.get(key))}
        return [Service(device, "turn_on", "restore", old, shows_as=("on",))]
    opposites = {"next": "previous", "previous": "next", "increase": "decrease"}
    action = (opposites | {"decrease": "increase"}).get(step.deed)
    level = level_of(device, before)
    if not action and level and (domain != "media_player" or step.deed == "set"):
        action = "set" if _has(device, before, _LEVELS[domain][0]) else None
    action = action or {
        "on": "turn_on", "off": "turn_off", "standby": "turn_off", "open": "open",
        "closed": "close", "locked": "lock", "unlocked": "unlock", "paused": "pause",
        "playing": "turn_on" if step.deed == "turn_off" else "start", "cleaning": "start",
        "idle": "turn_on" if step.deed == "turn_off" else "stop", "docked": "dock",
        "returning": "dock", "disarmed": "disarm", "armed_away": "arm",
    }.get(was)  # fmt: skip
    amount = Amount(number=level if action == "set" else None)
    return [service_for(device, before, action, amount)] if action else []


def level_of(device: Device, state: EntityState) -> int | None:
    """In percent."""
    if device.domain not in _LEVELS:
        return None
    *_, attribute, top = _LEVELS[device.domain]
    level = state.number(attribute)
    if state.value in _RESTING and device.domain != "media_player":
        return 0
    return None if level is None else round(100 * level / top)


def _plain(device: Device, service: str) -> Service:
    deed, shows_as = _DEEDS.get(service, service), _SHOWS_AS.get(service, ())
    if service == "turn_on" and device.domain in ("scene", "script"):
        deed, shows_as = "activate" if device.domain == "scene" else "run", ()
    elif service == "turn_on" and device.domain in ("media_player", "climate", "water_heater"):
        shows_as = ("on", "idle", "playing", "paused") if device.domain == "media_player" else ()
    return Service(device, service, deed, shows_as=shows_as)


def _has(device: Device, state: EntityState, service: str) -> bool:
    feature = _FEATURES.get(f"{device.domain}.{service}")
    return feature is None or state.supports(feature)


def _level(device: Device, state: EntityState, action: str, amount: Amount) -> Service:
    domain, percent, now = device.domain, amount.percent, level_of(device, state)
    service, name, *_ = _LEVELS[domain]
    is_step = action in ("increase", "decrease")
    if domain in ("cover", "valve") and is_step and percent is None and not amount.size:
        return _plain(device, _SERVICES[domain]["open" if action == "increase" else "close"])
    if percent is not None and not 0 <= percent <= 100:
        raise Cannot("range", least=0, most=100)
    if domain == "light" and state.attributes.get("supported_color_modes") == ["onoff"]:
        raise Cannot
    if not _has(device, state, service) or (is_step and now is None):
        nudge = "volume_up" if action == "increase" else "volume_down"
        if domain == "media_player" and is_step and _has(device, state, nudge):
            return _plain(device, nudge)
        if domain in ("cover", "valve") and not is_step and percent in (0, 100):
            return _plain(device, _SERVICES[domain]["open" if percent else "close"])
        raise Cannot
    notch = state.number("percentage_step") or 1
    if domain == "fan" and amount.number and not amount.unit and amount.number <= _MOST_SPEEDS:
        percent = amount.number * notch
        if notch < 100 / _MOST_SPEEDS or round(percent) > 100:
            raise Cannot("how_much")
    if is_step and now is not None:
        usual = (10 if domain == "media_player" else 20) * _STEP_SIZES[amount.size]
        step = percent or max(usual, notch)
        least = 1 if domain == "light" and now else 0
        percent = min(100, max(least, now + (step if action == "increase" else -step)))
    if percent is None:
        raise Cannot("how_much")
    # Home Assistant rounds up to a fan's next speed: of three, 66 is the second and 67 the third.
    if is_step or abs(percent - round(percent / notch) * notch) < 1:
        percent = int(round(percent / notch) * notch + 0.01)
    percent = round(percent)
    data = {name: percent / 100 if domain == "media_player" else percent}
    shows_as = ("on" if percent else "off",) if domain in ("light", "fan") else ()
    return Service(device, service, "set", data, Amount(number=percent, unit="percent"), shows_as)


def _color(device: Device, state: EntityState, amount: Amount) -> Service:
    modes = set(state.attributes.get("supported_color_modes") or ())
    kelvin = _KELVIN.get(amount.color) or (
        4000 if amount.color == "white" and not modes & _COLOR_MODES else None
    )
    if not modes & (_COLOR_MODES | ({"color_temp"} if kelvin else set())):
        raise Cannot
    data: dict[str, Any] = {"color_temp_kelvin": kelvin} if kelvin else {"color_name": amount.color}
    if amount.is_level:
        data |= _level(device, state, "set", amount).data
    return Service(device, "turn_on", "set", data, Amount(color=amount.color), ("on",))


def _mode(device: Device, state: EntityState, mode: str) -> Service:
    modes = [one for one in state.attributes.get("hvac_modes") or () if one != "off"]
    if not mode and state.value == "off" and len(modes) > 1 and _has(device, state, "turn_on"):
        return _plain(device, "turn_on")
    wanted = [mode] if mode else [state.value, "heat_cool", "auto", *modes]
    wanted += ["heat_cool"] if mode in ("auto", "heat", "cool") else []
    chosen = next((one for one in wanted if one in modes or one == mode == "off"), None)
    if chosen is None:
        raise Cannot
    deed = "turn_off" if mode == "off" else "set" if mode and len(modes) > 1 else "turn_on"
    data = {"hvac_mode": chosen}
    return Service(device, "set_hvac_mode", deed, data, Amount(mode=chosen), (chosen,))


def _temperature(device: Device, state: EntityState, action: str, amount: Amount) -> Service:
    attributes, degrees = state.attributes, amount.number
    least, most = attributes.get("min_temp", 5), attributes.get("max_temp", 35)
    keys = ["temperature"]
    if action in ("increase", "decrease"):
        if attributes.get("temperature") is None:
            keys = ["target_temp_low", "target_temp_high"]
        if any(attributes.get(key) is None for key in keys):
            raise Cannot
        # Only a thermostat in Fahrenheit goes that high.
        usual = (2 if most > 60 else 1) * max(1, _STEP_SIZES[amount.size])
        step = (degrees or usual) * (1 if action == "increase" else -1)
        data = {key: round(attributes[key] + step, 1) for key in keys}
    elif degrees is None:
        raise Cannot("how_much")
    elif not _has(device, state, "set_temperature"):
        raise Cannot
    else:
        data = {"temperature": degrees}
    if not all(least <= one <= most for one in data.values()):
        raise Cannot("range", least=least, most=most)
    told = Amount(number=data[keys[0]], unit="degrees")
    if device.domain == "climate" and (amount.mode or action in ("turn_on", "start")):
        data |= _mode(device, state, amount.mode).data
    return Service(device, "set_temperature", "set", data, told)
