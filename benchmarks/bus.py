"""The skill's own delays over a real bus and core, and the memory that it adds to ovos-core.

    python benchmarks/bus.py [--rounds N]

The brain is scripted, so that the figures hold no model's time. Linux only: it reads /proc.
"""

import argparse
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "scripts")]

from harness.client import Frame  # noqa: E402
from harness.ovos import Ovos  # noqa: E402
from support.household import Room  # noqa: E402
from support.ovos import CHANNEL, running_ovos  # noqa: E402
from support.real import eventually  # noqa: E402
from support.scripted import ScriptedBrain, calls, says, text  # noqa: E402

SETTLE_SECONDS = 5


class StampedBrain(ScriptedBrain):
    """Notes when each reply begins; no pause comes before its first sentence."""

    def next_reply(self, body: dict) -> list:
        self.began = time.monotonic()
        return super().next_reply(body)


def resident_mb(ovos: Ovos) -> float:
    status = Path(f"/proc/{ovos.pid()}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) / 1024


def timed_round(ovos: Ovos, brain: StampedBrain, spoken_at: list[float]) -> tuple[float, ...]:
    """Milliseconds to the first sentence, to the closed connection, and sentences after that."""
    go_on = threading.Event()
    brain.script.append(text("A fox set out. It", go_on, " met a crow. They spoke. ", 5.0))
    spoken_at.clear()
    brain.hangups.clear()
    room = Room(ovos, "default")
    room.say("tell me a tale").hears()
    to_speak = eventually(lambda: spoken_at)[0] - brain.began
    stop_sent = time.monotonic()
    room.stop()
    to_close = eventually(lambda: brain.hangups)[0] - stop_sent
    go_on.set()
    time.sleep(0.2)
    return to_speak * 1000, to_close * 1000, len(room.speech())


def bus_round_trip(ovos: Ovos) -> float:
    began = time.monotonic()
    ovos.client.request("benchmark.echo", reply="benchmark.echo")
    return (time.monotonic() - began) * 1000


def spread(values: tuple[float, ...]) -> str:
    return f"median {statistics.median(values):.1f} ms, worst {max(values):.1f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=50)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder, StampedBrain() as brain:
        # Core imports even a blacklisted skill, so an empty module hides ours from it.
        Path(folder, "ovos_skill_agent.py").touch()
        with running_ovos(Path(folder, "bare"), skills=(), env={"PYTHONPATH": folder}) as ovos:
            ovos.client.wait_for("complete_intent_failure", since=ovos.client.say("tell me a tale"))
            time.sleep(SETTLE_SECONDS)
            bare = resident_mb(ovos)
        with running_ovos(Path(folder, "skill"), {"api_url": brain.url}) as ovos:
            spoken_at: list[float] = []

            def stamp(frame: Frame) -> None:
                if frame.is_speech and not frame.data["meta"].get("dialog"):
                    spoken_at.append(time.monotonic())

            ovos.client.listen(stamp)
            time.sleep(SETTLE_SECONDS)
            brain.script += [
                calls("unit_convert", value=2, from_unit="m", to_unit="ft"),
                says("So."),
            ]
            Room(ovos).ask("convert something")
            brain.script.clear()
            results = [timed_round(ovos, brain, spoken_at) for _ in range(rounds)]
            trips = tuple(bus_round_trip(ovos) for _ in range(rounds))
            loaded = resident_mb(ovos)
    to_speak, to_close, late = zip(*results, strict=True)
    print(f"OVOS {CHANNEL} channel, {rounds} rounds")
    print(f"One message through the bus:          {spread(trips)}")
    print(f"First sentence to speak (target 30):  {spread(to_speak)}")
    print(f"Stop to closed request (target 200):  {spread(to_close)}")
    print(f"Sentences after a stop (target 0):    {sum(late)}")
    print(f"Memory added to core (target 60):     {loaded - bare:.1f} MB, on top of {bare:.1f} MB")


if __name__ == "__main__":
    main()
