"""Read one block of `mcp_servers`, in the spellings of other MCP clients too."""

import json
import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.settings.values import as_bool, as_list, as_url

TransportKind = Literal["stdio", "http", "sse"]

_TRANSPORTS: dict[str, TransportKind] = {
    "stdio": "stdio",
    "local": "stdio",
    "http": "http",
    "streamablehttp": "http",
    "remote": "http",
    "sse": "sse",
}
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[\t -~]*")
_PLACEHOLDER = re.compile(r"(\$\{|\{env:)[^}]+\}")


@dataclass(frozen=True)
class ServerConfig:
    name: str
    transport: TransportKind
    command: list[str] = field(default_factory=list, repr=False)
    env: dict[str, str] = field(default_factory=dict, repr=False)
    cwd: str | None = None
    url: str = field(default="", repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    only: list[str] | None = None
    never: list[str] = field(default_factory=list)

    def offers(self, tool_name: str) -> bool:
        return tool_name not in self.never and (self.only is None or tool_name in self.only)


def parse_server(name: str, block: Any) -> ServerConfig | None:
    """None for a server that is switched off. An error never quotes a value: it may be secret."""
    key = f"mcp_servers.{name}"
    if not isinstance(block, Mapping):
        raise SettingsError(key, "must be an object with a command or a url")
    if as_bool(f"{key}.disabled", block.get("disabled") or False):
        return None
    if not as_bool(f"{key}.enabled", block.get("enabled", True)):
        return None
    url = _first(block, "url", "serverUrl", "httpUrl")
    if bool(url) == bool(block.get("command")):
        raise SettingsError(key, "needs either a command or a url")
    listed = _first(block, "tools", "includeTools")
    names = ["*"] if listed is None else as_list(f"{key}.tools", listed)
    only = None if "*" in names else names
    never = as_list(f"{key}.disabledTools", _first(block, "disabledTools", "excludeTools") or [])
    transport = _transport(key, block, url)
    if transport != "stdio":
        if not isinstance(options := block.get("requestInit") or {}, Mapping):
            raise SettingsError(f"{key}.requestInit", "must be an object with headers")
        headers = _headers(f"{key}.requestInit.headers", options.get("headers"))
        headers |= _headers(f"{key}.headers", block.get("headers"))
        address = _filled(f"{key}.url", as_url(f"{key}.url", url))
        return ServerConfig(name, transport, url=address, headers=headers, only=only, never=never)
    env = _texts(f"{key}.env", _first(block, "env", "environment"))
    cwd = _expanded(str(block["cwd"])) if block.get("cwd") else None
    return ServerConfig(name, transport, _command(key, block), env, cwd, only=only, never=never)


def _first(block: Mapping[str, Any], *spellings: str) -> Any:
    return next((block[name] for name in spellings if block.get(name) is not None), None)


def _transport(key: str, block: Mapping[str, Any], url: Any) -> TransportKind:
    stated = _first(block, "type", "transport", "transportType")
    if not stated:
        older = str(url).partition("?")[0].rstrip("/").endswith("/sse")
        return "sse" if older else "http" if url else "stdio"
    transport = _TRANSPORTS.get(re.sub("[-_ ]", "", str(stated).lower()))
    if transport is None or (transport == "stdio") == bool(url):
        raise SettingsError(
            f"{key}.type", "must be stdio with a command, or http or sse with a url"
        )
    return transport


def _command(key: str, block: Mapping[str, Any]) -> list[str]:
    command, args = block["command"], block.get("args") or []
    try:
        if isinstance(command, str):
            whole = args or os.path.lexists(_expanded(command))
            command = [command] if whole else shlex.split(command)
        args = shlex.split(args) if isinstance(args, str) else args
    except ValueError:
        raise SettingsError(key, "its command or args has a quote that is never closed") from None
    if not command or not isinstance(command, list) or not isinstance(args, list):
        raise SettingsError(key, "command must be a program, and args a list")
    return [_expanded(_text(f"{key}.args", word)) for word in [*command, *args]]


def _headers(key: str, given: Any) -> dict[str, str]:
    headers = {name: value.strip() for name, value in _texts(key, given).items()}
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name) or not _HEADER_VALUE.fullmatch(value):
            raise SettingsError(
                key, "each needs a name of one word, and one line of ASCII as value"
            )
    return headers


def _texts(key: str, given: Any) -> dict[str, str]:
    if not isinstance(given or {}, Mapping):
        raise SettingsError(key, "must be an object of names and values")
    return {str(name): _filled(key, _text(key, value)) for name, value in (given or {}).items()}


def _text(key: str, value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise SettingsError(key, "must hold only text")
    return value if isinstance(value, str) else json.dumps(value)


def _filled(key: str, text: str) -> str:
    # Filling these in would let whoever reaches the web UI send our own variables anywhere.
    if _PLACEHOLDER.search(text):
        raise SettingsError(key, "a ${...} placeholder is not filled in; write the value itself")
    return text


def _expanded(word: str) -> str:
    return os.path.expanduser(word)  # noqa: PTH111 (Path would rewrite an argument such as a URL)
