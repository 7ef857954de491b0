"""Carry out one run's tool calls: check, approve, run, cap, and never do an act twice."""

import json
import logging
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.arguments import check_arguments
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Cancelled, ToolError, TurnError
from ovos_skill_agent.agent.events import Event, ToolCalled, ToolResult
from ovos_skill_agent.agent.history import Step
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.permission import Approval, describe
from ovos_skill_agent.agent.results import Outcome, cut, encodable, failure, to_json, to_text
from ovos_skill_agent.agent.tools import Tool, ToolContext
from ovos_skill_agent.agent.workers import Stalled, Worker, wait_for

if TYPE_CHECKING:
    from ovos_skill_agent.agent.run import Run

log = logging.getLogger(__name__)

DENIED = "The user did not confirm, so this was not done. Do not try it again."
REPEATED = "This exact call was made already and was not run again. Answer now. It gave: "

Pending = Callable[[], Outcome]


class Caller:
    def __init__(self, run: "Run") -> None:
        self._run = run
        self._looks: dict[str, Pending] = {}
        self._acts: dict[str, Pending] = {}
        self.all_repeated = False
        """Whether the latest calls had all been made before."""

    def call(self, calls: Sequence[ToolCall]) -> Generator[Event, None, list[Outcome]]:
        """Outcomes come in the calls' order. Neighbouring looks run side by side."""
        outcomes: list[Outcome] = []
        running: list[tuple[Step, Pending]] = []
        self.all_repeated = True

        def collect() -> Generator[Event, None, None]:
            while running:
                step, pending = running.pop(0)
                step.outcome = outcome = pending()
                outcomes.append(outcome)
                yield ToolResult(step.call.name, outcome.result, outcome.error)

        with ExitStack() as workers:
            for call in calls:
                tool = self._run.offer.find(call.name)
                alone = tool is not None and tool.acts
                if alone:
                    yield from collect()
                call = _checked(call, tool, self._run.offer.names())
                yield ToolCalled(call.name, call.arguments)
                self._run.cancellation.check()
                step = Step(call, failure(call, "The turn ended first, so this was not done."))
                self._run.turn.entries.append(step)
                running.append((step, self._start(step, tool, workers)))
                if alone:
                    yield from collect()
            yield from collect()
        return outcomes

    def _start(self, step: Step, tool: Tool | None, workers: ExitStack) -> Pending:
        call = step.call
        memory = self._acts if tool and tool.acts else self._looks
        key = json.dumps([call.name, call.arguments, call.problem], sort_keys=True, default=str)
        if earlier := memory.get(key):
            return lambda: _repeat(call, earlier())
        self.all_repeated = False
        try:
            if tool is None or call.problem:
                raise ToolError(call.problem)
            self._approve(tool, call)
            step.outcome = None
            worker = self._launch(tool, call)
        except (ToolError, Stalled) as error:
            refusal = failure(call, str(error))
            memory[key] = lambda: refusal
            return memory[key]
        workers.callback(worker.abandon)
        if tool.acts:
            self._looks.clear()  # what was seen before may have changed
        finished: list[Outcome] = []

        def pending() -> Outcome:
            if not finished:
                finished.append(self._finish(tool, call, worker))
                if finished[0].error and not tool.acts and key not in self._acts:
                    # A look that failed may be tried once more; `_acts` marks that it was.
                    self._acts[key] = memory.pop(key, pending)
            return finished[0]

        memory[key] = pending
        return pending

    def _approve(self, tool: Tool, call: ToolCall) -> None:
        run = self._run
        delegates: Sequence[str] = ()
        if delegate := tool.delegate:
            context = ToolContext(run.asker, run.cancellation)
            delegates = self._wait(tool.name, lambda: delegate(call.arguments, context))
        if not run.agent.policy.needs_yes(tool, delegates, run.conversation):
            return
        description = describe(tool, call.arguments, run.asker.lang)
        approval = Approval(tool, call.arguments, description, run.cancellation)
        approved = run.approve is not None and run.approve(approval) is True
        run.cancellation.check()
        if not approved:
            raise ToolError(DENIED)

    def _launch(self, tool: Tool, call: ToolCall) -> Worker[Any]:
        started: list[Worker[Any]] = []

        def progress() -> None:
            for worker in started:
                worker.beat()

        def work(stop: Cancellation) -> Iterable[Any]:
            def ask_brain(system_prompt: str, text: str) -> str:
                return self._run.ask_aside(system_prompt, text, stop, progress)

            context = ToolContext(self._run.asker, stop, ask_brain, progress)
            return [to_json(tool.run(call.arguments, context))]

        started.append(Worker(f"tool {tool.name}", work))
        return started[0]

    def _finish(self, tool: Tool, call: ToolCall, worker: Worker[Any]) -> Outcome:
        run = self._run
        # Before the result is known, since an error's text comes from the same place.
        run.conversation.holds_outside_text |= tool.outside
        run.conversation.holds_private_text |= tool.private
        try:
            (result,) = worker.items(run.cancellation, run.agent.timeout)
        except Stalled as stall:
            return failure(call, f"{tool.name} made {stall}; the outcome is unknown")
        except Exception as error:
            run.cancellation.check()
            if not isinstance(error, ToolError | TurnError):
                log.warning("The tool %s raised %s", tool.name, type(error).__name__)
                error = ToolError(f"{type(error).__name__}: {error}")
            return failure(call, cut(encodable(str(error)), limits.TOOL_RESULT_CHARS))
        if isinstance(result, dict) and result.get("error"):
            return failure(call, cut(to_text(result["error"]), limits.TOOL_RESULT_CHARS), result)
        spoken = tool.say(call.arguments, result, run.asker.lang) if tool.say else None
        text = tool.brief(result) if tool.brief else to_text(result)
        return Outcome(call, self._shorten(text), result, spoken=spoken or "")

    def _shorten(self, text: str) -> str:
        summarize = self._run.agent.summarize
        if summarize and len(text) > limits.TOOL_RESULT_CHARS:
            source, lang = text[: limits.SUMMARY_INPUT_CHARS], self._run.asker.lang
            try:
                if summary := self._wait("summarizer", lambda: summarize(source, lang)).strip():
                    text = f"[summary of a longer result] {summary}"
            except Cancelled:
                raise
            except Exception as error:
                log.warning("The summarizer failed, so the result is cut: %s", error)
        return cut(text, limits.TOOL_RESULT_CHARS)

    def _wait(self, name: str, work: Callable[[], Any]) -> Any:
        return wait_for(f"tool {name}", work, self._run.cancellation, self._run.agent.timeout)


def _checked(call: ToolCall, tool: Tool | None, names: Sequence[str]) -> ToolCall:
    """The call as it will run, or with `problem` set."""
    if tool is None:
        valid = ", ".join(names) or "none"
        return replace(call, problem=f"there is no tool {call.name!r:.80}. Valid tools: {valid}")
    call = replace(call, name=tool.name)
    if call.problem:
        return call
    try:
        return replace(call, arguments=check_arguments(tool.parameters, call.arguments))
    except ToolError as error:
        return replace(call, problem=str(error))


def _repeat(call: ToolCall, earlier: Outcome) -> Outcome:
    return replace(earlier, call=call, text=REPEATED + earlier.text)
