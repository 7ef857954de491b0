import pytest

from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.toolboxes.math.plain_requests import read_conversion, read_sum
from ovos_skill_agent.understanding.utterance import read
from support.bench import bench, said


def conversion(text, lang="en-US"):
    call = read_conversion(read(text, lang))
    return call and tuple(call.values())


@pytest.mark.parametrize(
    ("lang", "text", "call"),
    [
        ("en-US", "What's three fifty Fahrenheit in Celsius?", (350, "fahrenheit", "celsius")),
        ("en-US", "convert minus 4.5 celsius to kelvin", (-4.5, "celsius", "kelvin")),
        ("en-US", "how much is three quarters of a cup in ml", (0.75, "cup", "ml")),
        ("en-US", "how many feet are there in a mile", (1, "mile", "feet")),
        ("en-US", "what's 12km in miles", (12, "km", "miles")),
        ("en-US", "9 stone is how many pounds", (9, "stone", "pounds")),
        ("en-US", "how many square feet is 9 square meters", (9, "square meters", "square feet")),
        ("en-US", "six foot two in meters", (6, "feet 2 inches", "meters")),
        ("en-US", "i'm six foot one what's that in cm", (6, "feet 1 inches", "cm")),
        ("de-DE", "wie viele Gramm sind 1.250 Unzen", (1250, "unzen", "gramm")),
        ("es-ES", "convierte siete pies a metros", (7, "pies", "metros")),
        ("fr-FR", "combien de litres dans un gallon", (1, "gallon", "litres")),
        ("nl-NL", "hoeveel is zes voet in meter", (6, "voet", "meter")),
        ("pt-PT", "quantos gramas tem uma onça", (1, "onca", "gramas")),
    ],
)
def test_a_plain_conversion_is_read(lang, text, call):
    assert conversion(text, lang) == call


@pytest.mark.parametrize(
    "text",
    [
        "how many cups is 3 pounds",
        "how many days are in a leap year",
        "how many days in a month",
        "what is 5 feet 10 pounds in centimeters",
        "twice 5 miles in kilometers",
        "5 miles a day in kilometers",
        "how many meters in miles",
        "set a timer for 5 minutes",
        "what is 3 hours to the minute",
        "",
    ],
)
def test_anything_else_is_left_to_the_model(text):
    assert conversion(text) is None


@pytest.mark.parametrize(
    ("lang", "text", "reply"),
    [
        ("en-US", "what's two thirds of ninety grams", "Two thirds of 90 is 60 grams."),
        ("en-US", "half of three hours", "Half of 3 is 1.5 hours."),
        ("en-US", "ten percent of fifty kilos", "10 percent of 50 is 5 kilograms."),
        ("de-DE", "was ist ein drittel von neunzig gramm", "Ein Drittel von 90 ist 30 Gramm."),
        ("en-US", "two thirds of a yard in feet", "Two thirds of 1 yard is 2 feet."),
    ],
)
def test_a_share_of_a_measure_is_said_as_a_share_and_needs_no_model(lang, text, reply):
    with bench(model_size="small", toolboxes=["ovos-math-tools"]) as (agent, brain):
        assert said(agent.ask(text, asker=Asker(lang))) == [reply]
        assert not brain.requests


@pytest.mark.parametrize(
    ("lang", "text", "reply"),
    [
        ("en-US", "what's five dozen", "5 times 12 is 60."),
        ("en-US", "how many rolls are there in four dozen", "4 times 12 is 48."),
        ("en-US", "seven dozen roses is how many roses", "7 times 12 is 84."),
        ("en-US", "how many is a dozen and a half", "1.5 times 12 is 18."),
        ("de-DE", "wie viele sind sechs Dutzend", "6 mal 12 ist 72."),
        ("es-ES", "cuántas naranjas son cuatro docenas", "4 por 12 es 48."),
        ("fr-FR", "combien font cinq douzaines", "5 fois 12, ça fait 60."),
        ("nl-NL", "hoeveel is acht dozijn", "8 keer 12 is 96."),
        ("pt-PT", "quantas são cinco dúzias de laranjas", "5 vezes 12 dá 60."),
    ],
)
def test_dozens_alone_are_multiplied_out_and_need_no_model(lang, text, reply):
    with bench(model_size="small", toolboxes=["ovos-math-tools"]) as (agent, brain):
        assert said(agent.ask(text, asker=Asker(lang))) == [reply]
        assert not brain.requests


@pytest.mark.parametrize(
    "text",
    [
        "how many dozen is forty eight",
        "how many dozens in sixty",
        "how much is a dozen roses",
        "how many trays for two dozen muffins",
        "how many grams is a dozen",
        "how many sevens in forty eight",
        "two dozen muffins",
    ],
)
def test_another_question_about_dozens_is_left_to_the_model(text):
    assert read_sum(read(text, "en-US")) is None
