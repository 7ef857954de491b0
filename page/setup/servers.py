"""Add, change and remove MCP servers."""

import shlex
from collections.abc import Mapping
from typing import Any

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.page.installing import is_installed
from ovos_skill_agent.page.setup.rows import FormRow, mark
from ovos_skill_agent.page.setup.sheet import Sheet, Snapshot, shown
from ovos_skill_agent.settings.mycroft_conf import system_access_allowed
from ovos_skill_agent.settings.system_access import NEEDS_ACCESS
from ovos_skill_agent.settings.values import as_servers
from ovos_skill_agent.toolboxes.mcp.config import parse_server

routes = Blueprint("servers", __name__)

KEY = "mcp_servers"
_ADDRESSES = ("url", "serverUrl", "httpUrl")
_TOKEN_HELP = "If the server needs one. It is sent as a bearer token."


@routes.route("/setup/mcp", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    file = Snapshot()
    servers = file.raw[KEY]
    sheets = {
        name: Sheet(f"mcp-{mark(name)}", file, _rows(name, servers[name])) for name in servers
    }
    new, pasted = Sheet("new", file, _new_rows()), Sheet("pasted", file, _pasted_rows())
    everything = [*sheets.values(), new, pasted]
    if not (sent := next((one for one in everything if one.action), None)):
        if request.method == "POST":
            abort(409, "That server was removed elsewhere meanwhile. Open MCP servers again.")
    elif sent is new:
        _add_typed(new)
    elif sent is pasted:
        _add_pasted(pasted)
    else:
        _change(sent, next(name for name in sheets if sheets[name] is sent))
    removed = sent and sent.action == "remove"
    if sent and (onward := sent.save("The server is removed." if removed else "Saved.")):
        return onward
    return shown("servers", *everything, names=list(sheets), lacks_mcp=not is_installed("mcp"))


def _rows(name: str, block: Any) -> list[FormRow]:
    """A program's arguments and variables may be secrets under any name, so none is shown."""
    address = next((key for key in _ADDRESSES if isinstance(block, Mapping) and key in block), "")
    if not address:
        return []
    headers = block.get("headers") if isinstance(block.get("headers"), Mapping) else {}
    header = next((one for one in headers if one.lower() == "authorization"), "Authorization")
    place = FormRow((KEY, name, address), "Address", "address")
    path = KEY, name, "headers", header
    return [
        place,
        FormRow(path, "Token", "secret", _TOKEN_HELP, goes_with=place.name, convert=_bearer),
    ]


def _new_rows() -> list[FormRow]:
    program = "In the place of an address. It needs system access, which only mycroft.conf gives."
    return [
        FormRow(("name",), "Name", example="garden", is_loose=True),
        FormRow(("url",), "Address", "address", example="http://nas.local:8000/mcp", is_loose=True),
        FormRow(("token",), "Token", "secret", _TOKEN_HELP, is_loose=True),
        FormRow(("command",), "Command", help=program, is_loose=True),
    ]


def _pasted_rows() -> list[FormRow]:
    example = '{"mcpServers": {"garden": {"url": "http://nas.local:8000/mcp"}}}'
    return [FormRow(("block",), "JSON of another client", "area", example=example, is_loose=True)]


def _bearer(token: str) -> str | None:
    return token if " " in token else f"Bearer {token}" if token else None


def _change(sheet: Sheet, name: str) -> None:
    if sheet.action == "remove":
        del sheet.raw[KEY][name]
        return
    try:
        parse_server(name, sheet.raw[KEY][name])
    except SettingsError as error:
        names = list(sheet.rows) or [error.key]
        sheet.refuse(names[-1] if error.key.endswith("headers") else names[0], error.problem)


def _add_typed(sheet: Sheet) -> None:
    name, url, token, command = (sheet.typed.get(key, "") for key in sheet.rows)
    block: dict[str, Any] = {"url": url} if url else {}
    if token:
        block["headers"] = {"Authorization": _bearer(token)}
    try:
        if words := shlex.split(command):
            block |= {"command": words[0], "args": words[1:]}
    except ValueError:
        sheet.refuse("command", "has a quote that is never closed")
    if sheet.action != "check":
        if not name:
            sheet.refuse("name", "Give the server a name")
        if not url and not command:
            sheet.refuse("url", "Enter the server's address")
    if url or command:
        rows = {"name": "name", "command": "command", "headers": "token"}
        for field, problem in _added(sheet, {name or "new": block}):
            sheet.refuse(rows.get(field, "url"), problem)


def _add_pasted(sheet: Sheet) -> None:
    row = sheet.rows["block"]
    text, row.shown = row.value, ""  # it may hold a secret
    try:
        if not (servers := as_servers(KEY, text)) and sheet.action != "check":
            raise SettingsError(KEY, "has no server")
    except SettingsError as error:
        sheet.refuse("block", error.problem)
        return
    for field, problem in _added(sheet, servers):
        sheet.refuse("block", problem if field == "name" else f"{field}: {problem}")


def _added(sheet: Sheet, servers: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The mistakes, each with the field of the server's block that has it."""
    mistakes = []
    for name, block in servers.items():
        if name in sheet.raw[KEY]:
            mistakes.append(("name", f"There is a server named “{name:.60}” already"))
        elif isinstance(block, Mapping) and "command" in block and not system_access_allowed():
            mistakes.append(("command", f"A command {NEEDS_ACCESS.partition(', and')[0]}"))
        try:
            parse_server(name, block)
        except SettingsError as error:
            mistakes.append((error.key.rpartition(".")[2], error.problem))
    if not mistakes:
        sheet.raw[KEY] |= servers
        sheet.checked()
    return mistakes
