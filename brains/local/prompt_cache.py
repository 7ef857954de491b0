"""What the model has read of each job's prompt, kept on disk, and whose turn it is to use it.

One of llama.cpp's slots holds the job at hand, and a job's file is put back into it in a moment.
A slot for each job would slow every answer, since each token attends over all that the slots hold.
Beside each file, a small one says what it is of.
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
from ovos_skill_agent.brains.local.serving import JOB_SLOT, options_for
from ovos_skill_agent.places import models_dir

log = logging.getLogger(__name__)

FILES_KEPT = 24
_SECONDS = 300
_POLL_SECONDS = 0.02
_SPARE_BYTES = 300_000_000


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
        self.asked_at = float("-inf")
        """When a question last had the slot."""
        self._model, about = digest(str(model)), model.stat()
        self._reader = digest(
            about.st_size, about.st_mtime_ns, version("xllamacpp"), options_for(model)
        )
        self._url, self._headers = f"{address}/slots/{JOB_SLOT}", {"Authorization": f"Bearer {key}"}
        self._lock = threading.Lock()
        self._idle_work = Cancellation()
        self._held = Path()
        self._sound: set[str] = set()
        self._unsaved: dict[Path, str] = {}
        """What could not be written, and is not read again and again for that."""

    def take(self, cancel: Cancellation) -> Generator[BackendOutput, None, ExitStack]:
        """For a question. It yields signs of life, and the slot is free once the stack closes."""
        self.give_way()
        while not self._lock.acquire(timeout=_POLL_SECONDS):
            self.give_way()
            cancel.check()
            yield Thought()
        held = ExitStack()
        held.callback(self._lock.release)
        held.callback(self.give_way)
        return held

    def take_if_idle(self, stop: Cancellation) -> ExitStack | None:
        """`stop` fires as soon as there is a question."""
        if not self._lock.acquire(blocking=False):
            return None
        self._idle_work, held = stop, ExitStack()
        held.callback(self._lock.release)
        return held

    def give_way(self) -> None:
        self.asked_at = time.monotonic()
        self._idle_work.cancel()

    def saved(self, prompt: Prompt) -> str:
        """The digest of the messages that this job's file holds. Empty without one."""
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

    def save(self, opening: Prompt) -> None:
        """The caller sees to it that the slot holds that opening, and no question."""
        file, name = self._file(opening), digest(opening.messages)
        partial, label = file.with_suffix(".part"), file.with_suffix(".json")
        try:
            if shutil.disk_usage(partial.parent).free < _SPARE_BYTES:
                raise OSError("the disk is nearly full")
            self._slot("save", partial)
            self._sound.add(checksum := _checksum(partial))
            partial.replace(file)
            label.touch(mode=0o600)
            label.write_text(
                json.dumps({"reader": self._reader, "prompt": name, "checksum": checksum})
            )
            self._unsaved.pop(file, None)
            last_used_first = sorted(folder().glob("*.json"), key=lambda one: -one.stat().st_mtime)
            for old in last_used_first[FILES_KEPT:]:
                old.with_suffix(".cache").unlink(missing_ok=True)
                old.unlink()
        except (OSError, httpx2.HTTPError) as error:
            log.warning("The instructions are not saved, so answers are slow: %s", error)
            self._unsaved[file] = name
            with suppress(OSError):
                partial.unlink()

    def _file(self, prompt: Prompt) -> Path:
        return folder() / f"{self._model}.{digest(prompt.job, prompt.messages[0].content)}.cache"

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
