"""See the moments at which the conditions of waiting plans come true, each once."""

import math
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from ovos_skill_agent.agent.conditions import Condition
from ovos_skill_agent.agent.senses import Senses, Sight
from ovos_skill_agent.toolboxes.later.clock import ClockReading, DeviceClock
from ovos_skill_agent.toolboxes.later.store import StoredPlan

MOST_EVENTS = {60: 5, 3600: 30}
"""By seconds. Those that are passed over count too, so a plan rests until its cause is calm."""
_JUST_MADE_SECONDS = 15
_HOURS = "hours"


@dataclass(frozen=True)
class Happening:
    plan: int
    at: float
    told: str
    """What has happened, in sentences."""
    unseen_for: float = 0.0
    """The seconds before it in which nobody could tell. Infinite after a start."""
    is_too_many: bool = False
    """The first of those that a resting plan passes over."""


@dataclass
class _Waiting:
    plan: StoredPlan
    condition: Condition
    seen: dict[str, bool]
    """What was last known, so that a thing which is lost and found has not changed."""
    lost: dict[str, float] = field(default_factory=dict)
    """The uptime since which a thing cannot be seen."""
    ripe_at: float | None = None
    """The uptime at which it will have lasted."""
    events: deque[float] = field(
        default_factory=lambda: deque(maxlen=max(MOST_EVENTS.values()) + 1)
    )
    is_resting: bool = False


def seen_of(sights: Sequence[Sight]) -> dict[str, bool | None]:
    return {f"{at} {key}": is_so for at, one in enumerate(sights) for key, is_so in one.items()}


class Lookout:
    def __init__(self, clock: DeviceClock, wake: Callable[[], None]) -> None:
        self.events: deque[Happening] = deque()
        self._clock, self._wake = clock, wake
        self._lock = threading.Lock()
        self._senses: Mapping[str, Senses] = {}
        self._stops: dict[str, Callable[[], None]] = {}
        self._watches: dict[int, _Waiting] = {}
        self._by_thing: dict[str, set[int]] = defaultdict(set)

    def follow(self, plans: Sequence[StoredPlan], senses: Mapping[str, Senses]) -> float:
        """Watch just these, and look at each. Gives the seconds until one may have lasted."""
        clock = self._clock.read()
        with self._lock:
            self._senses, known = senses, self._watches
            self._watches, self._by_thing = {}, defaultdict(set)
            for plan in plans:
                watch = self._watches[plan.id] = known.get(plan.id) or _begun(plan, clock)
                for name in {one.toolbox for one in watch.condition.all_facts} & senses.keys():
                    self._stops[name] = self._stops.get(name) or senses[name].watch(self._changed)
                self._look(watch, clock)
            ripe = (one.ripe_at for one in self._watches.values() if one.ripe_at is not None)
            return min(ripe, default=math.inf) - clock.uptime

    @property
    def is_busy(self) -> bool:
        return bool(self._watches)

    def seen(self, plan: int) -> dict[str, bool] | None:
        with self._lock:
            return dict(self._watches[plan].seen) if plan in self._watches else None

    def close(self) -> None:
        with self._lock:
            stops, self._stops, self._senses = self._stops, {}, {}
        for stop in stops.values():
            stop()

    def _changed(self, thing: str) -> None:
        """A door that opens and shuts at once is open only during this call."""
        with self._lock:
            if not (watches := [self._watches[one] for one in self._by_thing.get(thing, ())]):
                return
            clock, ripe = self._clock.read(), [one.ripe_at for one in watches]
            for watch in watches:
                self._look(watch, clock)
            if self.events or ripe != [one.ripe_at for one in watches]:
                self._wake()

    def _look(self, watch: _Waiting, clock: ClockReading) -> None:
        condition, now = watch.condition, clock.now if clock.is_trusted else None
        sights = condition.look(self._senses)
        for thing in (key for sight in sights for key in sight):
            self._by_thing[thing].add(watch.plan.id)
        seen = seen_of(sights)
        if condition.window:
            seen[_HOURS] = condition.window.covers(now) if now else None
        risen = [key for key, is_so in seen.items() if is_so and watch.seen.get(key) is False]
        risen = [key for key in risen if _sets_off(key, condition)]
        unseen_for = min(
            (clock.uptime - watch.lost.get(key, clock.uptime) for key in risen), default=0
        )
        for key in {*watch.seen, *seen}:
            if (is_so := seen.get(key)) is None:
                watch.lost.setdefault(key, clock.uptime)
            else:
                watch.seen[key] = is_so
                watch.lost.pop(key, None)
        holds = condition.holds(sights, now)
        if not condition.lasting:
            if holds and risen:
                self._note(watch, clock, self._told(watch, risen), unseen_for)
        elif holds is False:
            watch.ripe_at = None
        elif holds and watch.ripe_at is None:
            # "Open for ten minutes" is also of a door that was open when that was said.
            is_state = condition.mode == "once" and not any(one.is_event for one in condition.facts)
            watch.ripe_at = clock.uptime + condition.lasting if risen or is_state else None
        elif holds and watch.ripe_at is not None and watch.ripe_at <= clock.uptime:
            watch.ripe_at = None
            self._note(watch, clock, self._told(watch, []), 0)

    def _told(self, watch: _Waiting, risen: Sequence[str]) -> str:
        """Of several windows, the one that has just been opened."""
        lang, places = watch.plan.call.lang, [key.split(" ", 1) for key in risen if key != _HOURS]
        if watch.plan.call.tool:
            return ""
        facts = [(watch.condition.all_facts[int(at)], thing) for at, thing in places]
        if not facts or any(fact.needs_all for fact, _ in facts):
            return watch.condition.tell(self._senses, lang)
        return " ".join(self._senses[one.toolbox].tell(one, [thing], lang) for one, thing in facts)

    def _note(self, watch: _Waiting, clock: ClockReading, told: str, unseen_for: float) -> None:
        watch.events.append(clock.uptime)
        was_resting, watch.is_resting = (
            watch.is_resting,
            any(
                sum(clock.uptime - one < seconds for one in watch.events) > most
                for seconds, most in MOST_EVENTS.items()
            ),
        )
        if not (was_resting and watch.is_resting):
            at = clock.now.timestamp()
            self.events.append(Happening(watch.plan.id, at, told, unseen_for, watch.is_resting))


def _begun(plan: StoredPlan, clock: ClockReading) -> _Waiting:
    """What a standing plan last saw is not kept, since that would be a write for each change."""
    assert plan.condition
    if 0 <= clock.now.timestamp() - plan.created < _JUST_MADE_SECONDS:
        return _Waiting(plan, plan.condition, dict(plan.seen))
    seen = dict(plan.seen) if plan.condition.mode == "once" else {}
    return _Waiting(plan, plan.condition, seen, dict.fromkeys(seen, -math.inf))


def _sets_off(key: str, condition: Condition) -> bool:
    """In "the door opens and it is dark", dusk does not. In "it is open and dark", either does."""
    has_event = any(one.is_event for one in condition.facts) and not condition.is_any
    if key == _HOURS:
        return not any(one.is_event for one in condition.facts)
    at = int(key.partition(" ")[0])
    return at < len(condition.facts) and (condition.facts[at].is_event or not has_event)
