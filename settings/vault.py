"""The private file that holds each secret, with the place that it was given for."""

import fcntl
import json
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from ovos_skill_agent.documents.saving import save
from ovos_skill_agent.places import secrets_file

log = logging.getLogger(__name__)


class KeptSecret(BaseModel):
    value: str = ""
    """Empty for one that stays in the environment or in mycroft.conf."""
    given_for: str = ""
    """Empty until it first stands beside an address."""
    in_clear: bool = False
    """It could not yet be taken out of settings.json, so meeting it there is no new giving."""
    passing: bool = False
    """Of a file that is read for one command. It is never saved."""


_FORMAT = TypeAdapter(dict[str, KeptSecret])
_lock = threading.Lock()
_vaults: dict[Path, "Vault"] = {}


class Vault:
    """What cannot be saved is held in memory, and tried again at each opening."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.secrets: dict[str, KeptSecret] = {}
        self.trouble = ""
        """Why some of it is not on the disk."""
        self.is_damaged = False
        self._on_disk: dict[str, KeptSecret] = {}

    def load(self) -> None:
        unsaved = {key: one for key, one in self.secrets.items() if self._on_disk.get(key) != one}
        self._on_disk, self.is_damaged = {}, False
        try:
            self._on_disk = _FORMAT.validate_json(self.path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, ValueError):
            self.is_damaged = True
        self.secrets = {key: one.model_copy() for key, one in self._on_disk.items()} | unsaved

    def store(self) -> None:
        lasting = {key: one.model_copy() for key, one in self.secrets.items() if not one.passing}
        try:
            if lasting != self._on_disk:
                if self.is_damaged:
                    raise OSError(0, "it cannot be read. Mend or delete it")
                saved = _FORMAT.dump_python(lasting, exclude_defaults=True)
                save(self.path, json.dumps(saved, indent=2).encode())
            self._on_disk, self.trouble = lasting, ""
        except OSError as error:
            trouble = f"{self.path} cannot be saved: {error.strerror}"
            if trouble != self.trouble:
                log.error("%s", trouble)
            self.trouble = trouble


@contextmanager
def open_vault() -> Iterator[Vault]:
    """For one thread and one process at a time, so not to be nested."""
    with _lock, ExitStack() as stack:
        path = secrets_file()
        vault = _vaults.setdefault(path, Vault(path))
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Not the folder itself, on which the skill holds a lock for as long as it has plans.
            lock = os.open(path.with_suffix(".lock"), os.O_RDONLY | os.O_CREAT, 0o600)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX)
        vault.load()
        yield vault
        vault.store()
