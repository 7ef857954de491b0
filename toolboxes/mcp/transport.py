"""Open a server's transport, and note what the SDK leaves out of its errors."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, TextIO

import httpx2
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from ovos_skill_agent.agent.network import certificate_problem, proxy_for, trusted_certificates
from ovos_skill_agent.toolboxes.mcp import tether
from ovos_skill_agent.toolboxes.mcp.config import ServerConfig

_STDERR_BYTES = 4_096
_STDERR_LINES = 3
# A stream may be silent for days. Each request has a deadline of its own.
_TIMEOUT = httpx2.Timeout(10, read=None)


class Transport:
    def __init__(self, config: ServerConfig, on_exit: Callable[[], None]) -> None:
        """`on_exit` is called when a stdio server's process has ended."""
        self._config = config
        self._on_exit = on_exit
        self._stderr = b""
        self.status = 0
        """Of the last HTTP answer."""
        self._distrust = ""
        self.spawning = False

    @property
    def clue(self) -> str:
        """The last HTTP error, or the last lines on standard error. It may hold secrets."""
        if self._distrust:
            return self._distrust
        if self.status >= 400:
            advice = ", so check its headers" if self.status in (401, 403) else ""
            return f"it answered HTTP {self.status}{advice}"
        lines = self._stderr.decode(errors="replace").strip().splitlines()
        if len(self._stderr) == _STDERR_BYTES:
            lines = lines[1:]  # half of a secret would not be recognised as one
        return " ".join(line.strip() for line in lines[-_STDERR_LINES:])

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        config = self._config
        async with AsyncExitStack() as stack:
            if config.transport == "stdio":
                yield await self._spawn(stack)
            elif config.transport == "sse":
                sse = sse_client(config.url, httpx_client_factory=lambda *_, **__: self._http())
                yield await stack.enter_async_context(sse)
            else:
                http = await stack.enter_async_context(self._http())
                streams = streamable_http_client(config.url, http_client=http)
                yield await stack.enter_async_context(streams)

    def _http(self) -> httpx2.AsyncClient:
        async def note(response: httpx2.Response) -> None:
            if response.request.method == "POST" or self._config.transport == "sse":
                self.status = response.status_code

        async def trace(event: str, info: dict[str, Any]) -> None:
            if event.endswith("start_tls.failed"):
                self._distrust = certificate_problem(info["exception"])

        async def watch(request: httpx2.Request) -> None:
            request.extensions["trace"] = trace

        return httpx2.AsyncClient(
            headers=self._config.headers,
            timeout=_TIMEOUT,
            event_hooks={"request": [watch], "response": [note]},
            verify=trusted_certificates(),
            proxy=proxy_for(self._config.url),
            trust_env=False,
        )

    async def _spawn(self, stack: AsyncExitStack) -> Any:
        config = self._config
        # The SDK adds HOME, PATH and a few more to `env`, and nothing else of our environment.
        process = StdioServerParameters(
            command=sys.executable,
            args=["-I", "-S", tether.__file__, str(os.getpid()), *config.command],
            env=config.env,
            cwd=config.cwd,
        )
        self.spawning = True
        try:
            with self._stderr_pipe(stack) as errlog:
                return await stack.enter_async_context(stdio_client(process, errlog))
        finally:
            self.spawning = False

    def _stderr_pipe(self, stack: AsyncExitStack) -> TextIO:
        loop = asyncio.get_running_loop()
        reading, writing = os.pipe()

        def read() -> None:
            if data := os.read(reading, 65_536):
                self._stderr = (self._stderr + data)[-_STDERR_BYTES:]
            else:
                loop.remove_reader(reading)
                self._on_exit()

        loop.add_reader(reading, read)
        stack.callback(os.close, reading)
        stack.callback(loop.remove_reader, reading)
        return os.fdopen(writing, "w")
