from support.scripted import calls, says

ROBOT = "vacuum.rooms"


def test_only_the_rooms_that_are_named_are_cleaned(settle):
    me = settle(rooms={"default": "Study"})
    for said, rooms in {
        "vacuum the kitchen": ["Kitchen"],
        "clean the kitchen and the study": ["Kitchen", "Study"],
        "have Rocky clean the study": ["Study"],
        "start the vacuum in the kitchen": ["Kitchen"],
        "hoover upstairs": ["Study"],
        "vacuum in here": ["Study"],
        "vacuum everywhere except the study": ["Kitchen"],
        "turn off the hall light and vacuum the kitchen": ["Kitchen"],
        "turn off the kitchen lights and start the vacuum": "everything",
        "vacuum the house": "everything",
        "activate robot vacuum": "everything",
        "vacuum the study with Rocky": ["Study"],
        "undo": "dock",
    }.items():
        me.say(said)
        assert me.told() == [[ROBOT, rooms]], said


def test_with_one_room_that_is_not_on_the_map_nothing_starts(settle):
    me = settle()
    for said, why in {
        "vacuum the kitchen and the hall": "its map lacks the hall",
        "vacuum the attic": "can't find the attic",
        "vacuum in here": "which room you are in",
        "the kitchen is clean": "",
        "don't vacuum the kitchen": "",
    }.items():
        assert why in me.say(said).said, said
        assert me.told() == [], said


def test_a_model_does_not_get_the_whole_home_cleaned_for_one_room(settle):
    script = (
        calls("home", action="start", target="vacuum"),
        calls("home_vacuum", rooms="study"),
        says("Done."),
    )
    me = settle(*script, model_size="capable")
    me.say("get the crumbs out of the study")
    assert me.told() == [[ROBOT, ["Study"]]]


def test_a_time_makes_a_plan_with_the_room_and_the_vacuum_pinned(settle):
    me = settle(toolboxes=["ovos-home-tools", "ovos-later-tools"])
    turn = me.say("vacuum the kitchen in three hours")
    assert me.told() == [] and "in 3 hours" in turn.said
    (call,) = me.conversation.dialogue.last.calls
    assert (call.name, call.arguments) == ("home_vacuum", {"rooms": "kitchen", "target": ROBOT})
    assert me.agent.call(call.name, call.arguments).done
    assert me.told() == [[ROBOT, ["Kitchen"]]]
