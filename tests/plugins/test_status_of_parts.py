"""The status of the parts that load in the background, or that lie on another server."""

import threading
from contextlib import closing
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import pytest

from ovos_skill_agent import Settings, build_agent
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.messages import user
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.agent.understand import Understanding
from ovos_skill_agent.brains.backend import Prompt
from ovos_skill_agent.brains.openai import OpenAIBackend
from ovos_skill_agent.brains.opm_summarizer import PluginSummarizer
from ovos_skill_agent.brains.progress import Progress
from ovos_skill_agent.places import data_dir, models_dir
from ovos_skill_agent.plugins.health import Health
from ovos_skill_agent.plugins.host import AgentHost
from ovos_skill_agent.plugins.status import State
from ovos_skill_agent.settings.installed import Plugin
from support.machine import Machine
from support.real import eventually, require
from support.scripted import ScriptedBrain, says

MEGABYTE = 1 << 20


def problems(agent, settings):
    health = Health(settings, agent)
    health.look().join()
    return {one.key: one for one in health.problems() if one.key != "brain"}


@pytest.fixture
def serve():
    servers = []

    def start(respond):
        methods = {"do_GET": respond, "do_HEAD": respond, "log_message": lambda *_: None}
        handler = type("Handler", (BaseHTTPRequestHandler,), methods)
        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_a_download_shows_how_far_it_is(serve, tmp_path, monkeypatch):
    require(find_spec("xllamacpp"), "the 'local' extra is not installed")
    over = threading.Event()

    def half_a_file(request):
        request.send_response(200)
        for name, value in {
            "Content-Length": 4 * MEGABYTE,
            "ETag": "a",
            "X-Repo-Commit": "b",
        }.items():
            request.send_header(name, value)
        request.end_headers()
        if request.command == "GET":
            request.wfile.write(bytes(2 * MEGABYTE))
            over.wait()

    Machine(tmp_path, monkeypatch)
    monkeypatch.setenv("HF_ENDPOINT", serve(half_a_file))
    monkeypatch.setattr("ovos_skill_agent.assemble._understanding", lambda *_: None)
    settings = Settings(brain="local", local_model="some/model:file.gguf", toolboxes=[])
    with closing(AgentHost()) as host:
        try:
            host.use(settings)
            host.current.health.look().join()
            idle = host.current_status()
            assert idle.state is State.IDLE and idle.progress is None
            host.current.agent.start(Asker())
            half = Progress("downloading", 2 * MEGABYTE, 4 * MEGABYTE)
            eventually(lambda: host.current_status().progress == half, 120)
            assert host.current_status().state is State.STARTING and half.fraction == 0.5
        finally:
            over.set()


def test_llama_cpp_shows_how_far_it_has_read():
    told = b'data: {"prompt_progress": {"total": 800, "cache": 0, "processed": 200}}\n\n'
    with ScriptedBrain([told, *says("Hi.")]) as server:
        with closing(OpenAIBackend(server.url, "", "")) as backend:
            list(backend.complete(Prompt([user("Hello")]), Cancellation()))
        assert backend.reading == Progress("reading", 200, 800)


@pytest.mark.parametrize(
    ("code", "body", "told"),
    [
        (400, b'{"error": "No query"}', ""),
        (403, b"Forbidden", "must list json"),
        (200, b"<html>", "is not SearXNG"),
    ],
)
def test_searxng_is_tried_with_no_words(serve, code, body, told):
    paths = []

    def searxng(request):
        paths.append(request.path)
        request.send_response(code)
        request.end_headers()
        request.wfile.write(body)

    settings = Settings(
        brain="none", toolboxes=["ovos-web-search-tools"], searxng_url=serve(searxng)
    )
    with closing(build_agent(settings)) as agent:
        found = problems(agent, settings)
    assert list(found) == ["searxng_url"] * bool(told) and "?q=&" in paths[0]
    assert all(told in one.text for one in found.values())


def test_a_plugin_and_an_embedder_that_do_not_load_are_named():
    def fail():
        raise OSError("no weights")

    settings, understanding = Settings(brain="none", toolboxes=[]), Understanding(fail, False)
    summarize = PluginSummarizer(Plugin("short", {}, fail))
    with closing(build_agent(settings)) as agent:
        understanding.begin([])
        eventually(lambda: understanding.trouble)
        found = problems(replace(agent, summarize=summarize, understanding=understanding), settings)
    assert found.keys() == {"summarizer", "the sentence embedder"}
    assert all("no weights" in one.text for one in found.values())


def test_under_ovos_docker_the_models_lie_where_a_new_container_finds_them(tmp_path, monkeypatch):
    monkeypatch.delenv("OVOS_AGENT_MODELS", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    cache = models_dir()
    monkeypatch.setenv("IS_OVOS_CONTAINER", "true")
    assert models_dir() == data_dir() / "models"
    cache.mkdir(parents=True)  # as when the owner has mounted it
    assert models_dir() == cache
