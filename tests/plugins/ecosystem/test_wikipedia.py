import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import entry_points
from urllib.parse import urlsplit

import pytest

from ovos_skill_agent.agent.tools import Asker
from support.plugins import agent_of, spoken
from support.scripted import ScriptedBrain, calls, last_message, says

pytestmark = pytest.mark.ecosystem

EXTRACT = "The quokka is a small marsupial."


class Wikipedia(BaseHTTPRequestHandler):
    def do_GET(self):
        page = {"pageid": 7, "title": "Quokka", "extract": EXTRACT, "type": "standard"}
        body = json.dumps(page | {"query": {"search": [page], "pages": {"7": page}}}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hosts(monkeypatch):
    """The plugin has no setting for its address, so every request is turned to loopback."""
    import requests

    server = ThreadingHTTPServer(("127.0.0.1", 0), Wikipedia)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    meant, get = set(), requests.get

    def turned(url, **options):
        parts = urlsplit(url)
        meant.add(parts.hostname)
        return get(f"http://127.0.0.1:{server.server_port}{parts.path}?{parts.query}", **options)

    monkeypatch.setattr(requests, "get", turned)
    yield meant
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("plugin_id", ["ovos-wikipedia-tools", "ovos-wikipedia-plugin"])
def test_the_toolbox_and_the_retrieval_engine_look_things_up_unasked(plugin_id, hosts):
    with ScriptedBrain(calls("search_wikipedia", query="quokka"), says("Ein Beuteltier.")) as brain:
        agent = agent_of(api_url=brain.url, toolboxes=[plugin_id])
        agent.warm_toolboxes()
        run = agent.ask("was ist ein Quokka", asker=Asker("de-DE"))
        assert spoken(run) == ["Ein Beuteltier."]
    assert EXTRACT in last_message(brain.requests[1])
    assert hosts == {"de.wikipedia.org"}
    assert run.conversation.holds_outside_text


@pytest.mark.parametrize(("lang", "host"), [("fr", "fr"), ("localhost/x?", "en")])
def test_a_model_may_choose_the_language_but_not_the_host(hosts, lang, host):
    agent = agent_of(brain="none", toolboxes=["ovos-wikipedia-tools"])
    agent.warm_toolboxes()
    assert not agent.call("search_wikipedia", {"query": "quokka", "lang": lang}).error
    assert hosts == {f"{host}.wikipedia.org"}


def test_a_personas_loop_loads_it_by_id():
    with ScriptedBrain(calls("search_wikipedia", query="quokka"), says("A marsupial.")) as brain:
        config = {
            "brain": "ovos-chat-openai-plugin",
            "ovos-chat-openai-plugin": {"api_url": brain.url},
            "toolboxes": ["ovos-wikipedia-tools"],
        }
        loop = entry_points(group="opm.agents.chat")["ovos-native-toolcall-loop"].load()(config)
        assert loop.get_response("what is a quokka") == "A marsupial."
    assert EXTRACT in last_message(brain.requests[1])
