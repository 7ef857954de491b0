"""A brain made of a backend and a call protocol that works on it."""

import logging
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.brain import (
    Beginnings,
    Brain,
    BrainState,
    ReplyPiece,
    Request,
    Text,
    Thought,
)
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Reason, TurnError
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.profile import CAPABLE, SMALL, Profile
from ovos_skill_agent.agent.results import encodable
from ovos_skill_agent.agent.tools import Tool
from ovos_skill_agent.brains.backend import (
    Backend,
    Prompt,
    Protocol,
    Truncated,
    Unsupported,
    as_opening,
)
from ovos_skill_agent.brains.protocols import compact, job, json_schema, native, text
from ovos_skill_agent.brains.reader import ReplyReader
from ovos_skill_agent.brains.recent import with_recent_history
from ovos_skill_agent.brains.watch import Watch

log = logging.getLogger(__name__)

_RENDERERS: dict[Protocol, Callable[[Request], Prompt]] = {
    "native": native.render,
    "grammar": compact.render,
    "json": json_schema.render,
    "text": text.render,
}
_MEANS: dict[str, Sequence[Protocol]] = {
    "auto": tuple(_RENDERERS),
    "native": ("native",),
    "constrained": ("grammar", "json"),
    "text": ("text",),
}


class ModelBrain(Brain):
    def __init__(
        self,
        backend: Backend,
        tool_calling: str = "auto",
        size: str = "auto",
        key: str = "brain",
        model: str = "",
    ) -> None:
        self.backend = backend
        self.name = backend.name
        self.key = key
        """The setting that it comes from."""
        self.model = model
        self.watch = Watch(backend, model)
        self.protocol: Protocol | None = None
        """The one used last."""
        self._tool_calling = tool_calling
        self._size = size
        self._refused: set[Protocol] = set()
        self._refused_schemas: dict[str, Mapping[str, Any]] = {}

    @property
    def profile(self) -> Profile:
        small = self.backend.small if self._size == "auto" else self._size == "small"
        return SMALL if small else CAPABLE

    @property
    def state(self) -> BrainState:
        return self.backend.state

    def introduce(self, cancel: Cancellation) -> None:
        if self._size == "auto":
            self.backend.introduce(cancel)

    def start(self, openings: Beginnings) -> None:
        self.backend.start(partial(self._openings, openings))

    def read_ahead(self, coming: Beginnings) -> None:
        self.backend.read_ahead(partial(self._openings, coming))

    def reply(self, request: Request, cancel: Cancellation) -> Generator[ReplyPiece, None, None]:
        return self.watch.over(super().reply(request, cancel))

    def stream(self, request: Request, cancel: Cancellation) -> Iterator[ReplyPiece]:
        usable = self._usable(self.backend.protocols(cancel), request)
        request = request.fitted(self.profile)
        while True:
            tools, chosen = self._accepted(request.tools), self._accepted(request.chosen_tools)
            request = replace(request, tools=tools, chosen_tools=chosen)
            try:
                with ExitStack() as opened:
                    yield from self._ask(usable[0], request, cancel, opened)
                return
            except Unsupported as refusal:
                if at_fault := [one for one in request.callable_tools if one.name in refusal.tools]:
                    log.warning("The server refuses a tool, which is left out: %s", refusal)
                    self._refused_schemas |= {tool.name: tool.parameters for tool in at_fault}
                    continue
                if len(usable) == 1:
                    raise
                log.info("The %s protocol is refused, so the next is tried: %s", usable[0], refusal)
                if refusal.lasting:
                    self._refused.add(usable[0])
                del usable[0]

    def _accepted(self, tools: Sequence[Tool]) -> list[Tool]:
        return [tool for tool in tools if self._refused_schemas.get(tool.name) != tool.parameters]

    def close(self) -> None:
        self.backend.close()

    def _openings(self, begin: Beginnings, offered: Sequence[Protocol]) -> list[Prompt]:
        prompts = (self._render(self._usable(offered, one)[0], one) for one in begin(self.profile))
        return [as_opening(one, len(one.messages)) for one in prompts]

    def _usable(self, offered: Sequence[Protocol], request: Request) -> list[Protocol]:
        usable = [protocol for protocol in offered if protocol in _MEANS[self._tool_calling]]
        if self._tool_calling == "auto" and request.stepwise and usable[0] == "native":
            return ["text"]  # ReAct as published; with native calls most models skip the thought
        return [protocol for protocol in usable if protocol not in self._refused] or ["text"]

    def _render(self, protocol: Protocol, request: Request) -> Prompt:
        if request.job:
            prompt = job.render(request.job, request, protocol)
        else:
            prompt = _RENDERERS[protocol](with_recent_history(request))
        return replace(
            prompt,
            max_tokens=request.max_tokens,
            temperature=request.temperature,
            asker=request.asker,
            wants_odds=request.wants_odds,
        )

    def _ask(
        self, protocol: Protocol, request: Request, cancel: Cancellation, opened: ExitStack
    ) -> Iterator[ReplyPiece]:
        self.protocol = protocol
        outputs = self.backend.complete(self._render(protocol, request), cancel)
        if isinstance(outputs, Generator):
            opened.callback(outputs.close)  # it may hold the model, for which others wait
        reader = ReplyReader(
            [*request.tools, *request.chosen_tools], request.stepwise, self.profile
        )
        written = reasoned = 0
        truncated = False
        for output in json_schema.unwrap(outputs) if protocol == "json" else outputs:
            pieces: Sequence[ReplyPiece] = []
            if isinstance(output, Text):
                pieces = list(reader.feed(encodable(output.text)))
                written += len(output.text)
            elif isinstance(output, Truncated):
                truncated = True
            else:
                pieces = [output]
            thought = sum(len(piece.text) for piece in pieces if isinstance(piece, Thought))
            reasoned += thought
            written -= thought if isinstance(output, Text) else 0
            if written > limits.REPLY_CHARS or reasoned > limits.REASONING_CHARS:
                raise TurnError(Reason.TOO_LONG, f"{self.name}: the reply does not end")
            yield from (_vetted(piece, protocol, False) for piece in pieces or [Thought()])
            if reader.finished:
                break
        yield from (_vetted(piece, protocol, truncated) for piece in reader.close())


def _vetted(piece: ReplyPiece, protocol: Protocol, truncated: bool) -> ReplyPiece:
    if not isinstance(piece, ToolCall):
        return piece
    if truncated and not piece.problem:
        return replace(piece, problem="the reply was cut off, so nothing was run")
    # Only a model that was shown how to mark a call as not final is believed when it doesn't.
    return replace(piece, final=piece.final and protocol in _MEANS["constrained"])
