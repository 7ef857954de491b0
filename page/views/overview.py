"""Home: what works, and each problem with the way to its cure."""

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from ovos_skill_agent.page.context import desk
from ovos_skill_agent.page.setup.labels import label_of, link_to, toolbox_label
from ovos_skill_agent.page.setup.state import home_link
from ovos_skill_agent.settings.toolboxes import HOME, MCP

routes = Blueprint("overview", __name__)


@routes.get("/")
def show() -> str:
    status, settings = desk.agents.current_status(), desk.settings
    idle = {HOME} if settings.mcp_servers else {HOME, MCP}
    return render_template(
        "home.html",
        status=status,
        problems=[(one, label_of(one.key), link_to(one.row)) for one in status.problems],
        tools=[toolbox_label(name)[0] for name in status.toolboxes if name not in idle],
        link=home_link(status),
        installer=desk.installer,
        waiting=[one for one in desk.pairings.read().browsers if one.is_waiting],
    )


@routes.post("/check")
def check() -> ResponseReturnValue:
    desk.agents.current_status(fresh=True)
    flash("Checked just now.")
    return redirect(url_for(".show"), 303)
