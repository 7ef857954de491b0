"""Plans: what will run and when, and what failed."""

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from ovos_skill_agent.page.context import PAGE_SIZE, Paging, desk
from ovos_skill_agent.page.setup.labels import speaker_label
from ovos_skill_agent.places import data_dir
from ovos_skill_agent.settings.toolboxes import LATER
from ovos_skill_agent.toolboxes.later.overview import PlanOverview

routes = Blueprint("plans", __name__, url_prefix="/plans")


@routes.get("")
def show() -> str:
    overview, lang = PlanOverview(data_dir()), desk.asker().lang
    plans = overview.plans(lang)
    paging = Paging.asked().among(len(plans))
    return render_template(
        "plans.html",
        plans=plans[paging.skip :][:PAGE_SIZE],
        failures=overview.failures(lang)[:PAGE_SIZE],
        paging=paging,
        is_off=LATER not in desk.settings.toolbox_ids(),
        speaker_label=speaker_label,
    )


@routes.post("/<int:number>/cancel")
def cancel(number: int) -> ResponseReturnValue:
    cancelled = PlanOverview(data_dir()).cancel(number)
    flash("The plan is cancelled." if cancelled else "That plan has run, or is cancelled already.")
    return redirect(url_for(".show", page=Paging.asked().number), 303)
