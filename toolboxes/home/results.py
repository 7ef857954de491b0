"""What the two tools give back for a look, and for a target that does not fit."""

from collections.abc import Sequence
from typing import Any

from ovos_skill_agent.agent.tools import Arguments
from ovos_skill_agent.toolboxes.home import acting, answers, unexposed
from ovos_skill_agent.toolboxes.home.devices import Device
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.kinds.heat import OTHER_USE
from ovos_skill_agent.toolboxes.home.targets import LONGEST_TARGET, STATES, Targets
from ovos_skill_agent.toolboxes.home.wording import Voice
from ovos_skill_agent.toolboxes.home.words import ASPECT

_MOST_FACTS = 30


def wanted_state(state: str, index: Index) -> tuple[str, bool]:
    """The state that is asked about, and whether of all."""
    words = state.lower().split()
    if words and words[-1] in STATES:
        return words[-1], words[0] == "all"
    tags = [tag for word in index.words.terms(state[:LONGEST_TARGET]) for tag in word.tags]
    return next((tag.split()[1] for tag in tags if tag.startswith("state ")), ""), False


def of_a_look(
    found: Targets, wanted: str, of_all: bool, index: Index, voice: Voice
) -> tuple[dict[str, Any], list[str]]:
    """With the ids that "turn them off" would then mean: those that were named."""
    home, meant = index.home, list(found.ids)
    devices = [home.devices[one] for one in found.ids]
    aspect = next((key[1:] for key in sorted(found.keys) if key[0] == ASPECT), "")
    other = OTHER_USE.get(acting.use_named(found.keys, devices, index))
    aside = answers.beside_the_point(devices, home, wanted, other, voice)
    devices = [one for one in devices if one not in aside]
    said = answers.answer(devices, home, wanted, of_all, aspect, voice) if devices else ""
    hint = "" if aside else unexposed.hint(wanted, found, home, voice)
    if wanted and len(devices) > 1:
        devices = [one for one in devices if answers.is_in(one, home.state(one), wanted) != of_all]
        meant = [one.id for one in devices]
    return {
        "say": " ".join(filter(None, (said, *aside.values(), hint))),
        "count": len(devices),
        "outside_text": voice.has_quoted,
        "devices": _facts(devices, index, voice),
    }, meant


def of_a_trouble(
    found: Targets, arguments: Arguments, index: Index, voice: Voice
) -> dict[str, Any]:
    home = index.home
    choices = [home.devices[one] for one in found.choices if one in home.devices]
    asked = str(arguments.get("action") or arguments.get("state")).removeprefix("all ")
    said = voice.refusal(found.trouble, str(arguments.get("target") or "").strip(), choices)
    if found.trouble == "cannot" and asked in ("lock", "unlock") and "*door" in found.keys:
        said = voice.say("no_lock", names=voice.names(choices))
    elif hint := unexposed.hint(asked, found, home, voice):
        said = f"{said} {hint}"
    elif found.trouble == "cannot" and choices:
        said = voice.deeds(acting.why_not(choices))
    return {"done": False, "say": said, "devices": _facts(choices, index, voice)}


def _facts(devices: Sequence[Device], index: Index, voice: Voice) -> list[dict[str, Any]]:
    return [answers.facts(one, index.home.state(one), voice) for one in devices[:_MOST_FACTS]]
