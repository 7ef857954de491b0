"""When the model is asked about the home, what it may pick, and when its pick needs a yes."""

from collections.abc import Iterator
from typing import NamedTuple

from ovos_skill_agent.agent.menus import Chooser, Chosen
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import Menu, ToolContext
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.choosing import options
from ovos_skill_agent.toolboxes.home.choosing.facts import FACTS, look_up
from ovos_skill_agent.toolboxes.home.choosing.options import CHOOSE, OF_A_DEVICE, OPTIONS
from ovos_skill_agent.toolboxes.home.choosing.orders import OrderMaker
from ovos_skill_agent.toolboxes.home.choosing.scent import is_heard, may_be_ours, share_of
from ovos_skill_agent.toolboxes.home.choosing.shortlist import by_meaning, by_words, keys_said
from ovos_skill_agent.toolboxes.home.labels import handles, label
from ovos_skill_agent.toolboxes.home.listening import Listening
from ovos_skill_agent.toolboxes.home.reader import RequestReader
from ovos_skill_agent.toolboxes.home.services import domains_for
from ovos_skill_agent.toolboxes.home.targets import ACT, LONGEST_TARGET, LOOK, Order
from ovos_skill_agent.toolboxes.home.words import ASPECT, KIND, NAME, SLIGHT, as_written, has
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import Utterance

_LIKELY, _PLAIN = 0.5, 0.85
"""Bounds on the embedder's weight for the home."""
_GROUNDLESS, _SURE = 0.2, 0.6
"""Bounds on the model's odds: below the first it has picked nothing, below the second it offers."""
_WITH_AN_OPTION = ("light", "fan", "climate", "vacuum", "media_player", "lock", "todo")
_SHOWN, _NEAR, _AS_NEAR = 3, 0.3, 0.1
_MOST_WORDS, _LONGEST_ITEM, _MOST_REQUESTS = 40, 6, 3
_SIDES = (
    ({"turn_on"}, ("turn_on", "on")),
    ({"turn_off"}, ("turn_off", "off", "out")),
    ({"increase"}, ("brighten", "brighter", "raise", "warmer", "louder", "faster", "up")),
    ({"decrease"}, ("dim", "dimmer", "lower", "cooler", "quieter", "slower", "down")),
)
"""In pairs of opposites: actions, and the classes of the words that ask for them."""


class _Picked(NamedTuple):
    calls: tuple[ToolCall, ...]
    is_in_doubt: bool = False


class HomeMenu(Menu):
    tools = (ACT, LOOK)
    jobs = (CHOOSE, FACTS)

    def __init__(self, listening: Listening) -> None:
        self._listening = listening

    def choose(self, said: Utterance, context: ToolContext, chooser: Chooser) -> Chosen | None:
        if said.text[LONGEST_TARGET:] or len(said.words) > _MOST_WORDS:
            return None
        reader = self._listening.reader(said, context)
        if not may_be_ours(reader, context.kind, chooser):
            return None
        if said.mood is Mood.question:
            return look_up(reader, self._listening.mirror, chooser)
        calls: list[ToolCall] = []
        is_in_doubt = False
        for start, part in _requests(said):
            reader = self._listening.reader(part, context)
            picked = self._picked(reader, said if calls else None, chooser)
            if picked is None:
                rest = said.part((start, len(said.text)))
                return Chosen(tuple(calls), is_in_doubt, rest) if calls else None
            if not calls and picked.calls[0].name == LOOK and part is said:
                return look_up(reader, self._listening.mirror, chooser)
            calls += [one for one in picked.calls if not any(_is_same(one, c) for c in calls)]
            is_in_doubt |= picked.is_in_doubt
        return Chosen(tuple(calls), is_in_doubt)

    def _picked(
        self, reader: RequestReader, whole: Utterance | None, chooser: Chooser
    ) -> _Picked | None:
        """`whole` is the utterance, if this is one of its later requests."""
        said = reader.utterance
        if said.mood is Mood.request and (calls := reader.calls()):
            return _Picked(tuple(calls))
        named = _named_options(reader, chooser)
        items = _item_options(reader)
        offered = [one for one, ways in OPTIONS.items() if not _is_opposed(ways[0].action, reader)]
        offered += [*named, *items, options.READ_LIST, options.QUESTION, options.NOTHING]
        shown = ", ".join(dict.fromkeys(name for _, _, name in named.values()))
        pick = chooser.pick(
            CHOOSE, f"{said.text}\nDevices: {shown}" if shown else said.text, offered
        )
        if (
            pick.text in ("", options.NOTHING)
            or pick.certainty < _GROUNDLESS
            and pick.text not in items
        ):
            return None
        if pick.text in (options.READ_LIST, options.QUESTION):
            return None if whole else _Picked((ToolCall(LOOK, {}),))
        share = max(share_of(reader, chooser.weigh(one.text)) for one in (said, whole or said))
        maker = OrderMaker(reader, chooser)
        if pick.text in named:
            order = maker.of_a_device(*named[pick.text][:2])
        elif pick.text in items:
            order = _list_order(*items[pick.text], reader)
        else:
            order, found = maker.of_a_kind(OPTIONS[pick.text])
            is_for_a_player = OPTIONS[pick.text][0].noun == "*media"
            if is_for_a_player and not is_heard(found.ids or found.choices, reader):
                return None  # the assistant's own sound may be meant
            if found.trouble not in ("", "which") and (share < _LIKELY or said.mood is Mood.remark):
                return None
        # The model alone starts nothing: the embedder must agree, or without it the words.
        is_backed = share >= _LIKELY if chooser.weigh(said.text) else has(reader.terms, NAME)
        is_terse = share >= _PLAIN and any(one.key[:1] == KIND for one in reader.terms)
        is_plain = said.mood is Mood.request or said.mood is Mood.unclear and is_terse
        is_plain = is_plain and not reader.is_negated and not said.times
        is_sure = pick.certainty >= _SURE and is_backed and is_plain and not maker.is_in_doubt
        return _Picked((ToolCall(ACT, order.arguments()),), not is_sure)


def _is_same(one: ToolCall, other: ToolCall) -> bool:
    return (one.name, one.arguments) == (other.name, other.arguments)


def _requests(said: Utterance) -> Iterator[tuple[int, Utterance]]:
    """With where each starts. A remark stays with a request, whose reason or target it may hold."""
    starts = [
        one.span[0]
        for at, one in enumerate(said.clauses)
        if one.mood is Mood.request
        and one.joint in ("and", "then")
        and any(before.mood is Mood.request for before in said.clauses[:at])
    ][: _MOST_REQUESTS - 1]
    ends = [max(one.span[1] for one in said.clauses if one.span[0] < start) for start in starts]
    for span in zip([0, *starts], [*ends, len(said.text)], strict=True):
        yield span[0], said.part(span) if starts else said


def _is_opposed(action: str, reader: RequestReader) -> bool:
    """Only in an order do the words tell the way: "it's getting darker" asks for more light."""
    said = reader.utterance
    orders = [one.span for one in said.clauses if one.mood is Mood.request]
    terms = [one for one in reader.terms if any(a <= one.span[0] < b for a, b in orders)]
    terms = [
        one for one in terms if not one.has("on") or one is terms[-1]
    ]  # "the lamp on the desk"
    return any(
        action in actions and has(terms, *_SIDES[at ^ 1][1]) and not has(reader.terms, *words)
        for at, (actions, words) in enumerate(_SIDES)
    )


def _named_options(reader: RequestReader, chooser: Chooser) -> dict[str, tuple[str, str, str]]:
    """For devices that only their name tells apart, as a plug: the action, id and name."""
    index, room = reader.index, reader.index.by_place.get(reader.scene.room, set())
    able = {one: domains_for(one, Amount()) for ways in OF_A_DEVICE.values() for one in ways}
    domains = set().union(*able.values()) - {*_WITH_AN_OPTION}
    among = {one for domain in domains for one in index.by_domain.get(domain, ())}
    among -= index.by_key.get("*blind", set())
    keys = keys_said(reader.terms, index)
    telling = {one for one in keys - index.place_keys if one[0] not in (KIND, ASPECT)}
    worded = by_words(keys, by_words(telling, among, index).keys(), index)
    near = by_meaning(reader.utterance.text, among, worded, index, chooser)
    least = max([*near.values(), _NEAR + _AS_NEAR]) - _AS_NEAR
    fitting = [one for one in near if worded[one] or near[one] >= least]
    fitting.sort(key=lambda one: (-worded[one], -round(near[one], 2), one not in room))
    named: dict[str, tuple[str, str, str]] = {}
    for device in (index.home.devices[one] for one in fitting[:_SHOWN]):
        name = label(device.names[0], index.lang).lower()
        for verb, actions in OF_A_DEVICE.items():
            action = next((one for one in actions if device.domain in able[one]), "")
            if action and not _is_opposed(actions[0], reader):
                named.setdefault(f"{verb} {name}", (action, device.id, name))
    return {option: one for option, one in named.items() if option not in OPTIONS}


def _item_options(reader: RequestReader) -> dict[str, tuple[str, str]]:
    """Any run of the utterance's own words may be an item, so none is made up or translated."""
    terms = reader.terms
    if not reader.index.by_domain.get("todo"):
        return {}
    runs = (
        terms[start : start + size]
        for start in range(len(terms))
        for size in range(1, min(_LONGEST_ITEM, len(terms) - start) + 1)
    )
    items = [
        as_written(run)
        for run in runs
        if not any(has([one], *SLIGHT, "and", "it", "off", "thing") for one in (run[0], run[-1]))
        and not any(one.key == "*list" for one in run)
    ]
    verbs = (options.BUY, options.NOTE, options.STRIKE)
    return {f"{verb} {item}": (verb, item) for item in items for verb in verbs}


def _list_order(verb: str, item: str, reader: RequestReader) -> Order:
    """On the list that is named, was just spoken of, or is for such things."""
    index, action = reader.index, "remove" if verb == options.STRIKE else "add"
    lists = index.by_domain["todo"]
    keys = keys_said(reader.terms, index) - {one.key for one in index.hear(item)} - {"*list"}
    worded = by_words(keys - index.place_keys, lists, index)
    for_shopping = lists & index.by_key.get("=shopping", set())
    ids = {one for one in worded if worded[one] == max(worded.values())}
    ids = (
        ids
        or (lists & {*reader.scene.last})
        or (lists - for_shopping if verb == options.NOTE else for_shopping)
    )
    any_list = table(index.lang, "home_words.list")["*list"][0]
    return Order(action, handles(ids) if len(ids) == 1 else any_list, items=item)
