"""Memories: search, correct, delete and export them."""

from typing import Any

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.page.context import PAGE_SIZE, Paging, desk
from ovos_skill_agent.toolboxes.memory.store import TEXT_CHARS

routes = Blueprint("memories", __name__, url_prefix="/memories")

_NUMBER = f"<int(max={2**63 - 1}):number>"


@routes.get("")
def show(**context: Any) -> str:
    query, lang, asked = request.args.get("q", "")[:TEXT_CHARS], desk.asker().lang, Paging.asked()
    total, found = desk.memories.find(query, lang, asked.skip, PAGE_SIZE)
    if (paging := asked.among(total)).number != asked.number:
        _, found = desk.memories.find(query, lang, paging.skip, PAGE_SIZE)
    context.setdefault("editing", request.args.get("edit", type=int))
    return render_template(
        "memories.html",
        found=found,
        paging=paging,
        query=query,
        here=_place(),
        longest=TEXT_CHARS,
        **context,
    )


@routes.post(f"/{_NUMBER}/correct")
def correct(number: int) -> ResponseReturnValue:
    text = request.form.get("text", "")
    try:
        desk.memories.correct(number, text)
    except ToolError as error:
        return show(editing=number, typed=text, error=str(error)), 422
    flash("The memory is corrected. Its old words are kept as an earlier version.")
    return redirect(url_for(".show", q=request.args.get("q")), 303)  # it is now the newest


@routes.post(f"/{_NUMBER}/delete")
def delete(number: int) -> ResponseReturnValue:
    desk.memories.erase(number)
    flash("The memory is deleted.", url_for(".restore", number=number, **_place()))
    return redirect(url_for(".show", **_place()), 303)


@routes.post(f"/{_NUMBER}/restore")
def restore(number: int) -> ResponseReturnValue:
    desk.memories.restore(number)
    flash("The memory is back.")
    return redirect(url_for(".show", **_place()), 303)


@routes.get("/export")
def export() -> Response:
    return Response(
        desk.memories.export(),
        mimetype="application/json",
        headers={"Content-Disposition": 'attachment; filename="memories.json"'},
    )


def _place() -> dict[str, Any]:
    return {name: request.args[name] for name in ("q", "page") if request.args.get(name)}
