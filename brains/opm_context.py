"""An `opm.agents.memory` plugin as the agent's context."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import EntryPoint
from typing import Any

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.history import CUT_OFF, Turn
from ovos_skill_agent.agent.messages import Message, assistant, system, user
from ovos_skill_agent.agent.parts import ContextSource
from ovos_skill_agent.agent.results import cut
from ovos_skill_agent.agent.sessions import Sessions
from ovos_skill_agent.brains.opm_messages import from_opm, to_opm
from ovos_skill_agent.settings.installed import Plugin, PluginError, find_plugin

_MEMORIES = "opm.agents.memory"
_OWN_CONTEXT = EntryPoint(
    "ovos-agents-md-context-plugin",
    "ovos_skill_agent.plugins.agents_md:AgentsMDContextManager",
    _MEMORIES,
)


def load_context(plugin_id: str, config: Mapping[str, Any]) -> ContextSource:
    """Ours, whoever else claims its id; otherwise another package's."""
    own = plugin_id == _OWN_CONTEXT.name
    entry = _OWN_CONTEXT if own else find_plugin(plugin_id, [_MEMORIES], "context_plugin")
    plugin = Plugin.load(entry, config)
    if own:
        return AgentsMdContext(plugin, is_shared=False)
    return PluginContext(plugin, is_shared=config.get("scope") != "session")


class PluginContext:
    """The plugin knows only words. Where we hold the same turn, with its calls, ours is used."""

    def __init__(self, plugin: Plugin, is_shared: bool) -> None:
        self.is_shared = is_shared
        self.plugin = plugin
        self._lock = threading.Lock()
        self._turns_since_forgetting: Sessions[int] = Sessions()

    def guidance(self) -> str:
        return ""

    def recall(self, session: str, question: str, history: list[Message]) -> list[Message]:
        with self.plugin.in_use() as manager:
            context = from_opm(manager.build_conversation_context(question, session))
        notes = [each.content for each in context if each.role in ("system", "tool")]
        notes = [] if self.guidance() else notes
        if context and context[-1].role == "user":
            # Some plugins word what they recall into the question itself.
            asked = context.pop().content
            notes += [asked] if asked.strip() != question.strip() else []
        turns = _turns(context)
        if (since := self._turns_since_forgetting.get(session)) is not None:
            turns = turns[max(0, len(turns) - since) :]
        for ours in reversed([each for each in history if each.role == "user"]):
            if turns and turns[-1][0].content.strip() == ours.content.strip():
                turns.pop()
        room = limits.HISTORY_CHARS - sum(len(each.content) for each in history)
        for turn in reversed(turns[-limits.HISTORY_TURNS :]):
            room -= sum(len(each.content) for each in turn)
            if room < 0:
                break
            history = [*turn, *history]
        return [*(system(cut(note, limits.HISTORY_CHARS)) for note in notes), *history]

    def record(self, session: str, turn: Turn) -> None:
        said = [*turn.sentences, *([] if turn.heard is None else [CUT_OFF])]
        exchange = [user(turn.question), assistant(" ".join(said))]
        with self.plugin.in_use() as manager:
            manager.update_history([to_opm(each) for each in exchange], session)
        with self._lock:
            if (since := self._turns_since_forgetting.get(session)) is not None:
                self._turns_since_forgetting.put(session, since + 1)

    def forget(self, session: str) -> None:
        """OPM has no way to erase a history, so from now on its older turns are left out."""
        with self._lock:
            self._turns_since_forgetting.put(session, 0)


class AgentsMdContext(PluginContext):
    def guidance(self) -> str:
        with suppress(PluginError), self.plugin.in_use() as manager:  # `recall` tells of it
            return cut(manager.system_prompt, limits.HISTORY_CHARS)
        return ""


def _turns(messages: list[Message]) -> list[list[Message]]:
    """Whole exchanges of words. A plugin's window may begin in the middle of one."""
    turns: list[list[Message]] = []
    for message in messages:
        if message.role == "user":
            turns.append([message])
        elif message.role == "assistant" and not message.calls and turns:
            turns[-1].append(message)
    return [turn for turn in turns if len(turn) > 1]
