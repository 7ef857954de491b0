"""The end of an act that changes nothing."""

from ovos_skill_agent.agent.tools import Arguments, ToolContext
from ovos_skill_agent.toolboxes.home.conditions.checks import home_cues

_OPPOSITES = {"turn_on": "turn_off", "open": "close", "start": "stop"}
_OPPOSITES |= {"turn_off": "turn_on", "close": "open", "unlock": "lock"}


def turned_round(arguments: Arguments, context: ToolContext) -> Arguments:
    """ "Leave it on until ten" is said of a lamp that is on, and is to go off then."""
    said, opposite = context.utterance, _OPPOSITES.get(arguments["action"])
    if not (said and opposite and home_cues(said.lang)["keeps"].search(said.plain)):
        return {}
    return {"action": opposite, "target": arguments["target"]}
