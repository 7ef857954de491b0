import json

import pytest

from ovos_skill_agent.agent.tools import Host
from ovos_skill_agent.toolboxes.device import DeviceTools
from ovos_skill_agent.toolboxes.device.catalog import example_phrases


def write(folder, lang, examples, encoding="utf-8"):
    file = folder / "locale" / lang / "skill.json"
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps({"examples": examples}, ensure_ascii=False), encoding=encoding)
    return file


def test_without_a_bus_no_tool_is_offered(tmp_path):
    toolbox = DeviceTools({}, Host(tmp_path))
    toolbox.warm(1)
    assert toolbox.tools() == []
    toolbox.close()


@pytest.mark.parametrize(
    ("lang", "expected"), [("pt-PT", "Abre já"), ("pt-AO", "Abra"), ("sv-SE", "Open")]
)
def test_examples_come_in_the_nearest_language(tmp_path, lang, expected):
    write(tmp_path, "en-us", ["Open."])
    write(tmp_path, "pt-BR", ["Abra!"])
    write(tmp_path, "pt-pt", ["Abre já"], "utf-16")
    assert example_phrases(tmp_path, lang) == [expected]


def test_examples_that_are_no_short_phrase_are_left_out(tmp_path):
    write(tmp_path, "en-US", [7, None, "", "word " * 40, "Two\nlines"])
    assert example_phrases(tmp_path, "en-US") == ["Two lines"]


def test_a_broken_skill_json_is_logged_by_its_path(tmp_path, caplog):
    file = write(tmp_path, "en-US", [])
    file.write_text('{"examples": [')
    assert example_phrases(tmp_path, "en-US") == []
    assert str(file) in caplog.text
