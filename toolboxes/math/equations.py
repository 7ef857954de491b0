"""Find the real solutions of an equation in one unknown."""

import ast
import json
import math
import os
import re
import subprocess
import sys
from collections.abc import Callable
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Literal

from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.toolboxes.math.expression import (
    CONSTANTS,
    MAX_CHARS,
    Real,
    evaluate,
    parse,
    tidy,
)

Method = Literal["symbolic", "numeric"]
Curve = Callable[[float], float]

MAX_SOLUTIONS = 10
SYMBOLIC_SECONDS = 10
_MAX_EXPONENT = 1_000
_REACH = 1e12
_STEPS = {step / 10 for step in range(201)} | {10 ** (step / 25) for step in range(-225, 301)}
_GRID = sorted(_STEPS | {-step for step in _STEPS})


def solve(equation: str, cancel: Cancellation) -> tuple[list[Real], Method]:
    tree, unknown = read(equation)

    def curve(value: float) -> float:
        cancel.check()
        try:
            return float(evaluate(tree, {unknown: value}))
        except (ToolError, OverflowError):
            return math.nan

    sides = [tree.left, tree.right]
    if all(_agree(sides, {unknown: value}) for value in (-7.31, -0.43, 0.57, 3.19, 1234.5)):
        raise ToolError(f"both sides are the same, so every {unknown} is a solution")
    method: Method = "symbolic"
    roots = _with_sympy(tree, unknown, cancel) if find_spec("sympy") else None
    if roots is None:
        method, roots = "numeric", _search(curve)
        if not roots:
            raise ToolError(f"found no real solution between -{_REACH:g} and {_REACH:g}")
    # sympy cancels x/x, and so may offer a value that the equation as written cannot take.
    distinct = {tidy(root) for root in roots if not math.isnan(curve(root))}
    return sorted(sorted(distinct, key=abs)[:MAX_SOLUTIONS]), method


def read(equation: str) -> tuple[ast.BinOp, str]:
    """The left side less the right side, and the name of the unknown."""
    if len(equation) > MAX_CHARS:
        raise ToolError(f"an equation may have {MAX_CHARS} characters")
    left, *rest = re.split("==?", equation.rstrip("=? "))
    if len(rest) > 1:
        raise ToolError("write one equation with one = sign, such as 2*x + 6 = 0")
    tree = ast.BinOp(parse(left, True), ast.Sub(), parse(rest[0] if rest else "0", True))
    names = _unknowns(tree)
    if len(names) != 1:
        found = ", ".join(sorted(names)) or "none"
        raise ToolError(f"an equation needs exactly one unknown, such as x; this has {found:.80}")
    return tree, names.pop()


def _unknowns(node: ast.expr) -> set[str]:
    """Also works out every part without an unknown, so that one too large is refused at once."""
    match node:
        case ast.Name(name):
            return {name} - CONSTANTS.keys()
        case ast.UnaryOp(_, operand):
            return _unknowns(operand)
        case ast.BinOp(left, _, right):
            parts = [left, right]
        case ast.Call(_, arguments):
            parts = arguments
        case _:
            evaluate(node, {})
            return set()
    names = [_unknowns(part) for part in parts]
    if not any(names):
        evaluate(node, {})
    fixed_power = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow) and not names[1]
    if fixed_power and names[0] and abs(evaluate(parts[1], {})) > _MAX_EXPONENT:
        raise ToolError(f"the power is too large: the limit is {_MAX_EXPONENT}")
    return set().union(*names)


def _agree(sides: list[ast.expr], unknowns: dict[str, float]) -> bool:
    try:
        left, right = (evaluate(side, unknowns) for side in sides)
        return math.isclose(left, right, rel_tol=1e-13)
    except (ToolError, OverflowError):
        return False


def _with_sympy(tree: ast.expr, unknown: str, cancel: Cancellation) -> list[float] | None:
    script = Path(__file__).with_name("symbolic.py")
    with (
        subprocess.Popen(
            [sys.executable, "-P", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        ) as child,
        cancel.on_cancel(child.kill),
    ):
        try:
            task = json.dumps([ast.unparse(tree), unknown]).encode()
            output, _ = child.communicate(task, SYMBOLIC_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()
            return None
    return json.loads(output) if child.returncode == 0 else None


def _search(curve: Curve) -> list[float]:
    points = [(x, curve(x)) for x in _GRID]
    # A run of zeros is a value too small for a float, as in exp(x) far to the left.
    roots = [
        x
        for (_, before), (x, y), (_, after) in zip(points, points[1:], points[2:], strict=False)
        if y == 0 and before != 0 and after != 0
    ]
    crossings = [
        (a, b) for (a, low), (b, high) in pairwise(points) if low < 0 < high or high < 0 < low
    ]
    for a, b in sorted(crossings, key=lambda pair: abs(pair[0]))[: 4 * MAX_SOLUTIONS]:
        roots += _bisect(curve, a, b)
    return [float(f"{root:.12g}") for root in roots]


def _bisect(curve: Curve, a: float, b: float) -> list[float]:
    start, rising = max(abs(curve(a)), abs(curve(b))), curve(a) < 0
    for _ in range(80):
        middle = (a + b) / 2
        value = curve(middle)
        if value == 0 or math.isnan(value):
            break
        a, b = (middle, b) if (value < 0) == rising else (a, middle)
    # The sign also changes at a pole or a step, but there the value does not shrink.
    return [middle] if abs(value) <= start * 1e-9 else []
