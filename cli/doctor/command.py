"""Run every check, and print each finding as it comes."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain

import click

from ovos_skill_agent.assemble import build_agent
from ovos_skill_agent.cli.doctor.brains import check_brains
from ovos_skill_agent.cli.doctor.finding import Finding, fault
from ovos_skill_agent.cli.doctor.fix import fix_pipeline
from ovos_skill_agent.cli.doctor.guidance import check_guidance
from ovos_skill_agent.cli.doctor.home import check_home
from ovos_skill_agent.cli.doctor.installation import check_channel, check_plugin_ids
from ovos_skill_agent.cli.doctor.pipeline import check_pipeline, installed_stages
from ovos_skill_agent.cli.doctor.privacy import check_ovos_privacy, check_privacy
from ovos_skill_agent.cli.doctor.settings import check_settings
from ovos_skill_agent.cli.doctor.toolboxes import check_toolboxes
from ovos_skill_agent.cli.options import read_sources
from ovos_skill_agent.cli.session import ovos_config
from ovos_skill_agent.cli.terminal import only_results, show, tell
from ovos_skill_agent.settings.installed import without_secrets


@click.command()
@click.option("--fix", is_flag=True, help="Only offer to add the stages that mycroft.conf lacks.")
def doctor(fix: bool) -> None:
    """Check the set-up and say how to mend it. Asks each brain one sum; downloads nothing."""
    logging.disable()  # the findings say the same, with the fix
    loaded = read_sources()
    settings = loaded.settings
    if fix:
        with only_results():
            fix_pipeline(ovos_config(), settings, installed_stages())
        return
    secrets = settings.secrets()  # people paste this report into forums
    faults = 0
    with only_results(), closing(build_agent(settings)) as agent:
        problems = [*loaded.problems, *agent.problems]
        sections = {
            "OVOS": check_channel(),
            "Settings": check_settings(loaded, problems),
            "Brains": check_brains(agent, settings),
            "Toolboxes": check_toolboxes(agent),
            **({"Home": check_home(agent, settings)} if settings.home_url else {}),
            **({"AGENTS.md": check_guidance(settings)} if settings.agents_md_paths else {}),
            "Plugins": check_plugin_ids(),
            "Intent pipeline": check_pipeline(ovos_config(), settings, installed_stages()),
            "Words that leave the device": chain(
                check_privacy(agent, settings), check_ovos_privacy(ovos_config(), settings)
            ),
        }
        for title, findings in sections.items():
            show(title)
            for finding in _guarded(findings):
                faults += finding.level == "FAULT"
                show(without_secrets(f"  {finding.level:<6}{finding.text}", secrets))
                if finding.fix:
                    show(without_secrets(f"        Fix: {finding.fix}", secrets))
    show(f"Faults: {faults}")
    for problem in problems:
        tell(without_secrets(f"Error: {problem}", secrets))
    raise SystemExit(2 if problems else 1 if faults else 0)


def _guarded(findings: Iterable[Finding]) -> Iterator[Finding]:
    """A broken set-up is what doctor is for, so a check that trips must not end the others."""
    try:
        yield from findings
    except Exception as error:
        yield fault(
            f"this check could not finish: {type(error).__name__}: {error}",
            "mend the other faults first; if it stays, report it",
        )
