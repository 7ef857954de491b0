"""One field of a form: where its value lies in settings.json, and how it is typed."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ovos_skill_agent.page.setup.labels import label_of
from ovos_skill_agent.settings import Settings, values

Widget = Literal[
    "text", "address", "number", "secret", "switch", "select", "radio", "lines", "area"
]


@dataclass
class FormRow:
    path: tuple[str | int, ...]
    label: str
    widget: Widget = "text"
    help: str = ""
    options: Sequence[tuple[str, str]] = ()
    """Values, each with its label."""
    example: str = ""
    default: Any = ""
    shown: str | None = None
    """In the place of what is stored. For a secret, nothing ever is."""
    goes_with: str = ""
    """The name of a row that must still be as the browser saw it, for this one to change."""
    is_loose: bool = False
    """It has no place in the settings: its view makes something of it."""
    convert: Callable[[str], Any] | None = None
    stored: str = ""
    seen: str = ""
    """The mark of what was stored when the browser got the form."""
    error: str = ""
    note: str = ""
    """A problem with it that does not stop a save."""

    @classmethod
    def of_key(cls, key: str, widget: Widget, help: str, **more: Any) -> "FormRow":
        default = Settings.model_fields[key].default
        return cls((key,), label_of(key), widget, help, default=default, **more)

    @property
    def name(self) -> str:
        return ".".join(map(str, self.path))

    @property
    def value(self) -> str:
        return "" if self.widget == "secret" else self.stored if self.shown is None else self.shown

    def hold(self, value: Any) -> None:
        """What settings.json has in its place."""
        value = self.default if value in (None, "null", "None") else value
        if self.widget == "switch":
            self.stored = "true" if values.or_none(values.as_bool, value) else "false"
        elif (
            self.widget == "lines" and (items := values.or_none(values.as_list, value)) is not None
        ):
            self.stored = "\n".join(items)
        else:
            self.stored = value.strip() if isinstance(value, str) else json.dumps(value)
        self.seen = mark(self.stored)

    def as_setting(self, text: str) -> Any:
        """With the JSON type that other editors expect. What has none stays text, to be refused."""
        if self.convert:
            return self.convert(text)
        if self.widget == "switch":
            return text == "true"
        if self.widget == "lines":
            return [line.strip() for line in text.splitlines() if line.strip()]
        if self.widget == "number":
            number = values.or_none(values.as_number, text or self.default)
            return text if number is None else int(number) if number.is_integer() else number
        return text


def mark(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
