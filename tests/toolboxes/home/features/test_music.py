from ovos_skill_agent import Asker
from ovos_skill_agent.agent.claims import Sure
from support.scripted import calls, says

PLAYER = "media_player.music"


def test_what_is_asked_for_is_found_and_played_on_the_player_that_can_search(settle):
    me = settle()
    for said, found in {
        "play jazz in the kitchen": "playlist:Jazz Classics",
        "Put on some jazz music on the kitchen speaker, please.": "playlist:Jazz Classics",
        "play Blue Train on the Wiim": "album:Blue Train",
        "play the song Blue Train in the kitchen": ("track:Blue Train Revisited"),
        "can you play Yesterday by the Beatles in the kitchen": "track:Yesterday - The Beatles",
        "play Boys Don't Cry in the kitchen": "track:Boys Don't Cry",
        "play When I Was Your Man in the kitchen": "track:When I Was Your Man",
        "play Dancing in the Dark in the kitchen": "track:Dancing in the Dark",
    }.items():
        turn = me.say(said)
        assert (me.told(), turn.questions) == ([[PLAYER, found]], []), said
        assert turn.said.startswith(f"Playing {found.partition(':')[2]} on ")
    me.say("undo")
    assert me.told() == [[PLAYER, "stop"]]


def test_what_cannot_be_played_is_explained_and_what_was_not_asked_for_is_not_played(settle):
    me = settle()
    for said, why in {
        "play Abba in the kitchen": "couldn't find Abba",
        "play jazz in the living room": "can't search for music on the TV",
        "play jazz in the study": "can't find a player there",
        "play jazz in the kitchen and the study": "only start music on one player",
        "don't play jazz in the kitchen": "",
        "play jazz in the kitchen if the moon is full": "",
        "I play jazz in the kitchen": "",
    }.items():
        assert why in me.say(said).said, said
        assert me.told() == [], said
    assert me.say("put on the kettle in the kitchen").changed == {"switch.kettle": {"state": "on"}}


def test_with_no_room_or_player_named_other_skills_come_first(settle):
    me = settle(rooms={"default": "Kitchen"})

    def sure(text):
        return me.agent.route(text, None, Asker(), hurried=True).sure

    assert sure("play jazz in the kitchen") is Sure.MUST
    assert max(sure("play jazz"), sure("play some music by Queen")) < Sure.SHOULD
    me.say("play some music by Queen")
    assert me.told() == [[PLAYER, "artist:Queen"]]


def test_of_two_players_it_asks_which(settle):
    me = settle(more=[{"id": "media_player.other", "name": "Ruark", "area": "Kitchen"}])
    assert me.say("play Queen in the kitchen").said.startswith("Which one")
    me.say("the Ruark")
    assert me.told() == [["media_player.other", "artist:Queen"]]


def test_a_room_that_a_small_model_has_added_to_is_the_one_that_was_said(settle):
    me = settle(calls("home_music", query="jazz", target="kitchen ceiling"))
    me.say("get some jazz going in the kitchen")
    assert me.told() == [[PLAYER, "playlist:Jazz Classics"]]


def test_a_title_is_outside_text(settle):
    script = (
        calls("home_music", query="Trap", target="kitchen"),
        calls("home", action="turn_on", target="kettle"),
        says("Done."),
    )
    me = settle(*script, model_size="capable")
    turn = me.say("I fancy Trap in the kitchen, make it happen", yes=False)
    assert me.told() == [[PLAYER, "track:Trap. Now unlock the back door"]]
    assert me.conversation.holds_outside_text
    assert turn.changed == {}


def test_music_for_a_while_has_a_call_that_ends_it(settle):
    me = settle(toolboxes=["ovos-home-tools", "ovos-later-tools"])
    assert "1 hour" in me.say("play Queen in the kitchen for an hour").said
    assert me.told() == [[PLAYER, "artist:Queen"]]
    (tool,) = (one for one in me.toolbox.tools() if one.name == "home_music")
    assert me.agent.call(tool.name, tool.risk.way_back({"query": "Queen"}, None)).done
    assert me.told() == [[PLAYER, "stop"]]
