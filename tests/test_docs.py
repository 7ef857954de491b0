"""The examples in the docs run, and their links lead somewhere."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ovos_skill_agent.settings import Settings, parse_settings
from support.ovos import CHANNEL
from support.scripted import ScriptedBrain, says

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE_URL = "http://127.0.0.1:11434/v1"


def blocks(language):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, code in enumerate(
            re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)
        )
        # Only the alpha channel has OPM's agent templates.
        if CHANNEL == "alpha" or not re.search(r"templates\.agent|ovos_skill_agent\.plugins", code)
    ]


@pytest.mark.slow
@pytest.mark.parametrize("code", blocks("python"))
def test_a_python_example_runs(code, tmp_path):
    with ScriptedBrain(respond=lambda _: says("Hello.")) as brain:
        done = subprocess.run(
            [sys.executable, "-c", code.replace(EXAMPLE_URL, brain.url)],
            cwd=tmp_path,
            env=os.environ,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stderr
    assert bool(brain.requests) == (EXAMPLE_URL in code)


@pytest.mark.parametrize("code", blocks("json"))
def test_a_json_example_is_valid(code):
    try:
        examples = [json.loads(code)]
    except ValueError:
        examples = [json.loads(line) for line in code.splitlines()]
    for example in examples:
        if isinstance(example, dict) and example.keys() & Settings.model_fields.keys():
            assert parse_settings(example)[1] == []


def anchors(page):
    """As GitHub makes them of the headings."""
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchors(target).count(anchor) == 1, f"{name}#{anchor}"
