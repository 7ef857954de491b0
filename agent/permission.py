"""Which calls the owner lets run without a yes, and the question for the others."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.preparing import Prepared
from ovos_skill_agent.agent.tools import Arguments, Tool
from ovos_skill_agent.speech.phrases import phrase

DENIED = "The user did not confirm, so this was not done. Do not try it again."


@dataclass(frozen=True)
class Approval:
    tool: Tool
    arguments: Arguments
    description: str
    """What will be done, from the real arguments, in the asker's language."""
    cancel: Cancellation

    def question(self, lang: str) -> str:
        whole = self.description.endswith("?")
        return self.description if whole else f"{self.description} {phrase(lang, 'confirm')}"


Approver = Callable[[Approval], bool]
"""Blocks until there is an answer. Only True lets the call run."""


@dataclass(frozen=True)
class Policy:
    confirm_actions: bool = True
    trusted: Collection[str] = ()
    trusted_sessions: Collection[str] = ()

    def needs_yes(self, call: Prepared) -> bool:
        tool = call.tool
        if call.needs_yes or not tool.acts or call.harmless or not self.confirm_actions:
            return call.needs_yes
        return not any(name in self.trusted for name in (tool.name, tool.toolbox, *call.trust_ids))
