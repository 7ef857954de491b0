import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ovos_skill_agent.speech.sentences import LONG_SENTENCE, SentenceStream


def spoken(*chunks, lang="en-US"):
    stream = SentenceStream(lang)
    return [sentence for chunk in chunks for sentence in stream.feed(chunk)] + stream.flush()


def test_decimals_years_and_titles_do_not_move_a_boundary():
    assert spoken("It weighs 2.", "5. It dates from 1911.", " Ask Dr. Lee.") == [
        "It weighs 2.5.",
        "It dates from 1911.",
        "Ask Dr. Lee.",
    ]


@pytest.mark.parametrize(
    ("lang", "text", "first"),
    [
        ("en-US", "It is dry. T", "It is dry."),
        ("en-US", "**It is dry.** T", "It is dry."),
        ("en-US", "It is dry.\n", "It is dry."),
        ("en-US", "It is 20°C. T", "It is 20°C."),
        ("en-US", "Wait!?!?!?!? T", "Wait!?!"),
        ("en-US", "- Leeks\n", "Leeks."),
        ("de-DE", "Es sind 12. Da", "Es sind 12."),
    ],
)
def test_a_sentence_comes_as_soon_as_it_is_known_to_be_over(lang, text, first):
    assert SentenceStream(lang).feed(text) == [first]


def test_a_flush_gives_the_open_sentence_and_the_stream_goes_on():
    stream = SentenceStream("en-US")
    assert stream.feed("Checking.") + stream.flush() == ["Checking."]
    assert stream.feed("# It is dry") + stream.flush() == ["It is dry."]


def test_a_list_is_said_as_words_with_pauses():
    assert spoken("## Soup\n- *", "*Leeks**\n- Salt") == ["Soup.", "Leeks.", "Salt."]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Great! 🎉👍🏽 Well done 🇳🇴.", ["Great!", "Well done."]),
        ("See [the map](http://x.test/a_(b)). Go.", ["See the map.", "Go."]),
        ("![A cat](cat.png)", ["A cat"]),
        ("It is at https://www.example.org/a?b=1.", ["It is at example.org."]),
        ("| City | Size |\n|---|:-:|\n| Oslo | 7 |", ["City, Size.", "Oslo, 7."]),
        ("Steps:\r\n1. Boil it\r\n2) Stir. Wait.", ["Steps:", "1: Boil it.", "2: Stir.", "Wait."]),
        ("> _Very_ ~~old~~ `my_file`\n\n---\nEnd", ["Very old my file.", "End"]),
        ("Run:\n```python\nprint(1)\n```\nDone.", ["Run:", "Done."]),
        ("Run:\n```\nx = f(1)", ["Run:"]),
        ("```\n42 apples\n```", ["42 apples."]),
        ('It gave {"a": {"b": "}"}} and no more.', ["It gave and no more."]),
        ('[{"a": 1}, {"a": 2}]', []),
        ('Odd {"a": 1\n\nStill here.', ["Odd.", "Still here."]),
        ("A line that\nwraps.", ["A line that wraps."]),
        ("One<br>two &amp; <b>three</b>.", ["One two & three."]),
        ("3 * 4 = 12", ["3 times 4 equals 12"]),
        ("2*3*4 and 2**3", ["2 times 3 times 4 and 2 to the power of 3"]),
        (
            r"So \(\frac{1}{2} \times 4\) is $x^2$.",
            ["So 1 divided by 2 times 4 is x to the power of 2."],
        ),
        (
            "-5 degrees, or ~23 in C#, costs $5 or $6.",
            ["-5 degrees, or about 23 in C#, costs $5 or $6."],
        ),
        ("42.", ["42."]),
        ("你好。再见。", ["你好。", "再见。"]),
    ],
)
def test_markup_is_never_said_and_meaning_is_kept(text, sentences):
    assert spoken(text) == sentences


@pytest.mark.parametrize(
    ("lang", "first"),
    [
        ("de-DE", "Das war am 3. Oktober."),
        ("de-DE", "Heute ist Freitag, 3. Mai 2024."),
        ("de-DE", "3. Oktober ist richtig."),
        ("de-DE", "Im 19. Jahrhundert gab es z. B. Kutschen bzw. Pferde."),
        ("es-ES", "La Sra. Ruiz llega."),
        ("fr-FR", "Voici Mme. Roux et M. Petit."),
        ("nl-NL", "Vraag het dhr. Smit."),
        ("pt-PT", "A Dra. Sousa chegou."),
    ],
)
def test_abbreviations_and_ordinals_stay_in_their_sentence(lang, first):
    assert spoken(f"{first} Marta.", lang=lang) == [first, "Marta."]


@pytest.mark.parametrize(
    ("lang", "text", "said"),
    [
        ("es-ES", "Hace -5 grados, 10-12 horas.", "Hace menos 5 grados, 10-12 horas."),
        ("fr-FR", "-4 fois 2 × -3.", "moins 4 fois 2 fois moins 3."),
        ("en-US", "8−29 is −21.", "8 minus 29 is -21."),
    ],
)
def test_a_minus_sign_is_heard(lang, text, said):
    assert spoken(text, lang=lang) == [said]


@pytest.mark.parametrize("unit", ["word ", "1 ", "a", "1.", "Dr. A"])
def test_endless_text_comes_in_bounded_pieces_and_whole(unit):
    sentences = spoken(unit * 1_000)
    assert max(map(len, sentences)) <= 2 * LONG_SENTENCE + 2
    assert "".join(sentences).replace(" ", "") == (unit * 1_000).replace(" ", "")


PIECES = [*"*_`~#|[](){}\"'\\\n\r .!?,:-<>$3a🎉。", "```", "Dr.", "Oktober", "am ", ". The", '{"']


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=40), st.sampled_from(["en-US", "de-DE"]), st.data()
)
def test_any_split_into_chunks_gives_the_same_sentences(pieces, lang, data):
    text = "".join(pieces)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)))))
    chunks = [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]
    whole = spoken(text, lang=lang)
    assert spoken(*chunks, lang=lang) == whole
    assert not set("".join(whole)) & set("*_`|[]{}\\\n🎉")
