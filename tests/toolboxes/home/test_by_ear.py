"""Requests as a recogniser writes them. The model picks nothing, so code has done what is done."""

import pytest

from support.homes import COTTAGE, flat, thing

HOME = [
    *COTTAGE,
    thing("light.kaitlyn", "Kaitlyn's Lamp", "Nursery"),
    thing("light.mia", "Mia's Lamp", "Nursery"),
    thing("light.maya", "Maya's Lamp", "Nursery"),
    thing("light.tim", "Tim's Lamp", "Ballroom"),
    thing("light.sara", "Sara's Lamp", "Den"),
    thing("light.sarah", "Sarah's Lamp", "Den"),
    thing("light.hue", "Hue Go", "Den"),
    thing("light.chandelier", "Chandelier", "Den"),
    thing("cover.garden", "Garden Gate", "Garden", "gate"),
    thing("light.bench", "Workbench Light", "Shed"),
    thing("fan.geoffrey", "Geoffrey's Fan", "Den"),
]


@pytest.fixture
def home(move_in):
    return move_in(home=HOME, toolboxes=["ovos-home-tools", "ovos-later-tools"])


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("Turn On The Sofa Lamp.", "light.sofa"),
        ("Turn off. The hall light.", "light.hall"),
        ("Turn on, the sofa lamp?", "light.sofa"),
        ("Turn on the sofa. Lamp.", "light.sofa"),
        ("Turn of the hall light.", "light.hall"),
        ("Turn on Desk1.", "light.desk1"),
        ("Turn on Caitlin's lamp.", "light.kaitlyn"),
        ("Switch on Jeffrey's fan.", "fan.geoffrey"),
        ("Turn on the Hugo.", "light.hue"),
        ("Turn on the ferry lights.", "switch.fairy"),
        ("Turn off the whole light.", "light.hall"),
        ("Turn off the light in the whole.", "light.hall"),
        ("Turn off the whole kitchen.", "light.kitchen fan.hood media_player.kitchen"),
        ("Lock the front door close the drive gate", "lock.front cover.gate"),
        ("Turn on Maya's lamp.", "light.maya"),
        (
            "turn on the sofa lamp the Hugo and the fairy lights",
            "light.sofa light.hue switch.fairy",
        ),
        ("turn on sofa lamp ceiling fan and chandelier", "light.sofa fan.ceiling light.chandelier"),
    ],
)
def test_marks_and_spelling_lose_nothing(home, text, changed):
    turn = home.say(text)
    assert set(turn.changed) == set(changed.split())
    assert not turn.questions or "kitchen" in text


@pytest.mark.parametrize(
    ("text", "entity", "state"),
    [
        ("Set the hall light to 100%.", "light.hall", {"brightness": 255}),
        ("Set the hall light, to 20 %", "light.hall", {"brightness": 51}),
        ("Set the thermostat to 22°C.", "climate.hall", {"temperature": 22}),
        ("Set the thermostat to 22.5 degrees C.", "climate.hall", {"temperature": 22.5}),
        ("Set the thermostat to 77 °F.", "climate.hall", {"temperature": 25}),
    ],
)
def test_a_sign_is_its_unit(home, text, entity, state):
    assert home.say(text).changed == {entity: state}


@pytest.mark.parametrize(
    "time", ["at 7 p.m.", "at 7 P.M.", "at 7pm.", ". At 7 p. m.", "at 7.00 PM"]
)
@pytest.mark.parametrize("name", ["the sofa lamp", "Caitlin's lamp"])
def test_a_time_is_kept_however_it_is_written(home, name, time):
    turn = home.say(f"Turn on {name} {time}")
    assert "7 PM" in turn.said and not turn.changed


@pytest.mark.parametrize(
    ("text", "entity"),
    [
        ("Turn on the Shender Lear.", "light.chandelier"),
        ("Switch on Maya's lamb.", "light.maya"),
        ("At rice to the shopping list.", "todo.shopping"),
        ("And rice to the chopping list.", "todo.shopping"),
        ("Closely drive gate.", "cover.gate"),
        ("Said, the sofa lamp to 60%.", "light.sofa"),
        ("Luck the front door.", "lock.front"),
        ("Search on the sulfur lamp, please.", "light.sofa"),
        ("Said the firm a stat 23 degrees.", "climate.hall"),
        ("All light off, please.", "light.hall"),
        ("Turn off all light.", "light.hall"),
    ],
)
def test_what_only_sounds_near_needs_a_yes(home, text, entity):
    refused = home.say(text, yes=False)
    assert refused.questions and not refused.changed
    assert set(home.say(text).changed) == {entity}


@pytest.mark.parametrize(
    "text",
    [
        "Turn on Tom's lamp.",
        "Turn on Peter's lamp.",
        "Turn on Zara's lamp.",
        "Turn on Mia's fan.",
        "Turn on the bathroom light.",
        "Turn on Desk 3.",
        "Don't turn on Caitlin's lamp.",
        "Turn on Caitlin's lamp if it snows in Oslo.",
        "Caitlin's lamp is on.",
        "Turn on the news.",
        "Turn on the shower.",
        "Turn on the printer.",
        "Turn on the deck light.",
        "Paint the front door.",
        "Look at the front door.",
        "Lock the bike.",
        "Soften the sofa lamp.",
        "Banish all lights except the hall.",
        "Leave me alone.",
        "Don't luck the front door.",
    ],
)
def test_no_other_device_is_taken_for_the_one_that_was_named(home, text):
    assert not home.say(text).changed


def test_all_the_lights_are_not_the_halls(home):
    turn = home.say("Turn off all lights.")
    assert {"light.hall", "light.kitchen"} <= set(turn.changed), turn


def test_a_garbled_order_keeps_its_time(home):
    turn = home.say("Closely drive gate at 9 p.m.")
    assert "9 PM" in turn.said and "drive gate" in turn.said and not turn.changed


@pytest.mark.parametrize(
    ("lang", "text", "entity"),
    [
        ("de", "Schalter die Stehlampe ein.", "light.sofa"),
        ("de", "Schließ eden Roll laden.", "cover.living"),
        ("es", "Sierra la versiana.", "cover.living"),
        ("fr", "Fer me le vaut lait.", "cover.living"),
        ("nl", "Sluiter rol luik.", "cover.living"),
        ("pt", "Fecho es torre.", "cover.living"),
    ],
)
def test_words_that_are_parted_wrongly_in_other_languages(move_in, lang, text, entity):
    home = move_in(home=flat(lang))
    refused = home.say(text, lang=lang, yes=False)
    assert refused.questions and not refused.changed
    assert set(home.say(text, lang=lang).changed) == {entity}


@pytest.mark.parametrize("text", ["When was the Golden Gate opened?", "Is the Golden Gate open?"])
def test_a_question_about_the_world_is_not_taken_for_one_about_the_home(home, text):
    assert "garden" not in home.say(text).said.lower()


def test_a_question_finds_a_name_that_sounds_the_same(home):
    assert home.say("Is Caitlin's lamp on?").said.startswith("No")


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("apples bananas and rice", "apples|bananas|rice"),
        ("olive oil toilet paper onions", "olive oil|toilet paper|onions"),
        ("milk brown bread and 6 lemons", "milk|brown bread|6 lemons"),
        ("cream cheese and peanut butter", "cream cheese|peanut butter"),
        ("strawberry jam chicken soup and tea", "strawberry jam|chicken soup|tea"),
        ("cheese rolls", "cheese rolls"),
        ("ferry tickets", "ferry tickets"),
    ],
)
@pytest.mark.parametrize("name", ["shopping", "shipping"])
def test_a_list_with_no_commas(home, text, items, name):
    changed = home.say(f"Add {text} to the {name} list.").changed
    assert changed["todo.shopping"]["items"][2:] == items.split("|")


@pytest.mark.parametrize(
    ("first", "second", "changed", "asks"),
    [
        ("turn on the so for lump", "turn on the sofa lamp", {"light.sofa"}, False),
        ("sing me a shanty", "turn on the sofa lamp", {"light.sofa"}, True),
        ("turn on the chandelier", "turn on the sofa lamp", {"light.chandelier"}, False),
        ("don't turn on the so for lump", "do turn on the sofa lamp", set(), False),
        ("turn on the zorb at 7 pm", "turn on the sofa lamp", set(), False),
    ],
)
def test_another_transcription_serves_where_the_first_does_not(home, first, second, changed, asks):
    turn = home.say(first, also_heard=(second,))
    assert (set(turn.changed), bool(turn.questions)) == (changed, asks)


@pytest.mark.parametrize(
    ("lang", "name", "text", "listed"),
    [
        (
            "de",
            "Maiers Lampe",
            "Schalte Meyers Lampe ein.",
            "Setze Milch Eier und Brot auf die Einkaufsliste.",
        ),
        (
            "es",
            "Lámpara de Ximena Vázquez",
            "Enciende la lámpara de Ximena Basques.",
            "Añade leche huevos y pan a la lista de la compra.",
        ),
        (
            "fr",
            "Lampe de Philippe",
            "Allume la lampe de Filip.",
            "Ajoute du lait des œufs et du pain à la liste de courses.",
        ),
        (
            "nl",
            "Lamp van Thijs",
            "Doe de lamp van Teis aan.",
            "Zet melk eieren en brood op de boodschappenlijst.",
        ),
        (
            "pt",
            "Candeeiro da Sophia",
            "Liga o candeeiro da Sofia.",
            "Adiciona leite ovos e pão à lista de compras.",
        ),
    ],
)
def test_other_languages(move_in, lang, name, text, listed):
    home = move_in(home=[*flat(lang), thing("light.own", name)])
    turn = home.say(text, lang=lang)
    assert set(turn.changed) == {"light.own"}, turn
    assert len(home.say(listed, lang=lang).changed["todo.shopping"]["items"]) == 4
