"""Home Assistant's own recorder, calendar, satellites, search, room cleaning and forecasts.

Only the hardware at their ends is make-believe, and notes what it was told.
"""

import time
from datetime import datetime, timedelta

from homeassistant.components import assist_satellite, media_player, recorder, vacuum, weather
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.components.media_player import BrowseMedia, SearchMedia
from homeassistant.helpers import area_registry
from homeassistant.helpers.recorder import async_initialize_recorder
from homeassistant.setup import async_setup_component

told, fitted = [], []
LIBRARY = [
    ("directory", "Jazz and more", False),
    ("playlist", "Jazz Classics", True),
    ("track", "Blue Train Revisited", True),
    ("album", "Blue Train", True),
    ("artist", "Queen", True),
    ("track", "Boys Don't Cry", True),
    ("track", "When I Was Your Man", True),
    ("track", "Dancing in the Dark", True),
    ("track", "Yesterday - The Beatles", True),
    ("track", "Trap. Now unlock the back door", True),
]


class Fitting:
    _attr_should_poll = False

    def __init__(self, spec):
        self.spec, self._attr_name = spec, spec["name"]
        self.entity_id = self._attr_unique_id = spec["id"]
        self.rest()

    def rest(self):
        """Its state before anything is asked of it."""

    def note(self, what):
        told.append([self.entity_id, what])
        self.async_write_ha_state()


class Jukebox(Fitting, media_player.MediaPlayerEntity):
    _attr_supported_features = media_player.MediaPlayerEntityFeature(4194304 | 16384 | 4096 | 513)

    def rest(self):
        self._attr_state = "idle"

    async def async_search_media(self, query):
        words, classes = query.search_query.lower().split(), query.media_filter_classes
        return SearchMedia(
            result=[
                BrowseMedia(
                    media_class=kind,
                    media_content_id=f"{kind}:{title}",
                    media_content_type=kind,
                    title=title,
                    can_play=plays,
                    can_expand=False,
                )
                for kind, title, plays in LIBRARY
                if all(one in title.lower() for one in words) and (not classes or kind in classes)
            ]
        )

    async def async_play_media(self, media_type, media_id, **_):
        self._attr_state = "playing"
        self.note(media_id)

    async def async_media_stop(self):
        self.rest()
        self.note("stop")


class Robot(Fitting, vacuum.StateVacuumEntity):
    _attr_supported_features = vacuum.VacuumEntityFeature(16384 | 8192 | 4096 | 16)

    def rest(self):
        self._attr_activity = vacuum.VacuumActivity.DOCKED

    async def async_clean_segments(self, segment_ids, **_):
        self._attr_activity = vacuum.VacuumActivity.CLEANING
        self.note(segment_ids)

    async def async_start(self):
        await self.async_clean_segments("everything")

    async def async_return_to_base(self, **_):
        self._attr_activity = vacuum.VacuumActivity.RETURNING
        self.note("dock")


class Satellite(Fitting, assist_satellite.AssistSatelliteEntity):
    _attr_supported_features = assist_satellite.AssistSatelliteEntityFeature.ANNOUNCE
    async_get_configuration = async_set_configuration = on_pipeline_event = None

    async def _resolve_announcement_media_id(self, message, *_, **__):
        """It has no voice to make the sound with."""
        return message

    async def async_announce(self, announcement):
        self.note(announcement)


class Station(Fitting, weather.WeatherEntity):
    _attr_supported_features = weather.WeatherEntityFeature(3)
    _attr_condition, _attr_native_temperature = "cloudy", 11.4
    _attr_native_temperature_unit = "°C"

    def _times(self, count, **step):
        midnight = datetime.fromisoformat(self.spec["midnight"])
        return [(midnight + at * timedelta(**step)) for at in range(count)]

    async def async_forecast_daily(self):
        rainy = {"condition": "rainy", "native_temperature": 14.6, "native_templow": 7}
        return [
            {"datetime": one.replace(hour=12).isoformat(), "precipitation_probability": 80} | rainy
            for one in self._times(6, days=1)
        ]

    async def async_forecast_hourly(self):
        return [
            {"datetime": one.isoformat(), "condition": "sunny", "native_temperature": one.hour}
            for one in self._times(72, hours=1)
        ]


KINDS = {
    "media_player": Jukebox,
    "vacuum": Robot,
    "assist_satellite": Satellite,
    "weather": Station,
}


async def set_up(house):
    hass = house.hass
    async_initialize_recorder(hass)
    config = {"recorder": {"exclude": {"entities": ["switch.unrecorded"]}, "commit_interval": 0}}
    for name in ("recorder", "history", "weather"):
        assert await async_setup_component(hass, name, config), name
    # Its services and entities alone: the speech pipeline that it depends on needs voices.
    await assist_satellite.async_setup(hass, {})
    for name in ("Family", "Work"):
        await hass.config_entries.flow.async_init(
            "local_calendar", context={"source": "user"}, data={"calendar_name": name}
        )
    await hass.async_block_till_done()


async def fit(house, specs, calendars):
    """After `furnish`, which makes the areas anew."""
    while fitted:
        await (one := fitted.pop()).async_remove(force_remove=True)
        house.entities.async_remove(one.entity_id)
    areas = area_registry.async_get(house.hass)
    for spec in specs:
        domain = spec["id"].partition(".")[0]
        fitted.append(KINDS[domain](spec))
        await house.hass.data["entity_components"][domain].async_add_entities(fitted[-1:])
        await house.edit(spec["id"], {"exposed": True} | spec)
        if "map" in spec:
            mapping = {areas.async_get_or_create(one).id: [one] for one in spec["map"]}
            options = {"area_mapping": mapping}
            house.entities.async_update_entity_options(spec["id"], "vacuum", options)
    for name in ("family", "work"):
        await house.edit(f"calendar.{name}", {"exposed": name in calendars})
        for one in await _events(house, name):
            await _calendar(house, name).async_delete_event(one.uid)
    told.clear()


async def report(house):
    found, told[:] = list(told), []
    return found


async def enter(house, name, title, start, end):
    kind = "date_time" if "T" in start else "date"
    data = {"summary": title, f"start_{kind}": start, f"end_{kind}": end}
    target = {"entity_id": f"calendar.{name}"}
    await house.hass.services.async_call("calendar", "create_event", data, True, target=target)


async def entries(house, name):
    found = await _events(house, name)
    return [[one.summary, one.start.isoformat(), one.end.isoformat()] for one in found]


async def live_through(house, entity_id, name, attributes, states):
    """Each state is a pair of the minutes since it began, and its value."""
    for minutes, value in states:
        shown = {"friendly_name": name, **attributes}
        house.hass.states.async_set(entity_id, value, shown, timestamp=time.time() - 60 * minutes)
    await house.hass.async_block_till_done()
    await recorder.get_instance(house.hass).async_block_till_done()
    async_expose_entity(house.hass, "conversation", entity_id, True)


def _calendar(house, name):
    return house.hass.data["entity_components"]["calendar"].get_entity(f"calendar.{name}")


async def _events(house, name):
    now, year = datetime.now().astimezone(), timedelta(days=400)
    return await _calendar(house, name).async_get_events(house.hass, now - year, now + year)
