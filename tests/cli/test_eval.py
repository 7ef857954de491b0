import json
from collections import Counter
from datetime import date
from pathlib import Path

import pytest

from ovos_skill_agent.cli.question_file import (
    BUNDLED,
    Question,
    QuestionFileError,
    read_question_file,
)
from ovos_skill_agent.cli.scoring import is_right
from support.command import ovos_agent
from support.scripted import ScriptedBrain, calls, says, text

TODAY = date(2031, 2, 27)
LINES = '{"id": "a", "say": "Größe?", "number": 6}\n{"id": "b", "say": "Who?", "any_of": ["Ada"]}\n'


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        ({"number": 6}, ["6", "It is 6.", "$6.00", "9 minus 3 is 6"], ["16", "6.5", "0.6", "-6"]),
        (
            {"number": 6},
            ["3 - -3 = 6"],
            ["minus 6", "−6", "six", "6,000", "6 million", "1/6", "6:30"],
        ),
        ({"number": -6}, ["-6", "negative 6", "6 degrees below zero"], ["6", "9 minus 6", "9-6"]),
        ({"number": 1250}, ["1,250.", "1250"], ["1,251", "1.250", "250"]),
        ({"number": 40.8}, ["40.8", "about 41"], ["40", "408", "-40.8"]),
        ({"number": 10}, ["10", "10 percent of 100 is 10"], ["10 percent of 100 is 20"]),
        ({"number": 6}, [], ['{"result": 6}', "<b>6</b>", "Final Answer: 6", "calc(6)"]),
        (
            {"days_from_today": 2},
            ["March 1st", "Saturday, 1 March", "the first of March", "Mar. 1, 2031", "2031-03-01"],
            ["March 11", "21 March", "May 1", "March 2, in 1 day", "the twenty-first of March"],
        ),
        ({"any_of": ["yen", "7"]}, ["The Yen.", "7."], ["cayenne", "17", "7.5", "1.7"]),
        ({"any_of": ["O’Neill\xa0Bay"]}, ["o'neill bay"], ["O'Neill"]),
    ],
)
def test_answers_are_scored_without_luck(expected, right, wrong):
    question = Question(id="q", say="10 percent of 100, or so", **expected)
    assert [answer for answer in right + wrong if is_right(question, answer, TODAY)] == right


def test_numbers_are_read_as_the_language_writes_them():
    assert is_right(Question(id="q", say="?", number=1250.5), "1.250,5", TODAY, "de-DE")


def test_the_shipped_question_files_load():
    two_step = Path(__file__).parents[2] / "benchmarks" / "two_step.jsonl"
    kinds = Counter(question.kind for question in read_question_file(BUNDLED))
    assert kinds == {"arithmetic": 25, "units": 15, "dates": 10, "facts": 10}
    assert sum(bool(question.before) for question in read_question_file(two_step)) == 10


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "clean").write_text(LINES, "utf-8")
    saved = LINES.replace("\n", "\r\n\r\n").replace('"say"', '"Say"').replace("6", '"6"')
    (tmp_path / "saved").write_bytes(saved.encode(encoding))
    assert read_question_file(tmp_path / "saved") == read_question_file(tmp_path / "clean")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"say": "x", "number": 1', "JSON"),
        ('{"number": 1}', "say"),
        ('{"say": "x"}', "exactly one"),
        ('{"say": "x", "number": "lots"}', "number"),
        ("[1]", "object"),
    ],
)
def test_a_bad_line_names_file_line_and_cause(tmp_path, line, cause):
    (tmp_path / "mine.jsonl").write_text(LINES + line, "utf-8")
    with pytest.raises(QuestionFileError, match=f"mine.jsonl, line 3: .*{cause}"):
        read_question_file(tmp_path / "mine.jsonl")


def test_eval_scores_by_kind_follows_up_and_lets_no_tool_act(tmp_path):
    questions = [
        {"id": "follow", "kind": "sums", "before": ["3 and 4"], "say": "twice that", "number": 14},
        {"id": "guess", "kind": "sums", "say": "note 2 and 3", "number": 5},
        {"id": "fact", "kind": "facts", "say": "who", "any_of": ["Ada"]},
    ]
    file = tmp_path / "questions.jsonl"
    file.write_text("\n".join(map(json.dumps, questions)))
    lead_in = text("Maybe 5. ") + calls("write_file", path="note.txt", content="5")
    script = [says("7."), says("14."), lead_in, says("It is 15."), says("Ada.")]
    with ScriptedBrain(*script * 2) as brain:
        settings = {"api_url": brain.url, "toolboxes": ["ovos-filesystem-tools"]}
        settings |= {"files_root": str(tmp_path), "confirm_actions": False}
        (tmp_path / "settings.json").write_text(json.dumps(settings))
        command = "eval", "--settings", tmp_path / "settings.json", file
        report, plain = json.loads(ovos_agent(*command, "--json").stdout), ovos_agent(*command)
    assert report["kinds"] == {"sums": {"right": 1, "total": 2}, "facts": {"right": 1, "total": 1}}
    assert report["misses"] == ["guess"]
    assert report["p95_seconds"] >= report["median_seconds"]
    assert "3 and 4" in json.dumps(brain.requests[1])
    assert not (tmp_path / "note.txt").exists()
    assert plain.returncode == 0
    assert "Right: 2 of 3" in plain.stdout and "expected 5; got: It is 15." in plain.stdout
