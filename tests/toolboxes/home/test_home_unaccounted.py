"""Words that nobody has understood keep an act from being done at once, and courtesy does not."""

from pathlib import Path

import pytest

from ovos_skill_agent import tool
from ovos_skill_agent.toolboxes.home.conditions.accounting import known_words
from ovos_skill_agent.toolboxes.home.devices import Device, Home, Location
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.understanding.unaccounted import unaccounted
from ovos_skill_agent.understanding.utterance import read
from support.bench import bench, results
from support.scripted import calls, says
from support.watched_homes import Household, watched

LANGS = {"en": "en-US", "de": "de-DE", "es": "es-ES", "fr": "fr-FR", "nl": "nl-NL", "pt": "pt-PT"}
FAN_ON = {"action": "turn_on", "target": "fan.bedroom"}
RIGHT_NOW = 'I didn\'t understand "{}", so this would happen right now. Turn on the fan?'


def index_of(lang):
    things = watched(lang)
    rooms = {one["area"]: Location(one["area"], (one["area"],)) for one in things if one["area"]}
    devices = {
        one["id"]: Device(one["id"], (one["name"],), one["class"] or "", rooms.get(one["area"]))
        for one in things
    }
    return Index(Home(devices, tuple(rooms.values())), LANGS[lang])


@pytest.mark.parametrize("lang", LANGS)
def test_what_limits_an_act_is_told_from_what_only_comes_with_it(lang):
    """A line has the language and the devices of a call, then requests. Brackets mark a limit."""
    index, wrong = index_of(lang), []
    lines = Path(__file__).with_name("unaccounted.txt").read_text(encoding="utf-8").splitlines()
    for head, *requests in (one.split(" | ") for one in lines if one.startswith(lang)):
        ids = head.split()[1].split(",")
        for words in requests:
            said = read(words.replace("[", "").replace("]", ""), LANGS[lang])
            is_found = said.conditions or any(one.when for one in said.clauses)
            is_held = is_found or unaccounted(said, "", known_words(said.text, ids, index))
            wrong += [words] * (bool(is_held) != ("[" in words))
    assert not wrong


@pytest.fixture
def home(move_in, tmp_path):
    return Household(move_in, tmp_path, watched(), model_size="capable", tool_calling="native")


def test_a_call_made_at_once_is_read_back_with_the_words_that_it_leaves_out(home):
    for words, left in [
        ("turn on the fan the instant dinner is over", "the instant dinner is over"),
        ("weather permitting, turn on the fan", "weather permitting"),
    ]:
        home.resident.brain.script[:] = [calls("home", **FAN_ON), says("Fine.")]
        turn = home.say(words, yes=False)
        assert turn.questions == [RIGHT_NOW.format(left)] and not turn.service_calls
    home.resident.brain.script[:] = [calls("home", **FAN_ON), says("Fine.")]
    turn = home.say("it's boiling, be a dear and get the fan going, thanks")
    assert not turn.questions and turn.changed["fan.bedroom"] == {"state": "on"}


def test_the_words_still_count_after_a_question_about_the_device(home):
    home.resident.brain.script[:] = [says("Which one?"), calls("home", **FAN_ON), says("Fine.")]
    home.say("turn on the fan weather permitting")
    turn = home.say("the bedroom one", yes=False)
    assert turn.questions == [RIGHT_NOW.format("weather permitting")] and not turn.service_calls


def test_a_plan_that_leaves_words_out_needs_a_yes_unless_they_are_its_terms(home):
    script = home.resident.brain.script
    script[:] = [calls("home", **FAN_ON), says("Fine.")]
    turn = home.say("at ten turn on the fan barring a storm", yes=False)
    assert turn.questions[0].startswith('I didn\'t understand "barring a storm", and would leave')
    terms = {"condition": "when Nora gets home", "tool": "home", "arguments": FAN_ON}
    script[:] = [calls("plan", **terms), says("Fine.")]
    assert not home.say("turn on the fan the instant Nora turns up").questions
    assert home.listed() == "When Nora gets home: Turn on the fan."


def test_code_takes_no_time_for_a_reason(move_in, tmp_path):
    home = Household(move_in, tmp_path, watched())
    turn = home.say("the instant dinner is over, turn on the fan", yes=False)
    assert turn.questions == [RIGHT_NOW.format("the instant dinner is over")]
    assert not turn.service_calls
    assert not home.say("dinner is over, turn on the fan").questions


def test_one_call_does_not_stand_for_two_times(home):
    home.resident.brain.script[:] = [calls("home", **FAN_ON), says("Fine.")]
    assert not home.say("turn on the fan at 7 and at 9").service_calls
    assert not home.store.plans()


def test_a_trusted_tool_of_anyone_else_is_not_asked_about_for_words_of_its_own():
    def add_row(table: str, name: str) -> str:
        """Add a row to a table."""
        return "added"

    script = calls("add_row", table="customers", name="Anna"), says("Added.")
    with bench(*script, tools=[tool(add_row, acts=True)], trusted_tools=["add_row"]) as (agent, _):
        events = list(agent.ask("add a new row for Anna to the customers table"))
    assert [one.result for one in results(events)] == ["added"]
