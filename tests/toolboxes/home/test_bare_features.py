"""The features in a home that has little for them, and no recorder."""

from support.homes import thing


def test_a_tool_exists_only_if_the_home_has_something_for_it(move_in):
    def names(home):
        return {one.name for one in move_in(home=home).toolbox.tools()}

    lamp = thing("light.sofa", "Sofa Lamp", "Hall")
    optional = {"home_music", "home_vacuum", "home_agenda", "home_calendar", "home_forecast"}
    assert names([lamp]).isdisjoint(optional)
    assert names([lamp, thing("vacuum.robot", "Dusty", "Hall")]) & optional == {"home_vacuum"}


def test_it_says_what_the_home_lacks(move_in):
    me = move_in()
    said = me.say("when was the study window last closed").said
    assert "has been open at least since" in said and "keeps no history" in said
    turn = me.say("announce turn off the hall light")
    assert turn.changed == {} and "Expose a voice satellite" in turn.said


def test_a_vacuum_without_a_map_never_cleans_the_whole_home_for_one_room(move_in):
    me = move_in(home=[thing("vacuum.robot", "Dusty", "Hall")])
    turn = me.say("vacuum the hall")
    assert turn.changed == {} and "to a single room" in turn.said
    turn = me.say("start the vacuum in the hall")
    assert turn.changed == {"vacuum.robot": {"state": "cleaning"}}
