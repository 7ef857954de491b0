"""A home with things to wait for, in each language, and an agent that plans in it."""

from ovos_skill_agent.agent.tools import Host
from ovos_skill_agent.toolboxes.later import LaterTools
from ovos_skill_agent.toolboxes.later.store import PlanStore
from support.homes import thing
from support.planner import Flat, listening_bus
from support.real import eventually

_NAMES = {
    "en": "Bedroom|Hall|Hall Light|Fan|Garage Door|Back Door|Washing Machine|Temperature|Window"
    "|Motion|Heater|Front Door",
    "de": "Schlafzimmer|Flur|Flurlicht|Ventilator|Garagentor|Hintertür|Waschmaschine|Temperatur"
    "|Fenster|Bewegungsmelder|Heizung|Haustür",
    "es": "Dormitorio|Pasillo|Luz del pasillo|Ventilador|Puerta del garaje|Puerta trasera|Lavadora"
    "|Temperatura|Ventana|Sensor de movimiento|Termostato|Puerta principal",
    "fr": "Chambre|Couloir|Lumière du couloir|Ventilateur|Porte du garage|Porte de derrière"
    "|Lave-linge|Température|Fenêtre|Détecteur|Thermostat|Porte d'entrée",
    "nl": "Slaapkamer|Gang|Ganglamp|Ventilator|Garagedeur|Achterdeur|Wasmachine|Temperatuur|Raam"
    "|Bewegingssensor|Thermostaat|Voordeur",
    "pt": "Quarto|Corredor|Luz do corredor|Ventoinha|Portão da garagem|Porta das traseiras"
    "|Máquina de lavar|Temperatura|Janela|Sensor de movimento|Termóstato|Porta da frente",
}


def watched(lang="en"):
    bedroom, hall, *names = _NAMES[lang].split("|")
    rows = [
        ("light.hall", hall, None, {}),
        ("fan.bedroom", bedroom, None, {}),
        ("cover.garage", None, "garage", {"state": "open", "current_position": 100}),
        ("binary_sensor.back", None, "door", {}),
        ("sensor.washer", None, None, {"state": "rinsing"}),
        ("sensor.bedroom", bedroom, "temperature", {"state": "22", "unit": "°C"}),
        ("binary_sensor.window", bedroom, "window", {}),
        ("binary_sensor.motion", hall, "motion", {}),
        ("climate.hall", hall, None, {}),
        ("lock.front", None, None, {}),
    ]
    things = [
        thing(entity_id, name, area, kind, **more)
        for name, (entity_id, area, kind, more) in zip(names, rows, strict=True)
    ]
    return [*things, thing("person.nora", "Nora", state="not_home")]


class Household:
    """It is Wednesday, 10 March 2027, at 15:00."""

    def __init__(self, move_in, folder, home, **settings):
        self.flat, self.bus = Flat(folder), listening_bus()
        self.store = PlanStore(folder)
        self._move_in = lambda: move_in(home=home, **settings)
        self.start()

    def start(self, states=None):
        self.resident = self._move_in()
        self.agent, self.server, self.say = (
            self.resident.agent,
            self.resident.server,
            self.resident.say,
        )
        changes = (states or {}).items()
        self.resident.arrange(
            {name: one if isinstance(one, dict) else {"state": one} for name, one in changes}
        )
        self.later = LaterTools({}, Host(self.flat.folder, self.bus), self.flat.clock)
        self.agent.toolboxes.append(self.later)
        self.later.attach(self.agent)
        self.wait()

    def restart(self, states=None, **span):
        self.agent.close()
        self.flat.wait(**span)
        self.start(states)

    def happen(self, name, *states):
        self.wait()
        self.server.do("use", "happenings", "become", name, *states)
        self.resident.catch_up()
        self.wait()

    def wait(self, **span):
        self.flat.wait(self.agent, **span)

    def listed(self):
        return self.agent.call("list_plans", {}).spoken

    def changed(self, name):
        return self.server.do("report")["changed"].get(name, {})

    def told(self, count=1):
        eventually(lambda: len(self.bus.spoken) >= count)
        return [one.data["utterance"] for one in self.bus.spoken]
