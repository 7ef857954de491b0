"""One question, from start to `Done`. A loop only asks the run to think, call and say."""

import logging
import re
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import takewhile
from typing import Any

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.brain import Odds, Request, Restart, Text, Thought
from ovos_skill_agent.agent.calls import Caller
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.dialogue import Deed
from ovos_skill_agent.agent.errors import Cancelled, Reason, TurnError
from ovos_skill_agent.agent.events import Done, Event, Failed, Routed, Usage
from ovos_skill_agent.agent.gate import Gate
from ovos_skill_agent.agent.history import Conversation, Step, Turn, in_short
from ovos_skill_agent.agent.instructions import as_heard, remembered
from ovos_skill_agent.agent.messages import Message, ToolCall, user
from ovos_skill_agent.agent.offer import Offer
from ovos_skill_agent.agent.parts import ContextSource, Parts
from ovos_skill_agent.agent.permission import Approver
from ovos_skill_agent.agent.profile import Profile
from ovos_skill_agent.agent.results import Outcome, encodable, settled
from ovos_skill_agent.agent.route import CHAT, By, Route
from ovos_skill_agent.agent.router import Router
from ovos_skill_agent.agent.scope import Scope
from ovos_skill_agent.agent.speech import Speech
from ovos_skill_agent.agent.tools import Asker, Toolbox
from ovos_skill_agent.agent.workers import Stalled, wait_for
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.sentences import SentenceStream
from ovos_skill_agent.understanding.utterance import Utterance, read

log = logging.getLogger(__name__)

ANSWER_NOW = "No more tools can be used. Say what you found, or that it did not work."
_BACKGROUND_SECONDS = 0.25

_places = threading.BoundedSemaphore(limits.TURNS_AT_ONCE)


@dataclass(frozen=True)
class Reply:
    text: str
    thought: str = ""
    calls: tuple[ToolCall, ...] = ()
    odds: tuple[Odds, ...] = ()

    @property
    def message(self) -> Message:
        return Message("assistant", self.text, self.calls)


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
        self.speech = Speech(scope)
        self._caller = Caller(scope, Gate(scope, approve, agreed), self.speech, self.ask_aside)
        self._agreed = agreed
        self._usage = Usage()
        self._recalled = ""

    def __iter__(self) -> Iterator[Event]:
        try:
            yield from self._answer_or_apologize()
        except Cancelled:
            if self.turn.heard is None:
                self.turn.heard = len(self.turn.sentences)
        finally:
            if self.route.is_kept:
                self.conversation.dialogue.move_on()
        # After a command that code has carried out, the next is seldom for the model.
        is_talk = (
            self._usage.requests
            or self.route.calls
            and not any(one.acts for one in self.turn.steps)
        )
        if self.agent.brain and is_talk and not self.cancellation.cancelled:
            self.agent.brain.read_ahead(self._next_request)
        yield Done(self.cancellation.cancelled, self._usage)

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
        said: Utterance | None = read(self.question, self.asker.lang)
        while said:
            route = yield from self.take_up(said)
            if route.reply:
                yield from self.say(route.reply)
            elif not (yield from self.make_the_calls()):
                yield from self._ask_the_model()
                if not self.profile.is_guided:
                    break  # it was given every request at once
            said = route.rest
        if (context := self._context_plugin) and not self.route.reply and not self.turn.is_secret:
            self._consult(lambda: context.record(self.asker.session, self.turn))

    def take_up(self, said: Utterance) -> Generator[Event, None, Route]:
        """Route a request, and serve that from now on."""
        scope, talk = self._scope, self.conversation
        if self._agreed:
            route = Route(said, By.dialogue, "a late yes", calls=(self._agreed,))
        else:
            before = self.turn.route or self._before
            router = Router(self.agent, scope.context(), talk, scope.history, before, may_wait=True)
            route = router.route(said)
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

    def make_the_calls(self) -> Generator[Event, None, bool]:
        """Those of the route, which need no model. False if the request is not yet answered."""
        route = self.route
        if not route.calls and not route.undoes:
            return False
        outcomes = [] if route.when else (yield from self._undo(route.undoes))
        if route.calls and not any(one.error for one in outcomes):
            outcomes += yield from self.call(route.calls, speak=True)
        if route.when and all(one.done for one in outcomes):
            outcomes += yield from self._undo(route.undoes)
        elif route.when:  # the old plan stands until there is a new one
            for deed in reversed(route.undoes):
                self.conversation.dialogue.did(deed.toolbox, deed.undo, deed.way_back)
        if (answer := settled(outcomes, speak=True, are_final=True)) is not None:
            yield from self.say(answer)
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
        if not _places.acquire(blocking=False):
            raise TurnError(Reason.BUSY, f"{limits.TURNS_AT_ONCE} turns are under way already")
        try:
            entries = len(self.turn.entries)
            self._recall()
            self._gather_background()
            yield from self.agent.loop(self)
        finally:
            _places.release()
        if len(self.turn.entries) > entries and not isinstance(self.turn.entries[-1], Step):
            return
        if (outcome := self._last_success()) is None:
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

        @cache
        def made_for(profile: Profile) -> Request:
            base = self.agent.request(self.asker, self.offer)
            notes = [base.note, self._recalled]
            if self._scope.background and not profile.is_guided:
                notes.append(remembered(self._scope.background))
            shown = self._shown(messages)
            base = replace(base, messages=shown, earlier=len(shown) - len(messages))
            base = replace(base, note="\n".join(filter(None, notes)), may_call=tools, refit=request)
            return replace(base, **how, **(aids if aids and profile.is_guided else {}))

        def request(profile: Profile) -> Request:
            self._scope.profile = profile
            return made_for(profile)

        def reply_of() -> Generator[Event, None, Reply]:
            return self._read(request(self.profile), speak, aided=aids is not None)

        try:
            reply = yield from reply_of()
        except TurnError as error:
            if error.reason is not Reason.TOO_LONG or not self._scope.history:
                raise
            self._scope.history = []
            made_for.cache_clear()
            reply = yield from reply_of()
        if not reply.text and not reply.calls and self._last_success() is None:
            reply = yield from reply_of()
        return reply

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

    def _gather_background(self) -> None:
        if self.route.needs_a_tool:
            return
        for toolbox in self.agent.toolboxes:
            overrides = type(toolbox).background is not Toolbox.background
            if overrides and toolbox.open_to(self.asker):
                look = partial(toolbox.background, self.question, self.asker)
                with suppress(Stalled):
                    name = f"background of {toolbox.id}"
                    self._scope.background += wait_for(
                        name, look, self.cancellation, _BACKGROUND_SECONDS
                    )
        self.conversation.holds_private_text |= bool(self._scope.background)

    def ask_aside(
        self, system_prompt: str, text: str, cancel: Cancellation, hear: Callable[[Text], None]
    ) -> str:
        """A tool's own question to the brain, outside the conversation."""
        text = "\n".join(
            [text, remembered(self._scope.background)] if self._scope.background else [text]
        )
        request = Request(
            system_prompt, messages=[user(text)], timeout=self.agent.timeout, asker=self.asker
        )
        parts: list[str] = []
        for piece in self._pieces(request, cancel):
            hear(piece if isinstance(piece, Text) else Text(""))
            if isinstance(piece, Text):
                parts.append(piece.text)
            elif isinstance(piece, Restart) and parts:
                raise piece.cause
        return "".join(parts).strip()

    def _pieces(
        self, request: Request, cancel: Cancellation
    ) -> Generator[Text | Thought | ToolCall | Restart | Odds, None, None]:
        cancel.check()
        if self.agent.brain is None:
            raise TurnError(Reason.NO_BRAIN, self.agent.why_no_brain)
        if self._usage.requests >= limits.BRAIN_REQUESTS_PER_TURN:
            raise TurnError(Reason.NO_ANSWER, f"no answer after {self._usage.requests} requests")
        self._usage += Usage(requests=1)
        with closing(self.agent.brain.reply(request, cancel)) as pieces:
            for piece in pieces:
                if isinstance(piece, Usage):
                    self._usage += piece
                else:
                    yield piece

    def _shown(self, messages: Sequence[Message]) -> list[Message]:
        """A small model gets numbers in digits, and memories after the question, past its cache."""
        if not self.profile.is_guided:
            plain = {user(self.route.text): user(self.question)}
            return [
                *self._scope.history,
                *(plain.get(one, one) if one.role == "user" else one for one in messages),
            ]
        shown = self._earlier(self._scope.history, self.conversation.turns[:-1], self.offer)
        shown *= not self.offer.job or self.route.follows or self.route.kind == CHAT
        briefed = False
        for one in messages:
            text = one.content
            if text != self.route.text:
                text = text.replace(self.question, self.route.text)
            if one.role == "user" and self.route.text in text and not briefed:
                briefed = True
                memories = [remembered(self._scope.background)] if self._scope.background else []
                # After the question, a small model would read a memory out as the answer.
                text = "\n".join([*memories, text, *self._briefings()])
            shown.append(user(text) if one.role == "user" else one)
        return shown

    def _briefings(self) -> list[str]:
        tools = (self.offer.find(name) for name in self.route.tools or ())
        claims = (self.route.claims.get(one) for one in {tool.toolbox for tool in tools if tool})
        return sorted(one.briefing for one in claims if one and one.briefing)

    def _earlier(
        self, history: list[Message], turns: Sequence[Turn], offer: Offer
    ) -> list[Message]:
        """For a job, only the turns since the talk last took a new subject."""
        if offer.job:
            thread = takewhile(lambda one: one.route and one.route.follows, reversed(turns))
            history = in_short(history, 1 + len(list(thread)), offer.names())
        return [as_heard(one, self.asker.lang) for one in history]

    def _next_request(self) -> Request:
        """A follow-up is most likely of the same job."""
        catalog, talk = self.agent.catalog(self.asker), self.conversation
        used = [step.call.name for step in self.turn.steps]
        is_sorted = self.route.tools is not None or self.route.calls and self.agent.understanding
        job = catalog.job_of(used) if is_sorted and self.profile.is_guided else ""
        offer = Offer(catalog, "", self.asker.lang, (), self.profile, job=job)
        history = self._earlier(talk.history(), talk.turns, offer)
        return replace(
            self.agent.request(self.asker, offer), messages=history, earlier=len(history)
        )

    @property
    def _context_plugin(self) -> ContextSource | None:
        """A shared one may recall what the household has said, which is not for a remote asker."""
        context = self.agent.context
        return None if context and context.is_shared and self.asker.remote else context

    def _recall(self) -> None:
        if not (context := self._context_plugin):
            return
        found = self._consult(
            lambda: context.recall(self.asker.session, self.question, self._scope.history)
        )
        if found is not None:
            self._recalled = "\n".join(item.content for item in found if item.role == "system")
            self._scope.history = [item for item in found if item.role != "system"]

    def _consult(self, work: Callable[[], list[Message] | None]) -> list[Message] | None:
        try:
            return wait_for("context plugin", work, self.cancellation, self.agent.timeout)
        except Cancelled:
            raise
        except Exception as error:
            log.warning("The context plugin failed, and the turn goes on without it: %s", error)
            return None

    def _read(self, request: Request, speak: bool, aided: bool) -> Generator[Event, None, Reply]:
        entries = len(self.turn.entries)
        stream = SentenceStream(self.asker.lang)
        text: list[str] = []
        thought: list[str] = []
        calls: list[ToolCall] = []
        odds: list[Odds] = []
        with closing(self._pieces(request, self.cancellation)) as pieces:
            for piece in pieces:
                speak |= aided and not self.profile.is_guided
                if isinstance(piece, Text):
                    text.append(piece.text)
                    if speak:
                        yield from self.speech.speak_vetted(stream.feed(piece.text))
                    elif request.one_sentence and list(stream.feed(piece.text)):
                        break
                    if speak and self.speech.is_silenced:
                        break
                elif isinstance(piece, Odds):
                    odds.append(piece)
                elif isinstance(piece, Thought):
                    thought.append(piece.text)
                elif isinstance(piece, ToolCall):
                    calls.append(piece)
                elif len(self.turn.entries) > entries:
                    raise piece.cause
                else:
                    stream = SentenceStream(self.asker.lang)
                    text, thought, calls, odds = [], [], [], []
        if speak:
            yield from self.speech.speak_vetted(stream.flush())
        allowed = calls[: limits.CALLS_PER_REPLY] if request.may_call else []
        return Reply("".join(text).strip(), "".join(thought).strip(), tuple(allowed), tuple(odds))

    def _last_success(self) -> Outcome | None:
        outcome = self.turn.steps[-1].outcome if self.turn.steps else None
        return outcome if outcome and not outcome.error else None

    def _failed(self, error: TurnError) -> Failed:
        reason, lang, excuse = error.reason, self.asker.lang, self.agent.excuse
        apology = (excuse and excuse(reason, lang)) or phrase(lang, f"error_{reason}")
        return Failed(reason, str(error), apology)
