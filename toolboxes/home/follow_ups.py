"""Utterances that lean on the turn before: the answer to "which one?", and a correction."""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import Arguments
from ovos_skill_agent.toolboxes.home.amounts import Amount, read_value
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.labels import handle, handles
from ovos_skill_agent.toolboxes.home.lists import are_items, items_of
from ovos_skill_agent.toolboxes.home.services import LIST_ACTIONS, domains_for
from ovos_skill_agent.toolboxes.home.targets import (
    EITHER,
    LOOK,
    TARGET_TAGS,
    Order,
    Resolver,
    Scene,
    Targets,
    as_target,
    find,
)
from ovos_skill_agent.toolboxes.home.wording import MOST_NAMED
from ovos_skill_agent.toolboxes.home.words import NAME, NUMBER, SLIGHT, Tagged, has
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import Utterance

_PLACES = {"first": 0, "second": 1, "third": 2, "last": -1}


class WhichOne(NamedTuple):
    tool: str
    arguments: Arguments
    found: Targets


def read_choice(terms: Sequence[Tagged], asked: WhichOne, index: Index) -> ToolCall | None:
    choices = tuple(one for one in asked.found.choices if one in index.home.devices)
    said = [term for term in terms if not term.has("one") or term.has(NAME)]
    telling = [term for term in said if not term.has(*SLIGHT) or term.has(NAME)]
    if not telling or not choices:
        return None
    places = [_PLACES[tag] for tag in telling[0].tags if tag in _PLACES]
    ids: tuple[str, ...] = ()
    if places and len(telling) == 1 and places[0] < len(choices) <= MOST_NAMED:
        ids = (choices[places[0]],)
    elif all(term.has(*TARGET_TAGS, NUMBER) for term in telling):
        resolver = Resolver(index, Scene(among=choices), LOOK, Amount(), index.by_domain)
        found, is_plural = resolver.resolve(as_target(said)), has(said, "all", "and")
        ids = () if found.trouble or not (found.keys or is_plural) else found.ids
        # After "in which room?" all that are there are meant, if the request had a plural.
        if len(ids) > 1 and not is_plural and not asked.found.is_plural:
            ids = ()
        if found.trouble == "which" and asked.found.is_plural:
            areas = {index.home.devices[one].area for one in found.choices}
            ids = found.choices if len(areas) == 1 else ()
    arguments = {**asked.arguments, "target": handles(asked.found.ids + ids)}
    return ToolCall(asked.tool, arguments) if ids else None


def read_correction(
    new: Utterance, last: Arguments, choices: Sequence[str], index: Index, scene: Scene
) -> Arguments | None:
    """The last call, with another device, setting or item. `choices` led to that call."""
    action, terms = last["action"], index.hear(new.text)
    ids = find(Order(action, last["target"]), index, scene).ids
    telling = [term for term in terms if not term.has("one", "other", *SLIGHT) or term.has(NAME)]
    if (
        has(terms, "other")
        and len(ids) == 1
        and all(ids[0] in index.by_key.get(t.key, ()) for t in telling)
    ):
        others = [one for one in choices if one != ids[0]] or _alike(ids[0], index)
        return {**last, "target": EITHER.join(map(handle, others))} if others else None
    amount, way = read_value(new.text, index.lang)
    if amount and amount.is_setting and not way and "value" in last and action not in LIST_ACTIONS:
        domains = {index.home.devices[one].domain for one in ids}
        return {**last, "value": str(amount)} if domains <= domains_for("set", amount) else None
    if telling and all(term.has(*TARGET_TAGS, NUMBER) for term in telling):
        if choices and (
            chosen := read_choice(terms, WhichOne("", last, Targets(choices=tuple(choices))), index)
        ):
            return chosen.arguments
        target = new.without(
            term.span for term in terms if term.has("one") and term not in telling
        ).text
        if find(Order(action, target), index, scene).trouble in ("", "which"):
            return {**last, "target": target}
    is_a_thing = new.mood is Mood.unclear and not new.times and not has(terms, "other")
    if action in LIST_ACTIONS and is_a_thing and are_items(terms):
        items = items_of(last["value"], index.lang)
        misheard = max(reversed(items), key=lambda one: fuzz.ratio(one, new.text, score_cutoff=50))
        return {**last, "value": ", ".join(new.text if one == misheard else one for one in items)}
    return None


def _alike(entity_id: str, index: Index) -> list[str]:
    """Of its kind, those that share its room, and then the most of its name."""
    own = index.home.devices[entity_id]
    likeness = {
        one: (own.area is not None and other.area == own.area, len(shared))
        for one in index.by_domain[own.domain] - {entity_id}
        for other, shared in [
            (index.home.devices[one], index.names[one][0] & index.names[entity_id][0])
        ]
    }
    best = max(likeness.values(), default=(False, 0))
    return sorted(one for one in likeness if likeness[one] == best and any(best))
