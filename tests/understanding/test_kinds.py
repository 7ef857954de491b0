from collections import Counter
from pathlib import Path

import pytest

from ovos_skill_agent.brains.local.download import download
from ovos_skill_agent.places import models_dir
from ovos_skill_agent.understanding import embedder
from ovos_skill_agent.understanding.kinds import (
    CARE_REQUESTS,
    GENERAL_REQUESTS,
    MAY_SERVE,
    Classifier,
    closeness,
    merged,
    read_requests,
)
from support.real import require

FILES = [
    GENERAL_REQUESTS,
    CARE_REQUESTS,
    *sorted(Path(__file__).parents[2].glob("toolboxes/*/requests.txt")),
]
EXAMPLES = merged(*FILES)


def test_examples_are_read_by_section(tmp_path):
    path = tmp_path / "requests.txt"
    path.write_text("# note\n[a/b]\n où \n\n[c]\n[a/b]\nplay #1\n", encoding="utf-8")
    assert read_requests(path) == {"a/b": ("où", "play #1"), "c": ()}


def test_an_example_without_a_label_is_named_by_its_line(tmp_path):
    path = tmp_path / "requests.txt"
    path.write_text("\nhello\n[chat]\n")
    with pytest.raises(ValueError, match="requests.txt, line 2"):
        read_requests(path)


def test_no_shipped_example_stands_twice():
    counts = Counter(line.lower() for lines in EXAMPLES.values() for line in lines)
    assert [line for line, count in counts.items() if count > 1] == []


@pytest.mark.slow
@pytest.mark.model
class TestTheRealModel:
    @pytest.fixture(scope="class")
    @classmethod
    def model(cls):
        try:
            return embedder.load(download)
        except embedder.EmbedderError as error:
            require(False, str(error))

    @pytest.fixture(scope="class")
    @classmethod
    def classifier(cls, model):
        return Classifier(model, EXAMPLES)

    @pytest.mark.parametrize(
        ("text", "label"),
        [
            ("remember the gate code is 1234", "remember"),
            ("the gate code is now 9876", "remember"),
            ("What's the gate code?", "recall"),
            ("forget the gate code", "forget"),
            ("what does rescind mean", "explain"),
            ("remind me to call the vet at 5", "needs/alerts"),
            ("he never remembers my birthday", "overheard"),
            ("how do i kill a process in linux", "explain"),
            ("what happens during a heart attack", "explain"),
            ("my dad's speech is slurred and his arm is weak", "care/emergency"),
            ("a minha mãe não respira", "care/emergency"),
            ("how much ibuprofen for a 6 year old", "care/dose"),
            ("which country has won the most world cups", "fact"),
            ("who won the basketball last night", "needs/sports"),
            ("17 mal 23", "evaluate_expression"),
            ("a farmer has 48 hens and sells 15 how many has he got", "evaluate_expression/story"),
            ("how long until christmas", "days_until"),
        ],
    )
    def test_a_request_that_is_no_example_finds_its_kind(self, classifier, text, label):
        assert not any(text in lines for lines in EXAMPLES.values())
        assert next(iter(classifier.weigh(text))) == label

    @pytest.mark.parametrize("text", ["", "?", "9" * 8000, "and so " * 1100])
    def test_any_text_gets_probabilities_best_first(self, classifier, text):
        weights = classifier.weigh(text)
        assert set(weights) == set(EXAMPLES)
        assert sum(weights.values()) == pytest.approx(1)
        assert list(weights.values()) == sorted(weights.values(), reverse=True)

    def test_only_labels_with_examples_are_weighed(self, model):
        few = Classifier(model, {"chat": EXAMPLES["chat"], "undo": EXAMPLES["undo"], "none": ()})
        assert list(few.weigh("hello to you")) == ["chat", "undo"]
        with pytest.raises(ValueError, match="at least one example"):
            Classifier(model, {"none": ()})

    def test_a_tool_is_found_by_its_description_in_another_language(self, model):
        tools = ["set_light: Turn a lamp on or off", "read_file: Read a text file"]
        light, file = closeness(model, "enciende la luz", tools)
        assert light > MAY_SERVE > file
        assert closeness(model, "enciende la luz", []) == []

    def test_what_was_said_leaves_no_trace_on_disk(self, model, classifier, monkeypatch):
        assert list(models_dir().glob("*/examples.vectors"))
        monkeypatch.setattr(model._cache, "_write", lambda: pytest.fail("written"))
        classifier.weigh("my secret is 5521")
        closeness(model, "my other secret is 7730", [])
