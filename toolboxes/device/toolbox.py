"""The tool `device_command`: find the skill, let the run approve it, then hand the command over."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

from ovos_config import Configuration
from pydantic import Field

from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.route import NEEDS, UNSURE
from ovos_skill_agent.agent.tools import (
    Arguments,
    Assessment,
    Example,
    Host,
    Tool,
    Toolbox,
    ToolContext,
)
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.toolboxes.device.catalog import SkillList
from ovos_skill_agent.toolboxes.device.exchange import Exchanges
from ovos_skill_agent.toolboxes.device.handover import SkillReply, hand_over
from ovos_skill_agent.toolboxes.device.matching import (
    SkillMatch,
    command_stages,
    find_match,
    question_stages,
)
from ovos_skill_agent.toolboxes.device.room import Room

DESCRIPTION = "Give this device one plain spoken command"
EXAMPLES = (
    Example("time a quarter of an hour for my rice", {"command": "set a timer for 15 minutes"}),
    Example("I can barely hear you", {"command": "volume up"}),
    Example("I must be up by 6 tomorrow", {"command": "set an alarm for 6 am"}),
    Example("drop the alarms", {"command": "cancel all alarms"}),
    Example(
        "I'd like a 90 second timer and less noise",
        {},
        written='("set a timer for 90 seconds"); device("volume down")',
    ),
)
COMMAND_CHARS = 300
QUESTIONS = "common_query.openvoiceos"
"""Stands for whichever skill wins a general question, which is not known beforehand."""
WEB_SKILLS = {
    QUESTIONS,
    "ovos-skill-ddg.openvoiceos",
    "ovos-skill-wikipedia.openvoiceos",
    "ovos-skill-wolfie.openvoiceos",
}
NOT_UNDERSTOOD = (
    "no skill on this device understands that command, so nothing was done. "
    "Word it like the examples, or tell the user that the device cannot do it"
)


class DeviceTools(Toolbox):
    id = "ovos-device-tools"

    def __init__(self, config: Mapping[str, Any], host: Host) -> None:
        super().__init__(config, host)
        if host.bus is None:
            return
        self._exchanges = Exchanges(host.bus)
        self._catalog = SkillList(host.bus, Configuration().get("lang") or "en-US")
        self._tool = tool(
            self.device_command,
            acts=True,
            toolbox=self.id,
            assess=self._assess,
            describe=_describe,
            say=lambda arguments, result, lang: result["said"] or None,
            aloud=True,
            brings_outside_text_if=lambda result: result["skill"] in WEB_SKILLS,
            brief=_brief,
            short_name="device",
            examples=EXAMPLES,
            serves=(NEEDS, UNSURE),
            varies=True,
        )

    def tools(self) -> Sequence[Tool]:
        if self.host.bus is None or not self._catalog:
            return []
        summary = self._catalog.summary()
        description = f"{DESCRIPTION}, such as: {summary}." if summary else f"{DESCRIPTION}."
        return [replace(self._tool, description=description)]

    def warm(self, timeout: float) -> None:
        if self.host.bus is not None:
            self._catalog.listed.wait(min(timeout, 3))

    def close(self) -> None:
        if self.host.bus is not None:
            self._catalog.close()
            self._exchanges.close()

    def device_command(
        self,
        command: Annotated[str, Field(description="One command, in the user's language")],
        context: ToolContext,
    ) -> SkillReply:
        """Give this device one plain spoken command."""
        command, room = _plain(command), Room(context.asker)
        # A program that approves nothing comes here without an assessment.
        found = self._find(command, room, context) if context.found is None else context.found
        if found:
            return hand_over(found[0], room, self._exchanges, context.cancel)
        answer = find_match(command, question_stages(room), room, self._exchanges, context.cancel)
        if answer is None:
            raise ToolError(NOT_UNDERSTOOD)
        reply = hand_over(answer, room, self._exchanges, context.cancel)
        return reply.model_copy(update={"skill": QUESTIONS})

    def _assess(self, arguments: Arguments, context: ToolContext) -> Assessment:
        found = self._find(_plain(arguments["command"]), Room(context.asker), context)
        return Assessment(trust_ids=[one.skill_id for one in found] or [QUESTIONS], found=found)

    def _find(self, command: str, room: Room, context: ToolContext) -> list[SkillMatch]:
        match = find_match(command, command_stages(room), room, self._exchanges, context.cancel)
        # Those who answer general questions search the web, and know nothing of today or the home.
        if match is None and (context.kind.startswith(NEEDS) or not question_stages(room)):
            raise ToolError(NOT_UNDERSTOOD)
        return [match] if match else []


def _plain(command: str) -> str:
    """As speech recognition would give it: intent engines stumble over closing punctuation."""
    if len(command) > COMMAND_CHARS:
        raise ToolError(f"a command may have {COMMAND_CHARS} characters; give one at a time")
    if plain := " ".join(command.split()).strip("¿¡.?! "):
        return plain
    raise ToolError("the command is empty")


def _describe(arguments: Arguments, lang: str) -> str:
    return phrase(lang, "device_command", command=_plain(arguments["command"]))


def _brief(result: Mapping[str, Any]) -> str:
    if result["asks_user"]:
        return f'The device asked the user "{result["said"]}" and takes the answer itself.'
    if result["said"]:
        return f'The device told the user "{result["said"]}" Do not repeat it.'
    return "Done." if result["finished"] else "The skill took the command and has not answered yet."
