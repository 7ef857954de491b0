"""What people type for `brain`, and what they mean by it."""

import re
from typing import Any

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.settings import values

OWN_BRAINS = ("auto", "openai", "local", "none")
BRAIN_CHOICES = ("auto", "openai", "ollama", "local", "none")
_USUAL_PORTS = {"ollama": 11434, "llamacpp": 8080, "lmstudio": 1234, "vllm": 8000}
_SERVERS = ("openai", "openaicompatible", "server", "chatgpt", "openrouter", "groq", "mistral")
_NONE = ("off", "no", "false", "disabled")
_OF_A_BLOCK = re.compile(
    r"""[{}]|^\s*\[\s*["']|\b(api_url|api_key|model)["'”]?\s*:\s*["'“]|^api_url"""
)


def as_brain(key: str, value: Any) -> str:
    """Any other name is a plugin's id."""
    if _is_a_block(value):
        values.from_json_text(key, value)  # which says where it breaks
        raise SettingsError(key, "must be one JSON object in braces, a brain's name or an address")
    text = values.as_text(key, value) or "auto"
    word = _squeezed(text)
    if word in (*_SERVERS, *_USUAL_PORTS):
        return "openai"
    return "none" if word in _NONE else word if word in OWN_BRAINS else text


def with_address(given: Any) -> Any:
    """A `brain` that is an address, or names a server with a usual one, fills in `api_url`."""
    if not isinstance(given, dict) or not isinstance(name := given.get("brain"), str):
        return given
    if str(given.get("api_url") or "").strip() or _is_a_block(name):
        return given
    if port := _USUAL_PORTS.get(_squeezed(name)):
        return given | {"api_url": f"http://127.0.0.1:{port}/v1"}
    if "://" in name or values.or_none(values.as_url, name):
        return given | {"brain": "auto", "api_url": name}
    return given


def _is_a_block(value: Any) -> bool:
    """Or a part of one, typed as text. The address inside it is not what is wrong."""
    return isinstance(value, str) and bool(_OF_A_BLOCK.search(value))


def _squeezed(name: str) -> str:
    return re.sub(r"[\s._-]", "", name.lower())
