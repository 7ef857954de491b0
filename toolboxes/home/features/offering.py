"""The list of the features, their tools, and their part in reading a request."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ovos_skill_agent.agent.claims import Claim
from ovos_skill_agent.agent.tools import Tool, ToolContext
from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER, has_words_for
from ovos_skill_agent.toolboxes.home.features.agenda import Agenda
from ovos_skill_agent.toolboxes.home.features.announcing import Announcing
from ovos_skill_agent.toolboxes.home.features.entries import Entries
from ovos_skill_agent.toolboxes.home.features.feature import Feature, HomeView
from ovos_skill_agent.toolboxes.home.features.forecast import Forecast
from ovos_skill_agent.toolboxes.home.features.history import StateHistory
from ovos_skill_agent.toolboxes.home.features.music import Music
from ovos_skill_agent.toolboxes.home.features.unread import Unread
from ovos_skill_agent.toolboxes.home.features.vacuuming import Vacuuming, whole_home_instead
from ovos_skill_agent.toolboxes.home.listening import Listening
from ovos_skill_agent.toolboxes.home.steps import Service
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import Utterance

FEATURES = (Announcing, Entries, Agenda, StateHistory, Vacuuming, Music, Forecast)
"""In the order in which they read: a message or a title may hold the words of any other."""


class Features:
    requests_file = Path(__file__).with_name("requests.txt")

    def __init__(self, listening: Listening, bus: Any) -> None:
        self._listening = listening
        self._all: list[Feature] = [one(listening, bus) for one in FEATURES]

    def tools(self) -> list[Tool]:
        return [one.tool for one in self._present(DEFAULT_FOLDER)]

    def claim(self, said: Utterance, context: ToolContext) -> Claim | None:
        """The whole home's: a feature's, or else what the devices' own reader makes of it."""
        plain = self._listening.claim(said, context)
        if plain and plain.binds or not has_words_for(said.lang):
            return plain
        return self._read(said, plain, context) or self._in_two(said, context) or plain

    def objection(self, steps: Sequence[Service], context: ToolContext) -> str:
        """Why these steps of a device's own controls are not what was asked for."""
        return whole_home_instead(steps, HomeView(self._listening, context))

    def close(self) -> None:
        for one in self._all:
            one.close()

    def _present(self, lang: str) -> list[Feature]:
        domains = self._listening.mirror.index(lang).by_domain
        return [one for one in self._all if not one.domain or domains.get(one.domain)]

    def _read(self, said: Utterance, plain: Claim | None, context: ToolContext) -> Claim | None:
        view = HomeView(self._listening, context)
        claims = (one.read(Unread(said), view, plain) for one in self._present(said.lang))
        return next(filter(None, claims), None)

    def _in_two(self, said: Utterance, context: ToolContext) -> Claim | None:
        """As "dim the lights and play jazz in the kitchen"."""
        if said.conditions or any(one.when or one.mood is Mood.negation for one in said.clauses):
            return None
        for before, after in zip(said.clauses[:3], said.clauses[1:], strict=False):
            if after.joint not in ("and", "then"):
                continue
            parts = said.part((0, before.span[1])), said.part((after.span[0], len(said.text)))
            if not any(self._read(one, None, context) for one in parts):
                continue
            plain = [self._listening.claim(one, context) for one in parts]
            own = [self._read(*pair, context) for pair in zip(parts, plain, strict=True)]
            first, second = own[0] or plain[0], own[1] or plain[1]
            if any(own) and first and first.calls and second and second.calls:
                sure, calls = max(first.sure, second.sure), first.calls + second.calls
                return Claim(
                    sure, first.reason, calls, is_in_doubt=first.is_in_doubt or second.is_in_doubt
                )
        return None
