"""Decide from an utterance's kind which tools may serve it. In doubt, looks may and acts not."""

import logging
import re
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import replace

from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.claims import Sure
from ovos_skill_agent.agent.following import FollowUps
from ovos_skill_agent.agent.offer import Catalog
from ovos_skill_agent.agent.route import (
    CARE,
    CHAT,
    EXPLAIN,
    FACT,
    HOME,
    NEEDS,
    OVERHEARD,
    QUIZ,
    STORY,
    Route,
)
from ovos_skill_agent.agent.tools import Tool, Toolbox
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.understanding import kinds
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.embedder import Embedder, is_fetched

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 90
_RETRY_SECONDS = 600
_POSSIBLE, _LIKELY, _SURE = 0.1, 0.5, 0.7
_CLOSE, _CLOSE_WITH_WORDS = 0.55, 0.4
_DESCRIBED_TOOLS = 3
_NOTES, _NOTED = 200, 0.6
_FOLLOW_UP_WORDS = 8
_ANSWERS = (FACT, EXPLAIN, CHAT, QUIZ, OVERHEARD)
_NO_MEMORY = f"{NEEDS}memory"
_DISMISSAL = "dismissal"
_SERVED_BY_NAME = (HOME, f"{NEEDS}lists")

Weights = Mapping[str, float]


class Understanding:
    """The embedder and what it has learnt from an agent's toolboxes, loaded in the background."""

    def __init__(self, load: Callable[[], Embedder], on_demand: bool, notes: str = "") -> None:
        """`notes` are the owner's instructions to the model."""
        self.on_demand = on_demand
        """The first question may load it. Otherwise only an agent that was started does."""
        self.follow_ups: FollowUps | None = None
        self.trouble = ""
        """Why the embedder did not load."""
        self._load = load
        self._notes = re.findall(r"\w.*?(?:[.!?](?=\s)|$)", notes, re.MULTILINE)[:_NOTES]
        self._learnt: tuple[Embedder, kinds.Classifier] | None = None
        self._personal: set[str] = set()
        self._done = threading.Event()
        self._began: float | None = None
        self._lock = threading.Lock()

    @property
    def is_fetching(self) -> bool:
        return self._began is not None and not self._done.is_set() and not is_fetched()

    def begin(self, toolboxes: Sequence[Toolbox]) -> None:
        with self._lock:
            if self._began is not None and not (
                self.has_failed and time.monotonic() - self._began > _RETRY_SECONDS
            ):
                return
            self._began = time.monotonic()
        name = "embedder warm-up"
        threading.Thread(target=self._learn, args=(toolboxes,), name=name, daemon=True).start()

    @property
    def has_failed(self) -> bool:
        return self._done.is_set() and self._learnt is None

    def wait(self, cancel: Cancellation, patience: float = _PATIENCE_SECONDS) -> None:
        """For a question, loading is worth a wait and a long download is not."""
        while self._began and time.monotonic() - self._began < patience:
            if self._done.wait(0.02):
                return
            cancel.check()

    def weigh(self, text: str) -> Weights:
        """Empty until the embedder is there."""
        return self._learnt[1].weigh(text) if self._learnt else {}

    def closeness(self, text: str, descriptions: Sequence[str]) -> list[float]:
        if not self._learnt:
            return [0] * len(descriptions)
        return kinds.closeness(self._learnt[0], text, descriptions)

    def sort(self, route: Route, before: Route | None, catalog: Catalog) -> Route:
        """With its kind and its tools. `before` is that of the request that it may follow up."""
        lang = route.utterance.lang
        if not (weights := self.weigh(route.text)):
            return route
        if before and before.kind == QUIZ and is_a_guess(route):
            return replace(route, kind=QUIZ, tools=())
        weights = {label: one for label, one in weights.items() if not label.startswith(CARE)}
        if weights[_DISMISSAL] >= _LIKELY and route.mood is not Mood.question:
            return replace(route, kind=OVERHEARD, tools=())
        weights[OVERHEARD] += weights.pop(_DISMISSAL)
        weights = dict(sorted(weights.items(), key=lambda pair: -pair[1]))
        follows = before is not None and _may_follow_up(route, weights, lang)
        if before and follows:
            together = self.weigh(f"{before.text} {route.text}")
            share = 2 if _is_unplaced(weights) or _is_joined(route, lang) else 0.5
            weights = {label: one + share * together[label] for label, one in weights.items()}
            weights[OVERHEARD] = 0
        elif next(iter(weights)) == OVERHEARD and route.mood in (Mood.question, Mood.request):
            # It may be for us after all, so it is answered, but nothing is done without a yes.
            weights[OVERHEARD] = 0
            route = replace(route, mood=Mood.remark) if route.mood is Mood.request else route
        route = _serve(route, _normalized(weights), catalog, self._personal)
        if self._is_noted(route, catalog):
            route = replace(route, kind=FACT, tools=(), needs_a_tool=False)
        described = self._described(route, catalog, lang)
        if before and follows:
            again = [catalog.tools.get(name) for name in before.tools or ()]
            described += [
                tool.name
                for tool in again
                if tool and (tool.name in catalog.described or route.needs_a_tool and not tool.acts)
            ]
        tools = tuple(dict.fromkeys([*described, *(route.tools or ())]))
        return replace(route, tools=tools, is_follow_up=route.is_follow_up or follows)

    def _is_noted(self, route: Route, catalog: Catalog) -> bool:
        """Whether the owner's instructions may answer a question for which no memory was found."""
        is_personal = only_recalls(route, catalog) or route.kind == _NO_MEMORY
        is_open = is_personal and route.mood is Mood.question and not catalog.knowing(route)
        return (
            bool(is_open and self._notes) and max(self.closeness(route.text, self._notes)) >= _NOTED
        )

    def _described(self, route: Route, catalog: Catalog, lang: str) -> list[str]:
        """Tools that bring no requests are found by their descriptions: by meaning and by words."""
        assert self._learnt
        tools = [tool for tool in catalog.described.values() if may_run(tool, route.mood)]
        if route.kind.startswith(NEEDS):
            tools = [tool for tool in tools if not tool.wording.relays]  # it has only the brain
        if not tools or route.kind == OVERHEARD and route.mood is Mood.remark:
            return []
        about = [(tool.name, text) for tool in tools for text in _descriptions(tool)]
        scores = kinds.closeness(self._learnt[0], route.text, [text for _, text in about])
        worded = [one.tool.name for one in catalog.index.rank(route.text, lang)[:2] if one.close]
        near: Counter[str] = Counter()
        for (name, _), score in zip(about, scores, strict=True):
            least = _CLOSE_WITH_WORDS if name in worded else _CLOSE
            if route.kind.startswith(NEEDS):
                least = 0 if name in worded else kinds.MAY_SERVE
            if score >= least:
                near[name] = max(near[name], round(100 * score) + 10 * (name in worded))
        return [name for name, _ in near.most_common(_DESCRIBED_TOOLS)]

    def _learn(self, toolboxes: Sequence[Toolbox]) -> None:
        try:
            examples = kinds.merged(kinds.GENERAL_REQUESTS, kinds.CARE_REQUESTS)
            for toolbox in toolboxes:
                examples |= (own := kinds.read_requests(toolbox.requests_file))
                self._personal.update(own if toolbox.personal else ())
            if self._personal:
                del examples[_NO_MEMORY]
            embedder = self._load()
            self.follow_ups = FollowUps(embedder, examples)
            self._learnt = embedder, kinds.Classifier(embedder, examples)
            for toolbox in toolboxes:
                if toolbox.personal:
                    toolbox.warm(0)  # memories can now be indexed by meaning
            self.trouble = ""
        except Exception as error:
            self.trouble = str(error) or type(error).__name__
            log.error("Requests are understood by their words alone: %s", error)
        self._done.set()


def _serve(route: Route, weights: Weights, catalog: Catalog, withheld: Container[str]) -> Route:
    """`withheld` has the labels of personal toolboxes, which not every asker may use."""
    needs = {label: one for label, one in weights.items() if label.startswith(NEEDS)}
    own = {label: one for label, one in weights.items() if label not in (*needs, *_ANSWERS)}
    kind = next(iter(weights))
    serving: dict[str, float] = defaultdict(float)
    for label, weight in own.items():
        if tool := catalog.tools.get(label.partition("/")[0]):
            if may_run(tool, route.mood) and (not tool.acts or _is_asked(tool, route, weight)):
                serving[tool.name] += weight
        elif label == kind and weight >= _LIKELY and label in withheld:
            return replace(route, kind=_NO_MEMORY, tools=(), needs_a_tool=True)
    names = [name for name, weight in serving.items() if weight >= _POSSIBLE]
    served = sum(serving[name] for name in names)
    if any(catalog.tools[name].acts for name in names):
        return replace(route, kind=kind, tools=tuple(names), needs_a_tool=True)
    if route.mood in (Mood.question, Mood.unclear, Mood.request) and served < _SURE:
        knowing = catalog.knowing(route)
        if knowing and not (route.mood is Mood.request and kind.startswith(NEEDS)):
            tools = tuple(dict.fromkeys([*knowing, *names]))
            return replace(route, kind=knowing[0], tools=tools, needs_a_tool=True)
    if sum(needs.values()) >= _LIKELY:
        kind = next(iter(needs))
        able = [tool for tool in catalog.serving(kind) if may_run(tool, route.mood)]
        if kind == HOME:
            # Given the choice, a small model passes it to a device that has no skill for it.
            able = [tool for tool in able if kind in tool.teaching.serves] or able
        return replace(route, kind=kind, tools=tuple(one.name for one in able), needs_a_tool=True)
    if served >= _LIKELY:
        kind = next(label for label in own if label.partition("/")[0] in names)
        if sum(one for label, one in own.items() if label.endswith(STORY)) >= _POSSIBLE:
            kind = next(label for label in own if label.endswith(STORY))
        names += _partners(names, route, serving, catalog)
        return replace(route, kind=kind, tools=tuple(names), needs_a_tool=served >= _SURE)
    kind = next(one for one in weights if one in _ANSWERS)
    if kind == EXPLAIN and weights[FACT] >= 2 * _POSSIBLE and route.mood is Mood.question:
        kind = FACT if weights[FACT] > weights[EXPLAIN] / 2 else kind
    # Without a memory that fits, looking one up would only stand in the way of an answer.
    names = [name for name in names if not catalog.tools[name].risk.private]
    return replace(route, kind=kind, tools=tuple(names), kind_weight=weights[kind])


def _partners(names: Sequence[str], route: Route, serving: Weights, catalog: Catalog) -> list[str]:
    """A sum often comes in one question with a conversion or a date."""
    others = [tool for tool in catalog.standing if tool.name not in names]
    if any(catalog.tools[name].teaching.calculator for name in names):
        helping = {*route.pointed_at()} - {*route.pointed_at(Sure.CAN)}
        return [one.name for one in others if one.name in helping and not one.acts]
    calculators = [tool.name for tool in others if tool.teaching.calculator]
    return [name for name in calculators if serving.get(name, 0) >= _POSSIBLE / 4]


def is_a_guess(route: Route) -> bool:
    """In a quiz, at the question before it."""
    return route.is_follow_up and route.mood not in (Mood.request, Mood.question)


def only_recalls(route: Route, catalog: Catalog) -> bool:
    """Whether it has tools, and all that they do is look at what the owner has stored."""
    tools = [catalog.tools.get(name) for name in route.tools or ()]
    return bool(tools) and all(one and one.risk.private and not one.acts for one in tools)


def may_run(tool: Tool, mood: Mood) -> bool:
    if not tool.acts or mood not in (Mood.question, Mood.negation):
        return True
    return mood is Mood.question and tool.may_only_look


def is_ours(weights: Weights, toolboxes: Sequence[Toolbox], catalog: Catalog) -> bool:
    """Whether it is about what only this agent knows: the owner's memories, plans or home."""
    own = {name for name, tool in catalog.tools.items() if tool.risk.private}
    own.update(*(kinds.read_requests(one.requests_file) for one in toolboxes if one.personal))
    own |= {kind for tool in catalog.standing for kind in tool.teaching.serves} & {*_SERVED_BY_NAME}
    return sum(weights.get(label, 0) for label in own) >= _SURE


def _is_asked(tool: Tool, route: Route, weight: float) -> bool:
    """A remark may lead to an act only if its kind is plain, and then it needs a yes."""
    if tool.name in route.pointed_at():
        return weight >= _POSSIBLE * 3
    return weight >= (0.85 if route.mood is Mood.remark or tool.risk.verbatim else _SURE)


def _may_follow_up(route: Route, weights: Weights, lang: str) -> bool:
    """It leans on what went before, or is too short to tell by itself what it is about."""
    most = _FOLLOW_UP_WORDS * (
        2 if _is_joined(route, lang) else 1 if _is_unplaced(weights) else 0.5
    )
    return len(route.text.split()) <= most


def _is_joined(route: Route, lang: str) -> bool:
    return bool(word_classes(lang, "request_words.list")["joint"].match(plain(route.text)))


def _is_unplaced(weights: Weights) -> bool:
    return max(weights.values()) < _SURE or next(iter(weights)) == OVERHEARD


def _normalized(weights: Weights) -> Weights:
    total = sum(weights.values())
    return {label: one / total for label, one in sorted(weights.items(), key=lambda pair: -pair[1])}


def _descriptions(tool: Tool) -> list[str]:
    return [f"{tool.name}: {tool.description}", *(one.request for one in tool.teaching.examples)]
