import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ovos_skill_agent.agent.errors import Cancelled, SettingsError
from ovos_skill_agent.agent.tools import Host, ToolContext
from ovos_skill_agent.toolboxes.shell import ShellTools
from ovos_skill_agent.toolboxes.shell.process import KEPT_BYTES
from support.real import eventually

LEAVES_A_CHILD = "sleep 600 & echo $! > pid.tmp; mv pid.tmp pid"


@pytest.fixture
def run(tmp_path):
    def run(command, context=None, timeout=30, **config):
        (tool,) = ShellTools({"allow_shell": True, **config}, Host(tmp_path)).tools()
        arguments = {"command": command, "cwd": str(tmp_path), "timeout": timeout}
        return tool.run(arguments, context or ToolContext())

    return run


def child_of(folder):
    eventually((folder / "pid").exists)
    return int((folder / "pid").read_text())


def gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def test_the_shell_is_listed_but_off_by_default(tmp_path):
    (tool,) = ShellTools({}, Host(tmp_path)).tools()
    result = tool.run({"command": "touch made", "cwd": str(tmp_path)}, ToolContext())
    assert (result.returncode, result.success) == (-1, False)
    assert "allow_shell" in result.stderr
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("allowed", [[], "*"])
def test_without_a_list_a_shell_reads_the_line(run, allowed):
    result = run("echo a | tr a b; echo c >&2; exit 3", allowed_commands=allowed)
    assert (result.stdout, result.stderr, result.returncode) == ("b\n", "c\n", 3)


@pytest.mark.parametrize(
    "command",
    [
        "echo a; touch made",
        "echo $(touch made)",
        "echo `touch made`",
        "echo a\ntouch made",
        "echo a > made",
        "echox",
        "./echo",
        "touch made",
        "echo 'open",
        "uname -a",
    ],
)
def test_with_a_list_only_a_listed_command_runs(run, tmp_path, command):
    assert run(command, allowed_commands=["echo", "uname -s"]).returncode == -1
    assert not list(tmp_path.iterdir())


def test_with_a_list_no_shell_reads_the_arguments(run):
    result = run('echo "$(touch made); b" $HOME', allowed_commands="echo, date")
    assert result.stdout == "$(touch made); b $HOME\n"


def test_max_timeout_ends_the_whole_group_and_keeps_the_output(run, tmp_path):
    result = run(f"echo early; {LEAVES_A_CHILD}; wait", timeout=600, max_timeout="2")
    assert (result.stdout, result.returncode) == ("early\n", -1)
    assert "timed out after 2" in result.stderr
    assert eventually(lambda: gone(child_of(tmp_path)))


def test_a_child_left_behind_is_ended(run, tmp_path):
    assert run(LEAVES_A_CHILD).success
    assert eventually(lambda: gone(child_of(tmp_path)))


def test_endless_output_is_capped_and_ended(run):
    result = run("yes")
    assert result.stdout.startswith("y\ny\n") and len(result.stdout) < KEPT_BYTES + 50
    assert result.returncode == -1 and "stopped after printing" in result.stderr


def test_a_stop_kills_the_group(run, tmp_path):
    context = ToolContext()
    with ThreadPoolExecutor() as pool:
        call = pool.submit(run, f"{LEAVES_A_CHILD}; wait", context)
        child = child_of(tmp_path)
        context.cancel.cancel()
        with pytest.raises(Cancelled):
            call.result()
    assert eventually(lambda: gone(child))


def test_a_command_does_not_outlive_a_killed_parent(tmp_path):
    code = (
        "import sys; from ovos_skill_agent.toolboxes.shell import ShellTools, ToolContext;"
        "ShellTools({'allow_shell': True}, None).run_command(sys.argv[1], ToolContext())"
    )
    argv = [sys.executable, "-c", code, f"{LEAVES_A_CHILD}; wait"]
    with subprocess.Popen(argv, cwd=tmp_path) as parent:
        child = child_of(tmp_path)
        parent.kill()
    assert eventually(lambda: gone(child))


def test_secrets_are_not_in_a_commands_environment(run, monkeypatch):
    monkeypatch.setenv("OVOS_AGENT_API_KEY", "made-up")
    monkeypatch.setenv("SOME_TOKEN", "made-up")
    output = run("env").stdout
    assert "PATH=" in output and "made-up" not in output


@pytest.mark.parametrize("config", [{"allow_shell": "maybe"}, {"max_timeout": 0}])
def test_a_wrong_setting_names_its_key(tmp_path, config):
    with pytest.raises(SettingsError, match=next(iter(config))):
        ShellTools(config, Host(tmp_path))


def test_a_command_needs_a_yes_and_is_read_out_with_its_signs(tmp_path):
    (tool,) = ShellTools({"allow_shell": True}, Host(tmp_path)).tools()
    assert ShellTools.personal and tool.acts and tool.risk.brings_outside_text and tool.risk.private
    assert tool.wording.describe({"command": "ls *\ndate|wc", "cwd": "notes"}, "en-US") == (
        "In the folder notes, I'll run: ls star semicolon date pipe wc."
    )
