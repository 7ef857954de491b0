"""What Home Assistant exposes, and which other skill talks to it."""

from collections.abc import Iterator
from importlib.metadata import entry_points

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.cli.doctor.finding import Finding, fine, note, warning
from ovos_skill_agent.plugins.diagnosis import exposure, linked_home
from ovos_skill_agent.plugins.neighbours import is_home_skill


def check_home(agent: Agent) -> Iterator[Finding]:
    # The check of the toolboxes has tried the link.
    if not (home := next(filter(None, map(linked_home, agent.toolboxes)), None)):
        yield warning("no link, so the devices and rooms are unchecked", "see Status below")
        return
    yield fine(exposure(home))
    if not home.rooms:
        yield note('"the lights" and "in here" mean no room', 'set rooms, as {"default": "Hall"}')


def check_other_home_skills() -> Iterator[Finding]:
    points = (
        one for group in ("opm.skill", "ovos.plugin.skill") for one in entry_points(group=group)
    )
    found = {one.name: one.dist.name if one.dist else one.name for one in points}
    for skill_id in sorted(filter(is_home_skill, found)):
        yield note(
            f"{skill_id} is installed too. It gets a command for a device that this skill cannot "
            "find, and reaches those that are not exposed, with no question and no undo",
            f"to have only this skill: expose those devices, then pip uninstall {found[skill_id]}",
        )
