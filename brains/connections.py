"""HTTP connections that stay open between requests and that a stop cuts at once."""

import logging
import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import httpx2

from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.network import proxy_for, trusted_certificates

_KEPT_OPEN = 4
_IDLE_SECONDS = 300
_CONNECT_SECONDS = 5


class _ServerLine:
    """One connection. Closing a client does not wake a blocked read; shutting its socket does."""

    def __init__(self, url: httpx2.URL, headers: Mapping[str, str]) -> None:
        self.socket: socket.socket | None = None
        self.was_cut = False
        self.client = httpx2.Client(
            headers=dict(headers),
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=1, keepalive_expiry=_IDLE_SECONDS),
            # Loading the certificates takes longer than a local model needs to answer.
            verify=trusted_certificates() if url.scheme == "https" else False,
            proxy=proxy_for(str(url)),
            trust_env=False,
        )

    def trace(self, event: str, info: Mapping[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self.socket = info["return_value"].get_extra_info("socket")
            if self.was_cut:
                self.cut()

    def cut(self) -> None:
        self.was_cut = True
        _shut(self.socket)


class Connections:
    def __init__(self, url: httpx2.URL, headers: Mapping[str, str]) -> None:
        self._url = url
        self._headers = headers
        self._idle: list[_ServerLine] = []
        self._lock = threading.Lock()
        self._closed = False
        if url.userinfo or url.query:
            logging.getLogger("httpx2").addFilter(_without_secrets)

    @contextmanager
    def send(self, url: httpx2.URL, body: Any, cancel: Cancellation) -> Iterator[httpx2.Response]:
        """POST `body`, or GET if it is None. There is no read timeout: the caller cancels."""
        with self._lock:
            idle = self._idle.pop() if self._idle else None
        line = idle or _ServerLine(self._url, self._headers)
        reached = False  # if not, the next try looks at the proxy and the certificates anew
        try:
            with (
                cancel.on_cancel(line.cut),
                line.client.stream(
                    "GET" if body is None else "POST",
                    url,
                    json=body,
                    extensions={"trace": line.trace},
                ) as response,
            ):
                reached = True
                yield response
        finally:
            with self._lock:
                ended = self._closed or cancel.cancelled
                keep = reached and not ended and len(self._idle) < _KEPT_OPEN
                if keep:
                    self._idle.append(line)
            if not keep:
                line.client.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            idle, self._idle = self._idle, []
        for line in idle:
            line.client.close()


def _without_secrets(record: logging.LogRecord) -> bool:
    """httpx2 logs the address of each request, with its login and its query."""
    if isinstance(record.args, tuple):
        record.args = tuple(
            arg.copy_with(userinfo=b"", query=None) if isinstance(arg, httpx2.URL) else arg
            for arg in record.args
        )
    return True


def hang_up(response: httpx2.Response) -> None:
    _shut(response.extensions["network_stream"].get_extra_info("socket"))


def _shut(connection: socket.socket | None) -> None:
    if connection:
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)
