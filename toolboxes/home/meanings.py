"""What the verbs, particles and settings of a command come to: an action and an amount."""

from dataclasses import replace

from ovos_skill_agent.toolboxes.home.amounts import COMPARATIVES, LEVELS, Amount, amount_of
from ovos_skill_agent.toolboxes.home.grammar import LIGHT_VERBS, PLAIN_VERBS, Command
from ovos_skill_agent.toolboxes.home.words import ASPECT, NAME, NUMBER, SLIGHT, has

_MEANINGS = {
    **{verb: [verb] for verb in PLAIN_VERBS},
    "turn_on": ["on", "turn_on", "turn_on on", "put_on"],
    "turn_off": [
        *("off", "out", "away", "take_off"),
        *("turn_off", "turn_off off", "turn_off out", "close off"),
    ],
    "open": ["open", "apart", "open up", "extend", "outward"],
    "close": ["close", "shut", "close up", "close down", "retract", "inward"],
    "lock": ["lock", "lock up", "lock away", "lock shut", "close away", "close shut"],
    "unlock": ["unlock", "lock apart", "close apart"],
    "start": ["start", "start up", "play", "clean", "start clean", "clean up"],
    "stop": ["stop", "stop play", "stop clean"],
    "pause": ["pause", "pause play", "pause clean"],
    "next": ["next", "play next", "play next away"],
    "previous": ["previous", "play previous", "play previous away"],
    "dock": ["dock", "stop dock"],
    "increase": ["up", "raise", "raise up", "brighten", "brighten up", "dim up"],
    "decrease": ["down", "lower", "lower down", "dim", "dim down"],
    "set": [""],
}
_ACTIONS = {frozenset(one.split()): action for action, ways in _MEANINGS.items() for one in ways}
_DIRECTIONS = ("up", "down", "out", "away")
_PARTICLES = ("on", "off", "apart", "shut", "outward", "inward", *_DIRECTIONS)
_WITH_A_DIAL = ("*fan", "*heating", "*cooling", "*thermostat")
"""One is put "on 3". For a TV that is a channel."""
_FIXTURES = {"*light", "*blind", "*curtain", "*cover", "*window", "*heating", "*cooling"}
_FIXTURES |= {"*awning", "*thermostat", "*media"}
"""Nobody carries these about, so to put one down or get it out is to set it."""


def with_shared_words(commands: list[Command]) -> list[Command]:
    """A command without a verb, a particle or a setting shares its neighbour's."""
    groups: list[list[Command]] = []
    for one in commands:
        if groups and not (one.verbs and any(each.verbs or each.rest for each in groups[-1])):
            groups[-1].append(one)
        else:
            groups.append([one])
    whole: list[Command] = []
    for group in groups:
        verbs = [verb for one in group for verb in one.verbs]
        marked, owner = [at for at, one in enumerate(group) if one.rest], None
        for at, one in enumerate(group):
            before, after = [m for m in marked if m <= at], [m for m in marked if m >= at]
            (own,) = (
                before[-1:]
                if before and group[before[-1]].target and _leads(group[before[-1]])
                else after[:1]
            ) or (before[-1:] or [0])
            if own == owner:
                whole[-1].target += [*filter(None, [one.joint]), *one.target]
                continue
            rest, owner = group[own].rest, own
            if at and all(term.has(NUMBER, "percent", "degrees", *SLIGHT) for term in rest):
                # In "turn on the lamp and the fan at 50%", both go on.
                rest = [t for t in whole[-1].rest if t.has("on") or t.tags[0][0] == ASPECT] + rest
            whole.append(replace(one, verbs=verbs, rest=rest, target=list(one.target)))
    return whole


def _leads(command: Command) -> bool:
    """As in "turn off the lamp", but not "turn the lamp off"."""
    return bool(command.rest) and all(command.rest[0].span < one.span for one in command.target)


def carries_it_about(command: Command) -> bool:
    """As "put the lamp down", "get off the sofa" and "fridge out" may."""
    keys = {term.key for term in (*command.target, *command.rest)}
    if has(command.rest, "out") and keys.isdisjoint(("*light", "*lamp", "*awning")):
        return True
    is_loose = has(command.verbs, "let") or (has(command.verbs, "go") and _leads(command))
    moves = has(command.verbs, "put", "go") and has(command.rest, *_DIRECTIONS)
    moves |= is_loose and has(command.rest, *_PARTICLES)
    return moves and not any(key in _FIXTURES or key[:1] == ASPECT for key in keys)


def meaning_of(verbs: set[str], command: Command) -> tuple[str, Amount] | None:
    tags = {term.tags[0] for term in command.rest}
    ways = {COMPARATIVES[one][0] for one in tags if one in COMPARATIVES}
    action = _ACTIONS.get(frozenset(verbs - LIGHT_VERBS | tags.intersection(_PARTICLES)))
    amount, dims = amount_of(command.rest), not verbs.isdisjoint(("dim", "brighten"))
    if amount and len(uses := verbs & {"heat", "cool"}) == 1:
        is_a_goal = amount.number and _lead(command, amount, "set") == "to"
        goal = replace(amount, aspect="temperature", mode=uses.pop())
        return ("set", goal) if is_a_goal else None
    if action is None or amount is None or len(ways | {action} - {"set"}) > 1:
        return None
    action = ways.pop() if ways else action
    if dims and amount.aspect not in ("", "brightness"):
        return None
    amount = replace(amount, aspect="brightness") if dims else amount
    if (lead := _lead(command, amount, action)) is None:
        return None
    keys = {term.key for term in command.target}
    if action == "close" and "down" in tags and has(command.target, "thing", "all", "house"):
        return ("turn_off", amount) if has(command.target, "thing") else None  # "shut it all down"
    if action in ("open", "close") and "*heating" in keys and "*valve" not in keys:
        action = "increase" if action == "open" else "turn_off"  # as a radiator's tap is turned
    if action in ("increase", "decrease"):
        return _step(action, amount, lead, dims)
    if action in ("open", "close"):
        return _opening(action, amount, lead)
    if amount.size or lead == "by" or (action == "set" and not amount.is_setting):
        return None
    if action == "turn_on" and amount.is_setting:
        return ("set" if amount.color else action), amount
    if action in ("mute", "unmute", "turn_on", "turn_off") and amount == Amount("volume"):
        return ("unmute" if action in ("unmute", "turn_on") else "mute"), Amount()
    return (action, amount) if action == "set" or amount == Amount() else None


def _lead(command: Command, amount: Amount, action: str) -> str | None:
    """The class of the word before the setting. None where that may be no setting at all."""
    settings = (NUMBER, *LEVELS, "low", "medium", "high", f"color {amount.color}")
    value = next((one for one in command.rest if one.has(*settings, f"mode {amount.mode}")), None)
    if value is None:
        return ""
    terms = sorted([*command.verbs, *command.rest, *command.target], key=lambda one: one.span)
    at = terms.index(value)
    leads = [one.tags[0] for one in terms[:at] if value.has(NUMBER) or not one.has("the")]
    lead, is_last = "".join(leads[-1:]), not has(terms[at + 1 : at + 2], NAME)
    if value.has(NUMBER):
        # "At 7" is a time, and "lamp 2" a name.
        is_led = lead in ("to", "by", "up", "down") or lead[:1] == ASPECT
        is_led |= lead == "on" and any(one.key in _WITH_A_DIAL for one in command.target)
        return lead if amount.unit or is_led else None
    if not is_last and not value.has(*LEVELS) and not has(terms[at - 1 : at], "to"):
        return None  # "the red lamp" is a name
    if lead in ("to", "at", "in", "on"):
        return "to" if is_last or action != "turn_on" else None
    is_plain = is_last and not amount.mode and not (amount.color and action == "turn_on")
    return lead if is_plain or (value.has(*LEVELS) and action != "turn_on") else None


def _step(action: str, amount: Amount, lead: str, dims: bool) -> tuple[str, Amount] | None:
    if amount.color or amount.mode or (amount.level and lead == "by"):
        return None
    if amount.level == "max" and action == "decrease" and lead != "to":
        return "set", replace(amount, level="min")  # "all the way down"
    is_target = amount.level or lead in ("to", "at") or (dims and lead != "by")
    return ("set" if amount.is_level and is_target else action), amount


def _opening(action: str, amount: Amount, lead: str) -> tuple[str, Amount] | None:
    if amount.color or amount.mode or amount.aspect not in ("", "position", "tilt"):
        return None
    if amount.size or lead == "by":
        step = replace(amount, aspect=amount.aspect or "position")
        return ("increase" if action == "open" else "decrease"), step
    if not amount.is_level or amount.level == "max":
        return action, Amount("tilt" if amount.aspect == "tilt" else "")
    is_plain = action == "open" or lead == "to" or amount.percent == 50
    return ("open", amount) if is_plain else None
