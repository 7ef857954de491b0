"""What the router takes requests for, with no service connected. It needs the embedder alone.

python benchmarks/routing.py REQUESTS.jsonl [--every N] [--first K] [--log FILE]

A line is {"text", "label"}, with the labels of HWU64. A request is *refused* if the agent could
have served it and says that it needs a service, or that it is not meant. It is *guessed at* if it
needs a service and goes to the model or another tool. Labels for replies to a dialogue are skipped.
"""

import argparse
import json
import os
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from ovos_skill_agent import Settings, build_agent
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.route import CARE, NEEDS, By, Route

SERVED = "served"
RIGHT = {
    "alarm": "alerts", "audio": "volume media", "calendar": "calendar alerts", "cooking": SERVED,
    "datetime": SERVED, "email": "messages", "general_joke": SERVED, "iot": "home",
    "lists": "lists", "music": "media", "news": "news sports", "play": "media",
    "qa_currency": "markets", "qa_definition": SERVED, "qa_factoid": SERVED, "qa_maths": SERVED,
    "qa_stock": "markets", "recommendation": "nearby", "recommendation_movies": f"nearby {SERVED}",
    "social": "messages", "takeaway": "orders nearby", "transport": "traffic orders",
    "weather": "weather",
}  # fmt: skip
"""By a label or its first part, the services that it may be said to need."""


def taken_for(route: Route) -> str:
    if route.by is By.care or route.kind.startswith(CARE):
        return "care"
    if route.reply and route.kind.startswith(NEEDS) and route.is_kept:
        return route.kind.removeprefix(NEEDS)
    return "not meant" if route.reply and not route.is_kept else SERVED


def verdict(taken: str, right: list[str]) -> str:
    if taken in right:
        return "right"
    if SERVED in right:
        return "refused"
    return {SERVED: "guessed at", "not meant": "not meant"}.get(taken, "another service")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("requests", type=Path)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--log", type=argparse.FileType("w"))
    given = parser.parse_args()
    lines = given.requests.read_text(encoding="utf-8").splitlines()[given.first :: given.every]
    verdicts: Counter[str] = Counter()
    confused: dict[str, Counter[str]] = defaultdict(Counter)
    settings = Settings(api_url="http://127.0.0.1:9/v1", model_size="small")  # it is never asked
    with (
        tempfile.TemporaryDirectory() as os.environ["XDG_DATA_HOME"],
        closing(build_agent(settings)) as agent,
    ):
        assert agent.understanding, 'the embedder needs: pip install "ovos-skill-agent[local]"'
        agent.understanding.on_demand = True
        agent.understanding.begin(agent.toolboxes)
        agent.understanding.wait(Cancellation(), patience=600)
        for row in map(json.loads, lines):
            label = row["label"] if row["label"] in RIGHT else row["label"].partition("_")[0]
            if label not in RIGHT:
                continue
            taken = taken_for(route := agent.route(row["text"]))
            verdicts[found := verdict(taken, RIGHT[label].split())] += 1
            confused[label]["right" if found == "right" else taken] += 1
            if given.log:
                print(json.dumps({**row, "verdict": found, "kind": route.kind}), file=given.log)
    print("| Label | Right | Taken for |\n|---|---|---|")
    for label, counts in sorted(confused.items()):
        wrong = [f"{one} {count}" for one, count in counts.most_common() if one != "right"]
        print(f"| {label} | {counts['right']} of {counts.total()} | {', '.join(wrong[:3])} |")
    print(f"{verdicts.total()} requests:", ", ".join(f"{n} {v}" for v, n in verdicts.most_common()))


if __name__ == "__main__":
    main()
