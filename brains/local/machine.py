"""What this machine has room for, within the limits of a container or a service."""

import math
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

ROOT = Path("/")
_SPARE_DISK = 100_000_000  # OVOS cannot save its settings on a full disk
_MEMORY_FILES = (
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)
"""The limit, the use, and the prefix in memory.stat, in version 2 of cgroups and in version 1."""


class Lacking(OSError):
    """Too little memory or disk. The text gives the figures."""


def total_memory(*, with_swap: bool = False) -> int:
    total = _meminfo("MemTotal") or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if with_swap:
        total += min(_meminfo("SwapTotal") - _zram()[0], _swap_allowance())
    return min([total, *(limit for limit, _ in _memory_limits())])


def free_memory() -> int:
    """What one more process could have, with swap, and once the file cache has given way."""
    free, free_zram = _meminfo("MemAvailable") or total_memory(), _zram()[1]
    # zram lies in memory, and a model does not compress. It only halves what the others hold.
    squeezed = min(free_zram, max(0, _meminfo("MemTotal") - free)) // 2
    free += min(_meminfo("SwapFree") - free_zram + squeezed, _swap_allowance())
    return max(0, min([free, *(limit - used for limit, used in _memory_limits())]))


def cpu_quota() -> float:
    """How many cores' worth of time this process may have. Infinite without a limit."""
    quota = math.inf
    for group in _control_groups("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            match " ".join(_read(group / name) for name in names).split():
                case [time, period] if time.isdigit():
                    quota = min(quota, int(time) / int(period))
    return quota


def require_free_memory(purpose: str, needed: int) -> None:
    if (free := free_memory()) < needed:
        raise Lacking(
            f"{purpose} needs {spell_size(needed)} of memory, and {spell_size(free)} is free"
        )


def require_disk(folder: Path, needed: int) -> None:
    needed += _SPARE_DISK
    if (free := shutil.disk_usage(folder).free) < needed:
        raise Lacking(
            f"it needs {spell_size(needed)} of disk in {folder}, and {spell_size(free)} is free; "
            "make room, or name another folder in OVOS_AGENT_MODELS"
        )


def spell_size(size: int) -> str:
    return f"{size / 1e9:.2f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def _meminfo(name: str) -> int:
    return 1024 * _figures(ROOT / "proc/meminfo").get(f"{name}:", 0)


def _zram() -> tuple[int, int]:
    """The size of the swap that is compressed memory, and how much of it is free."""
    rows = [line.split() for line in _read(ROOT / "proc/swaps").splitlines() if "zram" in line]
    size, used = (1024 * sum(int(row[column]) for row in rows) for column in (2, 3))
    return size, size - used


def _swap_allowance() -> int:
    """How much more this process may swap. OVOS's installer allows ovos-core none."""
    left = [
        max(0, int(limit) - int(_read(group / "memory.swap.current") or 0))
        for group in _control_groups("memory")
        if (limit := _read(group / "memory.swap.max")).isdigit()
    ]
    return min(left, default=sys.maxsize)


def _memory_limits() -> Iterator[tuple[int, int]]:
    """Each limit that binds this process, and how much of it is taken for good."""
    for group in _control_groups("memory"):
        for limit_file, use_file, prefix in _MEMORY_FILES:
            if (limit := _read(group / limit_file)).isdigit():
                stat = _figures(group / "memory.stat")
                cache = sum(stat.get(f"{prefix}{age}_file", 0) for age in ("active", "inactive"))
                yield int(limit), int(_read(group / use_file) or 0) - cache


def _control_groups(controller: str) -> Iterator[Path]:
    """A group's parents limit it too, and a container may see its own group as the top one."""
    for line in _read(ROOT / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            mount = ROOT / "sys/fs/cgroup" / (controller if controllers else "")
            own = Path(path.lstrip("/"))
            yield from (mount / group for group in (own, *own.parents))


def _figures(path: Path) -> dict[str, int]:
    return {words[0]: int(words[1]) for words in map(str.split, _read(path).splitlines())}


def _read(path: Path) -> str:
    with suppress(OSError):
        return path.read_text().strip()
    return ""
