"""Read a request in code. Every word must have its part, in its order, or it is the model's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.speech.words import overlap
from ovos_skill_agent.toolboxes.home import grammar, targets
from ovos_skill_agent.toolboxes.home.amounts import (
    COMPARATIVES,
    LEVELS,
    Amount,
    amount_of,
    read_value,
)
from ovos_skill_agent.toolboxes.home.grammar import LIGHT_VERBS, PLAIN_VERBS, Command, parses
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.lists import read_list_change, read_list_question
from ovos_skill_agent.toolboxes.home.named_settings import read_named_setting
from ovos_skill_agent.toolboxes.home.questions import read_question
from ovos_skill_agent.toolboxes.home.services import LIST_ACTIONS
from ovos_skill_agent.toolboxes.home.targets import ACT, LOOK, Order, Scene, Targets, find
from ovos_skill_agent.toolboxes.home.words import (
    ASPECT,
    KIND,
    NAME,
    NUMBER,
    SLIGHT,
    Tagged,
    has,
)
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import Utterance

_MEANINGS = {
    **{verb: [verb] for verb in PLAIN_VERBS},
    "turn_on": ["on", "turn_on", "turn_on on"],
    "turn_off": ["off", "out", "turn_off", "turn_off off", "turn_off out", "close off", "away"],
    "open": ["open", "apart", "open up"],
    "close": ["close", "shut", "close up"],
    "lock": ["lock", "lock up", "lock away", "lock shut", "close away", "close shut"],
    "unlock": ["unlock", "lock apart", "close apart"],
    "start": ["start", "start up", "play", "clean", "start clean", "clean up"],
    "stop": ["stop", "stop play", "stop clean"],
    "pause": ["pause", "pause play", "pause clean"],
    "next": ["next", "play next"],
    "previous": ["previous", "play previous"],
    "dock": ["dock", "stop dock"],
    "increase": ["up", "raise", "raise up", "brighten", "brighten up"],
    "decrease": ["down", "lower", "lower down", "dim", "dim down"],
    "set": [""],
}
_ACTIONS = {frozenset(one.split()): action for action, ways in _MEANINGS.items() for one in ways}
_DIRECTIONS = ("up", "down", "out", "away")
_PARTICLES = ("on", "off", "apart", "shut", *_DIRECTIONS)
_FIXTURES = {"*light", "*blind", "*curtain", "*cover", "*window", "*heating", "*cooling"}
_FIXTURES |= {"*awning", "*thermostat", "*media"}
"""Nobody carries these about, so to put one down or get it out is to set it."""
_ONLY_FOR = {"clean": ("vacuum",), "play": ("media_player", "scene", "script")}
_FOR_A_PLAYER = ("start", "stop", "pause", "next", "previous", "mute", "unmute")
_OF_AN_AWNING = {"turn_on": "close", "turn_off": "open"}
"""German and Dutch have one word for "on" and "in", and one for "off" and "out"."""
_MOST_JOINTS = 8


class RequestReader:
    def __init__(self, utterance: Utterance, index: Index, scene: Scene) -> None:
        self.utterance, self.index, self.scene = utterance, index, scene
        self.terms = index.hear(utterance.text)

    def calls(self) -> list[ToolCall]:
        """For all that the utterance asks, or none."""
        if not self.is_for_now:
            return []
        if calls := self._requests():
            return calls
        orders = self._without_reasons()
        return orders._requests() if orders else []

    @property
    def is_for_now(self) -> bool:
        said = self.utterance
        return not (said.conditions or self.is_negated or any(one.when for one in said.clauses))

    @property
    def names_a_device(self) -> bool:
        """Or a room or a kind of device that this home has. Music and volume are no such words."""
        keys = {term.key for term in self.terms if term.has(NAME) and term.key[0] != ASPECT}
        return any(map(self.index.knows, keys - {"*media", "*alarm", "=outside"}))

    def finds_nothing(self, call: ToolCall) -> bool:
        return call.name in (ACT, LOOK) and self._found(call).trouble in ("none", "none_there")

    def _found(self, call: ToolCall) -> Targets:
        given, index = call.arguments, self.index
        if call.name == LOOK:
            state = given.get("state", "").removeprefix("all ")
            return targets.look(given["target"], state, index, self.scene)
        amount = read_value(given.get("value", ""), index.lang)[0]
        amount = amount or Amount(option=given["value"])
        amount = Amount() if given["action"] in LIST_ACTIONS else amount
        return find(Order(given["action"], given["target"], amount), index, self.scene)

    def _without_reasons(self) -> "RequestReader | None":
        """As "we're leaving" is. A remark that names a room or a device may bear on the order."""
        said, index = self.utterance, self.index
        reasons = [one for one in said.clauses if one.mood is Mood.remark]
        orders = [one for one in said.clauses if one.mood is not Mood.remark]
        if not reasons or not orders or any(one.joint in ("but", "or") for one in said.clauses):
            return None
        told = (term.key for term in self.terms if any(overlap(term.span, r.span) for r in reasons))
        if any(key in index.place_keys or key in index.lone or key[0] == KIND for key in told):
            return None
        rest = said.part((orders[0].span[0], orders[-1].span[1]))
        is_whole = orders[0].mood is Mood.request and rest.text != said.text
        return RequestReader(rest, index, self.scene) if is_whole else None

    def _requests(self) -> list[ToolCall]:
        terms = self.terms
        joints = [at for at, term in enumerate(terms) if term.has("and")][:_MOST_JOINTS]
        calls: list[ToolCall] = []
        start = 0
        while start < len(terms):
            # The longest that is one request, since "and" also joins devices and items.
            for end in [len(terms), *(at for at in reversed(joints) if at > start)]:
                if found := self._request(terms[start:end], calls[-1].name if calls else ""):
                    break
            else:
                return []
            calls, start = calls + found, end + 1
        return calls

    def is_only_for_a_home(self, call: ToolCall) -> bool:
        """Music, volume, alarms and weather have skills too, and "play Bedtime" may be a song."""
        if call.name not in (ACT, LOOK):
            return False
        target, state = call.arguments["target"], call.arguments.get("state", "")
        if listed := targets.by_ids(target, self.index):
            return not listed.trouble and not has(self.terms[:2], "play")
        terms = self.index.hear(target)
        keys = {term.key for term in terms if term.has(NAME) and term.key[0] != ASPECT}
        keys = set() if "*media" in keys else keys - {"*alarm", "=outside"}
        if call.name == LOOK:
            if self._found(call).trouble not in ("", "which"):
                return False
            keys = {key for key in keys if state or key[0] == KIND or key in self.index.place_keys}
        elif has(self.terms[:2], "play"):
            return False
        return bool(keys or (self.scene.last and has(terms, "it")))

    @property
    def is_negated(self) -> bool:
        """Other than by an exception, which a target carries along."""
        spared = [term.span for term in self.terms if term.has("except")]
        negations = (one.negation for one in self.utterance.clauses if one.negation)
        is_own = all(any(overlap(one, span) for span in spared) for one in negations)
        return self.utterance.mood is Mood.negation or not is_own

    @property
    def only_sounds_like_an_order(self) -> bool:
        """It has the particle and the device of one, in no order that makes one."""
        bags = (one for one in parses(self.terms, self.index) if self._orders(one, strictly=False))
        is_loose = any(not has(one.verbs, *PLAIN_VERBS) for bag in bags for one in bag)
        return is_loose and not self.calls()

    def _request(self, terms: Sequence[Tagged], after: str) -> list[ToolCall]:
        index, scene, mood = self.index, self.scene, self.utterance.mood
        if len(terms) < len(self.terms):
            mood = self.utterance.part((terms[0].span[0], terms[-1].span[1])).mood
        # In "is the lamp on and the oven off", the question goes on.
        is_asked = mood is not Mood.request and (after == LOOK or "?" in self.utterance.text)
        if not is_asked or terms[0].has("filler", *LIGHT_VERBS, *PLAIN_VERBS):
            if change := read_list_change(terms, index, scene):
                return [ToolCall(ACT, change)]
            if orders := self._best(self._candidates(terms, mood is Mood.request, is_asked)):
                return [ToolCall(ACT, one.arguments()) for one in orders]
            if order := read_named_setting(terms, index, scene):
                return [ToolCall(ACT, order.arguments())]
        asked = read_list_question(terms, index, scene)
        asked = asked or read_question(terms, is_asked, index, scene)
        return [ToolCall(LOOK, asked)] if asked else []

    def _candidates(
        self, terms: Sequence[Tagged], is_a_request: bool, is_asked: bool
    ) -> Iterator[list[Order]]:
        for commands in parses(terms, self.index):
            may_order = not is_asked or (commands and commands[0].shape[0] == "V")
            if may_order and grammar.are_orders(commands, is_a_request, self.index):
                yield self._orders(commands)

    def _best(self, candidates: Iterator[list[Order]]) -> list[Order]:
        """Also a command that fits no device or two, if it can only be meant for the home."""
        fallback: list[Order] = []
        tried: list[list[Order]] = [[]]
        for orders in (one for one in candidates if one not in tried):
            tried.append(orders)
            found = [find(order, self.index, self.scene) for order in orders]
            if not all(map(self.is_for_the_home, orders, found)):
                continue
            if all(one.trouble in ("", "which") for one in found):
                return orders
            fallback = fallback or orders
        return fallback

    def is_for_the_home(self, order: Order, found: Targets) -> bool:
        ids, home = (*found.ids, *found.choices), self.index.home
        if found.trouble == "none" and has(self.index.hear(order.target), "for"):
            return False  # "the hall light for the night" is no name of a missing device
        if found.trouble in ("none", "what"):
            return targets.is_about_a_home(found.keys) and order.action not in _FOR_A_PLAYER
        if found.trouble == "none_there":
            return order.action not in _FOR_A_PLAYER and order.amount.aspect != "volume"
        if found.trouble in ("cannot", "left_out"):
            return order.action not in _FOR_A_PLAYER and bool(found.keys)
        if found.keys - {"*media"} or (found.ids and set(found.ids) <= set(self.scene.last)):
            return bool(order.target) or order.action not in ("stop", "start")
        if order.action in _FOR_A_PLAYER or order.amount.aspect == "volume" or found.keys:
            # With no player named, the voice assistant's own music may be meant.
            wanted = "paused" if order.action in ("start", "turn_on") else "playing"
            is_bare_stop = order.action == "stop" and not order.target
            states = (home.state(home.devices[one]).value for one in ids)
            return not is_bare_stop and wanted in states
        return bool(order.target or order.amount.aspect) or order.action == "lock"

    def _as_meant(self, order: Order, command: Command) -> Order:
        """A verb may tell which of two namesakes is meant, and a device what a particle means."""
        if order.action not in _OF_AN_AWNING:
            return order
        activates = has(self.terms, "activate") and has(command.verbs, "turn_on")
        other = "start" if activates else _OF_AN_AWNING[order.action]
        particles = {term.text for term in command.rest if term.has("on", "off", "out")}
        if not activates and not any(
            term.has("outward", "inward") for term in self.terms if term.text in particles
        ):
            return order
        found = find(replace(order, action=other), self.index, self.scene)
        wanted = {"*scene", "*script"} if activates else {"*awning"}
        ids = found.choices if found.trouble == "which" else found.ids
        is_so = ids and all(wanted & self.index.kinds[one] for one in ids)
        return replace(order, action=other) if is_so else order

    def _orders(self, commands: list[Command], strictly: bool = True) -> list[Order]:
        orders: list[Order] = []
        for command in _shared(commands):
            verbs, target = {term.tags[0] for term in command.verbs}, command.target
            meaning = _meaning(verbs, command)
            if meaning is None or (strictly and _carries_it_about(command)):
                return []
            said, keys = targets.as_said(target), {term.key for term in target if term.has(NAME)}
            if orders and not has(target, NAME, "all", "here", "thing", "house"):
                said = orders[-1].target
            if "clean" in verbs and "*vacuum" not in keys:
                if has(target, "house") or keys & self.index.place_keys:
                    said = f"vacuum {said}"
                said = said if keys or has(target, "house") else "vacuum"
            orders.append(self._as_meant(Order(meaning[0], said, meaning[1]), command))
            for verb in verbs & _ONLY_FOR.keys() if strictly else ():
                ids = find(orders[-1], self.index, self.scene).ids
                if not all(one.startswith(_ONLY_FOR[verb]) for one in ids):
                    return []
        return orders


def _shared(commands: list[Command]) -> list[Command]:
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


def _carries_it_about(command: Command) -> bool:
    """As "put the lamp down", "get off the sofa" and "fridge out" may."""
    keys = {term.key for term in (*command.target, *command.rest)}
    if has(command.rest, "out") and keys.isdisjoint(("*light", "*lamp", "*awning")):
        return True
    is_loose = has(command.verbs, "let") or (has(command.verbs, "go") and _leads(command))
    moves = has(command.verbs, "put", "go") and has(command.rest, *_DIRECTIONS)
    moves |= is_loose and has(command.rest, *_PARTICLES)
    return moves and not any(key in _FIXTURES or key[:1] == ASPECT for key in keys)


def _meaning(verbs: set[str], command: Command) -> tuple[str, Amount] | None:
    tags = {term.tags[0] for term in command.rest}
    ways = {COMPARATIVES[one][0] for one in tags if one in COMPARATIVES}
    action = _ACTIONS.get(frozenset(verbs - LIGHT_VERBS | tags.intersection(_PARTICLES)))
    amount, dims = amount_of(command.rest), not verbs.isdisjoint(("dim", "brighten"))
    if action is None or amount is None or len(ways | {action} - {"set"}) > 1:
        return None
    action = ways.pop() if ways else action
    if dims and amount.aspect not in ("", "brightness"):
        return None
    amount = replace(amount, aspect="brightness") if dims else amount
    if (lead := _lead(command, amount, action)) is None:
        return None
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
    if amount.color or amount.mode or amount.aspect not in ("", "position"):
        return None
    if amount.size or lead == "by":
        return ("increase" if action == "open" else "decrease"), replace(amount, aspect="position")
    if not amount.is_level or amount.level == "max":
        return action, Amount()
    is_plain = action == "open" or lead == "to" or amount.percent == 50
    return ("open", amount) if is_plain else None
