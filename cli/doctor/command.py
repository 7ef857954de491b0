"""Run every check, and print each finding as it comes."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain

import click

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.assemble import build_agent
from ovos_skill_agent.cli.doctor.brains import check_brains
from ovos_skill_agent.cli.doctor.finding import Finding, fault, fine, note
from ovos_skill_agent.cli.doctor.fix import fix_pipeline
from ovos_skill_agent.cli.doctor.home import check_home, check_other_home_skills
from ovos_skill_agent.cli.doctor.installation import check_channel, check_plugin_ids
from ovos_skill_agent.cli.doctor.pipeline import check_pipeline
from ovos_skill_agent.cli.doctor.privacy import check_ovos_privacy, check_privacy
from ovos_skill_agent.cli.doctor.settings import check_guidance, check_settings
from ovos_skill_agent.cli.doctor.toolboxes import check_toolboxes
from ovos_skill_agent.cli.options import read_sources
from ovos_skill_agent.cli.session import ovos_config
from ovos_skill_agent.cli.terminal import only_results, show, tell
from ovos_skill_agent.plugins.health import Health
from ovos_skill_agent.plugins.pipeline import installed_stages
from ovos_skill_agent.plugins.status import censor, status_of
from ovos_skill_agent.settings import Settings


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
    safe = censor(settings)  # people paste this report into forums
    faults = 0
    with only_results(), closing(build_agent(settings)) as agent:
        problems = [*loaded.problems, *agent.problems]
        health = Health(settings, agent)
        health.errors = [*loaded.problems, *loaded.denied, *settings.withheld()]
        sections = {
            "OVOS": check_channel(),
            "Settings": check_settings(loaded, problems),
            "Brains": check_brains(health.brains, settings),
            "Toolboxes": check_toolboxes(agent),
            **(
                {"Home": chain(check_home(agent), check_other_home_skills())}
                if settings.home_url
                else {}
            ),
            **({"AGENTS.md": check_guidance(settings)} if settings.agents_md_paths else {}),
            "Plugins": check_plugin_ids(),
            "Intent pipeline": check_pipeline(ovos_config(), settings, installed_stages()),
            "Words that leave the device": chain(
                check_privacy(agent, settings), check_ovos_privacy(ovos_config(), settings)
            ),
            "Status": _check_status(settings, agent, health),
        }
        for title, findings in sections.items():
            show(title)
            for finding in _guarded(findings):
                faults += finding.level == "FAULT"
                show(safe(f"  {finding.level:<6}{finding.text}"))
                if finding.fix:
                    show(safe(f"        Fix: {finding.fix}"))
    show(f"Faults: {faults}")
    for problem in problems:
        tell(safe(f"Error: {problem}"))
    raise SystemExit(2 if problems else 1 if faults else 0)


def _check_status(settings: Settings, agent: Agent, health: Health) -> Iterator[Finding]:
    """The problems that the page and the voice tell of, with what the checks above met with."""
    health.look().join()
    status = status_of(settings, agent, health)
    for problem in status.problems:
        yield fault(f"{problem.key}: {problem.text}", problem.cure or "do as that says")
    if status.stand_in:
        yield note(f"a backup answers for now: {status.stand_in.name}", "mend the first brain")
    if not status.problems:
        yield fine("no problem in the settings, at the servers or in the toolboxes")


def _guarded(findings: Iterable[Finding]) -> Iterator[Finding]:
    """A broken set-up is what doctor is for, so a check that trips must not end the others."""
    try:
        yield from findings
    except Exception as error:
        yield fault(
            f"this check could not finish: {type(error).__name__}: {error}",
            "mend the other faults first; if it stays, report it",
        )
