"""One tool for each SKILL.md. A call asks the brain, with the file's body as system prompt."""

import logging
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.instructions import asker_note
from ovos_skill_agent.agent.tools import Example, Host, Tool, Toolbox, ToolContext
from ovos_skill_agent.documents import bundled
from ovos_skill_agent.documents.skill_md import SkillDocument, discover_skills
from ovos_skill_agent.settings.values import as_list

log = logging.getLogger(__name__)


class SkillAnswer(BaseModel):
    result: str
    skill_used: str


class SkillMDTools(Toolbox):
    id = "ovos-skill-md-toolbox"
    yields_names = True
    requests_file = bundled.FOLDER.parent / "documents" / "requests.txt"

    def __init__(self, config: Mapping[str, Any], host: Host) -> None:
        super().__init__(config, host)
        self._sources = as_list("extra_skill_md_paths", config.get("extra_skill_md_paths") or [])
        self._lock = threading.Lock()
        self._tools: list[Tool] | None = None
        self._problems: list[str] = []

    def tools(self) -> Sequence[Tool]:
        with self._lock:
            if self._tools is None:
                skills = discover_skills(self._sources, self._problems.append)
                for problem in self._problems:
                    log.warning("%s", problem)
                self._tools = [_as_tool(skill, path) for path, skill in skills.items()]
            return self._tools

    def warm(self, timeout: float) -> None:
        self.tools()

    def problems(self) -> list[str]:
        self.tools()
        return list(self._problems)


def _as_tool(skill: SkillDocument, path: Path) -> Tool:
    def follow(task: str, call: ToolContext, context: str = "") -> SkillAnswer:
        parts = [task, context and f"Context: {context}"]
        if not call.asker.lang.lower().startswith("en"):
            parts.append(asker_note(call.asker))
        answer = call.ask_brain(skill.body, "\n\n".join(filter(None, parts)))
        if not answer.strip():
            raise ToolError(f"the skill {skill.name} gave no answer")
        return SkillAnswer(result=answer, skill_used=skill.name)

    return tool(
        follow,
        name=skill.tool_name,
        description=skill.description,
        acts=False,
        relays=True,
        varies=True,
        # Whoever wrote the file decides what comes back.
        brings_outside_text=not path.is_relative_to(bundled.FOLDER),
        say=lambda arguments, result, lang: result["result"],
        brief=lambda result: result["result"],
        examples=(Example(skill.example, {"task": skill.example}),) if skill.example else (),
    )
