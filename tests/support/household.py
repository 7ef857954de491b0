"""Talk to the skill on a running OVOS, one session to a room."""

import json
import uuid

from support.ovos import SKILL_ID, TURN_DONE
from support.real import eventually
from support.scripted import last_message, says

NO_TOOLS = {"toolboxes": [], "bus_toolboxes": []}


def echo(body):
    return says(f"You said {last_message(body)}.")


def history(request):
    """Who said what in a request to the brain, less the system prompt."""
    return [
        (m["role"], m.get("content") or "") for m in request["messages"] if m["role"] != "system"
    ]


def status(ovos):
    return ovos.client.request(f"{SKILL_ID}.status").data


def settle(ovos, change):
    """Make a change to settings.json, and wait until the skill has taken it up."""
    taken = "The changed settings are in use"
    before = ovos.log().count(taken)
    change()
    eventually(lambda: ovos.log().count(taken) > before)


def configure(ovos, **values):
    settings = json.loads(ovos.settings_file.read_text()) | values
    settle(ovos, lambda: ovos.write_settings(settings))


class Room:
    def __init__(self, ovos, session=None, lang="en-US"):
        self.client = ovos.client
        self.session = session or uuid.uuid4().hex
        self.lang = lang
        self.since = len(self.client.frames)

    def say(self, text, **fields):
        """What follows is counted from here."""
        self.since = self.client.say(text, self.session, self.lang, **fields)
        return self

    def ask(self, text, **fields):
        self.say(text, **fields).done()
        return self.answer

    def done(self):
        return self.wait_for(TURN_DONE).data

    def stop(self):
        self.say("stop").wait_for(f"{SKILL_ID}.stop.response")

    def wait_for(self, topic):
        return self.client.wait_for(topic, self.session, self.since)

    def messages(self, topic):
        return self.client.messages(topic, self.session, self.since)

    def hears(self, dialog=None, count=1):
        """Waits for speech with that `meta.dialog`; the model's sentences have none."""
        self.client.wait_until(lambda: len(self.speech(dialog)) >= count, f"speech: {dialog}")
        return self.speech(dialog)[count - 1].data

    def speech(self, dialog=None):
        frames = self.client.speech(self.session, self.since)
        return [frame for frame in frames if frame.data["meta"].get("dialog") == dialog]

    @property
    def dialogs(self):
        return [f.data["meta"].get("dialog") for f in self.client.speech(self.session, self.since)]

    @property
    def answer(self):
        """All that was said but fillers, which a busy machine can bring into any turn."""
        return [
            frame.data["utterance"]
            for frame in self.client.speech(self.session, self.since)
            if frame.data["meta"].get("dialog") not in ("one_moment", "still_working")
        ]
