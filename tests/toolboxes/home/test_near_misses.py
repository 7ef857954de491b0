"""A device, an item or a state that is nearly the one meant is not taken for it."""

import pytest

from support.homes import thing
from support.scripted import calls

pytestmark = [pytest.mark.alpha, pytest.mark.slow]
ON, OFF = {"state": "on"}, {"state": "off"}
OPEN = {"state": "open", "current_position": 100}
HOME = [
    thing("lock.shed", "Shed", state="unlocked"),
    thing("binary_sensor.cellar", "Cellar Door", kind="door"),
    thing("alarm_control_panel.house", "Burglar Alarm", state="disarmed"),
    thing("climate.wall", "Nest", "Den"),
    thing("cover.slats", "Slats", "Den", "blind"),
    thing("cover.canvas", "Canvas", "Den", "awning"),
    thing("fan.tower", "Tower", state="on", percentage=100, speeds=3),
    thing("light.main", "Lights", "Den", state="on"),
    thing("light.corner", "Corner", "Den", state="on"),
    thing("media_player.den", "Den", "Den", "speaker", state="playing"),
    thing("todo.errands", "Errands", items=["ice cream", "rice", "3 limes"], old=["rice"]),
]


@pytest.mark.parametrize(("end", "done"), [("jammed", False), ("locked", True)])
def test_a_lock_is_followed_to_its_end(move_in, end, done):
    resident = move_in(home=HOME)
    resident.arrange({"lock.shed": {"course": ["locking", end]}})
    result = resident.agent.call("home", {"action": "lock", "target": "shed"}).result
    assert result["done"] is done and end in result["say"].lower()


@pytest.mark.parametrize(
    ("lang", "text", "item"),
    [
        ("de", "schreib rice abhaken auf Errands", "rice abhaken"),
        ("nl", "zet rice verwijderen op Errands", "rice verwijderen"),
    ],
)
def test_a_verb_that_ends_an_item_is_no_command(move_in, lang, text, item):
    turn = move_in(home=HOME).say(text, lang=lang)
    assert turn.changed == {"todo.errands": {"items": [*HOME[-1]["items"], item]}}


def test_a_blind_that_reports_no_state_has_not_failed(move_in):
    resident = move_in(home=HOME)
    resident.arrange({"cover.slats": {"state": "unknown", "fault": "deaf"}})
    assert resident.agent.call("home", {"action": "open", "target": "slats"}).result["done"]


@pytest.mark.parametrize(
    ("lang", "text", "changed", "reply"),
    [
        ("en", "is the cellar door locked", {}, "I can't see a lock for the cellar door."),
        ("en", "is the shed open", {}, "The shed is unlocked."),
        ("en", "is the burglar alarm on", {}, "No, "),
        ("en", "is the aircon running", {}, "No, the nest is heating."),
        ("en", "switch the aircon off", {}, "I left the nest alone"),
        ("de", "schalte die Klimaanlage aus", {}, "Nest steht auf Heizen"),
        ("es", "apaga el aire acondicionado", {}, "No he tocado"),
        ("fr", "éteins la clim", {}, "Je n'ai pas touché"),
        ("nl", "zet de airco uit", {}, "Nest staat op verwarmen"),
        ("pt", "desliga o ar condicionado", {}, "Não mexi"),
        ("en", "switch the heating off", {"climate.wall": OFF}, ""),
        (
            "en",
            "set the aircon to 24 degrees",
            {"climate.wall": {"state": "cool", "temperature": 24}},
            "",
        ),
        ("en", "lower the nest by 4 degrees fahrenheit", {"climate.wall": {"temperature": 18}}, ""),
        ("de", "stell Nest auf 77 Grad Fahrenheit", {"climate.wall": {"temperature": 25}}, ""),
        ("en", "turn on the den at 23 degrees", {"climate.wall": {"temperature": 23}}, ""),
        ("en", "raise the blinds in the den", {"cover.slats": OPEN}, ""),
        ("es", "abre el toldo", {"cover.canvas": OPEN}, ""),
        ("en", "tower speed to 1", {"fan.tower": {"percentage": 33}}, ""),
        ("en", "make the tower slower", {"fan.tower": {"percentage": 66}}, ""),
        ("en", "den lights off", {"light.main": OFF, "light.corner": OFF}, ""),
        ("en", "switch off the den", {"light.main": OFF, "light.corner": OFF}, ""),
        ("en", "delete cream from my errands", {}, "I can't find cream"),
        (
            "en",
            "delete limes from my errands",
            {"todo.errands": {"items": ["ice cream", "rice"]}},
            "",
        ),
    ],
)
def test_only_what_was_meant(move_in, lang, text, changed, reply):
    turn = move_in(home=HOME).say(text, lang=lang)
    assert turn.changed == changed and turn.said.startswith(reply) and not turn.questions, turn


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("tick off rice on my errands", ["ice cream", "3 limes"]),
        ("delete rice from my errands", ["ice cream", "3 limes"]),
        ("add mark exams to my errands", ["ice cream", "rice", "3 limes", "mark exams"]),
    ],
)
def test_the_open_item_is_changed_and_changed_back(move_in, text, items):
    resident = move_in(home=HOME)
    assert resident.say(text).changed["todo.errands"]["items"] == items
    back = resident.say("undo that").changed.get("todo.errands", HOME[-1])
    assert sorted(back["items"]) == sorted(HOME[-1]["items"])


@pytest.mark.parametrize(
    ("lang", "text", "action"),
    [
        ("en", "turn on the tower for half an hour", "turn_on"),
        ("en", "turn off the tower until nine", "turn_off"),
        ("de", "schalte Tower für 20 Minuten ein", "turn_on"),
        ("es", "enciende Tower durante 20 minutos", "turn_on"),
        ("fr", "allume Tower pendant 20 minutes", "turn_on"),
        ("nl", "zet Tower 20 minuten aan", "turn_on"),
        ("pt", "liga Tower durante 20 minutos", "turn_on"),
    ],
)
def test_no_model_drops_an_end(move_in, lang, text, action):
    """Nothing here can plan the end."""
    written = calls("home", action=action, target="tower")
    turn = move_in(written, home=HOME, model_size="capable").say(text, lang=lang)
    assert turn.calls and turn.service_calls == 0
