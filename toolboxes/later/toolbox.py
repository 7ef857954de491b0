"""The tools `plan`, `list_plans` and `cancel_plan`."""

import json
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.results import to_json
from ovos_skill_agent.agent.sessions import Sessions
from ovos_skill_agent.agent.tools import (
    Arguments,
    Asker,
    Assessment,
    Deferral,
    Example,
    Host,
    Tool,
    Toolbox,
    ToolContext,
)
from ovos_skill_agent.settings.values import as_list
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.toolboxes.later.choosing import Choice, choose, telling_words
from ovos_skill_agent.toolboxes.later.clock import ClockReading, DeviceClock, device_clock
from ovos_skill_agent.toolboxes.later.deferring import Timed, complete, find_timed
from ovos_skill_agent.toolboxes.later.runner import PlanRunner
from ovos_skill_agent.toolboxes.later.schedule import NoTime, Schedule, read_schedule
from ovos_skill_agent.toolboxes.later.standing import Refused, standing
from ovos_skill_agent.toolboxes.later.store import (
    OWN_SESSION,
    RUNNING,
    PlannedCall,
    PlanStore,
    StoredPlan,
    is_device,
)
from ovos_skill_agent.toolboxes.later.wording import SPOKEN_PLANS, say_entry, say_plans, say_report
from ovos_skill_agent.toolboxes.later.words import cue_words, lowered
from ovos_skill_agent.understanding.mood import Mood, mood

PLANS_A_SESSION = 50
PLANS = 500
ARGUMENT_CHARS = 20_000
_MENTION_SECONDS = 600
_ANSWER_SECONDS = 60
_CANCEL_CHARS = 200
_WHEN = "Such as 'in 10 minutes', 'tomorrow at 7 am', 'every weekday at 6:30 pm', or ISO 8601"


@dataclass(frozen=True)
class _Draft:
    schedule: Schedule
    call: PlannedCall
    made: ClockReading


class LaterTools(Toolbox):
    id = "ovos-later-tools"
    requests_file = Path(__file__).with_name("requests.txt")

    def __init__(
        self, config: Mapping[str, Any], host: Host, clock: DeviceClock | None = None
    ) -> None:
        super().__init__(config, host)
        self.runner: PlanRunner | None = None
        self._clock = clock or device_clock(host.data_dir)
        self._store = PlanStore(host.data_dir)
        self._trusted = as_list("trusted_sessions", config.get("trusted_sessions", []))
        self._lock = threading.Lock()
        self._closed = False
        self._drafts: Sessions[_Draft | str] = Sessions()
        """What was put up for approval, or the sentence that says why nothing was."""
        self._doomed: Sessions[Choice] = Sessions()
        self._mentioned: Sessions[list[int]] = Sessions(_MENTION_SECONDS)
        self._unfinished: Sessions[Timed] = Sessions(_ANSWER_SECONDS)
        """A request for later that has led to no plan yet, such as for want of "which lamp"."""
        common: dict[str, Any] = {
            "toolbox": self.id,
            "say": lambda arguments, result, lang: result["said"],
            "brief": lambda result: result["said"],
        }
        self._tools = [
            tool(
                self.plan, acts=True, assess=self._draft, defers=self._defers, plans=True, **common
            ),
            tool(
                self.list_plans,
                acts=False,
                private=True,
                brings_outside_text_if=lambda result: result["tells_results"],
                examples=(Example("what will you be doing later", {}),),
                **common,
            ),
            tool(
                self.cancel_plan,
                acts=True,
                assess=self._pick,
                read_call=self._read_cancel,
                examples=(Example("call off the sprinkler plan", {"words": "sprinkler"}),),
                **common,
            ),
        ]

    def tools(self) -> Sequence[Tool]:
        return self._tools

    def attach(self, agent: Agent) -> None:
        with self._lock:
            if self.runner is None and not self._closed:
                self.runner = PlanRunner(
                    agent, self._store, self.host.bus, self._trusted, self._clock
                )

    def claims(self, text: str, context: ToolContext, ahead: bool) -> bool:
        """A request for later is whose it would be for now."""
        if self.runner is None:
            return False
        with suppress(ToolError):
            if self._read_cancel(text, context):
                return True
        timed = find_timed(text, context.asker.lang)
        others = (one for one in self.runner.agent.toolboxes if one is not self)
        return timed is not None and any(one.claims(timed.rest, context, ahead) for one in others)

    def warm(self, timeout: float) -> None:
        """The patterns of a language take a moment to compile."""
        from ovos_config import Configuration

        find_timed("x 7:30", Configuration().get("lang") or Asker.lang)

    def problems(self) -> list[str]:
        if self.runner is None:
            return self._store.file.problems()
        return list(self.runner.troubles.values())

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self.runner:
            self.runner.close()

    def plan(
        self,
        when: Annotated[str, Field(description=_WHEN)],
        tool: Annotated[str, Field(description="The name of another tool")],
        context: ToolContext,
        arguments: dict[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Call another tool later, once or on chosen weekdays, instead of now.

        Not for reminders, alarms and timers, if the device has those.
        """
        asker, now = context.asker, self._clock.read()
        draft = self._drafts.pop(_key(asker, when, tool, arguments))
        if draft is None or self.runner is None:
            raise ToolError("only an agent can plan, since a plan must be approved and carried out")
        if isinstance(draft, str):
            return {"planned": False, "said": draft}
        context.cancel.check()
        same = (
            one.id
            for one in self._store.plans()
            if (one.schedule, one.call) == (draft.schedule, draft.call)
        )
        number = next(same, 0) or self._store.add(draft.schedule, draft.call, now.now.timestamp())
        self.runner.adopt(number)
        self._mentioned.put(asker.session, self._made_together(number, asker, now))
        said = say_entry(draft.schedule, draft.call.what, draft.made, asker.lang, "planned")
        due = draft.schedule.due(now).astimezone(now.now.tzinfo).isoformat(timespec="seconds")
        return {"planned": True, "due": due, "said": said}

    def list_plans(self, context: ToolContext) -> dict[str, Any]:
        """What you have planned to do later."""
        asker, now = context.asker, self._clock.read()
        plans = self._plans(asker, now)
        ended = [one for one in self._store.reports() if one.state != RUNNING]
        reports = [one for one in ended if one.call.is_seen_by(asker)][:SPOKEN_PLANS]
        self._store.drop(reports)
        self._mention(asker, plans)
        said = [say_report(report, now, asker.lang) for report in reports]
        said.append(say_plans(plans, now, asker.lang) or phrase(asker.lang, "later_none"))
        if not all(now.is_trusted or one.schedule.counts_down(now) for one in plans):
            said.append(phrase(asker.lang, "later_waiting"))
        return {
            "plans": [say_entry(one.schedule, one.call.what, now, asker.lang) for one in plans],
            "tells_results": any(report.text for report in reports),
            "said": " ".join(said),
        }

    def cancel_plan(
        self,
        context: ToolContext,
        words: Annotated[
            str, Field(description="Words of the plan, or 'all'. Empty for the one just named")
        ] = "",
    ) -> dict[str, Any]:
        """Cancel something that you have planned."""
        asker, lang, now = context.asker, context.asker.lang, self._clock.read()
        choice = self._doomed.pop(_key(asker, words)) or self._choose(words, asker, now)
        gone = self._store.cancel(choice.plans) if choice.is_sure else []
        if gone:
            self._mentioned.put(asker.session, [])
            form = "later_cancelled" if len(gone) <= SPOKEN_PLANS else "later_cancelled_many"
            said = phrase(lang, form, plans=say_plans(gone, now, lang), count=len(gone))
        elif choice.is_sure:
            said = phrase(lang, "later_gone")
        elif plans := choice.plans or self._plans(asker, now):
            self._mention(asker, plans)
            form = "later_which" if choice.plans else "later_no_fit"
            said = phrase(lang, form, plans=say_plans(plans, now, lang))
        else:
            said = phrase(lang, "later_none")
        return {"cancelled": len(gone), "said": said}

    def _defers(self, text: str, context: ToolContext) -> Deferral | None:
        lang, session = context.asker.lang, context.asker.session
        earlier = self._unfinished.pop(session)
        goes_on = earlier and ("plan" in context.previous_tools or not context.previous_tools)
        timed = (earlier and goes_on and complete(earlier, text, lang)) or find_timed(text, lang)
        if timed is None:
            return None
        if timed.has_several and self.runner and not self.runner.agent.profile.is_guided:
            return None  # a capable model gives each act its own time
        if timed.is_request:
            self._unfinished.put(session, timed)
        return Deferral(timed.rest, timed.when)

    def _draft(self, given: Arguments, context: ToolContext) -> Assessment:
        asker, now = context.asker, self._clock.read()
        when, name, arguments = given["when"], given["tool"], given.get("arguments") or {}
        inner = self.runner and self.runner.agent.catalog(asker).tools.get(name)
        if not self.runner or not inner or inner.toolbox == self.id:
            raise ToolError(f"there is no tool {name!r:.80} that can be planned")
        if len(json.dumps(arguments)) > ARGUMENT_CHARS:
            raise ToolError(f"a planned call's arguments may have {ARGUMENT_CHARS} characters")
        try:
            schedule = read_schedule(when, asker.lang, now.now).anchored(now)
            if not schedule.next.tzinfo and not now.is_trusted:
                raise NoTime("no_clock")
            self._check_room(asker)
            found = standing(self.runner.agent, inner, arguments, context)
        except (NoTime, Refused) as why:
            said = phrase(asker.lang, f"later_{why}") if isinstance(why, NoTime) else str(why)
            self._drafts.put(_key(asker, when, name, arguments), said)
            return Assessment(True, said, is_refusal=True)
        self._unfinished.pop(asker.session)
        call = PlannedCall(
            toolbox=inner.toolbox,
            tool=name,
            arguments=found.arguments,
            trust_ids=found.trust_ids,
            what=found.what,
            confirmed=found.needs_yes,
            session=asker.session,
            lang=asker.lang,
            units=asker.units,
            site=asker.site,
            remote=asker.remote,
            in_trusted_sessions=asker.session != OWN_SESSION and asker.session in self._trusted,
            route=_route(asker) if self.host.bus is not None else None,
        )
        self._drafts.put(_key(asker, when, name, found.arguments), _Draft(schedule, call, now))
        question = say_entry(schedule, found.what, now, asker.lang, "question")
        pinned = {"when": when, "tool": name, "arguments": found.arguments}
        return Assessment(not found.needs_yes, question, pinned, needs_yes=found.needs_yes)

    def _check_room(self, asker: Asker) -> None:
        plans = self._store.plans()
        own = sum(plan.call.session == asker.session for plan in plans)
        if own >= PLANS_A_SESSION or (len(plans) >= PLANS and not is_device(asker)):
            raise NoTime("too_many")

    def _made_together(self, number: int, asker: Asker, now: ClockReading) -> list[int]:
        """One request may make several plans, and "that" is then any of them."""
        due = {one.id: one.schedule.due(now).timestamp() for one in self._store.plans()}
        earlier = self._mentioned.get(asker.session) or []
        return [
            *(
                one
                for one in earlier
                if one != number and abs(due.get(one, 0) - due.get(number, 0)) < 5
            ),
            number,
        ]

    def _pick(self, given: Arguments, context: ToolContext) -> Assessment:
        asker, now, words = context.asker, self._clock.read(), given.get("words", "")
        choice = self._doomed.put(_key(asker, words), self._choose(words, asker, now))
        if choice.is_sure and len(choice.plans) > 1:
            return Assessment(
                False, phrase(asker.lang, "later_cancel_many", count=len(choice.plans))
            )
        plans = say_plans(choice.plans, now, asker.lang) if choice.is_sure else ""
        return Assessment(True, plans and phrase(asker.lang, "later_cancel_one", plans=plans))

    def _choose(self, words: str, asker: Asker, now: ClockReading) -> Choice:
        if len(words) > _CANCEL_CHARS:
            raise ToolError(f"name the plan in at most {_CANCEL_CHARS} characters")
        plans = {plan.id: plan for plan in self._plans(asker, now)}
        numbers = self._mentioned.get(asker.session)
        if numbers is None:
            # Each call of the command line, and each change of settings, makes a new agent.
            own = (plan for plan in plans.values() if plan.call.session == asker.session)
            recent = (one.id for one in own if now.now.timestamp() - one.created < _MENTION_SECONDS)
            numbers = sorted(recent)[-1:]
        mentioned = [plans[number] for number in numbers if number in plans]
        only_points = not telling_words(words, asker.lang) and not cue_words(asker.lang).find(
            lowered(words), "all"
        )
        if numbers and not mentioned and only_points:
            return Choice([], is_sure=True)
        return choose(words, list(plans.values()), mentioned, now, asker.lang)

    def _read_cancel(self, text: str, context: ToolContext) -> list[Arguments] | None:
        asker, before = context.asker, set(context.previous_tools)
        if len(text) > _CANCEL_CHARS:
            return None
        cues, said = cue_words(asker.lang), lowered(text)
        follows = before & {one.name for one in self._tools}
        if cues.find(said, "alert_nouns") or not (follows or cues.find(said, "plan")):
            return None
        telling = telling_words(text, asker.lang)
        if cues.find(said, "cancel"):
            if telling:
                fits = bool(self._choose(text, asker, self._clock.read()).plans)
            else:
                fits = bool(follows or self._plans(asker, self._clock.read()))
        else:
            # The answer to "which one shall I cancel" has no verb.
            was_asked = "cancel_plan" in before and self._mentioned.get(asker.session)
            picks = telling or cues.find(said, "all", "first", "second", "third", "last")
            orders = mood(text, asker.lang) is Mood.request
            is_answer = bool(was_asked and picks and not orders)
            fits = is_answer and self._choose(text, asker, self._clock.read()).is_sure
        return [{"words": text}] if fits else None

    def _plans(self, asker: Asker, now: ClockReading) -> list[StoredPlan]:
        seen = (plan for plan in self._store.plans() if plan.call.is_seen_by(asker))
        return sorted(seen, key=lambda plan: plan.schedule.due(now))

    def _mention(self, asker: Asker, plans: Sequence[StoredPlan]) -> None:
        self._mentioned.put(asker.session, [plan.id for plan in plans[:SPOKEN_PLANS]])


def _key(asker: Asker, *arguments: Any) -> str:
    return json.dumps([asker.session, *(one or None for one in arguments)], sort_keys=True)


def _route(asker: Asker) -> dict[str, Any] | None:
    if (context := getattr(asker.origin, "context", None)) is None:
        return None
    # Core has closed the question's round by then, and keeps the device's own session itself.
    stale = ("utterance_id", "session") if asker.session == OWN_SESSION else ("utterance_id",)
    return {key: to_json(value) for key, value in context.items() if key not in stale}
