"""Which utterances the skill keeps from other skills, with no embedder and no OVOS."""

import json
from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.guessing import leans_back
from ovos_skill_agent.understanding.utterance import read
from support.house import House
from support.ovos import REAL_SKILLS

FACTS = [
    "the wifi password is tulip 42",
    "the weather station is in the shed",
    "the date of the wedding is June 3",
    "my bike is in bay 6",
]
TOOLBOXES = ["ovos-memory-tools", "ovos-later-tools"]


@pytest.fixture
def house():
    house = House()
    house.brain = house.configure(toolboxes=TOOLBOXES)
    for fact in FACTS:
        house.agents.current.agent.call("remember", {"fact": fact})
    with closing(house.agents), closing(house.rooms):
        yield house


def level(house, text, session="default", lang="en-US"):
    said = replace(house.utterance(text, session), lang=lang)
    early, late = (house.rooms.claims(said, ahead=ahead) for ahead in (True, False))
    return "first" if early and late else "later" if late else "only first" if early else "never"


def test_what_is_claimed_and_when(house):
    expected = {
        "remember that Tom likes figs": "first",
        "could you please remember my locker is 12": "first",
        "don't forget that the bins go out on Monday": "first",
        "what is the wifi password": "first",
        "where is my bike": "first",
        "forget the wifi password": "first",
        "my husband is not breathing": "first",
        "tell the agent to sing": "first",
        "forget the timer": "later",
        "remember to call mum at five": "later",
        "what do you remember about Tom": "later",
        "play remember the time": "later",
        "what is a wifi password": "never",
        "who wrote Hamlet": "never",
        "how tall is it": "never",
        "play heart attack": "never",
        "remind me to take my pills at nine": "never",
        "set a timer for ten minutes": "never",
    }
    assert {text: level(house, text) for text in expected} == expected


def test_no_example_of_a_default_skill_is_taken_from_it(house):
    examples = ["what's the weather", "what is the date", "turn up the volume", "next song"]
    for package in REAL_SKILLS.values():
        (file,) = Path(find_spec(package).origin).parent.glob("locale/en-[uU][sS]/skill.json")
        examples += json.loads(file.read_text())["examples"]
    assert [text for text in examples if "first" in level(house, text)] == []


@pytest.mark.parametrize(
    ("lang", "store", "remind", "follow_up", "fresh"),
    [
        (
            "de-DE",
            "merk dir dass Tom Feigen mag",
            "erinnere mich um 5",
            "wie alt ist er",
            "wer schrieb Faust",
        ),
        (
            "es-ES",
            "recuerda que Tom come higos",
            "recuérdame a las 5",
            "y en pies",
            "quién escribió el Quijote",
        ),
        (
            "fr-FR",
            "n'oublie pas que Tom aime le thé",
            "rappelle-moi à 5 heures",
            "quel âge a-t-il",
            "qui a écrit Candide",
        ),
        (
            "nl-NL",
            "onthoud dat Tom vijgen lust",
            "herinner me om 5 uur",
            "hoe oud is hij",
            "wie schreef Max Havelaar",
        ),
        (
            "pt-PT",
            "lembra-te de que o Tom come figos",
            "lembra-me às 5",
            "que idade tem ele",
            "quem escreveu os Lusíadas",
        ),
    ],
)
def test_other_languages(house, lang, store, remind, follow_up, fresh):
    assert level(house, store, lang=lang) == "first"
    assert "first" not in level(house, remind, lang=lang)
    assert leans_back(read(follow_up, lang)) and not leans_back(read(fresh, lang))


def test_a_follow_up_is_claimed_in_its_own_session_and_after_other_skills(house):
    house.say("agent name a mountain")
    house.outcomes(1)
    assert level(house, "how tall is it") == level(house, "and in feet") == "later"
    assert level(house, "how tall is it", "hall") == level(house, "who wrote Hamlet") == "never"


def test_what_to_do_after_a_call_for_help_is_claimed_first(house):
    house.say("my husband is not breathing")
    house.outcomes(1)
    assert level(house, "what do I do") == "first"


def test_a_remote_session_cannot_tell_what_is_remembered(house):
    assert level(house, "what is the wifi password", "hall") == "never"
    assert level(house, "remember that my pin is 1234", "hall") == "first"


def test_a_brain_that_is_down_lets_no_secret_out(house):
    house.brain.state = BrainState.DOWN
    assert level(house, "what is the wifi password") == "first"


def test_with_the_fallback_off_only_a_summons_and_a_call_for_help_are_claimed(house):
    house.configure(toolboxes=TOOLBOXES, fallback_enabled=False)
    assert level(house, "what is the wifi password") == "never"
    assert level(house, "agent hello") == level(house, "the kitchen is on fire") == "first"
