"""Whether OVOS's intent pipeline lets utterances reach the skill."""

import re
from collections.abc import Collection, Iterator, Mapping
from importlib.metadata import entry_points
from typing import Any

from ovos_skill_agent.cli.doctor.finding import Finding, fault, fine, warning
from ovos_skill_agent.places import SKILL_ID
from ovos_skill_agent.settings import Settings

_ENGINES = ("padatious", "padacioso")
_WHERE = '"intents": {"pipeline": [...]} in mycroft.conf'


def installed_stages() -> set[str]:
    return {_parts(point.name)[0] for point in entry_points(group="opm.pipeline")}


def check_pipeline(
    config: Mapping[str, Any], settings: Settings, installed: Collection[str]
) -> Iterator[Finding]:
    if SKILL_ID in (config.get("skills", {}).get("blacklisted_skills") or ()):
        yield fault(
            "OVOS is told not to load this skill",
            f'take "{SKILL_ID}" out of skills.blacklisted_skills in mycroft.conf',
        )
    if not installed:
        return
    listed = config.get("intents", {}).get("pipeline") or ()
    stages = [parts for parts in map(_parts, listed) if parts[0] in installed]
    names = [name for name, _ in stages]
    findings = list(_check_intent(names, installed))
    priority = settings.fallback_priority
    tier = "high" if priority <= 5 else "medium" if priority <= 90 else "low"
    if ("fallback", tier) not in stages:
        report = warning if set(names) & set(_ENGINES) else fault
        findings.append(
            report(
                f"no fallback stage runs priority {priority}, so open questions and follow-ups "
                "never reach the skill",
                f'add "{_stage("fallback", tier)}" near the end of {_WHERE}',
            )
        )
    for name, stage, loss in (
        ("stop", _stage("stop", "high"), '"stop" cannot end an answer'),
        ("converse", _stage("converse"), "no action can be confirmed"),
    ):
        if name not in names:
            findings.append(
                warning(f"no {name} stage runs, so {loss}", f'put "{stage}" first in {_WHERE}')
            )
    yield from findings or [fine("the intent and the fallback both reach the skill")]


def _check_intent(names: list[str], installed: Collection[str]) -> Iterator[Finding]:
    engine = next((name for name in names if name in _ENGINES), None)
    if engine is None:
        available = next((name for name in _ENGINES if name in installed), "padacioso")
        yield warning(
            'no stage that is listed and installed reads .intent files, so "ask the agent …" '
            "matches nothing",
            f'add "{_stage(available, "high")}" after the converse stage in {_WHERE}',
        )
    elif "persona" in names[: names.index(engine)]:
        yield warning(
            f'ovos-persona comes before {engine}, and takes "ask the agent to …" as a summons',
            f'put "{_stage(engine, "high")}" before "{_stage("persona", "high")}" in {_WHERE}; '
            'or say "have the agent …"',
        )


def _stage(name: str, tier: str = "") -> str:
    return f"ovos-{name}-pipeline-plugin-{tier}".rstrip("-")


def _parts(stage: str) -> tuple[str, str]:
    """The name and tier of `ovos-fallback-pipeline-plugin-low`, or of the older `fallback_low`."""
    short = re.sub(r"^ovos-|-pipeline(-plugin)?", "", str(stage)).replace("_", "-")
    name, _, tier = short.rpartition("-")
    return (name, tier) if tier in ("high", "medium", "low") else (short, "")
