"""ask, chat, tools and call, as real processes."""

import json
import os
import pty
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from ovos_skill_agent.agent import limits
from support.command import (
    COMMAND,
    json_lines,
    ovos_agent,
    write_mycroft_conf,
    write_skill_settings,
)
from support.real import eventually
from support.scripted import HANG, ScriptedBrain, Status, calls, last_message, says

FILES = "--set", "toolboxes=ovos-filesystem-tools"
WRITE = calls("write_file", path="note.txt", content="rain")


@pytest.fixture
def brain():
    with ScriptedBrain() as brain:
        write_skill_settings({"api_url": brain.url, "toolboxes": ["ovos-math-tools"]})
        yield brain


@contextmanager
def started(*arguments, stdin=subprocess.DEVNULL):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [COMMAND, *map(str, arguments)],
        stdin=stdin,
        # A test run that was started in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def at_terminal(*arguments):
    keyboard, terminal = pty.openpty()
    try:
        with started(*arguments, stdin=terminal) as process:
            yield process, lambda keys: os.write(keyboard, keys.encode())
    finally:
        os.close(keyboard)
        os.close(terminal)


def read_until(stream, ending):
    seen = b""
    while not seen.endswith(ending.encode()):
        assert (byte := stream.read(1)), seen
        seen += byte
    return seen.decode()


def test_ask_prints_only_the_answer_and_prints_it_as_text(brain):
    brain.script = [calls("evaluate_expression", expression="6*7"), says("It is \x1b[2J42.")]
    done = ovos_agent("ask", "six", "sevens")
    assert done.returncode == 0
    assert done.stdout.startswith("It is") and done.stdout.endswith("42.\n")
    assert "\x1b" not in done.stdout
    assert "evaluate_expression" in done.stderr
    assert last_message(brain.requests[0]) == "six sevens"


def test_json_events_come_as_they_happen(brain):
    seen = threading.Event()
    brain.script = [
        calls("evaluate_expression", expression="6*7"),
        says("It is 42. Go", seen, "od."),
    ]
    with started("ask", "--json", "six sevens") as process:
        route, *events = (json.loads(process.stdout.readline()) for _ in range(4))
        seen.set()
        events += json_lines(process.stdout.read())
        assert process.wait() == 0
    assert route["type"] == "route" and route["by"] and route["reason"]
    kinds = ["tool_call", "tool_result", "sentence", "sentence", "done"]
    assert [event["type"] for event in events] == kinds
    assert events[0]["arguments"] == {"expression": "6*7"}
    assert events[1]["result"]["result"] == 42
    assert events[-1]["usage"]["requests"] == 2
    times = [event["t"] for event in events]
    assert times == sorted(times)


def test_a_failed_turn_exits_1_and_the_next_line_is_still_answered(brain):
    brain.script = [[Status(401, "bad key")], says("Fine.")]
    done = ovos_agent("ask", "--json", "-", stdin="\ufeffone\r\n\r\ntwo".encode())
    events = json_lines(done.stdout)
    assert done.returncode == 1
    kinds = ["route", "error", "done", "route", "sentence", "done"]
    assert [event["type"] for event in events] == kinds
    assert "401" in events[1]["message"]
    assert [[m["content"] for m in sent["messages"][1:]] for sent in brain.requests] == [
        ["one"],
        ["two"],
    ]


def test_chat_is_one_conversation_and_refuses_an_endless_line(brain):
    brain.script = [says("Oslo."), says("Lima.")]
    lines = f"Norway?\n{'a' * limits.QUESTION_CHARS * 3}\nAnd Peru?\n"
    done = ovos_agent("chat", stdin=lines.encode("utf-16"))
    assert (done.returncode, done.stdout) == (1, "Oslo.\nLima.\n")
    assert str(limits.QUESTION_CHARS) in done.stderr
    history = [message["content"] for message in brain.requests[1]["messages"][1:]]
    assert history == ["Norway?", "Oslo.", "And Peru?"]


def test_language_and_units_come_from_ovos_unless_lang_is_given(brain):
    brain.respond = lambda _: says("Ja.")
    write_mycroft_conf({"lang": "nl-NL", "system_unit": "imperial"})
    ovos_agent("ask", "hallo")
    ovos_agent("--lang", "de-DE", "ask", "hallo")
    first, second = (request["messages"][0]["content"] for request in brain.requests)
    assert "Dutch" in first and "imperial" in first
    assert "German" in second


def test_a_piped_yes_is_a_question_and_confirms_nothing(brain, tmp_path):
    brain.script = [WRITE, says("I did not."), says("Yes what?")]
    done = ovos_agent("chat", *FILES, "--set", f"files_root={tmp_path}", stdin=b"note it\nyes\n")
    assert done.stdout == "I did not.\nYes what?\n"
    assert not (tmp_path / "note.txt").exists()


@pytest.mark.parametrize(
    ("keys", "written"),
    [
        ("y\n", True),
        ("\n", False),
        ("yes, that's what I said\n", True),
        ("maybe\nsure\n", True),
        ("maybe\nmaybe\n", False),
    ],
)
def test_a_terminal_is_asked_before_an_act(brain, tmp_path, keys, written):
    brain.script = [WRITE, says("That is that.")]
    with at_terminal("ask", *FILES, "--set", f"files_root={tmp_path}", "note it") as (
        process,
        press,
    ):
        assert "note.txt" in read_until(process.stderr, "[y/N] ").splitlines()[-1]
        assert not (tmp_path / "note.txt").exists()
        press(keys)
        assert process.wait() == 0
    assert (tmp_path / "note.txt").exists() is written


def test_a_new_request_or_start_over_in_place_of_a_yes_is_served(brain, tmp_path):
    brain.script = [WRITE, says("Austen."), WRITE, says("Hello.")]
    with at_terminal("chat", *FILES, "--set", f"files_root={tmp_path}") as (process, press):
        press("note it\nwho wrote Emma\nnote it\nstart over\nhello\n\x04")
        first, _, last = process.stdout.read().decode().splitlines()
    assert (first, last) == ("Austen.", "Hello.") and not (tmp_path / "note.txt").exists()
    assert "Emma" in str(brain.requests[2]) and "Emma" not in str(brain.requests[3])


def test_ctrl_c_stops_an_answer_and_the_chat_goes_on(brain):
    brain.script = [[HANG], says("Still here.")]
    with at_terminal("chat") as (process, press):
        press("first\n")
        eventually(lambda: brain.requests)
        process.send_signal(signal.SIGINT)
        read_until(process.stderr, "Stopped.\n")
        eventually(lambda: brain.hangups)
        press("second\n\x04")
        assert process.stdout.read() == b"Still here.\n"
        assert process.wait() == 0


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_leaves_no_process(brain, tmp_path, how):
    script, pid = tmp_path / "linger.py", tmp_path / "pid"
    script.write_text(
        f"import os, time\nopen({str(pid)!r}, 'w').write(str(os.getpid()))\ntime.sleep(99)"
    )
    brain.script = [calls("run_command", command=f"{sys.executable} {script}")]
    shell = ["toolboxes=ovos-shell-tools", "allow_shell=true", "allowed_commands=*"]
    with started("ask", "--yes", "--json", *(f"--set={one}" for one in shell), "go") as process:
        child = Path("/proc", eventually(lambda: pid.exists() and pid.read_text(), 60))
        process.send_signal(how)
        assert process.wait(30) != 0
        last = json_lines(process.stdout.read())[-1]
    assert (last["type"], last["stopped"]) == ("done", True)
    eventually(lambda: not (child / "exe").exists())


def test_tools_lists_the_default_tools_without_asking_the_brain(brain):
    done = ovos_agent("--set", "toolboxes={}", "tools", "--json")
    tools = {tool["name"]: tool for tool in json.loads(done.stdout)}
    assert set(tools["unit_convert"]) == {"name", "description", "toolbox"}
    assert tools["get_current_datetime"]["toolbox"] == "ovos-clock-tools"
    assert brain.connections == 0


def test_call_prints_the_result_and_exits_1_on_an_error(brain):
    good = ovos_agent("call", "evaluate_expression", '{"expression": "2^10"}')
    assert (good.returncode, json.loads(good.stdout)["result"]) == (0, 1024)
    bad = ovos_agent("call", "evaluate", "{}")
    assert bad.returncode == 1
    assert "evaluate_expression" in json.loads(bad.stdout)["error"]


def test_call_acts_only_with_yes(brain, tmp_path):
    command = ["call", *FILES, "--set", f"ovos-filesystem-tools.root_path={tmp_path}", "write_file"]
    command.append('{"path": "note.txt", "content": "rain"}')
    assert ovos_agent(*command, stdin=b"y\n").returncode == 1
    assert not (tmp_path / "note.txt").exists()
    assert ovos_agent(*command, "--yes").returncode == 0
    assert (tmp_path / "note.txt").read_text() == "rain"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["ask", "--set", "tool_calling=loud", "hi"], ["tool_calling", "native", "constrained"]),
        (["--settings", "nowhere.json", "tools"], ["nowhere.json"]),
        (["tools", "--set", "toolboxes=no-such-tools"], ["no-such-tools"]),
        (["call", "evaluate_expression", "{2+2"], ["JSON"]),
    ],
)
def test_bad_settings_or_usage_exit_2_and_name_the_cause(brain, arguments, named):
    done = ovos_agent(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert all(word in done.stderr for word in named)


def test_the_skills_own_file_opens_the_shell_only_with_system_access():
    shell = {"toolboxes": ["ovos-shell-tools"], "allow_shell": True, "allowed_commands": ["echo"]}
    write_skill_settings(shell | {"brain": "none"})
    command = "call", "--yes", "run_command", '{"command": "echo damp"}'
    refused = ovos_agent(*command)
    assert refused.returncode == 1 and "allow_system_access" in refused.stderr
    write_mycroft_conf({"ovos-skill-agent": {"allow_system_access": True}})
    assert json.loads(ovos_agent(*command).stdout)["stdout"] == "damp\n"
