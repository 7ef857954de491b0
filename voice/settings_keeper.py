"""Keep settings.json whole, complete and private, and report each change of it."""

import json
import logging
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.documents.saving import drop_drafts, save
from ovos_skill_agent.settings.deleted import with_deleted_rows
from ovos_skill_agent.settings.file import MAX_BYTES, parse_settings_text, system_access_allowed
from ovos_skill_agent.settings.help import help_text
from ovos_skill_agent.settings.model import HELP, NOTES, STATUS
from ovos_skill_agent.settings.problems import Problem
from ovos_skill_agent.voice.notes import spliced, with_notes, without_notes
from ovos_skill_agent.voice.seed import seeded

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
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
    ) -> None:
        """`apply` takes the settings, and whether mycroft.conf allows system access.

        `status` takes what is wrong with the file itself, and gives the text to keep in it.
        """
        self._path = path
        self._last_good = path.with_name(f"{path.name}.last-good")
        self._rejected = path.with_name(f"{path.name}.rejected")
        self._original = path.with_name(f"{path.name}.original")
        self._apply = apply
        self._status = status
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="agent settings", daemon=True)
        self._raw: Raw | None = None
        self._applied: tuple[Raw, bool] | None = None
        self._seen: bytes | None = None
        self._handled: bytes | None = None
        self._complained: bytes | None = None
        self._trouble = ""
        self._unsaved: Raw = {}
        self._notes: Raw = {}
        """As they stand in the file."""
        self._unnoted: tuple[bytes, Raw] | None = None
        self._problem: Problem | None = None

    def start(self) -> None:
        with suppress(OSError):
            drop_drafts(self._path)
        self.check(at_once=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join()

    def check(self, *, at_once: bool = False) -> None:
        with self._lock:
            before = self._seen
            try:
                self._look(at_once)
                self._save_updates()
                self._trouble = ""
            except OSError as error:
                if (trouble := error.strerror or str(error)) != self._trouble:
                    log.error("%s cannot be read or saved: %s", self._path, trouble)
                self._trouble = trouble
            if self._raw is None:
                self._raw = self._good_copy() or _NO_BRAIN
            wanted = (self._raw | self._unsaved, system_access_allowed())
            if wanted != self._applied:
                self._applied = wanted
                self._apply(*wanted)
            if self._status and not at_once:
                notes = {STATUS: self._status(self._problem), HELP: help_text()}
                # Only into a file that has lain still for a poll, and awaits no mending.
                is_still = before == self._seen == self._handled and self._raw is not _NO_BRAIN
                if before and is_still and notes != self._notes:
                    self._save_notes(before, notes)

    def update(self, values: Mapping[str, Any]) -> None:
        """Takes effect at the next poll, which also saves it, now or once the disk has room."""
        with self._lock:
            self._unsaved.update(without_notes(values))

    def _watch(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            try:
                self.check()
            except Exception:
                log.exception("The changed settings could not be applied")

    def _look(self, at_once: bool) -> None:
        data = _read(self._path)
        # A file in the middle of being saved is missing, empty or cut short for a moment.
        settled, self._seen = at_once or data == self._seen, data
        if data is None:
            if settled:
                self._accept({}, None)
            return
        if self._path.stat().st_mode & 0o077:
            # Someone else's file, or one on FAT, cannot be made private but is still to be read.
            with suppress(PermissionError):
                self._path.chmod(0o600)
        if data != self._handled:
            try:
                raw = parse_settings_text(data) if data.strip() else {}
            except SettingsError as error:
                if settled:
                    self._reject(data, error.problem)
            else:
                if any(not key.startswith("__") for key in without_notes(raw)):
                    self._accept(raw, data)
                elif settled:
                    self._refill(data)

    def _save_updates(self) -> None:
        """On top of the file as it is now, and never over a text that awaits mending."""
        settled = self._seen is not None and self._seen == self._handled
        if self._unsaved and settled and self._raw and self._raw is not _NO_BRAIN:
            raw = self._raw | self._unsaved
            self._replace(self._seen, _as_json(with_notes(raw, self._notes)))
            self._raw, self._unsaved = raw, {}

    def _save_notes(self, data: bytes, notes: Raw) -> None:
        """The next poll reads them back, and finds the same settings."""
        in_place = spliced(data, notes)
        new = in_place or _as_json(with_notes(self._raw or {}, notes))
        if len(new) > MAX_BYTES:
            return
        try:
            if not in_place:
                self._keep_comments(data)
            self._replace(data, new)
        except OSError as error:
            if (data, notes) != self._unnoted:
                log.warning("The status cannot be saved: %s", error.strerror)
            self._unnoted = data, notes

    def _accept(self, given: Raw, data: bytes | None) -> None:
        raw, before = without_notes(given), self._good_copy() if data else None
        self._notes = {key: given[key] for key in NOTES if key in given}
        self._raw = full = seeded(with_deleted_rows(raw, before) if before else raw)
        if full != before:
            self._problem = None
        if data is None or full != raw or not _is_plain_utf8(data):
            self._keep_comments(data)
            data = self._replace(data, _as_json(with_notes(full, self._notes)))
        if _read(self._last_good) != (good := _as_json(full)):
            save(self._last_good, good)
        self._handled, self._complained = data, None

    def _keep_comments(self, data: bytes | None) -> None:
        if data and not _is_plain_json(data):
            save(self._original, data)

    def _refill(self, data: bytes) -> None:
        """The web page writes `{}` over a file that it cannot read."""
        good = self._good_copy()
        if good:
            self._complain(data, f"{self._path} was emptied; restoring the last good settings")
        self._raw = seeded(good or {})
        self._handled = None
        self._replace(data, _as_json(self._raw))

    def _reject(self, data: bytes, problem: str) -> None:
        good = self._good_copy()
        remedy = (
            "restoring the last good settings" if good else "the agent is off until it is mended"
        )
        self._complain(
            data, f"{self._path.name}: {problem}; {remedy}. The text is kept as {self._rejected}"
        )
        cure = f"Make the change again; the text is kept as {self._rejected.name}"
        self._problem = Problem(self._path.name, f"{problem}, so it is not in use", cure, "file")
        self._raw = good
        if good and len(data) > MAX_BYTES:
            self._path.replace(self._rejected)
            save(self._path, _as_json(good))
            return
        save(self._rejected, data)
        if good:
            self._replace(data, _as_json(good))
        self._handled = None if good else data

    def _complain(self, data: bytes, text: str) -> None:
        """Once for each bad text, though on a full disk every poll meets it again."""
        if data != self._complained:
            self._complained = data
            log.error("%s", text)

    def _good_copy(self) -> Raw | None:
        if self._raw is not None and self._raw is not _NO_BRAIN:
            return self._raw
        try:
            return without_notes(parse_settings_text(self._last_good.read_bytes()))
        except (OSError, SettingsError):
            return None

    def _replace(self, old: bytes | None, new: bytes) -> bytes:
        """Leaves the file alone if someone has saved it since it was read."""
        save(self._path, new, lambda found: _read(found) == old)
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


def _is_plain_json(data: bytes) -> bool:
    try:
        json.loads(data)
    except ValueError:
        return False
    return True


def _as_json(raw: Mapping[str, Any]) -> bytes:
    text = json.dumps(raw, indent=4, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace")
