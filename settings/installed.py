"""Other packages' plugins: find one at once, build it in the background, and call it safely.

OPM's own finders import every plugin of a group to find one, and know only the groups of their
release, so this reads the entry points itself.
"""

import inspect
import logging
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from copy import deepcopy
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.settings.mycroft_conf import conf_block
from ovos_skill_agent.settings.secret_text import SECRET_NAME
from ovos_skill_agent.settings.secrets import destination, sendable, standing_refusal

log = logging.getLogger(__name__)

QUESTION_SOLVERS = ("opm.solver.question", "neon.plugin.solver")
_RETRY_SECONDS = 60
_SECRET_KEY = re.compile(r"key|token|secret|passw|auth|app_?id", re.IGNORECASE)
_URL_SECRETS = re.compile(r"(?<=://)[^\s/@]{1,500}@|\?[^\s=?]{1,100}=\S*")


def find_plugin(plugin_id: str, groups: Sequence[str], key: str) -> EntryPoint:
    everything = entry_points()
    candidates = [entry for group in groups for entry in everything.select(group=group)]
    for entry in candidates:
        if entry.name == plugin_id:
            return entry
    known = ", ".join(sorted({entry.name for entry in candidates if not is_ours(entry)})) or "none"
    raise SettingsError(key, f"the plugin {plugin_id!r} is not installed. Installed: {known}")


def is_ours(entry: EntryPoint) -> bool:
    return entry.module.partition(".")[0] == "ovos_skill_agent"


def over_ovos_config(plugin_id: str, block: Mapping[str, Any]) -> dict[str, Any]:
    """A plugin's block, on top of what mycroft.conf holds under its id."""
    below = conf_block(plugin_id)
    there = destination({**below, **block}, plugin_id)
    for key, value in list(below.items()):
        if key not in block and (key == "headers" or SECRET_NAME.search(key)) and value:
            source = f"{plugin_id}.{key} in mycroft.conf"
            if destination(below):
                is_moved = destination(below, plugin_id) != there
            else:
                is_moved = bool(standing_refusal(key, source, str(value), there))
            if is_moved:
                log.error("%s was given for another address. Put it beside the new one", source)
                del below[key]
    return below | deepcopy(dict(block))


def call(function: Callable[..., Any], *arguments: Any, **offered: Any) -> Any:
    """Call with those of `offered` that it takes: signatures differ by plugin and by release."""
    return function(*arguments, **{key: offered[key] for key in offered if takes(function, key)})


def takes(function: Callable[..., Any], name: str) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(each.name == name or each.kind is each.VAR_KEYWORD for each in parameters)


def causes(error: BaseException) -> list[BaseException]:
    """The error and what led to it. OPM keeps the real reason for a failure in the last."""
    chain = [error]
    while (cause := chain[-1].__cause__) and cause not in chain:
        chain.append(cause)
    return chain


def without_secrets(text: str, config: Any) -> str:
    """A plugin's errors may quote its key, or an address that holds one."""
    for secret in _secrets(config):
        text = text.replace(secret, "***")
    return _URL_SECRETS.sub("", text)


def _secrets(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from _secrets(item, str(name))
    elif isinstance(value, str) and len(value) > 3 and _SECRET_KEY.search(key):
        yield value


class PluginError(Exception):
    """Another package's code failed. The text names the plugin and holds no secret."""


class Plugin:
    """Built on a thread of its own at first use, since that may import a model or never end."""

    def __init__(self, plugin_id: str, config: Mapping[str, Any], build: Callable[[], Any]) -> None:
        self.id = plugin_id
        self.config = config
        self.trouble = ""
        """Why it did not load, or its last use failed."""
        self._build = build
        self._lock = threading.Lock()
        self._attempt: Future[Any] | None = None
        self._began = 0.0

    @classmethod
    def load(
        cls,
        entry: EntryPoint,
        block: Mapping[str, Any],
        prepare: Callable[[Any], object] = lambda instance: None,
    ) -> "Plugin":
        config = over_ovos_config(entry.name, sendable(entry.name, block)[0])

        def build() -> Any:
            kind = entry.load()
            named = inspect.signature(kind).parameters
            # The first ToolBox template left its id to the caller.
            identity = {"toolbox_id": entry.name} if "toolbox_id" in named else {}
            instance = call(kind, config=config, **identity)
            prepare(instance)
            return instance

        return cls(entry.name, config, build)

    @classmethod
    def of(cls, instance: Any, plugin_id: str) -> "Plugin":
        config = getattr(instance, "config", None)
        plugin = cls(plugin_id, config if isinstance(config, Mapping) else {}, lambda: instance)
        plugin._attempt = Future()
        plugin._attempt.set_result(instance)
        return plugin

    def start(self) -> "Future[Any]":
        """One that failed is tried again after a while: its server may have come up."""
        with self._lock:
            attempt, rested = self._attempt, time.monotonic() - self._began > _RETRY_SECONDS
            if attempt is None or (attempt.done() and attempt.exception() and rested):
                attempt = self._attempt = Future()
                self._began = time.monotonic()
                name = f"load {self.id}"
                threading.Thread(target=self._run, args=(attempt,), name=name, daemon=True).start()
            return attempt

    def get(self) -> Any:
        """Blocks until it is built. Raises PluginError."""
        return self.start().result()

    @contextmanager
    def in_use(self) -> Iterator[Any]:
        """Like `get`, and whatever goes wrong in the block becomes a PluginError too."""
        instance = self.get()
        try:
            yield instance
        except Exception as error:
            self.trouble = f"{self.id}: {self.explain(error)}"
            raise PluginError(self.trouble) from None
        self.trouble = ""

    def within(self, seconds: float) -> Any:
        """None if it failed, or is not built so long after the building began."""
        attempt = self.start()
        wait([attempt], max(0.0, self._began + seconds - time.monotonic()))
        return attempt.result() if attempt.done() and not attempt.exception() else None

    def explain(self, error: BaseException) -> str:
        cause = causes(error)[-1]
        return without_secrets(f"{type(cause).__name__}: {cause}"[:4000], self.config)

    def close(self) -> None:
        if self._attempt:
            self._attempt.add_done_callback(self._shut_down)

    def _run(self, attempt: "Future[Any]") -> None:
        try:
            instance, self.trouble = self._build(), ""
            attempt.set_result(instance)
        except (Exception, SystemExit) as error:
            failure = PluginError(f"the plugin {self.id} did not load: {self.explain(error)}")
            self.trouble = str(failure)
            log.error("%s", failure)
            attempt.set_exception(failure)

    def _shut_down(self, attempt: "Future[Any]") -> None:
        instance = None if attempt.exception() else attempt.result()
        if end := getattr(instance, "shutdown", None) or getattr(instance, "close", None):
            try:
                end()
            except Exception as error:
                log.warning("%s did not close cleanly: %s", self.id, self.explain(error))
