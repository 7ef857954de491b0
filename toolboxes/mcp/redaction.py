"""Keep what a server's block holds out of logs, errors and speech."""

import logging
import re
import threading
from collections.abc import Iterable
from urllib.parse import parse_qsl, urlsplit

from ovos_skill_agent.toolboxes.mcp.config import ServerConfig

THREAD_PREFIX = "mcp server "
_LIBRARIES = ("mcp", "client", "httpx2", "httpcore2")
_SECRET_NAME = re.compile("key|token|secret|pass|auth|credential|cookie", re.IGNORECASE)
_SHORTEST = 4
_URL_PART_CHARS = 16


class Redactor:
    def __init__(self, config: ServerConfig) -> None:
        url = urlsplit(config.url)
        named = [*config.env.items(), *config.headers.items(), *parse_qsl(url.query)]
        named.append(("password", url.password or ""))
        in_path = [part for part in url.path.split("/") if len(part) >= _URL_PART_CHARS]
        self._values = _pieces([*(value for _, value in named), url.query, *in_path])
        self._secrets = _pieces(value for name, value in named if _SECRET_NAME.search(name))

    def error(self, text: str) -> str:
        return _without(self._values, text)

    def result(self, text: str) -> str:
        """Only values with a secret's name go: an answer may well repeat a time zone or a path."""
        return _without(self._secrets, text)


def mute_library_logs() -> None:
    """The SDK and its HTTP client log whole URLs, and whatever a server prints by mistake.

    Only records from our own threads are dropped: other plugins may use the same libraries.
    """
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in _LIBRARIES:
            logging.getLogger(name).addFilter(_from_elsewhere)


def _from_elsewhere(record: logging.LogRecord) -> bool:
    return not threading.current_thread().name.startswith(THREAD_PREFIX)


def _pieces(values: Iterable[str]) -> list[str]:
    """Longest first. A server may repeat a token without its "Bearer", or one line of a key."""
    pieces = {
        piece
        for value in values
        for line in value.splitlines()
        for piece in (line, line.rpartition(" ")[2])
    }
    return sorted((piece for piece in pieces if len(piece) >= _SHORTEST), key=len, reverse=True)


def _without(pieces: list[str], text: str) -> str:
    for piece in pieces:
        text = text.replace(piece, "[hidden]")
    return text
