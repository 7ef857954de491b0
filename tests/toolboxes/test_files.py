import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ovos_skill_agent.agent.errors import SettingsError, ToolError
from ovos_skill_agent.agent.results import to_json
from ovos_skill_agent.agent.tools import Host, ToolContext
from ovos_skill_agent.toolboxes.files import FileTools
from ovos_skill_agent.toolboxes.files.operations import MAX_MATCHES


class Home:
    """A root with links that stay inside, links that leave, and a neighbour with a like name."""

    def __init__(self, base, **config):
        self.root, self.outside = base / "root", base / "root-private"
        (self.root / "notes").mkdir(parents=True)
        self.outside.mkdir()
        (self.outside / "diary.txt").write_text("SECRET")
        (self.outside / "UNLISTED").touch()
        (self.root / "notes/list.txt").write_text("milk\nEggs\n")
        links = {"out": self.outside, "leak.txt": self.outside / "diary.txt", "up": ".."}
        links |= {"ring": "ring", "inner": "notes", "dangling": self.outside / "new"}
        for name, target in links.items():
            (self.root / name).symlink_to(target)
        toolbox = FileTools({"root_path": str(self.root), **config}, Host(base))
        self.tools = {tool.name: tool for tool in toolbox.tools()}

    def call(self, name, **arguments):
        return to_json(self.tools[name].run(arguments, ToolContext()))


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


def test_files_are_written_read_listed_found_and_searched(home):
    assert home.call("write_file", path="a/b.md", content="eggs (6")["success"]
    assert home.call("read_file", path="a/b.md") == {"content": "eggs (6", "path": "a/b.md"}
    assert home.call("list_directory", path="inner")["entries"] == ["list.txt"]
    assert home.call("find_files", glob="**/*.TXT") == {"files": ["notes/list.txt"], "total": 1}
    assert home.call("search_in_files", pattern="^egg")["matches"] == [
        {"file": "a/b.md", "line_number": 1, "line": "eggs (6"},
        {"file": "notes/list.txt", "line_number": 2, "line": "Eggs"},
    ]
    assert home.call("search_in_files", pattern="(6", path="a/b.md")["total"] == 1


def test_the_default_root_is_a_folder_of_the_skills_own(tmp_path):
    tools = {tool.name: tool for tool in FileTools({}, Host(tmp_path)).tools()}
    tools["write_file"].run({"path": "a", "content": "b"}, ToolContext())
    assert (tmp_path / "files/a").read_text() == "b"


@pytest.mark.parametrize("path", ["../root-private", "{outside}", "out", "ring/../out", "up"])
def test_a_path_or_glob_that_leaves_the_root_is_refused(home, path):
    path = path.format(outside=home.outside)
    for name, arguments in [
        ("read_file", {"path": f"{path}/diary.txt"}),
        ("list_directory", {"path": path}),
        ("list_directory", {"path": ".", "pattern": f"{path}/*"}),
        ("find_files", {"glob": f"{path}/*"}),
        ("find_files", {"glob": "*", "path": path}),
        ("search_in_files", {"pattern": ".", "glob": f"{path}/*"}),
        ("search_in_files", {"pattern": ".", "path": path}),
    ]:
        with pytest.raises(ToolError, match="outside"):
            home.call(name, **arguments)
    assert "outside" in home.call("write_file", path=f"{path}/new", content="x")["error"]


def test_no_path_leaves_the_root(tmp_path):
    home = Home(tmp_path / "a/b/c/d/e")  # so deep that even an escape stays in tmp_path
    parts = ["..", ".", "*", "**", "notes", "root", "root-private", "diary.txt", "new"]
    parts += sorted(entry.name for entry in home.root.iterdir()) + [str(home.outside)]
    paths = st.lists(st.sampled_from(parts), min_size=1, max_size=5).map("/".join)
    base = home.root.parent

    @settings(derandomize=True, database=None, deadline=None, max_examples=200)
    @given(paths, paths)
    def attempt(path, glob):
        for name, arguments in [
            ("read_file", {}),
            ("list_directory", {"pattern": glob}),
            ("find_files", {"glob": glob}),
            ("search_in_files", {"pattern": ".", "glob": glob}),
            ("write_file", {"content": "x"}),
        ]:
            with suppress(ToolError):
                seen = str(home.call(name, path=path, **arguments))
                assert "SECRET" not in seen and "UNLISTED" not in seen
        assert sorted(entry.name for entry in base.iterdir()) == ["root", "root-private"]
        assert {file.name: file.read_text() for file in home.outside.iterdir()} == {
            "diary.txt": "SECRET",
            "UNLISTED": "",
        }

    attempt()


def test_no_links_or_spelling_lead_out_of_the_root(tmp_path_factory):
    names = st.sampled_from(["a", "b", "notes/c", "..", ".", "", "root", "root-private"])
    targets = st.lists(names, min_size=1, max_size=3).map("/".join).map("./{}".format)
    links = st.dictionaries(st.sampled_from(["a", "b", "notes/c"]), targets, min_size=1)
    odd = st.text("./\\~*%2e \0\n．", max_size=3)
    paths = st.lists(names | odd, max_size=3).map("/".join).map("./{}".format)

    @settings(max_examples=150)
    @given(links, paths)
    def attempt(links, path):
        top = tmp_path_factory.mktemp("links")
        home = Home(top.joinpath(*"deep" * 3))
        for name, target in links.items():
            (home.root / name).symlink_to(target)
        for name, arguments in [
            ("read_file", {"path": f"{path}/diary.txt"}),
            ("list_directory", {"path": path, "pattern": "**"}),
            ("search_in_files", {"path": path, "pattern": "."}),
            ("write_file", {"path": f"{path}/made", "content": "x"}),
        ]:
            with suppress(ToolError):
                seen = str(home.call(name, **arguments))
                assert "SECRET" not in seen and "UNLISTED" not in seen
        made = [Path(folder) for folder, _, files in os.walk(top) if "made" in files]
        assert all(folder.is_relative_to(home.root) for folder in made)

    attempt()


def test_a_root_that_is_missing_cannot_be_written_as_a_file(tmp_path):
    toolbox = FileTools({"root_path": str(tmp_path / "gone")}, Host(tmp_path))
    (write,) = [tool for tool in toolbox.tools() if tool.name == "write_file"]
    assert not write.run({"path": ".", "content": "x"}, ToolContext()).success
    assert not list(tmp_path.iterdir())


def test_with_writing_off_nothing_is_touched(tmp_path):
    home = Home(tmp_path, allow_write="false")
    assert home.call("write_file", path="new/a", content="x")["success"] is False
    assert not (home.root / "new").exists()


def test_an_unclear_permission_is_a_settings_error(tmp_path):
    with pytest.raises(SettingsError, match="allow_write"):
        Home(tmp_path, allow_write="perhaps")


def test_a_failed_write_leaves_the_old_file_and_no_draft(home, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "No space" in home.call("write_file", path="notes/list.txt", content="x")["message"]
    assert [file.read_text() for file in (home.root / "notes").iterdir()] == ["milk\nEggs\n"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_read_the_same_however_they_were_saved(home, encoding):
    (home.root / "a").write_bytes("café\r\ntea".encode(encoding))
    assert home.call("read_file", path="a")["content"] == "café\ntea"


def test_odd_files_get_a_clear_answer_and_do_not_stop_a_search(home):
    (home.root / "binary").write_bytes(b"milk\0\1")
    os.mkfifo(home.root / "pipe")
    with (home.root / "huge").open("wb") as file:
        file.truncate(1 << 30)
    causes = {"binary": "binary", "pipe": "not a regular", "huge": "too large", "gone": "No such"}
    for path, cause in causes.items():
        with pytest.raises(ToolError, match=cause):
            home.call("read_file", path=path)
    assert not home.call("write_file", path="pipe", content="x")["success"]
    assert home.call("search_in_files", pattern="milk")["total"] == 1


@pytest.mark.parametrize("pattern", ["(a+)+$", "(a|aa)+$", "((a{999}){999}){999}"])
def test_a_runaway_pattern_is_given_up(home, pattern):
    (home.root / "long").write_text("a" * 500_000 + "!")
    with pytest.raises(ToolError, match="too l"):
        home.call("search_in_files", pattern=pattern)


def test_matches_are_capped_and_the_model_is_told(home):
    (home.root / "many").write_text("rye\n" * 150)
    result = home.call("search_in_files", pattern="rye")
    assert (len(result["matches"]), result["total"]) == (MAX_MATCHES, 150)
    assert home.tools["search_in_files"].wording.brief(result).startswith("the first 100 of 150")


def test_a_write_is_described_by_its_real_target(home):
    describe = home.tools["write_file"].wording.describe
    assert describe({"path": "inner/list.txt", "content": "tea"}, "en-US") == (
        "I'll overwrite notes/list.txt with: tea."
    )
    assert "create the file b" in describe({"path": "b", "content": "tea"}, "en-US")


def test_only_writing_acts_and_all_that_is_read_is_guarded(home):
    assert FileTools.personal
    for tool in home.tools.values():
        assert tool.acts == (tool.name == "write_file")
        assert tool.acts or (tool.risk.brings_outside_text and tool.risk.private)
