"""Tools that the model has never seen, from cases of the Berkeley Function Calling Leaderboard.

python benchmarks/unseen_tools.py CASES.jsonl [--every 5] [--choosing-only]

A case has `id`, `question`, `function` and `ground_truth`. The first reply is scored.
"""

import argparse
import json
import re
import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rig import device_bus, local_agent

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.events import Event, Sentence, ToolCalled, ToolResult
from ovos_skill_agent.agent.messages import user
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.agent.tools import Asker, Tool, Toolbox
from ovos_skill_agent.brains import wire
from ovos_skill_agent.brains.protocols import compact, native
from ovos_skill_agent.cli.terminal import only_results, show, tell

Case = Mapping[str, Any]
_TYPES = {"dict": "object", "float": "number", "tuple": "array"}


class Functions(Toolbox):
    id = "unseen"

    def __init__(self, functions: Sequence[Mapping[str, Any]]) -> None:
        self._tools = [
            Tool(
                one["name"],
                one["description"],
                _schema(one["parameters"]),
                lambda *_: "ok",
                acts=False,
            )
            for one in functions
        ]

    def tools(self) -> Sequence[Tool]:
        return self._tools


def _schema(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    return {
        key: _TYPES.get(value, value)
        if key == "type" and isinstance(value, str)
        else _schema(value)
        for key, value in node.items()
    }


def _asked(case: Case) -> str:
    return str(case["question"][0][-1]["content"])


def _plain(value: Any) -> Any:
    """Like the leaderboard, text is compared without case, spaces and some punctuation."""
    return re.sub(r"[ ,./\-_*^]", "", value).lower() if isinstance(value, str) else value


def _equal(given: Any, wanted: Any) -> bool:
    if isinstance(given, dict) and isinstance(wanted, dict):
        return _accepted(given, wanted)
    if isinstance(given, list) and isinstance(wanted, list):
        return len(given) == len(wanted) and all(map(_equal, given, wanted))
    return bool(_plain(given) == _plain(wanted))


def _accepted(given: Mapping[str, Any], accepted: Mapping[str, Any]) -> bool:
    options = {key: one if isinstance(one, list) else [one] for key, one in accepted.items()}
    return given.keys() <= options.keys() and all(
        any(_equal(given[key], one) for one in values) if key in given else "" in values
        for key, values in options.items()
    )


def is_right(case: Case, calls: Sequence[ToolCalled]) -> bool:
    due = [entry for call in case["ground_truth"] for entry in call.items()]
    return len(calls) == len(due) and all(
        any(
            _plain(call.name) == _plain(name) and _accepted(call.arguments, accepted)
            for call in calls
        )
        for name, accepted in due
    )


def _first_reply(run: Run) -> Any:
    reply = yield from run.think([user(run.question)], tools=True, speak=True)
    yield from run.call(reply.calls)


def measure_calls(agent: Agent, cases: Sequence[Case]) -> None:
    """Each case with its own functions only, as on the leaderboard."""
    verdicts: dict[bool, list[bool]] = {True: [], False: []}
    for case in cases:
        own = replace(agent, toolboxes=[Functions(case["function"])], loop=_first_reply)
        events: list[Event] = []
        for event in (run := own.ask(_asked(case))):
            events.append(event)
            if isinstance(event, Sentence):
                run.cancel()  # the grammar admits no call after an answer has begun
        calls = [event for event in events if isinstance(event, ToolCalled)]
        replied = any(isinstance(event, Sentence | ToolResult) for event in events)
        verdicts[bool(case["ground_truth"])].append(right := replied and is_right(case, calls))
        tell(f"{case['id']} {'right' if right else 'wrong'}: {calls or events[0]}")
    for due, label in ((True, "A call is due"), (False, "No call is due")):
        show(f"{label}: {sum(verdicts[due])} of {len(verdicts[due])} right")


def measure_choosing(agent: Agent, cases: Sequence[Case]) -> None:
    cases = [case for case in cases if case["id"].startswith("multiple")]
    functions = {one["name"]: one for case in cases for one in case["function"]}
    agent.warm_toolboxes()
    crowded = replace(
        agent, toolboxes=[*agent.toolboxes, Functions(list(functions.values()))], _catalogs={}
    )
    crowded.tools()
    found, seconds, growth = 0, [], []
    for case in cases:
        run = crowded.ask(_asked(case))
        began = time.perf_counter()
        offered = run.offer.names()
        seconds.append(time.perf_counter() - began)
        found += _plain(next(iter(case["ground_truth"][0]))) in map(_plain, offered)
        usual = _sizes(agent.ask(_asked(case)))
        growth += [size / before for size, before in zip(_sizes(run), usual, strict=True)]
    show(
        f"With {len(functions)} functions loaded, the right one is offered in {found} of "
        f"{len(cases)}"
    )
    show(
        f"Choosing: median {statistics.median(seconds) * 1000:.1f} ms, longest "
        f"{max(seconds) * 1000:.1f} ms"
    )
    show(
        f"The prompt grows by at most {max(growth[0::2]):.2f} (constrained), "
        f"{max(growth[1::2]):.2f} (native)"
    )


def _sizes(run: Run) -> list[int]:
    request = replace(run.agent.request(Asker(), run.offer), messages=[user(run.question)])
    bodies = [wire.request_body(protocol.render(request)) for protocol in (compact, native)]
    return [
        sum(len(one["content"]) for one in body["messages"])
        + len(json.dumps(body.get("tools", "")))
        for body in bodies
    ]


def read_cases(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8-sig").splitlines() if line]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--every", type=int, default=1, help="ask only every nth case")
    parser.add_argument("--choosing-only", action="store_true", help="ask no model")
    options = parser.parse_args()
    cases = read_cases(options.cases)
    with only_results(), device_bus() as bus, local_agent(bus) as agent:
        measure_choosing(agent, cases)
        if not options.choosing_only:
            measure_calls(agent, cases[:: options.every])


if __name__ == "__main__":
    main()
