"""The order that a whole garbled utterance sounds like, of those that this home can take.

A recogniser also parts words in the wrong places: "closely blinds" is "close the blinds". So each
common wording is filled with each name that may be in there, and compared as one row of sounds.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, product
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.home.name_sounds import MARGIN, KnownName, NameSounds
from ovos_skill_agent.toolboxes.home.words import NAME, NUMBER
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.sounds import distance, outline
from ovos_skill_agent.understanding.utterance import Rehearing, Utterance

_MOST_NAMES = 12
_SHORTLIST = 24
_LONGEST = 40
"""In sounds."""
_NEAR = 0.33
"""How far off the whole may be for each sound."""


class _Candidate(NamedTuple):
    wording: str
    row: str
    name: KnownName


def near_order(
    said: Utterance, near: Sequence[tuple[float, KnownName]], names: NameSounds
) -> Iterator[Rehearing]:
    """One at most. Its time and its amount stay as they were heard."""
    if said.mood not in (Mood.request, Mood.unclear) or said.conditions or said.has_exception:
        return
    times = [span for one in said.clauses if one.when for span in one.when.spans]
    words, amount = _parted(said.without(times).text, names)
    if not 0 < len(heard := names.sound(words)) <= _LONGEST:
        return
    if not amount and all(one.tags and one.tags[0] != "it" for one in names.index.hear(words)):
        return  # "the kettles on" was heard right, and is no order
    likely = [*dict.fromkeys(name for _, name in sorted(near) if name.is_whole)][:_MOST_NAMES]
    candidates = {*(one for one in likely if _is_in(one, heard, names)), *_as_heard(words, names)}
    single = sorted(one for one in candidates if len(names.devices(one)) == 1)
    orders = list(_orders(single, bool(amount), names))
    close = process.extract(
        outline(heard),
        [outline(sounds) for sounds, _ in orders],
        scorer=Levenshtein.distance,
        limit=_SHORTLIST,
    )
    ranked = sorted((distance(heard, orders[at][0]), orders[at][1]) for *_, at in close)
    fitting = [(cost, one) for cost, one in ranked if names.slip(words, one.wording)]
    if not fitting or fitting[0][0] > _NEAR * len(heard):
        return
    cost, best = fitting[0]
    meant = names.devices(best.name)
    rivals = (one for more, one in fitting if more < cost + MARGIN)
    if all(one.row == best.row and names.devices(one.name) == meant for one in rivals):
        wording = table(said.lang, "hearing_orders.list")[best.row][0]
        order = wording.replace("#", amount).replace("{}", best.name.text)
        yield Rehearing(" ".join([order, *map(said.at, dict.fromkeys(times))]), True, cost)


def _parted(text: str, names: NameSounds) -> tuple[str, str]:
    """The words less a "please" at either end; and all from a number that is in no name."""
    terms = list(dropwhile(lambda one: one.has("filler", "and"), names.index.hear(text)))
    while terms and terms[-1].has("filler", "and"):
        terms.pop()
    if not terms:
        return "", ""
    end = terms[-1].span[1]
    cut = next((one.span[0] for one in terms if one.has(NUMBER) and not one.has(NAME)), end)
    return text[terms[0].span[0] : cut], text[cut:end]


def _is_in(name: KnownName, heard: str, names: NameSounds) -> bool:
    sounds = names.sound(name.text)
    return distance(sounds, heard, anywhere=True) <= names.reach(name) * len(sounds)


def _as_heard(words: str, names: NameSounds) -> Iterator[KnownName]:
    """As "blinds in the study", which is no name of the home's."""
    if terms := [one for one in names.index.hear(words) if one.has(NAME)]:
        text = words[terms[0].span[0] : terms[-1].span[1]]
        yield KnownName(text, tuple(one.key for one in terms), False)


def _orders(
    candidates: Iterable[KnownName], has_amount: bool, names: NameSounds
) -> Iterator[tuple[str, _Candidate]]:
    rows = table(names.lang, "hearing_orders.list")
    articles, leads = (["", *rows[one]] for one in ("article", "polite"))
    for name in (
        one for one in candidates if any(key not in names.index.place_keys for key in one.keys)
    ):
        domains = {one.partition(".")[0] for one in names.devices(name)}
        for row in (one for one in rows if domains.intersection(one.split()[1:])):
            wordings = (one for one in rows[row] if ("#" in one) == has_amount)
            for lead, wording, article in product(leads, wordings, articles):
                text = f"{lead} {wording.rstrip('#')}".replace("{}", f"{article} {name.text}")
                yield names.sound(text), _Candidate(text, row, name)
