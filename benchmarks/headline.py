"""This agent, the bare model and, if wanted, ovos-agentic-loop, on one model server in one run.

python benchmarks/headline.py [QUESTIONS.jsonl] [--model NAME] [--peer-python PYTHON]

PYTHON is that of an environment with ovos-agentic-loop 0.2.5a1 and ovos-openai-plugin.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from relay import Relay
from rig import device_bus, local_agent, peak_megabytes

from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.events import Usage
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.brains.local.process import ModelProcess
from ovos_skill_agent.cli.question_file import BUNDLED, TrialQuestion, read_question_file
from ovos_skill_agent.cli.scoring import is_right
from ovos_skill_agent.cli.session import device_date, wait_for_brain
from ovos_skill_agent.cli.terminal import only_results, show, tell
from ovos_skill_agent.cli.trial import Result, attempt, summarize

OURS, BARE, PEER = "ovos-skill-agent", "The bare model", "ovos-agentic-loop"
WARM_UP = "Good morning."


def ask_peer(
    python: str, mode: str, relay: Relay, questions: Sequence[TrialQuestion]
) -> list[Result]:
    """The first question is not counted: it has the server read the peer's instructions."""
    command = [python, str(Path(__file__).with_name("peer_worker.py")), relay.url, mode]
    results = []
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as worker:
        assert worker.stdin and worker.stdout
        for question in [None, *questions]:
            relay.read = relay.written = 0
            print(question.say if question else WARM_UP, file=worker.stdin, flush=True)
            said = []
            while (event := json.loads(worker.stdout.readline()))["type"] != "done":
                said += [event] if event["type"] == "sentence" else []
            if question:
                answer = " ".join(sentence["text"] for sentence in said)
                right = is_right(question, answer, device_date())
                usage = Usage(1, relay.read, 0, relay.written)
                seconds = said[0]["t"] if said else None
                results.append(
                    logged(mode, Result(question, answer, right, seconds, (), "", usage))
                )
    return results


def logged(who: str, result: Result) -> Result:
    verdict = "right" if result.right else "wrong"
    tell(f"{who} {result.question.id} {verdict} {result.seconds or 0:.2f} s: {result.answer:.100}")
    return result


def report(runs: dict[str, list[Result]], memory: dict[str, int]) -> None:
    show("| | Right | Median | 95th percentile | Tokens read | Tokens written | Model's process |")
    show("|---|---|---|---|---|---|---|")
    for name, results in runs.items():
        summary = summarize(results)
        read = statistics.median(result.usage.tokens_read for result in results)
        written = statistics.median(result.usage.tokens_written for result in results)
        show(
            f"| {name} | {summary['right']} of {summary['total']} | "
            f"{summary['median_seconds']:.2f} s "
            f"| {summary['p95_seconds']:.2f} s | {read:g} | {written:g} | {memory[name]} MB |"
        )
    median = {name: summarize(results)["median_seconds"] for name, results in runs.items()}
    show(f"\nMedian against the bare model: {median[OURS] / median[BARE]:.2f}")
    if PEER in median:
        show(f"Median against the peer: {median[OURS] / median[PEER]:.3f}")
    show(f"First question against the median: {(runs[OURS][0].seconds or 0) / median[OURS]:.2f}")
    show(f"By kind: {summarize(runs[OURS])['kinds']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", nargs="?", type=Path, default=BUNDLED)
    parser.add_argument("--peer-python")
    parser.add_argument("--model", default="")
    parser.add_argument("--peer-sample", type=int, default=7, help="questions put to the slow peer")
    options = parser.parse_args()
    questions = read_question_file(options.questions)
    sample = questions[:: max(len(questions) // options.peer_sample, 1)][: options.peer_sample]
    runs: dict[str, list[Result]] = dict.fromkeys([OURS, BARE], [])
    memory = {}
    with only_results(), device_bus() as bus, local_agent(bus, local_model=options.model) as agent:
        server = ModelProcess.acquire(options.model)
        while server.state is BrainState.LOADING:
            time.sleep(0.1)
        # The bare model goes first, while the cache is empty: a fuller one would slow it down.
        runs[BARE] = ask_peer(
            sys.executable, "bare", Relay(server.address, server.key, 2), questions
        )
        memory[BARE] = peak_megabytes(server.pid)
        wait_for_brain(agent, Asker())
        runs[OURS] = [
            logged("ours", attempt(agent, one, Asker(), device_date())) for one in questions
        ]
        memory[OURS] = peak_megabytes(server.pid)
        if options.peer_python:
            relay = Relay(server.address, server.key, 2)
            runs[PEER] = ask_peer(options.peer_python, "react", relay, sample)
            memory[PEER] = peak_megabytes(server.pid)
        server.release()
        report(runs, memory)


if __name__ == "__main__":
    main()
