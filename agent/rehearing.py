"""What else may have been said, where code cannot read what the recogniser wrote.

Another hearing counts only if code reads it whole, and it loses no time, condition or negation.
"""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from ovos_skill_agent.agent.claims import Sure
from ovos_skill_agent.agent.route import CARE, By, Route
from ovos_skill_agent.agent.tools import Toolbox, ToolContext
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import plain, tokenize
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.sounds import distance, sound
from ovos_skill_agent.understanding.utterance import Rehearing, Utterance, read

log = logging.getLogger(__name__)

_PAUSES = re.compile(r"(?:[,;:!?…]|(?<!\b\w)\.)+(?= +\w)")
_LONGEST = 200
_MOST_TRIED = 12
_CLOSE = 0.2
"""For each sound of the utterance."""
_A_SLIP = 0.9
"""One or two sounds. More is guessed only of an order, which can be asked about."""


def reheard(
    route: Route,
    said: Utterance,
    toolboxes: Sequence[Toolbox],
    context: ToolContext,
    by_code: Callable[[Utterance], Route | None],
) -> Route | None:
    """`route` is that of `said`. `by_code` gives a route only for what a toolbox reads whole."""
    if context.is_hurried or said.move or said.said[_LONGEST:]:
        return None
    toolboxes = [one for one in toolboxes if one.open_to(context.asker)]
    if _is_lost(route):
        hearings = _in_order(_hearings(said, toolboxes, context))
    elif route.by is By.code and not any(one.is_secret for one in route.claims.values()):
        readers = [one for one in toolboxes if one.id in route.claims]
        readers = [one for one in readers if route.claims[one.id].calls == route.calls]
        hearings = _by_toolboxes(said, readers, replace(context, is_spoken_for=True))
    else:
        return None
    for text, is_in_doubt, cost in islice(hearings, _MOST_TRIED):
        other = read(text, said.lang)
        if cost > _A_SLIP and {said.mood, other.mood} & {Mood.question, Mood.remark}:
            continue
        if _keeps_its_limits(said, other) and (found := by_code(other)) and not _is_lost(found):
            is_asked = said.mood in (Mood.request, Mood.unclear) and not is_in_doubt
            found = replace(
                found,
                reason=f"{found.reason}, as it may have been said",
                sure=found.sure if is_asked else min(found.sure, Sure.SHOULD),
                is_in_doubt=found.is_in_doubt or not is_asked,
            )
            # "Soften the lamp" was heard right, though it sounds like "turn on the lamp".
            return replace(route, otherwise=found) if route.otherwise and cost > _A_SLIP else found
    return None


def _is_lost(route: Route) -> bool:
    claims = route.claims.values()
    if route.by is By.code:
        return any(one.finds_nothing and one.calls == route.calls for one in claims)
    is_taken = any(one.is_secret or one.calls and not one.finds_nothing for one in claims)
    return route.by is not By.dialogue and not route.kind.startswith(CARE) and not is_taken


def _in_order(hearings: Iterable[Rehearing]) -> Iterator[Rehearing]:
    guesses: dict[str, Rehearing] = {}
    for one in hearings:
        if one.is_in_doubt:
            guesses.setdefault(one.text, one)
        else:
            yield one
    yield from sorted(guesses.values(), key=lambda one: one.cost)


def _hearings(
    said: Utterance, toolboxes: Sequence[Toolbox], context: ToolContext
) -> Iterable[Rehearing]:
    unpaused = read(_PAUSES.sub("", said.said), said.lang)
    if unpaused.said != said.said:
        yield Rehearing(unpaused.said)
    yield from _other_transcriptions(said, context.asker.also_heard)
    for version in dict.fromkeys([said, unpaused]):
        yield from _by_toolboxes(version, toolboxes, context)
    for reopened in _reopened(said):
        yield reopened
        more = _by_toolboxes(read(reopened.text, said.lang), toolboxes, context)
        yield from (Rehearing(one.text, True, one.cost + reopened.cost) for one in more)


def _by_toolboxes(
    said: Utterance, toolboxes: Sequence[Toolbox], context: ToolContext
) -> Iterator[Rehearing]:
    for toolbox in toolboxes:
        try:
            yield from toolbox.rehear(said, context)
        except Exception as error:
            log.warning("%s could not rehear the request: %s", toolbox.id, type(error).__name__)


def _reopened(said: Utterance) -> Iterator[Rehearing]:
    """The first word is the one most often clipped: "at milk to the list"."""
    if said.mood in (Mood.request, Mood.question):
        return
    words, lang = [one for one in tokenize(said.said) if not one.is_sign], said.lang
    near = []
    for opening in table(lang, "hearing_orders.list")["opening"]:
        end = words[: len(opening.split())][-1].span[1] if words else 0
        cost = distance(heard := sound(said.said[:end], lang), sound(opening, lang))
        if cost <= min(_A_SLIP, len(heard) * _A_SLIP / 2) and plain(said.said[:end]) != plain(
            opening
        ):
            near.append((cost, opening + said.said[end:]))
    for cost, text in sorted(near)[:2]:
        yield Rehearing(text, True, cost)


def _other_transcriptions(said: Utterance, others: Iterable[str]) -> Iterator[Rehearing]:
    first = sound(said.text, said.lang)
    for text in (one for one in others if not one[_LONGEST:]):
        # One that sounds the same but for its spelling may be the right one; one with the same
        # words is only what OVOS's normalizer has left of the first.
        if (other := read(text, said.lang)).plain != said.plain:
            far = distance(first, sound(other.text, said.lang)) > _CLOSE * len(first)
            if not far or said.mood is not Mood.question:  # a look asks for no yes
                yield Rehearing(text, is_in_doubt=far)


def _keeps_its_limits(said: Utterance, other: Utterance) -> bool:
    def limits(one: Utterance) -> tuple[bool, ...]:
        return bool(one.conditions), bool(one.ruled_out), one.has_exception

    times = {str(one.when) for one in said.times if not one.doubtful}
    return (
        said.mood is not Mood.negation
        and all(now or not was for was, now in zip(limits(said), limits(other), strict=True))
        and times <= {str(one.when) for one in other.times}
        and {one.value for one in said.numbers} <= {one.value for one in other.numbers}
    )
