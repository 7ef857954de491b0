"""Ask a peer, in the peer's own Python: a question a line in, JSON events out.

    PEER_PYTHON benchmarks/peer_worker.py API_URL react|bare [--model NAME] [--key KEY]

`react` is ovos-agentic-loop's ReAct loop with its math and clock toolboxes; `bare` is
ovos-openai-plugin with a one-line system prompt. Each question is a new conversation. It gives
{"type": "sentence", "text", "t"} for each sentence, perhaps {"type": "error", "message", "t"},
and last {"type": "done", "t"}, where `t` is the seconds since the question.
"""

import argparse
import json
import os
import sys
import time
from importlib.metadata import distribution
from typing import Any, TextIO

BRAIN = "ovos-chat-openai-plugin"
BARE_PROMPT = "You are a voice assistant. Answer in one or two short sentences."


def build(mode: str, brain: dict[str, Any]) -> Any:
    if mode == "bare":
        return plugin("ovos-openai-plugin", BRAIN)(config=brain | {"system_prompt": BARE_PROMPT})
    config = {
        "brain": BRAIN,
        BRAIN: brain | {"allow_system_prompts": True},
        "toolboxes": ["ovos-math-tools", "ovos-clock-tools"],
    }
    return plugin("ovos-agentic-loop", "ovos-react-loop")(config=config)


def plugin(package: str, name: str) -> Any:
    """From that very package, since ours claims the same ids."""
    return distribution(package).entry_points.select(group="opm.agents.chat")[name].load()


def ask(engine: Any, question: str, session: str, events: TextIO) -> None:
    from ovos_plugin_manager.templates.agents import AgentMessage, MessageRole

    began = time.perf_counter()

    def report(kind: str, **fields: str) -> None:
        event = {"type": kind, **fields, "t": round(time.perf_counter() - began, 4)}
        print(json.dumps(event), file=events, flush=True)

    try:
        messages = [AgentMessage(MessageRole.USER, question)]
        for sentence in engine.stream_sentences(messages, session_id=session, lang="en-US"):
            if sentence.strip():
                report("sentence", text=sentence.strip())
    except Exception as error:
        report("error", message=f"{type(error).__name__}: {error}")
    report("done")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("api_url")
    parser.add_argument("mode", choices=["react", "bare"])
    parser.add_argument("--model", default="default")
    parser.add_argument("--key", default=os.environ.get("OVOS_AGENT_API_KEY", ""))
    options = parser.parse_args()
    # OVOS logs to standard output, which is kept for the events.
    events = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    brain = {"api_url": options.api_url, "model": options.model, "key": options.key}
    engine = build(options.mode, brain)
    for number, line in enumerate(filter(str.strip, sys.stdin)):
        ask(engine, line.strip(), f"question-{number}", events)


if __name__ == "__main__":
    main()
