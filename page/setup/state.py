"""How what was saved is doing. The forms keep this up to date, which is cheaper than themselves."""

from flask import Blueprint, render_template

from ovos_skill_agent.page.context import desk
from ovos_skill_agent.plugins.status import Status
from ovos_skill_agent.settings.toolboxes import HOME

routes = Blueprint("state", __name__)


@routes.get("/setup/state")
def show() -> str:
    status = desk.agents.current_status()
    return render_template("setup/state.html", status=status, link=home_link(status))


def home_link(status: Status) -> str:
    """One of "connected", "connecting", "broken", "off" and "unset"."""
    settings = desk.settings
    if status.home:
        return "connected"
    if any(one.row.startswith("home_") or HOME in one.key for one in status.problems):
        return "broken"
    if HOME in settings.toolbox_ids() and settings.toolbox_config(HOME).get("home_url"):
        return "connecting"
    return "off" if settings.home_url else "unset"
