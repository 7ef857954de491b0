import pytest

from ovos_skill_agent import tool
from support.bench import bench, results
from support.scripted import calls, says


def alarm(minutes: int, zone: str = "here") -> list:
    """Look up an alarm."""
    return [minutes, zone]


@pytest.mark.parametrize("blank", [None, "", " "])
def test_a_blank_optional_argument_is_left_out_and_a_number_in_quotes_is_a_number(blank):
    script = calls("alarm", minutes="5", zone=blank), says("Found.")
    with bench(*script, tools=[tool(alarm, acts=False)]) as (agent, _):
        assert results(agent.ask("alarm?"))[0].result == [5, "here"]
