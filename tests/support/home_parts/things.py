"""Make-believe hardware behind Home Assistant's own entity classes. `homes.thing` makes a spec.

Beside its states, a spec may have `features`, `assumed` (it is only sent to), `seconds` (until it
reports), `course` (two states that it goes through) and a `fault`: error, hang or deaf.
"""

import asyncio

from homeassistant.components import (
    button,
    climate,
    cover,
    fan,
    humidifier,
    lawn_mower,
    light,
    lock,
    media_player,
    remote,
    scene,
    siren,
    switch,
    todo,
    vacuum,
    valve,
    water_heater,
)
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.entity import Entity


def held(key):
    return property(lambda self: self.now.get(key))


def becomes(**fixed):
    async def method(self, **given):
        await self.change(**fixed, **given)

    return method


def takes(key, **fixed):
    async def method(self, *value, **named):
        await self.change(**fixed, **{key: [*value, *named.values()][0]})

    return method


class Thing(Entity):
    _attr_should_poll = False

    def __init__(self, spec):
        self.spec, self.now = spec, dict(spec)
        self.entity_id = self._attr_unique_id = spec["id"]
        self._attr_name, self._attr_device_class = spec["name"], spec.get("class")
        if "features" in spec:
            self._attr_supported_features = type(self.supported_features)(spec["features"])

    async def change(self, **changes):
        fault = self.now.get("fault")
        changes = {key: [*one] if isinstance(one, tuple) else one for key, one in changes.items()}
        if fault == "error":
            raise HomeAssistantError("the device refuses")
        if fault == "hang":
            await asyncio.sleep(3600)
        if course := self.now.get("course"):
            changes = {"state": course[0]}
            self.hass.loop.call_later(0.2, self.arrive, self.now, {"state": course[1]})
        if seconds := self.now.get("seconds"):
            self.hass.loop.call_later(seconds, self.arrive, self.now, changes)
            return
        if fault != "deaf":
            self.now |= changes
        self.async_write_ha_state()

    def arrive(self, now, changes):
        now |= changes  # which is no longer this thing's, if the home was reset meanwhile
        self.async_write_ha_state()

    extra_state_attributes, assumed_state = held("attributes"), held("assumed")
    available = property(lambda self: self.now["state"] != "unavailable")
    is_on = property(lambda self: self.now["state"] == "on")
    is_closed = property(lambda self: self.now["state"] == "closed")
    async_turn_on, async_turn_off = becomes(state="on"), becomes(state="off")


class Plain(Thing):
    state, unit_of_measurement = held("state"), held("unit")


class Switch(Thing, switch.SwitchEntity):
    pass


class Light(Thing, light.LightEntity):
    brightness, hs_color = held("brightness"), held("hs_color")
    color_temp_kelvin, effect, effect_list = (
        held("color_temp_kelvin"),
        held("effect"),
        held("effects"),
    )
    _attr_min_color_temp_kelvin, _attr_max_color_temp_kelvin = 2200, 6500
    supported_color_modes = property(lambda self: {self.color_mode})

    @property
    def color_mode(self):
        modes = {"hs_color": "hs", "color_temp_kelvin": "color_temp"}
        modes |= {"brightness": "brightness", "id": "onoff"}
        return next(light.ColorMode(mode) for key, mode in modes.items() if key in self.spec)


class Fan(Thing, fan.FanEntity):
    _attr_supported_features = fan.FanEntityFeature(1 | 16 | 32)
    percentage, preset_mode, preset_modes = held("percentage"), held("preset_mode"), held("presets")
    async_set_preset_mode = takes("preset_mode", state="on")
    speed_count = property(lambda self: self.spec.get("speeds", 100))

    async def async_turn_on(self, *_, **__):
        await self.change(state="on")

    async def async_set_percentage(self, percentage):
        await self.change(state="on" if percentage else "off", percentage=percentage)


class Cover(Thing, cover.CoverEntity):
    _attr_supported_features = cover.CoverEntityFeature(15)
    current_cover_position = held("current_position")
    is_closed = property(lambda self: {"closed": True, "unknown": None}.get(self.now["state"], 0))
    is_opening = property(lambda self: self.now["state"] == "opening")
    is_closing = property(lambda self: self.now["state"] == "closing")
    current_cover_tilt_position = held("tilt_position")
    async_open_cover_tilt = becomes(tilt_position=100)
    async_close_cover_tilt = becomes(tilt_position=0)
    async_set_cover_tilt_position = becomes()
    async_open_cover = becomes(state="open", current_position=100)
    async_close_cover = becomes(state="closed", current_position=0)

    async def async_set_cover_position(self, position):
        await self.change(state="open" if position else "closed", current_position=position)


class Valve(Thing, valve.ValveEntity):
    _attr_supported_features, _attr_reports_position = valve.ValveEntityFeature(3), False
    async_open_valve, async_close_valve = becomes(state="open"), becomes(state="closed")


class Lock(Thing, lock.LockEntity):
    is_locked = property(lambda self: self.now["state"] == "locked")
    is_locking = property(lambda self: self.now["state"] == "locking")
    code_format = held("code_format")
    is_jammed = property(lambda self: self.now["state"] == "jammed")
    async_lock, async_unlock = becomes(state="locked"), becomes(state="unlocked")


class Climate(Thing, climate.ClimateEntity):
    _attr_supported_features = climate.ClimateEntityFeature(1)
    native_temperature_unit = property(lambda self: self.spec.get("unit", "°C"))
    hvac_modes, hvac_mode = held("hvac_modes"), held("state")
    native_current_temperature = held("current_temperature")
    native_target_temperature = held("temperature")
    native_target_temperature_low = held("target_temp_low")
    native_target_temperature_high = held("target_temp_high")
    preset_mode, preset_modes = held("preset_mode"), held("presets")
    async_set_preset_mode = takes("preset_mode")

    async def async_set_temperature(self, **given):
        await self.change(**{key: round(one, 1) for key, one in given.items() if "temp" in key})

    async def async_set_hvac_mode(self, hvac_mode):
        await self.change(state=str(hvac_mode))


class Player(Thing, media_player.MediaPlayerEntity):
    _attr_supported_features = media_player.MediaPlayerEntityFeature(16384 | 4096 | 384 | 61)
    state, volume_level, media_title = held("state"), held("volume_level"), held("media_title")
    is_volume_muted, source, source_list = held("muted"), held("source"), held("sources")
    async_select_source = takes("source")
    async_media_play, async_media_pause = becomes(state="playing"), becomes(state="paused")
    async_media_stop = becomes(state="idle")
    async_media_next_track, async_media_previous_track = becomes(track=1), becomes(track=-1)

    async def async_set_volume_level(self, volume):
        await self.change(volume_level=volume)

    async def async_mute_volume(self, mute):
        await self.change(muted=mute)


class Vacuum(Thing, vacuum.StateVacuumEntity):
    _attr_supported_features = vacuum.VacuumEntityFeature(8192 | 4096 | 28)
    activity = property(lambda self: vacuum.VacuumActivity(self.now["state"]))
    async_start, async_stop = becomes(state="cleaning"), becomes(state="idle")
    async_pause, async_return_to_base = becomes(state="paused"), becomes(state="returning")


class Mower(Thing, lawn_mower.LawnMowerEntity):
    _attr_supported_features = lawn_mower.LawnMowerEntityFeature(7)
    activity = property(lambda self: lawn_mower.LawnMowerActivity(self.now["state"]))
    async_start_mowing, async_pause = becomes(state="mowing"), becomes(state="paused")
    async_dock = becomes(state="returning")


class Humidifier(Thing, humidifier.HumidifierEntity):
    _attr_min_humidity, _attr_max_humidity = 30, 80
    target_humidity, current_humidity = held("humidity"), held("current_humidity")
    async_set_humidity = takes("humidity")


class Boiler(Thing, water_heater.WaterHeaterEntity):
    _attr_supported_features = water_heater.WaterHeaterEntityFeature(3)
    _attr_native_temperature_unit, _attr_operation_list = "°C", ["off", "eco", "performance"]
    current_operation, native_target_temperature = held("state"), held("temperature")

    async def async_set_temperature(self, temperature, **_):
        await self.change(temperature=temperature)

    async def async_set_operation_mode(self, operation_mode):
        await self.change(state=operation_mode)


class Siren(Thing, siren.SirenEntity):
    _attr_supported_features = siren.SirenEntityFeature(3)


class Remote(Thing, remote.RemoteEntity):
    _attr_supported_features = remote.RemoteEntityFeature.ACTIVITY
    activity_list, current_activity = held("activities"), held("activity")


class Button(Thing, button.ButtonEntity):
    async_press = becomes(ran=True)


class Scene(Thing, scene.Scene):
    """As a hub's, which tells nothing of what it does."""

    async_activate = becomes(ran=True)


class Todo(Thing, todo.TodoListEntity):
    _attr_supported_features = todo.TodoListEntityFeature(7)

    @property
    def todo_items(self):
        done = todo.TodoItemStatus.COMPLETED
        return [todo.TodoItem(name, f"old {name}", done) for name in self.now.get("old", ())] + [
            todo.TodoItem(name, f"uid {name}", todo.TodoItemStatus(status))
            for key, status in (("items", "needs_action"), ("done", "completed"))
            for name in self.now.get(key, ())
        ]

    async def async_create_todo_item(self, item):
        await self.change(items=[*self.now["items"], item.summary])

    async def async_delete_todo_items(self, uids):
        kept = {key: self.now.get(key, []) for key in ("items", "done")}
        await self.change(
            **{key: [one for one in kept[key] if f"uid {one}" not in uids] for key in kept}
        )

    async def async_update_todo_item(self, item):
        await self.async_delete_todo_items([item.uid])
        key = "done" if item.status == "completed" else "items"
        await self.change(**{key: [*self.now[key], item.summary]})


KINDS = {
    "light": Light, "switch": Switch, "fan": Fan, "cover": Cover, "valve": Valve, "lock": Lock,
    "climate": Climate, "media_player": Player, "vacuum": Vacuum, "todo": Todo,
    "lawn_mower": Mower, "humidifier": Humidifier, "water_heater": Boiler, "siren": Siren,
    "remote": Remote, "button": Button, "scene": Scene,
}  # fmt: skip
