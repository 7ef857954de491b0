import time
from datetime import UTC, datetime

import pytest

from ovos_skill_agent.toolboxes.clock import clock_tools
from ovos_skill_agent.toolboxes.clock.operations import Clock
from support.bench import bench, results
from support.scripted import says

LLAMA_CPP = {"/v1/models": {"data": [{"id": "small.gguf", "owned_by": "llamacpp"}]}}


@pytest.fixture
def move_local_time():
    with pytest.MonkeyPatch.context() as patch:

        def move(minutes):
            patch.setenv("TZ", f"AAA-00:{minutes:02}")
            time.tzset()

        yield move
    time.tzset()


@pytest.mark.parametrize(
    ("tool_calling", "pages"),
    [("native", {}), ("constrained", {}), ("constrained", LLAMA_CPP), ("text", {})],
    ids=["native", "json", "grammar", "text"],
)
def test_three_minutes_later_the_prompt_is_the_same_and_the_time_is_not(
    tool_calling, pages, move_local_time
):
    def now(zone):
        return datetime(2026, 3, 2, 8, time.localtime().tm_gmtoff // 60, tzinfo=zone)

    openings, told = [], []
    tools = clock_tools(Clock(UTC, now))
    with bench(tools=tools, tool_calling=tool_calling, pages=pages) as (agent, brain):
        for minutes in (0, 3):
            move_local_time(minutes)
            brain.requests.clear()
            brain.script[:] = says("Action: get_current_datetime\nAction Input: {}"), says("So.")
            told.append(results(list(agent.ask("what time is it")))[0].result["iso"][11:16])
            openings.append(brain.requests[0])
    assert told == ["08:00", "08:03"]
    assert openings[0] == openings[1]
