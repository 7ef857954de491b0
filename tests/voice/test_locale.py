"""Every language has the same files, and its phrases mean what they should."""

import json
import re

import pytest
from ovos_bus_client.message import Message

from ovos_skill_agent.places import SKILL_ID
from ovos_skill_agent.speech.phrases import LOCALE, lines
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.understanding.controls import Control
from ovos_skill_agent.voice.delivery import Delivery
from ovos_skill_agent.voice.states import Cue

LANGS = ["en-US", "de-DE", "es-ES", "fr-FR", "nl-NL", "pt-PT"]


def files(lang):
    folder = LOCALE / lang
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def slots(lang, file):
    return {frozenset(re.findall(r"\{(\w+)\}", line)) for line in lines(lang, file.name)}


def said(text, lang="en-US", **data):
    message = Message("", {"utterances": [text], "lang": lang} | data)
    return Delivery.of(message, by_intent="query" in data)


def test_there_are_six_languages_and_no_file_name_is_used_twice():
    assert sorted(path.name for path in LOCALE.iterdir()) == sorted(LANGS)
    names = [file.name for file in files("en-US")]
    assert len(names) == len(set(names))


@pytest.mark.parametrize("lang", LANGS[1:])
def test_a_language_has_the_files_and_placeholders_of_english(lang):
    assert files(lang) == files("en-US")
    # A list of words may be empty in a language that has no use for it.
    for file in (file for file in files(lang) if file.suffix != ".list"):
        assert lines(lang, file.name), file
        assert slots(lang, file) == slots("en-US", file), file


@pytest.mark.parametrize("lang", LANGS)
def test_a_language_words_the_same_abilities(lang):
    assert table(lang, "abilities.list").keys() == table("en-US", "abilities.list").keys()


@pytest.mark.parametrize("lang", LANGS)
def test_the_examples_of_skill_json_address_the_agent(lang):
    meta = json.loads((LOCALE / lang / "skill.json").read_text(encoding="utf-8"))
    assert meta["skill_id"] == SKILL_ID and meta["name"] and meta["description"]
    assert all(said(example, lang).addressed for example in meta["examples"])
    assert said(meta["examples"][-1], lang).control is Control.what_can_you_do


def test_the_catalogue_entry_agrees_with_the_english_one():
    top = json.loads((LOCALE.parent / "skill.json").read_text())
    assert json.loads((LOCALE / "en-US" / "skill.json").read_text()).items() <= top.items()


@pytest.mark.parametrize("lang", LANGS)
def test_no_phrase_has_two_meanings(lang):
    rows = table(lang, "controls.list")
    assert list(rows) == list(Control)
    for control, phrases in rows.items():
        for phrase in phrases:
            phrase = re.sub(r"\[.*?\] ", "", phrase)
            while "(" in phrase:
                phrase = re.sub(r"\(([^|()]*)[^()]*\)\??", r"\1", phrase)
            heard = said(phrase, lang)
            assert heard.control == control, phrase
            assert heard.cue("") in (Cue.STOP, Cue.GO_ON, Cue.WORDS), phrase


@pytest.mark.parametrize(
    ("lang", "agrees", "does_not"),
    [
        (
            "en-GB",
            ["Yes.", "OK, go ahead please", "Uh, yes", "O.K.", "Sure thing", "Absolutely"],
            [
                "please",
                "yesterday",
                "don't do it",
                "not ok",
                "Yes, but later",
                "absolutely not",
                "uh",
                "uh-uh",
                "that's okay",
                "not now",
            ],
        ),
        (
            "de-DE",
            ["Ja, bitte", "ja gerne", "Äh, ja", "O. K.", "Auf jeden Fall"],
            ["ja nicht", "mach das nicht", "auf keinen Fall", "ja, aber später", "bitte"],
        ),
        (
            "es-MX",
            ["Sí, por favor", "si", "Eh, sí", "Claro que sí"],
            ["claro que no", "sí, pero luego", "gracias"],
        ),
        (
            "fr-FR",
            ["Oui, s’il te plaît", "d'accord", "Euh, oui", "Tout à fait"],
            ["pas d'accord", "bien sûr que non", "oui mais demain", "c'est bon"],
        ),
        (
            "nl-NL",
            ["Ja hoor", "oke", "Eh, ja", "Absoluut"],
            ["liever niet", "doe maar niet", "niet goed", "ja maar later"],
        ),
        (
            "pt-BR",
            ["Sim, por favor", "Hum, sim", "Sem dúvida"],
            ["claro que não", "não pode ser", "sim, mas depois"],
        ),
    ],
)
def test_only_a_plain_yes_agrees(lang, agrees, does_not):
    texts = [*agrees, *does_not, "", "yes " * 500]
    assert [text for text in texts if said(text, lang).cue("") is Cue.YES] == agrees


@pytest.mark.parametrize(
    ("text", "question", "addressed"),
    [
        ("Ask the agent, to hum", "hum", True),
        ("ask the agent tomorrow's date", "tomorrow's date", True),
        ("Agent, -5 squared", "-5 squared", True),
        ("ask the agent .5 of 9", ".5 of 9", True),
        ("Ask the agent.", "", True),
        ("agents of change", "agents of change", False),
        ("who is the agent", "who is the agent", False),
    ],
)
def test_a_lead_in_is_cut_at_a_word(text, question, addressed):
    assert (said(text).text, said(text).addressed) == (question, addressed)


@pytest.mark.parametrize(
    ("lang", "texts"),
    [
        ("en-US", ["Agent, check your settings.", "ask the agent to check its settings, please"]),
        ("de-DE", ["Agent, prüfe deine Einstellungen", "Agent, check die Einstellungen"]),
        ("es-ES", ["Agente, revisa tus ajustes", "dile al agente que revise su configuración"]),
        ("fr-FR", ["Agent, vérifie tes réglages", "demande à l'agent de vérifier ses paramètres"]),
        ("nl-NL", ["Agent, controleer je instellingen", "agent check je instellingen"]),
        ("pt-PT", ["Agente, verifica as tuas definições", "agente verifique suas configurações"]),
    ],
)
def test_the_check_of_the_settings_is_asked_for_in_every_language(lang, texts):
    assert all(said(text, lang).control is Control.check_settings for text in texts)
    assert not said(f"{texts[0]} router", lang).control


def test_a_loose_intent_match_falls_back_on_the_slot():
    assert said("would you ask the agent why", query="why").text == "why"


def test_a_language_without_a_folder_uses_english():
    assert said("ask the agent perché", "it-IT").text == "perché"


@pytest.mark.parametrize(
    ("forms", "best"),
    [
        (["what is 12 % of 80", "what's 12% of $80"], 1),
        (["save it as notes . txt , please", "save it as notes.txt, please"], 1),
        (["is 2 < 3", "is 2 3"], 0),
        (["quanto é 2 + 2 para um", "quanto é 2 + 2 1"], 0),
        (["no", "yes, go"], 0),
    ],
)
def test_of_the_normalizers_forms_the_least_damaged_is_taken(forms, best):
    assert said("", utterances=forms).text == forms[best]
