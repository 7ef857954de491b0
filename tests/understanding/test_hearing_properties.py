"""Seeded checks over many numbers and many jumbles of words."""

import random

import pytest
from ovos_number_parser import pronounce_number

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.toolboxes.math.expression import parse
from ovos_skill_agent.understanding.arithmetic import arithmetic
from ovos_skill_agent.understanding.spoken.lexicon import lexicon
from ovos_skill_agent.understanding.utterance import read

LANGS = ["en", "de", "es", "fr", "nl", "pt"]


@pytest.mark.parametrize("lang", LANGS)
def test_a_number_that_ovos_pronounces_is_heard_again(lang):
    chance = random.Random(1)
    large = [chance.randrange(10**digits) for digits in range(3, 10) for _ in range(40)]
    # Quarters are exact as floats: in German and Dutch, OVOS pronounces 27.29 as 27.28.
    decimals = [chance.randrange(1, 1000) / 4 for _ in range(60)]
    for value in [*range(130), *large, *decimals]:
        said = pronounce_number(value, lang).replace(",", "")
        assert [one.value for one in read(f"2 + {said}", lang).numbers] == [2, value], said


@pytest.mark.parametrize("lang", LANGS)
def test_any_jumble_of_known_words_is_heard_and_any_sum_from_it_is_well_formed(lang):
    chance = random.Random(2)
    words = lexicon(lang)
    groups = [
        [" ".join(phrase) for phrase in phrases.meanings]
        for phrases in (*words.cues.values(), *[words.numbers, words.fractions] * 15)
        if phrases.meanings
    ]
    groups += [["0", "1", "7", "05", "50", "1,5", "2.50", "3/4", "0/1", "½", "²", ",", "-"]] * 25
    for _ in range(600):
        said = " ".join(chance.choice(chance.choice(groups)) for _ in range(chance.randint(1, 7)))
        heard = read(said, lang)
        assert heard.text, said
        assert all(guess in heard.text for guess in heard.guesses), said
        if expression := arithmetic(heard.text, lang):
            try:
                parse(expression)
            except ToolError as error:
                pytest.fail(f"{said}: {expression}: {error}")
