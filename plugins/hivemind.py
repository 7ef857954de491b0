"""The agent as the one that answers a hive's queries."""

import logging
import math
import secrets
import threading
import time
from collections.abc import Generator
from dataclasses import dataclass, field, replace
from typing import Any

from hivemind_plugin_manager.protocols import AgentProtocol
from ovos_utils.fakebus import FakeBus

from ovos_skill_agent.agent.errors import TurnError
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.agent.sessions import Sessions
from ovos_skill_agent.assemble import build_agent
from ovos_skill_agent.plugins.chat import device_asker, sentences
from ovos_skill_agent.settings import parse_settings
from ovos_skill_agent.settings.values import plain_key

log = logging.getLogger(__name__)


@dataclass
class _Visit:
    """One client's conversation."""

    client: Any = None
    identity: tuple[str, str] | None = None
    session: str = field(default_factory=lambda: f"hivemind-{secrets.token_hex(8)}")
    conversation: Conversation = field(default_factory=Conversation)
    used: float = field(default_factory=time.monotonic)
    run: Run | None = None

    def stop(self) -> None:
        if run := self.run:
            run.cancel()


class SkillAgentProtocol(AgentProtocol):
    """Its config holds the skill's settings. Nobody can be asked for a yes."""

    def __init__(self, config: dict[str, Any] | None = None, bus: Any = None, **rest: Any) -> None:
        super().__init__(config=config or {}, bus=bus or FakeBus(), **rest)
        settings, problems = parse_settings(self.config)
        self._agent = build_agent(settings)
        for problem in [*problems, *settings.withheld(), *self._agent.problems]:
            log.error("%s", problem)
        listed = _listed_toolboxes(self.config)
        for toolbox in list(self._agent.toolboxes):
            if toolbox.personal and toolbox.id not in listed:
                self._agent.toolboxes.remove(toolbox)
                toolbox.close()
        self._lock = threading.Lock()
        self._visits: Sessions[_Visit] = Sessions(
            settings.context_ttl, lambda visit: math.inf if visit.run else visit.used
        )
        theirs = self.callbacks.on_disconnect

        def on_disconnect(client: Any) -> None:
            self._drop(client)
            theirs(client)

        self.callbacks: Any = replace(self.callbacks, on_disconnect=on_disconnect)
        self._agent.start(device_asker())

    def natural_language_query(
        self, utterance: str, lang: str
    ) -> Generator[str | None, None, None]:
        """Nothing tells who asks, so each question stands alone."""
        return self.answer_query(utterance, lang)

    def answer_query(
        self, utterance: str, lang: str, client: Any = None
    ) -> Generator[str | None, None, None]:
        """Sentences, then None. None alone makes the hive ask further up."""
        with self._lock:
            visit = _Visit() if client is None else self._visit(client)
            visit.stop()
            asker = device_asker(visit.session, lang)
            visit.run = run = self._agent.ask(utterance, visit.conversation, asker)
        if getattr(client, "disconnected", False) is True:
            self._drop(client)  # it left while its query waited for a thread
        try:
            yield from sentences(run)
        except TurnError:
            # Someone else will answer, and this agent will not hear what.
            if not run.turn.entries and run.turn in visit.conversation.turns:
                visit.conversation.turns.remove(run.turn)
        finally:
            with self._lock:
                visit.used = time.monotonic()
                visit.run = None if visit.run is run else visit.run
        yield None

    def shutdown(self) -> None:
        with self._lock:
            for visit in self._visits.values():
                visit.stop()
        self._agent.close()

    def _visit(self, client: Any) -> _Visit:
        identity = _identity(client)
        return self._visits.put(identity, self._visits.get(identity) or _Visit(client, identity))

    def _drop(self, client: Any) -> None:
        with self._lock:
            for visit in self._visits.values():
                if visit.client is client or visit.identity == _identity(client):
                    self._visits.pop(visit.identity)
                    visit.stop()


def _identity(client: Any) -> tuple[str, str]:
    """A client chooses its own peer name, so the access key is part of it."""
    return str(getattr(client, "key", "")), str(client.peer)


def _listed_toolboxes(config: dict[str, Any]) -> list[str]:
    """Those that the config itself names, as against those that are on by default."""
    given = {key: value for key, value in config.items() if plain_key(key) == "toolboxes"}
    settings, _ = parse_settings(given)
    return list(settings.toolboxes) if "toolboxes" in settings.model_fields_set else []
