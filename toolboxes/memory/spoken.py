"""What the memory tools return, and how that is said to the listener and to the model."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from ovos_skill_agent.agent.tools import Arguments
from ovos_skill_agent.speech.phrases import phrase


class Remembered(BaseModel):
    remembered: str


class Recalled(BaseModel):
    memories: list[str]
    """Newest first."""
    exact: bool = True
    total: int | None = None
    """How many memories there are, where the latest were asked for."""


class Forgotten(BaseModel):
    forgotten: str | None = None
    candidates: list[str] | None = None
    """Memories that match equally well, so that none was erased."""


class Cleared(BaseModel):
    count: int


def say_remembered(arguments: Arguments, result: Any, lang: str) -> str:
    return phrase(lang, "memory_stored", fact=_sentences([result["remembered"]]))


def say_recalled(arguments: Arguments, result: Any, lang: str) -> str:
    memories, total = result["memories"], result.get("total")
    if not memories:
        return phrase(lang, "memory_empty" if total == 0 else "memory_unknown")
    if total and total > len(memories):
        return phrase(lang, "memory_latest", count=total, facts=_sentences(memories))
    dialog = "memory_recalled" if result["exact"] else "memory_closest"
    return phrase(lang, dialog, facts=_sentences(memories))


def say_forgotten(arguments: Arguments, result: Any, lang: str) -> str:
    if "forgotten" in result:
        return phrase(lang, "memory_forgotten", fact=_sentences([result["forgotten"]]))
    if "candidates" in result:
        return phrase(lang, "memory_which", facts=_sentences(result["candidates"]))
    return phrase(lang, "memory_not_forgotten")


def say_cleared(arguments: Arguments, result: Any, lang: str) -> str:
    return phrase(lang, "memory_cleared")


def describe_remember(arguments: Arguments, lang: str) -> str:
    return phrase(lang, "memory_about_to_store", fact=_sentences([arguments["fact"]]))


def describe_forget(arguments: Arguments, lang: str) -> str:
    if query := arguments.get("query"):
        return phrase(lang, "memory_about_to_forget", query=_sentences([query]))
    return phrase(lang, "memory_about_to_forget_last")


def describe_clear(arguments: Arguments, lang: str) -> str:
    return phrase(lang, "memory_about_to_clear")


def brief_recalled(result: Any) -> str:
    memories, total = result["memories"], result.get("total") or 0
    if not memories:
        return "No such memory."
    if total > len(memories):
        return f"The latest of {total}: {_sentences(memories)}"
    return ("" if result["exact"] else "Only a partial match: ") + _sentences(memories)


def brief_forgotten(result: Any) -> str:
    if "forgotten" in result:
        return f"Forgot: {result['forgotten']}"
    if "candidates" in result:
        return f"Nothing forgotten. Ask which one is meant: {_sentences(result['candidates'])}"
    return "Nothing forgotten: no memory matches."


def _sentences(facts: Sequence[str]) -> str:
    # The capital lets the sentence splitter see where one fact ends and the next begins.
    return " ".join(
        fact[:1].upper() + fact[1:] + ("" if fact.endswith((".", "!", "?")) else ".")
        for fact in facts
    )
