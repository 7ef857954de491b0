"""How long a home command takes with 30 entities and with 3,000, in a real Home Assistant.

usage: python benchmarks/home.py HOME_ASSISTANT_PYTHON      (scripts/test installs one in .venv/)
"""

import statistics
import sys
import time
from contextlib import closing
from pathlib import Path

from ovos_skill_agent import Settings, build_agent
from ovos_skill_agent.agent.events import Sentence
from ovos_skill_agent.settings.toolboxes import HOME

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.home_assistant import HomeAssistant  # noqa: E402
from support.homes import estate, thing  # noqa: E402
from support.scripted import ScriptedBrain  # noqa: E402

REQUESTS = (
    "turn on the sofa lamp",
    "turn off the kitchen lights",
    "set the hall light to forty percent",
    "close the living room blinds",
    "lock the front door",
    "set the thermostat to 21",
    "turn on the bedroom fan",
    "is the hall light on",
)
ROUNDS = 30


def first_sentence(agent, text):
    began = time.perf_counter()
    times = [time.perf_counter() for event in agent.ask(text) if isinstance(event, Sentence)]
    return 1000 * (times[0] - began)


def home_of(size):
    home = estate(size)
    rest = range(size - len(home))
    return home + [thing(f"light.x{one}", f"Spot {one}", f"Annex {one // 20}") for one in rest]


def median_ms(server, has_both_readers):
    with ScriptedBrain() as brain:
        link = {"home_url": server.url, "home_token": server.token}
        settings = Settings(api_url=brain.url, model_size="small", **link)
        with closing(build_agent(settings)) as agent:
            agent.warm_toolboxes()
            if not has_both_readers:
                (home,) = [one for one in agent.toolboxes if one.id == HOME]
                home.listening.second.match = lambda *_: None
            # Both sides keep what they have read, so no two texts are the same.
            texts = [one.replace(" ", " " * n, 1) for n in range(1, ROUNDS) for one in REQUESTS]
            times = [first_sentence(agent, text) for text in texts]
        assert not brain.requests, "a request went to the model"
    assert server.do("report")["changed"]["lock.front"] == {"state": "locked"}
    return statistics.median(times)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with closing(HomeAssistant(sys.argv[1])) as home_assistant:
        for size in (30, 3000):
            home_assistant.do("furnish", home_of(size))
            ours, both = (median_ms(home_assistant, one) for one in (False, True))
            print(
                f"{size} entities: our reader {ours:.1f} ms, both {both:.1f} ms ({both / ours:.2f})"
            )
