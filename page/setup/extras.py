"""Begin to install an extra, and take it into use once it is there."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from ovos_skill_agent.page.context import desk
from ovos_skill_agent.page.installing import EXTRAS
from ovos_skill_agent.settings.editing import change_settings, current_settings

routes = Blueprint("extras", __name__)


@routes.post("/setup/install")
def begin() -> ResponseReturnValue:
    if (extra := request.form.get("extra", "")) not in EXTRAS:
        abort(404, "There is no such extra.")
    install(extra, {})
    return redirect(url_for("overview.show"), 303)


def install(extra: str, changes: Mapping[str, Any]) -> None:
    """The `changes` are saved only then, so that a brain that works stays until it is replaced."""
    if desk.installer.running not in ("", extra):
        abort(409, "Something else is being installed. Try again when that is over.")
    keeper, agents, seen = desk.keeper, desk.agents, current_settings(desk.keeper.path)

    def take_into_use() -> None:
        if changes:
            change_settings(keeper.path, changes, seen)
        agents.is_outdated = True
        keeper.check()

    desk.installer.begin(extra, take_into_use)
