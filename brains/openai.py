"""A streaming client for any OpenAI-compatible server."""

import logging
import re
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

import httpx2

from ovos_skill_agent.agent.brain import BrainState, Thought
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Cancelled, Reason, TurnError
from ovos_skill_agent.agent.network import UnusableProxy, certificate_problem
from ovos_skill_agent.agent.workers import Stalled, Worker
from ovos_skill_agent.brains import wire
from ovos_skill_agent.brains.backend import Backend, BackendOutput, Openings, Prompt, Protocol
from ovos_skill_agent.brains.connections import Connections, hang_up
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

log = logging.getLogger(__name__)

RECHECK_SECONDS = 5
_RETRY_PAUSES = (0.25, 1.0)
_LONGEST_RETRY_AFTER = 5
_PAGE_SECONDS = 5
_PAGE_STALLS = 3
_LINGER_SECONDS = 0.1
_GREETING_POLL_SECONDS = 0.05
_GREETING_SECONDS = 300
_BODY_BYTES = 4_000_000


class OpenAIBackend(Backend):
    def __init__(self, api_url: str, api_key: str, model: str, reasoning: bool = False) -> None:
        url = httpx2.URL(api_url)
        path = url.path.rstrip("/").removesuffix("/chat/completions")
        versioned = re.search(r"/v\d", path) or url.path.rstrip("/") != path != ""
        self._base = url.copy_with(path=path if versioned else f"{path}/v1")
        self._secrets = [text for text in (api_key, url.password, url.query.decode()) if text]
        self._model = model
        self._reasoning = reasoning
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._connections = Connections(url, headers)
        self._dialect: Dialect | None = None
        self._guessed = False
        """The dialect was worked out while the server's pages could not be had."""
        self._stalls = 0
        self._introduced = False
        self._greeting: int | None = None
        """While llama.cpp reads the instructions: how often it has reported progress."""
        self.reading: Progress | None = None
        """How far llama.cpp has come with the latest prompt."""
        self._down = False
        self._closed = Cancellation()
        self.name = f"{url.scheme}://{url.netloc.decode()}"

    @property
    def state(self) -> BrainState:
        return BrainState.DOWN if self._down else BrainState.READY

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
            raise TurnError(Reason.NO_MODEL, self._describe(problem))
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
            status, data = self._visit(path)
            # llama.cpp shows its list to anyone, and its properties only for the key.
            if path == "/models" or (status == 401 and "props" in path):
                self._check_admitted(status, data)
            return read_json(data) if status == 200 else None

        return detect(page, self._model)

    def knock(self) -> None:
        """Ask for a completion of nothing, which a model server refuses as such, at no cost."""
        status, data = self._visit("/chat/completions", {"model": self._model, "messages": []})
        self._check_admitted(status, data)
        if stranger := other_than_a_model(status, data):
            raise NoModelServer(Reason.SERVER, f"{self.name} is no model server: {stranger}")

    def _visit(self, path: str, body: Any = None) -> tuple[int, bytes]:
        try:
            try:
                return self._get(path, self._closed, body)
            except Again:  # a connection that has lain idle since the last look
                return self._get(path, self._closed, body)
        except Stalled as stall:
            raise TurnError(Reason.UNREACHABLE, self._describe(stall)) from None

    def _check_admitted(self, status: int, data: bytes) -> None:
        reason = reason_for(status, complaint(data)) if status != 200 else None
        if status in (502, 504):  # a proxy, whose server is down
            reason = Reason.UNREACHABLE
        if reason in (Reason.UNAUTHORIZED, Reason.UNREACHABLE, Reason.NO_CREDIT) or status == 503:
            raise TurnError(reason or Reason.BUSY, self._describe(f"HTTP {status}"))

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
        self._closed.cancel()
        self._connections.close()

    def _attempt(
        self,
        body: dict[str, Any],
        options: dict[str, Any],
        decoder: wire.ReplyDecoder,
        cancel: Cancellation,
    ) -> Generator[BackendOutput, None, None]:
        with self._send("/chat/completions", body, cancel) as response:
            if response.status_code != 200:
                raise self._refusal(response, body, options, cancel)
            try:
                if "text/event-stream" not in response.headers.get("content-type", "").lower():
                    yield from decoder.feed(_read(response))
                    decoder.finish_reason = decoder.finish_reason or "stop"
                else:
                    yield from read_events(response, decoder)
                yield from decoder.close()
            except TurnError as error:
                raise type(error)(error.reason, self._describe(error)) from None

    @contextmanager
    def _send(self, path: str, body: Any, cancel: Cancellation) -> Iterator[httpx2.Response]:
        root = self._base.path.removesuffix("/v1") if path.startswith("/..") else self._base.path
        path, _, query = path.removeprefix("/..").partition("?")
        url = self._base.copy_with(path=root + path)
        url = url.copy_merge_params(query) if query else url
        answered = False
        try:
            with self._connections.send(url, body, cancel) as response:
                answered, self._down = True, False
                yield response
        except UnusableProxy as error:
            raise TurnError(Reason.UNREACHABLE, self._describe(error)) from None
        except httpx2.HTTPError as error:
            cancel.check()
            problem = self._describe(f"{type(error).__name__}: {error}")
            if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
                if distrust := certificate_problem(error):
                    raise TurnError(Reason.CERTIFICATE, self._describe(distrust)) from None
                self._went_down()
                raise TurnError(Reason.UNREACHABLE, problem) from None
            if answered:
                raise TurnError(Reason.CUT_OFF, problem) from None
            raise Again(Reason.UNREACHABLE, problem) from None  # often a stale connection

    def _refusal(
        self, response: httpx2.Response, body: Any, options: dict[str, Any], cancel: Cancellation
    ) -> TurnError:
        status, text = response.status_code, complaint(_read(response))
        reason, message = reason_for(status, text), self._describe(f"HTTP {status}: {text}")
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

    def _get(self, path: str, cancel: Cancellation, body: Any = None) -> tuple[int, bytes]:
        """The status and the body. Raises Stalled if they take too long."""

        def fetch(stop: Cancellation, _: object) -> list[tuple[int, bytes]]:
            with self._send(path, body, stop) as response:
                return [(response.status_code, _read(response))]

        (page,) = Worker(f"pages of {self.name}", fetch).items(cancel, _PAGE_SECONDS)
        return page

    def _page(self, path: str, cancel: Cancellation) -> Any:
        """A JSON page, or None: many servers and proxies serve nothing but completions."""
        try:
            status, data = self._get(path, cancel)
        except (Stalled, Again):
            self._stalls += 1
            self._guessed |= self._stalls < _PAGE_STALLS
            return None
        if status == 503:  # llama.cpp, while it loads its model
            raise TurnError(Reason.BUSY, self._describe("HTTP 503: not ready yet"))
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

    def _went_down(self) -> None:
        was_down, self._down = self._down, True
        self._dialect = None  # it may come back with another model
        if not was_down:
            threading.Thread(target=self._await_return, name="brain check", daemon=True).start()

    def _await_return(self) -> None:
        while self._down and not self._closed.cancelled:
            with suppress(Cancelled, TurnError):
                self._closed.sleep(RECHECK_SECONDS)
                self._page("/models", self._closed)

    def _describe(self, problem: object) -> str:
        text = str(problem)
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return f"{self.name}: {text[:400]}"


def read_events(response: httpx2.Response, decoder: wire.ReplyDecoder) -> Iterator[BackendOutput]:
    # Only a body that is read to its end leaves the connection fit for another request,
    # but a server that lingers after [DONE] must not hold the answer up.
    lingering = threading.Timer(_LINGER_SECONDS, hang_up, [response])
    try:
        for event in httpx2.EventSource(response):
            if event.data.strip() == "[DONE]":
                decoder.done()
                if lingering.ident is None:
                    lingering.start()
            elif event.data.strip() and event.event != "ping":
                yield from decoder.feed(event.data)
    except httpx2.TransportError:
        if decoder.finish_reason is None:
            raise
    finally:
        lingering.cancel()


def _read(response: httpx2.Response) -> bytes:
    data = bytearray()
    for chunk in response.iter_bytes():
        data += chunk
        if len(data) > _BODY_BYTES:
            break
    return bytes(data)
