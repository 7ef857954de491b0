"""Start the model's processes so that they take no more from their host than they need.

On a Pi the installer runs ovos-core at real-time priority on two cores. A model that inherited
that would starve the wake word, and use half the cores.
"""

import os
from contextlib import suppress
from pathlib import Path

from ovos_skill_agent.brains.local import machine

FOR_SERVING = (
    "PATH",
    "HOME",
    "LANG",
    "IS_OVOS_CONTAINER",
    "OVOS_CONFIG_BASE_FOLDER",
    "LC_",
    "PYTHON",
    "XDG_",
    "LD_",
    "OMP_",
    "GOMP_",
    "GGML_",
    "CUDA_",
    "TMPDIR",
    "OVOS_AGENT_MODELS",
)
FOR_FETCHING = (*FOR_SERVING, "HF_", "SSL_", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")


_SPINS = "1000"
"""How often a thread of llama.cpp looks for the others before it sleeps. OpenMP's own 300,000 burn
the time that a thread on a busy core needs to catch up; with none, each step costs a wake-up."""
_FEW_CORES = 4


def environment(prefixes: tuple[str, ...]) -> dict[str, str]:
    given = {key: value for key, value in os.environ.items() if key.upper().startswith(prefixes)}
    return given if "OMP_WAIT_POLICY" in given else {"GOMP_SPINCOUNT": _SPINS} | given


def be_a_good_guest(pid: int | None = None) -> None:
    """Drop real-time priority and core pinning, in this process or a child. A nice value stays."""
    # Linux keeps both for each thread. Other systems have no such folder, and neither setting.
    with suppress(OSError):
        for thread in [int(task.name) for task in Path(f"/proc/{pid or 'self'}/task").iterdir()]:
            with suppress(OSError):
                if os.sched_getparam(thread).sched_priority:
                    os.sched_setscheduler(thread, os.SCHED_OTHER, os.sched_param(0))
            with suppress(OSError):
                # The kernel leaves out the cores that a container may not have.
                os.sched_setaffinity(thread, range(os.sysconf("SC_NPROCESSORS_CONF")))


def usable_cores() -> int:
    """A quota is rounded down, since llama.cpp's threads all wait for one that is throttled."""
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return max(1, int(min(len(allowed) or os.cpu_count() or 1, machine.cpu_quota())))


def model_threads() -> int:
    """Two threads on one core share its vector units, so a large processor gets one a core."""
    files = (machine.ROOT / "sys/devices/system/cpu").glob("cpu*/topology/thread_siblings_list")
    cores = len({one.read_text() for one in files})
    return min(usable_cores(), max(cores, _FEW_CORES)) if cores else usable_cores()
