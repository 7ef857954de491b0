"""Where the skill's stage belongs in a list of OVOS's pipeline stages."""

import re
from collections.abc import Sequence

QUESTIONS = ("common-query", "common-qa")
CATCH_ALLS = (("fallback", "medium"), ("fallback", "low"), ("persona", "low"))


def with_own_stage(listed: Sequence[str]) -> list[str]:
    """A list that names the stage has it where its owner wants it."""
    stages = list(listed)
    if not any(parts(stage)[0] == "agent" for stage in stages):
        stages.insert(first_place(stages), stage_id("agent", "high"))
        stages.insert(first_catch_all(stages), stage_id("agent", "medium"))
    return stages


def first_place(listed: Sequence[str]) -> int:
    """A stop, and the reply to a skill's question, still come before the skill's own stage."""
    others = (at for at, stage in enumerate(listed) if parts(stage)[0] not in ("stop", "converse"))
    return next(others, len(listed))


def first_catch_all(listed: Sequence[str]) -> int:
    """The place of the first stage that takes any question."""
    stages = enumerate(map(parts, listed))
    return next((at for at, one in stages if one[0] in QUESTIONS or one in CATCH_ALLS), len(listed))


def stage_id(name: str, tier: str = "") -> str:
    return f"ovos-{name}-pipeline-plugin-{tier}".rstrip("-")


def parts(stage: str) -> tuple[str, str]:
    """The name and tier of `ovos-fallback-pipeline-plugin-low`, or of the older `fallback_low`."""
    short = re.sub(r"^ovos-|-pipeline(-plugin)?", "", str(stage)).replace("_", "-")
    name, _, tier = short.rpartition("-")
    return (name, tier) if tier in ("high", "medium", "low") else (short, "")
