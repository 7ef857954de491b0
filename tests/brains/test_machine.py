"""Which model a machine gets, and what is said when it cannot run one."""

import logging
import os
import platform
import subprocess
import sys
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest

from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.brains.local.defaults import LARGER, SMALLER
from ovos_skill_agent.brains.local.files import check_memory, ensure_model, find_model, model_name
from ovos_skill_agent.brains.local.guest import (
    FOR_SERVING,
    environment,
    model_threads,
    usable_cores,
)
from ovos_skill_agent.brains.local.machine import Lacking
from ovos_skill_agent.brains.local.process import ModelProcess
from ovos_skill_agent.cli.doctor.local_model import check_local_model
from support.command import ovos_agent
from support.machine import GIB, Machine
from support.real import eventually

DIES = "import os, resource, signal\nresource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
DIES += "open(__file__ + '.runs', 'a').write('x')\nos.kill(os.getpid(), signal.SIGILL)\n"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return Machine(tmp_path, monkeypatch)


@contextmanager
def process_that_is_down(spec=""):
    process = ModelProcess.acquire(spec)
    try:
        eventually(lambda: process.state is BrainState.DOWN, 120)
        yield process
    finally:
        process.release()


@pytest.mark.parametrize(
    ("reported", "model"), [(3.7, SMALLER), (4.9, SMALLER), (5.4, LARGER), (7.6, LARGER)]
)
def test_the_default_follows_the_memory_and_not_the_swap(machine, reported, model):
    machine.memory(reported, swap=8)
    assert model_name("") == model.name


@pytest.mark.parametrize(
    ("group", "file"),
    [
        ("0::/", "memory.max"),
        ("0::/user.slice/ovos.service", "user.slice/memory.max"),
        ("4:memory:/docker/1f2e", "memory/memory.limit_in_bytes"),
    ],
)
def test_a_container_s_limit_counts(machine, group, file):
    machine.write("proc/self/cgroup", f"9:name=systemd:/\n{group}\n")
    machine.write(f"sys/fs/cgroup/{file}", "max\n")
    assert model_name("") == LARGER.name
    machine.write(f"sys/fs/cgroup/{file}", f"{4 * GIB}\n")
    assert model_name("") == SMALLER.name


def test_a_device_keeps_the_smaller_model_until_its_owner_fetches_the_larger(machine):
    machine.holds(SMALLER, "model.gguf.1f2e.part")
    assert model_name("") == LARGER.name
    kept = machine.holds(SMALLER)
    assert ensure_model("") == kept
    [told] = [finding for finding in check_local_model("") if finding.level == "note"]
    assert LARGER.name in told.fix
    assert {finding.level for finding in check_local_model(SMALLER.name)} == {"ok"}
    assert machine.holds(LARGER) == find_model("")


@pytest.mark.parametrize("model", [SMALLER, LARGER])
def test_either_name_may_be_given_in_any_case(machine, monkeypatch, model):
    machine.holds(SMALLER), machine.holds(LARGER)
    assert find_model(f" {model.name.upper()} ") == find_model(model.name.lower()) == model.path
    monkeypatch.setenv("OVOS_AGENT_DEFAULT_MODEL", model.name)
    assert find_model("") == model.path


def test_a_model_that_can_never_fit_is_not_downloaded(machine):
    machine.memory(2)
    with pytest.raises(SettingsError, match=f"needs 2.40 GB .* 2.15 GB.*{SMALLER.name}"):
        ensure_model(LARGER.name)
    assert not machine.models.exists()


def test_a_model_is_not_loaded_into_memory_that_is_taken(machine):
    machine.memory(4, free=1)
    machine.holds(SMALLER)
    with process_that_is_down() as process:
        assert "needs 1.90 GB of memory, and 1.07 GB is free" in process.problem
    machine.memory(4, free=1, swap=1)
    check_memory("")


@pytest.mark.parametrize("group", ["user.slice/ovos.service", "user.slice"])
@pytest.mark.parametrize(
    ("limit", "used", "fits"),
    [("max", 0, True), (GIB, 0, True), (0, 0, False), (GIB, GIB // 2, False)],
)
def test_only_swap_that_the_process_may_use_counts(machine, group, limit, used, fits):
    machine.memory(2, free=1, swap=4)
    machine.holds(SMALLER)
    machine.write("proc/self/cgroup", "0::/user.slice/ovos.service\n")
    machine.write(f"sys/fs/cgroup/{group}/memory.swap.max", f"{limit}\n")
    machine.write(f"sys/fs/cgroup/{group}/memory.swap.current", f"{used}\n")
    with nullcontext() if fits else pytest.raises(Lacking, match=r"needs 1\.90 GB of memory"):
        check_memory("")
    with nullcontext() if limit else pytest.raises(Lacking, match=r"allows 2\.15 GB"):
        check_memory(LARGER.name)


@pytest.mark.parametrize(("total", "fits"), [(2, False), (4, True)])
def test_zram_makes_room_by_squeezing_the_others_and_holds_no_model(machine, total, fits):
    machine.memory(total, free=1, swap=4)
    machine.holds(SMALLER)
    table = f"Filename Type Size Used Priority\n/dev/zram0 partition {4 * GIB // 1024} 0 100\n"
    machine.write("proc/swaps", table)
    for name in (SMALLER.name, LARGER.name):
        with nullcontext() if fits else pytest.raises(Lacking):
            check_memory(name)


def test_a_container_s_file_cache_is_free_memory(machine):
    machine.holds(SMALLER)
    machine.write("proc/self/cgroup", "0::/\n")
    machine.write("sys/fs/cgroup/memory.max", str(3 * GIB))
    machine.write("sys/fs/cgroup/memory.current", str(2 * GIB))
    with pytest.raises(Lacking, match=r"1\.07 GB is free"):
        check_memory("")
    machine.write("sys/fs/cgroup/memory.stat", f"anon {GIB}\ninactive_file {GIB}\n")
    check_memory("")


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu.max": "250000 100000"}, 2),
        ({"cpu.max": "50000 100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "150000", "cpu/cpu.cfs_period_us": "50000"}, 3),
    ],
)
def test_the_threads_follow_the_cpu_quota(machine, monkeypatch, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)))
    machine.write("proc/self/cgroup", "1:cpu,cpuacct:/\n0::/\n")
    for name, text in files.items():
        machine.write(f"sys/fs/cgroup/{name}", text)
    assert usable_cores() == cores


@pytest.mark.parametrize(("cores", "each", "threads"), [(4, 1, 4), (2, 2, 4), (8, 2, 8), (6, 1, 6)])
def test_a_large_processor_gets_one_thread_a_core(machine, monkeypatch, cores, each, threads):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(cores * each)))
    for cpu in range(cores * each):
        siblings = ",".join(map(str, range(cpu % cores, cores * each, cores)))
        machine.write(f"sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list", siblings)
    assert model_threads() == threads


@pytest.mark.parametrize(
    ("given", "spins"),
    [({}, "1000"), ({"GOMP_SPINCOUNT": "5"}, "5"), ({"OMP_WAIT_POLICY": "active"}, None)],
)
def test_the_threads_spin_briefly_unless_the_owner_says_otherwise(monkeypatch, given, spins):
    monkeypatch.setattr(os, "environ", given)
    assert environment(FOR_SERVING).get("GOMP_SPINCOUNT") == spins


def test_without_avx2_nothing_is_downloaded_and_the_log_says_so_once(machine, monkeypatch, caplog):
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    machine.write("proc/cpuinfo", "flags\t: fpu sse4_2 avx\n")
    for spec in ("", SMALLER.name):
        with process_that_is_down(spec):
            pass
    [told] = [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]
    assert "AVX2" in told and "api_url" in told
    with pytest.raises(SettingsError, match="AVX2"):
        ensure_model("")
    [finding] = check_local_model("")
    assert finding.level == "FAULT" and "AVX2" in finding.text and "api_url" in finding.fix
    assert not machine.models.exists()


def test_a_build_made_on_the_device_needs_no_avx2(machine, monkeypatch):
    machine.write("proc/cpuinfo", "flags\t: fpu sse4_2\n")
    wheel = machine.write("built/xllamacpp-1.dist-info/WHEEL", "Tag: cp311-cp311-linux_x86_64\n")
    monkeypatch.syspath_prepend(wheel.parents[1])
    machine.holds(LARGER)
    assert {finding.level for finding in check_local_model("")} == {"ok"}


@pytest.mark.parametrize("has_model", [False, True])
def test_a_library_that_dies_of_an_illegal_instruction_is_run_once(machine, caplog, has_model):
    machine.library(DIES)
    if has_model:
        machine.holds(LARGER)
    for _ in range(2):
        with process_that_is_down() as process:
            eventually(lambda: not process._thread.is_alive())
    assert (machine.folder / "site/xllamacpp.py.runs").read_text() == "x"
    assert caplog.text.count("SIGILL") == 1
    assert machine.models.exists() == has_model


@pytest.mark.slow
def test_doctor_names_an_illegal_instruction_that_comes_only_with_the_model(machine):
    machine.library(f"def CommonParams():\n    exec({DIES!r})\n")
    model = machine.write("tiny.gguf", "GGUF")
    done = ovos_agent("doctor", "--set", "brain=local", "--set", f"local_model={model}")
    assert done.returncode == 1
    assert "SIGILL" in done.stdout and "build xllamacpp" in done.stdout


def test_every_thread_of_the_child_drops_real_time_and_pinning_but_stays_nice(machine):
    machine.library("print('loading', flush=True)\nimport time\ntime.sleep(600)\n")
    program = (
        "import os, threading\n"
        "from contextlib import suppress\n"
        "from ovos_skill_agent.brains.local.child import main\n"
        "os.nice(3)\n"
        "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
        "with suppress(PermissionError):\n"
        "    os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))\n"
        "threading.Thread(target=threading.Event().wait, daemon=True).start()\n"
        "main('serve', 'any.gguf')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-P", "-c", program], **pipes) as child:
        print("key", file=child.stdin, flush=True)
        assert child.stdout.readline() == "loading\n"
        threads = [int(task.name) for task in Path(f"/proc/{child.pid}/task").iterdir()]
        assert len(threads) >= 3
        for thread in threads:
            assert os.sched_getscheduler(thread) == os.SCHED_OTHER
            assert os.sched_getaffinity(thread) >= os.sched_getaffinity(0)
            assert os.getpriority(os.PRIO_PROCESS, thread) == min(os.nice(0) + 3, 19)
