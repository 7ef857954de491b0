"""The same requests typed, and as whisper-base hears Piper say them, in a real Home Assistant.

A request is {"text", "changes"?, "says"?}: what must change in the home, and a pattern for the
reply. A change to any other device is a wrong one. Each question for a yes gets one.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from ovos_skill_agent import Settings, build_agent
from ovos_skill_agent.agent.events import Sentence
from ovos_skill_agent.toolboxes.home import HomeTools

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.home_assistant import HomeAssistant  # noqa: E402
from support.homes import COTTAGE, thing  # noqa: E402
from support.scripted import ScriptedBrain, says  # noqa: E402

HERE = Path(__file__).parent
VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
COUNTED = ("right", "wrong device", "asked")
HOME = [
    *COTTAGE,
    thing("light.kaitlyn", "Kaitlyn's Lamp", "Nursery"),
    thing("light.mia", "Mia's Lamp", "Nursery"),
    thing("light.maya", "Maya's Lamp", "Nursery"),
    thing("fan.geoffrey", "Geoffrey's Fan", "Geoffrey's Room"),
    thing("light.aleks", "Aleks's Desk Light", "Den"),
    thing("light.lumio", "Lumio", "Den"),
    thing("light.nanoleaf", "Nanoleaf", "Den"),
    thing("light.govee", "Govee Strip", "Den"),
    thing("light.hue", "Hue Go", "Den"),
    thing("light.uplighter", "Uplighter", "Den"),
    thing("light.ensuite", "Ensuite Light", "Ensuite"),
    thing("light.chandelier", "Chandelier", "Foyer"),
    thing("light.sconces", "Sconces", "Landing"),
    thing("light.stairs", "Stair Lights", "Landing"),
    thing("light.pergola", "Pergola Lights", "Garden"),
    thing("light.mudroom", "Mudroom Light", "Mudroom"),
]


def transcripts(spoken, python, cache):
    """Each (voice, text) is recognised once: the cache grows line by line."""
    rows = map(json.loads, cache.read_text().splitlines()) if cache.exists() else ()
    known = {(voice, text): heard for voice, text, heard in rows}
    if missing := sorted(set(spoken) - set(known)):
        if not python:
            sys.exit(f"{len(missing)} requests have no transcript yet: give --recogniser")
        cache.parent.mkdir(parents=True, exist_ok=True)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([python, "-I", HERE / "recogniser.py"], **pipes) as ear:
            for one in missing:
                print(json.dumps(one), file=ear.stdin, flush=True)
                known[one] = json.loads(ear.stdout.readline())
                with cache.open("a") as file:
                    print(json.dumps([*one, known[one]]), file=file)
    return [known[one] for one in spoken]


def has_changed(entity_id, now, wanted):
    [before] = [one for one in HOME if one["id"] == entity_id]
    added = [one.lower() for one in now.get("items", ()) if one not in before["items"]]
    return all({**now, "added": added}.get(key) == value for key, value in wanted.items())


def sit(server, agent, request, text):
    server.do("reset", {})
    for toolbox in agent.toolboxes:
        if isinstance(toolbox, HomeTools):
            toolbox.mirror.link().ask("ping")  # the reset has arrived once this returns
    questions = []
    events = agent.ask(text, approve=lambda one: not questions.append(one))
    said = " ".join(event.text for event in events if isinstance(event, Sentence))
    changed, wanted = server.do("report")["changed"], request.get("changes", {})
    is_wrong = bool(set(changed) - set(wanted))
    is_done = all(has_changed(name, changed.get(name, {}), one) for name, one in wanted.items())
    is_right = is_done and not is_wrong and bool(re.search(request.get("says", ""), said))
    row = {"text": text, "said": said, "asked": bool(questions)}
    return row | {"right": is_right, "wrong device": is_wrong}


def main(given):
    requests = [json.loads(line) for line in given.requests.read_text().splitlines()]
    heard = [
        transcripts(
            [(VOICES[(at + turn) % len(VOICES)], one["text"]) for at, one in enumerate(requests)],
            given.recogniser,
            given.cache,
        )
        for turn in given.rounds
    ]
    typed, by_ear = Counter(), Counter()
    mute = ScriptedBrain(respond=lambda _: says("None"))
    with closing(HomeAssistant(given.home_assistant)) as server, mute:
        server.do("furnish", HOME)
        link = {"home_url": server.url, "home_token": server.token}
        brain = {"brain": "local"} if given.model else {"api_url": mute.url, "model_size": "small"}
        with closing(build_agent(Settings(**brain, **link))) as agent:
            agent.warm_toolboxes()
            for request, *versions in zip(requests, *heard, strict=True):
                for total, text in [(typed, request["text"]), *((by_ear, one) for one in versions)]:
                    row = sit(server, agent, request, text)
                    total.update({key: int(row[key]) for key in COUNTED}, all=1)
                    if not row["right"]:
                        print("typed " if total is typed else "by ear", json.dumps(row), flush=True)
    for name, total in (("Typed", typed), ("By ear", by_ear)):
        share, wrong = total["right"] / total["all"], total["wrong device"]
        print(f"{name}: {total['right']} of {total['all']} right ({share:.1%}), ", end="")
        print(f"{wrong} with a wrong device, {total['asked']} asked for a yes")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home_assistant", help="a Python with Home Assistant")
    parser.add_argument("--recogniser", help="a Python with torch, transformers, piper-tts, scipy")
    parser.add_argument("--requests", type=Path, default=HERE / "by_ear.jsonl")
    parser.add_argument("--cache", type=Path, default=HERE.parent / ".venv" / "by_ear.jsonl")
    parser.add_argument("--model", action="store_true", help="the local model, and not code alone")
    parser.add_argument(
        "--rounds", type=int, nargs="+", default=[0, 1, 2], help="each gives a request a new voice"
    )
    with tempfile.TemporaryDirectory() as os.environ["XDG_DATA_HOME"]:
        main(parser.parse_args())
