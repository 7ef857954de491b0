"""Numbers said side by side: a code, a year, a price, or hundreds as in "three fifty"."""

from fractions import Fraction

from ovos_skill_agent.understanding.spoken.tokens import Form, Line, Rewrite, Token, number

_MAX_CODE_DIGITS = 24
_REPEATS = {"double": 2, "triple": 3}


def read_code(line: Line, at: int) -> Rewrite | None:
    if not line[at].values and not line.past(at, "oh", *_REPEATS):
        return None
    labelled = line.follows(at, "labels")
    if not (labelled or line.mentions("codes")) or line.mentions("lists"):
        return None
    if not labelled and line.mentions("money") and not line[at + 2].values:
        return None
    digits, end = "", at
    while len(digits) < _MAX_CODE_DIGITS:
        times = next((count for cue, count in _REPEATS.items() if line.past(end, cue)), 1)
        place = end + (times > 1)
        token = line[place]
        if line.past(place, "oh"):
            group = "0"
        elif token.form is Form.WHOLE and not line.past(place, "only_articles"):
            group = str(token.values[0]) if token.unsure else token.text
        else:
            break
        if line.past(place + 1, "units", "dayparts"):
            break
        digits, end = digits + group * times, place + 1
    if end < at + 2 or len(digits) < 3:
        return None
    return end, [Token("", digits, Form.CODE, (Fraction(digits),))]


def second_of_pair(line: Line, at: int) -> tuple[int, int] | None:
    """Two digits' worth, as in "fifty", "oh five" and "05", and where it ends."""
    if line.past(at, "oh") or line[at].text == "0":
        digit = None if line.past(at + 1, "only_articles") else line.whole(at + 1, 1, 9)
        return (digit, at + 2) if digit else None
    value = line.whole(at, 1 if line[at].text.startswith("0") else 10, 99)
    return (value, at + 1) if value else None


def read_pair(line: Line, at: int) -> Rewrite | None:
    first = line.whole(at, 1, 999)
    start = line.skip(at + 1, "price_joint")
    if not first or not (found := second_of_pair(line, start)):
        return None
    second, end = found
    if start > at + 1 and (line.follows(at, "between") or not line.mentions("money", "height")):
        return None
    if line.past(at, "only_articles") or line.mentions("lists") or line.follows_a_device(at):
        return None
    if (percent := line.past(end, "percent")) and not line.past(percent, "of"):
        return None  # Nothing is set to 240 percent, though that much of a sum may be asked for.
    if line[at].unsure and line.follows(at, "determiners"):
        return None
    if line.past(at, "articles") and not line.mentions("height"):
        return None
    in_row = line.is_number(at - 1) or (line.is_number(end) and not line.past(end + 1, "ways"))
    if in_row and not line.follows(at - 1, "months"):
        return None
    is_year = 10 <= first <= 20 and not line.past(end, "units")
    has_hundreds = "pairs_are_hundreds" in line.words.style and first < 10

    def hundreds(guess: bool) -> Rewrite:
        return end, [number(first * 100 + second, guess=guess)]

    def decimal(guess: bool) -> Rewrite:
        return end, [number(first + Fraction(second, 100), places=2, guess=guess)]

    if line.past(end, "temperatures"):
        return hundreds(guess=False) if first < 10 else None
    if line.past(end, "singular_units") and "pairs_are_hundreds" in line.words.style:
        return None  # "Three twenty minute walks" counts walks.
    if line.past(end, "currencies") and (line.mentions("money") or not line.past(end, "weights")):
        return decimal(guess=True)
    if line.past(end, "meters") and first <= 2 and (line.mentions("height") or not has_hundreds):
        return decimal(guess=False)
    if line.past(end, "units"):
        is_range = line.past(end, "minutes")  # "Five ten minutes" is five or ten.
        return hundreds(guess=True) if has_hundreds and not is_range else None
    dated = line.follows(at, "before_years", "months") and not line.follows(at, "operators")
    if is_year and (dated or in_row or _after_day(line, at)):
        return hundreds(guess=line.mentions("money") and not line.follows(at, "months"))
    if line.mentions("money", "currencies", "cents", "split") or line[at - 1].text in (
        "$",
        "€",
        "£",
    ):
        return decimal(guess=True)
    if first <= 2 and line.mentions("height"):
        return decimal(guess="pairs_are_hundreds" in line.words.style)
    if has_hundreds and line.mentions("oven", "temperatures", "weighing"):
        return hundreds(guess=False)
    if is_year and first >= 17:
        return hundreds(guess=True)
    if second in (49, 95, 99):
        return decimal(guess=True)
    if line.follows(at, "operators", "of") or line.past(end, "operators"):
        return hundreds(guess=True) if has_hundreds else decimal(guess=True)
    if has_hundreds and second < 10:
        return hundreds(guess=True)
    if first == 1 and "pairs_are_hundreds" not in line.words.style:
        return decimal(guess=True)
    return None


def _after_day(line: Line, at: int) -> bool:
    return line[at - 1 - (line[at - 1].text == ",")].form is Form.ORDINAL
