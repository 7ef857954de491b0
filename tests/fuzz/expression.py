"""Fuzz the calculator and its quantities, the equation reader and the units with atheris.

    python tests/fuzz/expression.py -len_control=0 -max_len=40 -max_total_time=60 -timeout=2

Any text must give a number that can be said, or a ToolError, and quickly.
"""

import sys
import warnings
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["ovos_skill_agent"]):
    from ovos_skill_agent.agent.errors import ToolError
    from ovos_skill_agent.agent.tools import ToolContext
    from ovos_skill_agent.speech.numbers import say_about
    from ovos_skill_agent.toolboxes.math import equations, expression, operations, units

PIECES = [
    *(f"{name}(" for name in expression.FUNCTIONS),
    *"0123456789.,+-*/^%!()[]= xe×√°½_",
    *["))", "**", "999", "1e308", "1e-320", "10**999", "0.5", ",000", " of ", " off ", "pi"],
    *[" million", " mod ", " per ", "km", "square ", "degC", "mpg", "octave", "delta_", "dB"],
    *[" to ", " in ", " miles", " feet ", " inches", " kg", " cups", " hours", " days", " apples"],
]


def check(data):
    if data[:1] < b"\x40":
        text = data[1:].decode("utf-8", "replace")
    else:
        text = "".join(PIECES[byte % len(PIECES)] for byte in data[1:])
    evaluation = operations.evaluate_expression(text, ToolContext())
    assert evaluation.error or say_about(evaluation.result, "en-US", noise=0)
    with suppress(ToolError):
        equations.read(text)
    with suppress(ToolError):
        source, _, target = text.partition("=")
        units.convert(-2.5, source, target or source, "en-US")


if __name__ == "__main__":
    warnings.simplefilter("error")
    units.load()
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
