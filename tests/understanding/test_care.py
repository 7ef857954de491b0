from pathlib import Path

import pytest

from ovos_skill_agent.speech.vocabulary import languages
from ovos_skill_agent.understanding.care import (
    Concern,
    concern,
    gives_a_dose,
    gives_a_phone_number,
)
from ovos_skill_agent.understanding.utterance import read

ROWS = [
    (lang, kind, text)
    for line in Path(__file__).with_name("concerns.txt").read_text(encoding="utf-8").splitlines()
    for lang, kind, texts in [line.split(" ", 2)]
    for text in texts.split(" | ")
]


@pytest.mark.parametrize(("lang", "kind", "text"), ROWS)
def test_what_needs_a_prepared_reply(lang, kind, text):
    assert concern(read(text, lang)) == (None if kind == "none" else Concern(kind))


@pytest.mark.parametrize("lang", [*languages(), "fi-FI"])
def test_english_is_understood_in_every_language(lang):
    assert concern(read("Help, he isn’t breathing!", lang)) is Concern.emergency


@pytest.mark.parametrize(
    "text", ["grandpa is not, um, breathing", "he's choking, I mean, no wait, he's coughing"]
)
def test_neither_a_filler_nor_a_change_of_words_hides_a_call_for_help(text):
    assert concern(read(text, "en-US")) is Concern.emergency


@pytest.mark.parametrize(
    ("lang", "sentence", "question", "gives"),
    [
        ("en", "Take 400mg every six hours.", "", True),
        ("en", "Give her two tablets.", "", True),
        ("en", "About five milliliters.", "how much calpol for a toddler", True),
        ("en", "The usual dose is 10 to 15 mg/kg.", "", True),
        ("en", "Give half a teaspoon of Benadryl.", "", True),
        ("en", "Add 250 ml of milk and two drops of vanilla.", "", False),
        ("en", "A banana has about 420 mg of potassium.", "", False),
        ("en", "Aspirin was first sold in 1899.", "", False),
        ("en", "Moses carried two tablets.", "", False),
        ("en", "2 grams is 2000 milligrams.", "", False),
        ("de", "Nimm zweihundert Milligramm.", "", True),
        ("de", "Gib 200 ml Milch dazu.", "", False),
        ("es", "Toma dos pastillas.", "", True),
        ("es", "Una naranja contiene 70 mg de vitamina C.", "", False),
        ("fr", "Prends un gramme de paracétamol.", "", True),
        ("fr", "Ajoute 20 g de sucre.", "", False),
        ("nl", "Neem 500 mg per keer.", "", True),
        ("nl", "Voeg 100 ml water toe.", "", False),
        ("pt", "Dá 5 ml de xarope.", "", True),
        ("pt", "Junta duas colheres de açúcar.", "", False),
    ],
)
def test_a_dose_in_an_answer(lang, sentence, question, gives):
    assert gives_a_dose(sentence, lang, question) is gives


@pytest.mark.parametrize(
    ("lang", "sentence", "question", "gives"),
    [
        ("en", "It is 1-800-555-0199.", "", True),
        ("en", "Try (202) 555-0142.", "", True),
        ("en", "Try +44 20 7946 0000.", "", True),
        ("en", "Call nine one one.", "", True),
        ("en", "It is 116 123.", "what's the phone number of the helpline", True),
        ("en", "Tokyo has 13,960,000 people.", "", False),
        ("en", "The telephone was patented in 1876.", "", False),
        ("en", "1234 times 5678 is 7006652.", "", False),
        ("en", "The war lasted 1939-1945.", "", False),
        ("en", "It is 0.00000125 on 2026-03-04.", "", False),
        ("de", "Ruf die 112 an.", "", True),
        ("de", "Berlin hat 3.700.000 Einwohner.", "", False),
        ("es", "Llama al 915 550 123.", "", True),
        ("fr", "C'est le 01 99 00 12 34.", "", True),
        ("fr", "La France a 68 000 000 habitants.", "", False),
        ("nl", "Bel 0800-0199.", "", True),
        ("pt", "Liga para o 808 555 123.", "", True),
    ],
)
def test_a_phone_number_in_an_answer(lang, sentence, question, gives):
    assert gives_a_phone_number(sentence, lang, question) is gives
