"""Stands between a peer and the model's server, to count tokens and to choose the cache slot."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2


class Relay(ThreadingHTTPServer):
    def __init__(self, address: str, key: str, slot: int) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        headers = {"Authorization": f"Bearer {key}"}
        self.upstream = httpx2.Client(
            base_url=address, headers=headers, timeout=None, trust_env=False
        )
        self.slot = slot
        self.read = self.written = 0
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    server: Relay
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_: object) -> None:
        pass

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body["id_slot"] = self.server.slot
        with self.server.upstream.stream("POST", self.path, json=body) as reply, suppress(OSError):
            self.send_response(reply.status_code)
            self.send_header("Content-Type", reply.headers["content-type"])
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            for line in reply.iter_lines():
                if '"timings"' in line:
                    timings = json.loads(line.removeprefix("data:"))["timings"]
                    self.server.read += timings["prompt_n"]
                    self.server.written += timings["predicted_n"]
                data = line.encode() + b"\n"
                self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            self.wfile.write(b"0\r\n\r\n")

    protocol_version = "HTTP/1.1"
