"""Arithmetic, units, statistics and equations: how the tools are presented to a model."""

from collections.abc import Sequence
from typing import Any

from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.tools import Example, Tool, Toolbox
from ovos_skill_agent.toolboxes.math import operations, units, wording


def _sum(request: str, expression: str, **more: Any) -> Example:
    return Example(request, {"expression": expression}, tool="evaluate_expression", **more)


def _units(request: str, value: float, source: str, target: str, **more: Any) -> Example:
    arguments = {"value": value, "from_unit": source, "to_unit": target}
    return Example(request, arguments, tool="unit_convert", **more)


TOOLS = (
    tool(
        operations.evaluate_expression,
        acts=False,
        description="Calculate arithmetic, percentages, powers and roots.",
        short_name="calc",
        examples=(
            _sum("take 35 percent off 62 euros", "35% off 62"),
            _sum("work out a 9 percent fee on 410", "9% of 410"),
            _sum("take 29 from 8", "8-29"),
            _sum("root of 52 plus 4 cubed", "sqrt(52)+4^3"),
            _sum("how many 6 seat vans for 54 people", "54/6"),
            _sum(
                "area of a lawn 16 by 21 meters",
                "16*21",
                result="336",
                answer="That's 336.",
                next=_sum("less 70", "336-70"),
            ),
        ),
        say=wording.say_value,
        brief=wording.brief_value,
    ),
    tool(
        operations.unit_convert,
        acts=False,
        description="Convert a value between units.",
        short_name="convert",
        examples=(
            _units("how many yards are in seven miles", 7, "miles", "yards"),
            _units("how many quarts make a liter", 1, "liters", "quarts"),
            _sum(
                "3 crates of 14 stone, what's that in kilos",
                "3*14",
                result="42",
                next=_units("", 42, "stone", "kilos"),
            ),
        ),
        say=wording.say_conversion,
        brief=wording.brief_conversion,
    ),
    tool(
        operations.statistics_summary,
        acts=False,
        description="Average, median, spread or total of numbers.",
        short_name="stats",
        examples=(Example("average 13, 6 and 29", {"numbers": [13, 6, 29], "wanted": "mean"}),),
        say=wording.say_summary,
        brief=wording.brief_summary,
    ),
    tool(
        operations.solve_equation,
        acts=False,
        description="Solve an equation in one unknown.",
        short_name="solve",
        examples=(Example("find x if 7 x less 4 makes 59", {"equation": "7*x-4=59"}),),
        say=wording.say_solutions,
        brief=wording.brief_solutions,
    ),
)


class MathTools(Toolbox):
    id = "ovos-math-tools"

    def tools(self) -> Sequence[Tool]:
        return TOOLS

    def warm(self, timeout: float) -> None:
        units.load()
