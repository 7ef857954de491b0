"""Read settings values as people type them. Each reader raises SettingsError, naming `key`."""

import json
import math
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.agent.network import is_named_near
from ovos_skill_agent.settings.toolboxes import TOOLBOXES

_YES = {"true", "yes", "on", "1"}
_NO = {"false", "no", "off", "0"}
_BARE_ADDRESS = re.compile(
    r"(?P<host>\[[\da-f:]+\]|[\w-]+(?:\.[\w-]+)+|localhost|[\w-]+(?=:\d))(?P<port>:\d+)?(/\S*)?",
    re.IGNORECASE,
)
_WRAPPERS = ("mcpServers", "mcp_servers", "servers", "mcp", "mcp.servers")


def plain_key(name: object) -> str:
    """`API-Url` and `api url` both mean `api_url`."""
    return re.sub("[- ]", "_", str(name).strip().lower())


def or_none(reader: Callable[[str, Any], Any], value: Any) -> Any:
    """For a look ahead: a bad value is reported where it is read for use."""
    try:
        return reader("", value)
    except SettingsError:
        return None


def as_text(key: str, value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise SettingsError(key, "must be text")
    return str(value).strip()


def as_secret(key: str, value: Any) -> str:
    text = as_text(key, value)
    if not (text.isascii() and text.isprintable()):
        raise SettingsError(key, "may hold only printable ASCII characters, on one line")
    return text


def as_bool(key: str, value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in _YES | _NO:
        raise SettingsError(key, f"{value!r:.60} is not true or false")
    return word in _YES


def as_number(key: str, value: Any) -> float:
    # A comma before one or two digits is a decimal comma; "1,000" could be either, so it fails.
    text = re.sub(r"^(-?\d+),(\d\d?)$", r"\1.\2", str(value).strip())
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise SettingsError(key, f"{value!r:.60} is not a number")
    return number


def as_list(key: str, value: Any) -> list[str]:
    items = as_items(key, value)
    if not all(isinstance(item, str) for item in items):
        raise SettingsError(key, "must be a list of texts, or one text with commas between them")
    return [item.strip() for item in items if item.strip()]


def as_items(key: str, value: Any) -> list[Any]:
    value = from_json_text(key, value)
    if isinstance(value, str):
        return [part.strip() for part in re.split(r"[,\n]", value) if part.strip()]
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def as_block(key: str, value: Any) -> dict[str, Any]:
    if not isinstance(block := from_json_text(key, value) or {}, Mapping):
        raise SettingsError(key, "must be an object of that plugin's settings")
    return dict(block)


def as_switches(key: str, value: Any) -> dict[str, bool] | list[str]:
    """Plugin ids, each with true or false; or a list of them."""
    value = from_json_text(key, value)
    if isinstance(value, Mapping):
        return {toolbox_id(name): as_bool(key, on) for name, on in value.items()}
    return list(map(toolbox_id, as_list(key, value)))


def toolbox_id(name: str) -> str:
    """A built-in one may be spelled as a key may, or switching it off would do nothing."""
    usual = plain_key(name).replace("_", "-")
    if usual in TOOLBOXES:
        return usual
    return name.strip().lower() if usual.startswith("ovos-") and "-" in name else name.strip()


def as_url(key: str, value: Any) -> str:
    """The value is left out of the error, since an address may hold a password."""
    if isinstance(value, str) and not value.strip():
        return ""
    try:
        address = _with_scheme(value.strip())
        parts = urlsplit(address)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return address
    except (AttributeError, ValueError):
        pass
    raise SettingsError(
        key, "must be an address that starts with http:// or https://, with no port above 65535"
    )


def _with_scheme(text: str) -> str:
    """Only a host on the home's own network is taken to want a key unencrypted."""
    if not (bare := _BARE_ADDRESS.fullmatch(text)):
        return text
    near = is_named_near(bare["host"].lower().strip("[]"))
    return f"{'http' if near and bare['port'] != ':443' else 'https'}://{text}"


def as_pairs(key: str, value: Any) -> dict[str, str]:
    """Also from text such as `default: Kitchen, attic-pi: Study`."""
    value = from_json_text(key, value) or {}
    if isinstance(value, str):
        value = dict(item.replace("=", ":").rpartition(":")[::2] for item in as_list(key, value))
    if isinstance(value, Mapping) and all(isinstance(one, str) for one in value.values()):
        pairs = {str(name).strip(): one.strip() for name, one in value.items()}
        if all(pairs) and all(pairs.values()):
            return pairs
    raise SettingsError(key, 'must be an object of id to name, such as {"default": "Kitchen"}')


def as_servers(key: str, value: Any) -> dict[str, Any]:
    """MCP servers by name, also from pasted text or from another client's whole file.

    Reading the result again changes nothing, so no `command` can hide from a check of it.
    """
    value = _pasted(key, value)
    if value in (None, "", []):
        return {}
    if not isinstance(value, Mapping):
        raise SettingsError(
            key, "must be an object of name to {command, args, env} or {url, headers}"
        )
    servers: dict[str, Any] = {}
    wrapped: dict[str, Any] = {}
    is_file = False
    # In a whole file, an address such as its `$schema` is no server, and must not be called.
    whole = any(_is_group(value.get(name)) for name in _WRAPPERS)
    for name, given in value.items():
        block = or_none(_pasted, given) or given
        if isinstance(block, str) and not whole and (address := or_none(as_url, block)):
            block = {"url": address}
        is_group = _is_group(block)
        if is_group and name in _WRAPPERS:
            wrapped, is_file = wrapped | as_servers(key, block), True
        elif is_group and isinstance(given, str) and (inner := as_servers(key, block)):
            # The page adds text only under a name, though what is pasted brings its own.
            wrapped |= inner if any(map(_is_server, inner.values())) else {name: block}
        else:
            servers[name] = block
    return {name: one for name, one in servers.items() if _is_server(one) or not is_file} | wrapped


def _pasted(key: str, value: Any) -> Any:
    if isinstance(value, str) and value.strip().startswith('"'):
        value = "{" + value.strip().rstrip(",") + "}"
    return from_json_text(key, value)


def from_json_text(key: str, value: Any) -> Any:
    """The web page can only hold a list or an object as text."""
    if not isinstance(value, str):
        return value
    if not value.strip().startswith(("{", "[")):
        return value.strip()
    try:
        return json.loads(value)
    except (ValueError, RecursionError) as error:
        raise SettingsError(key, f"is not valid JSON: {error}") from None


def _is_group(block: Any) -> bool:
    return isinstance(block, Mapping) and not _is_server(block)


def _is_server(block: Any) -> bool:
    fields = ("command", "url", "serverUrl", "httpUrl")
    return isinstance(block, Mapping) and any(
        isinstance(block.get(field), str | list) for field in fields
    )
