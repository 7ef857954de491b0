"""Run a sentence trigger or a custom sentence. Only its author knows what it does."""

from typing import Annotated, Any

from pydantic import Field

from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import Arguments, Assessment, Tool, ToolContext
from ovos_skill_agent.settings.toolboxes import HOME
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.home.assist.dry_run import match_now
from ovos_skill_agent.toolboxes.home.assist.speech import converse
from ovos_skill_agent.toolboxes.home.link import HomeError
from ovos_skill_agent.toolboxes.home.mirror import Mirror
from ovos_skill_agent.toolboxes.home.targets import ACT, LONGEST_TARGET
from ovos_skill_agent.toolboxes.home.wording import Voice

SENTENCE = "home_sentence"
_CHECK_SECONDS = 4
_RUN_SECONDS = 6
"""Home Assistant answers when the automation has ended, which may take an hour."""


class Sentences:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror

    def tool(self) -> Tool:
        return tool(
            self.home_sentence,
            toolbox=HOME,
            acts=True,
            assess=self._assess,
            say=lambda arguments, result, lang: result["say"],
            brings_outside_text_if=lambda result: bool(result.get("outside_text")),
        )

    def home_sentence(
        self,
        context: ToolContext,
        sentence: Annotated[str, Field(max_length=LONGEST_TARGET, description="Word for word")],
    ) -> dict[str, Any]:
        """Run a custom sentence that the owner has defined in Home Assistant."""
        lang = context.asker.lang
        if refusal := self._refusal(sentence, lang):  # a yes may have taken its time
            return {"done": False, "say": refusal}
        context.cancel.check()
        context.dialogue.mention(HOME, ())
        context.dialogue.did(HOME, ToolCall(ACT, {"action": "undo"}), [])
        try:
            answer = converse(self._mirror.link(), sentence, lang, _RUN_SECONDS)
        except (HomeError, TimeoutError) as error:
            has_failed = isinstance(error, HomeError) and error.cause != "lost"
            row = "failed" if has_failed else "unanswered"
            return {"done": False if has_failed else None, "say": _say(row, lang)}
        if answer is None:
            return {"done": False, "say": _say("failed", lang)}
        return {"done": True, "say": answer or _say("done", lang), "outside_text": bool(answer)}

    def _assess(self, arguments: Arguments, context: ToolContext) -> Assessment:
        sentence, lang = arguments["sentence"], context.asker.lang
        if refusal := self._refusal(sentence, lang):
            return Assessment(True, refusal, is_refusal=True)
        return Assessment(False, _say("ask", lang, sentence.strip(" .!?¡¿")))

    def _refusal(self, sentence: str, lang: str) -> str:
        """Home Assistant would carry out any other sentence too, past all of our guards."""
        try:
            match = match_now(self._mirror.link(), sentence, lang, _CHECK_SECONDS)
        except HomeError as error:
            return Voice(lang).say(error.cause, names="Home Assistant")
        is_known = match and match.is_the_owners and not match.lacks_a_room
        return "" if is_known else _say("unknown", lang)


def _say(row: str, lang: str, sentence: str = "") -> str:
    return ", ".join(table(lang, "home_sentences.list")[row]).replace("{sentence}", sentence)
