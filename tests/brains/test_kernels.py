"""doctor notices a processor that the installed llama.cpp underuses."""

import platform
import shlex
import subprocess
import sys
from importlib import metadata
from importlib.util import find_spec

import pytest

from ovos_skill_agent.brains.local import processor
from ovos_skill_agent.brains.local.defaults import LARGER
from ovos_skill_agent.cli.doctor.local_model import check_local_model
from support.machine import Machine
from support.real import require

PI_4 = "Features\t: fp asimd evtstrm crc32 cpuid\n"
PI_5 = "Features\t: fp asimd evtstrm aes crc32 atomics fphp asimdhp cpuid asimdrdm asimddp\n"
XEON = "flags\t\t: fpu avx avx2 avx512f avx512_vnni\n"
ARM = "CPU : NEON = 1 | ARM_FMA = 1 | LLAMAFILE = 1 | OPENMP = 1 | REPACK = 1 | "
X86 = "CPU : SSE3 = 1 | AVX = 1 | AVX2 = 1 | F16C = 1 | FMA = 1 | REPACK = 1 | "


@pytest.fixture
def machine(tmp_path, monkeypatch):
    require(find_spec("xllamacpp"), "the 'local' extra is not installed")
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    return Machine(tmp_path, monkeypatch)


@pytest.mark.parametrize(
    ("cores", "build", "level", "named"),
    [
        (PI_5 * 4, ARM, "warn", "DOTPROD"),
        (PI_5 * 4, ARM + "DOTPROD = 1 | ", "", ""),
        (PI_4 * 4, ARM, "", ""),
        (PI_5 + PI_4, ARM, "", ""),
        (XEON, X86, "note", "AVX512_VNNI"),
        (XEON, "CUDA : ARCHS = 860 | " + X86, "", ""),
        (XEON, "", "", ""),
    ],
)
def test_what_the_build_leaves_unused_is_named_with_its_cure(machine, cores, build, level, named):
    machine.write("proc/cpuinfo", cores)
    machine.library(f"def get_system_info(): return {build!r}")
    machine.holds(LARGER)
    found = [one for one in check_local_model("") if one.level != "ok"]
    assert [one.level for one in found] == [level] * bool(level)
    assert all(named in one.text and processor.rebuild_command() in one.fix for one in found)


def test_the_real_library_reports_in_the_form_that_is_read(machine):
    machine.write("proc/cpuinfo", "flags\t: asimddp avx2\n")
    assert len(processor.unused_kernels()) in (1, 2)  # no build is for both kinds of processor


@pytest.mark.parametrize("has_pip", [True, False])
def test_the_command_builds_the_installed_version_into_this_python(machine, monkeypatch, has_pip):
    machine.memory(2)
    monkeypatch.setattr(processor, "find_spec", lambda _: has_pip)
    command = processor.rebuild_command()
    assert subprocess.run(["sh", "-n", "-c", command]).returncode == 0
    words = shlex.split(command)
    assert sys.executable in words and ("uv" in words) != has_pip and "NPROC=1" in words
    assert words[-3:] == ["--no-binary", "xllamacpp", f"xllamacpp=={metadata.version('xllamacpp')}"]
