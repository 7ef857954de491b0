"""The constrained protocol for llama.cpp: one-line signatures, worked examples, a grammar.

A prompt runs from what never changes to what always does, so the server reads only the question.
"""

import json
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from ovos_skill_agent.agent.brain import Request
from ovos_skill_agent.agent.messages import Message, ToolCall, assistant, user
from ovos_skill_agent.agent.results import FAILED
from ovos_skill_agent.agent.schema import type_name
from ovos_skill_agent.agent.tools import Example, Tool
from ovos_skill_agent.brains.backend import Prompt
from ovos_skill_agent.brains.call_text import MORE, call_names, parameter_order
from ovos_skill_agent.brains.protocols.gbnf import grammar, is_positional
from ovos_skill_agent.brains.protocols.wording import (
    instructions,
    one_line,
    parameter_notes,
    without_tool_roles,
)
from ovos_skill_agent.speech.phrases import phrase

HOW_TO_CALL = (
    "Facts, jokes, recipes and advice need no tool: give them at once, from what you know.\n"
    f"Write {MORE} after a call if another step must follow. Tools:"
)
RESULT = "Result"
_AFTER_A_RESULT = "\nSay this to me as one plain sentence, unless another call is needed."
_AFTER_AN_ERROR = "\nThat failed. Call it another way, or say sorry and explain the problem."
# A fact comes last in its sentence: a small model recalls it better once it has said the rest.
_PLAIN_ANSWERS = [
    [user(question), assistant(answer)]
    for question, answer in (
        ("who composed the magic flute", "The Magic Flute was composed by Mozart."),
        ("cheer me up with a pun", "I used to be a baker, but I couldn't make enough dough."),
        ("what's a lintel", "A lintel is the beam across the top of a door or window."),
        ("where did marie curie grow up", "Marie Curie grew up in Warsaw, Poland."),
        (
            "teach me to make flatbread",
            "Knead flour with water and a pinch of salt, and roll it thin. "
            "Fry it in a dry pan for a minute on each side.",
        ),
        ("who was the first emperor of rome", "The first emperor of Rome was Augustus."),
        ("what could i do with stale bread", "Fry it into croutons, or bake a bread pudding."),
        ("what's the deepest lake in africa", "The deepest lake in Africa is Lake Tanganyika."),
        ("when did the berlin wall fall", "The Berlin Wall fell in 1989."),
    )
]
_WORK_IT_OUT = "\nThink first."
_TOOLS_IN_REACT = 6
_OBSERVATION = [user(f"{RESULT}: gate B, open"), assistant("Gate B is open.")]
_REASONING = [
    user("how many wheels do 13 tricycles have"),
    assistant("Thought: 10 x 3 = 30. 3 x 3 = 9. 30 + 9 = 39.\nFINAL_ANSWER: That's 39."),
    user("what is a group of crows called"),
    assistant("Thought: The old word for it is a murder.\nFINAL_ANSWER: It's called a murder."),
]
# Tools that bring no examples are shown by way of made-up ones, which the grammar never admits.
# Left to itself, a small model calls such a tool always or never, whatever was asked.
_HINT = "\nUse {}."
_NONE_FITS = "\nNo tool fits. Answer in plain words."
_NEW_TOOL_LESSONS = [
    # The tools, the question, the hinted tools and the reply.
    (
        "print_label(text: str, copies?: int): Print a label.\n"
        "book_ferry(port: str, cars: int, deck?: str, pets?: bool): Book a ferry crossing.",
        "Can you get us on the ferry from Calais with 2 cars and our dog?",
        "print_label or book_ferry",
        'book_ferry(port="Calais",cars=2,pets=true)',
    ),
    (
        "tide(harbour: str): When the tide is high.",
        "How deep is the North Sea?",
        "",
        "It is about 95 meters deep.",
    ),
    (
        "paint_needed(wall_area: number, coats?: int, unit?: str): Work out the paint for a wall.",
        "How much paint does a wall of 12 square meters need?",
        "paint_needed",
        "paint_needed(wall_area=12)",
    ),
    (
        "opera_facts(title: str, fact?: str, language?: str): Look up facts on an opera.",
        "Who is the composer of the opera Tosca?",
        "opera_facts",
        'opera_facts(title="Tosca",fact="composer")',
    ),
    (
        "knit_rows(length: number): Work out the rows of a scarf.",
        "Find me a good name for a parrot.",
        "",
        "Mango would suit a parrot.",
    ),
]
_Layout = tuple[list[str], list[Message], list[Message]]
"""Lines for the instructions, the lessons, and the dialogue."""


def render(request: Request) -> Prompt:
    names = call_names([*request.tools, *request.chosen_tools])
    writer = _Writer(names)
    unseen = {tool.name for tool in names.values() if not is_positional(tool)}
    dialogue = [_with_advice(message, unseen) for message in request.messages]
    lay_out = _by_examples if any(map(is_positional, request.tools)) else _without_examples
    listed, lessons, dialogue = lay_out(request, writer, dialogue)
    if request.works_out:
        last = _questions(dialogue)[-1]
        dialogue[last] = user(dialogue[last].content + _WORK_IT_OUT)
    notes = "\n".join(filter(None, [request.owner_prompt, request.note]))
    # After so many English lessons, it keeps to another language only once it has spoken it.
    agreed = assistant(phrase(request.asker.lang, "model_agrees"))
    lessons += [user(notes), agreed] if notes else []
    steady = 1 + len(without_tool_roles(lessons, writer.calls, RESULT))
    if request.stepwise:
        # After the usual lessons, so that a server which has read those need not start over.
        acts = request.callable_tools or any(message.calls for message in dialogue)
        lessons += _react_lessons(request, writer) if acts else _REASONING
    turns = without_tool_roles([*lessons, *dialogue], writer.calls, RESULT)
    head = instructions(request.system.removesuffix(request.owner_prompt).strip(), *listed)
    return Prompt(
        [head, *turns],
        grammar=grammar(request),
        job=" ".join(tool.name for tool in request.tools),
        steady=steady * request.profile.is_guided,
    )


def _by_examples(request: Request, writer: "_Writer", dialogue: list[Message]) -> _Layout:
    """Tools that may change come after the others' lessons, so a change costs only their part."""
    taught = [tool for tool in request.tools if is_positional(tool)]
    steady = [tool for tool in taught if not tool.teaching.varies]
    untaught = [tool for tool in request.tools if not is_positional(tool)]
    groups = [writer.lessons(tool) for tool in steady]
    if request.admitted is None:
        groups += [_PLAIN_ANSWERS, list(_new_tool_lessons(calls_only=True))[:2]]
    else:
        groups += [_PLAIN_ANSWERS[:1], _PLAIN_ANSWERS[2:3]]  # it may be a fact after all
    lessons = list(_mixed(groups))
    for tool in taught:
        if tool.teaching.varies:
            first, *rest = list(chain(*writer.lessons(tool))) or [user("")]
            lessons += [writer.beside(first, [tool]), *rest] if rest else []
    if untaught:
        lessons += [writer.beside(user("Use these when asked."), untaught), assistant("OK.")]
    if asked := _questions(dialogue):
        # A model uses what is listed beside the question, and forgets the tools with examples.
        likely = [tool for tool in untaught if tool.name in request.likely_tools]
        question = writer.beside(dialogue[asked[-1]], [*likely, *request.chosen_tools], True)
        hinted = request.may_call and request.likely_tools
        dialogue[asked[-1]] = writer.hinted(question, request.likely_tools) if hinted else question
    return [HOW_TO_CALL, *map(writer.signature, steady)], lessons, dialogue


def _without_examples(request: Request, writer: "_Writer", dialogue: list[Message]) -> _Layout:
    """The tools are listed beside the first question, as in the made-up lessons."""
    if not request.tools and not request.chosen_tools:
        return [], list(chain(*_PLAIN_ANSWERS)) * (request.admitted is not None), dialogue
    if asked := _questions(dialogue):
        first, last = asked[0], asked[-1]
        dialogue[last] = writer.beside(dialogue[last], request.chosen_tools, True)
        dialogue[first] = writer.beside(dialogue[first], request.tools)
        # A follow-up names no tool, and may need one all the same.
        follows_up = any(message.calls for message in dialogue[:last])
        hints = request.may_call and request.profile.is_guided
        if hints and (request.likely_tools or not follows_up):
            dialogue[last] = writer.hinted(dialogue[last], request.likely_tools)
    return [], list(chain(*_PLAIN_ANSWERS[::2], *_new_tool_lessons(calls_only=False))), dialogue


def _questions(dialogue: Sequence[Message]) -> list[int]:
    return [index for index, message in enumerate(dialogue) if message.role == "user"]


def _new_tool_lessons(calls_only: bool) -> Iterator[list[Message]]:
    for listed, question, hinted, reply in _NEW_TOOL_LESSONS:
        if hinted or not calls_only:
            yield [user(f"Tools:\n{listed}\n\n{question}{_hint(hinted)}"), assistant(reply)]


def _react_lessons(request: Request, writer: "_Writer") -> Iterator[Message]:
    """A few lessons once more, each reply with a thought before it."""
    taught = [tool for tool in request.tools if is_positional(tool)]
    called = [writer.lesson(tool, tool.teaching.examples[0]) for tool in taught[:_TOOLS_IN_REACT]]
    new = list(_new_tool_lessons(calls_only=True))[:1] if len(taught) < len(request.tools) else []
    lessons = _mixed([called, new, _PLAIN_ANSWERS[:6:2], [_OBSERVATION]])
    for message in without_tool_roles(list(lessons), writer.calls, RESULT):
        text = message.content
        if message.role == "user":
            yield message
        elif text[0].islower():
            yield assistant(f"Thought: I need {text.partition('(')[0]}.\nAction: {text}")
        else:
            yield assistant(f"Thought: I know it.\nFINAL_ANSWER: {text}")


def _with_advice(message: Message, unseen: Container[str]) -> Message:
    """Without it, a small model reads an error out, or tells a result that it is correct."""
    if not message.answers:
        return message
    if message.content.startswith(FAILED):
        return replace(message, content=message.content + _AFTER_AN_ERROR)
    if message.answers.name in unseen:
        return replace(message, content=message.content + _AFTER_A_RESULT)
    return message


def _hint(names: str) -> str:
    return _HINT.format(names) if names else _NONE_FITS


def _mixed(groups: Sequence[Sequence[list[Message]]]) -> Iterator[Message]:
    """Each group's lessons spread over the whole: a small model copies whatever it saw last."""
    placed = [
        ((position + 1) / (len(group) + 1), lesson)
        for group in groups
        for position, lesson in enumerate(group)
    ]
    for _, lesson in sorted(placed, key=lambda entry: entry[0]):
        yield from lesson


class _Writer:
    def __init__(self, names: Mapping[str, Tool]) -> None:
        self._tools = {tool.name: (name, tool) for name, tool in names.items()}
        self._sums = any(tool.teaching.calculator for tool in names.values())

    def name(self, tool: str) -> str:
        return self._tools[tool][0]

    def signature(self, tool: Tool) -> str:
        schema = tool.parameters
        parameters = []
        for key in parameter_order(schema):
            inner = schema["properties"][key]
            typed = not is_positional(tool) or "enum" in inner
            mark = "" if key in schema.get("required", ()) else "?"
            parameters.append(f"{key}{mark}: {type_name(inner)}" if typed else f"{key}{mark}")
        notes = "" if is_positional(tool) else parameter_notes(tool)
        about = f"{one_line(tool.description)} {notes}".strip()
        return f"{self.name(tool.name)}({', '.join(parameters)}): {about}"

    def beside(self, question: Message, tools: Sequence[Tool], sampled: bool = False) -> Message:
        """`sampled` tools have no lesson in this prompt, and show one call in its place."""
        signatures = "\n".join(self.signature(one) + self._sample(one) * sampled for one in tools)
        return user(f"Tools:\n{signatures}\n\n{question.content}") if tools else question

    def _sample(self, tool: Tool) -> str:
        calls = (ToolCall(tool.name, one.arguments) for one in tool.teaching.examples[:1])
        return "".join(f" As in {self._call(one)}" for one in calls)

    def hinted(self, question: Message, tools: Sequence[str]) -> Message:
        return user(question.content + _hint(" or ".join(map(self.name, tools))))

    def lessons(self, tool: Tool) -> list[list[Message]]:
        return [self.lesson(tool, example) for example in tool.teaching.examples]

    def lesson(self, tool: Tool, example: Example) -> list[Message]:
        """Empty if it needs a tool that is not loaded."""
        messages: list[Message] = []
        step: Example | None = example
        while step:
            if (name := step.tool or tool.name) not in self._tools or (
                step.written and not self._sums
            ):
                return []
            call = ToolCall(name, step.arguments, final=not step.next or bool(step.next.request))
            asked = step.request + (_WORK_IT_OUT if step.thought else "")
            messages += [user(asked)] if asked else []
            if step.written:
                messages.append(assistant(self.name(name) + step.written))
            else:
                messages.append(
                    Message("assistant", step.thought and f"Thought: {step.thought}", (call,))
                )
            if step.result:
                messages.append(Message("tool", step.result, answers=call))
            messages += [assistant(step.answer)] if step.answer else []
            step = step.next
        return messages

    def calls(self, message: Message) -> str:
        written = "; ".join(map(self._call, message.calls))
        written += "" if message.calls[-1].final else f" {MORE}"
        thought = message.content.startswith("Thought:")
        return f"{message.content}\nAction: {written}" if thought else written

    def _call(self, call: ToolCall) -> str:
        name, tool = self._tools.get(call.name, (call.name, None))
        order = parameter_order(tool.parameters) if tool and is_positional(tool) else []
        given: dict[str, Any] = dict(call.arguments)
        parts = []
        for key in order:
            if key not in given:
                break
            parts.append(_json(given.pop(key)))
        parts += [f"{key}={_json(value)}" for key, value in given.items()]
        return f"{name}({','.join(parts)})"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
