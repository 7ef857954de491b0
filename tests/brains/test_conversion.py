"""A known model from a hub on loopback: the ready file, or else its weights, converted."""

import hashlib
import json
import resource
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import gguf
import numpy as np
import pytest

from ovos_skill_agent.brains.local.defaults import LARGER

CONFIG = {
    "model_type": "smollm3",
    "num_hidden_layers": 1,
    "max_position_embeddings": 64,
    "hidden_size": 64,
    "intermediate_size": 64,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "rms_norm_eps": 1e-6,
    "rope_theta": 5e6,
}
TOKENIZER = {
    "model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": ["a b"]},
    "added_tokens": [
        {"id": 3, "content": "<think>", "special": False},
        {"id": 4, "content": "<|im_end|>", "special": True},
    ],
}
_random = np.random.default_rng(1)
WEIGHTS = {
    name: _random.integers(-100, 100, shape).astype(np.float32)
    for name, shape in {
        "model.embed_tokens.weight": (40_001, 64),
        "model.layers.0.self_attn.k_proj.weight": (32, 64),
        "model.layers.0.mlp.up_proj.weight": (9001, 64),
        "model.norm.weight": (64,),
    }.items()
}
SHARDS = {"one.safetensors": list(WEIGHTS)[:3], "two.safetensors": list(WEIGHTS)[3:]}


def safetensors(names):
    entries, body = {"__metadata__": {}}, b""
    for name in names:
        data = (WEIGHTS[name].view(np.uint32) >> 16).astype(np.uint16).tobytes()
        span = [len(body), len(body) + len(data)]
        entries[name] = {"dtype": "BF16", "shape": WEIGHTS[name].shape, "data_offsets": span}
        body += data
    header = json.dumps(entries, sort_keys=True).encode()
    return len(header).to_bytes(8, "little") + header + body


PUBLISHED = {shard: safetensors(names) for shard, names in SHARDS.items()} | {
    name: json.dumps(content).encode()
    for name, content in {
        "config.json": CONFIG,
        "tokenizer.json": TOKENIZER,
        "tokenizer_config.json": {"eos_token": "<|im_end|>"},
        "model.safetensors.index.json": {
            "weight_map": {name: shard for shard in SHARDS for name in SHARDS[shard]}
        },
    }.items()
}


class Hub(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        name, hub = self.path.rpartition("/")[2], self.server
        if (data := hub.files.get(name)) is None:
            self.send_error(403)
            return
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) * hub.ranges
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(hub.sizes.get(name, len(data)) - start))
        self.send_header("ETag", hashlib.sha256(PUBLISHED.get(name, data)).hexdigest())
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        if self.command == "GET":
            hub.gets.append((name, start))
            with suppress(ConnectionError):
                self.wfile.write(data[start:])

    do_HEAD = do_GET


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.files, server.sizes, server.gets, server.ranges = dict(PUBLISHED), {}, [], True
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("OVOS_AGENT_MODELS", str(tmp_path / "models"))
    yield server
    server.shutdown()
    server.server_close()


def fetch(largest_file=1 << 30):
    return subprocess.run(
        [sys.executable, "-P", "-m", "ovos_skill_agent.brains.local.files", LARGER.name.lower()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file)),
        capture_output=True,
        text=True,
    ).stderr


@pytest.fixture
def converted(hub, tmp_path):
    """In one go. The hub and the folder of models are then as new."""
    fetch()
    hub.gets.clear()
    return LARGER.path.parent.rename(tmp_path / "converted") / LARGER.path.name


def test_the_converted_file_holds_the_weights_as_llama_cpp_reads_them(converted):
    reader = gguf.GGUFReader(converted)
    got = {one.name: gguf.dequantize(one.data, one.tensor_type) for one in reader.tensors}
    embedding, keys, up, norm = WEIGHTS.values()
    paired = [16 * head + half + row for head in range(2) for row in range(8) for half in (0, 8)]
    np.testing.assert_allclose(got["token_embd.weight"], embedding, atol=0.5)
    np.testing.assert_allclose(got["blk.0.attn_k.weight"], keys[paired], atol=13)
    np.testing.assert_allclose(got["blk.0.ffn_up.weight"], up, atol=13)
    np.testing.assert_array_equal(got["output_norm.weight"], norm)
    assert reader.fields["general.architecture"].contents() == "smollm3"
    assert reader.fields["tokenizer.ggml.token_type"].contents() == [1, 1, 1, 4, 3]
    assert reader.fields["tokenizer.ggml.eos_token_id"].contents() == 4


def test_the_ready_file_is_taken_where_the_hub_serves_it(hub):
    hub.files[LARGER.ready[1]] = b"ready"
    fetch()
    assert LARGER.path.read_bytes() == b"ready"
    assert hub.gets == [(LARGER.ready[1], 0)]


@pytest.mark.parametrize("ranges", [True, False])
def test_a_conversion_that_breaks_off_goes_on_and_stores_no_weights(hub, converted, ranges):
    hub.ranges, size = ranges, converted.stat().st_size
    assert size < len(PUBLISHED["one.safetensors"])
    assert "too large" in fetch(largest_file=size * 5 // 6)
    assert not LARGER.path.exists()
    fetch(largest_file=size)
    assert LARGER.path.read_bytes() == converted.read_bytes()
    assert any(start for _, start in hub.gets) == ranges
    assert {path.name for path in LARGER.path.parent.iterdir()} == {".lock", "model.gguf"}


def test_damaged_weights_are_not_used(hub):
    hub.files["one.safetensors"] = PUBLISHED["one.safetensors"][:-2] + b"\1\1"
    assert "damaged" in fetch()
    assert not list(LARGER.path.parent.glob("model.gguf*"))


def test_a_file_that_the_disk_cannot_hold_is_not_begun(hub):
    hub.files[LARGER.ready[1]], hub.sizes[LARGER.ready[1]] = b"", 10**16
    assert "needs 10000000.10 GB of disk" in fetch()
    assert hub.gets == []
