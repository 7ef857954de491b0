"""What a start, a restart, a change and a follow-up cost with the local model, in one run.

python benchmarks/startup.py [--model NAME]
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rig import device_bus, local_agent, peak_megabytes

from ovos_skill_agent import Agent, Conversation
from ovos_skill_agent.agent.events import Sentence
from ovos_skill_agent.brains.local import prompt_cache
from ovos_skill_agent.brains.local.files import ensure_model_with_progress
from ovos_skill_agent.brains.local.process import ModelProcess
from ovos_skill_agent.cli.terminal import only_results, show

FIRST = "what is the capital of Peru"
QUESTIONS = [
    *(f"what is the capital of {land}" for land in ("Kenya", "Nepal", "Chile", "Ghana", "Latvia")),
    *(f"how many yards is {number} meters" for number in (12, 57, 83, 140, 215)),
]
PLAYBACK_CHARS_PER_SECOND = 14
PAUSE_SECONDS = 2.5
"""The user speaks the next question, and speech-to-text writes it."""
SKILL = "---\nname: knots\ndescription: Explain how to tie a knot.\n---\nExplain it briefly."


def first_sentence(agent: Agent, question: str, conversation: Conversation | None = None) -> float:
    """Returns once a listener would be ready to go on."""
    began = time.monotonic()
    events = [(time.monotonic(), event) for event in agent.ask(question, conversation)]
    said = [(at, event.text) for at, event in events if isinstance(event, Sentence)]
    if not said:
        sys.exit(f"No answer: {events}")
    time.sleep(sum(len(text) for _, text in said) / PLAYBACK_CHARS_PER_SECOND + PAUSE_SECONDS)
    return said[0][0] - began


def start(stack: ExitStack, bus: Any, **settings: Any) -> tuple[Agent, float]:
    """The agent, and the seconds to its first answer."""
    began = time.monotonic()
    agent = stack.enter_context(local_agent(bus, timeout=600, **settings))
    agent.start()
    return agent, time.monotonic() - began + first_sentence(agent, FIRST)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="")
    name = parser.parse_args().model
    model = ensure_model_with_progress(name)
    for file in prompt_cache.folder().glob(f"{prompt_cache.digest(str(model))}.*"):
        file.unlink()
    with only_results(), device_bus() as bus, tempfile.TemporaryDirectory() as folder:
        with ExitStack() as stack:
            _, cold = start(stack, bus, local_model=name)
        show(f"A cold start: {cold:.1f} s")
        with ExitStack() as stack:
            agent, seconds = start(stack, bus, local_model=name)
            show(f"A restart: {seconds:.1f} s, {seconds / cold:.2f} of that")
            lone = [first_sentence(agent, question) for question in QUESTIONS]
            conversation = Conversation()
            first_sentence(agent, FIRST, conversation)
            later = [first_sentence(agent, question, conversation) for question in QUESTIONS]
            ratios = [after / alone for after, alone in zip(later, lone, strict=True)]
            usual, worst = statistics.median(ratios), max(ratios)
            show(f"A follow-up: {usual:.2f} of the same question alone, at worst {worst:.2f}")
            Path(folder, "SKILL.md").write_text(SKILL)
            server = {
                "command": sys.executable,
                "args": [str(Path(__file__).with_name("home_server.py"))],
            }
            changed: dict[str, Any] = {"local_model": name}
            for label, change in {
                "system_prompt": {"system_prompt": "Your name is Robin. Be cheerful."},
                "A new SKILL.md": {"skill_md_paths": [folder]},
                "A new MCP server": {"mcp_servers": {"home": server}},
            }.items():
                changed |= change
                _, seconds = start(stack, bus, **changed)
                show(f"{label}: {seconds:.1f} s, {seconds / cold:.2f} of a cold start")
            process = ModelProcess.acquire(name)
            stack.callback(process.release)
            peaks = [peak_megabytes(pid) for pid in (process.pid, os.getpid())]
            show(f"Peak memory of the model and of the agent, in MB: {peaks}")
        size = sum(
            one.stat().st_size
            for one in prompt_cache.folder().glob(f"{prompt_cache.digest(str(model))}.*")
        )
        show(f"The saved instructions: {size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
