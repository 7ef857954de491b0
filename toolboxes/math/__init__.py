"""Arithmetic, units, statistics and equations: how the tools are presented to a model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import Example, Tool, Toolbox, ToolContext
from ovos_skill_agent.toolboxes.math import operations, plain_requests, units, wording
from ovos_skill_agent.toolboxes.math.readback import say_count
from ovos_skill_agent.understanding.utterance import Utterance


def _sum(request: str, expression: str, **more: Any) -> Example:
    return Example(request, {"expression": expression}, **more)


def _units(request: str, value: float, source: str, target: str) -> Example:
    return Example(request, {"value": value, "from_unit": source, "to_unit": target})


TOOLS = (
    tool(
        operations.evaluate_expression,
        acts=False,
        description="Calculate with + - * / ^ % sqrt() mean().",
        short_name="calc",
        calculator=True,
        examples=(
            _sum("postage for 6 parcels at 14 euros", "6*14"),
            _sum("raise 48 by 9 percent", "48+9%"),
            _sum(
                "A ferry carries 48 cars and 9 vans. 15 cars drive off. How many cars are left?",
                "48-15",
            ),
            _sum("shrink 90 by 45 percent", "90-45%"),
            _sum(
                "Ines knitted 7 rows fewer than Omar. Ines knitted 31 rows and drank 2 teas. "
                "How many rows did they knit together?",
                "31+38",
                thought="We need the rows of both. Ines knitted 31. That is 7 fewer than Omar, so "
                "Omar knitted 31+7 = 38. Together that is 31+38.",
            ),
            _sum(
                "area of a lawn 16 by 21",
                "16*21",
                result="336",
                answer="16 times 21 is 336.",
                next=_sum("share it among 7", "336/7"),
            ),
            _sum("how big is a 6 percent tax on 410", "6% of 410"),
            _sum(
                "A tank held 90 liters. We drained some, and 26 were left. Later 12 liters of rain "
                "fell in. How much did we drain?",
                "90-26",
                thought="We need the amount drained. The tank went from 90 to 26. The rain came "
                "later, so it does not count. We drained 90-26.",
            ),
            _sum(
                "We picked 26 plums, then 10 more, and put 4 in each jar. How many jars is that?",
                "(26+10)/4",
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
            _units("how many quarts make a liter", 1, "liters", "quarts"),
            Example(
                "3 stone and another 14, what's that in kilos", {}, written='(3+14,"stone","kilos")'
            ),
            _units(
                "a kiln at 900 kelvin, in celsius",
                900,
                "kelvin",
                "celsius",
            ),
            Example(
                "2 acres in 5 plots, how many square yards is each",
                {},
                written='(2,"acres","square yards")/5',
            ),
            Example(
                "I drink 6 pints a week for 11 weeks, how many liters is that",
                {},
                written='(6*11,"pints","liters")',
            ),
            Example("a third of 81 inches, in centimeters", {}, written='(81/3,"inches","cm")'),
            _units("the foal is 7 stone 3 pounds, in kilos", 7, "stone 3 pounds", "kilos"),
        ),
        say=wording.say_conversion,
        brief=wording.brief_conversion,
    ),
    tool(
        operations.statistics_summary,
        acts=False,
        description="Average, median, spread or total of numbers.",
        short_name="stats",
        examples=(Example("median of 13, 6 and 29", {"numbers": [13, 6, 29], "wanted": "median"}),),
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
    requests_file = Path(__file__).with_name("requests.txt")

    def tools(self) -> Sequence[Tool]:
        return TOOLS

    def read(self, utterance: Utterance, context: ToolContext) -> Claim | None:
        if context.is_hurried:
            return None  # any skill may have a sum
        if found := plain_requests.read_sum(utterance):
            return Claim(Sure.CAN, "a plain sum", (ToolCall("evaluate_expression", found),))
        if found := plain_requests.read_conversion(utterance):
            return Claim(Sure.CAN, "a plain conversion", (ToolCall("unit_convert", found),))
        if units.mixes_units(utterance.plain.split(), utterance.lang):
            return Claim(Sure.HELPS, "it names units of one kind", tools=("unit_convert",))
        return None

    def warm(self, timeout: float) -> None:
        units.load()
        say_count(2, "en")  # its first use loads a parser
