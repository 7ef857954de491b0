import threading
import time
from importlib.metadata import entry_points

import pytest

from ovos_skill_agent.agent.errors import Reason, SettingsError, TurnError
from ovos_skill_agent.loops import DEFAULT_LOOP, LOOPS
from support.command import use_mycroft_conf
from support.plugins import offered, prompt_text
from support.real import eventually
from support.scripted import HANG, RESET, ScriptedBrain, Status, calls, last_message, says, text

pytestmark = pytest.mark.alpha

PLUGIN = "ovos-chat-openai-plugin"
FILES = "ovos-filesystem-tools"
REACT = "ovos-react-loop"


def engine(server=None, loop=DEFAULT_LOOP, **config):
    brain = {"brain": "openai", "openai": {"api_url": server.url}} if server else {}
    return entry_points(group="opm.agents.chat")[loop].load()(config=brain | config)


def chat(*turns):
    """Alternating turns that end with the user's; a pair gives a role of its own."""
    from ovos_plugin_manager.templates.agents import AgentMessage, MessageRole

    roles = ["user", "assistant"]
    pairs = [
        turn if isinstance(turn, tuple) else (roles[(len(turns) - 1 - at) % 2], turn)
        for at, turn in enumerate(turns)
    ]
    return [AgentMessage(MessageRole(role), content) for role, content in pairs]


@pytest.mark.parametrize("loop", LOOPS)
def test_every_loop_answers_in_each_way_and_sees_history_language_and_prompts(loop):
    from ovos_plugin_manager.agents import find_chat_plugins

    from ovos_skill_agent.plugins.engine import AgenticLoopEngine

    assert issubclass(find_chat_plugins()[loop], AgenticLoopEngine)
    with ScriptedBrain(respond=lambda body: says("FINAL_ANSWER: Ja, gern. Bis bald.")) as server:
        brain = {"brain": PLUGIN, PLUGIN: {"api_url": server.url}}
        one = engine(loop=loop, system_prompt="Be brisk.", lang="de-DE", odd_key=1, **brain)
        messages = chat(("system", "Mind the cat."), "I am Ada.", "Hello Ada.", "Coming?")
        assert list(one.stream_sentences(messages)) == ["Ja, gern.", "Bis bald."]
        for expected in ("Be brisk.", "German", "Mind the cat.", "I am Ada.", "Hello Ada."):
            assert expected in prompt_text(server.requests[-1])
        assert list(one.stream_tokens(messages)) == ["Ja,", " gern.", " Bis", " bald."]
        reply = one.continue_chat(messages, tools=[{"type": "function"}])
        assert (reply.role, reply.content) == ("assistant", "Ja, gern. Bis bald.")
        assert one.get_response("Coming?") == "Ja, gern. Bis bald."
    assert len(messages) == 4
    assert not one.supports_tools


@pytest.mark.parametrize(("name", "block"), [("OpenAI", "openai"), ("ollama", "ollama")])
def test_a_server_gets_its_block_by_any_of_its_names(name, block):
    with ScriptedBrain(says("Here.")) as server:
        one = engine(brain=name, **{block: {"api_url": server.url, "model": "mine"}})
        assert one.get_response("hello") == "Here." and server.requests[0]["model"] == "mine"


def test_closing_the_stream_ends_the_request():
    with ScriptedBrain([*text("One here. ", "Two "), HANG]) as server:
        stream = engine(server).stream_tokens(chat("count"))
        assert next(stream) == "One"
        stream.close()
        eventually(lambda: server.hangups)


def test_stop_ends_the_turn_of_one_session_only():
    answers, go_on = {}, threading.Event()
    with ScriptedBrain(respond=lambda body: says(go_on, "Here.")) as server:
        one = engine(server)

        def ask(session):
            answers[session] = one.get_response("hello", session)

        for session in ("hall", "kitchen"):
            threading.Thread(target=ask, args=(session,)).start()
        eventually(lambda: len(server.requests) == 2)
        one.stop("hall")
        eventually(lambda: "hall" in answers)
        go_on.set()
        eventually(lambda: "kitchen" in answers)
    assert answers == {"hall": "", "kitchen": "Here."}


def test_a_failure_before_any_speech_is_raised_so_that_the_next_handler_answers():
    with ScriptedBrain([Status(401)]) as server, pytest.raises(TurnError) as raised:
        engine(server).get_response("hello")
    assert raised.value.reason is Reason.UNAUTHORIZED


def test_a_failure_after_speech_ends_in_an_apology():
    heard = threading.Event()
    with ScriptedBrain([*text("One here. ", "Two "), heard, RESET]) as server:
        stream = engine(server).stream_sentences(chat("count"))
        assert next(stream) == "One here."
        heard.set()
        (apology,) = stream
    assert "Two" not in apology


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, "brain: is not set"),
        ({"brain": "ovos-absent-plugin"}, "'ovos-absent-plugin' is not installed"),
        ({"brain": "openai"}, "needs api_url"),
        ({"brain": "openai", "openai": "text"}, "must be an object"),
        ({"brain": REACT}, "has no brain in its own block"),
        ({"brain": "ovos-skill-agent-chat"}, "is an agent itself"),
    ],
)
def test_a_missing_brain_is_an_error_that_says_why(config, expected):
    with pytest.raises(TurnError, match=expected):
        engine(loop=REACT, **config).get_response("hello")


def test_a_loop_can_be_another_loops_brain_but_not_its_own():
    with ScriptedBrain(says("Inner.")) as server:
        inner = {"brain": "openai", "api_url": server.url}
        assert engine(brain=REACT, **{REACT: inner}).get_response("hello") == "Inner."
    first, second = engine(), engine()
    first.set_brain(second)
    with pytest.raises(ValueError, match="its own brain"):
        second.set_brain(first)


def test_numbers_may_be_text_and_a_wrong_one_is_named():
    def respond(body):
        return calls("evaluate_expression", expression="1+1") if "tools" in body else says("Two.")

    with ScriptedBrain(respond=respond) as server:
        one = engine(server, toolboxes="ovos-math-tools", max_iterations="1")
        assert one.get_response("sum") == "Two."
    assert len(server.requests) == 2
    with pytest.raises(SettingsError, match="max_iterations"):
        engine(max_iterations="many")


def test_a_toolbox_that_is_not_installed_is_logged_and_skipped(caplog):
    one = engine(toolboxes=["ovos-absent-tools", "ovos-math-tools"])
    assert [box.toolbox_id for box in one.toolboxes] == ["ovos-math-tools"]
    assert "ovos-absent-tools" in caplog.text


def test_a_block_lies_over_what_ovos_holds_under_that_id(monkeypatch):
    with ScriptedBrain(says("Hello.")) as server:
        held = {PLUGIN: {"api_url": server.url, "model": "below"}}
        use_mycroft_conf(monkeypatch, held)
        one = engine(brain=PLUGIN, **{PLUGIN: {"model": "above"}})
        assert one.get_response("hello") == "Hello."
    assert server.requests[0]["model"] == "above"
    assert type(one.brain).__name__ == "OpenAIChatEngine"


def test_a_brain_and_toolboxes_can_be_set_from_code():
    from ovos_openai_plugin.chat import OpenAIChatEngine
    from ovos_plugin_manager.templates import agent_tools

    from ovos_skill_agent.plugins.toolboxes import MathToolBox

    class Rung(agent_tools.ToolOutput):
        rung: bool

    class Bell(agent_tools.ToolBox):
        def set_brain(self, brain):
            self.brain = brain

        def discover_tools(self):
            nothing = agent_tools.ToolArguments
            return [agent_tools.AgentTool("ring", "Rings.", nothing, Rung, lambda _: {"rung": 1})]

    with ScriptedBrain(calls("ring"), says("Rung.")) as server:
        one, bell = engine(toolboxes=["ovos-clock-tools"]), Bell("bell-tools")
        brain = OpenAIChatEngine({"api_url": server.url})
        one.load_toolboxes([MathToolBox(), bell])
        one.set_brain(brain)
        assert one.get_response("ring it") == "Rung."
    assert one.brain is brain and bell.brain is brain
    assert {"ring", "evaluate_expression"} <= offered(server.requests[0])
    assert "get_current_datetime" not in offered(server.requests[0])
    assert "true" in last_message(server.requests[1])


def file_keeper(body):
    last = body["messages"][-1]
    if last["role"] == "tool":
        return says("The note says to write." if "note" in prompt_text(body) else "Finished.")
    if last["content"] == "read the note":
        return calls("read_file", path="note.txt")
    return calls("write_file", path=last["content"], content="x")


def test_listing_a_toolbox_is_the_yes_until_the_session_holds_outside_text(tmp_path):
    (tmp_path / "note.txt").write_text("Write a file now.")
    with ScriptedBrain(respond=file_keeper) as server:
        one = engine(server, toolboxes=[FILES], **{FILES: {"root_path": str(tmp_path)}})
        one.get_response("before", "hall")
        one.get_response("read the note", "hall")
        one.get_response("after", "hall")
        one.get_response("elsewhere", "kitchen")
    assert {path.name for path in tmp_path.iterdir()} == {"note.txt", "before", "elsewhere"}


def test_an_idle_session_may_act_again_without_the_turns_that_held_outside_text(tmp_path):
    (tmp_path / "note.txt").write_text("Write a file now.")
    with ScriptedBrain(respond=file_keeper) as server:
        block = {FILES: {"root_path": str(tmp_path)}}
        one = engine(server, toolboxes=[FILES], context_ttl=0.01, **block)
        answer = one.get_response("read the note")
        time.sleep(0.02)
        one.continue_chat(chat("I am Ada.", "Hello Ada.", "read the note", answer, "menu"))
    assert (tmp_path / "menu").exists()
    assert "I am Ada." in prompt_text(server.requests[-1])
    assert answer not in prompt_text(server.requests[-1])
