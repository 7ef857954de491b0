"""A real ovos-messagebus and ovos-core of this interpreter, on loopback and in a private folder."""

import contextlib
import json
import os
import random
import signal
import socket
import sys
import sysconfig
import time
from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from harness.client import Client, Frame
from harness.homes import private_environment
from harness.process import Tethered

SKILL_ID = "ovos-skill-agent.community"
START_TIMEOUT = 180
_STARTS = 3
_CRASHES = (-signal.SIGSEGV, -signal.SIGABRT)


class StartError(RuntimeError):
    pass


class Ovos:
    """`skills` are the installed skills that load; `config` is merged into mycroft.conf."""

    def __init__(
        self,
        home: Path,
        settings: Mapping[str, Any] | None = None,
        *,
        skills: Iterable[str] = (SKILL_ID,),
        engine: str = "padacioso",
        config: Mapping[str, Any] | None = None,
        env: Mapping[str, str] | None = None,
        online: bool = False,
    ) -> None:
        self.home = home
        self.skills = list(skills)
        self.engine = engine
        self.online = online
        self.port = free_port()
        self.url = f"ws://127.0.0.1:{self.port}/core"
        self.env = {**os.environ, **private_environment(home), **(env or {})}
        self.config_file = home / "config" / "mycroft" / "mycroft.conf"
        self.settings_file = self.config_file.parent / "skills" / SKILL_ID / "settings.json"
        self._children: dict[str, Tethered] = {}
        self._ended: list[Tethered] = []
        self._clients: list[Client] = []
        self.settings_file.parent.mkdir(parents=True, exist_ok=True)
        self.config_file.write_text(json.dumps(_merged(self._config(), config or {}), indent=2))
        if settings is not None:
            self.write_settings(settings)

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> Self:
        """Returns once the skills are loaded and their intents are trained."""
        try:
            self._start_bus()
            self.client = self.connect()
            self.client.listen(self._answer_for_absent_services)
            self.restart_core()
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self) -> None:
        with contextlib.ExitStack() as stack:
            for client in self._clients:
                stack.callback(client.close)
            for child in [*self._ended, *self._children.values()]:
                stack.callback(child.end)

    def connect(self) -> Client:
        """A further client, with a record and sessions of its own."""
        self._clients.append(Client(self.url))
        return self._clients[-1]

    def write_settings(self, settings: Mapping[str, Any]) -> None:
        draft = self.settings_file.with_suffix(".draft")
        draft.write_text(json.dumps(settings, indent=2))
        draft.replace(self.settings_file)

    def pid(self, service: str = "core") -> int:
        return self._children[service].process.pid

    def log_file(self, service: str = "core") -> Path:
        return self.home / f"{service}.log"

    def log(self, service: str = "core") -> str:
        return self.log_file(service).read_text(errors="replace")

    def kill(self, service: str = "core") -> None:
        """SIGKILL for that process alone. Orphans, if it leaves any, live until `stop`."""
        if child := self._children.pop(service, None):
            child.process.kill()
            child.process.wait()
            self._ended.append(child)

    def restart_core(self) -> None:
        """Padatious trains with fann2, which now and then crashes core, as its source says."""
        for _ in range(_STARTS - 1):
            try:
                return self._start_core()
            except StartError:
                if not find_spec("fann2") or self._children["core"].process.poll() not in _CRASHES:
                    raise
        return self._start_core()

    def _start_core(self) -> None:
        self.kill("core")
        since = len(self.client.frames)
        self._spawn("core", "ovos-core")
        self._wait(lambda: self.client.messages("mycroft.skills.initialized", since=since), "core")
        self.wait_for_skills(*self.skills)
        if self.engine == "padatious":
            since = self.client.emit("mycroft.skills.train")
            self._wait(lambda: self.client.messages("mycroft.skills.trained", since=since), "core")

    def launch(self, skill_id: str, env: Mapping[str, str]) -> None:
        """A skill in a process of its own, as in a container. Its id names that service."""
        since = len(self.client.frames)

        def loaded() -> bool:
            frames = self.client.messages("mycroft.skills.loaded", since=since)
            return any(frame.data["id"] == skill_id for frame in frames)

        self._spawn(skill_id, "ovos-skill-launcher", skill_id, env=env)
        self._wait(loaded, skill_id, f"{skill_id} did not load")

    def restart_bus(self) -> None:
        """Returns once core and the clients are connected again."""
        self.kill("messagebus")
        self._start_bus()
        for client in self._clients:
            client.close()
            client.connect()
        self._wait(lambda: self._skill_list() is not None, "core")

    def wait_for_skills(self, *skill_ids: str) -> None:
        def loaded() -> bool:
            listed = self._skill_list()
            return listed is not None and all(
                listed.get(skill_id, {}).get("active") for skill_id in skill_ids
            )

        self._wait(loaded, "core", f"{', '.join(skill_ids)} did not load", timeout=90)

    def _skill_list(self) -> dict[str, Any] | None:
        with contextlib.suppress(TimeoutError):
            return self.client.request("skillmanager.list", None, "mycroft.skills.list", 1).data
        return None

    def _start_bus(self) -> None:
        def listening() -> bool:
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        self._spawn("messagebus", "ovos-messagebus")
        self._wait(listening, "messagebus")

    def _spawn(
        self, service: str, program: str, *arguments: str, env: Mapping[str, str] | None = None
    ) -> None:
        with self.log_file(service).open("ab") as log:
            self._children[service] = Tethered(
                [Path(sysconfig.get_path("scripts")) / program, *arguments],
                cwd=self.home,
                env={**self.env, **(env or {}), "PYTHONUNBUFFERED": "1"},
                stdout=log,
                stderr=log,
            )

    def _wait(
        self,
        condition: Callable[[], object],
        service: str,
        failure: str = "",
        timeout: float = START_TIMEOUT,
    ) -> None:
        deadline = time.monotonic() + timeout
        while not condition():
            if self._children[service].process.poll() is not None or time.monotonic() > deadline:
                failure = failure or f"ovos-{service} did not start"
                tail = self.log(service)[-4000:]
                raise StartError(f"{failure}. The end of {self.log_file(service)}:\n{tail}")
            time.sleep(0.1)

    def _answer_for_absent_services(self, frame: Frame) -> None:
        """While it starts, core would wait up to a minute for each of these answers."""
        if frame.msg_type == "gui.status.request":
            self.client.emit("gui.status.request.response", {"connected": False})
        elif frame.msg_type == "ovos.PHAL.internet_check":
            state = {"internet_connected": self.online, "network_connected": self.online}
            self.client.emit("ovos.PHAL.internet_check.response", state)
        elif frame.msg_type == "mycroft.skills.train" and self.engine == "padacioso":
            self.client.emit("mycroft.skills.trained")

    def _config(self) -> dict[str, Any]:
        own_page = f"http://127.0.0.1:{self.port}/"
        pages = ("ip_url", "web_url", "web_url_secondary", "captive_portal_url")
        unwanted = _installed("opm.skill", "ovos.plugin.skill") - set(self.skills)
        # Once installed, ovos-persona trains its intents at each start unless it finds them cached.
        trained = str(Path(sys.prefix) / "persona-intents")
        persona = {"ignore_plugin_personas": True, "intent_cache": trained}
        return {
            "lang": "en-US",
            "logs": {"path": "stdout"},
            "websocket": {"host": "127.0.0.1", "port": self.port, "route": "/core", "ssl": False},
            "gui_websocket": {"host": "127.0.0.1"},
            "network_tests": {
                **dict.fromkeys(pages, own_page),
                **dict.fromkeys(("dns_primary", "dns_secondary"), "127.0.0.1"),
            },
            "open_data": {"intent_urls": []},
            "skills": {"blacklisted_skills": sorted(unwanted)},
            "intents": {
                "pipeline": pipeline(self.engine),
                # Even outside the pipeline, padatious would train on every skill's intents.
                "blacklisted_pipelines": ["ovos-padatious-pipeline-plugin"]
                if self.engine != "padatious"
                else [],
                "persona": persona,
                "ovos-persona-pipeline-plugin": persona,
            },
        }


def pipeline(engine: str) -> list[str]:
    """The stages of a usual device that are installed here, in their usual order."""
    stages = [
        ("stop", "-high"),
        ("converse", ""),
        (engine, "-high"),
        ("adapt", "-high"),
        ("fallback", "-high"),
        ("stop", "-medium"),
        ("adapt", "-medium"),
        ("fallback", "-medium"),
        ("fallback", "-low"),
    ]
    installed = _installed("opm.pipeline")
    plugins = [(f"ovos-{name}-pipeline-plugin", level) for name, level in stages]
    return [plugin + level for plugin, level in plugins if plugin in installed]


def _installed(*groups: str) -> set[str]:
    return {entry.name for group in groups for entry in entry_points(group=group)}


def free_port() -> int:
    """From below the range that the kernel hands out, so that it stays free for a slow starter."""
    while True:
        port = random.SystemRandom().randrange(10_000, 32_000)
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def _merged(base: Mapping[str, Any], extra: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in extra.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _merged(base[key], value) if nested else value
    return merged
