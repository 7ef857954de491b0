"""The skill's rooms with no OVOS around them, and a brain that answers when it is let."""

import threading

from ovos_bus_client.message import Message
from ovos_utils.fakebus import FakeBus

from ovos_skill_agent.agent.brain import Brain, BrainState, Text
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.voice import speaker, turn
from ovos_skill_agent.voice.agents import Agents
from ovos_skill_agent.voice.delivery import Delivery
from ovos_skill_agent.voice.rooms import Rooms
from support.household import NO_TOOLS
from support.real import eventually


class GatedBrain(Brain):
    state = BrainState.READY

    def __init__(self):
        self.gate = threading.Event()
        self.gate.set()
        self.reply_text = "Fine."
        self.closed = 0
        self.poll_seconds = 0.01

    def stream(self, request, cancel):
        while not self.gate.wait(self.poll_seconds):
            cancel.check()
        yield Text(self.reply_text)

    def close(self):
        self.closed += 1


class House:
    def __init__(self):
        self.speech = []
        self.messages = []
        self.agents = Agents(FakeBus())
        self.brain = self.configure()
        outlet = speaker.Outlet(self.messages.append, self.speak, lambda text, title: None)
        self.rooms = Rooms(self.agents, outlet)

    def configure(self, **settings):
        self.agents.apply({"brain": "none", **NO_TOOLS, **settings}, False, Asker())
        self.agents.current.agent.brain = brain = GatedBrain()
        return brain

    def speak(self, message, text, listen, meta):
        self.speech.append((meta.get("dialog"), text, message))

    def utterance(self, text, session="default"):
        data = {"utterances": [text, text], "lang": "en-US"}
        context = {"session": {"session_id": session}, "said": text[:100]}
        return Delivery.of(Message("", data, context))

    def say(self, text, session="default"):
        self.rooms.hear(self.utterance(text, session))

    def outcomes(self, count):
        def ends():
            return [m.data["outcome"] for m in self.messages if m.msg_type == turn.TURN_DONE]

        eventually(lambda: len(ends()) >= count)
        return ends()

    @property
    def dialogs(self):
        return [dialog for dialog, _, _ in self.speech]

    @property
    def topics(self):
        return [message.msg_type for message in self.messages]
