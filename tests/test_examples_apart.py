"""A score means nothing if the model or the classifier has been shown the question.

OVOS_AGENT_EXAMS may name further files or folders of questions, separated as in PATH.
"""

import os

import pytest

from ovos_skill_agent import Asker
from ovos_skill_agent.agent.brain import Request
from ovos_skill_agent.agent.messages import user
from ovos_skill_agent.brains.protocols import compact
from ovos_skill_agent.toolboxes.device.toolbox import EXAMPLES
from support.bench import bench
from support.copies import (
    HASHES,
    ROOT,
    copies,
    fingerprint,
    hashed_copies,
    questions,
    shown,
    telling,
)

OWN = [*ROOT.glob("cli/*.jsonl"), *ROOT.glob("benchmarks/*.jsonl")]
FURTHER = [path for path in os.environ.get("OVOS_AGENT_EXAMS", "").split(os.pathsep) if path]
# No request, but the wording that the alerts skill understands.
COMMANDS = {example.arguments.get("command") for example in EXAMPLES}


@pytest.fixture(scope="module")
def examples():
    return {text: file for text, file in shown().items() if text not in COMMANDS}


def lessons():
    with bench(toolboxes={"ovos-web-search-tools": True}) as (agent, _):
        tools = agent.tools()
    yield from (example.request for example in EXAMPLES)
    for offered in (tools, []):
        request = Request("", offered, messages=[user("")], stepwise=True, asker=Asker())
        for message in compact.render(request).messages:
            yield from message.content.splitlines() if message.role == "user" else ()


@pytest.mark.parametrize(
    ("example", "question", "is_copy"),
    [
        ("Quem pintou os Girassóis?", "quem pintou os girassois", True),
        ("give me the cube root of 1728", "cube roots of twenty seven, please", True),
        ("how do i oil a squeaky hinge", "how to oil the squeaky hinge of a gate", True),
        ("what pets do we have", "What pets do we have?", True),
        ("what pets do we have", "which of these are pets", False),
        ("who wrote the novel Emma", "who wrote the novel Ivanhoe", False),
        ("open the skylight", "open the skylight", False),
        ("what year is it", "what year is it", False),
    ],
)
def test_a_copy_is_told_from_a_stock_phrase_and_from_another_question(example, question, is_copy):
    assert bool(list(copies([example], [question]))) is is_copy
    assert bool(list(hashed_copies([question], {fingerprint(telling(example))}))) is is_copy


def test_a_copy_is_found_wherever_it_is_planted(tmp_path):
    planted = {
        "toolboxes/tea/requests.txt": "[brew]\nhow hot for oolong leaves",
        "toolboxes/tea/toolbox.py": 'Example("is my samovar boiling yet", {})',
        "loops/tea.py": 'PROMPT = """Be brief.\nQuestion: where does rooibos grow? Think."""',
        "skills/tea/SKILL.md": "metadata:\n  example: Which teapot suits sencha?",
        "exams/1.jsonl": '{"say": "hot for oolong leaves"}\n\n{"text": "where rooibos grows best"}',
        "exams/home/two.yaml": "tests:\n- sentences: [is the samovar boiling yet]",
        "three.txt": "which teapot suits sencha",
    }
    for name, text in planted.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    texts, asked = shown(tmp_path), questions(tmp_path / "exams", tmp_path / "three.txt")
    assert {str(texts[text]) for text, _ in copies(texts, asked)} == set(list(planted)[:4])


def test_no_example_copies_a_question(examples):
    asked = list(questions(*OWN, ROOT / "benchmarks" / "reach.py", *FURTHER))
    assert len(asked) >= 300 and len(examples) >= 2500
    assert [(str(examples[one]), one, other) for one, other in copies(examples, asked)] == []


def test_no_example_copies_a_question_of_an_exam_that_is_kept_elsewhere(examples):
    hashes = set(HASHES.read_text().split())
    assert len(hashes) >= 5000
    assert [(str(examples[one]), one) for one in hashed_copies(examples, hashes)] == []


def test_no_lesson_is_even_half_like_a_bundled_question():
    """A small model repeats a lesson, so here two words in common can be too many."""

    def alike(one, other):
        return len(one & other) >= max(2, len(one | other) / 2)

    taught, asked = set(lessons()), list(questions(*OWN))
    assert len(taught) >= 30
    assert [(a, b) for a in taught for b in asked if alike(telling(a), telling(b))] == []
