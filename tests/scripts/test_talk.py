import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest

from harness.environments import ROOT
from support.real import eventually
from support.scripted import HANG, ScriptedBrain, Status, calls, last_message, says
from support.talk import processes_of, start_talk

# scripts/run uses this channel alone.
pytestmark = [pytest.mark.slow, pytest.mark.testing]


def test_only_the_answer_is_printed_and_nothing_is_left_behind(tmp_path):
    with ScriptedBrain(says(2.5, "First. ", "Second.")) as brain:
        talk = start_talk(tmp_path, {"api_url": brain.url}, "count", "to", "two")
        out, err = talk.communicate()
    assert (talk.returncode, out) == (0, "First.\nSecond.\n"), err
    assert "count to two" in last_message(brain.requests[0])
    eventually(lambda: not processes_of(tmp_path))
    assert not list(Path(os.environ["XDG_CONFIG_HOME"]).rglob("*.*"))


def test_a_failed_turn_ends_with_status_1_and_names_the_log(tmp_path):
    with ScriptedBrain(respond=lambda _: [Status(401)]) as brain:
        talk = start_talk(tmp_path, {"api_url": brain.url}, "hello there")
        _, err = talk.communicate()
    assert talk.returncode == 1
    assert str(tmp_path / "core.log") in err
    assert "Traceback" not in err


def test_piped_lines_wait_their_turn_and_can_confirm(tmp_path):
    write = calls("write_file", path="note.txt", content="rice")
    with ScriptedBrain(says(0.5, "Hello."), write, says("Written.")) as brain:
        settings = {"api_url": brain.url, "toolboxes": ["ovos-filesystem-tools"]}
        talk = start_talk(tmp_path, settings)
        out, err = talk.communicate("hello there\nnote down rice\nyes\n")
    assert talk.returncode == 0, err
    assert out.startswith("Hello.\n")
    assert next(tmp_path.rglob("note.txt")).read_text() == "rice"


def test_stop_typed_at_a_terminal_interrupts_the_answer(tmp_path):
    keyboard, terminal = pty.openpty()
    with ScriptedBrain([HANG], says("Still here.")) as brain:
        talk = start_talk(tmp_path, {"api_url": brain.url}, stdin=terminal)
        os.write(keyboard, b"tell a long story\n")
        eventually(lambda: brain.requests, 90)
        os.write(keyboard, b"stop\n")
        eventually(lambda: brain.hangups)
        os.write(keyboard, b"anybody home\n")
        assert talk.stdout.readline() == "Still here.\n"
        os.write(keyboard, b"\x04")
        talk.communicate()
    os.close(keyboard)
    os.close(terminal)
    assert talk.returncode == 0


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=lambda it: it.name)
def test_no_process_outlives_a_signal(tmp_path, ending):
    with ScriptedBrain([HANG]) as brain:
        talk = start_talk(tmp_path, {"api_url": brain.url}, "hello there")
        eventually(lambda: brain.requests, 90)
        assert any("ovos-core" in command for command in processes_of(tmp_path))
        talk.send_signal(ending)
        _, err = talk.communicate()
    assert "Traceback" not in err
    eventually(lambda: not processes_of(tmp_path))


@pytest.mark.model
@pytest.mark.timeout(1200)
def test_the_first_command_of_the_readme_works_it_out_with_the_calculator(tmp_path):
    done = subprocess.run(
        [ROOT / "scripts" / "run", "what is 17 percent of 240"],
        env={**os.environ, "OVOS_AGENT_RUN_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "40.8" in done.stdout
    assert "evaluate_expression" in done.stderr
    eventually(lambda: not processes_of(tmp_path))
