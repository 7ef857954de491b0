"""The OVOS channel, and plugin ids that two packages claim."""

from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, distribution, entry_points, version
from importlib.util import find_spec

from ovos_skill_agent.cli.doctor.finding import Finding, fine, note, warning

OURS = "ovos-skill-agent"


def check_channel() -> Iterator[Finding]:
    try:
        core = version("ovos-core")
    except PackageNotFoundError:
        yield warning(
            "ovos-core is not in this Python environment, so nothing here loads the skill",
            "install the skill into the environment that OVOS runs in",
        )
        return
    channel = "alpha" if int(core.split(".")[0]) >= 3 else "testing"
    others = ", ".join(
        f"{name} {version(name)}" for name in ("ovos-workshop", "ovos-plugin-manager")
    )
    yield fine(f"the {channel} channel: ovos-core {core}, {others}")
    if not find_spec("ovos_plugin_manager.templates.agent_tools"):
        yield note(
            "this ovos-plugin-manager cannot load loop or toolbox plugins; the skill needs neither",
            "move to the alpha channel if a persona should name them",
        )


def check_plugin_ids() -> Iterator[Finding]:
    groups = {point.group for point in distribution(OURS).entry_points} - {"console_scripts"}
    shared: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for group in groups:
        claims: dict[str, set[str]] = defaultdict(set)
        for point in entry_points(group=group):
            claims[point.name].add(point.dist.name if point.dist else point.module)
        for name, packages in claims.items():
            if len(packages) > 1:
                shared[tuple(sorted(packages))].add(name)
    for rivals, names in shared.items():
        spare = next(name for name in rivals if name != OURS)
        yield warning(
            f"{' and '.join(rivals)} each claim {', '.join(sorted(names))}; "
            "a persona gets either, without a word",
            f"keep one of them, for example: pip uninstall {spare}",
        )
    if not shared:
        yield fine("no plugin id is claimed twice")
