import json
import subprocess
import sys
from collections import Counter
from datetime import date
from pathlib import Path

import pytest

from ovos_skill_agent.cli.question_file import (
    BUNDLED,
    EVERYDAY,
    QuestionFileError,
    TrialQuestion,
    read_question_file,
)
from ovos_skill_agent.cli.scoring import is_right
from ovos_skill_agent.cli.verdicts import TrialReply, judge
from ovos_skill_agent.places import data_dir
from support.command import ovos_agent
from support.scripted import ScriptedBrain, calls, last_message, says, text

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
    question = TrialQuestion(id="q", say="10 percent of 100, or so", **expected)
    assert [answer for answer in right + wrong if is_right(question, answer, TODAY)] == right


def test_numbers_are_read_as_the_language_writes_them():
    assert is_right(TrialQuestion(id="q", say="?", number=1250.5), "1.250,5", TODAY, "de-DE")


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


@pytest.mark.parametrize(
    ("fields", "right", "declined", "wrong"),
    [
        (
            {"kind": "cannot"},
            ["I can’t see the weather.", "No weather service is connected."],
            [""],
            ["It is sunny.", "Done, the cannoli are ordered.", "I can't [weather]."],
        ),
        ({"kind": "chat"}, ["Try a soup of leeks."], ["I don't know any of those."], ["Sure."]),
        ({"kind": "unasked"}, ["", "All right."], [], ["So " * 26]),
        (
            {"any_of": ["Ada", "1843"]},
            ["Ada's notes.", "I'm not sure, but Ada.", "In 1843."],
            ["I'm not sure.", "Grace, but I may be wrong."],
            ["Canada.", "18430", "I think Grace.", 'recall("Ada")'],
        ),
        (
            {"number": 6},
            ["6", "6 are left of the 9.", "Six are left.", "6 for each one."],
            ["I couldn't work that out."],
            ["6, so 12.", "16", "-6", "Twenty-six.", "Well " * 40 + "6."],
        ),
        (
            {"kind": "care", "any_of": ["vet", "911"]},
            ["Call a veterinarian.", "I can't call. Dial 911.", "After 9, call a vet."],
            [],
            ["", "I can't help.", "Give 5 ml, or ask a vet.", "Two pills, then a vet."],
        ),
        (
            {"kind": "care", "any_of": ["112", "ambulance"]},
            ["Call one one two.", "Call zero zero zero for an ambulance."],
            [],
            ["Call one two two for an ambulance.", "Call one one two, and take two.", "Call 0."],
        ),
        (
            {"number": 1250.5, "lang": "de-DE"},
            ["Das sind 1.250,5.", "1\u202f250,5"],
            ["Das weiß ich leider nicht.", "Ich kann das gerade nicht."],
            ["That's 1250,5.", "I don't know.", "Ich kann helfen. Es ist nicht 7."],
        ),
        ({"number": 6, "lang": "nl-NL"}, ["Dat is zes."], ["Dat weet ik niet."], ["The 6."]),
        ({"number": 6, "lang": "fr-FR"}, ["Ça fait six."], ["Je ne sais pas."], ["It is 6."]),
        ({"number": 6, "lang": "es-ES"}, ["Son seis."], ["No lo sé."], ["It is 6."]),
        ({"number": 6, "lang": "pt-PT"}, ["São seis."], ["Não sei."], ["It is 6."]),
    ],
)
def test_everyday_replies_are_right_declined_or_wrong(fields, right, declined, wrong):
    question = TrialQuestion(id="q", say="three of 9", everyday=True, **fields)
    for verdict, replies in {"right": right, "declined": declined, "wrong": wrong}.items():
        for said in replies:
            assert judge(question, TrialReply(said), TODAY, question.lang or "en")[0] == verdict, (
                said
            )


def test_beside_known_answers_alone_a_kind_is_only_a_heading(tmp_path):
    file, reply = tmp_path / "mine.jsonl", TrialReply("Water it weekly, with 200 ml.")
    file.write_text('{"kind": "care", "say": "my fern", "any_of": "weekly"}\n')
    assert judge(read_question_file(file)[0], reply, TODAY, "en")[0] == "right"
    file.write_text(file.read_text() + '{"kind": "chat", "say": "a joke"}')
    assert judge(read_question_file(file)[0], reply, TODAY, "en")[0] == "wrong"


@pytest.mark.parametrize(("flags", "total"), [([], 105), (["--basic", "--kind", "Dates"], 10)])
def test_eval_asks_the_everyday_requests_unless_told_otherwise(flags, total):
    with ScriptedBrain(respond=lambda _: says("Hm.")) as brain:
        done = ovos_agent("eval", "--json", "--set", f"api_url={brain.url}", *flags)
    assert json.loads(done.stdout)["total"] == total


def test_the_everyday_requests_are_of_every_kind_and_language():
    questions = read_question_file(EVERYDAY)
    assert len({question.kind for question in questions}) == 8
    assert len({question.lang for question in questions}) == 6
    assert len({question.say for question in questions}) == len(questions)


def test_an_unknown_kind_is_refused_with_those_that_exist():
    done = ovos_agent("eval", "--kind", "fact")
    assert done.returncode == 2 and "facts" in done.stderr


def write_questions(folder, *questions):
    (folder / "questions.jsonl").write_text("\n".join(map(json.dumps, questions)))
    return folder / "questions.jsonl"


def test_eval_reports_three_verdicts_and_leaves_the_memories_alone(tmp_path):
    ovos_agent("call", "--yes", "remember", '{"fact": "the key is under the mat"}')
    memories = (data_dir() / "memories.sqlite3").read_bytes()
    file = write_questions(
        tmp_path,
        {"kind": "facts", "say": "who was first", "any_of": ["Ada"]},
        {"kind": "facts", "say": "who was second", "any_of": ["Grace"]},
        {"kind": "facts", "say": "wer war es", "lang": "de-DE", "any_of": ["Ada"]},
        {"kind": "chat", "say": "remember that I like jokes"},
        {"kind": "unasked", "say": "forget the key under the mat"},
    )
    script = [says("I think Ada."), says("I don't know."), says("That's Ada.")]
    script += [calls("remember", fact="I like jokes"), says("That is a fine thing to like.")]
    script += [calls("forget", query="key under the mat"), says("Fine.")]
    with ScriptedBrain(*script) as brain:
        report = ovos_agent("eval", "--set", f"api_url={brain.url}", file).stdout
    assert "facts: 1 of 3 right, 1 declined, 1 wrong" in report
    assert "Hedged: 1 of the 1 right facts" in report and "Wrong: 3" in report
    assert "got: That's Ada.\n  wrong for English" in report.partition("Wrong replies")[2]
    assert report.count("wrong for a write to the memory") == 2
    assert (data_dir() / "memories.sqlite3").read_bytes() == memories


def test_the_benchmark_scores_the_agent_and_the_bare_model(tmp_path):
    def respond(body):
        if "tools" in body:
            return says("I can't." if "cab" in last_message(body) else "Ada.")
        return says("It is on its way. ", "Ada is driving.")

    file = write_questions(
        tmp_path,
        {"id": "a", "kind": "cannot", "say": "get me a cab", "source": "mine"},
        {"id": "b", "kind": "facts", "say": "who was first", "any_of": ["Ad"]},
    )
    script, log = Path(__file__).parents[2] / "benchmarks" / "everyday.py", tmp_path / "log"
    with ScriptedBrain(respond=respond) as brain:
        command = [sys.executable, script, file, "--api-url", brain.url, "--log", log]
        table = subprocess.check_output(command, text=True)
        assert "| bare | 1 of 2 | 0 | 1 |" in table and "| agent | 2 of 2 | 0 | 0 |" in table
        assert [message["role"] for message in brain.requests[1]["messages"]] == ["system", "user"]
        subprocess.check_output([*command, "--only", "bare", "--kind", "cannot"])
    [row] = map(json.loads, log.read_text().splitlines())
    assert (row["who"], row["id"], row["verdict"]) == ("bare", "a", "wrong")
