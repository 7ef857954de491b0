from pathlib import Path

import pytest

from ovos_skill_agent.understanding.moves import Move
from ovos_skill_agent.understanding.utterance import read

ROWS = [
    line.split(" ", 2)
    for line in Path(__file__).with_name("moves.txt").read_text(encoding="utf-8").splitlines()
]


@pytest.mark.parametrize(("lang", "move", "texts"), ROWS, ids=[" ".join(row[:2]) for row in ROWS])
def test_what_an_utterance_does_in_a_dialogue(lang, move, texts):
    found = {text: read(text, lang).move or "none" for text in texts.split(" | ")}
    assert found == dict.fromkeys(found, move)


@pytest.mark.parametrize("text", ["", "?", "yes " * 500, "não pode ser"])
def test_nothing_else_agrees(text):
    assert Move.yes not in (read(text, "en-US").move, read(text, "pt-PT").move)


@pytest.mark.parametrize(
    ("question", "answer", "move"),
    [
        ("Unlock the front door?", "yes, unlock it", Move.yes),
        ("Unlock the front door?", "yes please unlock the front door", Move.yes),
        ("Unlock the front door?", "no, don't unlock it", Move.never_mind),
        ("Unlock the front door?", "yes, lock it", None),
        ("Unlock the front door?", "yes, unlock the back door", None),
        ("Unlock the front door?", "yes, don't unlock it", Move.doubt),
        ("Unlock the shed and the gate?", "yes, the gate", Move.doubt),
        ("Turn off the lamp on the desk?", "yes, turn it off", Move.yes),
        ("Turn off the lamp on the desk?", "yes, turn it on", None),
        ("Forget where the key is?", "yes, forget it", Move.yes),
        ("Forget where the key is?", "okay, forget it", Move.never_mind),
        ("Forget where the key is?", "forget it", Move.never_mind),
        ("Forget where the key is?", "ok, where is the key", None),
    ],
)
def test_an_answer_may_repeat_the_question(question, answer, move):
    assert read(answer, "en-US").answer_to(question) is move


@pytest.mark.parametrize(
    ("lang", "text", "new"),
    [
        ("en", "actually, make that 6.45", "6.45"),
        ("en", "no, I meant flour", "flour"),
        ("en", "no i meant seven not six", "7"),
        ("en", "it's been moved to five", "5"),
        ("en", "no, the other one", "the other one"),
        ("en", "no the other one please", "the other one"),
        ("en", "not that one, the other one", "the other one"),
        ("en", "wrong lamp, the other one", "the other one"),
        ("en", "not the lamp, the fan", "the fan"),
        ("en", "actually let's say eight", "8"),
        ("en", "the other lamp", "the other lamp"),
        ("en", "sorry, at eight", "at 8"),
        ("en", "flour, not flowers", "flour"),
        ("en", "tomorrow instead", "tomorrow"),
        ("en", "make it twenty percent", "20 percent"),
        ("en", "no, make it -5", "-5"),
        ("en", "I meant 40%", "40%"),
        ("en", "no, I said Rye Bread.", "Rye Bread"),
        ("de", "nein, ich meinte Mehl", "Mehl"),
        ("de", "nein die andere", "die andere"),
        ("de", "mach 6.45 daraus", "6.45"),
        ("de", "doch lieber um acht", "um 8"),
        ("de", "es wurde auf fünf verschoben", "5"),
        ("es", "no, quería decir harina", "harina"),
        ("es", "no, la otra", "la otra"),
        ("es", "mejor a las ocho", "a las 8"),
        ("fr", "non, je voulais dire farine", "farine"),
        ("fr", "non l'autre", "l'autre"),
        ("fr", "plutôt à huit heures", "à 8 heures"),
        ("nl", "nee, ik bedoelde bloem", "bloem"),
        ("nl", "maak er maar acht van", "8"),
        ("nl", "nee de andere", "de andere"),
        ("pt", "não, queria dizer farinha", "farinha"),
        ("pt", "não, a outra", "a outra"),
        ("pt", "afinal às oito", "às 8"),
    ],
)
def test_the_new_words_of_a_correction(lang, text, new):
    assert read(text, lang).correction.text == new


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "no"),
        ("en", "no flour"),
        ("en", "no idea"),
        ("en", "no, totally wrong"),
        ("en", "make it warmer"),
        ("en", "lights off please"),
        ("en", "no, turn on the fan"),
        ("en", "actually, what time is it"),
        ("en", "I mean, it is late"),
        ("en", "turn on the lamp, not the fan"),
        ("en", "do not disturb"),
        ("en", "all lights off but not the hall"),
        ("en", "actually, never mind"),
        ("de", "mach das Licht nicht an"),
        ("de", "Licht nicht ausschalten"),
        ("es", "no enciendas la luz"),
        ("fr", "n'allume pas la lampe"),
        ("nl", "lamp niet aan"),
        ("pt", "não ligues a luz"),
    ],
)
def test_what_corrects_nothing(lang, text):
    assert read(text, lang).correction is None
