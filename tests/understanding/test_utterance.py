import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ovos_skill_agent.speech.vocabulary import languages
from ovos_skill_agent.speech.words import within
from ovos_skill_agent.understanding.utterance import read


@pytest.mark.parametrize(
    ("lang", "said", "numbers"),
    [
        ("en", "set lamp 2 40 percent", [2, 40]),
        ("en", "set lamp two forty percent", [2, 40]),
        ("en", "set the uplighter 3 25%", [3, 25]),
        ("en", "radiator two twenty one degrees", [2, 21]),
        ("en", "what is one fifty percent of eighty", [150, 80]),
        ("en", "turn lamp one off", [1]),
        ("en", "is the floodlight one on", [1]),
        ("en", "light one of the candles", []),
        ("de", "Lampe eins", [1]),
        ("de", "mach die Stehlampe eins an", [1]),
        ("de", "schalte die Lampe ein", []),
        ("de", "Lampe zwei vierzig Prozent", [2, 40]),
        ("es", "enciende la lámpara uno", [1]),
        ("fr", "allume la lampe un", [1]),
        ("fr", "baisse la lumière un peu", []),
        ("nl", "doe lamp een aan", [1]),
        ("nl", "zet de lamp een beetje feller", []),
        ("pt", "liga a lâmpada um", [1]),
        ("pt", "baixa a luz um pouco", []),
        ("en", "three grand split four ways", [3000, 4]),
        ("en", "it cost two and a half grand", [2500]),
        ("en", "three grand pianos", [3]),
        ("en", "that's grand", []),
        ("en", "make that 6.45", [6.45]),
    ],
)
def test_the_numbers_of_an_utterance(lang, said, numbers):
    assert [number.value for number in read(said, lang).numbers] == numbers


def test_each_clause_has_its_place_its_joint_and_what_it_rules_out():
    utterance = read("Dim the lamp, but don't close the blinds and then lock up", "en-US")
    assert [
        (utterance.at(one.span), one.mood, one.joint, one.ruled_out and utterance.at(one.ruled_out))
        for one in utterance.clauses
    ] == [
        ("Dim the lamp", "request", "", None),
        ("don't close the blinds", "negation", "but", "close the blinds"),
        ("lock up", "request", "then", None),
    ]


def test_a_part_keeps_its_numbers_and_the_words_as_they_were_said():
    whole = read("um add twenty one eggs and set the oven to three fifty fahrenheit", "en-US")
    first, second = whole.clauses
    part, rest = whole.part(second.span), whole.without([second.span])
    assert part.text == "set the oven to 350 fahrenheit"
    assert part.said == "set the oven to three fifty fahrenheit"
    assert [part.at(number.span) for number in part.numbers] == ["350"]
    assert (rest.text, rest.said) == ("add 21 eggs and", "add twenty one eggs and")
    assert rest.part(first.span).said == "add twenty one eggs"


PIECES = [
    *[
        "turn on",
        "don't",
        "the lamp",
        "nicht",
        "no",
        "yes",
        "if",
        "si",
        "and",
        "but",
        "please",
        "I meant",
        "twenty",
        "one",
        "7:30",
        "-",
    ],
    *[
        "at seven",
        "tomorrow",
        "half",
        "l'autre",
        "œ",
        "ß",
        "½",
        "́",
        ",",
        ".",
        "?",
        "¿",
        "\n",
        "'s",
        "not",
        "except",
        "um",
        "quand",
    ],
]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=8),
    st.sampled_from([" ", ""]),
    st.sampled_from([*languages(), "it-IT"]),
)
def test_whatever_is_said_every_span_lies_in_the_text(pieces, gap, lang):
    utterance = read(gap.join(pieces), lang)
    placed = (*utterance.words, *utterance.numbers, *utterance.times, *utterance.clauses)
    for span in (*(one.span for one in placed), *utterance.conditions):
        assert span[0] <= span[1] and within(span, (0, len(utterance.text)))
        assert utterance.part(span).text == utterance.at(span).strip()
    assert not (utterance.move and utterance.correction)


def test_an_apostrophe_between_digits_is_no_time():
    assert read("5'10\" in cm", "en-US").times == ()
