"""Give another skill the utterance that the agent cannot serve, if that skill can."""

import logging
from collections.abc import Callable
from contextlib import closing
from typing import Any

from ovos_bus_client.message import Message

from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.errors import Reason, ToolError
from ovos_skill_agent.agent.events import Event, Failed, Routed, Sentence
from ovos_skill_agent.agent.gate import NOT_ASKED, STOPPED
from ovos_skill_agent.agent.route import NEEDS, By, Route
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.agent.vetting import declines
from ovos_skill_agent.plugins.neighbours import is_home_skill
from ovos_skill_agent.plugins.stage_order import parts
from ovos_skill_agent.settings.toolboxes import HOME
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.toolboxes.device.exchange import Exchanges
from ovos_skill_agent.toolboxes.device.matching import SkillMatch, find_fallback, find_match
from ovos_skill_agent.toolboxes.device.room import Room
from ovos_skill_agent.understanding.clauses import Mood

log = logging.getLogger(__name__)

_ENGINES = ("padatious", "padacioso", "adapt")
_OF_THE_QUESTION = (Reason.TOO_LONG, Reason.INTERNAL)
_Finder = Callable[[Run, Room, Exchanges], SkillMatch | None]


class HandingOn:
    """For one turn. Each kind of skill is asked once, and none once the agent has spoken."""

    def __init__(self, bus: Any, is_ours: Callable[[], bool]) -> None:
        """`is_ours` tells whether the words must stay away from skills that may go online."""
        self._bus, self._is_ours = bus, is_ours
        self._unasked: set[_Finder] = {_home_skill, _fallback, _any_answerer}

    def __call__(self, run: Run, event: Event) -> bool:
        """True if another skill has been given the utterance."""
        if not self._unasked:
            return False
        finders = [one for one in _finders(run, event) if one in self._unasked]
        self._unasked -= set(self._unasked if isinstance(event, Sentence) else finders)
        if not finders or not _is_untouched(run):
            return False
        allowed = (one for one in finders if one is _home_skill or not self._is_ours())
        return any(self._give(run, finder) for finder in allowed)

    def _give(self, run: Run, find: _Finder) -> bool:
        room = Room(run.asker)
        try:
            with closing(Exchanges(self._bus)) as exchanges:
                match = find(run, room, exchanges)
        except ToolError as error:
            log.warning("No other skill was asked: %s", error)
            return False
        if match:
            self._bus.emit(Message(match.topic, match.data, room.context(skill_id=match.skill_id)))
        return match is not None


def _finders(run: Run, event: Event) -> list[_Finder]:
    route = run.route
    claim = route.claims.get(HOME)
    is_order = bool(claim and len(claim.calls) == 1 and not claim.binds and _is_plain(route))
    for_no_brain: list[_Finder] = [*[_home_skill] * is_order, _any_answerer]
    match event:
        case Routed(By.model) if (
            run.agent.brain is None or run.agent.brain.state is BrainState.DOWN
        ):
            return for_no_brain
        case Routed(By.model | By.code) if is_order and claim and claim.finds_nothing:
            return [_home_skill]
        case Failed(reason) if reason not in _OF_THE_QUESTION:
            return for_no_brain
        case Sentence(text) if is_refusal(run, text):
            return [_fallback]
    return []


def _is_plain(route: Route) -> bool:
    """The other skill knows no time, condition, exception or "don't": it would act at once."""
    said = route.utterance
    is_hedged = route.when or route.condition or route.until or said.has_exception
    is_alone = not (route.rest or said.correction)
    return route.mood in (Mood.request, Mood.question, Mood.unclear) and is_alone and not is_hedged


def _is_untouched(run: Run) -> bool:
    """Not once a tool has run or the gate has stopped it, since the other skill might run it."""
    stopped = STOPPED.keys() - {NOT_ASKED}
    outcomes = (step.outcome for step in run.turn.steps)
    return not any(not one or one.ran or one.error in stopped for one in outcomes)


def is_refusal(run: Run, sentence: str) -> bool:
    lang, kind = run.asker.lang, run.route.kind
    if kind.startswith(NEEDS) and phrase(lang, kind.replace("/", "_")).startswith(sentence):
        return True
    return declines(sentence, lang)


def _home_skill(run: Run, room: Room, exchanges: Exchanges) -> SkillMatch | None:
    """It reaches devices that are not exposed. Its intents would have come after our stage."""
    stages = [one for one in room.session.pipeline if parts(one)[0] in _ENGINES]
    match = find_match(run.question, stages, room, exchanges, run.cancellation)
    return match if match and is_home_skill(match.skill_id) else None


def _fallback(run: Run, room: Room, exchanges: Exchanges) -> SkillMatch | None:
    return find_fallback(run.question, room, exchanges, run.cancellation)


def _any_answerer(run: Run, room: Room, exchanges: Exchanges) -> SkillMatch | None:
    """With no brain of ours, also the persona that the owner has made OVOS's fallback."""
    stages = [one for one in room.session.pipeline if parts(one) == ("persona", "low")]
    return _fallback(run, room, exchanges) or find_match(
        run.question, stages, room, exchanges, run.cancellation
    )
