"""Which prompt a small model gets, and how much of the conversation with it."""

import pytest

from ovos_skill_agent import Asker, Conversation
from ovos_skill_agent.agent.profile import SMALL
from ovos_skill_agent.assemble import load_embedder
from ovos_skill_agent.speech.phrases import lines
from ovos_skill_agent.understanding.embedder import EmbedderError
from support.bench import bench, said
from support.real import require
from support.scripted import says

pytestmark = [pytest.mark.slow, pytest.mark.model]

LLAMA_CPP = {"/v1/models": {"data": [{"id": "SmolLM3-3B.gguf", "owned_by": "llamacpp"}]}}
TOOLBOXES = [f"ovos-{name}-tools" for name in ("math", "clock", "memory")]
FACT, OTHER_FACT = "who built the eiffel tower", "what is the capital of Bolivia"
PROBLEM = "Pia has 9 shells and finds 4 more. How many has she now?"


@pytest.fixture(scope="module")
def ask():
    try:
        load_embedder()
    except EmbedderError as error:
        require(False, str(error))

    def respond(body):
        if body["messages"][-1]["content"].endswith("giving away its answer."):
            return says("How long is it?")
        if "marbles" in body["messages"][-1]["content"]:
            return says('calc("7*1")')
        return says('calc("9+4")' if "call ::=" in body["grammar"] else "It is so.")

    settings = {"toolboxes": TOOLBOXES, "system_prompt": "Your name is Robin."}
    with bench(pages=LLAMA_CPP, respond=respond, **settings) as (agent, brain):
        agent.understanding.on_demand = True

        def shown(question, talk=None, **asker):
            before = len(brain.requests)
            list(agent.ask(question, talk, Asker(**asker)))
            return [one["content"] for one in brain.requests[before]["messages"]]

        shown.agent = agent
        yield shown


def test_a_job_is_shown_its_own_tools_alone_and_the_owners_prompt(ask):
    fact, problem = "\n".join(ask(FACT)), "\n".join(ask(PROBLEM))
    assert "calc(" not in fact and "remember(" not in fact
    assert "calc(" in problem and "convert(" not in problem and "remember(" not in problem
    assert "Your name is Robin." in fact and "Your name is Robin." in problem


@pytest.mark.parametrize("question", [FACT, PROBLEM])
def test_only_the_last_line_of_a_prompt_differs_between_speakers(ask, question):
    own, remote = ask(question), ask(question, remote=True, session="hall", units="imperial")
    assert own[:-3] == remote[:-3] and own[-3] != remote[-3]


def test_a_speaker_of_another_language_is_agreed_with_in_it(ask):
    english, german = ask(FACT), ask("wer baute den eiffelturm", lang="de-AT")
    assert english[:-3] == german[:-3] and "auf Deutsch" in german[-2]


def test_a_sum_with_none_of_the_questions_numbers_is_not_said(ask):
    question = "Noor has 15 marbles and loses 6 of them. How many has she left?"
    assert said(ask.agent.ask(question)) == [*lines("en", "not_known.dialog")]


def test_every_job_that_a_question_gets_is_among_those_read_ahead(ask):
    openings = ask.agent._openings(Asker(), SMALL)
    jobs = [[tool.name for tool in one.tools] for one in openings if not one.job]
    assert jobs[0] == [] and ["evaluate_expression"] in jobs
    assert {name for job in jobs for name in job} == {tool.name for tool in ask.agent.tools()}


def test_a_follow_up_knows_what_came_before_in_another_job(ask):
    talk = Conversation()
    ask(PROBLEM, talk)
    *prompt, asked, answered, _ = ask(
        "now tell me a funny joke about that girl and her shells", talk
    )
    assert asked == PROBLEM and "13" in answered and "calc(" not in "".join(prompt)


def test_a_speaker_who_was_not_interrupted_is_always_shown_the_talk(ask):
    talk = Conversation()
    ask(FACT, talk)
    assert FACT in ask(OTHER_FACT, talk)


@pytest.mark.parametrize(
    ("then", "is_shown"),
    [(OTHER_FACT, False), ("when did he die", True), ("how long did the work take", True)],
)
def test_after_another_speaker_only_a_follow_up_is(ask, then, is_shown):
    talk = Conversation()
    ask(FACT, talk), ask(OTHER_FACT, session="hall")
    assert (FACT in ask(then, talk)) == is_shown


def test_a_quiz_has_the_model_ask_one_question(ask):
    talk = Conversation()
    assert ask("test me on the rivers of Asia", talk)[-1].endswith("giving away its answer.")
    *_, question, answer = ask("forty two", talk)
    assert question == "How long is it?" and answer.endswith("the next question.")


def test_commands_are_not_read_before_a_question_that_stands_alone(ask):
    talk = Conversation()
    for number in range(3):
        list(ask.agent.ask(f"remember that locker {number} is empty", talk))
    assert ask(OTHER_FACT, talk) == ask(OTHER_FACT)
