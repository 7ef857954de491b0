"""Every loop, through the real HTTP client, under each tool-call protocol."""

import json
import threading
from contextlib import ExitStack

import pytest

from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.agent.events import Done, Failed, Sentence, ToolResult
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.tools import Asker, Toolbox
from ovos_skill_agent.assemble import build_agent
from ovos_skill_agent.loops import LOOPS, build_loop
from ovos_skill_agent.loops.plan_execute import read_plan
from ovos_skill_agent.settings import parse_settings
from support.real import eventually
from support.scripted import HANG, ScriptedBrain, says

NATIVE, REACT, PLAN, REFLEXION, SELF_ASK, CHAIN, CRITIC, TREE = LOOPS
QUESTION = "How full are the barrels?"
ANSWER = ["They hold 83 litres.", "That is plenty."]
FINAL = says(" ".join(ANSWER))


def action(name, **arguments):
    return says(f"Action: {name}\nAction Input: {json.dumps(arguments)}")


GAUGE = action("gauge", barrel="north")
# What a model that follows each method writes before its final answer.
WORKINGS = {
    NATIVE: [GAUGE],
    REACT: [says('Thought: look.\nAction: gauge\nAction Input: {"barrel": "north"}')],
    PLAN: [says("1. Read the gauge.\n2. Weigh it up."), GAUGE, says("It is 83."), says("Much.")],
    REFLEXION: [says("Ten."), says("no"), says("Use the gauge."), GAUGE, says("83."), says("yes")],
    SELF_ASK: [says("no"), says("What does the gauge show?"), GAUGE, says("83."), says("yes")],
    CHAIN: [],
    CRITIC: [says("Ten."), GAUGE, says("It shows 83."), says("no"), says("83."), says("Still 83.")],
    TREE: [says("Guess."), says("wrong"), says("Read the gauge."), says("solved"), GAUGE],
}
LEAD_IN = {REACT: "Thought: known.\nFINAL_ANSWER: ", CHAIN: "Thought: 80 and 3.\nFINAL_ANSWER: "}

every_loop = pytest.mark.parametrize("loop", LOOPS)
every_protocol = pytest.mark.parametrize("protocol", ["native", "constrained", "text"])


class Garden(Toolbox):
    id = "garden"

    def __init__(self):
        self.watered = []

    def tools(self):
        def gauge(barrel: str) -> int:
            """Read a rain barrel's level."""
            return 83

        def water(bed: str) -> str:
            """Water a bed."""
            self.watered.append(bed)
            return "soaked"

        return [tool(gauge, acts=False), tool(water, acts=True)]


@pytest.fixture
def start():
    with ExitStack() as stack:

        def start(loop, *script, protocol="native", respond=None, keys=None, **more):
            brain = stack.enter_context(ScriptedBrain(*script, respond=respond))
            raw = {"api_url": brain.url, "loop": loop, "tool_calling": protocol, "toolboxes": []}
            settings, problems = parse_settings(raw | {loop: keys or {}} | more)
            agent = build_agent(settings)
            stack.callback(agent.close)
            assert not problems + agent.problems
            agent.toolboxes = [Garden()]
            return agent, brain

        yield start


def spoken(events):
    events = list(events)
    assert not [event for event in events if isinstance(event, Failed)]
    return [event.text for event in events if isinstance(event, Sentence)]


def sent(request):
    return "\n".join(message["content"] or "" for message in request["messages"])


def script_of(loop):
    return [*WORKINGS[loop], says(LEAD_IN.get(loop, "") + " ".join(ANSWER))]


@every_loop
@every_protocol
def test_only_the_final_answer_is_spoken_and_it_comes_from_the_tool(start, loop, protocol):
    agent, brain = start(loop, *script_of(loop), protocol=protocol)
    events = list(agent.ask(QUESTION))
    assert spoken(events) == ANSWER
    assert len(brain.requests) == len(script_of(loop))
    results = [event.result for event in events if isinstance(event, ToolResult)]
    assert results == ([] if loop == CHAIN else [83])
    assert loop == CHAIN or "83" in sent(brain.requests[-1])


@every_loop
@every_protocol
def test_every_request_has_the_history_language_and_system_prompt(start, loop, protocol):
    script = script_of(loop) * 2
    agent, brain = start(loop, *script, protocol=protocol, system_prompt="Be like a gardener.")
    conversation, asker = Conversation(), Asker(lang="nl-NL")
    assert spoken(agent.ask("Did it rain in Utrecht?", conversation, asker)) == ANSWER
    assert spoken(agent.ask(QUESTION, conversation, asker)) == ANSWER
    for request in brain.requests[len(script) // 2 :]:
        for part in ("Utrecht", ANSWER[1], "Dutch", "Be like a gardener.", QUESTION):
            assert part in sent(request)


@every_loop
@every_protocol
def test_the_first_sentence_comes_while_the_model_still_writes(start, loop, protocol):
    heard = threading.Event()
    final = says(f"{LEAD_IN.get(loop, '')}{ANSWER[0]} That is", heard, " plenty.")
    agent, _ = start(loop, *WORKINGS[loop], final, protocol=protocol, timeout=10)
    sentences = []
    for event in agent.ask(QUESTION):
        if isinstance(event, Sentence):
            sentences.append(event.text)
            heard.set()
    assert sentences == ANSWER


@every_loop
@every_protocol
def test_a_stop_ends_the_request_and_makes_no_other(start, loop, protocol):
    before = WORKINGS[loop][:1]
    agent, brain = start(loop, *before, [HANG], protocol=protocol)
    run = agent.ask(QUESTION)
    events = []
    worker = threading.Thread(target=lambda: events.extend(run))
    worker.start()
    eventually(lambda: len(brain.requests) > len(before))
    run.cancel()
    worker.join(20)
    assert spoken(events) == []
    assert isinstance(events[-1], Done) and events[-1].stopped
    eventually(lambda: brain.hangups)
    assert len(brain.requests) == len(before) + 1


@every_loop
@every_protocol
def test_a_model_that_ignores_the_format_still_gives_an_answer(start, loop, protocol):
    agent, _ = start(loop, respond=lambda _: FINAL, protocol=protocol)
    assert spoken(agent.ask(QUESTION)) == ANSWER


@pytest.mark.parametrize("loop", [NATIVE, REACT])
@every_protocol
def test_max_iterations_ends_the_calls_with_one_request_for_an_answer(start, loop, protocol):
    script = [action("gauge", barrel="north"), action("gauge", barrel="south"), FINAL]
    agent, brain = start(loop, *script, protocol=protocol, max_iterations=2)
    assert spoken(agent.ask(QUESTION)) == ANSWER
    assert ["No more tools" in sent(request) for request in brain.requests] == [False, False, True]


@every_protocol
def test_a_plan_is_cut_to_max_steps_and_a_step_to_max_step_iterations(start, protocol):
    plan = says("1. Look north.\n2. Look south.\n3. Look east.")
    steps = [GAUGE, says("83."), action("gauge", barrel="south"), says("83.")]
    keys = {"max_steps": "2", "max_step_iterations": 1}
    agent, brain = start(PLAN, plan, *steps, FINAL, protocol=protocol, keys=keys)
    assert spoken(agent.ask(QUESTION)) == ANSWER
    limited = ["No more tools" in sent(request) for request in brain.requests]
    assert limited == [False, False, True, False, True, False]
    assert "Do step 3" not in sent(brain.requests[-1])


@pytest.mark.parametrize(
    "plan",
    [
        "1. Halve 2. \n2. Add 3.5",
        "Here is the plan:\n\n**Step 1:** Halve 2.\n**Step 2:** Add 3.5\n\nShall I begin?",
        "1) Halve 2. 2) Add 3.5",
        "- Halve 2.\n- Add 3.5",
    ],
)
def test_plans_are_read_however_they_are_laid_out(plan):
    assert read_plan(plan) == ["Halve 2.", "Add 3.5"]


def test_the_last_result_is_said_when_the_final_reply_is_empty(start):
    script = [says("1. Look.\n2. Tell."), says("Looked."), says("It is full.")]
    agent, _ = start(PLAN, *script, respond=lambda _: says(""))
    assert spoken(agent.ask(QUESTION)) == ["It is full."]


@every_protocol
def test_reflexion_does_not_repeat_a_finished_action(start, protocol):
    water = action("water", bed="roses")
    first = [water, says("Watered."), says("No."), says("Name the bed.")]
    agent, brain = start(
        REFLEXION, *first, water, says("Roses."), says("yes"), FINAL, protocol=protocol
    )
    asked = []
    run = agent.ask("Water the roses", approve=lambda approval: asked.append(approval) or True)
    assert spoken(run) == ANSWER
    assert agent.toolboxes[0].watered == ["roses"]
    assert len(asked) == 1
    second_try = sent(brain.requests[len(first)])
    assert "Name the bed." in second_try and "soaked" in second_try
    assert "Watered." not in second_try


@every_protocol
def test_reflexion_speaks_the_try_after_its_last_reflection(start, protocol):
    failed = [says("Ten."), says("no"), says("Try harder.")]
    keys = {"max_reflections": 2}
    agent, brain = start(REFLEXION, *failed * 2, FINAL, protocol=protocol, keys=keys)
    assert spoken(agent.ask(QUESTION)) == ANSWER
    assert len(brain.requests) == 7


@every_protocol
def test_self_ask_stops_at_max_follow_ups(start, protocol):
    script = [says("no"), says("How deep? I guess a metre."), says("Deep."), FINAL]
    agent, brain = start(SELF_ASK, *script, protocol=protocol, keys={"max_follow_ups": 1})
    assert spoken(agent.ask(QUESTION)) == ANSWER
    assert brain.requests[2]["messages"][-1]["content"].endswith("How deep?")


def test_self_ask_stops_when_it_asks_the_same_again(start):
    again = [says("no"), says("How deep?")]
    agent, _ = start(SELF_ASK, *again, says("Deep."), *again, FINAL)
    assert spoken(agent.ask(QUESTION)) == ANSWER


@every_protocol
def test_critic_checks_no_more_than_max_critique_rounds(start, protocol):
    script = [says("Ten."), GAUGE, says("It shows 83."), FINAL]
    agent, _ = start(CRITIC, *script, protocol=protocol, keys={"max_critique_rounds": 1})
    assert spoken(agent.ask(QUESTION)) == ANSWER


def test_critic_does_not_revise_a_draft_that_the_check_bears_out(start):
    agent, _ = start(
        CRITIC, says("83."), GAUGE, says("It shows 83."), says("**Yes**, it does."), FINAL
    )
    assert spoken(agent.ask(QUESTION)) == ANSWER


@every_protocol
def test_the_tree_keeps_the_best_branches_down_to_max_depth(start, protocol):
    scored = {"Acorn.": "unsure", "Birch.": "promising", "Cedar.": "promising", "Daisy.": "wrong"}
    script = [says(reply) for pair in scored.items() for reply in pair]
    keys = {"n_branches": 2, "beam_width": 1, "max_depth": 2}
    agent, brain = start(TREE, *script, FINAL, protocol=protocol, keys=keys)
    assert spoken(agent.ask(QUESTION)) == ANSWER
    assert [thought for thought in scored if thought in sent(brain.requests[-1])] == [
        "Birch.",
        "Cedar.",
    ]
    assert brain.requests[0]["temperature"] > brain.requests[1]["temperature"]


def test_the_widest_tree_still_ends_in_an_answer(start):
    def respond(body):
        return FINAL if "final answer" in sent(body) else says(f"Idea {len(brain.requests)}.")

    keys = {"n_branches": 100, "beam_width": 100, "max_depth": 100}
    agent, brain = start(TREE, respond=respond, keys=keys)
    assert spoken(agent.ask(QUESTION)) == ANSWER


def test_chain_of_thought_asks_for_the_conclusion_that_the_model_left_out(start):
    def respond(body):
        return FINAL if "Now give" in sent(body) else says("Thought: 80 and 3.")

    agent, _ = start(CHAIN, respond=respond)
    assert spoken(agent.ask(QUESTION)) == ANSWER


@pytest.mark.parametrize(
    ("loop", "key"),
    [
        (PLAN, "max_steps"),
        (REFLEXION, "max_reflections"),
        (SELF_ASK, "max_follow_ups"),
        (CRITIC, "max_critique_rounds"),
        (TREE, "n_branches"),
        (TREE, "beam_width"),
        (TREE, "max_depth"),
    ],
)
def test_a_limit_of_zero_still_answers_and_a_word_is_refused_by_key(start, loop, key):
    agent, _ = start(loop, respond=lambda _: FINAL, keys={key: 0})
    assert spoken(agent.ask(QUESTION)) == ANSWER
    with pytest.raises(SettingsError, match=f"{loop}.{key}.*whole number"):
        build_loop(loop, {key: "many"})
