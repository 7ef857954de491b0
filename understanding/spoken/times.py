"""Times of day, as hours and minutes."""

from fractions import Fraction

from ovos_skill_agent.understanding.spoken.pairs import second_of_pair
from ovos_skill_agent.understanding.spoken.tokens import Form, Line, Rewrite, Token

_NAMED_MINUTES = ("clock_quarter", "clock_half", "half_before_hour", "quarter_before_hour")


def read_time(line: Line, at: int) -> Rewrite | None:
    if not line[at].values and not line.past(at, *_NAMED_MINUTES):
        return None
    return _minutes_first(line, at) or _half_hour(line, at) or _hour_first(line, at)


def _minutes_first(line: Line, at: int) -> Rewrite | None:
    """As in "quarter past six" and "fünf vor halb acht"."""
    start = at + 1 if line[at].unsure and line.past(at + 1, "clock_quarter") else at
    minutes, place = _minutes(line, start)
    if not minutes or minutes > 30:
        return None
    named = line.past(place, "minutes")
    place = named or place
    if not (after := line.past(place, "clock_past", "clock_to")):
        return None
    half = line.past(after, "half_before_hour")
    hour, end = _hour(line, half or after), (half or after) + 1
    if hour is None or hour > 12 or _counts_something(line, end):
        return None
    if line[start].form is Form.WHOLE and not line.past(start, "clock_quarter"):
        announced = line.follows(at, "at") and not line.follows(at, "ranges")
        is_round = bool(named) or minutes % 5 == 0
        if line.past(place, "also_range"):
            # "Ten to six" is also a range, a score and a change of setting.
            if not is_round or not (announced or (minutes > 12 and line.past(end, "dayparts"))):
                return None
        elif not (is_round or announced):
            return None
    offset = minutes if line.past(place, "clock_past") else -minutes
    return _time(line, end, hour, offset - (30 if half else 0))


def _half_hour(line: Line, at: int) -> Rewrite | None:
    """German "halb acht" is 7:30, and British "half eight" is 8:30."""
    hour = _hour(line, at + 1)
    if not hour or hour > 12 or _counts_something(line, at + 2):
        return None
    if line.past(at, "half_before_hour"):
        return _time(line, at + 2, hour, -30)
    if line.past(at, "quarter_before_hour"):
        return _time(line, at + 2, hour, -15)
    if line.past(at, "half_after_hour") and _is_clock(line, at, at + 2):
        return _time(line, at + 2, hour, 30)
    return None


def _hour_first(line: Line, at: int) -> Rewrite | None:
    """As in "seven thirty pm", "sieben Uhr zehn" and "las ocho menos cuarto"."""
    place = line.skip(at + 1, "hours", "oclock")
    if line[at].form is Form.DECIMAL and "hour_and_part" in line.words.style:
        # "Siete y media" has been read as an amount.
        whole, part = divmod(line[at].values[0] * 60, 60)
        if whole < 24 and part in (15, 30, 45) and _is_announced(line, at, place):
            return None if _counts_something(line, place) else _time(line, place, whole, int(part))
    if (hour := line.whole(at, 0, 24)) is None or line.past(at, "only_articles"):
        return None
    sign = -1 if line.past(place, "clock_minus") else 1
    joint = line.past(place, "clock_plus", "clock_minus")
    if joint or place > at + 1:
        minutes, end = _minutes(line, joint or place)
        if not joint and not line[place].values:
            return None
    else:
        is_parted = line[place].text == "," and bool(line.past(place + 2, "dayparts"))
        is_parted = is_parted and line.follows(at, "at_only")  # as Whisper writes "at 10, 05 pm"
        minutes, end = second_of_pair(line, place + is_parted) or (0, place)
    if not 0 < minutes < 60 or line[end - 1].unsure:
        return None
    end = line.skip(end, "minutes")
    if _counts_something(line, end) or line.past(end, "each"):
        return None
    if line.past(at + 1, "oclock"):
        end, tokens = _time(line, end, hour, sign * minutes)
        return end, [*tokens, *line.tokens[at + 1 : place]]
    if not _is_clock(line, at, end):
        return None
    if place == at + 1 and not joint and not line.past(end, "dayparts"):
        if hour > 12 and not line.follows(at, "at_only"):
            return None
        if line.mentions("oven", "temperatures") and 2 <= hour <= 5 and minutes % 25 == 0:
            return None
        if line.mentions("money") and not line.mentions("alarms"):
            return None
    return _time(line, end, hour, sign * minutes)


def _is_announced(line: Line, start: int, end: int) -> bool:
    return line.follows(start, "at") or (line.follows(start, "days") and line.ends(end))


def _is_clock(line: Line, start: int, end: int) -> bool:
    return bool(
        line.follows(start, "at", "days")
        or line.past(end, "dayparts", "oclock")
        or (
            line.mentions("alarms")
            and not line.mentions("timers")
            and line.follows(start, "joints")
        )
    )


def _counts_something(line: Line, at: int) -> bool:
    return bool(line.past(at, "units") and not line.past(at, "hours", "dayparts")) or (
        line.is_number(at)
    )


def _hour(line: Line, at: int) -> int | None:
    is_article = line.past(at, "articles", "only_articles")
    return None if is_article and not line.past(at, "hour_one") else line.whole(at, 0, 24)


def _minutes(line: Line, at: int) -> tuple[int, int]:
    if end := line.past(at, "clock_quarter"):
        return 15, end
    if line[at].values in ((Fraction(1, 4),), (Fraction(3, 4),)):
        return int(line[at].values[0] * 60), at + 1
    if end := line.past(at, "clock_half"):
        return 30, end
    return (0 if line.past(at, "articles", "only_articles") else line.whole(at, 1, 59) or 0), at + 1


def _time(line: Line, end: int, hour: int, offset: int) -> Rewrite:
    hours, minutes = divmod((hour * 60 + offset) % (24 * 60), 60)
    if hour == 1 and offset < 0:
        hours = 12
    token = Token("", f"{hours}:{minutes:02}", Form.TIME, (Fraction(hours), Fraction(minutes)))
    other = line.words.style.get(f"before_{line[end].text.lower().replace('.', '')}")
    if hour == 12 and offset < 0 and other:
        # A quarter to twelve pm is still in the morning.
        return end + 1, [token, Token(" ", other[0])]
    return end, [token]
