"""What the features share. Each is one tool, with the reader of its plain wordings."""

import time
from collections import ChainMap
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from typing import Any, TypeVar

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import Arguments, Assessment, Tool, ToolContext
from ovos_skill_agent.settings.toolboxes import HOME
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import Span
from ovos_skill_agent.toolboxes.clock.zones import device_zone
from ovos_skill_agent.toolboxes.home import targets
from ovos_skill_agent.toolboxes.home.devices import Device, EntityState
from ovos_skill_agent.toolboxes.home.features.unread import Unread
from ovos_skill_agent.toolboxes.home.follow_ups import WhichOne
from ovos_skill_agent.toolboxes.home.link import HomeError, Link
from ovos_skill_agent.toolboxes.home.listening import Listening
from ovos_skill_agent.toolboxes.home.wording import Voice

T = TypeVar("T")
Answer = dict[str, Any]
_PATIENCE_SECONDS = 15
"""A search or a calendar may have to ask a server of its own."""
_ANSWER_SECONDS = 60
_OPEN_ENDED = ("lost", "no_reply", "unconfirmed")


class Unable(Exception):
    """Its text is the sentence that says why, or asks."""

    def __init__(self, sentence: str, is_certain: bool = True) -> None:
        super().__init__(sentence)
        self.done = False if is_certain else None


class FeatureVoice(Voice):
    def __init__(self, lang: str) -> None:
        super().__init__(lang)
        self._rows = ChainMap({**table(lang, "home_feature_replies.list")}, {**self._rows})


class HomeView:
    """The home as one request sees it."""

    def __init__(self, listening: Listening, context: ToolContext) -> None:
        self.context, self.lang, self.mirror = context, context.asker.lang, listening.mirror
        self.index = self.mirror.index(self.lang)
        self.home, self.scene = self.index.home, listening.scene(context, self.index)

    @cached_property
    def voice(self) -> Voice:
        return FeatureVoice(self.lang)

    @cached_property
    def now(self) -> datetime:
        return datetime.now(device_zone())

    @cached_property
    def link(self) -> Link:
        return self.mirror.link()

    def devices(self, domain: str) -> list[Device]:
        return [self.home.devices[one] for one in sorted(self.index.by_domain.get(domain, ()))]

    def state(self, device: Device) -> EntityState:
        return self.home.state(device)

    def named(self, target: str, among: Sequence[Device]) -> list[Device]:
        """All that the words may mean."""
        scene = replace(self.scene, among=tuple(one.id for one in among))
        found = targets.look(target, "", self.index, scene)
        ids = {"": found.ids, "which": found.choices}.get(found.trouble, ())
        return [one for one in among if one.id in ids]

    def unable(self, row: str, **values: object) -> Unable:
        return Unable(self.voice.say(row, **values), row not in _OPEN_ENDED)

    def which(self, choices: Sequence[Device], call: ToolCall) -> Unable:
        """The answer becomes the call's `target`."""
        found = targets.Targets(trouble="which", choices=tuple(one.id for one in choices))
        self.context.dialogue.ask(HOME, WhichOne(call.name, call.arguments, found))
        return Unable(self.voice.which(choices))

    def lacking(self, row: str, call: ToolCall) -> Unable:
        """A question for what the call lacks. The feature's reader takes the answer."""
        self.context.dialogue.ask(HOME, WhichOne(call.name, call.arguments, targets.Targets()))
        return self.unable(row)

    def asked(self, name: str) -> Arguments | None:
        """The arguments of the call that `lacking` has only just asked about."""
        talk = self.context.dialogue
        asked, is_fresh = talk.question(HOME), time.monotonic() - talk.last.at < _ANSWER_SECONDS
        is_open = asked and is_fresh and asked.tool == name and not asked.found.choices
        return asked.arguments if is_open else None

    def send(
        self, device: Device, service: str, answers: bool = False, /, **data: Any
    ) -> Future[Any]:
        # Home Assistant passes over an entity that is unavailable, and reports success.
        if self.state(device).value == "unavailable":
            raise self.unable("unavailable", names=self.voice.name(device))
        self.context.cancel.check()
        return self.link.send(
            "call_service",
            domain=device.domain,
            service=service,
            target={"entity_id": device.id},
            service_data=data,
            return_response=answers,
        )

    def wait(self, reply: Future[T], device: Device) -> T:
        try:
            return reply.result(_PATIENCE_SECONDS)
        except (TimeoutError, HomeError) as error:
            row = error.cause if isinstance(error, HomeError) else "no_reply"
            raise self.unable(row, names=self.voice.name(device)) from None
        finally:
            self.context.progress()

    def fetch(self, device: Device, service: str, /, **data: Any) -> Any:
        """What a service that only looks has to tell."""
        response = self.wait(self.send(device, service, True, **data), device)["response"]
        return response.get(device.id) or {}

    def see(self, device: Device, *states: str) -> None:
        """That a service has returned does not mean that the device has obeyed."""

        def shows() -> bool:
            return self.state(device).value in states

        self.mirror.wait_until(lambda: shows() or not self.link.is_open, _PATIENCE_SECONDS)
        if not shows():
            raise self.unable("unconfirmed", names=self.voice.name(device))

    def did(self, undo: ToolCall) -> None:
        self.context.dialogue.did(HOME, undo, way_back=())

    def answer(self, *sentences: str, **more: Any) -> Answer:
        said = " ".join(filter(None, sentences))
        return {"say": said, "outside_text": self.voice.has_quoted, **more}


class Feature:
    domain = ""
    """Without an exposed entity of it there is no tool, and no prompt grows."""
    tool: Tool

    def __init__(self, listening: Listening, bus: Any) -> None:
        self._listening = listening

    def read(self, words: Unread, view: HomeView, plain: Claim | None) -> Claim | None:
        """Only if every word is accounted for. `plain` is what the devices' reader has found."""
        raise NotImplementedError

    def close(self) -> None:
        """End the bus handlers that it owns."""

    def view(self, context: ToolContext) -> HomeView:
        """With the copy of the home up to date."""
        link = self._listening.mirror.link()
        view = HomeView(self._listening, context)
        view.link = link
        return view

    def call(self, **arguments: str) -> ToolCall:
        return ToolCall(self.tool.name, {key: one for key, one in arguments.items() if one})

    def claim(self, sure: Sure, covers: Span | None = None, **arguments: str) -> Claim:
        reason = f"a plain request for {self.tool.name}"
        return Claim(sure, reason, (self.call(**arguments),), covers=covers)

    def define(
        self,
        function: Callable[..., Answer],
        assess: Callable[..., Assessment] | None = None,
        **traits: Any,
    ) -> None:
        """An act has `assess`, which takes the same arguments. Both may raise Unable."""
        made = tool(
            function,
            acts=bool(assess),
            harmless=bool(assess),
            assess=assess and partial(_assessed, assess),
            toolbox=HOME,
            say=lambda arguments, result, lang: result["say"],
            brings_outside_text_if=lambda result: bool(result.get("outside_text")),
            **traits,
        )
        self.tool = replace(made, run=partial(_answered, made))


def _assessed(
    assess: Callable[..., Assessment], arguments: Arguments, context: ToolContext
) -> Assessment:
    try:
        return assess(context, **arguments)
    except (Unable, HomeError) as error:
        return Assessment(True, _why(error, context), is_refusal=True)


def _answered(made: Tool, arguments: Arguments, context: ToolContext) -> Any:
    try:
        return made.run(arguments, context)
    except (Unable, HomeError) as error:
        return {"done": isinstance(error, Unable) and error.done, "say": _why(error, context)}


def _why(error: Unable | HomeError, context: ToolContext) -> str:
    if isinstance(error, Unable):
        return str(error)
    return Voice(context.asker.lang).say(error.cause, names="Home Assistant")
