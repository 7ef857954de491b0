"""From an utterance to its calls: the model picks for each request, and code weighs the pick."""

from collections.abc import Iterator
from dataclasses import replace

from ovos_skill_agent.agent.menus import Chooser, Chosen
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.route import HOME
from ovos_skill_agent.agent.tools import Menu, ToolContext
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.toolboxes.home.choosing.admitting import AdmittedOptions
from ovos_skill_agent.toolboxes.home.choosing.facts import FACTS, look_up
from ovos_skill_agent.toolboxes.home.choosing.options import (
    CHOOSE,
    GUARDED,
    NOTHING,
    QUESTION,
    READ_LIST,
    VACUUM_ROOMS,
)
from ovos_skill_agent.toolboxes.home.choosing.orders import OrderMaker
from ovos_skill_agent.toolboxes.home.choosing.scent import LISTS, is_heard, may_be_ours, share_of
from ovos_skill_agent.toolboxes.home.listening import Listening
from ovos_skill_agent.toolboxes.home.reader import RequestReader
from ovos_skill_agent.toolboxes.home.targets import ACT, LONGEST_TARGET, LOOK, Order, Targets, find
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import Utterance

_LIKELY, _PLAIN = 0.5, 0.9
"""Bounds on the embedder's weight for the home."""
_GROUNDLESS, _SURE = 0.4, 0.6
"""Bounds on the model's odds: below the first it has picked nothing, below the second it offers."""
_MOST_WORDS, _MOST_REQUESTS = 40, 3


class HomeMenu(Menu):
    tools = (ACT, LOOK, VACUUM_ROOMS)
    jobs = (CHOOSE, FACTS)

    def __init__(self, listening: Listening) -> None:
        self._listening = listening

    def choose(self, said: Utterance, context: ToolContext, chooser: Chooser) -> Chosen | None:
        if said.text[LONGEST_TARGET:] or said.words[_MOST_WORDS:]:
            return None
        reader = self._listening.reader(said, context)
        if not may_be_ours(reader, context.kind, chooser):
            return None
        if said.mood is Mood.question:
            chosen, excuse = look_up(reader, self._listening.mirror, chooser), "home_cannot_tell"
        else:
            chosen, excuse = self._for_each(said, context, chooser), "home_not_understood"
        is_linked = context.kind == HOME or context.kind == LISTS and _has_lists(reader)
        if chosen or not is_linked or said.mood is Mood.remark:
            return chosen
        return Chosen((), answer=phrase(said.lang, excuse), is_a_last_resort=True)

    def _for_each(self, said: Utterance, context: ToolContext, chooser: Chooser) -> Chosen | None:
        chosen = None
        for start, part in _requests(said):
            more = self._for_one(self._listening.reader(part, context), said, chooser)
            if more is None or chosen and (more.is_a_last_resort or more.answer):
                return chosen and replace(chosen, rest=said.part((start, len(said.text))))
            if chosen:
                known = [one.arguments for one in chosen.calls]
                calls = (*chosen.calls, *(one for one in more.calls if one.arguments not in known))
                more = Chosen(calls, chosen.is_in_doubt or more.is_in_doubt)
            chosen = more
        return chosen

    def _for_one(self, reader: RequestReader, whole: Utterance, chooser: Chooser) -> Chosen | None:
        said = reader.utterance
        if said is not whole and said.mood is Mood.request and (calls := _read_by_code(reader)):
            return Chosen(calls)
        if said.mood is Mood.question:
            return None  # it is routed next
        admitted = AdmittedOptions(reader, chooser)
        option, certainty = chooser.pick(CHOOSE, admitted.text, admitted.options)
        weights = chooser.weigh(said.text)
        share = max(share_of(reader, one) for one in (weights, chooser.weigh(whole.text)))
        # The odds are low too where the model would only have put the same in other words.
        is_worded = admitted.is_worded(option)
        is_grounded = (is_worded or option in admitted.items) and (share >= _LIKELY or not weights)
        if option in (QUESTION, READ_LIST) and said.mood is not Mood.remark:
            return look_up(reader, self._listening.mirror, chooser, option == READ_LIST)
        if option in ("", NOTHING, QUESTION, READ_LIST):
            return None
        if certainty < _GROUNDLESS and not is_grounded:
            return None
        if option in GUARDED and not is_worded:
            return None
        maker, found = OrderMaker(reader, chooser), Targets()
        if device := admitted.devices.get(option):
            order = maker.of_a_device(device.action, device.entity_id)
        elif item := admitted.items.get(option):
            order = maker.of_an_item(*item)
        else:
            order, found = maker.of_a_kind(admitted.kinds[option])
            if admitted.kinds[option][0].noun == "*media" and not _is_a_players(found, reader):
                return None
        call = maker.call(order)
        is_lost = call.name == ACT and found.trouble not in ("", "which")
        if is_lost and (said.mood is Mood.remark or not (is_worded or share >= _LIKELY)):
            return None
        # The model alone starts nothing. The words or the embedder must agree, in a plain order.
        if is_worded:
            is_backed = certainty >= _SURE and (share >= _LIKELY or not weights)
        else:
            is_backed = min(certainty, weights.get(HOME, 0)) >= _PLAIN and option in admitted.kinds
        is_terse = said.mood is Mood.unclear and admitted.has_its_verb(order.action) and is_worded
        is_plain = (said.mood is Mood.request or is_terse) and not (reader.is_negated or said.times)
        is_sure = is_backed and is_plain and not maker.is_in_doubt
        return Chosen((call,), not is_sure, is_a_last_resort=is_lost)


def _has_lists(reader: RequestReader) -> bool:
    return bool(reader.index.by_domain.get("todo"))


def _is_a_players(found: Targets, reader: RequestReader) -> bool:
    """With no player named, and none heard in this room, the assistant's own sound is meant."""
    ids, room = {*found.ids, *found.choices}, reader.scene.room
    if room and not found.keys - {"*media"}:
        ids &= {*reader.index.by_place.get(room, ()), *reader.scene.last}
    return is_heard(ids, reader)


def _read_by_code(reader: RequestReader) -> tuple[ToolCall, ...]:
    calls = tuple(reader.calls())
    orders = (
        Order(one.arguments["action"], one.arguments["target"]) for one in calls if one.name == ACT
    )
    is_found = all(find(one, reader.index, reader.scene).trouble in ("", "which") for one in orders)
    return calls if is_found else ()


def _requests(said: Utterance) -> Iterator[tuple[int, Utterance]]:
    """With where each starts. A remark stays with a request, whose reason or target it may hold."""
    starts = [
        one.span[0]
        for at, one in enumerate(said.clauses)
        if one.mood in (Mood.request, Mood.question)
        and one.joint in ("and", "then")
        and any(before.mood is Mood.request for before in said.clauses[:at])
    ][: _MOST_REQUESTS - 1]
    ends = [max(one.span[1] for one in said.clauses if one.span[0] < start) for start in starts]
    for span in zip([0, *starts], [*ends, len(said.text)], strict=True):
        yield span[0], said.part(span) if starts else said
