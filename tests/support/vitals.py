"""What a running ovos-core holds: memory, threads, sockets, children and bus handlers."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Vitals:
    megabytes: float
    threads: list[str]
    sockets: int
    descriptors: int
    children: list[int]
    handlers: dict[str, int]
    skills: int
    """Instances of our skill that the garbage collector cannot free."""

    @property
    def unpooled_threads(self):
        """Core's own pools fill up to a fixed size, whenever enough happens at once."""
        pools = ("ThreadPoolExecutor-0_", "ovos-pipeline-match-")
        return [name for name in self.threads if not name.startswith(pools)]


def vitals(ovos):
    """Needs support.neighbour in that core."""
    census = ovos.client.request("neighbour.census").data
    process = Path(f"/proc/{ovos.pid()}")
    opened = []
    for descriptor in (process / "fd").iterdir():
        with contextlib.suppress(OSError):
            opened.append(str(descriptor.readlink()))
    return Vitals(
        int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6,
        sorted(census["threads"]),
        sum(name.startswith("socket:") for name in opened),
        len(opened),
        descendants(ovos.pid()),
        census["handlers"],
        census["skills"],
    )


def descendants(pid):
    """Zombies too, since a child that nobody waits for is a leak."""
    children = {}
    for process in Path("/proc").glob("[0-9]*"):
        if fields := _stat(process.name):
            children.setdefault(int(fields[1]), []).append(int(process.name))
    found = list(children.get(pid, []))
    for child in found:
        found += children.get(child, [])
    return sorted(found)


def is_running(pid):
    return _stat(pid)[:1] not in ([], ["Z"])


def _stat(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []
