import pytest

from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import plain, tokenize


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Can't set it to 21.5°, at 6:30!", "cant set it to 21.5 ° , at 6:30 !"),
        ("Éteins-la jusqu’à l'aube", "eteins la jusqu a l aube"),
        ("we'll be well", "we ll be well"),
        ("Straße, cœur, e\u0301te\u0301", "strasse , coeur , ete"),
        ("-5 or 3-4", "- 5 or 3 - 4"),
        ("किताब खोलो", "किताब खोलो"),
    ],
)
def test_words_are_compared_without_case_or_accents_and_know_their_place(text, keys):
    words = tokenize(text)
    assert [word.key for word in words] == keys.split()
    assert all(text[slice(*word.span)] == word.text for word in words)


def test_plain_text_has_no_signs():
    assert plain("Wi-Fi's off at 6:30, ½ way.") == "wi fis off at 6 30 1 2 way"


def test_a_class_is_found_in_the_text_as_it_was_written():
    text = "Große Tür zu... S’il te PLAÎT, en février"
    spans = word_classes("fr", "mood_words.list").spans(text, "please")
    spans += word_classes("fr", "calendar.list").spans(text, "weekdays", "months")
    assert [text[start:end] for start, end in spans] == ["S’il te PLAÎT", "février"]
