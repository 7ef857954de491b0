"""The page with no OVOS around it, and a visitor who fills in its forms by their labels."""

import json
from contextlib import ExitStack, closing
from functools import partial
from urllib.parse import urlsplit

from bs4 import BeautifulSoup
from ovos_utils.fakebus import FakeBus
from werkzeug.datastructures import MultiDict

from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.page.app import make_app
from ovos_skill_agent.page.desk import Desk
from ovos_skill_agent.places import settings_file
from ovos_skill_agent.settings.file import read_settings_file
from ovos_skill_agent.voice.agents import Agents
from ovos_skill_agent.voice.journal import Journal
from ovos_skill_agent.voice.settings_keeper import SettingsKeeper
from support.real import eventually

QUIET = {"brain": "none", "toolboxes": [], "bus_toolboxes": [], "page_host": "127.0.0.1"}


class Site(ExitStack):
    """Its keeper does not poll, so a test decides when an edit of the file is noticed."""

    def __init__(self, **settings):
        super().__init__()
        self.file = settings_file()
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.file.write_text(json.dumps(QUIET | settings))
        self.agents = self.enter_context(closing(Agents(FakeBus())))
        apply = partial(self.agents.apply, usual_asker=Asker())
        self.keeper = SettingsKeeper(self.file, apply, self.agents.status, writes_notes=False)
        self.keeper.check(at_once=True)
        self.desk = Desk(self.agents, self.keeper, Journal(), Asker)
        self.callback(self.desk.close)
        self._app = None

    @property
    def saved(self):
        return read_settings_file(self.file)

    def edit(self, **values):
        self.file.write_text(json.dumps(self.saved | values))
        self.keeper.check()

    def stranger(self):
        if self._app is None:
            self.desk.pairings.invite()  # nothing is served before one
            self._app = make_app(self.desk)
        return Visitor(self._app.test_client())

    def owner(self):
        return self.stranger().go(f"/pair/{self.desk.pairings.invite().token}")


class Visitor:
    def __init__(self, client):
        self.client = client

    def go(self, path, **options):
        return self._arrive(self.client.get(path, follow_redirects=True, **options))

    def wait_for(self, words):
        eventually(lambda: words in self.go(self.url).text)
        return self

    def field(self, label, within=None):
        found = [one for one in (within or self.page)("label") if one.text.strip() == label]
        return self.page.find(id=found[-1]["for"]) if found[-1].get("for") else found[-1].input

    def beside(self, label):
        """The mistake or the note at the last field of that name."""
        row = self.field(label).find_parent(class_="row")
        return " ".join(one.text for one in row.select(".error, .note")).strip()

    def options(self, label):
        return [one["value"] for one in self.field(label)("option")]

    def press(self, name, fill=None, *, at=0, do=None, **options):
        """Sends the form of the button. True and False tick and clear a box."""
        button = [one for one in self.page("button") if one.text.strip() == name][at]
        form = button.find_parent("form")
        fields = MultiDict(filter(None, map(_entry, form.select("input, select, textarea"))))
        for label, value in (fill or {}).items():
            field = self.field(label, form)
            fields.poplist(field["name"])
            if value is not False:
                fields[field["name"]] = field["value"] if value is True else value
        if button.get("name"):
            fields[button["name"]] = do or button["value"]
        if form.get("method") != "post":
            return self.go(form["action"], query_string=fields)
        answer = self.client.post(form["action"], data=fields, follow_redirects=True, **options)
        return self._arrive(answer)

    def _arrive(self, answer):
        self.answer, self.status, self.url = answer, answer.status_code, answer.request.url
        self.path, self.page = urlsplit(self.url).path, BeautifulSoup(answer.text, "html.parser")
        self.text = " ".join((self.page.main or self.page).get_text(" ").split())
        return self


def _entry(field):
    if field.name == "select":
        chosen = field.find("option", selected=True) or field.option
        return field["name"], chosen["value"]
    if field.get("type") in ("checkbox", "radio") and not field.has_attr("checked"):
        return None
    return field["name"], field.text if field.name == "textarea" else field.get("value", "")
