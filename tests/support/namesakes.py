"""A home whose names get in each other's way."""

from support.homes import thing


def _warmth(entity_id, name, area, state):
    return thing(entity_id, name, area, "temperature", state=state, unit="°C")


NAMESAKES = [
    thing("light.strip", "Lights", "Office"),
    thing("light.desk", "Desk Lamp", "Office"),
    thing("light.kitchen", "Pendant", "Kitchen", state="on"),
    thing("media_player.sonos", "Kitchen", "Kitchen", state="playing"),
    thing("light.bed", "Corner Lamp", "Box Room", floor="2F"),
    thing("light.attic", "Table Lamp", "Eaves", floor="Floor 3"),
    thing("light.new", "New Lamp", "Man Cave"),
    thing("light.cave", "Neon", "Man Cave"),
    thing("light.reading", "Reading", "Den"),
    thing("scene.reading", "Reading", "Den"),
    thing("media_player.cast", "Den Speaker", "Den", state="playing"),
    thing("media_player.copy", "Den Speaker", "Den", state="idle"),
    thing("media_player.amp", "Amp", "Den", sources=["HDMI 1", "Phono"], features=2048),
    thing("switch.damp", "Cave Dehumidifier", "Man Cave"),
    thing("light.porch1", "Porch Light", "Porch"),
    thing("light.porch2", "Porch Light", "Porch"),
    thing("sensor.bell", "Doorbell Battery", "Porch", "battery", state="80", unit="%"),
    thing("binary_sensor.bell", "Doorbell Battery", "Porch", "battery"),
    thing("light.spot1", "Spot 1", "Living Room"),
    thing("light.spot2", "Spot 2", "Living Room"),
    thing("light.east", "East Sconces", "Living Room"),
    thing("light.west", "West Sconces", "Living Room"),
    thing("light.sofa", "Sofa Lamp", "Living Room"),
    thing("light.jana", "Janas Lampe", "Living Room"),
    thing("cover.blind", "Venetian", "Living Room", "blind"),
    thing("cover.awning", "Sunny", "Living Room", "awning"),
    _warmth("sensor.freezer", "Freezer Temperature", "Kitchen", "-18"),
    _warmth("sensor.fridge", "Fridge Temperature", "Kitchen", "4"),
    _warmth("sensor.kettle", "Kettle Temperature", "Kitchen", "24"),
    _warmth("sensor.liebherr", "Liebherr", "Pantry", "5"),
    _warmth("sensor.den", "Den Temperature", "Den", "22.5"),
    _warmth("sensor.rack", "Rack", "Den", "35"),
    thing("climate.hall", "Nest", "Hall"),
    thing("climate.fridge", "Wine Fridge", "Den", state="cool", current_temperature=12),
    thing("lock.front", "Front Door", "Hall", state="unlocked"),
    thing("lock.back", "Back Door", "Kitchen", state="unlocked"),
    thing("switch.siren", "House Alarm", "Hall"),
    thing("switch.barn", "Barn Alarm"),
    thing("todo.shopping", "Shopping List"),
]
