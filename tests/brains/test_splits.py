"""However a reply is cut up on its way, the listener hears the same and the same tools run."""

import json
from itertools import pairwise

import httpx2
from hypothesis import given
from hypothesis import strategies as st

from ovos_skill_agent import tool
from ovos_skill_agent.agent.brain import Request, Text
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.messages import ToolCall, user
from ovos_skill_agent.brains.backend import Backend
from ovos_skill_agent.brains.model import ModelBrain
from ovos_skill_agent.brains.server import read_events
from ovos_skill_agent.brains.wire import ReplyDecoder
from ovos_skill_agent.speech.sentences import SentenceStream


def note(words: str) -> None:
    """Take a note."""


TOOLS = [tool(note, acts=True)]
CUTS = st.lists(st.integers(0, 2_000), max_size=25)
WORDS = ["Café", "你好。", "🎉", "2.5", "Dr. Lee", ". ", "? ", "\n", " ", "\u2028", '"', "\\", "}"]
MARKERS = [
    *["<think>", "</think>", "Final Answer:", "\nUser:", "**", "- ", "data: [DONE]"],
    *['\nnote("a")', '<tool_call>{"name": "note", "arguments": {"words": "é"}}</tool_call>'],
]
PROSE = st.lists(st.sampled_from(WORDS), max_size=10).map("".join)
REPLIES = st.lists(st.sampled_from(WORDS + MARKERS), max_size=12).map("".join)


class Replay(Backend):
    def __init__(self, packets, protocol):
        self._packets, self._protocol = packets, protocol

    def protocols(self, cancel):
        return [self._protocol]

    def complete(self, prompt, cancel):
        response = httpx2.Response(
            200,
            headers={"Content-Type": "text/event-stream"},
            content=iter(self._packets),
            request=httpx2.Request("POST", "http://127.0.0.1"),
        )
        decoder = ReplyDecoder(set())
        yield from read_events(response, decoder)
        yield from decoder.close()


def split(whole, cuts):
    edges = sorted({0, len(whole), *(cut % (len(whole) + 1) for cut in cuts)})
    return [whole[start:end] for start, end in pairwise(edges)]


def stream(deltas, newline="\n"):
    choices = [*({"delta": delta} for delta in deltas), {"finish_reason": "stop"}]
    lines = [json.dumps({"choices": [choice]}, ensure_ascii=False) for choice in choices]
    return "".join(f": ping{newline}data: {line}{newline * 2}" for line in lines).encode()


def content(text, cuts=()):
    return [{"content": part} for part in split(text, cuts)]


def heard(packets, protocol="native", stepwise=False):
    request = Request("", TOOLS, messages=[user("go")], stepwise=stepwise)
    pieces = list(ModelBrain(Replay(packets, protocol)).stream(request, Cancellation()))
    speech = SentenceStream("en-US")
    sentences = [one for text in pieces if isinstance(text, Text) for one in speech.feed(text.text)]
    calls = [(one.name, one.arguments, one.problem) for one in pieces if isinstance(one, ToolCall)]
    return sentences + speech.flush(), calls


def test_a_stream_that_comes_a_byte_at_a_time_is_heard_whole():
    data = stream(content('<think>Hm.</think>Café is 2.5. Go!\nnote("é")', range(40)), "\r\n")
    assert heard(split(data, range(len(data)))) == (
        ["Café is 2.5.", "Go!"],
        [("note", {"words": "é"}, "")],
    )


@given(REPLIES, CUTS, CUTS, st.sampled_from(["\n", "\r\n", "\r"]))
def test_any_split_into_tokens_and_packets_gives_the_same(reply, tokens, packets, newline):
    data = stream(content(reply, tokens), newline)
    assert heard(split(data, packets)) == heard([stream(content(reply))])


@given(st.lists(PROSE, min_size=1, max_size=3), CUTS, CUTS, st.data())
def test_any_split_of_native_calls_gives_those_calls(notes, tokens, packets, data):
    indexed, identified, named_again = (data.draw(st.booleans()) for _ in range(3))
    deltas = []
    for number, words in enumerate(notes):
        head = {"index": number if indexed else 0, "id": f"call{number}" if identified else ""}
        for at, part in enumerate(split(json.dumps({"words": words}), tokens)):
            function = {"arguments": part} | ({"name": "note"} if named_again or not at else {})
            fields = {"index": head["index"]} if at else head
            deltas.append({"tool_calls": [fields | {"function": function}]})
    expected = [("note", {"words": words}, "") for words in notes]
    assert heard(split(stream(deltas), packets)) == ([], expected)


@given(PROSE, st.none() | PROSE, st.sampled_from([None, 2]), st.booleans(), CUTS)
def test_any_split_of_a_json_reply_gives_its_answer(answer, thought, indent, escaped, tokens):
    fields = ({} if thought is None else {"thought": thought}) | {"answer": f"So {answer}"}
    reply = json.dumps(fields, indent=indent, ensure_ascii=escaped)
    plain = heard([stream(content(f"So {answer}"))])
    assert heard([stream(content(reply, tokens))], "json", thought is not None) == plain


@given(PROSE, CUTS)
def test_any_split_of_a_json_call_gives_that_call(words, tokens):
    reply = json.dumps({"tool": "note", "arguments": {"words": words}, "final": True})
    assert heard([stream(content(reply, tokens))], "json") == ([], [("note", {"words": words}, "")])
