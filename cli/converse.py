"""`ask` and `chat`: a run's events, as lines."""

import json
import time
from dataclasses import asdict
from typing import Any

import click

from ovos_skill_agent.agent.events import (
    Done,
    Event,
    Failed,
    Routed,
    Sentence,
    ToolCalled,
    ToolResult,
)
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.cli.options import json_option, lang_option, settings_options, yes_option
from ovos_skill_agent.cli.session import approver, open_agent
from ovos_skill_agent.cli.terminal import is_terminal, read_questions, show, show_json, tell


@click.command()
@click.argument("text", nargs=-1, required=True)
@json_option
@yes_option
@lang_option
@settings_options
def ask(text: tuple[str, ...], as_json: bool, yes: bool) -> None:
    """Answer TEXT. With "-", answer each line of standard input as a new conversation."""
    question = " ".join(text).strip()
    if not question:
        raise click.UsageError("the question is empty")
    with open_agent(with_brain=True, question=question) as (agent, asker):
        answered = [
            _relay(agent.ask(line, None, asker, approver(yes)), as_json)
            for line in (read_questions() if question == "-" else [question])
        ]
    raise SystemExit(0 if all(answered) else 1)


@click.command()
@json_option
@yes_option
@lang_option
@settings_options
def chat(as_json: bool, yes: bool) -> None:
    """Hold one conversation, a question a line. Ctrl-C stops an answer; Ctrl-D leaves."""
    conversation = Conversation()
    answered = True
    with open_agent(with_brain=True) as (agent, asker):
        for line in read_questions():
            try:
                answered &= _relay(agent.ask(line, conversation, asker, approver(yes)), as_json)
            except KeyboardInterrupt:
                if not is_terminal():
                    raise
                tell("\nStopped.")
    raise SystemExit(0 if answered else 1)


def _relay(run: Run, as_json: bool) -> bool:
    """Print a run as it happens. False if it failed."""
    asked = time.monotonic()

    def report(event: Event) -> None:
        if as_json:
            show_json(_record(event) | {"t": round(time.monotonic() - asked, 4)})
        else:
            _print(event)

    answered = True
    try:
        for event in run:
            report(event)
            answered &= not isinstance(event, Failed)
    except (KeyboardInterrupt, SystemExit):
        run.cancel()
        run.turn.heard = len(run.turn.sentences)
        report(Done(stopped=True))
        raise
    return answered


def _record(event: Event) -> dict[str, Any]:
    match event:
        case Routed(by, reason):
            return {"type": "route", "by": by, "reason": reason}
        case Sentence(text):
            return {"type": "sentence", "text": text}
        case ToolCalled(name, arguments):
            return {"type": "tool_call", "name": name, "arguments": dict(arguments)}
        case ToolResult(name, result, error):
            outcome = {"error": error} if error else {"result": result}
            return {"type": "tool_result", "name": name, **outcome}
        case Failed(reason, message):
            return {"type": "error", "message": message, "reason": reason}
        case Done(stopped, usage):
            return {"type": "done", "stopped": stopped, "usage": asdict(usage)}


def _print(event: Event) -> None:
    match event:
        case Sentence(text):
            show(text)
        case ToolCalled(name, arguments):
            tell(f"[{name} {json.dumps(dict(arguments), ensure_ascii=False):.200}]")
        case ToolResult(name, error=error) if error:
            tell(f"[{name} failed: {error:.200}]")
        case Failed(apology=apology):
            tell(apology)  # the run has logged the cause
