"""Home Assistant exposes no lock or alarm by default, and "all locked" must not pass over them.

All that is ever told of one is that there is one.
"""

from ovos_skill_agent.toolboxes.home.devices import Home
from ovos_skill_agent.toolboxes.home.targets import Targets
from ovos_skill_agent.toolboxes.home.wording import Voice

_DOMAINS = {
    **dict.fromkeys(("lock", "unlock", "locked", "unlocked"), "lock"),
    **dict.fromkeys(("arm", "disarm", "armed", "disarmed"), "alarm_control_panel"),
}
_GENERAL = {"*door", "*lock", "*alarm"}


def hint(asked: str, found: Targets, home: Home, voice: Voice) -> str:
    """`asked` is an action or a state. Empty unless what is hidden may be what was meant."""
    domain = _DOMAINS.get(asked)
    if not domain or found.trouble == "which":
        return ""
    if not found.trouble and (not found.keys <= _GENERAL or not (found.keys or found.ids[1:])):
        return ""
    reached = {one for each in found.ids for one in home.members(each)}
    hidden = (one for one in list(home.states) if one.startswith(f"{domain}."))
    if all(one in home.devices or one in reached for one in hidden):
        return ""
    return voice.say(f"hidden_{domain}")
