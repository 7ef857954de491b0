"""Where a turn's time goes, from the utterance on a real bus to its first sentence there.

    python benchmarks/timeline.py [--rounds N] [--messages]

Core has the installer's pipeline. The brain is scripted and counts as small, so the embedder is
real, and the figures are all that a listener waits for beside the model.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "scripts")]

from harness.client import Frame  # noqa: E402
from harness.ovos import SKILL_ID, Ovos  # noqa: E402
from ovos_skill_agent.places import models_dir  # noqa: E402
from support.household import Room, status  # noqa: E402
from support.installer import PIPELINE  # noqa: E402
from support.ovos import CHANNEL, QUICK_ENGINE, running_ovos  # noqa: E402
from support.real import eventually  # noqa: E402
from support.scripted import ScriptedBrain, says  # noqa: E402

QUESTIONS = {
    "A fact, by the fallback": "what is the longest river in {land}",
    "A fact, asked by name": "ask the agent what the longest river in {land} is",
    "A sum that code reads": "what is {number} times 14",
    "A memory, by our stage": "remember that the key to the {land} box is in drawer {number}",
}
LANDS = ("Kenya", "Nepal", "Chile", "Ghana", "Latvia", "Cuba", "Peru", "Laos")
# model2vec would download a model.
STAGES = [one.replace("padatious", QUICK_ENGINE) for one in PIPELINE if "m2v" not in one]

HANDED_OVER = f"ovos.skills.fallback.{SKILL_ID}.request"

Stamps = list[tuple[float, Frame]]


def timed(ovos: Ovos, stamps: Stamps, text: str) -> list[tuple[float, Frame]]:
    """Each message of a turn up to its first sentence, with its milliseconds."""
    time.sleep(0.5)
    stamps.clear()
    began = time.monotonic()
    Room(ovos, "default").ask(text)
    spoken = next(at for at, frame in stamps if frame.is_speech)
    return [((at - began) * 1000, frame) for at, frame in list(stamps) if at <= spoken]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=len(LANDS))
    parser.add_argument("--messages", action="store_true", help="print the last round's")
    options = parser.parse_args()
    stamps: Stamps = []
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedBrain(respond=lambda body: says("It is a long one.")) as brain,
        running_ovos(
            Path(folder),
            {"api_url": brain.url, "model_size": "small"},
            engine=QUICK_ENGINE,
            config={"intents": {"pipeline": STAGES}},
            env={"OVOS_AGENT_MODELS": str(models_dir())},
        ) as ovos,
    ):
        ovos.client.listen(lambda frame: stamps.append((time.monotonic(), frame)))
        eventually(lambda: status(ovos)["state"] == "ready", 300)
        Room(ovos, "default").ask("why is the sea salty")
        print(f"OVOS {CHANNEL} channel, medians of {options.rounds} rounds, in ms")
        for title, question in QUESTIONS.items():
            texts = (
                question.format(land=LANDS[count % len(LANDS)], number=21 + count)
                for count in range(options.rounds)
            )
            turns = [timed(ovos, stamps, one) for one in texts]
            handed = statistics.median(
                next(at for at, one in turn if one.msg_type == HANDED_OVER) for turn in turns
            )
            whole = statistics.median(turn[-1][0] for turn in turns)
            print(f"{title:<26}{whole:6.0f} in all, {handed:6.0f} until core hands it over")
            for at, frame in turns[-1] if options.messages else ():
                print(f"{at:10.0f}  {frame.msg_type}")


if __name__ == "__main__":
    main()
