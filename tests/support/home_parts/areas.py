"""What an owner sets on an area's page."""

from homeassistant.helpers import area_registry


async def choose_thermometer(house, area, entity_id):
    areas = area_registry.async_get(house.hass)
    areas.async_update(areas.async_get_area_by_name(area).id, temperature_entity_id=entity_id)
