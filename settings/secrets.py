"""The one decision on secrets: each goes only to the origin that it was given for."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.settings.secret_text import PLACEHOLDER, with_secrets_changed
from ovos_skill_agent.settings.toolboxes import HOME, MCP
from ovos_skill_agent.settings.values import as_secret, as_servers, as_url, or_none
from ovos_skill_agent.settings.vault import KeptSecret, open_vault

VARIABLES = {"api_key": "OVOS_AGENT_API_KEY", "home_token": "OVOS_AGENT_HOME_TOKEN"}
"""The keys for which the environment may stand in."""
_ADDRESS = re.compile(
    r"(url|uri|host(name)?|(^|_)(port|ip)|endpoint|address|server|base|proxy|command)s?$", re.I
)
_SENT_BY_MCP = re.compile(r"(url|headers|requestInit|env|environment|args|command)$", re.I)


class Withheld(SettingsError):
    """A secret that is not sent."""

    def __init__(self, key: str, why: str, cure: str = "Enter it again") -> None:
        super().__init__(key, f"{why}. {cure}")
        self.why, self.cure = why, cure


def sendable(
    name: str, block: Mapping[str, Any], *, environment: bool = True
) -> tuple[dict[str, Any], list[Withheld]]:
    """The block of a brain, a toolbox or a plugin, with just the secrets that it may send.

    Placeholders are filled only where they are sent from: an error may quote any other value.
    """
    if name == MCP:
        key = "mcp_servers" if block.get("mcp_servers") else "mcpServers"
        servers, withheld = or_none(as_servers, block.get(key)) or {}, []
        for one, server in servers.items():
            if isinstance(server, Mapping):
                sent = {key: server[key] for key in server if _SENT_BY_MCP.search(key)}
                filled, why = _filled(f"mcp_servers.{one}", sent)
                servers[one] = {key: server[key] for key in server if key not in sent} | filled
                withheld += why
        return {**block, key: servers} if servers else dict(block), withheld
    if name == HOME or name == "brain" or name.startswith("backup_brains."):
        url, key = ("home_url", "home_token") if name == HOME else ("api_url", "api_key")
        label = key if name in (HOME, "brain") else name
        filled, withheld = _filled(label, {url: block.get(url) or "", key: block.get(key) or ""})
        if environment and label == key and (value := os.environ.get(VARIABLES[key], "").strip()):
            # Bound even while the file's own is used, or emptying that would set it free.
            why = standing_refusal(label, VARIABLES[key], value, destination(filled))
            if not filled.get(key) and filled[url]:
                filled[key], withheld = ("", withheld or why) if why else (value, [])
        if (secret := or_none(as_secret, filled.get(key, ""))) is None:
            withheld = [Withheld(label, "may hold only printable ASCII characters, on one line")]
        return {**block, **filled, key: secret or ""}, withheld
    return _filled(name, block, name)


def standing_refusal(key: str, source: str, value: str, there: str) -> list[Withheld]:
    """For a secret that stays where it is. Its first use binds it, and a new value is free."""
    if not there:
        return []
    entry = f"{source} {hashlib.sha256(value.encode(errors='replace')).hexdigest()[:12]}"
    with open_vault() as vault:
        if vault.is_damaged:
            return [Withheld(key, f"{source} is not sent, since {vault.path} cannot be read")]
        first = vault.secrets.setdefault(entry, KeptSecret(given_for=there)).given_for
    cure = f"If that server needs it, enter it as {key}, or delete its entry in {vault.path}"
    why = f"{source} was given for {first}, so it is not sent to {there}"
    return [] if first == there else [Withheld(key, why, cure)]


def destination(block: Mapping[str, Any], plugin_id: str = "") -> str:
    """Every origin and program that a block names. A plugin may have an address of its own."""
    return " ".join(filter(None, [plugin_id, *sorted(set(_places(block)))]))


def _places(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, Mapping | list):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _places(item, name if isinstance(key, int) else str(key))
    elif value and (_ADDRESS.search(name) or re.fullmatch(r"\w+://\S+", str(value).strip())):
        if url := name != "command" and or_none(as_url, value):
            parts = urlsplit(url)
            port = parts.port or (443 if parts.scheme == "https" else 80)
            yield f"{parts.scheme}://{parts.hostname}:{port}"
        else:
            yield re.split(r"[\s?]", str(value).strip())[0].rpartition("@")[2]


def _filled(
    key: str, block: Mapping[str, Any], plugin_id: str = ""
) -> tuple[dict[str, Any], list[Withheld]]:
    """All of a block's secrets or none, since one may be part of its address."""
    text = json.dumps(block, default=str)
    if not (used := set(PLACEHOLDER.findall(text))):
        return dict(block), []
    with open_vault() as vault:
        known = {one: vault.secrets[one] for one in used if one in vault.secrets}
        filled = _with(text, {one: secret.value for one, secret in known.items()})
        there = destination(filled, plugin_id)
        for secret in known.values():
            secret.given_for = secret.given_for or there
    if used - known.keys():
        withheld = Withheld(key, f"its secret cannot be read from {vault.path}")
    elif others := {secret.given_for for secret in known.values()} - {there}:
        why = f"its secret was given for {min(others)}, so it is not sent to {there}"
        withheld = Withheld(key, why, "Enter it again, or empty it if that server needs none")
    elif there:
        return filled, []
    return _with(text, {}), [withheld] if there else []


def _with(text: str, values: Mapping[str, str]) -> dict[str, Any]:
    def fill(secret: str) -> str:
        return PLACEHOLDER.sub(lambda found: values.get(found[0], ""), secret)

    return dict(json.loads(with_secrets_changed(text, fill)))
