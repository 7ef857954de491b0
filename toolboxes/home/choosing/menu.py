"""From an utterance to its calls: the model picks for each request, and code weighs the pick."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ovos_skill_agent.agent.menus import Chooser, Chosen
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.route import HOME
from ovos_skill_agent.agent.tools import Menu, ToolContext
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.toolboxes.home.acting import work_out
from ovos_skill_agent.toolboxes.home.choosing.admitting import AdmittedOptions
from ovos_skill_agent.toolboxes.home.choosing.facts import FACTS, look_up
from ovos_skill_agent.toolboxes.home.choosing.items import (
    ITEMS,
    LISTS,
    READ,
    choose_item,
    is_for_a_list,
)
from ovos_skill_agent.toolboxes.home.choosing.options import (
    CHOOSE,
    GUARDED,
    NOTHING,
    QUESTION,
    VACUUM_ROOMS,
)
from ovos_skill_agent.toolboxes.home.choosing.orders import OrderMaker
from ovos_skill_agent.toolboxes.home.choosing.scent import UNASKED, is_heard, may_be_ours, share_of
from ovos_skill_agent.toolboxes.home.listening import Listening
from ovos_skill_agent.toolboxes.home.reader import RequestReader
from ovos_skill_agent.toolboxes.home.steps import LIST_ACTIONS
from ovos_skill_agent.toolboxes.home.targets import ACT, LONGEST_TARGET, LOOK, Targets
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import Utterance

_HARDLY, _LIKELY, _PLAIN = 0.1, 0.5, 0.9
"""Bounds on the embedder's weight for the home."""
_FAINT, _GROUNDLESS, _SURE, _ALONE = 0.3, 0.45, 0.6, 0.7
"""Bounds on the model's odds: for an offer with and without backing, for an act, and for an
offer that only the model stands for."""
_MOST_WORDS, _MOST_REQUESTS = 40, 3


class HomeMenu(Menu):
    tools = (ACT, LOOK, VACUUM_ROOMS)
    jobs = (CHOOSE, FACTS, ITEMS)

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
        if not chosen and said.mood is Mood.remark and "asks by tone" in reader.index.words.style:
            is_ours = share_of(reader, chooser.weigh(said.text), with_sound=False) >= _LIKELY
            chosen = look_up(reader, self._listening.mirror, chooser) if is_ours else None
        is_linked = context.kind == HOME or context.kind == LISTS and _has_lists(reader)
        if chosen or not is_linked or said.mood is Mood.remark:
            return chosen
        excuse = excuse if context.kind == HOME else "could_not"
        return Chosen((), answer=phrase(said.lang, excuse), is_a_last_resort=True)

    def may_do_better(
        self, said: Utterance, calls: Sequence[ToolCall], context: ToolContext
    ) -> bool:
        """An unknown word may be the name of a device that is missing, which no pick mends."""
        reader = self._listening.reader(said, context)
        return all(one.tags for one in reader.terms) and _is_futile(calls, reader)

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
        said, read = reader.utterance, tuple(reader.calls())
        is_futile = _is_futile(read, reader)
        if said is not whole and said.mood is Mood.request and read and not is_futile:
            return Chosen(read)
        if said.mood is Mood.question:
            return None  # it is routed next
        mirror, may_look = self._listening.mirror, said.mood is not Mood.remark and not is_futile
        if is_for_a_list(reader, chooser.weigh(said.text)):
            if isinstance(picked := choose_item(reader, chooser), Chosen):
                return picked
            return look_up(reader, mirror, chooser, True) if picked == READ and may_look else None
        admitted = AdmittedOptions(reader, chooser)
        option, certainty, _ = chooser.pick(CHOOSE, admitted.text, admitted.options)
        if option in ("", NOTHING, QUESTION):
            return look_up(reader, mirror, chooser) if option == QUESTION and may_look else None
        is_of_sound = any(one.noun == "*media" for one in admitted.kinds.get(option, ()))
        weights = [chooser.weigh(one.text) for one in (said, whole)]
        share = max(share_of(reader, one, is_of_sound) for one in weights) if weights[0] else None
        evidence = _Evidence(certainty, share, admitted.is_worded(option))
        device = admitted.devices.get(option)
        has_its_verb = admitted.has_its_verb((device or admitted.kinds[option][0]).action)
        if not evidence.bears_an_offer(
            option, said.mood, has_its_verb, bool(device and device.is_near)
        ):
            return None
        maker, found = OrderMaker(reader, chooser), Targets()
        if device:
            order = maker.of_a_device(device.action, device.entity_id)
        else:
            order, found = maker.of_a_kind(admitted.kinds[option])
        call = maker.call(order)
        is_lost = call.name == ACT and found.trouble not in ("", "which")
        is_vague = order.action == "set" and not order.amount.is_setting
        if is_of_sound and not _is_a_players(found, order.action, reader):
            return None
        if (is_lost or is_vague) and (said.mood is Mood.remark or not evidence.is_about_it):
            return None
        if is_futile and (maker.is_in_doubt or not evidence.is_worded or certainty < _SURE):
            return None
        is_terse = said.mood is Mood.unclear and has_its_verb
        is_plain = (said.mood is Mood.request or is_terse) and not (reader.is_negated or said.times)
        is_backed = evidence.bears_an_act(option in admitted.kinds and not is_of_sound)
        is_sure = is_backed and is_plain and not (maker.is_in_doubt or is_futile)
        return Chosen((call,), not is_sure, is_a_last_resort=is_lost)


class _Evidence(NamedTuple):
    """The model alone starts nothing: the words or the embedder must agree with it."""

    certainty: float
    share: float | None
    """The embedder's weight for the home. None without an embedder."""
    is_worded: bool
    """The speaker has named the device or its kind."""

    @property
    def is_about_it(self) -> bool:
        return self.is_worded or (self.share or 0) >= _LIKELY

    def bears_an_offer(self, option: str, mood: Mood, has_its_verb: bool, is_near: bool) -> bool:
        share, is_ordered = _LIKELY if self.share is None else self.share, mood is Mood.request
        if option in GUARDED and not (self.is_worded and share >= _LIKELY):
            return False
        if share < (_HARDLY if is_ordered else UNASKED):
            least = _SURE if is_ordered and has_its_verb else _PLAIN
            return self.is_worded and self.certainty >= least
        if share < _LIKELY:
            return self.certainty >= (_GROUNDLESS if self.is_worded and is_ordered else _ALONE)
        if is_ordered and (self.is_worded or is_near):
            return True  # the odds are low too where the model would have used other words
        return self.certainty >= (_FAINT if share >= _PLAIN or self.is_worded else _GROUNDLESS)

    def bears_an_act(self, may_be_unworded: bool) -> bool:
        if self.is_worded:
            return self.certainty >= _SURE and (self.share is None or self.share >= _LIKELY)
        return may_be_unworded and min(self.certainty, self.share or 0) >= _PLAIN


def _has_lists(reader: RequestReader) -> bool:
    return bool(reader.index.by_domain.get("todo"))


def _is_a_players(found: Targets, action: str, reader: RequestReader) -> bool:
    """With no player named, and none heard in this room, the assistant's own sound is meant."""
    ids, room = {*found.ids, *found.choices}, reader.scene.room
    if room and not found.keys - {"*media"}:
        ids &= {*reader.index.by_place.get(room, ()), *reader.scene.last}
    return is_heard(ids, reader, or_paused=action in ("start", "next", "previous"))


def _is_futile(calls: Sequence[ToolCall], reader: RequestReader) -> bool:
    """Code has read them, and they would end in "I can't": "power up the vacuum" is no "up"."""
    for given in (one.arguments for one in calls if one.name == ACT):
        if given["action"] in (*LIST_ACTIONS, "undo"):
            continue
        action, target, value = (str(given.get(one, "")) for one in ("action", "target", "value"))
        errand = work_out(action, target, value, reader.index, reader.scene)
        if errand.found.trouble in ("none", "cannot"):
            return True
    return False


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
