"""The skill as a listener meets it, over a real bus and core."""

import threading
import time

import pytest

from support.household import Room, history, status
from support.installer import STAGE_OFF
from support.neighbour import SHRUG, TIME
from support.ovos import SKILL_ID, TURN_DONE
from support.real import eventually
from support.scripted import HANG, Finish, Status, calls, last_message, says, text

pytestmark = pytest.mark.slow

LONG = [f"This is part {name}. " for name in ("one", "two", "three", "four", "five", "six", "ten")]
PARTS = [sentence.strip() for sentence in LONG]
UNFINISHED = [*text("Once upon a time. There"), HANG]


def write(room):
    return calls("write_file", path=f"{room.session}.txt", content="rice")


def written(home, room):
    path = home.home / "files" / f"{room.session}.txt"
    found = path.exists()
    path.unlink(missing_ok=True)
    return found


class TestAnswers:
    def test_what_no_skill_understands_is_answered_in_its_own_session(self, any_room, home):
        assert any_room.ask("why do cats purr") == ["You said why do cats purr."]
        assert any_room.done() == {"outcome": "answered", "tools": []}
        frames = home.client.speech(since=any_room.since)
        assert {frame.session_id for frame in frames} == {any_room.session}
        assert {frame.context["destination"] for frame in frames} == {"audio"}

    def test_the_question_keeps_its_symbols_and_capitals(self, room, brain):
        room.ask("ask the agent to split $80 and 12% with Ann")
        assert last_message(brain.requests[-1]) == "split $80 and 12% with Ann"

    @pytest.mark.parametrize(
        ("said", "asked"),
        [
            ("Agent, what's $80 minus 15%?", "what's $80 minus 15%"),
            ("-40 in Fahrenheit?", "-40 in Fahrenheit"),
            ("...and twice (3 + 4).", "and twice (3 + 4)"),
        ],
    )
    def test_the_question_keeps_the_signs_at_its_ends(self, room, brain, said, asked):
        room.ask(said)
        assert last_message(brain.requests[-1]) == asked

    def test_a_lead_in_is_dropped_when_the_request_comes_by_fallback(self, room):
        only_fallback = ["ovos-fallback-pipeline-plugin-medium", STAGE_OFF]
        assert room.ask("tell the agent to hum", pipeline=only_fallback) == ["You said hum."]

    def test_the_bare_summons_asks_what_for_and_takes_the_reply(self, any_room):
        any_room.ask("ask the agent")
        assert any_room.hears("what_for")["expect_response"]
        assert any_room.ask("what time is it") == ["You said what time is it."]

    def test_the_prompt_has_the_units_of_the_session(self, room, brain):
        room.ask("how far is the moon", system_unit="imperial")
        assert "imperial" in str(brain.requests[-1]["messages"])

    def test_a_sentence_is_said_while_the_brain_still_writes(self, room, brain):
        more = threading.Event()
        brain.script.append(says("First this. Then", more, " that."))
        assert room.say("recite something").hears()["utterance"] == "First this."
        assert status(room)["turns"] == 1
        more.set()
        room.done()
        assert room.answer == ["First this.", "Then that."]

    def test_a_real_tool_gives_the_result(self, room, brain):
        brain.script.append(calls("evaluate_expression", expression="37*3"))
        assert "111" in " ".join(room.ask("triple thirty seven"))
        assert room.done()["tools"] == ["evaluate_expression"]

    def test_a_refusal_gives_one_spoken_reason_and_one_line_in_the_log(self, room, brain, home):
        brain.script.append([Status(400, "a peculiar complaint")])
        room.ask("have the agent say why dogs bark")
        assert [name for name in room.dialogs if name != "one_moment"] == ["error_server"]
        assert room.done()["outcome"] == "failed"
        assert home.log().count("a peculiar complaint") == 1

    def test_braces_and_bars_from_the_model_are_not_a_template(self, room, brain):
        brain.script.append(says("Pick (tea or juice) for {name}."))
        (said,) = room.ask("what should I drink")
        assert all(word in said for word in ("tea", "juice", "name"))

    def test_a_remote_session_is_offered_no_files_or_shell(self, room, trusted, brain):
        room.ask("list my things")
        trusted.ask("list my things")
        remote, own = ({t["function"]["name"] for t in r["tools"]} for r in brain.requests)
        assert {"read_file", "run_command"} <= own - remote

    def test_slow_turns_hold_up_neither_other_skills_nor_each_other(self, home, brain):
        go = threading.Event()
        brain.respond = lambda body: says(go, f"For {last_message(body)}.")
        rooms = [Room(home) for _ in range(10)]
        for number, room in enumerate(rooms):
            room.say(f"ask the agent riddle {number}")
            eventually(lambda count=number + 1: len(brain.requests) == count)
        assert home.client.ask("what time is it") == TIME
        go.set()
        for number, room in enumerate(rooms):
            room.done()
            assert room.answer == [f"For riddle {number}."]

    def test_tools_are_served_on_the_bus(self, home):
        call = {"name": "evaluate_expression", "kwargs": {"expression": "6*7"}}
        reply = home.client.request("ovos.persona.tools.ovos-math-tools.call", call)
        assert reply.data["result"]["result"] == 42


class TestFollowUps:
    def test_a_follow_up_has_the_history_of_its_session_only(self, any_room, home, brain):
        any_room.ask("how long is the Nile")
        Room(home).ask("who wrote Emma")
        any_room.ask("and in miles")
        assert history(brain.requests[-1]) == [
            ("user", "how long is the Nile"),
            ("assistant", "You said how long is the Nile."),
            ("user", "and in miles"),
        ]

    def test_a_command_still_reaches_its_own_skill(self, any_room, brain):
        any_room.ask("how long is the Nile")
        assert any_room.say("what time is it").hears()["utterance"] == TIME
        assert len(brain.requests) == 1

    def test_only_a_closing_question_listens_and_gets_the_reply(self, any_room, brain):
        brain.script.append(says("Lights? I can do that. Which room?"))
        any_room.ask("make it cosy")
        assert [frame.data["expect_response"] for frame in any_room.speech()] == [
            False,
            False,
            True,
        ]
        assert any_room.ask("what time is it") == ["You said what time is it."]

    def test_start_over_forgets(self, room, brain):
        room.ask("how long is the Nile")
        room.ask("let's start over")
        assert room.dialogs == ["started_over"]
        room.ask("and in miles")
        assert history(brain.requests[-1]) == [("user", "and in miles")]

    def test_a_reply_that_core_offers_by_mistake_goes_back_to_its_skill(self, room, brain):
        data = {"utterances": ["what time is it"], "lang": "en-US", "skill_id": SKILL_ID}
        context = room.client.context(room.session)
        room.client.emit(f"{SKILL_ID}.converse.request", data, context)
        assert room.hears()["utterance"] == TIME
        assert room.speech()[0].context["destination"] == "audio"

    def test_what_can_you_do_comes_from_the_tools_of_that_session(self, room, trusted, brain):
        (remote,), (own,) = room.ask("what can you do"), trusted.ask("ask the agent what it can do")
        assert "calculate" in remote and "files" not in remote
        assert "files" in own and "run commands" in own and "web" not in own
        assert not brain.requests

    def test_how_did_you_get_that_comes_from_the_real_calls(self, room, brain):
        brain.script += [calls("evaluate_expression", expression="37*3"), says("I guessed 112.")]
        room.ask("triple thirty seven")
        (account,) = room.ask("how did you get that")
        assert all(fact in account for fact in ("evaluate expression", "37", "111"))
        assert "112" not in account
        room.ask("who wrote Emma")
        assert "no tool" in room.ask("how do you know that")[0]


class TestStop:
    def test_stop_ends_the_speech_and_the_request(self, any_room, brain):
        brain.script.append(UNFINISHED)
        any_room.say("tell me a tale").hears()
        any_room.stop()
        assert any_room.done()["outcome"] == "stopped"
        eventually(lambda: brain.hangups)
        assert any_room.wait_for(f"{SKILL_ID}.stop.response").data["result"] is True
        assert any_room.answer == []
        any_room.ask("and then")
        assert history(brain.requests[-1])[1] == ("assistant", "Once upon a time. [cut off]")

    @pytest.mark.parametrize("way", ["button", "core's own phrase", "our own phrase"])
    def test_every_way_to_stop_stops(self, room, brain, way):
        brain.script.append(UNFINISHED)
        room.say("tell me a tale").hears()
        if way == "button":
            room.client.emit("mycroft.stop", context=room.client.context(room.session))
        else:
            room.say("stop working on that" if way == "core's own phrase" else "be quiet")
        assert room.done()["outcome"] == "stopped"
        assert len(brain.requests) == 1

    def test_stop_leaves_other_sessions_alone(self, trusted, room, home, brain):
        brain.script += [write(trusted), UNFINISHED, says("Saved.")]
        trusted.say("note rice").hears("confirm")
        room.say("tell me a tale").hears()
        room.stop()
        assert trusted.ask("yes") == ["Saved."]
        assert written(home, trusted)

    def test_an_act_before_a_stop_stays_in_history_and_runs_once(self, trusted, home, brain):
        brain.script += [write(trusted), [HANG]]
        trusted.say("note rice").hears("confirm")
        trusted.say("yes")
        eventually(lambda: len(brain.requests) == 2)
        trusted.stop()
        assert written(home, trusted)
        trusted.ask("and beans")
        assert [role for role, _ in history(brain.requests[-1])].count("tool") == 1
        assert not written(home, trusted)

    def test_a_new_question_replaces_one_whose_tool_is_slow(self, trusted, brain):
        brain.script.append([*text("Checking. "), *calls("run_command", command="sleep 50")])
        assert trusted.say("take a nap").hears()["utterance"] == "Checking."
        trusted.hears("one_moment")
        trusted.say("who wrote Emma").hears()
        eventually(lambda: len(trusted.messages(TURN_DONE)) == 2)
        assert [f.data["outcome"] for f in trusted.messages(TURN_DONE)] == ["stopped", "answered"]
        assert "outcome is unknown" in dict(history(brain.requests[-1]))["tool"]

    def test_a_satellite_that_reports_playback_has_only_what_it_played_kept(self, room, brain):
        brain.script.append(says(*LONG[:3]))
        room.ask("tell me a tale")
        for edge in ("start", "end", "start"):
            context = {"session": {"session_id": room.session}}
            room.client.emit(f"recognizer_loop:audio_output_{edge}", context=context)
            # Core takes messages on several threads, and these carry nothing that orders them.
            status(room)
            time.sleep(0.2)
        room.client.emit("mycroft.stop", context=room.client.context(room.session))
        room.wait_for("mycroft.audio.speech.stop")
        room.ask("and then")
        assert history(brain.requests[-1])[1][1] == f"{PARTS[0]} {PARTS[1]} [cut off]"


class TestConfirmation:
    def test_the_real_arguments_are_said_and_a_yes_runs_the_tool(self, any_room, home, brain):
        brain.script += [[*text("I will only look. "), *write(any_room)], says("Saved.")]
        question = any_room.say("note rice").hears("confirm")
        assert any_room.session in question["utterance"] and question["expect_response"]
        assert not written(home, any_room)
        assert any_room.ask("yes please") == ["Saved."]
        assert written(home, any_room)

    def test_a_new_request_is_served_by_its_own_skill_and_ends_the_question(
        self, any_room, home, brain
    ):
        brain.script.append(write(any_room))
        any_room.say("note rice").hears("confirm")
        assert any_room.say("what time is it").hears()["utterance"] == TIME
        assert any_room.done()["outcome"] == "stopped" and any_room.answer == [TIME]
        assert any_room.ask("yes") == ["You said yes."]
        assert not written(home, any_room)

    @pytest.mark.parametrize("doubts", [[], ["yes but not now"]])
    def test_after_a_no_the_model_is_told(self, trusted, home, brain, doubts):
        brain.script += [write(trusted), says("Left alone.")]
        for words in ("note rice", *doubts):
            trusted.say(words).hears("confirm")
        assert trusted.ask("no") == ["Left alone."]
        assert "did not confirm" in last_message(brain.requests[-1])
        assert not written(home, trusted)

    def test_stop_is_a_no_and_a_later_yes_does_not_revive_it(self, trusted, home, brain):
        brain.script.append(write(trusted))
        trusted.say("note rice").hears("confirm")
        trusted.stop()
        assert trusted.ask("yes") == ["You said yes."]
        assert "not done" in dict(history(brain.requests[-1]))["tool"]
        assert not written(home, trusted)

    def test_a_yes_from_another_session_does_not_count(self, trusted, room, home, brain):
        brain.script.append(write(trusted))
        trusted.say("note rice").hears("confirm")
        assert room.ask("yes") == ["You said yes."]
        assert not written(home, trusted)
        trusted.ask("no")

    def test_a_client_that_forgets_its_session_can_still_confirm(self, trusted, home, brain):
        brain.script += [write(trusted), says("Saved.")]
        trusted.say("note rice").hears("confirm")
        bare = {"session": {"session_id": trusted.session}}
        trusted.client.emit("recognizer_loop:utterance", {"utterances": ["yes"]}, bare)
        trusted.done()
        assert written(home, trusted)

    def test_an_argument_is_never_ssml(self, trusted, brain):
        brain.script.append(calls("write_file", path="<break>.txt", content="x"))
        said = trusted.say("note it").hears("confirm")["utterance"]
        assert "break" in said and not {"<", ">"} & set(said)
        trusted.ask("no")


class TestPauses:
    def test_a_slow_model_gets_one_filler_and_no_other_skill_answers(self, room, brain):
        go = threading.Event()
        brain.script.append(says(go, "Here it is. And", 2.5, " the rest."))
        room.say("ponder this").hears("one_moment")
        go.set()
        room.done()
        assert room.dialogs == ["one_moment", None, None]
        assert SHRUG not in room.answer

    def test_a_long_answer_pauses_and_goes_on_when_asked(self, any_room, brain):
        brain.script.append(says(*LONG))
        assert any_room.say("tell me a tale").hears("offer_more")["expect_response"]
        assert any_room.answer[:-1] == PARTS[:5]
        assert any_room.ask("go on") == PARTS[5:]

    def test_a_declined_rest_is_neither_said_nor_kept_nor_acted_on(self, trusted, home, brain):
        brain.script.append([*text(*LONG), *write(trusted)[:-1], Finish("tool_calls")])
        trusted.say("tell me a tale").hears("offer_more")
        assert trusted.ask("no thanks") == []
        assert trusted.done() == {"outcome": "answered", "tools": []}
        trusted.ask("who wrote it")
        assert history(brain.requests[-1])[1][1] == " ".join([*PARTS[:5], "[cut off]"])


class TestScreen:
    def shown(self, room):
        frames = room.client.messages("gui.value.set", since=room.since)
        return [(f.data["title"], f.data["text"]) for f in frames if f.data["__from"] == SKILL_ID]

    def test_it_shows_the_question_the_tool_and_the_answer_as_plain_text(self, home, brain):
        brain.script += [calls("evaluate_expression", expression="2+3"), says("Five.")]
        room = Room(home, "default")
        room.ask("ask the agent is 2 <b> 3 a sum")
        title = self.shown(room)[-1][0]
        assert "a sum" in title and "<" not in title
        assert (title, "Using evaluate expression…") in self.shown(room)
        assert self.shown(room)[-1][1] == "Five."

    def test_another_room_is_not_shown(self, room):
        room.ask("who wrote Emma")
        assert self.shown(room) == []


class TestUpkeep:
    def census(self, home):
        eventually(lambda: status(home)["turns"] == 0)
        found = home.client.request("neighbour.census").data
        return found["handlers"], sorted(name for name in found["threads"] if "agent" in name)

    def grown(self, home, before):
        handlers, threads = self.census(home)
        more = {topic for topic, count in handlers.items() if count > before[0].get(topic, 0)}
        return more | set(threads) - set(before[1])

    def test_turns_leave_no_handler_or_thread(self, room, home, brain):
        brain.respond = lambda body: says("Which one?")
        before = self.census(home)
        for _ in range(3):
            Room(home).ask("pick one")
            room.ask("pick one")
        eventually(lambda: not self.grown(home, before))

    def test_reloading_ends_the_turn_and_leaves_no_handler_or_thread(self, room, home, brain):
        before = self.census(home)
        brain.script.append(UNFINISHED)
        room.say("tell me a tale").hears()
        for _ in range(3):
            home.client.request("skillmanager.deactivate", {"skill": SKILL_ID})
            threads = home.client.request("neighbour.census").data["threads"]
            assert "agent settings" not in threads and room.done()
            home.client.request("skillmanager.activate", {"skill": SKILL_ID})
        assert [frame.data["outcome"] for frame in room.messages(TURN_DONE)] == ["stopped"]
        eventually(lambda: self.census(home)[1] == before[1])
        assert self.grown(home, before) == set()
        assert Room(home).ask("who wrote Emma") == ["You said who wrote Emma."]

    def test_a_turn_that_outlasts_the_bus_ends_and_the_next_is_answered(self, room, home, brain):
        go = threading.Event()
        brain.script.append(says("Once upon a time. There", go, " was a fox."))
        room.say("tell me a tale").hears()
        home.kill("messagebus")
        go.set()
        home.restart_bus()
        eventually(lambda: status(home)["turns"] == 0)
        assert Room(home).ask("who wrote Emma") == ["You said who wrote Emma."]
