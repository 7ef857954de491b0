"""An announcement, on OVOS's speakers and Home Assistant's satellites. Its words stay as said."""

from typing import Annotated, Any, NamedTuple

from pydantic import Field

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.tools import Assessment, Example, ToolContext
from ovos_skill_agent.speech.words import plain as plain_text
from ovos_skill_agent.toolboxes.home.devices import Device
from ovos_skill_agent.toolboxes.home.features.feature import Answer, Feature, HomeView, Unable
from ovos_skill_agent.toolboxes.home.features.rooms import EVERYWHERE, Reach, find_rooms, say_rooms
from ovos_skill_agent.toolboxes.home.features.satellites import Satellites
from ovos_skill_agent.toolboxes.home.features.unread import Unread, cue
from ovos_skill_agent.toolboxes.home.link import HomeError
from ovos_skill_agent.toolboxes.home.listening import Listening
from ovos_skill_agent.toolboxes.home.words import KIND
from ovos_skill_agent.understanding.clauses import Mood

_ANNOUNCE = 1
_LONGEST_MESSAGE = 500
_LONGEST_UNKNOWN_ROOM = 30


class Audience(NamedTuple):
    reach: Reach
    speakers: dict[str, str]
    """OVOS's, with their rooms."""
    satellites: list[Device]
    missed: list[str]
    """Places that were named, and have neither."""


class Announcing(Feature):
    def __init__(self, listening: Listening, bus: Any) -> None:
        super().__init__(listening, bus)
        self._ovos = Satellites(dict(listening.rooms), bus)
        example = Example("let the den hear: tea's up", {"message": "tea's up", "target": "den"})
        self.define(self.home_announce, self._assess, examples=(example,))

    def home_announce(
        self,
        context: ToolContext,
        message: Annotated[str, Field(description="In the user's own words")] = "",
        target: Annotated[str, Field(description="Rooms; empty for the whole home")] = "",
    ) -> Answer:
        """Say a message aloud on the home's speakers."""
        view, trouble = self._view(context)
        audience, voice = self._audience(view, trouble, message, target), view.voice
        if cue(view.lang, "subordinate").match(plain_text(message)):
            message = voice.say("relayed", message=message)
        troubles, sent = [], {}
        for one in audience.satellites:
            try:
                sent[one] = view.send(one, "announce", message=message)
            except Unable as error:
                troubles.append(str(error))
        unknown = self._ovos.speak([*audience.speakers], message, view.lang)
        heard = [room for name, room in audience.speakers.items() if name not in unknown]
        for one, reply in sent.items():
            try:
                view.wait(reply, one)
                heard.append(one.area.id if one.area else "")
            except Unable as error:
                troubles.append(str(error))
        if unknown:
            rooms = say_rooms(map(audience.speakers.__getitem__, unknown), view)
            troubles.append(voice.say("speaker_unheard", rooms=rooms))
        if audience.missed:
            troubles.append(voice.say("no_speaker_in", rooms=say_rooms(audience.missed, view)))
        said = ""
        if heard:
            is_named = all(heard) and (troubles or audience.reach != Reach())
            row = "did_announce_in" if is_named else "did_announce"
            said = voice.say(row, rooms=is_named and say_rooms(heard, view))
        troubles += [trouble] * bool(trouble and view.devices("assist_satellite"))
        return view.answer(said, *troubles, done=None if unknown else bool(heard))

    def read(self, words: Unread, view: HomeView, plain: Claim | None) -> Claim | None:
        said, asked = words.said, view.asked(self.tool.name)
        is_new = said.move or said.mood is Mood.question or plain and plain.calls
        if asked and words and not is_new and not words.has("announce"):
            call = self.call(**asked, message=words.text)
            return Claim(Sure.MUST, "what to announce", (call,), binds=True, covers=words.whole)
        if not words.has("announce", "tell"):
            return None
        start = words.find("announce", "tell")[0][0]
        if said.part((0, start)).conditions:
            words.take_span((said.part((0, start)).conditions[0][0], start))
        is_timed = _take_times(words)
        while words.start < start and words.take_first("lead_in", "filler", "wanting"):
            is_timed |= _take_times(words)
        is_plain = words.take_first("announce")
        if not (verb := is_plain or words.take_first("tell")):
            return None
        target, others = "", self._rooms(view).values()

        def is_a_place(text: str) -> object:
            is_marked = words.opens(said.text.partition(text)[2], "message_mark", "subordinate")
            is_led = not is_plain or is_marked or words.opens(text, "at_place", "everywhere")
            return is_led and find_rooms(text, view, others)

        for _ in range(2):  # a place, a time and a particle come in any order
            words.take_first("please")
            is_plain = is_plain or words.take_first("aloud")
            target = target or words.take_edge(is_a_place)
            words.take_first("tell_particle")
            marks = [one[0] for one in words.find("message_mark", "subordinate")]
            times = [one for one in words.times() if one.span[0] <= words.start and one.lead]
            if times and marks and 0 < marks[0] - times[0].span[1] <= _LONGEST_UNKNOWN_ROOM:
                start, is_timed = times[0].span[1], _take_times(words)
        if not target and is_plain and marks and words.opens(words.text, "at_place"):
            is_near = marks[0] - words.start <= _LONGEST_UNKNOWN_ROOM
            target = words.take_span((words.start, marks[0])).strip(" ,") if is_near else ""
        is_marked = words.opens(words.text, "subordinate") or words.take_first("message_mark")
        if not is_marked and is_plain and not target:
            target = words.take_edge(lambda text: _ends_it(text, words, view), at_end=True)
        is_bare = not (is_marked or target or plain and plain.calls) and words.opens(verb, "say")
        # "Say good night in the den", and not "say the temperature in the den".
        if is_bare and not words.opens(words.text, "for_me", "the", "a", "asking"):
            target = is_marked = words.take_edge(lambda text: _is_a_room(text, words, view), True)
        if not (is_plain or target and (is_marked or _is_a_message(words, view))):
            return None
        before = said.part((0, start))
        if is_timed and not before.first_request()[1] or before.conditions and not words:
            return None
        return self.claim(Sure.MUST, (start, len(said.text)), message=words.text, target=target)

    def close(self) -> None:
        self._ovos.close()

    def _assess(self, context: ToolContext, message: str = "", target: str = "") -> Assessment:
        view, trouble = self._view(context)
        reach, voice = self._audience(view, trouble, message, target).reach, view.voice
        named = reach.spared if EVERYWHERE in reach.places else reach.places
        row = "ask_announce" + ("_but" if EVERYWHERE in reach.places else "_in") * bool(named)
        question = voice.say(row, message=message, rooms=named and say_rooms(named, view))
        # A small model takes a text for somebody, or a remark, for one. It cannot be taken back.
        pinned = {"message": message, "target": str(reach)}
        return Assessment(True, question, pinned, needs_yes=context.is_guess)

    def _view(self, context: ToolContext) -> tuple[HomeView, str]:
        """With the reason, if Home Assistant is away. OVOS's speakers do without it."""
        try:
            return self.view(context), ""
        except HomeError as error:
            view = HomeView(self._listening, context)
            return view, view.voice.say(error.cause, names="Home Assistant")

    def _rooms(self, view: HomeView) -> dict[str, str]:
        named = self._ovos.rooms.items()
        return {name: room and (view.index.place_named(room) or room) for name, room in named}

    def _audience(self, view: HomeView, trouble: str, message: str, target: str) -> Audience:
        rooms = self._rooms(view)
        if not (reach := find_rooms(target or EVERYWHERE, view, filter(None, rooms.values()))):
            raise Unable(trouble) if trouble else view.unable("no_such_room")
        present = [] if trouble else view.devices("assist_satellite")
        able = {
            one: one.area.id if one.area else ""
            for one in present
            if view.state(one).supports(_ANNOUNCE)
        }
        areas = {one: Reach((one,), reach.spared).in_areas(view) for one in reach.places}

        def is_meant(room: str) -> bool:
            return any(one.holds(room) for one in areas.values())

        audience = Audience(
            reach,
            {name: room for name, room in rooms.items() if is_meant(room)},
            [one for one, room in able.items() if is_meant(room)],
            [
                place
                for place, within in areas.items()
                if not any(map(within.holds, [*rooms.values(), *able.values()]))
            ],
        )
        if not audience.speakers and not audience.satellites:
            if trouble:
                raise Unable(trouble)
            where = "" if EVERYWHERE in reach.places else say_rooms(reach.places, view)
            raise view.unable("no_speaker_in" if where else "no_speaker", rooms=where)
        if not any(map(str.isalnum, message)):
            raise view.lacking("which_message", self.call(target=str(reach)))
        if len(message) > _LONGEST_MESSAGE:
            raise view.unable("long_message")
        return audience


def _take_times(words: Unread) -> bool:
    """Those at the start, which tell when to announce."""
    found = False
    for one in words.times():
        if one.span[0] <= words.start:
            found = bool(words.take_span(one.span))
    return found


def _is_a_room(text: str, words: Unread, view: HomeView) -> Reach | None:
    return find_rooms(text, view) if words.opens(text, "at_place", "everywhere") else None


def _ends_it(text: str, words: Unread, view: HomeView) -> bool:
    """ "On the den speaker" is no part of a message, and "in the den" may well be."""
    if not (reach := _is_a_room(text, words, view)):
        return False
    is_quoted = words.said.text.rpartition(text)[0].rstrip(" ,").endswith(tuple('"”“»'))
    is_speaker = any(one.key == "*speaker" for one in view.index.hear(text))
    is_for_all = EVERYWHERE in reach.places and (reach.spared or words.opens(text, "to_all"))
    return bool(is_quoted or is_speaker or is_for_all)


def _is_a_message(words: Unread, view: HomeView) -> bool:
    """Not so "tell the kids a story" and "tell the kitchen light to turn off"."""
    if not words or view.index.hear(words.text)[0].key[0] == KIND:
        return False
    if words.has("everyone") and words.take_first("bidding"):
        return True
    return not words.opens(words.text, "bidding") and words.rest.mood not in (
        Mood.unclear,
        Mood.question,
    )
