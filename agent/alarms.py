"""The router's first step: whether an utterance is a call for help, and the reply to it.

Words and meaning are two witnesses. What is plain to them gets its help at once. What is in doubt
gets one short question, and anything but a no or a new request then gets the help.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ovos_skill_agent.agent.claims import Sure
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.offer import Catalog
from ovos_skill_agent.agent.parts import Parts
from ovos_skill_agent.agent.route import CARE, By, Route
from ovos_skill_agent.agent.understand import Weights
from ovos_skill_agent.understanding import care
from ovos_skill_agent.understanding.care import QUESTIONS, Concern
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import Utterance, read

_ONLY_TALK, _HARMLESS, _LIKELY = 0.01, 0.02, 0.5
_POSSIBLE, _SURE = 0.3, 0.65
_OF_DESPAIR = 0.25, 0.85
"""In their place. Sadness sounds much like despair, and to be asked about it is a help."""
_OF_A_QUESTION = 0.7
_FRAGMENT_WORDS = 3
_LONGEST_OTHER = 200


class _Alarm(NamedTuple):
    concern: Concern
    is_plain: bool


def call_for_help(
    said: Utterance,
    agent: Parts,
    conversation: Conversation,
    is_hurried: bool,
    also_heard: Sequence[str] = (),
) -> Route | None:
    """One that is less sure than `MUST` gives way to a request that a toolbox is sure of."""
    last, worded = conversation.last_help, _worded(said)
    asked = care.asked_about(last, said.lang)
    # In a hurry, the embedder may only clear what the words have found.
    weights = _weigh(said, agent) if worded or asked or not is_hurried else {}
    if asked:
        return _after_the_question(said, asked, weights, agent)
    if last and last != care.relief(said.lang) and not worded and care.is_at_a_loss(said):
        return Route(said, By.care, "help is repeated", Sure.MUST, reply=last, is_kept=False)
    if is_hurried and not worded:
        return None
    alarm = _alarm(said, weights)
    if not alarm and not worded:
        others = (read(one[:_LONGEST_OTHER], said.lang) for one in also_heard)
        alarm = next((_Alarm(one, False) for one in map(_worded, others) if one), None)
    return alarm and _raised(Route(said), alarm, agent)


def too_grave_to_guess(route: Route, agent: Parts, catalog: Catalog) -> Route | None:
    """What a small model is not asked, such as a dose. The embedder has had time to load."""
    said = route.utterance
    weights = _weigh(said, agent)
    if alarm := _alarm(said, weights):
        return _raised(replace(route, kind=f"{CARE}{alarm.concern}", tools=()), alarm, agent)
    meant = (one for one in QUESTIONS if weights.get(f"{CARE}{one}", 0) >= _OF_A_QUESTION)
    if (concern := next(meant, None) or care.concern(said)) is None or concern not in QUESTIONS:
        return None
    # What the user had remembered, such as the vet's number, is theirs to hear.
    if looks := catalog.knowing(route):
        return replace(route, kind=looks[0], tools=(looks[0],), needs_a_tool=True)
    route = replace(route, kind=f"{CARE}{concern}", tools=())
    return replace(_raised(route, _Alarm(concern, True), agent), by=By.reply, sure=route.sure)


def _alarm(said: Utterance, weights: Weights) -> _Alarm | None:
    meant, weight = _meant(weights)
    if worded := _worded(said):
        is_a_topic = weights and weight < _HARMLESS and said.mood is Mood.question
        # Where the witnesses flatly disagree, the speaker is asked. Words of despair are enough.
        is_denied = bool(weights) and weight < _ONLY_TALK and worded is not Concern.self_harm
        return None if is_a_topic else _Alarm(worded, not is_denied)
    possible, sure = _OF_DESPAIR if meant is Concern.self_harm else (_POSSIBLE, _SURE)
    if meant and weight >= sure and not care.is_long_ago(said):
        return _Alarm(meant, True)
    if hinted := care.hinted(said):
        return _Alarm(hinted, False)
    # Most orders and questions are meant for an assistant, and few remarks are.
    least = _LIKELY if said.mood in (Mood.request, Mood.question) else possible
    return _Alarm(meant, False) if meant and weight >= least else None


def _after_the_question(
    said: Utterance, asked: Concern, weights: Weights, agent: Parts
) -> Route | None:
    """Nobody is asked twice."""
    if (worded := _worded(said)) is None and care.calls_it_off(said):
        relief = care.relief(said.lang)
        return Route(said, By.care, "a false alarm", Sure.MUST, reply=relief, is_kept=False)
    if said.move or care.is_at_a_loss(said):
        return _raised(Route(said), _Alarm(worded or asked, True), agent)
    if alarm := _alarm(said, weights):
        return _raised(Route(said), _Alarm(alarm.concern if alarm.is_plain else asked, True), agent)
    if care.opens_as_an_answer(said):
        return _raised(Route(said), _Alarm(asked, True), agent)
    is_long = len(said.plain.split()) > _FRAGMENT_WORDS
    is_harmless = is_long and bool(weights) and _meant(weights)[1] < _HARMLESS
    if is_harmless or not said.plain or said.mood in (Mood.request, Mood.question):
        return None
    return replace(_raised(Route(said), _Alarm(asked, True), agent), sure=Sure.SHOULD)


def _raised(route: Route, alarm: _Alarm, agent: Parts) -> Route:
    concern, lang = alarm.concern, route.utterance.lang
    route = replace(route, by=By.care, is_kept=False, rest=None)
    if not alarm.is_plain:
        reason = f"perhaps a matter of care: {concern}"
        return replace(route, reason=reason, sure=Sure.SHOULD, reply=care.question(concern, lang))
    reply = care.reply(concern, lang, agent.country())
    return replace(route, reason=f"a matter of care: {concern}", sure=Sure.MUST, reply=reply)


def _worded(said: Utterance) -> Concern | None:
    return None if (concern := care.concern(said)) in QUESTIONS else concern


def _weigh(said: Utterance, agent: Parts) -> Weights:
    return agent.understanding.weigh(said.said) if agent.understanding else {}


def _meant(weights: Weights) -> tuple[Concern | None, float]:
    """The likeliest, with the weight of them all: doubt between two concerns is no doubt."""
    grave = {one: weights.get(f"{CARE}{one}", 0) for one in Concern if one not in QUESTIONS}
    return max(grave, key=grave.__getitem__) if weights else None, sum(grave.values())
