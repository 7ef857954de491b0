"""The two tools of the home, and what each session last did with them."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.errors import SettingsError, ToolError
from ovos_skill_agent.agent.network import how_to_trust
from ovos_skill_agent.agent.sessions import Sessions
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
from ovos_skill_agent.toolboxes.home import answers
from ovos_skill_agent.toolboxes.home.acting import carry_out, change_list, open_items, verdict
from ovos_skill_agent.toolboxes.home.claims import is_plain_command, is_plain_question
from ovos_skill_agent.toolboxes.home.commands import read_command
from ovos_skill_agent.toolboxes.home.devices import Device
from ovos_skill_agent.toolboxes.home.doubts import is_doubtful, likely_devices
from ovos_skill_agent.toolboxes.home.follow_ups import Pending, is_undo, read_choice
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.link import HomeError, Link
from ovos_skill_agent.toolboxes.home.lists import (
    items_of,
    read_change_to_last_list,
    read_list_change,
    read_list_question,
)
from ovos_skill_agent.toolboxes.home.mirror import Mirror
from ovos_skill_agent.toolboxes.home.orders import LONGEST_TARGET, STATES, look
from ovos_skill_agent.toolboxes.home.plans import UNRESOLVED, Plan, plan, plan_undo, refusal
from ovos_skill_agent.toolboxes.home.questions import read_question
from ovos_skill_agent.toolboxes.home.readings import is_about_a_home
from ovos_skill_agent.toolboxes.home.services import LIST_ACTIONS, Action, Step, is_risky
from ovos_skill_agent.toolboxes.home.targets import Found, Scene
from ovos_skill_agent.toolboxes.home.wording import Voice
from ovos_skill_agent.toolboxes.home.words import ASPECT
from ovos_skill_agent.understanding.mood import Mood, mood

ACT, LOOK = "home", "home_state"
_REMEMBERED_SECONDS = 600
_MOST_FACTS = 30
_MOST_ITEMS = 15
_FIXES = {
    "down": "Home Assistant does not answer at home_url; check the address and its port",
    "starting": "Home Assistant is still starting, or lacks the `config` integration",
    "refused": "Home Assistant refuses home_token; make a long-lived token in your profile",
    "not_admin": "home_token must be an administrator's, since only those see what is exposed",
    "certificate": "the certificate at home_url is not trusted; if it is in date and for that "
    "name, {trust}",
    "not_a_home": "what answers at home_url is not Home Assistant, or it redirects",
}
Words = Annotated[str, BeforeValidator(lambda given: str(given) if given is not None else "")]


@dataclass
class _Session:
    last: tuple[str, ...] = ()
    pending: Pending | None = None
    way_back: list[Step] = field(default_factory=list)
    changed_at: float = 0
    turn: Cancellation | None = None
    """Stands for the turn of the last call."""
    is_same_turn: bool = False
    """The calls of one request are undone together."""
    unread: tuple[Cancellation, str] | None = None
    """An utterance that was left to a small model."""


class HomeTools(Toolbox):
    id = HOME

    def __init__(self, config: Mapping[str, Any], host: Host) -> None:
        super().__init__(config, host)
        self._url = values.as_url("home_url", config.get("home_url") or "")
        token = values.as_secret("home_token", config.get("home_token") or "")
        self.rooms = values.as_pairs("rooms", config.get("rooms"))
        if self._url and not token:
            raise SettingsError("home_token", "is empty, and so is OVOS_AGENT_HOME_TOKEN")
        self.mirror = Mirror(self._url, token)
        self._sessions: Sessions[_Session] = Sessions(_REMEMBERED_SECONDS)
        self._tools = self._define() if self._url else []

    def tools(self) -> Sequence[Tool]:
        if self._tools:
            self.mirror.begin()
        return self._tools

    def open_to(self, asker: Asker) -> bool:
        return not asker.remote or bool(self._room_of(asker))

    def claims(self, text: str, context: ToolContext, ahead: bool) -> bool:
        if not self._tools or not self.open_to(context.asker) or len(text) > LONGEST_TARGET:
            return False
        index = self.mirror.index(context.asker.lang)
        words, scene = index.hear(text), self._scene(context, index)
        pending = self._session(context).pending
        for name in {ACT, LOOK}.intersection(context.previous_tools):
            if read_choice(words, pending, name, index) or (name == ACT and is_undo(words)):
                return True
        if calls := _read_acts(text, index, scene):
            return not ahead or is_plain_command(calls, words, index, scene)
        if asked := self._read_question(text, context):
            return not ahead or is_plain_question(asked[0], index, scene)
        is_order = not ahead and mood(text, index.lang) in (Mood.request, Mood.negation)
        return is_order and is_about_a_home(frozenset(word.key for word in words))

    def warm(self, timeout: float) -> None:
        try:
            if self._tools:
                self.mirror.link(timeout)
                self.mirror.index(DEFAULT_FOLDER)
        except HomeError:
            pass  # `problems` tells of it

    def problems(self) -> list[str]:
        trouble = self.mirror.trouble
        return [_FIXES[trouble].format(trust=how_to_trust())] if trouble else []

    def close(self) -> None:
        self.mirror.close()

    def home(
        self,
        context: ToolContext,
        action: Action,
        target: Annotated[
            Words,
            Field(description="The user's words, such as 'all lights except the hall', or ids"),
        ] = "",
        value: Annotated[
            Words,
            Field(description="Such as 'volume 30', '21 degrees', 'red', 'a bit', or list items"),
        ] = "",
    ) -> dict[str, Any]:
        """Control the home's devices, scenes and to-do lists."""
        voice, session = Voice(context.asker.lang), self._session(context)
        try:
            link = self.mirror.link()
            index = self.mirror.index(voice.lang)
            planned = self._plan(action, target, value, context)
            context.cancel.check()
            if planned.found.trouble:
                arguments = {"action": action, "value": value}
                return self._trouble(planned.found, target, ACT, arguments, context)
            session.last, session.pending = planned.found.ids, None
            if action in LIST_ACTIONS:
                return self._change_list(planned, value, link, context)
        except HomeError as error:
            return {"done": False, "say": voice.say(error.cause, names="Home Assistant")}
        report = carry_out(planned.steps, index.home, link, self.mirror)
        self._note_change([] if action == "undo" else report.way_back, context, action == "undo")
        said = [voice.deeds(report.done, "did"), *planned.refusals(voice)]
        said += [voice.say(row, names=voice.names(some)) for row, some in report.troubles.items()]
        done = verdict([*(row for row, _ in planned.refused), *report.troubles])
        return {"done": done, "say": " ".join(filter(None, said))}

    def home_state(
        self,
        context: ToolContext,
        target: Annotated[
            Words, Field(description="Devices, a room, a reading or a list; 'everything' lists all")
        ] = "",
        state: Annotated[
            Words, Field(description="To ask which are on, off, open, closed, locked or unlocked")
        ] = "",
    ) -> dict[str, Any]:
        """Tell the state of the home's devices and sensors, or read a to-do list."""
        voice = Voice(context.asker.lang)
        try:
            link = self.mirror.link()
            index = self.mirror.index(voice.lang)
            wanted, of_all = _wanted(state, index)
            found = look(target, wanted, index, self._scene(context, index))
            if found.trouble:
                return self._trouble(found, target, LOOK, {"state": state}, context)
            session, home = self._session(context), index.home
            devices = [home.devices[one] for one in found.ids]
            session.last, session.pending = found.ids, None
            if all(one.domain == "todo" for one in devices):
                return _read_lists(devices, link, voice)
        except HomeError as error:
            why = voice.say(error.cause, names="Home Assistant")
            return {"say": f"{voice.say('cannot_tell')} {why}"}
        aspect = next((key[1:] for key in sorted(found.keys) if key[0] == ASPECT), "")
        said = answers.answer(devices, home, wanted, of_all, aspect, voice)
        if wanted and len(devices) > 1:
            # "Turn them off" means those that were named.
            devices = [
                one for one in devices if answers.is_in(one, home.state(one), wanted) != of_all
            ]
            session.last = tuple(one.id for one in devices)
        return {
            "say": said,
            "count": len(devices),
            "outside_text": voice.has_quoted,
            "devices": [
                answers.facts(one, home.state(one), voice) for one in devices[:_MOST_FACTS]
            ],
        }

    def _define(self) -> list[Tool]:
        shared: dict[str, Any] = {
            "toolbox": self.id,
            "say": lambda arguments, result, lang: result["say"],
            "briefing": self._briefing,
        }
        return [
            tool(
                self.home,
                acts=True,
                assess=self._assess,
                read_call=self._read_command,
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
                read_call=self._read_question,
                brings_outside_text_if=lambda result: bool(result.get("outside_text")),
                serves=("needs/home", "needs/lists"),
                examples=(Example("has anyone shut the shed door", {"target": "shed door"}),),
                **shared,
            ),
        ]

    def _assess(self, arguments: Arguments, context: ToolContext) -> Assessment:
        action, voice = arguments["action"], Voice(context.asker.lang)
        target, value = (str(arguments.get(key) or "") for key in ("target", "value"))
        session = self._session(context)
        session.is_same_turn, session.turn = session.turn is context.cancel, context.cancel
        idle = {**arguments, "target": UNRESOLVED + target.removeprefix(UNRESOLVED)}
        try:
            self.mirror.link()
        except HomeError as error:
            return Assessment(True, voice.say(error.cause), idle, is_refusal=True)
        index, planned = self.mirror.index(voice.lang), self._plan(action, target, value, context)
        if planned.found.trouble:
            return Assessment(
                True, refusal(planned.found, target, index, voice), idle, is_refusal=True
            )
        if action in LIST_ACTIONS:
            names = voice.names([index.home.devices[one] for one in planned.found.ids])
            items = voice.joined(_items(value, voice))
            description = voice.say(f"ask_{action}", items=items, names=names)
            return Assessment(True, description, planned.arguments() | {"value": value})
        # A device that is away now may be back when the call runs.
        steps = [*planned.steps, *planned.absent]
        is_harmless = not any(is_risky(step, index) for step in steps)
        unread, in_doubt = session.unread, False
        if unread and unread[0] is context.cancel and steps and action != "undo":
            words, scene = index.hear(unread[1]), self._scene(context, index)
            in_doubt = is_doubtful(planned.order, planned.found, words, index, scene)
        if not steps:
            return Assessment(True, " ".join(planned.refusals(voice)), idle, is_refusal=True)
        return Assessment(is_harmless, voice.deeds(steps, "ask"), planned.arguments(), in_doubt)

    def _plan(self, action: str, target: str, value: str, context: ToolContext) -> Plan:
        index = self.mirror.index(context.asker.lang)
        if action != "undo":
            return plan(action, target, value, index, self._scene(context, index))
        session = self._session(context)
        is_recent = time.monotonic() - session.changed_at < _REMEMBERED_SECONDS
        return plan_undo(session.way_back if is_recent else [], target, index)

    def _change_list(
        self, planned: Plan, value: str, link: Link, context: ToolContext
    ) -> dict[str, Any]:
        voice = Voice(context.asker.lang)
        home, said, troubles = self.mirror.index(voice.lang).home, [], set()
        for device in (home.devices[one] for one in planned.found.ids):
            if home.state(device).value == "unavailable":
                said.append(voice.say("unavailable", names=voice.name(device)))
                troubles.add("unavailable")
                continue
            reply, way_back, wrong = change_list(
                device, planned.order.action, _items(value, voice), link, voice
            )
            self._note_change(way_back, context)
            said.append(reply)
            troubles |= wrong
        return {"done": verdict(troubles), "say": " ".join(said)}

    def _trouble(
        self, found: Found, target: str, name: str, arguments: Arguments, context: ToolContext
    ) -> dict[str, Any]:
        voice = Voice(context.asker.lang)
        index, session = self.mirror.index(voice.lang), self._session(context)
        session.pending = Pending(name, arguments, found) if found.trouble == "which" else None
        session.last = ()
        if name == ACT:
            self._note_change([], context)
        choices = (index.home.devices[one] for one in found.choices[:_MOST_FACTS])
        return {
            "done": False,
            "say": refusal(found, target, index, voice),
            "devices": [answers.facts(one, index.home.state(one), voice) for one in choices],
        }

    def _note_change(self, way_back: list[Step], context: ToolContext, anew: bool = False) -> None:
        session = self._session(context)
        earlier = session.way_back if session.is_same_turn and not anew else []
        session.way_back = [*way_back, *earlier]
        session.changed_at, session.is_same_turn = time.monotonic(), False

    def _read_command(self, text: str, context: ToolContext) -> list[Arguments] | None:
        session, index = self._session(context), self.mirror.index(context.asker.lang)
        session.unread = context.cancel, text[:LONGEST_TARGET]
        if len(text) > LONGEST_TARGET:
            return None
        words, scene = index.hear(text), self._scene(context, index)
        calls: list[Arguments] = []
        if ACT in context.previous_tools:
            calls = [{"action": "undo"}] * (session.changed_at > 0 and is_undo(words))
            calls = calls or read_choice(words, session.pending, ACT, index)
        calls = calls or _read_acts(text, index, scene)
        if calls:
            session.unread = None
        return calls or None

    def _read_question(self, text: str, context: ToolContext) -> list[Arguments] | None:
        if len(text) > LONGEST_TARGET:
            return None
        index = self.mirror.index(context.asker.lang)
        words, scene = index.hear(text), self._scene(context, index)
        if LOOK in context.previous_tools and (
            calls := read_choice(words, self._session(context).pending, LOOK, index)
        ):
            return calls
        asked = read_list_question(text, words, index, scene)
        asked = asked or read_question(text, words, index, scene)
        return (
            [{key: one for key, one in asked.items() if one or key == "target"}] if asked else None
        )

    def _briefing(self, text: str, context: ToolContext) -> str:
        index = self.mirror.index(context.asker.lang)
        words = index.hear(text[:LONGEST_TARGET])
        names = likely_devices(words, index, self._scene(context, index))
        return f"Devices: {', '.join(names)}." if names else ""

    def _session(self, context: ToolContext) -> _Session:
        name = context.asker.session
        return self._sessions.put(name, self._sessions.get(name) or _Session())

    def _scene(self, context: ToolContext, index: Index) -> Scene:
        is_ongoing = not {ACT, LOOK}.isdisjoint(context.previous_tools)
        room = self._room_of(context.asker)
        # A misspelt room is a room with nothing in it, and not the whole home.
        place = room and (index.place_named(room) or room)
        return Scene(place, self._session(context).last if is_ongoing else ())

    def _room_of(self, asker: Asker) -> str:
        """Any client may call its site `default`, which in `rooms` is the device's own session."""
        is_own = asker.session == Asker.session and not asker.remote
        names = (one for one in (asker.session, asker.site) if is_own or one != Asker.session)
        return next(filter(None, map(self.rooms.get, names)), "")


def _read_acts(text: str, index: Index, scene: Scene) -> list[Arguments]:
    """A change to a list may stand before or after another request."""

    def read(part: str) -> list[Arguments]:
        words = index.hear(part)
        if change := read_list_change(part, words, index, scene):
            return [change]
        return [one.arguments() for one in read_command(part, words, index, scene)]

    if calls := read(text):
        return calls
    words = index.hear(text)
    if not any(word.key == "*list" for word in words):
        change = read_change_to_last_list(text, words, index, scene)
        return [change] if change else []
    for start, end in (word.span for word in words if word.has("and")):
        if (first := read(text[:start])) and (second := read(text[end:])):
            return first + second
    return []


def _example(request: str, *arguments: str) -> Example:
    return Example(request, dict(zip(("action", "target", "value"), arguments, strict=False)))


def _items(value: str, voice: Voice) -> list[str]:
    items = items_of(value[: LONGEST_TARGET * 5], voice.lang)
    if not items or len(value) > LONGEST_TARGET * 5:
        raise ToolError(f"value must name the items, in at most {LONGEST_TARGET * 5} characters")
    return items


def _wanted(state: str, index: Index) -> tuple[str, bool]:
    """The state that is asked about, and whether of all."""
    words = state.lower().split()
    if words and words[-1] in STATES:
        return words[-1], words[0] == "all"
    tags = [tag for word in index.lexicon.words(state[:LONGEST_TARGET]) for tag in word.tags]
    return next((tag.split()[1] for tag in tags if tag.startswith("state ")), ""), False


def _read_lists(lists: Sequence[Device], link: Link, voice: Voice) -> dict[str, Any]:
    said, found = [], defaultdict(list)
    for device in lists:
        items = found[voice.label(device)] = open_items(device, link)
        spoken = items[:_MOST_ITEMS]
        if more := len(items) - len(spoken):
            spoken.append(voice.word("more", count=more))
        row, name = "list_holds" if items else "list_empty", voice.name(device)
        said.append(voice.say(row, names=name, items=spoken and voice.joined(spoken)))
    return {"say": " ".join(said), "outside_text": any(found.values()), "items": dict(found)}
