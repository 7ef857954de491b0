"""The kinds of thing that a device may be called: by its domain, its class and its name."""

from ovos_skill_agent.toolboxes.home.devices import Device, Home
from ovos_skill_agent.toolboxes.home.kinds import kind_of

_BY_CLASS = {
    **dict.fromkeys(("blind", "shade", "shutter", "curtain"), "*blind *curtain"),
    **dict.fromkeys(("garage", "garage_door"), "*door *gate"),
    **{name: f"*{name}" for name in ("door", "gate", "window", "awning", "tv", "lock")},
    "dehumidifier": "*dehumidifier",
    **{name: f"@{name}" for name in ("temperature", "humidity", "battery")},
}
_OPENINGS = ("*awning", "*blind", "*curtain", "*gate", "*door", "*window")
_MACHINES = ("*humidifier", "*dehumidifier", "*boiler", "*siren", "*mower")
_NAME_TELLS = {
    "humidifier": ("*dehumidifier",),
    "sensor": (*_MACHINES, "*weather", "*remote"),
    "cover": _OPENINGS,
    "binary_sensor": ("*door", "*gate", "*window"),
    "lock": ("*gate",),
    "media_player": ("*tv",),
    "climate": ("*heating", "*cooling"),
    "water_heater": ("*heating",),
    **dict.fromkeys(
        ("switch", "input_boolean"),
        ("*light", "*lamp", "*fan", "*heating", "*cooling", "*tv", "*speaker", "*valve", "*lock")
        + (*_OPENINGS, "*opener", *_MACHINES),
    ),
}
"""The kinds that a name may give a device, first the one that wins: a "TV light" is no TV."""
_ALIKE = {"*lamp": "*light", "*light": "*lamp", "*blind": "*curtain", "*curtain": "*blind"}


def called(device: Device, home: Home, named: frozenset[str]) -> frozenset[str]:
    """`named` has the keys of its names."""
    by_class = _BY_CLASS.get(device.device_class, "")
    kinds = {*kind_of(device.id).words.split(), *by_class.split()}
    told = next((one for one in _NAME_TELLS.get(device.domain, ()) if one in named), None)
    if device.domain == "switch" and named - {"*switch"} == {"=garage"}:
        told = "*opener"
    if told and not (by_class and device.domain == "binary_sensor"):
        kinds |= {told, _ALIKE.get(told, told)} | named & {"*opener"}
    if told == "*awning":
        kinds -= {"*blind", "*curtain"}
    if "*dehumidifier" in kinds:
        kinds.discard("*humidifier")
    attributes = home.state(device).attributes
    if device.domain == "climate":
        modes = attributes.get("hvac_modes") or ("heat",)
        uses = {"*heating": "heat", "*cooling": "cool"}
        kinds |= {one for one, use in uses.items() if any(use in mode for mode in modes)}
        kinds |= {"@humidity"} if "current_humidity" in attributes else set()
    if "*tv" in kinds:
        kinds.discard("*speaker")
    return frozenset(kinds)
