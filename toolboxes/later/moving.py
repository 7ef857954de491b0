"""Read a request that gives an older plan a new time: "move the kettle plan to eight"."""

from collections.abc import Sequence

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.toolboxes.later.cancelling import plan_arguments
from ovos_skill_agent.toolboxes.later.choosing import PLACES, PlanWords, cue_words
from ovos_skill_agent.toolboxes.later.clock import ClockReading
from ovos_skill_agent.toolboxes.later.store import StoredPlan
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.times import read_when
from ovos_skill_agent.understanding.utterance import Utterance, read


def may_move(said: Utterance) -> bool:
    is_an_order = said.mood in (Mood.request, Mood.unclear)
    return is_an_order and bool(cue_words(said.lang)["moves"].search(said.plain))


def moved(
    said: Utterance, plans: Sequence[StoredPlan], it: Sequence[int], clock: ClockReading
) -> tuple[StoredPlan, str] | None:
    """The plan and its new time. "Change the heating to 8" names no plan."""
    cues = cue_words(said.lang)
    for start, end in cues.spans(said.text, "moves_to"):
        head, words = said.part((0, start)), said.text[end:]
        told = PlanWords(head.without(cues.spans(head.text, "moves")))
        new = read(words, said.lang).as_time or read(said.text[start:], said.lang).as_time
        if not new or not (told.has("plan") or it and told.has(*PLACES)):
            continue
        found, is_sure = told.choose(plans, [p for one in it for p in plans if p.id == one], clock)
        schedule = found[0].schedule if is_sure and len(found) == 1 else None
        if schedule and not found[0].call.ends and (old := read_when(schedule.pinned(clock), "en")):
            return found[0], str(old.corrected(new, clock.now))
    return None


def claim_to_move(said: Utterance, plan: StoredPlan, when: str, clock: ClockReading) -> Claim:
    """`plan` cancels the old one, once the new is made."""
    call = ToolCall("plan", plan_arguments(plan, clock) | {"when": when})
    return Claim(Sure.MUST, "a plan is moved", (call,), binds=True, covers=(0, len(said.text)))
