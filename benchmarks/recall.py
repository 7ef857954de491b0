"""Time a recall among 10,000 memories: python benchmarks/recall.py [--memories N]

The target is 20 ms. Memories are stored through the tool, so filling takes a while.
"""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

from ovos_skill_agent.agent.tools import Host, ToolContext
from ovos_skill_agent.toolboxes.memory import MemoryTools

TARGET_MS = 20
THINGS = [
    "key",
    "charger",
    "ticket",
    "ladder",
    "receipt",
    "torch",
    "glove",
    "stamp",
    "drill",
    "map",
]
PLACES = ["attic", "shed", "drawer", "cellar", "garage", "hall", "wardrobe", "van"]
QUESTIONS = {
    "one memory matches": "Where did I put {owner}'s {thing}s?",
    "a tenth match": "Where is the {thing}?",
    "all match in part": "Where is the spare {thing} for the boat?",
    "none matches": "When is the dentist appointment?",
    "the latest": "What do you remember?",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=200)
    options = parser.parse_args()
    chance = random.Random(1)
    items = [(f"owner{number}", chance.choice(THINGS)) for number in range(options.memories)]
    context = ToolContext()
    # Each write waits for the disk, which would take minutes. Reads come from the cache either way.
    in_memory = "/dev/shm" if Path("/dev/shm").is_dir() else None
    with tempfile.TemporaryDirectory(dir=in_memory) as folder:
        tools = MemoryTools({}, Host(Path(folder)))
        for owner, thing in items:
            tools.remember(f"{owner}'s spare {thing} is in the {chance.choice(PLACES)}", context)
        print(f"{tools.store.count()} memories; target {TARGET_MS} ms")
        print(f"{'question':20} {'median ms':>9} {'95% ms':>7} {'95%/target':>10} {'right one':>9}")
        for kind, question in QUESTIONS.items():
            times, hits = [], 0
            for owner, thing in chance.choices(items, k=options.rounds):
                start = time.perf_counter()
                found = tools.recall(context, question.format(owner=owner, thing=thing))
                times.append((time.perf_counter() - start) * 1000)
                hits += any(text.startswith(f"{owner}'s") for text in found.memories[:1])
            median, high = statistics.median(times), statistics.quantiles(times, n=20)[-1]
            right = f"{hits}/{options.rounds}" if "{owner}" in question else "-"
            print(f"{kind:20} {median:9.1f} {high:7.1f} {high / TARGET_MS:10.2f} {right:>9}")


if __name__ == "__main__":
    main()
