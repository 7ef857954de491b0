"""Our messages as OPM's, and back. OPM is imported on use, as old releases lack parts of it."""

from collections.abc import Iterable, Mapping
from typing import Any

from ovos_skill_agent.agent.messages import Message, ToolCall, assistant, new_call_id, system, user
from ovos_skill_agent.agent.results import encodable


def to_opm(message: Message, multimodal: bool = False) -> Any:
    from ovos_plugin_manager.templates import agents

    fields: dict[str, Any] = {}
    if message.calls:
        fields["tool_calls"] = [
            agents.ToolCall(id=call.id, name=call.name, arguments=dict(call.arguments))
            for call in message.calls
        ]
    if message.answers:
        fields |= {"tool_call_id": message.answers.id, "name": message.answers.name}
    kind = agents.MultimodalAgentMessage if multimodal else agents.AgentMessage
    return kind(role=agents.MessageRole(message.role), content=message.content, **fields)


def from_opm(messages: Iterable[Any]) -> list[Message]:
    """Takes a solver's dicts too. A call and its result are kept only as a pair."""
    converted: list[Message] = []
    unanswered: dict[str, ToolCall] = {}
    for message in messages:
        role, content = _field(message, "role"), encodable(str(_field(message, "content") or ""))
        if role in ("system", "developer"):
            converted.append(system(content))
        elif role == "user":
            converted.append(user(content))
        elif role == "assistant":
            calls = _field(message, "tool_calls") or ()
            unanswered = {call.id: read_call(call) for call in calls if hasattr(call, "id")}
            if content:
                converted.append(assistant(content))
        elif call := unanswered.pop(_field(message, "tool_call_id"), None):
            converted += [
                Message("assistant", calls=(call,)),
                Message("tool", content, answers=call),
            ]
    return converted


def read_call(call: Any) -> ToolCall:
    name, call_id = str(call.name), str(call.id or new_call_id())
    if isinstance(call.arguments or {}, Mapping):
        return ToolCall(name, call.arguments or {}, call_id)
    return ToolCall(name, {}, call_id, problem="the arguments must be a JSON object")


def _field(message: Any, name: str) -> Any:
    return message.get(name) if isinstance(message, Mapping) else getattr(message, name, None)
