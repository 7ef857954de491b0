"""Switch toolboxes on and off."""

from flask import Blueprint
from flask.typing import ResponseReturnValue

from ovos_skill_agent.page.context import desk
from ovos_skill_agent.page.installing import is_installed
from ovos_skill_agent.page.setup.labels import toolbox_label
from ovos_skill_agent.page.setup.plugins import installed_plugins
from ovos_skill_agent.page.setup.rows import FormRow
from ovos_skill_agent.page.setup.sheet import Sheet, Snapshot, shown
from ovos_skill_agent.settings.toolboxes import DEFAULT_TOOLBOXES, HOME, TOOLBOXES, WEB

routes = Blueprint("toolboxes", __name__)


@routes.route("/setup/toolboxes", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    file = Snapshot()
    names = [*TOOLBOXES, *installed_plugins("opm.agents.toolbox"), *file.raw["toolboxes"]]
    sheet = Sheet("toolboxes", file, map(_row, dict.fromkeys(names)))
    if sheet.action:
        sheet.checked()
    needs_web = WEB in desk.settings.toolbox_ids() and not desk.settings.searxng_url
    return sheet.save() or shown(
        "toolboxes", sheet, lacks_web=needs_web and not is_installed("web")
    )


def _row(name: str) -> FormRow:
    label, line = toolbox_label(name)
    is_usual = name in (*DEFAULT_TOOLBOXES, HOME)
    return FormRow(("toolboxes", name), label, "switch", line, default=is_usual)
