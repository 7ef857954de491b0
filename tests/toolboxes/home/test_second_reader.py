"""Home Assistant's grammar beside ours, and the owner's own sentences."""

import os
from contextlib import closing

import pytest

from ovos_skill_agent import Asker
from ovos_skill_agent.agent.claims import Sure
from ovos_skill_agent.toolboxes.home.assist.templates import Template
from support.home_assistant import HomeAssistant
from support.homes import COTTAGE, thing
from support.patient import patient, set_patience  # noqa: F401
from support.real import eventually, require
from support.scripted import calls, says

pytestmark = [pytest.mark.alpha, pytest.mark.slow, pytest.mark.usefixtures("patient")]

TRIGGERS = {
    "(turn|switch) on [the] disco ball": "",
    "turn on the hall light": "The hall has its own ways.",
    "don't wake the baby": "",
    "which bin goes out": "The green one.",
    "brew {drink}": "",
    "feed the cat at {hour}": "",
    "{anything} pronto": "",
}
CUSTOM = {
    "language": "en",
    "intents": {
        "HassTurnOn": {"data": [{"sentences": ["lumos"], "slots": {"name": "Sofa Lamp"}}]},
        "FishReport": {"data": [{"sentences": ["how are the guppies doing"]}]},
    },
}
HOME = [
    *COTTAGE,
    thing("script.out", "Kitchen Lights Off"),
    thing("light.cucina", "Lampadario", "Cucina"),
    thing("cover.hatch", "Hatch", None, "window"),
    thing("lock.hatch", "Hatch", exposed=False),
]
ALL = ["ovos-home-tools", "ovos-later-tools", "ovos-memory-tools"]


@pytest.fixture(scope="module")
def server():
    """One of its own, since sentences cannot be taken out of Home Assistant again."""
    python = os.environ.get("HOME_ASSISTANT_PYTHON")
    require(python, "no Home Assistant: scripts/test installs it with micromamba or python3.14")
    with closing(HomeAssistant(python)) as started:
        started.home = None
        started.do("use", "assist", "set_up", TRIGGERS, CUSTOM)
        yield started


@pytest.fixture
def live(move_in, server):
    def start(*script, **settings):
        resident = move_in(*script, home=HOME, **{"toolboxes": ALL} | settings)
        take(resident)
        return resident

    return start


def take(resident):
    return resident.server.do("use", "assist", "take")


def test_a_trigger_needs_a_yes_and_its_answer_is_said(live):
    resident = live()
    turn = resident.say("Switch on the disco ball.", yes=False)
    assert turn.questions == ['Run your Home Assistant command "Switch on the disco ball"?']
    assert take(resident)["ran"] == []
    assert resident.say("turn on disco ball").said == "Done"
    assert resident.say("which bin goes out").said == "The green one."
    assert take(resident)["ran"] == ["turn on disco ball", "which bin goes out"]
    assert resident.conversation.holds_outside_text
    assert not resident.brain.requests


@pytest.mark.parametrize("size", ["small", "capable"])
def test_a_trigger_comes_before_our_own_reading(live, size):
    resident = live(trusted_tools=["ovos-home-tools"], model_size=size)
    resident.arrange({"light.hall": {"state": "off"}})
    turn = resident.say("turn on the hall light")
    assert (turn.said, turn.questions) == ("The hall has its own ways.", [])
    assert turn.changed == {"light.hall": {"state": "off"}}


def test_the_stage_takes_a_trigger_first_unless_it_is_open_ended(live):
    agent = live().agent
    assert agent.route("which bin goes out", hurried=True).sure is Sure.MUST
    assert agent.route("brew a mocha").sure is Sure.SHOULD


def test_only_the_owners_own_words_may_hold_a_negation_a_time_or_a_condition(live):
    resident = live(trusted_tools=["ovos-home-tools"])
    for text in (
        "don't turn on the disco ball",
        "don't do it pronto",
        "brew a mocha if pigs fly",
        "turn on the disco ball if pigs fly",
        "turn on the disco ball for ten minutes",
    ):
        resident.say(text)
        assert take(resident)["ran"] == [], text
    for text in ("brew a mocha in two hours", "in two hours turn on the disco ball"):
        assert "Planned" in resident.say(text).said
        assert take(resident)["ran"] == [], text
    assert not resident.say("don't wake the baby").questions
    assert resident.say("feed the cat at seven").questions
    assert take(resident)["ran"] == ["don't wake the baby", "feed the cat at seven"]


def test_a_planned_trigger_runs_when_it_is_due(live):
    resident = live()
    turn = resident.say("in 2 seconds turn on the disco ball")
    assert len(turn.questions) == 1
    assert eventually(lambda: take(resident)["ran"]) == ["turn on the disco ball"]


def test_a_stranger_runs_no_trigger_and_is_not_passed_on(live):
    resident = live()
    resident.say("turn on the disco ball", session="street", remote=True)
    assert take(resident) == {"ran": [], "heard": []}


def test_a_model_cannot_pass_another_sentence_to_home_assistant(live):
    script = calls("home_sentence", sentence="unlock the back door"), says("No.")
    turn = live(*script, model_size="capable", confirm_actions=False).say("let me in")
    assert [name for name, _ in turn.calls] == ["home_sentence"]
    assert turn.changed == {}


def test_a_custom_sentence_for_a_plain_act_is_carried_out_by_us(live):
    turn = live().say("lumos")
    assert (turn.said, turn.questions) == ("Turned on the sofa lamp.", [])


def test_memories_codes_and_general_talk_are_not_sent(live):
    resident = live()
    for text in (
        "remember that the back door key is under the mat",
        "where is the back door key",
        "garage 4711",
        "what is the capital of Peru",
        "my sister has been rather unwell lately",
        "write a short poem about the sea and a lonely old sailor",
    ):
        resident.agent.route(text, hurried=True)
        resident.say(text)
    for text in ("play some jazz", "turn up the volume", "set a kitchen timer for ten minutes"):
        resident.agent.route(text, hurried=True)
    assert take(resident)["heard"] == []


def test_a_sentence_is_sent_once_for_the_stage_and_the_run(live):
    resident = live()
    resident.toolbox.mirror.on_refresh = lambda link: None
    resident.agent.route("turn on the kettle", hurried=True)
    resident.say("turn on the kettle")
    assert take(resident)["heard"] == ["turn on the kettle"]


def test_where_the_readers_differ_nothing_is_done_without_a_yes(live):
    resident = live(trusted_tools=["ovos-home-tools"])
    turn = resident.say("kitchen lights off", yes=False)
    assert (turn.changed, turn.questions) == ({}, ["Run the kitchen lights off?"])


def test_what_only_home_assistant_reads_has_our_guards_and_our_words(live):
    resident = live()
    turn = resident.say("conecte Kettle", lang="es-ES")
    assert (turn.changed, turn.questions) == ({"switch.kettle": {"state": "on"}}, [])
    assert "Kettle" in turn.said
    turn = resident.say("desconecte Sofa Lamp en 2 horas", lang="es-ES")
    assert turn.calls[0][0] == "plan"
    assert resident.say("no desconecte Kettle", lang="es-ES").changed == turn.changed


def test_the_verb_for_a_hidden_lock_never_opens_its_namesake(live):
    assert live().say("lock the hatch").changed == {}


def test_a_language_that_we_have_no_words_for(live):
    resident = live(rooms={"default": "Cucina"})
    turn = resident.say("accendi la luce", lang="it-IT")
    assert turn.changed == {"light.cucina": {"state": "on"}}
    assert turn.said.startswith("Lampadario: Acces")
    assert resident.say("il lampadario è acceso?", lang="it-IT").said.startswith("Sì")
    assert (
        resident.agent.route("spegni il lampadario", None, Asker("it-IT"), True).sure is Sure.MUST
    )
    for text in (
        "non spegnere il lampadario",
        "spegni il lampadario se piove",
        "spegni il lampadario tra dieci minuti",
        "spegni il lampadario?",
        "sblocca Back Door",
    ):
        assert resident.say(text, yes=False, lang="it-IT").changed == turn.changed, text
    assert resident.say("släck Lampadario", lang="sv-SE").changed == {}


def test_all_else_goes_on_without_the_dry_run(live, server):
    server.do("use", "assist", "swap")
    try:
        resident = live()
        turn = resident.say("turn on the kettle")
        assert resident.say("turn on the hall light", yes=False).questions  # it is a trigger's
    finally:
        server.do("use", "assist", "swap")
    assert (turn.changed, turn.questions) == ({"switch.kettle": {"state": "on"}}, [])


def test_a_dry_run_that_hangs_is_asked_once_and_used_again_when_it_answers(
    live, server, monkeypatch
):
    resident = live()
    server.do("use", "assist", "hold", True)
    try:
        with monkeypatch.context() as hasty:
            set_patience(hasty, 0.05)
            resident.say("turn on the kettle")
        turn = resident.say("turn on the sofa lamp")
        assert set(turn.changed) == {"switch.kettle", "light.sofa"}
        assert take(resident)["heard"] == ["turn on the kettle"]
    finally:
        server.do("use", "assist", "hold", False)
    take(resident)
    resident.catch_up()
    assert resident.say("which bin goes out").said == "The green one."


def test_a_custom_sentence_that_runs_an_intent_script(live, server):
    server.do("use", "assist", "add_intent_script", "FishReport", "All eleven are well.")
    turn = live().say("how are the guppies doing")
    assert (turn.said, len(turn.questions)) == ("All eleven are well.", 1)


@pytest.mark.parametrize(
    ("template", "said", "fits"),
    [
        ("[it's] party time", "It's party time!", True),
        ("dim light[s] (a;lot)", "dim lights lot a", True),
        ("gute Nacht {name}", "Gute Nacht, Jürgen", True),
        ("party time", "no party time", False),
        ("{everything}", "my secret", False),
        ("(broken", "broken", False),
    ],
)
def test_a_template(template, said, fits):
    assert Template(template).fits(said) is fits
