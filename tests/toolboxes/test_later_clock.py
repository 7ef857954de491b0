"""Plans on a clock with no battery: stale at boot, set with a jump, or wrong for a minute."""

from datetime import datetime, timedelta

import pytest

from ovos_skill_agent.agent.tools import Host
from ovos_skill_agent.toolboxes.later import LaterTools
from ovos_skill_agent.toolboxes.later.clock import DeviceClock
from support.planner import BERLIN, START, Flat, listening_bus, plan, speak_in
from support.real import eventually

OFF, ON = ("lamp", False), ("lamp", True)
LAMP_ON = {"device": "lamp", "on": True}
PI = "proc/device-tree"
RTC = "sys/class/rtc/rtc0"
SAVED = datetime(2027, 3, 11, 6, 58, tzinfo=BERLIN)
YEAR = timedelta(days=365)


@pytest.fixture
def flat(tmp_path):
    return Flat(tmp_path)


@pytest.fixture
def bus():
    return listening_bus()


def listed(agent):
    return agent.call("list_plans", {}).spoken


@pytest.mark.parametrize(
    ("files", "is_set"),
    [
        ([], True),
        ([PI], False),
        (["etc/fake-hwclock.data"], False),
        (["run/systemd/timesync/other"], False),
        ([PI, "run/systemd/timesync/synchronized"], True),
        ([PI, (f"{RTC}/hctosys", "1"), (f"{RTC}/since_epoch", "31")], False),
        ([PI, (f"{RTC}/since_epoch", f"{START.timestamp():.0f}")], True),
        ([PI, (f"{RTC}/since_epoch", f"{START.timestamp() + 3600:.0f}")], False),
    ],
)
def test_a_clock_that_may_be_a_saved_one_needs_a_sign_that_it_was_set(flat, files, is_set):
    flat.boot(START, *files)
    assert flat.clock.read().is_trusted is is_set


def test_a_sync_counts_until_the_next_boot_also_for_another_process(flat):
    flat.boot(START, PI)
    flat.is_synced = True
    assert flat.clock.read().is_trusted
    flat.is_synced = False
    assert type(flat.clock)(flat).read().is_trusted
    flat.boot(START)
    assert not flat.clock.read().is_trusted


def test_the_real_clock_runs_steadily_and_knows_its_boot(tmp_path):
    clock = DeviceClock(tmp_path)
    first, second = clock.read(), clock.read()
    assert first.boot and first.uptime <= second.uptime and first.steady_for <= second.steady_for
    assert clock.kernel_is_synced() in (True, False)


@pytest.mark.parametrize(("true_time", "done"), [((15, 0), []), ((7, 4), ["shed"])])
def test_no_plan_runs_on_the_saved_clock(flat, bus, true_time, done):
    with flat.agent(bus) as agent:
        plan(agent, "tomorrow at 7 am", "unlock", {"door": "shed"}, approve=lambda _: True)
    flat.boot(SAVED, PI)
    with flat.agent(bus) as agent:
        flat.wait(agent, minutes=3)
        assert not flat.done
        flat.is_synced = True
        flat.set_clock(SAVED.replace(hour=true_time[0], minute=true_time[1]), agent)
        eventually(lambda: flat.done == done)
        assert not bus.spoken
        assert [said[:15] for said in speak_in(bus)] == ([] if done else ["I missed a plan"])


def test_a_device_that_never_learns_the_time_says_so(flat, bus):
    with flat.agent(bus) as agent:
        plan(agent, "every day at 7 am")
    flat.boot(SAVED, PI)
    assert "has not been set" in LaterTools({}, Host(flat.folder), flat.clock).problems()[0]
    with flat.agent(bus) as agent:
        later = agent.toolboxes[-1]
        assert "clock hasn't been set" in listed(agent)
        assert "so I've planned nothing" in plan(agent, "at 9 am").spoken
        flat.wait(agent, minutes=6)
        assert "the clock has not been set" in later.problems()[0]
        assert "clock hasn't been set" in speak_in(bus)[0] and not speak_in(bus)
        flat.is_synced = True
        flat.wait(agent)
        eventually(lambda: flat.done == [OFF] and not later.problems())


@pytest.mark.parametrize("jump", [timedelta(0), timedelta(hours=8), -timedelta(hours=1), YEAR])
def test_a_delay_survives_the_jump(flat, bus, jump):
    flat.boot(SAVED, PI)
    with flat.agent(bus) as agent:
        plan(agent, "in 20 minutes")
        flat.wait(agent, minutes=2)
        flat.set_clock(flat.now + jump, agent)
        assert listed(agent) == "In 18 minutes: Turn off the lamp."
        flat.wait(agent, minutes=17, seconds=59)
        assert not flat.done
        flat.wait(agent, seconds=1)
        eventually(lambda: flat.done == [OFF])


def test_a_delay_survives_the_jump_and_then_a_reboot(flat, bus):
    flat.boot(SAVED, PI)
    with flat.agent(bus) as agent:
        plan(agent, "in 20 minutes")
        flat.set_clock(SAVED.replace(hour=15, minute=0), agent)
    flat.boot(SAVED.replace(hour=15, minute=5), "run/systemd/timesync/synchronized")
    with flat.agent(bus) as agent:
        assert listed(agent) == "In 15 minutes: Turn off the lamp."


@pytest.mark.parametrize("from_the_start", [False, True])
@pytest.mark.parametrize("error", [YEAR + timedelta(hours=1, minutes=2), -YEAR])
def test_plans_survive_a_wrong_year_for_a_minute(flat, bus, error, from_the_start):
    with flat.agent(bus) as agent:
        plan(agent, "every day at 4 pm")
        plan(agent, "at 5 pm", arguments=LAMP_ON)
    (flat.boot if from_the_start else flat.set_clock)(START + error)
    with flat.agent(bus) as agent:
        flat.wait(agent, minutes=1)
        assert not speak_in(bus) and not flat.done
        flat.set_clock(START + timedelta(minutes=1, seconds=5), agent)
        for count, minutes in enumerate((59, 60, 23 * 60), 1):
            flat.wait(agent, minutes=minutes)
            eventually(lambda count=count: len(flat.done) == count)
        assert flat.done == [OFF, ON, OFF] and not speak_in(bus)


def test_a_repeat_comes_back_from_a_year_that_was_wrong_for_long(flat, bus):
    with flat.agent(bus) as agent:
        plan(agent, "every day at 4 pm")
        flat.set_clock(START + YEAR, agent)
        flat.wait(agent, minutes=20)
        flat.set_clock(START + timedelta(minutes=20), agent)
        flat.wait(agent, minutes=20)
        flat.wait(agent, minutes=20)
        eventually(lambda: flat.done == [OFF])
