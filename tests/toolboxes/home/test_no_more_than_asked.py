"""Acts that would go further, or last longer, than their words."""

import pytest

from ovos_skill_agent.agent.tools import ToolContext
from ovos_skill_agent.understanding.utterance import read
from support.homes import flat
from support.scripted import calls

WITH_PLANS = ["ovos-home-tools", "ovos-later-tools"]


@pytest.mark.parametrize(
    "end", ["for a couple of minutes", "for 5 or 10 minutes", "at 7 pm for the next three days"]
)
def test_a_length_that_is_not_exact_stops_a_models_act(move_in, end):
    act = calls("home", action="turn_on", target="kettle")
    me = move_in(act, model_size="capable", toolboxes=WITH_PLANS)
    assert not me.say(f"turn on the kettle {end}").changed
    assert "for how long" in str(me.brain.requests[-1]["messages"][-1])


def test_so_it_does_with_the_particle_after_it(move_in):
    act = calls("home", action="turn_on", target="Stehlampe")
    me = move_in(act, home=flat("de"), model_size="capable", toolboxes=WITH_PLANS)
    assert not me.say("mach die Stehlampe für ein paar Minuten an", lang="de").changed


def test_the_next_hour_is_a_length(move_in):
    turn = move_in(toolboxes=WITH_PLANS).say("turn on the sofa lamp for the next hour")
    assert turn.said.endswith("I'll put it back in 1 hour.")


def test_such_a_length_may_be_part_of_an_item(move_in):
    turn = move_in(toolboxes=WITH_PLANS).say("add cat food for a few days to the shopping list")
    assert turn.changed["todo.shopping"]["items"][-1] == "cat food for a few days"


def test_only_what_was_on_comes_back_on(move_in):
    me = move_in()
    assert me.say("turn off all the lights").changed
    assert me.say("turn them back on").changed == {}


def test_a_word_is_heard_as_a_number_only_in_a_name(move_in):
    me = move_in()

    def heard(text):
        return [one.text for one in me.toolbox.rehear(read(text, "en"), ToolContext())]

    assert "turn off Desk 2" in heard("turn off desk to")
    assert not [one for one in heard("tell the study to come down") if "2" in one]


def test_a_condition_that_fails_does_not_deny_the_act_before_it(move_in):
    me = move_in(toolboxes=WITH_PLANS)
    turn = me.say("turn off the hall light and if the study window is closed turn on the sofa lamp")
    assert set(turn.changed) == {"light.hall"}
    assert turn.said.endswith("The study window is open. So I haven't done that.")
