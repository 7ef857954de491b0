from contextlib import contextmanager

import pytest

from ovos_skill_agent import build_agent, tool
from ovos_skill_agent.agent.errors import Reason
from ovos_skill_agent.brains import backup
from ovos_skill_agent.settings import Settings
from support.bench import bench, failure, said
from support.scripted import HANG, ScriptedBrain, Status, calls, says, text
from support.timeouts import time_out_only_while


@contextmanager
def pair(*script, **settings):
    with (
        ScriptedBrain(respond=lambda _: says("From the backup.")) as second,
        bench(*script, backup_brains=[{"api_url": second.url}], **settings) as (agent, first),
    ):
        yield agent, first, second


@pytest.mark.parametrize(
    "fault", [[Status(401)], text("Half a sen"), [b'data: {"error": "no"}\n\n'], [HANG], says("")]
)
def test_the_backup_answers_if_nothing_was_said(fault, monkeypatch):
    with pair(fault, timeout=1) as (agent, first, _):
        time_out_only_while(monkeypatch, lambda: first.hanging)
        assert said(agent.ask("hello")) == ["From the backup."]


def test_there_is_no_switch_once_something_was_said():
    with pair(text("First. Half a sen")) as (agent, _, second):
        events = list(agent.ask("hello"))
    assert said(events) == ["First."]
    assert failure(events).reason is Reason.CUT_OFF
    assert second.requests == []


def test_the_backup_goes_on_from_a_tools_result(monkeypatch):
    rung = []

    def ring() -> str:
        """Ring the bell."""
        rung.append(1)
        return "rang"

    tools = [tool(ring, acts=True, harmless=True)]
    with pair(calls("ring"), [HANG], tools=tools, timeout=1) as (agent, first, second):
        time_out_only_while(monkeypatch, lambda: first.hanging)
        assert said(agent.ask("ring")) == ["From the backup."]
    assert rung == [1]
    assert second.requests[0]["messages"][-1]["content"] == "rang"


@pytest.mark.parametrize(("rest", "next_answer"), [(60, "From the backup."), (0, "Back again.")])
def test_a_brain_that_failed_is_rested_for_a_while(rest, next_answer, monkeypatch):
    monkeypatch.setattr(backup, "REST_SECONDS", rest)
    with pair([Status(401)], says("Back again.")) as (agent, _, _):
        list(agent.ask("hello"))
        assert said(agent.ask("hello")) == [next_answer]


def test_no_key_is_inherited(monkeypatch):
    monkeypatch.setenv("OVOS_AGENT_API_KEY", "hunter2")
    with pair([Status(401)]) as (agent, first, second):
        list(agent.ask("hello"))
    assert first.headers[0]["Authorization"] == "Bearer hunter2"
    assert "Authorization" not in second.headers[0]


def test_a_listed_brain_that_is_not_installed_is_named():
    agent = build_agent(Settings(brain="none", backup_brains="ovos-absent-plugin", toolboxes=[]))
    (problem,) = agent.problems
    assert "backup_brains" in str(problem) and "ovos-absent-plugin" in str(problem)
