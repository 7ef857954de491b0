"""What the memory tools return, and how that is said to the listener and to the model."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from pydantic import BaseModel

from ovos_skill_agent.agent.tools import Arguments
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.toolboxes.memory.formats import Memory
from ovos_skill_agent.toolboxes.memory.persons import turned
from ovos_skill_agent.toolboxes.memory.words import classes, holds

NAMED = 3
"""More memories than this that come back at once are only counted."""


class Recalled(BaseModel):
    memories: list[str]
    """Newest first."""
    exact: bool = True
    earlier: list[str] | None = None
    """Those of them that a newer one may have changed."""
    total: int | None = None
    """How many memories there are, where the latest were asked for."""
    withheld: int | None = None
    """Codes and passwords that were not asked for."""
    food: Literal["unsafe", "unknown"] | None = None
    """For a question whether a food is safe. The memories are allergies."""
    secret: bool | None = None


class Changed(BaseModel):
    done: bool = True
    say: str
    secret: bool | None = None
    remembered: str | None = None
    replaced: list[str] | None = None
    """They are kept, as its earlier versions."""
    forgotten: str | None = None
    withdrawn: str | None = None
    restored: list[str] | None = None
    count: int | None = None


def changed(say: str, named: Sequence[Memory], **fields: Any) -> Changed:
    return Changed(say=say, secret=any(one.is_secret for one in named) or None, **fields)


def say_change(arguments: Arguments, result: Any, lang: str) -> str:
    return str(result["say"])


def describe_undo(arguments: Arguments, lang: str) -> str:
    return phrase(lang, "memory_about_to_undo")


def brief_change(result: Any) -> str:
    """A model has no need of the code that was replaced or erased."""
    return "Done." if result.get("secret") else str(result["say"])


def say_recalled(arguments: Arguments, result: Any, lang: str) -> str:
    memories, total, earlier = result["memories"], result.get("total"), result.get("earlier", [])
    dialog = {"unsafe": "unsafe", "unknown": "check_food"}.get(result.get("food"), "recalled")
    if not result["exact"]:
        dialog = "closest"
    if total and total > len(memories):
        dialog = "latest"
    # "You told me" opens a quotation by itself.
    word: Callable[[Sequence[str], str], str] = said if dialog in ("closest", "latest") else _told
    current = word([fact for fact in memories if fact not in earlier], lang)
    parts = [phrase(lang, f"memory_{dialog}", facts=current, count=total)] if memories else []
    parts += [phrase(lang, "memory_earlier", facts=_told(earlier, lang))] if earlier else []
    parts += [phrase(lang, "memory_withheld")] if "withheld" in result else []
    return " ".join(parts) or phrase(lang, "memory_empty" if total == 0 else "memory_unknown")


def brief_recalled(result: Any) -> str:
    facts = _sentences(for_a_model(result["memories"], result.get("earlier", [])))
    if result.get("total", 0) > len(result["memories"]) > 0:
        facts = f"The latest of {result['total']}: {facts}"
    elif facts and not result["exact"]:
        facts = f"Only a partial match: {facts}"
    elif "food" in result:
        facts = f"Do not call it safe: {facts}"
    if "withheld" in result:
        facts += " Codes are left out until the user asks for one."
    return facts.strip() or "No such memory."


def for_a_model(facts: Sequence[str], earlier: Sequence[str]) -> list[str]:
    return [f"{fact} (told earlier)" if fact in earlier else fact for fact in facts]


def telling_of(dialog: str, memories: Sequence[Memory], lang: str) -> str:
    return phrase(lang, dialog, facts=_told([one.fact for one in memories], lang))


def naming(dialog: str, memories: Sequence[Memory], lang: str) -> str:
    """Where memories are only to be told apart, so that a code itself is not given."""
    return phrase(lang, dialog, facts=said([_name(one, lang) for one in memories], lang))


def said(facts: Sequence[str], lang: str) -> str:
    return _sentences(
        [turned(fact, lang) or phrase(lang, "memory_quoted", fact=fact) for fact in facts]
    )


def _name(memory: Memory, lang: str) -> str:
    if not memory.is_secret:
        return memory.fact
    links = classes(memory.lang).spans(memory.text, "is", "becomes")
    subject = memory.text[: links[0][0]].strip() if links else ""
    is_safe = holds(subject, memory.lang, "secret", "number", "device")
    is_safe = is_safe and not any(map(str.isdigit, subject))
    return subject if is_safe else phrase(lang, "memory_a_code")


def _told(facts: Sequence[str], lang: str) -> str:
    return _sentences([turned(fact, lang) or fact for fact in facts])


def _sentences(facts: Sequence[str]) -> str:
    # The capital lets the sentence splitter see where one fact ends and the next begins.
    return " ".join(
        fact[:1].upper() + fact[1:] + ("" if fact.endswith((".", "!", "?")) else ".")
        for fact in facts
    )
