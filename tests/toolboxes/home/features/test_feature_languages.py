import re

import pytest

from ovos_skill_agent.speech.vocabulary import languages, table
from support.homes import flat

SAID = {
    "de": """kannst du das Album Blue Train in der Küche abspielen|sauge das Wohnzimmer
        |sag im Wohnzimmer durch: um sechs Licht aus|um sechs Licht aus
        |wann wurde das Garagentor zuletzt geöffnet|wie lange ist das Küchenlicht schon an
        |trag Piano morgen von 10 bis 12 Uhr in den Kalender ein|was steht morgen im Kalender
        |wie wird das Wetter morgen""",
    "nl": """speel het album Blue Train af in de keuken|maak de woonkamer schoon
        |roep om in de woonkamer: om zes uur licht uit|om zes uur licht uit
        |wanneer is de garagedeur voor het laatst geopend|hoe lang staat de keukenlamp al aan
        |zet Piano morgen van 10 tot 12 uur in mijn agenda|wat staat er morgen in mijn agenda
        |gaat het morgen regenen""",
    "fr": """mets l'album Blue Train dans la cuisine|passe l'aspirateur dans le salon
        |annonce dans le salon que le dîner est à six heures|le dîner est à six heures
        |quand la porte du garage a-t-elle été ouverte pour la dernière fois
        |depuis quand la lumière de la cuisine est-elle allumée
        |ajoute Piano à mon agenda demain de 10 heures à 12 heures|qu'est-ce que j'ai demain
        |quel temps fera-t-il demain""",
    "es": """pon el álbum Blue Train en la cocina|pasa la aspiradora por el salón
        |di en el salón que la cena es a las seis|la cena es a las seis
        |cuándo se abrió la puerta del garaje por última vez
        |cuánto tiempo lleva encendida la luz de la cocina
        |apunta Piano en el calendario mañana de 10 a 12|qué tengo mañana en el calendario
        |va a llover mañana""",
    "pt": """toca o álbum Blue Train na cozinha|aspira a sala
        |anuncia na sala que o jantar é às seis|o jantar é às seis
        |quando foi aberto o portão da garagem pela última vez
        |há quanto tempo está a luz da cozinha ligada
        |adiciona Piano ao calendário amanhã das 10 às 12|o que tenho amanhã no calendário
        |como vai estar o tempo amanhã""",
}


@pytest.mark.parametrize("lang", SAID)
def test_each_feature_is_read_by_code(settle, server, lang):
    me = settle(lang=lang)
    music, vacuum, announce, words, last, how_long, add, agenda, weather = map(
        str.strip, SAID[lang].split("|")
    )
    for said in (music, vacuum, announce):
        me.say(said, lang=lang)
    assert me.told() == [
        ["media_player.music", "album:Blue Train"],
        ["vacuum.rooms", [flat(lang)[1]["area"]]],
        ["assist_satellite.second", words],
    ]
    for said, state, entity_id in (last, "open", "cover.garage"), (how_long, "on", "light.kitchen"):
        ((name, arguments),) = me.say(said, lang=lang).calls
        assert (name, arguments["state"]) == ("home_history", state)
        assert me.conversation.dialogue.it(me.toolbox.id) == (entity_id,)
    assert re.search(r"Piano.* 10\b.* 2 ", me.say(add, lang=lang).said)
    assert re.search(r"Piano.* 10\b", me.say(agenda, lang=lang).said)
    assert re.search(r" 7 .* 15 .* 80 ", me.say(weather, lang=lang).said)


@pytest.mark.parametrize("lang", languages())
def test_a_language_has_every_row_and_fills_only_known_slots(lang):
    words = "home_feature_words.list"
    assert table(lang, words).keys() == table("en", words).keys()

    def slots(each):
        rows = table(each, "home_feature_replies.list").items()
        text = {key: " ".join(one).replace("{since}", "{span}") for key, one in rows}
        text = {key: one.replace("{then}", "{when}") for key, one in text.items()}
        return {key: set(re.findall(r"\{\w+\}", one)) for key, one in text.items()}

    assert slots(lang) == slots("en")
