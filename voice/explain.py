"""Answer "what can you do?" and "how did you get that?" from the facts, without the model."""

from collections.abc import Mapping, Sequence
from typing import Any

from ovos_skill_agent.agent.history import Conversation, Step
from ovos_skill_agent.agent.tools import Tool
from ovos_skill_agent.settings.toolboxes import SHELL
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.sentences import SentenceStream
from ovos_skill_agent.speech.vocabulary import table

_NAMED_TOOLS = 6
_TOLD_STEPS = 4
_VALUE_CHARS = 160


def abilities(tools: Sequence[Tool], lang: str) -> str:
    # A shell that is switched off still lists its tool, which then only refuses.
    tools = [tool for tool in tools if tool.acts or tool.toolbox != SHELL]
    wording = {name: words for name, (words,) in table(lang, "abilities.list").items()}
    known = dict.fromkeys(wording[tool.toolbox] for tool in tools if tool.toolbox in wording)
    things = _listed([wording["brain"], *known], lang)
    said = [phrase(lang, "abilities", things=things)]
    if names := [_words(tool.name) for tool in tools if tool.toolbox not in wording]:
        if len(names) > _NAMED_TOOLS + 1:
            more = phrase(lang, "more_tools", count=len(names) - _NAMED_TOOLS)
            names = [*names[:_NAMED_TOOLS], more]
        said.append(phrase(lang, "other_tools", tools=_listed(names, lang)))
    return " ".join(said)


def account(conversation: Conversation, lang: str) -> str:
    if not conversation.turns:
        return phrase(lang, "how_nothing")
    steps = conversation.turns[-1].steps
    if not steps:
        return phrase(lang, "how_model")
    said = [_step(step, lang) for step in steps[:_TOLD_STEPS]]
    if len(steps) > _TOLD_STEPS:
        said.append(phrase(lang, "how_more", count=len(steps)))
    return " ".join(said)


def _step(step: Step, lang: str) -> str:
    tool, outcome = _words(step.call.name), step.outcome
    if outcome is None:
        return phrase(lang, "how_interrupted", tool=tool)
    if outcome.error:
        return phrase(lang, "how_failed", tool=tool)
    # "I used evaluate expression, with expression 2 + 2" would stutter.
    given = [
        _signed(key, value) if tool.endswith(f" {key}") else {key: _signed(key, value)}
        for key, value in step.call.arguments.items()
    ]
    details = _speakable(given, lang)
    used = phrase(lang, "how_used_with" if details else "how_used", tool=tool, details=details)
    if outcome.spoken:
        return f"{used} {outcome.spoken}"
    result = _speakable(outcome.result, lang)
    return f"{used} {phrase(lang, 'how_result', result=result)}" if result else used


def _signed(key: str, value: Any) -> Any:
    """A voice reads the keyboard's minus as "dash", and may skip its slash."""
    is_sum = key in ("expression", "equation") and isinstance(value, str)
    return value.replace("-", "−").replace("/", "÷") if is_sum else value


def _speakable(value: Any, lang: str) -> str:
    text = _flat(value)
    if len(text) > _VALUE_CHARS:
        text = text[:_VALUE_CHARS].rsplit(" ", 1)[0]
    stream = SentenceStream(lang)
    return " ".join([*stream.feed(text), *stream.flush()]).rstrip(".")


def _flat(value: Any) -> str:
    if isinstance(value, Mapping):
        pairs = ((key, _flat(item)) for key, item in value.items())
        return ", ".join(f"{_words(key)} {text}" for key, text in pairs if text)
    if isinstance(value, list):
        return ", ".join(filter(None, map(_flat, value)))
    if isinstance(value, float):
        return f"{value:.10g}"
    return "" if value is None else str(value)


def _words(name: str) -> str:
    return name.replace("_", " ").replace("-", " ")


def _listed(items: Sequence[str], lang: str) -> str:
    if len(items) == 1:
        return items[0]
    return phrase(lang, "list_end", items=", ".join(items[:-1]), last=items[-1])
