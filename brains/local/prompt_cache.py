"""The model's one cache of a prompt, and a file of it for each job.

A cache that held every job at once would slow each token, since attention runs over all of it.
Loading a job's file takes a moment instead, and spares a restart the reading too. A small label
beside each file says what it is of.
"""

import hashlib
import json
import logging
import shutil
import threading
import time
from collections.abc import Generator
from contextlib import ExitStack, suppress
from importlib.metadata import version
from pathlib import Path

import httpx2

from ovos_skill_agent.agent.brain import Thought
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.brains.backend import BackendOutput, Prompt
from ovos_skill_agent.brains.local.serving import options_for
from ovos_skill_agent.places import models_dir

log = logging.getLogger(__name__)

FILES_KEPT = 24
"""For each model. Those that were used last stay."""
UNFINISHED = "unfinished"
_SECONDS = 300
_POLL_SECONDS = 0.02
_SPARE_BYTES = 1_000_000_000


def folder() -> Path:
    """Private, since the instructions hold the owner's `system_prompt`."""
    path = models_dir() / "instructions"
    with suppress(OSError):
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:32]


class PromptCache:
    def __init__(self, model: Path, address: str, key: str) -> None:
        self.asked_at = 0.0
        """When a question last had the cache."""
        self._model, about = digest(str(model)), model.stat()
        self._reader = digest(
            about.st_size, about.st_mtime_ns, version("xllamacpp"), options_for(model)
        )
        self._url, self._headers = f"{address}/slots/0", {"Authorization": f"Bearer {key}"}
        self._lock = threading.Lock()
        self._idle_work = Cancellation()
        self._held = Path()
        self._sound: set[str] = set()
        self._unsaved: dict[Path, str] = {}
        """What could not be written, and is not tried again and again."""

    def take(self, cancel: Cancellation) -> Generator[BackendOutput, None, ExitStack]:
        """For a question. It yields signs of life, and the cache is free once the stack closes."""
        self._idle_work.cancel()
        while not self._lock.acquire(timeout=_POLL_SECONDS):
            self._idle_work.cancel()
            cancel.check()
            yield Thought()
        held = ExitStack()
        held.callback(self._lock.release)
        held.callback(lambda: setattr(self, "asked_at", time.monotonic()))
        return held

    def take_if_idle(self, stop: Cancellation) -> ExitStack | None:
        """`stop` fires as soon as there is a question."""
        if not self._lock.acquire(blocking=False):
            return None
        self._idle_work, held = stop, ExitStack()
        held.callback(self._lock.release)
        return held

    def saved(self, prompt: Prompt) -> str:
        """The digest of the messages that the file for this job holds. Empty without one."""
        file = self._file(prompt)
        return self._unsaved.get(file) or self._label(file).get("prompt", "")

    def load(self, prompt: Prompt) -> None:
        """If the job's prompt has changed towards its end, the rest is still of use."""
        if (file := self._file(prompt)) == self._held:
            return
        self._held = file
        try:
            if label := self._label(file):
                if label["checksum"] not in self._sound and label["checksum"] != _checksum(file):
                    raise ValueError("the file is damaged")
                self._sound.add(label["checksum"])
                self._slot("restore", file)
                file.with_suffix(".json").touch()
        except (OSError, ValueError, httpx2.HTTPError) as error:
            log.warning("The saved instructions are not used, and are read anew: %s", error)
            with suppress(OSError):
                file.with_suffix(".json").unlink()

    def save(self, prompt: Prompt, name: str) -> None:
        """The caller sees to it that the cache holds instructions, and no question."""
        file = self._file(prompt)
        partial, label = file.with_suffix(".part"), file.with_suffix(".json")
        try:
            if shutil.disk_usage(partial.parent).free < _SPARE_BYTES:
                raise OSError("less than 1 GB of the disk is free")
            self._slot("save", partial)
            self._sound.add(checksum := _checksum(partial))
            partial.replace(file)
            label.touch(mode=0o600)
            label.write_text(
                json.dumps({"reader": self._reader, "prompt": name, "checksum": checksum})
            )
            self._unsaved.pop(file, None)
            labels = sorted(
                folder().glob(f"{self._model}.*.json"), key=lambda one: -one.stat().st_mtime
            )
            for old in labels[FILES_KEPT:]:
                old.with_suffix(".cache").unlink(missing_ok=True)
                old.unlink()
        except (OSError, httpx2.HTTPError) as error:
            log.warning("The instructions are not saved, so answers are slow: %s", error)
            self._unsaved[file] = name
            with suppress(OSError):
                partial.unlink()

    def _file(self, prompt: Prompt) -> Path:
        job = digest(prompt.job, prompt.messages[0].content, [one.name for one in prompt.tools])
        return folder() / f"{self._model}.{job}.cache"

    def _label(self, file: Path) -> dict[str, str]:
        """Empty unless it is of this model and this llama.cpp."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            label = json.loads(file.with_suffix(".json").read_bytes())
            if label["reader"] == self._reader:
                return {key: str(label[key]) for key in ("prompt", "checksum")}
        return {}

    def _slot(self, action: str, file: Path) -> None:
        httpx2.post(
            self._url,
            params={"action": action},
            json={"filename": file.name},
            headers=self._headers,
            timeout=_SECONDS,
            trust_env=False,
            verify=False,  # plain HTTP on loopback; loading certificates takes long on a Pi
        ).raise_for_status()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha1").hexdigest()
