"""Talk: type a request, watch its answer, and say yes, no or stop."""

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from ovos_skill_agent.agent.limits import QUESTION_CHARS
from ovos_skill_agent.page.context import desk

routes = Blueprint("talk", __name__)


@routes.get("/talk")
def show() -> str:
    talk = desk.talks.of(g.browser.id)
    # In this order, so that the last look of a busy page has the whole answer.
    busy, question = talk.busy, talk.question
    if question:
        question.was_shown = True
    return render_template(
        "talk.html",
        busy=busy,
        question=question,
        records=list(talk.records),
        state=desk.agents.current.agent.state,
        longest=QUESTION_CHARS,
    )


@routes.post("/talk")
def act() -> ResponseReturnValue:
    talk, form = desk.talks.of(g.browser.id), request.form
    match form.get("do"):
        case "stop":
            talk.stop()
        case "yes" | "no" as reply:
            talk.reply(form.get("question", ""), reply == "yes")
        case _:
            talk.hear(form.get("text", "").strip(), desk.asker())
    return redirect(url_for(".show"), 303)
