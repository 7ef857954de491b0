"""The plans.sqlite3 beside this file is of format 1, and was written on 10 March 2027 at 15:00."""

import shutil
from pathlib import Path

from ovos_skill_agent.toolboxes.later.store import PlanStore
from support.planner import Flat, listening_bus, speak_in
from support.real import eventually

STORED = Path(__file__).with_name("plans.sqlite3")


def test_plans_of_format_1_open_whole_and_run(tmp_path):
    shutil.copy(STORED, tmp_path)
    flat, bus = Flat(tmp_path), listening_bus()
    plans = PlanStore(tmp_path).plans()
    assert [plan.id for plan in plans] == list(range(2, 10))
    assert plans[2].call.route == {
        "session": {"session_id": "kitchen"},
        "destination": ["satellite"],
    }
    with flat.agent(bus) as agent:
        assert not speak_in(bus) and not agent.toolboxes[-1].problems()
        assert agent.call("list_plans", {}).spoken == (
            "A plan didn't work. Today at 3:01 PM: Turn on the fan. "
            "In 20 minutes: Turn off the lamp. Today at 7 PM: Unlock the back door. "
            "Every weekday at 6:30 AM: Turn on the Küchenlampe. "
            "On Friday at 8 PM: Turn off the hall light. On Friday at 8 PM: Unlock the back door. "
            "And 3 more."
        )
        for count, minutes in enumerate((20, 220, 690, 1440), 1):
            flat.wait(agent, minutes=minutes)
            eventually(lambda count=count: len(flat.done) == count)
    assert flat.done == [("lamp", False), "back door", *[("Küchenlampe", True)] * 2]
