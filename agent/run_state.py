"""What a run and its tool calls share: who asks, the turn so far, and the way to the brain."""

import logging
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import TypeVar

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.brain import Odds, Request, Restart, Text, Thought
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Reason, TurnError
from ovos_skill_agent.agent.events import Event, Sentence, Usage
from ovos_skill_agent.agent.history import Conversation, Step, by_turn
from ovos_skill_agent.agent.instructions import VOICE, as_heard, remembered
from ovos_skill_agent.agent.messages import ToolCall, user
from ovos_skill_agent.agent.offer import Catalog, Offer
from ovos_skill_agent.agent.parts import Parts
from ovos_skill_agent.agent.permission import Approver
from ovos_skill_agent.agent.profile import Profile
from ovos_skill_agent.agent.reading import NEEDS, Reading
from ovos_skill_agent.agent.results import FAILED, did_nothing, encodable
from ovos_skill_agent.agent.tools import Asker, ToolContext
from ovos_skill_agent.agent.understand import may_run
from ovos_skill_agent.agent.vetting import (
    is_english_instead,
    names_a_tool,
    pretends,
    reads_out,
    repeats,
)
from ovos_skill_agent.agent.workers import wait_for
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.sentences import SentenceStream
from ovos_skill_agent.understanding import utterance
from ovos_skill_agent.understanding.care import (
    Concern,
    dialled_aloud,
    gives_a_dose,
    gives_a_phone_number,
)
from ovos_skill_agent.understanding.care import reply as care_reply
from ovos_skill_agent.understanding.mood import Mood, mood

log = logging.getLogger(__name__)
T = TypeVar("T")


class RunState:
    def __init__(
        self,
        agent: Parts,
        question: str,
        conversation: Conversation,
        asker: Asker,
        approve: Approver | None,
    ) -> None:
        self.agent = agent
        self.question = encodable(question)
        self.conversation = conversation
        self.asker = asker
        self.approve = approve
        self.cancellation = Cancellation()
        self.turn, self._history = conversation.begin(self.question[: limits.QUESTION_CHARS])
        self.profile = agent.profile
        """That of the brain that was asked last."""
        self._offers: dict[Profile, Offer] = {}
        self._usage = Usage()
        self._reading = Reading(self.question)
        self.background: list[str] = []
        """Memories that bear on the question."""
        self.is_agreed = not question
        """Its calls are a program's, or have had a yes, so nobody need have asked in words."""
        self._silenced = False
        self._used = [step.call.name for turn in conversation.turns[-2:-1] for step in turn.steps]

    def cancel(self) -> None:
        self.cancellation.cancel()

    @property
    def reading(self) -> Reading:
        return self._reading

    @reading.setter
    def reading(self, reading: Reading) -> None:
        self._reading, self._offers = reading, {}

    @property
    def offer(self) -> Offer:
        if (profile := self.profile) not in self._offers:
            catalog, lang = self.agent.catalog(self.asker), self.asker.lang
            tools = self.reading.tools if profile.is_guided else None
            self._offers[profile] = Offer(catalog, self.question, lang, self._used, profile, tools)
        return self._offers[profile]

    @property
    def said(self) -> list[str]:
        """What the conversation holds for an act to rest on, ending with the utterance."""
        lang = self.asker.lang
        earlier = [as_heard(one, lang).content for one in self._history if not one.calls]
        results = [step.outcome.text for step in self.turn.steps if step.outcome]
        return [
            *self.background,
            *(one for one in results if not one.startswith(FAILED)),
            *earlier,
            self.reading.text,
        ]

    def read(self, text: str, before: Reading | None) -> Reading:
        """Hear and understand an utterance, as far as the brain needs it, and go on with that."""
        lang, understanding = self.asker.lang, self.agent.understanding
        reading = Reading(text, mood(text, lang))
        if reading.mood is Mood.remark and self._was_asked_back():
            reading = Reading(text)
        # The second half of a request for later is for later too.
        reading = replace(reading, later=self.reading.later)
        catalog = self.agent.catalog(self.asker)
        if self.profile.is_guided:
            heard = utterance.read(text, lang)
            reading = replace(reading, text=heard.text, guesses=heard.guesses)
        for name, tool in catalog.tools.items():
            if tool.risk.defers and (later := self._try(tool.risk.defers, reading.text)):
                rest = later.rest if self.profile.is_guided else reading.text
                reading = replace(
                    reading, text=rest, mood=mood(later.rest, lang), later=(name, later.when)
                )
        if self.profile.is_guided:
            # Of two tools that both take "undo that", the one that was used last is meant.
            for tool in sorted(catalog.tools.values(), key=lambda one: one.name not in self._used):
                read = tool.teaching.read_call
                if read and (found := self._try(read, reading.text)) and may_run(tool, reading):
                    calls = tuple(ToolCall(tool.name, one, final=True) for one in found)
                    reading = replace(
                        reading, kind=tool.name, tools=(tool.name,), calls=calls, needs_a_tool=True
                    )
                    break
            if understanding and understanding.on_demand and not reading.calls:
                understanding.begin(self.agent.toolboxes)
                understanding.wait(self.cancellation)
                reading = understanding.read(reading, before, self.agent.catalog(self.asker), lang)
            if reading.later and not _may_plan(reading, catalog):
                reading = replace(reading, text=heard.text)
        self.reading = reading
        return reading

    def _was_asked_back(self) -> bool:
        """As by "Which room?" after a request. Not as by "Anything else?" after an answer."""
        if not self._history or not self._history[-1].content.endswith("?"):
            return False
        asked, *rest = by_turn(self._history)[-1]
        is_request = mood(asked.content, self.asker.lang) in (Mood.request, Mood.unclear)
        return is_request and all(did_nothing(one) for one in rest if one.answers)

    def context(self) -> ToolContext:
        return ToolContext(
            self.asker,
            self.cancellation,
            kind=self.reading.kind,
            previous_tools=self._used,
            as_said=self.question,
        )

    def wait_for_tool(self, name: str, work: Callable[[], T]) -> T:
        return wait_for(f"tool {name}", work, self.cancellation, self.agent.timeout)

    def briefings(self) -> list[str]:
        tools = [self.offer.find(name) for name in self.reading.tools or ()]
        hooks = [tool.teaching.briefing for tool in tools if tool and tool.teaching.briefing]
        return [
            line for hook in dict.fromkeys(hooks) if (line := self._try(hook, self.reading.text))
        ]

    def _try(self, hook: Callable[[str, ToolContext], T], text: str) -> T | None:
        try:
            return hook(text, self.context())
        except Exception as error:
            log.warning("A tool could not read the request: %s", type(error).__name__)
            return None

    def vetted(self, sentence: str) -> str:
        """A sentence of the model's own, or what is said in its place, which may be nothing."""
        if not self.profile.is_checked:
            return sentence
        lang, steps = self.asker.lang, self.turn.steps
        # A number that the user gave, or had remembered, is theirs to hear.
        private = [one.outcome.text for one in steps if one.outcome and self._is_private(one)]
        figures = set(re.findall(r"\d+", sentence))
        if not figures or figures - set(re.findall(r"\d+", " ".join([*private, *self.background]))):
            for found, concern in (
                (gives_a_dose, Concern.dose),
                (gives_a_phone_number, Concern.phone),
            ):
                if found(sentence, lang, self.question):
                    return care_reply(concern, lang, self.agent.country())
        errors = [step.outcome.error for step in steps if step.outcome]
        if repeats(sentence, errors) or names_a_tool(sentence, self.offer.written_names()):
            return phrase(lang, "could_not")
        if not any(self._has_acted(step) for step in steps) and pretends(sentence, lang):
            return phrase(lang, "could_not")
        if reads_out(sentence, f"{VOICE} {self.agent.system_prompt}"):
            return ""
        return phrase(lang, "not_known") if is_english_instead(sentence, lang) else sentence

    def speak_vetted(self, sentences: Iterable[str], instructions: str = "") -> Iterator[Event]:
        """Nothing follows a sentence that had to be replaced: the rest would build on it."""
        for sentence in sentences:
            if not self._silenced and not reads_out(sentence, instructions):
                instead = self.vetted(sentence)
                self._silenced = instead not in ("", sentence)
                yield from self.speak([sentence]) if instead == sentence else self.say(instead)

    def say(self, text: str) -> Iterator[Event]:
        """Speak text that is already whole."""
        stream = SentenceStream(self.asker.lang)
        yield from self.speak([*stream.feed(text), *stream.flush()])

    def _has_acted(self, step: Step) -> bool:
        tool = self.offer.find(step.call.name)
        return bool(tool and tool.acts and step.outcome and not step.outcome.error)

    def _is_private(self, step: Step) -> bool:
        tool = self.offer.find(step.call.name)
        return bool(tool and tool.risk.private)

    def speak(self, sentences: Iterable[str]) -> Iterator[Event]:
        for sentence in sentences:
            self.cancellation.check()
            if not self.turn.answered_by_tools:
                self.turn.entries.append(sentence)
                yield Sentence(dialled_aloud(sentence, self.asker.lang))

    def ask_aside(
        self, system_prompt: str, text: str, cancel: Cancellation, hear: Callable[[Text], None]
    ) -> str:
        """A tool's own question to the brain, outside the conversation."""
        text = "\n".join([text, remembered(self.background)] if self.background else [text])
        request = Request(
            system_prompt, messages=[user(text)], timeout=self.agent.timeout, asker=self.asker
        )
        parts: list[str] = []
        for piece in self._pieces(request, cancel):
            hear(piece if isinstance(piece, Text) else Text(""))
            if isinstance(piece, Text):
                parts.append(piece.text)
            elif isinstance(piece, Restart) and parts:
                raise piece.cause
        return "".join(parts).strip()

    def _pieces(
        self, request: Request, cancel: Cancellation
    ) -> Generator[Text | Thought | ToolCall | Restart | Odds, None, None]:
        cancel.check()
        if self.agent.brain is None:
            raise TurnError(Reason.NO_BRAIN, self.agent.why_no_brain)
        if self._usage.requests >= limits.BRAIN_REQUESTS_PER_TURN:
            raise TurnError(Reason.NO_ANSWER, f"no answer after {self._usage.requests} requests")
        self._usage += Usage(requests=1)
        with closing(self.agent.brain.reply(request, cancel)) as pieces:
            for piece in pieces:
                if isinstance(piece, Usage):
                    self._usage += piece
                else:
                    yield piece


def _may_plan(reading: Reading, catalog: Catalog) -> bool:
    """If no act can come of a request, or an alarm does, the model needs the time in it."""
    if reading.tools is None:
        return True
    acts = any(tool.acts for name, tool in catalog.tools.items() if name in reading.tools)
    return acts and reading.kind != f"{NEEDS}alerts"
