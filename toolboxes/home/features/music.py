"""Chosen music on a player: its own search finds it, and the best result is played."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import Assessment, Example, ToolContext
from ovos_skill_agent.settings.toolboxes import HOME
from ovos_skill_agent.speech.words import plain as plain_text
from ovos_skill_agent.toolboxes.home.devices import Device, Json
from ovos_skill_agent.toolboxes.home.features.feature import Answer, Feature, HomeView
from ovos_skill_agent.toolboxes.home.features.rooms import EVERYWHERE, find_rooms
from ovos_skill_agent.toolboxes.home.features.unread import Unread
from ovos_skill_agent.toolboxes.home.labels import handle
from ovos_skill_agent.toolboxes.home.listening import Listening
from ovos_skill_agent.toolboxes.home.targets import ACT
from ovos_skill_agent.toolboxes.home.words import NAME, NOUNS, NUMBER, SLIGHT
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.support import unsupported
from ovos_skill_agent.understanding.utterance import read

MediaClass = Literal["any", "track", "album", "artist", "playlist", "podcast", "stop"]
"""The last is no class: it ends the music that was wanted for a while."""
_PLAY_MEDIA, _STOP, _SEARCH_MEDIA = 512, 4096, 4194304


class Music(Feature):
    domain = "media_player"

    def __init__(self, listening: Listening, bus: Any) -> None:
        super().__init__(listening, bus)
        example = Example(
            "I fancy Nina Simone in the den", {"query": "Nina Simone", "target": "den"}
        )
        self.define(
            self.home_music,
            self._assess,
            serves=("needs/media",),
            examples=(example,),
            way_back=lambda arguments, context: {**arguments, "kind": "stop"},
        )

    def home_music(
        self,
        context: ToolContext,
        query: str,
        target: Annotated[str, Field(description="A room or a player")] = "",
        kind: MediaClass = "any",
    ) -> Answer:
        """Search for music and play it on one of the home's players."""
        view = self.view(context)
        player, voice = self._player(view, query, target, kind), view.voice
        can_stop = view.state(player).supports(_STOP)
        if kind == "stop":
            view.wait(view.send(player, "media_stop" if can_stop else "media_pause"), player)
            return view.answer(voice.say("did_stop", names=voice.name(player)))
        if not (found := _search(view, player, query, kind)):
            raise view.unable("no_music", query=query, names=voice.name(player))
        media = {key: found[key] for key in ("media_content_id", "media_content_type")}
        view.wait(view.send(player, "play_media", **media), player)
        context.dialogue.mention(HOME, [player.id])
        action = "stop" if can_stop else "pause"
        view.did(ToolCall(ACT, {"action": action, "target": handle(player.id)}))
        view.see(player, "playing", "buffering", "on")
        title = voice.quote(str(found.get("title") or query))
        return view.answer(voice.say("did_music", title=title, names=voice.name(player)))

    def read(self, words: Unread, view: HomeView, plain: Claim | None) -> Claim | None:
        said = words.said
        if (
            not words.has("play_this", "play_last", "put_on")
            or plain
            and any(c.name == ACT for c in plain.calls)
        ):
            return None
        has_end = any(one.lead in ("for", "until") and not one.doubtful for one in said.times)
        # "In the Dark" before the room is part of a title, and "if it rains" never is.
        has_condition = not all(words.opens(said.at(one), "at_place") for one in said.conditions)
        if has_condition or has_end or any(one.when for one in said.clauses):
            return None
        players = view.devices(self.domain)

        def is_a_place(text: str) -> object:
            is_led = words.opens(text, "at_place") and view.index.hear(text)[-1].has(NAME, "here")
            rooms = find_rooms(text, view) if is_led or words.opens(text, "everywhere") else None
            return rooms or is_led and view.named(text, players)

        words.take_courtesy()
        is_asked = said.mood is Mood.request or not said.text.endswith("?")
        is_plain = words.take_first("play_this") or is_asked and words.take_last("play_last")
        if not is_plain and not words.take_first("put_on"):
            return None
        words.take_last("play_particle")
        target = words.take_edge(is_a_place, at_end=True)
        if said.conditions and not target:
            return None
        while words.take_first("for_me"):
            pass
        target = target or words.take_edge(is_a_place)
        words.take_last("play_particle")
        kind = next((one for one in get_args(MediaClass) if words.take_first(f"music_{one}")), "")
        is_music = bool(kind or words.has("music"))
        terms = view.index.hear(words.rest.text)
        if all(one.has(*SLIGHT, "it", "next", "previous") or one.key == "*media" for one in terms):
            return None
        if any(one.mood is Mood.request and one.joint for one in words.rest.clauses):
            return None  # a second request
        is_a_thing = any(one.key[0] in NOUNS or one.has(NAME, NUMBER, "the") for one in terms)
        if not (is_plain or is_music) and is_a_thing:
            return None  # "put on the kettle in the kitchen"
        there = _players(view, target)
        sources = (
            plain_text(one) for each in there for one in view.state(each).listed("source_list")
        )
        if plain_text(words.text) in sources and not _searching(view, there):
            return None  # "play Netflix on the TV"
        # With no player named, or none in that room, OVOS's own music skills come first.
        if not target and not (is_music and _searching(view, there)):
            return None
        sure = Sure.MUST if target and there else Sure.CAN
        kind = "" if kind == "any" else kind
        return self.claim(sure, words.whole, query=words.text, target=target, kind=kind)

    def _assess(
        self, context: ToolContext, query: str, target: str = "", kind: str = "any"
    ) -> Assessment:
        view = self.view(context)
        said = [context.utterance.text] if context.utterance else []
        if context.is_guess and not _players(view, target):
            # A small model takes a lamp's name for the room: "kitchen ceiling".
            own = plain_text(" ".join(said)).split()
            target = " ".join(one for one in target.split() if plain_text(one) in own)
        player = self._player(view, query, target, kind)
        question = view.voice.say(
            "ask_stop" if kind == "stop" else "ask_music",
            query=query,
            names=view.voice.name(player),
        )
        is_made_up = context.is_guess and bool(unsupported([query], said, view.lang))
        pinned = {"query": query, "target": handle(player.id), "kind": kind}
        return Assessment(True, question, pinned, needs_yes=is_made_up)

    def _player(self, view: HomeView, query: str, target: str, kind: str) -> Device:
        if not query.strip():
            raise view.unable("which_music")
        if not (there := _players(view, target)):
            is_a_room = not target or find_rooms(target, view)
            raise view.unable("no_player" if is_a_room else "none", target=target)
        rooms = find_rooms(target, view)
        is_a_group = any(plain_text(one.names[0]) in plain_text(target) for one in there)
        if rooms and (rooms.places[1:] or EVERYWHERE in rooms.places and not is_a_group):
            raise view.unable("one_player")
        if not (able := _searching(view, there)):
            is_gone = all(view.state(one).value == "unavailable" for one in there)
            raise view.unable(
                "unavailable" if is_gone else "no_search", names=view.voice.names(there)
            )
        able = [one for one in able if view.state(one).value != "unavailable"] or able
        able = [one for one in able if "*tv" not in view.index.kinds[one.id]] or able
        if len({(one.names[0], one.area) for one in able}) > 1:
            raise view.which(able, self.call(query=query, kind=kind))
        return able[0]


def _players(view: HomeView, target: str) -> list[Device]:
    players = view.devices(Music.domain)
    # One speaker is often there twice, and only the copy of a music server can search.
    able = _searching(view, players)
    rooms = find_rooms(target or view.scene.room or EVERYWHERE, view)
    if not rooms:
        return view.named(target, able) or view.named(target, players) if target else []

    def is_there(player: Device) -> bool:
        places = {one.id for one in (player.area, player.floor) if one} | {EVERYWHERE}
        return not places.isdisjoint(rooms.places) and places.isdisjoint(rooms.spared)

    # A speaker may have its room's name and no area, and a group be called "Everywhere".
    called = [one for one in players if plain_text(one.names[0]) in plain_text(target)]
    return _searching(view, called) or [*filter(is_there, players)] or called


def _searching(view: HomeView, players: Sequence[Device]) -> list[Device]:
    return [
        one for one in players if all(map(view.state(one).supports, (_SEARCH_MEDIA, _PLAY_MEDIA)))
    ]


def _search(view: HomeView, player: Device, query: str, kind: str) -> Json | None:
    """As it was said; then without the words that a library does not hold: "by", "music"."""
    bare = Unread(read(query, view.lang))
    bare.trim("music", "the", "a")
    bare.take_all("music_by")
    attempts = [(query, kind), (bare.text, kind), (bare.text or query, "any")]
    for words, wanted in dict.fromkeys(one for one in attempts if one[0]):
        only = {"media_filter_classes": [wanted]} if wanted != "any" else {}
        results = view.fetch(player, "search_media", search_query=words, **only).get("result")
        if playable := [one for one in results or () if one.get("can_play")]:
            exact = (one for one in playable if plain_text(str(one["title"])) == plain_text(words))
            return dict(next(exact, playable[0]))
    return None
