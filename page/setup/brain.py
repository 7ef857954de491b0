"""Choose the local model or a server, pick a model, and test it."""

from flask import Blueprint, redirect, url_for
from flask.typing import ResponseReturnValue

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.brains.local.defaults import LARGER, SMALLER, default_model
from ovos_skill_agent.brains.local.files import find_model
from ovos_skill_agent.page.context import desk
from ovos_skill_agent.page.installing import is_installed
from ovos_skill_agent.page.setup.extras import install
from ovos_skill_agent.page.setup.rows import FormRow
from ovos_skill_agent.page.setup.sheet import Sheet, Snapshot, shown
from ovos_skill_agent.plugins.trying import list_models, try_brain
from ovos_skill_agent.settings import Settings, parse_settings, values

routes = Blueprint("brain", __name__)

_OWN = {"openai": "A server, such as Ollama or OpenAI", "local": "The local model, on this device"}


@routes.route("/setup", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    file = Snapshot()
    sheet = Sheet("brain", file, _rows(parse_settings(file.raw)[0]))
    if sheet.action:
        _check(sheet, settings := sheet.checked())
        if settings.brain == "local" and not is_installed("local") and not sheet.has_errors:
            if sheet.action == "save":
                install("local", sheet.changes)
                return redirect(url_for("overview.show"), 303)
            sheet.verdict = "It can be tested once it is installed. Save to install it."
        elif sheet.action in ("list", "test") and not sheet.has_errors:
            _try(sheet, settings)
    if onward := sheet.save():
        return onward
    _offer_models(sheet)
    return shown("brain", sheet, has_local=is_installed("local"), installer=desk.installer)


def _rows(settings: Settings) -> list[FormRow]:
    kind = settings.brain
    if kind in ("auto", "none"):  # whoever has no brain comes here for one
        runs_locally = any(one.kind == "local" for one in desk.agents.current_status().brains[:1])
        kind = "local" if kind == "auto" and runs_locally and not settings.api_url else "openai"
    kinds = _OWN | {kind: _OWN.get(kind, f"The plugin {kind}")}
    sizes = {
        "": f"What suits this device ({default_model().name.partition('/')[2]})",
        LARGER.name: "SmolLM3-3B: better, for 6 GB of memory or more",
        SMALLER.name: "SmolLM2-1.7B: smaller and quicker",
    }
    return [
        FormRow.of_key("brain", "radio", "", options=list(kinds.items()), shown=kind),
        FormRow.of_key(
            "api_url",
            "address",
            "Ollama on this device is at `127.0.0.1:11434`.",
            example="http://192.168.1.5:11434/v1",
            shown=settings.api_url or None,
        ),
        FormRow.of_key("api_key", "secret", "If the server needs one.", goes_with="api_url"),
        FormRow.of_key("model", "text", "Leave it empty for the first that the server lists."),
        FormRow.of_key("local_model", "select", "", options=list(sizes.items())),
    ]


def _check(sheet: Sheet, settings: Settings) -> None:
    if settings.brain == "openai" and not settings.api_url and sheet.action != "check":
        sheet.refuse("api_url", "Enter the server's address")
    if (kind := sheet.typed.get("brain")) and kind not in dict(sheet.rows["brain"].options):
        sheet.refuse("brain", "Choose one of these")
    try:
        if "local_model" in sheet.typed:
            find_model(settings.local_model)
    except SettingsError as error:
        sheet.refuse("local_model", error.problem)


def _try(sheet: Sheet, settings: Settings) -> None:
    trial = (list_models if sheet.action == "list" else try_brain)(sheet.raw)
    desk.models = settings.api_url, trial.models
    sheet.mention(trial.problems)
    for one in trial.problems:
        if one.key not in sheet.rows:
            sheet.error = f"{one.text}. {one.cure}"
    if trial.problems:
        sheet.failure = "The test failed." if sheet.action == "test" else "No models were listed."
    elif sheet.action == "test":
        sheet.verdict = f"It works. {trial.verdict}"
    else:
        sheet.verdict = f"Models that the server lists: {len(trial.models)}."


def _offer_models(sheet: Sheet) -> None:
    address = values.or_none(values.as_url, sheet.rows["api_url"].value)
    listed = desk.models[1] if desk.models[0] == address else ()
    if not listed and address == desk.settings.api_url:
        brains = desk.agents.current.health.brains
        listed = next((one.watch.listed for one in brains if one.key == "brain"), ())
    if listed:
        row = sheet.rows["model"]
        row.widget, row.help = "select", ""
        row.options = [("", "The first that it lists"), *((one, one) for one in sorted(listed))]
