"""How the templates put values into words."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

from flask import g
from markupsafe import Markup, escape

from ovos_skill_agent.agent.results import encodable
from ovos_skill_agent.page.setup.labels import in_the_pages_words
from ovos_skill_agent.toolboxes.clock.zones import device_zone


def encoded(value: Any) -> Any:
    """Half a surrogate pair, which JSON can hold, would fail the whole page."""
    return encodable(value) if type(value) is str and not value.isascii() else value


def sentence(text: str) -> str:
    """A key or a file's name keeps its small letter."""
    first = (text := in_the_pages_words(text)).partition(" ")[0]
    begun = text[:1].upper() + text[1:] if first.isalpha() else text
    return begun if begun.endswith((".", "?", "!")) or not text else f"{begun}."


def of_a_field(text: str, subject: str = "This") -> str:
    """A problem's text follows its key, so it may begin with the verb."""
    verbs = "must|is|was|may|needs|has|cannot|should|would|still"
    return sentence(re.sub(rf"^(Input )?(?=({verbs}) )", lambda _: f"{subject} ", text))


def with_code(text: str) -> Markup:
    """Of our own descriptions, in which backticks are the only Markdown."""
    parts = text.split("`")
    return Markup().join(
        Markup("<code>%s</code>") % part if at % 2 else escape(part)
        for at, part in enumerate(parts)
    )


def moment(at: float | str | datetime, with_time: bool = True) -> str:
    """On the device's clock."""
    try:
        if isinstance(at, str):
            at = datetime.fromisoformat(at)
        if "zone" not in g:  # reading OVOS's configuration takes milliseconds
            g.zone = device_zone()
        zone = g.zone
        then = at.astimezone(zone) if isinstance(at, datetime) else datetime.fromtimestamp(at, zone)
    except (ValueError, OverflowError):
        return ""
    today = datetime.now(zone).date()
    day = f"{then.day} {then:%b}" + ("" if then.year == today.year else f" {then.year}")
    day = {0: "Today", -1: "Yesterday", 1: "Tomorrow"}.get((then.date() - today).days, day)
    return f"{day}, {then:%H:%M}" if with_time else day


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 0.95 else f"{max(seconds * 1000, 1):.0f} ms"


FILTERS: dict[str, Callable[..., str]] = {
    one.__name__: one for one in (sentence, of_a_field, with_code, moment, duration)
}
