"""Keep settings.json whole, complete and private, while other programs edit it."""

import json
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.documents.saving import save
from ovos_skill_agent.settings.deleted import with_deleted_rows
from ovos_skill_agent.settings.file import (
    MAX_BYTES,
    Unfinished,
    parse_settings_text,
    read_settings_file,
)
from ovos_skill_agent.settings.hiding import LAST_GOOD, ORIGINAL, REJECTED, hide_secrets
from ovos_skill_agent.settings.keys import NOTES, STATUS, without_notes
from ovos_skill_agent.settings.problems import Problem
from ovos_skill_agent.settings.seed import seeded
from ovos_skill_agent.settings.splicing import with_values
from ovos_skill_agent.settings.vault import open_vault

log = logging.getLogger(__name__)

PATIENT_POLLS = 20
"""How long a text that stops midway is left to its editor."""
_NO_BRAIN = {"brain": "none"}
"""For an unreadable file with no good copy: the defaults could start a download of 1 GB."""

Raw = dict[str, Any]


class KeptFile:
    """For one thread at a time, which polls it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.unsaved: Raw = {}
        """Changes that hold at once, and are saved when the disk has room."""
        self._last_good = Path(f"{path}{LAST_GOOD}")
        self._rejected = Path(f"{path}{REJECTED}")
        self._raw: Raw | None = None
        self._seen: bytes | None = None
        self._still_polls = 0
        self._displaced: tuple[BinaryIO, bytes] | None = None
        """The last unusable file that was replaced. Its editor may go on writing to it."""
        self._exposed: Problem | None = None
        self._handled: bytes | None = None
        self._complaints: set[str] = set()
        self._earlier_complaints: set[str] = set()
        self._notes: Raw = {}
        """As they stand in the file."""
        self._problem: Problem | None = None

    @property
    def settings(self) -> Raw:
        return (self._raw or {}) | self.unsaved

    @property
    def problem(self) -> Problem | None:
        """With the file itself."""
        return self._problem or self._exposed

    def poll(self, *, at_once: bool) -> None:
        self._earlier_complaints, self._complaints = self._complaints, set()
        with self._disk_may_fail():
            self._look(at_once)
            self._save_updates()
        if self._raw is None:
            self._raw = self._good_copy() or _NO_BRAIN

    def save_notes(self, notes: Raw) -> None:
        """Only into a file that has lain still for a poll, and awaits no mending."""
        data = self._seen
        is_still = self._still_polls and data == self._handled and self._raw is not _NO_BRAIN
        if not (data and is_still) or notes == self._notes:
            return
        if len(new := with_values(data, notes)) <= MAX_BYTES:
            with self._disk_may_fail():
                save(self.path, new, lambda found: _read(found) == data)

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
                self.let_go()

    def let_go(self) -> None:
        if self._displaced:
            self._displaced[0].close()
        self._displaced = None

    def _save_updates(self) -> None:
        """On top of the file as it is now, and never over a text that awaits mending."""
        settled = self._seen is not None and self._seen == self._handled
        if self.unsaved and settled and self._raw and self._raw is not _NO_BRAIN:
            raw = self._raw | self.unsaved
            self._rewrite(self._seen, raw)
            self._raw, self.unsaved = raw, {}

    def _accept(self, given: Raw, data: bytes | None) -> None:
        raw, before = without_notes(given), self._good_copy() if data else None
        self._notes = {key: given[key] for key in NOTES if key in given}
        self._raw = full = seeded(with_deleted_rows(raw, before) if before else raw)
        if full != before:
            self._problem = None
        if not self._exposed:
            if data is None or full != raw or not _is_plain_utf8(data):
                data = self._rewrite(data, full)
            if _read(self._last_good) != (good := _as_json(full)):
                save(self._last_good, good)
        self._handled = data

    def _rewrite(self, data: bytes | None, raw: Raw) -> bytes:
        """The comments that this drops are kept beside the file."""
        try:
            json.loads(data or "{}")
        except ValueError:
            save(Path(f"{self.path}{ORIGINAL}"), data or b"")
        # The web page keeps this order: the status first, and the long help last.
        first = {STATUS: self._notes[STATUS]} if STATUS in self._notes else {}
        return self._write(data, first | raw | self._notes)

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
        self.let_go()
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
