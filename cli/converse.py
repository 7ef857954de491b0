"""`ask` and `chat`: a run's events, as lines."""

import json
import time
from dataclasses import asdict, dataclass, field
from typing import Any

import click

from ovos_skill_agent.agent.agent import Agent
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
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.cli.confirming import Confirmer
from ovos_skill_agent.cli.options import json_option, yes_option
from ovos_skill_agent.cli.session import open_agent
from ovos_skill_agent.cli.terminal import is_terminal, read_questions, show, show_json, tell
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.understanding.controls import Control, find_control


@click.command()
@click.argument("text", nargs=-1, required=True)
@json_option
@yes_option
def ask(text: tuple[str, ...], as_json: bool, yes: bool) -> None:
    """Answer TEXT. With "-", answer each line of standard input as a new conversation."""
    question = " ".join(text).strip()
    if not question:
        raise click.UsageError("the question is empty")
    with open_agent(with_brain=True, question=question) as (agent, asker):
        answered = [
            _Talk(agent, asker, yes, as_json).serve(line)
            for line in (read_questions() if question == "-" else [question])
        ]
    raise SystemExit(0 if all(answered) else 1)


@click.command()
@json_option
@yes_option
def chat(as_json: bool, yes: bool) -> None:
    """Hold one conversation, a question a line. Ctrl-C stops an answer; Ctrl-D leaves."""
    answered = True
    with open_agent(with_brain=True) as (agent, asker):
        talk = _Talk(agent, asker, yes, as_json)
        for line in read_questions():
            try:
                answered &= talk.serve(line)
            except KeyboardInterrupt:
                if not is_terminal():
                    raise
                tell("\nStopped.")
    raise SystemExit(0 if answered else 1)


@dataclass
class _Talk:
    agent: Agent
    asker: Asker
    yes: bool
    as_json: bool
    conversation: Conversation = field(default_factory=Conversation)

    def serve(self, line: str) -> bool:
        """Print its run, and that of a request which ends a confirmation. False if one failed."""
        answered, lang = True, self.asker.lang
        while line:
            confirmer, asked = Confirmer(self.yes, lang), time.monotonic()
            if find_control(line, lang) is Control.start_over:
                self.conversation = Conversation()
                self.agent.forget(self.asker.session)
                self._report(Sentence(phrase(lang, "started_over")), asked)
                self._report(Done(), asked)
            else:
                run = self.agent.ask(line, self.conversation, self.asker, confirmer)
                answered &= self._relay(run, asked)
            line = confirmer.instead
        return answered

    def _relay(self, run: Run, asked: float) -> bool:
        answered = True
        try:
            for event in run:
                if isinstance(event, Done) and event.stopped and (done := run.speech.unreported()):
                    self._report(Sentence(done), asked)
                self._report(event, asked)
                answered &= not isinstance(event, Failed)
        except (KeyboardInterrupt, SystemExit):
            run.cancel()
            run.turn.heard = len(run.turn.sentences)
            self._report(Done(stopped=True), asked)
            raise
        return answered

    def _report(self, event: Event, asked: float) -> None:
        if self.as_json:
            show_json(_record(event) | {"t": round(time.monotonic() - asked, 4)})
        else:
            _print(event)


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
