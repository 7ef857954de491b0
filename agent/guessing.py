"""The route of a request that code has not read: a menu, a fixed sentence, or the model."""

from dataclasses import replace
from functools import cached_property

from ovos_skill_agent.agent.alarms import too_grave_to_guess
from ovos_skill_agent.agent.claims import Sure, surest
from ovos_skill_agent.agent.offer import Catalog
from ovos_skill_agent.agent.parts import Parts
from ovos_skill_agent.agent.route import (
    CARE,
    CHAT,
    EXPLAIN,
    FACT,
    HOME,
    NEEDS,
    OVERHEARD,
    By,
    Route,
)
from ovos_skill_agent.agent.tools import Asker, Menu, ToolContext
from ovos_skill_agent.agent.understand import is_ours
from ovos_skill_agent.speech.phrases import has_words_for, phrase
from ovos_skill_agent.speech.spelling import spelling_answer
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.hearing import is_only_filler
from ovos_skill_agent.understanding.moves import Move
from ovos_skill_agent.understanding.utterance import Utterance


class Guesser:
    def __init__(
        self,
        agent: Parts,
        context: ToolContext,
        before: Route | None,
        was_asked: bool,
        may_wait: bool,
    ) -> None:
        self._agent, self._context, self._before = agent, context, before
        self._was_asked, self._may_wait = was_asked, may_wait
        self._lang, self._last = context.asker.lang, context.dialogue.last

    @cached_property
    def is_guided(self) -> bool:
        if self._may_wait and self._agent.brain:
            self._agent.brain.introduce(self._context.cancel)
        return self._agent.profile.is_guided

    @cached_property
    def catalog(self) -> Catalog:
        return self._agent.catalog(self._context.asker)

    def route(self, route: Route, said: Utterance, follows_a_deed: bool) -> Route:
        route = replace(route, sure=surest(route.claims))
        understanding = self._agent.understanding
        if self._context.is_hurried:
            return route
        weights = understanding.weigh(said.said) if understanding and not self._may_wait else {}
        is_follow_up = self._before is not None and leans_back(said)
        route = replace(route, is_follow_up=is_follow_up or self._was_asked)
        if is_follow_up or weights and is_ours(weights, self._agent.toolboxes, self.catalog):
            route = replace(route, sure=max(route.sure, Sure.SHOULD))
        if said.move is Move.never_mind and not self._last.has_acted:
            return self._reply(route, "left_undone")
        if not self.is_guided:
            return replace(route, utterance=said)
        if said.move in (Move.undo, Move.never_mind):
            return self._reply(route, "cannot_undo" if self._last.has_acted else "nothing_to_undo")
        if said.correction and follows_a_deed:
            return self._reply(route, "not_corrected")  # a small model would only say that it had
        if understanding and understanding.on_demand:
            if self._may_wait:
                understanding.begin(self._agent.toolboxes)
                understanding.wait(self._context.cancel)
            route = understanding.sort(route, self._before, self.catalog)
        return self._on_a_menu(route, said) or self._as_sorted(route, said)

    def unless_futile(self, route: Route) -> Route:
        """Before a toolbox says "I can't" of what it has read, a small model gets its menu."""
        if not (self._may_wait and self.is_guided) or route.mood not in (
            Mood.request,
            Mood.unclear,
        ):
            return route
        for name, menu in menus_for(self._agent, self._context.asker).items():
            claim = route.claims.get(name)
            is_own = claim and claim.calls == route.calls and not claim.binds
            if is_own and menu.may_do_better(route.utterance, route.calls, self._context):
                return replace(route, by=By.choice, calls=(), otherwise=route)
        return route

    def _on_a_menu(self, route: Route, said: Utterance) -> Route | None:
        """Whether a menu has anything is known only once the run has put it to the model."""
        catalog, menus = self.catalog, menus_for(self._agent, self._context.asker)
        if not (menus and self._may_wait) or route.mood is Mood.negation or catalog.knowing(route):
            return None
        own = {catalog.name_of(name, one) for name, menu in menus.items() for one in menu.tools}
        tools = route.tools and tuple(one for one in route.tools if one not in own)
        otherwise = self._as_sorted(replace(route, tools=tools), said)
        if otherwise.kind.startswith(CARE):
            return otherwise
        return replace(route, by=By.choice, otherwise=otherwise)

    def _as_sorted(self, route: Route, said: Utterance) -> Route:
        if (route.when or route.condition) and not self._may_plan(route):
            route = replace(route, utterance=said, rest=None)
        return self._unless_prepared(route)

    def _may_plan(self, route: Route) -> bool:
        """If no act can come of a request, or an alarm does, the model needs the time in it."""
        tools = [self.catalog.tools[name] for name in route.tools or ()]
        acts = route.tools is None or any(one.acts and not one.risk.verbatim for one in tools)
        return acts and route.kind != f"{NEEDS}alerts"

    def _unless_prepared(self, route: Route) -> Route:
        """What a small model is not asked, since it would guess or pretend."""
        said, lang = route.utterance, self._lang
        if grave := too_grave_to_guess(route, self._agent, self.catalog):
            return grave
        if route.mood is Mood.negation and route.kind not in ("", CHAT, EXPLAIN, FACT):
            return self._reply(route, "left_undone")
        if spelling := spelling_answer(said.said, lang):
            return replace(route, by=By.reply, reason="a word to spell", reply=spelling)
        is_idle = (route.kind == OVERHEARD or _only_mentions_a_service(route)) and not route.tools
        if is_idle or is_only_filler(said.said, lang):
            return replace(self._reply(route, "not_a_request"), is_kept=False)
        if route.needs_a_tool and not route.tools:
            return self._reply(route, why_not(route, self.catalog))
        return replace(route, reason=f"of the kind {route.kind}") if route.kind else route

    def _reply(self, route: Route, dialog: str) -> Route:
        reason = dialog.replace("_", " ")
        return replace(route, by=By.reply, reason=reason, reply=phrase(self._lang, dialog))


def menus_for(agent: Parts, asker: Asker) -> dict[str, Menu]:
    return {one.id: one.menu for one in agent.toolboxes if one.menu and one.open_to(asker)}


def why_not(route: Route, catalog: Catalog) -> str:
    """The dialog for what needs a service, and no tool has taken."""
    if _only_mentions_a_service(route):
        return "not_a_request"
    is_linked = any(route.kind in tool.teaching.serves for tool in catalog.serving(route.kind))
    is_linked &= route.kind in (HOME, f"{NEEDS}calendar", f"{NEEDS}weather")
    return "could_not" if is_linked else route.kind.replace("/", "_")


def leans_back(said: Utterance) -> bool:
    """Whether it makes sense only after what was said before: "and in feet", "how old is he"."""
    words = word_classes(said.lang, "follow_up_words.list")
    return has_words_for(said.lang) and bool(words["leaning"].search(said.plain))


def _only_mentions_a_service(route: Route) -> bool:
    return route.mood is Mood.remark is route.utterance.mood and route.kind.startswith(NEEDS)
