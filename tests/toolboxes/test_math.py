import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec

import pytest

from ovos_skill_agent.agent.results import to_json
from ovos_skill_agent.agent.tools import Asker, ToolContext
from ovos_skill_agent.speech.vocabulary import languages, table
from ovos_skill_agent.toolboxes.math import TOOLS, equations
from support.real import require

BY_NAME = {tool.name: tool for tool in TOOLS}


def call(name, lang="en-US", **arguments):
    return to_json(BY_NAME[name].run(arguments, ToolContext(Asker(lang))))


def said(name, lang="en-US", **arguments):
    return BY_NAME[name].wording.say(arguments, call(name, lang, **arguments), lang)


@pytest.mark.parametrize(
    ("expression", "value"),
    {
        "2^10": 1024,
        "round(3.14159, 2)": 3.14,
        "round(2.5)": 3,
        "1,250 * 4": 5000,
        "$1,250.50 × 2 =": 2501,
        "max(1,250)": 250,
        "max(1,250, 900)": 1250,
        "sqrt(1,000,000)": 1000,
        "2,5 * 2": 5,
        "3 x 4": 12,
        "0x4": 0,
        "9 ÷ 2": 4.5,
        "5!": 120,
        "(1+2)!": 6,
        "15%": 0.15,
        "15% of 80": 12,
        "15 percent of 80": 12,
        "15% off 80": 68,
        "15% off of 80": 68,
        "80 - 15%": 68,
        "80 + 10% + 10%": 96.8,
        "80 - 15% * 80": 68,
        "10% + 5%": 0.15,
        "10 % 3": 1,
        "10 % -3": -2,
        "12*3=38": 36,
        "1 000 000 / 8": 125000,
        "10 mod 3": 1,
        "math.sqrt(16) + cbrt(27)": 7,
        "√9 + 2²": 7,
        "2(3+4)": 14,
        "2pi/tau": 1,
        "1 1/2 * 2": 3,
        "1½ * 2": 3,
        "3/4 of 12": 9,
        "2.5 million / 1e3": 2500,
        "sin(30°)": 0.5,
        "sin(pi)": 0,
        "0.1 + 0.2 - 0.3": 0,
        "1000.1 - 1000 - 0.1": 0,
        "log(8, 2)": 3,
        "log10(1000)": 3,
        "sum([1, 2, 3])": 6,
        "comb(49, 6)": 13983816,
        "-2^2": -4,
        "007 + 1.05": 8.05,
        "2^64": 2**64,
    }.items(),
)
def test_arithmetic_is_read_as_people_write_it(expression, value):
    assert call("evaluate_expression", expression=expression) == {
        "result": value,
        "expression": expression,
    }


@pytest.mark.parametrize(
    ("expression", "cause"),
    {
        "9**9**9": "too large",
        "factorial(10**8)": "too large",
        "comb(10**9, 10**8)": "too large",
        "round(5, -10**9)": "too large",
        "1e999": "too large",
        "1/0": "division by zero",
        "sqrt(-1)": "no real value",
        "(-8)^0.5": "no real value",
        "sqrt()": "does not take 0",
        "3 * apples": "apples is not a number",
        "open(1)": "unknown function open",
        "(1).real": "write only numbers",
        "'a' * 3": "write only numbers",
        "": "write only numbers",
        "1+" * 600: "1000 characters",
        "-" * 900 + "1": "steps",
    }.items(),
    ids=lambda value: value[:20],
)
def test_what_cannot_be_calculated_gives_the_cause(expression, cause):
    result = call("evaluate_expression", expression=expression)
    assert cause in result["error"]
    assert "result" not in result


@pytest.mark.parametrize(
    ("value", "source", "target", "expected", "category"),
    [
        (1000, "meters", "KM", 1, "length"),
        (2, "kilos", "lbs", 4.40925, "mass"),
        (16, "ounces", "cups", 2, "volume"),
        (1, "cup", "fluid_ounces", 8, "volume"),
        (1, "m3", "floz", 33814.02, "volume"),
        (100, "Mb", "MB", 12.5, "data"),
        (1, "mib", "mb", 1.048576, "data"),
        (32, "degrees Fahrenheit", "°C", 0, "temperature"),
        (100, "℃", "f", 212, "temperature"),
        (212, "farenheit", "celcius", 100, "temperature"),
        (36, "km/h", "meters per second", 10, "speed"),
        (100, "kph", "mph", 62.1371, "speed"),
        (9, "square feet", "sq yd", 1, "area"),
        (1, "m²", "sqft", 10.7639, "area"),
        (1, "year", "days", 365, "time"),
        (2, "Meilen", "kilómetros", 3.218688, "length"),
        (1, "furlong", "feet", 660, "length"),
        (30, "mpg", "l/100km", 7.84049, "fuel use"),
    ],
)
def test_units_are_known_by_their_everyday_names(value, source, target, expected, category):
    result = call("unit_convert", value=value, from_unit=source, to_unit=target)
    assert result["result"] == pytest.approx(expected, rel=1e-5, abs=0)
    assert result["category"] == category


@pytest.mark.parametrize(
    ("source", "target", "cause"),
    [
        ("cups", "pounds", "density"),
        ("bytes", "degrees", "different things"),
        ("dollars", "euros", "unknown unit 'dollars'"),
        ("m**9**9**9", "m", "unknown unit"),
        ("", "m", "unknown unit"),
    ],
)
def test_an_impossible_conversion_says_why(source, target, cause):
    assert cause in call("unit_convert", value=1, from_unit=source, to_unit=target)["error"]


@pytest.mark.parametrize("lang", languages())
def test_every_unit_is_understood_and_said_in_every_language(lang):
    names = table(lang, "units.list")
    assert names.keys() == table("en-US", "units.list").keys()
    for one, many, *_ in names.values():
        assert (
            said("unit_convert", lang, value=2, from_unit=one, to_unit=many).count(f"2 {many}") == 2
        )


def test_statistics_use_the_sample_deviation():
    assert call("statistics_summary", numbers=[2, 4, 6]) == {
        "count": 3,
        "mean": 4,
        "median": 4,
        "stdev": 2,
        "minimum": 2,
        "maximum": 6,
        "total": 12,
    }
    assert "stdev" not in call("statistics_summary", numbers=[2])
    assert "from 1 to" in call("statistics_summary", numbers=[])["error"]


@pytest.fixture(params=["symbolic", "numeric"])
def method(request, monkeypatch):
    if request.param == "numeric":
        monkeypatch.setattr(equations, "find_spec", lambda name: None)
    else:
        require(find_spec("sympy"), "sympy is not installed")
        import_module("sympy")  # the first import compiles it, which can outlast an equation's time
    return request.param


@pytest.mark.parametrize(
    ("equation", "solutions"),
    {"2*x+6=0": [-3], "x-5000": [5000], "2y(y - 1) == 12": [-2, 3], "2^x = 32": [5]}.items(),
)
def test_equations_are_solved_with_or_without_sympy(method, equation, solutions):
    result = call("solve_equation", equation=equation)
    assert (result["solutions"], result["method"]) == (solutions, method)


@pytest.mark.parametrize("equation", ["1/(x-0.3)", "1/(x-0.33)", "exp(x)", "x^2 = -1"])
def test_a_pole_or_a_vanishing_value_is_no_root(method, equation):
    assert call("solve_equation", equation=equation)["solutions"] == []


def test_the_longest_equation_that_is_accepted_is_solved(method):
    assert call("solve_equation", equation="x" + "+1" * 150)["solutions"] == [-150]


def test_what_sympy_cannot_list_is_searched_for():
    result = call("solve_equation", equation="cos(x) = x")
    assert (result["solutions"], result["method"]) == ([pytest.approx(0.739085133)], "numeric")


@pytest.mark.parametrize(
    ("equation", "cause"),
    {
        "x = 9**9**9": "too large",
        "x + factorial(10**8)": "too large",
        "x**(9**9) = 2": "too large",
        "x + y = 2": "x, y",
        "2 = 2": "none",
        "2x = x + x": "every x",
    }.items(),
)
def test_an_unfit_equation_is_refused_before_sympy_starts(equation, cause, monkeypatch):
    monkeypatch.delattr(equations, "_with_sympy")
    assert cause in call("solve_equation", equation=equation)["error"]


def test_python_in_an_equation_is_not_run(tmp_path):
    target = tmp_path / "made"
    assert call("solve_equation", equation=f"x = open('{target}', 'w')")["error"]
    assert not target.exists()


def test_results_are_said_in_natural_sentences():
    assert said("evaluate_expression", expression="50/7") == "50 divided by 7 is about 7.14."
    assert said("evaluate_expression", "de-DE", expression="5/2") == "5 geteilt durch 2 ist 2,5."
    assert said("unit_convert", value=3, from_unit="mi", to_unit="km") == (
        "3 miles is about 4.83 kilometers."
    )
    assert said("unit_convert", value=32, from_unit="f", to_unit="c") == (
        "32 degrees Fahrenheit is 0 degrees Celsius."
    )
    assert said("unit_convert", value=12, from_unit="in", to_unit="ft") == "12 inches is 1 foot."
    assert said("unit_convert", value=1, from_unit="parsec", to_unit="km") is None
    assert said("statistics_summary", numbers=[1, 2], wanted="mean") == "The average is 1.5."
    assert said("statistics_summary", numbers=[1, 2]) is None
    assert said("solve_equation", equation="x^2=4") == "x is -2 or 2."


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.name)
def test_every_example_works_and_has_a_short_result(tool):
    for example in (one for one in tool.teaching.examples if not one.written):
        while example:
            called = BY_NAME[example.tool or tool.name]
            assert 0 < len(called.wording.brief(call(called.name, **example.arguments))) < 100
            example = example.next


def test_heavy_libraries_are_not_loaded_by_the_import():
    code = (
        "import sys, ovos_skill_agent.toolboxes.math; print({'pint', 'sympy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
