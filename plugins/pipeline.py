"""Whether OVOS's intent pipeline lets utterances reach the skill."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from importlib.metadata import entry_points
from typing import Any

from ovos_skill_agent.places import SKILL_ID, conf_file
from ovos_skill_agent.plugins.stage_order import (
    CATCH_ALLS,
    first_catch_all,
    first_place,
    parts,
    stage_id,
    with_own_stage,
)
from ovos_skill_agent.settings import Settings
from ovos_skill_agent.settings.problems import Problem

_ENGINES = ("padatious", "padacioso")
_WHERE = '"intents": {"pipeline": [...]} in mycroft.conf, as ovos-agent doctor --fix does'


def installed_stages() -> set[str]:
    return {parts(point.name)[0] for point in entry_points(group="opm.pipeline")}


def listed_stages(config: Mapping[str, Any]) -> list[str]:
    return list(config.get("intents", {}).get("pipeline") or ())


def running_stages(config: Mapping[str, Any]) -> list[str]:
    """As core runs them while the skill is loaded."""
    if stage_id("agent") in (config.get("intents", {}).get("blacklisted_pipelines") or ()):
        return [stage for stage in listed_stages(config) if parts(stage)[0] != "agent"]
    return with_own_stage(listed_stages(config))


def is_guarded(stages: Sequence[str]) -> bool:
    """Whether the skill is asked before those that take any question."""
    return _has_own(stages[: first_catch_all(stages)], "medium")


def mended(listed: Sequence[str], settings: Settings, installed: Collection[str]) -> list[str]:
    """With every stage of OVOS's own that the skill needs. None is moved or removed."""
    stages = list(listed)
    for stage, place, _ in _missing(stages, settings, installed):
        if parts(stage)[0] in installed:
            stages.insert(place, stage)
    return stages


def _missing(
    stages: list[str], settings: Settings, installed: Collection[str]
) -> Iterator[tuple[str, int, str]]:
    """Each stage, its place in the list as that is by then, and what is lost without it."""
    running = [one for one in map(parts, stages) if one[0] in installed]
    names = [name for name, _ in running]
    if "stop" not in names:
        yield stage_id("stop", "high"), 0, '"stop" cannot end an answer'
    if "converse" not in names:
        yield stage_id("converse"), min(first_place(stages), 1), "no action can be confirmed"
    if not set(names) & set(_ENGINES):
        engine = next((name for name in _ENGINES if name in installed), "padacioso")
        place = first_place(stages) + _has_own(stages[: first_place(stages) + 1], "high")
        yield stage_id(engine, "high"), place, "no .intent file is read"
    priority = settings.fallback_priority
    tier = "high" if priority <= 5 else "medium" if priority <= 90 else "low"
    if ("fallback", tier) not in running:
        later = (at for at, one in enumerate(stages) if parts(one) in CATCH_ALLS[1:])
        place = len(stages) if tier == "low" else next(later, len(stages))
        yield stage_id("fallback", tier), place, "open questions never reach the skill"


def conf_file_problems() -> Iterator[Problem]:
    from ovos_utils.json_helper import load_commented_json

    if not (path := conf_file()).is_file() or not path.stat().st_size:
        return
    try:
        load_commented_json(str(path))
    except (OSError, ValueError) as error:
        yield Problem(
            path.name,
            f"OVOS cannot read {path}, and ignores all of it: {error}",
            "save it as JSON in UTF-8 without a byte-order mark, each comment on a line of its own",
            "conf_file",
        )


def pipeline_problems(
    config: Mapping[str, Any], settings: Settings, installed: Collection[str]
) -> Iterator[Problem]:
    if SKILL_ID in (config.get("skills", {}).get("blacklisted_skills") or ()):
        cure = f'take "{SKILL_ID}" out of skills.blacklisted_skills in mycroft.conf'
        yield Problem("mycroft.conf", "OVOS is told not to load this skill", cure, "ovos")
    yield from conf_file_problems()
    yield from (problem for problem, is_grave in gaps(config, settings, installed) if is_grave)


def gaps(
    config: Mapping[str, Any], settings: Settings, installed: Collection[str]
) -> Iterator[tuple[Problem, bool]]:
    """Each stage that is missing, and whether the skill's own stage cannot make up for it."""
    if "fallback" not in installed:  # core's own, so core runs in another environment
        return
    for stage, _, loss in _missing(running_stages(config), settings, installed):
        name, cure = parts(stage)[0], f'add "{stage}" to {_WHERE}'
        problem = Problem("mycroft.conf", f"{loss}, since no such stage runs", cure, "ovos")
        yield problem, name == "fallback" and settings.fallback_enabled


def is_first(stages: Sequence[str]) -> bool:
    return _has_own(stages[: first_place(stages) + 1], "high")


def _has_own(stages: Sequence[str], tier: str) -> bool:
    return any(one in (("agent", tier), ("agent", "")) for one in map(parts, stages))
