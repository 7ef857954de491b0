"""A device as ovos-installer leaves it, with stand-ins for the skills that go online.

Each stand-in posts what its original would send out to the loopback address in OUTSIDE_URL.
"""

import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote_plus

import requests
from ovos_utils import classproperty
from ovos_utils.process_utils import RuntimeRequirements
from ovos_workshop.decorators import common_query, fallback_handler
from ovos_workshop.intents import IntentBuilder
from ovos_workshop.skills import OVOSSkill
from ovos_workshop.skills.fallback import FallbackSkill

PIPELINE = [
    "ovos-stop-pipeline-plugin-high",
    "ovos-converse-pipeline-plugin",
    "ovos-ocp-pipeline-plugin-high",
    "ovos-persona-pipeline-plugin-high",
    "ovos-padatious-pipeline-plugin-high",
    "ovos-m2v-pipeline-high",
    "ovos-fallback-pipeline-plugin-high",
    "ovos-adapt-pipeline-plugin-high",
    "ovos-stop-pipeline-plugin-medium",
    "ovos-adapt-pipeline-plugin-medium",
    "ovos-common-query-pipeline-plugin",
    "ovos-fallback-pipeline-plugin-medium",
    "ovos-persona-pipeline-plugin-low",
    "ovos-fallback-pipeline-plugin-low",
]
"""From the installer's mycroft.conf.j2."""
STAGE_OFF = "ovos-agent-pipeline-plugin-low"
"""It takes nothing, and a list that names the stage is left as it is."""
KNOWLEDGE, WEATHER, PIZZA = "knowledge.test", "weather.test", "pizza.test"
OTHER_HOME = "skill-homeassistant.test"
STAND_INS = {
    OTHER_HOME: f"{__name__}:OtherHome",
    KNOWLEDGE: f"{__name__}:Knowledge",
    WEATHER: f"{__name__}:Weather",
    PIZZA: f"{__name__}:Pizza",
}


class Outside(ThreadingHTTPServer):
    """Stands for the internet. `sent` has the path and the text of each request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Recorder)
        self.url, self.sent = f"http://127.0.0.1:{self.server_port}", []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def got(self, words):
        return {path for path, text in self.sent if words in text}


class _Recorder(BaseHTTPRequestHandler):
    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.sent.append((self.path, unquote_plus(text)))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


class _StandIn:
    @classproperty
    def runtime_requirements(cls):
        return RuntimeRequirements(False, False, requires_internet=False, requires_network=False)

    def send_out(self, text):
        requests.post(f"{os.environ['OUTSIDE_URL']}/{self.skill_id}", {"q": text}, timeout=10)


class Knowledge(_StandIn, OVOSSkill):
    """Wikipedia, DuckDuckGo and Wolfram Alpha, which have something to say to anything."""

    @common_query()
    def search(self, phrase, lang):
        self.send_out(phrase)
        return "The web says so.", 0.9


class Weather(_StandIn, OVOSSkill):
    def initialize(self):
        for word in ("weather", "temperature"):
            self.register_vocabulary(word, "Weather")
        self.register_intent(IntentBuilder("Forecast").require("Weather"), self.forecast)

    def forecast(self, message):
        self.send_out(message.data["utterance"])
        self.speak("Rain.")


class OtherHome(_StandIn, OVOSSkill):
    """skill-homeassistant, which also reaches what is not exposed."""

    def initialize(self):
        self.register_vocabulary("turn on", "On")
        for word in ("kettle", "cellar lamp"):
            self.register_vocabulary(word, "Entity")
        self.register_intent(IntentBuilder("On").require("On").require("Entity"), self.turn_on)

    def turn_on(self, message):
        self.speak("The other skill has turned it on.")


class Pizza(_StandIn, FallbackSkill):
    """A fallback that comes after the agent's."""

    def can_answer(self, message):
        return "pizza" in message.data["utterances"][0]

    @fallback_handler(priority=95)
    def order(self, message):
        self.speak("One pizza is coming.")
        return True
