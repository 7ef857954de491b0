"""Far past each limit comes a clear refusal, within a cap on memory and CPU time."""

import gc
import itertools
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from ovos_skill_agent import tool
from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.errors import Reason
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.tools import ToolContext
from support.bench import bench, failure, results, said, tool_messages
from support.capped import MEGABYTES, capped
from support.real import eventually
from support.scripted import Finish, call_delta, calls, last_message, says

pytestmark = pytest.mark.slow

WORDS = "and so on " * 100
ENDLESS = {
    "sentences": ({"content": "It goes on. " * 80}, Reason.TOO_LONG),
    "one word": ({"content": "a" * 1000}, Reason.TOO_LONG),
    "white space": ({"content": " \n" * 500}, Reason.TOO_LONG),
    "reasoning": ({"reasoning_content": WORDS}, Reason.TOO_LONG),
    "think tags": ({"content": f"<think>{WORDS}"}, Reason.TOO_LONG),
    "a call in text": ({"content": '{"name": [' * 100}, Reason.TOO_LONG),
    "a call's arguments": (call_delta("flood", WORDS), Reason.TOO_LONG),
    "one line on the wire": (b"data: " * 10_000, Reason.CUT_OFF),
    "comments on the wire": (b": still here\n\n", Reason.TIMEOUT),
    "nothing": ({"content": ""}, Reason.TIMEOUT),
}


def look(function):
    return tool(function, description="For the test.", acts=False)


def house():
    from support.house import House  # imports OVOS, which the other tests need not wait for

    return House()


def test_the_cap_on_memory_is_real():
    with pytest.raises(AssertionError, match="MemoryError"):
        take_too_much()


@capped
def take_too_much():
    bytearray(MEGABYTES * 10**6)


@capped
def test_of_ten_times_too_many_turns_the_rest_are_refused_and_the_first_are_answered():
    home, extra = house(), 9 * limits.TURNS_AT_ONCE
    home.say("ponder", "a first room")  # or hundreds of turns would wait for the word lists to load
    home.outcomes(1)
    home.messages.clear()
    home.brain.gate.clear()
    home.brain.poll_seconds = 1  # or the wait itself would use up the cap
    for number in range(limits.TURNS_AT_ONCE + extra):
        home.say("ponder", f"room {number}")
    assert home.outcomes(extra) == ["failed"] * extra
    assert home.dialogs.count("error_busy") == extra
    home.brain.gate.set()
    assert home.outcomes(limits.TURNS_AT_ONCE + extra).count("answered") == limits.TURNS_AT_ONCE
    eventually(lambda: threading.active_count() == 1)


@capped
def test_of_twice_the_limit_of_sessions_the_latest_are_remembered():
    home, sessions = house(), [f"room {number}" for number in range(2 * limits.SESSIONS)]
    home.configure(context_ttl=3600)
    for session in sessions:
        home.say("who wrote Emma", session)
        while (turn := home.rooms.turn(session)).ended_at is None:
            turn.wait()
    assert Counter(home.outcomes(len(sessions))) == {"answered": len(sessions)}
    assert list(filter(home.rooms.turn, sessions)) == sessions[-limits.SESSIONS :]


@capped
def test_an_utterance_of_thirty_megabytes_is_refused_and_the_next_is_answered():
    home = house()
    home.say("ask the agent " + "word " * 6_000_000)
    assert home.outcomes(1) == ["failed"] and home.dialogs == ["error_too_long"]
    home.say("who wrote Emma")
    assert home.outcomes(2)[1] == "answered"


@capped
def test_a_conversation_without_end_keeps_and_sends_only_its_latest_turns():
    conversation = Conversation()
    with bench(respond=lambda _: says("Fine.")) as (agent, brain):
        for length in (1, limits.QUESTION_CHARS // 4):
            for number in range(2 * limits.HISTORY_TURNS):
                assert said(agent.ask(f"{number} {'x' * length}", conversation)) == ["Fine."]
            _, *past, _ = [message["content"] for message in brain.requests[-1]["messages"]]
            assert past[-2].startswith(f"{number - 1} ") and past[0][0].isdigit()
            assert len(past) <= 2 * limits.HISTORY_TURNS
            assert sum(map(len, past)) <= limits.HISTORY_CHARS
    assert len(conversation.turns) <= limits.HISTORY_TURNS + 1


@capped
def test_a_reply_without_end_is_given_up_whatever_it_is_made_of():
    def respond(body):
        step, _ = ENDLESS.get(last_message(body), (None, None))
        return itertools.cycle([step, 0.001]) if step else says("Fine.")

    with bench(respond=respond) as (agent, brain):
        for shape, (_, reason) in ENDLESS.items():
            agent.timeout = 60
            assert said(agent.ask("hello")) == ["Fine."]
            agent.timeout = 0.5 if reason is Reason.TIMEOUT else 60
            assert failure(list(agent.ask(shape))).reason is reason, shape
        eventually(lambda: len(brain.hangups) == len(brain.requests) - len(ENDLESS))


@capped
def test_huge_tool_results_are_cut_and_do_not_pile_up_in_the_conversation():
    def flood(number: int) -> dict:
        return {"page": str(number % 10) * 15_000_000}

    conversation = Conversation()
    with bench(tools=[look(flood)]) as (agent, brain):
        for number in range(limits.HISTORY_TURNS):
            brain.script += [calls("flood", number=number), says("Read.")]
            assert said(agent.ask("read it", conversation)) == ["Read."]
            told = tool_messages(brain.requests[-1])[-1]["content"]
            assert "[cut: " in told and len(told) <= agent.profile.result_chars
            gc.collect()


@capped
def test_of_many_calls_in_one_reply_only_the_first_run_and_a_thousand_are_refused():
    def count(number: int) -> int:
        return number

    many = [call_delta("count", f'{{"number": {number}}}', number) for number in range(1000)]
    some = many[: 3 * limits.CALLS_PER_REPLY]
    script = [*many, Finish("tool_calls")], [*some, Finish("tool_calls")], says("Counted.")
    with bench(*script, tools=[look(count)]) as (agent, _):
        assert failure(list(agent.ask("count"))).reason is Reason.TOO_LONG
        events = list(agent.ask("count"))
    assert [result.result for result in results(events)] == list(range(limits.CALLS_PER_REPLY))
    assert said(events) == ["Counted."]


@capped
def test_tools_that_never_return_use_up_neither_threads_nor_turns():
    def stuck() -> None:
        threading.Event().wait()

    def fine() -> str:
        return "fine"

    def respond(body):
        told = tool_messages(body)
        return says(told[0]["content"]) if told else calls(last_message(body))

    tools, at_once = [look(stuck), look(fine)], 4
    with bench(tools=tools, respond=respond, timeout=0.05) as (agent, _):
        with ThreadPoolExecutor(at_once) as pool:
            errors = list(pool.map(lambda _: agent.call("stuck", {}).error, range(20)))
        assert "earlier calls have still not returned" in errors[-1]
        agent.timeout = 60
        with ThreadPoolExecutor(32) as pool:
            asked = ["stuck", "fine"] * (limits.TURNS_AT_ONCE // 2 + 1)
            answers = list(pool.map(lambda name: " ".join(said(agent.ask(name))), asked))
    assert set(answers[1::2]) == {"fine"} and all("not returned" in one for one in answers[::2])
    threads = [thread.name for thread in threading.enumerate()]
    assert threads.count("tool stuck") < limits.ABANDONED_THREADS + at_once


@capped
def test_a_tool_that_reports_progress_for_ever_is_given_up():
    def busy(context: ToolContext) -> None:
        while True:
            context.progress()
            context.cancel.sleep(0.01)

    limits.WORK_SECONDS = 0.2
    with bench(tools=[look(busy)]) as (agent, _):
        assert "no end within" in agent.call("busy", {}).error
    eventually(lambda: "tool busy" not in [thread.name for thread in threading.enumerate()])
