"""One question, from start to `Done`. A loop only asks the run to think, call and say."""

import logging
import re
import threading
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.calls import Caller
from ovos_skill_agent.agent.choosing import Choosing
from ovos_skill_agent.agent.dialogue import Deed
from ovos_skill_agent.agent.errors import Cancelled, Reason, TurnError
from ovos_skill_agent.agent.events import Done, Event, Failed, Routed
from ovos_skill_agent.agent.gate import Gate
from ovos_skill_agent.agent.history import Conversation, Step
from ovos_skill_agent.agent.messages import Message, ToolCall, user
from ovos_skill_agent.agent.offer import Offer
from ovos_skill_agent.agent.parts import Parts
from ovos_skill_agent.agent.permission import Approver
from ovos_skill_agent.agent.profile import Profile
from ovos_skill_agent.agent.results import Outcome, encodable, settled
from ovos_skill_agent.agent.route import By, Route
from ovos_skill_agent.agent.router import Router
from ovos_skill_agent.agent.scope import Scope
from ovos_skill_agent.agent.showing import Showing
from ovos_skill_agent.agent.speech import Speech
from ovos_skill_agent.agent.thinking import Reply, Thinking
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.understanding import care
from ovos_skill_agent.understanding.utterance import Utterance, read

log = logging.getLogger(__name__)

ANSWER_NOW = "No more tools can be used. Say what you found, or that it did not work."

_places = threading.BoundedSemaphore(limits.TURNS_AT_ONCE)


class Run:
    """Iterate it once for its events. `cancel` may be called from any thread."""

    def __init__(
        self,
        agent: Parts,
        question: str,
        conversation: Conversation,
        asker: Asker,
        approve: Approver | None,
        agreed: ToolCall | None = None,
    ) -> None:
        self.agent, self.conversation, self.asker = agent, conversation, asker
        self.question = encodable(question)
        self._before = conversation.turns[-1].route if conversation.turns else None
        self._scope = scope = Scope(
            agent, self.question[: limits.QUESTION_CHARS], conversation, asker
        )
        self.turn, self.cancellation = scope.turn, scope.cancellation
        self.speech, self._showing = Speech(scope), Showing(scope)
        self.thinking = Thinking(scope, self.speech, self._showing)
        self._caller = Caller(scope, Gate(scope, approve, agreed), self.speech, self.thinking.aside)
        self._agreed = agreed

    def __iter__(self) -> Iterator[Event]:
        try:
            yield from self._answer_or_apologize()
        except Cancelled:
            if self.turn.heard is None:
                self.turn.heard = len(self.turn.sentences)
        finally:
            if self.route.is_kept:
                self.conversation.dialogue.move_on()
        if self.agent.brain and self.question and not self.cancellation.cancelled:
            self.agent.brain.read_ahead(self._showing.next_request)
        yield Done(self.cancellation.cancelled, self.thinking.usage)

    def _answer_or_apologize(self) -> Iterator[Event]:
        try:
            yield from self._answer()
            return
        except Cancelled:
            raise
        except TurnError as error:
            log.error("No answer (%s): %s", error.reason, error)
            failed = self._failed(error)
        except Exception as error:
            log.exception("No answer: an unexpected error")
            failed = self._failed(TurnError(Reason.INTERNAL, f"{type(error).__name__}: {error}"))
        yield from self.say(self.speech.untold())
        if not self.turn.answered_by_tools:
            yield failed

    def _answer(self) -> Iterator[Event]:
        if len(self.question) > limits.QUESTION_CHARS:
            self.conversation.turns.remove(self.turn)
            raise TurnError(
                Reason.TOO_LONG, f"a question may have {limits.QUESTION_CHARS} characters"
            )
        said = read(self.question, self.asker.lang)
        has_place = _places.acquire(blocking=False)
        try:
            if not has_place and not care.concern(said):
                raise TurnError(Reason.BUSY, f"{limits.TURNS_AT_ONCE} turns are under way already")
            yield from self._serve(said)
        finally:
            if has_place:
                _places.release()

    def _serve(self, said: Utterance | None) -> Iterator[Event]:
        while said:
            route = yield from self.take_up(said)
            if route.reply:
                yield from self.say(route.reply)
            elif not (yield from self.make_the_calls()):
                yield from self._ask_the_model()
                if not self.profile.is_guided:
                    break  # it was given every request at once
            said = route.rest
        if not self.route.reply:
            self._showing.record()

    def take_up(self, said: Utterance) -> Generator[Event, None, Route]:
        """Route a request, and serve that from now on."""
        scope, talk = self._scope, self.conversation
        if self._agreed:
            route = Route(said, By.dialogue, "a late yes", calls=(self._agreed,))
        else:
            route = self._routed(said)
        scope.follow(route)
        scope.profile, self.turn.route = self.agent.profile, route
        self.turn.is_secret |= any(one.is_secret for one in route.claims.values())
        talk.last_help = route.reply if route.by is By.care else ""
        if not route.is_kept and not self.turn.entries:
            talk.turns.remove(self.turn)
        if route.when and route.is_kept and not talk.dialogue.now.calls:
            talk.dialogue.now.when = route.when
        yield Routed(route.by, route.reason)
        return route

    def _routed(self, said: Utterance) -> Route:
        scope, before = self._scope, self.turn.route or self._before
        router = partial(Router, self.agent, scope.context(), self.conversation, scope.history)
        route = router(before, may_wait=True).route(said)
        if route.otherwise is None:
            return route
        if chosen := Choosing(scope, self.thinking).settle(route):
            return chosen
        if self.agent.profile.is_guided:
            return route.otherwise
        route = router(before, may_wait=True).route(said)  # a capable backup has taken over
        return route.otherwise or route

    def make_the_calls(self) -> Generator[Event, None, bool]:
        """Those of the route, which need no model. False if the request is not yet answered."""
        route = self.route
        if not route.calls and not route.undoes:
            return False
        are_plans = all(one.undo.name == "cancel_plan" for one in route.undoes)
        is_planned = route.when or route.condition and are_plans
        outcomes = [] if is_planned else (yield from self._undo(route.undoes))
        if route.calls and not any(one.error for one in outcomes):
            outcomes += yield from self.call(route.calls, speak=True)
        if is_planned and all(one.done for one in outcomes):
            outcomes[:0] = yield from self._undo(route.undoes)  # the answer ends on the new plan
        elif is_planned:  # the old plan stands until there is a new one
            for deed in reversed(route.undoes):
                self.conversation.dialogue.did(deed.toolbox, deed.undo, deed.way_back)
        if (answer := settled(outcomes, speak=True, are_final=True)) is not None:
            yield from self.say(route.answer or answer)
            yield from self.own_up_to_guesses()
        elif self._agreed and outcomes[0].done:
            yield from self.think(self.turn.messages()[:-1], speak=True)  # to word its result
        elif any(step.acts for step in self.turn.steps[-len(outcomes) :]):
            yield from self.say(self.speech.failure())
        else:
            names = tuple(dict.fromkeys(one.name for one in route.calls))
            self._scope.follow(replace(route, by=By.model, calls=(), kind=names[0], tools=names))
            return False
        return True

    def _undo(self, deeds: Sequence[Deed]) -> Generator[Event, None, list[Outcome]]:
        """Undoing is no request that can be corrected, and no deed that can be undone."""
        dialogue, catalog = self.conversation.dialogue, self.agent.catalog(self.asker)
        calls = {
            (one.toolbox, repr(one.undo.arguments), one.undo.name): replace(
                one.undo, name=catalog.name_of(one.toolbox, one.undo.name)
            )
            for one in deeds
        }
        with dialogue.aside():
            outcomes = (yield from self.call(list(calls.values()))) if calls else []
        if all(one.ran for one in outcomes):
            dialogue.drop(deeds)
        return outcomes

    def _ask_the_model(self) -> Iterator[Event]:
        entries = len(self.turn.entries)
        self._showing.gather()
        yield from self.agent.loop(self)
        if len(self.turn.entries) > entries and not isinstance(self.turn.entries[-1], Step):
            return
        if (outcome := self.turn.last_success) is None:
            raise TurnError(Reason.NO_ANSWER, "the brain's reply held nothing to say")
        if len(self.turn.steps) > 1 and (untold := self.speech.untold()):
            yield from self.say(untold)
        elif outcome.spoken not in self.turn.sentences:
            yield from self.say(outcome.spoken or phrase(self.asker.lang, "done"))

    def cancel(self) -> None:
        self.cancellation.cancel()

    @property
    def route(self) -> Route:
        return self._scope.route

    @property
    def offer(self) -> Offer:
        return self._scope.offer

    @property
    def profile(self) -> Profile:
        """That of the brain that was asked last."""
        return self._scope.profile

    @property
    def said(self) -> list[str]:
        return self._scope.said

    def admit_only(self, name: str) -> None:
        self._scope.follow(replace(self.route, tools=(name,)))

    def say(self, text: str) -> Iterator[Event]:
        return self.speech.say(text)

    def own_up_to_guesses(self) -> Iterator[Event]:
        """Say how a number was heard that could have been another, unless a result has."""
        results = " ".join(step.outcome.spoken for step in self.turn.steps if step.outcome)
        for guess in self.route.utterance.guesses:
            if re.sub("[.,]", "", guess).rstrip("0") not in re.sub("[.,]", "", results):
                yield from self.say(phrase(self.asker.lang, "took_it_as", number=guess))

    def allow_rounds(self, rounds: int) -> None:
        """Begin a fresh budget of tool rounds, for a new attempt or step."""
        self._caller.begin_attempt(rounds)

    def think(
        self,
        messages: Sequence[Message],
        *,
        tools: bool = False,
        speak: bool = False,
        aids: Mapping[str, Any] | None = None,
        **how: Any,
    ) -> Generator[Event, None, Reply]:
        """Ask the brain, after the system prompt and the history. `how` sets fields of Request.

        `aids` sets them for a small model only: a capable backup just answers, and is heard.
        Once the budget is spent no tool is offered, so a reply without calls is sure to come.
        """
        if tools and self._caller.spent:
            tools, messages = False, [*messages, user(ANSWER_NOW)]
        return self.thinking.reply(messages, speak, aids, {"may_call": tools, **how})

    def call(
        self, calls: Sequence[ToolCall], speak: bool = False
    ) -> Generator[Event, None, list[Outcome]]:
        """Run one round of calls. A failure is an outcome too, worded for the model.

        With `speak`, a result that is the answer and comes bit by bit is said as it comes.
        """
        return self._caller.call(calls, speak)

    def pass_on(self, messages: Sequence[Message]) -> Generator[Event, None, bool]:
        """Have a backup brain answer. False if there is none, or it said nothing."""
        if self.agent.brain and self.agent.brain.has_backup:
            own = self.profile
            try:
                yield from self.think(messages, speak=True, passed_on=True)
            except TurnError as error:
                log.warning("The backup did not answer what the brain was unsure of: %s", error)
            self._scope.profile = own
        return bool(self.turn.sentences)

    def _failed(self, error: TurnError) -> Failed:
        reason, lang, excuse = error.reason, self.asker.lang, self.agent.excuse
        apology = (excuse and excuse(reason, lang)) or phrase(lang, f"error_{reason}")
        return Failed(reason, str(error), apology)
