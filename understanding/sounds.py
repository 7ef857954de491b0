"""How words roughly sound, and how far apart two sounds are, for what a recogniser misspells."""

import re
from functools import cache, lru_cache

from ovos_skill_agent.speech.phrases import locale_folder
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import plain

_VOWELS = "aeiou"
_ALIKE = ("pb", "td", "kg", "fv", "vw", "sS", "SJ", "Tf", "Tt", "Ts", "mn", "lr", "Xk", "bv")
_FAMILIES = ("ptkbdg", "fvTsSJXh", "lrwmn")
_SWAPS = {
    **{(one, other): 0.7 for family in _FAMILIES for one in family for other in family},
    **{(one, other): 0.35 for one in _VOWELS for other in _VOWELS},
    **{(pair[at], pair[1 - at]): 0.45 for pair in _ALIKE for at in (0, 1)},
}
_OUTLINE = str.maketrans("eioubdgXvTSJm", "aaaaptkkffssn")
_FAINT = {
    **dict.fromkeys(_VOWELS, 0.4),
    **dict.fromkeys("hrw", 0.45),
    **dict.fromkeys("stdnpl", 0.7),
}
"""What it costs to miss a sound, or to hear one too many. Any other costs 1."""


def sound(text: str, lang: str) -> str:
    """The same for "Kaitlyn" and "Caitlin", and for "Hue Go" and "Hugo"."""
    folder = locale_folder(lang)
    return re.sub(r"(.)\1+", r"\1", "".join(_of_word(one, folder) for one in plain(text).split()))


def outline(sounds: str) -> str:
    """With one letter for all that are easily mistaken, for a shortlist by plain edits."""
    return re.sub("a+", "a", sounds.translate(_OUTLINE))


@lru_cache(maxsize=4096)
def distance(one: str, other: str, anywhere: bool = False) -> float:
    """An edit distance, in which sounds that are easily mistaken cost less than 1.

    With `anywhere`, it is to the stretch of `other` that fits best.
    """
    above = [0.0]
    for heard in other:
        above.append(0 if anywhere else above[-1] + _FAINT.get(heard, 1))
    for said in one:
        missed = _FAINT.get(said, 1)
        row = [above[0] + missed]
        for at, heard in enumerate(other):
            swapped = above[at] + (said != heard) * _SWAPS.get((said, heard), 1)
            row.append(min(swapped, above[at + 1] + missed, row[at] + _FAINT.get(heard, 1)))
        above = row
    return round(min(above) if anywhere else above[-1], 2)


@lru_cache(maxsize=4096)
def _of_word(word: str, folder: str) -> str:
    spellings, sounds = _rules(folder)
    return spellings.sub(lambda found: sounds[found.lastgroup], word)


@cache
def _rules(folder: str) -> tuple[re.Pattern[str], dict[str | None, str]]:
    rows = table(folder, "hearing_sounds.list")
    groups = (f"(?P<row{at}>{'|'.join(row)})" for at, row in enumerate(rows.values()))
    sounds: dict[str | None, str] = {f"row{at}": one.strip("-") for at, one in enumerate(rows)}
    return re.compile("|".join(groups)), sounds
