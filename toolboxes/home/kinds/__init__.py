"""All that is particular to a kind of device. A new kind is a class, and its name in `KINDS`."""

from collections.abc import Collection

from ovos_skill_agent.toolboxes.home.devices import Device, EntityState
from ovos_skill_agent.toolboxes.home.kinds import (
    air,
    heat,
    lights,
    openings,
    players,
    readings,
    robots,
    routines,
    security,
    switches,
    values,
)
from ovos_skill_agent.toolboxes.home.kinds.base import DeviceKind

KINDS: tuple[type[DeviceKind], ...] = (
    lights.Light,
    *(switches.Switch, switches.InputBoolean, switches.Remote, switches.EntityGroup),
    *(air.Fan, air.Humidifier),
    *(heat.Thermostat, heat.WaterHeater),
    *(openings.Cover, openings.Valve),
    *(security.DoorLock, security.AlarmPanel, security.Siren),
    players.MediaPlayer,
    *(robots.Vacuum, robots.Mower),
    *(routines.HomeScene, routines.HomeScript, routines.Automation, routines.Button),
    *(values.Slider, values.Counter, values.Selector, values.Countdown, values.TodoList),
    *(readings.Sensor, readings.Detector, readings.Timestamp, readings.Person),
    *(readings.Weather, readings.Calendar),
)
BY_DOMAIN = {domain: kind for kind in KINDS for domain in kind.domains}


def kind_of(entity_id: str) -> type[DeviceKind]:
    """A bare domain will do."""
    return BY_DOMAIN.get(entity_id.partition(".")[0], DeviceKind)


def as_kind(device: Device, state: EntityState, called: Collection[str] = ()) -> DeviceKind:
    return kind_of(device.id)(device, state, called)
