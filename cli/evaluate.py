"""`eval`: score the configured brain on a question file."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from ovos_skill_agent.cli.options import BadInput, json_option, lang_option, settings_options
from ovos_skill_agent.cli.question_file import BUNDLED, QuestionFileError, read_question_file
from ovos_skill_agent.cli.session import device_date, open_agent
from ovos_skill_agent.cli.terminal import show, show_json, tell
from ovos_skill_agent.cli.trial import Result, attempt, summarize


@click.command("eval")
@click.argument("file", type=click.Path(path_type=Path), default=BUNDLED)
@json_option
@lang_option
@settings_options
def evaluate(file: Path, as_json: bool) -> None:
    """Score the brain on the questions in FILE, or on 60 everyday ones. No tool may act."""
    try:
        questions = read_question_file(file)
    except QuestionFileError as error:
        raise BadInput(str(error)) from None
    results: list[Result] = []
    with open_agent(with_brain=True) as (agent, asker):
        if agent.brain is None:
            raise click.ClickException(agent.why_no_brain)
        for number, question in enumerate(questions, 1):
            results.append(attempt(agent, question, asker, device_date()))
            verdict = "right" if results[-1].right else "wrong"
            tell(f"{number}/{len(questions)} {verdict}: {question.say}")
    if as_json:
        records = [_record(result) for result in results]
        misses = [result.question.id for result in results if not result.right]
        show_json(summarize(results) | {"misses": misses, "results": records})
    else:
        _report(results)
    raise SystemExit(1 if all(result.error for result in results) else 0)


def _record(result: Result) -> dict[str, Any]:
    fields = asdict(result)
    del fields["question"]
    return result.question.model_dump(exclude_none=True) | fields


def _report(results: list[Result]) -> None:
    for result in results:
        if not result.right:
            show(f"Missed {result.question.id}: {result.question.say}")
            show(f"  expected {result.question.expected}; got: {result.error or result.answer}")
    summary = summarize(results)
    for kind, tally in summary["kinds"].items():
        show(f"{kind}: {tally['right']} of {tally['total']}")
    show(f"Right: {summary['right']} of {summary['total']}")
    if summary["median_seconds"] is not None:
        median, slow = summary["median_seconds"], summary["p95_seconds"]
        show(f"To the first sentence: median {median:.2f} s, 95th percentile {slow:.2f} s")
