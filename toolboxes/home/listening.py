"""What the home makes of an utterance: the claim that the router gets."""

from collections.abc import Mapping

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import Asker, ToolContext
from ovos_skill_agent.settings.toolboxes import HOME
from ovos_skill_agent.toolboxes.home import targets
from ovos_skill_agent.toolboxes.home.follow_ups import read_choice, read_correction
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.mirror import Mirror
from ovos_skill_agent.toolboxes.home.reader import RequestReader
from ovos_skill_agent.toolboxes.home.targets import ACT, Scene
from ovos_skill_agent.toolboxes.home.words import has
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import Utterance

CHOICES = f"{HOME} choices"
"""In the dialogue: those that the last device was chosen from."""


class Listening:
    def __init__(self, mirror: Mirror, rooms: Mapping[str, str]) -> None:
        self.mirror, self.rooms = mirror, rooms

    def claim(self, utterance: Utterance, context: ToolContext) -> Claim | None:
        reader = self.reader(utterance, context)
        if claim := self.follow_up(reader, context):
            return claim
        if calls := reader.calls():
            sure = Sure.MUST if all(map(reader.is_only_for_a_home, calls)) else Sure.SHOULD
            return Claim(sure, "a plain request to the home", tuple(calls))
        names = reader.index.likely_names(reader.terms, reader.scene.room)
        briefing = f"Devices: {', '.join(names)}." if names else ""
        is_order = utterance.mood in (Mood.request, Mood.negation)
        if is_order and targets.is_about_a_home([term.key for term in reader.terms]):
            return Claim(Sure.SHOULD, "an order with a word of the home", briefing=briefing)
        return Claim(Sure.HELPS, "a word of a device", briefing=briefing) if names else None

    def follow_up(self, reader: RequestReader, context: ToolContext) -> Claim | None:
        dialogue, new = context.dialogue, reader.utterance.correction
        if asked := dialogue.question(HOME):
            terms = reader.index.hear(new.text) if new else reader.terms
            if call := read_choice(terms, asked, reader.index):
                return Claim(Sure.MUST, 'the answer to "which one?"', (call,), binds=True)
        acts = [one.arguments for one in dialogue.last.calls if one.name == ACT]
        acts = [one for one in acts if one["action"] != "undo"]
        new = new or (reader.utterance if has(reader.terms, "other") else None)
        if not new or len(acts) != 1 or not dialogue.it(HOME):
            return None
        (last,), choices = acts, dialogue.it(CHOICES)
        if not (changes := read_correction(self.reader(new, context), last, choices)):
            return None
        # A new setting overwrites the old one, with no need to go back first.
        replaces = last["action"] != "set" or "target" in changes
        replaces &= bool(dialogue.last.when) or any(one.way_back for one in dialogue.deeds(HOME))
        calls = (ToolCall(ACT, {**last, **changes}),)
        return Claim(Sure.MUST, "a correction", calls, binds=True, replaces=replaces)

    def reader(self, utterance: Utterance, context: ToolContext) -> RequestReader:
        index = self.mirror.index(context.asker.lang)
        return RequestReader(utterance, index, self.scene(context, index))

    def scene(self, context: ToolContext, index: Index) -> Scene:
        room = self.room_of(context.asker)
        # A misspelt room is a room with nothing in it, and not the whole home.
        return Scene(room and (index.place_named(room) or room), context.dialogue.it(HOME))

    def room_of(self, asker: Asker) -> str:
        """Any client may call its site `default`, which in `rooms` is the device's own session."""
        is_own = asker.session == Asker.session and not asker.remote
        names = (one for one in (asker.session, asker.site) if is_own or one != Asker.session)
        return next(filter(None, map(self.rooms.get, names)), "")
