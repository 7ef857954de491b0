import json
import os
import secrets
import socket
import subprocess
import sysconfig
import threading
import uuid
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness.homes import private_environment
from harness.ovos import free_port
from harness.process import Tethered
from support.plugins import offered, prompt_text
from support.real import eventually
from support.scripted import HANG, ScriptedBrain, Status, calls, last_message, says, text

pytestmark = [pytest.mark.ecosystem, pytest.mark.slow]

PLUGIN = "hivemind-skill-agent-plugin"
CORE = Path(sysconfig.get_path("scripts")) / "hivemind-core"
UTTERANCE = "recognizer_loop:utterance"


class Satellite:
    def __init__(self, port, identity, name, key, password):
        from hivemind_bus_client.client import HiveMessageBusClient
        from hivemind_bus_client.message import HiveMessageType
        from ovos_utils.fakebus import FakeBus

        self.replies = {}
        self.bus = HiveMessageBusClient(
            key, password, host="ws://127.0.0.1", port=port, useragent=name, identity=identity
        )
        self.bus.on(HiveMessageType.QUERY, self._receive)
        self.bus.connect(FakeBus(), handshake_max_retries=10)

    def _receive(self, message):
        self.replies[message.metadata["query_id"]].append(message.payload.payload)

    def send(self, question):
        """The list that the replies will arrive in."""
        from hivemind_bus_client.message import HiveMessage, HiveMessageType
        from ovos_bus_client import Message

        query_id = uuid.uuid4().hex
        replies = self.replies[query_id] = []
        said = Message(UTTERANCE, {"utterances": [question], "lang": "en-US"})
        inner = HiveMessage(HiveMessageType.BUS, said)
        self.bus.emit(HiveMessage(HiveMessageType.QUERY, inner, metadata={"query_id": query_id}))
        return replies

    def ask(self, question):
        replies = self.send(question)
        eventually(lambda: replies and replies[-1].msg_type != "speak")
        return replies


def words(replies):
    return [reply.data["utterance"] for reply in replies if reply.msg_type == "speak"]


@pytest.fixture(scope="module")
def hive(tmp_path_factory):
    from hivemind_bus_client.identity import NodeIdentity

    home = tmp_path_factory.mktemp("hive")
    env = {**os.environ, **private_environment(home)}
    port = free_port()

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with ScriptedBrain(respond=lambda body: says("Noted.")) as brain:
        # By default it listens on every interface and announces itself on the network.
        config = {
            "agent_protocol": {"module": PLUGIN, PLUGIN: {"api_url": brain.url}},
            "network_protocol": {"hivemind-websocket-plugin": {"host": "127.0.0.1", "port": port}},
            "presence": {"enabled": False},
        }
        (home / "config" / "hivemind-core").mkdir(parents=True)
        (home / "config" / "hivemind-core" / "server.json").write_text(json.dumps(config))
        logins = {name: (secrets.token_hex(16), secrets.token_hex(16)) for name in ("hall", "shed")}
        for name, (key, password) in logins.items():
            login = ["--name", name, "--access-key", key, "--password", password]
            subprocess.run([CORE, "add-client", *login, "--allow", UTTERANCE], env=env, check=True)
        with Tethered([CORE, "listen"], env=env):
            eventually(listening, 120)
            # The hub pins a client's keys, so one that comes back must bring the same.
            identities = {name: NodeIdentity(app_name=name) for name in logins}

            def join(name):
                return Satellite(port, identities[name], name, *logins[name])

            hive = SimpleNamespace(brain=brain, join=join)
            hive.hall, hive.shed = hive.join("hall"), hive.join("shed")
            yield hive
            hive.hall.bus.close()
            hive.shed.bus.close()


def test_sentences_arrive_as_they_are_made(hive):
    heard = threading.Event()
    hive.brain.script[:] = [
        calls("evaluate_expression", expression="6*7"),
        says("It makes 42. ", "That is ", heard, "even."),
    ]
    replies = hive.hall.send("six sevens")
    assert eventually(lambda: words(replies)) == ["It makes 42."]
    heard.set()
    eventually(lambda: replies[-1].msg_type == "hive.query.complete")
    assert words(replies) == ["It makes 42.", "That is even."]


def test_histories_never_mix(hive):
    hive.hall.ask("I am Ada")
    hive.shed.ask("I am Bob")
    for satellite, own, other in ((hive.hall, "Ada", "Bob"), (hive.shed, "Bob", "Ada")):
        assert words(satellite.ask("who am I")) == ["Noted."]
        assert own in prompt_text(hive.brain.requests[-1])
        assert other not in prompt_text(hive.brain.requests[-1])


def test_no_answer_means_escalation(hive):
    hive.brain.script[:] = [[Status(401)]]
    (reply,) = hive.hall.ask("too hard for it")
    assert (reply.msg_type, reply.data["error"]) == ("hive.query.timeout", "no_answer")
    hive.hall.ask("and now")
    assert "too hard" not in prompt_text(hive.brain.requests[-1])


def test_a_disconnect_ends_the_turn_and_drops_the_conversation(hive):
    hive.shed.ask("the code is swordfish")
    hive.brain.script[:] = [[*text("One here. ", "Two "), HANG]]
    replies = hive.shed.send("count")
    eventually(lambda: replies)
    hive.shed.bus.close()
    eventually(lambda: hive.brain.hangups)
    hive.shed = hive.join("shed")
    hive.shed.ask("what is the code")
    assert "swordfish" not in prompt_text(hive.brain.requests[-1])


@pytest.fixture
def create():
    from hivemind_plugin_manager import AgentProtocolFactory

    made = []

    def create(**config):
        made.append(AgentProtocolFactory.create(PLUGIN, config=config))
        return made[-1]

    yield create
    for protocol in made:
        protocol.shutdown()


def test_without_a_client_each_question_stands_alone(create):
    with ScriptedBrain(says("Hello Ada. Welcome."), says("No idea.")) as brain:
        protocol = create(api_url=brain.url)
        answer = list(protocol.natural_language_query("I am Ada", "en-US"))
        list(protocol.natural_language_query("who am I", "en-US"))
    assert answer == ["Hello Ada.", "Welcome.", None]
    assert "Ada" not in prompt_text(brain.requests[1])


def test_with_no_brain_the_first_item_is_none(create):
    assert list(create(brain="none").natural_language_query("hello", "en-US")) == [None]


def test_memories_and_files_are_offered_only_if_listed_and_acts_are_refused(create, tmp_path):
    write = calls("write_file", path="a.txt", content="x")
    with ScriptedBrain(says("Hello."), write, says("I may not.")) as brain:
        list(create(api_url=brain.url).natural_language_query("remember this", "en-US"))
        listed = {"toolboxes": {"ovos-filesystem-tools": True}, "files_root": str(tmp_path)}
        list(create(api_url=brain.url, **listed).natural_language_query("write a file", "en-US"))
    assert "evaluate_expression" in offered(brain.requests[0])
    assert "write_file" in offered(brain.requests[1])
    assert "remember" not in offered(brain.requests[0]) | offered(brain.requests[1])
    assert "did not confirm" in last_message(brain.requests[2])
    assert list(tmp_path.iterdir()) == []
