"""The math tools' functions and outputs. A failure is returned in `error`, with no result."""

import statistics
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import ToolContext
from ovos_skill_agent.toolboxes.math import equations
from ovos_skill_agent.toolboxes.math.expression import Real, calculate, tidy
from ovos_skill_agent.toolboxes.math.measures import restate
from ovos_skill_agent.toolboxes.math.quantities import Quantity, calculate_with_units
from ovos_skill_agent.toolboxes.math.spoken import read_sum

MAX_NUMBERS = 100_000

Figure = Literal["mean", "median", "stdev", "minimum", "maximum", "total"]


class Evaluation(BaseModel):
    result: Real | None = None
    expression: str
    unit: str | None = None
    error: str | None = None


class Converted(BaseModel):
    result: Real | None = None
    from_unit: str
    to_unit: str
    category: str = "unknown"
    parts: str | None = None
    """The result in two units, such as `5 foot 10 inch`, if it was asked for so."""
    error: str | None = None


class Summary(BaseModel):
    count: int
    mean: Real | None = None
    median: Real | None = None
    stdev: Real | None = None
    minimum: Real | None = None
    maximum: Real | None = None
    total: Real | None = None
    error: str | None = None


class Solved(BaseModel):
    solutions: list[Real]
    equation: str
    method: equations.Method
    error: str | None = None


def evaluate_expression(expression: str, context: ToolContext) -> Evaluation:
    lang = context.asker.lang
    try:
        done = work_out(read_sum(expression, lang).text, lang)
    except ToolError as error:
        return Evaluation(expression=expression, error=str(error))
    return Evaluation(result=done.value, expression=expression, unit=done.unit or None)


def work_out(text: str, lang: str) -> Quantity:
    try:
        return Quantity(calculate(text), "", arithmetic=text)
    except ToolError:
        if quantity := calculate_with_units(text, lang):
            return quantity
        raise


def unit_convert(value: float, from_unit: str, to_unit: str, context: ToolContext) -> Converted:
    try:
        done = restate(value, from_unit, to_unit, context.asker.lang)
    except ToolError as error:
        return Converted(from_unit=from_unit, to_unit=to_unit, error=str(error))
    parts = " ".join(f"{number} {unit}" for number, unit in done.wanted)
    return Converted(
        result=done.value,
        from_unit=from_unit,
        to_unit=to_unit,
        category=done.category,
        parts=parts if done.in_two_units else None,
    )


def statistics_summary(numbers: list[float], wanted: Figure | None = None) -> Summary:
    """Gives every figure. `wanted` picks the one that is said aloud."""
    count = len(numbers)
    if not 0 < count <= MAX_NUMBERS:
        return Summary(count=count, error=f"give from 1 to {MAX_NUMBERS} numbers")
    if not all(abs(number) < 1e150 for number in numbers):
        return Summary(count=count, error="every number must be finite and below 1e150")
    # Summed as the decimals that were written, so that 0.1, 0.2 and -0.3 make 0.
    total = sum(Decimal(repr(number)) for number in numbers)
    return Summary(
        count=count,
        mean=tidy(float(total / count)),
        median=tidy(statistics.median(numbers)),
        stdev=tidy(statistics.stdev(numbers)) if count > 1 else None,
        minimum=tidy(min(numbers)),
        maximum=tidy(max(numbers)),
        total=tidy(float(total)),
    )


def solve_equation(equation: str, context: ToolContext) -> Solved:
    try:
        solutions, method = equations.solve(
            read_sum(equation, context.asker.lang).text, context.cancel
        )
    except ToolError as error:
        return Solved(solutions=[], equation=equation, method="numeric", error=str(error))
    return Solved(solutions=solutions, equation=equation, method=method)
