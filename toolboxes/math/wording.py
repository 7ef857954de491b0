"""Math results as a sentence for the listener (`say_`) and in a few tokens for the model."""

from functools import reduce
from typing import Any

from ovos_skill_agent.agent.tools import Arguments
from ovos_skill_agent.speech.numbers import say_about, say_given, say_measure, say_roughly
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.math import equations, units
from ovos_skill_agent.toolboxes.math.expression import parse
from ovos_skill_agent.toolboxes.math.measures import Measure, Restated, restate
from ovos_skill_agent.toolboxes.math.operations import work_out
from ovos_skill_agent.toolboxes.math.quantities import SHARE_OF_A_MEASURE
from ovos_skill_agent.toolboxes.math.readback import say_part_of, say_result, say_sum
from ovos_skill_agent.toolboxes.math.spoken import read_sum


def say_value(arguments: Arguments, result: Any, lang: str) -> str:
    """The sum is read back with its result, so that a mishearing can be heard."""
    asked = read_sum(result["expression"], lang)
    done = work_out(asked.text, lang)
    share = SHARE_OF_A_MEASURE.fullmatch(result["expression"])
    if share and (unit := units.known(share["unit"], lang)):
        amount = _measure(say_result(done.value, False, lang), unit, lang)
        if amount and (said := say_sum(parse(done.arithmetic), done.value, False, lang, amount)):
            return said
    if done.arithmetic and (said := say_sum(parse(done.arithmetic), done.value, asked.money, lang)):
        return said
    if done.restated and (said := _say_restated(done.restated, done.terms, lang)):
        return said
    value = say_result(done.value, asked.money and not done.unit, lang)
    if done.unit:
        plain = done.unit.replace("_", " ").replace("/", " per ")
        value = _measure(value, done.unit, lang) or f"{value} {plain}"
    return phrase(lang, "math_result", value=value)


def say_conversion(arguments: Arguments, result: Any, lang: str) -> str | None:
    done = restate(float(arguments["value"]), result["from_unit"], result["to_unit"], lang)
    return _say_restated(done, [], lang)


def _say_restated(done: Restated, terms: list[Measure], lang: str) -> str | None:
    amounts = terms or done.given
    given = [_given(number, unit, lang) for number, unit in amounts]
    wanted = [_measure(say_roughly(n, lang), unit, lang) for n, unit in done.wanted]
    if not all(given + wanted):
        return None
    plus = table(lang, "sum_wording.list")["+"][0]
    source = reduce(lambda a, b: plus.format(a=a, b=b), given) if terms else _compound(given, lang)
    target = _compound(wanted, lang)
    if done.rounded:
        target = phrase(lang, "number_about", number=target)
    name = "math_convert_one" if [number for number, _ in amounts] == [1] else "math_convert"
    return phrase(lang, name, source=source[0].upper() + source[1:], target=target)


def _given(number: float, unit: str, lang: str) -> str:
    whole = _measure("1", unit, lang)
    part = whole and say_part_of(number, whole, lang)
    return part or _measure(say_given(number, lang), unit, lang)


def _measure(number: str, unit: str, lang: str) -> str:
    return say_measure(number, units.SAID_AS.get(unit, unit), lang) or ""


def _compound(parts: list[str], lang: str) -> str:
    return reduce(lambda first, last: phrase(lang, "math_compound", first=first, last=last), parts)


def say_summary(arguments: Arguments, result: Any, lang: str) -> str | None:
    """Without `wanted`, only the model knows which of the figures was asked for."""
    wanted = arguments.get("wanted", "")
    if wanted not in result:
        return None
    figure = table(lang, "figures.list")[wanted][0]
    return phrase(
        lang, "math_figure", figure=figure, value=say_about(result[wanted], lang, noise=0)
    )


def say_solutions(arguments: Arguments, result: Any, lang: str) -> str | None:
    values = [say_about(value, lang, noise=0) for value in result["solutions"]]
    if not values:
        return phrase(lang, "math_no_solution")
    if len(values) > 4:
        return None
    *others, last = values
    value = phrase(lang, "list_or", first=", ".join(others), last=last) if others else last
    return phrase(
        lang,
        "math_solution",
        name=equations.read(read_sum(result["equation"], lang).text)[1],
        value=value,
    )


def brief_value(result: Any) -> str:
    if unit := result.get("unit"):
        return f"{_short(result['result'])} {unit}"
    return _short(result["result"], digits=10)


def brief_conversion(result: Any) -> str:
    return result.get("parts") or f"{_short(result['result'])} {result['to_unit']}"


def brief_summary(result: Any) -> str:
    return ", ".join(f"{name} {_short(value)}" for name, value in result.items())


def brief_solutions(result: Any) -> str:
    return " or ".join(map(_short, result["solutions"])) or "no real solution"


def _short(value: float, digits: int = 6) -> str:
    """Enough digits to calculate on with; a large value keeps its cents."""
    if isinstance(value, int):
        return str(value)
    return (
        str(round(value, 2)) if 10 ** (digits - 2) <= abs(value) < 1e15 else f"{value:.{digits}g}"
    )
