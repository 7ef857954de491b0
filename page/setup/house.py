"""Connect Home Assistant, see what it exposes, and give each speaker its room."""

from flask import Blueprint
from flask.typing import ResponseReturnValue

from ovos_skill_agent.agent.sessions import LOCAL_SESSION
from ovos_skill_agent.page.context import desk
from ovos_skill_agent.page.setup.labels import speaker_label
from ovos_skill_agent.page.setup.rows import FormRow
from ovos_skill_agent.page.setup.sheet import Sheet, Snapshot, shown
from ovos_skill_agent.page.setup.state import home_link
from ovos_skill_agent.plugins.speakers import heard
from ovos_skill_agent.plugins.trying import HomeTrial, try_home
from ovos_skill_agent.settings.toolboxes import HOME

routes = Blueprint("house", __name__)

_LINK_SECONDS = 6


@routes.route("/setup/home-assistant", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    file = Snapshot()
    link, rooms = Sheet("link", file, _link_rows()), Sheet("rooms", file, _room_rows(file))
    for sheet in (link, rooms):
        if sheet.action:
            sheet.checked()
        if onward := sheet.save():
            return onward
    home = HomeTrial()
    if link.action == "test" and not link.has_errors:
        home = try_home(link.raw)
        link.mention(home.problems)
        link.failure = "" if home.version else "The test failed."
        link.verdict = home.version and f"It works: Home Assistant {home.version} answers."
    elif "check" not in (link.action, rooms.action) and _is_linked():
        # Only while the agent's own link works, since a refused token can get this address banned.
        home = try_home(file.raw)
    for row in rooms.rows.values():
        row.options = [("", "No room"), *((area, area) for area in home.areas)]
    return shown("house", link, rooms, home=home, state=home_link(desk.agents.current_status()))


def _link_rows() -> list[FormRow]:
    how = (
        "In Home Assistant, as an administrator, open your profile, then Security, "
        "and create a long-lived access token."
    )
    return [
        FormRow.of_key("home_url", "address", "", example="http://homeassistant.local:8123"),
        FormRow.of_key("home_token", "secret", how, goes_with="home_url"),
    ]


def _room_rows(file: Snapshot) -> list[FormRow]:
    given = file.raw["rooms"]
    ids = [one.session if one.session in given else one.id for one in heard()]
    return [
        FormRow(
            ("rooms", name),
            f"Room of {speaker_label(name).lower() if name == LOCAL_SESSION else name}",
            "select",
            convert=lambda room: room or None,
        )
        for name in dict.fromkeys([*ids, *given])
    ]


def _is_linked() -> bool:
    """After a moment's wait for a link that is being made, as it is after each save."""
    if home_link(desk.agents.current_status()) == "connecting":
        with desk.agents.lease() as setup:
            for toolbox in setup.agent.toolboxes:
                if toolbox.id == HOME:
                    toolbox.warm(_LINK_SECONDS)
    return bool(desk.agents.current_status().home)
