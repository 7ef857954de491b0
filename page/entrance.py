"""Let in only paired browsers, and only for requests that the page itself has made."""

import re

from flask import Blueprint, abort, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from ovos_skill_agent.page.addresses import is_own_name
from ovos_skill_agent.page.context import desk
from ovos_skill_agent.page.pairing import CutOff

routes = Blueprint("entrance", __name__)

_OPEN_TO_ALL = ("static", "entrance.by_code", "entrance.by_link")
_BROWSERS = {"Edg": "Edge", "Firefox": "", "FxiOS": "Firefox", "CriOS": "Chrome", "Chrome": ""}
_SYSTEMS = {"Android": "", "iPhone": "", "iPad": "", "Windows": "", "Mac": "a Mac", "Linux": ""}
_ASK_AGAIN = "Ask the agent to open its page again"


def guard() -> ResponseReturnValue | None:
    name = re.sub(r":\d+$", "", request.host).strip("[]")
    if not is_own_name(name, desk.hosts):
        return "Open this page by the device's own address.", 421, {"Content-Type": "text/plain"}
    if request.method not in ("GET", "HEAD") and not _is_from_here():
        abort(403, "Another site sent this request, so it was refused.")
    if request.endpoint == "static":
        return None
    g.browser = desk.pairings.browser(session.get("browser", ""))
    if g.browser and g.browser.is_waiting and request.path.startswith("/setup"):
        return render_template("setup/waiting.html"), 403
    if g.browser or request.endpoint in _OPEN_TO_ALL:
        return None
    if request.method != "GET":
        abort(403, "This browser is not paired.")
    return redirect(url_for("entrance.by_code"))


@routes.route("/pair", methods=["GET", "POST"])
def by_code() -> ResponseReturnValue:
    if request.method != "POST":
        return redirect(url_for("overview.show")) if g.browser else render_template("pair.html")
    code = re.sub(r"[\s,.-]", "", request.form.get("code", ""))
    return _pair(code, f"That code is wrong, used or too old. Check it, or {_ASK_AGAIN.lower()}.")


@routes.get("/pair/<token>")
def by_link(token: str) -> ResponseReturnValue:
    if request.method == "HEAD":  # a look at the link must not use it up
        return ""
    return _pair(token, f"That link is wrong, used or too old. {_ASK_AGAIN}.")


def _pair(key: str, refusal: str) -> ResponseReturnValue:
    try:
        token = desk.pairings.pair(key, _browser_name(), session.get("browser", ""))
    except CutOff:
        error = f"There were too many wrong tries. {_ASK_AGAIN}, for a new code."
        return render_template("pair.html", error=error), 429
    except OSError as error:
        abort(507, f"The device cannot save this browser: {error.strerror}.")
    if token is None:
        return render_template("pair.html", error=refusal), 403
    if token != session.get("browser"):
        session.clear()
        session["browser"], session.permanent = token, True
    return redirect(url_for("overview.show"), 303)


def _is_from_here() -> bool:
    """Beside the token in each form. A site on another port of this device gets our cookie."""
    own = f"{request.scheme}://{request.host}"
    site = request.headers.get("Sec-Fetch-Site", "same-origin")
    return request.headers.get("Origin", own) == own and site in ("same-origin", "none")


def _browser_name() -> str:
    def named(names: dict[str, str]) -> str:
        return next((name or sign for sign, name in names.items() if sign in agent), "")

    agent = request.user_agent.string
    browser, system = named(_BROWSERS | {"Safari": ""}) or "A browser", named(_SYSTEMS)
    return f"{browser}{f' on {system}' if system else ''}, from {request.remote_addr}"
