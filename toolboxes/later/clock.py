"""The time, and whether to believe it: a Pi has no battery, and boots with a saved time."""

import ctypes
import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

from ovos_skill_agent.toolboxes.clock.zones import device_zone

DRIFT_SECONDS = 30
"""The clock cannot gain or lose more between two looks unless somebody sets it."""
SETTLE_SECONDS = 300
_DAY_SECONDS = 86_400
_MAY_BE_RESTORED = ("proc/device-tree", "etc/fake-hwclock.data", "run/systemd/timesync")
_UNSYNCED_MICROSECONDS = 16_000_000


@dataclass(frozen=True)
class ClockReading:
    now: datetime
    boot: str = ""
    uptime: float = 0.0
    is_trusted: bool = True
    """It has been set since the boot, and has not just leapt by more than a day."""
    steady_for: float = 0.0
    """The seconds for which this process has seen it run without a jump."""


class DeviceClock:
    def __init__(self, folder: Path, root: Path = Path("/")) -> None:
        self._note, self._root = folder / "clock-was-set", root
        self._lock = threading.Lock()
        self._boot = _text(root / "proc/sys/kernel/random/boot_id")
        # A PC or a virtual machine is given the time at its start, with or without a network.
        self._is_set = not any(os.path.lexists(root / sign) for sign in _MAY_BE_RESTORED)
        wall, self._steady_since = self.sample()
        self._offset = self._believed = wall.timestamp() - self._steady_since

    def sample(self) -> tuple[datetime, float]:
        """The wall clock, and the seconds since the boot, which nobody can set."""
        since_boot = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)
        return datetime.now(device_zone()), time.clock_gettime(since_boot)

    def kernel_is_synced(self) -> bool:
        """As timedatectl has it: chrony keeps the largest error low, and leaves the flag alone."""
        timex = (ctypes.c_long * 64)()  # no mode is set, so the call only reads
        adjtimex = getattr(ctypes.CDLL(None), "adjtimex", lambda _: -1)
        return adjtimex(timex) >= 0 and timex[3] < _UNSYNCED_MICROSECONDS

    def read(self) -> ClockReading:
        with self._lock:
            now, uptime = self.sample()
            offset = now.timestamp() - uptime
            if has_jumped := abs(offset - self._offset) > DRIFT_SECONDS:
                self._steady_since = uptime
            if not self._is_set and (has_jumped or self._shows_it_was_set(now)):
                self._is_set = True
                # The kernel forgets a sync within hours, and never knew of `date --set`.
                with suppress(OSError):
                    self._note.parent.mkdir(parents=True, exist_ok=True)
                    self._note.write_text(self._boot)
            self._offset, steady_for = offset, uptime - self._steady_since
            if abs(offset - self._believed) <= _DAY_SECONDS or steady_for >= SETTLE_SECONDS:
                self._believed = offset
            is_trusted = self._is_set and self._believed == offset
            return ClockReading(now, self._boot, uptime, is_trusted, steady_for)

    def _shows_it_was_set(self, now: datetime) -> bool:
        rtc = self._root / "sys/class/rtc/rtc0"
        # A Pi 5 has such a chip, which starts at 1970 if no battery was fitted.
        chip = _text(rtc / "since_epoch")
        apart = _DAY_SECONDS if _text(rtc / "hctosys") == "1" else DRIFT_SECONDS
        return (
            self.kernel_is_synced()
            or (self._root / "run/systemd/timesync/synchronized").exists()
            or (chip.isdecimal() and abs(int(chip) - now.timestamp()) < apart)
            or _text(self._note) == self._boot != ""
        )


device_clock = cache(DeviceClock)
"""One for the process, so that a change of settings does not forget a jump."""


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""
