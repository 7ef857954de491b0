"""An utterance with the home's own names in the place of words that sound like them.

"Jeffrey's fan" is "Geoffrey's Fan". A word that means something here is never taken for another,
and words that sound like two names are taken for neither.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from ovos_skill_agent.speech.words import Span, Word, overlap, tokenize
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.name_sounds import (
    MARGIN,
    KnownName,
    NameSounds,
    Slip,
    name_sounds,
)
from ovos_skill_agent.toolboxes.home.near_orders import near_order
from ovos_skill_agent.toolboxes.home.words import KIND, NAME, has
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.sounds import distance
from ovos_skill_agent.understanding.utterance import Rehearing, Utterance

_MOST_WORDS = 4
_MOST_SWAPS = 3
_SURE, _FOR_A_LOOK = 0.08, 0.1
"""How far off a name may be for each sound: to need no yes; and to be looked at, for which nobody
is asked. The Golden Gate is no garden gate."""
_LONG_WORD = 6
_OPENERS = ("turn", "put", "add", "open", "close", "lock", "dim", "start", "pause")


class _Swap(NamedTuple):
    rank: float
    """The more sounds agree and the fewer differ, the lower."""
    span: Span
    meant: str
    slip: Slip


def sound_alikes(utterance: Utterance, index: Index) -> Iterator[Rehearing]:
    """The fewest changes first, so that an item for a list stays as it was said."""
    text, names = _with_commas(utterance.said, index), name_sounds(index)
    if text != utterance.said:
        yield Rehearing(text)
    words = [one for one in tokenize(text) if not one.is_sign]
    runs = [
        words[at : at + size]
        for size in range(1, _MOST_WORDS + 1)
        for at in range(len(words) - size + 1)
    ]
    near = [names.near(text[_span(run)]) for run in runs]
    found = (_swap(run, text, some, names) for run, some in zip(runs, near, strict=True))
    swaps: list[_Swap] = []
    for swap in sorted(filter(None, found)):
        is_near = utterance.mood is not Mood.question or swap.slip.far <= _FOR_A_LOOK
        if is_near and not any(overlap(swap.span, one.span) for one in swaps):
            swaps.append(swap)
    for count in range(1, _MOST_SWAPS + 1):
        for chosen in combinations(swaps[:_MOST_SWAPS], count):
            changed, slips = text, [one.slip for one in chosen]
            for _, (start, end), meant, _ in sorted(chosen, key=lambda one: one.span, reverse=True):
                changed = changed[:start] + meant + changed[end:]
            is_in_doubt = any(one.far > _SURE for one in slips)
            yield Rehearing(
                _with_commas(changed, index), is_in_doubt, sum(one.cost for one in slips)
            )
    yield from near_order(utterance, [one for some in near for one in some], names)


def narrower(utterance: Utterance, index: Index) -> Iterator[Rehearing]:
    """Of what was read whole: "all light off" is the hall's, less its first sound."""
    text = utterance.said
    for word, after in pairwise(index.hear(text)):
        if word.has("all") and after.has(NAME) and not (after.plural or index.knows(word.key)):
            names, (start, end) = name_sounds(index), (word.span[0], after.span[1])
            said = text[start:end]
            for _, name in names.near(said):
                if name.is_whole and names.sound(name.text)[1:] == names.sound(said):
                    yield Rehearing(text[:start] + name.text + text[end:], True)


def _with_commas(text: str, index: Index) -> str:
    """A name ends at its kind in "the lamp the fan and the kettle", and before a new order."""
    terms = index.hear(text)
    ends = [
        one.span[1]
        for at, (one, other) in enumerate(pairwise(terms))
        if one.has(NAME)
        and one.key not in index.place_keys
        and (one.key, other.key) not in index.pairs
        and (
            (other.has("the") or one.key[0] == KIND and other.has(NAME))
            and has(terms[at:], "and")
            or other.has(*_OPENERS)
            and has(terms[at + 2 : at + 3], "the", "on", "off")
        )
    ]
    return ",".join(text[start:end] for start, end in pairwise([0, *ends, len(text)]))


def _span(run: Sequence[Word]) -> slice:
    return slice(run[0].span[0], run[-1].span[1])


def _swap(
    run: Sequence[Word], text: str, near: Sequence[tuple[float, KnownName]], names: NameSounds
) -> _Swap | None:
    span, said = _span(run), text[_span(run)]
    keys, heard = names.keys(said), names.sound(said)
    if any(name.keys == keys for _, name in near):
        return None
    costs = ((distance(heard, names.sound(one.text)), one) for _, one in near)
    ranked = sorted(pair for pair in costs if pair[1].is_whole or _is_near(*pair, heard, names))
    if not ranked or not _is_near(*ranked[0], heard, names):
        return None
    (cost, name), *others = ranked
    rivals = (one for more, one in others if more < cost + MARGIN and (cost or not more))
    if {*name.keys} <= {*keys} or any(names.are_rivals(name, one) for one in rivals):
        return None
    if cost and (not names.index.knows(name.keys[-1]) or _stands_as_a_verb(span, text, names)):
        return None  # what is to be done is not mended word by word
    slip = names.slip(said, name.text)
    return slip and _Swap(2 * cost - len(heard), (span.start, span.stop), name.text, slip)


def _is_near(cost: float, name: KnownName, heard: str, names: NameSounds) -> bool:
    """The less of a name there is to go by, the better it must fit."""
    size = min(len(heard), len(names.sound(name.text)))
    is_telling = name.is_whole or " " not in name.text and size >= _LONG_WORD
    return cost <= size * (names.reach(name) if is_telling else _FOR_A_LOOK)


def _stands_as_a_verb(span: slice, text: str, names: NameSounds) -> bool:
    """ "Said, the lamp to 60" is not of the shed and the lamp."""
    after = [one for one in names.index.hear(text[span.stop :]) if not one.has("and")]
    return not text[: span.start].strip() and has(after[:1], "the")
