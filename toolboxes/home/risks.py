"""Which calls need a yes: by what they may bring about, and by what was really said."""

from collections.abc import Sequence
from itertools import pairwise

from ovos_skill_agent.speech.words import overlap
from ovos_skill_agent.toolboxes.home.acting import Errand
from ovos_skill_agent.toolboxes.home.grammar import LIGHT_VERBS
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.reader import RequestReader
from ovos_skill_agent.toolboxes.home.services import LIST_ACTIONS, Service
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
_WAYS_IN = {"*door", "*gate", "*lock", "*opener"}
_GUARDED = ("lock", "valve", "alarm_control_panel", "script", "button", "input_button")
_SWITCHES = ("switch", "input_boolean")
_PREPOSITIONS = ("in", "of", "to", "from", "on", "off", "out")


def lets_in(step: Service, index: Index) -> bool:
    """It lets somebody or water in, or does what only its author knows."""
    device = step.device
    if device.domain in ("lock", "alarm_control_panel"):
        return step.deed in ("unlock", "disarm")
    # An opener may take "off" for a press too.
    stops = step.deed == "turn_off" and not index.kinds[device.id] & _WAYS_IN
    if stops or step.deed in ("close", "stop") or step.data.get("position") == 0:
        return False
    return any(_guards(one, index) for one in (device.id, *index.home.members(device.id)))


def sweeps_a_plug(errand: Errand, reader: RequestReader, known: Sequence[str]) -> bool:
    """A switch may feed a freezer or an oven, so "all" is not enough: it must be named or known."""
    index, said = reader.index, {term.key for term in reader.terms} - {"*switch"}
    said -= index.place_keys
    if not has(reader.terms, "all", "thing") and not any(term.plural for term in reader.terms):
        return False
    return any(
        index.kinds[one].isdisjoint(("*light", "*fan", "*tv", "*speaker"))
        and not any(form & said for form in index.names[one])
        for one in errand.found.ids
        if one.startswith("switch.") and one not in known
    )


def is_no_order(errand: Errand, reader: RequestReader) -> bool:
    """For any model's call: the device is only where something is put, or is only spoken of."""
    way = next((one for one in _WAYS[:2] if errand.order.action in one), None)
    terms = [term for term in reader.terms if not term.has("filler")]
    if way and not any(_orders(terms, at, way) for at in range(len(terms))):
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


def has_an_end(errand: Errand, reader: RequestReader) -> bool:
    """As "for ten minutes" and "until seven", which no call can hold. Not "I'm out until seven"."""
    if errand.order.action in (*LIST_ACTIONS, "undo"):
        return False
    clauses = reader.utterance.clauses
    told = [one.span for one in clauses if one.mood in (Mood.remark, Mood.question)]
    told *= len(told) < len(clauses)
    # "Bis sieben" is an hour, unless it is the amount.
    times = _times(reader, or_doubtful=errand.order.amount.number is None)
    times = [one for one in times if not any(overlap(one.span, span) for span in told)]
    return any(one.lead == "until" or (one.when and one.when.length) for one in times)


def _times(reader: RequestReader, or_doubtful: bool = False) -> list[Time]:
    """Those that no plan has taken, and that are no part of a name."""
    spans = [term.span for term in reader.terms if not term.has(NAME)]
    times = (one for one in reader.utterance.times if or_doubtful or not one.doubtful)
    return [one for one in times if any(overlap(one.span, span) for span in spans)]


def _orders(terms: Sequence[Tagged], at: int, way: set[str]) -> bool:
    """The "on" of "turn on the stove" does, and that of "put the pan on the stove" does not."""
    after, follows_a_verb = terms[at + 1 : at + 2], at < 2 or terms[at - 1].has(*LIGHT_VERBS)
    leads = has(after, "of", "from") or (has(after, "the", "a", NAME) and not follows_a_verb)
    return terms[at].has(*way) and not (leads and terms[at].has(*_PREPOSITIONS))


def _guards(entity_id: str, index: Index) -> bool:
    domain, kinds = entity_id.partition(".")[0], index.kinds_of(entity_id)
    if domain == "cover":
        return kinds.isdisjoint(("*blind", "*awning", "*window")) or bool(kinds & _WAYS_IN)
    return domain in _GUARDED or (domain in _SWITCHES and bool(kinds & {*_WAYS_IN, "*valve"}))
