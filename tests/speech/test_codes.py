import pytest

from ovos_skill_agent.speech.sentences import SentenceStream
from ovos_skill_agent.speech.spelling import spelling_answer


def spoken(text, lang="en-US"):
    stream = SentenceStream(lang)
    return " ".join(stream.feed(text) + stream.flush())


@pytest.mark.parametrize(
    ("text", "said"),
    {
        "*67 or *69 hides it.": "star 67 or star 69 hides it.",
        r"Use **\*67** or `*#06#`.": "Use star 67 or star hash 06 hash.",
        "Press * then #.": "Press star then hash.",
        "It is sun_set*42.": "It is sun underscore set star 42.",
        "The password is `my-dog_x`.": "The password is my dash dog underscore x.",
        'The password is "Pass1!".': 'The password is "Pass1 exclamation mark".',
        "Mail jo_ann@example.org.": "Mail jo underscore ann at example dot org.",
        "See https://example.org/a_b. Go.": "See example.org. Go.",
        "See example.org/a_b?x=1*2, then go.": "See example.org, then go.",
        "See [https://example.org/a_b](https://example.org/a_b) now.": "See example.org now.",
        "Is it on example.com? Yes.": "Is it on example.com? Yes.",
        "Read *1984* and *Dune*. Terms apply* here.": "Read 1984 and Dune. Terms apply here.",
        "The key is 3 * 4 or x^2!": "The key is 3 times 4 or x to the power of 2!",
        "The code saves $5 or 10%.": "The code saves $5 or 10%.",
        "It's **N-E-C-K**, not x-ray or A-Z.": "It's N, E, C, K, not x-ray or A-Z.",
    }.items(),
)
def test_signs_are_named_only_where_they_matter(text, said):
    assert spoken(text) == said


def test_signs_are_named_in_the_listeners_language():
    assert (
        spoken("Das Gastpasswort ist ab_c#.", "de-DE")
        == "Das Gastpasswort ist ab Unterstrich c Raute."
    )


@pytest.mark.parametrize(
    ("lang", "question", "answer"),
    [
        ("en-US", "how do you spell necessary", "Necessary is spelled N, E, C, E, S, S, A, R, Y."),
        ("en-GB", "Can you spell 'it's', please?", "It's is spelled I, T, apostrophe, S."),
        ("en-US", "spell ice age", "Ice is spelled I, C, E. Age is spelled A, G, E."),
        ("en-US", "spell opt-out", "Opt-out is spelled O, P, T, hyphen, O, U, T."),
        ("de-DE", "wie schreibt man Füße", "Füße schreibt man F, Ü, Eszett, E."),
        ("es-ES", "¿cómo se escribe búho?", "Búho se escribe B, U con tilde, H, O."),
        ("fr-FR", "comment s'écrit mère", "Mère s'écrit M, E accent grave, R, E."),
        ("nl-NL", "hoe spel je drieën", "Drieën spel je D, R, I, E, E met trema, N."),
        ("pt-PT", "como se escreve pão", "Pão escreve-se P, A com til, O."),
    ],
)
def test_a_word_is_spelled_letter_by_letter(lang, question, answer):
    assert spelling_answer(question, lang) == answer
    assert spoken(answer, lang) == answer


@pytest.mark.parametrize(
    ("lang", "question"),
    [
        ("en-US", "spell that"),
        ("en-US", "how do you spell my name"),
        ("en-US", "spell cat backwards"),
        ("en-US", "how do you spell dog in french"),
        ("en-US", "what is a spell"),
        ("en-US", "how do you spell C++"),
        ("de-DE", "wie schreibt man gute Texte"),
        ("fr-FR", "comment écrire un CV"),
    ],
)
def test_any_other_request_is_left_to_the_model(lang, question):
    assert spelling_answer(question, lang) is None
