"""The math tools' functions and outputs. A failure is returned in `error`, with no result."""

import statistics
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import ToolContext
from ovos_skill_agent.toolboxes.math import equations, units
from ovos_skill_agent.toolboxes.math.expression import Number, calculate, tidy
from ovos_skill_agent.toolboxes.math.quantities import calculate_with_units

MAX_NUMBERS = 100_000

Figure = Literal["mean", "median", "stdev", "minimum", "maximum", "total"]


class Evaluation(BaseModel):
    result: Number | None = None
    expression: str
    unit: str | None = None
    error: str | None = None


class Converted(BaseModel):
    result: Number | None = None
    from_unit: str
    to_unit: str
    category: str = "unknown"
    error: str | None = None


class Summary(BaseModel):
    count: int
    mean: Number | None = None
    median: Number | None = None
    stdev: Number | None = None
    minimum: Number | None = None
    maximum: Number | None = None
    total: Number | None = None
    error: str | None = None


class Solved(BaseModel):
    solutions: list[Number]
    equation: str
    method: equations.Method
    error: str | None = None


def evaluate_expression(expression: str, context: ToolContext) -> Evaluation:
    try:
        return Evaluation(result=calculate(expression), expression=expression)
    except ToolError as error:
        problem = str(error)
    try:
        if quantity := calculate_with_units(expression, context.asker.lang):
            return Evaluation(
                result=quantity.value, expression=expression, unit=quantity.unit or None
            )
    except ToolError as error:
        problem = str(error)
    return Evaluation(expression=expression, error=problem)


def unit_convert(value: float, from_unit: str, to_unit: str, context: ToolContext) -> Converted:
    try:
        done = units.convert(value, from_unit, to_unit, context.asker.lang)
        result = tidy(done.value)
    except ToolError as error:
        return Converted(from_unit=from_unit, to_unit=to_unit, error=str(error))
    return Converted(result=result, from_unit=from_unit, to_unit=to_unit, category=done.category)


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
        solutions, method = equations.solve(equation, context.cancel)
    except ToolError as error:
        return Solved(solutions=[], equation=equation, method="numeric", error=str(error))
    return Solved(solutions=solutions, equation=equation, method=method)
