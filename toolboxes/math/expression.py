"""Check an expression and work it out over its syntax tree. Nothing is ever run as code."""

import ast
import math
import operator
import statistics
from collections.abc import Callable, Mapping
from typing import Any

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.toolboxes.math.notation import to_python

Real = int | float

MAX_CHARS = 1_000
MAX_DIGITS = 1_000
_MAX_BITS = int(MAX_DIGITS / math.log10(2))
_MAX_DEPTH = 150
_TOO_LARGE = "the result is too large to work out"


def _power(base: Real, exponent: Real) -> Real:
    if abs(base) > 1 and exponent > _MAX_BITS / math.log2(abs(base)):
        raise OverflowError
    if isinstance(base, int) and isinstance(exponent, int) and exponent >= 0:
        return int(base**exponent)
    if base == 0 and exponent < 0:
        raise ZeroDivisionError
    return math.pow(base, exponent)


def _sum(left: Real, right: Real) -> Real:
    total = left + right
    if isinstance(total, float) and abs(total) < abs(left) / 100:
        # Floats that nearly cancel lay their rounding error bare, as in 1000.1 - 1000.
        return round(total, 14 - math.floor(math.log10(abs(left))))
    return total


def _whole(function: Callable[..., int], limit: float = math.inf) -> Callable[..., int]:
    def call(*values: Real) -> int:
        if any(value != int(value) for value in values):
            raise ValueError
        if values and values[-1] > limit:
            raise OverflowError
        return function(*map(int, values))

    return call


def _choices(function: Callable[[int, int], int]) -> Callable[..., int]:
    def call(total: int, chosen: int) -> int:
        factors = min(chosen, total - chosen) if function is math.comb else chosen
        if chosen <= total and factors * total.bit_length() > 10 * _MAX_BITS:
            raise OverflowError
        return function(total, chosen)

    return _whole(call)


def _round(value: Real, places: Real = 0) -> Real:
    """Halves go up, as at school; Python's own round sends them to the even neighbour."""
    if abs(places) > 300:
        raise OverflowError
    nudged = value if isinstance(value, int) and places >= 0 else value * (1 + 4e-16)
    return round(nudged, int(places))


def _wave(function: Callable[[float], float]) -> Callable[[float], float]:
    def call(angle: float) -> float:
        value = function(angle)
        if abs(value) > 1e15:
            raise ValueError
        return 0 if abs(value) < min(abs(angle), 1_000) * 1e-15 else value

    return call


_FROM_MATH = (
    "sqrt cbrt exp log log2 log10 log1p expm1 asin acos atan atan2 sinh cosh tanh asinh acosh "
    "atanh degrees radians floor ceil trunc fabs fmod hypot gamma erf"
)
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in _FROM_MATH.split()},
    **{name: _wave(getattr(math, name)) for name in ("sin", "cos", "tan")},
    **{name: _whole(getattr(math, name)) for name in ("gcd", "lcm", "isqrt")},
    **dict.fromkeys(("mean", "avg", "average"), lambda *values: statistics.fmean(values)),
    "factorial": _whole(math.factorial, MAX_DIGITS),
    "comb": _choices(math.comb),
    "perm": _choices(math.perm),
    "ln": math.log,
    "pow": _power,
    "mod": operator.mod,
    "abs": abs,
    "round": _round,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sum": lambda *values: sum(values),
    "percent": lambda value: value / 100,
}
CONSTANTS = {"pi": math.pi, "e": math.e, "tau": math.tau}
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: _sum,
    ast.Sub: lambda left, right: _sum(left, -right),
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
}
_SYNTAX = "write only numbers, + - * / ^ % and functions, such as (2 + 3) * sqrt(16)"


def calculate(text: str) -> Real:
    """Raises ToolError, and nothing else, for text that cannot be worked out."""
    return tidy(evaluate(parse(text), {}))


def tidy(value: Real) -> Real:
    """Without the last digits of a float, which are noise."""
    if isinstance(value, int):
        return value
    rounded = float(f"{value:.15g}")
    if not math.isfinite(rounded):
        raise ToolError(_TOO_LARGE)
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded


def parse(text: str, unknowns: bool = False) -> ast.expr:
    """A tree of only numbers, names, arithmetic and calls of FUNCTIONS."""
    if len(text) > MAX_CHARS:
        raise ToolError(f"an expression may have {MAX_CHARS} characters")
    source = to_python(text, frozenset(FUNCTIONS), unknowns)
    if any(char in source for char in "'\"#\\"):
        raise ToolError(f"cannot read this: {_SYNTAX}")
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ToolError(f"cannot read this: {_SYNTAX}") from None
    return _checked(tree, 0)


def _checked(node: ast.expr, depth: int) -> ast.expr:
    if depth > _MAX_DEPTH:
        raise ToolError(f"an expression may have {_MAX_DEPTH} steps in a row")
    match node:
        case ast.Constant(value) if type(value) in (int, float):
            return node
        case ast.Name():
            return node
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return ast.UnaryOp(sign, _checked(operand, depth + 1))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            left, right = _checked(left, depth + 1), _checked(right, depth + 1)
            if isinstance(sign, ast.Add | ast.Sub) and _is_percent(right) and not _is_percent(left):
                # As on a pocket calculator, 80 - 15% takes off 15% of 80.
                return ast.BinOp(left, ast.Mult(), ast.BinOp(ast.Constant(1), sign, right))
            return ast.BinOp(left, sign, right)
        case ast.Call(ast.Name(name) as function, arguments, []):
            if name not in FUNCTIONS:
                raise ToolError(f"unknown function {name:.40}; there are {' '.join(FUNCTIONS)}")
            if len(arguments) == 1 and isinstance(arguments[0], ast.List | ast.Tuple):
                arguments = arguments[0].elts
            return ast.Call(function, [_checked(item, depth + 1) for item in arguments], [])
    raise ToolError(f"this is not arithmetic: {_SYNTAX}")


def _is_percent(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Name("percent")):
            return True
        case ast.BinOp(left, ast.Add() | ast.Sub(), right):
            return _is_percent(right) and _is_percent(left)
    return False


def evaluate(node: ast.expr, unknowns: Mapping[str, float]) -> Real:
    match node:
        case ast.Constant(int() | float() as number):
            return _apply("a number", operator.pos, [number])
        case ast.Name(name) if name in unknowns or name in CONSTANTS:
            return unknowns[name] if name in unknowns else CONSTANTS[name]
        case ast.UnaryOp(sign, operand):
            return evaluate(operand, unknowns) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left, operation, right):
            values = [evaluate(left, unknowns), evaluate(right, unknowns)]
            return _apply("that power", _OPERATORS[type(operation)], values)
        case ast.Call(ast.Name(name), arguments):
            return _apply(name, FUNCTIONS[name], [evaluate(item, unknowns) for item in arguments])
    raise ToolError(f"{ast.unparse(node):.40} is not a number: {_SYNTAX}")


def _apply(name: str, function: Callable[..., Any], values: list[Real]) -> Real:
    try:
        result: Real = function(*values)
    except ZeroDivisionError:
        raise ToolError("division by zero has no result") from None
    except OverflowError:
        raise ToolError(_TOO_LARGE) from None
    except ValueError:
        raise ToolError(f"{name} has no real value for these numbers") from None
    except TypeError:
        raise ToolError(f"{name} does not take {len(values)} arguments") from None
    if result.bit_length() > _MAX_BITS if isinstance(result, int) else not math.isfinite(result):
        raise ToolError(_TOO_LARGE)
    return result
