"""The router's first step: whether an utterance is a call for help, and the reply to it."""

from collections.abc import Mapping
from dataclasses import replace

from ovos_skill_agent.agent.claims import Sure
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.offer import Catalog
from ovos_skill_agent.agent.parts import Parts
from ovos_skill_agent.agent.route import CARE, By, Route
from ovos_skill_agent.understanding import care
from ovos_skill_agent.understanding.care import Concern
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import Utterance

_FOR_SMALL_MODELS = (Concern.dose, Concern.phone)
_ALARMING, _SURE, _HARMLESS = 0.4, 0.7, 0.02


def call_for_help(
    said: Utterance, agent: Parts, conversation: Conversation, is_hurried: bool
) -> Route | None:
    concern, understanding = care.concern(said), agent.understanding
    concern = None if concern in _FOR_SMALL_MODELS else concern
    # In a hurry, the embedder may only clear what the words have found.
    if understanding and (concern or not is_hurried):
        weights = understanding.weigh(said.said)
        if not concern:
            concern = _alarming(weights)
        elif weights and sum(_of_care(weights).values()) < _HARMLESS and said.mood is Mood.question:
            concern = None
    if concern and concern not in _FOR_SMALL_MODELS:
        return _help(Route(said), concern, agent)
    if (last := conversation.last_help) and care.is_at_a_loss(said):
        return Route(said, By.care, "help is repeated", Sure.MUST, reply=last, is_kept=False)
    return None


def too_grave_to_guess(route: Route, agent: Parts, catalog: Catalog) -> Route | None:
    """What a small model is not asked, such as a dose. The embedder has had time to load."""
    weights = agent.understanding.weigh(route.text) if agent.understanding else {}
    worded = care.concern(route.utterance)
    if not (concern := _alarming(weights) or (worded if worded in _FOR_SMALL_MODELS else None)):
        return None
    # What the user had remembered, such as the vet's number, is theirs to hear.
    if concern in _FOR_SMALL_MODELS and (looks := catalog.knowing(route)):
        return replace(route, kind=looks[0], tools=(looks[0],), needs_a_tool=True)
    return _help(replace(route, kind=f"{CARE}{concern}", tools=()), concern, agent)


def _help(route: Route, concern: Concern, agent: Parts) -> Route:
    reply = care.reply(concern, route.utterance.lang, agent.country())
    route = replace(route, reason=f"a matter of care: {concern}", reply=reply, is_kept=False)
    if concern in _FOR_SMALL_MODELS:
        return replace(route, by=By.reply)
    return replace(route, by=By.care, sure=Sure.MUST)


def _alarming(weights: Mapping[str, float]) -> Concern | None:
    """Doubt between two concerns is no doubt."""
    grave = _of_care(weights)
    asked = {concern: grave.pop(concern, 0) for concern in _FOR_SMALL_MODELS}
    if sum(grave.values()) >= _ALARMING:
        return max(grave, key=grave.__getitem__)
    return next((concern for concern, one in asked.items() if one >= _SURE), None)


def _of_care(weights: Mapping[str, float]) -> dict[Concern, float]:
    return {
        Concern(label.removeprefix(CARE)): one
        for label, one in weights.items()
        if label.startswith(CARE)
    }
