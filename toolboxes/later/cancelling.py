"""Call off plans, or some turns of one that repeats."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.results import to_words
from ovos_skill_agent.agent.tools import Arguments, Asker, Assessment, ToolContext
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.toolboxes.later.choosing import (
    PLACES,
    MeantPlans,
    PlanWords,
    cue_words,
    days_of,
    has_a_turn_on,
    in_order,
    is_only_a_no_to_a_day,
    leaves_as_it_is,
)
from ovos_skill_agent.toolboxes.later.clock import ClockReading, DeviceClock
from ovos_skill_agent.toolboxes.later.store import PlanStore, StoredPlan
from ovos_skill_agent.toolboxes.later.wording import SPOKEN_PLANS, say_plans, say_skips
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.moves import Move
from ovos_skill_agent.understanding.times import read_when
from ovos_skill_agent.understanding.utterance import Utterance, read

NEXT = "next"
_AFTER_ALL = "not "
"""Before pinned turns: they are no longer skipped."""
_PINNED_TURNS = re.compile(rf"({_AFTER_ALL})?(\d{{4}}-\d\d-\d\d(T\d\d:\d\d)? ?){{1,62}}")
_JUST_MADE_SECONDS = 120
_CANCEL_CHARS = 200


@dataclass(frozen=True)
class Canceller:
    toolbox: str
    store: PlanStore
    clock: DeviceClock
    made_here: Callable[[], Collection[int]]

    def read(self, said: Utterance, context: ToolContext) -> Claim | None:
        cues, talk = cue_words(said.lang), context.dialogue
        takes_back = said.move in (Move.undo, Move.never_mind)
        is_bare = not said.move and is_only_a_no_to_a_day(said)
        is_negated = (said.mood is Mood.negation or leaves_as_it_is(said)) and not said.move
        is_negated |= is_bare
        cancels = said.mood is not Mood.negation and cues["cancel"].search(said.plain)
        skips = said.mood not in (Mood.negation, Mood.question) and cues["skip"].search(said.plain)
        is_answer = talk.question(self.toolbox) and said.mood is not Mood.request and not said.move
        is_about = takes_back or is_negated or cancels or skips or is_answer
        if len(said.text) > _CANCEL_CHARS or not is_about:
            return None
        words, meant, it = PlanWords(said), self._meant(said.text, context), talk.it(self.toolbox)
        if takes_back:
            # The dialogue has no deed of a plan that another process made, or that was read out.
            is_lost = self._just_made(context.asker) and not talk.last.calls
            fits = bool(is_lost or cancels and words.has("calls_off") and it)
        elif is_negated:
            is_in_view = it or words.describes and not is_bare
            fits = bool(meant.plans and is_in_view)
            fits &= said.mood is not Mood.negation or not words.has("cancel")
        elif skips:  # "skip the next one" is for the music, unless a plan is in view
            is_named = (
                words.days(self.clock.read()) or words.has(NEXT) and (it or words.has("plan"))
            )
            fits = bool(meant.plans and is_named)
        elif cancels:
            is_ours = it or words.has("plan") or words.has("calls_off")
            fits = bool(is_ours and (meant.plans or not words.describes and it))
        else:
            fits = meant.is_sure and (words.describes or words.has("all", *PLACES))
        if not fits or words.has("alerts"):
            return None
        call = ToolCall("cancel_plan", {"words": "" if takes_back else said.text})
        binds = bool(takes_back or is_negated or is_answer)
        return Claim(Sure.MUST, "a plan is called off", (call,), binds=binds)

    def assess(self, given: Arguments, context: ToolContext) -> Assessment:
        lang, clock, said = context.asker.lang, self.clock.read(), context.utterance
        skip = self._skip(given, context, clock)
        plans, is_sure = self._meant(given.get("words", ""), context, skip)
        is_a_guess = len(plans) == 1 and not is_sure
        if not plans or not (is_sure or is_a_guess):
            form = "gone" if is_sure else "which" if plans else "no_fit"
            named = plans or ([] if is_sure else self.plans(context.asker, clock))
            context.dialogue.mention(self.toolbox, [plan.id for plan in named[:SPOKEN_PLANS]])
            if named:
                context.dialogue.ask(self.toolbox, skip or True)
            form = "which_to_skip" if skip and form == "which" else form
            form = form if named or is_sure else "none"
            told = phrase(lang, f"later_{form}", plans=say_plans(named, clock, lang))
            return Assessment(True, told, is_refusal=True)
        pinned = {"words": " ".join(f"#{plan.id}" for plan in plans)}
        if skip and said and said.mood is Mood.negation and PlanWords(said).has("skip"):
            coming = " ".join(one for plan in plans for one in plan.skips)
            if not (turns := coming if skip == NEXT else skip):
                told = phrase(lang, "later_unskipped", plans=say_plans(plans, clock, lang))
                return Assessment(True, told, is_refusal=True)
            skip = _AFTER_ALL + turns.removeprefix(_AFTER_ALL)  # "don't skip it after all"
        if skip == NEXT:
            skip = " ".join(_next_turn(plan, clock) for plan in plans)
        if skip and any(plan.repeats for plan in plans):
            pinned["skip"] = skip
        form = "later_cancel_many" if len(plans) > 1 else "later_cancel_one"
        form = "later_skip_these" if "skip" in pinned else form
        days = say_skips(skip.removeprefix(_AFTER_ALL).split(), clock, lang) if skip else ""
        question = phrase(
            lang, form, count=len(plans), plans=say_plans(plans, clock, lang), days=days
        )
        # "Don't water the lawn" may be meant for once, or for one of the things in the plan.
        is_negated = said and said.mood is Mood.negation and not said.move
        is_more = plans[0].repeats and not skip
        is_more |= any(", " in to_words(one) for one in plans[0].call.arguments.values())
        is_harmless = len(plans) == 1 and not (is_negated and is_more)
        # "Leave it off" may be meant only for now.
        is_harmless &= not (said and leaves_as_it_is(said)) or bool(plans[0].call.ends)
        is_harmless |= context.dialogue.now.replaces
        return Assessment(is_harmless, question, pinned, is_a_guess, found=plans)

    def cancel(self, words: str, skip: str, context: ToolContext) -> dict[str, Any]:
        lang, clock = context.asker.lang, self.clock.read()
        found = self.assess({"words": words, "skip": skip}, context)
        if found.is_refusal:
            return {"done": False, "cancelled": 0, "said": found.description}
        skip = (found.arguments or {}).get("skip", "")
        kept = [plan for plan in found.found if skip and plan.repeats]
        gone = self.store.cancel([plan for plan in found.found if plan not in kept])
        for plan in gone:
            again = ToolCall("plan", plan_arguments(plan, clock))
            context.dialogue.did(self.toolbox, again, plan.call, is_lasting=True)
        form = "later_cancelled" if len(gone) <= SPOKEN_PLANS else "later_cancelled_many"
        form = "later_replaced" if context.dialogue.now.replaces else form
        told = phrase(lang, form, plans=say_plans(gone, clock, lang), count=len(gone))
        said = [told] if gone else []
        said += [self._leave_out(plan, skip, context, clock) for plan in kept]
        text = " ".join(filter(None, said))
        return {
            "done": bool(text),
            "cancelled": len(gone),
            "said": text or phrase(lang, "later_gone"),
        }

    def plans(self, asker: Asker, clock: ClockReading) -> list[StoredPlan]:
        return in_order([one for one in self.store.plans() if one.call.is_seen_by(asker)], clock)

    def _leave_out(
        self, plan: StoredPlan, skip: str, context: ToolContext, clock: ClockReading
    ) -> str:
        lang, today = context.asker.lang, clock.now.date().isoformat()
        turns, is_undone = set(skip.removeprefix(_AFTER_ALL).split()), skip.startswith(_AFTER_ALL)
        turns = {one for one in turns if has_a_turn_on(plan, date.fromisoformat(one[:10]), clock)}
        before = {one for one in plan.skips if one[:10] >= today}
        if not turns or not self.store.skip(
            plan, [*(before - turns if is_undone else before | turns)]
        ):
            return ""
        context.dialogue.mention(self.toolbox, [plan.id])
        if is_undone:
            now = [one for one in self.store.plans() if one.id == plan.id]
            return phrase(lang, "later_unskipped", plans=say_plans(now, clock, lang))
        if new := " ".join(sorted(turns - before)):
            undo = ToolCall("cancel_plan", {"words": f"#{plan.id}", "skip": _AFTER_ALL + new})
            context.dialogue.did(self.toolbox, undo)
        days = say_skips([*turns], clock, lang)
        return phrase(lang, "later_skipped", days=days, plans=say_plans([plan], clock, lang))

    def _skip(self, given: Arguments, context: ToolContext, clock: ClockReading) -> str:
        """The turns that are meant, pinned, or NEXT. Empty for whole plans."""
        lang, words, skip = (
            context.asker.lang,
            given.get("words", ""),
            given.get("skip", "").strip(),
        )
        with suppress(ValueError):
            turns = map(datetime.fromisoformat, skip.removeprefix(_AFTER_ALL).split())
            if _PINNED_TURNS.fullmatch(skip) and all(turns):
                return skip
        if skip:
            when = read_when(skip, lang, as_date=True)
            if not when and any(cue_words(one)[NEXT].search(plain(skip)) for one in (lang, "en")):
                return NEXT
            if not when or not (days := days_of(when, clock.now.date())):
                raise ToolError("skip takes 'next', or a day such as 'tomorrow' or 'this weekend'")
            return " ".join(map(date.isoformat, days))
        if words.startswith("#") or len(words) > _CANCEL_CHARS:
            return ""
        if isinstance(asked := context.dialogue.question(self.toolbox), str):
            return asked
        told = PlanWords(read(words, lang))
        if days := told.days(clock):
            return " ".join(map(date.isoformat, days))
        return NEXT if told.has("skip") else ""

    def _meant(self, words: str, context: ToolContext, skip: str = "") -> MeantPlans:
        asker, clock = context.asker, self.clock.read()
        plans = {plan.id: plan for plan in self.plans(asker, clock)}
        if re.fullmatch(r"(#\d{1,18} ?)+", words):
            numbers = dict.fromkeys(map(int, re.findall(r"\d+", words)))
            return MeantPlans([plans[one] for one in numbers if one in plans], is_sure=True)
        if len(words) > _CANCEL_CHARS:
            raise ToolError(f"name the plan in at most {_CANCEL_CHARS} characters")
        told, it = PlanWords(read(words, asker.lang)), context.dialogue.it(self.toolbox)
        mentioned = [plans[one] for one in it if one in plans]
        if it and not mentioned and not told.describes and not told.has("all"):
            return MeantPlans([], is_sure=True)
        among: Sequence[StoredPlan] = list(plans.values())
        if skip and skip != NEXT:
            days = [date.fromisoformat(one[:10]) for one in skip.removeprefix(_AFTER_ALL).split()]
            among = [one for one in among if any(has_a_turn_on(one, day, clock) for day in days)]
        meant = told.choose(among, mentioned or self._just_made(asker), clock)
        return meant._replace(is_sure=True) if skip and len(meant.plans) == 1 else meant

    def _just_made(self, asker: Asker) -> list[StoredPlan]:
        """By another agent: each call of the command line has one of its own, and no dialogue."""
        now, made = self.clock.read().now.timestamp(), self.made_here()
        own = [one for one in self.store.plans() if one.call.session == asker.session]
        recent = (one for one in own[-1:] if 0 <= now - one.created < _JUST_MADE_SECONDS)
        return [one for one in recent if one.id not in made and one.call.is_seen_by(asker)]


def plan_arguments(plan: StoredPlan, clock: ClockReading) -> dict[str, Any]:
    """Those with which `plan` makes the same again."""
    call, when = plan.call, plan.schedule and plan.schedule.pinned(clock)
    terms = {"when": when, "tool": call.tool, "condition": call.condition, "until": call.until}
    return {key: one for key, one in terms.items() if one} | {"arguments": call.arguments}


def _next_turn(plan: StoredPlan, clock: ClockReading) -> str:
    due = plan.due(clock) or clock.now
    is_often = plan.schedule and plan.schedule.rule.every.seconds
    return f"{due:%Y-%m-%dT%H:%M}" if is_often else f"{due:%Y-%m-%d}"
