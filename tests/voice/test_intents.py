"""The intents in six languages, under both real engines."""

import json

import pytest

from ovos_skill_agent.speech.phrases import LOCALE, lines
from support.household import NO_TOOLS, Room
from support.installer import STAGE_OFF
from support.ovos import SKILL_ID, running_ovos
from support.scripted import last_message, says

pytestmark = pytest.mark.slow

REQUESTS = {
    "en-US": (["ask the agent", "tell the agent to", "have the agent", "agent"], "name a bird"),
    "de-DE": (["frag den agenten", "lass den agenten", "agent"], "wo Amseln brüten"),
    "es-ES": (["pregunta al agente", "pide al agente que", "agente"], "nombre un pájaro"),
    "fr-FR": (["demande à l'agent", "dis à l'agent de", "agent"], "nommer un oiseau"),
    "nl-NL": (["vraag de agent", "laat de agent", "agent"], "waar merels broeden"),
    "pt-PT": (["pergunta ao agente", "pede ao agente para", "agente"], "indicar um pássaro"),
}


@pytest.fixture(scope="module", params=["padacioso", "padatious"])
def ovos(request, tmp_path_factory, server):
    folder = tmp_path_factory.mktemp("ovos")
    settings = {"api_url": server.url, **NO_TOOLS}
    config = {"secondary_langs": list(REQUESTS)[1:]}
    # Core loads ovos-persona though no stage uses it, and would train it in all six languages.
    (folder / "hidden").mkdir()
    (folder / "hidden" / "ovos_persona.py").touch()
    env = {"PYTHONPATH": str(folder / "hidden")}
    with running_ovos(folder, settings, engine=request.param, config=config, env=env) as ovos:
        # With no fallback in the pipeline, only a confident match reaches the skill.
        ovos.only_intents = [f"ovos-{request.param}-pipeline-plugin-high", STAGE_OFF]
        yield ovos


@pytest.mark.parametrize("lang", REQUESTS)
def test_each_lead_in_matches_and_the_answer_is_in_that_language(ovos, brain, lang):
    brain.respond = lambda body: says("Merula.")
    lead_ins, question = REQUESTS[lang]
    for lead_in in lead_ins:
        room = Room(ovos, lang=lang)
        assert room.ask(f"{lead_in} {question}", pipeline=ovos.only_intents) == ["Merula."]
        assert last_message(brain.requests[-1]) == question
        assert lang in json.dumps(brain.requests[-1])
        assert room.hears()["lang"] == lang


@pytest.mark.parametrize("lang", REQUESTS)
def test_the_bare_summons_asks_what_for_in_that_language(ovos, lang):
    (said,) = Room(ovos, lang=lang).ask(REQUESTS[lang][0][0], pipeline=ovos.only_intents)
    assert said in lines(lang, "what_for.dialog")


def test_capitals_and_commas_from_a_transcriber_do_no_harm(ovos, brain):
    Room(ovos, lang="de-DE").ask("Frag den Agenten, wo Amseln brüten")
    assert last_message(brain.requests[-1]) == "wo Amseln brüten"


def test_other_words_do_not_match(ovos):
    for words in ("what time is it", "ask the butler for tea", "call my travel agent today"):
        Room(ovos).say(words, pipeline=ovos.only_intents).wait_for("complete_intent_failure")


def test_the_examples_of_each_language_are_registered(ovos):
    frames = ovos.client.messages("homescreen.register.examples")
    found = {f.data["lang"]: f.data["utterances"] for f in frames if f.data["skill_id"] == SKILL_ID}
    for lang in REQUESTS:
        assert found[lang] == json.loads((LOCALE / lang / "skill.json").read_bytes())["examples"]
