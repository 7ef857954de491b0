"""Whole numbers in words, from zero to the trillions."""

from fractions import Fraction
from typing import NamedTuple

from ovos_skill_agent.understanding.spoken.short_forms import ends_an_amount, is_slang
from ovos_skill_agent.understanding.spoken.tokens import Form, Line

SCALES = (100, 10**3, 10**6, 10**9, 10**12)
DOZEN = 12
_INDIAN = {"lakh": 10**5, "crore": 10**7}


class Count(NamedTuple):
    value: Fraction
    end: int


def cardinal(line: Line, at: int, levels: int = len(SCALES)) -> Count | None:
    """The longest number that begins here and uses only the first `levels` scales."""
    count = _below(line, at, levels, len(line))
    if count and line.follows(at, "between"):
        # "Between five hundred and two thousand" needs its "and" for itself.
        joints = [place for place in range(at, count.end) if line.past(place, "and")]
        after = line.skip(count.end, "units")
        if joints and line[joints[-1]].gap == " " and not line.past(after, "and"):
            return _below(line, at, levels, joints[-1])
    return count


def shortened(line: Line, at: int, limit: int) -> Count | None:
    return _below(line, at, len(SCALES), limit)


def scale(line: Line, at: int) -> int | None:
    """The worth of a word that multiplies, such as "thousand" or "dozen"."""
    if line[at].kept:
        return None
    if line.past(at, "dozen"):
        return DOZEN
    if line.keys[at : at + 1] and (size := _INDIAN.get(line.keys[at].removesuffix("s"))):
        return size
    if line.past(at, "grand"):
        return 1000 if ends_an_amount(line, at) else None
    if line.past(at, "k", "mil") and is_slang(line, at):
        return 1000 if line.past(at, "k") else None if line.past(at + 1, "of") else 10**6
    found = line.words.numbers.at(line.keys, at)
    return int(found[0]) if found and int(found[0]) in SCALES else None


def _below(line: Line, at: int, levels: int, limit: int) -> Count | None:
    if not levels:
        return _word(line, at, limit)
    size = SCALES[levels - 1]
    head = _below(line, at, levels - 1, limit)
    end = head.end if head else at
    if head and size == 100 and head.value > 100 and not line[at].values:
        total = head
    elif end >= limit or scale(line, end) != size:
        return head
    elif head:
        most = int(line.words.style["most_hundreds"][0]) if size == 100 else 999_999
        if not 0 < head.value <= most:
            return head
        total = Count(head.value * size, end + 1)
    elif size <= 1000 and not line.past(end, "grand", "k"):
        total = Count(Fraction(size), end + 1)
    else:
        return None
    start = line.skip(total.end, "and_in_numbers")
    if start == total.end and size == 100 and line.past(total.end - 1, "round_hundred"):
        return total
    rest = _below(line, start, levels - 1, limit)
    if not rest or not 0 < rest.value < size or scale(line, rest.end) == size:
        return total
    return (
        total if _begins_another(line, start, rest) else Count(total.value + rest.value, rest.end)
    )


def _begins_another(line: Line, start: int, rest: Count) -> bool:
    """As the "a" does in "a hundred and a half" and in "a thousand a month"."""
    if rest.value.denominator > 1:
        return True
    if rest.end > start + 1:
        return False
    part = line.words.fractions.at(line.keys, rest.end)
    if part and part[0][0] in ("1*" if rest.value == 1 else "n*") and line.follows(start, "and"):
        return True
    return bool(line.past(start, "only_articles"))


def _word(line: Line, at: int, limit: int) -> Count | None:
    token = line[at]
    if token.kept or at >= limit:
        return None
    if token.values:
        return Count(token.values[0], at + 1) if token.form in (Form.WHOLE, Form.DECIMAL) else None
    if line.past(at, "only_articles"):
        return Count(Fraction(1), at + 1)
    found = line.words.numbers.at(line.keys[at : min(at + 6, limit)], 0)
    if not found or int(found[0]) in SCALES:
        return None
    return Count(Fraction(found[0]), at + found[1])
