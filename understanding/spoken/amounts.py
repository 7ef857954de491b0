"""One amount: a whole number with its decimals, its fraction and its scale."""

from dataclasses import replace
from fractions import Fraction

from ovos_skill_agent.understanding.spoken.cardinals import (
    DOZEN,
    SCALES,
    Count,
    cardinal,
    scale,
    shortened,
)
from ovos_skill_agent.understanding.spoken.tokens import Form, Line, Rewrite, Token, number

_MAX_PLACES = 20


def read_amount(line: Line, at: int) -> Rewrite | None:
    if line[at].kept:
        return None
    if implied := _unit_and_a_half(line, at):
        return implied
    if not (line[at].values or line.keys[at] in line.words.number_parts or line.past(at, "point")):
        return None
    if line.follows(at, "vague") and scale(line, at):
        end = at + 1
        while scale(line, end):
            end += 1
        return end, line.tokens[at:end]
    count = cardinal(line, at)
    if count and line.past(count.end, "decades") and 10 <= count.value <= 20:
        return count.end, line.tokens[at : count.end]
    reading = (
        _ordinal(line, at, count)
        or _shared_out(line, at, count)
        or _decimal(line, at, count)
        or _fraction(line, at, count)
        or (count and (_mixed(line, count) or _whole(line, at, count)))
    )
    return _scaled(line, reading) if reading else None


def _unit_and_a_half(line: Line, at: int) -> Rewrite | None:
    """Spanish "kilo y medio" leaves out the one."""
    if not line.past(at + 2, "trailing_parts") or not line.past(at, "singular_units", "kilos"):
        return None
    part = _and_part(line, at + 1)
    if not part or line.follows(at, "determiners") or line.past(part.end, "units"):
        return None
    return part.end, [number(1 + part.value), replace(line[at], gap=" ")]


def _whole(line: Line, at: int, count: Count) -> Rewrite:
    if count.end > at + 1:
        return count.end, [number(count.value)]
    if line[at].values:
        return count.end, [line[at]]
    doubtful = ("only_articles",) if line.is_sum else ("articles", "only_articles", "doubtful")
    if line.past(at, *doubtful):
        return count.end, [Token("", line[at].text, Form.WHOLE, (count.value,), unsure=True)]
    return count.end, [number(count.value)]


def _scaled(line: Line, reading: Rewrite) -> Rewrite:
    """As in "two dozen", "half a million" and "two point five billion"."""
    end, (token, *rest) = reading
    if rest or token.form not in (Form.WHOLE, Form.DECIMAL, Form.FRACTION):
        return reading
    size = scale(line, end)
    if not size or (token.form is Form.WHOLE and size in SCALES):
        return reading
    value, end = token.values[0] * size, end + 1
    if size == DOZEN:
        if half := _and_part(line, end):
            value, end = value + half.value * size, half.end
        if noun := line.past(end, "partitive"):
            return noun + 1, [number(value), replace(line[noun], gap=" ")]
    return end, [number(value)]


def _ordinal(line: Line, at: int, count: Count | None) -> Rewrite | None:
    """In digits in a date. Elsewhere it stays whole, so that "twenty first" is not "20 first"."""
    if found := line.words.ordinals.at(line.keys, at):
        day, end = int(found[0]), found[1]
        month = line.past(end, "date_joint") or (end if "bare_dates" in line.words.style else -1)
        after_month = "bare_dates" not in line.words.style and any(
            line.follows(place, "months") and not line[place - 1].kept
            for place in (at, at - line.follows(at, "determiners"))
        )
        if after_month or line.past(month, "months"):
            marks = line.words.style["ordinal_marks"]
            mark = marks[min(day if 10 < day < 20 else day % 10 or 9, len(marks)) - 1]
            return end, [Token("", mark.format(day), Form.ORDINAL, (Fraction(day),))]
    if count and count.value >= 20 and count.value % 10 == 0 and not line[at].values:
        place = line.skip(count.end, "and_in_numbers") if count.value >= 100 else count.end
        last = line.words.ordinals.at(line.keys, place)
        if last and int(last[0]) < 10 and "bare_dates" not in line.words.style:
            is_duration = line.past(place, "units") and not line.ends(last[1])
            is_duration = is_duration and not line.past(last[1], "at", "joints")
            if not line.past(place, "units") or (
                line.follows(at, "determiners") > bool(is_duration)
            ):
                return last[1], line.tokens[at : last[1]]
    return None


def _shared_out(line: Line, at: int, count: Count | None) -> Rewrite | None:
    """In "split eighty four fifty four ways", the last "four" counts the ways."""
    if not count or not line.past(count.end, "ways") or line[count.end - 1].gap == "-":
        return None
    after_number = line[at - 1].values or line.words.numbers.end_at(line.keys, at)
    if not (after_number or line.follows(at, "split")) or count.value % 10 < 2:
        return None
    if line[at].values:
        is_cents = after_number and 10 < count.value < 100
        amount = count.value // 10 * 10 if is_cents else None
    else:
        shorter = shortened(line, at, count.end - 1)
        amount = int(shorter.value) if shorter and count.value - shorter.value < 10 else None
    if amount is None:
        return None
    return count.end, [number(amount, guess=True), number(count.value - amount)]


def _decimal(line: Line, at: int, count: Count | None) -> Rewrite | None:
    if count:
        if count.value.denominator > 1 or line.past(count.end - 1, "only_articles"):
            return None
        is_noun = line.past(at, "articles") == count.end and line.past(count.end, "point_noun")
        if is_noun and (at or not line.ends(count.end + 2)):
            return None
        whole, start = count.value, line.past(count.end, "point")
    elif after := line.past(at, "oh"):
        whole, start = Fraction(0), line.past(after, "point")
    elif line.follows(at, "before_sign", "operators", "of") or not at:
        whole, start = Fraction(0), line.past(at, "bare_point")
    else:
        return None
    if not start:
        return None
    digits, end = "", start
    while len(digits) < _MAX_PLACES and not line.past(end, "only_articles"):
        group = Count(Fraction(0), end + 1) if line.past(end, "oh") else cardinal(line, end, 1)
        if not group or group.value.denominator > 1 or (group.value > 9 and digits.strip("0")):
            break
        if digits and line.past(group.end, "ways"):
            break
        digits += line[end].text if line[end].values else str(group.value)
        end = group.end
        if group.value > 9:
            break
    if not digits:
        return None
    return end, [number(whole + Fraction(int(digits), 10 ** len(digits)), len(digits))]


def _part(line: Line, at: int, count: Count | None) -> Count | None:
    """A numerator, if one is said, and a denominator that agrees with it."""
    place = count.end if count else at
    found = line.words.fractions.at(line.keys, place)
    if not found or line[place].kept or (count and count.value.denominator > 1):
        return None
    above, _, below = found[0].partition("/")
    if above.isdigit() and above != "1":
        return None if count else Count(Fraction(found[0]), found[1])
    numerator = count.value if count else Fraction(1)
    if above == ("n" if numerator == 1 else "1") or not 0 < numerator < 100:
        return None
    return Count(numerator / int(below), found[1])


def _fraction(line: Line, at: int, count: Count | None) -> Rewrite | None:
    part = _part(line, at, count)
    if not part or (line.mentions("coins") and line.past(part.end - 1, "also_nouns")):
        return None
    value, end = part
    if value > 1 and not count:
        return end, [number(value)]
    measured = _past_of_a(line, end)
    is_measure = line.past(measured, "units") or scale(line, measured)
    in_sum = line.follows(at, "operators") or line.past(end, "operators")
    before_number = cardinal(line, measured) and not line.past(measured, "articles")
    if not count and not line.is_sum:
        # Alone, only a half or a quarter of a unit: "half of" is an operation.
        bare = line.past(at, "bare_parts") and not line.follows(at, "determiners")
        if line[at - 1].values or line.words.numbers.end_at(line.keys, at):
            return None  # "Two half days" must not look like "2 1/2 days".
        if not bare or line.past(end, "of") or not (is_measure or (in_sum and not before_number)):
            return None
        if not is_measure and line.follows(at, "clock_minus") and line.mentions("at", "hours"):
            return None
    elif not line.is_sum and (
        line.past(end - 1, "also_nouns") or value >= 1 or line.past(at, "articles", "only_articles")
    ):
        of_something = line.past(end, "of") and (
            before_number or not line.past(end - 1, "also_nouns")
        )
        asked = line.follows(at, "of") and line.mentions("bare_parts") and line.ends(end)
        asked = asked and line.words.fractions.end_at(line.keys, at - 1)
        asked = asked or (not at and line.ends(end) and end + 1 >= len(line))
        if not (is_measure or in_sum or of_something or asked or line.mentions("decimal_talk")):
            return None
    text = f"{count.value if count else value.numerator}/"
    text += str((count.value if count else value.numerator) / value)
    end = line.skip(end, "only_articles") if is_measure else end
    return end, [Token("", text, Form.FRACTION, (value,))]


def _mixed(line: Line, count: Count) -> Rewrite | None:
    """As in "two and a half", "zweieinhalb", "2 1/2" and "an hour and a half"."""
    end = count.end
    if count.value.denominator > 1:
        return None
    following = line[end]
    if following.form is Form.FRACTION and following.values[0] < 1:
        if line.past(end - 1, "articles", "only_articles") or line.follows(end - 1, "months"):
            return None
        return end + 1, [number(count.value + following.values[0])]
    if line.past(end, "and_a_half"):
        return end + 1, [number(count.value + Fraction(1, 2))]
    unit_end = line.skip(end, "units")
    part = _and_part(line, unit_end)
    if not part or line.past(end - 1, "only_articles") == unit_end:
        return None
    if unit_end > end and line.past(_past_of_a(line, part.end), "units"):
        return None
    size = (scale(line, end - 1) or 0) if unit_end == end else 0
    if size and scale(line, part.end):
        return None  # "a billion and a quarter million"
    value = count.value + part.value * (size if size >= 10**6 else 1)
    return part.end, [number(value), *line.tokens[end:unit_end]]


def _and_part(line: Line, at: int) -> Count | None:
    if not (start := line.past(at, "and")):
        return None
    if line[start].form is Form.FRACTION:
        part: Count | None = Count(line[start].values[0], start + 1)
    else:
        count = cardinal(line, start, 0)
        part = _part(line, start, count) if count or line.past(start, "trailing_parts") else None
    if part and line.past(part.end - 1, "also_nouns") and line.mentions("coins"):
        return None
    return part if part and part.value < 1 else None


def _past_of_a(line: Line, at: int) -> int:
    return line.skip(line.skip(at, "of"), "articles", "only_articles")
