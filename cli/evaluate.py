"""`eval`: score the configured brain on a question file."""

from collections.abc import Sequence
from pathlib import Path

import click

from ovos_skill_agent.cli.options import BadInput, json_option
from ovos_skill_agent.cli.question_file import BUNDLED, EVERYDAY, of_kinds, read_question_file
from ovos_skill_agent.cli.session import device_date, open_agent
from ovos_skill_agent.cli.terminal import show, show_json, tell
from ovos_skill_agent.cli.trial import Result, attempt, summarize


@click.command("eval")
@click.argument("file", type=click.Path(path_type=Path), required=False)
@click.option("--basic", is_flag=True, help="Ask the 60 tidy sums, units, dates and facts.")
@click.option("--kind", "kinds", metavar="KIND", multiple=True, help="Ask only this kind.")
@json_option
def evaluate(file: Path | None, basic: bool, kinds: tuple[str, ...], as_json: bool) -> None:
    """Score the brain on the questions in FILE, or on 105 everyday ones. No tool may act."""
    if file and basic:
        raise BadInput("give either FILE or --basic")
    questions = of_kinds(read_question_file(file or (BUNDLED if basic else EVERYDAY)), kinds)
    results: list[Result] = []
    with open_agent(with_brain=True) as (agent, asker):
        if agent.brain is None:
            raise click.ClickException(agent.why_no_brain)
        for number, question in enumerate(questions, 1):
            results.append(attempt(agent, question, asker, device_date()))
            tell(f"{number}/{len(questions)} {results[-1].verdict}: {question.say}")
    if as_json:
        records = [result.record() for result in results]
        misses = [result.question.id for result in results if not result.right]
        show_json(summarize(results) | {"misses": misses, "results": records})
    else:
        report(results)
    raise SystemExit(1 if all(result.error for result in results) else 0)


def report(results: Sequence[Result]) -> None:
    for verdict in ("declined", "wrong"):
        if missed := [result for result in results if result.verdict == verdict]:
            show(f"{verdict.title()} replies")
        for result in missed:
            show(f"Missed {result.question.id}: {result.question.say}")
            show(f"  expected {result.question.expected}; got: {result.error or result.answer}")
            if result.fault:
                show(f"  wrong for {result.fault}")
    summary = summarize(results)
    for kind, tally in summary["verdicts"].items():
        show(
            f"{kind}: {tally['right']} of {sum(tally.values())} right, "
            f"{tally['declined']} declined, {tally['wrong']} wrong"
        )
    show(f"Right: {summary['right']} of {summary['total']}")
    show(f"Declined: {summary['declined']}")
    show(f"Wrong: {summary['wrong']}")
    if facts := summary["verdicts"].get("facts"):
        show(f"Hedged: {summary['hedged']} of the {facts['right']} right facts")
    if summary["median_seconds"] is not None:
        median, slow = summary["median_seconds"], summary["p95_seconds"]
        show(f"To the first sentence: median {median:.2f} s, 95th percentile {slow:.2f} s")
