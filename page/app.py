"""The Flask application: its parts, and what every answer carries."""

import logging
from datetime import timedelta
from typing import Any

from flask import Flask, Response, render_template, request
from flask_wtf import CSRFProtect  # type: ignore[import-untyped]
from werkzeug.exceptions import HTTPException

from ovos_skill_agent.agent.errors import SettingsError, ToolError
from ovos_skill_agent.page import entrance, wording
from ovos_skill_agent.page.desk import Desk
from ovos_skill_agent.page.setup import (
    backups,
    brain,
    extras,
    house,
    others,
    servers,
    state,
    toolboxes,
)
from ovos_skill_agent.page.views import browsers, history, memories, overview, plans, talk

log = logging.getLogger(__name__)

_PARTS = (
    *(entrance, overview, talk, history, memories, plans, browsers),
    *(brain, house, toolboxes, servers, backups, others, extras, state),
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}


class PageApp(Flask):
    def log_exception(self, exc_info: Any) -> None:
        """Flask would log the path, which may be a link that pairs."""
        log.error("The page failed at %s", request.endpoint, exc_info=exc_info)


def make_app(desk: Desk) -> Flask:
    app = PageApp(__package__)
    app.extensions["desk"] = desk
    app.config.update(
        SECRET_KEY=desk.pairings.read().cookie_key,
        SESSION_COOKIE_NAME="ovos-agent",
        # Not Strict, which withholds it from the first visit after a scanned or clicked link.
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=400),
        WTF_CSRF_TIME_LIMIT=None,  # a tab may stay open for days
    )
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "finalize": wording.encoded}
    app.jinja_env.filters |= wording.FILTERS
    app.before_request(entrance.guard)
    CSRFProtect(app)
    for part in _PARTS:
        app.register_blueprint(part.routes)
    app.after_request(_with_headers)
    for kind in (HTTPException, SettingsError, ToolError):
        app.register_error_handler(kind, _explain)
    return app


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    return response


def _explain(error: Exception) -> tuple[str, int]:
    if isinstance(error, HTTPException):
        title, text, code = error.name, error.description, error.code or 500
    else:
        title, text, code = "That cannot be done now", wording.sentence(str(error)), 409
    return render_template("notice.html", title=title, text=text), code
