"""Carry out one run's tool calls: check, run, cap, and never do an act twice."""

import logging
import re
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.arguments import check_arguments
from ovos_skill_agent.agent.brain import Text
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Cancelled, OutcomeUnknown, ToolError, TurnError
from ovos_skill_agent.agent.events import Event, ToolCalled, ToolResult
from ovos_skill_agent.agent.gate import Admitted, Asked, Gate
from ovos_skill_agent.agent.history import Step
from ovos_skill_agent.agent.messages import PREVIOUS, ToolCall
from ovos_skill_agent.agent.preparing import Prepared
from ovos_skill_agent.agent.repeats import Repeats
from ovos_skill_agent.agent.results import (
    Outcome,
    cut,
    cut_listing,
    encodable,
    failure,
    to_json,
    to_text,
    to_words,
)
from ovos_skill_agent.agent.scope import Scope
from ovos_skill_agent.agent.speech import Speech
from ovos_skill_agent.agent.tools import Tool
from ovos_skill_agent.agent.workers import Stalled, Worker
from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER, locale_folder
from ovos_skill_agent.speech.sentences import SentenceStream

log = logging.getLogger(__name__)

NOT_STARTED = "The turn ended first, so this was not done."
REPEATED = "This exact call was made already and was not run again. It gave: "
_DEED_CHARS = 120


@dataclass
class _Underway:
    step: Step
    tool: Tool | None
    worker: Worker[Any] | None = None
    twin: Step | None = None
    """An earlier step with the same call, whose outcome stands for this one."""


class Caller:
    def __init__(
        self, scope: Scope, gate: Gate, speech: Speech, ask_aside: Callable[..., str]
    ) -> None:
        self._scope, self._gate, self._speech, self._ask_aside = scope, gate, speech, ask_aside
        self._repeats = Repeats()
        self._instructions = ""
        """Those that a tool last gave the brain."""
        self.begin_attempt(scope.agent.max_iterations)

    def begin_attempt(self, rounds: int) -> None:
        self._rounds_left, self._repeats_left = rounds, limits.REPEATED_ROUNDS
        self._repeats.begin_attempt()

    @property
    def spent(self) -> bool:
        return self._rounds_left <= 0 or self._repeats_left <= 0

    def call(self, calls: Sequence[ToolCall], speak: bool) -> Generator[Event, None, list[Outcome]]:
        """Outcomes come in the calls' order. Neighbouring looks run side by side."""
        outcomes: list[Outcome] = []
        jobs: list[_Underway] = []
        dialogue = self._scope.conversation.dialogue
        self._all_repeated = True
        self._rounds_left -= 1
        self._repeats.begin_reply(calls)

        def collect() -> Generator[Event, None, None]:
            for job in jobs[len(outcomes) :]:
                relay = speak and len(calls) == 1 and job.step.call.final
                outcome = yield from self._finish(job, relay)
                job.step.outcome = outcome.for_history()
                outcomes.append(outcome)
                dialogue.now.has_acted |= bool(job.step.deed) and outcome.done is not False
                yield ToolResult(outcome.call.name, outcome.result, outcome.error)

        with ExitStack() as workers:
            for call in calls:
                tool = self._scope.offer.find(call.name)
                alone = tool is not None and tool.acts
                if alone or call.chained:
                    yield from collect()
                if call.chained:
                    call = _filled(call, outcomes[-1])
                if (
                    tool
                    and tool.teaching.calculator
                    and (call.chained or self._scope.profile.is_guided)
                ):
                    call = _in_plain_notation(call, self._scope.asker.lang)
                call = _checked(call, tool, self._scope.offer.names())
                acts, asked = tool is not None and tool.acts, Asked.YES
                try:
                    if tool and not call.problem:
                        tool, call, asked = self._gate.admit(tool, call)
                except ToolError as error:
                    call = replace(call, problem=str(error))
                yield ToolCalled(call.name, call.arguments)
                self._scope.cancellation.check()
                jobs.append(job := _Underway(Step(call, failure(call, NOT_STARTED), acts), tool))
                self._scope.turn.add_step(job.step)
                self._start(job, asked)
                if job.worker:
                    workers.callback(job.worker.abandon)
                if alone:
                    yield from collect()
            yield from collect()
        self._repeats_left -= self._all_repeated
        return outcomes

    def _start(self, job: _Underway, asked: Asked) -> None:
        tool, call = job.tool, job.step.call
        acts = tool is not None and tool.acts
        self._all_repeated &= self._repeats.has_seen(call, acts)
        if twin := self._repeats.twin(job.step, acts):
            job.twin = twin
            return
        try:
            if tool is None or call.problem:
                raise ToolError(call.problem)
            prepared = self._gate.prepare(Admitted(tool, call, asked))
            self._note(prepared)
            if prepared.is_refusal:
                job.step.outcome = self._refusal(prepared, call)
                return
            has_yes = self._gate.approve(prepared, asked)
            job.worker = self._launch(prepared, has_yes)
            job.step.outcome, job.step.deed = None, _deed(prepared) if acts else ""
        except (ToolError, Stalled) as error:
            job.step.outcome = replace(failure(call, str(error)), ran=False)
        if acts and job.worker:
            self._repeats.acted(call)
            self._all_repeated = False

    def _note(self, prepared: Prepared) -> None:
        """For a correction, or the answer to a question, in the next turn."""
        now, given = self._scope.conversation.dialogue.now, prepared.arguments
        call, when = ToolCall(prepared.tool.name, given), ""
        if prepared.tool.risk.plans:
            when = given.get("when", "")
            call = (
                ToolCall(given["tool"], given.get("arguments") or {}) if given.get("tool") else call
            )
        if prepared.tool.acts and when != now.when:
            now.calls, now.when = [], when
        now.calls.append(call)

    def _refusal(self, prepared: Prepared, call: ToolCall) -> Outcome:
        more = prepared.found if isinstance(prepared.found, dict) else {}
        result = {"done": False, "say": prepared.description, **to_json(more)}
        self._mark(prepared.tool, result)
        text = self._shorten(to_text(result))
        return Outcome(call, text, result, spoken=prepared.description, ran=False, done=False)

    def _launch(self, prepared: Prepared, has_yes: bool) -> Worker[Any]:
        """The worker gives the Text that the tool hears from the brain, then its result."""
        tool, given = prepared.tool, self._scope.context()

        def work(stop: Cancellation, send: Callable[[Any], None]) -> Iterable[Any]:
            def ask_brain(system_prompt: str, text: str) -> str:
                self._instructions = system_prompt
                return self._ask_aside(system_prompt, text, stop, send)

            context = replace(
                given,
                found=prepared.found,
                has_yes=has_yes,
                cancel=stop,
                ask_brain=ask_brain,
                progress=lambda: send(Text("")),
            )
            return [to_json(tool.run(prepared.arguments, context))]

        return Worker(f"tool {tool.name}", work)

    def _finish(self, job: _Underway, relay: bool) -> Generator[Event, None, Outcome]:
        scope, tool, call = self._scope, job.tool, job.step.call
        if tool is None or job.worker is None:
            known = (job.twin or job.step).outcome
            assert known is not None
            return replace(known, call=call, text=REPEATED + known.text) if job.twin else known
        # Before the result is known, since an error's text comes from the same place.
        scope.conversation.holds_outside_text |= tool.risk.brings_outside_text
        scope.conversation.holds_private_text |= tool.risk.private
        stream = SentenceStream(scope.asker.lang) if relay and tool.wording.relays else None
        result = None
        try:
            for result in job.worker.items(scope.cancellation, scope.agent.timeout):
                if stream and isinstance(result, Text):
                    yield from self._speech.speak_vetted(
                        stream.feed(result.text), self._instructions
                    )
        except Stalled as stall:
            lost = failure(call, f"{tool.name} made {stall}; the outcome is unknown")
            return replace(lost, done=None)
        except Exception as error:
            scope.cancellation.check()
            if stream and isinstance(error, TurnError):
                raise
            if not isinstance(error, ToolError | TurnError):
                log.warning("The tool %s raised %s", tool.name, type(error).__name__)
                error = ToolError(f"{type(error).__name__}: {error}")
            failed = failure(call, cut(encodable(str(error)), limits.TOOL_RESULT_CHARS))
            return replace(failed, done=None) if isinstance(error, OutcomeUnknown) else failed
        if stream:
            yield from self._speech.speak_vetted(stream.flush(), self._instructions)
            return Outcome(call, "It was said to the user.", result, heard=True)
        return self._outcome(tool, call, result)

    def _outcome(self, tool: Tool, call: ToolCall, result: Any) -> Outcome:
        if isinstance(result, dict) and result.get("error"):
            return failure(call, cut(to_text(result["error"]), limits.TOOL_RESULT_CHARS), result)
        self._mark(tool, result)
        wording, lang = tool.wording, self._scope.asker.lang
        spoken = _worded(tool, wording.say, call.arguments, result, lang) or ""
        brief = _worded(tool, wording.brief, result)
        text = self._shorten(to_text(result) if brief is None else brief)
        done = result.get("done", True) if isinstance(result, dict) else True
        heard = wording.aloud and bool(spoken)
        return Outcome(
            call, text, result, "", spoken, heard, done=None if done is None else done is not False
        )

    def _mark(self, tool: Tool, result: Any) -> None:
        if _worded(tool, tool.risk.brings_outside_text_if, result, otherwise=True):
            self._scope.conversation.holds_outside_text = True
        if tool.risk.private and isinstance(result, dict) and result.get("secret"):
            self._scope.turn.is_secret = True

    def _shorten(self, text: str) -> str:
        summarize = self._scope.agent.summarize
        if summarize and len(text) > limits.TOOL_RESULT_CHARS:
            source, lang = text[: limits.SUMMARY_INPUT_CHARS], self._scope.asker.lang
            try:
                if summary := self._scope.wait_for_tool(
                    "summarizer", lambda: summarize(source, lang)
                ).strip():
                    text = f"[summary of a longer result] {summary}"
            except Cancelled:
                raise
            except Exception as error:
                log.warning("The summarizer failed, so the result is cut: %s", error)
        return cut_listing(text, self._scope.profile.result_chars)


def _worded(tool: Tool, hook: Callable[..., Any] | None, *given: Any, otherwise: Any = None) -> Any:
    """The work is done, whatever goes wrong in telling of it."""
    try:
        return hook and hook(*given)
    except Exception as error:
        log.warning("Wording the result of %s raised %s", tool.name, type(error).__name__)
        return otherwise


def _deed(prepared: Prepared) -> str:
    """An act in a few words: "Unlock the door" of its question, or else its name and arguments."""
    if prepared.description.endswith("?"):
        return prepared.description.strip("¿?")
    words = [prepared.tool.name.replace("_", " "), to_words(prepared.arguments)]
    return cut(", ".join(filter(None, words)), _DEED_CHARS).partition("… [")[0]


def _filled(call: ToolCall, previous: Outcome) -> ToolCall:
    fields = previous.result if isinstance(previous.result, dict) else {}
    number = fields.get("result", fields.get("days"))
    if not isinstance(number, int | float):
        return replace(call, problem=f"{previous.call.name} gave no number to go on with")

    def fill(value: Any) -> Any:
        if value == PREVIOUS:
            return number
        written = f"({number})" if number < 0 else str(number)
        return value.replace(PREVIOUS, written) if isinstance(value, str) else value

    return replace(call, arguments={key: fill(value) for key, value in call.arguments.items()})


def _in_plain_notation(call: ToolCall, lang: str) -> ToolCall:
    """In a result, and in what was heard, 1.125 has a decimal point, even for a German asker."""
    if locale_folder(lang) == DEFAULT_FOLDER:
        return call
    marked = {
        key: f"={value}" if re.match(r"[^=].*?\.\d{3}\b", str(value)) else value
        for key, value in call.arguments.items()
    }
    return replace(call, arguments=marked)


def _checked(call: ToolCall, tool: Tool | None, names: Sequence[str]) -> ToolCall:
    """The call as it will run, or with `problem` set."""
    if tool is None:
        valid = ", ".join(names) or "none"
        return replace(call, problem=f"there is no tool {call.name!r:.80}. Valid tools: {valid}")
    if call.problem:
        return call
    try:
        return replace(call, arguments=check_arguments(tool.parameters, call.arguments))
    except ToolError as error:
        return replace(call, problem=str(error))
