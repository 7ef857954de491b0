"""The paired browsers, and the way to remove one."""

from flask import Blueprint, abort, flash, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from ovos_skill_agent.page.context import desk

routes = Blueprint("browsers", __name__, url_prefix="/setup/browsers")


@routes.get("")
def show() -> str:
    return render_template("setup/browsers.html", browsers=desk.pairings.read().browsers)


@routes.post("")
def remove() -> ResponseReturnValue:
    browser_id = request.form.get("browser", "")
    try:
        desk.pairings.remove(browser_id)
    except OSError as error:
        abort(507, f"The device cannot save that: {error.strerror}. The browser is still paired.")
    desk.talks.end(browser_id)
    if browser_id == g.browser.id:
        # No redirect, since the page stops listening once it has no browser.
        g.browser = None
        session.clear()
        text = "To get in again, ask the agent to open its page."
        return render_template("notice.html", title="This browser is removed", text=text)
    flash("The browser is removed.")
    return redirect(url_for(".show"), 303)
