"""Which server is at the other end, and the optional fields that suit it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ovos_skill_agent.brains.backend import Prompt, Protocol

_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}
_NO_EFFORT = {"reasoning_effort": "none"}


@dataclass
class Dialect:
    kind: str
    models: list[str]
    protocols: Sequence[Protocol]
    reasons: bool = False
    """The model was seen to reason."""
    _refused: set[str] = field(default_factory=set)

    @property
    def default_model(self) -> str:
        return next((name for name in self.models if "embed" not in name.lower()), "")

    def options(self, prompt: Prompt, reasoning: bool) -> dict[str, Any]:
        """Fields that help but are not needed. An unknown server gets as few as can be."""
        options: dict[str, Any] = {}
        if prompt.max_tokens is not None and not (self.reasons or reasoning):
            options["max_tokens"] = prompt.max_tokens
        if prompt.temperature is not None:
            options["temperature"] = prompt.temperature
        if self.kind:
            options["stream_options"] = {"include_usage": True}
        if self.kind == "llamacpp":
            options["return_progress"] = True  # reading a long prompt is progress, not a hang
        if not reasoning and self.kind in ("llamacpp", "vllm"):
            options |= _NO_THINKING
        elif not reasoning and (self.kind == "ollama" or self.reasons):
            options |= _NO_EFFORT
        return {key: value for key, value in options.items() if key not in self._refused}

    def give_up(self, options: Mapping[str, Any], complaint: str) -> bool:
        """Stop sending the options that a complaint names. True if there were any."""
        named = {key for key in options if key in complaint}
        if "think" in complaint.lower() or "reasoning" in complaint.lower():
            named |= options.keys() & (_NO_THINKING | _NO_EFFORT).keys()
        self._refused |= named
        return bool(named)


def detect(page: Callable[[str], Any]) -> Dialect:
    """`page` gives the JSON at a path below the API's root, or None. No model is asked."""
    listed = _get(page("/models"), "data")
    entries = [one for one in listed if _get(one, "id")] if isinstance(listed, list) else []
    owners = {str(entry.get("owned_by")) for entry in entries}
    models = [str(entry["id"]) for entry in entries]
    if "llamacpp" in owners:
        # llama.cpp takes `tools` for any model, and drops them if its template has no place.
        props = page("/../props")
        capable = _get(_get(props, "chat_template_caps"), "supports_tools")
        if capable is None:
            capable = "tools" in str(_get(props, "chat_template"))
        order: list[Protocol] = ["native", "grammar"] if capable else ["grammar", "native"]
        return Dialect("llamacpp", models, [*order, "text"])
    kind = "vllm" if "vllm" in owners else "ollama" if "library" in owners else ""
    return Dialect(kind, models, ["native", "json", "text"])


def _get(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, Mapping) else None
