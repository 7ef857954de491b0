"""An utterance with the home's own names in the place of words that sound like them.

"Jeffrey's fan" is "Geoffrey's Fan". A word that means something here is never taken for another,
and words that sound like two names are taken for neither.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import Span, Word, overlap, plain, tokenize
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.words import KIND, NAME, has
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.emergency_numbers import say_digits
from ovos_skill_agent.understanding.sounds import distance, sound
from ovos_skill_agent.understanding.utterance import Rehearing, Utterance

_MOST_WORDS = 3
_MOST_SWAPS = 4
_SLIP = 0.45
"""One sound that is easily mistaken."""
_SURE_FROM = 6
"""In a word of so many sounds, one slip leaves no doubt."""
_VERB_SLIP = 0.8
_OPENERS = ("turn", "put", "add", "open", "close", "lock", "dim", "start", "pause", "is")

_parts_by_index: WeakKeyDictionary[Index, dict[str, dict[str, str]]] = WeakKeyDictionary()


class _Swap(NamedTuple):
    cost: float
    span: Span
    meant: str
    is_in_doubt: bool


def sound_alikes(utterance: Utterance, index: Index) -> Iterator[Rehearing]:
    """The fewest changes first, so that an item for a list stays as it was said."""
    text = _with_commas(utterance.said, index)
    if text != utterance.said:
        yield Rehearing(text)
    words = [one for one in tokenize(text) if not one.is_sign]
    runs = (words[at : at + size] for at in range(len(words)) for size in range(1, _MOST_WORDS + 1))
    names = {swap for run in runs if (swap := _name_for(run, text, index))}
    verbs = _verbs_for(words[0], index) if words and utterance.mood is not Mood.remark else []
    swaps = sorted([*names, *verbs], key=lambda one: (one.is_in_doubt, one))[:_MOST_SWAPS]
    for count in range(1, len(swaps) + 1):
        for chosen in combinations(swaps, count):
            in_order = sorted(chosen, key=lambda one: one.span, reverse=True)
            if not any(overlap(one.span, other.span) for one, other in pairwise(in_order)):
                changed = text
                for _, (start, end), meant, _ in in_order:
                    changed = changed[:start] + meant + changed[end:]
                yield Rehearing(changed, any(one.is_in_doubt for one in chosen))


def _with_commas(text: str, index: Index) -> str:
    """A name ends at its kind in "the lamp the fan and the kettle"."""
    terms = index.hear(text)
    ends = [
        one.span[1]
        for at, (one, other) in enumerate(pairwise(terms))
        if one.has(NAME)
        and (other.has("the") or one.key[0] == KIND and other.has(NAME))
        and (one.key, other.key) not in index.pairs
        and has(terms[at:], "and")
    ]
    return ",".join(text[start:end] for start, end in pairwise([0, *ends, len(text)]))


def _name_for(run: Sequence[Word], text: str, index: Index) -> _Swap | None:
    span = run[0].span[0], run[-1].span[1]
    said = plain(text[slice(*span)])
    terms = index.words.terms(said, phrases=False)
    is_known = all(index.knows(one.key) for one in terms)
    if is_known or len(said) < 2 or any(map(str.isdigit, said)):  # lamp B is not lamp D
        return None
    heard, parts = sound(said, index.lang), _parts(index)
    is_strange = not terms[-1].tags and not _is_a_common_name(said, index.lang)
    # A short name differs from another by one sound: Tom and Tim.
    most = min(0.3 * max(len(heard) - 3, 0), 0.25 * len(heard)) if is_strange else 0
    near = process.extract(
        heard, parts.keys(), scorer=Levenshtein.distance, score_cutoff=int(2 * most) + 2, limit=12
    )
    costs = sorted(
        (distance(heard, one), key, written)
        for one, *_ in near
        for key, written in parts[one].items()
        # A shared word would hide how far apart the rest is: "Peter's lamp", "Mia's lamp".
        if set(said.split()).isdisjoint(plain(written).split())
    )
    if not costs or (cost := costs[0][0]) > most:
        return None
    if any(other < cost + _SLIP and (cost or not other) for other, *_ in costs[1:]):
        return None
    return _Swap(cost, span, costs[0][2], cost > _SLIP * (len(heard) >= _SURE_FROM))


def _verbs_for(word: Word, index: Index) -> list[_Swap]:
    """The first word is the one most often clipped: "at milk to the list"."""
    rows, heard = table(index.lang, "home_words.list"), sound(word.text, index.lang)
    verbs = {one for row in _OPENERS for one in rows.get(row, ()) if " " not in one}
    term = index.words.term(word.key, word.span, "")
    if index.knows(term.key) or term.tags and not term.has("at", "and", "it"):
        return []
    costs = sorted((distance(heard, sound(one, index.lang)), one) for one in verbs)
    return [_Swap(cost, word.span, one, True) for cost, one in costs[:2] if cost <= _VERB_SLIP]


def _is_a_common_name(said: str, lang: str) -> bool:
    """Who says "bathroom" in a home without one does not mean the ballroom."""
    return any(said == plain(one) for row in table(lang, "home_names.list").values() for one in row)


def _parts(index: Index) -> dict[str, dict[str, str]]:
    """Each word and pair of words in a name, by its sound and then by its keys."""
    if index not in _parts_by_index:
        home, lang = index.home, index.lang
        names = {name for one in (*home.devices.values(), *home.places) for name in one.names}
        worded = [[one.text for one in tokenize(name) if not one.is_sign] for name in names]
        runs = {run for words in worded for run in (*words, *map(" ".join, pairwise(words)))}
        parts: dict[str, dict[str, str]] = defaultdict(dict)
        for run in sorted({*runs, *table(lang, "home_words.list").get("off", ())}):
            if not any(map(str.isdigit, run)) or len(run) == 1:
                key = " ".join(one.key for one in index.words.terms(run, phrases=False))
                parts[sound(say_digits(run, lang) if run.isdecimal() else run, lang)][key] = run
        _parts_by_index[index] = dict(parts)
    return _parts_by_index[index]
