import pytest

from ovos_skill_agent.documents.agents_md import GUIDANCE_CHARS, read_guidance, select_sections

GUIDE = """\
Before any heading.

# House
General.

## Kitchen rules
No shoes.
```sh
# Garden
```
### Oven
Hot.

## Garden
Mud.

## Kitchen rules
Wipe up.

Cellar
------
Dark."""


def test_nothing_is_lost_when_no_section_is_chosen(tmp_path):
    (tmp_path / "AGENTS.md").write_text(GUIDE)
    assert read_guidance([str(tmp_path)], []) == GUIDE


def test_a_section_comes_with_its_subsections_its_code_and_its_namesakes():
    assert select_sections(GUIDE, ["KITCHEN", "oven"]) == (
        "## Kitchen rules\nNo shoes.\n```sh\n# Garden\n```\n### Oven\nHot.\n\n"
        "## Kitchen rules\nWipe up."
    )


def test_a_comment_in_a_code_fence_is_no_heading_and_an_underlined_line_is():
    assert select_sections(GUIDE, ["garden"]) == "## Garden\nMud."
    assert select_sections(GUIDE, ["cellar"]) == "Cellar\n------\nDark."


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_windows_reads_like_a_clean_one(tmp_path, encoding):
    (tmp_path / "agents.md").write_bytes("# Küche\r\nSauber.\r\n# Rest\r\n".encode(encoding))
    assert read_guidance([str(tmp_path)], ["küche"]) == "# Küche\nSauber."


def test_a_bad_or_oversized_source_is_logged_by_path_and_costs_only_itself(tmp_path, caplog):
    contents = {"a": b"First.", "binary": b"\0", "long": b"x" * GUIDANCE_CHARS, "b": b"Last."}
    for name, data in contents.items():
        (tmp_path / name).write_bytes(data)
    sources = [str(tmp_path / name) for name in ("missing", *contents, "a")]
    assert read_guidance(sources, []) == "First.\n\nLast."
    for name in ("missing", "binary", "long"):
        assert f"{tmp_path / name} was skipped" in caplog.text


def test_auto_reads_installed_distributions(tmp_path, monkeypatch):
    for folder in ("brew", "brew-1.dist-info"):
        (tmp_path / folder).mkdir()
    (tmp_path / "brew" / "AGENTS.md").write_text("# Brewing\nSlowly.")
    (tmp_path / "brew-1.dist-info" / "RECORD").write_text("brew/AGENTS.md,,\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert read_guidance(["auto"], ["brewing"]) == "# Brewing\nSlowly."
