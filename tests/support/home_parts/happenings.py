"""Things that happen in the home by themselves."""


async def become(house, name, *states):
    """One after the other, with no pause."""
    for state in states:
        thing = house.things[name]
        thing.arrive(thing.now, {"state": state})


async def move(house, latitude, longitude):
    house.hass.config.latitude, house.hass.config.longitude = latitude, longitude


async def change(house, name, changes):
    """As somebody does by hand."""
    thing = house.things[name]
    thing.arrive(thing.now, changes)
