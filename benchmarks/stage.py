"""What the skill's pipeline stage costs the other skills, over a real bus and core.

    python benchmarks/stage.py [--rounds N]

Another skill is asked the time in turns with the stage and without. The agent has 200 memories.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "scripts")]

from harness.ovos import SKILL_ID, Ovos, pipeline  # noqa: E402
from ovos_skill_agent.toolboxes.memory.store import MemoryStore  # noqa: E402
from support.installer import STAGE_OFF  # noqa: E402
from support.neighbour import NEIGHBOUR, TIME  # noqa: E402
from support.ovos import CHANNEL, QUICK_ENGINE, running_ovos  # noqa: E402
from support.scripted import ScriptedBrain  # noqa: E402

WITH = pipeline(QUICK_ENGINE)
WITHOUT = [*WITH, STAGE_OFF]
MEMORIES = 200
UNCOUNTED = 5


def to_speech(ovos: Ovos, stages: list[str]) -> float:
    time.sleep(0.1)
    began = time.monotonic()
    since = ovos.client.say("what time is it", "study", pipeline=stages)
    assert ovos.client.wait_speech("study", since=since) == [TIME]
    return (time.monotonic() - began) * 1000


def compare(title: str, ovos: Ovos, rounds: int) -> None:
    pairs = [(to_speech(ovos, WITHOUT), to_speech(ovos, WITH)) for _ in range(UNCOUNTED + rounds)]
    bare, staged = map(statistics.median, zip(*pairs[UNCOUNTED:], strict=True))
    print(f"{title:<15}{bare:6.1f} ms without, {staged:6.1f} ms with: {staged / bare:.2f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=40)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder, ScriptedBrain() as brain:
        store = MemoryStore(Path(folder, "data", "mycroft", "filesystem", "skills", SKILL_ID))
        for number in range(MEMORIES):
            store.add(f"the time of lesson {number} is half past four", "en-US")
        settings = {"api_url": brain.url, "trusted_sessions": ["study"]}
        with running_ovos(
            Path(folder), settings, extra_skills=NEIGHBOUR, engine=QUICK_ENGINE
        ) as ovos:
            print(f"OVOS {CHANNEL} channel, medians of {rounds} rounds, from utterance to speech")
            compare("Skill running:", ovos, rounds)
            ovos.client.request("skillmanager.deactivate", {"skill": SKILL_ID})
            compare("Skill absent:", ovos, rounds)


if __name__ == "__main__":
    main()
