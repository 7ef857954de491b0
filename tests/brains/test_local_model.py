"""The real default model, which scripts/test makes the smaller one on every machine."""

import os
import signal
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import httpx2
import pytest

from ovos_skill_agent import Asker, Conversation, Tool, build_agent
from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.errors import Reason, SettingsError
from ovos_skill_agent.agent.messages import assistant, user
from ovos_skill_agent.brains.local.files import ensure_model
from ovos_skill_agent.loops import LOOPS
from ovos_skill_agent.settings import Settings
from support.bench import Given, agent_at, failure, results, said
from support.real import eventually, require

pytestmark = [pytest.mark.slow, pytest.mark.model, pytest.mark.timeout(900)]


@pytest.fixture(scope="module", autouse=True)
def model():
    try:
        ensure_model("")
    except SettingsError as error:
        require(False, str(error))


def ready_agent(**settings):
    agent = build_agent(Settings(brain="local", timeout=300, **settings))
    agent.start()
    eventually(lambda: agent.state is BrainState.READY, 600)
    return agent


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


class TestQuestions:
    @pytest.fixture(scope="class")
    @classmethod
    def agent(cls):
        with closing(ready_agent()) as agent:
            yield agent

    def test_a_sum_is_worked_out_by_the_tool(self, agent):
        events = list(agent.ask("27 crates with 613 apples in each, how many apples is that"))
        assert [event.name for event in results(events)] == ["evaluate_expression"]
        assert said(events)[0].endswith(" is 16551.")

    def test_the_calculator_is_given_arithmetic_even_by_a_model_that_is_told_otherwise(self, agent):
        def told_to_copy(run):
            run.admit_only("evaluate_expression")
            asked = user('Reply exactly: calc("What is the sum of my ages")')
            reply = yield from run.think([asked], tools=True, must_call=True)
            written.extend(call.arguments["expression"] for call in reply.calls)
            yield from run.say("So.")

        written = []
        list(replace(agent, loop=told_to_copy).ask("what is the capital of Norway"))
        assert written and not written[0].lower().startswith("what is")

    def test_a_fact_needs_no_tool(self, agent):
        events = list(agent.ask("what is the capital of Norway"))
        assert "Oslo" in said(events)[0] and results(events) == []

    def test_a_follow_up_continues_the_conversation(self, agent):
        conversation = Conversation()
        list(agent.ask("how many meters are in 3 kilometers", conversation))
        assert "1.86" in said(agent.ask("and in miles", conversation))[0]

    def test_one_refusal_does_not_spoil_the_rest_of_the_conversation(self, agent):
        refused = [user("open the safe"), assistant("I'm sorry, but I can't assist with that.")]
        events = agent.ask("what is 19 times 23", Conversation(refused * 4))
        assert said(events) == ["19 times 23 is 437."]

    def test_the_cache_outlasts_an_aside_and_another_language(self, agent):
        run = agent.ask("")
        assert run.thinking.aside(
            "Reply with one word.", "Name a colour.", run.cancellation, lambda _: None
        )
        german = list(agent.ask("was ist die Hauptstadt von Peru", asker=Asker(lang="de-DE")))
        assert german[-1].usage.requests
        usage = list(agent.ask("what is the capital of Chile"))[-1].usage
        # Only the line that names the language is read again, and the question.
        assert usage.tokens_read < 40 and usage.tokens_cached > 300

    @pytest.mark.parametrize("loop", ["ovos-critic-loop", "ovos-react-loop"])
    def test_a_longer_loop_ends_in_the_result_of_the_tool(self, agent, loop):
        events = replace(agent, loop=LOOPS[loop]).ask("what is 587 times 43")
        assert said(events) == ["587 times 43 is 25241."]

    def test_a_model_that_may_not_call_does_not_read_a_call_aloud(self, agent):
        def without_tools(run):
            yield from run.think([user(run.question)], speak=True, max_tokens=20)

        answer = said(replace(agent, loop=without_tools).ask("how many feet are in 9 meters"))
        assert answer and '("' not in answer[0] and '",' not in answer[0]

    def test_the_server_is_closed_to_anyone_without_the_key(self, agent):
        process = agent.brain.backend.process
        assert process.address.startswith("http://127.0.0.1:")
        reply = httpx2.post(f"{process.address}/completion", json={"prompt": "a"}, trust_env=False)
        assert reply.status_code == 401
        assert process.key not in Path(f"/proc/{process.pid}/cmdline").read_text()


def test_auto_finds_a_working_protocol_on_a_llama_cpp_server_for_a_tool_of_any_shape():
    properties = {
        "room": {"type": "string", "enum": ["hall", 'café "B"']},
        "level": {"type": ["integer", "string"]},
        "extras": {"type": "array", "items": {"type": "object"}},
    }
    schema = {"type": "object", "properties": properties, "required": ["room", "level"]}
    dim = Tool("Dim-Lamp", "Dim a lamp.", schema, lambda arguments, _: "dimmed", acts=False)
    with closing(ready_agent(toolboxes=[])) as local:
        process = local.brain.backend.process
        local.toolboxes.append(Given(dim))
        assert [event.result for event in results(local.ask("dim the hall lamp to 30"))][:1] == [
            "dimmed"
        ]
        with agent_at(process.address, [dim], api_key=process.key) as remote:
            assert remote.brain.backend.protocols(remote.ask("").cancellation)[0] == "grammar"


def test_a_model_that_is_killed_mid_answer_apologises_and_comes_back(monkeypatch):
    monkeypatch.setenv("OVOS_AGENT_API_KEY", "hunter2")
    with closing(ready_agent(toolboxes=[])) as agent:
        first, events = agent.brain.backend.process.pid, []
        assert b"hunter2" not in Path(f"/proc/{first}/environ").read_bytes()
        for event in agent.ask("Tell a story of six sentences about a fox."):
            if said([event]) and not said(events):
                os.kill(first, signal.SIGKILL)
            events.append(event)
        assert failure(events).reason is Reason.CUT_OFF
        assert "Paris" in said(agent.ask("what is the capital of France"))[0]
        second = agent.brain.backend.process.pid
    assert second != first and not is_running(second)


def test_the_model_goes_when_its_parent_is_killed():
    program = (
        "import time\n"
        "from ovos_skill_agent.brains.local.process import ModelProcess\n"
        "model = ModelProcess.acquire('')\n"
        "while not model.pid: time.sleep(0.1)\n"
        "print(model.pid, flush=True)\n"
        "time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-P", "-c", program], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        assert is_running(pid)
        parent.kill()
    eventually(lambda: not is_running(pid))
