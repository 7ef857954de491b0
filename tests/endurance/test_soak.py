"""A short run of benchmarks/soak.py's turns, and proof that its audit can fail."""

from contextlib import suppress

import pytest

from support.real import eventually
from support.soak import audit
from support.soak.driver import Soak
from support.soak.plan import FAULTS, Turn
from support.vitals import vitals


@pytest.mark.slow
def test_every_turn_keeps_the_rules_through_faults_stops_and_changes(tmp_path):
    with Soak(tmp_path, seed=1, sessions=50, think=1, turns_per_change=35) as soak:
        before = vitals(soak.ovos)
        soak.play(3)
        with suppress(AssertionError):  # a plan may still be on its way
            eventually(lambda: not soak.violations(), 30)
        assert soak.violations() == []

        def nothing_is_left():
            now = vitals(soak.ovos)
            ours = [name for name in now.threads if name.startswith(("agent", "brain", "tool"))]
            standing = ["agent page keeper", "agent settings"]
            return ours == standing and len(now.children) == len(before.children)

        eventually(nothing_is_left, 60)
        assert "unexpected error" not in soak.ovos.log()
        assert "The changed settings are in use" in soak.ovos.log()
        assert soak.runs()
    assert {fault for turn in soak.turns.values() for fault in turn.faults} == set(FAULTS)
    assert {"answered", "failed", "stopped"} <= set(map(audit.outcome, soak.turns.values()))


FIRST, LAST = ("sentence", "Here is r0t0."), ("sentence", "That ends r0t0.")
ASKED, SORRY = ("confirm", "Shall I?"), ("error_server", "Sorry.")
TOLD = ("sentence", "This is done: r0t0.")
ANSWERED, FAILED = ("done", "answered"), ("done", "failed")


@pytest.mark.parametrize(
    ("events", "runs", "rule"),
    [
        ([FIRST, LAST], 0, "it ends once"),
        ([FIRST, LAST, ANSWERED, ANSWERED], 0, "it ends once"),
        ([FIRST, ("done", "stopped"), LAST], 0, "nothing follows"),
        ([FIRST, FIRST, LAST, ANSWERED], 0, "once and in order"),
        ([("sentence", "Here is r1t0."), LAST, ANSWERED], 0, "its own"),
        ([FIRST, ANSWERED], 0, "an answer is whole"),
        ([FIRST, FAILED], 0, "ends in an apology"),
        ([SORRY, FAILED], 0, "has a cause"),
        ([("error_timeout", "Sorry."), FAILED], 0, "has a cause"),
        ([], 0, "it ends once"),
        ([ASKED, FIRST, LAST, ANSWERED], 0, "got its yes"),
        ([("done", "stopped")], 0, "a stop was asked for"),
        ([ASKED, FIRST, LAST, ANSWERED], 2, "at most once"),
        ([FIRST, LAST, ANSWERED], 1, "only after a yes"),
        ([ASKED, SORRY, FAILED], 1, "is told if the brain"),
        ([ASKED, TOLD, TOLD, SORRY, FAILED], 1, "nothing else is told"),
        ([ASKED, TOLD, FIRST, LAST, ANSWERED], 1, "nothing else is told"),
        ([ASKED, TOLD, SORRY, FAILED], 0, "told as done ran"),
        ([ASKED, ("sentence", "This is done: r1t0."), SORRY, FAILED], 1, "told is its own"),
    ],
)
def test_the_audit_finds_a_broken_rule(events, runs, rule):
    turn = Turn.draw(1, 0, 0, 1)
    turn.task, turn.said_yes, turn.act_reported = "shell", True, bool(runs)
    turn.events = [(turn.session, *event) for event in events]
    assert any(rule in found for found in audit.violations(turn, runs))
