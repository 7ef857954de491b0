"""What a check reports."""

from dataclasses import dataclass
from functools import partial
from typing import Literal


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "warn", "FAULT"]
    text: str
    fix: str = ""


fine = partial(Finding, "ok")
note = partial(Finding, "note")
"""A choice of the owner's that they should know about."""
warning = partial(Finding, "warn")
"""It works, but not as well as it could."""
fault = partial(Finding, "FAULT")
"""Something that the settings ask for does not work."""
