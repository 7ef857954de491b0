"""An OpenAI-compatible server on loopback that replies from a script.

    with ScriptedBrain(calls("evaluate_expression", expression="2+2"), says("Four.")) as brain:
        settings = {"api_url": brain.url}

A reply is a list of steps. A step is a delta (dict), a pause in seconds, raw bytes, a
threading.Event to wait for, or a Finish, Status, HANG or RESET. Instead of a script, `respond`
may be a function from the request's body to a reply.
"""

import json
import select
import socket
import struct
import threading
import time
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = "hang until the client leaves"
RESET = "reset the connection"


@dataclass
class Finish:
    reason: str = "stop"


@dataclass
class Status:
    code: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)
    fields: dict = field(default_factory=dict)
    """More of the error's."""


def text(*chunks):
    """Text that does not finish. Anything but a string is a step as it stands."""
    return [{"content": chunk} if isinstance(chunk, str) else chunk for chunk in chunks]


def says(*chunks):
    return [*text(*chunks), Finish()]


def call_delta(name, arguments, index=0, **fields):
    function = {"name": name, "arguments": arguments}
    call = {"index": index, "id": f"call_{uuid.uuid4().hex[:8]}", "function": function} | fields
    return {"tool_calls": [call]}


def calls(name, /, **arguments):
    return [call_delta(name, json.dumps(arguments)), Finish("tool_calls")]


def last_message(body):
    return body["messages"][-1]["content"]


class ScriptedBrain:
    def __init__(self, *script, respond=None, pages=None, port=0, key=None):
        self.script = list(script)
        self.respond = respond
        self.key = key
        """If set, every request without it is refused."""
        self.pages = {"/v1/models": {"data": [{"id": "scripted"}]}} | (pages or {})
        self.requests = []
        self.headers = []
        self.paths = []
        self.connections = 0
        self.hangups = []
        """time.monotonic() of each moment that a client left in the middle of a reply."""
        self.hanging = []
        """The requests that are at a HANG step."""
        self.closed = threading.Event()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.brain = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def next_reply(self, body):
        if self.script:
            return self.script.pop(0)
        return self.respond(body) if self.respond else [Status(418, "the script has run out")]

    def close(self):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Clients leave at any moment, by design."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.brain = self.server.brain
        self.brain.connections += 1

    def log_message(self, *_):
        pass

    def _refuses(self):
        given = self.headers["Authorization"]
        if refused := self.brain.key and given != f"Bearer {self.brain.key}":
            self._json(401, {"error": {"message": f"Incorrect API key provided: {given}"}})
        return refused

    def do_GET(self):
        if self._refuses():
            return
        page = self.brain.pages.get(self.path)
        self._json(200 if page else 404, page or {"error": "not found"})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.brain.closed.is_set():
            return self._reset()
        if self._refuses():
            return None
        self.brain.requests.append(body)
        self.brain.headers.append(dict(self.headers))
        self.brain.paths.append(self.path)
        try:
            return self._play(self.brain.next_reply(body), bool(body.get("stream")))
        except OSError:
            self.brain.hangups.append(time.monotonic())
            self.close_connection = True

    def _play(self, steps, streaming):
        self.started = False
        whole = {"role": "assistant", "content": ""}
        for step in steps:
            if isinstance(step, Status):
                error = {"message": step.message} | step.fields
                return self._json(step.code, {"error": error}, step.headers)
            if step is RESET:
                return self._reset()
            if step is HANG:
                self._hang()
            elif isinstance(step, threading.Event):
                self._pause(step.is_set, 0.005)
            elif isinstance(step, int | float):
                end = time.monotonic() + step
                self._pause(lambda end=end: time.monotonic() >= end, step / (step // 0.1 + 1))
            elif isinstance(step, bytes):
                self._chunk(step)
            elif not streaming and isinstance(step, Finish):
                choice = {"index": 0, "message": whole, "finish_reason": step.reason}
                return self._json(200, {"choices": [choice]})
            elif not streaming:
                whole["content"] += step.get("content", "")
                for call in step.get("tool_calls", []):
                    whole.setdefault("tool_calls", []).append({"type": "function"} | call)
            elif isinstance(step, Finish):
                self._event({"delta": {}, "finish_reason": step.reason})
                self._chunk(b"data: [DONE]\n\n")
            else:
                self._event({"delta": step, "finish_reason": None})
        return self._chunk(b"")

    def _hang(self):
        self.brain.hanging.append(self)
        try:
            self._pause(lambda: False, 0.1)
        finally:
            self.brain.hanging.remove(self)

    def _pause(self, over, poll_seconds):
        while not over():
            readable, _, _ = select.select([self.connection], [], [], poll_seconds)
            if readable or self.brain.closed.is_set():
                raise ConnectionError

    def _event(self, choice):
        self._chunk(f"data: {json.dumps({'choices': [{'index': 0} | choice]})}\n\n".encode())

    def _chunk(self, data):
        if not self.started:
            self.started = True
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _json(self, code, body, headers=None):
        data = json.dumps(body).encode()
        self.send_response(code)
        for name, value in ({"Content-Type": "application/json"} | (headers or {})).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close_connection = True
        self.connection.close()
