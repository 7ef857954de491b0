"""Things that happen in the home by themselves."""


async def become(house, name, *states):
    """One after the other, with no pause."""
    for state in states:
        house.things[name].arrive(state)


async def move(house, latitude, longitude):
    house.hass.config.latitude, house.hass.config.longitude = latitude, longitude
