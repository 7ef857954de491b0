"""The agent as it runs on a device: default toolboxes, the local model, a real OVOS beside it."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scripts"))

from harness.homes import private_environment  # noqa: E402
from harness.ovos import Ovos  # noqa: E402
from ovos_skill_agent.agent.agent import Agent  # noqa: E402
from ovos_skill_agent.assemble import build_agent  # noqa: E402
from ovos_skill_agent.brains.local.files import ensure_model_with_progress  # noqa: E402
from ovos_skill_agent.settings import Settings  # noqa: E402

SKILLS = ("ovos-skill-alerts.openvoiceos", "ovos-skill-date-time.openvoiceos")


@contextmanager
def device_bus() -> Iterator[Any]:
    """The bus of a private OVOS with two real skills, so that the device's tool is offered too."""
    ensure_model_with_progress("")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(private_environment(Path(home)))
        with Ovos(Path(home), skills=SKILLS) as ovos:
            from ovos_bus_client import MessageBusClient
            from ovos_utils.log import LOG

            LOG.set_level("ERROR")
            with closing(MessageBusClient("127.0.0.1", ovos.port)) as bus:
                bus.run_in_thread()
                bus.connected_event.wait(30)
                yield bus


@contextmanager
def local_agent(bus: Any, **settings: Any) -> Iterator[Agent]:
    with closing(build_agent(Settings(brain="local", **settings), bus)) as agent:
        if agent.problems:
            sys.exit("\n".join(map(str, agent.problems)))
        yield agent


def peak_megabytes(pid: int) -> int:
    status = dict(
        line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines()
    )
    return round(int(status["VmHWM"].split()[0]) * 1024 / 1e6)
