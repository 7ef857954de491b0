"""Which utterances Home Assistant gets to read, and what becomes of its reading."""

import re
from dataclasses import replace

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import Arguments, ToolContext
from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.speech.words import Span, plain
from ovos_skill_agent.toolboxes.home.assist import intents
from ovos_skill_agent.toolboxes.home.assist.agreement import Settled, settle
from ovos_skill_agent.toolboxes.home.assist.dry_run import DryRun, Recognition
from ovos_skill_agent.toolboxes.home.assist.sentences import SENTENCE
from ovos_skill_agent.toolboxes.home.reader import RequestReader
from ovos_skill_agent.toolboxes.home.steps import LIST_ACTIONS
from ovos_skill_agent.toolboxes.home.targets import ACT, STATES, Order, find
from ovos_skill_agent.toolboxes.home.words import NAME, has
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import Utterance

PATIENCE = {"hurried": 0.3, "to check": 0.5, "to read": 1.5, "to load": 3.0}
"""Seconds. Other skills wait behind a hurried reading. Where ours has none, a model is slower."""
_MOST_WORDS, _MOST_UNKNOWN_WORDS, _MOST_WITHOUT_A_NAME = 20, 12, 8
_MOST_STRANGE = 5
_CODE = re.compile(r"\d(?:[ -]?\d){3}")
_QUESTION_MARK = re.compile("[?¿？؟՞;]")


class SecondReader:
    def __init__(self) -> None:
        self.dry_run = DryRun()

    def match(
        self, reader: RequestReader, ours: list[ToolCall], context: ToolContext
    ) -> Recognition | None:
        said, lang = reader.utterance, context.asker.lang
        triggers = [one for one in self.dry_run.triggers if one.fits(said.said)]
        is_a_trigger = any(not (one.has_slots and context.is_spoken_for) for one in triggers)
        if not is_a_trigger and not self._may_see(reader, ours, context):
            return None
        patience = PATIENCE["to check" if ours and not is_a_trigger else "to read"]
        patience = patience if self.dry_run.is_loaded(lang) else PATIENCE["to load"]
        patience = PATIENCE["hurried"] if context.is_hurried else patience
        found = self.dry_run.match(said.said, lang, patience)
        if found or ours or said.text == said.said:
            return found
        found = self.dry_run.match(said.text, lang, patience)  # with digits, and without fillers
        return None if found and found.is_the_owners else found

    def may_be_a_trigger(self, said: Utterance) -> bool:
        return any(not one.has_slots and one.fits(said.said) for one in self.dry_run.triggers)

    def owners_claim(
        self, match: Recognition, reader: RequestReader, context: ToolContext
    ) -> Claim | None:
        """The owner's own words are no negation, time or condition. Those in a gap may be."""
        said, template = reader.utterance, match.template
        if not match.is_the_owners:
            return None
        is_in_doubt = template.has_slots and not has_words_for(said.lang)
        if template.has_slots and any(
            not template.words.issuperset(plain(said.at(span)).split()) for span in _limits(said)
        ):
            part = said.first_request()[0]
            if said.mood is Mood.negation or (part is not said and template.fits(part.said)):
                return None
            is_in_doubt = True
        seen = self.verdict(match, reader, [], is_the_owners=True)
        if not seen.calls and match.lacks_a_room:
            return None
        return Claim(
            Sure.SHOULD if template.has_slots and not reader.names_a_device else Sure.MUST,
            "a sentence of the owner's",
            tuple(seen.calls) or (ToolCall(SENTENCE, {"sentence": said.said}),),
            binds=True,
            is_in_doubt=is_in_doubt,
            covers=(0, len(said.text)),
        )

    def verdict(
        self,
        match: Recognition,
        reader: RequestReader,
        ours: list[ToolCall],
        is_the_owners: bool = False,
    ) -> Settled:
        index, scene, said = reader.index, reader.scene, reader.utterance
        if not (is_the_owners or reader.is_for_now):
            return Settled(ours)
        acts = any(one.name == ACT for one in ours)
        if look := intents.look_for(match, index):
            if acts and said.mood is Mood.request:
                return Settled(ours, is_in_doubt=True)
            if acts and _is_for_lights(ours[0].arguments, reader):
                return Settled(ours)  # "all lights off" also fits its "[are] all lights off"
            is_ours = ours and not acts and not any(map(reader.finds_nothing, ours))
            return Settled(ours if is_ours else [look])
        scales = [tag.split()[1] for one in reader.terms for tag in one.tags if "scale " in tag]
        if not (order := intents.order_for(match, index, "".join(scales[:1]))):
            loose = None if ours else intents.loose_call_for(match, index)
            return Settled([loose] if loose else ours)
        if order.amount.aspect == "speed" and not has(reader.terms, "percent"):
            order = replace(order, amount=replace(order.amount, unit=""))  # "speed 2" is a step
        if acts:
            return settle(
                ours, order, match.lacks_a_room or intents.is_vague(match, index), index, scene
            )
        if ours:
            is_offered = _may_be_a_wish(order, reader)
            return Settled([ToolCall(ACT, order.arguments())] if is_offered else ours, is_offered)
        if match.lacks_a_room and not _is_for_the_home(order, reader):
            return Settled([])
        is_asked = not has_words_for(said.lang) and _QUESTION_MARK.search(said.said)
        is_in_doubt = bool(is_asked) or said.mood is Mood.remark or reader.only_sounds_like_an_order
        return Settled([ToolCall(ACT, order.arguments())], is_in_doubt and not is_the_owners)

    def _may_see(self, reader: RequestReader, ours: list[ToolCall], context: ToolContext) -> bool:
        """Only what it might read. So no memory, no code, and little of general talk."""
        said, index = reader.utterance, reader.index
        if context.is_hurried and not reader.names_a_device:
            return False
        if ours:
            return len(ours) == 1 and ours[0].arguments.get("action") not in LIST_ACTIONS
        size, is_any = len(said.words), self.dry_run.has_intent_scripts
        if context.is_spoken_for or size > _MOST_WORDS or _CODE.search(said.text):
            return False
        is_a_timer = any(one.when and one.when.length for one in said.times)
        if (is_a_timer or not reader.is_for_now) and (context.is_hurried or not is_any):
            return False
        if has_words_for(said.lang) and sum(not one.tags for one in reader.terms) > _MOST_STRANGE:
            return is_any and size <= _MOST_WITHOUT_A_NAME  # talk that only touches on the home
        names = [term.key for term in reader.terms if term.tags[:1] == (NAME,)]
        if any(map(index.knows, names)):
            return True
        if names or has(reader.terms, *(f"state {one}" for one in STATES)):
            return said.mood is not Mood.remark or is_any
        if not has_words_for(said.lang):
            return size <= _MOST_UNKNOWN_WORDS  # its names may be inflected past our knowing
        is_terse = said.mood in (Mood.request, Mood.unclear) or is_any
        return is_terse and size <= _MOST_WITHOUT_A_NAME


def _limits(said: Utterance) -> list[Span]:
    negations = [one.negation or one.span for one in said.clauses if one.mood is Mood.negation]
    timings = [span for one in said.clauses if one.when for span in one.when.spans or (one.span,)]
    return [
        *negations,
        *timings,
        *said.conditions,
        *(one.span for one in said.times if not one.doubtful),
    ]


def _may_be_a_wish(order: Order, reader: RequestReader) -> bool:
    """The Dutch "licht uit?" is short for "mag het licht uit?". "Oven uit?" stays a question."""
    if "wishes by tone" not in reader.index.words.style or has(reader.terms, "is", "ask", "did"):
        return False
    return _is_for_lights(order.arguments(), reader)


def _is_for_lights(call: Arguments, reader: RequestReader) -> bool:
    ids = find(Order(call["action"], call["target"]), reader.index, reader.scene).ids
    return bool(ids) and all("*light" in reader.index.kinds[one] for one in ids)


def _is_for_the_home(order: Order, reader: RequestReader) -> bool:
    """A bare "stop" is the voice assistant's own."""
    is_a_stop = all(one.has("stop", "filler") for one in reader.terms)
    return not is_a_stop and reader.is_for_the_home(order, find(order, reader.index, reader.scene))
