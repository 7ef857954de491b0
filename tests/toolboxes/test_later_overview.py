"""What a screen shows of the plans."""

from ovos_skill_agent.toolboxes.later.overview import PlanOverview
from support.planner import Flat, plan
from support.real import eventually


def test_plans_and_failures_are_shown_and_cancelled_with_no_agent(tmp_path):
    flat = Flat(tmp_path)
    shown = PlanOverview(tmp_path, flat.clock)
    assert (shown.plans("en"), shown.failures("en"), shown.cancel(1)) == ([], [], False)
    with flat.agent() as agent:
        plan(agent, "every weekday at 6:30 am")
        plan(agent, "at 7 pm", arguments={"device": "lamp", "on": True})
        plan(agent, "in 1 minute", arguments={"device": "fan", "on": True})
        flat.wait(agent, minutes=1)
        eventually(lambda: shown.failures("en"))
    first, second = shown.plans("en")
    assert (first.when, first.what, first.repeats) == ("Today at 7 PM", "Turn on the lamp", False)
    assert (second.when, second.due.hour, second.repeats) == ("Every weekday at 6:30 AM", 6, True)
    assert shown.plans("de")[0].when == "Heute um 19 Uhr"
    assert [one.text for one in shown.failures("en")] == [
        "A plan didn't work. Today at 3:01 PM: Turn on the fan."
    ]
    assert shown.cancel(first.id) and not shown.cancel(first.id)
    assert shown.plans("en") == [second]
