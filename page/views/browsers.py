"""The paired browsers, and the ways to allow and to remove one."""

from flask import Blueprint, abort, flash, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from ovos_skill_agent.page.context import desk

routes = Blueprint("browsers", __name__, url_prefix="/setup/browsers")


@routes.get("")
def show() -> str:
    return render_template("setup/browsers.html", browsers=desk.pairings.read().browsers)


@routes.post("")
def change() -> ResponseReturnValue:
    browser_id, is_allowed = request.form.get("browser", ""), request.form.get("do") == "allow"
    try:
        (desk.pairings.allow if is_allowed else desk.pairings.remove)(browser_id)
    except OSError as error:
        abort(507, f"The device cannot save that: {error.strerror}. Nothing is changed.")
    if is_allowed:
        flash("That browser can now change the set-up.")
        return redirect(url_for(".show"), 303)
    desk.talks.end(browser_id)
    if browser_id == g.browser.id:
        # No redirect, since the page stops listening once it has no browser.
        g.browser = None
        session.clear()
        text = "To get in again, ask the agent to open its page."
        return render_template("notice.html", title="This browser is removed", text=text)
    flash("The browser is removed.")
    return redirect(url_for(".show"), 303)
