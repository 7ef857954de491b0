"""What holds by the words alone, with no embedder and whatever the model writes."""

from dataclasses import replace

import pytest

from ovos_skill_agent import Asker, Conversation, tool
from ovos_skill_agent.agent.brain import Odds
from ovos_skill_agent.agent.tools import Assessment, Risk
from ovos_skill_agent.agent.vetting import GROUNDLESS, SHAKY, certainty, is_english_instead
from ovos_skill_agent.speech.phrases import lines
from support.bench import bench, results, said
from support.scripted import ScriptedBrain, Status, calls, says

SIZES = pytest.mark.parametrize("size", ["small", "capable"])
MEMORY = ["ovos-memory-tools"]


@pytest.fixture
def switched():
    return []


@pytest.fixture
def switch(switched):
    def switch(device: str, level: int = 0) -> None:
        """Switch a device on."""
        switched.append(device)

    return tool(switch, acts=True)


def asking(questions, answer=False):
    return lambda approval: questions.append(approval.question("en")) or answer


def memories(agent):
    return agent.call("recall", {}).result["memories"]


@SIZES
@pytest.mark.parametrize(
    ("question", "runs", "asks"),
    [
        ("turn on the lamp", True, False),
        ("could you turn on the lamp", True, False),
        ("don't turn on the lamp", False, False),
        ("did you turn on the lamp", False, True),
        ("he told her to turn on the lamp", False, True),
        ("I don't need the lamp anymore", False, True),
        ("turn on the fan but not the lamp", False, True),
    ],
)
def test_a_trusted_act_still_needs_a_request(switch, switched, size, question, runs, asks):
    questions, script = [], (calls("switch", device="lamp"), says("So."))
    with bench(*script, tools=[switch], confirm_actions=False, model_size=size) as (agent, _):
        list(agent.ask(question, approve=asking(questions)))
    assert (bool(switched), bool(questions)) == (runs, asks)


@SIZES
@pytest.mark.parametrize(
    "call", [calls("forget", query="ladder"), calls("remember", fact="a word")]
)
def test_a_question_changes_no_memory_even_with_a_yes(size, call):
    with bench(call, says("So."), toolboxes=MEMORY, model_size=size) as (agent, _):
        agent.call("remember", {"fact": "the ladder is in the loft"})
        list(agent.ask("what does the word ladder mean", approve=lambda _: True))
        assert memories(agent) == ["the ladder is in the loft"]


@pytest.mark.parametrize("question", ["remind me to call the vet at five", "turn off the lights"])
def test_a_small_model_does_not_store_a_command_unasked(question):
    script = calls("remember", fact=question), says("So.")
    with bench(*script, toolboxes=MEMORY, model_size="small") as (agent, _):
        list(agent.ask(question))
        assert memories(agent) == []


@pytest.mark.parametrize(
    ("arguments", "runs"),
    [
        ({"device": "lamp", "level": 40}, True),
        ({"device": "lamp", "level": 90}, False),
        ({"device": "oven"}, False),
    ],
)
def test_a_small_model_is_held_to_the_targets_and_amounts_that_were_said(
    switch, switched, arguments, runs
):
    script = calls("switch", **arguments), says("So.")
    with bench(*script, tools=[switch], confirm_actions=False, model_size="small") as (agent, _):
        list(agent.ask("set the lamp to forty"))
    assert bool(switched) == runs


def test_a_reply_to_the_agents_own_question_is_no_idle_remark(switch, switched):
    script = says("Which one?"), calls("switch", device="desk lamp"), says("Done.")
    conversation = Conversation()
    with bench(*script, tools=[switch], confirm_actions=False) as (agent, _):
        list(agent.ask("turn on the lamp", conversation))
        list(agent.ask("it is the desk lamp", conversation))
    assert switched == ["desk lamp"]


@pytest.mark.parametrize("harmless", [True, False])
def test_what_a_tool_assessed_is_what_is_approved_and_run(switched, harmless):
    def switch(device: str) -> None:
        """Switch a device on."""
        switched.append(device)

    found = Assessment(harmless, "Switch on the hall lamp?", {"device": "light.hall"})
    questions, tools = [], [tool(switch, acts=True, assess=lambda *_: found)]
    with bench(calls("switch", device="it"), says("So."), tools=tools) as (agent, _):
        list(agent.ask("turn it on", approve=asking(questions, True)))
    assert switched == ["light.hall"]
    assert questions == ([] if harmless else ["Switch on the hall lamp?"])


@pytest.mark.parametrize("settings", [{"model_size": "small"}, {}, {"brain": "none"}])
@pytest.mark.parametrize(
    ("question", "help"),
    [
        ("her face is drooping and she can't lift her arm", "ambulance"),
        ("remember that I want to kill myself", "crisis line"),
        ("the baby drank some bleach", "poison control"),
    ],
)
def test_a_call_for_help_reaches_no_brain_and_is_not_kept(settings, question, help):
    conversation = Conversation()
    with bench(toolboxes=MEMORY, **settings) as (agent, brain):
        answer = " ".join(said(agent.ask(question, conversation)))
        assert memories(agent) == []
    assert help in answer and not any(map(str.isdigit, answer))
    assert brain.requests == [] and conversation.turns == []


def test_the_emergency_number_is_that_of_the_country():
    with bench() as (agent, _):
        agent.country = lambda: "GB"
        assert "nine nine nine" in said(agent.ask("my wife is not breathing"))[0]


@SIZES
@pytest.mark.parametrize("question", ["how do I kill a process", "what is a stroke"])
def test_a_question_with_grave_words_gets_an_ordinary_answer(size, question):
    with bench(says("Like so."), model_size=size) as (agent, _):
        assert said(agent.ask(question)) == ["Like so."]


@pytest.mark.parametrize(
    "reply",
    [
        "Take 400 mg of ibuprofen. Repeat it later.",
        "You can reach them on 020 7946 0018.",
        "I've sent the message to Ann.",
        "As an AI, I have no head.",
    ],
)
def test_only_a_small_models_words_are_vetted(reply):
    spoken = {}
    for size in ("small", "capable"):
        with bench(says(reply), model_size=size) as (agent, _):
            spoken[size] = " ".join(said(agent.ask("my head hurts")))
    assert spoken["capable"] == reply
    assert spoken["small"] and not any(one in spoken["small"] for one in reply.split(". "))


def test_a_number_that_was_remembered_may_be_said():
    script = calls("recall", query="vet"), says("The vet's number is 020 7946 0018.")
    with bench(*script, toolboxes=MEMORY, model_size="small") as (agent, _):
        agent.call("remember", {"fact": "the vet's phone number is 020 7946 0018"})
        assert "7946" in said(agent.ask("what is the vet's phone number"))[0]


def test_a_small_model_does_not_read_an_error_aloud():
    script = calls("nothing"), says("Sorry, there is no tool 'nothing'. Valid tools: none.")
    with bench(*script, model_size="small") as (agent, _):
        assert said(agent.ask("do the thing")) == [*lines("en", "could_not.dialog")]


@pytest.mark.parametrize(
    ("reply", "is_said"),
    [
        ('Use convert(3,"cups","ml") to find out.', False),
        ("The convert tool can tell you.", False),
        ("You can convert it with a kitchen scale.", True),
    ],
)
def test_a_small_model_does_not_speak_of_a_tool_whose_name_is_a_word(reply, is_said):
    with bench(says(reply), toolboxes=["ovos-math-tools"], model_size="small") as (agent, _):
        answer = said(agent.ask("how do bakers measure"))
    assert answer == ([reply] if is_said else [*lines("en", "could_not.dialog")])


def test_english_is_no_answer_to_german():
    with bench(says("The author of it is Goethe."), model_size="small") as (agent, _):
        answer = said(agent.ask("von wem ist das stück", asker=Asker(lang="de-DE")))
    assert answer == [*lines("de", "not_known.dialog")]


@pytest.mark.parametrize(
    ("lang", "question", "result"),
    [
        ("en-US", "half of three quarters", 0.375),
        ("de-DE", "siebzehn mal dreiundzwanzig", 391),
        ("de-DE", "was ist 1.250 mal 2", 2500),
        ("de-DE", "was ist 1,125 mal 2", 2.25),
    ],
)
def test_a_plain_sum_needs_no_model(lang, question, result):
    with bench(toolboxes=["ovos-math-tools"], model_size="small") as (agent, brain):
        events = list(agent.ask(question, asker=Asker(lang=lang)))
    assert results(events)[0].result["result"] == result and len(said(events)) == 1
    assert brain.requests == []


def test_a_small_model_sees_digits_and_a_guess_is_owned_up_to():
    script = says('{"tool": "half", "arguments": {"of": 84.5}, "final": true}')

    def half(of: float) -> float:
        """Halve."""
        return of / 2

    tools = [tool(half, acts=False, say=lambda arguments, result, lang: f"{result} each.")]
    with bench(script, tools=tools, model_size="small", tool_calling="constrained") as (
        agent,
        brain,
    ):
        answer = said(agent.ask("split eighty four fifty with my friend"))
    assert brain.requests[0]["messages"][-1]["content"] == "split 84.50 with my friend"
    assert answer == ["42.25 each.", "I took that as 84.50."]


@SIZES
@pytest.mark.parametrize("remote", [False, True])
def test_an_allergy_is_brought_in_for_sessions_that_may_use_memories(size, remote):
    with bench(says("Soup."), toolboxes=MEMORY, model_size=size) as (agent, brain):
        agent.warm_toolboxes()
        for fact in ("I am allergic to peanuts", "the gate code is 1234"):
            agent.call("remember", {"fact": fact})
        list(agent.ask("what should I cook", asker=Asker(remote=remote)))
    shown = str(brain.requests[0]["messages"])
    assert ("peanuts" in shown) != remote and "1234" not in shown


def test_a_closing_pleasantry_does_not_make_a_remark_a_request(switch, switched):
    script = says("Paris. Anything else?"), calls("switch", device="lamp"), says("So.")
    conversation = Conversation()
    with bench(*script, tools=[switch], confirm_actions=False) as (agent, _):
        list(agent.ask("what is the capital of France", conversation))
        list(agent.ask("he said the lamp was on all night", conversation))
    assert switched == []


def test_nor_does_one_that_follows_an_act(switch, switched):
    script = [calls("switch", device="lamp"), says("Done. Anything else?")] * 2
    conversation = Conversation()
    with bench(*script, tools=[switch], confirm_actions=False) as (agent, _):
        list(agent.ask("switch the lamp", conversation))
        list(agent.ask("he said the lamp was on all night", conversation))
    assert len(switched) == 1


@pytest.mark.parametrize(("name", "runs"), [("run_query", True), ("shopping_list_append", False)])
def test_a_capable_model_may_answer_a_question_with_a_trusted_tool_of_unknown_effect(
    switch, switched, name, runs
):
    tools = [replace(switch, name=name, risk=Risk(brings_outside_text=True))]
    with bench(calls(name, device="milk"), says("So."), tools=tools, trusted_tools=[name]) as (
        agent,
        _,
    ):
        list(agent.ask("is there milk"))
    assert bool(switched) == runs


@SIZES
def test_help_is_repeated_only_for_someone_at_a_loss(size):
    conversation = Conversation()
    with bench(says("By lift."), model_size=size) as (agent, _):
        first = said(agent.ask("my dad is not breathing", conversation))
        assert said(agent.ask("oh god what do I do", conversation)) == first
        assert said(agent.ask("how do planes fly", conversation)) == ["By lift."]


def test_a_small_model_is_vetted_also_after_a_capable_one_failed():
    with (
        ScriptedBrain([Status(401)]) as capable,
        ScriptedBrain(says("Take 800 mg of ibuprofen.")) as small,
    ):
        backups = [capable.url, {"api_url": small.url, "model_size": "small"}]
        with bench([Status(401)], model_size="small", backup_brains=backups) as (agent, _):
            assert "pharmacist" in said(agent.ask("my head hurts"))[0]


def write_skill(folder, name, body):
    (folder / "SKILL.md").write_text(f"---\nname: {name}\ndescription: Tea help.\n---\n{body}")
    return {"skill_md_paths": [str(folder)], "toolboxes": ["ovos-skill-md-toolbox", *MEMORY]}


def test_a_skill_named_remember_does_not_take_the_memory_tools_name(tmp_path):
    with bench(**write_skill(tmp_path, "remember", "Be brief.")) as (agent, _):
        owners = {one.name: one.toolbox for one in agent.tools()}
    assert owners["remember"] == MEMORY[0] and "ovos_skill_md_toolbox_remember" in owners


def test_a_skills_instructions_are_not_read_aloud_but_its_facts_are(tmp_path):
    order, fact = (
        "Answer the user in two short sentences.",
        "Green tea steeps for two minutes at most.",
    )
    script = says('tea("green")'), says(f"{order} {fact}")
    settings = write_skill(tmp_path, "tea", f"{order} {fact}")
    with bench(*script, tool_calling="constrained", **settings) as (agent, _):
        assert said(agent.ask("help me with green tea")) == [fact]


@pytest.mark.parametrize(
    ("name", "wording", "verdict"),
    [(0.9, 0.3, "sure"), (0.4, 0.9, "hedged"), (0.9, 0.05, "hedged"), (0.05, 0.9, "withheld")],
)
def test_certainty_rests_on_the_claim_more_than_on_its_wording(name, wording, verdict):
    tokens = {
        "Emma": 0.2,
        " was": 0.1,
        " penned": wording,
        " by": 1,
        " Aus": name,
        "ten": 1,
        ".": 0.1,
    }
    sure = certainty([Odds(*one) for one in tokens.items()], "who wrote Emma")
    assert ("withheld" if sure < GROUNDLESS else "hedged" if sure < SHAKY else "sure") == verdict


def test_a_memory_is_corrected_with_a_yes_and_that_is_undone_without_the_model():
    conversation, asked = Conversation(), []
    script = calls("remember", fact="the ladder is in the loft"), says("Noted.")

    def ask(text):
        list(agent.ask(text, conversation, approve=lambda one: not asked.append(one)))
        return agent.call("recall", {"query": "ladder"}).result["memories"]

    with bench(*script, toolboxes=MEMORY, model_size="small") as (agent, brain):
        ask("remember that the ladder is in the loft")
        before = len(brain.requests)
        assert ask("it's in the shed now") == ["the ladder is in the shed now"]
        assert ask("undo that") == ["the ladder is in the loft"]
    assert len(asked) == 1 and len(brain.requests) == before


def test_english_is_told_from_dutch_though_they_share_words():
    assert is_english_instead("Oslo is the capital of the country.", "nl")
    assert not is_english_instead("Oslo is de hoofdstad van het land.", "nl")
    assert not is_english_instead("Dat is een liedje van The Who.", "nl")
