import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from ovos_skill_agent.cli.main import main
from ovos_skill_agent.places import data_dir
from ovos_skill_agent.toolboxes.memory.store import MemoryStore
from support.command import ovos_agent, write_mycroft_conf

FACTS = ["the spare key is under the pot", "the car key is on the hook", "Zoë likes figs"]


@pytest.fixture(autouse=True)
def facts(tmp_path, monkeypatch):
    for kind in ("DATA", "CONFIG"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind))
    for fact in FACTS:
        MemoryStore(data_dir()).add(fact, "en-US")


def memory(*arguments):
    return CliRunner().invoke(main, ["memory", *map(str, arguments)])


def left():
    return [item["text"] for item in json.loads(memory("export").stdout)]


def test_list_shows_each_memory_with_its_number(tmp_path):
    (tmp_path / "settings.json").write_text("{}")
    listed = memory("list", "--settings", tmp_path / "settings.json", "--set", "brain=none")
    rows = [line.split("  ") for line in listed.stdout.splitlines()]
    assert [(int(number), text) for number, _, text in rows] == list(enumerate(FACTS, 1))


def test_an_export_is_private_and_overwrites_nothing(tmp_path):
    file = tmp_path / "saved.json"
    assert memory("export", file).exit_code == 0
    assert file.stat().st_mode & 0o777 == 0o600
    memory("forget", 1)
    assert memory("export", file).exit_code == 2
    assert [item["text"] for item in json.loads(file.read_bytes())] == FACTS


def test_forget_takes_numbers_or_words():
    assert "figs" in memory("forget", 3).stdout
    assert "spare key" in memory("forget", "spare keys").stdout
    assert left() == [FACTS[1]]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["key"], 1),
        (["bike key"], 1),
        ([1, "9" * 30], 1),
        (["--all"], 1),
        ([], 2),
        ([1, "--all"], 2),
    ],
)
def test_an_unclear_request_erases_nothing(arguments, status):
    result = memory("forget", *arguments)
    assert result.exit_code == status and "Error" in result.stderr
    assert left() == FACTS


def test_words_are_read_in_the_language_of_the_device():
    MemoryStore(data_dir()).add("die Leiter steht im Keller", "de-DE")
    write_mycroft_conf({"lang": "de-DE"})
    assert "Keller" in ovos_agent("memory", "forget", "wo unsere Leiter ist").stdout
    assert left() == FACTS


def test_forget_all_with_yes_erases_everything():
    assert memory("forget", "--all", "--yes").exit_code == 0
    assert left() == []


def test_an_earlier_version_is_shown_and_is_erased_with_its_memory():
    MemoryStore(data_dir()).add("the spare key is in the drawer", "en-US")
    assert f"{FACTS[0]}  (earlier version of 4)" in memory("list").stdout
    assert json.loads(memory("export").stdout)[0]["outranked_by"] == 4
    assert "under the pot" in memory("forget", "spare key").stdout
    assert left() == FACTS[1:]


def test_a_memory_of_format_1_is_shown_as_told_and_with_its_date(monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    old = Path(__file__).parents[1] / "released" / "memories_format_1.sqlite3"
    shutil.copy(old, MemoryStore(data_dir()).database.path)
    key, dentist, *_ = json.loads(memory("export").stdout)
    assert list(key) == ["id", "text", "lang", "created"]
    assert dentist["text"] == "the dentist is tomorrow" and "March 5, 2026" in dentist["dated"]
    assert dentist["dated"] in memory("list").stdout
