"""Utterances that lean on the turn before: the answer to "which one?", and a correction."""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import Arguments
from ovos_skill_agent.toolboxes.home import targets
from ovos_skill_agent.toolboxes.home.amounts import Amount, read_value
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.labels import handle, handles
from ovos_skill_agent.toolboxes.home.lists import are_items, items_of
from ovos_skill_agent.toolboxes.home.reader import RequestReader
from ovos_skill_agent.toolboxes.home.services import domains_for
from ovos_skill_agent.toolboxes.home.steps import LIST_ACTIONS
from ovos_skill_agent.toolboxes.home.targets import TARGET_TAGS, Order, Scene, Targets, find
from ovos_skill_agent.toolboxes.home.wording import MOST_NAMED
from ovos_skill_agent.toolboxes.home.words import NAME, NUMBER, SLIGHT, Tagged, as_written, has
from ovos_skill_agent.understanding.clauses import Mood

_PLACES = {"first": 0, "second": 1, "third": 2, "last": -1}


class WhichOne(NamedTuple):
    tool: str
    arguments: Arguments
    found: Targets


def read_choice(terms: Sequence[Tagged], asked: WhichOne, index: Index) -> ToolCall | None:
    ids = _chosen(terms, asked.found.choices, asked.found.is_plural, index)
    arguments = {**asked.arguments, "target": handles(asked.found.ids + ids)}
    return ToolCall(asked.tool, arguments) if ids else None


def read_correction(new: RequestReader, last: Arguments, choices: Sequence[str]) -> Arguments:
    """What changes in the last call: its device, setting or item. `choices` led to that call."""
    action, terms, index, text = last["action"], new.terms, new.index, new.utterance.text
    ids = find(Order(action, last["target"]), index, new.scene).ids
    is_both = len(ids) == len(terms) == 1 and terms[0].has("all")
    if is_both or has(terms, "other"):
        keys = {term.key for term in _telling(terms) if not term.has("other", "all")}
        if len(ids) != 1 or not all(ids[0] in index.by_key.get(key, ()) for key in keys):
            return {}
        others = [one for one in choices if one != ids[0]] or _alike(ids[0], index)
        if is_both:
            return {"target": handles([*ids, *others])} if len(others) == 1 else {}
        return {"target": targets.EITHER.join(map(handle, others))} if others else {}
    amount, way = read_value(text, index.lang)
    if amount and amount.is_setting and not way and "value" in last and action not in LIST_ACTIONS:
        domains = {index.home.devices[one].domain for one in ids}
        return {"value": str(amount)} if domains <= domains_for("set", amount) else {}
    if chosen := _chosen(terms, choices, False, index):
        return {"target": handles(chosen)}
    if _is_a_target(terms) and has(terms, NAME, "here"):
        target = as_written(_without_one(terms))
        if find(Order(action, target), index, new.scene).trouble in ("", "which"):
            return {"target": target}
    is_a_thing = new.utterance.mood is Mood.unclear and not new.utterance.times
    if action not in LIST_ACTIONS or not is_a_thing or not are_items(terms) or new.calls():
        return {}
    items = items_of(last["value"], index.lang)
    misheard = max(reversed(items), key=lambda one: fuzz.ratio(one, text, score_cutoff=50))
    return {"value": ", ".join(text if one == misheard else one for one in items)}


def _chosen(
    terms: Sequence[Tagged], among: Sequence[str], may_be_several: bool, index: Index
) -> tuple[str, ...]:
    """After "in which room?" all that are there are meant, if the request had a plural."""
    choices, telling = tuple(one for one in among if one in index.home.devices), _telling(terms)
    places = [_PLACES[tag] for term in telling for tag in term.tags if tag in _PLACES]
    if places and len(telling) == 1 and max(places[0], 0) < len(choices) <= MOST_NAMED:
        return (choices[places[0]],)
    if not choices or not _is_a_target(terms):
        return ()
    resolver = targets.Resolver(
        index, Scene(among=choices), targets.LOOK, Amount(), index.by_domain
    )
    found, is_plural = (
        resolver.resolve(targets.as_target(_without_one(terms))),
        has(terms, "all", "and"),
    )
    if found.trouble == "which" and may_be_several:
        is_one_room = len({index.home.devices[one].area for one in found.choices}) == 1
        return found.choices if is_one_room else ()
    fits = is_plural or (found.keys and (may_be_several or len(found.ids) == 1))
    return found.ids if fits and not found.trouble else ()


def _without_one(terms: Sequence[Tagged]) -> list[Tagged]:
    return [term for term in terms if not term.has("one") or term.has(NAME)]


def _telling(terms: Sequence[Tagged]) -> list[Tagged]:
    return [term for term in terms if not term.has("one", *SLIGHT) or term.has(NAME)]


def _is_a_target(terms: Sequence[Tagged]) -> bool:
    return bool(telling := _telling(terms)) and all(t.has(*TARGET_TAGS, NUMBER) for t in telling)


def _alike(entity_id: str, index: Index) -> list[str]:
    """Of its kind, those that share its room, and then the most of its name."""
    own = index.home.devices[entity_id]

    def likeness(one: str) -> tuple[bool, int]:
        is_near = own.area is not None and index.home.devices[one].area == own.area
        return is_near, len(index.names[one][0] & index.names[entity_id][0])

    others = sorted(index.by_domain[own.domain] - {entity_id})
    best = max(map(likeness, others), default=())
    return [one for one in others if any(best) and likeness(one) == best]
