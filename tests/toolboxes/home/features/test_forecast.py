from ovos_skill_agent import Asker
from ovos_skill_agent.agent.claims import Sure


def test_days_come_from_the_daily_forecast_and_their_parts_from_the_hourly(settle):
    me, rain = settle(), "rainy, 7 to 15 degrees, chance of precipitation 80 percent."
    for said, answer in {
        "what's the weather": f"At home right now: cloudy, 11 degrees. Today: {rain}",
        "will it rain tomorrow": f"At home tomorrow: {rain}",
        "how cold will it be tomorrow": f"At home tomorrow: {rain}",
        "do I need an umbrella tomorrow afternoon": "from 12 PM to 6 PM: sunny, 12 to 17 degrees.",
        "what's the forecast in three weeks": "has no forecast for that time.",
    }.items():
        assert me.say(said).said.endswith(answer), said


def test_it_is_claimed_weakly_and_only_for_the_home(settle):
    me = settle()
    assert me.agent.route("what's the weather tomorrow", None, Asker()).sure is Sure.CAN
    assert me.say("what's the weather in Paris tomorrow").calls == []
    outcome = me.agent.call("home_forecast", {"place": "Paris"})
    assert outcome.spoken == "I only have the forecast for your home."
