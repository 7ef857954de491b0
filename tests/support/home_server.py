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

from homeassistant import auth, bootstrap, config, config_entries, core, loader
from homeassistant.components import http
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.helpers import area_registry, entity_registry, floor_registry
from homeassistant.helpers.entity_component import EntityComponent
from homeassistant.helpers.state import async_reproduce_state
from homeassistant.setup import async_setup_component

PARTS = Path(__file__).with_name("home_parts")
THINGS = runpy.run_path(PARTS / "things.py")
KINDS, Plain = THINGS["KINDS"], THINGS["Plain"]
_SETTABLE = ("alarm_control_panel", "automation", "counter", "input_", "timer")


class House:
    def __init__(self, hass):
        self.hass, self.things, self.calls = hass, {}, 0
        self.parts, self.at_rest = {}, []
        self.components = dict(hass.data["entity_components"])
        self.entities = entity_registry.async_get(hass)

        @core.callback
        def count(_):
            self.calls += 1

        async def run(call):
            for name in call.data["entity_id"]:
                await self.things[name].change(ran=True)

        hass.bus.async_listen("call_service", count)
        hass.services.async_register("script", "turn_on", run)  # until `configure` has real ones

    async def furnish(self, specs):
        for name, thing in self.things.items():
            await thing.async_remove(force_remove=True)
            self.entities.async_remove(name)
        areas, floors = area_registry.async_get(self.hass), floor_registry.async_get(self.hass)
        for area in list(areas.areas):
            areas.async_delete(area)
        for floor in list(floors.floors):
            floors.async_delete(floor)
        self.things = {}
        for spec in specs:
            domain = spec["id"].partition(".")[0]
            self.components |= self.hass.data["entity_components"]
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
        if "aliases" in fields:  # Assist knows an entity's own name only as one of its aliases
            fields["aliases"] = [entity_registry.COMPUTED_NAME, *fields["aliases"]]
        if "area" in changes:
            areas = area_registry.async_get(self.hass)
            fields["area_id"] = changes["area"] and areas.async_get_or_create(changes["area"]).id
        self.entities.async_update_entity(name, **fields)
        if changes.get("exposed") is not None:  # otherwise Home Assistant's default holds
            async_expose_entity(self.hass, "conversation", name, changes["exposed"])

    async def configure(self, given):
        """Sets up real integrations as configuration.yaml does. They stay until the server ends."""
        hass, known = self.hass, set(self.hass.states.async_entity_ids())
        for domain, part in given.items():
            if not (isinstance(part, list) and "platform" in part[0]):
                assert await async_setup_component(hass, domain, {domain: part}), domain
                continue
            assert await async_setup_component(hass, domain, {}), domain
            integration = await loader.async_get_integration(hass, domain)
            checked = await config.async_process_component_and_handle_errors(
                hass, {domain: part}, integration, raise_on_failure=True
            )
            for one in checked[domain]:
                component = hass.data["entity_components"][domain]
                await component.async_setup_platform(one["platform"], one)
        await hass.async_block_till_done()
        new = (one for one in hass.states.async_all() if one.entity_id not in known)
        self.at_rest += [one for one in new if one.domain.startswith(_SETTABLE)]

    async def install(self, integration, answers):
        """As from the page of integrations: the shopping list, or a local calendar."""
        flows = self.hass.config_entries.flow
        flow = await flows.async_init(integration, context={"source": "user"})
        await flows.async_configure(flow["flow_id"], answers)
        await self.hass.async_block_till_done()

    async def expose(self, names):
        for name in names:
            async_expose_entity(self.hass, "conversation", name, True)

    async def units(self, system):
        await self.hass.config.async_update(unit_system=system)
        await self.reset({})

    async def call(self, service, data):
        await self.hass.services.async_call(*service.split("."), data, blocking=True)

    async def use(self, module, function, *arguments):
        """Awaits `function(house, *arguments)` of a file in home_parts/."""
        if module not in self.parts:
            self.parts[module] = runpy.run_path(PARTS / f"{module}.py")
        return await self.parts[module][function](self, *arguments)

    async def reset(self, changes):
        await async_reproduce_state(self.hass, self.at_rest)
        self.calls = 0
        for name, thing in self.things.items():
            thing.now = thing.spec | changes.get(name, {})
            thing.async_write_ha_state()

    async def report(self):
        changed = {
            name: {key: one for key, one in thing.now.items() if one != thing.spec.get(key)}
            for name, thing in self.things.items()
        }
        for was in self.at_rest:
            if (state := self.hass.states.get(was.entity_id).state) != was.state:
                changed[was.entity_id] = {"state": state}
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
    for name in ("homeassistant", "http", "websocket_api", "conversation", *KINDS):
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
