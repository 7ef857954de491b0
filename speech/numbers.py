"""Numbers in digits, rounded as a person would say them. The error stays under half a percent.

There are no thousands separators: one language's separator is another's decimal mark.
"""

import math
from decimal import ROUND_HALF_UP, Decimal

from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.vocabulary import table

FLOAT_NOISE = 1e-12
_SHORT_DIGITS = 6
_EXACT_MEASURE_DIGITS = 5
_WHOLE_DIGITS = 40
_GIVEN_DECIMALS = 5
_HUGE = 10**15


def say_number(value: float, lang: str, noise: float = FLOAT_NOISE) -> str:
    """A value nearer to zero than `noise` is zero: pass 0 for one that is known to be real."""
    number = _rounded(value, noise)
    if number and not -7 < number.adjusted() < (_WHOLE_DIGITS if isinstance(value, int) else 15):
        power = number.adjusted()
        mantissa = _digits(number.scaleb(-power), lang)
        return phrase(lang, "number_scientific", mantissa=mantissa, power=power)
    return _digits(number, lang)


def say_about(value: float, lang: str, noise: float = FLOAT_NOISE) -> str:
    """Like `say_number`, with an "about" in front if it was rounded."""
    number = say_number(value, lang, noise)
    exact = abs(value) < noise or _rounded(value, noise) == _decimal(value)
    return number if exact else phrase(lang, "number_about", number=number)


def say_roughly(value: float, lang: str) -> str:
    """For a measure: 176.67 degrees are about 177. A short exact value stays as it is."""
    number = _decimal(value)
    if len(number.normalize().as_tuple().digits) <= _EXACT_MEASURE_DIGITS or abs(number) >= _HUGE:
        return say_about(value, lang, noise=0)
    rough = number.quantize(Decimal(1).scaleb(min(number.adjusted() - 2, 0)), ROUND_HALF_UP)
    said = say_number(int(rough) if abs(rough) >= 100 else float(rough), lang, noise=0)
    return said if rough == number else phrase(lang, "number_about", number=said)


def say_given(value: float, lang: str, cents: bool = False) -> str:
    """A number from the question, unrounded. Only an earlier step's result has many decimals."""
    number = _decimal(value)
    if abs(number) >= _HUGE or number != round(number, _GIVEN_DECIMALS):
        return say_about(value, lang, noise=0)
    return _digits(number, lang, places=2 if cents else 0)


def say_price(value: float, lang: str) -> str:
    """To the cent, unless that would lose much of a small amount."""
    number = _decimal(value)
    if abs(number) >= _HUGE:
        return say_about(value, lang)
    price = number.quantize(Decimal("0.01"), ROUND_HALF_UP)
    if price == number:
        return _digits(price, lang, places=2)
    if abs(number) < 1:
        return say_about(value, lang, noise=0)
    return phrase(lang, "number_about", number=_digits(price, lang, places=2))


def say_measure(number: str, unit: str, lang: str) -> str | None:
    """A number that is said already, with a unit. None if units.list does not have that key."""
    if not (names := table(lang, "units.list").get(unit)):
        return None
    if number != "1":
        return f"{number} {names[1]}"
    # A voice reads the digit as in counting: "eins Meile", "uno hora".
    words = {key: word for word, keys in table(lang, "one.list").items() for key in keys}
    return f"{words.get(unit, words['*'])} {names[0]}"


def decimal_mark(lang: str) -> str:
    return table(lang, "speech_words.list")["decimal_mark"][0]


def _decimal(value: float) -> Decimal:
    if isinstance(value, int):
        return Decimal(value)
    if not math.isfinite(value):
        raise ValueError(f"{value} cannot be said as a number")
    return Decimal(f"{value:.15g}")


def _rounded(value: float, noise: float) -> Decimal:
    number = _decimal(value)
    if not number or abs(value) < noise:
        return Decimal(0)
    size = number.adjusted()
    if isinstance(value, int) and size < _WHOLE_DIGITS:
        return number
    if len(number.normalize().as_tuple().digits) <= _SHORT_DIGITS and not isinstance(value, int):
        return number
    last_place = -2 if 0 <= size < 15 else size - 2
    return number.quantize(Decimal(1).scaleb(last_place), ROUND_HALF_UP)


def _digits(number: Decimal, lang: str, places: int = 0) -> str:
    whole, _, fraction = f"{number:f}".partition(".")
    fraction = fraction.rstrip("0")
    return whole + decimal_mark(lang) + fraction.ljust(places, "0") if fraction else whole
