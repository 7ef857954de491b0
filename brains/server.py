"""Reach a model server: its address, whether it is down, and errors that hold no secret."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx2

from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Cancelled, Reason, TurnError
from ovos_skill_agent.agent.network import UnusableProxy, certificate_problem
from ovos_skill_agent.agent.workers import Stalled, Worker
from ovos_skill_agent.brains import wire
from ovos_skill_agent.brains.backend import BackendOutput
from ovos_skill_agent.brains.connections import Connections, hang_up
from ovos_skill_agent.brains.refusals import Again

RECHECK_SECONDS = 5
_PAGE_SECONDS = 5
_LINGER_SECONDS = 0.1
_BODY_BYTES = 4_000_000


class ModelServer:
    def __init__(self, api_url: str, api_key: str, on_down: Callable[[], None]) -> None:
        url = httpx2.URL(api_url)
        path = url.path.rstrip("/").removesuffix("/chat/completions")
        versioned = re.search(r"/v\d", path) or url.path.rstrip("/") != path != ""
        self._base = url.copy_with(path=path if versioned else f"{path}/v1")
        self._secrets = [text for text in (api_key, url.password, url.query.decode()) if text]
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._connections = Connections(url, headers)
        self._on_down = on_down
        self.is_down = False
        self.closed = Cancellation()
        self.name = f"{url.scheme}://{url.netloc.decode()}"

    def close(self) -> None:
        self.closed.cancel()
        self._connections.close()

    @contextmanager
    def send(self, path: str, body: Any, cancel: Cancellation) -> Iterator[httpx2.Response]:
        root = self._base.path.removesuffix("/v1") if path.startswith("/..") else self._base.path
        path, _, query = path.removeprefix("/..").partition("?")
        url = self._base.copy_with(path=root + path)
        url = url.copy_merge_params(query) if query else url
        answered = False
        try:
            with self._connections.send(url, body, cancel) as response:
                answered, self.is_down = True, False
                yield response
        except UnusableProxy as error:
            raise TurnError(Reason.UNREACHABLE, self.describe(error)) from None
        except httpx2.HTTPError as error:
            cancel.check()
            problem = self.describe(f"{type(error).__name__}: {error}")
            if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
                if distrust := certificate_problem(error):
                    raise TurnError(Reason.CERTIFICATE, self.describe(distrust)) from None
                self._went_down()
                raise TurnError(Reason.UNREACHABLE, problem) from None
            if answered:
                raise TurnError(Reason.CUT_OFF, problem) from None
            raise Again(Reason.UNREACHABLE, problem) from None  # often a stale connection

    def get(self, path: str, cancel: Cancellation, body: Any = None) -> tuple[int, bytes]:
        """The status and the body. Raises Stalled if they take too long."""

        def fetch(stop: Cancellation, _: object) -> list[tuple[int, bytes]]:
            with self.send(path, body, stop) as response:
                return [(response.status_code, read_body(response))]

        (page,) = Worker(f"pages of {self.name}", fetch).items(cancel, _PAGE_SECONDS)
        return page

    def visit(self, path: str, body: Any = None) -> tuple[int, bytes]:
        try:
            try:
                return self.get(path, self.closed, body)
            except Again:  # a connection that has lain idle since the last look
                return self.get(path, self.closed, body)
        except Stalled as stall:
            raise TurnError(Reason.UNREACHABLE, self.describe(stall)) from None

    def _went_down(self) -> None:
        was_down, self.is_down = self.is_down, True
        self._on_down()
        if not was_down:
            threading.Thread(target=self._await_return, name="brain check", daemon=True).start()

    def _await_return(self) -> None:
        while self.is_down and not self.closed.cancelled:
            with suppress(Cancelled, TurnError, Stalled):
                self.closed.sleep(RECHECK_SECONDS)
                self.get("/models", self.closed)

    def describe(self, problem: object) -> str:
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


def read_body(response: httpx2.Response) -> bytes:
    data = bytearray()
    for chunk in response.iter_bytes():
        data += chunk
        if len(data) > _BODY_BYTES:
            break
    return bytes(data)
