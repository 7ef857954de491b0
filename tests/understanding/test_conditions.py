"""In conditions.txt, each condition stands in brackets."""

import re
from pathlib import Path

import pytest

from ovos_skill_agent.understanding.utterance import read

ROWS = [
    (lang, text)
    for line in Path(__file__).with_name("conditions.txt").read_text(encoding="utf-8").splitlines()
    for lang, texts in [line.split(" ", 1)]
    for text in texts.split(" | ")
]


@pytest.mark.parametrize(("lang", "marked"), ROWS)
def test_what_an_act_depends_on(lang, marked):
    utterance = read(re.sub(r"[][]", "", marked), lang)
    assert list(map(utterance.at, utterance.conditions)) == re.findall(r"\[(.*?)]", marked)
