"""A form over settings.json. It saves only what was changed in it, so no other edit is lost."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any

from flask import abort, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.page.context import desk
from ovos_skill_agent.page.setup.rows import FormRow, mark
from ovos_skill_agent.page.wording import of_a_field, sentence
from ovos_skill_agent.settings import Settings, parse_settings, values
from ovos_skill_agent.settings.editing import change_settings, current_settings
from ovos_skill_agent.settings.model import backup_rows
from ovos_skill_agent.settings.mycroft_conf import system_access_allowed
from ovos_skill_agent.settings.problems import Problem
from ovos_skill_agent.settings.toolboxes import TOOLBOXES

_CHANGED_ELSEWHERE = "This was changed elsewhere since you opened the page"


def _switches(key: str, value: Any) -> dict[str, Any]:
    given = values.from_json_text(key, value)
    if isinstance(given, Mapping) or given is None:
        return dict(given or {})
    return dict.fromkeys(TOOLBOXES, False) | dict.fromkeys(values.as_switches(key, given), True)


_SHAPES = {
    "toolboxes": _switches,
    "rooms": values.as_pairs,
    "mcp_servers": values.as_servers,
    "backup_brains": backup_rows,
}
"""Each of these may be written in several ways, of which the forms know one."""


class Snapshot:
    """Settings.json, as one request finds it."""

    def __init__(self) -> None:
        try:
            self.on_disk = current_settings(desk.keeper.path)
        except SettingsError as error:
            cure = "If another program is saving it, try again in a moment"
            abort(409, f"{error.key} {error.problem}. {cure}.")
        self.raw, self.unreadable = dict(self.on_disk), {}
        for key, read in _SHAPES.items():
            try:
                self.raw[key] = read(key, self.on_disk.get(key))
            except SettingsError as error:
                self.raw[key], self.unreadable[key] = read(key, None), error


class Sheet:
    def __init__(self, name: str, file: Snapshot, rows: Iterable[FormRow]) -> None:
        self.name, self._file = name, file
        self.rows = {row.name: row for row in rows}
        self.raw = deepcopy(file.raw)
        """As it would be saved."""
        self.error = ""
        """A mistake that belongs to no row."""
        self.verdict = self.failure = ""
        """What a trial has found."""
        for row in self.rows.values():
            row.hold("" if row.is_loose else _at(self.raw, row.path))
        is_sent = request.method == "POST" and request.form.get("sheet") == name
        self.action = request.form.get("do", "save") if is_sent else ""
        """Empty unless this form was sent. "check" only looks for mistakes."""
        self.typed: dict[str, str] = {}
        """Of the rows that were changed."""
        if is_sent:
            self._take(request.form)

    @property
    def has_errors(self) -> bool:
        return bool(self.error) or any(row.error for row in self.rows.values())

    @property
    def changes(self) -> dict[str, Any]:
        return {key: value for key, value in self.raw.items() if value != self._file.raw.get(key)}

    def checked(self) -> Settings:
        """What would be in use. The mistakes that this form would add now stand beside its rows."""
        allowed = system_access_allowed()
        known = {str(error) for error in parse_settings(self._file.raw, allowed)[1]}
        settings, errors = parse_settings(self.raw, allowed)
        for error in errors:
            if str(error) not in known or error.key in self.typed:
                self.refuse(error.key, error.problem)
        for key in self.changes.keys() & self._file.unreadable.keys():
            self.error = f"{self._file.unreadable[key]}. Mend that in settings.json first"
        return settings

    def refuse(self, key: str, problem: str) -> None:
        label = "This" if key in self.rows else key
        text = of_a_field(problem, label)
        if row := self.rows.get(key):
            row.error = row.error or text
        else:
            self.error = self.error or text

    def mention(self, problems: Sequence[Problem], prefix: str = "") -> None:
        """Of a trial, or of the running agent. Those of other forms are left out."""
        for one in problems:
            if row := self.rows.get(prefix + one.key):
                row.note = row.note or f"{of_a_field(one.text)} {sentence(one.cure)}".strip()

    def save(self, message: str = "Saved.") -> ResponseReturnValue | None:
        """The way onward, if this form was sent to be saved, and now is."""
        if self.action not in ("save", "remove") or self.has_errors:
            return None
        try:
            if changes := self.changes:
                change_settings(desk.keeper.path, changes, self._file.on_disk)
        except SettingsError as error:
            self.refuse(error.key, error.problem)
            return None
        desk.keeper.check()
        flash(message)
        return redirect(request.path, 303)

    def _take(self, form: Mapping[str, str]) -> None:
        rows = self.rows.values()
        seen = {row.name: form.get(f"seen:{row.name}", row.seen) for row in rows}
        stale = {row.name for row in rows if seen[row.name] != row.seen}
        for row in rows:
            if self.action != "save":
                row.seen = seen[row.name]  # only a refused save tells of the other change
            if (text := _sent(row, form)) is None:
                continue
            if row.widget != "secret" and mark(text) == seen[row.name]:
                row.shown = text if row.name not in stale or self.action != "save" else None
                continue
            row.shown, self.typed[row.name] = text, text
            if row.name in stale and text != row.stored:
                now = "" if row.widget == "secret" else f", to “{row.stored:.100}”"
                row.error = f"{_CHANGED_ELSEWHERE}{now}. Save again to replace it"
            elif row.goes_with in stale and row.goes_with not in self.typed:
                self.rows[row.goes_with].error = f"{_CHANGED_ELSEWHERE}. Check it, and save again"
            if not row.is_loose:
                _put(self.raw, row.path, row.as_setting(text))


def _sent(row: FormRow, form: Mapping[str, str]) -> str | None:
    """None for a row that is to stay as it is."""
    text = form.get(row.name)
    if row.widget == "switch":  # a browser leaves out one that is off
        return "true" if text else "false" if f"seen:{row.name}" in form else None
    if row.widget == "secret":
        return (text or "").strip() or ("" if form.get(f"drop:{row.name}") else None)
    return None if text is None else text.replace("\r\n", "\n").strip()


def shown(template: str, *sheets: Sheet, **context: Any) -> ResponseReturnValue:
    """The page of these forms."""
    status = desk.agents.current_status()
    for sheet in sheets:
        if not sheet.action:
            sheet.mention([one for one in status.problems if one.kind != "no_brain"])
    is_refused = any(sheet.has_errors and sheet.action != "check" for sheet in sheets)
    page = render_template(f"setup/{template}.html", sheets=sheets, status=status, **context)
    return page, 422 if is_refused else 200


def _at(raw: Any, path: Sequence[str | int]) -> Any:
    for step in path:
        if isinstance(step, int):
            raw = raw[step] if step < len(raw) else None
        else:
            raw = raw.get(step) if isinstance(raw, Mapping) else None
    return raw


def _put(raw: Any, path: Sequence[str | int], value: Any) -> None:
    """None takes the entry out."""
    *outer, last = path
    for step in outer:
        if isinstance(step, int) and step == len(raw):
            raw.append({})
        if not isinstance(_at(raw, [step]), dict | list):
            raw[step] = {}
        raw = raw[step]
    if value is None:
        raw.pop(last, None)
    else:
        raw[last] = value
