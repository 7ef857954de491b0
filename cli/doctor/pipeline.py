"""Where OVOS's intent pipeline serves the skill less well than it could."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ovos_skill_agent.cli.doctor.finding import Finding, fine, warning
from ovos_skill_agent.plugins.pipeline import gaps, is_first, is_guarded, running_stages
from ovos_skill_agent.plugins.stage_order import stage_id
from ovos_skill_agent.settings import Settings

LEAVE_IT_TO_THE_STAGE = f'take "{stage_id("agent")}" out of mycroft.conf, and it places itself'


def check_pipeline(
    config: Mapping[str, Any], settings: Settings, installed: Collection[str]
) -> Iterator[Finding]:
    if "fallback" not in installed:
        return
    running, missing = running_stages(config), list(gaps(config, settings, installed))
    if "agent" not in installed:
        yield warning("the skill's own stage is not installed", "install the package again")
    elif not (is_first(running) and is_guarded(running)):
        yield warning(
            "other skills are asked first about memories, follow-ups, the home and calls for help",
            LEAVE_IT_TO_THE_STAGE,
        )
    elif not missing:
        yield fine("the intent and the fallback both reach the skill")
    yield from (warning(one.text, one.cure) for one, is_grave in missing if not is_grave)
