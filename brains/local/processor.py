"""Tell whether the installed build of llama.cpp can run on this processor, and makes use of it."""

import platform
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from importlib import metadata
from importlib.util import find_spec

from ovos_skill_agent.brains.local import machine
from ovos_skill_agent.brains.local.guest import (
    FOR_SERVING,
    be_a_good_guest,
    environment,
    usable_cores,
)

WAY_OUT = (
    "set api_url to a server, or build xllamacpp from its source on this device; "
    "in a virtual machine, choose the CPU type 'host'"
)
_NO_AVX2 = "this processor lacks AVX2, which the local model's xllamacpp wheel needs"
_ILLEGAL = "this processor lacks an instruction that the local model's xllamacpp uses (SIGILL)"
_KERNELS = {
    "asimddp": "DOTPROD",
    "i8mm": "MATMUL_INT8",
    "avx2": "AVX2",
    "avx_vnni": "AVX_VNNI",
    "avx512_vnni": "AVX512_VNNI",
}
"""Linux's names for what multiplies quantised weights, each with llama.cpp's."""
# A build for the machine that it runs on is xllamacpp's default. These two parts are optional and
# unused here; they would need Rust, and clones of two more repositories.
_PLAIN_BUILD = "-DLLAMA_LLGUIDANCE=OFF -DLLAMA_BUILD_BORINGSSL=OFF"
_BYTES_A_COMPILER = 2_000_000_000


class UnfitProcessor(Exception):
    """Trying again will not help."""


def check_processor(*, by_trial: bool) -> None:
    """A trial starts the library in a process of its own, which is worth it before a download."""
    if _lacks_avx2() and _is_published_wheel():
        raise UnfitProcessor(_NO_AVX2)
    if by_trial:
        _build_report()


def unused_kernels() -> list[str]:
    """What this processor has and the installed build was compiled without. Starts a process."""
    flags = _flags()
    offered = [name for flag, name in _KERNELS.items() if flag in flags]
    report = _build_report() if offered else ""
    built = set(re.findall(r"(\w+) = 1", report))
    # Where a graphics card does the work, or the library said nothing, there is nothing to gain.
    is_on_the_cpu = re.findall(r"(\w+) :", report) == ["CPU"]
    return [name for name in offered if name not in built] if is_on_the_cpu else []


def rebuild_command() -> str:
    """For Debian and Raspberry Pi OS: the installed version, compiled for this processor."""
    python = shlex.quote(sys.executable)
    # ovos-installer makes its environment with uv, which leaves pip out.
    pip = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    jobs = max(1, min(usable_cores(), machine.total_memory() // _BYTES_A_COMPILER))
    return (
        "sudo apt install build-essential cmake python3-dev && "
        f"CMAKE_ARGS='{_PLAIN_BUILD}' NPROC={jobs} {pip} --force-reinstall --no-deps "
        f"--no-cache-dir --no-binary xllamacpp xllamacpp=={metadata.version('xllamacpp')}"
    )


def _build_report() -> str:
    """As `CPU : NEON = 1 | ARM_FMA = 1 |`. llama.cpp fixes it when it is compiled."""
    with subprocess.Popen(
        [sys.executable, "-P", "-c", "import xllamacpp; print(xllamacpp.get_system_info())"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment(FOR_SERVING),
        text=True,
        errors="replace",
    ) as trial:
        be_a_good_guest(trial.pid)
        report, _ = trial.communicate()
    check_exit_status(trial.returncode)
    return report


def check_exit_status(status: int) -> None:
    if status == -signal.SIGILL:
        raise UnfitProcessor(_ILLEGAL)


def _lacks_avx2() -> bool:
    flags = _flags() if platform.machine() == "x86_64" else set()
    return bool(flags) and "avx2" not in flags


def _flags() -> set[str]:
    """Those that every core has."""
    with suppress(OSError):
        text = (machine.ROOT / "proc/cpuinfo").read_text()
        if cores := re.findall(r"^(?:flags|Features)\s*:(.*)", text, re.MULTILINE):
            return set.intersection(*(set(core.split()) for core in cores))
    return set()


def _is_published_wheel() -> bool:
    """One that was built on the device is tagged plain `linux`, and suits its processor."""
    with suppress(metadata.PackageNotFoundError):
        return "-linux_" not in (metadata.distribution("xllamacpp").read_text("WHEEL") or "")
    return False
