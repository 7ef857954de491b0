"""Which server is at the other end, and the optional fields that suit it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlencode

from ovos_skill_agent.brains.backend import Prompt, Protocol
from ovos_skill_agent.brains.untagged import UntaggedThoughts
from ovos_skill_agent.brains.wire import REASONING

_TEMPLATE, _EFFORT = "chat_template_kwargs", "reasoning_effort"
_EFFORTS = ("none", "minimal", "low")
# A complaint may quote the model's name, such as phi4-reasoning.
_OF_REASONING = re.compile(r"(?<![a-z0-9-])(think|reasoning)", re.I)
SMALL_BILLIONS = 5
# Not 8x7b, a3b or 1m: experts, their active part, and a context's length.
_SIZE = re.compile(r"(?<![a-z\d.])(\d{1,4}(?:\.\d{1,2})?)(b|(?<=[\d.]{3})m)(?![a-z\d])", re.I)
_KINDS = {"vllm": "vllm", "library": "ollama", "system": "openai", "openai-internal": "openai"}
"""By `owned_by` in the list of models."""
_PICKS_AMONG = {"openai": 1, "": 8}
"""In a longer list, which is a provider's, the first may draw pictures or be the dearest."""
_PICKS_AMONG_OWN = 50
_TEMPERATURE = 0.3
_REASONING_TEMPERATURE = 0.6
"""Any colder, and reasoning goes round in circles."""


@dataclass
class Dialect:
    kind: str
    models: list[str]
    protocols: Sequence[Protocol]
    reasons: bool = False
    """The model was seen to reason."""
    wants_reasoning_back: bool = False
    small: bool = False
    has_a_list: bool = True
    """False for a server that serves nothing but completions, or that is no model server."""
    untagged: UntaggedThoughts = field(default_factory=UntaggedThoughts)
    _effort: str = _EFFORTS[0]
    _refused: set[str] = field(default_factory=set)

    @property
    def chat_models(self) -> list[str]:
        return _for_chat(self.models)

    @property
    def default_model(self) -> str:
        return "" if self.needs_a_choice else _first_for_chat(self.models)

    @property
    def needs_a_choice(self) -> bool:
        return len(self.models) > _PICKS_AMONG.get(self.kind, _PICKS_AMONG_OWN)

    def fitted(self, prompt: Prompt) -> Prompt:
        """OpenAI takes no choice at the root of a schema, so it gets one object with every key."""
        choices = _get(prompt.response_schema, "anyOf")
        if self.kind != "openai" or not choices:
            return prompt
        merged: dict[str, Any] = {}
        for choice in choices:
            for key, schema in choice["properties"].items():
                merged.setdefault(key, {"anyOf": []})["anyOf"].append(schema)
        return replace(prompt, response_schema={"type": "object", "properties": merged})

    def options(self, prompt: Prompt, reasoning: bool) -> dict[str, Any]:
        """Fields that help but are not needed. An unknown server gets as few as can be."""
        options: dict[str, Any] = {}
        if prompt.max_tokens is not None and not (self.reasons or reasoning):
            options["max_tokens"] = prompt.max_tokens
        if prompt.temperature is not None:
            options["temperature"] = prompt.temperature
        elif self.kind != "openai":  # whose reasoning models refuse any
            # Unasked, Ollama takes 1 and not the model's own, and calls go astray.
            thinks = reasoning or self.reasons
            options["temperature"] = _REASONING_TEMPERATURE if thinks else _TEMPERATURE
        if self.kind:
            options["stream_options"] = {"include_usage": True}
        if self.kind == "llamacpp":
            options["return_progress"] = True  # reading a long prompt is progress, not a hang
        if self.kind in ("llamacpp", "ollama", "vllm") and prompt.wants_odds:
            options |= {"logprobs": True, "top_logprobs": 1}
        # Told not to, a model that must reason does so in its answer.
        reasoning |= self.untagged.seen
        if not reasoning and self.kind in ("llamacpp", "vllm"):
            options[_TEMPLATE] = {"enable_thinking": False}
        # OpenAI's models reason unseen.
        elif not reasoning and (self.kind in ("ollama", "openai") or self.reasons):
            options[_EFFORT] = self._effort
        return {key: value for key, value in options.items() if key not in self._refused}

    def adapt_to(self, complaint: str, options: Mapping[str, Any]) -> bool:
        """Change what a refusal of these options names. True if the next request will differ."""
        if REASONING in complaint and not self.wants_reasoning_back:
            self.wants_reasoning_back = True
            return True
        named = {key for key in options if key in complaint}
        if _OF_REASONING.search(complaint) and "temperature" not in named:
            named |= options.keys() & {_TEMPLATE, _EFFORT}
        if _EFFORT in named:
            higher = _EFFORTS[_EFFORTS.index(options[_EFFORT]) + 1 :]
            if listed := [effort for effort in higher if re.search(rf"\b{effort}\b", complaint)]:
                self._effort = listed[0]
                return True
        self._refused |= named
        return bool(named)


def detect(page: Callable[[str], Any], model: str = "") -> Dialect:
    """`page` gives the JSON at a path below the API's root, or None. No model is asked."""
    listed = _get(listing := page("/models"), "data")
    entries = [one for one in listed if _get(one, "id")] if isinstance(listed, list) else []
    # llama.cpp's router lists the models that it could load too.
    entries.sort(key=lambda entry: _get(entry.get("status"), "value") != "loaded")
    owners = {str(entry.get("owned_by")) for entry in entries}
    models = [str(entry["id"]) for entry in entries]
    wanted = model or _first_for_chat(models)
    untagged = UntaggedThoughts(wanted)
    if "llamacpp" in owners:
        # llama.cpp takes `tools` for any model, and drops them if its template has no place.
        props = page("/../props")
        if _get(props, "role") == "router":
            props = page(f"/../props?{urlencode({'model': wanted})}")
        capable = _get(_get(props, "chat_template_caps"), "supports_tools")
        if capable is None:
            capable = "tools" in str(_get(props, "chat_template"))
        order: list[Protocol] = ["native", "grammar"] if capable else ["grammar", "native"]
        entry = next((one for one in entries if one["id"] == wanted), entries[0])
        count = _get(entry.get("meta"), "n_params")
        small = (
            count < SMALL_BILLIONS * 1e9
            if isinstance(count, int)
            else _is_small(wanted, not capable)
        )
        return Dialect("llamacpp", models, [*order, "text"], small=small, untagged=untagged)
    kind = next((kind for owner, kind in _KINDS.items() if owner in owners), "")
    # Ollama names a model's publisher as its owner, which for hf.co/… can be anyone.
    tagged = models and all(":" in name for name in models)
    if not kind and tagged and _get(page("/../api/version"), "version"):
        kind = "ollama"
    size = ""
    if kind == "ollama" and isinstance(tags := _get(page("/../api/tags"), "models"), list):
        same = (tag for tag in tags if _get(tag, "name") in (wanted, f"{wanted}:latest"))
        size = _get(_get(next(same, None), "details"), "parameter_size")
    small = _is_small(str(size or wanted))
    # Ollama with no model gives `null` for the list.
    has_a_list = bool(models) or _get(listing, "object") == "list"
    usual: list[Protocol] = ["native", "json", "text"]
    return Dialect(kind, models, usual, small=small, has_a_list=has_a_list, untagged=untagged)


def _is_small(name: str, otherwise: bool = False) -> bool:
    """By a count of parameters, as in `qwen3:1.7b` or `135M`."""
    if not (size := _SIZE.search(name)):
        return otherwise
    return float(size[1]) / (1000 if size[2].lower() == "m" else 1) < SMALL_BILLIONS


def _first_for_chat(models: Sequence[str]) -> str:
    return next(iter(_for_chat(models)), "")


def _for_chat(models: Sequence[str]) -> list[str]:
    return [name for name in models if "embed" not in name.lower()]


def _get(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, Mapping) else None
