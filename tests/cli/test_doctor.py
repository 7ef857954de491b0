from importlib.util import find_spec

import pytest

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.cli.doctor.home import check_other_home_skills
from ovos_skill_agent.cli.doctor.pipeline import check_pipeline
from ovos_skill_agent.cli.doctor.privacy import check_privacy
from ovos_skill_agent.cli.doctor.settings import check_settings
from ovos_skill_agent.cli.sources import load
from ovos_skill_agent.loops.native import native
from ovos_skill_agent.plugins.health import Health
from ovos_skill_agent.plugins.pipeline import pipeline_problems
from ovos_skill_agent.settings import Settings
from support.command import ovos_agent, write_mycroft_conf, write_skill_settings
from support.scripted import ScriptedBrain, Status, calls, says

KEY = "sk-very-private"
INSTALLED = {"stop", "converse", "padacioso", "persona", "fallback", "agent"}
GOOD = [
    "stop_high",
    "converse",
    "ovos-agent-pipeline-plugin-high",
    "ovos-padacioso-pipeline-plugin-high",
    "ovos-agent-pipeline-plugin-medium",
    "fallback_medium",
]


def test_a_key_in_a_file_that_others_can_read_is_named(tmp_path):
    (file := tmp_path / "mine.json").write_text('{"home_token": "hush"}')
    for mode, fixes in ((0o644, [f"chmod 600 {file}"]), (0o600, [])):
        file.chmod(mode)
        assert [one.fix for one in check_settings(load(str(file), []), []) if one.fix] == fixes


def assert_every_finding_has_a_fix(report):
    lines = report.splitlines()
    for line, following in zip(lines, lines[1:], strict=False):
        if line.startswith(("  FAULT", "  warn", "  note")):
            assert following.strip().startswith("Fix: "), line


def test_a_sound_set_up_passes():
    with ScriptedBrain(calls("evaluate_expression", expression="317*29"), says("9193.")) as brain:
        write_skill_settings({"api_url": brain.url})
        write_mycroft_conf({"intents": {"pipeline": GOOD}})
        done = ovos_agent("doctor")
    assert done.returncode == 0, done.stdout
    for words in ("channel", "native protocol", "model scripted", "first sentence", "unit_convert"):
        assert words in done.stdout
    assert "  warn" not in done.stdout
    assert "no setting of this skill sends words off the device" in done.stdout


def test_each_fault_is_reported_with_a_fix_and_without_the_key(tmp_path, monkeypatch):
    def only_text(body):
        if (
            "tools" in body
            or "response_format" in body
            or "Observation: " in str(body["messages"][-1])
        ):
            return says("A lot.")
        return says('Action: evaluate_expression\nAction Input: {"expression": "317*29"}')

    (tmp_path / "SKILL.md").write_text("No front matter.")
    rival = tmp_path / "site" / "rival-1.0.dist-info"
    rival.mkdir(parents=True)
    (rival / "METADATA").write_text("Metadata-Version: 2.1\nName: rival\nVersion: 1.0\n")
    (rival / "entry_points.txt").write_text("[opm.agents.chat]\novos-react-loop = rival:Loop\n")
    monkeypatch.setenv("PYTHONPATH", str(rival.parent))
    monkeypatch.setenv("OVOS_AGENT_MODELS", str(tmp_path / "models"))
    with (
        ScriptedBrain(respond=lambda _: [Status(401, f"{KEY} is unknown")]) as locked,
        ScriptedBrain(respond=only_text) as plain,
    ):
        backups = [{"api_url": plain.url, "model": "absent"}, "local"]
        settings = {"api_url": locked.url, "api_key": KEY, "backup_brains": backups, "timout": 5}
        write_skill_settings(
            settings | {"skill_md_paths": [str(tmp_path / "SKILL.md")], "allow_shell": True}
        )
        done = ovos_agent("doctor")
    assert KEY not in done.stdout + done.stderr
    assert_every_finding_has_a_fix(done.stdout)
    for words in (
        "FAULT api_key: ",
        "Enter a valid key",
        "Write timeout",
        "allow_system_access",
        "does not list the model absent",
        'set tool_calling to "text"',
        str(tmp_path / "SKILL.md"),
        "pip uninstall rival",
    ):
        assert words in done.stdout
    # Where the local extra is missing, naming that brain is a bad setting.
    local = (1, "not on this device yet") if find_spec("xllamacpp") else (2, "'local' extra")
    assert done.returncode == local[0] and local[1] in done.stdout
    assert not (tmp_path / "models").exists()


def test_bad_settings_exit_2_and_the_other_checks_still_run():
    done = ovos_agent("doctor", "--set", "brain=none", "--set", "loop=spiral")
    assert done.returncode == 2
    assert "ovos-react-loop" in done.stdout and "brain: is none, so no model answers" in done.stdout


@pytest.mark.parametrize(
    ("stages", "level", "fix"),
    [
        (GOOD, "ok", ""),
        ([stage for stage in GOOD if "agent" not in stage], "ok", ""),
        ([*GOOD, "ovos-persona-pipeline-plugin-high"], "ok", ""),
        (["ovos-persona-pipeline-plugin-high", *GOOD], "warn", "places itself"),
        ([*GOOD[:4], "common_qa", *GOOD[4:]], "warn", "places itself"),
        ([*GOOD[:3], "padatious_high", *GOOD[4:]], "warn", "ovos-padacioso-pipeline-plugin-high"),
        ([*GOOD[:5], "fallback_low"], "FAULT", "ovos-fallback-pipeline-plugin-medium"),
        (GOOD[1:], "warn", "ovos-stop-pipeline-plugin-high"),
        (GOOD[:2], "FAULT", "ovos-fallback-pipeline-plugin-medium"),
    ],
)
def test_a_pipeline_that_steals_or_lacks_the_intent_gets_its_fix(stages, level, fix):
    given = {"intents": {"pipeline": stages}}, Settings(), INSTALLED
    found = [(one.level, one.fix) for one in check_pipeline(*given)]
    found += [("FAULT", one.cure) for one in pipeline_problems(*given)]
    assert found[-1][0] == level and fix in found[-1][1]


def test_words_that_leave_the_device_are_traced_to_their_setting():
    backups = [{"api_url": "http://me:hush@brain.invalid/v1", "api_key": KEY}, "some-chat-plugin"]
    settings = Settings(api_url="http://localhost:8080", backup_brains=backups)
    remote, clear, plugin = check_privacy(Agent(None, native), settings)
    assert remote.text.startswith("backup_brains") and remote.text.endswith("go to brain.invalid")
    assert "unencrypted" in clear.text
    assert "some-chat-plugin" in plugin.text


def test_a_missing_or_oversized_agents_md_is_named(tmp_path):
    (tmp_path / "long.md").write_text("word " * 7000)
    (tmp_path / "good.md").write_text("Be brief.")
    paths = [str(tmp_path / name) for name in ("gone.md", "long.md", "good.md")]
    write_skill_settings({"brain": "none", "agents_md_paths": paths})
    report = ovos_agent("doctor").stdout
    assert f"FAULT agents_md_paths: {paths[0]} was skipped: No such file" in report
    assert f"FAULT agents_md_paths: {paths[1]} was skipped: all guidance" in report
    assert "9 characters are added" in report


@pytest.mark.parametrize("installed", [True, False])
def test_the_local_extra_is_advised_only_where_it_is_missing(installed, monkeypatch):
    monkeypatch.setattr("ovos_skill_agent.agent.errors.find_spec", lambda _: installed)
    (problem,) = Health(Settings(brain="none"), Agent(None, native)).problems()
    assert ("install" in problem.cure) != installed
    assert ('set brain to "local"' in problem.cure) == installed


def test_another_skill_for_home_assistant_is_named(tmp_path, monkeypatch):
    assert not list(check_other_home_skills())
    (other := tmp_path / "skill_homeassistant-1.2.1.dist-info").mkdir()
    (other / "METADATA").write_text("Metadata-Version: 2.1\nName: skill-homeassistant\n")
    point = "skill-homeassistant.oscillatelabsllc = skill_homeassistant:HomeAssistantSkill\n"
    (other / "entry_points.txt").write_text(f"[opm.skill]\n{point}[ovos.plugin.skill]\n{point}")
    monkeypatch.syspath_prepend(tmp_path)
    (finding,) = check_other_home_skills()
    assert "oscillatelabsllc" in finding.text and "uninstall skill-homeassistant" in finding.fix
