"""History: the latest turns, spoken and typed."""

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from ovos_skill_agent.page.context import desk
from ovos_skill_agent.page.setup.labels import speaker_label
from ovos_skill_agent.voice.journal import KEPT_TURNS

routes = Blueprint("history", __name__)

_READERS = {
    "care": "A prepared reply",
    "dialogue": "Code, from the turn before",
    "code": "Code",
    "reply": "A fixed reply",
    "choice": "The model, from a list of choices",
    "model": "The model",
}


@routes.get("/history")
def show() -> str:
    return render_template(
        "history.html",
        records=desk.journal.latest(),
        readers=_READERS,
        speaker_label=speaker_label,
        kept=KEPT_TURNS,
    )


@routes.post("/history/clear")
def clear() -> ResponseReturnValue:
    desk.journal.clear()
    desk.talks.tidy(idle_seconds=0)
    flash("The history is cleared.")
    return redirect(url_for(".show"), 303)
