"""A loop in the shape of OPM's ChatEngine."""

import logging
import re
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace
from typing import Any

from ovos_plugin_manager.templates.agents import AgentMessage, ChatEngine, MessageRole

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.agent.permission import Policy
from ovos_skill_agent.agent.tools import Host, Toolbox
from ovos_skill_agent.assemble import build_brain
from ovos_skill_agent.brains.model import ModelBrain
from ovos_skill_agent.brains.opm import EngineBackend, wrap_engine
from ovos_skill_agent.loops import DEFAULT_LOOP, LOOPS, build_loop
from ovos_skill_agent.places import data_dir
from ovos_skill_agent.plugins.chat import Chats, device_asker
from ovos_skill_agent.plugins.toolboxes import AgentToolBox, load_opm_toolbox
from ovos_skill_agent.settings import parse_settings
from ovos_skill_agent.settings.brain_names import OWN_BRAINS, as_brain
from ovos_skill_agent.settings.installed import over_ovos_config
from ovos_skill_agent.settings.values import as_block, as_list, as_number
from ovos_skill_agent.toolboxes.opm import wrap_toolbox

log = logging.getLogger(__name__)

_BRAIN_KEYS = ("api_url", "api_key", "model", "local_model", "tool_calling", "reasoning")


class SentenceEngine(ChatEngine):
    """Every way to ask, made from `stream_sentences`. The agent runs its own tools."""

    def continue_chat(
        self,
        messages: list[AgentMessage],
        session_id: str = "default",
        lang: str | None = None,
        units: str | None = None,
        tools: Any = None,
    ) -> AgentMessage:
        answer = " ".join(self.stream_sentences(messages, session_id, lang, units))
        return AgentMessage(MessageRole.ASSISTANT, answer)

    def stream_tokens(
        self,
        messages: list[AgentMessage],
        session_id: str = "default",
        lang: str | None = None,
        units: str | None = None,
    ) -> Generator[str, None, None]:
        """Words with their spaces. They come by sentence, once that is known to be speech."""
        with closing(self.stream_sentences(messages, session_id, lang, units)) as sentences:
            for number, sentence in enumerate(sentences):
                yield from re.findall(r"\s*\S+", f" {sentence}" if number else sentence)


class AgenticLoopEngine(SentenceEngine):
    loop_id = DEFAULT_LOOP

    def __init__(self, config: dict[str, Any] | None = None) -> None:
        super().__init__(config)
        self._agent = Agent(
            brain=None,
            loop=build_loop(self.loop_id, self.config),
            # The owner said yes by listing the toolbox.
            policy=Policy(confirm_actions=False),
            system_prompt=str(self.config.get("system_prompt") or ""),
            max_iterations=int(self._number("max_iterations", Agent.max_iterations)),
            timeout=self._number("timeout", Agent.timeout),
        )
        self._chats = Chats(self._number("context_ttl", 120))
        self._model: ModelBrain | None = None
        self._given: Any = None
        self._no_brain = SettingsError(f"{self.loop_id}.brain", "is not set: name a chat plugin")
        self.toolboxes: list[Any] = []
        self._load_brain()
        self._own_toolboxes = self._configured_toolboxes()
        self.load_toolboxes(self._own_toolboxes)

    @property
    def brain(self) -> Any:
        """The OPM engine, if the brain is one; otherwise our own brain, or None."""
        if self._model and isinstance(self._model.backend, EngineBackend):
            return self._model.backend.plugin.within(self._agent.timeout)
        return self._model

    def set_brain(self, brain: Any) -> None:
        inner = brain
        while isinstance(inner, AgenticLoopEngine):
            if inner is self:
                raise ValueError(f"{self.loop_id} cannot be its own brain")
            inner = inner._given
        model = brain
        if not isinstance(brain, ModelBrain | None):
            model = ModelBrain(wrap_engine(brain), self.config.get("tool_calling") or "auto")
        self._close_brain()
        self._model, self._given = model, brain
        self._lend_brain()

    def load_toolboxes(self, toolboxes: Iterable[Any]) -> None:
        """Use these OPM ToolBoxes in place of the present ones."""
        self.toolboxes = list(toolboxes)
        self._lend_brain()

    def stream_sentences(
        self,
        messages: list[AgentMessage],
        session_id: str = "default",
        lang: str | None = None,
        units: str | None = None,
    ) -> Generator[str, None, None]:
        """Raises TurnError if it fails before it has said anything. Closing it stops the turn."""
        toolboxes = [_unwrapped(toolbox) for toolbox in self.toolboxes]
        agent = replace(
            self._agent, brain=self._model, toolboxes=toolboxes, problems=[self._no_brain]
        )
        asker = device_asker(session_id, lang or self.lang, units)
        return self._chats.answer(agent, messages, asker)

    def stop(self, session_id: str | None = None) -> None:
        """End the turns under way in one session, or in all. For any thread."""
        self._chats.stop(session_id)

    def shutdown(self) -> None:
        """Close what the config named. What was handed in stays open."""
        self.stop()
        self._close_brain()
        for toolbox in self._own_toolboxes:
            toolbox.shutdown()

    def _load_brain(self) -> None:
        if not (name := str(self.config.get("brain") or "").strip()):
            return
        try:
            if name in LOOPS:
                # From its block alone, so that the nesting ends where the file does.
                inner = type(name, (AgenticLoopEngine,), {"loop_id": name})(self._block(name))
                if inner._model is None:
                    raise SettingsError(self._no_brain.key, f"{name} has no brain in its own block")
                self._model = ModelBrain(wrap_engine(inner, owned=True))
                return
            block = over_ovos_config(name, self._block(name) or self._block(name.lower()))
            is_ours = as_brain(self._no_brain.key, name) in OWN_BRAINS
            own = self.config | block if is_ours else self.config
            chosen = {key: own[key] for key in _BRAIN_KEYS if key in own}
            settings, problems = parse_settings({name: block, **chosen, "brain": name})
            if problems:
                raise SettingsError(self._no_brain.key, str(problems[0]))
            for withheld in settings.withheld():
                log.error("%s", withheld)
            self._model = build_brain(settings.brains()[0][1], settings, self._no_brain.key)
        except SettingsError as error:
            log.error("%s", error)
            self._no_brain = SettingsError(self._no_brain.key, error.problem)

    def _configured_toolboxes(self) -> list[AgentToolBox]:
        found = []
        for name in dict.fromkeys(as_list("toolboxes", self.config.get("toolboxes"))):
            try:
                found.append(load_opm_toolbox(name, over_ovos_config(name, self._block(name))))
            except Exception as error:
                log.error("%s goes without %s: %s", self.loop_id, name, error)
        return found

    def _lend_brain(self) -> None:
        for toolbox in self.toolboxes:
            if self._model and hasattr(toolbox, "set_brain"):
                toolbox.set_brain(self._model if isinstance(toolbox, AgentToolBox) else self.brain)

    def _close_brain(self) -> None:
        if self._model and self._model is not self._given:
            self._model.close()

    def _block(self, plugin_id: str) -> dict[str, Any]:
        return as_block(plugin_id, self.config.get(plugin_id))

    def _number(self, key: str, default: float) -> float:
        given = self.config.get(key)
        number = default if given is None else as_number(f"{self.loop_id}.{key}", given)
        if number < 0:
            raise SettingsError(f"{self.loop_id}.{key}", "may not be negative")
        return number


def _unwrapped(toolbox: Any) -> Toolbox:
    if isinstance(toolbox, AgentToolBox):
        return toolbox.toolbox
    return toolbox if isinstance(toolbox, Toolbox) else wrap_toolbox(toolbox, Host(data_dir()))
