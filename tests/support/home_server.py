"""A real Home Assistant on loopback with make-believe devices. Runs under Home Assistant's Python.

Prints its address and tokens, and ends when its standard input closes. Each line of input is a JSON
array of a method of House and its arguments, and is answered with one line.
"""

import asyncio
import json
import logging
import runpy
import socket
import sys
import tempfile
from datetime import timedelta
from importlib import import_module
from pathlib import Path

from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.components import (
    climate,
    cover,
    fan,
    http,
    light,
    lock,
    media_player,
    switch,
    todo,
    vacuum,
    valve,
)
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import area_registry, entity_registry, floor_registry
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_component import EntityComponent
from homeassistant.setup import async_setup_component


def held(key):
    return property(lambda self: self.now.get(key))


def becomes(**fixed):
    async def method(self, **given):
        await self.change(**fixed, **given)

    return method


class Thing(Entity):
    _attr_should_poll = False

    def __init__(self, spec):
        self.spec, self.now = spec, dict(spec)
        self.entity_id = self._attr_unique_id = spec["id"]
        self._attr_name, self._attr_device_class = spec["name"], spec.get("class")

    async def change(self, **changes):
        fault = self.now.get("fault")
        if fault == "error":
            raise HomeAssistantError("the device refuses")
        if fault == "hang":
            await asyncio.sleep(3600)
        if course := self.now.get("course"):
            changes = {"state": course[0]}
            self.hass.loop.call_later(0.2, self.arrive, course[1])
        if fault != "deaf":
            self.now |= changes
        self.async_write_ha_state()

    def arrive(self, state):
        self.now["state"] = state
        self.async_write_ha_state()

    extra_state_attributes = held("attributes")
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
    supported_color_modes = property(lambda self: {self.color_mode})

    @property
    def color_mode(self):
        modes = {"hs_color": "hs", "brightness": "brightness", "id": "onoff"}
        return next(light.ColorMode(mode) for key, mode in modes.items() if key in self.spec)


class Fan(Thing, fan.FanEntity):
    _attr_supported_features = fan.FanEntityFeature(1 | 16 | 32)
    percentage = held("percentage")
    speed_count = property(lambda self: self.spec.get("speeds", 100))

    async def async_turn_on(self, *_, **__):
        await self.change(state="on")

    async def async_set_percentage(self, percentage):
        await self.change(state="on" if percentage else "off", percentage=percentage)


class Cover(Thing, cover.CoverEntity):
    _attr_supported_features = cover.CoverEntityFeature(15)
    current_cover_position = held("current_position")
    is_closed = property(lambda self: {"closed": True, "unknown": None}.get(self.now["state"], 0))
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
    is_jammed = property(lambda self: self.now["state"] == "jammed")
    async_lock, async_unlock = becomes(state="locked"), becomes(state="unlocked")


class Climate(Thing, climate.ClimateEntity):
    _attr_supported_features = climate.ClimateEntityFeature(1)
    _attr_native_temperature_unit = "°C"
    hvac_modes, hvac_mode = held("hvac_modes"), held("state")
    native_current_temperature = held("current_temperature")
    native_target_temperature = held("temperature")

    async def async_set_temperature(self, temperature, **_):
        await self.change(temperature=temperature)

    async def async_set_hvac_mode(self, hvac_mode):
        await self.change(state=str(hvac_mode))


class Player(Thing, media_player.MediaPlayerEntity):
    _attr_supported_features = media_player.MediaPlayerEntityFeature(16384 | 4096 | 384 | 61)
    state, volume_level, media_title = held("state"), held("volume_level"), held("media_title")
    is_volume_muted = held("muted")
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
}  # fmt: skip


class House:
    def __init__(self, hass):
        self.hass, self.things, self.calls = hass, {}, 0
        self.parts = {}
        self.components = dict(hass.data["entity_components"])
        self.entities = entity_registry.async_get(hass)

        @core.callback
        def count(_):
            self.calls += 1

        async def run(call):
            for name in call.data["entity_id"]:
                await self.things[name].change(ran=True)

        hass.bus.async_listen("call_service", count)
        for domain in ("scene", "script"):
            hass.services.async_register(domain, "turn_on", run)

    async def furnish(self, specs):
        for name, thing in self.things.items():
            await thing.async_remove(force_remove=True)
            self.entities.async_remove(name)
        areas, floors = area_registry.async_get(self.hass), floor_registry.async_get(self.hass)
        for area in list(areas.areas):
            areas.async_delete(area)
        self.things = {}
        for spec in specs:
            domain = spec["id"].partition(".")[0]
            if domain not in self.components:
                self.components[domain] = EntityComponent(logging.getLogger(), domain, self.hass)
            self.things[spec["id"]] = thing = KINDS.get(domain, Plain)(spec)
            await self.components[domain].async_add_entities([thing])
            await self.edit(spec["id"], {"aliases": [], "exposed": True, "area": None} | spec)
            if name := spec.get("floor"):
                floor = floors.async_get_floor_by_name(name) or floors.async_create(name)
                areas.async_update(
                    areas.async_get_or_create(spec["area"]).id, floor_id=floor.floor_id
                )

    async def edit(self, name, changes):
        fields = {key: changes[key] for key in ("aliases", "name") if key in changes}
        if "area" in changes:
            areas = area_registry.async_get(self.hass)
            fields["area_id"] = changes["area"] and areas.async_get_or_create(changes["area"]).id
        self.entities.async_update_entity(name, **fields)
        if "exposed" in changes:
            async_expose_entity(self.hass, "conversation", name, changes["exposed"])

    async def use(self, module, function, *arguments):
        """Awaits `function(house, *arguments)` of a file in home_parts/."""
        if module not in self.parts:
            self.parts[module] = runpy.run_path(
                Path(__file__).parent / "home_parts" / f"{module}.py"
            )
        return await self.parts[module][function](self, *arguments)

    async def reset(self, changes):
        self.calls = 0
        for name, thing in self.things.items():
            thing.now = thing.spec | changes.get(name, {})
            thing.async_write_ha_state()

    async def report(self):
        changed = {
            name: {key: one for key, one in thing.now.items() if one != thing.spec.get(key)}
            for name, thing in self.things.items()
        }
        return {"calls": self.calls, "changed": {name: one for name, one in changed.items() if one}}


async def start(folder, port):
    # Left alone, Home Assistant ends up on every interface, and probes for its own address.
    make_server = http.make_server
    only_here = {"server_host": ["127.0.0.1"], "server_port": port}
    http.make_server = lambda hass, config, *rest: make_server(hass, {**config, **only_here}, *rest)
    http.async_get_source_ip = lambda _: asyncio.sleep(0, "127.0.0.1")
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    for name in ("homeassistant", "http", "websocket_api", *KINDS):
        assert await async_setup_component(hass, name, {}), name
    for name in ("area", "device", "entity", "floor"):
        import_module(f"homeassistant.components.config.{name}_registry").async_setup(hass)
    await hass.async_start()
    return hass


async def token(hass, group):
    user = await hass.auth.async_create_user(group, group_ids=[group])
    refresh = await hass.auth.async_create_refresh_token(
        user,
        client_name=group,
        token_type="long_lived_access_token",
        access_token_expiration=timedelta(days=1),
    )
    return hass.auth.async_create_access_token(refresh)


async def main():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        hass = await start(folder, port)
        house = House(hass)
        tokens = [await token(hass, group) for group in ("system-admin", "system-users")]
        print(json.dumps([port, *tokens]), flush=True)
        while line := await asyncio.to_thread(sys.stdin.readline):
            method, *arguments = json.loads(line)
            print(json.dumps(await getattr(house, method)(*arguments)), flush=True)
        await hass.async_stop(force=True)


asyncio.run(main())
