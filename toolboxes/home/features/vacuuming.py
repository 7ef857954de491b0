"""Vacuuming single rooms. What cannot be kept to them is not started at all."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import Assessment, Example, ToolContext
from ovos_skill_agent.settings.toolboxes import HOME
from ovos_skill_agent.toolboxes.home.devices import Device
from ovos_skill_agent.toolboxes.home.features.feature import Answer, Feature, HomeView
from ovos_skill_agent.toolboxes.home.features.rooms import EVERYWHERE, Reach, find_rooms, say_rooms
from ovos_skill_agent.toolboxes.home.features.unread import Unread
from ovos_skill_agent.toolboxes.home.labels import handle, handles
from ovos_skill_agent.toolboxes.home.listening import Listening
from ovos_skill_agent.toolboxes.home.steps import Service
from ovos_skill_agent.toolboxes.home.targets import ACT
from ovos_skill_agent.toolboxes.home.words import NAME, Tagged
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.support import unsupported

_CLEAN_AREA = 16384
_LONGEST_UNKNOWN_ROOM = 2


class Vacuuming(Feature):
    domain = "vacuum"

    def __init__(self, listening: Listening, bus: Any) -> None:
        super().__init__(listening, bus)
        example = Example("the den floor could do with a hoover", {"rooms": "den"})
        self.define(self.home_vacuum, self._assess, serves=("needs/home",), examples=(example,))

    def home_vacuum(
        self,
        context: ToolContext,
        rooms: str,
        target: Annotated[str, Field(description="A vacuum, if one is named")] = "",
    ) -> Answer:
        """Vacuum only certain rooms."""
        view = self.view(context)
        shares = _shares(view, rooms, target)
        context.dialogue.mention(HOME, [one.id for one in shares])
        for robot, areas in shares.items():
            view.wait(view.send(robot, "clean_area", cleaning_area_id=areas), robot)
            view.did(ToolCall(ACT, {"action": "dock", "target": handle(robot.id)}))
        for robot in shares:
            view.see(robot, "cleaning")
        return view.answer(_worded("did_vacuum", shares, view))

    def read(self, words: Unread, view: HomeView, plain: Claim | None) -> Claim | None:
        said, robots = words.said, view.devices(self.domain)
        if not words.has("vacuuming", "cleaning", "sending") or said.mood is Mood.question:
            return None
        if said.conditions or any(not one.doubtful for one in said.times):
            return None
        words.take_courtesy()
        is_sent = words.take_first("sending")
        named = is_sent and words.take_edge(lambda text: self._is_a_robot(text, view))
        may_end = "verb last" in view.index.words.style and said.mood is not Mood.remark
        is_certain = words.take_first("vacuuming") or may_end and words.take_last("vacuuming")
        verb = is_certain or words.take_first("cleaning") or may_end and words.take_last("cleaning")
        if not (named or is_certain or verb and not is_sent):
            return None
        words.take_all("vacuum_with")
        named = named or words.take_edge(lambda text: self._is_a_robot(text, view), at_end=True)
        words.trim("cleaning_aside", "filler")
        if not words or not (reach := find_rooms(words.text, view)):
            if not (is_certain and _is_a_lost_room(view.index.hear(words.text))):
                return None
        elif reach == Reach():
            return None
        elif not verb:
            # "Start the vacuum in the hall" may only tell which one.
            standing = [one for one in robots if one.area and reach == Reach((one.area.id,))]
            if standing and not any(view.state(one).supports(_CLEAN_AREA) for one in standing):
                return None
        return self.claim(Sure.MUST, rooms=words.text, target=named)

    def _is_a_robot(self, text: str, view: HomeView) -> bool:
        """By its name or its kind, and not by the room in which it stands."""
        index, terms = view.index, view.index.hear(text)
        keys = {one.key for one in terms if not one.has("the")}
        names = (form for one in view.devices(self.domain) for form in index.names[one.id])
        return terms[-1].has(NAME) and keys - {"*vacuum"} in (
            set(),
            *(f - {"*vacuum"} for f in names),
        )

    def _assess(self, context: ToolContext, rooms: str, target: str = "") -> Assessment:
        view = self.view(context)
        shares = _shares(view, rooms, target)
        said = [context.utterance.text] if context.utterance else []
        is_made_up = context.is_guess and bool(unsupported([rooms], said, view.lang))
        areas = Reach(tuple(area for some in shares.values() for area in some))
        pinned = {"rooms": str(areas), "target": handles(one.id for one in shares)}
        return Assessment(True, _worded("ask_vacuum", shares, view), pinned, is_made_up)


def _is_a_lost_room(terms: Sequence[Tagged]) -> bool:
    """As "the attic" is in a home that has none, and "in here" for an asker without a room."""
    rest = [one for one in terms if not one.has("the", "in")]
    is_unknown = len(rest) < len(terms) and not any(one.tags for one in rest)
    return 0 < len(rest) <= _LONGEST_UNKNOWN_ROOM and (is_unknown or rest[0].has("here"))


def whole_home_instead(steps: Sequence[Service], view: HomeView) -> str:
    """The sentence that stops a plain start where a room was asked for, whoever wrote the call."""
    said, index = view.context.utterance, view.index
    robots = [one.device for one in steps if one.device.domain == "vacuum" and one.name == "start"]
    if not robots or not said or any(view.state(one).value == "paused" for one in robots):
        return ""
    own = {key for one in robots for form in index.names[one.id] for key in form} | {"*vacuum"}
    parts = [Unread(said.part(one.span)) for one in said.clauses]
    heard = {part: {term.key for term in index.hear(part.said.text)} for part in parts}
    about = [one for one in parts if heard[one] & own or one.has("vacuuming", "cleaning")]
    for part in about or parts:
        # "Start the vacuum in the hall" tells which one, if that is where it stands.
        part.take_courtesy()
        is_cleaning = part.take_first("vacuuming") or part.has("cleaning") or not heard[part] & own
        stands = {place.id for one in robots for place in (one.area, one.floor) if place}
        named = [
            place
            for place, forms in index.places.items()
            if any(form <= heard[part] - own for form in forms)
        ]
        if rooms := [one for one in named if is_cleaning or one not in stands]:
            names = view.voice.names(robots)
            return view.voice.say("not_whole_home", names=names, rooms=say_rooms(rooms, view))
    return ""


def _shares(view: HomeView, rooms: str, target: str) -> dict[Device, list[str]]:
    """Home Assistant would clean the rooms that are mapped, and only then report the others."""
    robots, voice = view.devices(Vacuuming.domain), view.voice
    if not (reach := find_rooms(rooms, view)):
        is_here = any(one.has("here") for one in view.index.hear(rooms))
        raise view.unable("no_own_room" if is_here else "none", target=rooms)
    if reach == Reach():
        raise ToolError("for the whole home, start the vacuum with the tool home")
    if not (robots := view.named(target, robots) if target else robots):
        raise view.unable("none", target=target)
    if not (able := [one for one in robots if view.state(one).supports(_CLEAN_AREA)]):
        raise view.unable("no_single_room", names=voice.names(robots))
    entries = view.link.ask(
        "config/entity_registry/get_entries", entity_ids=[one.id for one in able]
    )
    options = {one: (entries[one.id] or {}).get("options", {}) for one in able}
    maps = {one: options[one].get("vacuum", {}).get("area_mapping") or {} for one in able}
    shares: dict[Device, list[str]] = defaultdict(list)
    for place in reach.places:
        within = Reach((place,), reach.spared).in_areas(view)
        mapped = (area for one in able for area, segments in maps[one].items() if segments)
        if not (areas := [*dict.fromkeys(filter(within.holds, mapped))]):
            named = say_rooms(reach.spared if place == EVERYWHERE else [place], view)
            raise view.unable("not_mapped", names=voice.names(able), rooms=named)
        for area in areas:
            knowing = [one for one in able if maps[one].get(area)]
            robot = min(knowing, key=lambda one: view.state(one).value == "unavailable")
            shares[robot] += [area] * (area not in shares[robot])
    return shares


def _worded(row: str, shares: dict[Device, list[str]], view: HomeView) -> str:
    return " ".join(
        view.voice.say(row, names=view.voice.name(robot), rooms=say_rooms(areas, view))
        for robot, areas in shares.items()
    )
