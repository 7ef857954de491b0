"""What the home makes of an utterance: the claim that the router gets."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import Asker, ToolContext
from ovos_skill_agent.settings.toolboxes import HOME
from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.toolboxes.home import targets
from ovos_skill_agent.toolboxes.home.assist.intents import order_for
from ovos_skill_agent.toolboxes.home.assist.second_reader import SecondReader
from ovos_skill_agent.toolboxes.home.assist.speech import answer_to, telegram
from ovos_skill_agent.toolboxes.home.follow_ups import read_choice, read_correction
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.link import HomeError
from ovos_skill_agent.toolboxes.home.mirror import Mirror
from ovos_skill_agent.toolboxes.home.reader import RequestReader
from ovos_skill_agent.toolboxes.home.steps import Service
from ovos_skill_agent.toolboxes.home.targets import ACT, Scene
from ovos_skill_agent.toolboxes.home.words import has
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import Utterance

CHOICES = f"{HOME} choices"
"""In the dialogue: those that the last device was chosen from."""


class Listening:
    def __init__(self, mirror: Mirror, rooms: Mapping[str, str]) -> None:
        self.mirror, self.rooms = mirror, rooms
        self.second = SecondReader()
        mirror.on_refresh = self.second.dry_run.refresh

    def claim(self, utterance: Utterance, context: ToolContext) -> Claim | None:
        reader = self.reader(utterance, context)
        if claim := self.follow_up(reader, context):
            return claim
        if claim := self._read_by_either(reader, context):
            return claim
        names = reader.index.likely_names(reader.terms, reader.scene.room)
        briefing = f"Devices: {', '.join(names)}." if names else ""
        is_order = utterance.mood in (Mood.request, Mood.negation)
        if is_order and targets.is_about_a_home([term.key for term in reader.terms]):
            return Claim(Sure.SHOULD, "an order with a word of the home", briefing=briefing)
        return Claim(Sure.HELPS, "a word of a device", briefing=briefing) if names else None

    def _read_by_either(self, reader: RequestReader, context: ToolContext) -> Claim | None:
        ours = reader.calls()
        match = self.second.match(reader, ours, context)
        if match and match.is_the_owners:
            if claim := self.second.owners_claim(match, reader, context):
                return claim
            match = None
        calls, is_in_doubt = ours, not match and self.second.may_be_a_trigger(reader.utterance)
        if match:
            calls, is_in_doubt = self.second.verdict(match, reader, ours)
        if not calls:
            return None
        is_sure = all(map(reader.is_only_for_a_home, calls)) and bool(ours or not is_in_doubt)
        how = "by Home Assistant's grammar" if calls != ours else "to the home"
        return Claim(
            Sure.MUST if is_sure else Sure.SHOULD,
            "the two readers differ" if ours and is_in_doubt else f"a plain request {how}",
            tuple(calls),
            is_in_doubt=is_in_doubt,
            finds_nothing=any(map(reader.finds_nothing, calls)),
        )

    def has_read(self, reader: RequestReader, context: ToolContext) -> bool:
        """Whether an act is asked for in words that our own grammar has no place for."""
        if self.follow_up(reader, context):
            return True
        match = self.second.dry_run.known(reader.utterance, context.asker.lang)
        is_an_order = match and (match.is_the_owners or order_for(match, reader.index))
        return bool(is_an_order) and not context.is_guess

    def native_reply(self, context: ToolContext, steps: Sequence[Service] = ()) -> str:
        """For a language that we have no replies in. Without steps, it answers the question."""
        lang, said = context.asker.lang, context.utterance
        if has_words_for(lang) or not said or not self.second.dry_run.known(said, lang):
            return ""
        with suppress(HomeError):
            link = self.mirror.link()
            home = self.mirror.index(lang).home
            return telegram(link, steps, home, lang) if steps else answer_to(link, said.said, lang)
        return ""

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
