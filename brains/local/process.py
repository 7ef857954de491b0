"""Keep the model's process running. Agents that name the same model share one."""

import logging
import re
import secrets
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import ClassVar

from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Cancelled, SettingsError
from ovos_skill_agent.brains.local.files import check_memory, find_model, model_name
from ovos_skill_agent.brains.local.guest import (
    FOR_FETCHING,
    FOR_SERVING,
    be_a_good_guest,
    environment,
)
from ovos_skill_agent.brains.local.processor import (
    WAY_OUT,
    UnfitProcessor,
    check_exit_status,
    check_processor,
)
from ovos_skill_agent.brains.local.prompt_cache import PromptCache
from ovos_skill_agent.brains.progress import Progress

log = logging.getLogger(__name__)

_PAUSES = (0, 2, 15, 60, 300)
_STEADY_SECONDS = 30


class ModelProcess:
    cache: PromptCache
    """Of the running process, so there from the first time that the state is READY."""
    _shared: ClassVar[dict[str, "ModelProcess"]] = {}
    _sharing = threading.Lock()
    unfit: ClassVar[str] = ""
    """Why this processor can run no model. It holds until a restart, whatever the settings."""

    @classmethod
    def acquire(cls, spec: str) -> "ModelProcess":
        spec = model_name(spec)
        with cls._sharing:
            if spec not in cls._shared:
                cls._shared[spec] = cls(spec)
            cls._shared[spec]._users += 1
            return cls._shared[spec]

    def __init__(self, spec: str) -> None:
        self.spec = spec
        self.state = BrainState.LOADING if find_model(spec) else BrainState.DOWNLOADING
        self.problem = ""
        self.fetched = Progress("downloading")
        self.pid = 0
        self.address = ""
        self.key = secrets.token_urlsafe(24)
        self._users = 0
        self._ended = Cancellation()
        self._thread = threading.Thread(target=self._keep_running, name="local model", daemon=True)
        self._thread.start()

    def release(self) -> None:
        with self._sharing:
            self._users -= 1
            if self._users:
                return
            del self._shared[self.spec]
        self._ended.cancel()
        self._thread.join(5)

    def _keep_running(self) -> None:
        failures = 0
        with suppress(Cancelled):
            while True:
                began = time.monotonic()
                try:
                    self.problem = self._run_once()
                except UnfitProcessor as error:
                    self._give_up(str(error))
                    return
                except (OSError, SettingsError) as error:
                    self.problem = str(error)
                self._ended.check()
                ran_well = (
                    self.state is BrainState.READY and time.monotonic() - began > _STEADY_SECONDS
                )
                failures = 0 if ran_well else failures
                pause = _PAUSES[
                    min(failures + (self.state is not BrainState.READY), len(_PAUSES) - 1)
                ]
                # What could be served once is expected back; what never loaded is down.
                self.state = (
                    BrainState.LOADING
                    if self.state is BrainState.READY and pause < 60
                    else BrainState.DOWN
                )
                failures += 1
                log.error("The local model is tried again in %d s: %s", pause, self.problem)
                self._ended.sleep(pause)

    def _give_up(self, why: str) -> None:
        with self._sharing:
            told, ModelProcess.unfit = ModelProcess.unfit, why
        if not told:
            log.error("The local model cannot run: %s. The way out: %s", why, WAY_OUT)
        self.problem = "it cannot run on this processor; see ovos-agent doctor"
        self.state = BrainState.DOWN

    def _run_once(self) -> str:
        """Returns, with the reason, when the model is not being served."""
        if self.unfit:
            raise UnfitProcessor(self.unfit)
        missing = find_model(self.spec) is None
        check_processor(by_trial=missing)
        if missing:
            self.state = BrainState.DOWNLOADING
            log.info("Downloading the local model")
            with self._child("fetch", self.spec, FOR_FETCHING) as (child, last_words):
                for line in child.stdout or ():
                    if sizes := re.fullmatch(r"(\d+) of (\d+)\n", line):
                        self.fetched = Progress("downloading", int(sizes[1]), int(sizes[2]))
                child.wait()
            check_exit_status(child.returncode)
            if child.returncode:
                return last_words()
        check_memory(self.spec)
        self.state = BrainState.LOADING
        path = str(find_model(self.spec))
        with self._child("serve", path, FOR_SERVING) as (child, last_words):
            for line in child.stdout or ():
                if line.startswith("http://127.0.0.1:"):
                    self.cache = PromptCache(Path(path), line.strip(), self.key)
                    self.address, self.pid = line.strip(), child.pid
                    self.state = BrainState.READY
            child.wait()
        check_exit_status(child.returncode)
        return f"its process ended with status {child.returncode}: {last_words()}"

    @contextmanager
    def _child(
        self, task: str, model: str, variables: tuple[str, ...]
    ) -> Iterator[tuple["subprocess.Popen[str]", Callable[[], str]]]:
        with subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.child", task, model],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment(variables),
            text=True,
            errors="replace",
            start_new_session=True,  # Ctrl-C in a terminal stops a turn, not the model
        ) as child:
            be_a_good_guest(child.pid)  # its imports come before it can do so itself
            assert child.stdin and child.stderr
            tail: deque[str] = deque(maxlen=3)
            drain = threading.Thread(target=tail.extend, args=(child.stderr,), daemon=True)
            drain.start()
            try:
                with self._ended.on_cancel(child.kill):
                    print(self.key, file=child.stdin, flush=True)
                    yield child, lambda: " ".join(" ".join(tail).split())[-400:]
            finally:
                child.kill()
                drain.join()
