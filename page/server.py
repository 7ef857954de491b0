"""Serve the page on one socket, until it is closed."""

import logging
import socket
import sys
import threading
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import create_server, wasyncore  # type: ignore[import-untyped]

_THREADS = 6
_BODY_BYTES = 300_000
_IDLE_SECONDS = 30


class PageServer:
    """Waitress reads a whole request before a thread gets it, so a slow browser holds none."""

    def __init__(self, app: WSGIApplication, listener: socket.socket) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no news
        self._channels: dict[int, Any] = {}
        self._server = create_server(
            app,
            self._channels,
            sockets=[listener],
            threads=_THREADS,
            ident="",
            max_request_body_size=_BODY_BYTES,
            max_request_header_size=32_000,
            outbuf_overflow=sys.maxsize,  # or History could be buffered on the disk
            channel_timeout=_IDLE_SECONDS,
            cleanup_interval=5,
            log_socket_errors=False,
            asyncore_use_poll=True,  # select() fails in a process with over 1024 open files
        )
        self._thread = threading.Thread(target=self._server.run, name="agent page", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """The requests under way get a few seconds to finish."""
        self._server.task_dispatcher.shutdown()
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))
        self._thread.join(5)
