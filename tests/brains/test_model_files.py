import hashlib
import resource
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ovos_skill_agent import build_agent
from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.errors import Reason, SettingsError
from ovos_skill_agent.brains.local.files import find_model
from ovos_skill_agent.settings import Settings
from support.bench import failure
from support.real import eventually

SPEC = "someone/tiny:tiny.gguf"
DATA = bytes(range(256)) * 4096
HALF = len(DATA) // 2


class Hub(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        self.begin(200, len(DATA))

    def do_GET(self):
        if not self.path.endswith(".gguf"):  # the hub's client has questions of its own
            self.send_error(404)
            return
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.starts.append(start)
        self.begin(206 if start else 200, len(DATA) - start)
        self.wfile.write(self.server.data[start : self.server.stall_at])
        if self.server.stall_at:
            with suppress(ConnectionError):
                self.rfile.read()

    def begin(self, status, size):
        self.send_response(status)
        self.send_header("Content-Length", str(size))
        self.send_header("ETag", hashlib.sha256(DATA).hexdigest())
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.starts, server.data, server.stall_at = [], DATA, None
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("OVOS_AGENT_MODELS", str(tmp_path))
    yield server
    server.shutdown()
    server.server_close()


def fetch(**options):
    command = [sys.executable, "-P", "-m", "ovos_skill_agent.brains.local.files", SPEC]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )


def test_a_killed_download_goes_on_where_it_was(hub, tmp_path):
    hub.stall_at = HALF
    with fetch() as first:
        eventually(lambda: any(part.stat().st_size for part in tmp_path.rglob("*.part")), 60)
        first.kill()
    assert find_model(SPEC) is None
    hub.stall_at = None
    fetch().communicate()
    assert find_model(SPEC).read_bytes() == DATA
    assert hub.starts[0] == 0 < hub.starts[1] <= HALF


def test_a_download_that_runs_out_of_room_says_so_and_goes_on_later(hub):
    output, _ = fetch(
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (HALF, HALF))
    ).communicate()
    assert "could not be fetched" in output and "too large" in output
    fetch().communicate()
    assert find_model(SPEC).read_bytes() == DATA
    assert hub.starts == [0, HALF]


def test_a_damaged_download_is_not_used(hub):
    hub.data = DATA[::-1]
    assert "damaged" in fetch().communicate()[0]
    assert find_model(SPEC) is None


def test_a_folder_gives_its_four_bit_file(tmp_path):
    for name in ("a-Q8_0.gguf", "a-Q4_K_M.GGUF", "mmproj-q4_k_m.gguf"):
        (tmp_path / name).touch()
    assert find_model(str(tmp_path)).name == "a-Q4_K_M.GGUF"


@pytest.mark.parametrize("spec", ["/no/such.gguf", "models/such.gguf", "smollm", "../a/b:c"])
def test_a_name_that_cannot_work_is_a_settings_error(spec):
    with pytest.raises(SettingsError, match="local_model"):
        find_model(spec)


@pytest.mark.slow
def test_a_file_that_is_no_model_is_fetched_in_the_background_and_then_reported(hub):
    agent = build_agent(Settings(brain="local", local_model=SPEC, toolboxes=[]))
    try:
        agent.start()
        eventually(lambda: agent.state is BrainState.DOWN, 120)
        assert find_model(SPEC).read_bytes() == DATA
        assert failure(list(agent.ask("hello"))).reason is Reason.UNREACHABLE
    finally:
        agent.close()
