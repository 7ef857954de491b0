"""What the protocols word alike."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ovos_skill_agent.agent.messages import Message, assistant, system, user
from ovos_skill_agent.agent.tools import Tool

THINK_FIRST = (
    "Begin with a line 'Thought:' and your reasoning. When you know the answer, write "
    "'FINAL_ANSWER:' and then the answer."
)
_DESCRIPTION_CHARS = 700
_NOTE_CHARS = 120


def instructions(*parts: str) -> Message:
    return system("\n".join(part for part in parts if part))


def one_line(text: object, limit: int = _DESCRIPTION_CHARS) -> str:
    line = " ".join(str(text).split())
    return line if len(line) <= limit else line[:limit].rpartition(" ")[0] + "…"


def without_tool_roles(
    messages: Sequence[Message], write_calls: Callable[[Message], str], label: str
) -> list[Message]:
    """Calls as the assistant's text and results as the user's, for models that know no other."""

    def plain(message: Message) -> Message:
        if message.role == "tool":
            return user(f"{label}: {message.content}")
        return assistant(write_calls(message)) if message.calls else message

    return alternating(map(plain, messages))


def alternating(messages: Iterable[Message]) -> list[Message]:
    """Many chat templates refuse two user messages in a row."""
    joined: list[Message] = []
    for message in messages:
        if joined and joined[-1].role == message.role == "user":
            joined[-1] = replace(message, content=f"{joined[-1].content}\n{message.content}")
        else:
            joined.append(message)
    return joined


def parameter_notes(tool: Tool) -> str:
    return " ".join(
        f"{key}: {one_line(schema['description'], _NOTE_CHARS).rstrip('.')}."
        for key, schema in tool.parameters.get("properties", {}).items()
        if schema.get("description")
    )
