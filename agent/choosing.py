"""Put a toolbox's menu to a small model, and make a route of what it picks."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TypeVar

from ovos_skill_agent.agent.brain import Odds, Request, Restart, Text
from ovos_skill_agent.agent.errors import Cancelled, TurnError
from ovos_skill_agent.agent.guessing import menus_for
from ovos_skill_agent.agent.jobs import Job
from ovos_skill_agent.agent.menus import Chosen, Pick
from ovos_skill_agent.agent.messages import user
from ovos_skill_agent.agent.route import By, Route
from ovos_skill_agent.agent.scope import Scope
from ovos_skill_agent.agent.thinking import Reply, Thinking
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.understanding.clauses import Mood

log = logging.getLogger(__name__)

T = TypeVar("T")
_MOST_TOKENS = 60


class Choosing:
    def __init__(self, scope: Scope, thinking: Thinking) -> None:
        self._scope, self._thinking = scope, thinking

    def settle(self, route: Route) -> Route | None:
        """With the chosen calls. None if the model picks nothing."""
        scope = self._scope
        assert route.otherwise
        scope.follow(route)
        for toolbox, menu in menus_for(scope.agent, scope.asker).items():
            try:
                chosen = menu.choose(route.utterance, scope.context(), self)
            except (Cancelled, TurnError):
                raise
            except Exception as error:
                log.warning("%s could not offer a choice: %s", toolbox, type(error).__name__)
                continue
            if chosen and (not chosen.is_a_last_resort or route.otherwise.reply):
                return self._route(route, toolbox, chosen)
        return None

    def pick(self, job: Job, text: str, options: Sequence[str]) -> Pick:
        reply = self._ask(job, text, options)
        # Without a grammar, it may write anything. Only an option and nothing more will do.
        written = plain(reply.text.partition("\n")[0])
        option = next((one for one in options if plain(one) == written), "")
        odds = [one.probability for one in reply.odds]
        return Pick(option, math.prod(odds), *odds[:1])

    def weigh(self, text: str) -> Mapping[str, float]:
        understanding = self._scope.agent.understanding
        return understanding.weigh(text) if understanding else {}

    def closeness(self, text: str, descriptions: Sequence[str]) -> list[float]:
        if not descriptions or not (understanding := self._scope.agent.understanding):
            return [0] * len(descriptions)
        return self.wait_for(lambda: understanding.closeness(text, descriptions))

    def wait_for(self, work: Callable[[], T]) -> T:
        return self._scope.wait_for_tool("menu", work)

    def _route(self, route: Route, toolbox: str, chosen: Chosen) -> Route | None:
        scope = self._scope
        if not chosen.calls:
            return replace(route, by=By.reply, reason="nothing was chosen", reply=chosen.answer)
        catalog = scope.agent.catalog(scope.asker)
        calls = [replace(one, name=catalog.name_of(toolbox, one.name)) for one in chosen.calls]
        tools = [catalog.tools.get(one.name) for one in calls]
        is_asking = route.mood in (Mood.question, Mood.negation)
        if not all(one and not (one.acts and is_asking) for one in tools):
            return None
        scope.conversation.holds_outside_text |= chosen.has_outside_text
        return replace(
            route,
            reason=f"{toolbox}: the model has chosen",
            calls=tuple(calls),
            tools=tuple(dict.fromkeys(one.name for one in calls)),
            is_in_doubt=chosen.is_in_doubt or route.mood is Mood.remark,
            rest=route.rest or chosen.rest,
            answer=chosen.answer,
        )

    def _ask(self, job: Job, text: str, options: Sequence[str]) -> Reply:
        scope = self._scope
        request = Request(
            "",
            messages=[user(text)],
            may_call=False,
            max_tokens=_MOST_TOKENS,
            temperature=0,
            timeout=scope.agent.timeout,
            asker=scope.asker,
            profile=scope.profile,
            wants_odds=True,
            job=job,
            choices=options,
        )
        written, odds = "", []
        with closing(self._thinking.pieces(request, scope.cancellation)) as pieces:
            for piece in pieces:
                if isinstance(piece, Restart):
                    return Reply("")  # the backup may be a capable model, which gets no menu
                if isinstance(piece, Text):
                    written += piece.text
                elif isinstance(piece, Odds):
                    odds.append(piece)
        return Reply(written.strip(), odds=tuple(odds))
