"""Which calls need a yes: by what they may bring about, and by what was really said."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ovos_skill_agent.speech.words import overlap
from ovos_skill_agent.toolboxes.home.acting import Errand, viewed
from ovos_skill_agent.toolboxes.home.grammar import LIGHT_VERBS
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.kinds.base import WAYS_IN
from ovos_skill_agent.toolboxes.home.reader import RequestReader
from ovos_skill_agent.toolboxes.home.steps import Consequence, Service
from ovos_skill_agent.toolboxes.home.words import ASPECT, KIND, NAME, Tagged, has
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.times import Time

_WAYS = (
    {"turn_on", "on", "start", "play"},
    {"turn_off", "off", "out", "stop", "pause"},
    {"open", "unlock"},
    {"close", "lock"},
    {"increase", "up", "raise", "brighten", "brighter", "warmer", "louder", "faster"},
    {"decrease", "down", "lower", "dim", "dimmer", "cooler", "quieter", "slower"},
)
"""In pairs of opposites."""
_PREPOSITIONS = ("in", "of", "to", "from", "on", "off", "out")


def lets_in(step: Service, index: Index) -> bool:
    """It lets somebody in, or does what only its author knows. A scene names none of its plugs."""
    own, inner = _consequences(step, index)
    least = Consequence.HEAVY if step.device.domain == "scene" else Consequence.GUARDED
    return own is Consequence.GUARDED or inner >= least


def with_members(step: Service, index: Index) -> Service:
    """A yes to a scene is worth little unless the question tells what is in it."""
    is_a_scene, devices = step.device.domain == "scene", index.home.devices
    members = (devices[one] for one in index.home.leaves(step.device.id) if one in devices)
    least = Consequence.HEAVY if is_a_scene else Consequence.UNKNOWN
    taken = None if is_a_scene else step
    weighty = tuple(one for one in members if viewed(one, index).consequence(taken) >= least)
    return replace(step, members=weighty) if weighty else step


def reaches_the_unnamed(
    errand: Errand, reader: RequestReader, known: Sequence[str], is_read: bool
) -> bool:
    """What may feed a freezer, heat or flood must itself be named, or have just been spoken of."""
    index, unsure = reader.index, False
    said = {
        term.key
        for before, term in pairwise([Tagged(""), *reader.terms])
        if not (term.key[:1] == KIND and (term.plural or before.has("all")))
    }
    every, telling = {term.key for term in reader.terms}, said - index.place_keys - {"*switch"}
    for step in errand.steps:
        entity_id, (own, inner) = step.device.id, _consequences(step, index)
        if inner and step.device.domain != "scene":
            return True
        forms, whole = index.names[entity_id], every if entity_id in index.plurals else said
        if own and entity_id not in known and not any(form <= whole for form in forms):
            kinds = index.kinds[entity_id] & telling  # "the mower", where there is one
            is_the_only = any(index.by_key[key] == {entity_id} for key in kinds)
            if not is_the_only and not any(form & telling for form in forms):
                return True
            unsure = True
    # A part of its name will do in a plain command, and not in "I could do with a coffee".
    return unsure and not (is_read or reader.calls())


def is_no_order(errand: Errand, reader: RequestReader) -> bool:
    """For any model's call: the device is only where something is put, or is only spoken of."""
    way = next((one for one in _WAYS[:2] if errand.order.action in one), None)
    terms = [term for term in reader.terms if not term.has("filler")]
    is_ordered = way and any(_orders(terms, at, way) for at in range(len(terms)))
    if is_ordered and reader.utterance.mood is Mood.request and not has(terms, "put", "go"):
        return False  # whatever follows, as in "turn on the fan for the baby"
    if way and not is_ordered:
        index, is_led = reader.index, False
        ids = {one for one in errand.found.ids if not one.startswith("media_player.")}
        for term in terms[1:]:
            if (
                is_led
                and term.key not in index.place_keys
                and ids & index.by_key.get(term.key, set())
            ):
                return not reader.calls()
            is_led = term.has(*_PREPOSITIONS) or (is_led and term.has("the", NAME))
    return reader.only_sounds_like_an_order


def is_doubtful(errand: Errand, reader: RequestReader) -> bool:
    """Whether a small model's call may not be what was said."""
    order, found, terms, index = errand.order, errand.found, reader.terms, reader.index
    tags = {tag for term in terms for tag in term.tags[:1]}
    passed = {tag for term in index.hear(order.target) for tag in term.tags}
    if reader.is_negated or tags & {"other", "except"} - passed or _times(reader):
        return True
    if "all" in passed and tags.isdisjoint(("all", "thing", "house")):
        return True
    for at, way in enumerate(_WAYS):
        if order.action in way and tags & _WAYS[at ^ 1] and not tags & way:
            return True
    if order.amount.number not in (None, *(one.value for one in reader.utterance.numbers)):
        return True
    said = {term.key for term in terms if term.has(NAME)}
    if set(found.ids) <= set(reader.scene.last) and not said:
        return False
    telling = {key for key in said if key[0] not in (KIND, ASPECT)}
    is_added = any(key[0] not in (KIND, ASPECT) and key not in said for key in found.keys)
    is_qualified = any(not one.tags and after.key[:1] == KIND for one, after in pairwise(terms))
    fitting = set().union(*(index.by_key.get(key, ()) for key in telling or said))
    return is_added or is_qualified or not fitting.issuperset(found.ids)


def _times(reader: RequestReader) -> list[Time]:
    """Those that no plan has taken, and that are no part of a name."""
    spans = [term.span for term in reader.terms if not term.has(NAME)]
    times = (one for one in reader.utterance.times if not one.doubtful)
    return [one for one in times if any(overlap(one.span, span) for span in spans)]


def _orders(terms: Sequence[Tagged], at: int, way: set[str]) -> bool:
    """The "on" of "turn on the stove" does, and that of "put the pan on the stove" does not."""
    after, follows_a_verb = terms[at + 1 : at + 2], at < 2 or terms[at - 1].has(*LIGHT_VERBS)
    leads = has(after, "of", "from") or (has(after, "the", "a", NAME) and not follows_a_verb)
    return terms[at].has(*way) and not (leads and terms[at].has(*_PREPOSITIONS))


def _consequences(step: Service, index: Index) -> tuple[Consequence, Consequence]:
    """Its own, and the worst among its members."""
    home, kind = index.home, viewed(step.device, index)
    own, members = kind.consequence(step), [home.seen(one) for one in home.leaves(step.device.id)]
    if not members:
        return own, Consequence.SLIGHT
    is_a_scene = step.device.domain == "scene"
    inner = max(viewed(one, index).consequence(None if is_a_scene else step) for one in members)
    if not own and kind.weight and inner is Consequence.UNKNOWN:
        return own, own  # the group's name tells what its plugs feed
    return (own if WAYS_IN & index.kinds[step.device.id] else Consequence.SLIGHT), inner
