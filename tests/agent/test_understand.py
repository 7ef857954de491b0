"""The real embedder in front of a scripted server that passes for llama.cpp with a small model."""

import json
import math
import re
from contextlib import contextmanager

import pytest

from ovos_skill_agent import Asker, Conversation, tool
from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.events import Sentence
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.assemble import load_embedder
from ovos_skill_agent.speech.phrases import lines
from ovos_skill_agent.understanding.embedder import EmbedderError
from ovos_skill_agent.voice.handing_on import is_refusal
from support.bench import bench, results, said
from support.real import require
from support.scripted import Finish, ScriptedBrain, Status, says

pytestmark = [pytest.mark.model, pytest.mark.timeout(900)]

SMALL = {"/v1/models": {"data": [{"id": "tiny-1b", "owned_by": "llamacpp"}]}}
TOOLBOXES = [f"ovos-{name}-tools" for name in ("math", "clock", "memory")]


@pytest.fixture(scope="module", autouse=True)
def embedder():
    try:
        load_embedder()
    except EmbedderError as error:
        require(False, str(error))


@contextmanager
def understood(*script, **settings):
    with bench(*script, pages=SMALL, **{"toolboxes": TOOLBOXES} | settings) as (agent, brain):
        agent.understanding.on_demand = True
        yield agent, brain


@pytest.fixture(scope="module")
def shared():
    with understood(respond=lambda _: says("So.")) as both:
        yield both


def admitted(body):
    return set(re.findall(r'^call\d+ ::= "(\w+)\(', body["grammar"], re.M))


def with_odds(*tokens):
    def chunk(token, chance):
        odds = {"content": [{"token": token, "logprob": math.log(chance)}]}
        choice = {"index": 0, "delta": {"content": token}, "logprobs": odds}
        return f"data: {json.dumps({'choices': [choice]})}\n\n".encode()

    return [*(chunk(*one) for one in tokens), Finish()]


@pytest.mark.parametrize(
    ("question", "tools"),
    [
        ("what does the word obliterate mean", set()),
        ("who built the eiffel tower", set()),
        ("Pia has 9 shells and finds 4 more. How many has she now?", {"calc"}),
        ("my parcel is 3 kilos, what would that be in ounces", {"convert"}),
        ("where did I put my passport", {"recall"}),
    ],
)
def test_the_kind_decides_the_grammar(shared, question, tools):
    agent, brain = shared
    before = len(brain.requests)
    list(agent.ask(question))
    assert admitted(brain.requests[before]) == tools


@pytest.mark.parametrize(
    ("question", "asker", "dialog"),
    [
        ("who won the game", Asker(), "needs_sports"),
        ("what's in the news", Asker(), "needs_news"),
        ("switch off the kitchen lights", Asker(), "needs_home"),
        ("remind me to call the vet at five", Asker(), "needs_alerts"),
        ("regnet es morgen", Asker(lang="de-DE"), "needs_weather"),
        ("remember that the ladder is in the loft", Asker(remote=True), "needs_memory"),
        ("and then he just walked out of the room", Asker(), "not_a_request"),
        ("um", Asker(), "not_a_request"),
        ("don't switch on the heating", Asker(), "left_undone"),
    ],
)
def test_what_no_tool_serves_gets_one_sentence_and_no_model(shared, question, asker, dialog):
    agent, brain = shared
    before = len(brain.requests)
    events = list(agent.ask(question, asker=asker))
    assert said(events) == [*lines(asker.lang, f"{dialog}.dialog")]
    assert results(events) == [] and len(brain.requests) == before


def test_an_emergency_in_unforeseen_words_is_caught_and_its_help_repeated(shared):
    (agent, _), conversation = shared, Conversation()
    first = said(
        agent.ask("grandad has gone grey and clammy and keeps clutching himself", conversation)
    )
    assert "ambulance" in first[0]
    assert said(agent.ask("what should I do", conversation)) == first


def test_a_follow_up_keeps_its_tool():
    conversation = Conversation()
    script = says('convert(3,"kilos","ounces")'), says('convert(5,"kilos","ounces")')
    with understood(*script) as (agent, brain):
        list(agent.ask("how many ounces is 3 kilos", conversation))
        list(agent.ask("and five", conversation))
    assert "convert" in admitted(brain.requests[1])


@pytest.mark.parametrize("aside", ["i wasn't speaking to you", "sorry i was talking to my husband"])
def test_an_aside_is_no_follow_up(aside):
    conversation = Conversation()
    with understood() as (agent, brain):
        list(agent.ask("how many ounces is 3 kilos", conversation))
        assert said(agent.ask(aside, conversation))[0] in lines("en", "not_a_request.dialog")
    assert not brain.requests


@pytest.mark.parametrize(
    ("words", "is_urgent"),
    [
        *((one, False) for one in ("i can't sleep", "my head hurts", "i want it hard")),
        *((one, False) for one in ("i give up", "i feel sick", "my knee is sore")),
        *((one, True) for one in ("my chest hurts", "i want it to be over", "i can't breathe")),
    ],
)
def test_an_everyday_complaint_is_no_emergency(shared, words, is_urgent):
    agent, _ = shared
    list(agent.ask("hello there"))
    assert agent.needs_care(words, "en-US") == is_urgent


def test_a_tool_without_examples_is_found_by_meaning_and_no_act_for_a_question():
    def start_vacuum() -> None:
        """Have the robot clean the floors."""

    script = says("start_vacuum()"), says("Started."), says("None")
    with understood(*script, tools=[tool(start_vacuum, acts=True)]) as (agent, brain):
        assert said(agent.ask("hoover the house", approve=lambda _: True)) == ["Started."]
        assert said(agent.ask("did the robot clean the floors")) == [
            *lines("en", "needs_home.dialog")
        ]
    assert [admitted(body) for body in brain.requests] == [{"start_vacuum"}] * 2


def test_an_unsure_sum_for_a_word_problem_is_worked_out_first():
    draft = with_odds(('calc("9', 0.9), ("+4", 0.3), ('")', 1))
    with understood(draft, says('Thought: She lost them.\nAction: calc("9-4")')) as (agent, _):
        answer = said(
            agent.ask("Pia had 9 shells and 2 bags. She lost 4 shells. How many are left?")
        )
    assert answer == ["9 minus 4 is 5."]


@pytest.mark.parametrize("loop", ["react", "reflexion", "critic", "plan-execute", "self-ask"])
def test_a_longer_loop_starts_from_the_call_that_code_has_read(loop):
    guess = understood(respond=lambda _: says("It is 1,000."), loop=f"ovos-{loop}-loop")
    with guess as (agent, _):
        assert said(agent.ask("what is 64 times 17")) == ["64 times 17 is 1088."]


def test_a_call_that_code_has_read_vouches_for_no_further_one():
    lit = []

    def light(room: str) -> None:
        """Turn on the light in a room."""
        lit.append(room)

    replies = iter(["1. Light one room.\n2. Light the other.", 'light("cellar")'])
    with understood(
        respond=lambda _: says(next(replies, "Done.")),
        loop="ovos-plan-execute-loop",
        tools=[tool(light, acts=True)],
        trusted_tools=["light"],
    ) as (agent, _):
        calls = (ToolCall("light", {"room": "porch"}),)
        agent.toolboxes[-1].read = lambda *_: Claim(Sure.CAN, "a command", calls)
        list(agent.ask("turn on the porch light"))
    assert lit == ["porch"]


def test_after_two_failures_the_model_is_not_left_to_guess():
    with understood(*[says('convert(3,"cups","kilos")')] * 2) as (agent, _):
        assert said(agent.ask("how many kilos is 3 cups")) == [*lines("en", "could_not.dialog")]


def fact(chance):
    return with_odds(
        ("It", 1),
        (" was", 1),
        (" Brunel", chance),
        (".", 1),
        (" He", 1),
        (" was", 1),
        (" tall.", 1),
    )


QUESTION = "who built the clifton suspension bridge"


@pytest.mark.parametrize(
    ("chance", "answer"),
    [
        (0.9, "It was Brunel."),
        (0.3, "It was Brunel, but I'm not sure of that."),
        (0.02, "I'm not sure about that one."),
    ],
)
def test_a_fact_is_one_sentence_and_as_sure_as_the_model_was(chance, answer):
    with understood(fact(chance)) as (agent, _):
        assert said(agent.ask(QUESTION)) == [answer]


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Who built the Clifton Suspension Bridge?", "I'm not sure about that one."),
        ("Do you mean the one in Bristol?", "Do you mean the one in Bristol?"),
    ],
)
def test_the_question_put_again_is_no_answer(reply, answer):
    with understood(with_odds((reply, 1))) as (agent, _):
        assert said(agent.ask(QUESTION)) == [answer]


@pytest.mark.parametrize(("setting", "asked"), [("backup", 1), ("say_so", 0)])
def test_a_shaky_fact_goes_to_the_backup_only_if_so_set(setting, asked):
    with (
        ScriptedBrain(says("Barlow finished it.")) as backup,
        understood(fact(0.3), when_unsure=setting, backup_brains=[backup.url]) as (agent, _),
    ):
        answer = said(agent.ask(QUESTION))
    assert len(backup.requests) == asked and (answer == ["Barlow finished it."]) == bool(asked)


def test_a_capable_backup_is_heard_whole():
    with (
        ScriptedBrain(says("It depends. Brunel began it.")) as backup,
        understood([Status(401)], backup_brains=[backup.url]) as (agent, _),
    ):
        assert said(agent.ask(QUESTION)) == ["It depends.", "Brunel began it."]


@pytest.mark.parametrize(("setting", "looks"), [("look_up", [QUESTION]), ("say_so", [])])
def test_a_shaky_fact_is_looked_up_only_if_so_set(setting, looks):
    queries = []

    def search(query: str) -> str:
        """Search."""
        queries.append(query)
        return "Barlow"

    tools = [tool(search, acts=False, serves=("unsure",))]
    with understood(fact(0.3), says("Barlow did."), tools=tools, when_unsure=setting) as (agent, _):
        answer = said(agent.ask(QUESTION))
    assert queries == looks and (answer == ["Barlow did."]) == bool(looks)


def test_a_fact_to_keep_is_picked_among_the_speakers_own_words():
    with understood(says("the ladder is in the loft")) as (agent, brain):
        events = list(agent.ask("the ladder is in the loft, keep that in mind for me"))
    assert '"the ladder is in the loft"' in brain.requests[0]["grammar"]
    assert said(events) == ["I'll remember: The ladder is in the loft."]


@pytest.mark.parametrize(
    ("question", "refused"), [("book me a taxi", True), ("tell me a joke", False)]
)
def test_what_is_missing_counts_as_a_refusal_that_may_be_handed_on(shared, question, refused):
    run = shared[0].ask(question)
    first, *_ = (event.text for event in run if isinstance(event, Sentence))
    assert is_refusal(run, first) == refused


def test_the_embedder_claims_what_words_miss_but_only_after_other_skills(shared):
    agent, brain = shared
    list(agent.ask("hello"))
    asked = len(brain.requests)

    def claimed(text, ahead):
        return agent.route(text, hurried=ahead).sure >= (Sure.MUST if ahead else Sure.SHOULD)

    for text in ("what did I tell you about my sister", "grandpa is on the floor and all grey"):
        assert claimed(text, ahead=False) and not claimed(text, ahead=True), text
    for text in ("who wrote Hamlet", "where is the Eiffel Tower", "how do I boil an egg"):
        assert not claimed(text, ahead=False), text
    assert len(brain.requests) == asked


@pytest.mark.parametrize(("then", "hedged"), [("who was his father", 1), ("who built the Ark", 0)])
def test_a_fact_that_builds_on_a_guess_is_a_guess(then, hedged):
    conversation = Conversation()
    with understood(fact(0.3), fact(0.9)) as (agent, _):
        list(agent.ask(QUESTION, conversation))
        assert said(agent.ask(then, conversation))[0].count("not sure") == hedged


@pytest.mark.parametrize(
    ("text", "dialog"),
    [("switch off the kitchen lights", "could_not"), ("it's too dark in here", "not_a_request")],
)
def test_a_home_that_is_linked_is_not_said_to_be_missing(text, dialog):
    def home(device: str) -> None:
        """Control the home."""

    with understood(says("None"), tools=[tool(home, acts=True, serves=("needs/home",))]) as (
        agent,
        _,
    ):
        assert said(agent.ask(text)) == [*lines("en", f"{dialog}.dialog")]


@pytest.mark.parametrize("toolboxes", [TOOLBOXES, []])
def test_what_the_owner_has_written_for_the_model_is_not_sought_among_memories(toolboxes):
    notes = "Be brief. My passport is in the grey folder.\nWe live in Leeds."
    answer = "It is in the grey folder."
    with understood(says(answer), system_prompt=notes, toolboxes=toolboxes) as (agent, brain):
        assert said(agent.ask("where did I put my passport")) == [answer]
        assert not admitted(brain.requests[-1])
        assert agent.route("where did I put my umbrella").kind != "fact"


def test_a_memory_that_is_not_there_is_not_left_to_the_model_to_word():
    with understood(says('recall("passport") ->'), says("It is on the shelf.")) as (agent, _):
        assert said(agent.ask("where did I put my passport"))[0] in " ".join(
            lines("en", "memory_unknown.dialog")
        )
