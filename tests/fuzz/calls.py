"""Fuzz what reads a model's reply: the stream's JSON, the markers, the calls and their literals.

    python tests/fuzz/calls.py -len_control=0 -max_len=64 -max_total_time=60 -timeout=2

Text must read the same whole and in chunks, and every call must be fit to send back. A stream's
chunk that makes no sense may only raise TurnError.
"""

import json
import sys
from contextlib import suppress
from dataclasses import replace

import atheris

with atheris.instrument_imports(include=["ovos_skill_agent.brains"]):
    from ovos_skill_agent import tool
    from ovos_skill_agent.agent.brain import Text
    from ovos_skill_agent.agent.errors import TurnError
    from ovos_skill_agent.agent.messages import Message, ToolCall
    from ovos_skill_agent.brains import wire
    from ovos_skill_agent.brains.backend import Prompt
    from ovos_skill_agent.brains.protocols.json_schema import unwrap
    from ovos_skill_agent.brains.reader import ReplyReader


def fan(on: bool, room: str = "") -> None:
    """Switch a fan."""


def calc(expression: str) -> None:
    """Work out a sum."""


TOOLS = [tool(fan, acts=True), tool(calc, acts=False, calculator=True)]

# Each byte above 127 stands for a piece that random bytes would seldom spell.
PIECES = [
    *["<think>", "</think>", "<tool_call>", "</tool_call>", "[TOOL_CALLS]", "<|im_end|>"],
    *["\nThought:", "\nAction:", "\nAction Input:", "\nObservation:", "Final Answer:", "\nUser:"],
    *["FINAL_ANSWER", "```json\n", "```", "fan", "fan(", "calc(", "->", "**", "on=", "true"],
    *['{"name":"fan",', '"arguments":', '{"answer": "', '{"thought": "', '", "answer": "'],
    *['{"tool_calls":[', '{"function":', '{"on":true}', "null", "1e999", "9" * 299, "4*9"],
    *["\\ud83d", "\\ude00", "\\u00e9", "é", "：", "²", "٣", "[" * 20, "(" * 20, " " * 50],
]
KEYS = ["index", "id", "name", "arguments", "content", "text", "type", "thinking", "message"]
LEAVES = [None, 0, 1, -1, True, 1e999, "", "a", "fan", "{", "}", '{"on":true}', "\ud800", "length"]


def spell(data):
    return "".join(PIECES[n % len(PIECES)] if n > 127 else chr(n) for n in data)


def send_back(calls):
    body = wire.request_body(Prompt([Message("assistant", calls=tuple(calls))]))
    json.dumps(
        [body, [call.arguments for call in calls]], ensure_ascii=False, allow_nan=False
    ).encode()


def read(chunks, stepwise, wrapped):
    reader = ReplyReader(TOOLS, stepwise)
    outputs = unwrap(map(Text, chunks)) if wrapped else map(Text, chunks)
    pieces = [piece for one in outputs if isinstance(one, Text) for piece in reader.feed(one.text)]
    pieces += reader.close()
    calls = [piece for piece in pieces if isinstance(piece, ToolCall)]
    send_back(calls)
    words = "".join(piece.text for piece in pieces if isinstance(piece, Text))
    return words.strip(), [replace(call, id="") for call in calls]


def check_text(how, data):
    text, size = spell(data), 1 + how % 8
    chunks = [text[at : at + size] for at in range(0, len(text), size)]
    manner = bool(how & 8), bool(how & 16)
    assert read(chunks, *manner) == read([text], *manner), text


def check_stream(data):
    source = iter(data)

    def anything():
        byte = next(source, 0)
        if byte < 200:
            return LEAVES[byte % len(LEAVES)]
        return [anything()] if byte < 220 else {KEYS[byte % len(KEYS)]: anything()}

    def mostly(**fields):
        """The right shape, now and then with a field left out, or something else in its place."""
        byte = next(source, 0)
        kept = {key: make() for bit, (key, make) in enumerate(fields.items()) if ~byte >> bit & 1}
        return kept if byte < 240 else anything()

    def call():
        return mostly(
            index=anything,
            id=anything,
            function=lambda: mostly(name=anything, arguments=anything),
            extra_content=anything,
        )

    def delta():
        return mostly(content=anything, reasoning=anything, tool_calls=lambda: [call()])

    def usage():
        return mostly(prompt_tokens=anything, completion_tokens=anything)

    decoder = wire.ReplyDecoder(set())
    with suppress(TurnError):
        for _ in range(1 + len(data) // 12):
            chunk = mostly(
                choices=lambda: [mostly(delta=delta, finish_reason=anything)], usage=usage
            )
            list(decoder.feed(json.dumps(chunk)))
        decoder.done()
        *outputs, used = decoder.close()
        assert used + used
        calls = [output for output in outputs if isinstance(output, ToolCall)]
        assert len({call.id for call in calls}) == len(calls)
        send_back(calls)


def check(data):
    if data[:1] >= b"\xc0":
        check_stream(data[1:])
    elif data:
        check_text(data[0], data[1:])


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
