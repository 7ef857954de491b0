"""Whether the amounts and targets of a call come from the conversation, or from nowhere."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER
from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.understanding.times import read_when
from ovos_skill_agent.understanding.utterance import read

_WORDS = "support_words.list"
_NUMBER = re.compile(r"\d{1,18}(?:[.,]\d{1,18}){0,6}")
_GLUED = re.compile(r"(?<=\d)(?=[a-z]{2})")
_DATE = re.compile(r"\b\d{4}-\d\d-(\d\d)T?")
_TIME = re.compile(r"(?<![\d:])(\d\d?):(\d\d)(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?")
_IDENTIFIER = re.compile(r"[a-z_]+\.([a-z]\w*)")
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}
_NAMED_AMOUNTS = {
    "one": (1,),
    "half": (0.5, 50),
    "quarter": (0.25, 25),
    "most": (100, 1, 255),
    "least": (0,),
    "noon": (12,),
    "midnight": (0, 12, 24),
}
_SYNONYMS = ("lamp", "heating", "television", *_SECONDS, "percent")
_LONGEST_UNIT = 20
_SHORTEST_PART = 4  # of a compound word


def unsupported(values: Iterable[object], said: Sequence[str], lang: str) -> list[str]:
    """The values, nested ones too, that name an amount or a target which nothing said supports."""
    leaves = list(_leaves(values))
    heard = _Said(said, lang)
    # In `hours=0, minutes=15` the zero is padding.
    padded = any(isinstance(leaf, int | float) and leaf for leaf in leaves)
    missing = (leaf for leaf in leaves if not (padded and leaf == 0) and not heard.supports(leaf))
    return list(dict.fromkeys(map(str, missing)))


def _leaves(values: Iterable[object]) -> Iterator[object]:
    for value in values:
        if isinstance(value, Mapping):
            yield from _leaves(value.values())
        elif isinstance(value, list | tuple | set | frozenset):
            yield from _leaves(value)
        elif value is not None and not isinstance(value, bool):
            yield value


class _Said:
    def __init__(self, said: Sequence[str], lang: str) -> None:
        # A model writes units and states in English, whatever it was asked in.
        self._languages = [word_classes(each, _WORDS) for each in (lang, DEFAULT_FOLDER)]
        self._lang, self._stem = lang, partial(stem, lang=lang)
        self._text = plain(" ".join(said))
        self._words = set(self._text.split())
        self._stems = set(map(self._stem, self._words))
        self._amounts = {
            amount
            for name, amounts in _NAMED_AMOUNTS.items()
            if self._has(name)
            for amount in amounts
        } | {amount for text in said for amount in self._amounts_in(text)}

    def supports(self, value: object) -> bool:
        if isinstance(value, int | float):
            return self._has_amount(abs(value))
        text = str(value)
        if identifier := _IDENTIFIER.fullmatch(text):
            return self._has_most(plain(identifier[1]).split())
        if not all(self._has_day(int(day)) for day in _DATE.findall(text)):
            return False
        text = _DATE.sub(" ", text)
        if not all(self._has_time(int(hour), int(minute)) for hour, minute in _TIME.findall(text)):
            return False
        text = _TIME.sub(" ", text)
        numbers = _NUMBER.findall(text)
        if not all(any(map(self._has_amount, _readings(number))) for number in numbers):
            return False
        return self._has_most(plain(_NUMBER.sub(" ", text)).split())

    def _has(self, name: str) -> bool:
        return bool(self._languages[0][name].search(self._text))

    def _is(self, name: str, word: str) -> bool:
        return any(words[name].fullmatch(word) for words in self._languages)

    def _has_amount(self, amount: float) -> bool:
        return amount < 1e30 and any(math.isclose(amount, each) for each in self._amounts)

    def _has_day(self, day: int) -> bool:
        """Which day "tomorrow" is cannot be told from words, so any is taken."""
        return day in self._amounts or self._has("some_day") or self._has("clock")

    def _has_time(self, hour: int, minute: int) -> bool:
        def has_hour(hour: int) -> bool:
            return bool({hour, hour % 12 or 12} & self._amounts)

        if hour == minute == 0 and self._has("some_day"):
            return True
        if has_hour(hour) and (minute == 0 or minute in self._amounts):
            return True
        if 100 * hour + minute in self._amounts:
            return True
        is_part = self._has("half") if minute == 30 else minute in (15, 45) and self._has("quarter")
        if is_part:
            return has_hour(hour) or has_hour(hour + 1)
        return has_hour(hour + 1) and 60 - minute in self._amounts

    def _has_most(self, words: list[str]) -> bool:
        telling = [word for word in words if len(word) > 1 and not self._is("untelling", word)]
        if "".join(words) in self._words:  # Wi-Fi as wifi
            return True
        return not telling or 2 * sum(map(self._has_word, telling)) > len(telling)

    def _has_word(self, word: str) -> bool:
        root = self._stem(word)
        if word in self._words or root in self._stems:
            return True
        if any(self._is(name, word) and self._has(name) for name in _SYNONYMS):
            return True
        if len(root) < _SHORTEST_PART:
            return False
        # "Küchenlampe" names "Küche" and "Lampe", and is named by both together.
        if any(
            len(each) >= len(root) + _SHORTEST_PART
            and (each.startswith(root) or each.endswith(word))
            for each in self._words
        ):
            return True
        return any(
            self._stem(word[:cut]) in self._stems and self._stem(word[cut:]) in self._stems
            for cut in range(_SHORTEST_PART, min(len(word) - _SHORTEST_PART + 1, 20))
        )

    def _amounts_in(self, text: str) -> Iterator[float]:
        """Each number as it stands, and in the other units that a tool may want it in."""
        said = read(_GLUED.sub(" ", text), self._lang)
        yield from (one for number in _NUMBER.findall(text) for one in _readings(number))
        is_late = self._languages[0]["late"].search(said.plain)
        for number in said.numbers:
            count, unit = abs(number.value), said.text[number.span[1] :][:_LONGEST_UNIT].lstrip()
            yield from (count, count + 12) if is_late and count < 12 else (count,)
            if unit.startswith("%") or self._opens("percent", unit):
                yield from (count / 100, math.floor(count * 2.55), math.ceil(count * 2.55))
            elif self._opens("thousandfold", unit):
                yield count * 1000
        for time in said.times:
            # "10 minutes before dinner" is no time that can be read, but it opens with a length.
            when = time.when or read_when(" ".join(said.at(time.span).split()[:2]), self._lang)
            if when and (length := when.length or when.shift):
                seconds = abs(length.days * _SECONDS["day"] + length.seconds)
                yield from (seconds / size for size in _SECONDS.values() if seconds)

    def _opens(self, name: str, text: str) -> bool:
        return any(words[name].match(plain(text)) for words in self._languages)


def _readings(number: str) -> list[float]:
    """ "1,250" is a thousand and more in one language, and one and a quarter in the next."""
    *groups, last = re.split("[.,]", number)
    if not groups:
        return [float(last)]
    decimal = float(f"{''.join(groups)}.{last}")
    if len(last) == 3:
        return [float("".join(groups) + last), decimal]
    return [decimal, *map(float, groups), float(last)] if len(last) == 2 else [decimal]
