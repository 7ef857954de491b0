"""A home as owners have them, on Home Assistant's own groups, scenes, helpers, lists and alarm."""

from support.homes import thing

_OPEN = {"state": "open", "current_position": 100}
_MODES = ["off", "heat", "cool", "heat_cool", "dry", "fan_only"]
UNTIDY = [
    thing("light.ceiling", "Ceiling", "Living Room", state="on", color_temp_kelvin=4000),
    thing("light.arc", "Arc Lamp", "Living Room", hs_color=[30, 20], aliases=["Reading Light"]),
    thing("light.strip", "TV Strip", "Living Room", state="on", hs_color=[240, 100], features=4,
          effects=["None", "Candle", "Color Loop"], effect="None"),
    thing("light.cot", "Cot Light", "Nursery", state="on"),
    thing("light.porch", "Porch Light", "Garden"),
    {"id": "light.pantry", "name": "Pantry Light", "area": "Kitchen", "state": "on"},
    thing("switch.fridge", "Fridge Plug", "Kitchen", state="on"),
    thing("switch.coffee", "Coffee Machine", "Kitchen"),
    thing("switch.rail", "Towel Heater", "Bathroom"),
    thing("switch.gate", "Yard Gate", "Garden"),
    thing("fan.purifier", "Air Purifier", "Bedroom", state="on", percentage=33, speeds=3,
          features=57, presets=["Auto", "Sleep"], preset_mode="Auto"),
    thing("cover.venetian", "Venetian Blind", "Study", "blind", features=255, tilt_position=40,
          **_OPEN),
    thing("cover.radio", "Bedroom Shutter", "Bedroom", "shutter", features=11, assumed=True,
          fault="deaf", **_OPEN),
    thing("cover.garage", "Garage Door", "Garage", "garage", features=3, **_OPEN),
    thing("valve.lawn", "Lawn Sprinkler", "Garden", "water"),
    thing("valve.gas", "Gas Main", "Garage", "gas"),
    thing("lock.front", "Front Door", "Hall", state="unlocked"),
    thing("lock.safe", "Safe", "Study", state="unlocked", code_format=r"\d{4}"),
    thing("lock.patio", "Patio Door Lock", "Kitchen", state="unlocked", exposed=None),
    thing("binary_sensor.patio", "Patio Door", "Kitchen", "door", exposed=None),
    thing("climate.ecobee", "Ecobee", "Hall", state="heat_cool", hvac_modes=_MODES, features=19,
          temperature=None, target_temp_low=19, target_temp_high=25,
          presets=["none", "eco", "away"], preset_mode="none"),
    thing("climate.trv", "Study TRV", "Study", state="off", hvac_modes=["off", "heat"]),
    thing("humidifier.cellar", "Dehumidifier", "Cellar", "dehumidifier", state="on", humidity=55,
          current_humidity=63),
    thing("humidifier.mist", "Mister", "Nursery", "humidifier", humidity=45),
    thing("water_heater.tank", "Hot Water", "Cellar", state="eco", temperature=50),
    thing("media_player.tv", "Bravia", "Living Room", "tv", state="off", seconds=0.3),
    thing("media_player.amp", "Denon", "Living Room", "receiver", state="on", features=2444,
          sources=["HDMI1", "HDMI2", "Phono"], source="HDMI1"),
    thing("media_player.sonos", "Sonos", "Kitchen", "speaker", state="playing", features=16445),
    thing("vacuum.robot", "Roborock", "Hall"),
    thing("lawn_mower.robot", "Automower", "Garden", state="docked"),
    thing("siren.shed", "Shed Siren", "Garden"),
    thing("remote.hub", "Harmony", "Living Room", activities=["Watch TV", "Play Xbox"]),
    thing("button.feeder", "Cat Feeder", "Kitchen"),
    thing("sensor.bins", "Bin Collection", None, "date", state="2041-03-05"),
    thing("sensor.ends", "Dishwasher End", "Kitchen", "timestamp", state="2041-03-05T12:00:00Z"),
    thing("sensor.left", "Dryer Time Remaining", "Cellar", "duration", state="95", unit="min"),
    thing("sensor.solar", "Solar Power", None, "power", state="1834.27", unit="W"),
    thing("binary_sensor.smoke", "Smoke Alarm Battery", "Hall", "battery"),
    thing("weather.home", "Forecast Home", state="partlycloudy",
          attributes={"temperature": 11.6, "humidity": 71}),
    thing("person.ida", "Ida", state="Work"),
]  # fmt: skip
_LOUNGE = ["light.ceiling", "light.arc", "light.strip"]
_BENCH = ["switch.fridge", "switch.coffee"]
_CONFIGURATION = {
    "group": {"night": {"name": "Night Set", "entities": ["light.porch", "humidifier.mist"]}},
    "light": [{"platform": "group", "name": "Mood Lights", "entities": _LOUNGE}],
    "switch": [{"platform": "group", "name": "Bench", "entities": _BENCH}],
    "scene": [
        {
            "platform": "homeassistant",
            "states": [
                {"name": "Cinema", "entities": {"light.ceiling": "off", "light.arc": "on"}},
                {"name": "Welcome", "entities": {"light.porch": "on", "switch.gate": "on"}},
                {"name": "Spa", "entities": {"light.arc": "on", "switch.rail": "on"}},
            ],
        }
    ],
    "alarm_control_panel": [
        {"platform": "manual", "name": "House Alarm", "arming_time": 0, "code_arm_required": False},
        {"platform": "manual", "name": "Barn Panel", "arming_time": 0, "code": "1234"},
    ],
    "input_number": {"limit": {"name": "Charge Limit", "min": 50, "max": 100, "step": 5,
                               "initial": 80, "unit_of_measurement": "%"}},
    "input_select": {"house": {"name": "House Mode", "options": ["Normal", "Guests", "Party"]}},
    "input_boolean": {"holiday": {"name": "Holiday Flag"}},
    "counter": {"cups": {"name": "Cups", "initial": 2}},
    "timer": {"laundry": {"name": "Laundry Timer", "duration": 3600}},
    "script": {"feed": {"alias": "Feeding Time", "sequence": [
        {"action": "button.press", "target": {"entity_id": "button.feeder"}}]}},
    "automation": [{
        "alias": "Dusk Patrol",
        "triggers": {"trigger": "event", "event_type": "dusk"},
        "actions": {"action": "light.turn_on", "target": {"entity_id": "light.porch"}},
    }],
}  # fmt: skip
_NOT_BY_DEFAULT = [
    "group.night", "alarm_control_panel.house_alarm", "alarm_control_panel.barn_panel",
    "input_number.limit", "input_select.house", "input_boolean.holiday", "counter.cups",
    "timer.laundry", "script.feed", "automation.dusk_patrol", "calendar.family",
]  # fmt: skip


def build(server):
    """Integrations cannot be taken out again, so this needs a server of its own."""
    server.do("furnish", UNTIDY)
    server.do("configure", _CONFIGURATION)
    server.do("install", "shopping_list", {})
    server.do("install", "local_calendar", {"calendar_name": "Family"})
    server.do("expose", _NOT_BY_DEFAULT)
    server.home = UNTIDY
