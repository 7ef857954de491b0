"""The words for what comes round or is waited for, from later_when.list."""

from ovos_skill_agent.speech.moments import say_listed
from ovos_skill_agent.speech.vocabulary import table

_WEEK = frozenset(range(7))
_NAMED = {tuple(range(7)): "daily", tuple(range(5)): "workdays"}


def when_word(lang: str, row: str, **values: str) -> str:
    return ", ".join(table(lang, "later_when.list")[row]).format(**values)


def say_weekdays(weekdays: tuple[int, ...], lang: str) -> str:
    """Monday is 0."""
    if len(weekdays) == len(_WEEK) - 1:
        (free,) = _WEEK - set(weekdays)
        return when_word(lang, "all_but", day=table(lang, "calendar.list")["weekdays"][free])
    names = [table(lang, "calendar.list")["weekdays"][one] for one in weekdays]
    return when_word(lang, _NAMED.get(weekdays, "every"), day=say_listed(names, lang))
