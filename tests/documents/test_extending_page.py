"""The examples of docs/extending.md that are not plain Python for every channel."""

import re
from contextlib import closing

import pytest

from ovos_skill_agent.assemble import build_agent
from ovos_skill_agent.documents import bundled
from ovos_skill_agent.documents.agents_md import select_sections
from ovos_skill_agent.documents.skill_md import parse_skill
from ovos_skill_agent.settings import parse_settings


def blocks(kind):
    page = (bundled.FOLDER.parent / "docs" / "extending.md").read_text(encoding="utf-8")
    return re.findall(rf"^```{kind}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def test_the_markdown_examples_read_as_the_page_says():
    skill, guidance = blocks("markdown")
    assert parse_skill(skill).tool_name == "tea_help" and parse_skill(skill).example
    chosen = select_sections(guidance, ["voice"])
    assert "caffeine" in chosen and "make" not in chosen


@pytest.mark.alpha
def test_the_packaged_toolbox_is_found_and_runs(tmp_path, monkeypatch):
    (tmp_path / "my_package.py").write_text(blocks("py")[0])
    info = tmp_path / "my_package-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: my-package\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[opm.agents.toolbox]\ntea-tools = my_package:TeaToolBox"
    )
    monkeypatch.syspath_prepend(tmp_path)
    settings, _ = parse_settings({"brain": "none", "toolboxes": ["tea-tools"]})
    with closing(build_agent(settings)) as agent:
        agent.warm_toolboxes()
        assert agent.call("tea_grams", {"cups": 2}).error
        assert agent.call("tea_grams", {"cups": 2}, approve=lambda _: True).result == {"grams": 6}
