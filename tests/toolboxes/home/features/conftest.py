import os
from contextlib import closing
from datetime import datetime, time
from functools import partial

import pytest

from ovos_skill_agent.toolboxes.clock.zones import device_zone
from support.home_assistant import HomeAssistant
from support.homes import COTTAGE, flat
from support.real import require


@pytest.fixture(scope="session")
def server():
    """One of its own, since a recorder cannot be taken away again."""
    python = os.environ.get("HOME_ASSISTANT_PYTHON")
    require(python, "no Home Assistant: scripts/test installs it with micromamba or python3.14")
    with closing(HomeAssistant(python)) as started:
        started.home, started.part = None, partial(started.do, "use", "features")
        started.part("set_up")
        yield started


@pytest.fixture
def settle(server, move_in):
    """In the cottage or a language's flat, with a player, a vacuum and satellites that can more."""

    def start(*script, lang="en", calendars=("family",), more=(), **settings):
        home = (
            [one for one in COTTAGE if one["id"] != "vacuum.robot"] if lang == "en" else flat(lang)
        )
        first, second = ("Kitchen", "Study") if lang == "en" else (home[0]["area"], home[1]["area"])
        midnight = datetime.combine(datetime.now(device_zone()), time(), device_zone())
        fittings = [
            {"id": "media_player.music", "name": "Wiim", "area": first},
            {"id": "vacuum.rooms", "name": "Rocky", "area": first, "map": [first, second]},
            {"id": "assist_satellite.first", "name": "Voice One", "area": first},
            {"id": "assist_satellite.second", "name": "Voice Two", "area": second},
            {"id": "assist_satellite.hidden", "name": "Spy", "area": first, "exposed": False},
            {"id": "weather.forecast_home", "name": "Forecast Home", "midnight": str(midnight)},
        ]
        resident = move_in(*script, home=home, **settings)
        server.part("fit", [*fittings, *more], calendars)
        resident.catch_up()
        resident.told = partial(server.part, "report")
        return resident

    return start
