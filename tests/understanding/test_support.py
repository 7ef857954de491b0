import pytest

from ovos_skill_agent.understanding.support import unsupported


@pytest.mark.parametrize(
    ("lang", "said", "supported", "not_supported"),
    [
        ("en", "what's in the news", [True, None, "", []], ["Bread"]),
        ("en", "how warm is it", [], [32, "32", 0]),
        ("en", "set a timer for 15 minutes", [15, 900, 0.25, "15 minutes"], [50, 90]),
        ("en", "a quarter of an hour", [15, 900], [30]),
        ("en", "an hour and a half", [90, 5400, 1.5], [45]),
        ("en", "half an hour", [30, 1800], [60]),
        ("en", "1 hour and 20 minutes", [80, 4800], [120]),
        ("en", "2kg of flour and two dozen eggs in 10min", [2000, 24, 600], [20, 1200]),
        ("en", "dim it to 50%", [0.5, 50, 128], [5]),
        ("en", "wake me at 7 pm", ["19:00", 19, "2026-03-04T19:00:00"], ["08:00", "19:30"]),
        ("en", "at half past 6", ["06:30"], ["06:15"]),
        ("en", "the kitchen light", ["light.kitchen_lamp", "on"], ["light.bedroom_lamp"]),
        ("en", "add tomatoes", ["Tomato"], ["potato", "2026-03-04"]),
        ("en", "my gate code is 9876", ["The user's gate code is 9876"], ["gate code is 1234"]),
        ("en", "the wifi", ["Wi-Fi"], [float("nan"), 10**400]),
        ("de", "Küchenlampe auf 21,5", ["light.kuche_lampe", 21.5], ["Flur", 215]),
        ("de", "eine Viertelstunde", [15, 900], [25]),
        ("de", "weck mich um halb 8", ["07:30"], ["09:30"]),
        ("es", "media hora para los huevos", [30, "huevo"], ["pan", 20]),
        ("fr", "un quart d'heure pour les pâtes", [15, "pates"], ["riz"]),
        ("nl", "een kwartier voor de eieren", [900, "eieren"], ["brood"]),
        ("pt", "às 7 da tarde, limões", ["19:00", "Limoes"], ["pão"]),
        ("fi", "lisää maito", ["Maito"], ["leipä"]),
    ],
)
def test_values_must_come_from_what_was_said(lang, said, supported, not_supported):
    assert unsupported(supported, [said], lang) == []
    for value in not_supported:
        assert unsupported([value], [said], lang) == [str(value)]


def test_nested_values_are_checked_against_the_whole_conversation():
    values = [{"items": ["rice", {"name": "beans"}, "bread"], "hours": 0, "minutes": 5}]
    assert unsupported(values, ["add rice", "Done.", "and beans in 5"], "en-GB") == ["bread"]


def test_signs_that_only_look_like_digits_support_no_amount():
    assert unsupported([2, 3], ["½ of 3 m ²"], "en") == ["2"]
