"""Arithmetic, units, statistics and equations: how the tools are presented to a model."""

from collections.abc import Sequence

from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.tools import Example, Tool, Toolbox
from ovos_skill_agent.toolboxes.math import operations, units, wording

TOOLS = (
    tool(
        operations.evaluate_expression,
        acts=False,
        description="Calculate arithmetic, percentages, powers and roots.",
        short_name="calc",
        examples=(
            Example("What's 46 times 19?", {"expression": "46*19"}),
            Example("Take 35 percent off 62 euros.", {"expression": "62-35%"}),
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
            Example(
                "How many yards are in 7 miles?",
                {"value": 7, "from_unit": "mile", "to_unit": "yard"},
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
        examples=(Example("Average 13, 6 and 29.", {"numbers": [13, 6, 29], "wanted": "mean"}),),
        say=wording.say_summary,
        brief=wording.brief_summary,
    ),
    tool(
        operations.solve_equation,
        acts=False,
        description="Solve an equation in one unknown.",
        short_name="solve",
        examples=(Example("Find x if 7 x less 4 makes 59.", {"equation": "7*x-4=59"}),),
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
