"""What a home holds: its exposed devices, their places and their live states."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Json = Mapping[str, Any]
SILENT = ("unavailable", "unknown")
_HUGE = 1e18


class EntityState(NamedTuple):
    value: str
    attributes: Json
    since: str = ""
    """When the value last changed, in ISO 8601."""

    def supports(self, feature: int) -> bool:
        return bool(int(self.number("supported_features") or 0) & feature)

    def listed(self, attribute: str) -> list[str]:
        found = self.attributes.get(attribute)
        return [str(one) for one in found] if isinstance(found, list | tuple) else []

    def number(self, attribute: str) -> float | None:
        """A device may put any text where a number belongs."""
        found = self.attributes.get(attribute)
        return found if isinstance(found, int | float) and abs(found) < _HUGE else None


GONE = EntityState("unavailable", {})


@dataclass(frozen=True)
class Location:
    id: str
    names: tuple[str, ...]
    sensors: tuple[str, ...] = ()
    """The entities that the owner chose for an area's temperature and humidity."""


@dataclass(frozen=True)
class Device:
    id: str
    names: tuple[str, ...]
    """The one that is spoken, then its aliases."""
    device_class: str = ""
    area: Location | None = None
    floor: Location | None = None
    platform: str = ""
    is_auxiliary: bool = False
    """It configures or diagnoses its hardware."""

    @property
    def domain(self) -> str:
        return self.id.partition(".")[0]


@dataclass(frozen=True)
class Home:
    devices: Mapping[str, Device] = field(default_factory=dict)
    places: tuple[Location, ...] = ()
    states: Mapping[str, EntityState] = field(default_factory=dict, compare=False)
    scale: str = "celsius"
    """Of every temperature that Home Assistant shows or takes."""
    position: tuple[float, float] | None = None
    """Latitude and longitude."""

    def state(self, device: Device) -> EntityState:
        return self.states.get(device.id, GONE)

    def members(self, entity_id: str) -> set[str]:
        """Of a group or a scene, and of the groups in it. They need not be exposed."""
        found: set[str] = set()
        waiting = [entity_id]
        while waiting:
            new = set(self._listed_by(waiting.pop())) - found
            found |= new
            waiting += new
        return found

    def leaves(self, entity_id: str) -> list[str]:
        """Those of its members that are no groups themselves."""
        return sorted(one for one in self.members(entity_id) if not self._listed_by(one))

    def seen(self, entity_id: str) -> Device:
        """Also of a member that is not exposed, which may be judged and must not be named."""
        shown = self.states.get(entity_id, GONE).attributes
        hidden = Device(entity_id, ("",), str(shown.get("device_class") or ""))
        return self.devices.get(entity_id, hidden)

    def _listed_by(self, entity_id: str) -> list[str]:
        """A sensor lists those that it is worked out from, and does not stand for them."""
        state = self.states.get(entity_id, GONE)
        is_derived = entity_id.startswith("sensor.")
        return [] if is_derived else state.listed("entity_id") or state.listed("group_entities")


def furnish(
    entries: Mapping[str, Json | None],
    states: Mapping[str, EntityState],
    hardware: Sequence[Json],
    areas: Sequence[Json],
    floors: Sequence[Json],
) -> Home:
    """From the registries. `entries` has the exposed entities, with None for unregistered ones."""
    floor_by_id = {one["floor_id"]: _place(f"floor {one['floor_id']}", one) for one in floors}
    area_by_id = {one["area_id"]: _place(one["area_id"], one) for one in areas}
    floor_of = {one["area_id"]: floor_by_id.get(one.get("floor_id")) for one in areas}
    units = {one["id"]: one for one in hardware}
    devices = {}
    for entity_id in sorted(entries):
        if (state := states.get(entity_id)) is None:
            continue
        entry = entries[entity_id] or {}
        unit = units.get(entry.get("device_id"), {})
        parent = units.get(unit.get("parent_device_id"), {})
        area = entry.get("area_id") or unit.get("area_id") or parent.get("area_id")
        name = state.attributes.get("friendly_name") or entity_id.split(".")[1].replace("_", " ")
        devices[entity_id] = Device(
            entity_id,
            _names(name, entry),
            str(state.attributes.get("device_class") or ""),
            area_by_id.get(area),
            floor_of.get(area),
            entry.get("platform") or "",
            bool(entry.get("entity_category")),
        )
    return Home(devices, (*area_by_id.values(), *floor_by_id.values()), states)


def _place(place_id: str, entry: Json) -> Location:
    sensors = (entry.get(f"{one}_entity_id") for one in ("temperature", "humidity"))
    return Location(place_id, _names(entry["name"], entry), tuple(filter(None, sensors)))


def _names(name: str, entry: Json) -> tuple[str, ...]:
    return (str(name), *sorted(filter(None, entry.get("aliases") or ())))
