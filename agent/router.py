"""Who takes an utterance. The run, the pipeline stage and the fallback all ask `Router.route`.

In this order: a call for help; "undo" and "never mind"; a new time for the last request; what a
toolbox reads whole; a toolbox's menu, from which a small model chooses; and last the model, with
the tools that fit. Routing changes nothing.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ovos_skill_agent.agent.afterthoughts import Afterthoughts
from ovos_skill_agent.agent.alarms import call_for_help
from ovos_skill_agent.agent.claims import Claim, Sure, surest
from ovos_skill_agent.agent.guessing import Guesser, leans_back
from ovos_skill_agent.agent.history import Conversation, by_turn
from ovos_skill_agent.agent.messages import Message
from ovos_skill_agent.agent.offer import Catalog
from ovos_skill_agent.agent.parts import Parts
from ovos_skill_agent.agent.rehearing import reheard
from ovos_skill_agent.agent.results import did_nothing
from ovos_skill_agent.agent.route import (
    By,
    Route,
)
from ovos_skill_agent.agent.terms import having_heard
from ovos_skill_agent.agent.tools import ToolContext
from ovos_skill_agent.agent.understand import may_run
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.requests import first_request
from ovos_skill_agent.understanding.utterance import Utterance, read

log = logging.getLogger(__name__)

_LONGEST_READ = 2_000
"""In characters. No toolbox reads a speech whole."""


class Router:
    def __init__(
        self,
        agent: Parts,
        context: ToolContext,
        conversation: Conversation,
        history: Sequence[Message],
        before: Route | None,
        may_wait: bool,
    ) -> None:
        """`history` and `before`, a route, are of the requests that this one may follow up.

        With `may_wait`, it waits to learn which model the brain is, and for the embedder.
        """
        self._agent, self._context, self._conversation = agent, context, conversation
        self._history = history
        self._lang, self._last = context.asker.lang, context.dialogue.last
        self._was_asked = bool(history) and history[-1].content.endswith("?")
        self._guesser = Guesser(agent, context, before, self._was_asked, may_wait)
        self._after = Afterthoughts(
            context, agent.toolboxes, lambda: self._catalog, before, self._was_asked
        )

    def route(self, said: Utterance) -> Route:
        is_hurried, others = self._context.is_hurried, self._context.asker.also_heard
        alarm = call_for_help(said, self._agent, self._conversation, is_hurried, others)
        if alarm and (alarm.sure is Sure.MUST or surest(self._claims(said)) < Sure.MUST):
            return alarm
        route = self._after.taking_back(said) or self._calling_off(said) or self._request(said)
        return reheard(route, said, self._agent.toolboxes, self._context, self._by_code) or route

    def _by_code(self, said: Utterance) -> Route | None:
        """For words that may not have been said, so none that are to be stored."""
        claims = self._claims(said.first_request()[0]).values()
        route = (
            self._request(said) if any(self._without_verbatim(c).calls for c in claims) else None
        )
        return route if route and route.by is By.code else None

    @property
    def _catalog(self) -> Catalog:
        return self._guesser.catalog

    def _for_the_model(self, route: Route, said: Utterance) -> Route:
        return self._guesser.route(route, said, bool(self._after.last_deeds()))

    def _calling_off(self, said: Utterance) -> Route | None:
        """As the first half of "don't start it at seven, start it at eight" does to a plan."""
        if [one.mood for one in said.clauses[:2]] != [Mood.negation, Mood.request]:
            return None
        head, rest = said.part(said.clauses[0].span), said.without([(0, said.clauses[1].span[0])])
        route = Route(head, mood=head.mood, claims=self._claims(head), rest=rest)
        return self._read_whole(route, verbatim_only=True)

    def _request(self, said: Utterance) -> Route:
        wanted = first_request(said)
        part, when = wanted.part, wanted.when
        route = Route(said, mood=self._mood(said), claims=self._claims(said))
        if quoting := self._quoting(route):
            return self._read_whole(quoting) or self._for_the_model(quoting, said)
        goes_on = not self._last.has_acted or leans_back(said)
        if part is not said or when or wanted.until:
            # A toolbox may take the time or the condition as its own: "remember that ...".
            is_amount = said.correction and not self._last.when and not said.conditions
            is_amount = is_amount and all(one.doubtful for one in said.times)  # "nein, um 3"
            if taken := self._read_whole(route, verbatim_only=not is_amount):
                return taken
            self._context = having_heard(wanted.condition, self._agent.toolboxes, self._context)
            claims = {**route.claims, **(self._claims(part) if part is not said else {})}
            for name, whole in route.claims.items():  # a model answers all that was said
                claims[name] = replace(claims[name], vet=whole.vet)
            if wanted.bare and (acting := self._acting(self._claims(wanted.bare))):
                part, claims = wanted.bare, claims | acting
            if when or said.conditions:
                claims = {name: self._without_verbatim(one) for name, one in claims.items()}
            route = Route(part, mood=self._mood(part), rest=wanted.rest, when=when, claims=claims)
            route = replace(route, condition=wanted.condition, until=wanted.until)
        elif said.correction or (route.mood is Mood.unclear and goes_on):
            route = replace(route, when=self._last.when)  # it goes on with the last request
        route = self._after.going_on(route, said, leans_back(said))
        if hurried := self._after.brought_forward(route, said):
            return hurried
        taken = self._read_whole(route) or self._read_anew(route)
        if timed := self._after.new_time(said, taken):
            return timed
        return self._guesser.unless_futile(taken) if taken else self._for_the_model(route, said)

    def _quoting(self, route: Route) -> Route | None:
        """ "Announce that dinner is at six" is for now, and "at six, announce dinner" is not."""
        tools, most = self._catalog.tools, surest(route.claims)

        def acts(claim: Claim) -> bool:
            return any(tools[one.name].acts for one in claim.calls if one.name in tools)

        covering = (one for one in route.claims.values() if one.covers and one.sure >= most)
        # Of two readings, as "tell me when it was opened" has, a look is the safer.
        if not (claim := min(covering, key=acts, default=None)) or not claim.covers:
            return None
        wanted = first_request(route.utterance.without([claim.covers]))
        claims = route.claims.items()
        return Route(
            route.utterance,
            mood=Mood.request if acts(claim) else route.mood,
            when=wanted.when,
            condition=wanted.condition,
            until=wanted.until,
            claims={name: one if one is claim else replace(one, calls=()) for name, one in claims},
        )

    def _read_anew(self, route: Route) -> Route | None:
        """As "I meant turn on the fan": a whole request in the place of the last."""
        new = route.utterance.correction
        if not new or new.mood is not Mood.request or not self._last.calls:
            return None
        claims = self._claims(new).items()
        anew = {name: replace(one, binds=True, replaces=True) for name, one in claims}
        taken = self._read_whole(replace(route, claims=anew))
        adds = word_classes(self._lang, "move_words.list")["adds"].search(new.plain)
        return replace(taken, undoes=()) if taken and adds else taken

    def _mood(self, said: Utterance) -> Mood:
        """After our "Which room?", "it is the hall" is no idle remark."""
        if said.mood is not Mood.remark:
            return said.mood
        if self._last.questions or said.correction and self._last.calls:
            return Mood.unclear
        if not self._was_asked:
            return said.mood
        asked, *rest = by_turn(self._history)[-1]
        is_request = read(asked.content, self._lang).mood in (Mood.request, Mood.unclear)
        is_open = is_request and all(did_nothing(one) for one in rest if one.answers)
        return Mood.unclear if is_open else said.mood

    def _claims(self, said: Utterance) -> dict[str, Claim]:
        claims: dict[str, Claim] = {}
        toolboxes = sorted(self._agent.toolboxes, key=lambda one: one.asks_a_server)
        for toolbox in toolboxes if len(said.text) <= _LONGEST_READ else ():
            taken = (one.calls or one.is_secret or one.sure > Sure.CAN for one in claims.values())
            try:
                claim = toolbox.read(said, replace(self._context, is_spoken_for=any(taken)))
            except Exception as error:
                log.warning("%s could not read the request: %s", toolbox.id, type(error).__name__)
                continue
            if claim and not toolbox.open_to(self._context.asker):
                # Private words stay here, even if this asker is not served.
                claim = Claim(claim.sure, claim.reason, is_secret=claim.is_secret)
            if claim:
                claims[toolbox.id] = self._catalog.renamed(toolbox.id, claim)
        return claims

    def _acting(self, claims: Mapping[str, Claim]) -> dict[str, Claim]:
        """Only an act that can be put back does without its length: "snooze" needs it."""
        acts = {name for name, tool in self._catalog.tools.items() if tool.risk.way_back}
        return {name: one for name, one in claims.items() if acts & {c.name for c in one.calls}}

    def _without_verbatim(self, claim: Claim) -> Claim:
        """Such a tool needs every word: "don't do it at eight" must not cancel the plan for 7."""
        tools = [self._catalog.tools.get(one.name) for one in claim.calls]
        is_verbatim = any(one and one.acts and one.risk.verbatim for one in tools)
        return replace(claim, calls=()) if is_verbatim else claim

    def _read_whole(self, route: Route, verbatim_only: bool = False) -> Route | None:
        """The surest toolbox wins, and of equals the one that served the last request."""

        def rank(name: str) -> tuple[bool, Sure, bool]:
            return route.claims[name].binds, route.claims[name].sure, name in self._last.about

        for name in sorted(route.claims, key=rank, reverse=True):
            claim = route.claims[name]
            tools = [one for call in claim.calls if (one := self._catalog.tools.get(call.name))]
            if not tools or len(tools) < len(claim.calls):
                continue
            if verbatim_only and not all(one.risk.verbatim for one in tools):
                continue
            if (
                claim.binds
                or self._guesser.is_guided
                and all(may_run(one, route.mood) for one in tools)
            ):
                route = replace(route, by=By.code, reason=f"{name}: {claim.reason}")
                route = replace(route, sure=surest(route.claims), calls=claim.calls)
                route = replace(route, is_in_doubt=claim.is_in_doubt)
                if not claim.binds or not (claim.replaces or route.utterance.correction):
                    is_answer = claim.binds and name in self._last.questions
                    return replace(route, when=route.when or self._last.when * is_answer)
                undoes = self._after.last_plans() or self._after.last_deeds(name) * claim.replaces
                return replace(route, when=route.when or self._last.when, undoes=tuple(undoes))
        return None
