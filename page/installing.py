"""Install one of this package's own extras, for an owner who has no terminal."""

import importlib
import logging
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from ovos_skill_agent.brains.local.guest import FOR_FETCHING, be_a_good_guest, environment
from ovos_skill_agent.settings.installed import without_secrets

log = logging.getLogger(__name__)

EXTRAS = {"local": "xllamacpp", "web": "ddgs", "mcp": "mcp"}
"""Each with the module that shows it to be there."""
_SECONDS = 1800
_TOLD_LINES = 6
_USUAL_VERSION = re.compile(r"\d+(\.\d+)*(\.?(a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+[a-z\d.]+)?")


def is_installed(extra: str) -> bool:
    return find_spec(EXTRAS[extra]) is not None


def requirements(extra: str) -> list[str]:
    is_for = rf"""extra == ["']{extra}["']"""  # older builders write the other quote
    listed = (line.partition(";") for line in metadata.requires("ovos-skill-agent") or ())
    return [wanted.strip() for wanted, _, marker in listed if re.search(is_for, marker)]


class Installer:
    """It only adds. Every installed package is held to its version, since OVOS is running on it."""

    def __init__(self) -> None:
        self.running = ""
        """The extra that is being installed."""
        self.failure = "", ""
        """The extra that could not be, and why."""
        self._lock = threading.Lock()

    def begin(self, extra: str, then: Callable[[], None]) -> None:
        def work() -> None:
            try:
                if trouble := self._install(requirements(extra)):
                    self.failure = extra, trouble
                else:
                    importlib.invalidate_caches()
                    then()
            except Exception as error:
                log.exception("The '%s' extra could not be installed", extra)
                self.failure = extra, str(error)
            finally:
                self.running = ""

        with self._lock:
            if not self.running:
                self.running, self.failure = extra, ("", "")
                threading.Thread(target=work, name="agent install", daemon=True).start()

    def _install(self, wanted: list[str]) -> str:
        """Why it failed."""
        if not (command := _installer()):
            return "OVOS's environment has neither pip nor uv."
        with tempfile.NamedTemporaryFile("w", suffix=".txt") as pins:
            pins.write(_held())
            pins.flush()
            with subprocess.Popen(
                [*command, "--only-binary", ":all:", "--constraint", pins.name, *wanted],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
                env=environment((*FOR_FETCHING, "PIP_", "UV_", "REQUESTS_CA")),
            ) as process:
                be_a_good_guest(process.pid)
                try:
                    output, _ = process.communicate(timeout=_SECONDS)
                except subprocess.TimeoutExpired:
                    process.kill()
                    return "It took over half an hour."
        last = "\n".join([line[:300] for line in output.splitlines() if line][-_TOLD_LINES:])
        return without_secrets(last or "It failed.", {}) if process.returncode else ""


def _held() -> str:
    """What a broken install has left behind has no usable name, and would fail every install."""
    pins: dict[str, str] = {}
    for one in metadata.distributions():  # of two copies, the first on the path is in use
        found = one.metadata.json
        name, version = str(found.get("name", "")), str(found.get("version", ""))
        if re.fullmatch(r"[^\W_][\w.-]*", name) and re.fullmatch(r"\S+", version):
            pin = f"=={version}" if _USUAL_VERSION.fullmatch(version) else f"==={version}"
            pins.setdefault(re.sub(r"[-_.]+", "-", name).lower(), pin)
    return "".join(f"{name}{pin}\n" for name, pin in pins.items())


def _installer() -> list[str]:
    if find_spec("pip"):
        return [sys.executable, "-P", "-m", "pip", "install", "--no-input", "--quiet"]
    # OVOS's installer may have made the environment with uv, which leaves pip out.
    uv = shutil.which("uv") or shutil.which("uv", path=Path.home() / ".local" / "bin")
    return [uv, "pip", "install", "--quiet", "--python", sys.executable] if uv else []
