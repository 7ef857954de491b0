"""The fixed things that the listener hears, read from locale/ without OVOS."""

import random
import re
from functools import cache
from pathlib import Path

LOCALE = Path(__file__).resolve().parent.parent / "locale"
DEFAULT_FOLDER = "en-US"


def locale_folder(lang: str) -> str:
    """The folder for a language tag of any region; English for a language that has none."""
    return _folders().get(re.split("[-_]", lang)[0].lower(), DEFAULT_FOLDER)


def has_words_for(lang: str) -> bool:
    return re.split("[-_]", lang)[0].lower() in _folders()


def lines(lang: str, filename: str) -> tuple[str, ...]:
    """The lines of a locale file, in whichever subfolder it lies, less blanks and comments."""
    return _read(locale_folder(lang), filename)


def phrase(lang: str, name: str, /, **values: object) -> str:
    """One of the lines of `<name>.dialog`, filled in. Values stay text: they are never expanded."""
    template = random.choice(lines(lang, f"{name}.dialog"))
    return re.sub(r"\{(\w+)\}", lambda slot: str(values[slot[1]]), template)


@cache
def _folders() -> dict[str, str]:
    return {path.name.split("-")[0]: path.name for path in LOCALE.iterdir() if path.is_dir()}


@cache
def _read(folder: str, filename: str) -> tuple[str, ...]:
    path = next((LOCALE / folder).rglob(filename), None)
    if path is None:
        raise FileNotFoundError(f"locale/{folder} has no {filename}")
    stripped = (line.strip() for line in path.read_text(encoding="utf-8-sig").splitlines())
    return tuple(line for line in stripped if line and not line.startswith("#"))
