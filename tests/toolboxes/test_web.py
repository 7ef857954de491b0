import json
import logging
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from urllib.parse import parse_qs, urlsplit

import pytest

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.agent.results import to_json
from ovos_skill_agent.agent.tools import Asker, Host, ToolContext
from ovos_skill_agent.toolboxes.web import MAX_REPLY_BYTES, WebTools
from support.real import require

HIT = {"title": "Tides", "url": "http://sea.test/", "snippet": "High at noon."}


class Engine(BaseHTTPRequestHandler):
    def do_GET(self):
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        address = urlsplit(self.path)
        self.server.asked = (address.path, parse_qs(address.query or form))
        self.server.login = self.headers.get("Authorization")
        status, body = self.server.reply
        if status:
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Engine) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def ddgs_server(server, monkeypatch):
    """The real ddgs with one engine left, whose address is ours."""
    require(find_spec("ddgs"), "ddgs is not installed")
    from ddgs.engines import ENGINES

    engine = ENGINES["text"]["duckduckgo"]
    monkeypatch.delenv("DDGS_PROXY", raising=False)
    monkeypatch.setattr(engine, "search_url", server.url)
    monkeypatch.setitem(ENGINES, "text", {"duckduckgo": engine})
    return server


def search(config, lang="de-DE", **arguments):
    (tool,) = WebTools(config, Host(None)).tools()
    assert tool.risk.brings_outside_text and tool.risk.leaves_device and not tool.acts
    return to_json(tool.run({"query": "tides & more", **arguments}, ToolContext(Asker(lang))))


@pytest.mark.parametrize("ending", ["", "/", "/search"])
def test_searxng_is_asked_in_the_askers_language(server, ending):
    item = {"title": "Tides", "url": "http://sea.test/", "content": "High  at noon."}
    server.reply = (200, json.dumps({"results": [item] * 9}))
    assert search({"searxng_url": server.url + ending}, max_results=2)["results"] == [HIT] * 2
    assert server.asked == (
        "/search",
        {"q": ["tides & more"], "format": ["json"], "language": ["de-DE"]},
    )


@pytest.mark.parametrize(
    ("lang", "tag", "region"),
    [("es-419", "es", "es-es"), ("zh-Hans-CN", "zh-CN", "cn-zh"), ("en_GB", "en-GB", "uk-en")],
)
def test_a_language_is_named_as_each_engine_takes_it(ddgs_server, lang, tag, region):
    ddgs_server.reply = (200, '{"results": []}')
    search({"searxng_url": ddgs_server.url}, lang)
    assert ddgs_server.asked[1]["language"] == [tag]
    search({}, lang)
    assert ddgs_server.asked[1]["l"] == [region]


def test_a_login_in_the_address_is_sent_but_not_logged(server, caplog):
    caplog.set_level(logging.DEBUG)
    server.reply = (200, '{"results": []}')
    assert "error" not in search({"searxng_url": server.url.replace("//", "//me:made-up@")})
    assert server.login.startswith("Basic ") and "made-up" not in caplog.text


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (403, "", "search.formats"),
        (429, "", "try later"),
        (200, "<html>", "JSON"),
        (200, "[1]", "JSON"),
        (200, '{"results": [], "unresponsive_engines": [["a", "timeout"]]}', "did not answer"),
        pytest.param(200, " " * (MAX_REPLY_BYTES + 1), "too long", id="endless"),
        (None, "", "cannot be reached"),
    ],
)
def test_a_failing_searxng_gives_the_cause(server, status, body, cause):
    server.reply = (status, body)
    assert cause in search({"searxng_url": server.url})["error"]


def test_a_wrong_address_never_falls_back_to_public_engines():
    with pytest.raises(SettingsError, match="searxng_url"):
        WebTools({"searxng_url": "my server"}, Host(None))


def test_ddgs_results_are_passed_on(ddgs_server):
    page = '<div class="body"><h2>Tides</h2><a href="http://sea.test/">High at noon.</a></div>'
    ddgs_server.reply = (200, f"<html><body>{page}</body></html>")
    assert search({}) == {"results": [HIT], "query": "tides & more"}
    assert ddgs_server.asked[1]["l"] == ["de-de"]


@pytest.mark.parametrize("status", [200, 202, 429])
def test_ddgs_reports_no_hits_and_a_rate_limit_alike(ddgs_server, status):
    ddgs_server.reply = (status, "<html></html>")
    assert search({}) == {"results": [], "query": "tides & more"}


def test_a_broken_connection_under_ddgs_is_an_error(ddgs_server):
    ddgs_server.reply = (None, "")
    assert "did not answer" in search({})["error"]


def test_without_the_extra_the_tool_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "ddgs", None)
    assert "pip install" in search({})["error"]
    assert "pip install" in WebTools({}, Host(None)).problems()[0]
