"""A streaming client for any OpenAI-compatible server."""

import logging
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any

import httpx2

from ovos_skill_agent.agent.brain import BrainState, Thought
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Cancelled, Reason, TurnError
from ovos_skill_agent.agent.workers import Stalled, Worker
from ovos_skill_agent.brains import wire
from ovos_skill_agent.brains.backend import Backend, BackendOutput, Openings, Prompt, Protocol
from ovos_skill_agent.brains.dialect import Dialect, detect
from ovos_skill_agent.brains.literals import read_json
from ovos_skill_agent.brains.progress import Progress
from ovos_skill_agent.brains.refusals import (
    BOTCHED_CALL,
    Again,
    NoModelServer,
    complaint,
    error_for,
    other_than_a_model,
    reason_for,
)
from ovos_skill_agent.brains.server import ModelServer, read_body, read_events

log = logging.getLogger(__name__)

_RETRY_PAUSES = (0.25, 1.0)
_LONGEST_RETRY_AFTER = 5
_PAGE_STALLS = 3
_GREETING_POLL_SECONDS = 0.05
_GREETING_SECONDS = 300


class OpenAIBackend(Backend):
    def __init__(self, api_url: str, api_key: str, model: str, reasoning: bool = False) -> None:
        self._server = ModelServer(api_url, api_key, self._forget_dialect)
        self.name, self._closed = self._server.name, self._server.closed
        self._model = model
        self._reasoning = reasoning
        self._dialect: Dialect | None = None
        self._guessed = False
        """The dialect was worked out while the server's pages could not be had."""
        self._stalls = 0
        self._introduced = False
        self._greeting: int | None = None
        """While llama.cpp reads the instructions: how often it has reported progress."""
        self.reading: Progress | None = None
        """How far llama.cpp has come with the latest prompt."""

    @property
    def state(self) -> BrainState:
        return BrainState.DOWN if self._server.is_down else BrainState.READY

    def protocols(self, cancel: Cancellation) -> Sequence[Protocol]:
        dialect = self.dialect(cancel, anew=self._guessed)
        self.small = dialect.small
        self._model_for(dialect)
        return dialect.protocols

    def _model_for(self, dialect: Dialect) -> str:
        if not self._model and dialect.needs_a_choice:
            self._dialect = None  # its list may be shorter next time
            listed = f"{len(dialect.models)} models, such as {', '.join(dialect.models[:5])}"
            problem = f"the setting model is empty, and the server lists {listed}"
            raise TurnError(Reason.NO_MODEL, self._server.describe(problem))
        return self._model or dialect.default_model

    def introduce(self, cancel: Cancellation) -> None:
        if not self._introduced:
            with suppress(TurnError):  # the request that follows will tell of it
                self.small = self.dialect(cancel).small
            self._introduced = True

    def dialect(self, cancel: Cancellation, anew: bool = False) -> Dialect:
        dialect = self._dialect
        if dialect is None or anew:
            self._dialect, self._guessed = None, False
            dialect = self._dialect = detect(lambda path: self._page(path, cancel), self._model)
        return dialect

    def models(self, cancel: Cancellation) -> list[str]:
        return self.dialect(cancel).models

    def look(self) -> Dialect:
        """What the server shows of itself now. Raises TurnError if it is down or refuses us."""

        def page(path: str) -> Any:
            status, data = self._server.visit(path)
            # llama.cpp shows its list to anyone, and its properties only for the key.
            if path == "/models" or (status == 401 and "props" in path):
                self._check_admitted(status, data)
            return read_json(data) if status == 200 else None

        return detect(page, self._model)

    def knock(self) -> None:
        """Ask for a completion of nothing, which a model server refuses as such, at no cost."""
        status, data = self._server.visit(
            "/chat/completions", {"model": self._model, "messages": []}
        )
        self._check_admitted(status, data)
        if stranger := other_than_a_model(status, data):
            raise NoModelServer(Reason.SERVER, f"{self.name} is no model server: {stranger}")

    def _check_admitted(self, status: int, data: bytes) -> None:
        reason = reason_for(status, complaint(data)) if status != 200 else None
        if status in (502, 504):  # a proxy, whose server is down
            reason = Reason.UNREACHABLE
        if reason in (Reason.UNAUTHORIZED, Reason.UNREACHABLE, Reason.NO_CREDIT) or status == 503:
            raise TurnError(reason or Reason.BUSY, self._server.describe(f"HTTP {status}"))

    def start(self, openings: Openings) -> None:
        threading.Thread(
            target=self._greet, args=(openings,), name="brain start", daemon=True
        ).start()

    def complete(
        self, prompt: Prompt, cancel: Cancellation, **fields: Any
    ) -> Iterator[BackendOutput]:
        # In a second slot, llama.cpp would read the same instructions all over again.
        seen = 0
        while (progress := self._greeting) is not None:
            if progress != seen:
                seen = progress
                yield Thought()
            cancel.sleep(_GREETING_POLL_SECONDS)
        yield from self._complete(prompt, cancel, fields)

    def _complete(
        self, prompt: Prompt, cancel: Cancellation, fields: dict[str, Any]
    ) -> Iterator[BackendOutput]:
        used_ids = {call.id for message in prompt.messages for call in message.calls}
        pauses = iter(_RETRY_PAUSES)
        while True:
            dialect = self.dialect(cancel)
            model = self._model_for(dialect)
            author = f"{model} at {self.name}"
            body = wire.request_body(dialect.fitted(prompt), dialect.wants_reasoning_back, author)
            body |= fields | ({"model": model} if model else {})
            options = dialect.options(prompt, self._reasoning)
            decoder = wire.ReplyDecoder(used_ids, author)
            is_bound = prompt.grammar or prompt.response_schema  # so it cannot begin by reasoning
            try:
                with closing(self._attempt(options | body, options, decoder, cancel)) as outputs:
                    for output in outputs if is_bound else dialect.untagged.sift(outputs):
                        self.reading = decoder.progress
                        dialect.reasons |= isinstance(output, Thought) and bool(output.text)
                        yield output
                return
            except Again as error:
                usual = 0 if error.pause == 0 else next(pauses, None)
                if usual is None or (error.pause or 0) > _LONGEST_RETRY_AFTER:
                    raise
                cancel.sleep(error.pause or usual)

    def close(self) -> None:
        self._server.close()

    def _attempt(
        self,
        body: dict[str, Any],
        options: dict[str, Any],
        decoder: wire.ReplyDecoder,
        cancel: Cancellation,
    ) -> Generator[BackendOutput, None, None]:
        with self._server.send("/chat/completions", body, cancel) as response:
            if response.status_code != 200:
                raise self._refusal(response, body, options, cancel)
            try:
                if "text/event-stream" not in response.headers.get("content-type", "").lower():
                    yield from decoder.feed(read_body(response))
                    decoder.finish_reason = decoder.finish_reason or "stop"
                else:
                    yield from read_events(response, decoder)
                yield from decoder.close()
            except TurnError as error:
                raise type(error)(error.reason, self._server.describe(error)) from None

    def _refusal(
        self, response: httpx2.Response, body: Any, options: dict[str, Any], cancel: Cancellation
    ) -> TurnError:
        status, text = response.status_code, complaint(read_body(response))
        reason, message = reason_for(status, text), self._server.describe(f"HTTP {status}: {text}")
        if reason is Reason.UNKNOWN_MODEL:
            dialect = self.dialect(cancel, anew=True)  # models come and go while the skill runs
            listed = ", ".join(dialect.models[:20]) or "none"
            message += f" (the setting model; the server lists: {listed})"
            changed = not self._model and dialect.default_model not in ("", body.get("model"))
            return Again(reason, message) if changed else TurnError(reason, message)
        if (
            status in (400, 422)
            and BOTCHED_CALL not in text
            and self.dialect(cancel).adapt_to(text, options)
        ):
            return Again(reason, message, 0)
        return error_for(status, response.headers, text, body, message)

    def _page(self, path: str, cancel: Cancellation) -> Any:
        """A JSON page, or None: many servers and proxies serve nothing but completions."""
        try:
            status, data = self._server.get(path, cancel)
        except (Stalled, Again):
            self._stalls += 1
            self._guessed |= self._stalls < _PAGE_STALLS
            return None
        if status == 503:  # llama.cpp, while it loads its model
            raise TurnError(Reason.BUSY, self._server.describe("HTTP 503: not ready yet"))
        self._guessed |= status in (502, 504)  # a proxy, up before its server
        return read_json(data) if status == 200 else None

    def _greet(self, openings: Openings) -> None:
        """Open the connection, and have llama.cpp read what every prompt begins with."""
        try:
            protocols = self.protocols(self._closed)
            if self.dialect(self._closed).kind == "llamacpp":
                self._greeting = 0
                reading = Worker(
                    "brain start", lambda stop, _: self._complete(openings(protocols)[0], stop, {})
                )
                for count, _ in enumerate(reading.items(self._closed, _GREETING_SECONDS), 1):
                    self._greeting = count
        except (TurnError, Stalled) as error:
            log.warning("The brain is not ready: %s", error)
        except Cancelled:
            pass
        finally:
            self._greeting = None

    def _forget_dialect(self) -> None:
        self._dialect = None  # a server that is down may come back with another model
