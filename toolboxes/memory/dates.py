"""Turn "tomorrow" and its like into the date that was meant.

ovos_date_parser gives one date for a whole sentence, but not where it stood, so it cannot rewrite.
"""

import calendar
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache

from ovos_skill_agent.speech.dates import say_time, say_weekday
from ovos_skill_agent.speech.phrases import lines, locale_folder
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import fold
from ovos_skill_agent.toolboxes.clock.zones import device_zone
from ovos_skill_agent.toolboxes.memory.words import GRAMMAR, WordClasses, plain

_FILE = "memory_calendar.list"
CALENDAR = WordClasses(_FILE)
_SECONDS = {"minute": 60, "hour": 3600}
_DAYS = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS = {"month": 1, "year": 12}
_UNITS = (*_SECONDS, *_DAYS, *_MONTHS)
_SATURDAY = 5
_WORD_BEFORE_CHARS = 20


@dataclass(frozen=True)
class _Rule:
    pattern: re.Pattern[str]
    shift: str = ""
    written: str = ""


def fix_dates(text: str, lang: str, told: datetime) -> str:
    """A language without a locale folder is left alone: English words may mean otherwise in it."""
    folder = locale_folder(lang)
    if folder[:2] != lang[:2].lower():
        return text
    rules, any_rule = _rules(folder)
    if not any_rule.search(text):
        return text
    now = told.astimezone(device_zone())
    rest = any_rule.sub(" ", text)
    signs = {sign for sign in ("once", "past", "habit") if CALENDAR.holds(rest, lang, sign)}
    end = literal_from(text, lang)

    def rewrite(place: re.Match[str]) -> str:
        start = place.start()
        rule, found = next((r, m) for r in rules if (m := r.pattern.match(text, start)))
        if not rule.shift or start >= end or _is_title(found, folder):
            return place[0]
        try:
            moment = _moment(rule.shift, found, now, signs, folder)
        except (ValueError, OverflowError):
            moment = None  # beyond the calendar
        if moment and re.match(_date_follows(folder), text[found.end() :], re.IGNORECASE):
            return say_weekday(moment, folder)
        return _write(rule.written, found, moment, folder) if moment else place[0]

    return any_rule.sub(rewrite, text)


def literal_from(text: str, lang: str) -> int:
    """Where a name or a password may begin, whose words are not to be touched."""
    found = GRAMMAR.pattern(lang, "literal").search(text.lower().replace("-", " "))
    return found.end() if found else len(text)


def names_a_day(text: str, lang: str) -> bool:
    names = plain(" ".join(lines(lang, "weekdays.list") + lines(lang, "months.list"))).split()
    return any(word in names or word.removesuffix("s") in names for word in plain(text).split())


def with_digits(said: str, lang: str) -> str:
    """Of plain words. "One" stays, since in most languages it is an article too."""
    numbers = _numbers(locale_folder(lang))
    return " ".join(str(numbers[w]) if numbers.get(w, 1) > 1 else w for w in said.split())


def _is_title(found: re.Match[str], folder: str) -> bool:
    """A capital inside a sentence, as in "the song Yesterday" or the German noun "Morgen"."""
    before = found.string[: found.start()].rstrip()
    inside = bool(before) and before[-1] not in ".!?:"
    return inside and found[0][0].isupper() and not names_a_day(found[0], folder)


def _moment(
    shift: str, found: re.Match[str], now: datetime, signs: set[str], folder: str
) -> datetime | None:
    shift, _, condition = shift.partition(" if ")
    once, past = signs in ({"once"}, {"past"}), signs == {"past"}
    if (condition == "once" and not once) or (condition == "past" and "past" not in signs):
        return None
    named = found.groupdict().get("weekday")
    weekday = _weekdays(folder)[fold(named)] if named else 0
    monday, ahead = now - timedelta(now.weekday()), (weekday - now.weekday()) % 7
    behind = -ahead % 7
    match shift.split():
        case ["last", "weekday"]:
            return now - timedelta(behind or 7)
        case ["this", "weekday"]:
            return now - timedelta(behind) if past else now + timedelta(ahead)
        case ["weekday"] if condition and past:
            return now - timedelta(behind or 7)
        case ["weekday", *more]:
            return now + timedelta((ahead or 7) + sum(map(int, more)))
        case ["+count" | "-count" as direction, *more]:
            unit, count = _unit(found, folder), _count(found["count"], folder)
            forward = direction == "+count"
            # "The paint dries in two hours" and "I read it in two days" name no date.
            takes = past or "habit" in signs or (unit in _SECONDS and not once)
            if count is None or (forward and takes and not more):
                return None
            start = now + timedelta(sum(map(int, more)))
            return _add(start, count if forward else -count, unit)
        case [count, "week"]:
            return monday + timedelta(7 * int(count) + weekday)
        case [count, "weekend"]:
            return monday + timedelta(7 * int(count) + _SATURDAY)
        case [count, unit]:
            return _add(now, int(count), unit)
    raise LookupError(f"locale/{folder} has the unknown shift {shift!r}")


def _add(moment: datetime, count: int, unit: str) -> datetime:
    if unit in _SECONDS:
        return datetime.fromtimestamp(moment.timestamp() + count * _SECONDS[unit], moment.tzinfo)
    if unit in _DAYS:
        return moment + timedelta(count * _DAYS[unit])
    year, month = divmod(moment.year * 12 + moment.month - 1 + count * _MONTHS[unit], 12)
    return moment.replace(year, month + 1, min(moment.day, calendar.monthrange(year, month + 1)[1]))


def _write(written: str, found: re.Match[str], moment: datetime, folder: str) -> str:
    forms = {key: ", ".join(parts) for key, parts in table(folder, _FILE).items()}
    before = plain(found.string[: found.start()][-_WORD_BEFORE_CHARS:]).rpartition(" ")[2]
    slots = {
        "number": moment.day,
        "weekday": say_weekday(moment, folder),
        "month": lines(folder, "months.list")[moment.month - 1],
        "year": moment.year,
        "part": (found.groupdict().get("part") or "").lower(),
        "time": say_time(moment, folder),
        "in": "" if CALENDAR.holds(before, folder, "bound") else forms["in"],
    }
    slots["date"] = forms["date form"].format_map(slots)
    slots["day"] = forms["day form"].format_map(slots)
    if _unit(found, folder) in _SECONDS:
        slots["day"] = forms["time form"].format_map(slots)
    return " ".join(written.format_map(slots).split()).replace(" ,", ",")


def _unit(found: re.Match[str], folder: str) -> str:
    word = found.groupdict().get("unit") or ""
    return next((unit for unit in _UNITS if CALENDAR.holds(word, folder, unit)), "")


def _count(word: str, folder: str) -> int | None:
    for count, name in enumerate(("one", "two"), 1):
        if plain(word) in CALENDAR.entries(folder, name):
            return count
    return int(word) if word.isdecimal() else _numbers(folder).get(plain(word))


@cache
def _numbers(folder: str) -> dict[str, int]:
    from ovos_number_parser import pronounce_number

    return {plain(pronounce_number(number, folder[:2])): number for number in range(1, 61)}


@cache
def _weekdays(folder: str) -> dict[str, int]:
    days = enumerate(lines(folder, "weekdays.list"))
    return {fold(form): index for index, day in days for form in (day, day.partition("-")[0])}


def _date_follows(folder: str) -> str:
    """After a day's name: "night, March 13", "den 13. März", "the 13th"."""
    months = "|".join(lines(folder, "months.list"))
    day = r"(?:\d\d?(?:\.|[a-z]{2})?|\w+(?:st|nd|rd|th|ten|ter))"
    named = rf"(?:{months}) (?:the )?{day}\b|{day} (?:\w\w )?(?:{months})\b"
    bare = r"(?:the \d\d?[a-z]{2}|the \w+th|den \d\d?|dia \d\d?|\d\d?/\d\d?)\b|\d\d?$"
    return rf"\w*(?: \w+)?,? (?:{named})|,? (?:{bare})"


@cache
def _rules(folder: str) -> tuple[list[_Rule], re.Pattern[str]]:
    """The rules, and one pattern that fits wherever one of them does."""
    weekdays = "|".join(lines(folder, "weekdays.list")).replace("-feira", "(?:[- ]feira)?+")
    units, more = ("|".join(CALENDAR.entries(folder, *names)) for names in (_UNITS, ["and more"]))
    small = "|".join(CALENDAR.entries(folder, "two") + CALENDAR.entries(folder, "one"))
    spelt = "|".join(sorted(_numbers(folder), key=len, reverse=True)).replace(" ", "[- ]")
    parts = {
        "<weekday>": rf"(?P<weekday>{weekdays})(?!['’]s|{_date_follows(folder)})",
        "<count>": rf"(?P<count>\d{{1,4}}|{small}|{spelt})",
        "<unit>": rf"(?P<unit>{units})(?! (?:{more})\b)",
    }
    rules = []
    for line in lines(folder, "memory_dates.list"):
        pattern, *rest = line.split(" = ")
        for name, part in parts.items():
            pattern = pattern.replace(name, part)
        if rest and rest[0].endswith(" day"):
            pattern += f"(?:,? (?:{weekdays}))?"  # "tomorrow, Thursday" is one day
        whole = rf"(?<![\w@/_-])(?<!\w\.)(?:{pattern})(?![\w@/_-]|\.\w)"
        rules.append(_Rule(re.compile(whole, re.IGNORECASE), *rest))
    either = "|".join(re.sub(r"\?P<\w+>", "?:", rule.pattern.pattern) for rule in rules)
    return rules, re.compile(rf"\b(?=\w)(?:{either})", re.IGNORECASE)
