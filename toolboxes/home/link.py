"""One connection to Home Assistant's WebSocket API. Nothing is ever sent a second time."""

import json
import socket
import ssl
import threading
from base64 import b64encode
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from itertools import count
from typing import Any
from urllib.parse import unquote, urlsplit

import websocket

from ovos_skill_agent.agent.network import UnusableProxy, proxy_for, trusted_certificates

CONNECT_SECONDS = 4
REPLY_SECONDS = 10
InOrder = Callable[[Any], None] | None
"""Gets a result before any later event is handled."""


class HomeError(Exception):
    """`cause` is a row of home_replies.list. The server's own words are never passed on."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause


class Link:
    def __init__(
        self,
        url: str,
        token: str,
        on_event: Callable[[Mapping[str, Any]], None],
        on_loss: Callable[[], None],
    ) -> None:
        self._on_event, self._on_loss = on_event, on_loss
        self._waiting: dict[int, tuple[Future[Any], InOrder]] = {}
        self._glimpses: dict[int, Future[Any]] = {}
        self._ids = count(1)
        self._lock = threading.Lock()
        self._raw, self._socket, self.version = _log_in(url, token)
        self.is_open = True
        threading.Thread(target=self._listen, name="home link", daemon=True).start()

    def send(
        self, kind: str, in_order: InOrder = None, first: Future[Any] | None = None, **fields: Any
    ) -> Future[Any]:
        """`first` gets the first event of a subscription, which is then ended."""
        reply: Future[Any] = Future()
        with self._lock:  # the ids must rise in the order of sending
            if not self.is_open:
                reply.set_exception(HomeError("down"))
                return reply
            number = next(self._ids)
            self._waiting[number] = reply, in_order
            if first:
                self._glimpses[number] = first
            try:
                self._socket.send(json.dumps({"id": number, "type": kind, **fields}))
            except (OSError, websocket.WebSocketException):
                self.close()
        return reply

    def ask(
        self, kind: str, in_order: InOrder = None, seconds: float = REPLY_SECONDS, **fields: Any
    ) -> Any:
        try:
            return self.send(kind, in_order, **fields).result(seconds)
        except TimeoutError:
            self.close()
            raise HomeError("down") from None

    def close(self) -> None:
        self.is_open = False
        with suppress(OSError):
            self._raw.shutdown(socket.SHUT_RDWR)

    def _listen(self) -> None:
        try:
            with suppress(OSError, ValueError, websocket.WebSocketException):
                while True:
                    self._take(json.loads(self._socket.recv()))
        finally:
            self.close()
            with self._lock:
                waiting, self._waiting = self._waiting, {}
            for reply, _ in waiting.values():
                reply.set_exception(HomeError("lost"))
            self._raw.close()
            self._on_loss()

    def _take(self, message: Mapping[str, Any]) -> None:
        if message["type"] == "event":
            if first := self._glimpses.pop(message["id"], None):
                self.send("unsubscribe_events", subscription=message["id"])
                first.set_result(message["event"])
            elif "event_type" in message["event"]:
                self._on_event(message["event"])
            return
        reply, in_order = self._waiting.pop(message["id"])
        if not message.get("success", True):
            denied = message["error"]["code"] == "unauthorized"
            reply.set_exception(HomeError("not_admin" if denied else "rejected"))
            return
        if in_order:
            in_order(message["result"])
        reply.set_result(message.get("result"))


def _connect(url: str, host: str, port: int) -> socket.socket:
    """No other host may see the token, so a proxy carries only what is encrypted."""
    via = urlsplit("")
    if urlsplit(url).scheme == "https":
        with suppress(UnusableProxy):
            via = urlsplit(proxy_for(url) or "")
    if via.scheme != "http":
        return socket.create_connection((host, port), CONNECT_SECONDS)
    login = b64encode(unquote(f"{via.username}:{via.password or ''}").encode()).decode()
    tunnel = HTTPConnection(via.hostname or "", via.port or 80, CONNECT_SECONDS)
    tunnel.set_tunnel(host, port, {"Proxy-Authorization": f"Basic {login}"} if via.username else {})
    tunnel.connect()
    return tunnel.sock


def _log_in(url: str, token: str) -> tuple[socket.socket, websocket.WebSocket, str]:
    parts = urlsplit(url)
    secure = parts.scheme == "https"
    # People paste the address of the API, or of the page that their browser shows.
    address = f"{'wss' if secure else 'ws'}://{parts.netloc.rpartition('@')[2]}"
    path = "/core/websocket" if parts.path.startswith("/core") else "/api/websocket"
    try:
        # With a socket of our own and no redirects, no other host sees the token.
        raw = _connect(url, parts.hostname or "", parts.port or (443 if secure else 80))
    except (OSError, HTTPException, ValueError):
        raise HomeError("down") from None
    try:
        raw.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if secure:
            raw = trusted_certificates().wrap_socket(raw, server_hostname=parts.hostname)
        line = websocket.create_connection(
            address + path, CONNECT_SECONDS, socket=raw, redirect_limit=0, skip_utf8_validation=True
        )
        if json.loads(line.recv())["type"] != "auth_required":
            raise ValueError
        line.send(json.dumps({"type": "auth", "access_token": token}))
        answer = json.loads(line.recv())
        if answer["type"] == "auth_ok":
            line.settimeout(None)
            return raw, line, str(answer.get("ha_version", ""))
        cause = "refused"
    except ssl.SSLError:
        cause = "certificate"
    except websocket.WebSocketBadStatusException as error:
        status = error.status_code
        cause = "down" if status >= 500 else "refused" if status in (401, 403) else "not_a_home"
    except (OSError, websocket.WebSocketException):
        cause = "down"
    except (ValueError, LookupError, TypeError):
        cause = "not_a_home"
    raw.close()
    raise HomeError(cause)
