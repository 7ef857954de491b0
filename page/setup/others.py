"""Every key that has no form of its own, made from the settings model."""

from contextlib import suppress
from pathlib import Path

from flask import Blueprint, get_flashed_messages, render_template
from flask.typing import ResponseReturnValue

from ovos_skill_agent.page.addresses import EVERYWHERE, Spot, why_not
from ovos_skill_agent.page.context import desk
from ovos_skill_agent.page.setup.labels import OWN_FORMS
from ovos_skill_agent.page.setup.plugins import installed_plugins
from ovos_skill_agent.page.setup.rows import FormRow, Widget
from ovos_skill_agent.page.setup.sheet import Sheet, Snapshot, shown
from ovos_skill_agent.settings import Settings
from ovos_skill_agent.settings.help import choices, meaning, sections
from ovos_skill_agent.settings.secret_text import SECRET_NAME

routes = Blueprint("others", __name__)

_PLUGINS = {"context_plugin": "opm.agents.memory", "summarizer": "opm.agents.summarizer"}
_WIDGETS: dict[type, Widget] = {bool: "switch", int: "number", float: "number", list: "lines"}
_ALSO_HERE = ("brain", "model", "local_model")
"""The brain's form offers only the usual values of these."""


@routes.route("/setup/all", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    groups = {
        title: [key for key in keys if key not in OWN_FORMS or key in _ALSO_HERE]
        for title, keys in sections().items()
    }
    sheet = Sheet("all", Snapshot(), (_row(key) for keys in groups.values() for key in keys))
    before = desk.settings
    if sheet.action:
        settings = sheet.checked()
        _check_paths(sheet, settings)
        _check_spot(sheet, settings, before)
    if not (onward := sheet.save()):
        return shown("others", sheet, groups={name: keys for name, keys in groups.items() if keys})
    if (settings.page_host, settings.page_port) == (before.page_host, before.page_port):
        return onward
    get_flashed_messages()  # no redirect, since the page is about to leave this address
    address = Spot(settings.page_host or EVERYWHERE, settings.page_port).address
    link = f"http://{address}/" if settings.page_port else ""
    text = "The page moves to:" if link else "The page is now off. Set page_port to bring it back."
    return render_template("notice.html", title="Saved", text=text, link=link)


def _row(key: str) -> FormRow:
    widget = _WIDGETS.get(type(Settings.model_fields[key].default), "text")
    options = [(one, one) for one in choices(key)] if widget == "text" else []
    if key in _PLUGINS:
        options = [("", "None"), *((one, one) for one in installed_plugins(_PLUGINS[key]))]
    if key == "brain":
        options += [(one, one) for one in installed_plugins("opm.agents.chat", "opm.solver.chat")]
    if options:
        widget = "select"
    elif SECRET_NAME.search(key) or key == "system_prompt":
        widget = "area" if key == "system_prompt" else "secret"
    help = meaning(key) + (" One a line." if widget == "lines" else "")
    return FormRow.of_key(key, widget, help, options=options)


def _check_paths(sheet: Sheet, settings: Settings) -> None:
    for key in sheet.typed.keys() & {"skill_md_paths", "agents_md_paths"}:
        for path in getattr(settings, key):
            with suppress(OSError, RuntimeError, ValueError):
                if path == "auto" or Path(path).expanduser().exists():
                    continue
            sheet.refuse(key, f"There is no file or folder “{path:.100}” on the device")


def _check_spot(sheet: Sheet, settings: Settings, before: Settings) -> None:
    """A page that cannot listen would lock its owner out."""
    if sheet.action != "save" or sheet.has_errors or not settings.page_port:
        return
    host = settings.page_host or EVERYWHERE
    trials = {"page_host": Spot(host, 0), "page_port": Spot(host, settings.page_port)}
    for key, spot in trials.items():
        try:
            if key in sheet.typed and getattr(settings, key) != getattr(before, key):
                spot.listen().close()
        except (OSError, TypeError) as error:
            sheet.refuse(key, f"The page cannot listen there: {why_not(error)}")
            return
