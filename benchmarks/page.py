"""What the agent's page costs a real ovos-core, with 10,000 memories and 500 plans.

python benchmarks/page.py
"""

import os
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path

import httpx2
from rig import peak_megabytes  # which also puts the harness on the path

from harness.homes import private_environment
from harness.ovos import SKILL_ID, Ovos
from ovos_skill_agent import Asker, Settings, build_agent
from ovos_skill_agent.cli.terminal import only_results, show
from ovos_skill_agent.page.addresses import any_free_port
from ovos_skill_agent.places import data_dir
from ovos_skill_agent.settings.toolboxes import FILES
from ovos_skill_agent.toolboxes.later.store import PlanStore
from ovos_skill_agent.toolboxes.memory.store import MemoryStore

MEMORIES, PLANS, SLOW_BROWSERS = 10_000, 500, 40
PATHS = ["/", "/setup", "/setup/all", "/talk", "/history", "/memories", "/memories?q=shelf+77"]
PATHS += ["/memories/export", "/plans"]


def fill() -> None:
    facts = (
        f"box number {at} of the move is on shelf {at % 300} in the cellar"
        for at in range(MEMORIES)
    )
    with MemoryStore(data_dir()).database.transaction(write=True) as db:
        db.executemany(
            "INSERT INTO memories (text, lang, created, terms, topic)"
            " VALUES (?1, 'en-US', '2026-01-01T12:00:00+00:00', ?1, ?1)",
            ([fact] for fact in facts),
        )
        db.execute("INSERT INTO search (search) VALUES ('rebuild')")
    plan = {"when": "in 3 days", "tool": "write_file", "arguments": {"path": "a", "content": "b"}}
    with closing(build_agent(Settings(brain="none", toolboxes={FILES: True}))) as agent:
        agent.call("plan", plan, Asker(), lambda _: True)
    store = PlanStore(data_dir())
    (first,) = store.plans()
    for _ in range(PLANS - 1):
        store.add(first.schedule, first.call, first.created)


def megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def median_ms(work, times: int) -> float:
    spans = []
    for _ in range(times):
        began = time.perf_counter()
        work()
        spans.append(time.perf_counter() - began)
    return 1000 * statistics.median(spans)


def measure(ovos: Ovos, port: int, stack: ExitStack) -> None:
    def turn() -> None:
        since = ovos.client.say("agent what can you do", "default")
        ovos.client.wait_for(f"{SKILL_ID}.turn.done", "default", since)

    median_ms(turn, 50)
    alone, before = median_ms(turn, 50), megabytes(ovos.pid())
    peak_before = peak_megabytes(ovos.pid())
    link = subprocess.check_output(
        [Path(sys.executable).with_name("ovos-agent"), "page"], text=True
    )
    browser = stack.enter_context(httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=60))
    browser.get(link.strip())
    for path in PATHS:
        took = median_ms(lambda path=path: browser.get(path).raise_for_status(), 9)
        show(f"{path:24} {took:5.0f} ms  {megabytes(ovos.pid()) - before:+5.1f} MB")
    show(
        f"Core had {before:.0f} MB. Its peak rose by {peak_megabytes(ovos.pid()) - peak_before} MB"
    )

    for _ in range(SLOW_BROWSERS):
        slow = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
        slow.sendall(b"GET / HTTP/1.1\r\nHost: local")
    over = threading.Event()

    def watch() -> None:
        while not over.wait(0.25):
            browser.get("/talk")

    (watcher := threading.Thread(target=watch)).start()
    beside = median_ms(turn, 50)
    over.set()
    watcher.join()
    crowd = f"{SLOW_BROWSERS} stalled browsers and a live one"
    show(f"A turn: {alone:.0f} ms; beside {crowd}: {beside / alone:.2f} times that")


def main() -> None:
    with only_results(), ExitStack() as stack:
        home, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), any_free_port()
        os.environ.update(private_environment(home))
        fill()
        settings = {"brain": "none", "page_host": "127.0.0.1", "page_port": port}
        measure(stack.enter_context(Ovos(home, settings)), port, stack)


if __name__ == "__main__":
    main()
