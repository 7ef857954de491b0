"""What a turn says: a model's sentences once they are vetted, and what its acts have done."""

import re
from collections.abc import Iterable, Iterator

from ovos_skill_agent.agent.claims import Sure
from ovos_skill_agent.agent.events import Event, Sentence
from ovos_skill_agent.agent.gate import STOPPED
from ovos_skill_agent.agent.history import Step
from ovos_skill_agent.agent.instructions import VOICE
from ovos_skill_agent.agent.scope import Scope
from ovos_skill_agent.agent.vetting import (
    is_english_instead,
    names_a_tool,
    pretends,
    promises,
    reads_out,
    repeats,
    shows_its_working,
)
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.sentences import SentenceStream
from ovos_skill_agent.understanding.care import (
    Concern,
    dialled_aloud,
    gives_a_dose,
    gives_a_phone_number,
)
from ovos_skill_agent.understanding.care import reply as care_reply
from ovos_skill_agent.understanding.clauses import Mood


class Speech:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._turn, self._lang = scope, scope.turn, scope.asker.lang
        self.is_silenced = False
        """Nothing follows a sentence that had to be replaced: the rest would build on it."""

    def say(self, text: str) -> Iterator[Event]:
        """Text of our own that is already whole."""
        yield from self._speak(self._sentences(text))

    def say_vetted(self, text: str) -> Iterator[Event]:
        yield from self.speak_vetted(self._sentences(text))

    def speak_vetted(self, sentences: Iterable[str], instructions: str = "") -> Iterator[Event]:
        for sentence in sentences:
            if not self.is_silenced and not reads_out(sentence, instructions):
                instead = self.vetted(sentence)
                self.is_silenced = instead not in ("", sentence)
                yield from self._speak([sentence]) if instead == sentence else self.say(instead)

    def untold(self) -> str:
        """What the turn's acts have come to, as far as the listener has not had it from us."""
        told = " ".join(self._turn.sentences)
        reports = (self._report(step) for step in self._turn.steps if step.deed)
        fresh = (one for one in reports if " ".join(self._sentences(one)) not in told)
        return " ".join(dict.fromkeys(fresh))

    def unreported(self) -> str:
        """For a turn that was cut short: as `untold`, unless words followed its last act."""
        entries = self._turn.entries
        acts = [at for at, one in enumerate(entries) if isinstance(one, Step) and one.deed]
        before = sum(isinstance(one, str) for one in entries[: max(acts, default=0)])
        return self.untold() if len(self._turn.sentences) <= before else ""

    def failure(self) -> str:
        """In place of an answer: what was done all the same, and why the last call did nothing."""
        last = self._turn.steps[-1] if self._turn.steps else None
        if last is None or last.outcome is None:
            return self.untold() or phrase(self._lang, "could_not")
        why = last.outcome.spoken or phrase(
            self._lang, STOPPED.get(last.outcome.error, "could_not")
        )
        is_told = last.deed or last.outcome.done and self.untold()
        return " ".join(filter(None, [self.untold(), "" if is_told else why])) or why

    def vetted(self, sentence: str) -> str:
        """A sentence of the model's own, or what is said in its place, which may be nothing."""
        claims = self._scope.route.claims.values()
        # A toolbox comes last, since it may keep the sentence and add a warning to it.
        vets = (self._checked, *(claim.vet for claim in claims if claim.vet))
        return next((instead for vet in vets if (instead := vet(sentence)) != sentence), sentence)

    def _checked(self, sentence: str) -> str:
        scope, lang = self._scope, self._lang
        if self._is_a_pretence(sentence):
            return self.failure()
        if not scope.profile.is_checked:
            return sentence
        if concern := self._concern(sentence):
            return care_reply(concern, lang, scope.agent.country())
        errors = [step.outcome.error for step in self._turn.steps if step.outcome]
        names = scope.offer.written_names()
        is_inward = names_a_tool(sentence, names) or shows_its_working(sentence, names)
        if is_inward or repeats(sentence, errors):
            return self.failure()
        if reads_out(sentence, f"{VOICE} {scope.agent.system_prompt}"):
            return ""
        if is_english_instead(sentence, lang):
            return self.untold() or phrase(lang, "not_known")
        return sentence

    def _is_a_pretence(self, sentence: str) -> bool:
        """A capable model is doubted only where a change was wanted and may not be made."""
        scope, steps = self._scope, self._turn.steps
        if any(step.deed and step.outcome and step.outcome.done for step in steps):
            return False
        follows_an_act = scope.conversation.dialogue.last.has_acted
        was_wanted = any(step.acts for step in steps) or (
            follows_an_act and scope.route.utterance.correction is not None
        )
        is_ordered = scope.route.mood is Mood.request and scope.route.sure >= Sure.SHOULD
        is_doubted = (was_wanted or is_ordered and scope.route.claims) and sentence[-1:] != "?"
        if not scope.profile.is_checked and not is_doubted:
            return False
        if scope.profile.is_checked and not steps and promises(sentence, self._lang):
            return True
        may_report = was_wanted or follows_an_act and scope.route.mood is not Mood.question
        return pretends(sentence, self._lang, may_report)

    def _concern(self, sentence: str) -> Concern | None:
        """A number that the user gave, or had remembered, is theirs to hear."""
        scope, own = self._scope, list(self._scope.background)
        for step in self._turn.steps:
            if step.outcome and (tool := scope.offer.find(step.call.name)) and tool.risk.private:
                own.append(step.outcome.text)
        figures = set(re.findall(r"\d+", sentence))
        if figures and figures <= set(re.findall(r"\d+", " ".join(own))):
            return None
        if gives_a_dose(sentence, self._lang, self._turn.question):
            return Concern.dose
        is_number = gives_a_phone_number(sentence, self._lang, self._turn.question)
        return Concern.phone if is_number else None

    def _report(self, step: Step) -> str:
        outcome = step.outcome
        if outcome and (outcome.spoken or outcome.heard):
            return "" if outcome.heard else outcome.spoken
        dialogs = {True: "was_done", False: "was_not_done", None: "outcome_unknown"}
        return phrase(self._lang, dialogs[outcome.done if outcome else None], action=step.deed)

    def _sentences(self, text: str) -> list[str]:
        stream = SentenceStream(self._lang)
        return [*stream.feed(text), *stream.flush()]

    def _speak(self, sentences: Iterable[str]) -> Iterator[Event]:
        for sentence in sentences:
            self._scope.cancellation.check()
            if not self._turn.answered_by_tools:
                self._turn.entries.append(sentence)
                yield Sentence(dialled_aloud(sentence, self._lang))
