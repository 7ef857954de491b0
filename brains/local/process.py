"""Keep the model's process running. Agents that name the same model share one."""

import logging
import os
import secrets
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import ClassVar

from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Cancelled, SettingsError
from ovos_skill_agent.brains.local.files import find_model

log = logging.getLogger(__name__)

_PAUSES = (0, 2, 15, 60, 300)
_STEADY_SECONDS = 30
_FOR_SERVING = (
    "PATH",
    "HOME",
    "LANG",
    "LC_",
    "PYTHON",
    "XDG_",
    "LD_",
    "OMP_",
    "GOMP_",
    "GGML_",
    "CUDA_",
    "TMPDIR",
    "OVOS_AGENT_MODELS",
)
_FOR_FETCHING = (*_FOR_SERVING, "HF_", "SSL_", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")


class ModelProcess:
    _shared: ClassVar[dict[str, "ModelProcess"]] = {}
    _sharing = threading.Lock()

    @classmethod
    def acquire(cls, spec: str) -> "ModelProcess":
        with cls._sharing:
            if spec not in cls._shared:
                cls._shared[spec] = cls(spec)
            cls._shared[spec]._users += 1
            return cls._shared[spec]

    def __init__(self, spec: str) -> None:
        self.spec = spec
        self.state = BrainState.LOADING if find_model(spec) else BrainState.DOWNLOADING
        self.problem = ""
        self.pid = 0
        self.address = ""
        self.key = secrets.token_urlsafe(24)
        self.slots: dict[int, int] = {}
        """Which slot holds which beginning of a prompt, by its hash."""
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

    def _run_once(self) -> str:
        """Returns, with the reason, when the model is not being served."""
        if find_model(self.spec) is None:
            self.state = BrainState.DOWNLOADING
            log.info("Downloading the local model")
            with self._child("fetch", self.spec, _FOR_FETCHING) as (child, last_words):
                child.wait()
            if child.returncode:
                return last_words()
        self.state = BrainState.LOADING
        with self._child("serve", str(find_model(self.spec)), _FOR_SERVING) as (child, last_words):
            for line in child.stdout or ():
                if line.startswith("http://127.0.0.1:"):
                    self.address, self.pid, self.slots = line.strip(), child.pid, {}
                    self.state = BrainState.READY
            child.wait()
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
            env={
                key: value for key, value in os.environ.items() if key.upper().startswith(variables)
            },
            text=True,
            errors="replace",
            start_new_session=True,  # Ctrl-C in a terminal stops a turn, not the model
        ) as child:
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
