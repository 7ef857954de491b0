"""Amounts with a larger and a smaller unit, such as prices and heights, and amounts below zero."""

from dataclasses import replace
from fractions import Fraction

from ovos_skill_agent.understanding.spoken.pairs import second_of_pair
from ovos_skill_agent.understanding.spoken.tokens import Form, Line, Rewrite, Token, number

_SIGNED = (Form.WHOLE, Form.DECIMAL, Form.FRACTION)


def read_measure(line: Line, at: int) -> Rewrite | None:
    if (first := line.whole(at, 0, 10**12)) is None:
        return None
    return _imperial(line, at, first) or _price(line, at, first) or _metric(line, at, first)


def _price(line: Line, at: int, first: int) -> Rewrite | None:
    if not (unit_end := line.past(at + 1, "currencies")):
        return None
    start = line.skip(unit_end, "price_joint", "and")
    cents = line.whole(start, 1, 99)
    end = line.past(start + 1, "cents")
    guess = False
    if not (cents and end):
        found = second_of_pair(line, line.skip(unit_end, "price_joint"))
        if not found or _has_own_unit(line, found[1]):
            return None
        if line.past(at + 1, "weights") and line.mentions("weighing"):
            return None
        cents, end = found
        guess = not (line.ends(end) or line.past(end, "operators", "joints", "each"))
    price = number(first + Fraction(cents, 100), places=2, guess=guess)
    return end, [price, *line.tokens[at + 1 : unit_end]]


def _metric(line: Line, at: int, first: int) -> Rewrite | None:
    """As in "ein Meter achtzig" and "dos kilos trescientos"."""
    start = line.skip(at + 2, "price_joint")
    if line.past(at + 1, "meters") and (rest := line.whole(start, 10, 99)):
        amount = number(first + Fraction(rest, 100), places=2)
    elif line.past(at + 1, "kilos") and (rest := line.whole(start, 100, 999)):
        amount = number(first + Fraction(rest, 1000))
    else:
        return None
    return None if _has_own_unit(line, start + 1) else (start + 1, [amount, line[at + 1]])


def _imperial(line: Line, at: int, first: int) -> Rewrite | None:
    """Names the unit that is left unsaid in "five foot ten" and "eleven stone four"."""
    style = line.words.style
    if "foot" not in style or line.past(at, "only_articles"):
        return None
    units, place = style.get(line.keys[at + 1] if at + 1 < len(line) else ""), at + 2
    if not line.past(at + 1, "units") or (
        units == style["pound"] and not line.mentions("weighing")
    ):
        units = None
    is_height = line.mentions("height") or line.follows(at, "before_height")
    if not units and 4 <= first <= 7 and is_height and not line.is_number(at - 1):
        units, place = style["foot"], at + 1
    if not units or line.past(place, "only_articles") or _has_own_unit(line, place + 1):
        return None
    rest = line[place]
    if rest.form not in (Form.WHOLE, Form.DECIMAL) or not 0 < rest.values[0] < int(units[2]):
        return None
    smaller = number(rest.values[0])
    return place + 1, [number(first), Token(" ", units[0]), smaller, Token(" ", units[1])]


def _has_own_unit(line: Line, at: int) -> bool:
    return bool(line.past(at, "units", "dayparts") and not line.past(at, "operators")) or (
        line.is_number(at) and not line.past(at + 1, "ways")
    )


def with_cents_as_currency(line: Line) -> Line:
    """Beside "3 dollars", "60 cents" is 0.60 dollars, so that the two can be added."""
    if not line.mentions("cents"):
        return line
    names = [
        line[at + 1]
        for at in range(len(line))
        if line.is_number(at) and line.past(at + 1, "currencies")
    ]
    has_price = any(
        token.text in ("$", "€", "£") or (token.guess and token.form is Form.DECIMAL)
        for token in line.tokens
    )
    if len({name.text.lower()[:3] for name in names}) > 1 or not (names or has_price):
        return line

    def read(line: Line, at: int) -> Rewrite | None:
        cents, end = line.whole(at, 1, 99), line.past(at + 1, "cents")
        if not cents or not end or line.past(at, "articles", "only_articles"):
            return None
        if line.past(at + 1, "singular_units") and "pairs_are_hundreds" in line.words.style:
            return None
        unit = [replace(name, gap=" ") for name in names[:1]]
        return end, [number(Fraction(cents, 100), places=2), *unit]

    return line.rewritten(read)


def read_negative(line: Line, at: int) -> Rewrite | None:
    if line[at].form in _SIGNED:
        unit_end = line.skip(at + 1, "temperatures")
        if end := line.past(unit_end, "negative_after"):
            return end, [_negated(line[at]), *line.tokens[at + 1 : unit_end]]
        end = line.past(unit_end, "below_zero")
        if end and line[end].text == "0" and not line.past(end + 1, "units"):
            return end + 1, [_negated(line[at]), *line.tokens[at + 1 : unit_end]]
        return None
    dash = line[at].text in "-−" and not line[at + 1].gap and (line[at].gap or not at)
    start = at + 1 if dash else line.past(at, "minus", "negative")
    if not start or line[at].kept or line[start].form not in _SIGNED:
        return None
    if line.past(start, "only_articles"):
        return None
    if line.past(start, "articles") and not line.past(start + 1, "temperatures", "operators"):
        return None
    subtracts = line.is_number(at - 1) or line.follows(at, "units") or line[at - 1].text == ")"
    is_sign = (
        dash
        or line.past(at, "negative")
        or line.follows(at, "before_sign", "operators", "of")
        or line.past(start + 1, "temperatures")
        # Alone, "minus five" goes on from the last answer.
        or (not at and line.past(start + 1, "operators"))
    )
    if not is_sign or (subtracts and not line.follows(at, "operators")):
        return None
    return start + 1, [_negated(line[start])]


def _negated(token: Token) -> Token:
    token = number(token.values[0]) if token.unsure else token
    return replace(token, text=f"-{token.text}", values=(-token.values[0],))
