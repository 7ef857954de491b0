import json
import subprocess
import sys
import zoneinfo

import pytest
from ovos_config import Configuration, LocalConf

from ovos_skill_agent.settings.country import tz_rows


def place(city=None, country=None, zone=None):
    town = {"city": {"name": city, "state": {"country": {"code": country}}}} if city else {}
    return {"location": town | ({"timezone": {"code": zone, "name": zone}} if zone else {})}


SHIPPED = LocalConf(Configuration.default.path)["location"]
GUESSED = dict.fromkeys(["web_cache.json", "runtime.conf"], place("Paris", "FR", "Europe/Paris"))
VIENNA = {"timezone": {"code": "Europe/Vienna"}}
RENAMED = {"city": SHIPPED["city"] | {"name": "Graz"}}
CASES = {
    "nothing is set": (None, {}, ""),
    "a plugin's guess": (None, GUESSED, ""),
    "a country": (place("Bonn", "de"), GUESSED, "DE"),
    "a city alone": ({"location": {"city": {"name": "Bonn"}}}, {}, ""),
    "the installer's zone": (place(zone="Australia/Perth"), {}, "AU"),
    "a zone outranks a guess": (place(zone="Europe/London"), GUESSED, "GB"),
    "a zone that shares its clocks": (place(zone="Europe/Amsterdam"), {}, "NL"),
    "a zone's older name": (place(zone="Asia/Calcutta"), {}, "IN"),
    "the shipped zone, chosen": (place(zone="America/Chicago"), {}, "US"),
    "a country outranks a zone": (place("Basel", "CH", "Europe/Berlin"), {}, "CH"),
    "UTC": (place(zone="Etc/UTC"), GUESSED, ""),
    "a zone of many countries": (place(zone="CET"), {}, ""),
    "no such zone": (place(zone="Europe/Atlantis"), {}, ""),
    "no text": (place(zone=["Europe/Rome"]), {}, ""),
    "a copy of the shipped file": ({"location": SHIPPED}, {}, ""),
    "a copy with another zone": ({"location": SHIPPED | VIENNA}, {}, "AT"),
    "a copy with another city and zone": ({"location": RENAMED | VIENNA}, {}, "AT"),
}
# One process for all, since OVOS takes a second to import. It finds its folders as it is imported.
PROGRAM = """
import json, os, sys
import ovos_utils, ovos_skill_agent.settings.country as country
found = []
for home in sys.argv[1:]:
    os.environ.update(XDG_CONFIG_HOME=home, HOME=home)
    for name in [name for name in sys.modules if name.startswith("ovos_config")]:
        del sys.modules[name]
    from ovos_config import Configuration
    Configuration()  # as a running skill has long done
    found.append(country.device_country())
print(json.dumps(found))
"""


def test_only_the_owner_knows_the_country(tmp_path):
    for case, (own, others, _) in CASES.items():
        (tmp_path / case / "mycroft").mkdir(parents=True)
        for name, content in (others | ({"mycroft.conf": own} if own else {})).items():
            (tmp_path / case / "mycroft" / name).write_text(json.dumps(content))
    command = [sys.executable, "-P", "-c", PROGRAM, *(tmp_path / case for case in CASES)]
    found = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
    assert dict(zip(CASES, found, strict=True)) == {case: row[2] for case, row in CASES.items()}


def test_a_container_without_a_tz_database_has_that_of_the_tzdata_package(monkeypatch):
    pytest.importorskip("tzdata")
    monkeypatch.setattr(zoneinfo, "TZPATH", ())
    assert ("PT", "Europe/Lisbon") in [(row[0], row[2]) for row in tz_rows("zone.tab")]
