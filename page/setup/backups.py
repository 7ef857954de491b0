"""Add, change, test and remove the brains that are tried when the first one fails."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from ovos_skill_agent.page.installing import is_installed
from ovos_skill_agent.page.setup.rows import FormRow, mark
from ovos_skill_agent.page.setup.sheet import Sheet, Snapshot, shown
from ovos_skill_agent.plugins.trying import try_brain
from ovos_skill_agent.settings.brain_names import with_address
from ovos_skill_agent.settings.problems import BACKUPS

routes = Blueprint("backups", __name__)


@routes.route("/setup/backups", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    file = Snapshot()
    # So that an address has its row, also where it was given as the brain's name.
    saved = file.raw[BACKUPS] = [with_address(one) for one in file.raw[BACKUPS]]
    # A form is named for what it shows, so that it cannot change a backup that has moved up.
    names = [f"backup-{at}-{mark(repr(one))}" for at, one in enumerate(saved)]
    sheets = [Sheet(name, file, _rows(at)) for at, name in enumerate([*names, "new"])]
    if request.method == "POST" and not any(sheet.action for sheet in sheets):
        abort(409, "That backup was changed elsewhere meanwhile. Open Backups again.")
    for at, sheet in enumerate(sheets):
        if sheet.action == "remove" and at < len(saved):
            sheet.raw[BACKUPS] = [*saved[:at], *saved[at + 1 :]]
        elif sheet.action:
            _check(sheet, f"{BACKUPS}.{at}.", next(iter(sheet.raw[BACKUPS][at:]), {}))
        if onward := sheet.save("The backup is removed." if sheet.action == "remove" else "Saved."):
            return onward
    return shown("backups", *sheets)


def _rows(at: int) -> list[FormRow]:
    kinds = [("auto", "A server"), *[("local", "The local model")] * is_installed("local")]
    return [
        FormRow((BACKUPS, at, "brain"), "Kind", "select", options=kinds, default="auto"),
        FormRow((BACKUPS, at, "api_url"), "Server address", "address"),
        FormRow((BACKUPS, at, "api_key"), "API key", "secret", "No other brain's key is used."),
        FormRow((BACKUPS, at, "model"), "Model", help="If empty, the first that the server lists."),
    ]


def _check(sheet: Sheet, prefix: str, backup: Any) -> None:
    sheet.checked()
    if not isinstance(backup, Mapping):
        return
    if backup.get("brain", "auto") in ("auto", "openai") and not backup.get("api_url"):
        if sheet.action != "check":
            sheet.refuse(f"{prefix}api_url", "Enter the server's address")
    elif sheet.action == "test" and not sheet.has_errors:
        trial = try_brain(backup)
        sheet.mention(trial.problems, prefix)
        if trial.problems:
            others = (one.text for one in trial.problems if prefix + one.key not in sheet.rows)
            sheet.failure = " ".join(["The test failed.", *others])
        else:
            sheet.verdict = f"It works. {trial.verdict}"
