"""A home with things to wait for, in each language."""

from support.homes import thing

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
