"""Keep settings.json whole, complete and private, and report each change of it."""

import json
import logging
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.documents.saving import drop_drafts, save
from ovos_skill_agent.settings.deleted import with_deleted_rows
from ovos_skill_agent.settings.fail_closed import parse_settings
from ovos_skill_agent.settings.file import (
    MAX_BYTES,
    Unfinished,
    parse_settings_text,
    read_settings_file,
)
from ovos_skill_agent.settings.help import help_text
from ovos_skill_agent.settings.hiding import LAST_GOOD, ORIGINAL, REJECTED, hide_secrets
from ovos_skill_agent.settings.model import HELP, NOTES, STATUS
from ovos_skill_agent.settings.mycroft_conf import system_access_allowed
from ovos_skill_agent.settings.problems import Problem
from ovos_skill_agent.settings.vault import open_vault
from ovos_skill_agent.voice.notes import spliced, with_notes, without_notes
from ovos_skill_agent.voice.seed import seeded

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
PATIENT_POLLS = 20
"""How long a text that stops midway is left to its editor."""
_FROM_THE_BUS = (
    *("model", "model_size", "tool_calling", "reasoning"),
    *("loop", "max_iterations", "timeout", "context_ttl"),
)
"""The bus has no login. None of these is an address, a secret, a permission or an order."""
_NO_BRAIN = {"brain": "none"}
"""For an unreadable file with no good copy: the defaults could start a download of 1 GB."""

Raw = dict[str, Any]


class SettingsKeeper:
    """Polls, because OVOS's own notice misses a file that is saved by renaming."""

    def __init__(
        self,
        path: Path,
        apply: Callable[[Raw, bool], None],
        status: Callable[[Problem | None], str] | None = None,
        writes_notes: bool = True,
    ) -> None:
        """`apply` takes the settings, and whether mycroft.conf allows system access.

        `status` takes what is wrong with the file itself, and gives the text to keep in it.
        """
        self.path = path
        self._last_good = Path(f"{path}{LAST_GOOD}")
        self._rejected = Path(f"{path}{REJECTED}")
        self._apply = apply
        self._status, self._writes_notes = status, writes_notes
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="agent settings", daemon=True)
        self._raw: Raw | None = None
        self._applied: tuple[Raw, bool] | None = None
        self._seen: bytes | None = None
        self._still_polls = 0
        self._displaced: tuple[BinaryIO, bytes] | None = None
        """The last unusable file that was replaced. Its editor may go on writing to it."""
        self._exposed: Problem | None = None
        self._handled: bytes | None = None
        self._complaints: set[str] = set()
        self._earlier_complaints: set[str] = set()
        self._unsaved: Raw = {}
        self._notes: Raw = {}
        """As they stand in the file."""
        self._problem: Problem | None = None

    def start(self) -> None:
        with suppress(OSError):
            drop_drafts(self.path)
            with open_vault() as vault:
                drop_drafts(vault.path)
        self.check(at_once=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join()
        self._let_go()

    def check(self, *, at_once: bool = False) -> None:
        with self._lock:
            before = self._seen
            self._earlier_complaints, self._complaints = self._complaints, set()
            with self._disk_may_fail():
                self._look(at_once)
                self._save_updates()
            if self._raw is None:
                self._raw = self._good_copy() or _NO_BRAIN
            wanted = (self._raw | self._unsaved, system_access_allowed())
            if wanted != self._applied:
                self._applied = wanted
                self._apply(*wanted)
            if self._status and not at_once:
                notes = {STATUS: self._status(self._problem or self._exposed), HELP: help_text()}
                # Only into a file that has lain still for a poll, and awaits no mending.
                is_still = before == self._seen == self._handled and self._raw is not _NO_BRAIN
                if self._writes_notes and before and is_still and notes != self._notes:
                    with self._disk_may_fail():
                        self._save_notes(before, notes)

    def update(self, values: Mapping[str, Any]) -> None:
        """From the bus. The next poll applies it, and saves it once the disk has room."""
        for key, value in values.items():
            if key in _FROM_THE_BUS and len(str(value)) < 200 and _is_valid(key, value):
                with self._lock:
                    self._unsaved[key] = value
            elif value != (self._raw or {}).get(key):
                log.warning("The bus may not set %.40r to that; change it in the file", key)

    def _watch(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            try:
                self.check()
            except Exception:
                log.exception("The changed settings could not be applied")

    def _look(self, at_once: bool) -> None:
        if self._raw is None:
            hide_secrets(self.path)  # in the copies that an older version left
        self._follow_editor()
        data = _read(self.path)
        # A file in the middle of being saved is missing, empty or cut short for a while.
        self._still_polls = self._still_polls + 1 if data == self._seen else 0
        settled, self._seen = at_once or self._still_polls > 0, data
        # At a start, workshop is about to write over what it cannot read.
        is_abandoned = at_once or self._still_polls >= PATIENT_POLLS
        if data is None:
            if settled:
                self._exposed = None
                self._accept({}, None)
            return
        if self.path.stat().st_mode & 0o077:
            # Someone else's file, or one on FAT, cannot be made private but is still to be read.
            with suppress(PermissionError):
                self.path.chmod(0o600)
        if data == self._handled and not self._exposed:
            return
        try:
            raw = parse_settings_text(data) if data.strip() else {}
        except SettingsError as error:
            if is_abandoned if isinstance(error, Unfinished) else settled:
                self._reject(data, error.problem)
            return
        if any(not key.startswith("__") for key in without_notes(raw)):
            self._take(data)
        elif is_abandoned or (settled and (data.strip() or not self._good_copy())):
            self._refill(data)

    def _take(self, data: bytes) -> None:
        hidden = hide_secrets(self.path, data)
        self._exposed = None
        if hidden != data and _read(self.path) == data:
            with open_vault() as vault:
                why = vault.trouble or "it cannot be saved"
            text = f"still shows a secret, since {why}"
            self._exposed = Problem(self.path.name, text, "Make room, or allow it", "exposed")
        self._accept(parse_settings_text(hidden), data if self._exposed else hidden)

    def _follow_editor(self) -> None:
        if not self._displaced:
            return
        file, old = self._displaced
        if (data := os.pread(file.fileno(), MAX_BYTES + 1, 0)) != old:
            with suppress(SettingsError):
                parse_settings_text(data)
                save(self.path, data)
                self._let_go()

    def _let_go(self) -> None:
        if self._displaced:
            self._displaced[0].close()
        self._displaced = None

    def _save_updates(self) -> None:
        """On top of the file as it is now, and never over a text that awaits mending."""
        settled = self._seen is not None and self._seen == self._handled
        if self._unsaved and settled and self._raw and self._raw is not _NO_BRAIN:
            raw = self._raw | self._unsaved
            self._rewrite(self._seen, with_notes(raw, self._notes))
            self._raw, self._unsaved = raw, {}

    def _save_notes(self, data: bytes, notes: Raw) -> None:
        """The next poll reads them back, and finds the same settings."""
        in_place, whole = spliced(data, notes), with_notes(self._raw or {}, notes)
        if len(in_place or _as_json(whole)) > MAX_BYTES:
            return
        if in_place:
            save(self.path, in_place, lambda found: _read(found) == data)
        else:
            self._rewrite(data, whole)

    def _accept(self, given: Raw, data: bytes | None) -> None:
        raw, before = without_notes(given), self._good_copy() if data else None
        self._notes = {key: given[key] for key in NOTES if key in given}
        self._raw = full = seeded(with_deleted_rows(raw, before) if before else raw)
        if full != before:
            self._problem = None
        if not self._exposed:
            if data is None or full != raw or not _is_plain_utf8(data):
                data = self._rewrite(data, with_notes(full, self._notes))
            if _read(self._last_good) != (good := _as_json(full)):
                save(self._last_good, good)
        self._handled = data

    def _rewrite(self, data: bytes | None, raw: Raw) -> bytes:
        """The comments that this drops are kept beside the file."""
        try:
            json.loads(data or "{}")
        except ValueError:
            save(Path(f"{self.path}{ORIGINAL}"), data or b"")
        return self._write(data, raw)

    def _refill(self, data: bytes) -> None:
        """The web page writes `{}` over a file that it cannot read."""
        good = self._good_copy()
        if good:
            self._complain(f"{self.path} was emptied; restoring the last good settings")
        self._raw = seeded(good or {})
        self._handled = None
        self._displace(data, self._raw)

    def _reject(self, data: bytes, problem: str) -> None:
        good = self._good_copy()
        remedy = (
            "restoring the last good settings" if good else "the agent is off until it is mended"
        )
        self._complain(
            f"{self.path.name}: {problem}; {remedy}. The text is kept as {self._rejected}"
        )
        cure = f"Make the change again; the text is kept as {self._rejected.name}"
        self._problem = Problem(self.path.name, f"{problem}, so it is not in use", cure, "file")
        self._raw = good
        if good and len(data) > MAX_BYTES:
            self.path.replace(self._rejected)
            self._write(None, good)
        else:
            save(self._rejected, data)
            if good:
                self._displace(data, good)
        hide_secrets(self.path)
        self._handled = None if good else data

    @contextmanager
    def _disk_may_fail(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._complain(f"{self.path} cannot be read or saved: {error.strerror or error}")

    def _complain(self, text: str) -> None:
        """Once for as long as it lasts, though on a full disk every poll meets it again."""
        if text not in self._complaints | self._earlier_complaints:
            log.error("%s", text)
        self._complaints.add(text)

    def _good_copy(self) -> Raw | None:
        if self._raw is not None and self._raw is not _NO_BRAIN:
            return self._raw
        try:
            return without_notes(read_settings_file(self._last_good))
        except SettingsError:
            return None

    def _displace(self, old: bytes, raw: Raw) -> None:
        self._let_go()
        self._displaced = self.path.open("rb"), old
        self._write(old, raw)

    def _write(self, old: bytes | None, raw: Raw) -> bytes:
        """Leaves the file alone if someone has saved it since it was read."""
        if self._exposed:
            with open_vault() as vault:
                if vault.trouble:  # a placeholder would stand for nothing after a restart
                    raise OSError(vault.trouble)
        save(self.path, new := _as_json(raw), lambda found: _read(found) == old)
        return new


def _is_valid(key: str, value: Any) -> bool:
    return isinstance(value, str | int | float) and not parse_settings({key: value})[1]


def _read(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return None


def _is_plain_utf8(data: bytes) -> bool:
    """The web page reads nothing else, and would overwrite it."""
    return json.detect_encoding(data) == "utf-8" and data.decode(errors="ignore").encode() == data


def _as_json(raw: Mapping[str, Any]) -> bytes:
    text = json.dumps(raw, indent=4, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace")
