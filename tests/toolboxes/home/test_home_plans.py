"""Plans from words to Home Assistant. A capable model writes the call as if it were for now."""

import shutil
from datetime import datetime
from pathlib import Path

import pytest

from ovos_skill_agent.agent.tools import Host
from ovos_skill_agent.toolboxes.later import LaterTools
from support.homes import COTTAGE, flat
from support.planner import BERLIN, Flat, listening_bus
from support.real import eventually
from support.scripted import calls, says

NOTHING = "I have nothing planned."
STORED = Path(__file__).parents[2] / "released" / "plans.sqlite3"


class Planner:
    """It is Wednesday, 10 March 2027, at 15:00."""

    def __init__(self, resident, folder, is_capable):
        self.resident, self.agent, self.is_capable = resident, resident.agent, is_capable
        self.flat, self.bus = Flat(folder), listening_bus()
        self.agent.toolboxes.append(
            later := LaterTools({}, Host(folder, self.bus), self.flat.clock)
        )
        later.attach(self.agent)

    def say(self, text, *written, tool="home", **how):
        """`written` are the calls of a capable model, each an action and a target."""
        brain = self.resident.brain
        if self.is_capable:
            brain.script += [calls(tool, action=one, target=other) for one, other in written]
        turn = self.resident.say(text, **how)
        assert not brain.script
        return turn

    def listed(self):
        return self.agent.call("list_plans", {}).spoken

    def changes(self):
        return set(self.resident.server.do("report")["changed"])

    def wait(self, **span):
        self.flat.wait(self.agent, **span)


@pytest.fixture(params=["small", "capable"])
def plan_in(request, move_in, tmp_path):
    def start(home=COTTAGE):
        resident = move_in(home=home, model_size=request.param, tool_calling="native")
        resident.brain.respond = lambda body: says("Okay.")
        return Planner(resident, tmp_path, request.param == "capable")

    return start


@pytest.fixture
def home(plan_in):
    return plan_in()


SOFA, KETTLE = ("turn_on", "sofa lamp"), ("turn_on", "kettle")


@pytest.mark.parametrize(
    ("when", "said"),
    [
        ("two weeks from tomorrow at 7 pm", "On Thursday, March 25, 2027 at 7 PM"),
        ("a week from Friday at six", "On Friday, March 19, 2027 at 6 AM"),
        ("on the third at seven", "On Saturday, April 3, 2027 at 7 AM"),
        ("at five to midnight", "Today at 11:55 PM"),
    ],
)
def test_every_word_of_the_time_counts(home, when, said):
    assert home.say(f"turn on the sofa lamp {when}", SOFA).service_calls == 0
    assert home.listed() == f"{said}: Turn on the sofa lamp."


@pytest.mark.parametrize(
    "tail", ["if it rains", "while I'm away", "at bedtime", "at 7 if it rains"]
)
def test_what_cannot_be_waited_for_is_neither_done_nor_planned(home, tail):
    assert home.say(f"turn on the sofa lamp {tail}", SOFA).service_calls == 0
    assert home.listed() == NOTHING


@pytest.mark.parametrize(
    "words",
    [
        "never mind",
        "undo that",
        "cancel that",
        "don't turn on the kettle at seven",
        "no, don't switch the kettle on",
        "actually don't start it",
    ],
)
def test_a_plan_that_is_taken_back_never_runs(home, words):
    home.say("turn on the kettle at seven", KETTLE)
    assert home.say(words).said == "Cancelled. Today at 7 PM: Turn on the kettle."
    home.wait(hours=4)
    assert (home.listed(), home.changes()) == (NOTHING, set())


@pytest.mark.parametrize(
    "words",
    [
        "don't turn off the kettle at seven",
        "don't turn on the kettle at eight",
        "don't turn on the kettle tomorrow",
        "don't turn on the sofa lamp at seven",
        "don't turn on the kettle if it rains",
        "I don't know",
    ],
)
def test_a_negation_of_something_else_leaves_the_plan(home, words):
    home.say("turn on the kettle at seven", KETTLE)
    home.say(words)
    assert home.listed() == "Today at 7 PM: Turn on the kettle."


def test_a_cancelling_is_undone_and_the_plan_runs(home):
    home.say("turn on the kettle at seven", KETTLE)
    home.say("what a day")
    home.say("don't turn on the kettle at seven")
    assert home.say("undo that").said == "Planned, today at 7 PM: Turn on the kettle."
    home.wait(hours=4)
    eventually(lambda: home.changes() == {"switch.kettle"})


def test_a_repeat_is_not_lost_to_a_dont(home):
    home.say("every day at 7 am turn on the kettle", KETTLE)
    turn = home.say("don't turn on the kettle", yes=False)
    assert turn.questions == ["Every day at 7 AM: Turn on the kettle. Cancel that?"]
    home.say("don't turn on the kettle tomorrow", yes=False)
    assert home.listed() == "Every day at 7 AM, but not tomorrow: Turn on the kettle."


def test_both_plans_those_two(home):
    asked = home.say("turn on the bedside lamp at seven", ("turn_on", "bedside lamp"))
    assert home.listed() == NOTHING and (home.is_capable or asked.said.endswith("?"))
    assert home.say("both").service_calls == 0
    home.wait(hours=4)
    eventually(lambda: home.changes() == {"light.left", "light.right"})


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("actually, make that 6.45", "Tomorrow at 6:45 AM"),
        ("no, I meant Friday", "On Friday at 6:30 AM"),
        ("not at 6:30, at eight", "Tomorrow at 8 AM"),
        ("sorry, at half past six", "Tomorrow at 6:30 AM"),
        ("make it half an hour later", "Tomorrow at 7 AM"),
        ("actually ten minutes earlier", "Tomorrow at 6:20 AM"),
    ],
)
def test_a_corrected_time_moves_the_plan(home, words, said):
    home.say("turn on the kettle tomorrow at 6:30", KETTLE)
    assert home.say(words).service_calls == 0
    assert home.listed() == f"{said}: Turn on the kettle."


@pytest.mark.parametrize(
    "words",
    [
        "turn on the kettle at eight instead",
        "no, turn it on at eight",
        "don't turn on the kettle at seven, turn on the kettle at eight",
    ],
)
def test_a_whole_request_may_move_the_plan(home, words):
    home.say("turn on the kettle at seven", KETTLE)
    home.resident.brain.script.append(calls("home", action="turn_on", target="kettle"))
    assert home.resident.say(words).service_calls == 0
    assert home.listed() == "Today at 8 PM: Turn on the kettle."


@pytest.mark.parametrize(("delay", "said"), [("ten minutes", "3 minutes"), ("an hour", "3 hours")])
def test_a_bare_number_corrects_a_delay_in_its_unit(home, delay, said):
    home.say(f"turn on the kettle in {delay}", KETTLE)
    home.say("make that three")
    assert home.listed() == f"In {said}: Turn on the kettle."


def test_one_more_thing_is_for_the_same_time(home):
    home.say("turn on the kettle at seven", KETTLE)
    home.resident.brain.script.append(calls("home", action="turn_on", target="sofa lamp"))
    assert home.resident.say("and the sofa lamp too").service_calls == 0
    assert home.listed().endswith("Today at 7 PM: Turn on the sofa lamp.")


def test_a_dont_for_one_thing_asks_before_a_plan_for_several_goes(home):
    home.say("turn off all the lights at eleven", ("turn_off", "all the lights"))
    assert home.say("don't turn off the hall light", yes=False).questions
    assert home.listed().startswith("Today at 11 PM")


def test_a_corrected_device_keeps_the_time(home):
    home.say("turn on the kettle at seven", KETTLE)
    assert home.say("no, I meant the sofa lamp").service_calls == 0
    assert home.listed() == "Today at 7 PM: Turn on the sofa lamp."


def test_the_answer_to_when_completes_the_request(home):
    home.say("turn on the kettle tomorrow", KETTLE)
    assert home.say("at six").said == "Planned, tomorrow at 6 AM: Turn on the kettle."


def test_one_act_is_for_now_and_one_for_later(home):
    turn = home.say("turn on the kettle and in 50 minutes turn on the sofa lamp", KETTLE, SOFA)
    assert set(turn.changed) == {"switch.kettle"}
    assert home.listed() == "In 50 minutes: Turn on the sofa lamp."


def test_on_now_and_off_later(home):
    written = SOFA, ("turn_off", "sofa lamp")
    turn = home.say("turn on the sofa lamp and turn it off in ten minutes", *written)
    assert set(turn.changed) == {"light.sofa"}
    assert home.listed() == "In 10 minutes: Turn off the sofa lamp."


def test_german_um_is_an_amount_or_a_time(plan_in):
    home = plan_in(flat("de"))
    if home.is_capable:
        home.resident.brain.script.append(
            calls("home", action="increase", target="Heizung", value="2")
        )
    (change,) = home.resident.say("erhöhe die Heizung um 2", lang="de-DE").changed.values()
    assert change == {"temperature": 22} and home.listed() == NOTHING
    (change,) = home.say("nein, um 3", lang="de-DE").changed.values()
    assert change == {"temperature": 23} and home.listed() == NOTHING
    home.say("mach die Stehlampe um 7 an", ("turn_on", "Stehlampe"), lang="de-DE")
    assert home.listed().startswith("Today at 7 PM")
    home.say("mach die Stehlampe doch nicht an", lang="de-DE")
    assert home.listed() == NOTHING and len(home.changes()) == 1


def test_thanks_change_no_subject(home):
    home.say("turn on the kettle at seven", KETTLE)
    for words in ("thanks", "make that eight", "okay, great"):
        home.say(words)
    assert home.say("never mind").said == "Cancelled. Today at 8 PM: Turn on the kettle."


@pytest.mark.parametrize(
    "words",
    [
        ["better not"],
        ["leave the kettle off"],
        ["only if it rains"],
        ["who wrote Emma", "cancel that"],
    ],
)
def test_what_may_take_back_a_plan_asks(home, words):
    home.say("turn on the kettle at seven", KETTLE)
    turns = [home.say(one) for one in words]
    assert turns[-1].questions == ["Today at 7 PM: Turn on the kettle. Cancel that?"]
    assert home.listed() == NOTHING


@pytest.mark.parametrize("words", ["actually, do it now", "no, now"])
def test_a_plan_that_is_wanted_now_is_done_once(home, words):
    home.say("turn on the kettle at seven", KETTLE)
    assert set(home.say(words).changed) == {"switch.kettle"} and home.listed() == NOTHING


def test_an_act_that_was_meant_for_later_is_taken_back(home):
    home.say("turn on the kettle", KETTLE)
    assert home.say("no, I meant at seven").changed == {}
    assert home.listed() == "Today at 7 PM: Turn on the kettle."


def test_a_correction_may_be_a_whole_request(home):
    home.say("turn on the kettle at seven", KETTLE)
    home.say("I meant turn on the sofa lamp")
    assert home.listed() == "Today at 7 PM: Turn on the sofa lamp."


def test_a_bare_number_corrects_what_it_is_nearer_to(plan_in):
    home = plan_in()
    if home.is_capable:
        home.resident.brain.script.append(
            calls("home", action="set", target="thermostat", value="22")
        )
    for words in ("set the thermostat to 22 at seven", "make that eight", "make that 20"):
        home.say(words)
    assert home.listed() == "Today at 8 PM: Set the thermostat to 20 degrees."


@pytest.mark.parametrize("words", ["no, the sofa lamp", "and the sofa lamp too"])
def test_a_condition_holds_for_what_is_added_or_corrected(home, words):
    home.say("turn on the kettle if it rains", KETTLE)
    assert home.say(words, SOFA).service_calls == 0


@pytest.mark.parametrize(
    ("tail", "planned"),
    [
        ("for ten minutes", "In 10 minutes: Turn off the left bedside lamp."),
        ("until seven", "Today at 7 PM: Turn off the left bedside lamp."),
        ("at six for an hour", "Today at 6 PM: Turn on the left bedside lamp, for 1 hour."),
    ],
)
def test_an_end_outlasts_the_question_which(home, tail, planned):
    assert not home.say(f"turn on the bedside lamp {tail}", ("turn_on", "bedside lamp")).changed
    home.say("the left one")
    assert home.listed() == planned


def test_a_capable_model_that_plans_the_end_may_begin(move_in, tmp_path):
    on, off = ({"action": one, "target": "sofa lamp"} for one in ("turn_on", "turn_off"))
    end = calls("plan", when="in 10 minutes", tool="home", arguments=off)
    script = end, calls("home", **on)
    home = Planner(move_in(*script, model_size="capable", tool_calling="native"), tmp_path, True)
    turn = home.say("turn on the sofa lamp for ten minutes")
    assert (set(turn.changed), turn.service_calls) == ({"light.sofa"}, 1)
    assert home.listed() == "In 10 minutes: Turn off the sofa lamp."


@pytest.mark.parametrize("remark", ["I'm out for two hours,", "I've waited for ten minutes so"])
def test_a_length_that_is_only_spoken_of_is_no_end(move_in, remark):
    script = calls("home", action="turn_on", target="sofa lamp")
    resident = move_in(script, model_size="capable", tool_calling="native")
    assert set(resident.say(f"{remark} turn on the sofa lamp").changed) == {"light.sofa"}


def test_a_length_corrects_a_delay(home):
    home.say("turn on the kettle in an hour", KETTLE)
    home.say("make that two hours")
    assert home.listed() == "In 2 hours: Turn on the kettle."


def test_a_correction_that_adds_takes_nothing_back(home):
    home.say("turn on the kettle", KETTLE)
    turn = home.say("I mean turn on the sofa lamp too")
    assert set(turn.changed) == {"switch.kettle", "light.sofa"}


def test_a_planned_lock_that_jams_is_told(move_in, tmp_path):
    home = Planner(move_in(), tmp_path, is_capable=False)
    home.resident.arrange({"lock.front": {"course": ["locking", "jammed"]}})
    home.say("lock the front door in ten minutes")
    home.wait(minutes=10)
    eventually(lambda: "jammed" in home.listed())


def test_the_plans_of_format_1_run(move_in, tmp_path):
    shutil.copy(STORED, tmp_path)
    home = Planner(move_in(), tmp_path, is_capable=False)
    home.flat.time = datetime(2027, 3, 12, 20, tzinfo=BERLIN), 30.0 + 53 * 3600
    home.wait()
    things = {"light.hall", "lock.back", "climate.hall", "switch.kettle", "light.living"}
    eventually(lambda: home.changes() == things)


def test_one_more_request_is_for_the_same_time(home):
    home.say("turn on the kettle at seven", KETTLE)
    assert home.say("also turn on the sofa lamp", SOFA).service_calls == 0
    assert home.listed().endswith("Today at 7 PM: Turn on the sofa lamp.")


def test_the_same_act_now_takes_the_place_of_its_plan_and_another_does_not(home):
    home.say("turn on the kettle at seven", KETTLE)
    assert set(home.say("actually turn it on now").changed) == {"switch.kettle"}
    assert home.listed() == NOTHING
    home.say("turn off the kettle at seven", ("turn_off", "kettle"))
    home.say("turn on the sofa lamp now", SOFA)
    assert home.listed() == "Today at 7 PM: Turn off the kettle."


@pytest.mark.parametrize(
    ("words", "left"), [("undo", "Today at 8 PM: Turn on the kettle."), ("cancel that", NOTHING)]
)
def test_undo_brings_back_the_time_before_a_correction(home, words, left):
    home.say("turn on the kettle at seven", KETTLE)
    for one in ("make that eight", "make that nine", words):
        home.say(one)
    assert home.listed() == left
