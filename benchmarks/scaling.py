"""What ten times the input costs, just below each limit.

    python benchmarks/scaling.py [--rounds N]

The figures are CPU time, the least of several rounds, and include the scripted brain's share.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "scripts")]

from harness.homes import private_environment  # noqa: E402
from ovos_skill_agent import tool  # noqa: E402
from ovos_skill_agent.agent import limits  # noqa: E402
from ovos_skill_agent.agent.history import Conversation  # noqa: E402
from ovos_skill_agent.agent.messages import assistant, user  # noqa: E402
from support.bench import bench, said  # noqa: E402
from support.scripted import Finish, call_delta, calls, says  # noqa: E402

Work = Iterator[Callable[[], object]]
PROSE = "The fox met a crow by the old mill, and they spoke of cheese. "


def filled(pattern: str, size: int) -> str:
    return (pattern * (size // len(pattern) + 1))[:size]


def chunks(text: str) -> list[str]:
    return [text[at : at + 20] for at in range(0, len(text), 20)]


@contextmanager
def turn(*script: list, question: str = "go", earlier: list | None = None) -> Work:
    def rows(count: int = 0, note: str = "") -> list[dict]:
        return [{"row": number} for number in range(count)]

    tools = [tool(rows, description="Some rows.", acts=False)]
    with bench(says("Ready."), *script, tools=tools) as (agent, brain):
        list(agent.ask("warm up"))
        yield lambda: said(agent.ask(question, Conversation(earlier)))[0]
        assert not brain.script


@contextmanager
def rooms(count: int, together: bool) -> Work:
    from support.house import House  # OVOS reads its folders when it is imported

    def work() -> None:
        sessions = [f"room {number}" for number in range(count)]
        for session in sessions:
            house.say("who wrote Emma", session)
            if not together:
                house.rooms.turn(session).wait()
        house.brain.gate.set()
        for session in sessions:
            house.rooms.turn(session).wait()

    house = House()
    if together:
        house.brain.gate.clear()
        house.brain.poll_seconds = 60  # or its waiting turns would add their own CPU time
    yield work
    assert house.outcomes(count) == ["answered"] * count


def reply(pattern: str, size: int) -> AbstractContextManager:
    return turn(says(*chunks(filled(pattern, size))))


def reasoning(size: int) -> AbstractContextManager:
    return turn(says("<think>", *chunks(filled(PROSE, size)), "</think>So."))


def arguments(size: int) -> AbstractContextManager:
    first, *rest = chunks(f'{{"note": "{filled(PROSE, size)}"}}')
    more = [{"tool_calls": [{"index": 0, "function": {"arguments": part}}]} for part in rest]
    return turn([call_delta("rows", first), *more, Finish("tool_calls")], says("So."))


def history(turns: int) -> AbstractContextManager:
    return turn(says("So."), earlier=[user(PROSE * 6), assistant(PROSE * 6)] * turns)


LONG_REPLY = limits.REPLY_CHARS - 2000
CASES: dict[str, tuple[int, Callable[[int], AbstractContextManager]]] = {
    "Turns at once": (limits.TURNS_AT_ONCE // 10 * 10, partial(rooms, together=True)),
    "Sessions": (limits.SESSIONS, partial(rooms, together=False)),
    "Turns of history": (limits.HISTORY_TURNS, history),
    "Characters of a question": (
        limits.QUESTION_CHARS,
        lambda size: turn(says("So."), question=filled(PROSE, size)),
    ),
    "Characters of a reply, prose": (LONG_REPLY, partial(reply, PROSE)),
    "Characters of a reply, one word": (LONG_REPLY, partial(reply, "a")),
    "Characters of a reply, Markdown": (LONG_REPLY, partial(reply, "- **a** [b](c) `d` 1.5\n")),
    "Characters of reasoning": (limits.REASONING_CHARS - 10_000, reasoning),
    "Characters of a call's arguments": (LONG_REPLY, arguments),
    "Rows of a tool's result": (100_000, lambda size: turn(calls("rows", count=size), says("So."))),
}


def milliseconds(case: AbstractContextManager) -> float:
    with case as work:
        began = time.process_time()
        work()
        return (time.process_time() - began) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=5)
    rounds = range(parser.parse_args().rounds)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(private_environment(Path(home)))
        print(f"{'':34}{'size':>8}{'a tenth, ms':>13}{'all, ms':>10}{'ratio':>7}")
        for name, (size, case) in CASES.items():
            small, large = (min(milliseconds(case(n)) for _ in rounds) for n in (size // 10, size))
            print(f"{name:34}{size:8}{small:13.1f}{large:10.1f}{large / small:7.1f}", flush=True)


if __name__ == "__main__":
    main()
