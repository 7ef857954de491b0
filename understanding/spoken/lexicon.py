"""The words of one language that hearing knows, from locale/*/hearing/."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product

from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER, locale_folder
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import fold

_UNIT_CUES = ("currencies", "cents", "temperatures", "percent", "meters", "kilos", "ways")
_NUMBER_CUES = ("and", "and_a_half", "articles", "only_articles", "oh")


def key_of(word: str) -> str:
    """Accents stay, since they tell words apart: Dutch "één" and "een", French "à" and "a"."""
    return unicodedata.normalize("NFC", word).casefold().replace("’", "'")


class Phrases:
    """Phrases of one or more words, each with the key of its row in a table."""

    def __init__(
        self,
        rows: Mapping[str, Iterable[str]],
        keys: Callable[[str], list[str]] = lambda phrase: key_of(phrase).split(),
    ) -> None:
        self.meanings = {
            tuple(keys(phrase)): meaning for meaning, phrases in rows.items() for phrase in phrases
        }
        self.first_words = {words[0] for words in self.meanings}
        self.longest = max(map(len, self.meanings), default=0)

    def at(self, keys: list[str], start: int) -> tuple[str, int] | None:
        """The meaning and the end of the longest phrase that begins at `start`."""
        if 0 <= start < len(keys) and keys[start] in self.first_words:
            for end in range(min(start + self.longest, len(keys)), start, -1):
                if (meaning := self.meanings.get(tuple(keys[start:end]))) is not None:
                    return meaning, end
        return None

    def end_at(self, keys: list[str], end: int) -> bool:
        starts = range(max(end - self.longest, 0), end)
        return any(tuple(keys[start:end]) in self.meanings for start in starts)


@dataclass(frozen=True)
class Lexicon:
    numbers: Phrases
    ordinals: Phrases
    fractions: Phrases
    cues: Mapping[str, Phrases]
    style: Mapping[str, tuple[str, ...]]
    number_parts: frozenset[str]
    compound_seams: re.Pattern[str] | None


def lexicon(lang: str) -> Lexicon:
    return _lexicon(locale_folder(lang))


@cache
def _lexicon(folder: str) -> Lexicon:
    style = table(folder, "hearing_style.list")
    cues = _cues(folder)
    numbers = Phrases(_cardinals(table(folder, "hearing_numbers.list"), style))
    ordinals = Phrases(
        {
            day: ["".join(parts) for parts in product(stems, style.get("ordinal_endings", [""]))]
            for day, stems in table(folder, "hearing_ordinals.list").items()
        }
    )
    fractions = Phrases(table(folder, "hearing_fractions.list"))
    known = [numbers, ordinals, fractions, *(cues[cue] for cue in _NUMBER_CUES)]
    seams = style.get("compound_seams")
    return Lexicon(
        numbers,
        ordinals,
        fractions,
        cues,
        style,
        frozenset(word for phrases in known for words in phrases.meanings for word in words),
        re.compile(f"({'|'.join(seams)})", re.IGNORECASE) if seams else None,
    )


def _cues(folder: str) -> dict[str, Phrases]:
    """English has a row for every cue; another language leaves out those that it has no use for."""
    own = table(folder, "hearing_cues.list")
    rows = {name: list(own.get(name, ())) for name in table(DEFAULT_FOLDER, "hearing_cues.list")}
    units = table(folder, "units.list").values()
    rows["units"] += [name for names in units for name in names[:2]]
    rows["units"] += [name for cue in _UNIT_CUES for name in rows[cue]]
    rows["singular_units"] += [names[0] for names in units if names[0] != names[1]]
    rows["months"] += table(folder, "calendar.list")["months"]
    rows["days"] += table(folder, "calendar.list")["weekdays"]
    return {name: Phrases({name: words}) for name, words in rows.items()}


def _cardinals(
    rows: Mapping[str, tuple[str, ...]], style: Mapping[str, tuple[str, ...]]
) -> dict[str, list[str]]:
    """The table's words, and those from 21 to 99 that the language's patterns make of them."""
    words = {value: list(names) for value, names in rows.items()}
    for tens, unit in product(range(20, 100, 10), range(1, 10)):
        patterns = style["compound"] + (style.get("compound_one", ()) if unit == 1 else ())
        words.setdefault(str(tens + unit), []).extend(
            pattern.format(tens=ten, unit=one)
            for pattern, ten, one in product(patterns, rows[str(tens)], rows[str(unit)])
        )
    return {value: [*names, *map(fold, names)] for value, names in words.items()}
