import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ovos_skill_agent.documents.skill_md import SkillDocument, discover_skills, parse_skill
from ovos_skill_agent.documents.text import DocumentError

TEA = "---\nname: tea\ndescription: Thé for two\n---\nBrew it.\n\n---\nPour it.\n"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def skill(name):
    return f"---\nname: {name}\ndescription: d\n---\nbody"


def found_in(folder, *sources):
    """The skills that lie in the folder, and the problems."""
    problems = []
    skills = discover_skills([str(source) for source in sources], problems.append)
    return [item for path, item in skills.items() if path.is_relative_to(folder)], problems


@pytest.mark.parametrize(
    ("header", "description"),
    [
        ("description: Brewing help: times and heat", "Brewing help: times and heat"),
        ("description: Help: times\n  and: heat", "Help: times and: heat"),
        ('description: "Tea" for two', '"Tea" for two'),
        ("description: [beta] tea", "[beta] tea"),
        ("description: >-\n  Tea\n  for two", "Tea for two"),
        ("description: |\n\tTea", "Tea"),
        ("Description:Tea", "Tea"),
        ("description: no", "no"),
        ("description: 'It''s tea'\nargument-hint: [a] [b]", "It's tea"),
        ("license: MIT\nallowed-tools: [Read]\ndescription: Tea\nmetadata:\n  name: x", "Tea"),
        ("x: &words Tea\ndescription: *words", "Tea"),
        ("description: !!python/name:os.getcwd Tea", "Tea"),
    ],
)
def test_a_description_is_read_whole_however_it_is_written(header, description):
    read = parse_skill(f"---\nname: tea\n{header}\n---\nBrew.")
    assert read == SkillDocument("tea", description, "Brew.")


@pytest.mark.parametrize("example", ["Make tea", "Make tea: green"])
def test_an_example_is_read_from_metadata(example):
    text = f"---\nname: a\ndescription: b\nmetadata:\n  author: c\n  example: {example}\n---\nd"
    assert parse_skill(text).example == example


@pytest.mark.parametrize(
    "data",
    [
        TEA.encode("utf-8-sig"),
        TEA.encode("utf-16"),
        TEA.encode("cp1252"),
        TEA.replace("\n", "\r\n"),
        TEA.replace("\n", "\r"),
        TEA.replace("\n", " \n"),
        TEA.replace(" ", "\xa0"),
        "\n" + TEA.replace("---\nname", "--- \nname"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    write(tmp_path / "skill.MD", data)
    assert found_in(tmp_path, tmp_path)[0] == [parse_skill(TEA)]
    assert parse_skill(TEA).body == "Brew it.\n\n---\nPour it."


def test_a_tool_name_is_plain_ascii():
    assert parse_skill(skill("My Skill-2")).tool_name == "my_skill_2"
    names = {parse_skill(skill(name)).tool_name for name in ("お茶", "чай")}
    assert len(names) == 2 and all(name.isascii() and name.isidentifier() for name in names)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# Tea", "must begin"),
        ("---\nname: a\n", "no closing"),
        ("---\nname: a\n---\n", "description"),
        ("---\nname: [a]\ndescription: b\n---\n", "name"),
        ("---\n" + "a: b\n" * 4000 + "---\n", "longer than"),
    ],
    ids=range(5),
)
def test_an_unusable_file_is_refused_with_the_cause(text, cause):
    with pytest.raises(DocumentError, match=cause):
        parse_skill(text)


@pytest.mark.parametrize(
    "extra",
    [
        "a0: &a0 [x]\n" + "\n".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]" for n in range(60)),
        "metadata: &m {inner: *m}",
        "deep: " + "[" * 7000,
        "deep:\n  " + "- " * 7000,
        'odd: "\\UFFFFFFFF"',
    ],
    ids=["doubling aliases", "a cycle", "deep brackets", "deep lists", "no such character"],
)
def test_aliases_and_deep_nesting_cost_only_their_field(extra):
    assert parse_skill(f"---\nname: a\n{extra}\ndescription: b\n---\n").description == "b"


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(alphabet="ab:-[]{}&*!|>'\"#%?\\ \t\n\x85é", max_size=60))
def test_any_header_loads_or_is_refused(header):
    try:
        assert parse_skill(f"---\nname: a\ndescription: {header}\n---\n").description
    except DocumentError as error:
        assert "front matter" in str(error)


def test_a_bad_file_is_told_by_path_and_the_others_load(tmp_path):
    write(tmp_path / "good" / "SKILL.md", TEA)
    bad = [
        write(tmp_path / "binary" / "SKILL.md", b"\x00\x81"),
        write(tmp_path / "huge" / "SKILL.md", TEA + "x" * 300_000),
        tmp_path / "SKILL.md",
        tmp_path / "missing",
    ]
    os.mkfifo(bad[2])
    (tmp_path / "good" / "loop").symlink_to(tmp_path)
    skills, problems = found_in(tmp_path, bad[3], tmp_path)
    assert [item.name for item in skills] == ["tea"]
    for path in bad:
        assert sum(f"{path} was skipped" in problem for problem in problems) == 1


def test_entry_points_then_distributions_then_paths_and_each_file_once(tmp_path, monkeypatch):
    site = tmp_path / ".venv" / "site"
    files = {"brew/z/SKILL.md": "declared", "brew/SKILL.md": "shipped"}
    files["brew/.agents/skills/x/SKILL.md"] = "for coders"
    for path, name in files.items():
        write(site / path, skill(name))
    write(site / "brew_paths.py", f"PATH = {str(site / 'brew/z/SKILL.md')!r}")
    info = site / "brew-1.dist-info"
    write(info / "METADATA", "Name: brew\nVersion: 1\n")
    write(info / "RECORD", "".join(f"{path},,\n" for path in files))
    write(
        info / "entry_points.txt", "[opm.agents.skill_md]\na = brew_paths:GONE\nb = brew_paths:PATH"
    )
    own = write(tmp_path / "own.md", skill("configured"))
    monkeypatch.syspath_prepend(site)
    skills, problems = found_in(tmp_path, own, site / "brew" / "z")
    names = [item.name for item in skills]
    assert names == ["declared", "shipped", "configured"]
    assert any("brew_paths:GONE" in problem for problem in problems)


def test_skills_are_found_under_a_dot_folder_but_not_in_its_other_parts(tmp_path):
    for folder in (".agents/skills/tea", "repo/.claude/skills/jam", ".venv/lib/stray", ".git/old"):
        (tmp_path / folder).mkdir(parents=True)
        front = f"name: {folder.rpartition('/')[2]}\ndescription: Made up."
        (tmp_path / folder / "SKILL.md").write_text(f"---\n{front}\n---\nBody.")
    assert {one.name for one in found_in(tmp_path, tmp_path)[0]} == {"tea", "jam"}
