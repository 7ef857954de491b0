import json
import subprocess

import pytest

from ovos_skill_agent.cli.doctor.conf_text import read_conf, with_pipeline
from ovos_skill_agent.cli.doctor.fix import fix_pipeline
from ovos_skill_agent.cli.doctor.pipeline import check_pipeline
from ovos_skill_agent.cli.doctor.privacy import check_ovos_privacy
from ovos_skill_agent.places import conf_file
from ovos_skill_agent.plugins.pipeline import mended
from ovos_skill_agent.settings import Settings
from support.command import COMMAND, ovos_agent
from support.installer import PIPELINE, STAGE_OFF

CONVERSE, FALLBACK = "ovos-converse-pipeline-plugin", "ovos-fallback-pipeline-plugin-medium"
WHOLE = [stage.replace("padatious", "padacioso") for stage in PIPELINE]
LACKING = [stage for stage in WHOLE if stage not in (CONVERSE, FALLBACK)]
INSTALLED = {"stop", "converse", "padatious", "persona", "fallback", "agent"}


def conf(stages):
    config = {"tts": {"pipeline": [], "key": "hush"}, "intents": {"pipeline": stages}, "é": 1}
    text = json.dumps(config, indent=2, ensure_ascii=False)
    text = text.replace('  "intents"', '  // "intents": {"pipeline": [\n  "intents"')
    text = text.replace('      "ovos-ocp', '      # music, first\n      "ovos-ocp')
    return text.replace("\n", "\r\n").encode()


def write(data):
    conf_file().parent.mkdir(parents=True, exist_ok=True)
    conf_file().write_bytes(data)


def copies():
    return [path.read_bytes() for path in conf_file().parent.glob("mycroft.conf.*")]


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_a_yes_adds_the_stages_that_were_shown_and_nothing_else(mark):
    write(before := mark + conf(LACKING))
    done = ovos_agent("doctor", "--fix", stdin=b"y\n")
    assert done.returncode == 0 and "hush" not in done.stdout
    assert [line[4:] for line in done.stdout.splitlines() if line[:3] == "  +"] == [
        CONVERSE,
        FALLBACK,
    ]
    assert conf_file().read_bytes() == mark + conf(WHOLE)
    assert ("OVOS cannot read" in done.stdout) == bool(mark)
    assert "needs no change" in ovos_agent("doctor", "--fix").stdout
    assert copies() == [before]


@pytest.mark.parametrize("reply", [b"n\n", b""])
def test_without_a_yes_nothing_is_written(reply):
    write(conf(LACKING))
    assert "Nothing was changed" in ovos_agent("doctor", "--fix", stdin=reply).stdout
    assert conf_file().read_bytes() == conf(LACKING) and not copies()


@pytest.mark.parametrize("room", [-100, 10], ids=["for no copy", "for the copy alone"])
def test_a_write_that_fails_leaves_the_old_file(room):
    write(before := conf(LACKING))
    command = ["prlimit", f"--fsize={len(before) + room}", COMMAND, "doctor", "--fix"]
    done = subprocess.run(command, input="y\n", capture_output=True, text=True)
    assert done.returncode == 2 and "was not changed: File too large" in done.stderr
    assert conf_file().read_bytes() == before and copies() == [before] * (room > 0)
    assert not list(conf_file().parent.glob(".saving*"))


def test_a_broken_file_is_left_alone_and_its_line_is_named():
    write(broken := b'{\n"lang": "en-US" // mine\n}')
    done = ovos_agent("doctor", "--fix", stdin=b"y\n")
    assert done.returncode == 2 and "line 2" in done.stderr
    assert conf_file().read_bytes() == broken


def test_without_a_file_the_stages_that_ovos_has_by_default_are_kept(monkeypatch):
    monkeypatch.setattr("click.confirm", lambda *_, **__: True)
    fix_pipeline({"intents": {"pipeline": LACKING}}, Settings(), {*INSTALLED, "padacioso"})
    assert json.loads(conf_file().read_text())["intents"]["pipeline"] == WHOLE


@pytest.mark.parametrize(
    "text",
    [
        "",
        "// nothing yet",
        "{}",
        '{"lang": "de-DE"}',
        '{"intents": {}}',
        '{\n  "intents": {\n    "OCP": {"legacy": true}\n  }\n}\n',
        '{"intents": {"pipeline": []}}',
        '{"intents":{"pipeline":["b"]},"x":"]"}',
        '{"intents": {"pipeline": [\n\t"b",\n\t// "c",\n\t"d"\n]}}',
    ],
)
def test_any_layout_only_gains_characters(text):
    changed, expected = with_pipeline(text, list("abcde")), read_conf(text)
    expected.setdefault("intents", {})["pipeline"] = list("abcde")
    assert read_conf(changed) == expected
    rest = iter(changed)
    assert all(character in rest for character in text)


@pytest.mark.parametrize("priority", [3, 85, 95])
@pytest.mark.parametrize("listed", [PIPELINE, PIPELINE[::-1], [], ["common_qa"]])
def test_a_mended_pipeline_passes_the_check_and_needs_no_more(listed, priority):
    settings = Settings(fallback_priority=priority)
    stages = mended(listed, settings, INSTALLED)
    findings = check_pipeline({"intents": {"pipeline": stages}}, settings, INSTALLED)
    assert [finding.level for finding in findings] == ["ok"]
    assert mended(stages, settings, INSTALLED) == stages


def test_doctor_tells_what_ovos_sends_out_with_the_stage_and_without():
    def told(stages):
        config = {
            "intents": {"pipeline": stages},
            "stt": {"module": "ovos-stt-plugin-server"},
            "tts": {"module": "ovos-tts-plugin-server", "ovos-tts-plugin-server": local},
            "open_data": {"intent_urls": ["https://metrics.invalid/intents"]},
        }
        return list(check_ovos_privacy(config, Settings()))

    local = {"host": "http://127.0.0.1:9666"}
    questions, speech, metrics = told([*PIPELINE, STAGE_OFF])
    assert questions.level == "warn" and "wifi password" in questions.text
    assert "public servers" in speech.text and metrics.text.endswith("metrics.invalid")
    questions, _, metrics = told(PIPELINE)
    assert questions.level == "note" and "general questions" in questions.text
    assert "but for those" in metrics.text
