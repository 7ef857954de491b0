"""The clock tools' arguments as days and times, with errors that tell a model what is valid."""

from datetime import date

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.speech.vocabulary import keys_by_word
from ovos_skill_agent.speech.words import fold
from ovos_skill_agent.understanding.times import Length, When, read_when
from ovos_skill_agent.understanding.utterance import read


def find_date(text: str, today: date, lang: str, past: bool = False) -> date | None:
    """The next such day, or with `past` the latest. None where the text is no date as a whole."""
    try:
        return day_of(read_day(text, lang), today, past or says_since(text, lang))
    except ToolError:
        return None


def read_day(text: str, lang: str) -> When:
    said = f"the {text}th" if text.isdecimal() and len(text) <= 2 else text
    when = read_when(said, lang, as_date=True) or read_when(said, lang)
    # Models repeat the question's unit: "days since March 3".
    unit, _, rest = text.strip().partition(" ")
    if not when and find_step(unit, lang):
        when = read_when(rest, lang, as_date=True)
    if not when or when.repeat or (when.is_period and when.month):
        raise ToolError(f"{text!r:.80} is no date; write it like 2031-03-14 or March 14")
    return when.as_delay().likelier


def says_since(text: str, lang: str) -> bool:
    return any(one.lead == "since" for each in (lang, "en") for one in read(text, each).times)


def day_of(when: When, today: date, past: bool = False, after: date | None = None) -> date:
    """A week, a month or a year stands for its day that is like today."""
    if when.is_period and when.period != "weekend":
        count = when.year - today.year if when.year else when.which or 0
        step = (
            Length(days=7) if when.period == "week" else Length(1 if when.period == "month" else 12)
        )
        when = When(shift=step * count + when.shift)
    if not (day := when.date(today, past, after)):
        raise ToolError(f"the calendar has no date '{when}'")
    return day


def find_step(unit: str, lang: str) -> Length | None:
    """One of the unit, backwards for words such as "days ago"."""
    name = keys_by_word(lang, "units.list").get(fold(unit), unit).removeprefix("common_")
    when = read_when(f"1 {name}", lang)
    return (when.length or when.shift or None) if when and not when.names_day else None
