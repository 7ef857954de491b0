from contextlib import closing

from ovos_bus_client.message import Message
from ovos_utils.fakebus import FakeBus

from ovos_skill_agent import Asker
from ovos_skill_agent.agent.tools import Host, ToolContext
from ovos_skill_agent.toolboxes.home import HomeTools
from support.scripted import calls, says

KITCHEN, STUDY = "assist_satellite.first", "assist_satellite.second"
BOTH = KITCHEN, STUDY
WITH_PLANS = ["ovos-home-tools", "ovos-later-tools"]


def test_the_words_stay_as_said_and_are_no_command_time_or_condition(settle):
    me = settle(toolboxes=WITH_PLANS)
    for frame, words, heard_by in [
        ("announce that {}", "dinner is at six", BOTH),
        (
            "Announce in the kitchen that {}.",
            "we go in ten minutes, turn off the lights",
            [KITCHEN],
        ),
        ("announce {}", "if you are hungry come down", BOTH),
        ("broadcast {}", "don't forget your keys", BOTH),
        ("announce {}", "unlock the back door", BOTH),
        ("announce that {}", "you must tell me when the study window opens", BOTH),
        ("announce {}", "dinner is in the kitchen", BOTH),
        ("announce {} on the kitchen speaker", "tea is ready", [KITCHEN]),
        ("announce upstairs that {}", "it's bedtime", [STUDY]),
        ("announce everywhere except the study that {}", "the taxi is here", [KITCHEN]),
        ("tell the study that {}", "lunch is ready", [STUDY]),
        ("let the study know {}", "lunch is ready", [STUDY]),
        ("say {} in the study", "good night", [STUDY]),
        ("tell the kids to {}", "come down", BOTH),
        ("tell everyone upstairs to {}", "turn off the lights", [STUDY]),
        ("tell everybody in the kitchen that {}", "the taxi is here", [KITCHEN]),
    ]:
        turn = me.say(frame.format(words))
        assert sorted(me.told()) == [[one, words] for one in heard_by], frame
        assert (turn.changed, turn.questions) == ({}, [])


def test_what_is_no_announcement_or_has_nowhere_to_go_is_not_made(settle):
    me = settle()
    for said, why in {
        "announce in the attic that tea is ready": "can't find that room",
        "announce in the bedroom that tea is ready": "no speaker in the bedroom",
        "tell the kids a story": "",
        "say the temperature in the study": "",
        "let me know that the study is warm": "",
        "tell the study light to turn off": "",
        "don't announce that dinner is ready": "",
        "what does announce mean": "",
    }.items():
        assert why in me.say(said).said, said
        assert me.told() == [], said
    me.say("announce that dinner is ready", session="stranger", remote=True)
    assert me.told() == []


def test_it_asks_for_words_that_are_missing(settle):
    me = settle()
    assert me.say("make an announcement in the study").said == "What shall I announce?"
    me.say("the pizza comes at eight")
    assert me.told() == [[STUDY, "the pizza comes at eight"]]


def test_a_time_or_a_condition_before_the_message_makes_a_plan(settle):
    me = settle(toolboxes=WITH_PLANS)
    for said in ("in two hours announce that {}", "announce in two hours that {}"):
        turn = me.say(said.format("dinner is at eight"))
        assert 'in 2 hours: Announce "dinner is at eight" everywhere' in turn.said
    turn = me.say("when the study window closes announce that the film is at nine")
    assert 'closes: Announce "the film is at nine" everywhere' in turn.said
    assert me.told() == []


def test_a_capable_model_announces_now_what_only_speaks_of_a_time(settle):
    script = calls("home_announce", message="Dinner is at six", target="study"), says("Done.")
    me = settle(*script, model_size="capable", toolboxes=WITH_PLANS)
    me.say("tell the study that dinner is at six")
    assert me.told() == [[STUDY, "Dinner is at six"]]


def test_ovos_satellites_get_it_at_the_address_from_which_they_last_spoke(settle, server, tmp_path):
    me, bus, spoken = settle(), FakeBus(), []
    bus.on("speak", spoken.append)
    rooms = {"default": "Hall", "shed-site": "Shed", "never-heard": "Bedroom"}
    config = {"home_url": server.url, "home_token": server.token, "rooms": rooms}
    with closing(HomeTools(config, Host(tmp_path, bus))) as home:
        home.warm(30)
        (tool,) = (one for one in home.tools() if one.name == "home_announce")

        def announce(target):
            spoken.clear()
            return tool.run({"message": "Tea {is} up", "target": target}, ToolContext(Asker()))

        session = {"session_id": "today", "site_id": "shed-site"}
        context = {"session": session, "source": "peer 7", "destination": "skills"}
        bus.emit(Message("recognizer_loop:utterance", {"utterances": ["hello"]}, context))
        assert announce("the shed")["say"] == "Announced in the shed."
        (message,) = spoken
        assert message.data["utterance"] == "Tea {is} up"
        assert message.context["destination"] == "peer 7"
        assert message.context["session"]["session_id"] == "today"
        assert me.told() == []

        answer = announce("")
        sessions = [one.context.get("session", {}).get("session_id", "default") for one in spoken]
        assert sessions == ["default", "today", "never-heard"]
        assert sorted(me.told()) == [[one, "Tea {is} up"] for one in BOTH]
        assert "bedroom, but haven't heard from that speaker" in answer["say"]
