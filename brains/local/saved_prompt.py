"""The instructions as the model has read them, kept on disk so that a restart need not read them.

A file for each model and set of built-in tools holds llama.cpp's cache, and a small one beside it
says what that is of.
"""

import hashlib
import json
import logging
import shutil
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import httpx2

from ovos_skill_agent.brains.local.serving import options_for
from ovos_skill_agent.places import models_dir

log = logging.getLogger(__name__)

FILES_KEPT = 3
"""So that `doctor`, with its one toolbox, does not displace the skill's."""
_SECONDS = 300
_SPARE_BYTES = 1_000_000_000


def folder() -> Path:
    """Private, since the instructions hold the owner's `system_prompt`."""
    path = models_dir() / "instructions"
    with suppress(OSError):
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:32]


class SavedPrompt:
    def __init__(self, model: Path, address: str, key: str, slot: int) -> None:
        self.prompt = ""
        """The digest of the prompt that the file holds. Empty without a sound file."""
        self._model = digest(str(model))
        self._cache = self._label = Path()
        about = model.stat()
        self._reader = digest(
            about.st_size, about.st_mtime_ns, version("xllamacpp"), options_for(model)
        )
        self._url = f"{address}/slots/{slot}"
        self._headers = {"Authorization": f"Bearer {key}"}

    def restore(self, beginning: str) -> None:
        """Once for prompts that begin so. If their end has changed, the rest is still of use."""
        cache = folder() / f"{self._model}.{digest(beginning)}.cache"
        if cache == self._cache:
            return
        self._cache, self._label, self.prompt = cache, cache.with_suffix(".json"), ""
        try:
            label = json.loads(self._label.read_bytes())
            if (label["reader"], label["checksum"]) != (self._reader, _checksum(self._cache)):
                raise ValueError("it is damaged, or of another model or llama.cpp")
            self._slot("restore", self._cache)
            self.prompt = str(label["prompt"])
        except FileNotFoundError:
            pass
        except (OSError, ValueError, LookupError, TypeError, httpx2.HTTPError) as error:
            log.warning("The saved instructions are not used, and are read anew: %s", error)

    def save(self, prompt: str) -> None:
        """The caller sees to it that the slot holds that prompt and nothing else."""
        partial = self._cache.with_suffix(".part")
        try:
            if shutil.disk_usage(partial.parent).free < _SPARE_BYTES:
                raise OSError("less than 1 GB of the disk is free")
            self._slot("save", partial)
            label = {"reader": self._reader, "prompt": prompt, "checksum": _checksum(partial)}
            partial.replace(self._cache)
            self._label.touch(mode=0o600)
            self._label.write_text(json.dumps(label))
            self.prompt = prompt
            newest_first = sorted(folder().glob("*.cache"), key=lambda one: -one.stat().st_mtime)
            for old in newest_first[FILES_KEPT:]:
                old.unlink()
                old.with_suffix(".json").unlink(missing_ok=True)
        except (OSError, httpx2.HTTPError) as error:
            log.warning("The instructions are not saved, so the next start is slow: %s", error)
            with suppress(OSError):
                partial.unlink()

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
