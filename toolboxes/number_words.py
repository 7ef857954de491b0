"""Number words in a tool's arguments, in the asker's language or English, as digits."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER, locale_folder
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import fold

_PIECE = r"(?:[^\W\d_]++|\d++(?:\.\d++)?+)"
_RUN = re.compile(rf"(?<![\w.]){_PIECE}(?:(?: |(?<!\d)-(?!\d)|(?<=\d)(?=[^\W\d_]{{3}})){_PIECE})*")
_LONGEST_NAME = 12
_DOZEN = 12


@dataclass(frozen=True)
class _Names:
    counts: dict[str, int]
    """By folded name, without spaces or "and"."""
    scales: dict[str, int]
    joiners: set[str]
    points: set[str]
    halves: set[str]


def in_digits(text: str, lang: str) -> str:
    """`two dozen eggs` becomes `24 eggs`. Numbers that do not form one stay apart."""
    if not re.search(r"[^\W\d_]{2}", text):
        return text  # a plain sum need not wait for the names to load
    names = _names(locale_folder(lang))
    return _RUN.sub(lambda run: _rewritten(run[0], names), text)


def say_count(number: int, lang: str) -> str:
    from ovos_number_parser import pronounce_number

    return str(pronounce_number(number, locale_folder(lang)[:2]))


def _rewritten(run: str, names: _Names) -> str:
    pieces = list(re.finditer(_PIECE, run))
    # Folding would make a plain digit of "²", and of "½" something that only begins like one.
    words = [fold(piece[0]) if piece[0].isalpha() else piece[0] for piece in pieces]
    parts, index, copied = [], 0, 0
    while index < len(words):
        value, end = _number(words, index, names)
        if end > index + words[index][:1].isdecimal():
            parts += [run[copied : pieces[index].start()], f"{value.normalize():f}"]
            copied = pieces[end - 1].end()
        index = max(end, index + 1)
    return "".join(parts) + run[copied:]


def _number(words: list[str], start: int, names: _Names) -> tuple[Decimal, int]:
    """The number that begins at `start`, and where it ends."""
    total, last_scale = Decimal(0), 0
    count, end = _count(words, start, names)
    while end < len(words) and (scale := names.scales.get(words[end])):
        if scale > last_scale:
            total = ((total + count) if end > start else Decimal(1)) * scale
        else:
            total += (count or 1) * scale
        last_scale, end = scale, end + 1
        joined = end + (end < len(words) and words[end] in names.joiners)
        for after in (joined + 1, joined + 2):
            if (
                end < joined
                and after <= len(words)
                and " ".join(words[joined:after]) in names.halves
            ):
                return total + Decimal(scale) / 2, after
        count, after = _count(words, joined, names)
        if after > joined and count < scale and scale != _DOZEN:
            end = after
        else:
            count = Decimal(0)
    return total + count, end


def _count(words: list[str], start: int, names: _Names) -> tuple[Decimal, int]:
    if start >= len(words) or words[start] in names.joiners:
        return Decimal(0), start
    if words[start][:1].isdecimal():
        return Decimal(words[start]), start + 1
    for end in range(min(len(words), start + _LONGEST_NAME), start, -1):
        name = "".join(word for word in words[start:end] if word not in names.joiners)
        value = _compound(name, names)
        if value is None or words[end - 1] in names.joiners:
            continue
        decimals = ""
        if end < len(words) and words[end] in names.points:
            after = end + 1
            while after < len(words) and words[after] in names.counts:
                digits, after = _count(words[: after + 3], after, replace(names, points=set()))
                decimals += str(digits)
            end = after if decimals else end
        return Decimal(f"{value}.{decimals}"), end
    return Decimal(0), start


def _compound(name: str, names: _Names) -> int | None:
    """German and Dutch write `zweitausendfünf` as one word."""
    if name in names.counts:
        return names.counts[name]
    for word, scale in names.scales.items():
        before, found, after = name.partition(word)
        if found and scale in (100, 1000) and word[-1] in "dt" and (before or after):
            high = names.counts.get(before) if before else 1
            low = names.counts.get(after) if after else 0
            if high and low is not None and low < scale:
                return high * scale + low
    return None


def _add(names: _Names, number: int, spelling: str, lang: str) -> None:
    if number == _DOZEN or number >= 100:
        names.scales[spelling] = number
        return
    names.counts[spelling] = number
    if number < 10:  # "treinta y un", "vinte e duas"
        usual = fold(say_count(number, lang))
        for name, value in list(names.counts.items()):
            if value % 10 == number and name.endswith(usual):
                names.counts.setdefault(name.removesuffix(usual) + spelling, value)


@cache
def _names(folder: str) -> _Names:
    names = _Names({}, {}, set(), set(), set())
    for each in dict.fromkeys([DEFAULT_FOLDER, folder]):
        rows = {
            key: set(map(fold, words)) for key, words in table(each, "number_names.list").items()
        }
        joiners = rows.pop("and")
        names.joiners.update(joiners)
        names.points.update(rows.pop("point"))
        names.halves.update(rows.pop("half"))
        for number in range(1000):
            words = fold(say_count(number, each)).split()
            name = "".join(word for word in words if word not in joiners)
            # "doscientas" before a feminine noun, "deux cent" before "mille"
            for form in (name, name.replace("entos", "entas"), re.sub("cents$", "cent", name)):
                names.counts[form] = number
        for key, spellings in rows.items():
            for spelling in spellings:
                _add(names, int(key), spelling.replace(" ", ""), each)
    if folder == "nl-NL":
        del names.scales["dozen"]  # Dutch for boxes
    return names
