"""Sums with units in them, as a small model writes them."""

import pytest

from ovos_skill_agent.agent.tools import ToolContext
from ovos_skill_agent.toolboxes.math.operations import evaluate_expression


@pytest.mark.parametrize(
    ("expression", "value", "unit"),
    [
        ("3 * 2 feet to yards", 2, "yard"),
        ("5 feet 3 inches in inches", 63, "inch"),
        ("1 km + 250 m", 1250, "meter"),
        ("2 feet to inches / 4", 6, "inch"),
        ("12 boxes * 6 eggs", 72, None),
        ("2 million meters to km", 2000, "kilometer"),
    ],
)
def test_units_are_converted_and_labels_are_dropped(expression, value, unit):
    done = evaluate_expression(expression, ToolContext())
    assert (done.result, done.unit, done.error) == (pytest.approx(value), unit, None)


@pytest.mark.parametrize(
    "expression",
    [
        "2y + 1",
        "5 to miles",
        "3 cups to miles",
        "1 feet + open('x')",
        "2 feet to __import__('os')",
        "2 m * 3 m to feet",
        "5 km + 3 kg",
    ],
)
def test_what_makes_no_sense_is_refused(expression):
    done = evaluate_expression(expression, ToolContext())
    assert done.error and done.result is None
