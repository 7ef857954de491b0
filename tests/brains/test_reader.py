import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ovos_skill_agent import tool
from ovos_skill_agent.agent.brain import Text
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.brains.protocols.json_schema import unwrap
from ovos_skill_agent.brains.reader import ReplyReader


def fan(on: bool, room: str = "") -> None:
    """Switch a fan."""


def battery() -> None:
    """Read the charge."""


TOOLS = [tool(fan, acts=True), tool(battery, acts=False)]
FAN_ON = [("fan", {"on": True}, False)]


def read(*chunks, stepwise=False):
    reader = ReplyReader(TOOLS, stepwise)
    pieces = [piece for chunk in chunks for piece in reader.feed(chunk)] + list(reader.close())
    text = "".join(piece.text for piece in pieces if isinstance(piece, Text))
    found = [piece for piece in pieces if isinstance(piece, ToolCall)]
    return text.strip(), [(call.name, call.arguments, bool(call.problem)) for call in found]


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("<think>Six times two.</think>Twelve.", "Twelve."),
        ("<THINKING>never closed", ""),
        ("Oslo.\nUser: And Peru?\nAssistant: Lima.", "Oslo."),
        ("Oslo.<|im_end|>more", "Oslo."),
        ("Thought: easy.\n**Final Answer:** Nine.", "Nine."),
        ("Thought: easy. final answer: Nine.", "Nine."),
        ("FINAL_ANSWER Nine.", "Nine."),
        ("Final-Answer : Nine.", "Nine."),
        ("Assistant: Nine.", "Nine."),
        ("Action: None\nFinal Answer: Nine.", "Nine."),
        ('Action: Final Answer\nAction Input: "Nine."', "Nine."),
        ('{"answer": "Nine."}', "Nine."),
        ("That was my final answer: nine.", "That was my final answer: nine."),
        ("If a < b, then think again.", "If a < b, then think again."),
        ("Action: Die Hard is one.", "Die Hard is one."),
    ],
)
def test_only_the_answer_is_text(reply, answer):
    assert read(reply) == read(*reply) == (answer, [])


@pytest.mark.parametrize(
    "reply",
    [
        '{"name":"fan","parameters":{"on":true}}',
        '<tool_call>\n{"name": "fan", "arguments": {"on": true}}\n</tool_call>',
        '<tool_call>{"name": "fan", "arguments": "{\\"on\\": true}"}',
        '[TOOL_CALLS][{"name": "fan", "arguments": {"on": true}}]',
        "```json\n{'name': 'fan', 'arguments': {'on': True,},}\n```",
        '<think>Sure.</think>{"type": "function", "function": {"name": "fan", "arguments": '
        '{"on": true}}}',
        'Thought: air.\n**Action:** `fan`\n**Action Input:** ```json\n{"on": true}\n```',
        "action: fan\naction input: {on: true}\nObservation: 90\nFinal Answer: Ninety.",
        'Action: fan\nAction Input: {"on": true}\nFinal Answer: It is on.',
        "Action: fan\nAction Input: true",
        "Action: fan(on=true)",
        "fan(true)",
    ],
)
def test_a_call_is_understood_in_any_usual_dress(reply):
    assert read(reply) == read(*reply) == ("", FAN_ON)


@pytest.mark.parametrize(
    "reply",
    [
        'A request could look like {"name":"battery","arguments":{}} but I sent none.',
        'It would be:\n{"name":"battery","arguments":{}}\nbut I sent none.',
        '{"name": "Ada", "age": 36}',
        "battery() is a tool that I could use.",
    ],
)
def test_talk_of_a_call_runs_nothing(reply):
    assert read(reply)[1] == []


def test_a_number_that_json_cannot_hold_is_not_passed_on():
    assert read("fan(on=1e999)") == ("", [("fan", {}, True)])


def test_a_lead_in_is_text_and_the_call_still_runs():
    assert read('Checking.\n{"name": "fan", "arguments": {"on": true}}') == ("Checking.", FAN_ON)


def test_in_react_unmarked_text_is_reasoning_unless_nothing_else_comes():
    assert read("I need air.\nAction: fan\nAction Input: true", stepwise=True) == ("", FAN_ON)
    assert read("Easy.\nFINAL_ANSWER: Nine.", stepwise=True) == ("Nine.", [])
    assert read("Nine.", stepwise=True) == ("Nine.", [])


FRAGMENTS = [
    *["<think>", "</think>", "<tool_call>", "</tool_call>", "<|im_end|>", "```json\n", "```"],
    *["Thought:", "Action:", "Action Input:", "Observation:", "Final Answer:", "FINAL_ANSWER"],
    *["User:", "fan", "fan(true)", '{"name":"fan","arguments":{"on":true}}', '{"answer": "'],
    *["\n", "\n", " ", ". ", "*", "**", "_", ":", "{", "}", "[", '"', "<", "\\", "\\u00e9", "Nine"],
]
REPLIES = st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join)


def chunks(text, cuts):
    edges = sorted({0, len(text), *(cut % (len(text) + 1) for cut in cuts)})
    return [text[start:end] for start, end in zip(edges, edges[1:], strict=False)]


@given(REPLIES, st.lists(st.integers(0, 200)), st.booleans())
@example("FINAL_ANSWER**:** Nine", [13], False)
def test_any_split_gives_the_same_text_and_calls(reply, cuts, stepwise):
    whole = read(reply, stepwise=stepwise)
    assert read(*chunks(reply, cuts), stepwise=stepwise) == whole
    assert read(*reply, stepwise=stepwise) == whole


@given(REPLIES, st.lists(st.integers(0, 200)))
def test_any_split_of_a_json_answer_gives_the_same_words(reply, cuts):
    def words(parts):
        return read(*(piece.text for piece in unwrap(map(Text, parts)) if isinstance(piece, Text)))

    reply = '{"answer": "' + reply
    assert words(chunks(reply, cuts)) == words([reply])
