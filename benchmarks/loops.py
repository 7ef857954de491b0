"""Every loop on the local model, on the same 20 questions. Prints a Markdown table.

python benchmarks/loops.py [--loops ovos-react-loop,ovos-critic-loop] [--limit 2] [--keys KEY=N]
"""

import argparse
import sys
from contextlib import closing
from dataclasses import replace

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.assemble import build_agent
from ovos_skill_agent.brains.local.files import ensure_model_with_progress
from ovos_skill_agent.cli.question_file import BUNDLED, TrialQuestion, read_question_file
from ovos_skill_agent.cli.session import device_date, wait_for_brain
from ovos_skill_agent.cli.terminal import only_results, show, tell
from ovos_skill_agent.cli.trial import attempt, summarize
from ovos_skill_agent.loops import LOOPS, build_loop
from ovos_skill_agent.settings import Settings


def measure(
    agent: Agent, loop_id: str, keys: dict[str, str], questions: list[TrialQuestion]
) -> str:
    agent = replace(agent, loop=build_loop(loop_id, keys))
    results = []
    for question in questions:
        results.append(result := attempt(agent, question, Asker(), device_date()))
        verdict = "right" if result.right else "wrong"
        tell(f"{loop_id} {question.id} {verdict}: {result.error or result.answer}")
    summary = summarize(results)
    calls = sum(result.usage.requests for result in results) / len(results)
    median = "none" if summary["median_seconds"] is None else f"{summary['median_seconds']:.1f} s"
    return f"| `{loop_id}` | {summary['right']} of {len(results)} | {calls:.1f} | {median} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loops", nargs="+", default=list(LOOPS), help="loop ids; default: all")
    parser.add_argument("--limit", type=int, default=20, help="ask only so many questions")
    parser.add_argument("--keys", nargs="+", default=[], help="KEY=NUMBER, for loops that take it")
    options = parser.parse_args()
    keys = dict(pair.partition("=")[::2] for pair in options.keys)
    loop_ids = ",".join(options.loops).split(",")
    if set(loop_ids) - set(LOOPS) or options.limit < 1:
        parser.error(f"--limit is at least 1, and the loops are: {', '.join(LOOPS)}")
    questions = read_question_file(BUNDLED)[::3][: options.limit]
    with only_results(), closing(build_agent(Settings(brain="local"))) as agent:
        if agent.problems:
            sys.exit("\n".join(map(str, agent.problems)))
        ensure_model_with_progress("")
        wait_for_brain(agent, Asker())
        show("| Loop | Right | Model calls a question | Median to the first sentence |")
        show("|---|---|---|---|")
        for loop_id in loop_ids:
            show(measure(agent, loop_id, keys, questions))


if __name__ == "__main__":
    main()
