"""What a model is shown beside the question: earlier turns, memories and toolboxes' briefings."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ovos_skill_agent.agent.brain import Request
from ovos_skill_agent.agent.errors import Cancelled
from ovos_skill_agent.agent.following import FollowUps
from ovos_skill_agent.agent.history import by_turn, in_short
from ovos_skill_agent.agent.instructions import as_heard, remembered
from ovos_skill_agent.agent.messages import Message, user
from ovos_skill_agent.agent.offer import Offer
from ovos_skill_agent.agent.profile import Profile
from ovos_skill_agent.agent.route import CHAT
from ovos_skill_agent.agent.scope import Scope
from ovos_skill_agent.agent.tools import Toolbox
from ovos_skill_agent.agent.workers import Stalled, wait_for

log = logging.getLogger(__name__)

_BACKGROUND_SECONDS = 3


class Showing:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._asker, self._recalled = scope, scope.asker, ""
        self._turns_shown: int | None = None
        plugin = scope.agent.context
        # A shared one may recall what the household has said.
        self._plugin = None if plugin and scope.asker.remote and plugin.is_shared else plugin

    def gather(self) -> None:
        """From the context plugin and the toolboxes, before the model is first asked."""
        scope, question = self._scope, self._scope.turn.question
        if self._plugin:
            recall = partial(self._plugin.recall, self._asker.session, question, scope.history)
            if (found := self._consult(recall)) is not None:
                self._recalled = "\n".join(one.content for one in found if one.role == "system")
                scope.history = [one for one in found if one.role != "system"]
        for toolbox in scope.agent.toolboxes:
            has_any = type(toolbox).background is not Toolbox.background
            if has_any and toolbox.open_to(self._asker) and self._may_use_memories():
                look = partial(toolbox.background, question, self._asker)
                with suppress(Stalled):
                    name = f"background of {toolbox.id}"
                    scope.background += wait_for(
                        name, look, scope.cancellation, _BACKGROUND_SECONDS
                    )
        scope.conversation.holds_private_text |= bool(scope.background)

    def record(self) -> None:
        if self._plugin and not self._scope.turn.is_secret:
            self._consult(partial(self._plugin.record, self._asker.session, self._scope.turn))

    def request(self, messages: Sequence[Message]) -> Request:
        scope, route = self._scope, self._scope.route
        base = scope.agent.request(self._asker, scope.offer)
        notes = [base.note]
        if scope.profile.is_guided:
            earlier, own = self._earlier(scope.offer), self._with_aids(messages)
        else:
            notes += [self._recalled, remembered(scope.background) if scope.background else ""]
            earlier, heard = scope.history, user(route.text)
            own = [user(scope.turn.question) if one == heard else one for one in messages]
        note = "\n".join(filter(None, notes))
        return replace(base, messages=[*earlier, *own], earlier=len(earlier), note=note)

    def next_request(self, profile: Profile) -> list[Request]:
        """How a follow-up will begin, if it is of the same job. After an act, few come."""
        scope, lang, steps = self._scope, self._asker.lang, self._scope.turn.steps
        if any(one.acts for one in steps) or scope.route.reply:
            return []
        catalog, history = scope.agent.catalog(self._asker), scope.conversation.history()
        follow_ups = self._follow_ups if profile.is_guided else None
        used = [one.call.name for one in steps if one.call.name in catalog.tools]
        offer = Offer(catalog, "", lang, (), profile, used[:1] if follow_ups else None)
        if follow_ups:
            turns = follow_ups.has_read(scope.turn, offer.job, self._turns_shown or 0)
            history = in_short(history, turns, offer.names())
        earlier = [as_heard(one, lang) for one in history]
        base = scope.agent.request(self._asker, offer)
        return [replace(base, messages=earlier, earlier=len(earlier))]

    @property
    def _follow_ups(self) -> FollowUps | None:
        understanding = self._scope.agent.understanding
        return understanding.follow_ups if understanding else None

    def _earlier(self, offer: Offer) -> list[Message]:
        """Chat always follows up, or the same joke would come again."""
        scope, route, history = self._scope, self._scope.route, self._scope.history
        if self._follow_ups and offer.admitted is not None:
            if self._turns_shown is None and history:
                leans = route.is_follow_up or route.kind == CHAT or bool(route.utterance.correction)
                last = next(iter(scope.conversation.turns[-2:-1]), None)
                turns = self._follow_ups.turns_for(route.text, leans, offer.job, last)
                self._turns_shown = min(turns, len(by_turn(history)))
            history = in_short(history, self._turns_shown or 0, offer.names())
            self._follow_ups.has_read(scope.turn, offer.job, self._turns_shown or 0)
        return [as_heard(one, self._asker.lang) for one in history]

    def _may_use_memories(self) -> bool:
        """They would only distract from a call, unless its tool asks the brain in turn."""
        route = self._scope.route
        tools = (self._scope.offer.find(name) for name in route.tools or ())
        return not route.needs_a_tool or any(one and one.wording.relays for one in tools)

    def _with_aids(self, messages: Sequence[Message]) -> list[Message]:
        """A small model gets numbers in digits, and its memories past its cache."""
        scope, route, shown = self._scope, self._scope.route, list(messages)
        for at, one in enumerate(shown):
            if one.role == "user" and one.content != route.text:
                shown[at] = user(one.content.replace(scope.turn.question, route.text))
        tools = (scope.offer.find(name) for name in route.tools or ())
        claims = (route.claims.get(one) for one in {tool.toolbox for tool in tools if tool})
        briefings = sorted(one.briefing for one in claims if one and one.briefing)
        memories = [self._recalled] if self._recalled else []
        memories += [remembered(scope.background)] if scope.background else []
        for at, one in enumerate(shown):
            if one.role == "user" and route.text in one.content:
                # After the question, a small model would read a memory out as the answer.
                shown[at] = user("\n".join([*memories, one.content, *briefings]))
                break
        return shown

    def _consult(self, work: Callable[[], list[Message] | None]) -> list[Message] | None:
        scope = self._scope
        try:
            return wait_for("context plugin", work, scope.cancellation, scope.agent.timeout)
        except Cancelled:
            raise
        except Exception as error:
            log.warning("The context plugin failed, and the turn goes on without it: %s", error)
            return None
