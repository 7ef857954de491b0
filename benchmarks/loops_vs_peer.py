"""Our native and ReAct loops against ovos-agentic-loop's ReAct, on one scripted server.

    python -m venv peer && peer/bin/pip install --pre ovos-agentic-loop==0.2.5a1 ovos-openai-plugin
    python benchmarks/loops_vs_peer.py --peer-python peer/bin/python

Run it on the alpha channel. Everyone has the math and clock toolboxes, and the server writes the
same four sentences at 20 tokens a second. Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "scripts")]

from harness.homes import private_environment  # noqa: E402
from support.scripted import ScriptedBrain, says  # noqa: E402

QUESTION = "Why do leaves change colour in autumn?"
SENTENCES = [
    "Leaves lose their green as the days grow shorter.",
    "Yellow and orange pigments that were there all summer then show.",
    "Some trees also make red pigments from leftover sugar.",
    "Cool nights and sunny days give the brightest colours.",
]
THOUGHT = "Thought: No tool is needed.\nFINAL_ANSWER: "
TOKENS_A_SECOND = 20
PROMPT_TARGET = 0.25
TIME_TARGET = 0.40
PLUGIN = "ovos-chat-openai-plugin"
OURS = [
    ("ovos-native-toolcall-loop", "openai", True),
    ("ovos-react-loop", "openai", True),
    ("ovos-react-loop", PLUGIN, True),
    # OPM's engines cannot stream while they are offered tools, so this one has no target.
    ("ovos-native-toolcall-loop", PLUGIN, False),
]


def respond(body: dict[str, Any]) -> list[Any]:
    """A word is a token. Whoever asks for the ReAct format gets a short thought first."""
    opening = THOUGHT if "FINAL_ANSWER" in json.dumps(body["messages"]) else ""
    words = re.findall(r"\S+\s*", opening + " ".join(SENTENCES))
    return says(*(step for word in words for step in (1 / TOKENS_A_SECOND, word)))


def prompt_characters(body: dict[str, Any]) -> int:
    tools = len(json.dumps(body["tools"])) if body.get("tools") else 0
    return tools + sum(len(message["content"] or "") for message in body["messages"])


def peer_times(python: str, url: str, rounds: int) -> list[float]:
    worker = [python, str(ROOT / "benchmarks" / "peer_worker.py"), url, "react"]
    done = subprocess.run(worker, input=f"{QUESTION}\n" * rounds, text=True, capture_output=True)
    events = [json.loads(line) for line in done.stdout.splitlines()]
    firsts = [
        event["t"]
        for event in events
        if event["type"] == "sentence" and event["text"].startswith(SENTENCES[0])
    ]
    if len(firsts) != rounds:
        sys.exit(f"The peer did not give the scripted answer:\n{done.stdout}{done.stderr[-2000:]}")
    return firsts


def our_times(loop: str, brain: str, url: str, rounds: int) -> list[float]:
    from ovos_plugin_manager.templates.agents import AgentMessage, MessageRole

    entry = distribution("ovos-skill-agent").entry_points.select(group="opm.agents.chat")[loop]
    toolboxes = ["ovos-math-tools", "ovos-clock-tools"]
    engine = entry.load()(config={"brain": brain, brain: {"api_url": url}, "toolboxes": toolboxes})
    firsts = []
    for _ in range(rounds):
        began = time.perf_counter()
        stream = engine.stream_sentences([AgentMessage(MessageRole.USER, QUESTION)], lang="en-US")
        first = next(stream)
        firsts.append(time.perf_counter() - began)
        if [first, *stream] != SENTENCES:
            sys.exit(f"{loop} did not give the scripted answer")
    engine.shutdown()
    return firsts


def measure(times: Callable[[str, int], list[float]], rounds: int) -> tuple[int, float]:
    """Prompt characters and median seconds to the first sentence, after one question to warm up."""
    with ScriptedBrain(respond=respond) as server:
        seconds = statistics.median(times(server.url, rounds + 1)[1:])
    return sum(map(prompt_characters, server.requests)) // (rounds + 1), seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", required=True)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    peer_size, peer_seconds = measure(partial(peer_times, options.peer_python), options.rounds)
    print("| Loop | Brain | Prompt characters | First sentence | Targets |\n|---|---|---|---|---|")
    print(f"| The peer's ReAct | {PLUGIN} | {peer_size:,} | {peer_seconds:.2f} s | |")
    missed = False
    for loop, brain, has_target in OURS:
        size, seconds = measure(partial(our_times, loop, brain), options.rounds)
        small = "react" not in loop or size / peer_size <= PROMPT_TARGET
        met = small and seconds / peer_seconds <= TIME_TARGET
        missed |= has_target and not met
        verdict = "none" if not has_target else "met" if met else "missed"
        print(
            f"| {loop} | {brain} | {size:,} ({size / peer_size:.0%}) "
            f"| {seconds:.2f} s ({seconds / peer_seconds:.0%}) | {verdict} |"
        )
    return int(missed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(private_environment(Path(home)))
        sys.exit(main())
