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
from ovos_skill_agent.toolboxes.home.words import KIND, NAME, SLIGHT, has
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
_WIDE_SLIP = 0.8
_A_SOUND = 0.27
"""How far off a word may be for each of its sounds."""
_OPENERS = ("turn", "put", "add", "open", "close", "lock", "dim", "start", "pause")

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


def _name_for(run: Sequence[Word], text: str, index: Index) -> _Swap | None:
    span = run[0].span[0], run[-1].span[1]
    said = plain(text[slice(*span)])
    terms = index.words.terms(said, phrases=False)
    is_known = any(index.knows(one.key) and not one.has(*SLIGHT) for one in terms)
    if is_known or len(said) < 2 or any(map(str.isdigit, said)):  # lamp B is not lamp D
        return None
    heard, parts = sound(said, index.lang), _parts(index)
    near = process.extract(
        heard, parts.keys(), scorer=Levenshtein.distance, score_cutoff=len(heard) // 2 + 1, limit=12
    )
    costs = sorted((distance(heard, one), *part) for one, *_ in near for part in parts[one].items())
    if not costs:
        return None
    (cost, key, meant), *others = costs
    completes = _completes_a_name(key, span, text, index)
    rivals = (one for far, one, _ in others if far < cost + _SLIP and (cost or not far))
    if any(not completes or _completes_a_name(one, span, text, index) for one in rivals):
        return None
    if key.isdecimal() and not completes:
        return None
    is_strange = any(not one.tags for one in terms) and not _is_a_common_name(said, index.lang)
    is_strange = is_strange and (not terms[-1].tags or terms[-1].has(*SLIGHT))
    if cost > is_strange * _leeway(run, heard, key, completes):
        return None
    if costs[0][2].isdecimal() and not _goes_on_a_name(text[: span[0]], costs[0][1], index):
        return None
    return _Swap(cost, span, meant, cost > _SLIP * (len(heard) >= _SURE_FROM))


def _leeway(run: Sequence[Word], heard: str, key: str, completes_a_name: bool) -> float:
    """A short name differs from another by one sound: Tom and Tim."""
    most = _A_SOUND * len(heard)
    if completes_a_name and len(heard) >= _SURE_FROM:
        return most
    is_no_persons = key[0] == KIND or len(run) > 1
    return _WIDE_SLIP if completes_a_name and is_no_persons else max(most - _WIDE_SLIP, 0)


def _completes_a_name(key: str, span: Span, text: str, index: Index) -> bool:
    before, after = (index.words.terms(one, False) for one in (text[: span[0]], text[span[1] :]))
    keys = key.split()
    pairs = [*((one.key, keys[0]) for one in before[-1:]), *((keys[-1], o.key) for o in after[:1])]
    return not index.pairs.isdisjoint(pairs)


def _goes_on_a_name(before: str, key: str, index: Index) -> bool:
    """ "Desk to" may be "Desk 2". Any other "to" or "for" is just that."""
    return any((one.key, key) in index.pairs for one in index.hear(before)[-1:])


def _verbs_for(word: Word, index: Index) -> list[_Swap]:
    """The first word is the one most often clipped: "at milk to the list"."""
    rows, heard = table(index.lang, "home_words.list"), sound(word.text, index.lang)
    verbs = {one for row in _OPENERS for one in rows.get(row, ()) if " " not in one}
    term = index.words.term(word.key, word.span, "")
    if index.knows(term.key) or term.tags and (not term.has("at", "and") or term.has("the")):
        return []
    costs = sorted((distance(heard, sound(one, index.lang)), one) for one in verbs)
    return [_Swap(cost, word.span, one, True) for cost, one in costs[:2] if cost <= _WIDE_SLIP]


def _is_a_common_name(said: str, lang: str) -> bool:
    """Who says "bathroom" in a home without one does not mean the ballroom."""
    return any(said == plain(one) for row in table(lang, "home_names.list").values() for one in row)


def _parts(index: Index) -> dict[str, dict[str, str]]:
    """Each word and pair of words in a name, by its sound and then by its keys."""
    if index not in _parts_by_index:
        home, lang = index.home, index.lang
        names = {name for one in home.devices.values() for name in one.names}
        names |= {name for one in home.places for name in one.names}
        worded = [[one.text for one in tokenize(name) if not one.is_sign] for name in names]
        runs = {run for words in worded for run in (*words, *map(" ".join, pairwise(words)))}
        parts: dict[str, dict[str, str]] = defaultdict(dict)
        for run in sorted({*runs, *table(lang, "home_words.list").get("off", ())}):
            if not any(map(str.isdigit, run)) or len(run) == 1:
                key = " ".join(one.key for one in index.words.terms(run, phrases=False))
                parts[sound(say_digits(run, lang) if run.isdecimal() else run, lang)][key] = run
        _parts_by_index[index] = dict(parts)
    return _parts_by_index[index]
