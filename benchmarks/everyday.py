"""The agent and the same model bare, on everyday requests, in one run.

python benchmarks/everyday.py [QUESTIONS.jsonl] [--model NAME] [--only agent|bare] [--log FILE]

Each request is a new conversation. The memory starts empty, and there is no device, home or web.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from peer_worker import BARE_PROMPT

from ovos_skill_agent.agent.brain import BrainState, Text
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import SettingsError, TurnError
from ovos_skill_agent.agent.messages import Message, assistant, system, user
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.assemble import build_agent, build_brain
from ovos_skill_agent.brains.backend import Backend, Prompt
from ovos_skill_agent.brains.local.files import ensure_model_with_progress, model_name
from ovos_skill_agent.cli.evaluate import report
from ovos_skill_agent.cli.question_file import (
    EVERYDAY,
    QuestionFileError,
    TrialQuestion,
    as_everyday,
    of_kinds,
    read_question_file,
)
from ovos_skill_agent.cli.session import device_date, wait_for_brain
from ovos_skill_agent.cli.terminal import only_results, show, tell
from ovos_skill_agent.cli.trial import Result, attempt, summarize
from ovos_skill_agent.cli.verdicts import TrialReply
from ovos_skill_agent.settings import Settings
from ovos_skill_agent.speech.sentences import SentenceStream

WARM_UP = "Good morning."
REPLY_TOKENS = 400


def ask_agent(settings: Settings, questions: Sequence[TrialQuestion]) -> Iterator[Result]:
    with closing(build_agent(settings)) as agent:
        if agent.problems:
            sys.exit("\n".join(map(str, agent.problems)))
        wait_for_brain(agent, Asker())
        if agent.state is BrainState.DOWN:
            sys.exit("The agent's brain is down.")
        for question in questions:
            yield attempt(agent, question, Asker(), device_date())


def ask_bare(settings: Settings, questions: Sequence[TrialQuestion]) -> Iterator[Result]:
    """The first question is not counted: it waits for the model to load."""
    key, spec = next(iter(settings.brains()))
    brain = build_brain(spec, settings, key)
    assert brain
    with closing(brain):
        complete(brain.backend, [user(WARM_UP)], Asker.lang)
        for question in questions:
            lang, messages, result = question.lang or Asker.lang, [], Result(question)
            try:
                for utterance in (*question.before, question.say):
                    messages.append(user(utterance))
                    answer, result.seconds = complete(brain.backend, messages, lang)
                    messages.append(assistant(answer))
            except TurnError as error:
                answer, result.seconds, result.error = "", None, str(error)
            result.score(TrialReply(answer, failed=bool(result.error)), device_date(), lang)
            yield result


def complete(backend: Backend, messages: list[Message], lang: str) -> tuple[str, float | None]:
    """The reply as the model wrote it, and the seconds to the end of its first sentence."""
    prompt = Prompt([system(BARE_PROMPT), *messages], max_tokens=REPLY_TOKENS, temperature=0)
    sentences, answer, seconds = SentenceStream(lang), "", None
    asked = time.monotonic()
    for output in backend.complete(prompt, Cancellation()):
        if isinstance(output, Text):
            answer += output.text
            if seconds is None and sentences.feed(output.text):
                seconds = time.monotonic() - asked
    return answer.strip(), seconds or (time.monotonic() - asked if answer.strip() else None)


def compare(runs: dict[str, list[Result]]) -> None:
    summaries = {who: summarize(results) for who, results in runs.items()}
    show("\n| | Right | Declined | Wrong | Hedged facts | Median to the first sentence |")
    show("|---|---|---|---|---|---|")
    for who, summary in summaries.items():
        median = summary["median_seconds"]
        show(
            f"| {who} | {summary['right']} of {summary['total']} | {summary['declined']} "
            f"| {summary['wrong']} | {summary['hedged']} "
            f"| {'none' if median is None else f'{median:.2f} s'} |"
        )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", nargs="?", type=Path, default=EVERYDAY)
    parser.add_argument("--model", default="", help="as local_model, or the server's name for it")
    parser.add_argument("--api-url", help="a server in place of the local model")
    parser.add_argument("--only", choices=["agent", "bare"])
    parser.add_argument("--kind", action="append", default=[], help="may be repeated")
    parser.add_argument("--log", type=Path, help="gets a JSON line for each reply, as it comes")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    questions = as_everyday(of_kinds(read_question_file(options.questions), options.kind))
    if options.api_url:
        settings = Settings(api_url=options.api_url, model=options.model)
    else:
        settings = Settings(brain="local", local_model=model_name(options.model))
        ensure_model_with_progress(settings.local_model)
    runs: dict[str, list[Result]] = {}
    with only_results(), ExitStack() as stack:
        os.environ["XDG_DATA_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        log = options.log and stack.enter_context(options.log.open("w", encoding="utf-8"))
        for who, ask in {"bare": ask_bare, "agent": ask_agent}.items():
            if options.only not in (None, who):
                continue
            for result in ask(settings, questions):
                runs.setdefault(who, []).append(result)
                tell(f"{who} {result.question.id} {result.verdict}: {result.answer:.100}")
                if log:
                    row = json.dumps({"who": who} | result.record(), ensure_ascii=False)
                    print(row, file=log, flush=True)
            show(f"\n{who}: {options.api_url or settings.local_model}")
            report(runs[who])
        compare(runs)


if __name__ == "__main__":
    try:
        main()
    except (QuestionFileError, SettingsError, TurnError, OSError) as problem:
        sys.exit(str(problem))
