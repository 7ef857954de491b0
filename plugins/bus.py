"""Serve toolboxes on the `ovos.persona.tools` topics.

OPM's ToolBox does the same, but the testing channel lacks it, and it runs tools on the bus's own
threads.
"""

import json
import logging
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from ovos_bus_client.message import Message

from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Cancelled
from ovos_skill_agent.agent.sessions import session_id
from ovos_skill_agent.agent.tools import Asker, Tool, Toolbox, ToolContext
from ovos_skill_agent.agent.workers import Worker
from ovos_skill_agent.plugins.direct import Direct, checked, ready_tools

log = logging.getLogger(__name__)

TOPIC = "ovos.persona.tools"
CALLS_AT_ONCE = 4
CALLS_WAITING = 256
RESULT_CHARS = 1_000_000


class ToolServer:
    def __init__(self, bus: Any, toolboxes: Iterable[Toolbox], timeout: float = 60) -> None:
        distinct = {toolbox.id: toolbox for toolbox in toolboxes}
        self._served = [_Served(bus, toolbox, timeout) for toolbox in distinct.values()]

    def close(self) -> None:
        """Stop serving, and stop the calls under way. The toolboxes stay open."""
        while self._served:
            self._served.pop().close()


class _Served:
    """Each toolbox has its own threads, so that a slow one holds up no other."""

    def __init__(self, bus: Any, toolbox: Toolbox, timeout: float) -> None:
        self._bus = bus
        self._toolbox = toolbox
        self._timeout = timeout
        self._closing = Cancellation()
        self._direct = Direct()
        self._places = threading.Semaphore(CALLS_WAITING)
        self._pool = ThreadPoolExecutor(CALLS_AT_ONCE, f"bus {toolbox.id}")
        self._handlers: dict[str, Callable[[Message], None]] = {
            f"{TOPIC}.discover": partial(self._accept, self._describe),
            f"{TOPIC}.{toolbox.id}.call": partial(self._accept, self._call),
            f"{TOPIC}.call": self._accept_if_named,
        }
        for topic, handler in self._handlers.items():
            bus.on(topic, handler)

    def close(self) -> None:
        for topic, handler in self._handlers.items():
            self._bus.remove(topic, handler)
        self._closing.cancel()
        self._pool.shutdown(wait=False)

    def _accept_if_named(self, message: Message) -> None:
        if message.data.get("toolbox_id") == self._toolbox.id:
            self._accept(self._call, message)

    def _accept(self, work: Callable[[Message], dict[str, Any]], message: Message) -> None:
        if self._closing.cancelled:
            return
        if self._places.acquire(blocking=False):
            self._pool.submit(self._answer, work, message)
        else:
            self._respond(message, {"error": f"RuntimeError: {CALLS_WAITING} calls are waiting"})

    def _answer(self, work: Callable[[Message], dict[str, Any]], message: Message) -> None:
        try:
            self._closing.check()
            data = work(message)
        except Cancelled:
            data = {"error": "RuntimeError: the toolbox is no longer served"}
        except Exception as error:
            data = {"error": f"{type(error).__name__}: {str(error)[:RESULT_CHARS]}"}
        finally:
            self._places.release()
        self._respond(message, data)

    def _respond(self, message: Message, data: dict[str, Any]) -> None:
        try:
            self._bus.emit(message.response(data | {"toolbox_id": self._toolbox.id}))
        except Exception as error:
            log.warning("No response to %s could be sent: %s", message.msg_type, error)

    def _describe(self, message: Message) -> dict[str, Any]:
        return {"tools": [self._definition(tool) for tool in ready_tools(self._toolbox)]}

    def _definition(self, tool: Tool) -> dict[str, Any]:
        output = (
            tool.models.output_model.model_json_schema()
            if tool.models.output_model
            else {"type": "object"}
        )
        return {
            "name": tool.name,
            "description": tool.description,
            "argument_schema": dict(tool.parameters),
            "output_schema": output,
            "toolbox_id": self._toolbox.id,
        }

    def _call(self, message: Message) -> dict[str, Any]:
        name = message.data.get("name")
        tools = {tool.name: tool for tool in ready_tools(self._toolbox)}
        if not isinstance(name, str) or name not in tools:
            raise ValueError(f"there is no tool {name!r:.80}. Valid tools: {', '.join(tools)}")
        tool = tools[name]
        arguments = checked(tool, message.data.get("kwargs") or {})

        def work(stop: Cancellation, send: Callable[[Any], None]) -> list[Any]:
            context = ToolContext(_asker(message), stop, progress=lambda: send(None))
            return [self._direct.call(tool, arguments, context)]

        *_, result = Worker(f"bus tool {name}", work).items(self._closing, self._timeout)
        if len(json.dumps(result)) > RESULT_CHARS:
            raise RuntimeError(f"the result is longer than {RESULT_CHARS} characters")
        return {"result": result}


def _asker(message: Message) -> Asker:
    session = message.context.get("session") or {}
    return Asker(
        lang=str(session.get("lang") or Asker.lang),
        units=str(session.get("system_unit") or Asker.units),
        session=session_id(message),
        origin=message,
    )
