from pathlib import Path

import pytest

from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import read

ROWS = [
    (lang, kind, text)
    for line in Path(__file__).with_name("moods.txt").read_text(encoding="utf-8").splitlines()
    for lang, kind, texts in [line.split(" ", 2)]
    for text in texts.split(" | ")
]


@pytest.mark.parametrize(("lang", "kind", "text"), ROWS)
def test_the_mood_of_an_utterance(lang, kind, text):
    assert read(text, lang).mood is Mood(kind)


@pytest.mark.parametrize("text", ["", " ?! ", "and", "please"])
def test_no_words_are_no_request(text):
    assert read(text, "en-US").mood is Mood.unclear


@pytest.mark.parametrize(
    ("lang", "text", "refused"),
    [
        ("en", "turn on the lamp but not the fan", "the fan"),
        ("en", "turn off everything except the fridge", "the fridge"),
        ("en", "don't turn on the lamp turn on the fan", "turn on the lamp"),
        ("en", "remember that I do not like olives", ""),
        ("en", "don't forget to buy milk", ""),
        ("de", "mach die Lampe an aber nicht den Ventilator", "den ventilator"),
        ("es", "enciende la luz pero no el ventilador", "el ventilador"),
        ("fr", "allume la lampe mais pas le ventilateur", "le ventilateur"),
        ("nl", "doe de lamp aan maar niet de ventilator", "de ventilator"),
        ("pt", "liga a luz mas não a ventoinha", "a ventoinha"),
    ],
)
def test_what_a_request_rules_out(lang, text, refused):
    assert (read(text, lang).mood, read(text, lang).ruled_out) == (Mood.request, refused)


@pytest.mark.parametrize(
    ("lang", "text"), [("en", "the kids play the piano"), ("fr", "ma mère ferme la porte")]
)
def test_a_verb_with_a_subject_of_its_own_is_no_order(lang, text):
    assert read(text, lang).mood in (Mood.remark, Mood.unclear)
