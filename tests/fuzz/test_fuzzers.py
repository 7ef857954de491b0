"""Each fuzzer tries some seeded inputs, so that none rots. Its docstring has a longer run."""

import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.real import require

FUZZERS = sorted(set(Path(__file__).parent.glob("*.py")) - {Path(__file__)})


@pytest.mark.slow
@pytest.mark.alpha
@pytest.mark.parametrize("fuzzer", FUZZERS, ids=lambda path: path.stem)
def test_a_fuzzer_runs_and_finds_nothing(fuzzer, tmp_path):
    require(find_spec("atheris"), "atheris is built only for Linux on x86-64")
    options = ["-seed=1", "-len_control=0", "-max_len=40", "-runs=1500", "-timeout=60"]
    done = subprocess.run(
        [sys.executable, "-P", fuzzer, *options],
        cwd=tmp_path,
        capture_output=True,
        errors="replace",
    )
    assert done.returncode == 0, done.stdout + done.stderr[-4000:]
    assert re.search(r"\bNEW\s+cov: ", done.stderr), "no input reached new code"
