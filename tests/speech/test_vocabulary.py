"""One format of word lists, and one reader of it."""

import re

import pytest

from ovos_skill_agent.speech import phrases, vocabulary
from ovos_skill_agent.speech.phrases import LOCALE
from ovos_skill_agent.speech.vocabulary import languages, table

SOURCE = [
    path
    for marker in LOCALE.parent.glob("*/__init__.py")
    for path in marker.parent.rglob("*.py")
    if not path.is_relative_to(LOCALE.parent / "tests")
]


@pytest.fixture
def listed(tmp_path, monkeypatch):
    def read(text):
        (tmp_path / "en-US").mkdir()
        (tmp_path / "en-US" / f"{tmp_path.name}.list").write_bytes(text.encode())
        phrases.locale_folder("en")  # the languages are remembered, so from the real folder
        monkeypatch.setattr(phrases, "LOCALE", tmp_path)
        return vocabulary.table("en", f"{tmp_path.name}.list")

    return read


def test_a_name_may_repeat_be_empty_or_be_a_sign(listed):
    text = (
        "\ufeff# note\r\n\r\na b: one, two words\r\nnone:\na b: 3\\, or 4\n\\#: hash\n12:00: noon"
    )
    assert listed(text) == {
        "a b": ("one", "two words", "3, or 4"),
        "none": (),
        "#": ("hash",),
        "12:00": ("noon",),
    }


def test_a_line_without_a_name_is_refused_with_its_file(listed):
    with pytest.raises(ValueError, match=r"\.list has a line without a name: stray"):
        listed("a: one\nstray\n")


@pytest.mark.parametrize("lang", languages())
def test_every_list_of_words_is_in_that_format(lang):
    files = [path for path in (LOCALE / lang).rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".dialog", ".intent", ".json", ".list"}
    assert all(table(lang, path.name) for path in files if path.suffix == ".list")


@pytest.mark.parametrize(
    ("job", "sign", "home"),
    [
        ("reads a list", r"\blines\([^()]*\.list|\.list\b.*read_text", []),
        ("folds accents", r"NFKD|unicodedata\.combining", ["speech/words.py"]),
    ],
)
def test_nothing_else_does_that_job(job, sign, home):
    doers = [path for path in SOURCE if re.search(sign, path.read_text(encoding="utf-8"))]
    assert [str(path.relative_to(LOCALE.parent)) for path in doers] == home
