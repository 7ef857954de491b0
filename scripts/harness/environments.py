"""Virtual environments under .venv/, each built from files in requirements/."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from harness.console import Bar, Problem, tell
from harness.process import Tethered

ROOT = Path(__file__).resolve().parents[2]
VENVS = ROOT / ".venv"


def ensure(
    name: str,
    *further: str,
    create: Sequence[str] = (sys.executable, "-m", "venv"),
    options: Sequence[str] = (),
) -> Path:
    """The bin/ folder of an environment that holds requirements/<name>.txt and `further` ones."""
    folder = VENVS / name
    stamp = folder / "complete"
    files = [f"requirements/{each}.txt" for each in (name, *further)]
    wanted = _fingerprint(files)
    with locked(VENVS / "setup.lock", "another set-up in this checkout"):
        if stamp.exists() and stamp.read_text() == wanted and (folder / "bin/python").exists():
            return folder / "bin"
        # Always from nothing, since an interrupted pip leaves packages that only look installed.
        stamp.unlink(missing_ok=True)
        bar = Bar(f"Setting up .venv/{name}")
        bar.show(0)
        shutil.rmtree(folder, ignore_errors=True)
        _run([*create, folder], bar)
        install = [folder / "bin/python", "-m", "pip", "install", "--no-input", "--no-compile"]
        _run([*install, *options, *(f"--requirement={file}" for file in files)], bar)
        stamp.write_text(wanted)
        bar.show(1)
    return folder / "bin"


def ensure_home_assistant() -> Path | None:
    """Its Python, which is newer than ours. None where there is no way to get that."""
    if shutil.which("micromamba"):
        create = ["micromamba", "create", "--yes", "--quiet", "--override-channels"]
        create += ["--channel=conda-forge", "python=3.14", "pip", "--prefix"]
    elif shutil.which("python3.14"):
        create = ["python3.14", "-m", "venv"]
    else:
        tell("No micromamba or python3.14: the tests with Home Assistant will be skipped.")
        return None
    return ensure("home-assistant", create=create) / "python"


@contextmanager
def locked(path: Path, holder: str) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            tell(f"Waiting for {holder} to end")
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _fingerprint(files: Sequence[str]) -> str:
    """A moved checkout or another Python spoils an environment as surely as a changed pin."""
    digest = hashlib.sha256(repr((str(ROOT), sys.version, files)).encode())
    metadata = ROOT / "setup.py", ROOT / "settings" / "toolboxes.py"
    for path in [*metadata, *sorted((ROOT / "requirements").rglob("*.txt"))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _run(command: Sequence[str | Path], bar: Bar) -> None:
    output: list[str] = []
    packages = 0
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
    with Tethered(command, cwd=ROOT, env=env, **pipes) as child:
        for line in child.process.stdout:
            output.append(line)
            if line.startswith("Collecting "):
                # pip does not know the total beforehand, so each package closes part of the gap.
                packages += 1
                bar.show(0.75 * (1 - 0.975**packages), line.split()[1])
            elif line.startswith("Installing collected"):
                bar.show(0.8, f"installing {packages} packages")
        if child.process.wait():
            shown = " ".join(map(str, command))
            raise Problem(f"{''.join(output[-30:])}\nThe set-up failed at: {shown}")
