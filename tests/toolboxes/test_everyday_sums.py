"""Sums as people put them, answered by code: the brain has nothing to say."""

import pytest

from ovos_skill_agent import Asker
from support.bench import bench, said
from support.scripted import says

TOOLBOXES = ["ovos-math-tools", "ovos-clock-tools", "ovos-later-tools"]


@pytest.fixture(scope="module")
def answer():
    with bench(respond=lambda _: says("Unread."), model_size="small", toolboxes=TOOLBOXES) as both:
        yield lambda text, lang="en-US": " ".join(said(both[0].ask(text, asker=Asker(lang))))


@pytest.mark.parametrize(
    ("lang", "text", "result"),
    [
        ("en", "three grand split four ways", "750"),
        ("en", "two and a half grand split between five people", "500"),
        ("en", "What's 10% of 5k?", "500"),
        ("en", "twelve k divided by four", "3000"),
        ("en", "two mil split eight ways", "250000"),
        ("en", "a tenner split four ways", "2.5"),
        ("en", "ninety quid split three ways", "30"),
        ("en", "What is 30% of $70?", "21"),
        ("en", "What is 130-45?", "85"),
        ("de", "drei Riesen geteilt durch vier", "750"),
        ("es", "seis lucas entre cuatro personas", "1500"),
        ("fr", "3k divisé par quatre", "750"),
        ("nl", "drie mille gedeeld door vier", "750"),
        ("pt", "noventa paus divididos por três pessoas", "30"),
    ],
)
def test_an_amount_in_slang_or_signs(answer, lang, text, result):
    assert answer(text, lang).endswith(f" {result}.")


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("what's 350 Fahrenheit in Celsius", "is about 177 degrees Celsius."),
        ("What's 100°F in °C?", "is about 37.8 degrees Celsius."),
        ("37 degrees C in Fahrenheit", "is 98.6 degrees Fahrenheit."),
        ("how many centimeters is 6 inches", "is 15.24 centimeters."),
        ("how many meters in a mile", "is about 1609 meters."),
        ("how many feet in 100 miles", "is 528000 feet."),
        ("what is 530 divided by 3", "is about 176.67."),
    ],
)
def test_a_measure_is_rounded_as_a_person_would_and_a_sum_is_not(answer, text, result):
    assert answer(text).endswith(result)


@pytest.mark.parametrize(
    ("lang", "text", "result"),
    [
        ("en", "We must be at school at 8.40 and it takes 25 minutes. When do we leave?", "8:15."),
        ("en", "i need to be there by nine it's a 45 minute drive when should i set off", "8:15."),
        (
            "en",
            "the film starts at 7:15 pm and lasts 2 hours 10 minutes when does it end",
            "9:25 PM.",
        ),
        (
            "en",
            "the roast needs an hour and a half and we eat at 1, when should it go in",
            "11:30.",
        ),
        (
            "en",
            "when do I leave for a train at 6:50 if I walk 20 minutes and am 10 minutes early",
            "6:20.",
        ),
        ("en", "my flight is at 3 pm and I must be 2 hours early, when should I arrive", "1 PM."),
        ("en", "if I go to bed at 11 pm and sleep 8 hours, what time do I wake up", "7 AM."),
        ("en", "work starts at 9 and I need an hour, when should I get up", "8:00."),
        ("en", "what is 25 minutes before 8:40", "8:15."),
        ("en", "what's 10:50 plus 25 minutes", "11:15."),
        ("en", "how long is it from 9:15 to 11:40", "2 hours and 25 minutes."),
        ("en", "how many hours between 10 pm and 6 am", "8 hours."),
        (
            "de",
            "wir müssen um 8 Uhr 40 da sein und brauchen 25 Minuten, wann müssen wir los",
            "8 Uhr 15.",
        ),
        (
            "de",
            "der Film beginnt um halb acht und dauert zwei Stunden, wann ist er zu Ende",
            "9 Uhr 30.",
        ),
        ("de", "wie lange ist es von 9 Uhr 15 bis 11 Uhr", "45 Minuten."),
        (
            "es",
            "hay que estar a las nueve menos cuarto y se tarda media hora, a qué hora salimos",
            "8 y 15.",
        ),
        (
            "fr",
            "on doit y être à 8h40 et il faut 25 minutes, à quelle heure on part",
            "8 heures 15.",
        ),
        (
            "nl",
            "we moeten er om half negen zijn en het is 25 minuten, hoe laat moeten we weg",
            "8 uur 5.",
        ),
        ("pt", "temos de estar lá às 9 e demora 45 minutos, a que horas saímos", "8 e 15."),
        ("pt", "temos de estar lá às 8h40 e demora 25 minutos, a que horas saímos", "8 e 15."),
    ],
)
def test_a_sum_with_a_time_of_day(answer, lang, text, result):
    assert answer(text, lang).endswith(f" {result}")


@pytest.mark.parametrize(
    "text",
    [
        "the bus at 8:40 takes 25 minutes and is 5 minutes late, when do we arrive",
        "3 lessons of 45 minutes start at 9, when do they end",
        "we meet at 8 for 2 hours, when is the bakery open",
        "what is 7-11",
        "how long does a 5k run take",
        "how much do three grand pianos weigh",
        "what is 20 dollars plus 30 euros",
    ],
)
def test_what_is_not_plain_is_left_to_the_model(answer, text):
    assert answer(text) == "Unread."
