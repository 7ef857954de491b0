"""Solve `expression = 0` with sympy. Run as a script: JSON in, JSON out.

sympy cannot be interrupted and never gives back its memory, so it gets a process of its own.
Its own parsers run `eval`, so its objects are built from the syntax tree.
"""

import ast
import json
import operator
import resource
import sys
from typing import Any

CPU_SECONDS = 10
MEMORY_BYTES = 1 << 30

_OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


def solve(source: str, unknown: str) -> list[float] | None:
    """All real solutions, or None where there is no finite list of them."""
    import sympy

    symbol = sympy.Symbol(unknown, real=True)
    names = {"pi": sympy.pi, "e": sympy.E, "tau": 2 * sympy.pi, unknown: symbol}
    functions = {name: getattr(sympy, name) for name in ("sqrt", "exp", "log", "ln")} | {
        "abs": sympy.Abs,
        "pow": operator.pow,
        "log2": lambda value: sympy.log(value, 2),
        "log10": lambda value: sympy.log(value, 10),
        "percent": lambda value: value / 100,
    }

    def build(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value):
                return sympy.Rational(repr(value))
            case ast.Name(name):
                return names[name]
            case ast.UnaryOp(sign, operand):
                return -build(operand) if isinstance(sign, ast.USub) else build(operand)
            case ast.BinOp(left, operation, right):
                return _OPERATORS[type(operation)](build(left), build(right))
            case ast.Call(ast.Name(name), arguments):
                return functions[name](*map(build, arguments))
        raise KeyError(node)

    try:
        expression = build(ast.parse(source, mode="eval").body)
    except KeyError:
        return None
    if expression.is_polynomial(symbol):
        polynomial = sympy.Poly(expression, symbol)
        if polynomial.domain.is_ZZ or polynomial.domain.is_QQ:
            return None if polynomial.is_zero else [float(x) for x in polynomial.real_roots()]
    found = sympy.solveset(expression, symbol, sympy.S.Reals)
    return [float(x) for x in found] if found.is_FiniteSet or found is sympy.S.EmptySet else None


if __name__ == "__main__":
    # These also end the process if its parent is killed first.
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    json.dump(solve(*json.load(sys.stdin)), sys.stdout)
