"""Math results as a sentence for the listener (`say_`) and in a few tokens for the model."""

from typing import Any

from ovos_skill_agent.agent.tools import Arguments
from ovos_skill_agent.speech.numbers import say_about, say_measure, say_number
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.math import equations, units


def say_value(arguments: Arguments, result: Any, lang: str) -> str:
    value = say_about(result["result"], lang, noise=0)
    if unit := result.get("unit"):
        plain = unit.replace("_", " ").replace("/", " per ")
        value = say_measure(value, unit, lang) or f"{value} {plain}"
    return phrase(lang, "math_result", value=value)


def say_conversion(arguments: Arguments, result: Any, lang: str) -> str | None:
    value = float(arguments["value"])
    done = units.convert(value, result["from_unit"], result["to_unit"], lang)
    given = say_number(value, lang, noise=0)
    source = say_measure(given, done.source, lang)
    target = say_measure(say_about(done.value, lang, noise=0), done.target, lang)
    if not source or not target:
        return None
    name = "math_convert_one" if given == "1" else "math_convert"
    return phrase(lang, name, source=source[0].upper() + source[1:], target=target)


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
    return phrase(lang, "math_solution", name=equations.read(result["equation"])[1], value=value)


def brief_value(result: Any) -> str:
    if unit := result.get("unit"):
        return f"{_short(result['result'])} {unit}"
    return _short(result["result"], digits=10)


def brief_conversion(result: Any) -> str:
    return f"{_short(result['result'])} {result['to_unit']}"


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
