"""Which settings send the household's words off the device."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.cli.doctor.finding import Finding, fine, note, warning
from ovos_skill_agent.cli.doctor.pipeline import LEAVE_IT_TO_THE_STAGE
from ovos_skill_agent.plugins.pipeline import is_guarded, running_stages
from ovos_skill_agent.plugins.stage_order import QUESTIONS, parts
from ovos_skill_agent.settings.brain_names import OWN_BRAINS
from ovos_skill_agent.settings.model import Settings
from ovos_skill_agent.settings.toolboxes import MCP, TOOLBOXES, WEB
from ovos_skill_agent.settings.values import as_servers

_CONVERSATION = "questions, history and tool results, memories among them,"


def check_privacy(agent: Agent, settings: Settings) -> Iterator[Finding]:
    findings = [*_brains(settings), *_toolboxes(agent, settings)]
    if settings.when_unsure == "look_up":
        where = "a question that the model is unsure of goes to knowledge skills or web search"
        findings.append(note(f"when_unsure: {where}", 'set when_unsure to "say_so"'))
    for key, words in (("context_plugin", "conversations"), ("summarizer", "long tool results")):
        if plugin := getattr(settings, key):
            findings.append(
                note(f"{key}: {plugin} gets {words}, and may send them on", f"empty {key}")
            )
    yield from findings or [fine("no setting of this skill sends words off the device")]


def check_ovos_privacy(config: Mapping[str, Any], settings: Settings) -> Iterator[Finding]:
    """What OVOS itself does with words, before this skill has them and after."""
    stages = running_stages(config)
    if any(parts(stage)[0] in QUESTIONS for stage in stages):
        where = "to the knowledge skills, such as Wikipedia, DuckDuckGo and Wolfram Alpha"
        if not is_guarded(stages):
            yield warning(
                f"OVOS sends questions {where}, before this skill is asked. That includes "
                '"what is the wifi password", follow-ups and some requests to remember',
                LEAVE_IT_TO_THE_STAGE,
            )
        elif not settings.fallback_enabled:
            yield note(
                f'unless they begin with "agent", questions about memories go {where}',
                "set fallback_enabled to true",
            )
        else:
            yield note(
                f"general questions, and those that no memory answers, go {where}",
                "to keep them here, take the common-query stage out of intents.pipeline",
            )
    for key, words in (("stt", "the sound of all that you say"), ("tts", "every answer")):
        block = config.get(key) or {}
        if (module := block.get("module")) == f"ovos-{key}-plugin-server":
            own = block.get(module) or {}
            hosts = _hosts(own.get("urls") or own.get("url") or own.get("host") or ["//public"])
            if hosts:
                where = "OVOS's public servers" if hosts == "public" else hosts
                yield note(f"{key}: {words} goes to {where}", f"set a local {key} plugin")
    if hosts := _hosts((config.get("open_data") or {}).get("intent_urls")):
        but = ", but for those that this skill's stage takes" if is_guarded(stages) else ""
        yield note(
            f"open_data: OVOS is set to send the words of every utterance to {hosts}{but}",
            "empty open_data.intent_urls in mycroft.conf",
        )


def _hosts(urls: Any) -> str:
    return ", ".join(filter(None, map(_elsewhere, urls if isinstance(urls, list) else [urls])))


def _brains(settings: Settings) -> Iterator[Finding]:
    for key, spec in settings.brains():
        fix = f'to keep them here, set {key} to "local"'
        if spec.brain not in OWN_BRAINS:
            yield note(f"{key}: {_CONVERSATION} go wherever {spec.brain} sends them", fix)
        elif spec.brain in ("auto", "openai") and (host := _elsewhere(spec.api_url)):
            yield note(f"{key}: by api_url, {_CONVERSATION} go to {host}", fix)
            if spec.api_key and spec.api_url.lower().startswith("http:"):
                yield warning(f"the key goes to {host} unencrypted", "use https:// in api_url")


def _toolboxes(agent: Agent, settings: Settings) -> Iterator[Finding]:
    for name in (toolbox.id for toolbox in agent.toolboxes):
        fix = f"to keep them here, switch {name} off under toolboxes"
        if name == WEB:
            host = _elsewhere(settings.toolbox_config(WEB).get("searxng_url"))
            yield note(f"{WEB}: search words go to {host or 'public search engines'}", fix)
        elif name == MCP:
            yield from _servers(as_servers(MCP, settings.toolbox_config(MCP)["mcp_servers"]))
        elif name not in TOOLBOXES:
            yield note(f"{name} is another package's, and may send a call's words on", fix)


def _servers(servers: Mapping[str, object]) -> Iterator[Finding]:
    for name, server in servers.items():
        url = server.get("url") if isinstance(server, Mapping) else None
        host = _elsewhere(url)
        where = f"go to {host}" if host else "go to a program here, which may send them on"
        yield note(f"mcp_servers.{name}: a call's words {where}", f"to stop that, remove {name}")


def _elsewhere(url: object) -> str:
    """The host of an address, unless that is this device."""
    host = ""
    with suppress(ValueError):  # from a name, which is no IP address, or from a broken URL
        host = urlsplit(str(url or "")).hostname or ""
        host = "" if ip_address(host).is_loopback else host
    return "" if host == "localhost" else host
