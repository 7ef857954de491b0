"""Read a request in code. Every word must have its part, in its order, or it is the model's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile

from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.speech.words import overlap
from ovos_skill_agent.toolboxes.home import grammar, targets
from ovos_skill_agent.toolboxes.home.amounts import Amount, read_value
from ovos_skill_agent.toolboxes.home.grammar import LIGHT_VERBS, PLAIN_VERBS, Command, parses
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.lists import read_list_change, read_list_question
from ovos_skill_agent.toolboxes.home.meanings import carries_it_about, meaning_of, with_shared_words
from ovos_skill_agent.toolboxes.home.named_settings import read_named_setting
from ovos_skill_agent.toolboxes.home.questions import read_question
from ovos_skill_agent.toolboxes.home.steps import LIST_ACTIONS
from ovos_skill_agent.toolboxes.home.targets import ACT, LOOK, Order, Scene, Targets, find
from ovos_skill_agent.toolboxes.home.words import ASPECT, KIND, NAME, Tagged, has
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import Utterance

_APPLIANCES = {"*light", "*heating", "*cooling", "*tv", "*fan"}
_ONLY_FOR = {
    "clean": {"*vacuum"},
    "play": {"*player", "*scene", "*script"},
    **dict.fromkeys(("extend", "retract", "outward", "inward"), {"*awning"}),
    "put_on": {*_APPLIANCES, "*switch", "*vacuum", "*valve"},
    "take_off": _APPLIANCES,
}
"""Classes of words that are an order only to these kinds of device."""
_FOR_A_PLAYER = ("start", "stop", "pause", "next", "previous", "mute", "unmute")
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
        """As "we're leaving" is. One that names a room, a device or a time bears on the order."""
        said, index = self.utterance, self.index
        orders = list(dropwhile(lambda one: one.mood is Mood.remark, said.clauses))
        if len(orders) in (0, len(said.clauses)) or orders[0].mood is not Mood.request:
            return None
        start = orders[0].span[0]
        told = (term.key for term in self.terms if term.span[0] < start)
        if any(key in index.place_keys or key in index.lone or key[0] == KIND for key in told):
            return None
        is_timed = any(one.span[0] < start for one in said.times)
        rest = said.part((start, len(said.text)))
        return None if is_timed else RequestReader(rest, index, self.scene)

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
        """Of a light and a scene with one name, it is the scene that is activated."""
        if not (has(self.terms, "activate") and has(command.verbs, "turn_on")):
            return order
        started = replace(order, action="start")
        return started if self._is_for(started, {"*scene", "*script"}) else order

    def _is_for(self, order: Order, kinds: set[str]) -> bool | None:
        """None if it fits no device."""
        found = find(order, self.index, self.scene)
        ids = found.choices if found.trouble == "which" else found.ids
        return all(kinds & self.index.kinds[one] for one in ids) if ids else None

    def _suits(self, tag: str, order: Order, command: Command) -> bool:
        if tag in ("put_on", "take_off"):
            # "Pon la cafetera" starts it. With a place it is put there, and "pon la mesa" lays it.
            keys = {term.key for term in command.target}
            is_bare = keys.isdisjoint(_APPLIANCES | {"*lamp"})
            is_moved = has(command.target, "in", "it") or self._is_for(order, {"*light"})
            if "*media" in keys or (is_bare and is_moved):
                return False
        suits = self._is_for(order, _ONLY_FOR[tag])
        return suits or (suits is None and tag in ("clean", "play"))

    def _orders(self, commands: list[Command], strictly: bool = True) -> list[Order]:
        orders: list[Order] = []
        for command in with_shared_words(commands):
            verbs, target = {term.tags[0] for term in command.verbs}, command.target
            meaning = meaning_of(verbs, command)
            if meaning is None or (strictly and carries_it_about(command)):
                return []
            said, keys = targets.as_said(target), {term.key for term in target if term.has(NAME)}
            if orders and not has(target, NAME, "all", "here", "thing", "house"):
                said = orders[-1].target
            if "clean" in verbs and "*vacuum" not in keys:
                if has(target, "house") or keys & self.index.place_keys:
                    said = f"vacuum {said}"
                said = said if keys or has(target, "house") else "vacuum"
            orders.append(self._as_meant(Order(meaning[0], said, meaning[1]), command))
            narrow = {*verbs, *(term.tags[0] for term in command.rest)} & _ONLY_FOR.keys()
            if strictly and not all(self._suits(one, orders[-1], command) for one in narrow):
                return []
        return orders
