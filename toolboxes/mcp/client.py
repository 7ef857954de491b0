"""One connection to one server. A single task opens it, keeps it and closes it."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import anyio
from anyio.from_thread import BlockingPortal
from mcp import Client, types
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from pydantic import ValidationError

from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import OutcomeUnknown, ToolError
from ovos_skill_agent.toolboxes.mcp.config import ServerConfig
from ovos_skill_agent.toolboxes.mcp.content import NotDelivered, RemoteTool, read_tool, result_text
from ovos_skill_agent.toolboxes.mcp.redaction import mute_library_logs
from ovos_skill_agent.toolboxes.mcp.transport import Transport

CONNECT_SECONDS = 120
"""The first start of an npx or uvx server includes its download."""
SILENCE_SECONDS = 600
PROBE_SECONDS = 3
PROMPT_SECONDS = 5
PAGES = 100
_LAST_WORDS_SECONDS = 0.2
_RELIST_SECONDS = 0.5

OnTools = Callable[[list[RemoteTool], list[str]], None]
"""Takes the server's tools, and why any others were skipped."""


class MCPConnection:
    """`run` blocks its thread for the connection's life. `call` and `probe` are for others."""

    def __init__(self, config: ServerConfig, stop: Cancellation, on_tools: OnTools) -> None:
        self._stop = stop
        self._on_tools = on_tools
        self._transport = Transport(config, self._exited)
        self._read: dict[str, RemoteTool] = {}
        self._skipped: list[str] = []
        self.alive = True
        self.instructions = ""
        """Known before the tools are first given."""

    def run(self) -> str:
        """Why the connection ended. The text may hold secrets."""
        mute_library_logs()
        try:
            anyio.run(self._live)
            cause = "the connection closed"
        except Exception as error:
            cause = _cause(error)
        self.alive = False
        return ": ".join(filter(None, [cause, self._transport.clue]))

    def call(
        self, name: str, arguments: Mapping[str, Any], progress: Callable[[], None]
    ) -> Future[str]:
        """After a failure other than ToolError or NotDelivered, the outcome is unknown."""
        return self._portal.start_task_soon(self._call, name, dict(arguments), progress)

    def probe(self) -> Future[None]:
        return self._portal.start_task_soon(self._probe)

    async def _live(self) -> None:
        loop = asyncio.get_running_loop()
        self._changed = asyncio.Event()
        self._client = Client(
            self._transport.open(),
            message_handler=self._notice,
            middleware=[self._sift],
            validate_tool_results=False,
        )
        with (
            anyio.fail_after(CONNECT_SECONDS) as self._scope,
            self._stop.on_cancel(lambda: loop.call_soon_threadsafe(self._end)),
        ):
            async with (
                self._client,
                BlockingPortal() as self._portal,
                anyio.create_task_group() as tasks,
            ):
                tasks.start_soon(self._subscribe)
                self.instructions = self._client.instructions or await self._default_prompt()
                await self._list()
                self._scope.deadline = math.inf
                while await self._changed.wait():
                    self._changed.clear()
                    with anyio.move_on_after(CONNECT_SECONDS), suppress(MCPError):
                        await self._list()
                    await anyio.sleep(_RELIST_SECONDS)

    async def _default_prompt(self) -> str:
        """Home Assistant gives its instructions this way. Other prompts are tasks for a user."""
        if not self._client.server_capabilities.prompts:
            return ""
        with anyio.move_on_after(PROMPT_SECONDS), suppress(MCPError, ValueError):
            for prompt in (await self._client.list_prompts()).prompts:
                is_default = (prompt.description or "").lower().startswith("default prompt")
                if is_default and not prompt.arguments:
                    parts = (await self._client.get_prompt(prompt.name)).messages
                    return "\n".join(getattr(one.content, "text", "") for one in parts)
        return ""

    def _end(self) -> None:
        if self._transport.spawning:
            # Cancelled now, asyncio would kill the tether alone and leave the server behind.
            asyncio.get_running_loop().call_later(0.01, self._end)
        else:
            self._scope.cancel()

    def _exited(self) -> None:
        # A reply that the server wrote just before its end is still on its way.
        self.alive = False
        asyncio.get_running_loop().call_later(_LAST_WORDS_SECONDS, self._scope.cancel)

    async def _notice(self, message: Any) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self._changed.set()

    async def _subscribe(self) -> None:
        """From protocol version 2026-07-28 on, a server tells of changes only if asked to."""
        tools = self._client.server_capabilities.tools
        if not tools or not tools.list_changed:
            return
        with suppress(Exception):  # an older server, or a lost stream: calls work all the same
            async with self._client.listen(tools_list_changed=True) as changes:
                self._changed.set()  # for a change between the first listing and now
                async for _ in changes:
                    self._changed.set()

    async def _sift(self, message: Any, call_next: Callable[[Any], Awaitable[Any]]) -> Any:
        """The SDK refuses a whole list for one odd entry, so it is shown only the sound ones."""
        result = await call_next(message)
        if message.method != "tools/list" or not isinstance(result.get("tools"), list):
            return result
        sound = []
        for entry in result["tools"]:
            try:
                tool = read_tool(entry)
            except ValueError as error:
                self._skipped.append(str(error))
                continue
            self._read[tool.name] = tool
            sound.append({"name": tool.name, "inputSchema": tool.schema})
        return result | {"tools": sound}

    async def _list(self) -> None:
        self._read, self._skipped = {}, []
        cursors: list[str | None] = [None]
        while len(cursors) <= PAGES:
            try:
                cursor = (await self._client.list_tools(cursor=cursors[-1])).next_cursor
            except MCPError as error:
                # An empty cursor is as good as any, but some servers mean the end by it.
                if cursors[-1] != "" or isinstance(error, ConnectionClosedError):
                    raise
                break
            if cursor in cursors:
                break
            cursors.append(cursor)
        else:
            self._skipped.append(f"only the first {PAGES} pages of its tools were read")
        self._on_tools(list(self._read.values()), list(dict.fromkeys(self._skipped)))

    async def _probe(self) -> None:
        # Not a ping: the newest protocol has none.
        with anyio.fail_after(PROBE_SECONDS):
            await self._client.list_tools()

    async def _has_lost_session(self) -> bool:
        """Many servers say so with 400, not 404. Unlike a bad call's, it meets any request."""
        if self._transport.status != 400:
            return False
        try:
            await self._probe()
        except MCPError as error:
            return self._transport.status == 400 and not isinstance(error, ConnectionClosedError)
        return False

    async def _call(
        self, name: str, arguments: dict[str, Any], progress: Callable[[], None]
    ) -> str:
        async def advanced(*_: Any, **__: Any) -> None:
            silence.deadline = anyio.current_time() + SILENCE_SECONDS
            progress()

        try:
            with anyio.fail_after(SILENCE_SECONDS) as silence:
                result = await self._client.call_tool(name, arguments, progress_callback=advanced)
        except SessionNotFoundError:
            raise NotDelivered("the server has lost the session") from None
        except ConnectionClosedError:
            raise
        except MCPError as error:
            if await self._has_lost_session():
                raise NotDelivered("the server has lost the session") from None
            raise ToolError(error.message) from None
        except ValidationError:
            raise OutcomeUnknown(
                "the server's reply is malformed; the outcome is unknown"
            ) from None
        text = result_text(result.model_dump(mode="json", by_alias=True, exclude_none=True))
        if result.is_error:
            raise ToolError(text or "the tool failed and gave no reason")
        return text


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return f"it did not answer within {CONNECT_SECONDS} seconds"
    if isinstance(error, ValidationError):
        return "its reply does not follow the protocol"
    return str(error) or type(error).__name__
