"""What a turn with the local model costs: cold, idle, with a core busy, and among speakers.

python benchmarks/turns.py [--model NAME] [--against CHECKOUT] [PART...]

CHECKOUT is another version of the project, which is timed after this one in the same run. Each
starts with no saved prompts. GOMP_SPINCOUNT sets how long the model's threads spin.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from ovos_skill_agent import Agent, Asker, Conversation, Settings, build_agent
from ovos_skill_agent.agent.events import Sentence
from ovos_skill_agent.places import models_dir

LANDS = ("Kenya", "Nepal", "Chile", "Ghana", "Latvia", "Cuba")
FACTS = [f"what is the capital of {land}" for land in LANDS]
PROBLEMS = [
    "A baker made 84 rolls and sold 37 before noon. How many rolls are left?",
    "Mia has 12 more stamps than Raj. Raj has 45 stamps. How many stamps does Mia have?",
    "Each shelf holds 18 books and there are 7 shelves. How many books fit on them?",
    "A bus had some riders. 9 got off and 23 were left. How many were there at first?",
    "96 chairs stand in 8 equal rows, and 5 are broken. How many chairs are in each row?",
]
SPEAKERS = [Asker(session="hall", remote=True), Asker(session="den", units="imperial"), Asker()]
PAUSE_SECONDS = 1
PARTS = ("facts", "problems", "commands", "speakers", "busy")


def first_sentence(
    agent: Agent, question: str, talk: Conversation | None = None, asker: Asker | None = None
) -> float:
    began = time.monotonic()
    events = [(time.monotonic(), event) for event in agent.ask(question, talk, asker)]
    if not (said := [at for at, event in events if isinstance(event, Sentence)]):
        sys.exit(f"No answer: {events}")
    return said[0] - began


def median(agent: Agent, questions: Iterable[str]) -> float:
    seconds = []
    for question in questions:
        time.sleep(PAUSE_SECONDS)
        seconds.append(first_sentence(agent, question))
    return statistics.median(seconds)


def measure(model: str, parts: list[str]) -> Iterator[tuple[str, float]]:
    began = time.monotonic()
    with closing(build_agent(Settings(brain="local", local_model=model, timeout=900))) as agent:
        agent.start()
        first_sentence(agent, "what is the capital of Peru")
        yield "The first start", time.monotonic() - began
        if "facts" in parts:
            yield "A fact", median(agent, FACTS)
        if "problems" in parts:
            yield "The first word problem", first_sentence(agent, PROBLEMS[0].replace("84", "52"))
            yield "A word problem", median(agent, PROBLEMS)
        if "commands" in parts:
            talk = Conversation()
            for number in range(12, 22):
                first_sentence(agent, f"remember that locker {number} is empty", talk)
            yield "A fact after ten commands", first_sentence(agent, FACTS[0], talk)
        if "speakers" in parts:
            talks = {asker: Conversation() for asker in SPEAKERS}
            turns = zip(FACTS, SPEAKERS * 2, strict=True)
            seconds = [first_sentence(agent, one, talks[who], who) for one, who in turns]
            yield "A fact after another speaker, at worst", max(seconds)
        if "busy" in parts:
            with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as hog:
                try:
                    yield "A fact with one core busy", median(agent, FACTS[:3])
                finally:
                    hog.kill()


def run_in(checkout: Path, arguments: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        models = Path(folder, "models")
        models.mkdir()
        for model in models_dir().glob("*--*"):
            (models / model.name).symlink_to(model)
        Path(folder, "ovos_skill_agent").symlink_to(checkout.resolve())
        own = {"PYTHONPATH": folder, "XDG_DATA_HOME": folder, "OVOS_AGENT_MODELS": str(models)}
        command = [sys.executable, "-P", __file__, "--here", *arguments]
        return json.loads(subprocess.check_output(command, env=os.environ | own))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS), default=PARTS)
    parser.add_argument("--model", default="")
    parser.add_argument("--against", type=Path)
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    if options.here:
        print(json.dumps(dict(measure(options.model, options.parts))))
        return
    arguments = [f"--model={options.model}", *options.parts]
    ours = run_in(Path(__file__).parents[1], arguments)
    other = run_in(options.against, arguments) if options.against else {}
    for name, seconds in ours.items():
        against = f", {seconds / other[name]:.2f} of {other[name]:.2f} s" if other else ""
        print(f"{name}: {seconds:.2f} s{against}")


if __name__ == "__main__":
    main()
