"""Which of a device's named settings some words mean: a preset, a source, a way to be armed."""

from collections.abc import Sequence

from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.home.words import SLIGHT, home_words
from ovos_skill_agent.understanding.utterance import read

_MOST_OPTIONS = 300
_LONGEST = 80


def option_meant(said: str, options: Sequence[str], lang: str) -> str:
    """The one with just these words, or else the only one that has them all. Empty for none."""
    if not options or not (wanted := _words(read(said, lang).text, lang)):
        return ""
    forms = {one: _forms(one, lang) for one in options[:_MOST_OPTIONS] if len(one) <= _LONGEST}
    # "HDMI 2" is heard for "HDMI2".
    same = [one for one, each in forms.items() if "".join(wanted) in map("".join, each)]
    wider = [one for one, each in forms.items() if any({*wanted} <= {*form} for form in each)]
    return same[0] if same else wider[0] if len(wider) == 1 else ""


def _forms(option: str, lang: str) -> list[list[str]]:
    """Home Assistant writes the usual ones in English, whatever the home's language."""
    rows = (table(one, "home_replies.list") for one in (lang, DEFAULT_FOLDER))
    names = [option, *(name for each in rows for name in each.get(f"option_{option.lower()}", ()))]
    return [_words(one.replace("_", " "), lang) for one in names]


def _words(text: str, lang: str) -> list[str]:
    terms = home_words(lang).terms(text, phrases=False)
    words = [one.text for one in terms if not one.has(*SLIGHT) and one.text != "mode"]
    return words or [one.text for one in terms]
