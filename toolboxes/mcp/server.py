"""One server as the rest of the agent sees it: blocking calls, and a connection that comes back."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Cancelled, OutcomeUnknown, ToolError, missing_extra
from ovos_skill_agent.agent.results import cut_listing, encodable
from ovos_skill_agent.agent.tools import Arguments, ToolContext
from ovos_skill_agent.toolboxes.mcp.config import ServerConfig
from ovos_skill_agent.toolboxes.mcp.content import NotDelivered, RemoteTool
from ovos_skill_agent.toolboxes.mcp.redaction import THREAD_PREFIX, Redactor

if TYPE_CHECKING:
    from ovos_skill_agent.toolboxes.mcp.client import MCPConnection

log = logging.getLogger(__name__)
T = TypeVar("T")

TOOLS = 500
INSTRUCTION_CHARS = 16_000
FIRST_RETRY_SECONDS = 5
LONGEST_RETRY_SECONDS = 600
_TRUSTED_SECONDS = 60
_CAUSE_CHARS = 500


class _Attempt:
    def __init__(self) -> None:
        self.stop = Cancellation()
        self.settled = threading.Event()
        """Set once the connection is open, or has failed."""
        self.connection: MCPConnection | None = None
        self.thread: threading.Thread
        self.ended = False
        self.trusted_until = 0.0
        """Until then a call goes out without a probe first."""

    @property
    def usable(self) -> bool:
        gone = self.connection is not None and not self.connection.alive
        return not (self.ended or gone or self.stop.cancelled)


class Server:
    def __init__(self, config: ServerConfig) -> None:
        self.config = config
        self.tools: list[RemoteTool] = []
        """Kept when the connection is lost, since it is a call that brings it back."""
        self.instructions = ""
        self._redactor = Redactor(config)
        self._lock = threading.Lock()
        self._attempt: _Attempt | None = None
        self._closed = False
        self._listed = False
        self._failure = ""
        self._notes: list[str] = []

    def start(self) -> None:
        if self._attempt is None and not self._closed:
            self._current()

    def revive(self, seconds: float) -> None:
        """Find out anew whether it is there. Otherwise only a call would, lost or back again."""
        if self._closed or not self._listed or not (attempt := self._attempt):
            return
        if self.config.url and attempt.usable and attempt.settled.is_set():
            # One that is slow to answer may be busy with a call, which must go on.
            (deadline := threading.Timer(seconds, (late := Cancellation()).cancel)).start()
            try:
                self._probe(attempt, late)
            except NotDelivered:
                attempt.stop.cancel()
            except Cancelled:
                pass
            deadline.cancel()
        with suppress(ToolError):  # it was closed meanwhile
            self._current()

    def wait(self, seconds: float) -> None:
        if self._attempt:
            self._attempt.settled.wait(seconds)

    def problems(self) -> list[str]:
        waiting = self._attempt and not self._attempt.settled.is_set()
        state = self._failure or ("it has not answered yet" if waiting else "")
        return [self._named(text) for text in (state, *self._notes) if text]

    def call(self, name: str, arguments: Arguments, context: ToolContext) -> str:
        for _ in range(2):
            attempt = self._connected(context.cancel)
            try:
                if time.monotonic() > attempt.trusted_until:
                    self._probe(attempt, context.cancel)
                text = _finish(
                    attempt, lambda to: to.call(name, arguments, context.progress), context.cancel
                )
                return self._redactor.result(text) or "Done."
            except Cancelled:
                raise
            except ToolError as error:
                raise type(error)(self._redactor.error(str(error))) from None
            except NotDelivered:
                attempt.stop.cancel()
            except Exception:
                attempt.stop.cancel()
                raise OutcomeUnknown(
                    f"the connection to the server {self.config.name} was lost, "
                    "so the outcome is unknown"
                ) from None
        raise ToolError(f"the server {self.config.name} does not answer; nothing was done")

    def stop(self) -> None:
        with self._lock:
            self._closed = True
        if self._attempt:
            self._attempt.stop.cancel()

    def join(self, seconds: float) -> None:
        if self._attempt:
            self._attempt.thread.join(seconds)

    def _probe(self, attempt: _Attempt, cancel: Cancellation) -> None:
        try:
            _finish(attempt, lambda connection: connection.probe(), cancel)
        except Exception as error:
            cancel.check()
            raise NotDelivered from error

    def _connected(self, cancel: Cancellation) -> _Attempt:
        attempt = self._current()
        while not attempt.settled.wait(0.05):
            cancel.check()
        if attempt.ended:
            # The cause may quote the server's log, which is for the owner and not for a listener.
            raise ToolError(f"the server {self.config.name} cannot be reached; nothing was done")
        return attempt

    def _current(self, pause: float = FIRST_RETRY_SECONDS) -> _Attempt:
        with self._lock:
            if self._closed:
                raise ToolError(f"the server {self.config.name} has been closed")
            if self._attempt is None or not self._attempt.usable:
                attempt = _Attempt()
                attempt.thread = threading.Thread(
                    target=self._keep,
                    args=(attempt, self._attempt, pause),
                    name=THREAD_PREFIX + self.config.name,
                    daemon=True,
                )
                attempt.thread.start()
                self._attempt = attempt
            return self._attempt

    def _keep(self, attempt: _Attempt, earlier: _Attempt | None, pause: float) -> None:
        if earlier:
            # The old process may hold a port or a lock that the new one needs.
            earlier.stop.cancel()
            earlier.thread.join()
        cause = self._connect(attempt)
        attempt.ended = True
        if not attempt.stop.cancelled and cause != self._failure:
            self._failure = cause
            log.warning("%s", self._named(cause))
        attempt.settled.set()
        if not self._listed:
            # With no tools on offer, no call would ever bring this server back.
            with suppress(Cancelled, ToolError):
                attempt.stop.sleep(pause)
                self._current(min(pause * 2, LONGEST_RETRY_SECONDS))

    def _connect(self, attempt: _Attempt) -> str:
        def listed(tools: list[RemoteTool], skipped: list[str]) -> None:
            assert attempt.connection is not None
            told = self._redactor.result(attempt.connection.instructions.strip())
            self.instructions = cut_listing(encodable(told), INSTRUCTION_CHARS)
            self._take(tools, skipped)
            if not attempt.settled.is_set():
                attempt.trusted_until = time.monotonic() + _TRUSTED_SECONDS
                attempt.settled.set()

        try:
            # The SDK takes seconds to import on a Pi, and tens of megabytes.
            from ovos_skill_agent.toolboxes.mcp.client import MCPConnection
        except ImportError as error:
            return f"the installed MCP SDK does not fit ({error}): {missing_extra('mcp')}"
        if attempt.stop.cancelled:
            return "it was closed"
        attempt.connection = MCPConnection(self.config, attempt.stop, listed)
        return self._redactor.error(attempt.connection.run())[:_CAUSE_CHARS]

    def _take(self, tools: list[RemoteTool], skipped: list[str]) -> None:
        offered = [tool for tool in tools if self.config.offers(tool.name)]
        notes = [self._redactor.error(note) for note in skipped[:TOOLS]]
        if unknown := sorted(set(self.config.only or ()) - {tool.name for tool in tools}):
            notes.append(f"it has no tool {', '.join(unknown)}; check its tools list")
        if len(offered) > TOOLS:
            notes.append(f"only its first {TOOLS} tools are offered; choose some with a tools list")
        for note in notes:
            if note not in self._notes:
                log.warning("%s", self._named(note))
        self.tools, self._notes, self._failure, self._listed = offered[:TOOLS], notes, "", True

    def _named(self, text: str) -> str:
        return f"mcp_servers.{self.config.name}: {text}"


def _finish(
    attempt: _Attempt, begin: "Callable[[MCPConnection], Future[T]]", cancel: Cancellation
) -> T:
    """Wait for work on the connection. A stop cancels it, which the SDK tells the server."""

    def interrupt() -> None:
        attempt.trusted_until = 0  # the wait may have been given up because the server hangs
        done.set()

    cancel.check()
    assert attempt.connection is not None
    done = threading.Event()
    try:
        future = begin(attempt.connection)
    except RuntimeError as error:
        raise NotDelivered from error
    future.add_done_callback(lambda _: done.set())
    with cancel.on_cancel(interrupt):
        while not done.wait(1) and not attempt.ended:
            continue
    future.cancel()
    cancel.check()
    result = future.result()
    attempt.trusted_until = time.monotonic() + _TRUSTED_SECONDS
    return result
