"""The two tools of the home: `reader` finds their calls in a request, and `acting` does them."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ovos_skill_agent.agent.claims import Claim
from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.network import how_to_trust
from ovos_skill_agent.agent.tools import (
    Arguments,
    Asker,
    Assessment,
    Example,
    Host,
    Tool,
    Toolbox,
    ToolContext,
)
from ovos_skill_agent.settings import values
from ovos_skill_agent.settings.toolboxes import HOME
from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER
from ovos_skill_agent.toolboxes.home import (
    acting,
    answers,
    results,
    risks,
    targets,
    undoing,
    unexposed,
)
from ovos_skill_agent.toolboxes.home.assist.sentences import Sentences
from ovos_skill_agent.toolboxes.home.choosing import HomeMenu
from ovos_skill_agent.toolboxes.home.conditions import HomeSenses, turned_round
from ovos_skill_agent.toolboxes.home.features import Features
from ovos_skill_agent.toolboxes.home.follow_ups import WhichOne
from ovos_skill_agent.toolboxes.home.labels import handles
from ovos_skill_agent.toolboxes.home.link import REPLY_SECONDS, HomeError
from ovos_skill_agent.toolboxes.home.listening import CHOICES, Listening
from ovos_skill_agent.toolboxes.home.mirror import Mirror
from ovos_skill_agent.toolboxes.home.services import Action
from ovos_skill_agent.toolboxes.home.sound_alikes import narrower, sound_alikes
from ovos_skill_agent.toolboxes.home.targets import ACT, LONGEST_TARGET, LOOK, Targets
from ovos_skill_agent.toolboxes.home.wording import Voice
from ovos_skill_agent.understanding.utterance import Rehearing, Utterance

_FIXES = {
    "down": "Home Assistant does not answer at home_url; check the address and its port",
    "starting": "Home Assistant is still starting, or lacks the `config` integration",
    "refused": "Home Assistant refuses home_token; make a long-lived token in your profile",
    "not_admin": "home_token must be an administrator's, since only those see what is exposed",
    "certificate": "the certificate at home_url is not trusted; if it is in date and for that "
    "name, {trust}",
    "not_a_home": "what answers at home_url is not Home Assistant, or it redirects",
}
AnyWords = Annotated[str, BeforeValidator(lambda given: str(given) if given is not None else "")]


class HomeTools(Toolbox):
    id = HOME
    asks_a_server = True

    def __init__(self, config: Mapping[str, Any], host: Host) -> None:
        super().__init__(config, host)
        self._url = values.as_url("home_url", config.get("home_url") or "")
        token = values.as_secret("home_token", config.get("home_token") or "")
        self.rooms = values.as_pairs("rooms", config.get("rooms"))
        if self._url and not token:
            raise SettingsError("home_token", "is empty, and so is OVOS_AGENT_HOME_TOKEN")
        self.mirror = Mirror(self._url, token)
        self.listening = Listening(self.mirror, self.rooms)
        self.menu = HomeMenu(self.listening) if self._url else None
        self.senses = HomeSenses(self.mirror, self.listening) if self._url else None
        self._tools = [*self._define(), Sentences(self.mirror).tool()] if self._url else []
        self.features = Features(self.listening, host.bus if self._url else None)
        self.requests_file = self.features.requests_file if self._url else None

    def tools(self) -> Sequence[Tool]:
        if self._tools:
            self.mirror.begin()
        return self._tools and [*self._tools, *self.features.tools()]

    def open_to(self, asker: Asker) -> bool:
        return not asker.remote or bool(self.listening.room_of(asker))

    def read(self, utterance: Utterance, context: ToolContext) -> Claim | None:
        if not self._tools or not self.open_to(context.asker) or utterance.text[LONGEST_TARGET:]:
            return None
        return self.features.claim(utterance, context)

    def rehear(self, utterance: Utterance, context: ToolContext) -> Iterable[Rehearing]:
        hear = narrower if context.is_spoken_for else sound_alikes
        return hear(utterance, self.mirror.index(utterance.lang)) if self._tools else ()

    def _assess(self, arguments: Arguments, context: ToolContext) -> Assessment:
        voice, dialogue = Voice(context.asker.lang), context.dialogue
        try:
            self.mirror.link()
        except HomeError as error:
            return Assessment(True, voice.say(error.cause), is_refusal=True)
        index, errand = self.mirror.index(voice.lang), self._errand(arguments, context)
        reader = self.listening.reader(context.utterance, context) if context.utterance else None
        if errand.found.trouble:
            result = self._trouble(errand.found, ACT, arguments, context)
            return Assessment(True, result["say"], is_refusal=True, found=result)
        if objection := self.features.objection(errand.steps, context):
            return Assessment(True, objection, is_refusal=True)
        asked = dialogue.question(self.id)
        choices = asked.found.choices if asked else dialogue.it(CHOICES)
        known = (*choices, *dialogue.it(self.id))
        dialogue.mention(CHOICES, choices if set(errand.found.ids) < set(choices) else ())
        is_harmless, in_doubt = not any(risks.lets_in(one, index) for one in errand.steps), False
        is_read = bool(reader and self.listening.has_read(reader, context))
        if reader and (errand.order.action != "undo" or errand.order.items):
            is_harmless &= not risks.reaches_the_unnamed(errand, reader, known, is_read)
        if reader and errand.order.action != "undo":
            in_doubt = context.is_guess and risks.is_doubtful(errand, reader)
            in_doubt = in_doubt or (not is_read and risks.is_no_order(errand, reader))
        dialogue.mention(self.id, errand.found.ids)
        if not errand.steps:
            return Assessment(True, voice.deeds(errand.troubles), is_refusal=True)
        question = voice.deeds((risks.with_members(one, index) for one in errand.steps), "ask_")
        return Assessment(is_harmless, question, errand.pinned(), in_doubt, found=errand.found)

    def home(
        self,
        context: ToolContext,
        action: Action,
        target: Annotated[
            AnyWords,
            Field(description="The user's words, such as 'all lights except the hall', or ids"),
        ] = "",
        value: Annotated[
            AnyWords,
            Field(description="Such as 'volume 30', '21 degrees', 'red', 'a bit', or list items"),
        ] = "",
    ) -> dict[str, Any]:
        """Control the home's devices, scenes and to-do lists."""
        voice, dialogue = Voice(context.asker.lang), context.dialogue
        arguments = {"action": action, "target": target, "value": value}
        try:
            link = self.mirror.link()
            index, errand = self.mirror.index(voice.lang), self._errand(arguments, context)
            if errand.found.trouble:
                return self._trouble(errand.found, ACT, arguments, context)
            context.cancel.check()
            needless = acting.needless(errand, index.home)
            acting.carry_out(errand, index, link, self.mirror, bool(context.utterance))
        except HomeError as error:
            return {"done": False, "say": voice.say(error.cause, names="Home Assistant")}
        # After "all lights off", "turn them back on" is not for those that were off anyway.
        meant = [one for one in errand.found.ids if one not in needless or action != "turn_off"]
        dialogue.mention(self.id, meant or errand.found.ids)
        if action == "undo" and not errand.order.items:
            dialogue.drop(dialogue.deeds(self.id))
        else:
            dialogue.did(self.id, ToolCall(ACT, {"action": "undo"}), errand.way_back)
        found = context.found or errand.found
        said = (
            voice.changes(errand.steps, needless),
            voice.deeds([*errand.troubles, *acting.remarks(errand, found, index.home)]),
            unexposed.hint(action, found, index.home, voice),
        )
        native = "" if any(said[1:]) else self.listening.native_reply(context, errand.steps)
        return {"done": errand.done, "say": native or " ".join(filter(None, said))}

    def home_state(
        self,
        context: ToolContext,
        target: Annotated[
            AnyWords,
            Field(description="Devices, a room, a reading or a list; 'everything' lists all"),
        ] = "",
        state: Annotated[
            AnyWords,
            Field(description="To ask which are on, off, open, closed, locked or unlocked"),
        ] = "",
    ) -> dict[str, Any]:
        """Tell the state of the home's devices and sensors, or read a to-do list."""
        voice = Voice(context.asker.lang)
        try:
            link = self.mirror.link()
            index = self.mirror.index(voice.lang)
            wanted, of_all = results.wanted_state(state, index)
            found = targets.look(target, wanted, index, self.listening.scene(context, index))
            if found.trouble:
                return self._trouble(found, LOOK, {"target": target, "state": state}, context)
            devices = [index.home.devices[one] for one in found.ids]
            context.dialogue.mention(self.id, found.ids)
            if all(one.domain == "todo" for one in devices):
                return answers.of_lists(
                    {one: [*acting.open_items(one, link).values()] for one in devices}, voice
                )
        except HomeError as error:
            why = voice.say(error.cause, names="Home Assistant")
            return {"say": f"{voice.say('cannot_tell')} {why}"}
        result, meant = results.of_a_look(found, wanted, of_all, index, voice)
        context.dialogue.mention(self.id, meant)
        native = self.listening.native_reply(context)
        return (result | {"say": native, "outside_text": True}) if native else result

    def way_back(self, arguments: Arguments, context: ToolContext) -> Arguments | None:
        """Before an act: the arguments of a call that puts its devices back as they are now.

        They can be stored. Empty if the act changes nothing, and None if it has no way back.
        """
        home = self.mirror.index(context.asker.lang).home
        before = undoing.remember(steps := self._errand(arguments, context).steps, home)
        if not steps or None in before.values():
            return None
        value = undoing.write(before)
        return (
            {"action": "undo", "target": handles(before), "value": value}
            if before
            else turned_round(arguments, context)
        )

    def place(self) -> tuple[float, float] | None:
        self.warm(REPLY_SECONDS)
        position = self.mirror.index(DEFAULT_FOLDER).home.position
        return position if position and any(position) else None

    def warm(self, timeout: float) -> None:
        with suppress(HomeError):  # `problems` tells of it
            if self._tools:
                self.mirror.link(timeout)
                self.mirror.index(DEFAULT_FOLDER)

    def problems(self) -> list[str]:
        trouble = self.mirror.trouble
        return [_FIXES[trouble].format(trust=how_to_trust())] if trouble else []

    def close(self) -> None:
        self.features.close()
        self.mirror.close()

    def _define(self) -> list[Tool]:
        shared: dict[str, Any] = {
            "toolbox": self.id,
            "say": lambda arguments, result, lang: result["say"],
        }
        return [
            tool(
                self.home,
                acts=True,
                assess=self._assess,
                way_back=self.way_back,
                serves=("needs/home", "needs/lists", "needs/media", "needs/volume"),
                examples=(
                    _example("get that desk lamp off", "turn_off", "desk lamp"),
                    _example("I fancy 19 degrees in the study", "set", "study", "19 degrees"),
                    _example("we need rice, note it on my list", "add", "my list", "rice"),
                ),
                **shared,
            ),
            tool(
                self.home_state,
                acts=False,
                brings_outside_text_if=lambda result: bool(result.get("outside_text")),
                serves=("needs/home", "needs/lists"),
                examples=(Example("has anyone shut the shed door", {"target": "shed door"}),),
                **shared,
            ),
        ]

    def _errand(self, arguments: Arguments, context: ToolContext) -> acting.Errand:
        index = self.mirror.index(context.asker.lang)
        action, target, value = (
            str(arguments.get(one) or "") for one in ("action", "target", "value")
        )
        if action == "undo" and value.startswith("{"):
            return acting.work_out_stored(target, value, index)
        if action == "undo":
            way_back = [step for one in context.dialogue.deeds(self.id) for step in one.way_back]
            return acting.work_out_undo(way_back, target, index.home)
        return acting.work_out(action, target, value, index, self.listening.scene(context, index))

    def _trouble(
        self, found: Targets, name: str, arguments: Arguments, context: ToolContext
    ) -> dict[str, Any]:
        lang = context.asker.lang
        context.dialogue.mention(self.id, ())
        if found.trouble == "which":
            context.dialogue.ask(self.id, WhichOne(name, arguments, found))
        return results.of_a_trouble(found, arguments, self.mirror.index(lang), Voice(lang))


def _example(request: str, *arguments: str) -> Example:
    return Example(request, dict(zip(("action", "target", "value"), arguments, strict=False)))
