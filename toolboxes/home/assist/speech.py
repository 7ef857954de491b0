"""Home Assistant's own words: an automation's answer, and a reply in a language that we lack."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from ovos_skill_agent.speech.vocabulary import region
from ovos_skill_agent.toolboxes.home.assist.dry_run import match_now
from ovos_skill_agent.toolboxes.home.devices import Home
from ovos_skill_agent.toolboxes.home.labels import label
from ovos_skill_agent.toolboxes.home.link import HomeError, Link
from ovos_skill_agent.toolboxes.home.steps import Service
from ovos_skill_agent.toolboxes.home.wording import MOST_NAMED

_AGENT = "conversation.home_assistant"
"""Never the owner's default agent, which may be a model in the cloud."""
_LOOKS = ("HassGetState", "HassClimateGetTemperature")
_SIGNS = {"percent": "%", "degrees": "°", "kelvin": "K"}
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


def telegram(link: Link, steps: Sequence[Service], home: Home, lang: str) -> str:
    """What was done, in names and Home Assistant's words for states: "Lampadario: acceso"."""
    tag, domains = lang.partition("-")[0], sorted({one.device.domain for one in steps})
    tag = ("zh-Hant" if region(lang) in ("TW", "HK") else "zh-Hans") if tag == "zh" else tag
    try:
        words = link.send(
            "frontend/get_translations",
            language=tag,
            category="entity_component",
            integration=domains,
        ).result(_SECONDS)["resources"]
    except (HomeError, TimeoutError):
        return ""
    told: dict[str, list[str]] = defaultdict(list)
    for step in steps:
        device, amount = step.device, step.amount
        state = f"component.{device.domain}.entity_component._.state.{home.state(device).value}"
        setting = amount.number is not None and f"{amount.number:g} {_SIGNS.get(amount.unit, '')}"
        told[step.item or setting or words.get(state, "")].append(label(device.names[0], lang))
    return " ".join(
        ": ".join(filter(None, (", ".join(names[:MOST_NAMED]), state.strip()))) + "."
        for state, names in told.items()
    )
