"""Home Assistant's own words: an automation's answer, and a reply in a language that we lack."""

from contextlib import suppress

from ovos_skill_agent.toolboxes.home.assist.dry_run import match_now
from ovos_skill_agent.toolboxes.home.link import HomeError, Link

_AGENT = "conversation.home_assistant"
"""Never the owner's default agent, which may be a model in the cloud."""
_LOOKS = ("HassGetState", "HassClimateGetTemperature")
_DONE = "component.conversation.conversation.agent.done"
_LONGEST_ANSWER = 1000
_SECONDS = 1.5


def converse(link: Link, sentence: str, lang: str, seconds: float) -> str | None:
    """It is carried out. None if Home Assistant reports an error."""
    reply = link.send("conversation/process", text=sentence, language=lang, agent_id=_AGENT)
    response = reply.result(seconds)["response"]
    speech = response["speech"].get("plain", {}).get("speech") or ""
    return None if response["response_type"] == "error" else str(speech)[:_LONGEST_ANSWER].strip()


def answer_to(link: Link, question: str, lang: str) -> str:
    """Empty unless it is one of Home Assistant's own questions, which change nothing."""
    match = match_now(link, question, lang, _SECONDS)
    if match and match.intent in _LOOKS and not (match.is_the_owners or match.lacks_a_room):
        with suppress(HomeError, TimeoutError):
            return converse(link, question, lang, _SECONDS) or ""
    return ""


def word_for_done(link: Link, lang: str) -> str:
    """Empty if it has only the English one."""
    for tag in dict.fromkeys((lang, lang.partition("-")[0])):
        asked = {"language": tag, "category": "conversation", "integration": ["conversation"]}
        with suppress(HomeError, TimeoutError):
            found = link.send("frontend/get_translations", None, **asked).result(_SECONDS)
            if (word := found["resources"].get(_DONE, "Done")) != "Done":
                return f"{word}."
    return ""
