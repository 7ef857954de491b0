"""A small model that has called nothing may promise only to talk."""

import pytest

from ovos_skill_agent import Asker
from ovos_skill_agent.speech.phrases import phrase
from support.bench import bench, said
from support.scripted import says


@pytest.mark.parametrize(
    ("lang", "sentence", "is_heard"),
    [
        ("en-US", "I'll play some Abba for you.", False),
        ("en-US", "Sure, let me brew that right away.", False),
        ("en-US", "That is new to me, but I'll play some Abba.", False),
        ("de-DE", "Klar, ich werde das Fenster kippen.", False),
        ("es-ES", "Voy a regar el jardín.", False),
        ("fr-FR", "Bien sûr, je vais arroser le jardin.", False),
        ("nl-NL", "Ik zal de tuin sproeien.", False),
        ("pt-PT", "Vou regar o jardim.", False),
        ("en-US", "I'll tell you a secret about owls.", True),
        ("en-US", "Owls will hunt at night.", True),
        ("fr-FR", "Je vais bien, merci.", True),
    ],
)
def test_a_promise_without_an_act_is_not_spoken(lang, sentence, is_heard):
    with bench(says(sentence), model_size="small", toolboxes=[]) as (agent, _):
        heard = said(list(agent.ask("Abba", asker=Asker(lang))))
    assert heard == [sentence if is_heard else phrase(lang, "could_not")]
