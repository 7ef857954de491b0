import pytest

from ovos_skill_agent.agent.history import Conversation
from support.plugins import agent_of, prompt_text, spoken
from support.scripted import ScriptedBrain, calls, last_message, says

pytestmark = pytest.mark.ecosystem

LEXICAL = "ovos-memory-plugin-lexical"
RECENCY = "ovos-memory-plugin-recency"


@pytest.mark.parametrize("mode", ["system", "developer", "system_prompt", "user", "tool"])
def test_what_the_lexical_memory_recalls_reaches_the_brain_after_a_restart(tmp_path, mode):
    block = {"db_path": str(tmp_path / "memory.db"), "inject_mode": mode}
    with ScriptedBrain(says("Noted."), says("Green.")) as brain:
        for question in ("my bicycle is green", "what colour is my bicycle"):
            agent = agent_of(api_url=brain.url, context_plugin=LEXICAL, **{LEXICAL: block})
            spoken(agent.ask(question))
    assert prompt_text(brain.requests[1]).count("my bicycle is green") == 1
    assert last_message(brain.requests[1]) == "what colour is my bicycle"


def test_a_window_that_cuts_a_turn_in_half_neither_doubles_nor_loses_ours():
    script = [calls("evaluate_expression", expression="6*7"), says("42."), says("Yes.")]
    with ScriptedBrain(*script, says("Quite.")) as brain:
        settings = {"context_plugin": RECENCY, RECENCY: {"max_history": 3}}
        agent = agent_of(api_url=brain.url, toolboxes=["ovos-math-tools"], **settings)
        conversation = Conversation()
        for question in ("six sevens", "sure?", "really?"):
            spoken(agent.ask(question, conversation))
    roles = " ".join(each["role"] for each in brain.requests[-1]["messages"])
    assert roles == "system user assistant tool assistant user assistant user"
