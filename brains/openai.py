"""A streaming client for any OpenAI-compatible server."""

import json
import logging
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import httpx2

from ovos_skill_agent.agent.brain import BrainState, Thought
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Cancelled, Reason, TurnError
from ovos_skill_agent.agent.workers import Stalled, wait_for
from ovos_skill_agent.brains import wire
from ovos_skill_agent.brains.backend import Backend, Opening, Output, Prompt, Protocol, Unsupported
from ovos_skill_agent.brains.connections import Connections, hang_up
from ovos_skill_agent.brains.dialect import Dialect, detect

log = logging.getLogger(__name__)

RECHECK_SECONDS = 5
_RETRY_PAUSES = (0.25, 1.0)
_LONGEST_RETRY_AFTER = 5
_PAGE_SECONDS = 5
_LINGER_SECONDS = 0.1
_BODY_BYTES = 4_000_000
_REFUSES = {
    "tools": re.compile(
        r"(?is)(?=.*(tool|function))(?=.*(support|require|enable|unknown|unrecog|permit|allow))"
    ),
    "grammar": re.compile(r"(?is).*grammar"),
    "response_format": re.compile(r"(?is).*(response.format|schema|grammar)"),
}


class _Again(TurnError):
    """The same request may work after a pause; None leaves its length to the caller."""

    def __init__(self, reason: Reason, message: str, pause: float | None = None) -> None:
        super().__init__(reason, message)
        self.pause = pause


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
        self._down = False
        self._closed = Cancellation()
        self.name = f"{url.scheme}://{url.netloc.decode()}"

    @property
    def state(self) -> BrainState:
        return BrainState.DOWN if self._down else BrainState.READY

    def protocols(self, cancel: Cancellation) -> Sequence[Protocol]:
        return self.dialect(cancel).protocols

    def dialect(self, cancel: Cancellation) -> Dialect:
        if self._dialect is None:
            self._dialect = detect(lambda path: self._page(path, cancel))
        return self._dialect

    def models(self, cancel: Cancellation) -> list[str]:
        return self.dialect(cancel).models

    def start(self, first: Opening) -> None:
        threading.Thread(target=self._greet, args=(first,), name="brain start", daemon=True).start()

    def complete(self, prompt: Prompt, cancel: Cancellation, **fields: Any) -> Iterator[Output]:
        dialect = self.dialect(cancel)
        body = wire.request_body(prompt) | fields
        if model := self._model or dialect.default_model:
            body["model"] = model
        used_ids = {call.id for message in prompt.messages for call in message.calls}
        pauses = iter(_RETRY_PAUSES)
        while True:
            options = dialect.options(prompt, self._reasoning)
            try:
                for output in self._attempt(options | body, options, used_ids, cancel):
                    dialect.reasons |= isinstance(output, Thought) and bool(output.text)
                    yield output
                return
            except _Again as error:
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
        used_ids: set[str],
        cancel: Cancellation,
    ) -> Iterator[Output]:
        decoder = wire.ReplyDecoder(used_ids)
        with self._send("/chat/completions", body, cancel) as response:
            if response.status_code != 200:
                raise self._refusal(response, body, options, cancel)
            try:
                if "text/event-stream" not in response.headers.get("content-type", "").lower():
                    yield from decoder.feed(json.loads(_read(response)))
                    decoder.finish_reason = decoder.finish_reason or "stop"
                else:
                    yield from _events(response, decoder)
                if decoder.finish_reason is None:
                    raise TurnError(Reason.CUT_OFF, "the reply ended without a finish reason")
                yield from decoder.close()
            except TurnError as error:
                raise TurnError(error.reason, self._describe(error)) from None
            except (ValueError, AttributeError, TypeError, KeyError, RecursionError) as error:
                problem = f"the reply is not in the OpenAI format ({type(error).__name__})"
                raise TurnError(Reason.SERVER, self._describe(problem)) from None

    @contextmanager
    def _send(self, path: str, body: Any, cancel: Cancellation) -> Iterator[httpx2.Response]:
        root = self._base.path.removesuffix("/v1") if path.startswith("/..") else self._base.path
        url = self._base.copy_with(path=root + path.removeprefix("/.."))
        answered = False
        try:
            with self._connections.send(url, body, cancel) as response:
                answered, self._down = True, False
                yield response
        except httpx2.HTTPError as error:
            cancel.check()
            problem = self._describe(f"{type(error).__name__}: {error}")
            if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
                self._went_down()
                raise TurnError(Reason.UNREACHABLE, problem) from None
            if answered:
                raise TurnError(Reason.CUT_OFF, problem) from None
            raise _Again(Reason.UNREACHABLE, problem) from None  # often a stale connection

    def _refusal(
        self, response: httpx2.Response, body: Any, options: dict[str, Any], cancel: Cancellation
    ) -> TurnError:
        status, raw = response.status_code, _read(response).decode("utf-8", "replace")
        try:
            text = wire.error_text(json.loads(raw))
        except ValueError:
            text = wire.error_text(raw)
        text = text[:2000]
        reason, message = wire.reason_for(status, text), self._describe(f"HTTP {status}: {text}")
        if reason is Reason.UNKNOWN_MODEL:
            listed = ", ".join(self.models(cancel)[:20]) or "none"
            return TurnError(reason, f"{message} (the setting model; the server lists: {listed})")
        if reason is Reason.UNAUTHORIZED:
            return TurnError(reason, f"{message} (check the setting api_key)")
        if status in (400, 422) and self.dialect(cancel).give_up(options, text):
            return _Again(reason, message, 0)
        if reason is Reason.SERVER and any(
            k in body and p.match(text) for k, p in _REFUSES.items()
        ):
            return Unsupported(message)
        if status in (408, 429) or (status >= 500 and reason is Reason.SERVER):
            wait = response.headers.get("retry-after", "")
            pause = float(wait) if re.fullmatch(r"\d{1,9}(\.\d+)?", wait) else None
            return _Again(reason, message, pause or None)
        return TurnError(
            reason,
            message
            + (" (check the setting api_url)" if status in (404, 405) or status < 400 else ""),
        )

    def _page(self, path: str, cancel: Cancellation) -> Any:
        """A JSON page, or None: many servers and proxies serve nothing but completions."""
        stop = Cancellation()

        def fetch() -> Any:
            with self._send(path, None, stop) as response:
                data = _read(response)
                if response.status_code == 503:  # llama.cpp, while it loads its model
                    raise TurnError(Reason.BUSY, self._describe("HTTP 503: not ready yet"))
                return json.loads(data) if response.status_code == 200 else None

        try:
            return wait_for(f"pages of {self.name}", fetch, cancel, _PAGE_SECONDS)
        except (Stalled, _Again, ValueError):
            return None
        finally:
            stop.cancel()

    def _greet(self, first: Opening) -> None:
        """Open the connection, and have llama.cpp read what every prompt begins with."""
        try:
            dialect = self.dialect(self._closed)
            if dialect.kind == "llamacpp":
                for _ in self.complete(first(dialect.protocols), self._closed):
                    pass
        except TurnError as error:
            log.warning("The brain is not ready: %s", error)
        except Cancelled:
            pass

    def _went_down(self) -> None:
        was_down, self._down = self._down, True
        if not was_down:
            threading.Thread(target=self._await_return, name="brain check", daemon=True).start()

    def _await_return(self) -> None:
        while self._down:
            try:
                self._closed.sleep(RECHECK_SECONDS)
                self._page("/models", self._closed)
            except TurnError:
                continue
            except Cancelled:
                return

    def _describe(self, problem: object) -> str:
        text = str(problem)
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return f"{self.name}: {text[:400]}"


def _events(response: httpx2.Response, decoder: wire.ReplyDecoder) -> Iterator[Output]:
    # Only a body that is read to its end leaves the connection fit for another request,
    # but a server that lingers after [DONE] must not hold the answer up.
    lingering = threading.Timer(_LINGER_SECONDS, hang_up, [response])
    try:
        for event in httpx2.EventSource(response):
            if event.data.strip() == "[DONE]":
                decoder.done()
                if lingering.ident is None:
                    lingering.start()
            elif event.data.strip():
                yield from decoder.feed(json.loads(event.data))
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
